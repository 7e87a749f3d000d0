"""A Pyrfume archive: a folder with ``behavior*.csv``, ``stimuli.csv`` and ``molecules.csv``."""

from pathlib import Path

import pandas as pd

from odorspace.errors import InputError
from odorspace.reading.names import cleaned, key, some
from odorspace.reading.options import flag
from odorspace.reading.table import read_table


def behavior_file(folder: Path, sheet: str | None) -> Path:
    """The file of ratings. ``sheet`` chooses among several."""
    files = {stem: path for stem, path in _files(folder).items() if stem.startswith("behavio")}
    if not files:
        raise InputError(
            f"{folder} is a folder with no behavior*.csv, so it is not a Pyrfume archive. "
            "Name a file instead."
        )
    if sheet is None and len(files) == 1:
        return next(iter(files.values()))
    chosen = files.get((sheet or "").lower().removesuffix(".csv"))
    if chosen is None:
        raise InputError(
            f"The archive has the tables {some(files)}. Choose one, as in "
            f"{flag('sheet', next(iter(files)))}."
        )
    return chosen


def stimulus_names(folder: Path, stimuli: pd.Series) -> pd.Series:
    """The name of each stimulus, from the archive's other files. It keeps its code without one."""
    cids = _lookup(folder, "stimuli", "stimulus", "cid")
    by_cid = _lookup(folder, "molecules", "cid", "name")
    given = _lookup(folder, "stimuli", "stimulus", "name")
    names = {
        code: given.get(code) or by_cid.get(cids.get(code, code).removesuffix(".0")) or code
        for code in stimuli.unique()
    }
    # Two dilutions of one molecule must not look like one stimulus.
    shared = pd.Series(names).duplicated(keep=False)
    return stimuli.map({c: f"{name} ({c})" if shared[c] else name for c, name in names.items()})


def _files(folder: Path) -> dict[str, Path]:
    found = sorted(folder.iterdir())
    return {path.stem.lower(): path for path in found if path.suffix.lower() == ".csv"}


def _lookup(folder: Path, stem: str, by: str, wanted: str) -> dict[str, str]:
    path = _files(folder).get(stem)
    if path is None:
        return {}
    try:
        cells = read_table(path).cells.rename(columns=key)
    except InputError:
        return {}  # Names are a convenience: the ratings do not depend on these files.
    if by not in cells or wanted not in cells:
        return {}
    return dict(zip(cleaned(cells[by]), cleaned(cells[wanted]), strict=True))
