"""Figures that set a result beside its surrogates, its alternatives and its replication."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from odorspace.figures import disk, style
from odorspace.figures.maps import surrogate_strips
from odorspace.models.geometry import Array

RADIAL_LABEL = "Pearson r of radius with entropy"


def surrogates_figure(tests: Mapping[str, tuple[pd.DataFrame, pd.DataFrame]]) -> Figure:
    """For each dataset's ``(summary, null)``, the surrogates' correlations and the data's."""
    sizes = [null.shape[1] + 0.4 for _, null in tests.values()]
    height = 0.24 * sum(sizes) + 0.6 * len(tests) + 0.2
    figure, grid = style.subplots(len(tests), height=height, height_ratios=sizes, squeeze=False)
    for axes, (name, (summary, null)) in zip(grid.flat, tests.items(), strict=True):
        last = axes is grid.flat[-1]
        surrogate_strips(
            axes, null, summary["observed"].iloc[0], RADIAL_LABEL if last else "", name
        )
    return figure


def origin_figure(origins: Array, correlations: Array, seeds: pd.DataFrame) -> Figure:
    """The correlation for each choice of origin, and each seed's before and after centring."""
    figure, (left, right) = style.subplots(1, 2, height=3.1, width_ratios=[1.5, 1])
    disk.frame(left, "Wherever the origin is put")
    levels = np.linspace(-1, 1, 21)
    filled = left.contourf(*origins.T, correlations.T, levels, cmap="RdBu_r")
    filled.set_rasterized(True)
    left.plot(0, 0, "+", color="white", markersize=8)
    bar = figure.colorbar(
        filled, label=RADIAL_LABEL, location="left", shrink=0.85, ticks=levels[::5]
    )
    bar.outline.set_visible(False)
    right.plot(seeds.columns, seeds.T.to_numpy(), "o-", color=style.OURS, alpha=0.6, linewidth=0.8)
    right.set(ylabel=RADIAL_LABEL, xlim=(-0.35, 1.35))
    right.set_title("Each seed of the recipe", loc="center")
    return figure


def _curves(axes: Axes, profiles: pd.DataFrame, measure: str) -> None:
    """One line for each dimension. Where there are surrogates, their range is a band."""
    for number, (_, part) in enumerate(profiles[measure].groupby("dimension")):
        table = part.droplevel("dimension").unstack("table")
        colour, places = style.SERIES[number % len(style.SERIES)], np.arange(len(table))
        axes.plot(
            places, table[0], color=colour, marker=style.category_marker(number), markersize=3
        )
        if table.shape[1] > 1:
            null = table.drop(columns=0)
            axes.fill_between(
                places, null.min(axis=1), null.max(axis=1), color=colour, alpha=0.22, lw=0
            )
    axes.set_xticks(places, [f"{spread:g}" if spread else "flat" for spread in table.index])


def curvature_figure(profiles: Mapping[str, pd.DataFrame]) -> Figure:
    """Held-out error (above) and neighbours kept (below) against curvature, for each table."""
    figure, grid = style.subplots(
        2, len(profiles), height=4.5, squeeze=False, sharex=True, sharey="row"
    )
    for (name, profile), (above, below) in zip(profiles.items(), grid.T, strict=True):
        _curves(above, profile, "error")
        _curves(below, profile, "neighbours")
        above.set_title(name, loc="center")
    grid[0, 0].set(ylabel="Held-out error", ylim=(0, None))
    grid[1, 0].set(ylabel="Neighbours kept", ylim=(0, 1.02))
    figure.supxlabel("Spread: RMS distance in radii of curvature", size=9)
    handles = [
        Line2D(
            [],
            [],
            color=style.SERIES[k % len(style.SERIES)],
            marker=style.category_marker(k),
            label=f"{d} dimensions",
        )
        for k, d in enumerate(profile.index.unique("dimension"))
    ]
    figure.legend(handles=handles, loc="outside upper center", ncols=min(len(handles), 4))
    return figure


def subjects_figure(people: pd.DataFrame, marks: Mapping[str, float]) -> Figure:
    """Each subject's radial correlation beside their surrogates', with pooled values as lines."""
    figure, axes = style.subplots(height=3.1)
    people, places = people.sort_values("observed"), np.arange(1, len(people) + 1)
    axes.vlines(places, people["observed"], people["surrogates"], color=style.BACKGROUND, lw=1)
    axes.plot(
        places, people["surrogates"], "s", color=style.SURROGATE, ms=3.5, label="Their surrogates"
    )
    axes.plot(places, people["observed"], "o", color=style.OURS, label="One subject")
    for (label, value), colour, line in zip(
        marks.items(), style.SERIES[1:], ("-", "--", ":"), strict=False
    ):
        axes.axhline(
            value, color=colour, linestyle=line, linewidth=1.1, label=style.heading(label), zorder=1
        )
    axes.set(xlabel="Subjects, in order of their correlation", ylabel=RADIAL_LABEL)
    figure.legend(loc="outside upper center", ncols=5, columnspacing=1.2)
    return figure


def spread_figure(r2: pd.DataFrame, angles: pd.DataFrame, marks: pd.DataFrame) -> Figure:
    """For each descriptor (columns), every subject's R² and angle from the reference direction."""
    figure, grid = style.subplots(1, 2, height=0.24 * len(marks) + 1, sharey=True)
    jitter, places = np.random.default_rng(0).uniform(-0.25, 0.25, len(r2)), np.arange(len(marks))
    labels = {"r2": "Directional R²", "angle": "Degrees from Sagar's direction"}
    for axes, table, (column, label) in zip(grid, (r2, angles), labels.items(), strict=True):
        heights = places + jitter[:, None]
        axes.scatter(
            table[marks.index],
            heights,
            7,
            style.SURROGATE,
            linewidths=0,
            rasterized=True,
            label="One subject",
        )
        axes.plot(marks[column], places, "D", color=style.DEFAULT_SOLVER, label="Panel mean")
        axes.set_xlabel(label)
    grid[0].set_yticks(places, marks.index)
    grid[0].set_ylim(len(marks) - 0.4, -0.6)
    grid[1].set_xticks(np.arange(0, 181, 45))
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure
