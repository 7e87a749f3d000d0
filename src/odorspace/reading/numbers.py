"""Cells as numbers: blanks, decimal commas and ticks, and text where a number should be."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from odorspace.errors import InputError
from odorspace.reading.names import clean, cleaned
from odorspace.reading.options import Options, flag
from odorspace.reading.table import Table

BLANKS = frozenset({"", ".", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null"})
_TICKS = {"yes": 1, "y": 1, "true": 1, "x": 1, "✓": 1, "no": 0, "n": 0, "false": 0}
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")
_COMMA = re.compile(r"[-+]?\d*,\d+(e[-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class Numbers:
    """The numbers in a table's columns. Parsing never fails; :meth:`checked` does.

    Attributes
    ----------
    numeric, text, empty : list of str
        The columns of each kind. One with a fair share of numbers counts as numeric, so that
        a stray word is reported and does not cost a descriptor.
    """

    def __init__(self, table: Table, columns: Sequence[str], options: Options) -> None:
        self._table, self._options = table, options
        self._words = BLANKS | {clean(code).casefold() for code in options.missing}
        self._codes = [self._parse(_normal(code)) for code in options.missing]
        self._values: dict[str, pd.Series] = {}
        self._rest: dict[str, pd.Series] = {}
        for column in columns:
            self._values[column], self._rest[column] = self._split(table.cells[column])
        ticked = [c for c in columns if len(self._rest[c]) and self._rest[c].isin(_TICKS).all()]
        # A yes-or-no column among ratings is about the assessor, not about the smell.
        if len(ticked) >= max(2, len(columns) / 2):
            for column in ticked:
                self._values[column] = self._values[column].fillna(self._rest[column].map(_TICKS))
                self._rest[column] = self._rest[column].iloc[:0]
        self.numeric: list[str] = []
        self.text: list[str] = []
        self.empty: list[str] = []
        for column in columns:
            n_numbers, n_words = self._values[column].count(), self._n_words(column)
            kind = self.numeric if 3 * n_numbers >= n_words else self.text
            (kind if n_numbers or n_words else self.empty).append(column)

    def loose(self, column: str) -> pd.Series:
        """A column's numbers, with anything else blank."""
        return self._values[column]

    def checked(self, columns: Sequence[str]) -> pd.DataFrame:
        """These columns as numbers. Text and ambiguous numbers are refused."""
        self._require_clear_decimals(columns)
        for column in columns:
            rest = self._rest[column]
            words = rest[self._values[column][rest.index].isna()]
            if len(words):
                row = words.index[0]
                cell = clean(self._table.cells.at[row, column])
                more = f" (and {len(words) - 1:,} more in it)" if len(words) > 1 else ""
                raise InputError(
                    f"The text {cell[:60]!r} in {self._table.where(row, column)} is not a "
                    f"number{more}. Correct it, or add {flag('missing', cell[:60])} if it means "
                    f"no answer, {flag('ignore-row', f'row:{row}')} to leave out the row, or "
                    f"{flag('ignore', column)} to leave out the column."
                )
        values = pd.DataFrame({c: self._values[c] for c in columns}, index=self._table.cells.index)
        return values.mask(values.isin(self._codes))

    def _n_words(self, column: str) -> int:
        return int(self._values[column][self._rest[column].index].isna().sum())

    def _split(self, cells: pd.Series) -> tuple[pd.Series, pd.Series]:
        """A column's numbers, and the text of its cells that are neither plain nor blank."""
        if pd.api.types.is_numeric_dtype(cells):
            values = cells.astype(float)
        else:
            codes, distinct = pd.factorize(cells.to_numpy(dtype=object))
            plain = pd.to_numeric(pd.Series([*distinct, None], dtype=object), errors="coerce")
            values = pd.Series(plain.to_numpy(dtype=float)[codes], index=cells.index)
        values = values.where(np.isfinite(values))
        rest = cleaned(cells[values.isna()])
        rest = rest.map({text: _normal(text) for text in rest.unique()})
        rest = rest[~rest.isin(self._words)]
        parsed = rest.map({text: self._parse(text) for text in rest.unique()})
        return values.fillna(parsed.astype(float)), rest

    def _parse(self, text: str) -> float:
        if self._options.decimal == "." and re.fullmatch(r"[-+]?\d{1,3}(,\d{3})+(\.\d+)?", text):
            text = text.replace(",", "")
        elif self._options.decimal != "." and _COMMA.fullmatch(text):
            text = text.replace(",", ".")
        return float(text) if _PLAIN.fullmatch(text) and np.isfinite(float(text)) else np.nan

    def _require_clear_decimals(self, columns: Sequence[str]) -> None:
        """1,234 is read only where other cells show what the comma means, or on request."""
        commas = {t for c in columns for t in self._rest[c].unique() if _COMMA.fullmatch(t)}
        if commas and self._options.decimal is None and all(map(_GROUPED.fullmatch, commas)):
            place, cell = self._first(columns, ",")
            raise InputError(
                f"The number {cell} in {place} could be {cell.replace(',', '.')} or "
                f"{cell.replace(',', '')}. Add --decimal , for the first or --decimal . for the "
                "second."
            )
        if self._options.decimal == "," or (commas and self._options.decimal is None):
            place, cell = self._first(columns, ".")
            if place:
                raise InputError(
                    f"The table has decimal commas, so {cell} in {place} is ambiguous. "
                    "Write it with a decimal comma and without a mark for thousands."
                )

    def _first(self, columns: Sequence[str], mark: str) -> tuple[str, str]:
        """The first cell written like 1,234 with this mark, and its place."""
        for column in columns:
            cells = self._table.cells[column]
            for cell in cells.unique():
                text = cell.strip() if isinstance(cell, str) else ""
                if mark in text and _GROUPED.fullmatch(text):
                    return self._table.where((cells == cell).idxmax(), column), text
        return "", ""


def _normal(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().replace("−", "-")
    return re.sub(r"(?<=\d) ?%$", "", text)
