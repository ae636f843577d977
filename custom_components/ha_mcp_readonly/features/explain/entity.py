"""Why an entity changed, and why it is unavailable or suspect."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import groupby
from typing import cast

from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT, STATE_UNAVAILABLE
from homeassistant.core import State
from homeassistant.util import dt as dt_util

from ...base.answers.fit import clip
from ...base.answers.records import Bare
from ...base.answers.text import plain
from ...base.coverage import Coverage, Why
from ...base.pacing import async_list, paced
from ...base.times import Window, in_local_time
from ...base.wording import length, listing, moment
from ...home.entity_view import NO_VALUE
from ...home.history.key_attributes import key_attributes
from ...home.history.reloads import Absence, async_not_outages
from ...home.history.states import REMOVED, History, async_histories
from ...privacy.view import Home
from ..history.states import flapping
from .automation import REACH
from .causes import UNKNOWN, Chain, async_chain
from .model import A_WHILE

# Enough for the latest changes of a busy entity, and little enough to be read at once.
_MOST_UPDATES = 1_000
_LOOK_BACK = timedelta(days=30)
_RECENT = timedelta(hours=24)
_HALF_A_MINUTE = timedelta(seconds=30)
_EARLIER_CHANGES = 5
_VALUES_NAMED = 2
_LONGEST_VALUE = 40
# These move by themselves all day, and would bury the change that somebody made.
_READINGS = frozenset(
    {"current_temperature", "current_humidity", "media_position", "media_position_updated_at"}
)


@dataclass(frozen=True, slots=True)
class EarlierChange:
    """A change before the one that is explained."""

    at: Bare[datetime]
    state: Bare[str]
    cause: Bare[str]


@dataclass(frozen=True, slots=True)
class Change:
    """An update for which no cause is on record, though all that could hold one was read."""

    at: datetime
    old: str | None
    new: str
    appeared: bool
    """A start, a reload or a save came just before."""


@dataclass(frozen=True, slots=True)
class Story:
    """One update, with its causes and what came before."""

    sentence: str
    """Without its full stop, and without a cause if it has an `unexplained` change."""
    coverage: Coverage
    """Only the gaps that could make the sentence wrong."""
    at: datetime
    """The moment that is explained."""
    chain: Chain | None = None
    evidence: Sequence[str] = ()
    earlier: Sequence[EarlierChange] = ()
    unexplained: Change | None = None
    outages: int = 0
    """How often it became unavailable in the day up to then."""


@dataclass(frozen=True)
class _Update:
    """A row of a history, and the last one before it in which the entity existed."""

    history: History
    row: int
    before: int | None

    @cached_property
    def state(self) -> State:
        """Made only for the few updates that are shown."""
        return cast("State", self.history.state(self.row))

    @property
    def at(self) -> datetime:
        return self.history.time(self.row)

    @property
    def new(self) -> str:
        return self.history.text(self.row)

    @property
    def old(self) -> str | None:
        return None if self.before is None else self.history.text(self.before)

    @property
    def appeared(self) -> bool:
        """Whether a start, a reload or a save came just before."""
        return self.history.appeared(self.row) or self.before not in (None, self.row - 1)

    @property
    def is_change(self) -> bool:
        return self.history.changed[self.row] == self.history.times[self.row]

    @cached_property
    def differing(self) -> list[str]:
        """The attributes that changed, the telling ones first. Masked ones compare as they are."""
        history, keys = self.history, key_attributes(self.history.entity_id)
        if self.before is None:
            return []
        old, new = history.attribute_set(self.before), history.attribute_set(self.row)
        if not (old.is_stored and new.is_stored):
            return []
        names = (old.shown.keys() | new.shown.keys()) - history.unrecorded
        differing = (name for name in names if old.identity(name) != new.identity(name))
        return sorted(differing, key=lambda name: (name in _READINGS, name not in keys, name))

    @property
    def is_reading(self) -> bool:
        return not self.is_change and bool(self.differing) and self.differing[0] in _READINGS

    @property
    def setting(self) -> str | None:
        """The attribute that is the point of this update, such as a thermostat's target."""
        if self.is_change or self.is_reading or not self.differing:
            return None
        return (
            name if (name := self.differing[0]) in key_attributes(self.history.entity_id) else None
        )

    def in_words(self) -> str:
        old, new = self.old, self.state
        if self.is_change:
            if new.domain == "event" and old and STATE_UNAVAILABLE not in (old, new.state):
                return f"reported {new.attributes.get('event_type')}"
            value = in_local_time(new.state)
            return f"went from {in_local_time(old)} to {value}" if old else f"became {value}"
        if len(names := self.differing) > _VALUES_NAMED and not self.setting:
            return f"stayed {new.state} and had {listing(names, 'and')} changed"
        changes = listing(map(self._attribute_change, names[:_VALUES_NAMED]), "and")
        return f"stayed {new.state} and had {changes or 'an attribute changed'}"

    def _attribute_change(self, name: str) -> str:
        old = None if self.before is None else self.history.attributes(self.before).get(name)
        if (new := self.state.attributes.get(name)) is None or isinstance(new, dict | list | tuple):
            return f"{name} changed"
        if old is None:
            return f"{name} set to {_value(new)}"
        return f"{name} changed from {_value(old)} to {_value(new)}"


