"""Values made fit for the worker, which has no integration's classes and must import none."""

import enum
import io
import pickle
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

from homeassistant.core import Context, EventOrigin, State

from ..privacy.plain import simplify

_PLAIN = frozenset({str, int, float, bool, type(None), date, time, timedelta, Decimal})
_SEQUENCES = (list, tuple, set, frozenset)
_ENUM_BASES = (enum.StrEnum, enum.IntFlag, enum.IntEnum, enum.Flag, enum.Enum)


class UnsupportedError(Exception):
    """The template needs something that exists only inside Home Assistant."""


class Built:
    """Unpickles as `function(*arguments)`."""

    __slots__ = ("_recipe",)

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._recipe = (function, arguments)

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return self._recipe


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class Foreign:
    """Stands for an object of an integration's own class, which the worker does not have."""

    _kind: str
    # None if even its text is unknown.
    _text: str | None = None

    def __str__(self) -> str:
        return self[0] if self._text is None else self._text

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def __getitem__(self, _: Any) -> Any:
        raise UnsupportedError(
            f"It reads a {self._kind} object, which exists only inside Home Assistant. "
            "Try this template in the developer tools."
        )

    def __eq__(self, _: object) -> bool:
        return bool(self[0])

    __repr__ = __str__
    __hash__ = object.__hash__


def retyped(original: Any, safe: Any) -> Any:
    """Give a redacted JSON copy the types of the original, wherever redaction changed nothing.

    Templates can tell a date from its text, a tuple from a list and an enum from its value.
    """
    if type(original) is type(safe) and type(safe) in _PLAIN:
        return safe
    if isinstance(original, Mapping) and isinstance(safe, dict):
        keys = {key if type(key) is str else str(simplify(key)): key for key in original}
        return dict(
            (trusted(keys[name]), retyped(original[keys[name]], item))
            if name in keys
            else (name, item)
            for name, item in safe.items()
        )
    if isinstance(original, list | tuple | set | frozenset) and isinstance(safe, list):
        container = next(kind for kind in _SEQUENCES if isinstance(original, kind))
        members = simplify(original)
        assert isinstance(members, list | tuple)
        items = map(retyped, members, safe, strict=True) if len(members) == len(safe) else safe
        return _built(container, list(items))
    if isinstance(safe, dict | list):
        return Foreign(type(original).__name__)
    return trusted(original) if simplify(original) == safe else safe


def _built(container: type, items: list[Any]) -> Any:
    # The members of a set can be hashed only once they are built themselves.
    return items if container is list else Built(container, items)


def trusted(value: Any) -> Any:
    """Copy a single value that holds no credential."""
    if type(value) in _PLAIN or isinstance(value, date | EventOrigin):
        return value
    if isinstance(value, enum.Enum):
        return _portable_enum(value)
    plain = simplify(value)
    if isinstance(value, str | int | float):
        return plain
    name = type(value).__name__
    return Foreign(name, plain if isinstance(plain, str) and plain == str(value) else None)


def portable_state(
    state: State, value: str, attributes: dict[Any, Any], times: Iterable[datetime]
) -> Built:
    """Copy a state with other contents and times, and without the event behind its context."""
    context = state.context
    origin = (context.user_id, context.parent_id, context.id) if context else ()
    return Built(_state, state.entity_id, value, attributes, tuple(times), origin)


def _state(
    entity_id: str,
    value: str,
    attributes: dict[str, Any],
    times: tuple[datetime, datetime, datetime],
    origin: tuple[str, ...],
) -> State:
    return State(entity_id, value, attributes, *times, Context(*origin), validate_entity_id=False)


class _Pickler(pickle.Pickler):
    """Sends dates and times as text, wherever they stand.

    A subclass, or a reducer that some library has registered for them, would have the worker
    import that library, which may patch the worker's clock.
    """

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, date):
            return NotImplemented
        if not isinstance(value, datetime):
            return _date, (value.isoformat(),)
        zone = value.tzinfo if type(value.tzinfo).__module__ == "zoneinfo" else None
        return _time, (value.isoformat(), zone, value.fold)


def pickled(frame: Any) -> bytes:
    """Return a frame as the worker reads it."""
    _Pickler(written := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(frame)
    return written.getvalue()


def _date(text: str) -> date:
    return date.fromisoformat(text)


def _time(text: str, zone: tzinfo | None, fold: int) -> datetime:
    value = datetime.fromisoformat(text)
    return value.replace(tzinfo=zone, fold=fold) if zone else value


# Typed, since members of two enums are equal if their values are.
@lru_cache(maxsize=1024, typed=True)
def _portable_enum(member: enum.Enum) -> Any:
    kind = type(member)
    members = tuple((name, item.value) for name, item in kind.__members__.items())
    if any(type(value) not in _PLAIN for _, value in members):
        return Foreign(kind.__name__, str(member))
    base = next(base for base in _ENUM_BASES if issubclass(kind, base))
    return Built(_enum_member, base, kind.__name__, members, member.value)


def _enum_member(base: Any, name: str, members: tuple[tuple[str, Any], ...], value: Any) -> Any:
    return _enum_class(base, name, members)(value)


@cache
def _enum_class(base: Any, name: str, members: tuple[tuple[str, Any], ...]) -> Any:
    return base(name, members)
