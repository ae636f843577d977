"""What answers are made of: dataclasses whose annotations say how each field is shown.

A field with no marker is shown with its name. `None` and empty values are left out of text.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, Self, get_origin

type Bare[T] = T
"""Shown without its name: a cell of a row, or a sentence of a block."""

type Title[T] = T
"""The heading of a record, which makes it a block of lines instead of one row."""

type Group[T] = T
"""A heading over the consecutive rows that share this value."""

type Suffix[T] = T
"""Follows the value before it after a space, as a unit does."""

type Flag[T] = T
"""Shown as its name alone, and only when true."""

type JsonOnly[T] = T
"""Left out of text, where it would cost tokens and add nothing."""

type TextOnly[T] = T
"""Shown bare, and left out of JSON, which has the same figures in fields of their own."""

_MARKERS = (Bare, Title, Group, Suffix, Flag, JsonOnly, TextOnly)


class Echo(str):
    """The caller's own words. Masking a PIN in them would confirm that it was guessed right.

    Never wrap text from the home in this, unless it has been redacted.
    """

    __slots__ = ()


class EchoRecord:
    """A base for a record that is made only of the caller's words and of redacted data."""

    __slots__ = ()


@cache
def layout(record_type: Any) -> tuple[tuple[str, object], ...]:
    """Return each field's name with its marker, or with None."""
    origins = ((field.name, get_origin(field.type)) for field in fields(record_type))
    return tuple((name, origin if origin in _MARKERS else None) for name, origin in origins)


def field_values(record: Any) -> dict[str, Any]:
    """Return a record's fields by name, in their order."""
    return {name: getattr(record, name) for name, _ in layout(record.__class__)}


def is_record(value: object) -> bool:
    """Tell a dataclass instance from a plain value.

    Ask this before asking whether it is a `Mapping`: each new class that is none is noted for good
    by every kind of mapping in the process, in hundreds of objects that the collector must visit.
    """
    return hasattr(type(value), "__dataclass_fields__")


@dataclass(frozen=True, slots=True)
class Page[T]:
    """Part of a longer list, which knows what is left out."""

    items: Sequence[T]
    total: int
    offset: int = 0
    rest: str | None = None
    """How to get what is left out, for a list that `offset` does not page."""

    @classmethod
    def of(cls, items: Sequence[T], limit: int, offset: int = 0) -> Self:
        """Cut the page that the `limit` and `offset` arguments ask for."""
        return cls(items[offset : offset + limit], len(items), offset)

    @classmethod
    def first(cls, items: Sequence[T], count: int, rest: str) -> Self:
        """Keep the first few, with the way to get the others."""
        return cls(items[:count], len(items), rest=rest)

    @property
    def next_offset(self) -> int | None:
        """The `offset` that continues this page, if any does."""
        end = self.offset + len(self.items)
        return end if end < self.total and self.rest is None else None


@dataclass(frozen=True, slots=True)
class TableRow:
    """A row's name and its cells. In text, a cell that is a record shows only its values."""

    label: str
    cells: Sequence[object]


@dataclass(frozen=True, slots=True)
class Table:
    """Rows whose cells are named once, by the columns."""

    columns: Sequence[str]
    rows: Page[TableRow]


@dataclass(frozen=True, slots=True)
class Code:
    """Text that keeps its lines: YAML, a file, a traceback, a diagram."""

    text: str
    language: str = ""
    offset: int = 0
    total_lines: int | None = None
    """Set when `text` is only part of the whole."""
    rest: str | None = "Ask for a smaller part to see the rest."
    """As for a page: None when `offset` pages the lines."""

    @property
    def lines(self) -> Page[str]:
        """The lines, as a page of the whole text."""
        lines = self.text.removesuffix("\n").split("\n") if self.text else []
        return Page(lines, self.total_lines or len(lines), self.offset, self.rest)


@dataclass(frozen=True, slots=True)
class Image:
    """A picture: image content in MCP, base64 in JSON."""

    data: bytes
    mime_type: str
