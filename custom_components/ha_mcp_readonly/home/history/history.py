"""One entity's past, in columns. Objects are made on demand: a week at 1 Hz has too many."""

import asyncio
from array import array
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import cached_property
from itertools import chain, compress, count
from operator import ne
from typing import Any, Self

from homeassistant.const import STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import State
from homeassistant.util import dt as dt_util

from ...base.answers.text import plain
from ...base.coverage import Coverage, Gap, Why
from ...base.times import Window
from ...ha.recorder.sql import RawContext, as_context
from ...ha.recorder.states import Contexts

REMOVED = "(removed)"
"""The state of an entity from the moment it left the state machine."""
ABSENT = "(absent)"
"""Stands for an attribute that the entity did not have."""
NOT_STORED = "(not stored)"
"""Stands for an attribute in a set that was too large for the recorder."""
NO_VALUE = (REMOVED, STATE_UNAVAILABLE, STATE_UNKNOWN)
NEVER = datetime.max.replace(tzinfo=dt_util.UTC)

_CHUNK = 20_000
# Below this, work on the rows costs less than the trip to another thread.
_ROWS_ON_THE_LOOP = 1_000
_ROWS_FOR_AN_ENTITY = 200


@dataclass(frozen=True, slots=True)
class AttributeSet:
    """Attributes that many rows share, so read-only."""

    shown: Mapping[str, Any]
    hashes: Mapping[str, int] = field(default_factory=dict)
    """For each value that masking changed, a number that is equal where the real values are."""
    is_stored: bool = True

    def identity(self, name: str) -> object:
        """Return something that compares as the real value does."""
        return self.shown.get(name), self.hashes.get(name)


