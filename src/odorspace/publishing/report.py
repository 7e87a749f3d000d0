"""The chapter on a reader's own panel: where its table comes from, and where its results go."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from odorspace.datasets.example import make_example_panel
from odorspace.errors import TooSmallError
from odorspace.models.mds import HyperbolicMDS
from odorspace.models.newcomers import coordinates
from odorspace.models.storage import save_map
from odorspace.panel import Panel
from odorspace.publishing import markup
from odorspace.publishing.analyze import JOB, MAP_FILE
from odorspace.publishing.chapter import Chapter
from odorspace.publishing.reading_notes import reading_summary
from odorspace.stats.categories import Categories
from odorspace.stats.entropy import panel_entropy
from odorspace.stats.overview import row_names, stimulus_means

SCHEMES = {
    "within-subject": "Stimuli change places only within a subject, and replicates move together",
    "odorant-block": "All the rows of a stimulus move together",
    "free": "Nothing was measured twice, so rows are permuted freely",
}


def signed(r: float) -> str:
    """A correlation for a sentence."""
    return markup.true_minus(f"{r:z.2f}")


def p_phrase(p: float) -> str:
    """A p-value for a sentence.

    >>> p_phrase(0.0005), p_phrase(0.25)
    ('p < 0.001', 'p = 0.250')
    """
    return f"p = {markup.p_text(p)}".replace("= <", "<")


class Report:
    """Collects the results of the chapter.

    Under :func:`~odorspace.publishing.analyze.analyze` it has the user's panel, and writes the
    results as files. Anywhere else it has the synthetic example, and writes nothing.
    """

    def __init__(self, chapter: Chapter) -> None:
        self._chapter = chapter
        self._job = Path(os.environ[JOB]) if JOB in os.environ else None
        # The pickle is this run's own, in a folder that only this user can open.
        self.panel: Panel = (
            pd.read_pickle(self._job / "panel") if self._job else make_example_panel()
        )
        self.summary: dict[str, Any] = {**reading_summary(self.panel), "skipped": {}}
        self.tables: dict[str, pd.DataFrame] = {}

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        """A part of the report. If the table does not allow it, it says so and the rest runs."""
        try:
            yield
        except TooSmallError as error:
            self.summary["skipped"][name] = str(error)
            self._chapter.say(f"*Not computed.* {markup.escape(error)}")

    def record(self, **values: float | str) -> None:
        """Glue headline results, which are also the fields of ``summary.json``."""
        self._chapter.glue(tolerance=0.0, **values)
        self.summary |= values

    def sampled(self, n_rows: int) -> str:
        """A sentence that owns up to a sample, or nothing if every row was used."""
        total = len(self.panel)
        return f" This uses a random sample of {n_rows:,} of the {total:,} profiles." * (
            n_rows < total
        )

    def write(self, disk: HyperbolicMDS, categories: Categories) -> None:
        """Write the tables, the summary and the map, if this run has a folder for them."""
        if self._job is None:
            return
        panel, folder = self.panel, self._job / "results"
        category = pd.array(categories.labels + 1, dtype="Int64")
        category[category == 0] = pd.NA
        tables = {
            "coordinates": coordinates(panel, disk.embedding_).assign(
                entropy=panel_entropy(panel), category=category
            ),
            "stimuli": coordinates(*stimulus_means(panel, disk.embedding_)),
            "basis": categories.basis.T.rename_axis("descriptor").reset_index(),
            "weights": pd.concat([panel.design, categories.weights], axis=1),
            **{name: table.reset_index() for name, table in self.tables.items()},
        }
        for name, table in tables.items():
            (folder / f"{name}.csv").write_text(markup.to_csv(table), encoding="utf-8")
        summary = {
            **self.summary,
            "parameters": self._chapter.parameters,
            "odorspace": version("odorspace"),
        }
        text = json.dumps(summary, indent=2, allow_nan=False, default=lambda number: number.item())
        (folder / "summary.json").write_text(text + "\n", encoding="utf-8")
        save_map(disk, folder / MAP_FILE, list(row_names(panel)))