def _value(value: object) -> str:
    return clip(plain(value), _LONGEST_VALUE)


async def async_story(home: Home, entity_id: str, asked: Window | None) -> Story:
    """Explain an entity's latest update, its last of a day, or the change nearest to a moment."""
    at = asked.start if asked and asked.start == asked.end else None
    end = min(at + REACH, dt_util.utcnow()) if at else asked.end if asked else dt_util.utcnow()
    window = Window(end - _LOOK_BACK, end)
    histories = await async_histories(
        home, [entity_id], window, attributes=True, contexts=True, max_rows=_MOST_UPDATES
    )
    history = histories[entity_id]
    updates = await async_list(_updates(history, await _async_passing_rows(home, history)))
    telling = [each async for each in paced(updates) if not each.is_reading] or updates
    if (update := _nearest(telling, at) if at else next(reversed(telling), None)) is None:
        why = "it had no state" if history.covers(at or end) else "nothing was recorded of it then"
        sentence = f"{entity_id} cannot be explained for {moment(at or end)}: {why}"
        return Story(sentence, history.coverage, at or end)
    chain = await async_chain(home, update.state)
    by = chain.in_words()
    coverage = _doubts(update) | chain.coverage.without(
        *((Why.PURGED, Why.LOCKED) if by else ()), Why.NEVER_RECORDED
    )
    is_open = not by and coverage.is_whole
    cause = f", caused {by}" if by else "" if is_open else f"; the cause is {UNKNOWN}"
    run = chain.first("automation")
    if run and run.at and (into := update.at - run.at) > A_WHILE:
        cause += f"; that run had begun {length(into)} earlier"
    evidence = []
    if not (by or is_open) and update.before is None and update.new != STATE_UNAVAILABLE:
        evidence.append("With no state before it, this may be a change, a start or a reload.")
    if is_far := at is not None and update.at < at - REACH:
        none = "No change was read" if not coverage.is_whole else "It did not change"
        evidence.append(f"{none} within {length(REACH)} of {moment(at or end)}.")
    recent = [each for each in updates if each.is_change and each.at > end - _RECENT]
    evidence += _unrest(recent)
    earlier = [u async for u in paced(telling) if u.row < update.row and (u.is_change or u.setting)]
    when = moment(home.redact.moment(entity_id, update.at))
    return Story(
        f"{entity_id} {update.in_words()} at {when}{cause}",
        coverage,
        at if at and is_far else update.at,
        chain,
        evidence,
        await _async_earlier(home, earlier[::-1][:_EARLIER_CHANGES]),
        Change(update.at, update.old, update.new, update.appeared) if is_open else None,
        sum(each.new == STATE_UNAVAILABLE and not each.appeared for each in recent),
    )


