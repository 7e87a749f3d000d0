"""Reading a consensus matrix: its tree, how decided it is, and its islands in the plane."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist, squareform

from odorspace.parallel import single_threaded_blas


def _distances(consensus: np.ndarray) -> np.ndarray:
    return 1 - squareform(consensus, checks=False)


def linkage_order(consensus: np.ndarray) -> np.ndarray:
    """The order of the leaves of the average-linkage tree, which shows clusters as blocks."""
    return hierarchy.leaves_list(hierarchy.average(_distances(consensus)))


def cophenetic_correlation(consensus: np.ndarray) -> float:
    """How well an average-linkage tree keeps the distances ``1 - consensus``: 1 if runs agree.

    When all distances are equal, as at rank 1, the tree keeps them exactly and the value is 1.

    >>> cophenetic_correlation(np.array([[1, 1, 0], [1, 1, 0], [0, 0, 1.0]]))
    1.0
    """
    distances = _distances(consensus)
    if len(distances) < 2 or np.ptp(distances) == 0:
        return 1.0
    heights = hierarchy.cophenet(hierarchy.average(distances))
    return round(float(np.corrcoef(distances, heights)[0, 1]), 12)


def decided_share(consensus: np.ndarray) -> float:
    """The share of pairs that are together in at most 10% or at least 90% of runs."""
    return float(np.mean(np.abs(squareform(consensus, checks=False) - 0.5) >= 0.4 - 1e-9))


def pair_stability(consensus: np.ndarray) -> float:
    """The chance that a pair which one run groups is grouped by another run drawn at random.

    Unlike :func:`decided_share` it gives no credit for pairs that are always apart, which are
    nearly all pairs when the rank is high. It is 1 when no run groups any pair.

    >>> pair_stability(np.array([[1, 0.5, 0], [0.5, 1, 0.5], [0, 0.5, 1]]))
    0.5
    """
    together = squareform(consensus, checks=False)
    return float(together @ together / together.sum()) if together.any() else 1.0


def embed(consensus: np.ndarray, seed: int = 0) -> np.ndarray:
    """t-SNE coordinates, with the consensus itself as the similarities that they must match.

    scikit-learn's t-SNE takes only distances, and would turn them into other similarities. This is
    the same descent (momentum, adaptive gains, early exaggeration), in 1,000 exact steps.
    """
    count = len(consensus)
    wanted = consensus * (1 - np.eye(count))
    wanted /= wanted.sum() or 1
    points = 1e-4 * np.random.default_rng(seed).standard_normal((count, 2))
    velocity, gains = np.zeros_like(points), np.ones_like(points)
    with single_threaded_blas():
        for step in range(1000):
            exaggeration, momentum = (4, 0.5) if step < 250 else (1, 0.8)
            kernel = 1 / (1 + cdist(points, points, "sqeuclidean"))
            pull = (exaggeration * wanted - kernel / (kernel.sum() - count)) * kernel
            gradient = 4 * (pull.sum(axis=1)[:, None] * points - pull @ points)
            gains = np.maximum(np.where(gradient * velocity < 0, gains + 0.2, gains * 0.8), 0.01)
            velocity = momentum * velocity - count / 16 * gains * gradient
            points += velocity
    return points - points.mean(axis=0)


def islands(points: np.ndarray, min_size: int = 5, resolution: float = 1.0) -> np.ndarray:
    """Dense groups of points by HDBSCAN, numbered from the largest; -1 for a point in none.

    Groups that come within ``resolution`` of each other are one. Items that always agree land on
    one spot, and without this HDBSCAN splits what no eye could; 1 is the width of t-SNE's kernel.
    """
    from sklearn.cluster import HDBSCAN

    labels = HDBSCAN(min_cluster_size=min(min_size, len(points)), copy=True).fit_predict(points)
    inside = labels >= 0
    if inside.any():
        linked = cdist(points[inside], points[inside]) < resolution
        labels[inside] = connected_components(linked | (labels[inside, None] == labels[inside]))[1]
    sizes = np.bincount(labels[labels >= 0])
    return np.append(np.argsort(np.argsort(-sizes, kind="stable")), -1)[labels]


@dataclass(frozen=True)
class Islands:
    """The t-SNE plane with the median number of clusters, and that number for every seed.

    ``unmerged`` is HDBSCAN's own count in that plane, before touching groups are joined.
    """

    points: np.ndarray
    labels: np.ndarray
    counts: np.ndarray
    unmerged: int

    @property
    def count(self) -> int:
        return int(self.labels.max() + 1)

    @property
    def silhouette(self) -> float:
        """The mean silhouette in the plane, with 0 for each point that is in no cluster."""
        from sklearn.metrics import silhouette_samples

        if self.count < 2:
            return 0.0
        inside = self.labels >= 0
        return float(
            silhouette_samples(self.points[inside], self.labels[inside]).sum() / len(inside)
        )

    def members(self, names: Iterable[object]) -> pd.DataFrame:
        """The size and the members of each cluster, numbered from 1, and then those in none."""
        groups = pd.Series(list(map(str, names))).groupby(self.labels % (self.count + 1))
        table = pd.DataFrame({"size": groups.size(), "members": groups.agg("; ".join)})
        return table.rename(lambda k: str(k + 1) if k < self.count else "none").rename_axis(
            "cluster"
        )


def find_islands(
    consensus: np.ndarray, n_seeds: int = 10, min_size: int = 5, seed: int = 0
) -> Islands:
    """Embed a consensus from several starts, and count the clusters in each plane."""
    planes = [embed(consensus, seed + k) for k in range(n_seeds)]
    labels = [islands(plane, min_size) for plane in planes]
    counts = np.max(labels, axis=1) + 1
    typical = np.argsort(counts, kind="stable")[(n_seeds - 1) // 2]
    unmerged = int(islands(planes[typical], min_size, resolution=0).max() + 1)
    return Islands(planes[typical], labels[typical], counts, unmerged)
