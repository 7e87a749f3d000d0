"""The figures of any NMF: its rank survey, its basis and its weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from odorspace.figures import style
from odorspace.stats.basis import block_order, unit_rows

_MOST_COLUMNS = 1500


def shortened(name: object, width: int = 24) -> str:
    """A label cut to fit. Names in capitals are lowered, which is easier to read."""
    text = str(name).replace(",", ", ").replace(",  ", ", ")
    text = text.lower() if text.isupper() and len(text) > 3 else text
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def rank_axis(axes: Axes, label: str, title: str = "") -> None:
    """Label a plot against rank."""
    axes.set(xlabel="Rank", ylabel=label, title=title)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def panels(count: int, columns: int, row_height: float, **options: Any) -> tuple[Figure, list]:
    """A page-wide grid with just ``count`` axes."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure, grid = style.subplots(
        rows, columns, height=rows * row_height + 0.3, squeeze=False, **options
    )
    for spare in grid.flat[count:]:
        spare.remove()
    return figure, list(grid.flat[:count])


def survey_figure(survey: pd.DataFrame, chosen: int | None = None) -> Figure:
    """Held-out error and stability against rank, from :func:`~.ranks.rank_survey`."""
    figure, (error, stability) = style.subplots(1, 2, height=2.9)
    for axes, column in ((error, "heldout"), (stability, "stability")):
        axes.plot(survey[column], "o-", color=style.OURS, label="Data")
        axes.plot(
            survey[f"shuffled_{column}"], "s--", color=style.SURROGATE, ms=3, label="Shuffled"
        )
        if chosen is not None:
            axes.axvline(chosen, color=style.PUBLISHED, lw=0.8, ls=":", label=f"Rank {chosen}")
    error.errorbar(survey.index, survey["heldout"], survey["heldout_se"], fmt="none", lw=0.8)
    rank_axis(error, "RMS error on held-out cells", "Prediction")
    rank_axis(stability, "Agreement between runs", "Stability of descriptor groups")
    stability.set_ylim(0, 1.05)
    stability.legend(loc="lower left")
    return figure


def basis_figure(basis: pd.DataFrame, n_leading: int = 6) -> Figure:
    """The leading descriptors of each basis vector (a row), as shares of its peak."""
    n_leading = min(n_leading, basis.shape[1])
    figure, grid = panels(len(basis), 3, 0.55 + 0.16 * n_leading)
    for index, (axes, (name, vector)) in enumerate(zip(grid, basis.iterrows(), strict=True)):
        top = vector.nlargest(n_leading)
        axes.barh(range(n_leading), top / (top.max() or 1), color=style.category_colour(index))
        axes.set_yticks(range(n_leading), [shortened(label, 20) for label in top.index], size=7.5)
        axes.set(xlim=(0, 1), xticks=[0, 0.5, 1], ylim=(n_leading - 0.4, -0.6))
        axes.set_title(shortened(name, 20), loc="right", size=9)
        axes.tick_params(axis="y", length=0)
    figure.supxlabel("Weight of the descriptor, as a share of the largest", size=9)
    return figure


def weights_figure(weights: pd.DataFrame, names: Sequence[str] | None = None) -> Figure:
    """Each row's weights at unit length, grouped by peak. Up to 40 rows are named."""
    order = block_order(weights.to_numpy())
    order = order[np.linspace(0, len(order) - 1, min(len(order), _MOST_COLUMNS)).astype(int)]
    named = len(order) <= 40
    figure, axes = style.subplots(height=1.3 + 0.2 * weights.shape[1] + named)
    image = axes.imshow(unit_rows(weights.to_numpy())[order].T, aspect="auto", vmin=0, vmax=1)
    axes.set_yticks(range(weights.shape[1]), [shortened(name) for name in weights.columns])
    if named:
        labels = np.asarray(weights.index if names is None else names, dtype=object)[order]
        axes.set_xticks(range(len(order)), [shortened(name, 20) for name in labels], rotation=90)
    axes.set_xlabel("Stimuli, grouped by their largest weight")
    figure.colorbar(image, label="Relative weight", pad=0.02)
    return figure
