"""What a notebook uses to show its results, and to check them against its stored run."""

import html
import io
import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import joblib
import numpy as np
import pandas as pd
from filelock import FileLock
from IPython.display import display
from matplotlib.figure import Figure

from odorspace.publishing import markup, parameters, results
from odorspace.publishing.sources import NOTEBOOKS, package_digest

Fitted = TypeVar("Fitted")


class Chapter:
    """The results of one notebook.

    Every method that takes ``tolerance`` records numbers that :meth:`finish` compares with the
    stored run. They must agree within 0.4%, or within ``tolerance`` (absolute) if that is more.
    Declare one only for a result that amplifies rounding differences between processors. Text
    must be equal unless a tolerance is declared, and ``None`` leaves a result uncompared.

    Parameters
    ----------
    name : str
        The notebook's file name without its ending.
    namespace : dict
        The notebook's ``globals()``, from which the values of its parameters are read and checked.
    show : bool
        With False, results only gather in ``outputs``, for a page made without a notebook.
    """

    def __init__(self, name: str, namespace: Mapping[str, Any], *, show: bool = True) -> None:
        self.name, self._is_shown = name, show
        source = NOTEBOOKS / f"{name}.py"
        known = parameters.declared(source) if source.is_file() else {}
        self.parameters = {
            key: known[key].checked(namespace[key]) for key in known if key in namespace
        }
        self.outputs: list[results.Output] = []

    def glue(self, *, tolerance: float | None = 0.0, **values: Any) -> None:
        """Name numbers or words for the prose, which quotes them with the ``glue:text`` role."""
        for name, value in values.items():
            about = {"kind": "glue", "name": name, "tolerance": tolerance}
            scrap = {"name": name, "mime_prefix": "application/papermill.record/"}
            self._show({results.GLUE: repr(_plain(name, value))}, about, scrapbook=scrap)

    def say(self, markdown: str) -> None:
        """Show computed prose. Pass any text from a user's file through ``markup.escape``."""
        self._show({"text/markdown": markdown}, {"kind": "prose"})

    def figure(self, figure: Figure, name: str, caption: str, *, alt: str) -> None:
        """Show a numbered figure, which ``numref`` knows as ``fig-<name>``."""
        drawing = io.StringIO()
        figure.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None})
        about = {"kind": "figure", "name": name, "caption": caption, "alt": alt}
        self._show({"image/svg+xml": drawing.getvalue()}, about)
        self._show({"text/markdown": caption}, {"kind": "caption"})

    def table(
        self,
        table: pd.DataFrame,
        name: str,
        caption: str,
        *,
        digits: int = 2,
        formats: markup.Formats | None = None,
        shown: pd.DataFrame | None = None,
        tolerance: float | Mapping[str, float | None] | None = 0.0,
    ) -> None:
        """Show a numbered table, which ``numref`` knows as ``tab-<name>``.

        A named index becomes columns. ``table`` is what readers download and what is compared;
        ``shown`` replaces it on the page when a denser layout reads better. ``formats`` and
        ``tolerance`` may be given by column.
        """
        page = _flat(table if shown is None else shown)
        data = {
            "text/markdown": markup.to_markdown(page, formats or {}, digits),
            "text/csv": markup.to_csv(_flat(table)),
        }
        self._show({"text/markdown": caption}, {"kind": "caption"})
        self._show(
            data, {"kind": "table", "name": name, "caption": caption, "tolerance": tolerance}
        )

    def embed(self, page: str, name: str, *, title: str, height: int = 720) -> None:
        """Show a self-contained interactive page. It is left out of the stored outputs."""
        frame = (
            f'<iframe title="{html.escape(title)}" srcdoc="{html.escape(page)}" '
            f'style="width:100%;height:{height}px;border:0"></iframe>'
        )
        about = {"kind": "embed", "name": name, "title": title, "height": height}
        self._show({"text/html": frame, "text/plain": title}, about)

    def claim(
        self, id: str, value: float, sd: float | None = None, *, tolerance: float = 0.0
    ) -> None:
        """Give the ledger our value for a published number, or for a qualitative claim."""
        record = {"value": _plain(id, value), "sd": None if sd is None else _plain(id, sd)}
        self._show({results.RECORD: record}, {"kind": "claim", "name": id, "tolerance": tolerance})

    def control(self, pattern: str, outcome: str, *, tolerance: float = 0.0) -> None:
        """Give the ledger a control's outcome for the claims whose ids match ``pattern``."""
        about = {"kind": "control", "name": pattern, "tolerance": tolerance}
        self._show({results.RECORD: {"outcome": outcome}}, about)

    def cached(self, function: Callable[..., Fitted], *args: Any, **kwargs: Any) -> Fitted:
        """Call a package function, sharing its result with the other chapters of the same build."""
        folder = os.environ.get("ODORSPACE_FITS")
        if not folder:
            return function(*args, **kwargs)
        called = (package_digest(), function.__module__, function.__qualname__)
        given = [_hashable(value) for value in (*args, *kwargs.values())]
        path = Path(folder) / joblib.hash((called, list(kwargs), given))
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                joblib.dump(function(*args, **kwargs), path.with_suffix(".part"))
                path.with_suffix(".part").replace(path)
        result: Fitted = joblib.load(path)
        return result

    def finish(self) -> None:
        """Compare every recorded result with the stored run, and print the verdict for nbval."""
        about = {"kind": "run", "name": "parameters", "chapter": self.name}
        self._show({results.RECORD: self.parameters}, about)
        path = NOTEBOOKS / f"{self.name}.ipynb"
        if os.environ.get("ODORSPACE_REFRESH"):
            stored = self.outputs  # This run is about to become the stored one.
        else:
            stored = results.outputs_of(path) if path.is_file() else []
        if results.records(stored, "run").get("parameters") != self.parameters:
            print("No stored run has these parameters, so nothing was compared.")
        elif changed := results.differences(stored, self.outputs):
            print(f"{len(changed)} results differ from the stored run:", *changed, sep="\n")
        else:
            print("Every result agrees with the stored run.")

    def _show(self, data: dict[str, Any], about: dict[str, Any], **extra: Any) -> None:
        metadata = {"odorspace": about, **extra}
        self.outputs.append({"data": data, "metadata": metadata})
        if self._is_shown:
            display(data, raw=True, metadata=metadata)


def _plain(name: str, value: Any) -> float | int | str:
    """A number or word as plain Python. A value that is not finite never reaches a page."""
    value = value.item() if isinstance(value, np.generic | np.ndarray) else value
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"The result {name} is {value}.")
    if not isinstance(value, float | int | str):
        raise TypeError(f"The result {name} must be a number or text, not {type(value).__name__}.")
    return float(f"{value:.8g}") if isinstance(value, float) else value


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    return table.reset_index(drop=not any(table.index.names))


def _hashable(value: Any) -> Any:
    """Equal tables must hash alike, however pandas has laid them out in memory."""
    if isinstance(value, pd.DataFrame):
        return list(value.columns), pd.util.hash_pandas_object(value).to_numpy()
    return value
