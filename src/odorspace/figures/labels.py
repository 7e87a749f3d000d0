"""Figures of binary labels on the disk: their regions, concentration and overlap."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from odorspace.figures import disk, style
from odorspace.models.geometry import Array
from odorspace.stats.regions import Region

_LINES = ("-", "--", ":")


def families_figure(points: Array, families: Mapping[str, Mapping[str, Region]]) -> Figure:
    """Each family's region filled, and its narrower labels' outlined in the same colour."""
    figure, axes = style.subplots(height=5)
    disk.frame(axes)
    disk.dots(axes, points)
    handles = []
    for (family, members), colour in zip(families.items(), style.SERIES, strict=False):
        disk.region(axes, members[family], colour, filled=True, line="")
        handles.append(Line2D([], [], color=colour, alpha=0.35, lw=8, label=family))
        narrow = [name for name in members if name != family]
        for name, line in zip(narrow, _LINES, strict=False):
            disk.region(axes, members[name], colour, line=line)
            handles.append(Line2D([], [], color=colour, ls=line, lw=1.3, label=f"  {name}"))
    axes.legend(handles=handles, loc="center left", bbox_to_anchor=(1, 0.5), handlelength=2.6)
    return figure


def fruit_figure(
    points: Array, whole: Region, parts: Mapping[str, Region], apart: list[str]
) -> Figure:
    """One broad region filled, with narrow ones outlined and named at the rim."""
    figure, axes = style.subplots(height=5.2)
    disk.frame(axes, margin=0.25)
    disk.dots(axes, points)
    disk.region(axes, whole, style.SERIES[4], filled=True)
    colours = [style.DEFAULT_SOLVER if name in apart else style.OURS for name in parts]
    for area, colour in zip(parts.values(), colours, strict=True):
        disk.region(axes, area, colour)
    disk.rim_labels(
        axes, np.array([area.peak for area in parts.values()]), list(parts), colours, gap=0.075
    )
    axes.set_xlim(-1.6, 1.6)
    return figure


def bandwidth_figure(scores: pd.Series, chosen: float) -> Figure:
    """Held-out log-density against bandwidth, near its maximum."""
    figure, axes = style.subplots(height=2.3, width=4.6)
    axes.plot(scores, marker="o")
    axes.axvline(chosen, color=style.DEFAULT_SOLVER, linewidth=1)
    axes.set(xlabel="Bandwidth (hyperbolic distance)", ylabel="Held-out log-density")
    axes.set_ylim(scores.max() - 2, scores.max() + 0.15)
    return figure


def concentration_figure(scores: pd.DataFrame, named: list[str]) -> Figure:
    """Each label's concentration against how many molecules have it."""
    figure, axes = style.subplots(height=3.8)
    for passed, colour, label in (
        (True, style.OURS, "q ≤ 0.05"),
        (False, style.SURROGATE, "q > 0.05"),
    ):
        some = scores[(scores["q"] <= 0.05) == passed]
        axes.scatter(
            some["molecules"], some["concentration"], 16, colour, label=label, linewidths=0
        )
    places = scores.loc[list(dict.fromkeys(named)), ["molecules", "concentration"]]
    for name, place in places.iterrows():
        # A name goes to the left of its dot if another named dot lies just to the right.
        across, up = np.log(places / place).to_numpy().T
        side = -1 if ((across > 0) & (across < 0.35) & (np.abs(up) < 0.1)).any() else 1
        look = {"ha": "left" if side > 0 else "right", "size": 8, "path_effects": disk.HALO}
        axes.annotate(name, tuple(place), (4 * side, 2), textcoords="offset points", **look)
    axes.axhline(1, color=style.PUBLISHED, linewidth=0.8)
    axes.set(
        xscale="log",
        yscale="log",
        xlabel="Molecules with the label",
        ylabel="Concentration (1 is chance)",
    )
    for axis, ticks in ((axes.xaxis, [30, 100, 300, 1000]), (axes.yaxis, [1, 2, 5, 10])):
        axis.set_ticks(ticks, map(str, ticks))
        axis.set_minor_formatter("")
    axes.legend(loc="upper right")
    axes.margins(x=0.08)
    return figure


def overlap_figure(matrix: pd.DataFrame) -> Figure:
    """All overlaps. Rows are named alternately on the left and on the right."""
    figure, axes = style.subplots(height=7.6)
    image = axes.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto", interpolation="none")
    places = np.arange(len(matrix))
    for side, first in ((axes, 0), (axes.secondary_yaxis("right"), 1)):
        side.set_yticks(places[first::2], matrix.index[first::2], size=6.5)
        side.tick_params(length=2, pad=1)
    axes.set(xticks=[], xlabel="The same labels, in the same order")
    figure.colorbar(
        image, label="Overlap", location="top", shrink=0.4, pad=0.01
    ).outline.set_visible(False)
    return figure
