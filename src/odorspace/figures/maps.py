"""Figures of a fitted map: its quality, and how variables lie along its radius and directions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from odorspace.figures import disk, style
from odorspace.models import geometry
from odorspace.models.geometry import Array


def shepard(axes: Axes, inputs: Array, mapped: Array, title: str = "") -> None:
    """Map distance against input distance, both in the input's units."""
    size = disk.dot_size(len(inputs))
    alpha = float(np.clip(2500 / len(inputs), 0.08, 0.8))
    axes.scatter(inputs, mapped, size, style.OURS, alpha=alpha, linewidths=0, rasterized=True)
    top = max(inputs.max(), mapped.max()) * 1.03
    axes.plot([0, top], [0, top], color=style.PUBLISHED, linewidth=0.8)
    axes.set(xlim=(0, top), ylim=(0, top), aspect="equal")
    axes.set(xlabel="Distance between profiles", ylabel="Distance on the map")
    axes.set_title(title, loc="center")


def against_radius(axes: Axes, points: Array, values: ArrayLike, label: str) -> None:
    """A variable against hyperbolic radius, with its least-squares line."""
    values = np.asarray(values, dtype=float)
    radii, values = geometry.radius(points)[~np.isnan(values)], values[~np.isnan(values)]
    size = 0.7 * disk.dot_size(len(radii))
    axes.scatter(radii, values, size, style.OURS, alpha=0.5, linewidths=0, rasterized=True)
    ends = np.array([radii.min(), radii.max()])
    axes.plot(ends, np.polyval(np.polyfit(radii, values, 1), ends), color=style.PUBLISHED, lw=1)
    axes.set(xlabel="Hyperbolic radius", ylabel=style.heading(label), xlim=(0, None))


def radial_figure(panels: Mapping[str, tuple[Array, ArrayLike]]) -> Figure:
    """A row for each label and its ``(points, values)``: a coloured disk and a scatter plot."""
    figure, grid = style.subplots(len(panels), 2, height=2.9 * len(panels), squeeze=False)
    for (label, (points, values)), (left, right) in zip(panels.items(), grid, strict=True):
        disk.coloured_disk(left, points, values, label)
        against_radius(right, points, values, label)
    return figure


def radial_columns(panels: Mapping[str, tuple[Array, ArrayLike]], label: str) -> Figure:
    """One variable on several maps: titled disks above, scatter plots below, on shared scales."""
    figure, (top, bottom) = style.subplots(
        2, len(panels), height=4.1, squeeze=False, sharey="row", sharex="row"
    )
    everything = np.concatenate([np.asarray(values, float) for _, values in panels.values()])
    norm = Normalize(np.nanmin(everything), np.nanmax(everything))
    for (title, (points, values)), above, below in zip(panels.items(), top, bottom, strict=True):
        disk.frame(above, style.heading(title), ring_labels=False)
        drawn = disk.dots(above, points, values, size=0.45 * disk.dot_size(len(points)), norm=norm)
        against_radius(below, points, values, label)
        below.label_outer()
    bottom[0].set_xlim(
        0, 1.05 * max(geometry.radius(points).max() for points, _ in panels.values())
    )
    figure.colorbar(
        drawn, ax=top, label=style.heading(label), shrink=0.8, aspect=16, panchor=False
    ).outline.set_visible(False)
    return figure


def direction_grid(
    points: Array, profiles: pd.DataFrame, arrows: pd.DataFrame, r2: pd.Series, columns: int = 4
) -> Figure:
    """A disk for each descriptor, coloured by its rating, with the arrow of its steepest rise."""
    rows = -(-profiles.shape[1] // columns)
    side = min(6.6 / columns, 3.2)
    figure, grid = style.subplots(rows, columns, height=(side + 0.2) * rows, squeeze=False)
    norm = Normalize(profiles.min().min(), profiles.max().max())
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, name in zip(grid.flat, profiles, strict=False):
        disk.frame(axes, f"{name}, R² {r2[name]:.2f}", ring_labels=columns < 3)
        size = disk.dot_size(len(points)) * side / 3
        drawn = disk.dots(axes, points, profiles[name], size=size, norm=norm)
        disk.arrow(axes, arrows.loc[name])
    bar = figure.colorbar(drawn, ax=grid, label="Rating", shrink=min(0.75, 1.4 / rows), aspect=25)
    bar.outline.set_visible(False)
    return figure


def annotated_heatmap(table: pd.DataFrame, label: str, top: float = 1.0) -> Figure:
    """A small table of non-negative values as colours, each with its number."""
    figure, axes = style.subplots(height=0.24 * len(table) + 0.7, width=5.6)
    mesh = axes.pcolormesh(
        table.to_numpy(), vmin=0, vmax=top, cmap="Blues", edgecolors="white", lw=1
    )
    for (row, column), value in np.ndenumerate(table.to_numpy()):
        colour = "white" if value > 0.6 * top else "#222222"
        axes.text(
            column + 0.5, row + 0.5, f"{value:.2f}", ha="center", va="center", size=8, color=colour
        )
    axes.set_xticks(np.arange(table.shape[1]) + 0.5, table.columns)
    axes.set_yticks(np.arange(len(table)) + 0.5, table.index)
    axes.invert_yaxis()
    axes.xaxis.tick_top()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(mesh, label=style.heading(label), shrink=0.6).outline.set_visible(False)
    return figure


def surrogate_strips(
    axes: Axes, null: pd.DataFrame, observed: float, label: str, title: str = ""
) -> None:
    """Each kind of surrogate as a strip of dots, and the data's value as a line across."""
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(null))
    for row, kind in enumerate(null):
        axes.scatter(null[kind], row + jitter, 7, style.SURROGATE, linewidths=0, rasterized=True)
    axes.axvline(observed, color=style.DEFAULT_SOLVER)
    axes.annotate(
        "data", (observed, 1), (0, 2), xycoords=("data", "axes fraction"),
        textcoords="offset points", color=style.DEFAULT_SOLVER, ha="center", size=8,
    )  # fmt: skip
    axes.set_yticks(range(null.shape[1]), null.columns)
    axes.set(xlabel=label, ylim=(null.shape[1] - 0.5, -0.5))
    axes.set_title(title, pad=14)
    axes.tick_params(axis="y", length=0)


def quality_figure(
    maps: Mapping[str, Array], pairs: Mapping[str, tuple[Array, Array]], scale: float
) -> Figure:
    """Each map above the plot of its distances, which ``scale`` brings to the input's units."""
    figure, (top, bottom) = style.subplots(2, len(maps), height=6, squeeze=False)
    for (title, points), above, below in zip(maps.items(), top, bottom, strict=True):
        disk.frame(above, style.heading(title))
        disk.dots(above, points, colour=style.OURS)
        shepard(below, pairs[title][0], pairs[title][1] / scale)
    return figure


def compass_figure(panels: Mapping[str, tuple[pd.DataFrame, pd.Series]]) -> Figure:
    """For each title and its ``(arrows, R²)``, a disk with every descriptor's direction."""
    several = len(panels) > 1
    figure, grid = style.subplots(1, len(panels), height=2.9 if several else 4, squeeze=False)
    for axes, (title, (arrows, r2)) in zip(grid.flat, panels.items(), strict=True):
        disk.compass(axes, arrows, r2, title, gap=0.135 if several else 0.09)
    return figure
