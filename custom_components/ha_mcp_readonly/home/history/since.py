"""Since when a state has really held: a restart or a reload makes every one look new."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from homeassistant.core import State
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util

from ...base.errors import DeadlineError, SourceError
from ...base.pacing import paced
from ...base.runtime import Runtime
from ...base.times import Window
from ...ha.recorder.runs import recording_start
from ...privacy.view import Home
from . import limits
from .history import NO_VALUE, REMOVED, History
from .reloads import SETTLING_SECONDS, UNCONNECTED, Absence, async_not_outages, was_reconfigured
from .states import async_histories


@dataclass(frozen=True, slots=True)
class Since:
    """When a state began."""

    at: datetime
    exact: bool
    """False if it may be older, because nothing is known of the time before."""


async def async_since(home: Home, entity_ids: Collection[str]) -> dict[str, Since]:
    """Date the present state of each entity that has one and whose past the caller may see."""
    states = [
        state
        async for entity_id in paced(entity_ids)
        if home.scope.includes_past(entity_id) and (state := home.hass.states.get(entity_id))
    ]
    found = {state.entity_id: Since(state.last_changed, exact=False) for state in states}
    # Without history a state's own age stands, which is true as a lower bound.
    with suppress(SourceError, DeadlineError):
        started = recording_start(home.hass).timestamp()
        doubtful, dated = {}, home.runtime.shared(_dated)
        async for state in paced(states):
            if not _may_be_rewritten(home, state, started):
                found[state.entity_id] = Since(state.last_changed, exact=True)
            elif (known := dated.get(state.entity_id)) and known[0] == state.last_changed:
                found[state.entity_id] = known[1]
            else:
                doubtful[state.entity_id] = state.last_changed
        recorded = await _async_recorded(home, list(doubtful)) if doubtful else {}
        # A bound may rest on rows that are not written yet.
        dated |= {name: (doubtful[name], since) for name, since in recorded.items() if since.exact}
        found |= recorded
    return found


def _dated(_runtime: Runtime) -> dict[str, tuple[datetime, Since]]:
    """What the recorder has told of each entity, which holds until its `last_changed` moves."""
    return {}


def _may_be_rewritten(home: Home, state: State, started: float) -> bool:
    entry = er.async_get(home.hass).async_get(state.entity_id)
    changed = state.last_changed_timestamp
    return (
        changed < started + 3 * SETTLING_SECONDS
        or state.state in NO_VALUE
        or state.domain in UNCONNECTED
        or not (entry and entry.config_entry_id)  # What YAML makes, an action can reload.
        or was_reconfigured(home, state.entity_id, changed)
    )


async def _async_recorded(home: Home, entity_ids: list[str]) -> dict[str, Since]:
    ever = Window(dt_util.utc_from_timestamp(1), dt_util.utcnow())
    rows = limits.ROWS_FOR_SINCE * len(entity_ids)
    histories = await async_histories(home, entity_ids, ever, max_rows=rows)
    breaks = {name: list(_breaks(each)) async for name, each in paced(histories.items())}
    harmless = await async_not_outages(home, [gap for each in breaks.values() for gap, _ in each])
    found = {}
    async for entity_id, history in paced(histories.items()):
        first = len(history) - 1
        for absence, before in breaks[entity_id]:
            was_only_removed = set(history.states[before + 1 : first]) == {REMOVED}
            if not (absence in harmless or was_only_removed):
                break
            first = before
        if first >= 0:
            found[entity_id] = Since(history.time(first), exact=first > 0)
    return found


def _breaks(history: History) -> Iterator[tuple[Absence, int]]:
    """Yield each stretch without a value that the present state had, with the row before it."""
    after = len(history) - 1
    for index in range(after - 1, -1, -1):
        if history.codes[index] == history.codes[-1]:
            yield Absence(history.entity_id, history.times[index + 1], history.times[after]), index
            after = index
        elif history.text(index) not in NO_VALUE:
            return
