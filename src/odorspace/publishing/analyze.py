"""A panel goes in and a folder of results comes out; and new odorants go on its saved map."""

import os
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from odorspace.errors import InputError, TooSmallError
from odorspace.panel import Panel
from odorspace.publishing import folders, markup, parameters
from odorspace.publishing.sources import NOTEBOOKS

JOB = "ODORSPACE_JOB"  # Tells the chapter's kernel where the panel is, and where results go.
MAP_FILE = "map.npz"
_ALWAYS = (
    "report.html",
    "summary.json",
    MAP_FILE,
    "coordinates.csv",
    "stimuli.csv",
    "basis.csv",
    "weights.csv",
)
_IF_LARGE_ENOUGH = ("means.csv", "descriptors.csv", "surrogates.csv", "regions.csv", "ranks.csv")


def analyze(
    panel: Panel, out: str | os.PathLike[str], *, overwrite: bool = False, **values: Any
) -> Path:
    """Execute the chapter ``own-panel`` on a panel, and write its report and results.

    Parameters
    ----------
    panel : Panel
    out : path
        A folder, which is touched only once everything has succeeded.
    overwrite : bool
        Whether to replace the results of an earlier analysis there.
    **values
        Parameters of the chapter, such as ``rank`` and ``seed``.

    Returns
    -------
    Path
        The report.
    """
    from odorspace.publishing import execute, page

    source, out = NOTEBOOKS / "own-panel.py", Path(out)
    chosen = parameters.resolve(source, values)
    if not (panel.profiles.nunique() > 1).any():
        raise TooSmallError("The profiles are all the same, so there is nothing to map.")
    if (chosen["rank"] or 0) > min(panel.profiles.shape):
        raise InputError(f"--rank can be at most {min(panel.profiles.shape)} for this table.")
    with folders.staged(out, _ALWAYS + _IF_LARGE_ENOUGH, overwrite=overwrite) as scratch:
        with tempfile.TemporaryDirectory(prefix="job-", dir=scratch) as job:
            pd.to_pickle(panel, Path(job, "panel"))
            Path(job, "results").mkdir()
            notebook = execute.execute(source, chosen, {JOB: job}, progress=True)
            for path in Path(job, "results").iterdir():
                path.rename(scratch / path.name)
        # A table from an earlier analysis must not pass for one of this analysis.
        for name in _IF_LARGE_ENOUGH:
            if (out / name).exists() and not (scratch / name).exists():
                (scratch / name).write_text("not computed\n", encoding="utf-8")
        notebook["cells"][0]["source"] = f"# Report on {markup.escape(panel.name)}"
        folders.write_whole(scratch / "report.html", page.render(notebook, code=False))
    return out / "report.html"


def place(
    saved: Path,
    source: Path,
    out: Path,
    *,
    overwrite: bool = False,
    partial: bool = False,
    any_range: bool = False,
    **reading: Any,
) -> tuple[Path, Panel]:
    """Write the places of a file's rows on a saved map. Returns that table, and what was read."""
    from odorspace.models.newcomers import descriptors_of, place_panel
    from odorspace.models.storage import load_map
    from odorspace.reading import read_panel

    disk = load_map(saved / MAP_FILE if saved.is_dir() else saved)
    panel = read_panel(source, descriptors=descriptors_of(disk), **reading)
    with folders.staged(out, ["placed.csv"], overwrite=overwrite) as scratch:
        placed = place_panel(disk, panel, partial=partial, any_range=any_range)
        folders.write_whole(scratch / "placed.csv", markup.to_csv(placed))
    return out / "placed.csv", panel
