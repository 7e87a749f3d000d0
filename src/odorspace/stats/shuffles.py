"""The three shuffles of Castro et al., and what each does to an NMF."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from odorspace.errors import InputError
from odorspace.models.nmf import ConsensusNMF
from odorspace.stats.basis import near_zero_share, sparseness
from odorspace.stats.consensus import cophenetic_correlation, decided_share, pair_stability

_AXES = {"odors": 0, "descriptors": 1, "full": None}
TITLES = {
    None: "Data",
    "odors": "Odors shuffled",
    "descriptors": "Descriptors shuffled",
    "full": "Full shuffle",
}


def shuffle(values: np.ndarray, kind: str, rng: np.random.Generator) -> np.ndarray:
    """A table of odors by descriptors with its cells reordered.

    ``"odors"`` reorders each descriptor's values, ``"descriptors"`` each odor's, ``"full"`` all.
    """
    if kind not in _AXES:
        raise InputError(f"There is no shuffle {kind!r}. Choose from {', '.join(_AXES)}.")
    return rng.permuted(values, axis=_AXES[kind])


def fit_shuffle(
    profiles: pd.DataFrame, kind: str | None, rank: int, n_runs: int, solver: str, seed: int = 0
) -> ConsensusNMF:
    """A fit to one shuffle of the table, which the seed fixes, or to the table itself."""
    table = profiles.to_numpy(dtype=float)
    if kind:
        table = shuffle(table, kind, np.random.default_rng(seed))
    used = table > 0  # A shuffle of sparse labels can empty a row or a column.
    model = ConsensusNMF(rank, n_runs=n_runs, solver=solver, random_state=seed)
    return model.fit(table[used.any(axis=1)][:, used.any(axis=0)])


def fit_shuffles(
    profiles: pd.DataFrame, rank: int, n_runs: int, solver: str, seed: int = 0
) -> dict[str, ConsensusNMF]:
    """A fit to the table and to one shuffle of each kind, by title."""
    return {
        title: fit_shuffle(profiles, kind, rank, n_runs, solver, seed)
        for kind, title in TITLES.items()
    }


def summarise(models: Mapping[str, ConsensusNMF]) -> pd.DataFrame:
    """The sparseness of each model's basis, and the firmness of its descriptor consensus."""
    rows = {
        title: {
            "sparseness": sparseness(model.components_),
            "zeros": float(np.mean(model.components_ == 0)),
            "near zero": near_zero_share(model.components_),
            "decided": decided_share(model.descriptor_consensus_),
            "stability": pair_stability(model.descriptor_consensus_),
            "cophenetic": cophenetic_correlation(model.descriptor_consensus_),
        }
        for title, model in models.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("table")
