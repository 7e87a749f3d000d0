"""How tightly each label gathers on the disk, and how far two labels gather in the same place.

Both scores compare a label's kernel density with the density of all molecules, so a label does not
score merely for lying in the crowded middle of the map.
"""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from odorspace.errors import InputError, TooSmallError, suggestion
from odorspace.models.geometry import Array
from odorspace.models.mds import HyperbolicMDS
from odorspace.parallel import single_threaded_blas, thread_map
from odorspace.stats import permutation
from odorspace.stats.regions import RingGrid

FEWEST_MEMBERS = 2


class _Scores:
    """The scores of a table of labels, for any assignment of its rows to the points."""

    def __init__(self, points: Array, labels: Array, bandwidth: float) -> None:
        # Products of two kernels are smooth enough to be summed on cells one bandwidth across.
        kernels, areas = RingGrid(points, bandwidth, fineness=1).matrix()
        overall = np.maximum(kernels.sum(axis=0) / len(points), 1e-300)
        self.features = csr_array(kernels.multiply(np.sqrt(areas / overall)))
        self.middle = self.features.sum(axis=0) / len(points)
        self.own = self.features.power(2).sum(axis=1)
        self.chance = (len(points) * self.middle @ self.middle - self.own.mean()) / (
            len(points) - 1
        )
        self.counts = labels.sum(axis=0)
        self.shares = csr_array(labels.T / self.counts[:, None])

    def __call__(self, order: np.ndarray) -> tuple[Array, Array]:
        shares = csr_array(
            (self.shares.data, order[self.shares.indices], self.shares.indptr), self.shares.shape
        )
        densities = (shares @ self.features).toarray()
        # A molecule is no evidence of its own neighbourhood, so its pair with itself is taken out.
        together = self.counts * np.einsum("kc,kc->k", densities, densities) - shares @ self.own
        excess = densities - self.middle
        excess /= np.maximum(np.linalg.norm(excess, axis=1, keepdims=True), 1e-150)
        overlap = (excess @ excess.T)[np.triu_indices(len(excess), 1)]
        return together / (self.counts - 1) / self.chance, overlap.astype(np.float32)


def label_scores(
    points: Array,
    labels: pd.DataFrame,
    design: pd.DataFrame,
    bandwidth: float,
    *,
    n_permutations: int = 1000,
    seed: int = 0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Score and test every label that at least two rows have, and every pair of them.

    Whole rows of labels change places on the map, so labels that share molecules still do.

    Returns
    -------
    labels : DataFrame
        ``molecules``; ``concentration``, which is how many times commoner the label is around its
        own molecules than by chance; the one-sided ``p``; and ``q``.
    pairs : DataFrame
        ``overlap``, the cosine from -1 to 1 between two labels' departures from the overall
        density; its mean by ``chance``; the two-sided ``p``; and ``q``.
    """
    table = (labels == 1).loc[:, (labels == 1).sum() >= FEWEST_MEMBERS]
    if table.empty:
        raise TooSmallError("No label is held by two rows, so none can be scored.")
    with single_threaded_blas():
        score = _Scores(points, table.to_numpy(dtype=float), bandwidth)
        concentration, overlap = score(np.arange(len(points)))
        scheme = permutation.fitting_scheme(design)
        null = [
            scores
            for orders in permutation.permutations(design, scheme, n_permutations, seed)
            for scores in thread_map(score, orders)
        ]
    concentrations, overlaps = map(np.array, zip(*null, strict=True))
    p = permutation.p_value(concentration, concentrations)
    singles = {
        "molecules": table.sum(),
        "concentration": concentration,
        "p": p,
        "q": permutation.adjust(p),
    }
    tails = permutation.p_value(overlap, overlaps), permutation.p_value(-overlap, -overlaps)
    p = np.minimum(2 * np.minimum(*tails), 1)
    pairs = {
        "overlap": overlap,
        "chance": overlaps.mean(axis=0),
        "p": p,
        "q": permutation.adjust(p),
    }
    names = [table.columns[side] for side in np.triu_indices(table.shape[1], 1)]
    index = pd.MultiIndex.from_arrays(names, names=["first", "second"])
    return pd.DataFrame(singles).rename_axis("label"), pd.DataFrame(pairs, index, dtype=float)


def overlap_matrix(pairs: pd.DataFrame) -> pd.DataFrame:
    """The overlaps as a square table, with labels that lie together next to each other."""
    names = np.array([pairs.index[0][0], *pairs.loc[pairs.index[0][0]].index])
    apart = np.maximum(1 - pairs["overlap"].to_numpy(), 0)
    order = leaves_list(linkage(apart, "average", optimal_ordering=True))
    return pd.DataFrame(1 - squareform(apart), names, names).iloc[order, order]


def require_labels(profiles: pd.DataFrame, names: list[str]) -> None:
    """Stop at a name that is not one of the table's labels."""
    for name in names:
        if name not in profiles:
            raise InputError(f"There is no label {name!r}. {suggestion(name, profiles.columns)}")


def held_out_scores(
    profiles: pd.DataFrame,
    design: pd.DataFrame,
    names: list[str],
    scale: float | str,
    bandwidth: float,
    *,
    n_permutations: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """Each label's scores on a map that was fitted without it."""
    rows = []
    for name in names:
        points = HyperbolicMDS(scale=scale).fit_transform(profiles.drop(columns=name))
        rows.append(
            label_scores(
                points,
                profiles[[name]],
                design,
                bandwidth,
                n_permutations=n_permutations,
                seed=seed,
            )[0]
        )
    table = pd.concat(rows)
    return table.assign(q=permutation.adjust(table["p"]))
