"""Laying out the book's sources for Sphinx, with each chapter's results as numbered MyST."""

import json
import shutil
from pathlib import Path

import yaml

from odorspace.publishing import execute, markup, results
from odorspace.publishing.blocks import Block, blocks
from odorspace.publishing.sources import ROOT, mathjax


def stage(executed: dict[str, Path], provenance: str, preset: str, folder: Path) -> None:
    """Write a complete Jupyter Book source tree into ``folder``."""
    config = yaml.safe_load((ROOT / "_config.yml").read_text(encoding="utf-8"))
    if preset != "paper":
        config["html"]["announcement"] = (
            f"Built with the {preset} preset: numbers are rough, and verdicts carry no weight."
        )
    (folder / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")
    shutil.copyfile(ROOT / "_toc.yml", folder / "_toc.yml")
    shutil.copytree(ROOT / "book", folder / "book", copy_function=shutil.copyfile)
    shutil.copyfile(mathjax(), folder / "book" / "_static" / "mathjax.js")
    (folder / "book" / "provenance.txt").write_text(provenance, encoding="utf-8")
    for part in ("notebooks/results", "extra/explorers"):
        (folder / part).mkdir(parents=True)
    for name, path in executed.items():
        page = _page(execute.read(path), folder)
        (folder / "notebooks" / f"{name}.ipynb").write_text(json.dumps(page), encoding="utf-8")


def _page(notebook: execute.Notebook, folder: Path) -> execute.Notebook:
    cells = []
    for block in blocks(notebook):
        if block.kind == "code":
            cells.append(_code_cell(block.text, "hide-cell", []))
        else:
            cells.append({"cell_type": "markdown", "metadata": {}, "source": _myst(block, folder)})
    if notice := notebook["metadata"].get("odorspace", {}).get("notice"):
        title, _, rest = cells[0]["source"].partition("\n")
        warning = f"```{{admonition}} Shown from stored outputs\n:class: warning\n{notice}\n```"
        cells[0]["source"] = f"{title}\n\n{warning}\n{rest}"
    glue = [o for o in results.outputs(notebook) if results.label(o).get("kind") == "glue"]
    cells.append(_code_cell("", "remove-cell", glue))
    return {**notebook, "cells": cells, "nbformat_minor": 4}


def _code_cell(source: str, tag: str, outputs: list[results.Output]) -> dict:
    cell = {"cell_type": "code", "execution_count": None, "metadata": {"tags": [tag]}}
    return {**cell, "source": source, "outputs": outputs}


def _myst(block: Block, folder: Path) -> str:
    """A block as MyST. A figure, table or explorer is also saved as the file that it links to."""
    kind, text, about = block
    name = about.get("name")

    def save(path: str, content: str) -> None:
        (folder / path).write_text(content, encoding="utf-8")

    if kind == "figure":
        save(f"notebooks/results/{name}.svg", text)
        return (
            f"````{{figure}} results/{name}.svg\n:name: fig-{name}\n"
            f":alt: {json.dumps(about['alt'], ensure_ascii=False)}\n"
            f":width: {markup.natural_width(text)}px\n\n"
            f"{about['caption']} {{download}}`SVG <results/{name}.svg>`\n````"
        )
    if kind == "table":
        save(f"notebooks/results/{name}.csv", about["csv"])
        caption = f"{' '.join(about['caption'].split())} {{download}}`CSV <results/{name}.csv>`"
        return f"::::{{table}} {caption}\n:name: tab-{name}\n:widths: auto\n\n{text}\n::::"
    if kind == "embed" and text:
        save(f"extra/explorers/{name}.html", text)
        address, title = f"../explorers/{name}.html", about["title"].replace('"', "&quot;")
        return (
            f'<iframe class="explorer" title="{title}" src="{address}" loading="lazy" '
            f'style="height:{about["height"]}px"></iframe>\n'
            f'<p class="explorer-link"><a href="{address}">Open on a page of its own</a></p>'
        )
    if kind == "embed":
        return (
            f"*{markup.escape(about['title'])}: this appears when the book is built with its data.*"
        )
    if kind == "parameters":
        command = f"odorspace run {about['chapter']} -p NAME VALUE --out DIR"
        return f"::::{{dropdown}} Parameters\n{text}\n\nRerun with `{command}`.\n::::"
    if kind == "warning":
        return f":::{{warning}}\n{text}\n:::"
    return f"````text\n{text}\n````" if kind == "printed" else text
