"""Stopping at rows, cells and columns that would change the results without anyone's noticing."""

import re

import numpy as np
import pandas as pd

from odorspace.errors import InputError
from odorspace.reading import columns, names
from odorspace.reading.layouts import Profiles
from odorspace.reading.options import Options, flag
from odorspace.reading.table import Table

_CODE = re.compile(r"-9+|9{2,}|-?9+[78]|-?(77|88)+[78]?")


def screen(table: Table, profiles: Profiles, options: Options) -> None:
    """Refuse summary rows, unnamed rows, doubtful columns and values far off the scale."""
    values, labels = profiles.values, profiles.labels
    _require_no_summary_rows(table, profiles, options)
    _require_labels(table, labels)
    if profiles.layout == "words" or options.descriptors:
        return
    doubts = columns.misplaced(values, labels)
    rest = values.drop(columns=list(doubts))
    strays = _strays(rest.to_numpy())
    doubts |= columns.other_scales(rest.mask(rest.isin(strays)).dropna(axis=1, how="all"))
    doubts = {c: doubts[c] for c in values if c in doubts and not options.keeps(c)}
    if doubts:
        raise InputError(_column_message(doubts))
    unvouched = values[[column for column in values if not options.keeps(column)]]
    _require_no_strays(table, profiles, unvouched.isin(strays))


def _column_message(doubts: dict[str, columns.Doubt]) -> str:
    found = "; ".join(f"{name!r} {doubt.reason}" for name, doubt in doubts.items())
    options = [doubt.option for doubt in doubts.values()]
    remedy = " ".join(
        flag("ignore" if option in options[:place] else option, name)
        for place, (name, option) in enumerate(zip(doubts, options, strict=True))
    )
    roles = [name for name, doubt in doubts.items() if doubt.option != "ignore"]
    instead = f" ({flag('ignore', *roles)} would also do)" if roles else ""
    start = (
        "A column may not be a descriptor"
        if len(doubts) == 1
        else "Some columns may not be descriptors"
    )
    return (
        f"{start}: {found}. Add {remedy}{instead}. "
        f"To use a column as a descriptor after all, add {flag('keep', next(iter(doubts)))}."
    )


def _require_labels(table: Table, labels: pd.DataFrame) -> None:
    for role, cells in labels.items():
        rows = cells.index[cells == ""]
        if len(rows):
            more = f" (nor have {len(rows) - 1:,} more)" if len(rows) > 1 else ""
            raise InputError(
                f"{table.row_word.capitalize()} {rows[0]} has ratings but no {role}{more}. Fill it "
                f"in, also where cells are merged, or add {flag('ignore-row', f'row:{rows[0]}')}."
            )


def _require_no_summary_rows(table: Table, profiles: Profiles, options: Options) -> None:
    found: dict[str, str] = {}
    labels = profiles.labels
    for role in labels.columns.intersection(["stimulus", "subject"]):
        known = {names.key(name) for name in labels[role].unique()}
        for row, name in labels[role].drop_duplicates().items():
            if _names_a_summary(name, known, role):
                found[name] = f"{table.row_word} {row} is named {name!r}"
    if not found and profiles.layout == "wide" and len(labels) >= 5:
        values = profiles.values.to_numpy()
        for end, others in ((-1, values[:-1]), (0, values[1:])):
            if word := _summarises(values[end], pd.DataFrame(others)):
                row, name = labels.index[end], labels["stimulus"].iloc[end]
                alone = name and (labels["stimulus"] == name).sum() == 1
                reason = f"{table.row_word} {row} ({name!r}) is the {word} of the others"
                found[name if alone else f"row:{row}"] = reason
    found = {name: reason for name, reason in found.items() if not options.keeps(name)}
    if found:
        raise InputError(
            f"A total or an average would be read as a stimulus: {'; '.join(found.values())}. "
            f"Add {flag('ignore-row', *found)}, or {flag('keep', *found)} if it was smelled."
        )


