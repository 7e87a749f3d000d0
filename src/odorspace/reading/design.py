"""Who smelled what: the stimulus, subject and replicate of each row."""

from dataclasses import dataclass, field

import pandas as pd

from odorspace.errors import InputError
from odorspace.reading import names
from odorspace.reading.options import Options, flag
from odorspace.reading.table import ROW_NAMES, Table


@dataclass
class Design:
    """The columns that play each role, and what was done to the table on the way."""

    columns: dict[str, list[str]]
    left_out: dict[str, str] = field(default_factory=dict)
    rows_left_out: dict[int, str] = field(default_factory=dict)
    respelt: dict[str, str] = field(default_factory=dict)

    def free(self, table: Table) -> list[str]:
        """The columns that have no role yet and have not been left out."""
        taken = {*self.left_out, *(name for group in self.columns.values() for name in group)}
        return [column for column in table.cells if column not in taken]

    def labels(self, table: Table) -> pd.DataFrame:
        """Each row's stimulus, subject and replicate. A stimulus of several columns is joined."""
        found = {}
        for role, columns in self.columns.items():
            first, *others = (self._one_spelling(names.cleaned(table.cells[c])) for c in columns)
            for other in others:
                first = (
                    first + ((first != "") & (other != "")).map({True: " / ", False: ""}) + other
                )
            found[role] = first
        return pd.DataFrame(found)

    def _one_spelling(self, labels: pd.Series) -> pd.Series:
        """Merge spellings of one name, unless their case is what tells them apart."""
        if any(word in str(labels.name).lower() for word in ("smiles", "inchi")):
            return labels
        changes = names.respellings(labels)
        merged = labels.map(lambda name: changes.get(name, name)) if changes else labels
        # Codes "A" and "a" that are each as frequent as every other code are two stimuli.
        if labels.value_counts().nunique() == 1 < merged.value_counts().nunique():
            return labels
        self.respelt.update(changes)
        return merged


def with_replicates(labels: pd.DataFrame) -> pd.DataFrame:
    """Rows that share a stimulus and subject are replicates, numbered in their order."""
    if "replicate" in labels or not labels.duplicated().any():
        return labels
    return labels.assign(replicate=(labels.groupby(list(labels)).cumcount() + 1).astype(str))


def named_design(table: Table, options: Options) -> Design:
    """The roles that the options give."""
    columns = {
        role: list(dict.fromkeys(table.column(name, role) for name in getattr(options, role)))
        for role in ("stimulus", "subject", "replicate")
        if getattr(options, role)
    }
    ignored = [column for column in map(table.find, options.ignore) if column]
    used = [column for group in columns.values() for column in group]
    for column in used:
        if used.count(column) + (column in ignored) > 1:
            raise InputError(f"The column {column!r} is given two roles. Name it in one option.")
    return Design(columns, left_out=dict.fromkeys(ignored, "ignored on request"))


def find_stimulus(table: Table, design: Design, text: list[str]) -> str:
    """The column that names the stimulus, when the table leaves no doubt."""
    free = design.free(table)
    if table.row_word == "column" and table.cells.columns[0] in free:
        return str(table.cells.columns[0])
    text = [column for column in text if names.role(column) not in ("subject", "replicate")]
    headed = [column for column in free if names.role(column) == "stimulus"]
    for choices in (
        [column for column in free if names.key(column) == "stimulus"],
        [column for column in text if column == ROW_NAMES],
        list(dict.fromkeys(headed + text)),
    ):
        if len(choices) == 1:
            return choices[0]
    example = flag("stimulus", (headed + text + free + ["COLUMN"])[0])
    raise InputError(
        f"Say which column names the stimulus, as in {example}. "
        f"The table has {names.some(table.cells.columns)}."
    )


def require_no_hidden_subject(table: Table, design: Design, columns: list[str]) -> None:
    """Tests must know of repeated measures, so a column of assessors is never passed over."""
    if "subject" in design.columns:
        return
    for column in columns:
        if names.role(column) == "subject" and table.cells[column].nunique() > 1:
            raise InputError(
                f"The column {column!r} seems to name the subjects. Add {flag('subject', column)}, "
                f"or {flag('ignore', column)} if it does not."
            )


def separating(table: Table, keys: pd.DataFrame, columns: list[str]) -> str | None:
    """The column, if any, whose few values are just what tells apart rows with equal keys."""
    groups = keys.groupby(list(keys), sort=False).ngroup()
    most = groups.value_counts().max()
    for column in columns if most > 1 else ():
        levels = names.cleaned(table.cells.loc[keys.index, column])
        distinct = not pd.DataFrame({"group": groups, "level": levels}).duplicated().any()
        if distinct and levels.nunique() <= most < len(keys):
            return column
    return None


def adopt_replicate(table: Table, design: Design, column: str) -> None:
    """Take a column that separates repeated rows as the replicate, if its heading agrees."""
    if "replicate" in design.columns or names.role(column) != "replicate":
        other = "replicate" if "subject" in design.columns else "subject"
        raise InputError(
            f"Some rows differ only in the column {column!r}. Add {flag('stimulus', column)} if "
            f"it is part of the stimulus, {flag(other, column)} if it names the {other}s, or "
            f"{flag('ignore', column)} to treat those rows as replicates."
        )
    design.columns["replicate"] = [column]


def drop_requested_rows(table: Table, design: Design, requests: tuple[str, ...]) -> None:
    """Leave out rows given as ``row:NUMBER``, or by a stimulus or subject that they name."""
    if not requests:
        return
    columns = [c for role in ("stimulus", "subject") for c in design.columns.get(role, [])]
    labels = [names.cleaned(table.cells[column]) for column in columns]
    if len(design.columns.get("stimulus", [])) > 1:
        labels.append(design.labels(table)["stimulus"])
    keys = pd.DataFrame({n: label.map(names.key) for n, label in enumerate(labels)})
    keys["number"] = pd.Series([f"row:{n}" for n in table.cells.index], index=table.cells.index)
    for request in requests:
        rows = keys.index[(keys == names.key(request)).any(axis=1)]
        if rows.empty:
            raise InputError(f"No row is named {request!r} (given as --ignore-row).")
        design.rows_left_out.update(dict.fromkeys(rows, "ignored on request"))
    table.cells = table.cells.drop(index=list(design.rows_left_out))
    table.short_rows = [row for row in table.short_rows if row not in design.rows_left_out]
