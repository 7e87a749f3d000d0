"""The disk paper's statistics, each by its recipe over seeds and by the default solver."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from odorspace.models.mds import HyperbolicMDS
from odorspace.panel import Panel
from odorspace.stats.organisation import Values, directional_test, radial_test
from odorspace.stats.quality import distance_agreement


class Maps(NamedTuple):
    """The same profiles mapped by the paper's recipe, once for each seed, and by the default."""

    recipe: HyperbolicMDS
    default: HyperbolicMDS


def paper_scale(scale: float | str, panel: Panel) -> float | str:
    """``"paper"`` leaves the paper's own datasets unscaled, and means ``"auto"`` for any other."""
    if scale != "paper":
        return scale
    return 1.0 if panel.name in ("Sagar", "GSLF") else "auto"


def paper_schemes(design: pd.DataFrame) -> list[str]:
    """The permutation schemes that the paper uses for such a design."""
    return ["within-subject", "odorant-block"] if "subject" in design else ["free"]


def fit_maps(
    profiles: pd.DataFrame,
    scale: float | str,
    n_seeds: int,
    n_epochs: int,
    seed: int,
    n_components: int = 2,
) -> Maps:
    """Fit both kinds of map."""
    default = HyperbolicMDS(n_components, scale=scale, random_state=seed)
    recipe = HyperbolicMDS(**default.get_params())
    recipe.set_params(solver="riemannian-adam", n_init=n_seeds, max_iter=n_epochs)
    return Maps(recipe.fit(profiles), default.fit(profiles))


def distance_rows(prefix: str, maps: Maps, profiles: pd.DataFrame) -> pd.DataFrame:
    """Map quality, as rows with the claim ids ``prefix.pearson`` and ``prefix.spearman``."""
    both = np.concatenate([maps.recipe.embeddings_, maps.default.embeddings_])
    agreement = distance_agreement(profiles, both)[["pearson", "spearman"]]
    seeds = agreement.iloc[:-1]
    rows = {"ours": seeds.mean(), "sd": seeds.std().fillna(0), "default": agreement.iloc[-1]}
    return pd.DataFrame(rows).rename(index=lambda statistic: f"{prefix}.{statistic}")


def variable_rows(
    pattern: str,
    statistics: Sequence[str],
    maps: Maps,
    values: Values,
    design: pd.DataFrame,
    n_permutations: int,
    seed: int,
    rows: ArrayLike | None = None,
) -> pd.DataFrame:
    """Radial (``pearson``, ``spearman``) or directional (``r2``) results, one row for each claim.

    ``pattern`` makes a claim's id from ``{variable}`` and ``{statistic}``. ``rows`` is a mask that
    keeps part of the map. The first statistic gets a p-value under each of the paper's schemes.
    """
    test = directional_test if statistics[0] == "r2" else radial_test
    kept = np.ones(len(design), bool) if rows is None else np.asarray(rows)
    values, design = pd.DataFrame(values)[kept], design[kept]
    seeds = maps.recipe.embeddings_[:, kept]
    schemes = paper_schemes(design) if rows is None else ["within-subject"]
    tests = {
        scheme: test(seeds, values, design, scheme=scheme, n_permutations=n_permutations, seed=seed)
        for scheme in schemes
    }
    recipe = tests[schemes[0]]
    default = test(maps.default.embedding_[kept], values, design, n_permutations=0)
    table = {
        pattern.format(variable=variable, statistic=statistic): {
            "variable": variable,
            "statistic": statistic,
            "ours": recipe.at[variable, statistic],
            "sd": recipe.at[variable, f"{statistic}_sd"],
            "default": default.at[variable, statistic],
            **{f"p {s}": tests[s].at[variable, "p"] for s in schemes if statistic == statistics[0]},
        }
        for variable in values
        for statistic in statistics
    }
    return pd.DataFrame.from_dict(table, orient="index")


def largest_p(rows: pd.DataFrame) -> float:
    """The largest p-value in some rows, under any scheme."""
    return float(rows.filter(regex="^p ").max().max())


def by_variable(rows: pd.DataFrame, statistic: str, column: str = "ours") -> pd.Series:
    """One column of one statistic, indexed by variable."""
    return rows[rows["statistic"] == statistic].set_index("variable")[column]
