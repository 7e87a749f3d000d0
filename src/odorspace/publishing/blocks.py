"""An executed notebook as the sequence of things that a reader sees, for any kind of page."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from odorspace.publishing import markup, parameters, results
from odorspace.publishing.execute import Notebook
from odorspace.publishing.sources import NOTEBOOKS

_WARNING = re.compile(r"^\S.*?:\d+: \w*Warning: (.*)$", re.MULTILINE)


class Block(NamedTuple):
    """``kind`` is prose, code, parameters, figure, table, embed, warning or printed."""

    kind: str
    text: str
    about: dict[str, Any]


def blocks(notebook: Notebook) -> Iterator[Block]:
    """What to show. Code cells with nothing shown between them become one block."""
    code: list[str] = []
    for cell in notebook["cells"]:
        tags, shown = cell["metadata"].get("tags", []), []
        if cell["cell_type"] == "markdown":
            shown = [Block("prose", cell["source"], {})]
        elif "parameters" in tags:
            shown = list(_parameters(notebook))
        elif "injected-parameters" not in tags and cell["source"].strip() != "chapter.finish()":
            code.append(cell["source"])
            shown = [block for output in cell["outputs"] for block in _shown(output)]
        if shown and any(code):
            yield Block("code", "\n\n".join(code), {})
        if shown:
            code = []
        yield from shown
    if any(code):
        yield Block("code", "\n\n".join(code), {})


def _shown(output: results.Output) -> Iterator[Block]:
    about, data = results.label(output), output.get("data", {})
    kind = about.get("kind")
    if kind == "prose":
        yield Block(kind, data["text/markdown"], about)
    elif kind == "figure":
        yield Block(kind, data["image/svg+xml"], about)
    elif kind == "table":
        yield Block(kind, data["text/markdown"], {**about, "csv": data["text/csv"]})
    elif kind == "embed":
        page = re.search(r'srcdoc="([^"]*)"', data.get("text/html", ""))
        yield Block(kind, html.unescape(page[1]) if page else "", about)
    elif output.get("name") == "stderr":
        # A warning is part of the result; the file that raised it and progress bars are not.
        for message in dict.fromkeys(_WARNING.findall(output["text"])):
            yield Block("warning", markup.escape(message), {})
    elif kind is None:
        yield Block("printed", output.get("text") or data.get("text/plain", ""), {})


def _parameters(notebook: Notebook) -> Iterator[Block]:
    for output in results.outputs(notebook):
        about = results.label(output)
        source = NOTEBOOKS / f"{about.get('chapter')}.py"
        if about.get("kind") == "run" and source.is_file():
            known = parameters.declared(source)
            rows = [
                (name, str(value), known[name].meaning, known[name].expected())
                for name, value in output["data"][results.RECORD].items()
                if name in known
            ]
            table = pd.DataFrame(rows, columns=["name", "value", "meaning", "allowed"])
            if rows:
                yield Block("parameters", markup.to_markdown(table, {}), about)
