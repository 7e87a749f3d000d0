"""A chapter's parameters, read from its ``parameters`` cell and checked before anything runs.

Each line of the cell is ``name = default  # What it is. {word, word} [low..high]``. Braces list
the words allowed and brackets give the range of numbers, which must be whole if both ends are
written as whole numbers. For a list these hold for each item. ``None`` is allowed where it is the
default or is listed in braces.
"""

import ast
import io
import re
import tokenize
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from odorspace.datasets.registry import NAMES
from odorspace.errors import InputError, suggestion
from odorspace.publishing.sources import NOTEBOOKS

_CELL = re.compile(r'^# %% tags=\["parameters"\]\n(.*?)(?=^# %%|\Z)', re.MULTILINE | re.DOTALL)
_WORDS = re.compile(r"\{(.*?)\}")
_RANGE = re.compile(r"\[(-?[\d.]+?)\.\.(-?[\d.]+)\]")


@dataclass(frozen=True)
class Parameter:
    """One choice that a reader can vary."""

    name: str
    default: Any
    help: str

    @property
    def meaning(self) -> str:
        return _RANGE.sub("", _WORDS.sub("", self.help)).strip()

    @property
    def words(self) -> list[str]:
        found = _WORDS.search(self.help)
        return [word.strip() for word in found[1].split(",")] if found else []

    @property
    def bounds(self) -> tuple[float, float] | None:
        found = _RANGE.search(self.help)
        return (ast.literal_eval(found[1]), ast.literal_eval(found[2])) if found else None

    @property
    def whole(self) -> bool:
        return self.bounds is not None and all(isinstance(end, int) for end in self.bounds)

    def expected(self) -> str:
        """The allowed values, in words."""
        options = list(self.words)
        if self.bounds:
            kind = "a whole number" if self.whole else "a number"
            options.append(f"{kind} from {self.bounds[0]} to {self.bounds[1]}")
        wanted = " or ".join(options) or ("true or false" if self._is_flag else "text")
        return f"a list, each item {wanted}" if isinstance(self.default, list) else wanted

    @property
    def _is_flag(self) -> bool:
        return isinstance(self.default, bool)

    def checked(self, value: Any) -> Any:
        """The value in its proper type. Text, as typed on a command line, is converted."""
        if not isinstance(self.default, list):
            return self._item(value)
        if isinstance(value, str):
            value = [item.strip(" '\"") for item in value.strip("[]").split(",") if item.strip()]
        items = value if isinstance(value, list) else [value]
        if self.default and not items:
            raise InputError(f"{self.name} must not be an empty list.")
        return [self._item(item) for item in items]

    def _item(self, value: Any) -> Any:
        text = str(value)
        if text.lower() in ("none", "null") and (self.default is None or "None" in self.words):
            return None
        if text in self.words:
            return text
        if self._is_flag:
            if text.lower() in ("true", "false"):
                return text.lower() == "true"
        elif self.bounds:
            if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", text, re.IGNORECASE):
                number = float(text)
                inside = self.bounds[0] <= number <= self.bounds[1]
                if inside and (number.is_integer() or not self.whole):
                    return int(number) if self.whole else number
        elif not self.words and value is not None:
            return text if isinstance(value, int | float) else value
        raise InputError(f"{self.name} must be {self.expected()}, not {value!r}.")


def declared(source: Path) -> dict[str, Parameter]:
    """The parameters of a chapter, by name."""
    cell = _CELL.search(source.read_text(encoding="utf-8"))
    code = cell[1] if cell else ""
    tokens = tokenize.generate_tokens(io.StringIO(code).readline)
    comments = {t.start[0]: t.string.lstrip("# ") for t in tokens if t.type == tokenize.COMMENT}
    found = {}
    for statement in ast.parse(code).body:
        if isinstance(statement, ast.Assign):
            # A formatter may wrap a statement, and leave its comment on any of the lines.
            lines = range(statement.lineno, (statement.end_lineno or 0) + 1)
            comment = " ".join(comments[line] for line in lines if line in comments)
            name = ast.unparse(statement.targets[0])
            found[name] = Parameter(name, ast.literal_eval(statement.value), comment)
    return found


def resolve(source: Path, given: Mapping[str, Any], preset: str = "paper") -> dict[str, Any]:
    """Every parameter's value: its default, then the preset's, then the one given."""
    known = declared(source)
    for name in given:
        if name not in known:
            raise InputError(f"{source.stem} has no parameter {name!r}. {suggestion(name, known)}")
    chosen = {**load_preset(preset), **given}
    return {
        name: parameter.checked(chosen.get(name, parameter.default))
        for name, parameter in known.items()
    }


def load_preset(preset: str) -> dict[str, Any]:
    """A parameter set from ``notebooks/parameters``. Each chapter takes the names that it has."""
    if preset not in ("paper", "quick"):
        raise InputError(f"There is no preset {preset!r}. Choose paper or quick.")
    values: dict[str, Any] = yaml.safe_load(
        (NOTEBOOKS / "parameters" / f"{preset}.yml").read_text(encoding="utf-8")
    )
    return values


def datasets_needed(source: Path, values: Mapping[str, Any]) -> list[str]:
    """The published datasets that a chapter loads by name, or through its parameters."""
    names = set(re.findall(r"\bload_(\w+)\(", source.read_text(encoding="utf-8")))
    for key in ("dataset", "datasets"):
        value = values.get(key, [])
        names.update(value if isinstance(value, list) else [value])
    return [name for name in NAMES if name in names]
