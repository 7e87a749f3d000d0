"""Wide tables, long tables and lists of words, each as one profile to a row."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from odorspace.errors import InputError
from odorspace.reading import names
from odorspace.reading.design import Design, adopt_replicate, require_no_hidden_subject, separating
from odorspace.reading.limits import require_shape
from odorspace.reading.numbers import BLANKS, Numbers
from odorspace.reading.options import Options, flag
from odorspace.reading.table import Table

_WORD_HEADINGS = {
    "descriptor", "descriptors", "attribute", "attributes", "variable", "term", "terms", "word",
    "words", "label", "labels", "percept", "percepts", "quality", "note", "notes", "tags",
}  # fmt: skip
_VALUE_HEADINGS = {"value", "values", "rating", "score", "response", "intensity", "count"}


class Profiles(NamedTuple):
    """Ratings and their labels, both indexed by the first row of the file that each came from."""

    layout: str
    values: pd.DataFrame
    labels: pd.DataFrame
    source_columns: list[str]


def arrange(table: Table, design: Design, numbers: Numbers, options: Options) -> Profiles:
    """Read the table in the layout that the options give or that its columns show."""
    free = design.free(table)
    numeric = [column for column in numbers.numeric if column in free]
    text = [column for column in numbers.text if column in free]
    if options.words:
        return _words(table, design, [table.column(name, "words") for name in options.words])
    if options.long:
        pair = [table.column(name, "long") for name in options.long]
    else:
        pair = _long_columns(table, design, numbers, numeric, text)
    if not pair and len(_ratings(numeric)) < 2 and (words := _word_columns(table, text)):
        return _words(table, design, words)
    if table.short_rows:
        raise InputError(
            f"Row {table.short_rows[0]} has fewer cells than the header, so they cannot be matched "
            "to columns. Is a cell missing, a quotation mark left open, or the file cut short? "
            f"Mend it, or add {flag('ignore-row', f'row:{table.short_rows[0]}')}."
        )
    if pair:
        return _long(table, design, numbers, *pair)
    if options.descriptors:
        wanted = set(map(names.key, options.descriptors))
        numeric = [column for column in free if names.key(column) in wanted]
        text = []
    require_shape(len(table.cells), len(numeric))
    require_no_hidden_subject(table, design, text)
    values = numbers.checked(numeric)
    if column := separating(table, design.labels(table), text):
        adopt_replicate(table, design, column)
    return Profiles("wide", values, design.labels(table), numeric)


def _ratings(columns: list[str]) -> list[str]:
    return [column for column in columns if names.role(column) is None]


def _headed(columns: list[str], words: set[str]) -> list[str]:
    return [column for column in columns if words & set(names.tokens(column))]


def _long_columns(
    table: Table, design: Design, numbers: Numbers, numeric: list[str], text: list[str]
) -> list[str]:
    """The columns of descriptor names and of values, if the table is plainly long."""
    headed = _headed(text, _WORD_HEADINGS)
    words = headed or _ratings(text)
    values = _ratings(numeric) or _headed(numeric, _VALUE_HEADINGS)
    if headed and len(values) <= 3:
        values = [c for c in values if set(names.tokens(c)) <= _VALUE_HEADINGS] or values
    if len(words) != 1 or len(values) != 1:
        return []
    stimulus = design.labels(table)["stimulus"]
    # In a long table a stimulus has several descriptors, and a number that is not its own code.
    several = table.cells[words[0]].groupby(stimulus).nunique().max() > 1
    varies = numbers.loose(values[0]).groupby(stimulus).nunique().max() > 1
    return [words[0], values[0]] if several and (varies or _headed(values, _VALUE_HEADINGS)) else []


def _long(table: Table, design: Design, numbers: Numbers, heading: str, value: str) -> Profiles:
    others = [column for column in design.free(table) if column not in (heading, value)]
    require_no_hidden_subject(table, design, others)
    ratings = numbers.checked([value])[value]
    descriptor = _respelt(names.cleaned(table.cells[heading]), design)
    nameless = (descriptor == "") & ratings.notna()
    if nameless.any():
        raise InputError(
            f"A rating has no descriptor in {table.where(nameless.idxmax(), heading)}. Fill it in, "
            f"or add {flag('ignore-row', f'row:{nameless.idxmax()}')}."
        )
    descriptor = descriptor[descriptor != ""]

    def keys() -> pd.DataFrame:
        return design.labels(table).loc[descriptor.index].assign(descriptor=descriptor)

    cells = keys()
    if cells.duplicated().any():
        # Taking repeated ratings in their order is right only if no column says otherwise.
        whole = cells.groupby(list(cells), sort=False).ngroup()
        varying = [c for c in others if table.cells[c].groupby(whole).nunique().max() > 1]
        for column in sorted(varying, key=lambda c: table.cells[c].nunique()):
            if cells.duplicated().any():
                adopt_replicate(table, design, column)
                cells = keys()
        if ignored := separating(table, cells, list(design.left_out)):
            cells["trial"] = names.cleaned(table.cells[ignored])
    cells["occurrence"] = cells.groupby(list(cells), sort=False).cumcount()
    trials = cells.drop(columns="descriptor")
    values, labels = _spread(trials, descriptor, ratings[descriptor.index].to_numpy(), np.nan)
    return Profiles("long", values, labels[list(design.columns)], [heading, value])


def _word_columns(table: Table, text: list[str]) -> list[str]:
    """The columns of descriptor words, if their headings or their repeated words show it."""
    text = _ratings(text)
    if headed := _headed(text, _WORD_HEADINGS):
        return headed
    if len({tuple(names.tokens(column)) for column in text}) == 1:
        words = _split_words(table, text)
        return text if 1 < words.nunique() < len(words) else []
    return []


def _split_words(table: Table, columns: list[str]) -> pd.Series:
    """Every word, indexed by its row. A cell may hold a list, also as Python prints one."""
    cells = pd.concat([names.cleaned(table.cells[column]) for column in columns])
    separator = "[;|]" if cells.str.contains("[;|]").any() else ","

    def split(cell: str) -> list[str]:
        if listed := re.fullmatch(r"\[(.*)\]", cell):
            return [word.strip(" '\"") for word in listed[1].split(",")]
        return [word.strip() for word in re.split(separator, cell)]

    words = cells.map(split).explode().sort_index(kind="stable")
    return words[~words.str.casefold().isin(BLANKS)]


def _words(table: Table, design: Design, columns: list[str]) -> Profiles:
    """Words on several rows of one stimulus, subject and replicate are pooled."""
    others = [column for column in design.free(table) if column not in columns]
    require_no_hidden_subject(table, design, others)
    words = _respelt(_split_words(table, columns), design)
    if column := separating(table, design.labels(table), others):
        adopt_replicate(table, design, column)
    design.rows_left_out.update(
        dict.fromkeys(table.cells.index.difference(words.index), "no words")
    )
    values, labels = _spread(design.labels(table).loc[words.index], words, 1.0, 0.0)
    return Profiles("words", values[sorted(values, key=names.key)], labels, columns)


def _respelt(words: pd.Series, design: Design) -> pd.Series:
    changes = names.respellings(words)
    design.respelt.update(changes)
    return words.map(lambda word: changes.get(word, word)) if changes else words


def _spread(
    trials: pd.DataFrame, descriptor: pd.Series, ratings: np.ndarray | float, absent: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row for each distinct trial and one column for each descriptor."""
    labels = trials.drop_duplicates()
    rows = trials.groupby(list(trials), sort=False).ngroup().to_numpy()
    columns, descriptors = pd.factorize(descriptor)
    require_shape(len(labels), len(descriptors))
    matrix = np.full((len(labels), len(descriptors)), absent)
    matrix[rows, columns] = ratings
    return pd.DataFrame(matrix, index=labels.index, columns=list(descriptors)), labels
