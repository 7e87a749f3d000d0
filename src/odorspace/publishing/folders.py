"""Output folders that never lose a user's files and are never left half written."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from odorspace.errors import InputError


def _refuse_taken(folder: Path, names: Iterable[str], remedy: str) -> None:
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, not a folder. Choose another --out.")
    taken = [name for name in names if (folder / name).exists()]
    if taken:
        raise InputError(f"{folder / taken[0]} exists already. {remedy}")


@contextmanager
def staged(folder: Path, names: Iterable[str] = (), *, overwrite: bool = False) -> Iterator[Path]:
    """A scratch folder whose contents move into ``folder`` only if the block succeeds.

    ``names`` are files that will be written, so that a clash is refused before the work is done.
    With ``overwrite``, files of the same name are replaced; no others are ever touched.
    """
    remedy = "Choose another --out, or pass --overwrite to replace it."
    _refuse_taken(folder, () if overwrite else names, remedy)
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    with tempfile.TemporaryDirectory(prefix=".odorspace-", dir=nearest) as temporary:
        scratch = Path(temporary).absolute() / "new"
        scratch.mkdir()
        yield scratch
        written = sorted(scratch.iterdir())
        _refuse_taken(folder, () if overwrite else (path.name for path in written), remedy)
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            scratch.rename(folder)
            return
        for path in written:
            if path.is_dir() and (folder / path.name).exists():
                (folder / path.name).rename(scratch.with_name(f"old-{path.name}"))
            path.replace(folder / path.name)


@contextmanager
def workplace(folder: Path, job: str, names: Iterable[str]) -> Iterator[None]:
    """Hold a folder that a resumable job rewrites, unless ``names`` there are someone else's."""
    marker = folder / f".odorspace-{job}"
    if not marker.exists():
        _refuse_taken(folder, names, f"This {job} did not write it. Choose another --out.")
        folder.mkdir(parents=True, exist_ok=True)
        marker.touch()
    lock = FileLock(folder / ".odorspace.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another {job} is writing to {folder}. Wait for it to end.") from None
    try:
        yield
    finally:
        lock.release()


def write_whole(path: Path, text: str) -> None:
    """Write a file so that an interruption leaves the old one, never part of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.part")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)
