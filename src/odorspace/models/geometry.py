"""The Poincaré ball of curvature -1. Points lie along the last axis, with norm below 1."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


def _squared_norm(points: Array) -> Array:
    squared: Array = np.einsum("...k,...k->...", points, points)
    return squared


def _rescaled(points: ArrayLike, new_norm: np.ufunc) -> Array:
    points = np.asarray(points, dtype=float)
    norm = np.maximum(np.sqrt(_squared_norm(points)), 1e-150)
    return np.asarray(points * (new_norm(norm) / norm)[..., None])


def exp0(tangent: ArrayLike) -> Array:
    """The exponential map at the origin."""
    return _rescaled(tangent, np.tanh)


def log0(points: ArrayLike) -> Array:
    """The logarithmic map at the origin, which undoes :func:`exp0`."""
    return _rescaled(points, np.arctanh)


def radius(points: ArrayLike) -> Array:
    """Hyperbolic distance from the origin.

    >>> round(float(radius([0.5, 0.0])), 4)
    1.0986
    """
    return np.asarray(2 * np.arctanh(np.sqrt(_squared_norm(np.asarray(points, dtype=float)))))


def distance(a: ArrayLike, b: ArrayLike) -> Array:
    """Hyperbolic distance between points, which broadcast against each other."""
    a, b = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    gap = sum((a[..., k] - b[..., k]) ** 2 for k in range(a.shape[-1]))
    ratio = gap / ((1 - _squared_norm(a)) * (1 - _squared_norm(b)))
    return np.asarray(2 * np.arcsinh(np.sqrt(ratio)))


def degrees_between(a: Array, b: Array) -> Array:
    """The angle at the origin between points of the disk, from 0 to 180."""
    return np.asarray(np.abs(np.angle((a @ [1, 1j]) * (b @ [1, -1j]), deg=True)))


def recentre(points: ArrayLike, origin: ArrayLike) -> Array:
    """Slide the points so that ``origin`` lands on the centre. No distance changes."""
    points, origin = np.asarray(points, dtype=float), np.asarray(origin, dtype=float)
    shifted = points - origin
    gap, room = _squared_norm(shifted)[..., None], 1 - _squared_norm(origin)[..., None]
    denominator = gap + room * (1 - _squared_norm(points)[..., None])
    return np.asarray((room * shifted - gap * origin) / denominator)


def centre(points: ArrayLike) -> Array:
    """Slide the points so that their Fréchet mean is the origin.

    The Fréchet mean is the place with the least sum of squared distances to the points.
    """
    points = np.asarray(points, dtype=float)
    for _ in range(200):
        tangent = log0(points)
        reach = np.maximum(2 * np.sqrt(_squared_norm(tangent)), 1e-150)
        # The cost curves by 1 along each geodesic and by r coth r across it. Stepping by the
        # mean of the two always descends, and is close to Newton's step in the plane.
        step = tangent.mean(axis=0) / np.mean((1 + reach / np.tanh(reach)) / 2)
        points = recentre(points, exp0(step))
        if np.linalg.norm(step) <= 1e-10 * reach.mean():
            break
    return points


def standard_pose(points: ArrayLike) -> Array:
    """Centre a map, turn its widest spread onto the first axis, and skew every axis positively."""
    points = centre(points)
    tangent = log0(points)
    axes = np.linalg.eigh(tangent.T @ tangent)[1][:, ::-1]
    turned = tangent @ axes
    skew = (turned * turned * turned).sum(axis=0)
    return np.asarray(points @ (axes * np.where(skew < 0, -1, 1)))
