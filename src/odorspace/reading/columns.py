"""Columns of numbers that are not descriptors: codes, serving orders, totals, other scales.

A column is doubted for its heading, or for a pattern that ratings would show only by a remote
chance. A pattern that most columns share is how this table was rated, and raises no doubt.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import gammaln

from odorspace.reading import names
from odorspace.reading.design import with_replicates

# One scale is told from another when its largest value is this many times the other's.
GAP = 3.0
_REMOTE = np.log(1e-3)
# Wine panels rate these too. As parts of a design they take far fewer values than ratings do.
_ALSO_RATED = {"round", "concentration", "duration"}
_ROLE_TEXT = {
    "subject": "the subject",
    "replicate": "a replicate number",
    "order": "a serving order",
    "summary": "a total or an average",
    "covariate": "a property of the sample, session or subject",
    "stimulus": "a code for the stimulus",
    "identifier": "an identifier",
    "liking": "a liking score",
}


class Doubt(NamedTuple):
    """Why a column may be no descriptor, and the option that would settle it."""

    reason: str
    option: str = "ignore"


def misplaced(values: pd.DataFrame, labels: pd.DataFrame) -> dict[str, Doubt]:
    """Columns that belong to the design of the study, or are computed from the others."""
    doubts: dict[str, Doubt] = {}
    numbered = with_replicates(labels)
    groups = {
        role: numbered.groupby(columns, sort=False).ngroup().to_numpy()
        for role, columns in {
            "stimulus": ["stimulus"],
            "subject": ["subject"],
            "trial": ["stimulus", "subject"],
            "session": ["subject", "replicate"],
        }.items()
        if set(columns) <= set(numbered)
    }
    for pattern in (_counter, _order, _balanced, _label):
        rest = values.drop(columns=list(doubts))
        doubts |= _in_minority(rest, lambda x, test=pattern: _if_whole(x, groups, test))  # type: ignore[misc]
    # A bare "No." says less than the pattern beneath it; any other heading says more.
    for column, doubt in _by_heading(values, labels).items():
        if column not in doubts or names.role(column) != "identifier":
            doubts[column] = doubt
    rest = values.drop(columns=list(doubts))
    total, count = rest.sum(axis=1), rest.count(axis=1)
    return doubts | _in_minority(rest, lambda x: _summary(x, total, count))


def other_scales(values: pd.DataFrame) -> dict[str, Doubt]:
    """Columns whose range sets them apart from most of the others."""
    low, high = values.min(), values.max()
    whole = ((values % 1 == 0) | values.isna()).all()
    binary = whole & (low >= 0) & (high <= 1)
    odd = pd.Series(False, index=values.columns)
    counts = whole & (low == 0) & ~binary
    if binary.mean() >= 0.6 and counts.sum() < 3 and binary.sum() * len(values) >= 12:
        odd = ~binary
    elif len(high) >= 3:
        reach = np.maximum(high, -low)
        steps = reach[reach > 0].sort_values()
        for n_below in range(1, len(steps)):
            below, above = steps.index[:n_below], steps.index[n_below:]
            ceiling, apart = steps.iloc[n_below - 1], steps.iloc[n_below] / steps.iloc[n_below - 1]
            if len(above) < len(below) and not binary[below].all():
                odd[above] |= apart > GAP
                if len(values) >= 5 and (whole[above] & (low[above] > ceiling)).all():
                    odd[above] |= values[above].nunique() >= 5
            elif len(below) < len(above) and apart > GAP and len(values) >= 6:
                # A faint descriptor is often 0 or fractional; a category scale starts at 1.
                odd[below] |= whole[below] & (low[below] >= 1) & (high[below] > low[below])
        signed = low < -0.1 * reach.median()
        if (
            signed.any()
            and (low >= 0).mean() > 0.7
            and (values.loc[:, signed] < 0).mean().min() > 0.1
        ):
            odd |= signed
    usual = f"{low[~odd].min():g} to {high[~odd].max():g}"
    return {
        column: Doubt(f"runs from {low[column]:g} to {high[column]:g}, the others from {usual}")
        for column in values.columns[odd]
    }


def matches(given: np.ndarray, computed: np.ndarray, spread: np.ndarray | float) -> bool:
    """Whether numbers are the computed ones, rounded by much less than the data's spread."""
    known = np.isfinite(given) & np.isfinite(computed)
    places = next((n for n in range(6) if np.allclose(given[known], given[known].round(n), 0)), 6)
    allowed = np.minimum(0.51 * 10.0**-places, 0.2 * spread) + 1e-9
    return bool(known.sum() >= 3 and (np.abs(given - computed) <= allowed)[known].all())


