"""The figures that introduce the map of a reader's own panel."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from odorspace.figures import disk, maps, style
from odorspace.models.geometry import Array
from odorspace.panel import Panel
from odorspace.stats.overview import row_names, stimulus_means

MOST_NAMED = 24


def map_figure(panel: Panel, points: Array, arrows: pd.DataFrame | None = None) -> Figure:
    """Every profile on the disk. Up to 24 stimuli are named, each at the mean of its profiles."""
    figure, axes = style.subplots(height=4.6)
    if arrows is None:
        disk.frame(axes)
    else:
        _compass(axes, arrows)
    means, middles = stimulus_means(panel, points)
    if len(means) > MOST_NAMED:
        disk.dots(axes, points, colour=style.OURS)
        return figure
    disk.dots(axes, points)
    handles = [
        axes.scatter(
            *middle, 70, style.SERIES[k % len(style.SERIES)], marker=style.category_marker(k),
            edgecolors="white", linewidths=0.7, zorder=8,
        )
        for k, middle in enumerate(middles)
    ]  # fmt: skip
    if arrows is None:
        axes.legend(handles, _cut(row_names(means)), loc="center left", bbox_to_anchor=(1, 0.5))
    else:
        figure.legend(handles, _cut(row_names(means)), loc="outside lower center", ncols=4)
    return figure


def shepard_figure(inputs: Array, mapped: Array) -> Figure:
    """Map distances against input distances."""
    figure, axes = style.subplots(width=3.8, height=3.4)
    maps.shepard(axes, inputs, mapped)
    return figure


def surrogate_figure(null: pd.DataFrame, observed: float) -> Figure:
    """The radius-entropy correlation of the data, among those of its surrogates."""
    figure, axes = style.subplots(height=1.1 + 0.4 * null.shape[1])
    maps.surrogate_strips(axes, null, observed, "correlation of radius with entropy")
    return figure


def compass_figure(arrows: pd.DataFrame) -> Figure:
    """An arrow for each row of :func:`~odorspace.stats.overview.descriptor_arrows`."""
    figure, axes = style.subplots(height=4.4)
    _compass(axes, arrows)
    return figure


def _compass(axes: Axes, arrows: pd.DataFrame) -> None:
    angles = np.radians(arrows["angle"].to_numpy())
    directions = pd.DataFrame(np.column_stack([np.cos(angles), np.sin(angles)]), arrows.index)
    disk.compass(axes, directions, arrows["r2"])


def _cut(names: pd.Series) -> list[str]:
    return [name if len(name) <= 28 else f"{name[:27]}…" for name in names]
