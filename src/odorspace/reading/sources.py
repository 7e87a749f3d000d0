"""Text files and workbooks as rows of cells."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from charset_normalizer import from_bytes

from odorspace.errors import InputError
from odorspace.reading.limits import require_within
from odorspace.reading.names import key, some
from odorspace.reading.options import flag

Rows = list[Sequence[Any]]

HEAD = 60  # The header is looked for in this many rows.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_NOT_TABLES = {
    b"version https://git-lfs": "a Git LFS pointer, not the data. Run `git lfs pull` to fetch them",
    b"\xd0\xcf\x11\xe0": "an old .xls or a password-protected workbook. Save it as .xlsx or CSV",
    b"%pdf": "a PDF, not a table. Export the table as CSV or .xlsx",
    b"\x1f\x8b": "compressed. Unpack it first",
    b"<!doctype html": "a web page, not a table. Download the raw file",
    b"<html": "a web page, not a table. Download the raw file",
}


def read_rows(
    path: Path, sheet: str | None, holds_table: Callable[[Rows], bool]
) -> tuple[Rows, dict[str, str]]:
    """Every row of a file, blank ones included, and notes on its format."""
    try:
        require_within(path.stat().st_size, "bytes")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    if not content.strip(b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n"):
        raise InputError(f"{path.name} is empty.")
    for start, what in _NOT_TABLES.items():
        if content[:200].lstrip().lower().startswith(start):
            raise InputError(f"{path.name} is {what}.")
    if content.startswith(b"PK\x03\x04"):
        try:
            return _workbook_rows(content, sheet, holds_table)
        except (zipfile.BadZipFile, KeyError, OSError, ParseError) as error:
            raise InputError(f"{path.name} is damaged, or is not an .xlsx workbook.") from error
    if sheet is not None:
        raise InputError(f"{path.name} is a text file and has no sheets. Leave out --sheet.")
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0)
    # A table has too little prose to rank them by, and only UTF-8 text is valid as UTF-8.
    decoded = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    if decoded is None:
        raise InputError(f"{path.name} is not UTF-8, UTF-16 or Latin-1 text. Save it as UTF-8 CSV.")
    rows, separator = _text_rows(str(decoded))
    return rows, {"encoding": decoded.encoding, "separator": separator}


def _text_rows(text: str) -> tuple[Rows, str]:
    start = text[:1_000_000]

    def split(text: str, separator: str) -> Iterator[list[str]]:
        lines = io.StringIO(text, newline=None)
        return csv.reader(lines, delimiter=separator, skipinitialspace=True)

    def widths(separator: str) -> Counter[int]:
        return Counter(len(row) for row in islice(split(start, separator), HEAD) if len(row) > 1)

    def evenness(separator: str) -> int:
        found = widths(separator)
        return found.total() + max(found.values(), default=0)

    rows: Rows = []
    try:
        # Ties go to the first, since commas are also decimal marks. R separates by spaces.
        declared = re.match(r'"?sep=(.)', start)
        separator = declared[1] if declared else max("\t;,|", key=evenness)
        if widths(separator).total() < 2 <= widths(" ").total():
            separator = " "
        usual_width = max(widths(separator).items(), key=lambda item: item[1], default=(1, 0))[0]
        require_within(max(text.count("\n"), text.count("\r")) * usual_width, "cells")
        shared: dict[str, str] = {}  # Long tables repeat few names; each is then held once.
        for row in split(text, separator):
            rows.append(tuple(map(shared.setdefault, row, row)) if len(shared) < 500_000 else row)
    except csv.Error as error:
        raise InputError(
            f"Row {len(rows) + 1} cannot be split into cells. Is a quotation mark left open?"
        ) from error
    return ([(), *rows[1:]] if declared else rows), separator


def _workbook_rows(
    content: bytes, sheet: str | None, holds_table: Callable[[Rows], bool]
) -> tuple[Rows, dict[str, str]]:
    from openpyxl import load_workbook

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        require_within(sum(part.file_size for part in archive.infolist()), "bytes when unpacked")
        parts = (name for name in archive.namelist() if "worksheets/" in name)
        has_formulas = any(re.search(rb"<f[ >]", archive.read(name)) for name in parts)

    def sheets(data_only: bool) -> dict[str, Any]:
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)
        for page in book.worksheets:
            page.reset_dimensions()  # The size that a file states is often wrong.
        return {page.title: page for page in book.worksheets}

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # Styles that it cannot keep.
        pages = sheets(data_only=True)
        title = _chosen_sheet(pages, sheet, holds_table)
        found = pages[title].values
        if has_formulas:
            found = map(_with_formulas, pages[title].rows, sheets(data_only=False)[title].values)
        rows: Rows = []
        n_cells = 0
        for row in found:
            rows.append(row)
            require_within(n_cells := n_cells + len(row), "cells")
    return rows, {"sheet": title}


def _with_formulas(cells: Sequence[Any], formulas: Sequence[Any]) -> list[Any]:
    """A formula that was never calculated shows as its text, so that it is not taken for blank."""
    return [
        formula if cell.value is None and cell.data_type == "n" else cell.value
        for cell, formula in zip(cells, formulas, strict=True)
    ]


def _chosen_sheet(
    pages: dict[str, Any], sheet: str | None, holds_table: Callable[[Rows], bool]
) -> str:
    if sheet is not None:
        for title in pages:
            if key(title) == key(sheet):
                return title
        raise InputError(f"The workbook has no sheet {sheet!r}. Its sheets are {some(pages)}.")
    shown = [title for title, page in pages.items() if page.sheet_state == "visible"]
    tables = [title for title in shown if holds_table(list(islice(pages[title].values, HEAD)))]
    choices = tables or shown or list(pages)
    if len(choices) > 1:
        raise InputError(
            f"The workbook has the sheets {some(choices)}. Choose one, as in "
            f"{flag('sheet', choices[0])}."
        )
    return choices[0]
