"""Errors that the user can mend. The command line prints them as one line, with no traceback."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """A file, table or parameter cannot be used. The message names the cause and the remedy."""


class TooSmallError(InputError):
    """The table is valid, but too small for the analysis that was asked for."""


class DataUnavailableError(InputError):
    """A published dataset can neither be found nor downloaded intact."""


class ChapterError(RuntimeError):
    """A chapter or the book failed for a reason other than its input."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """The nearest known name as a question, or else the list of them."""
    known = list(known)
    close = difflib.get_close_matches(name, known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}."