def _names_a_summary(name: str, known: set[str], role: str) -> bool:
    """ "Total", "Panel mean" and "Syrah average" do. "Mean Green" and a judge called Max do not."""
    found = re.search(
        r"\b(grand total|(sub)?totals?|sum|means?|averages?|avg|median|std ?dev|moyenne|summe"
        r"|gesamt|mittelwert)\b",
        names.key(name),
    )
    if not found:
        return role == "stimulus" and names.key(name) in ("overall", "minimum", "maximum")
    rest = (found.string[: found.start()] + found.string[found.end() :]).strip(" :/()-")
    return rest in known or set(names.tokens(rest)) <= {
        "panel",
        "overall",
        "all",
        "of",
        "column",
        "n",
    }


def _summarises(row: np.ndarray, others: pd.DataFrame) -> str | None:
    """Whether a row holds the sums or means of the others. Whole numbers may be means by chance."""
    spread = others.std().to_numpy()
    varied = spread > 0
    for word, computed in (("sum", others.sum()), ("mean", others.mean())):
        telling = word == "sum" or (row[varied] % 1 > 0).any()
        if telling and columns.matches(
            row[varied], computed[varied].to_numpy(), spread[varied] / 2
        ):
            return word
    return None


def _strays(values: np.ndarray) -> list[float]:
    """The few distinct values that lie far outside all the others: missing-value codes, typos."""
    levels, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    found: list[float] = []
    negative = levels < 0
    if 0 < negative.sum() <= 2 and not (levels[negative] % 1).any() and (~negative).sum() > 1:
        # A scale that is centred on zero reaches about as far below it as above, and often.
        centred = -levels[0] == levels[-1] and counts[negative].sum() >= 0.1 * counts.sum()
        if not centred and not (list(levels[:2]) == [-2, -1] and levels[-1] <= 4):
            found += list(levels[negative])
            levels, counts = levels[~negative], counts[~negative]
    order = np.argsort(-np.abs(levels), kind="stable")
    for n_far in (3, 2, 1):
        far, near = order[:n_far], order[n_far:]
        if len(near) < 2 or counts[far].sum() > counts[near].sum():
            continue
        apart = abs(levels[far[-1]]) / abs(levels[near[0]])
        coded = all(_CODE.fullmatch(f"{level:g}") for level in levels[far])
        nine = list(levels[far]) == [9] and counts[far[0]] >= 3 and not (levels % 1).any()
        plenty = counts[near].sum() >= 20
        if (apart > columns.GAP and (plenty or coded)) or (apart > 1.7 and nine and plenty):
            found += list(levels[far])
            break
    # Codes are scattered. A column that is made of such values is on another scale.
    filling = np.isin(values, found).sum(axis=0) > 0.7 * np.isfinite(values).sum(axis=0)
    return [float(level) for level in found if not (values[:, filling] == level).any()]


def _require_no_strays(table: Table, profiles: Profiles, stray: pd.DataFrame) -> None:
    if not stray.any(axis=None):
        return
    values = profiles.values[stray.columns]
    row, column = (int(places[0]) for places in np.nonzero(stray.to_numpy()))
    name = stray.columns[column]
    place = table.where(stray.index[row], name)
    if profiles.layout == "long":
        place = f"the rating of {profiles.labels['stimulus'].iloc[row]!r} for {name!r}"
    codes = [f"{level:.12g}" for level in np.unique(values.to_numpy()[stray.to_numpy()])]
    usual = values.mask(stray)
    n_more = int(stray.sum(axis=None)) - 1
    raise InputError(
        f"The value {values.iat[row, column]:g} in {place}"
        f"{f' (and {n_more:,} more like it)' if n_more else ''} lies far off the scale of the "
        f"others, {usual.min(axis=None):g} to {usual.max(axis=None):g}. Correct it, or add "
        f"{flag('missing', *codes)} to read it as no answer, or "
        f"{flag('keep', *stray.columns[stray.any()])} if it is a true rating."
    )
