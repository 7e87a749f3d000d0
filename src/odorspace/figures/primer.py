"""Illustrations for readers who are new to the disk and to NMF."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from odorspace.figures import disk, style
from odorspace.models import geometry
from odorspace.models.geometry import Array


def _at(radius: Array | float, angle: Array | float) -> Array:
    radius, angle = np.broadcast_arrays(radius, angle)
    return np.asarray(np.tanh(radius / 2)[..., None] * np.stack([np.cos(angle), np.sin(angle)], -1))


def _geodesic(start: Array, end: Array) -> Array:
    along = np.linspace(0, 1, 40)[:, None] * geometry.log0(geometry.recentre(end, start))
    return geometry.recentre(geometry.exp0(along), -start)


def disk_figure() -> Figure:
    """Equal circles, shortest paths, and a tree with equal branches."""
    figure, (circles, paths, tree) = style.subplots(1, 3, height=2.65)
    turn = np.linspace(0, 2 * np.pi, 60)
    disk.frame(circles, "Circles of one size", ring_labels=False)
    for radius in range(4):
        count = max(int(2 * np.pi * np.sinh(radius)), 1)
        for centre in _at(float(radius), np.arange(count) * 2 * np.pi / count):
            circles.fill(
                *geometry.recentre(_at(0.4, turn), -centre).T, color=style.OURS, alpha=0.6, lw=0
            )
    disk.frame(paths, "Shortest paths")
    for number, angle in enumerate((0.7, 1.7, 2.9)):
        path = _geodesic(_at(3.0, 2.9), _at(3.0, 2.9 - angle))
        paths.plot(*path.T, "o-", color=style.SERIES[number], markevery=[0, -1])
    disk.frame(tree, "A tree with equal branches", ring_labels=False)
    edges = [(np.zeros(2), end, k) for k, end in enumerate(_at(1.15, np.arange(3) * 2 * np.pi / 3))]
    for _ in range(5):
        grown = []
        for start, end, branch in edges:
            tree.plot(*_geodesic(start, end)[::13].T, color=style.SERIES[branch], linewidth=1)
            back = geometry.recentre(start, end)
            onward = _at(1.15, np.arctan2(back[1], back[0]) + np.array([2, 4]) * np.pi / 3)
            grown += [(end, tip, branch) for tip in geometry.recentre(onward, -end)]
        edges = grown
    return figure


def entropy_figure(profiles: pd.DataFrame, entropies: pd.Series) -> Figure:
    """A few profiles as bars, each titled with its entropy."""
    figure, grid = style.subplots(1, len(profiles), height=1.9, sharex=True, sharey=True)
    for axes, (name, ratings) in zip(grid, profiles.iterrows(), strict=True):
        axes.barh(profiles.columns, ratings, color=style.OURS)
        axes.set(title=f"{name}: entropy {entropies[name]:.2f}", xlabel="Rating")
    grid[0].invert_yaxis()
    return figure


def factors_figure(table: pd.DataFrame, weights: pd.DataFrame, basis: pd.DataFrame) -> Figure:
    """A small table beside the two non-negative factors whose product approximates it."""
    parts = {"Ratings": table, "≈ Weights": weights, "× Categories": basis}
    ratios = [part.shape[1] for part in parts.values()]
    figure, grid = style.subplots(1, 3, height=2.9, width_ratios=ratios)
    for axes, (title, part) in zip(grid, parts.items(), strict=True):
        axes.imshow(part, cmap="Blues", vmin=0)
        for (row, column), value in np.ndenumerate(part.to_numpy()):
            colour = "white" if value > 0.55 * part.to_numpy().max() else "#222222"
            text = f"{value:.0f}" if part is table else f"{value:.1f}"
            axes.text(column, row, text, ha="center", va="center", size=7.5, color=colour)
        axes.set_xticks(
            range(part.shape[1]), part.columns, rotation=90 if part is not weights else 0
        )
        axes.set_yticks(range(len(part)), part.index if part is not weights else [""] * len(part))
        axes.set_title(title, loc="center")
        axes.set_anchor("N")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    return figure
