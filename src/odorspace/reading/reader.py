"""``read_panel``: the steps of reading, in order, and the record of what each one did."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from odorspace.errors import InputError, TooSmallError
from odorspace.panel import Panel
from odorspace.reading import archive, names
from odorspace.reading.design import (
    Design,
    drop_requested_rows,
    find_stimulus,
    named_design,
    with_replicates,
)
from odorspace.reading.layouts import Profiles, arrange
from odorspace.reading.limits import require_within
from odorspace.reading.numbers import Numbers
from odorspace.reading.options import Options, as_tuple, flag
from odorspace.reading.screening import screen
from odorspace.reading.table import ROW_NAMES, Table, frame_table, read_table

Names = str | Sequence[str] | None


def read_panel(
    source: str | os.PathLike[str] | pd.DataFrame,
    stimulus: Names = None,
    *,
    subject: str | None = None,
    replicate: str | None = None,
    ignore: Names = None,
    ignore_row: Names = None,
    keep: Names = None,
    missing: str | float | Sequence[str | float] | None = None,
    sheet: str | None = None,
    long: Sequence[str] | None = None,
    words: Names = None,
    descriptors: Names = None,
    descriptors_in_rows: bool = False,
    decimal: str | None = None,
    blanks_are_zero: bool = False,
) -> Panel:
    """Read a sensory table of ratings, counts or labels.

    Wide tables, long tables and lists of words are told apart by their columns. Whatever could be
    misread raises an error that gives the option to add, spelt as on the command line:
    ``--ignore-row Total`` is ``ignore_row=["Total"]`` here. Names match whatever their case.

    Parameters
    ----------
    source : path or DataFrame
        A CSV, TSV or xlsx file, or the folder of a Pyrfume archive.
    stimulus : str or list of str, optional
        The column or columns that say what was smelled. Needed unless only one could.
    subject, replicate : str, optional
        The columns that say who smelled it, and on which occasion.
    ignore : list of str, optional
        Columns or descriptors to leave out.
    ignore_row : list of str, optional
        Rows to leave out: the name of a stimulus or subject, or ``"row:14"``.
    keep : list of str, optional
        Columns and rows to use although they look like codes, totals or another scale.
    missing : list, optional
        Numbers or words that mean "no answer", besides blanks and ``NA``.
    sheet : str, optional
        The sheet of a workbook, or the ``behavior`` file of an archive.
    long : (str, str), optional
        The columns of descriptor names and of values in a long table.
    words : list of str, optional
        The columns that hold lists of descriptor words.
    descriptors : list of str, optional
        Read only the descriptors among these, and take them on trust.
    descriptors_in_rows : bool
        The table has a row for each descriptor and a column for each stimulus.
    decimal : {".", ","}, optional
        The decimal mark, where ``1,234`` leaves it in doubt.
    blanks_are_zero : bool
        A blank means "did not apply", as in a sheet of ticks. Otherwise it is no answer.

    Returns
    -------
    Panel
        Its ``notes`` say how the table was read, what was left out and why.

    Raises
    ------
    InputError
        If the table cannot be read, is too large, or could be read in more than one way.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({
    ...     "Wine": ["Syrah", "Gamay", "syrah ", "Gamay"],
    ...     "Judge": ["a", "a", "b", "b"],
    ...     "Order": [1, 2, 2, 1],
    ...     "pepper": [7.5, 2.0, 6.0, None],
    ...     "cherry": [3.0, 8.5, 4.5, 7.0],
    ... })
    >>> panel = read_panel(table, stimulus="Wine", subject="Judge", ignore=["Order"])
    >>> panel
    <Panel 'table': 4 observations of 2 stimuli, 2 descriptors>
    >>> panel.notes["n_missing"], panel.notes["respelt"]
    (1, {'syrah': 'Syrah'})
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    if long and (len(as_tuple(long)) != 2 or words):
        raise InputError("--long takes a descriptor column and a value column, and no --words.")
    options = Options(
        stimulus=as_tuple(stimulus),
        subject=as_tuple(subject),
        replicate=as_tuple(replicate),
        ignore=as_tuple(ignore),
        ignore_row=as_tuple(ignore_row),
        keep=as_tuple(keep),
        missing=as_tuple(missing),
        long=as_tuple(long),
        words=as_tuple(words),
        descriptors=as_tuple(descriptors),
        sheet=None if sheet is None else str(sheet),
        decimal=decimal,
        descriptors_in_rows=descriptors_in_rows,
        blanks_are_zero=blanks_are_zero,
    )
    if isinstance(source, pd.DataFrame):
        return _panel(frame_table(source, descriptors_in_rows), options, "table", "a DataFrame")
    path = Path(source).expanduser()
    if not path.is_dir():
        table = read_table(path, options.header_names, options.sheet, descriptors_in_rows)
        return _panel(table, options, path.stem, path.name)
    file, folder = archive.behavior_file(path, options.sheet), path.resolve().name
    table = read_table(file, options.header_names, transpose=descriptors_in_rows)
    panel = _panel(table, options, folder, f"{folder}/{file.name}", is_archive=True)
    panel.design["name"] = archive.stimulus_names(path, panel.design["stimulus"])
    return panel


