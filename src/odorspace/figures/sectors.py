"""NMF categories on the Poincaré disk, and the controls of both."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Wedge

from odorspace.figures import disk, style
from odorspace.figures.categories import panels, shortened
from odorspace.figures.odors import mark
from odorspace.models import geometry
from odorspace.stats.basis import leading, purity
from odorspace.stats.categories import Categories, word
from odorspace.stats.category_controls import EVEN_BLENDS
from odorspace.stats.sectors import sectors

_KIND_COLOURS = {"shuffled": style.SURROGATE, EVEN_BLENDS: style.SERIES[2]}
_ARC = 0.028


def null_figure(
    tests: Mapping[str, tuple[pd.DataFrame, pd.DataFrame]], measures: Mapping[str, str]
) -> Figure:
    """Each dataset's statistic (a line) against its surrogates, a row for each measure."""
    figure, grid = panels(len(tests) * len(measures), len(tests), 2.1)
    cells = [(measure, name) for measure in measures for name in tests]
    for axes, (measure, name) in zip(grid, cells, strict=True):
        summary, nulls = tests[name]
        for kind, values in nulls[measure].items():
            colour = _KIND_COLOURS.get(kind, style.OURS if kind == "copula" else style.SERIES[4])
            axes.hist(
                values, 14, histtype="stepfilled", color=colour, alpha=0.7, label=kind.capitalize()
            )
        axes.axvline(summary.loc[measure, "observed"].iloc[0], color=style.PUBLISHED, label="Data")
        axes.set(
            title=name, xlabel=measures[measure], ylabel="Surrogates" if name == cells[0][1] else ""
        )
        axes.locator_params(nbins=4)
    key = {
        label: handle
        for axes in grid
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    labels = sorted(key, key=lambda label: label != "Data")
    figure.legend([key[label] for label in labels], labels, loc="outside lower center", ncols=5)
    return figure


def _wash(axes: Axes, points: np.ndarray, labels: np.ndarray) -> None:
    """Tint the disk with the colours of the odors nearby, by hyperbolic distance."""
    side = np.linspace(-1, 1, 160)
    cells = np.stack(np.meshgrid(side, side), axis=-1)
    cells *= np.minimum(1, 0.995 / np.linalg.norm(cells, axis=-1, keepdims=True))
    kinds = np.unique(labels)
    votes = np.stack(
        [
            np.exp(-(geometry.distance(cells[..., None, :], points[labels == k]) ** 2) / 0.4).sum(
                -1
            )
            for k in kinds
        ],
        -1,
    )
    shares = votes**3 / ((votes**3).sum(axis=-1, keepdims=True) + 1e-300)
    colours = shares @ np.array([to_rgb(style.category_colour(k)) for k in kinds])
    strength = 0.26 * np.tanh(votes.sum(axis=-1, keepdims=True) * 200 / len(points)) ** 0.6
    axes.imshow(
        1 - strength * (1 - colours),
        extent=(-1, 1, -1, 1),
        origin="lower",
        interpolation="none",
        zorder=0,
    ).set_clip_path(Wedge((0, 0), 1, 0, 360, transform=axes.transData))


def _arcs(axes: Axes, table: pd.DataFrame) -> float:
    """Draw each sector outside the rim, on the first ring where it fits. Returns the outer edge."""
    rings: list[list[tuple[float, float]]] = []
    largest_first = table.sort_values("odors", ascending=False)
    for label, start, end in largest_first[["label", "start", "end"]].to_numpy():
        start, end = start - 0.7, end + 0.7
        free = (
            all(
                (a - start) % 360 > end - start + 1 and (start - a) % 360 > b - a + 1
                for a, b in ring
            )
            for ring in [*rings, []]
        )
        level = list(free).index(True)
        rings += [[]] * (level == len(rings))
        rings[level].append((start, end))
        outer = 1.012 + (level + 1) * _ARC * 1.25
        axes.add_patch(
            Wedge(
                (0, 0),
                outer,
                start,
                end,
                width=_ARC,
                lw=0,
                color=style.category_colour(int(label)),
                clip_on=False,
            )
        )
    return 1.012 + len(rings) * _ARC * 1.25


def _categories_on_disk(
    axes: Axes, points: np.ndarray, categories: Categories, scale: float
) -> tuple[pd.DataFrame, float]:
    labels, sizes = categories.labels, scale * purity(categories.weights) ** 1.5
    few = len(points) < 300
    disk.frame(axes, ring_labels=few)
    for k in np.unique(labels[labels >= 0]):
        members = labels == k
        axes.scatter(
            points[members, 0], points[members, 1], sizes[members], edgecolors="white",
            linewidths=0.4 * few, rasterized=not few, zorder=3, **mark(k),
        )  # fmt: skip
    table = sectors(points, labels, categories.basis.index)
    return table, _arcs(axes, table)


def _name_sectors(
    axes: Axes,
    table: pd.DataFrame,
    edge: float,
    texts: list[tuple[str, str]],
    gap: float,
    size: float,
) -> None:
    """A name, and a smaller line under it, outside each arc and clear of its neighbours."""
    angles = np.radians((table["start"] + table["end"]).to_numpy() / 2)
    reach = edge + 0.09
    for side in (1, -1):
        members = np.flatnonzero((np.cos(angles) >= 0) == (side == 1))
        members = members[np.argsort(np.sin(angles[members]))]
        for k, y in zip(
            members, disk.spread_out(reach * np.sin(angles[members]), gap, reach), strict=True
        ):
            x = side * max(np.sqrt(max(reach**2 - y**2, 0)), 0.12)
            colour, (name, detail) = style.category_colour(table["label"].iloc[k]), texts[k]
            axes.plot(
                [np.cos(angles[k]) * 1.02, x - side * 0.015],
                [np.sin(angles[k]) * 1.02, y],
                color=colour,
                lw=0.6,
                clip_on=False,
                zorder=0.5,
            )
            ha = "left" if side == 1 else "right"
            axes.text(
                x,
                y,
                name,
                color=colour,
                size=size,
                weight="bold",
                ha=ha,
                va="bottom" if detail else "center",
            )
            axes.text(x, y - 0.012, detail, color="#555555", size=size - 3.5, ha=ha, va="top")


def cover_figure(points: np.ndarray, categories: Categories, title: str) -> Figure:
    """Odors on the disk in the colours of their categories, with each category's sector named."""
    figure = Figure(figsize=(style.PAGE_WIDTH, 6.5))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0.05, 1, 0.87))
    _wash(axes, points[categories.labels >= 0], categories.labels[categories.labels >= 0])
    scale = 170 * min(1, np.sqrt(150 / len(points)))
    table, edge = _categories_on_disk(axes, points, categories, scale)
    texts = []
    for name, descriptors in leading(categories.basis, 5).loc[table.index].iterrows():
        head = name.partition(" ")[2]
        others = [w for w in dict.fromkeys(map(word, descriptors)) if w != head]
        texts.append((shortened(head, 14), ", ".join(others[:2])))
    _name_sectors(axes, table, edge, texts, 0.17, 11)
    axes.set(xlim=(-1.62, 1.62), ylim=(-1.25, 1.33))
    figure.suptitle(title, y=0.985, size=12.5, weight="bold")
    guide = "Odors described alike lie close. Colours come from a separate model of the same words."
    figure.text(0.5, 0.927, guide, ha="center", size=8.5, color="#555555")
    handles: list[Artist] = [
        axes.scatter([], [], scale * share**1.5, color="#777777", lw=0) for share in (0.3, 0.9)
    ]
    handles.append(axes.plot([], [], color="#777777", lw=4, solid_capstyle="butt")[0])
    handles.append(axes.plot([], [], color="#BBBBBB", lw=0.8)[0])
    meanings = [
        "A blended odor",
        "A pure odor",
        "Central half of a category",
        "Equal steps from the centre",
    ]
    figure.legend(
        handles, meanings, loc="lower center", ncols=4, columnspacing=1.4, handletextpad=0.5
    )
    return figure


