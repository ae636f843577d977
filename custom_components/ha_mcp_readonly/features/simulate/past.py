"""The recorded states that a scenario starts from, and the recorded changes that go on in it."""

import asyncio
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from homeassistant.core import State
from homeassistant.util import dt as dt_util

from ...base.coverage import Coverage, Why
from ...base.pacing import paced
from ...base.times import Window
from ...ha.recorder.sql import as_context
from ...home.history.moment import async_states_at, unrecorded_attributes, whole_state
from ...home.history.states import REMOVED, History, async_histories
from ...privacy.view import Home
from ...sandbox.home_copy import state_row
from ...sandbox.render import Copier
from ...sandbox.scenario import Cue, Recorded

# Of an entity with more updates than this, only those in force at a firing are played.
BUSY_ROWS = 3_000
# Up to this many firings, looking a busy sensor up at each costs less than reading all of it.
_MOST_LOOK_UPS = 100


class PastMoment:
    """A start in the past, after which only the scenario moves anything."""

    reads_everything = True
    """Whether all entities can be afforded, where there is no telling which are read."""

    def __init__(self, home: Home, at: datetime) -> None:
        self._home, self._at = home, at
        self.states: dict[str, Any] = {}
        self.recorded: dict[str, State | None] = {}
        self.unknown: set[str] = set()

    def lacks(self, entity_ids: Collection[str]) -> set[str]:
        """Return those that have not been looked up yet."""
        return set(entity_ids) - self.states.keys() - self.unknown

    async def async_read(self, entity_ids: set[str]) -> None:
        """Look some more entities up."""
        found = await async_states_at(self._home, entity_ids, self._at)
        async for entity_id, state in paced(found.items()):
            self.states[entity_id] = state_row(self._home, state)
        self.recorded |= found
        self.unknown |= entity_ids - found.keys()

    async def async_rows(self) -> Iterator[Recorded | Cue]:
        """Return what happens by itself after the start, in order."""
        return iter(())


class PastStretch(PastMoment):
    """A window in which all that really happened happens again, but for one automation's doings."""

    reads_everything = False

    def __init__(
        self,
        home: Home,
        window: Window,
        cues: Sequence[Cue],
        own_contexts: Collection[str | None],
        known: Mapping[str, History],
    ) -> None:
        """`known` are histories that have been read already, without their contexts."""
        super().__init__(home, window.start)
        self._window, self._cues, self._own, self._known = window, cues, own_contexts, known
        self.histories: dict[str, History] = {}
        self._looked_up: dict[str, list[State | None]] = {}

    @property
    def thinned(self) -> list[str]:
        """The entities that change too often to be played whole."""
        whole = (name for name, each in self.histories.items() if len(each) > BUSY_ROWS)
        return [*whole, *self._looked_up]

    @property
    def coverage(self) -> Coverage:
        """The stretches of the histories that are not known."""
        return Coverage.of(each.coverage for each in self.histories.values())

    async def async_read(self, entity_ids: set[str]) -> None:
        """Read the histories of some more entities."""
        home = self._home
        # No automation sets a sensor, so who changed one does not matter.
        found = {e: self._known[e] for e in entity_ids & self._known.keys() if _is_sensor(e)}
        sensors, others = _split(entity_ids - found.keys())
        read = partial(async_histories, home, window=self._window, attributes=True)
        if others:
            found |= await read(others, contexts=bool(self._own))
        if sensors:
            is_brief = len(self._cues) <= _MOST_LOOK_UPS
            found |= await read(sensors, max_rows=BUSY_ROWS * len(sensors) if is_brief else None)
            if busy := [e for e in sensors if is_brief and found[e].missing_start is Why.CAPPED]:
                await self._async_look_up(busy)
                found = {name: each for name, each in found.items() if name not in busy}
        async for entity_id, history in paced(found.items()):
            if len(history) and history.recorded:
                self.histories[entity_id] = history
                first = max(history.index_at(self._at), 0)
                self.states[entity_id] = state_row(home, whole_state(history, first))
            else:
                self.unknown.add(entity_id)

    async def _async_look_up(self, entity_ids: list[str]) -> None:
        for cue in self._cues:
            at = dt_util.utc_from_timestamp(cue.at)
            states = await async_states_at(self._home, entity_ids, at)
            for entity_id in entity_ids:
                self._looked_up.setdefault(entity_id, []).append(states.get(entity_id))
        self.states |= {
            each: state_row(self._home, self._looked_up[each][0]) for each in entity_ids
        }

    async def async_rows(self) -> Iterator[Recorded | Cue]:
        """Return the recorded changes and the firings, in order."""
        copy, order = Copier(self._home).copy, await asyncio.to_thread(self._order)
        fixed = {name: unrecorded_attributes(each) for name, each in self.histories.items()}

        def row(at: float, name: str, index: int) -> Recorded | Cue:
            if not name:
                return self._cues[index]._replace(trigger=copy(self._cues[index].trigger))
            if name in self._looked_up:
                state = self._looked_up[name][index]
                assert state
                attributes = copy(state.attributes)
                return Recorded(at, name, state.state, attributes, state.last_changed_timestamp)
            history = self.histories[name]
            text = None if history.text(index) == REMOVED else history.text(index)
            attributes = copy({**fixed[name], **history.attributes(index)})
            return Recorded(at, name, text, attributes, history.changed[index])

        return (row(*each) for each in order)

    def _order(self) -> list[tuple[float, str, int]]:
        order = [(cue.at, "", index) for index, cue in enumerate(self._cues)]
        for name, states in self._looked_up.items():
            order += (
                (s.last_updated_timestamp, name, index) for index, s in enumerate(states) if s
            )
        for name, history in self.histories.items():
            rows: Collection[int] = history.indexes(self._window.start, self._window.end)
            if len(history) > BUSY_ROWS:
                rows = {bisect_right(history.times, cue.at) - 1 for cue in self._cues} - {-1}
            order += (
                (history.times[index], name, index)
                for index in rows
                if not (history.contexts and self._is_own(history, index))
            )
        return sorted(order)

    def _is_own(self, history: History, index: int) -> bool:
        raw = history.raw_context(index)
        return raw[0] is not None and as_context(raw).id in self._own


def _is_sensor(entity_id: str) -> bool:
    return entity_id.startswith(("sensor.", "binary_sensor.", "sun."))


def _split(entity_ids: set[str]) -> tuple[list[str], list[str]]:
    sensors = sorted(filter(_is_sensor, entity_ids))
    return sensors, sorted(entity_ids.difference(sensors))
