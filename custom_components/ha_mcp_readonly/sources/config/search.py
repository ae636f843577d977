"""Finds text in the configuration. Only what remains after redaction can match."""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from ...answers.records import Bare, Group
from ...answers.text import plain
from ..home import Home, Runtime
from .definition import Definition
from .shown import shown_config
from .tree import KeyPath, Place, children, format_path, place_at

_BEFORE, _AFTER = 50, 90


@dataclass(frozen=True, slots=True)
class Hit:
    """One line that holds the text."""

    item: Group[str]
    place: Bare[str]
    text: Bare[str]


def _texts(_runtime: Runtime) -> WeakKeyDictionary[Definition, str]:
    """Each definition's folded text, unredacted, which rules most of them out at little cost."""
    return WeakKeyDictionary()


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def _lines(node: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    """Yield a tree as `key: value` lines. A macro file is its own lines, by number."""
    if isinstance(node, str) and not path:
        yield from (((number,), line) for number, line in enumerate(node.split("\n"), 1))
        return
    for key, value in children(node):
        prefix = f"{key}: " if isinstance(node, Mapping) else ""
        if isinstance(value, Mapping | list | tuple):
            if prefix:
                yield (*path, key), prefix.rstrip()
            yield from _lines(value, (*path, key))
        else:
            yield (*path, key), prefix + " ".join(plain(value).split())


async def async_search(home: Home, query: str, definitions: list[Definition]) -> list[Hit]:
    """Return the lines of these definitions that hold `query`, in any letter case."""
    texts, wanted = home.runtime.shared(_texts), _fold(" ".join(query.split()))

    def may_hold(definition: Definition) -> bool:
        if (text := texts.get(definition)) is None:
            lines = (line for _, line in _lines(definition.written))
            text = texts[definition] = _fold("\n".join((definition.label, *lines)))
        return wanted in text

    def search() -> list[Hit]:
        return [hit for one in definitions if may_hold(one) for hit in _hits(home, one, wanted)]

    return await home.hass.async_add_executor_job(search)


def _hits(home: Home, definition: Definition, wanted: str) -> list[Hit]:
    label = home.safe_text(definition.label)
    hits = [
        Hit(label, home.safe_text(_where(definition, path)), _around(line, at, len(wanted)))
        for path, line in _lines(shown_config(home, definition))
        if (at := _fold(line).find(wanted)) >= 0
    ]
    own_id = label.partition(":")[2] or label.partition(".")[2]
    if not hits and (wanted == label or wanted in _fold(own_id)):
        return [Hit(label, str(definition.place or "made in the UI"), "(its id)")]
    return hits


def _where(definition: Definition, path: KeyPath) -> str:
    if definition.place is None:
        return format_path(path)
    if isinstance(definition.written, str):
        return str(Place(definition.place.file, definition.place.line or int(path[0])))
    if definition.outdated:
        return f"{definition.place} {format_path(path)}"
    return str(place_at(definition.written, path) or definition.place)


def _around(line: str, at: int, length: int) -> str:
    start, end = max(0, at - _BEFORE), at + length + _AFTER
    return ("…" if start else "") + line[start:end].strip() + ("…" if end < len(line) else "")
