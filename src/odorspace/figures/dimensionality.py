"""The figures with which Castro et al. choose a rank: their Figures 1 and S1 to S3."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from odorspace.figures import style
from odorspace.figures.categories import rank_axis, shortened
from odorspace.stats.categories import SOLVER_NAMES, Categories
from odorspace.stats.dimensionality import gains

SOLVER_COLOURS = {"als": style.OURS, "hals": style.DEFAULT_SOLVER}


def schematic(categories: Categories) -> Figure:
    """The fitted table as the product of its two factors, in the paper's orientation."""
    figure, grid = style.subplots(1, 3, height=2.7, width_ratios=[3, 1, 3])
    parts = (
        (categories.fitted.T, "Profiles, as fitted", "Odors", "Descriptors"),
        (categories.basis.T, "=  Basis W", "Dimensions", ""),
        (categories.weights.T, "×  Weights H", "Odors", "Dimensions"),
    )
    for axes, (values, title, across, down) in zip(grid, parts, strict=True):
        image = axes.imshow(
            values / values.max(axis=None),
            aspect="auto",
            interpolation="none",
            norm=PowerNorm(0.5),
            cmap="Blues",
        )
        axes.set(title=title, xlabel=across, ylabel=down, xticks=[], yticks=[])
        axes.spines[:].set_visible(True)
    grid[2].set_box_aspect(1 / 3)
    figure.colorbar(image, ax=grid, label="Share of the largest value", shrink=0.8, pad=0.02)
    return figure


def split_figure(splits: Mapping[str, pd.DataFrame], published: float | None = None) -> Figure:
    """Training and test residuals of each solver, with one standard deviation over splits."""
    figure, grid = style.subplots(1, len(splits), sharey=True)
    lines = {
        "train": ("Training half", style.SURROGATE),
        "clipped": ("Test half, clipped weights", style.OURS),
        "exact": ("Test half, exact weights", style.SERIES[2]),
    }
    for axes, (solver, table) in zip(grid, splits.items(), strict=True):
        mean, sd = table.groupby("rank").mean(), table.groupby("rank").std()
        for column, (label, colour) in lines.items():
            axes.plot(mean[column], color=colour, label=label)
            low, high = mean[column] - sd[column], mean[column] + sd[column]
            axes.fill_between(mean.index, low, high, color=colour, alpha=0.2, lw=0)
        axes.plot(mean["clipped"].idxmin(), mean["clipped"].min(), "o", color=style.OURS, ms=6)
        if published is not None and published <= mean.index.max():
            axes.axvline(
                published, color=style.PUBLISHED, lw=0.8, ls=":", label="Published minimum"
            )
        rank_axis(axes, "RMS residual" if axes is grid[0] else "", SOLVER_NAMES[solver])
    grid[0].set_ylim(bottom=0)
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def variance_figure(curves: Mapping[str, pd.DataFrame], pca: pd.DataFrame, cutoff: int) -> Figure:
    """Unexplained variance, and the gain from one more dimension, for NMF, PCA and shuffles."""
    figure, (left, right) = style.subplots(1, 2, height=3.4)
    pca = pca.loc[curves["als"].index]
    lines = [(t["unexplained"], SOLVER_NAMES[s], SOLVER_COLOURS[s], "-") for s, t in curves.items()]
    lines += [
        (pca["data"], "PCA", style.PUBLISHED, "-"),
        (pca["full"], "PCA, full shuffle", style.SURROGATE, "--"),
        (pca["odors"], "PCA, odors shuffled", style.SURROGATE, ":"),
    ]
    for values, label, colour, dashes in lines:
        left.plot(values, dashes, color=colour, label=label, lw=1.2)
        right.plot(gains(values).loc[: max(20, cutoff + 5)], dashes, color=colour, lw=1.2)
    right.axvline(cutoff, color=style.OURS, lw=0.7, ls=":")
    right.set_yscale("log", nonpositive="mask")
    right.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    right.yaxis.set_major_formatter("{x:g}")
    right.yaxis.set_minor_formatter("")
    rank_axis(left, "Share of variance", "Left unexplained")
    rank_axis(right, "Share of variance", "Gained by one more dimension")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def cumulative_figure(curves: Mapping[str, pd.DataFrame], pca: pd.DataFrame) -> Figure:
    """Variance explained by PCA, and by the median, best and worst NMF run."""
    figure, axes = style.subplots(height=2.8)
    axes.plot(1 - pca.loc[curves["als"].index, "data"], color=style.PUBLISHED, label="PCA")
    for solver, table in curves.items():
        colour = SOLVER_COLOURS[solver]
        axes.plot(1 - table["unexplained"], color=colour, label=SOLVER_NAMES[solver])
        axes.fill_between(
            table.index, 1 - table["worst"], 1 - table["best"], color=colour, alpha=0.2, lw=0
        )
    rank_axis(axes, "Share of variance explained")
    axes.set_ylim(0, 1)
    axes.legend(loc="lower right")
    return figure


def cophenetic_figure(curves: Mapping[str, pd.DataFrame]) -> Figure:
    """The cophenetic correlation of both consensus matrices, from rank 2."""
    figure, grid = style.subplots(1, 2, height=2.8, sharey=True)
    for axes, column in zip(grid, ("descriptors", "odors"), strict=True):
        for solver, table in curves.items():
            axes.plot(
                table.loc[2:, column],
                "o-",
                ms=2.5,
                lw=1,
                color=SOLVER_COLOURS[solver],
                label=SOLVER_NAMES[solver],
            )
        rank_axis(axes, "Cophenetic correlation" if axes is grid[0] else "", column.capitalize())
    grid[0].legend(loc="lower left")
    return figure


def reconstruction_figure(
    profiles: pd.DataFrame, fits: Mapping[int, pd.DataFrame], names: pd.Series, rows: range
) -> Figure:
    """The table beside its fits at several ranks, and a few rows under the last of them."""
    figure = Figure(figsize=(style.PAGE_WIDTH, 5.6))
    top, bottom = figure.subfigures(2, 1, height_ratios=[1, 1.25], squeeze=False).flat
    tables = {"Data": profiles} | {f"Rank {rank}": fit for rank, fit in fits.items()}
    grid, norm = (
        top.subplots(1, len(tables), sharey=True),
        PowerNorm(0.5, 0, profiles.max(axis=None)),
    )
    for axes, (title, table) in zip(grid, tables.items(), strict=True):
        # Sixteen shades keep the picture small, and the ratings cannot be read back from it.
        image = axes.imshow(
            table.T,
            aspect="auto",
            interpolation="none",
            norm=norm,
            cmap=colormaps["viridis"].resampled(16),
        )
        axes.set(title=title, xlabel="Odor")
    grid[0].set_ylabel("Descriptor")
    top.colorbar(image, ax=grid, label="Rating", pad=0.02)
    title, fit = list(tables.items())[-1]
    traces = bottom.subplots(len(rows), sharex=True, sharey=True)
    for axes, row in zip(traces, rows, strict=True):
        for table, label, colour in (
            (profiles, "Data", style.PUBLISHED),
            (fit, title, style.DEFAULT_SOLVER),
        ):
            axes.plot(
                np.asarray(table)[row], color=colour, lw=0.5, label=label, rasterized=True, aa=False
            )
        axes.text(
            0.005, 1, shortened(names.iloc[row], 30), size=8, va="top", transform=axes.transAxes
        )
        axes.margins(x=0, y=0.1)
    traces[-1].set_xlabel("Descriptor")
    bottom.supylabel("Rating", size=9)
    traces[0].legend(loc="lower right", bbox_to_anchor=(1, 0.9), ncols=2)
    return figure