async def _async_passing_rows(home: Home, history: History) -> set[int]:
    """Return the rows without a value that a restart, a reload or a save left in passing."""
    stretches: dict[Absence, list[int]] = {}
    without_value = (*NO_VALUE, REMOVED)
    for is_away, group in groupby(range(len(history)), lambda i: history.text(i) in without_value):
        if is_away and (rows := list(group))[-1] + 1 < len(history):
            start, end = history.times[rows[0]], history.times[rows[-1] + 1]
            stretches[Absence(history.entity_id, start, end)] = rows
    return {row for each in await async_not_outages(home, stretches) for row in stretches[each]}


def _updates(history: History, passing: set[int]) -> Iterator[_Update]:
    """Yield the updates, less those in which a restart wrote the same state again."""
    before = None
    for row in range(len(history)):
        if row not in passing and history.text(row) != REMOVED:
            update = _Update(history, row, before)
            is_same = before is not None and history.codes[before] == history.codes[row]
            if not (update.is_change and is_same):
                yield update
            before = row


def _doubts(update: _Update) -> Coverage:
    """Keep the gaps that hide what came just before an update, or what came after it."""
    return Coverage(
        tuple(
            gap
            for gap in update.history.coverage.gaps
            if (
                not (update.is_change or update.differing)
                if gap.why is Why.TOO_LARGE
                else update.before is None
                or gap.end is None
                or gap.end > update.at
                # The first row after a pause follows a state that may never have been written.
                or (gap.why is Why.WAS_PAUSED and gap.end == update.at)
            )
        )
    )


def _nearest(updates: Sequence[_Update], at: datetime) -> _Update | None:
    """Prefer a change of state to one of attributes, and either to the last update before."""
    # A time without seconds means that whole minute.
    middle = at + (_HALF_A_MINUTE if at.second == at.microsecond == 0 else timedelta(0))
    for reach in (_HALF_A_MINUTE, REACH):
        if near := [each for each in updates if abs(each.at - middle) <= reach]:
            return min(near, key=lambda each: (not each.is_change, abs(each.at - middle)))
    return next((each for each in reversed(updates) if each.at <= at), None)


async def _async_earlier(home: Home, updates: Sequence[_Update]) -> list[EarlierChange]:
    """Return earlier changes, unless they are mere readings of which nothing is known."""
    causes = [(await async_chain(home, each.state)).in_words() for each in updates]
    if not any(causes) and not any(u.setting or u.new == STATE_UNAVAILABLE for u in updates):
        return []

    def what(update: _Update) -> str:
        state, name = update.state, update.setting
        if name is None:
            return in_local_time(state.state)
        return f"{state.state}, {name} {_value(state.attributes.get(name))}"

    return [
        EarlierChange(
            home.redact.moment(update.history.entity_id, update.at),
            what(update),
            by or f"cause {UNKNOWN}",
        )
        for update, by in zip(updates, causes, strict=True)
    ]


def _unrest(changes: Sequence[_Update]) -> Iterator[str]:
    # Many entities are unavailable for a moment at each start.
    lived = [each for each in changes if not each.appeared]
    if (outages := sum(each.new == STATE_UNAVAILABLE for each in lived)) > 1:
        yield f"It became unavailable {outages} times since {moment(lived[0].at)}."
    valued = [each for each in lived if each.new not in NO_VALUE]
    if not valued or ATTR_UNIT_OF_MEASUREMENT in valued[-1].state.attributes:
        return
    codes = [each.history.codes[each.row] for each in valued]
    if burst := flapping([each.at.timestamp() for each in valued], codes):
        began = dt_util.utc_from_timestamp(burst.span.start)
        took = length(timedelta(seconds=burst.span.seconds))
        yield f"It went back and forth {burst.count} times in {took}, from {moment(began)}."
