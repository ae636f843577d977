"""The one reader of entities' past: recorded rows and the present state, masked and in scope."""

import re
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from itertools import islice
from typing import Any

import astral.sun  # type: ignore[import-untyped]
from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT, DEGREE
from homeassistant.core import Context, State, valid_entity_id
from homeassistant.helpers import entity_registry as er
from homeassistant.util.json import json_loads_object

from ...base.coverage import Gap, Why
from ...base.pacing import paced
from ...base.times import Window
from ...ha.recorder import states as stored
from ...ha.recorder.database import is_recorded
from ...privacy.keys import Kind
from ...privacy.view import Home
from . import limits
from .history import NEVER, REMOVED, AttributeSet, History, retyped, types_of
from .reach import Reach, async_read
from .runs import async_run_periods

__all__ = ["REMOVED", "History", "async_histories", "has_plain_readings", "is_readable"]

_SUN = "sun.sun"
_PROBES = ("41.372958", "90817")
# A time comes back from some databases rounded.
_SAME_TIME = 1e-6
_FEW_SETS = 8
_FIRST_STATE_WITHIN = timedelta(minutes=15)
_is_fraction = re.compile(r"-?\d+\.\d+").fullmatch
_is_whole = re.compile(r"-\d+|[1-9]\d*").fullmatch
# What a set of attributes costs beyond its text, and how much less one costs that is only parsed.
_SET_OVERHEAD = 200
_PARSED_ONLY = 10


def is_readable(home: Home, entity_id: str) -> bool:
    """Under a limited scope, what does not exist is treated as what is hidden, or it would tell."""
    if home.scope.is_everything:
        return valid_entity_id(entity_id)
    exists = home.hass.states.get(entity_id) or er.async_get(home.hass).async_get(entity_id)
    return exists is not None and home.can_see(entity_id)


async def async_histories(
    home: Home,
    entity_ids: Collection[str],
    window: Window,
    *,
    attributes: bool | Collection[str] = False,
    contexts: bool = False,
    max_rows: int | None = None,
    exact_sun: bool = False,
    holes: Mapping[str, Sequence[stored.Hole]] | None = None,
) -> dict[str, History]:
    """Return a history for each id: of changes, or with attributes or contexts, of updates.

    `attributes` is all of them, none, or the names of those to keep. Without a recorder only the
    present is known. `max_rows` is for a caller that wants just the latest few. The sun's
    changes come to the minute, unless the location is shared or `exact_sun` is set for reckoning.
    `holes` are for outlines alone: no coverage tells of them.
    """
    reader = _Reader(home, window, attributes, contexts, max_rows, holes or {})
    # The present is taken first, so that whatever is older is in the commit.
    present = {
        entity_id: (state := home.hass.states.get(entity_id)) and home.scope.as_seen(state)
        async for entity_id in paced(entity_ids)
        if is_readable(home, entity_id)
    }
    has_recorder = home.has("recorder")
    recorded = {
        entity_id: state
        async for entity_id, state in paced(present.items())
        if has_recorder and is_recorded(home.hass, entity_id)
        if not home.scope.counts_hidden(entity_id)
    }
    found: dict[str, History] = {}
    if recorded:
        found, reach = await async_read(home, window, partial(reader.read, recorded), recorded)
        async for entity_id, state in paced(recorded.items()):
            _note_reach(home, found[entity_id], state, reach)
            if state is None:
                await _async_note_vanishing(home, found[entity_id])
    async for entity_id, state in paced(present.items()):
        if entity_id not in found:
            found[entity_id] = history = reader.history(entity_id, stored.StateRows(), [], state)
            if home.scope.counts_hidden(entity_id):
                history.other_gaps = [Gap(Why.HIDDEN, entity_id)]
            else:
                history.recorded = False
                history.missing_start = Why.EXCLUDED if has_recorder else Why.NEVER_RECORDED
        found[entity_id] = history = await reader.async_finish(found[entity_id], state)
        if not exact_sun and home.redact.blurs_moments(entity_id):
            history.times, history.changed = map(_to_the_minute, (history.times, history.changed))
    return {each: found.get(each) or _unreadable(each, window) for each in entity_ids}


def _to_the_minute(times: array[float]) -> array[float]:
    return array("d", (time - time % 60 for time in times))


def _unreadable(entity_id: str, window: Window) -> History:
    gap = Gap(Why.FAILED, "an entity that is missing or out of sight")
    return History(entity_id=entity_id, window=window, exists_since=NEVER, other_gaps=[gap])