@dataclass(kw_only=True)
class History:
    """Rows, oldest first. The first is the one in force at the window's start, if that is known.

    A history of changes has only times and states, and begins no earlier than its window. One of
    updates has every column, and every row with its own time.
    """

    entity_id: str
    window: Window
    recorded: bool = True
    """False when the recorder's settings leave the entity out: silence then proves nothing."""
    times: array[float] = field(default_factory=lambda: array("d"))
    codes: array[int] = field(default_factory=lambda: array("I"))
    """Each row's place in `values`. Equal codes are equal states, which equal masks are not."""
    values: list[str] = field(default_factory=list)
    changed: array[float] = field(default_factory=lambda: array("d"))
    """When the state last differed: earlier than the row's time if only attributes changed."""
    appearances: bytearray = field(default_factory=bytearray)
    attribute_codes: array[int] = field(default_factory=lambda: array("I"))
    attribute_sets: list[AttributeSet] = field(default_factory=list)
    contexts: Contexts | None = None
    stored_rows: int = 0
    """How many rows came from the database. Only those have a place in `contexts`."""
    present: State | None = None
    live_index: int | None = None
    unrecorded: frozenset[str] = frozenset()
    """Attributes that only the present state has."""
    types: Mapping[str, type] = field(default_factory=dict)
    """The types of the present attributes that JSON does not have."""
    derived: Callable[[datetime], Mapping[str, Any]] | None = None
    """Gives the attributes that are not recorded, but follow from an update's time."""
    exists_since: datetime | None = None
    """When the present state was written."""
    missing_start: Why | None = None
    """Why the rows may not reach back to the window's start. None if there was nothing earlier."""
    other_gaps: Sequence[Gap] = ()

    def __len__(self) -> int:
        return len(self.times)

    def __bool__(self) -> bool:
        """Be true even without rows, so that `if history := found.get(...)` keeps its gaps."""
        return True

    @cached_property
    def states(self) -> list[str]:
        """Each row's state, masked."""
        states: list[str] = []
        for codes in _chunks(self.codes):
            states += map(self.values.__getitem__, codes)
        return states

    @cached_property
    def known_from(self) -> datetime | None:
        """Set when the window's start is not known. That is a gap only if something was lost."""
        if self.times:
            return self.time(0) if self.time(0) > self.window.start else None
        return self.exists_since or (NEVER if self.missing_start else None)

    @cached_property
    def coverage(self) -> Coverage:
        """What is missing, and why."""
        if self.known_from is None or self.missing_start is None:
            return Coverage(tuple(self.other_gaps))
        end = self.known_from if self.times else None
        return Coverage((Gap(self.missing_start, self.entity_id, end=end), *self.other_gaps))

    def covers(self, at: datetime) -> bool:
        """Tell whether the state at a moment is known."""
        return (self.known_from is None or at >= self.known_from) and not any(
            gap.why is not Why.TOO_LARGE and gap.start and gap.start < at < (gap.end or NEVER)
            for gap in self.other_gaps
        )

    def time(self, index: int) -> datetime:
        """Return a row's time, rounded to the microsecond as Home Assistant's own are."""
        return dt_util.utc_from_timestamp(self.times[index])

    def text(self, index: int) -> str:
        """Return a row's state."""
        return self.values[self.codes[index]]

    def attributes(self, index: int) -> Mapping[str, Any]:
        """Return those of a row's attributes that were asked for."""
        if self.present and self.is_live(index):
            return self.present.attributes
        shown = retyped(self.attribute_set(index).shown, self.types)
        return {**shown, **self.derived(self.time(index))} if self.derived else shown

    def attribute_set(self, index: int) -> AttributeSet:
        """Return a row's attributes as they are shared."""
        return self.attribute_sets[self.attribute_codes[index]]

    def lacks_attributes(self, index: int) -> bool:
        """Tell whether a row's attributes were too large to store."""
        return not (self.attribute_set(index).is_stored or self.is_live(index))

    def appeared(self, index: int) -> bool:
        """Tell whether the entity had no state just before, as after a start or a reload."""
        return bool(self.appearances[index])

    def is_live(self, index: int) -> bool:
        """Tell whether a row is the present state, which has all its attributes."""
        return range(len(self))[index] == self.live_index

    def raw_context(self, index: int) -> RawContext:
        """Return a row's context as it is stored, if it is."""
        age = self.stored_rows - 1 - range(len(self))[index]
        return self.contexts.of(age) if self.contexts and age >= 0 else (None, None, None)

    def state(self, index: int) -> State | None:
        """Make a row's state, or None if the entity did not exist."""
        if self.is_live(index):
            return self.present
        if (text := self.text(index)) == REMOVED:
            return None
        at = self.time(index)
        return State(
            self.entity_id,
            text,
            self.attributes(index) if self.changed else None,
            last_changed=dt_util.utc_from_timestamp(self.changed[index]) if self.changed else at,
            last_reported=at,
            last_updated=at,
            context=as_context(self.raw_context(index)) if self.contexts else None,
            validate_entity_id=False,
        )

    def index_at(self, at: datetime) -> int:
        """Return the row in force at a moment, or -1."""
        return bisect_right(self.times, at, key=dt_util.utc_from_timestamp) - 1

    def indexes(self, start: datetime, end: datetime) -> range:
        """Return the rows after one moment, up to another."""
        return range(self.index_at(start) + 1, self.index_at(end) + 1)

    def state_at(self, at: datetime) -> State | None:
        """Return the state in force at a moment."""
        return self.state(index) if (index := self.index_at(at)) >= 0 else None

    def onset(self, at: datetime) -> State | None:
        """Return the first update with the value in force at a moment, looking past restarts."""
        if (first := self.index_at(at)) < 0 or self.text(first) == REMOVED:
            return None
        for index in range(first - 1, -1, -1):
            if self.codes[index] == self.codes[first]:
                first = index
            elif self.text(index) != REMOVED:
                break
        return self.state(first)

    def values_in(self, window: Window) -> set[str]:
        """Return the states that were in force during a window."""
        rows = self.indexes(window.start, window.end)
        codes: set[int] = set()
        for some in _chunks(self.codes[max(rows.start - 1, 0) : rows.stop]):
            codes.update(some)
        return {self.values[code] for code in codes} - {REMOVED}

    def turns(self, key: Callable[[str], Hashable], indexes: range | None = None) -> list[int]:
        """Return the rows whose state has another key than the row before. The first one has."""
        keys = [key(value) for value in self.values]
        rows = range(len(self)) if indexes is None else indexes
        return list(_turns(keys, self.codes, rows))

    def changes(self) -> Self:
        """Return the history of changes."""
        history = self._of_changes(self.codes, self.values)
        if self.changed:
            history.times[0] = max(self.changed[0], self.window.start.timestamp())
        history.other_gaps = [gap for gap in self.other_gaps if gap.why is not Why.TOO_LARGE]
        return history

    def of_attribute(self, name: str) -> Self:
        """Return the changes of one attribute, with its values as states."""
        numbers: dict[object, int] = {}
        values: list[str] = []

        def code(text: str, secret: int | None = None) -> int:
            if (found := numbers.setdefault((text, secret), len(values))) == len(values):
                values.append(text)
            return found

        of_sets = [
            code(plain(value), each.hashes.get(name))
            if (value := each.shown.get(name)) is not None
            else code(ABSENT if each.is_stored else NOT_STORED)
            for each in self.attribute_sets
        ]
        absent = code(ABSENT)
        away = {
            at: code(s) for at, s in enumerate(self.values) if s in (STATE_UNAVAILABLE, REMOVED)
        }
        codes = array(
            "I",
            (
                away.get(state, absent) if of_sets[attributes] == absent else of_sets[attributes]
                for state, attributes in zip(self.codes, self.attribute_codes, strict=True)
            ),
        )
        return self._of_changes(codes, values)

    def bridged(self, stretches: Iterable[range]) -> Self:
        """Return the changes as if the state before each of these stretches of rows had held."""
        codes = array("I", self.codes)
        for rows in stretches:
            codes[rows.start : rows.stop] = array("I", [codes[rows.start - 1]]) * len(rows)
        return self._of_changes(codes, self.values)

    def _of_changes(self, codes: array[int], values: list[str]) -> Self:
        history = type(self)(
            entity_id=self.entity_id,
            window=self.window,
            recorded=self.recorded,
            values=values,
            exists_since=self.exists_since,
            missing_start=self.missing_start,
            other_gaps=self.other_gaps,
        )
        for start, some in zip(count(0, _CHUNK), _chunks(codes)):
            before = chain([codes[start - 1] if start else None], some)
            differs = bytes(map(ne, some, before, strict=False))
            times = self.times[start : start + _CHUNK]
            history.times.extend(times if all(differs) else compress(times, differs))
            history.codes.extend(some if all(differs) else compress(some, differs))
        if codes:
            history.times[0] = max(history.times[0], self.window.start.timestamp())
        return history


