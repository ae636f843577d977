"""Keeps answers within their size limit, and counts whatever that cuts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from .records import Code, Image, Page, is_record, layout

DEFAULT_CHARACTERS = 12_000
MAX_CHARACTERS = 60_000

_LONGEST_TEXT = 2_000
_NOTES_SHOWN = 3


def clip(text: str, length: int) -> str:
    """Shorten text that is already redacted, saying how much is gone."""
    return text if len(text) <= length else f"{text[:length]}…(+{len(text) - length} characters)"


def fit[T](answer: object, budget: int, render: Callable[[object, list[str]], tuple[T, int]]) -> T:
    """Shorten an answer's longest lists until it is within `budget` characters.

    `render` takes the answer and notes on what was cut, and returns its output and size.
    """
    output, size = render(answer, [])
    if size <= budget:
        return output
    trimmer = _Trimmer(MAX_CHARACTERS)
    trimmer.trim(answer, "")
    rows = trimmer.longest_list
    # Cutting texts alone may be enough; if there are none to cut, that attempt is skipped.
    if not trimmer.clipped:
        rows = _fewer(rows, budget, size)
    while True:
        trimmer = _Trimmer(rows)
        trimmed = trimmer.trim(answer, "")
        output, size = render(trimmed, trimmer.notes())
        if size <= budget or rows <= 1:
            return output
        rows = _fewer(rows, budget, size)


def _fewer(rows: int, budget: int, size: int) -> int:
    return max(1, int(rows * 0.95 * budget / size))


class _Trimmer:
    """Copies an answer with every list cut to the same number of rows."""

    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._left_out: dict[str, int] = {}
        self.longest_list = 1
        self.clipped = False

    def notes(self) -> list[str]:
        """Say what was cut from lists that cannot say so themselves."""
        if not self._left_out:
            return []
        cuts = [f"{count} of {name}" for name, count in self._left_out.items()]
        if others := sum(islice(self._left_out.values(), _NOTES_SHOWN, None)):
            cuts[_NOTES_SHOWN:] = [f"{others} others"]
        return [f"Left out for size: {', '.join(cuts)}. Ask for less at once to see them."]

    def trim(self, value: Any, name: str) -> Any:
        """Return the shortened copy of `value`, which stands in the field `name`."""
        match value:
            case str() if len(value) > _LONGEST_TEXT:
                self.clipped = True
                return clip(value, _LONGEST_TEXT)
            case Page():
                return replace(value, items=self._first(value.items, name))
            case Code():
                lines = value.lines
                text = "\n".join(self._first(lines.items, name))
                return replace(value, text=text, total_lines=lines.total)
            case list() | tuple():
                self._count(name, len(value))
                return self._first(value, name)
            case Mapping():
                self._count(name, len(value))
                kept = islice(value.items(), self._rows)
                return {self.trim(key, name): self.trim(item, name) for key, item in kept}
        if is_record(value) and not isinstance(value, Image):
            names = (field for field, _ in layout(type(value)))  # type: ignore[arg-type]
            return replace(value, **{key: self.trim(getattr(value, key), key) for key in names})
        return value

    def _first(self, items: Sequence[Any], name: str) -> list[Any]:
        self.longest_list = max(self.longest_list, len(items))
        return [self.trim(item, name) for item in items[: self._rows]]

    def _count(self, name: str, length: int) -> None:
        self.longest_list = max(self.longest_list, length)
        if length > self._rows:
            self._left_out[name] = self._left_out.get(name, 0) + length - self._rows
