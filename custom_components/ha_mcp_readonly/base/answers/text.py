"""Turns records into compact text, for MCP, or into Markdown, for the snapshot."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from enum import Enum
from functools import cache
from itertools import pairwise
from typing import Any

from homeassistant.util import dt as dt_util

from ..times import Window, format_duration, format_time
from .json_data import to_json
from .records import (
    Bare,
    Code,
    Flag,
    Group,
    Image,
    JsonOnly,
    Page,
    Suffix,
    Table,
    TextOnly,
    Title,
    is_record,
    layout,
)

_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_BACKTICKS = re.compile("`{3,}")
# Only what could change the meaning is escaped: an underscore inside a word, say, is harmless.
_MARKDOWN_SYNTAX = re.compile(
    r"[`*|]|<(?=[^\s=<])|[(\[](?<=\].)|\\(?![^\W_]|\s)|~(?=~)|_(?<![^\W_]_)"
)
_MARKDOWN_OPENER = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[#>]|[-+](?:[\s-]|$)|\[[^\]]*\]:))")

_SIZED = (str, list, tuple, dict)
_SCALARS: dict[type, Callable[[Any], str]] = {
    str: str,
    int: str,
    bool: json.dumps,
    type(None): json.dumps,
    float: "{:.10g}".format,
    datetime: format_time,
    timedelta: format_duration,
}


def to_text(answer: object) -> str:
    """Render an answer for a model to read."""
    return "\n".join(_Writer(markdown=False).block(answer, 2))


def markdown_lines(answer: object, heading_level: int) -> Iterator[str]:
    """Render an answer as lines of Markdown in which users' text stays text."""
    return _Writer(markdown=True).block(answer, heading_level)


def plain(value: object) -> str:
    """Write one value the way answers show it."""
    if write := _SCALARS.get(type(value)):
        return write(value)
    match value:
        case Enum():
            return plain(value.value)
        case datetime():
            return format_time(value)
        case list() | tuple():
            return ", ".join(map(_nested, value))
        case str():
            return str(value)
        case _ if not is_record(value) and isinstance(value, Mapping):
            return ", ".join(f"{key}={_nested(item)}" for key, item in value.items())
    return str(value)


def _nested(value: object) -> str:
    is_single = type(value) in _SCALARS or is_record(value)
    if not is_single and isinstance(value, list | tuple | Mapping):
        return json.dumps(to_json(value), ensure_ascii=False, separators=(",", ":"))
    return plain(value)


def _has_own_lines(value: object) -> bool:
    """Whether a value is too structured to stand inside one line."""
    if type(value) in _SCALARS:
        return False
    if isinstance(value, list | tuple):
        return is_record(value[0])
    return is_record(value) and not isinstance(value, Window)


@cache
def _field_marked(record_type: Any, wanted: object) -> str | None:
    return next((name for name, marker in layout(record_type) if marker is wanted), None)


def _shown_fields(record: object) -> list[tuple[str, object, Any]]:
    """Return the fields that say something. Zero and false do, unless the field is a flag."""
    return [
        (name, Bare if marker is TextOnly else marker, value)
        for name, marker in layout(type(record))  # type: ignore[arg-type]
        if (value := getattr(record, name)) is not None
        and marker is not JsonOnly
        and (value or (marker is not Flag and not isinstance(value, _SIZED)))
    ]


def _days(rows: Sequence[Any]) -> list[str] | None:
    """Return each row's day, if all begin with a time and headings would be fewer than rows."""
    days = []
    for row in rows:
        if not is_record(row) or _field_marked(type(row), Group):  # type: ignore[arg-type]
            return None
        name, marker = layout(type(row))[0]  # type: ignore[arg-type]
        if marker is not Bare or not isinstance(at := getattr(row, name), datetime):
            return None
        days.append(f"{dt_util.as_local(at):%a %F (UTC%:z)}")
    return days if any(one == other for one, other in pairwise(days)) else None


def _footer(page: Page[Any], noun: str = "") -> str | None:
    shown = len(page.items)
    if not page.total:
        return "None."
    if page.rest is not None:
        return f"{shown} of {page.total}{noun} shown. {page.rest}" if shown < page.total else None
    footer = f"{shown} of {page.total}{noun} shown"
    if page.offset:
        footer += f", from offset {page.offset}"
    if page.next_offset is not None:
        footer += f"; offset={page.next_offset} gives more"
    return f"{footer}."


