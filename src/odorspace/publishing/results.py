"""The results that a chapter records in its outputs: reading them back and comparing two runs.

A notebook is its own record. Every glued value, table, claim and control is one display output
whose ``odorspace`` metadata gives its kind and name, so no second copy can drift from the page.
"""

import ast
import csv
import io
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

GLUE = "application/papermill.record/text/plain"
RECORD = "application/vnd.odorspace+json"

# Numbers agree within this share of the stored value, which catches a change of 1%.
RELATIVE_TOLERANCE = 0.004
_ROUND_OFF = 1e-9

Output = Mapping[str, Any]


def outputs(notebook: Mapping[str, Any]) -> list[Output]:
    """Every output of an executed notebook, in order."""
    return [output for cell in notebook["cells"] for output in cell.get("outputs", [])]


def outputs_of(path: Path) -> list[Output]:
    """Every output of a notebook file."""
    return outputs(json.loads(path.read_bytes()))


def label(output: Output) -> dict[str, Any]:
    """What a chapter noted about one of its outputs; empty for any other output."""
    return dict(output.get("metadata", {}).get("odorspace", {}))


def content(output: Output, mime: str) -> Any:
    """One representation of an output. On disk, text is stored as a list of lines."""
    data = output["data"][mime]
    return "".join(data) if isinstance(data, list) else data


def glued(outputs: Iterable[Output]) -> dict[str, Any]:
    """The glued values, by name."""
    return {
        label(output)["name"]: ast.literal_eval(content(output, GLUE))
        for output in outputs
        if label(output).get("kind") == "glue"
    }


def records(outputs: Iterable[Output], kind: str) -> dict[str, Any]:
    """The records of one kind (``claim``, ``control`` or ``run``), by name."""
    return {
        label(output)["name"]: content(output, RECORD)
        for output in outputs
        if label(output).get("kind") == kind
    }


def _cells(outputs: Iterable[Output]) -> Iterator[tuple[str, tuple[Any, float]]]:
    """Each single result, with the allowance that its chapter declared for it."""
    for output in outputs:
        about = label(output)
        kind, name, tolerance = about.get("kind"), about.get("name"), about.get("tolerance", 0)
        if kind == "glue":
            yield f"{name}", (ast.literal_eval(content(output, GLUE)), tolerance)
        elif kind in ("claim", "control"):
            for field, value in content(output, RECORD).items():
                yield f"{kind} {name} ({field})", (value, tolerance)
        elif kind == "table":
            for row, cells in enumerate(csv.DictReader(io.StringIO(content(output, "text/csv")))):
                for column, text in cells.items():
                    allowed = tolerance.get(column, 0) if isinstance(tolerance, dict) else tolerance
                    yield f"table {name}, row {row + 1}, {column}", (_number(text), allowed)


def _number(text: str) -> float | str:
    try:
        return float(text) if math.isfinite(float(text)) else text
    except ValueError:
        return text


def _agree(stored: Any, now: Any, tolerance: float | None) -> bool:
    if tolerance is None:
        return True
    if isinstance(stored, int | float) and isinstance(now, int | float):
        return abs(now - stored) <= max(RELATIVE_TOLERANCE * abs(stored), tolerance, _ROUND_OFF)
    return bool(stored == now) or tolerance > 0


def differences(stored: Iterable[Output], now: Iterable[Output]) -> list[str]:
    """One line for each result that differs between two runs by more than it may."""
    before, after = dict(_cells(stored)), dict(_cells(now))
    lines = [f"{name}: no longer computed" for name in before if name not in after]
    for name, (value, tolerance) in after.items():
        if name not in before:
            lines.append(f"{name}: not in the stored run")
        elif not _agree(before[name][0], value, tolerance):
            lines.append(f"{name}: stored {before[name][0]!r}, now {value!r}")
    return lines