def disks_figure(maps: Mapping[str, tuple[np.ndarray, Categories]]) -> Figure:
    """Several datasets' categories, each on its own disk."""
    figure, grid = panels(len(maps), 2, 3.0)
    for axes, (name, (points, categories)) in zip(grid, maps.items(), strict=True):
        table, edge = _categories_on_disk(
            axes, points, categories, 2.2 * disk.dot_size(len(points))
        )
        texts = [(shortened(label.partition(" ")[2], 12), "") for label in table.index]
        _name_sectors(axes, table, edge, texts, 0.14, 7.5)
        axes.set(xlim=(-1.85, 1.85), ylim=(-1.45, 1.45))
        axes.set_title(name, loc="center")
    return figure


def purity_figure(maps: Mapping[str, tuple[np.ndarray, Categories]]) -> Figure:
    """Each odor's purity against its radius."""
    figure, grid = panels(len(maps), 4, 2.2, sharey=True)
    for axes, (name, (points, categories)) in zip(grid, maps.items(), strict=True):
        radii, shares = geometry.radius(points), purity(categories.weights)
        axes.scatter(
            radii,
            shares,
            disk.dot_size(len(points)) / 2,
            color=style.OURS,
            alpha=0.6,
            lw=0,
            rasterized=True,
        )
        axes.set(title=name, xlabel="Hyperbolic radius", ylim=(0, 1.03))
    grid[0].set_ylabel("Purity")
    return figure
