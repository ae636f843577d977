"""The one gate: every value of every answer, error, resource and snapshot is masked here.

It runs before an answer is rendered, so before anything is escaped or cut to size.
"""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from datetime import date, time, timedelta
from enum import Enum
from functools import cache
from types import NoneType
from typing import Any, cast

from ..base.answers.records import Code, Echo, EchoRecord, Image, Page, layout
from ..base.pacing import paced
from .keys import Kind, kind_of
from .plain import Scalar
from .redactor import Redactor

# Text this long, and an answer of this many values, take a few milliseconds.
_LONG_TEXT = 2_000
_MANY_VALUES = 1_500
_VALUES_A_STEP = 100
_DEEPEST = 1_000
_ECHOES = (Echo, EchoRecord)

#: A text or number, what its key says about it, and whether it is the caller's own.
type _Leaf = tuple[str | int | float, Kind, bool]
#: A value, with the name of its field if it is in one, and what its key says about it.
type _Part = tuple[str, Any, Kind]


class Gate:
    """Masks one answer."""

    def __init__(self, redact: Redactor, echo: Redactor, hide: Callable[[str], str]) -> None:
        """`hide` masks hidden entities. It reads the registries, so it stays on the event loop."""
        self._redact, self._echo, self._hide = redact, echo, hide
        self._changed: dict[_Leaf, object] = {}

    async def async_pass[T](self, answer: T) -> T:
        """Return the answer itself if it needs no masking, and otherwise a masked copy."""
        walk = _Walk()
        async for leaf in paced(walk.new_leaves(answer)):
            if leaf is None:
                continue
            value, kind, is_echo = leaf
            redact = (self._echo if is_echo else self._redact).scalar
            shown: Scalar
            if isinstance(value, str) and len(value) > _LONG_TEXT:
                shown = await self._async_hidden(await asyncio.to_thread(redact, value, kind))
            elif isinstance(shown := redact(value, kind), str):
                shown = self._hide(shown)
            if shown != value:
                self._changed[leaf] = shown
        if not self._changed:
            return answer
        if walk.count > _MANY_VALUES:
            return cast("T", await asyncio.to_thread(self._copy, answer, Kind.PLAIN, False))
        return cast("T", self._copy(answer, Kind.PLAIN, False))

    async def _async_hidden(self, text: Scalar) -> str:
        if len(text := str(text)) <= _LONG_TEXT:
            return self._hide(text)
        return "\n".join([self._hide(line) async for line in paced(text.split("\n"))])

    def _copy(self, value: Any, kind: Kind, is_echo: bool) -> Any:
        is_echo = is_echo or isinstance(value, _ECHOES)
        match _form_of(value.__class__):
            case _Form.SCALAR:
                return self._changed.get((value, kind, is_echo), value)
            case _Form.OTHER:
                return self._changed.get((str(value), kind, is_echo), value)
            case _Form.ROWS:
                return [self._copy(item, kind, is_echo) for item in value]
            case _Form.MAPPING:
                copied: dict[Any, Any] = {}
                for key, item in value.items():
                    shown = self._copy(key, Kind.PLAIN, is_echo)
                    while shown in copied:
                        shown = f"{shown} ({len(copied) + 1})"
                    copied[shown] = self._copy(item, _under_key(key, item), is_echo)
                return copied
            case _Form.RECORD:
                record = copy(value)
                for name, part, own in _parts(value):
                    object.__setattr__(record, name, self._copy(part, own, is_echo))
                return record
        return value


_Form = Enum("_Form", "SCALAR ROWS MAPPING RECORD HARMLESS OTHER")


@cache
def _form_of(cls: Any) -> _Form:
    if issubclass(cls, Enum | bool | date | time | timedelta | Image | NoneType):
        return _Form.HARMLESS
    if issubclass(cls, str | int | float):
        return _Form.SCALAR
    # The tests below leave hundreds of lasting objects for each class: see `is_record`.
    if hasattr(cls, "__dataclass_fields__") and {Mapping, Sequence}.isdisjoint(cls.__mro__):
        return _Form.RECORD
    if issubclass(cls, list | tuple):
        return _Form.ROWS
    if issubclass(cls, Mapping):
        return _Form.MAPPING
    if issubclass(cls, Sequence) and not issubclass(cls, bytes | bytearray):
        return _Form.ROWS
    # Whatever else there is, the renderer shows as its text.
    return _Form.OTHER


class _Walk:
    """Goes through an answer in its order, without a generator for each level."""

    def __init__(self) -> None:
        self.count = 0

    def new_leaves(self, answer: object) -> Iterator[_Leaf | None]:
        """Yield each leaf once, and now and then None, so that many repeats can be paced too."""
        seen: set[tuple[object, int, bool]] = set()
        levels: list[tuple[Iterator[_Part], bool]] = [(iter([("", answer, Kind.PLAIN)]), False)]
        while levels:
            parts, in_echo = levels[-1]
            for _, value, kind in parts:
                self.count += 1
                if not self.count % _VALUES_A_STEP:
                    yield None
                is_echo = in_echo or isinstance(value, _ECHOES)
                form = _form_of(value.__class__)
                if form is _Form.SCALAR or form is _Form.OTHER:
                    leaf = value if form is _Form.SCALAR else str(value)
                    # An enum is slow to hash.
                    if (key := (leaf, id(kind), is_echo)) not in seen:
                        seen.add(key)
                        yield leaf, kind, is_echo
                elif form is not _Form.HARMLESS:
                    levels.append((_inside(value, form, kind), is_echo))
                    break
            else:
                levels.pop()
            if len(levels) > _DEEPEST:
                raise RecursionError("An answer holds itself")


def _inside(value: Any, form: _Form, kind: Kind) -> Iterator[_Part]:
    if form is _Form.RECORD:
        return iter(_parts(value))
    if form is _Form.ROWS:
        return (("", item, kind) for item in value)
    return (
        part
        for key, item in list(value.items())
        for part in (("", key, Kind.PLAIN), ("", item, _under_key(key, item)))
    )


def _parts(record: Any) -> list[_Part]:
    """Leave out a page's offset and total: they are not the home's, and must stay numbers."""
    skipped = (int, NoneType) if isinstance(record, (Page, Code)) else NoneType
    return [
        (name, part, kind or (Kind.NO_CODE if isinstance(part, float) else Kind.PLAIN))
        for name, kind in _fields_of(record.__class__)
        if not isinstance(part := getattr(record, name), skipped)
    ]


@cache
def _fields_of(cls: Any) -> tuple[tuple[str, Kind | None], ...]:
    """A field's name is ours, and never a credential's. Its numbers are figures that we made."""
    telling = (Kind.VERSION, Kind.ID, Kind.COORDINATE)
    return tuple(
        (name, kind if (kind := kind_of(name)) in telling else None) for name, _ in layout(cls)
    )


def _under_key(key: object, item: object) -> Kind:
    """A mapping's keys come from the home. Small numbers under them are our counts."""
    is_count = isinstance(item, int) and item < 1000
    return kind_of(key) if isinstance(key, str) and not is_count else Kind.PLAIN
