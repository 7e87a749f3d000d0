"""Odors in an NMF basis: Castro et al.'s Figures 6 to 9, S4 and S5."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.lines import Line2D
from scipy.ndimage import uniform_filter

from odorspace.figures import style
from odorspace.figures.categories import panels, shortened
from odorspace.figures.disk import HALO
from odorspace.stats.basis import bicluster, purity, unit_rows
from odorspace.stats.categories import Categories
from odorspace.stats.consensus import Islands


def mark(index: int) -> dict[str, Any]:
    """The colour and marker of a category, as options for a plot."""
    return {"color": style.category_colour(index), "marker": style.category_marker(index)}


def category_legend(figure: Figure, names: Sequence[str]) -> None:
    """A key to the categories, under a figure."""
    handles = [Line2D([], [], ls="", **mark(k)) for k in range(len(names))]
    figure.legend(handles, map(shortened, names), loc="outside lower center", ncols=5)


def subspace_figure(categories: Categories) -> Figure:
    """The weights in three dimensions at a time, coloured where they peak in one of the three."""
    weights, labels, rank = categories.weights.to_numpy(), categories.labels, len(categories.basis)
    triples = [range(start, start + 3) for start in range(0, min(rank - 2, 9), 3)]
    figure, grid = panels(
        len(triples), 3, 2.1, subplot_kw={"projection": "3d", "computed_zorder": False}
    )
    for axes, triple in zip(grid, triples, strict=True):
        others = ~np.isin(labels, triple)
        axes.plot(*weights[others][:, triple].T, ".", color="#AAAAAA", ms=2.5)
        for k, axis in zip(triple, (axes.xaxis, axes.yaxis, axes.zaxis), strict=True):
            axes.plot(*weights[labels == k][:, triple].T, ls="", ms=3.5, **mark(k))
            axis.set_label_text(
                shortened(categories.basis.index[k], 16), size=8, color=style.category_colour(k)
            )
            axis.get_major_locator().set_params(nbins=3)
            axis.labelpad = -4
        axes.tick_params(labelsize=6.5, pad=-2)
        axes.view_init(22, 40)
        axes.set_box_aspect(None, zoom=0.9)
    # The automatic layout overlooks the labels of 3-D axes.
    figure.set_layout_engine("constrained", rect=(0.04, 0.03, 0.96, 0.97), wspace=0.1)
    return figure


def star_figure(categories: Categories, names: pd.Series) -> Figure:
    """Weights wrapped round a circle: the purest, the median and the least pure odor, then all."""
    weights, labels = unit_rows(categories.weights), categories.labels
    spokes = np.linspace(0, 2 * np.pi, weights.shape[1] + 1)
    closed = np.column_stack([weights, weights[:, 0]])
    order = np.argsort(-purity(weights), kind="stable")
    examples = {"Purest": order[0], "Median": order[len(order) // 2], "Least pure": order[-1]}
    figure = Figure(figsize=(style.PAGE_WIDTH, 4.6))
    layout = [[title, "all"] for title in examples]
    grid = figure.subplot_mosaic(layout, width_ratios=[1, 2.2], subplot_kw={"projection": "polar"})  # type: ignore[arg-type]
    for title, row in examples.items():
        grid[title].fill(spokes, closed[row], color=style.category_colour(labels[row]), alpha=0.7)
        grid[title].set_title(f"{title}: {shortened(names.iloc[row])}", size=8, loc="center")
    for star, label in zip(closed, labels, strict=True):
        grid["all"].plot(spokes, star, color=style.category_colour(label), lw=0.6, alpha=0.6)
    for title, axes in grid.items():
        words = list(map(shortened, categories.basis.index)) if title == "all" else []
        axes.set(ylim=(0, 1), theta_direction=-1, theta_offset=np.pi / 2)
        axes.set_xticks(spokes[:-1], words)
        axes.set_yticks([0.5, 1], ["", "1"] if words else [], size=7)
        axes.grid(color="#E2E2E2", lw=0.5)
    grid["all"].tick_params(axis="x", pad=18)
    return figure


def molecule_figure(
    categories: Categories, design: pd.DataFrame, shown: Sequence[int], count: int = 5
) -> Figure:
    """The structures of the purest odors of some categories, a row for each, drawn by RDKit."""
    from rdkit import Chem
    from rdkit.Chem.Draw import rdMolDraw2D

    figure, grid = style.subplots(len(shown), count, height=1.35 * len(shown), squeeze=False)
    members = categories.members(design["stimulus"])
    for row, k in zip(grid, shown, strict=True):
        known = design.loc[members.iloc[k]].dropna(subset="smiles").drop_duplicates("smiles")
        for axes in row:
            axes.set(xticks=[], yticks=[], frame_on=False)
        row[0].set_ylabel(members.index[k], color=style.category_colour(k), weight="bold")
        for axes, name, smiles in zip(row, known["name"], known["smiles"], strict=False):
            canvas = rdMolDraw2D.MolDraw2DCairo(450, 330)
            canvas.drawOptions().fixedBondLength = 50
            canvas.drawOptions().bondLineWidth = 3
            canvas.DrawMolecule(Chem.MolFromSmiles(smiles))
            canvas.FinishDrawing()
            axes.imshow(imread(io.BytesIO(canvas.GetDrawingText())), interpolation="lanczos")
            axes.set_xlabel(shortened(name, 22), size=7.5)
    return figure


def _plane(axes: Axes, found: Islands, labels: np.ndarray, title: str) -> None:
    for k in np.unique(labels):
        axes.plot(*found.points[labels == k].T, ls="", ms=4, alpha=0.8, mew=0, **mark(k))
    for island in range(found.count):
        members = found.points[found.labels == island]
        axes.annotate(
            str(island + 1), (members[:, 0].mean(), members[:, 1].max()), (0, 4),
            textcoords="offset points", ha="center", size=8, weight="bold", path_effects=HALO,
        )  # fmt: skip
    axes.set(title=title, xticks=[], yticks=[], xlabel="t-SNE 1", ylabel="t-SNE 2", box_aspect=1)
    axes.margins(0.1)


def island_figure(
    found: Islands, labels: np.ndarray, names: Sequence[str], shuffled: Islands
) -> Figure:
    """A t-SNE plane coloured by category with its clusters numbered, beside that of a shuffle."""
    figure, (left, right) = style.subplots(1, 2, height=4.2)
    _plane(left, found, labels, f"Data: {found.count} clusters")
    right.plot(*shuffled.points.T, "o", color=style.SURROGATE, alpha=0.8, mew=0)
    right.set(xticks=[], yticks=[], xlabel="t-SNE 1", ylabel="t-SNE 2", box_aspect=1)
    right.set_title(f"Full shuffle: {shuffled.count} clusters")
    right.margins(0.1)
    category_legend(figure, names)
    return figure


def bicluster_figure(categories: Categories, smoothing: int = 3, corner: int = 60) -> Figure:
    """The corner of each component's share of the fit, in falling order both ways and smoothed."""
    figure, grid = panels(len(categories.basis), 5, 1.55, sharex=True, sharey=True)
    for axes, (name, vector) in zip(grid, categories.basis.iterrows(), strict=True):
        block = bicluster(vector, categories.weights[name])
        block = uniform_filter(block, smoothing, mode="nearest").clip(0)
        block = block[:corner, : max(corner, block.shape[1] // 3)] / (block.max() or 1)
        image = axes.imshow(block, aspect="auto", norm=PowerNorm(0.5, 0, 1), interpolation="none")
        axes.set_title(shortened(name, 16), size=8.5)
    figure.supxlabel("Odors, by falling weight", size=9)
    figure.supylabel("Descriptors, by falling weight", size=9)
    figure.colorbar(image, ax=grid, label="Share of the peak", pad=0.02)
    return figure


def rank_two_figure(categories: Categories, scores: np.ndarray) -> Figure:
    """Odors by their two weights, and the difference of the two against principal scores."""
    figure, (left, right) = style.subplots(1, 2, height=3.3)
    weights, (first, second) = categories.weights.to_numpy(), map(shortened, categories.basis.index)
    for k in range(2):
        members = categories.labels == k
        options = {
            "ls": "",
            "ms": 3.5,
            "mew": 0,
            "alpha": 0.8,
            "rasterized": len(scores) > 500,
            **mark(k),
        }
        left.plot(*weights[members].T, **options)
        right.plot(scores[members], weights[members] @ [1, -1], **options)
    left.axline((0, 0), slope=1, color=style.SURROGATE, lw=0.7, ls=":")
    left.set(xlabel=f"Weight on {first}", ylabel=f"Weight on {second}")
    right.set(xlabel="First principal component", ylabel="First weight minus second")
    return figure