def _panel(
    table: Table, options: Options, name: str, source: str, is_archive: bool = False
) -> Panel:
    n_rows = len(table.cells)
    design = named_design(table, options)
    if is_archive and (column := table.find("subject")) in design.free(table):
        design.columns.setdefault("subject", [str(column)])
    if "stimulus" not in design.columns:
        text = Numbers(table, design.free(table), options).text
        design.columns = {"stimulus": [find_stimulus(table, design, text)], **design.columns}
    if ROW_NAMES in design.free(table):
        design.left_out[ROW_NAMES] = "the first column has no heading"
    _require_clear_headings(table, design)
    drop_requested_rows(table, design, options.ignore_row)
    asked = [c for c in map(table.find, options.long) if c in design.left_out]
    numbers = Numbers(table, design.free(table) + [str(c) for c in asked], options)
    profiles = arrange(table, design, numbers, options)
    for column in design.free(table):
        if column not in profiles.source_columns:
            kind = "empty" if column in numbers.empty else "text"
            design.left_out[column] = "not needed" if column in numbers.numeric else kind
    profiles, n_missing = _trimmed(table, design, profiles, options)
    screen(table, profiles, options)
    if profiles.values.shape[1] < (1 if options.descriptors else 2):
        raise TooSmallError(
            f"The table needs at least two descriptors, and has {profiles.values.shape[1]}. "
            f"Left out: {names.some(design.left_out) or 'nothing'}. For a long table add --long "
            "DESCRIPTOR VALUE, and for lists of words add --words COLUMN."
        )
    notes = {"source": source, **table.notes, "n_rows": n_rows, "n_missing": n_missing}
    return _assembled(profiles, design, name, notes)


def _require_clear_headings(table: Table, design: Design) -> None:
    free = design.free(table)
    for column, original in table.repeated.items():
        if column in free and table.find(original) not in design.left_out:
            raise InputError(
                f"Two columns are headed {original!r}. Rename one, or add "
                f"{flag('ignore', column)} to leave out the later one."
            )
    numeric = pd.to_numeric(pd.Series(free, dtype=object), errors="coerce")
    if "header_row" in table.notes and len(free) > 1 and numeric.notna().all():
        raise InputError(
            f"The headings {names.some(free, 3)} are numbers. Add a header row that names the "
            "descriptors, or --descriptors-in-rows if the columns are stimuli."
        )


def _trimmed(
    table: Table, design: Design, profiles: Profiles, options: Options
) -> tuple[Profiles, int]:
    """Without ignored or empty descriptors and unrated rows, and how many cells were blank."""
    values = profiles.values
    by_key = {names.key(column): column for column in values}
    for option in ("ignore", "keep"):
        for name in getattr(options, option):
            is_row = name.startswith("row:") or (profiles.labels == name).any(axis=None)
            if names.key(name) not in by_key and not (option == "keep" and is_row):
                table.column(name, option)
    ignored, wanted = set(map(names.key, options.ignore)), set(map(names.key, options.descriptors))
    unused = {}
    for key, column in by_key.items():
        if key in ignored:
            unused[column] = "ignored on request"
        elif wanted and key not in wanted:
            unused[column] = "not needed"
        elif values[column].isna().all() and not wanted:
            unused[column] = "empty"
    design.left_out |= unused
    values = values.drop(columns=list(unused))
    if options.blanks_are_zero:
        named = (profiles.labels != "").all(axis=1)
        values = values.mask(values.isna().mul(named, axis=0), 0.0)
    elif values.isna().any(axis=None) and values.min(axis=None) == values.max(axis=None) == 1:
        raise InputError(
            "Every cell is a tick or blank, and a blank is read as no answer. "
            "Add --blanks-are-zero if it means that the descriptor did not apply."
        )
    rated = values.notna().any(axis=1) | values.columns.empty
    if not rated.any():
        raise InputError("No row of the table holds a rating.")
    require_within(int(rated.sum()), "profiles")
    design.rows_left_out.update(dict.fromkeys(values.index[~rated], "no ratings"))
    trials = rated | (profiles.labels != "").all(axis=1)  # A footnote is not a missed trial.
    n_missing = int(values[trials].isna().to_numpy().sum())
    return profiles._replace(values=values[rated], labels=profiles.labels[rated]), n_missing


def _assembled(profiles: Profiles, design: Design, name: str, notes: dict[str, Any]) -> Panel:
    labels = with_replicates(profiles.labels.astype(str).reset_index(drop=True))
    rows_left_out: dict[str, list[int]] = {}
    for row, reason in sorted(design.rows_left_out.items()):
        rows_left_out.setdefault(reason, []).append(int(row))
    notes |= {
        "layout": profiles.layout,
        "design_columns": design.columns,
        "rating_columns": profiles.source_columns,
        "left_out": design.left_out,
        "rows_left_out": rows_left_out,
        "respelt": design.respelt,
    }
    values = pd.DataFrame(profiles.values.to_numpy(dtype=float), columns=list(profiles.values))
    return Panel(values, labels, name, notes=notes)
