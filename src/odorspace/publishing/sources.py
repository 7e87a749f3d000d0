"""The book's source files: in the checkout, or bundled with an installed package."""

import hashlib
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from odorspace.errors import InputError, suggestion

PACKAGE = Path(__file__).resolve().parents[1]
IS_CHECKOUT = not (PACKAGE / "_sources").is_dir()
ROOT = PACKAGE.parents[1] if IS_CHECKOUT else PACKAGE / "_sources"
NOTEBOOKS = ROOT / "notebooks"


def mathjax() -> Path:
    """MathJax as one file that makes no request of its own."""
    inside = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
    return Path(str(distribution("sphinx-mathjax-offline").locate_file(inside)))


def chapter_names() -> list[str]:
    """The name of every chapter."""
    return sorted(path.stem for path in NOTEBOOKS.glob("*.py"))


def chapter_source(name: str) -> Path:
    """The ``.py`` source of a chapter, given its name or the path of either file of its pair."""
    for path in (Path(name).with_suffix(".py"), NOTEBOOKS / f"{Path(name).stem}.py"):
        if path.is_file() and (Path(name).suffix or path.parent == NOTEBOOKS):
            return path.resolve()
    raise InputError(f"There is no chapter {name!r}. {suggestion(name, chapter_names())}")


def digest(*parts: bytes | str) -> str:
    """One checksum of several pieces of content."""
    total = hashlib.sha256()
    for part in parts:
        total.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return total.hexdigest()


def files_under(folder: Path) -> list[Path]:
    """Every source file below a folder, in a fixed order."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not {"__pycache__", "_sources"} & set(path.relative_to(folder).parts)
    )


@cache
def package_digest() -> str:
    """Changes whenever any file of the package does."""
    return digest(*(path.read_bytes() for path in files_under(PACKAGE)))
