"""The commands for a reader's own panel. Heavy imports wait inside them."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _option(text: str, metavar: str = "COLUMN") -> Any:
    return typer.Option(help=text, metavar=metavar, show_default=False)


Many = list[str] | None
File = Annotated[Path, typer.Argument(help="A CSV, TSV or xlsx file, or a Pyrfume archive folder.")]
Out = Annotated[Path, _option("The folder for the results.", "DIR")]
Stimulus = Annotated[Many, _option("What was smelled. Repeat it to join several columns.")]
Subject = Annotated[str | None, _option("Who smelled it.")]
Replicate = Annotated[str | None, _option("Which replicate a row is.")]
Ignore = Annotated[Many, _option("A column or descriptor to leave out. Repeatable.")]
IgnoreRow = Annotated[
    Many, _option("A stimulus, subject or row:14 to leave out. Repeatable.", "NAME")
]
Keep = Annotated[Many, _option("A doubted column or row to use after all. Repeatable.", "NAME")]
Missing = Annotated[Many, _option("A number or word that means no answer. Repeatable.", "CODE")]
Sheet = Annotated[str | None, _option("A workbook's sheet, or an archive's behavior file.", "NAME")]
Long = Annotated[
    tuple[str, str] | None, _option("The columns of a long table.", "DESCRIPTOR VALUE")
]
Words = Annotated[Many, _option("A column of descriptor words. Repeatable.")]
Decimal = Annotated[str | None, _option("The decimal mark, where 1,234 leaves a doubt.", "MARK")]
InRows = Annotated[bool, typer.Option("--descriptors-in-rows", help="The columns are stimuli.")]
Zeros = Annotated[bool, typer.Option("--blanks-are-zero", help="A blank means: did not apply.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results.")]

_READING = (
    "stimulus", "subject", "replicate", "ignore", "ignore_row", "keep", "missing", "sheet", "long",
    "words", "decimal", "descriptors_in_rows", "blanks_are_zero",
)  # fmt: skip


def _reading(context: typer.Context) -> dict[str, Any]:
    return {name: context.params[name] for name in _READING}


def analyze(
    context: typer.Context,
    file: File,
    out: Out,
    stimulus: Stimulus = None,
    subject: Subject = None,
    replicate: Replicate = None,
    ignore: Ignore = None,
    ignore_row: IgnoreRow = None,
    keep: Keep = None,
    missing: Missing = None,
    sheet: Sheet = None,
    long: Long = None,
    words: Words = None,
    decimal: Decimal = None,
    descriptors_in_rows: InRows = False,
    blanks_are_zero: Zeros = False,
    rank: Annotated[
        int | None, _option("NMF categories. By default, the survey's choice.", "N")
    ] = None,
    permutations: Annotated[int | None, _option("Permutations in each test; 1000.", "N")] = None,
    surrogates: Annotated[int | None, _option("Surrogates of each kind; 200.", "N")] = None,
    seed: Annotated[int | None, _option("Fixes every random choice; 0.", "N")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Map and factorise your own sensory table, and write a report."""
    from odorspace.publishing.analyze import analyze
    from odorspace.reading import read_panel

    panel = read_panel(file, **_reading(context))
    print(_what_was_read(panel), flush=True)
    given = {"rank": rank, "n_permutations": permutations, "n_surrogates": surrogates, "seed": seed}
    values = {name: value for name, value in given.items() if value is not None}
    print(f"The report is at {analyze(panel, out, overwrite=overwrite, **values)}")


def place(
    context: typer.Context,
    map: Annotated[Path, typer.Argument(help="A saved map, or the folder that analyze wrote.")],
    file: File,
    out: Out,
    partial: Annotated[bool, typer.Option("--partial", help="Accept absent descriptors.")] = False,
    any_range: Annotated[
        bool, typer.Option("--any-range", help="Accept an unusual range.")
    ] = False,
    overwrite: Overwrite = False,
    stimulus: Stimulus = None,
    subject: Subject = None,
    replicate: Replicate = None,
    ignore: Ignore = None,
    ignore_row: IgnoreRow = None,
    keep: Keep = None,
    missing: Missing = None,
    sheet: Sheet = None,
    long: Long = None,
    words: Words = None,
    decimal: Decimal = None,
    descriptors_in_rows: InRows = False,
    blanks_are_zero: Zeros = False,
) -> None:
    """Place new odorants on a saved map, which stays fixed."""
    from odorspace.publishing.analyze import place

    accept = {"partial": partial, "any_range": any_range, "overwrite": overwrite}
    path, panel = place(map, file, out, **accept, **_reading(context))
    print(_what_was_read(panel), f"The places are in {path}", sep="\n")


def _what_was_read(panel: Any) -> str:
    from odorspace.reading.names import some

    left_out = panel.notes["left_out"]
    return (
        f"Read {panel.notes['n_rows']:,} rows as {len(panel):,} profiles of "
        f"{panel.design['stimulus'].nunique():,} stimuli, "
        f"on {panel.profiles.shape[1]:,} descriptors."
        + (f" Left out: {some(left_out)}." if left_out else "")
    )