@dataclass(frozen=True, slots=True)
class _Reader:
    """Turns rows into histories. All but the last step run in a query thread."""

    home: Home
    window: Window
    attributes: bool | Collection[str]
    contexts: bool
    max_rows: int | None
    holes: Mapping[str, Sequence[stored.Hole]]

    @property
    def updates(self) -> bool:
        return bool(self.attributes or self.contexts)

    def read(self, present: Mapping[str, State | None], session: Any) -> dict[str, History]:
        found = stored.read_states(
            self.home.hass,
            session,
            present,
            self.window.timestamps,
            budget=min(self.max_rows or limits.STATE_ROWS, limits.STATE_ROWS),
            updates=self.updates,
            contexts=self.contexts,
            holes=self.holes,
        )
        all_rows = {name: found.pop(name, stored.StateRows()) for name in present}
        histories, left = {}, limits.ATTRIBUTE_CHARACTERS
        # The modest go first, so that what they leave goes to the others.
        keys = {
            name: rows.attribute_keys if self.attributes else () for name, rows in all_rows.items()
        }
        order = sorted(present, key=lambda name: len(keys[name]))
        # Most entities have a set or two, and share their queries.
        few = [key for name in order if len(keys[name]) <= _FEW_SETS for key in keys[name]]
        shared = stored.attribute_texts(session, few)
        for name in order:
            rows = all_rows.pop(name)
            share = left // (len(all_rows) + 1)
            texts: Iterable[str] = stored.attribute_texts(session, keys[name])
            if len(keys[name]) <= _FEW_SETS:
                texts = list(islice(shared, len(keys[name])))
            sets, cost = self._attribute_sets(texts, name, rows, present[name], share)
            histories[name] = self.history(name, rows, sets, present[name])
            left -= cost
        return histories

    def _attribute_sets(
        self,
        texts: Iterable[str],
        entity_id: str,
        rows: stored.StateRows,
        state: State | None,
        share: int,
    ) -> tuple[list[AttributeSet], int]:
        """Read the rows' attributes and their cost, and drop the rows beyond what `share` buys."""
        if not self.attributes:
            return [AttributeSet({})] * len(rows.attribute_keys), 0
        sets: list[AttributeSet] = []
        known: dict[str, AttributeSet] = {}
        cost = 0
        for text in texts:
            if sets and cost > share:
                rows.cut(rows.attribute_codes.index(len(sets)))
                break
            cost += (len(text) + _SET_OVERHEAD) // (1 if self.attributes is True else _PARSED_ONLY)
            if text == stored.NOT_STORED and state and stored.would_store_something(state):
                sets.append(AttributeSet({}, is_stored=False))
            elif self.attributes is True:
                sets.append(self._masked(entity_id, json_loads_object(text)))
            else:
                wanted = self._wanted(json_loads_object(text))
                if (key := repr(wanted)) not in known:
                    known[key] = self._masked(entity_id, wanted)
                    cost += len(key)
                sets.append(known[key])
        return sets, cost

    def _wanted(self, attributes: Mapping[str, Any]) -> Mapping[str, Any]:
        if isinstance(self.attributes, bool):
            return attributes if self.attributes else {}
        return {name: attributes[name] for name in self.attributes if name in attributes}

    def _masked(self, entity_id: str, attributes: Mapping[str, Any]) -> AttributeSet:
        shown = self.home.redact.attributes(entity_id, attributes) if attributes else {}
        return AttributeSet(shown, _hashes(attributes, shown))

    def history(
        self, entity_id: str, rows: stored.StateRows, sets: list[AttributeSet], state: State | None
    ) -> History:
        for column in (rows.times, rows.codes, rows.changed, rows.appeared, rows.attribute_codes):
            column.reverse()
        history = History(
            entity_id=entity_id,
            window=self.window,
            times=rows.times,
            codes=rows.codes,
            changed=rows.changed,
            appearances=rows.appeared,
            attribute_codes=rows.attribute_codes,
            attribute_sets=sets,
            contexts=rows.contexts,
            stored_rows=len(rows.times),
            exists_since=state.last_updated if state else None,
            missing_start=Why.CAPPED if rows.is_cut else None,
        )
        # The present's row may be purged already, or not yet written.
        if state and self.updates:
            _add_update(history, state, rows.values[state.state])
        elif state:
            _add_change(history, state, rows.values[state.state])
        redact = _state_redactor(self.home, entity_id)
        history.values = [REMOVED if value is None else redact(value) for value in rows.values]
        if not self.updates:
            return history.changes()
        if not all(each.is_stored for each in sets):
            history.other_gaps = _too_large(history)
        return history

    async def async_finish(self, history: History, state: State | None) -> History:
        """Do what needs the event loop: only there may the scope be read."""
        home, entity_id = self.home, history.entity_id
        if not home.scope.is_everything:
            history.values = [home.scope.mask(value) async for value in paced(history.values)]
            history.attribute_sets = [
                replace(each, shown=home.scope.without_hidden(each.shown))
                async for each in paced(history.attribute_sets)
            ]
        if self.attributes:
            named = () if isinstance(self.attributes, bool) else self.attributes
            history.unrecorded = stored.unrecorded_attributes(state, named)
        if entity_id == _SUN and self.attributes is True and history.recorded:
            history.derived = partial(_sun_position, home.sun_observer)
            history.unrecorded -= {"elevation", "azimuth"}
        if state and self.updates:
            wanted = self._wanted(state.attributes)
            shown = await home.async_safe_attributes(entity_id, wanted) if wanted else {}
            history.types = types_of(wanted)
            history.present = State(
                entity_id,
                home.scope.mask(home.redact.state(entity_id, state.state)),
                retyped(shown, history.types),
                last_changed=state.last_changed,
                last_reported=state.last_reported,
                last_updated=state.last_updated,
                context=Context(state.context.user_id, state.context.parent_id, state.context.id),
            )
            if history.live_index is not None and (
                history.live_index >= history.stored_rows or not history.attribute_set(-1).is_stored
            ):
                history.attribute_codes[-1] = len(history.attribute_sets)
                history.attribute_sets.append(AttributeSet(shown, _hashes(wanted, shown)))
        return history


