"""Reading a consensus matrix: its tree, how decided it is, and its islands in the plane."""

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform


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


def embed(consensus: np.ndarray, perplexity: float = 30, seed: int = 0) -> np.ndarray:
    """t-SNE coordinates of the items, with ``1 - consensus`` as their distances."""
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    tsne = TSNE(
        perplexity=min(perplexity, (len(consensus) - 1) / 3),
        metric="precomputed",
        init="random",
        random_state=seed,
    )
    with threadpool_limits(1):  # The order of a threaded sum would change the picture.
        return tsne.fit_transform(1 - consensus).astype(float)


def islands(points: np.ndarray, min_size: int = 4) -> np.ndarray:
    """Dense groups of points by HDBSCAN, numbered from the largest; -1 for a point in none."""
    from sklearn.cluster import HDBSCAN

    labels = HDBSCAN(min_cluster_size=min_size, copy=True).fit_predict(points)
    sizes = np.bincount(labels[labels >= 0])
    return np.append(np.argsort(np.argsort(-sizes, kind="stable")), -1)[labels]
