"""The interactive disk, as one HTML page that needs no network.

Altair describes the marks, the tooltips and the zoom. The controls and the legend are plain HTML
(``explorer.html``), so that they wrap on a phone while the disk stays round.
"""

import html
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
import vl_convert
from matplotlib import colormaps
from matplotlib.colors import to_hex
from numpy.typing import ArrayLike

from odorspace.errors import InputError
from odorspace.figures import style
from odorspace.models.geometry import Array
from odorspace.panel import Panel
from odorspace.stats.entropy import panel_entropy
from odorspace.stats.overview import row_names

MAX_POINTS = 6000
_MAX_VALUES = 600_000
_MOST_GROUPS = 60
_EDGE = 1.03


def explorer_page(
    panel: Panel,
    points: Array,
    categories: ArrayLike | None = None,
    category_names: Sequence[str] = (),
    *,
    max_points: int = MAX_POINTS,
) -> str:
    """A page on which to hover over, search, recolour and zoom a map.

    Parameters
    ----------
    panel : Panel
        A point is named by the design's ``name`` column, or else by its stimulus.
    points : ndarray of shape (rows, 2)
        The Poincaré coordinates of the panel's rows.
    categories : array of int, optional
        Each row's NMF category, counted from 0, or -1 for none.
    category_names : list of str
        What to call each category.
    max_points : int
        A larger map is shown as a random sample, and the page says so. The sample is smaller
        still if it would hold over 600,000 ratings other than zero.

    Examples
    --------
    >>> from odorspace import HyperbolicMDS, datasets
    >>> panel = datasets.make_example_panel()
    >>> page = explorer_page(panel, HyperbolicMDS().fit_transform(panel.profiles), max_points=50)
    >>> "a random sample of 50 of the 160" in page
    True
    """
    if np.shape(points) != (len(panel), 2):
        raise InputError("The explorer needs a two-dimensional point for each row of the panel.")
    per_row = max((panel.profiles != 0).to_numpy().sum() / len(panel), 1)
    n_shown = min(len(panel), max_points, int(_MAX_VALUES / per_row))
    shown = np.sort(np.random.default_rng(0).permutation(len(panel))[:n_shown])
    table = pd.DataFrame(
        {
            "x": points[:, 0].round(5),
            "y": points[:, 1].round(5),
            "name": row_names(panel).to_numpy(),
        }
    )
    colourings = []
    if categories is not None:
        codes = np.asarray(categories)
        names = list(category_names) or [f"Category {k + 1}" for k in range(codes.max() + 1)]
        table["category"] = np.where(codes < 0, np.nan, codes)
        palette = [style.category_colour(k) for k in range(len(names))]
        colourings.append(_groups("category", "NMF category", names, palette))
    if 1 < table["name"].nunique() <= min(_MOST_GROUPS, len(table) - 1):
        table["stimulus"], names = pd.factorize(table["name"])
        colourings.append(_groups("stimulus", "Stimulus", names))
    if panel.subjects is not None:
        table["subject"], names = pd.factorize(panel.subjects.astype(str).to_numpy())
        colourings.append(_groups("subject", "Subject", names))
    if panel.profiles.max(axis=None) > panel.profiles.min(axis=None):
        table["entropy"] = panel_entropy(panel).to_numpy().round(4)
        colourings.append(_shades("entropy", "Entropy", table["entropy"].dropna()))
    note = f"{len(panel):,} profiles"
    if n_shown < len(panel):
        note = f"a random sample of {n_shown:,} of the {note}"
    content = {
        "rows": _rows(table.iloc[shown], panel.profiles.iloc[shown], panel.is_binary),
        "general": colourings,
        "descriptors": _descriptor_colourings(panel),
        "shades": _palette("viridis", 32),
        "absent": style.BACKGROUND,
        "edge": _EDGE,
        "spec": _chart(n_shown, [entry["field"] for entry in colourings]).to_dict(validate=False),
    }
    template = Template(Path(__file__).with_name("explorer.html").read_text(encoding="utf-8"))
    return template.substitute(
        title=html.escape(panel.name),
        note=note,
        # With no "<" in it, no name can close the script element or open a comment.
        content=json.dumps(content, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
        libraries=_libraries(),
    )


@cache
def _libraries() -> str:
    """Vega, Vega-Lite and Vega-Embed, in the versions that this Altair writes for."""
    version = alt.SCHEMA_VERSION.rpartition(".")[0]
    return vl_convert.javascript_bundle(vl_version=version)  # type: ignore[call-arg]


def _palette(name: str, count: int) -> list[str]:
    return [to_hex(colour) for colour in colormaps[name](np.linspace(0.02, 0.95, count))]


def _groups(
    field: str, label: str, names: Sequence[str], palette: Sequence[str] = ()
) -> dict[str, Any]:
    few = [colours for colours in (style.SERIES, style.CATEGORIES) if len(colours) >= len(names)]
    palette = palette or (few[0][: len(names)] if few else _palette("turbo", len(names)))
    return {"field": field, "label": label, "groups": list(names), "palette": list(palette)}


def _shades(field: str, label: str, values: pd.Series) -> dict[str, Any]:
    ends = (values.min(), values.max()) if len(values) else (0, 1)
    return {"field": field, "label": label, "low": float(ends[0]), "high": float(ends[1])}


def _descriptor_colourings(panel: Panel) -> list[dict[str, Any]]:
    """Fields are numbered, so that Vega never reads a name's dots or brackets as a path."""
    binary = {"palette": [style.OURS], "binary": True} if panel.is_binary else {}
    found = [
        _shades(f"d{place}", str(name), ratings.dropna()) | binary
        for place, (name, ratings) in enumerate(panel.profiles.items())
    ]
    return sorted(found, key=lambda entry: entry["label"].casefold())


def _rows(table: pd.DataFrame, profiles: pd.DataFrame, binary: bool) -> list[dict[str, Any]]:
    """One record for each point. A rating of zero is left out, and a blank is null."""
    values, names = profiles.to_numpy(dtype=float), [str(name) for name in profiles]
    floor = min(np.nanmin(values), 0)
    strongest = np.argsort(-values, axis=1, kind="stable")[:, : 10 if binary else 5]
    rows: list[dict[str, Any]] = json.loads(table.to_json(orient="records"))
    for row, ratings, order in zip(rows, values, strongest, strict=True):
        top = [k for k in order if ratings[k] > floor]
        row["top"] = ", ".join(names[k] if binary else f"{names[k]} {ratings[k]:.3g}" for k in top)
        for k in np.flatnonzero(ratings):
            row[f"d{k}"] = None if np.isnan(ratings[k]) else float(f"{ratings[k]:.4g}")
    return rows


def _chart(n_points: int, fields: list[str]) -> Any:
    """The page supplies the rows, and sets these parameters from its controls."""
    settings = {
        "field": "", "low": 0, "high": 1, "palette": [style.OURS], "binary": False,
        "group": -1, "query": "", "named": False,
    }  # fmt: skip
    scale = alt.Scale(domain=[-_EDGE, _EDGE], nice=False, zero=False)
    plane = {"x": alt.X("x:Q", scale=scale, axis=None), "y": alt.Y("y:Q", scale=scale, axis=None)}
    turns = alt.sequence(0, 361, as_="degree")
    rings = (
        alt.Chart(turns)
        .transform_calculate(norm=str([*np.tanh([0.5, 1, 1.5]).tolist(), 1]))
        .transform_flatten(["norm"])
        .transform_calculate(
            x="datum.norm * cos(datum.degree * PI / 180)",
            y="datum.norm * sin(datum.degree * PI / 180)",
        )
        .mark_line(clip=True, strokeWidth=1)
        .encode(
            **plane,
            detail="norm:N",
            order="degree:Q",
            stroke=alt.when("datum.norm == 1").then(alt.value("#444")).otherwise(alt.value("#CCC")),
        )
    )
    radii = [{"x": 0, "y": -np.tanh(radius / 2), "radius": radius} for radius in (1, 2, 3)]
    ring_labels = (
        alt.Chart(alt.Data(values=radii))
        .mark_text(clip=True, dy=-6, color="#666", fontSize=10)
        .encode(**plane, text="radius:N")
    )
    tooltip = [alt.Tooltip("name:N", title="Name"), alt.Tooltip("top:N", title="Top descriptors")]
    for field, title in (("subject", "Subject"), ("category", "Category")):
        if field in fields:
            tooltip.append(alt.Tooltip(f"{field}_name:N", title=title))
    tooltip.append(alt.Tooltip("reading:N", title="Colour"))
    profiles = (
        alt.Chart(alt.NamedData("rows"))
        .transform_calculate(value="isDefined(datum[field]) ? datum[field] : 0")
        .transform_calculate(
            lit="indexof(datum.words, query) >= 0 && isValid(datum.value)"
            " && (!binary || datum.value > 0) && (group < 0 || datum.value == group)",
            colour="palette[round(clamp((datum.value - low) / ((high - low) || 1), 0, 1)"
            " * (length(palette) - 1))]",
            reading="datum[field + '_name'] || (isValid(datum.value) ? datum.value : 'blank')",
        )
        .encode(**plane, tooltip=tooltip)
    )
    size = float(np.clip(1500 / np.sqrt(n_points), 20, 110))
    dimmed = profiles.transform_filter("!datum.lit").mark_circle(
        clip=True, size=0.7 * size, color=style.BACKGROUND, opacity=0.7
    )
    lit = profiles.transform_filter("datum.lit")
    dots = lit.mark_circle(clip=True, size=alt.expr(f"named ? 110 : {size:.0f}"), opacity=0.85)
    dots = dots.encode(color=alt.Color("colour:N", scale=None))
    labels = lit.transform_filter("named").mark_text(clip=True, dy=-12, limit=160, color="#222")
    zoom = alt.selection_interval(name="zoom", bind="scales")
    return (
        alt.layer(rings, dimmed, dots.add_params(zoom), ring_labels, labels.encode(text="name:N"))
        .add_params(*(alt.param(name=name, value=value) for name, value in settings.items()))
        .properties(width=500, height=500, padding=0, autosize="none")
        .configure(aria=False, view={"stroke": None})
    )
