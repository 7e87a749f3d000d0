"""Which pairs a large map is fitted on, and its stress estimated from pairs that it never saw."""

import numpy as np
from numpy.typing import DTypeLike, NDArray

from odorspace.models.geometry import Array
from odorspace.models.pairs import WIDTH, Pairs, n_blocks, ring_tiles
from odorspace.models.targets import Targets

# Up to this many distinct rows, every pair is used. They then take 130 MB.
EXACT_ROWS = 8000

# A larger map keeps about as many pairs, but never gives a row fewer partners than this.
FEWEST_PARTNERS = 1536

_ESTIMATES = 16


def sampled_tiles(n_rows: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Tiles that give each of ``n_rows`` shuffled rows the same number of partners.

    Each block is joined to its neighbour, which connects them all, and to others at random
    offsets, which keeps every block a few steps from every other.
    """
    partners = max(EXACT_ROWS**2 // n_rows, FEWEST_PARTNERS)
    further = rng.permutation(np.arange(2, (n_blocks(n_rows) + 1) // 2))
    return ring_tiles(n_rows, np.append(1, further[: partners // (2 * WIDTH) - 1]))


def estimate_loss(
    targets: Targets, points: Array, scale: float, dtype: DTypeLike, rng: np.random.Generator
) -> tuple[float, float]:
    """The mean squared error of a pair, and its standard error, from fresh random pairs."""
    n_rows, estimates = len(points), []
    tiles = ring_tiles(n_rows, np.array([1]))
    for _ in range(_ESTIMATES):
        rows = rng.permutation(n_rows)
        pairs: Pairs = targets.pairs(rows, np.ones(n_rows), tiles, scale, dtype)
        estimates.append(pairs.stress(points[rows])[0].sum() / pairs.count())
    return float(np.mean(estimates)), float(np.std(estimates, ddof=1) / np.sqrt(_ESTIMATES))