class _Writer:
    """Writes blocks, rows and their parts, one line at a time."""

    def __init__(self, *, markdown: bool) -> None:
        self._markdown = markdown

    def block(self, record: object, level: int) -> Iterator[str]:
        """Write a record with a line for each field."""
        pending: str | None = None
        for name, marker, value in _shown_fields(record):
            if marker is Suffix and pending is not None:
                pending += f" {self._escaped(value)}"
                continue
            if pending is not None:
                yield self._line(pending)
                pending = None
            if marker is Title:
                yield self._heading(value, level)
                level += 1
            elif _has_own_lines(value):
                yield from self._part(None if marker is Bare else name, value, level)
            elif marker is Bare and isinstance(value, list | tuple):
                yield from (self._line(self._escaped(sentence)) for sentence in value)
            else:
                pending = _labelled(name, marker, self._escaped(value), ": ")
        if pending is not None:
            yield self._line(pending)

    def _part(self, name: str | None, value: Any, level: int) -> Iterator[str]:
        """Write a field that takes lines of its own, under its name if it has one."""
        if isinstance(value, Image):
            return
        if not isinstance(value, Code | Page | Table | list | tuple) and not _is_block(value):
            yield from self._row(value, 0, f"{name}: " if name else "")
            return
        if name and not _is_block(value):
            yield self._heading(name.replace("_", " ").capitalize(), level)
            level += 1
        if isinstance(value, Code):
            yield from self._code(value)
        elif isinstance(value, Table):
            yield from self._table(value)
        elif isinstance(value, Page | list | tuple):
            yield from self._list(value, level, 0)
        else:
            yield from self.block(value, level)

    def _list(self, value: Page[Any] | Sequence[Any], level: int, depth: int) -> Iterator[str]:
        group, items = None, value.items if isinstance(value, Page) else value
        days = None if self._markdown or depth else _days(items)
        for index, item in enumerate(items):
            if days:
                if not index or days[index] != days[index - 1]:
                    yield self._heading(days[index], level)
                yield from self._row(item, depth, is_under_its_day=True)
                continue
            if not is_record(item):
                yield self._line(self._escaped(item), depth)
                continue
            grouped_by = _field_marked(type(item), Group)  # type: ignore[arg-type]
            if grouped_by and not depth and (current := getattr(item, grouped_by)) != group:
                group = current
                yield self._heading(group, level)
            if _is_block(item) and not depth:
                yield from self.block(item, level + (group is not None))
            else:
                yield from self._row(item, depth)
        if isinstance(value, Page) and (footer := _footer(value)):
            yield self._line(footer, depth)

    def _row(
        self, record: object, depth: int, label: str = "", *, is_under_its_day: bool = False
    ) -> Iterator[str]:
        """Write a record on one line, and whatever it nests indented below."""
        cells: list[str] = []
        below: list[tuple[str | None, Any]] = []
        for name, marker, value in _shown_fields(record):
            if marker is Group:
                continue
            if _has_own_lines(value):
                below.append((None if marker is Bare else name, value))
            elif is_under_its_day and not cells:
                cells.append(f"{dt_util.as_local(value):%T}")
            elif marker is Suffix and cells:
                cells[-1] += f" {self._cell(value)}"
            else:
                cells.append(_labelled(name, marker, self._cell(value), "="))
        yield self._line(label + " | ".join(cells), depth)
        for label_below, value in below:
            yield from self._below(label_below, value, depth + 1)

    def _below(self, name: str | None, value: Any, depth: int) -> Iterator[str]:
        if isinstance(value, Code):
            yield from self._code(value)
        elif isinstance(value, Page | list | tuple):
            if name:
                yield self._line(f"{name}:", depth)
            yield from self._list(value, 0, depth + bool(name))
        else:
            yield from self._row(value, depth, f"{name}: " if name else "")

    def _table(self, table: Table) -> Iterator[str]:
        def cell(value: object) -> str:
            if not is_record(value):
                return "-" if value is None else self._cell(value)
            return ", ".join(self._cell(part) for _, _, part in _shown_fields(value))

        yield self._line(" | ".join(["period", *map(cell, table.columns)]))
        for row in table.rows.items:
            yield self._line(" | ".join(map(cell, (row.label, *row.cells))))
        if len(table.rows.items) < table.rows.total and (footer := _footer(table.rows)):
            yield self._line(footer)

    def _code(self, code: Code) -> Iterator[str]:
        fence = max(_BACKTICKS.findall(code.text), key=len, default="``") + "`"
        lines = code.lines
        yield fence + code.language
        yield from lines.items
        yield fence
        if len(lines.items) < lines.total and (footer := _footer(lines, " lines")):
            yield self._line(footer)

    def _heading(self, value: object, level: int) -> str:
        return f"{'#' * min(level, 6)} {self._escaped(value)}"

    def _line(self, text: str, depth: int = 0) -> str:
        if self._markdown:
            guarded = _MARKDOWN_OPENER.sub(r"\1\\", text.lstrip(), count=1)
            return f"{'  ' * depth}- {guarded}"
        return "  " * depth + (f"\\{text}" if text.startswith(("#", "```")) else text)

    def _cell(self, value: object) -> str:
        text = self._escaped(value)
        return text if self._markdown else text.replace("|", "\\|")

    def _escaped(self, value: object) -> str:
        text = value if type(value) is str else plain(value)
        if self._markdown:
            text = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)
        return text if text.isprintable() else _LINE_BREAK.sub(r"\\n", text)


def _is_block(value: object) -> bool:
    return is_record(value) and _field_marked(type(value), Title) is not None  # type: ignore[arg-type]


def _labelled(name: str, marker: object, text: str, joiner: str) -> str:
    if marker is None:
        return f"{name}{joiner}{text}"
    return name.replace("_", " ") if marker is Flag else text
