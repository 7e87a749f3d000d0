"""The paper's pictures of label regions (its Figures 6 and 7), turned into numbers."""

from itertools import combinations

import numpy as np
import pandas as pd

from odorspace.models import geometry
from odorspace.models.geometry import Array
from odorspace.stats.regions import densest_point, density_at, density_region

FAMILIES = {
    "floral": ["muguet", "lavender", "jasmin"],
    "meaty": ["savory", "beefy", "roasted"],
    "ethereal": ["cognac", "fermented", "alcoholic"],
}
FRUITS = [
    "melon", "banana", "apple", "pear", "pineapple", "grapefruit", "black currant", "grape",
    "raspberry", "berry", "strawberry", "apricot", "plum", "peach", "cherry", "orange",
]  # fmt: skip
APART = ["bergamot", "lemon", "coconut"]


def _peaks(points: Array, labels: pd.DataFrame, names: list[str], bandwidth: float) -> Array:
    return np.array([densest_point(points[labels[name] == 1], bandwidth) for name in names])


def family_layout(points: Array, labels: pd.DataFrame, bandwidth: float) -> pd.Series:
    """``least angle`` between the families' peaks, and whether each narrow label's is nearest its own."""
    heads = _peaks(points, labels, list(FAMILIES), bandwidth)
    turns = [np.angle(complex(*a) / complex(*b), deg=True) for a, b in combinations(heads, 2)]
    layout = {"least angle": np.abs(turns).min()}
    for family, members in enumerate(FAMILIES.values()):
        spans = geometry.distance(_peaks(points, labels, members, bandwidth)[:, None], heads)
        layout |= dict(zip(members, spans.argmin(axis=1) == family, strict=True))
    return pd.Series(layout, dtype=float)


def fruits_inside(points: Array, labels: pd.DataFrame, bandwidth: float, mass: float) -> pd.Series:
    """Whether each fruit label's peak lies in the region that holds ``mass`` of *fruity*."""
    fruity = points[labels["fruity"] == 1]
    level = density_region(fruity, bandwidth, mass).threshold
    peaks = _peaks(points, labels, FRUITS + APART, bandwidth)
    return pd.Series(density_at(peaks, fruity, bandwidth) >= level, FRUITS + APART, dtype=float)
