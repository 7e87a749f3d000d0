"""Text and tables made safe for pages and spreadsheets, and numbers written for reading."""

import numbers
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd

Formats = Mapping[str, str | Callable[[Any], str]]


def escape(text: object) -> str:
    r"""Text that Markdown shows as it is.

    >>> print(escape("<b>$5*"))
    \<b\>\$5\*
    """
    return re.sub(r"([\\`*_{}\[\]<>#+!|$&~@:-])", r"\\\1", " ".join(str(text).split()))


def listing(items: Iterable[object], empty: str = "none") -> str:
    """Items joined as in a sentence.

    >>> listing(["sweet", "musky", "fruity"])
    'sweet, musky and fruity'
    """
    *head, last = [str(item) for item in items] or [empty]
    return f"{', '.join(head)} and {last}" if head else last


def p_text(p: float) -> str:
    """A p-value as papers print it.

    >>> p_text(1 / 1001), p_text(0.0312)
    ('< 0.001', '0.031')
    """
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which text that a spreadsheet would run as a formula starts with an apostrophe."""

    def inert(cell: Any) -> Any:
        risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if risky else cell

    safe = table.rename(columns=inert)
    for position, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, safe.iloc[:, position].astype(object).map(inert))
    return str(safe.to_csv(index=False, lineterminator="\n", float_format="%.8g"))


def to_html(table: pd.DataFrame, formats: Formats, digits: int = 2) -> str:
    """An escaped HTML table. ``formats`` maps a column to a format such as ``".3f"``."""

    def written(cell: Any, column: str) -> str:
        if pd.isna(cell):
            return ""
        if isinstance(cell, bool) or not isinstance(cell, numbers.Real):
            return str(cell)
        form = formats.get(column, ",d" if isinstance(cell, numbers.Integral) else f"z.{digits}f")
        return (form(cell) if callable(form) else format(cell, form)).replace("-", "−")

    text = pd.DataFrame(
        {name: [written(cell, str(name)) for cell in cells] for name, cells in table.items()}
    )
    with pd.option_context("display.max_colwidth", None):
        return str(text.to_html(index=False, border=0, classes="results", justify="left"))