def _hashes(real: Mapping[str, Any], shown: Mapping[str, Any]) -> dict[str, int]:
    return {
        name: hash(str(value))
        for name, value in real.items()
        if isinstance(shown.get(name), str)
        and isinstance(value, str | int)
        and shown[name] != value
    }


def _add_update(history: History, state: State, code: int) -> None:
    time = state.last_updated_timestamp
    if state.last_updated > history.window.end:
        return
    ahead = time - history.times[-1] if history.times else time
    if ahead > _SAME_TIME:
        if state.last_updated <= history.window.start:
            _forget_rows(history)
        _append(history, time, code, state.last_changed_timestamp)
    elif ahead < -_SAME_TIME or history.codes[-1] != code:
        return
    history.live_index = len(history) - 1


def _add_change(history: History, state: State, code: int) -> None:
    times, since = history.times, state.last_changed_timestamp
    if state.last_changed > history.window.end:
        return
    if times and history.codes[-1] == code:
        # Rows that are gone or were not read cannot have been changes.
        if since < times[0] and history.codes.count(code) == len(times):
            times[0] = since
    elif not times or state.last_updated_timestamp >= times[-1]:
        if state.last_changed <= history.window.start:
            _forget_rows(history)
        _append(history, max([since, *times[-1:]]), code)


def _append(history: History, time: float, code: int, changed: float | None = None) -> None:
    if changed is not None:
        history.changed.append(changed)
        history.appearances.append(history.recorded and not history.times)
        history.attribute_codes.append(len(history.attribute_sets))
        history.attribute_sets.append(AttributeSet({}))
    history.times.append(time)
    history.codes.append(code)


def _forget_rows(history: History) -> None:
    del history.times[:], history.codes[:], history.changed[:]
    del history.appearances[:], history.attribute_codes[:]
    history.stored_rows = 0


def _too_large(history: History) -> list[Gap]:
    rows = range(len(history))

    def lacks(index: int) -> bool:
        return history.lacks_attributes(index) and history.text(index) != REMOVED

    if (first := next(filter(lacks, rows), None)) is None:
        return []
    after = next(filter(lacks, reversed(rows))) + 1
    end = history.time(after) if after in rows else None
    return [Gap(Why.TOO_LARGE, history.entity_id, history.time(first), end)]


