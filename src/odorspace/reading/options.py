"""What the reader was told about a table, and how a message spells those options."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from odorspace.reading.names import key


@dataclass(frozen=True)
class Options:
    """The arguments of :func:`~odorspace.read_panel`, with every list as a tuple of text."""

    stimulus: tuple[str, ...]
    subject: tuple[str, ...]
    replicate: tuple[str, ...]
    ignore: tuple[str, ...]
    ignore_row: tuple[str, ...]
    keep: tuple[str, ...]
    missing: tuple[str, ...]
    long: tuple[str, ...]
    words: tuple[str, ...]
    descriptors: tuple[str, ...]
    sheet: str | None
    decimal: str | None
    descriptors_in_rows: bool
    blanks_are_zero: bool

    @property
    def header_names(self) -> tuple[str, ...]:
        """Names that the header row must hold, by which it is told from a title."""
        return () if self.descriptors_in_rows else (*self.stimulus, *self.subject)

    def keeps(self, name: str) -> bool:
        """Whether the user has vouched for this column or row."""
        return key(name) in map(key, self.keep)


def as_tuple(given: object) -> tuple[str, ...]:
    """None, one name or several, as a tuple of text."""
    if given is None:
        return ()
    many = isinstance(given, Iterable) and not isinstance(given, str)
    return tuple(map(str, given)) if many else (str(given),)  # type: ignore[call-overload]


def flag(option: str, *values: object) -> str:
    """An option as it is typed in a shell, once for each value.

    >>> print(flag("ignore", "NR", "Serving order"), flag("missing", -99))
    --ignore NR --ignore 'Serving order' --missing=-99
    """
    texts = map(str, values)
    return " ".join(f"--{option}{'=' if t.startswith('-') else ' '}{shlex.quote(t)}" for t in texts)