async def async_over_rows[T](work: Callable[[], T], *histories: History) -> T:
    """Do work on histories at once, or in a thread if they are long or many."""
    rows = sum(len(each) + _ROWS_FOR_AN_ENTITY for each in histories)
    return work() if rows <= _ROWS_ON_THE_LOOP else await asyncio.to_thread(work)


def types_of(attributes: Mapping[str, Any]) -> dict[str, type]:
    """Return the types that are lost when attributes are stored."""
    return {
        name: kind
        for name, value in attributes.items()
        for kind in (datetime, date, time, tuple)
        if isinstance(value, kind) and not (kind is date and isinstance(value, datetime))
    }


def retyped(attributes: Mapping[str, Any], types: Mapping[str, Any]) -> Mapping[str, Any]:
    """Give stored attributes their types back, so that templates see what they saw then."""
    if not types:
        return attributes
    restored = dict(attributes)
    for name, kind in types.items():
        if kind is tuple and isinstance(value := attributes.get(name), list):
            restored[name] = tuple(value)
        elif kind is not tuple and isinstance(value := attributes.get(name), str):
            with suppress(ValueError):
                restored[name] = kind.fromisoformat(value)
    return restored


def _chunks(column: array[int]) -> Iterator[array[int]]:
    """One call of C code over a whole column would keep the event loop from the interpreter."""
    return (column[start : start + _CHUNK] for start in range(0, len(column), _CHUNK))


def _turns(keys: Sequence[Hashable], codes: array[int], rows: range) -> Iterable[int]:
    last = keys[codes[rows.start - 1]] if rows and rows.start else object()
    for index, code in zip(count(rows.start), codes[rows.start : rows.stop]):
        if keys[code] != last:
            last = keys[code]
            yield index
