"""The paper's pictures of label regions (its Figures 6 and 7), turned into numbers."""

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
    """The ``least angle`` between families' peaks, and whether each label's is nearest its own."""
    heads = _peaks(points, labels, list(FAMILIES), bandwidth)
    layout = {"least angle": geometry.degrees_between(heads, np.roll(heads, 1, axis=0)).min()}
    for family, members in enumerate(FAMILIES.values()):
        spans = geometry.distance(_peaks(points, labels, members, bandwidth)[:, None], heads)
        layout |= dict(zip(members, spans.argmin(axis=1) == family, strict=True))
    return pd.Series(layout, dtype=float)


def fruit_layout(
    points: Array, labels: pd.DataFrame, bandwidth: float, mass: float
) -> pd.DataFrame:
    """Whether each fruit's peak is ``inside`` fruity's region, and its ``angle`` from that peak."""
    fruity = points[labels["fruity"] == 1]
    region = density_region(fruity, bandwidth, mass)
    peaks = _peaks(points, labels, FRUITS + APART, bandwidth)
    inside = density_at(peaks, fruity, bandwidth) >= region.threshold
    angle = geometry.degrees_between(peaks, region.peak)
    return pd.DataFrame({"inside": inside, "angle": angle}, FRUITS + APART, dtype=float)