def _by_heading(values: pd.DataFrame, labels: pd.DataFrame) -> dict[str, Doubt]:
    roles = pd.Series({column: names.role(column) for column in values}, dtype=object).dropna()
    levels = values.nunique()
    doubts = {}
    for column, role in roles.items():
        if names.key(str(column)) in _ALSO_RATED and levels[column] > levels.median() / 2:
            continue
        if (roles == role).sum() <= max(2, values.shape[1] / 2):
            option = role if role in ("subject", "replicate") and role not in labels else "ignore"
            doubts[str(column)] = Doubt(f"is headed like {_ROLE_TEXT[role]}", option)
    return doubts


def _in_minority(
    values: pd.DataFrame, test: Callable[[pd.Series], Doubt | None]
) -> dict[str, Doubt]:
    found = {str(column): doubt for column, cells in values.items() if (doubt := test(cells))}
    return found if len(found) <= values.shape[1] / 2 else {}


Groups = dict[str, np.ndarray]


def _if_whole(
    cells: pd.Series, groups: Groups, test: Callable[[np.ndarray, Groups], Doubt | None]
) -> Doubt | None:
    """Codes are whole numbers, and not just 0 and 1."""
    known = cells.notna().to_numpy()
    x = cells.to_numpy()[known]
    if len(x) < 4 or (x % 1).any() or x.min() == x.max() or (x.min(), x.max()) == (0, 1):
        return None
    return test(x, {role: codes[known] for role, codes in groups.items()})


def _n_pairs(x: np.ndarray, group: np.ndarray) -> int:
    """How many distinct pairs of a group and a value there are."""
    return len(pd.unique(group * len(x) + pd.factorize(x)[0]))


def _deals_out(x: np.ndarray, group: np.ndarray) -> bool:
    """Whether each group draws consecutive numbers without repeats, and too often for chance."""
    sizes = np.bincount(group)
    span = np.ptp(x) + 1
    if span != sizes.max() or _n_pairs(x, group) < len(x):
        return False
    return bool(
        (gammaln(span + 1) - gammaln(span - sizes + 1) - sizes * np.log(span)).sum() < _REMOTE
    )


def _counter(x: np.ndarray, groups: Groups) -> Doubt | None:
    counts_up = len(x) >= 6 and (np.diff(x) == 1).all()
    if counts_up or _deals_out(x, np.zeros(len(x), dtype=int)):
        return Doubt("numbers the rows")
    return None


def _order(x: np.ndarray, groups: Groups) -> Doubt | None:
    if "trial" in groups and _deals_out(x, groups["trial"]):
        return Doubt("numbers the replicates of each stimulus and subject", "replicate")
    if any(_deals_out(x, groups[role]) for role in ("subject", "session") if role in groups):
        return Doubt("takes each value once for each subject, like a serving order")
    if _deals_out(x, groups["stimulus"]):
        option = "ignore" if "subject" in groups else "subject"
        return Doubt("takes each value once for each stimulus, like a subject or replicate", option)
    return None


def _balanced(x: np.ndarray, groups: Groups) -> Doubt | None:
    counts = np.unique(x, return_counts=True)[1]
    chance = gammaln(len(x) + 1) - gammaln(counts + 1).sum() - len(x) * np.log(len(counts))
    if counts.min() == counts.max() > 2 and chance < 1.5 * _REMOTE:
        crossed = _n_pairs(x, groups["stimulus"]) == len(counts) * (groups["stimulus"].max() + 1)
        if crossed and len(counts) > 4 and "subject" not in groups:
            return Doubt("meets every stimulus equally often, like a subject", "subject")
        return Doubt(
            f"takes each of its {len(counts)} values exactly {counts[0]} times, like a code"
        )
    return None


def _label(x: np.ndarray, groups: Groups) -> Doubt | None:
    counts = np.unique(x, return_counts=True)[1]
    agreement = np.log(((counts / len(x)) ** 2).sum())
    for role in ("subject", "stimulus"):
        if role in groups and counts.max() < 0.75 * len(x):
            n_groups = len(pd.unique(groups[role]))
            fixed = n_groups >= 3 and _n_pairs(x, groups[role]) == n_groups
            if fixed and (len(x) - n_groups) * agreement < 3 * _REMOTE:
                return Doubt(f"never changes within a {role}, like a code")
    return None


def _summary(cells: pd.Series, total: pd.Series, count: pd.Series) -> Doubt | None:
    if cells.count() < 4 or count.max() < 3 or cells.nunique() < 3:
        return None
    others = total - cells
    for word, computed in (("sum", others), ("mean", others / (count - 1))):
        if matches(cells.to_numpy(), computed.to_numpy(), cells.std()):
            return Doubt(f"is the {word} of the other columns")
    return None