def _note_reach(home: Home, history: History, state: State | None, reach: Reach) -> None:
    entity_id, window = history.entity_id, history.window
    if reach.has_purged and history.missing_start is None and (state or history.times):
        # A purge also takes the row that a quiet entity had in force long after.
        entry = er.async_get(home.hass).async_get(entity_id)
        created = entry.created_at.timestamp() if entry else 0.0
        first = history.times[0] if history.times else window.end.timestamp()
        if not (window.start.timestamp() <= created and created - 1 <= first):
            history.missing_start = Why.PURGED
    elif reach.has_purged and history.missing_start is None and window.start < reach.oldest:
        history.missing_start = Why.PURGED
    elif history.missing_start is None and history.times and history.time(0) > window.start:
        # Its own rows can be purged, and it can have been left out or disabled.
        entry = er.async_get(home.hass).async_get(entity_id)
        if entry and history.time(0) > max(entry.created_at, reach.oldest) + _FIRST_STATE_WITHIN:
            history.missing_start = Why.NOT_KEPT
    history.other_gaps = [*history.other_gaps, *_paused(home, history, state, reach)]
    if state is None or state.last_updated > max(reach.newest, window.start):
        end = state.last_updated if state and state.last_updated <= window.end else None
        unwritten = (replace(gap, end=end) for gap in reach.unwritten(entity_id, window))
        history.other_gaps = [*history.other_gaps, *unwritten]


def _paused(home: Home, history: History, state: State | None, reach: Reach) -> Iterator[Gap]:
    """What was written last before a pause may be out of date until the next row."""
    window, entry = history.window, er.async_get(home.hass).async_get(history.entity_id)
    made = entry.created_at if entry else reach.oldest if state else NEVER
    for start, end in reach.pauses:
        row = history.index_at(end)
        until = history.time(row + 1) if row + 1 < len(history) else None
        if state and state.last_updated <= end:
            until = state.last_updated
        # Without a row by the window's start, it may have had its first state in the pause.
        is_unseen = history.missing_start is None and history.index_at(window.start) < 0
        is_stale = history.time(row) <= start if row >= 0 else is_unseen and made <= end
        is_open = until is None or until > max(start, window.start)
        if (end > window.start or is_stale) and start < window.end and is_open:
            yield Gap(Why.WAS_PAUSED, history.entity_id, start, until)


async def _async_note_vanishing(home: Home, history: History) -> None:
    """An entity that does not come back after a restart leaves no record of its going."""
    if not history.times or history.text(-1) == REMOVED:
        return
    last, window = history.time(-1), history.window
    periods = await async_run_periods(home, Window(last, window.end))
    if gone := next((period.start for period in periods if period.start > last), None):
        changed = gone.timestamp() if history.changed else None
        if gone <= window.start:
            _forget_rows(history)
        history.values.append(REMOVED)
        _append(history, gone.timestamp(), len(history.values) - 1, changed)


def _sun_position(observer: astral.Observer, at: datetime) -> Mapping[str, Any]:
    """The sun's position is not recorded, but its updates are, and it follows from their times."""
    return {
        "elevation": round(astral.sun.elevation(observer, at), 2),
        "azimuth": round(astral.sun.azimuth(observer, at), 2),
    }


def has_plain_readings(home: Home, entity_id: str) -> bool:
    """Whether a sensor's numbers are shown as they are: a latitude's, for one, are not."""
    redact, state = home.redact.fresh(), home.hass.states.get(entity_id)
    # Whatever its name, one in degrees may give the home's own position.
    if state and state.attributes.get(ATTR_UNIT_OF_MEASUREMENT) == DEGREE:
        return False
    if any(_is_whole(each) or _is_fraction(each) for each in redact.copied_secrets(entity_id)):
        return False
    return entity_id.startswith("sensor.") and all(
        redact.state(entity_id, number) == number for number in _PROBES
    )


def _state_redactor(home: Home, entity_id: str) -> Callable[[str], str]:
    """Return a function that redacts this entity's states, and is quick about a long history."""
    redact = partial(home.redact.state, entity_id)
    if not has_plain_readings(home, entity_id):
        return redact

    present = home.hass.states.get(entity_id)
    has_unit = present is not None and ATTR_UNIT_OF_MEASUREMENT in present.attributes

    def redact_reading(state: str) -> str:
        # Readings are mostly distinct, and a number can only be secret by being a known one.
        if _is_fraction(state):
            shown = None if has_unit else home.redact.scalar(float(state), Kind.PLAIN)
            return state if shown in (None, float(state)) else str(shown)
        if _is_whole(state):
            return str(home.redact.scalar(int(state), Kind.PLAIN))
        return redact(state)

    return redact_reading
