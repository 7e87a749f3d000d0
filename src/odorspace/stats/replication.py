"""Repeating the radial and directional analyses on another panel, and comparing directions."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.linalg import orthogonal_procrustes

from odorspace.models.geometry import Array, degrees_between
from odorspace.models.mds import HyperbolicMDS
from odorspace.panel import Panel
from odorspace.stats import permutation
from odorspace.stats.entropy import panel_entropy
from odorspace.stats.organisation import directional_test, directions, radial_test

KELLER_TO_SAGAR = {
    "fish": "fishy",
    "fruit": "fruity",
    "cold": "cool",
    "flower": "floral",
    "spices": "spicy",
}


class Analysis(NamedTuple):
    """A panel's default map, the radial test of its entropy, and its descriptors' directions."""

    model: HyperbolicMDS
    radial: pd.Series
    directional: pd.DataFrame
    arrows: pd.DataFrame

    @property
    def weighted_arrows(self) -> pd.DataFrame:
        """Each direction, as long as the square root of its R²."""
        return self.arrows.mul(np.sqrt(self.directional["r2"]), axis=0)


def analyse(panel: Panel, scale: float | str, n_permutations: int, seed: int) -> Analysis:
    """Fit and test one panel. A descriptor that nobody in it used has no direction."""
    model = HyperbolicMDS(scale=scale, random_state=seed).fit(panel.profiles)
    used = panel.profiles.loc[:, panel.profiles.std() > 0]
    points, design = model.embedding_, panel.design
    radial = radial_test(
        points, panel_entropy(panel), design, n_permutations=n_permutations, seed=seed
    )
    directional = directional_test(points, used, design, n_permutations=n_permutations, seed=seed)
    return Analysis(model, radial.iloc[0], directional, directions(points, used))


def alignment(arrows: pd.DataFrame, reference: pd.DataFrame) -> Array:
    """The rotation or reflection that best lays arrows on the reference's of the same names."""
    shared = arrows.index.intersection(reference.index)
    return np.asarray(orthogonal_procrustes(arrows.loc[shared], reference.loc[shared])[0])


def angles_apart(arrows: pd.DataFrame, reference: pd.DataFrame) -> pd.Series:
    """For each shared descriptor, the degrees between its two arrows.

    The maps are aligned on the other descriptors only, so that it cannot pull them together.
    """
    shared = arrows.index.intersection(reference.index)
    ours, theirs = arrows.loc[shared].to_numpy(), reference.loc[shared].to_numpy()
    left, _, right = np.linalg.svd(ours.T @ theirs - ours[:, :, None] * theirs[:, None, :])
    turned = np.einsum("ki,kij->kj", ours, left @ right)
    return pd.Series(degrees_between(turned, theirs), shared)


def agreement_test(
    arrows: pd.DataFrame, reference: pd.DataFrame, n_permutations: int = 1000, seed: int = 0
) -> tuple[float, float]:
    """How alike two sets of arrows are once aligned (0 to 1), and p when names are shuffled."""
    shared = arrows.index.intersection(reference.index)
    ours, theirs = arrows.loc[shared].to_numpy(), reference.loc[shared].to_numpy()
    names = pd.DataFrame({"stimulus": shared})
    orders = np.concatenate(
        [[np.arange(len(shared))], *permutation.permutations(names, "free", n_permutations, seed)]
    )
    fits = np.linalg.svd(theirs.T @ ours[orders], compute_uv=False).sum(axis=1)
    fits /= np.linalg.norm(ours) * np.linalg.norm(theirs)
    return float(fits[0]), float(permutation.p_value(fits[0], fits[1:]))


def mean_interval(values: pd.Series) -> tuple[float, float, float]:
    """A mean across subjects, and its 95% t interval."""
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    return float(values.mean()), float(low), float(high)
