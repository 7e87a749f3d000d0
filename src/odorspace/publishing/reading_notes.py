"""How a table was read: in words for the report, and as fields for ``summary.json``."""

from collections.abc import Iterable
from typing import Any

from odorspace.panel import Panel
from odorspace.publishing.markup import escape, listing

_LAYOUTS = {
    "wide": "a wide table, with a column for each descriptor",
    "long": "a long table, with a row for each rating",
    "words": "lists of words, pooled for each stimulus and subject into 0/1 labels",
}


def reading_summary(panel: Panel) -> dict[str, Any]:
    """The counts of what was read, followed by the panel's own notes."""
    return {
        "name": panel.name,
        "n_rows": len(panel),
        "n_profiles": len(panel),
        "n_stimuli": int(panel.design["stimulus"].nunique()),
        "n_subjects": 0 if panel.subjects is None else int(panel.subjects.nunique()),
        "descriptors": [str(name) for name in panel.profiles],
        "n_missing": int(panel.profiles.isna().to_numpy().sum()),
        "binary": panel.is_binary,
        **panel.notes,
    }


def named(items: Iterable[object], most: int = 200) -> str:
    """Names from a user's file as a Markdown phrase."""
    names = [escape(item) for item in items]
    more = [f"{len(names) - most:,} more"] if len(names) > most else []
    return listing(names[:most] + more)


def describe_reading(panel: Panel) -> str:
    """A Markdown list that lets the reader check every decision."""
    facts = reading_summary(panel)
    columns = facts.get("design_columns", {})

    def origin(role: str) -> str:
        return f", from {named(columns[role])}" if role in columns else ""

    lines = {
        "Source": _source(facts),
        "Rows": f"{facts['n_rows']:,} read, giving {len(panel):,} profiles",
        "Stimuli": f"{facts['n_stimuli']:,}{origin('stimulus')}",
        "Subjects": f"{facts['n_subjects']:,}{origin('subject')}"
        if facts["n_subjects"]
        else "none named",
    }
    if "replicate" in panel.design:
        how = origin("replicate") or ", numbered in the order of the rows"
        lines["Replicates"] = f"up to {panel.design['replicate'].nunique():,}{how}"
    low, high = panel.profiles.min(axis=None), panel.profiles.max(axis=None)
    kind = "0/1 labels" if panel.is_binary else f"with values from {low:g} to {high:g}"
    lines[f"{len(facts['descriptors']):,} descriptors"] = f"{named(facts['descriptors'])} ({kind})"
    left_out = [f"{escape(name)} ({why})" for name, why in facts.get("left_out", {}).items()]
    lines["Columns left out"] = listing(left_out)
    dropped = facts.get("rows_left_out", {})
    lines["Rows left out"] = (
        "; ".join(f"{named(rows, 20)} ({why})" for why, rows in dropped.items()) or "none"
    )
    blanks = f"{facts['n_missing']:,}. A blank is skipped, never read as zero"
    lines["Missing cells"] = blanks if facts["n_missing"] else "none"
    if facts.get("respelt"):
        pairs = (f"“{rare}” as “{usual}”" for rare, usual in facts["respelt"].items())
        lines["Spellings merged"] = named(pairs, 20)
    return "\n".join(f"- **{heading}:** {text}." for heading, text in lines.items())


def _source(facts: dict[str, Any]) -> str:
    if facts.get("synthetic"):
        return "**synthetic ratings** that the package generates. They say nothing about smell"
    sheet = f", sheet {escape(facts['sheet'])}" if "sheet" in facts else ""
    header = (
        f", with its header in row {facts['header_row']}" if facts.get("header_row", 1) > 1 else ""
    )
    layout = f", read as {_LAYOUTS[facts['layout']]}" if "layout" in facts else ""
    return f"{escape(facts.get('source', facts['name']))}{sheet}{header}{layout}"
