"""The shape of a basis, on the data and on shuffles: Castro et al.'s Figures 2 to 5."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy.spatial.distance import squareform

from odorspace.figures import style
from odorspace.figures.categories import shortened
from odorspace.models.nmf import ConsensusNMF
from odorspace.stats.basis import angles, median_angle, unit_rows
from odorspace.stats.consensus import linkage_order

_SHUFFLE_COLOURS = (style.PUBLISHED, style.SERIES[2], style.OURS, style.DEFAULT_SOLVER)


def _by_peak(basis: ArrayLike) -> np.ndarray:
    basis = np.asarray(basis)
    return basis / np.maximum(basis.max(axis=1, keepdims=True), 1e-300)


def _waterfall(axes: Axes, basis: ArrayLike, colour: str | None = None) -> None:
    for k, vector in enumerate(_by_peak(basis)):
        axes.plot(0.9 * vector - k, color=colour or style.category_colour(k), lw=0.8)
    axes.set(xlabel="Descriptor", yticks=[])
    axes.margins(0.01)
    axes.spines["left"].set_visible(False)


def spectra_figure(basis: pd.DataFrame) -> Figure:
    """Every basis vector over the descriptors in their own order, and in falling order."""
    figure, (left, right) = style.subplots(
        1, 2, height=max(2.8, 0.36 * len(basis)), width_ratios=[2, 1]
    )
    _waterfall(left, basis)
    left.set_yticks(0.2 - np.arange(len(basis)), map(shortened, basis.index))
    left.tick_params(axis="y", length=0)
    left.set_title("Each vector, scaled to its peak")
    for k, vector in enumerate(np.sort(_by_peak(basis))[:, ::-1]):
        right.plot(np.arange(len(vector)) + 1, vector, color=style.category_colour(k), lw=1)
    right.set(
        xlabel="Descriptors in falling order", ylabel="Share of the peak", title="The same, sorted"
    )
    return figure


def angle_figure(basis: pd.DataFrame, published: float | None = None) -> Figure:
    """The angles between basis vectors, as a histogram and as a matrix."""
    figure, (left, right) = style.subplots(1, 2, height=3.2)
    degrees = angles(basis)
    left.hist(
        squareform(degrees, checks=False),
        np.arange(0, 91, 5),
        color=style.OURS,
        alpha=0.5,
        rwidth=0.9,
    )
    left.axvline(median_angle(basis), color=style.OURS, label="Our median")
    if published is not None:
        left.axvline(published, color=style.PUBLISHED, ls=":", label="Published median")
    left.set(xlabel="Angle (degrees)", ylabel="Pairs of basis vectors", xticks=range(0, 91, 15))
    left.yaxis.get_major_locator().set_params(integer=True)
    left.legend(loc="upper left")
    image = right.imshow(degrees, vmin=0, vmax=90)
    right.set_yticks(range(len(basis)), map(shortened, basis.index), size=7)
    right.set_xticks(
        range(len(basis)), [name.split()[0] for name in basis.index], rotation=90, size=7
    )
    figure.colorbar(image, label="Angle (degrees)", shrink=0.85)
    return figure


def shuffled_basis_figure(models: Mapping[str, ConsensusNMF]) -> Figure:
    """Histograms of basis values near zero and in the tail, over each model's basis vectors."""
    figure = Figure(figsize=(style.PAGE_WIDTH, 5.2))
    top, bottom = figure.subfigures(2, 1, squeeze=False).flat
    peak, tail = top.subplots(1, 2)
    grid = bottom.subplots(1, len(models))
    for axes, colour, (title, model) in zip(grid, _SHUFFLE_COLOURS, models.items(), strict=True):
        values = unit_rows(model.components_).ravel()
        for where, edges in ((peak, np.linspace(0, 0.1, 21)), (tail, np.linspace(0.1, 1, 19))):
            where.stairs(
                np.histogram(values, edges)[0] / len(values),
                edges,
                color=colour,
                label=title,
                lw=1.2,
            )
        _waterfall(axes, model.components_, colour)
        axes.set_title(title, size=9)
    peak.set(title="Near zero", xlabel="Value in a unit basis vector", ylabel="Share of values")
    tail.set(title="The tail", xlabel="Value in a unit basis vector")
    peak.legend()
    return figure


def consensus_figure(models: Mapping[str, ConsensusNMF]) -> Figure:
    """Each model's descriptor consensus in tree order, and the distribution of its values."""
    figure = Figure(figsize=(style.PAGE_WIDTH, 4.5))
    top, bottom = figure.subfigures(2, 1, height_ratios=[1, 1.15], squeeze=False).flat
    grid = top.subplots(1, len(models))
    counts, cumulative = bottom.subplots(1, 2)
    edges, shades = np.linspace(0, 1, 11), colormaps["viridis"].resampled(10)
    for axes, colour, (title, model) in zip(grid, _SHUFFLE_COLOURS, models.items(), strict=True):
        matrix = model.descriptor_consensus_
        order = linkage_order(matrix)
        image = axes.imshow(
            matrix[np.ix_(order, order)], shades, vmin=0, vmax=1, interpolation="none"
        )
        axes.set(xticks=[], yticks=[], xlabel="Descriptors")
        axes.set_title(title, size=9)
        shares = np.histogram(squareform(matrix, checks=False).round(9), edges.round(9))[0]
        shares = shares / shares.sum()
        counts.plot(edges[1:] - 0.05, shares, "o-", color=colour, ms=3, lw=1.2)
        cumulative.plot(edges[1:], shares.cumsum(), color=colour, lw=1.2, label=title)
    top.colorbar(image, ax=grid, label="Consensus", shrink=0.7, pad=0.02)
    counts.set_yscale("log", nonpositive="mask")
    counts.yaxis.set_major_formatter("{x:g}")
    counts.yaxis.set_minor_formatter("")
    counts.set(xlabel="Consensus", ylabel="Share of pairs")
    cumulative.set(xlabel="Consensus", ylabel="Share at or below")
    cumulative.legend(loc="lower right")
    return figure
