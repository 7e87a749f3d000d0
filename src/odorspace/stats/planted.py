"""Synthetic tables with and without categories, on which the controls are tried."""

import numpy as np
import pandas as pd

from odorspace.panel import Panel
from odorspace.stats import surrogates
from odorspace.stats.basis import unit_rows
from odorspace.stats.category_controls import EVEN_BLENDS, category_test

PLANTED = {
    "tight clusters": 0.05,
    "loose clusters": 0.3,
    "smooth: even mixtures": 1.0,
    "smooth: central mixtures": 3.0,
    "smooth: skewed Gaussian cloud": None,
}


def planted_panel(
    blending: float | None, n_rows: int = 100, rank: int = 5, n_descriptors: int = 30, seed: int = 0
) -> Panel:
    """Synthetic ratings whose truth is known, on which to try the tests.

    Each row mixes ``rank`` prototypes in Dirichlet proportions with parameter ``blending``: near 0
    the rows form clusters, and at 1 they fill the space between the prototypes evenly. With
    ``None`` the rows are one Gaussian cloud, bent descriptor by descriptor into skewed ratings.
    """
    rng = np.random.default_rng(seed)
    prototypes = rng.gamma(0.4, size=(rank, n_descriptors))
    noise = rng.standard_normal((n_rows, n_descriptors))
    if blending is None:
        cloud = rng.standard_normal((n_rows, rank)) @ unit_rows(prototypes.T).T + 0.5 * noise
        values = np.exp(0.6 * cloud) * prototypes.mean(axis=0)
    else:
        values = rng.dirichlet(np.full(rank, blending), n_rows) @ prototypes + 0.1 * np.abs(noise)
    return Panel(pd.DataFrame(values), pd.DataFrame({"stimulus": range(n_rows)}), "planted")


def planted_trials(n_tables: int = 10, n_surrogates: int = 19, seed: int = 0) -> pd.DataFrame:
    """The share of planted tables of each kind on which purity beats each kind of surrogate."""
    kinds, rows = ["copula", EVEN_BLENDS], {}
    for name, blending in PLANTED.items():
        fired = []
        for table_seed in range(seed, seed + n_tables):
            panel = planted_panel(blending, seed=table_seed)
            options = {"n_surrogates": n_surrogates, "n_starts": 2, "seed": table_seed}
            p = category_test(panel, 5, kinds, **options)[0].loc["purity", "p"]
            fired.append(p <= surrogates.ALPHA)
        beaten = pd.DataFrame(fired)
        rows[name] = beaten.assign(both=beaten.all(axis=1)).mean()
    return pd.DataFrame(rows).T.rename_axis(index="planted", columns=None)
