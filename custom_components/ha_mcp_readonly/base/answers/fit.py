"""Keeps answers within their size limit, and counts whatever that cuts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import replace
from itertools import islice
from typing import Any

from .records import Code, Echo, Image, Page, field_values, is_record

DEFAULT_CHARACTERS = 12_000
MAX_CHARACTERS = 60_000

_LONGEST_TEXT = 2_000
_NOTES_SHOWN = 3
_SAMPLE = 60
# How far down to look for long lists: before rendering, and once that was too large.
_SHALLOW, _DEEP = 3, 50


#: The redactor of the call under way. Half a credential would no longer be recognised.
BEFORE_CUT: ContextVar[Callable[[str], str] | None] = ContextVar("before_cut", default=None)
# More than any credential that is written on one line.
_PAST_THE_CUT = 4_096


def clip(text: str, length: int) -> str:
    """Redact and shorten text that is too long, saying how much is gone."""
    if len(text) > length and not isinstance(text, Echo) and (redact := BEFORE_CUT.get()):
        end = length + _PAST_THE_CUT
        head = redact(text[:end])
        return _cut(head, length, unread=len(text[end:]))
    return Echo(_cut(text, length)) if isinstance(text, Echo) else _cut(text, length)


def _cut(text: str, length: int, unread: int = 0) -> str:
    gone = len(text[length:]) + unread
    return f"{text[:length]}…(+{gone} characters)" if gone else text


def fit[T](answer: object, budget: int, render: Callable[[object, list[str]], tuple[T, int]]) -> T:
    """Shorten an answer's longest lists until it is within `budget` characters.

    `render` takes the answer and notes on what was cut, and returns its output and size.
    """

    def attempt(rows: int) -> tuple[T, int]:
        trimmer = _Trimmer(rows)
        trimmed = trimmer.trim(answer, "")
        return render(trimmed, trimmer.notes())

    # Rendering far more than can be sent would hold the event loop, so a sample goes first.
    # Only a caller who asks for more than the default can get that many rows.
    rows = _longest_list(answer, _SHALLOW) if budget > DEFAULT_CHARACTERS else 0
    fitting = _SAMPLE * budget // attempt(_SAMPLE)[1] if rows > 2 * _SAMPLE else rows
    if fitting * 1.5 >= rows:
        output, size = render(answer, [])
        if size <= budget:
            return output
        fitting = _longest_list(answer, _DEEP)
    rows = max(1, fitting)
    while True:
        output, size = attempt(rows)
        if size <= budget or rows == 1:
            return output
        rows = max(1, int(rows * 0.95 * budget / size))


def _longest_list(value: Any, depth: int) -> int:
    """Count the rows, lines or keys of the longest part within so many levels."""
    if isinstance(value, Code):
        return value.text.count("\n") + 1
    parts: Iterable[Any]
    if isinstance(value, dict | list | tuple):
        length, parts = len(value), value.values() if isinstance(value, dict) else value
    elif is_record(value):
        length, parts = 0, field_values(value).values()
    else:
        return 0
    return max([length, *(_longest_list(part, depth - 1) for part in parts if depth > 1)])


class _Trimmer:
    """Copies an answer with every list cut to the same number of rows."""

    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._left_out: dict[str, int] = {}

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
            case str():
                return _cut(value, _LONGEST_TEXT)
            case int() | float() | None:
                return value
            case Page():
                return replace(value, items=self._first(value.items, name))
            case Code():
                lines = value.lines
                text = "\n".join(self._first(lines.items, name))
                return replace(value, text=text, total_lines=lines.total)
            case list() | tuple():
                self._count(name, len(value))
                return self._first(value, name)
            case Image():
                return value
            case _ if is_record(value):
                parts = field_values(value).items()
                return replace(value, **{key: self.trim(part, key) for key, part in parts})
            case Mapping():
                self._count(name, len(value))
                kept = islice(value.items(), self._rows)
                return {self.trim(key, name): self.trim(item, name) for key, item in kept}
        return value

    def _first(self, items: Sequence[Any], name: str) -> list[Any]:
        return [self.trim(item, name) for item in items[: self._rows]]

    def _count(self, name: str, length: int) -> None:
        if length > self._rows:
            self._left_out[name] = self._left_out.get(name, 0) + length - self._rows
