"""Tells the moments that an entity spends without a state in a restart or a reload from outages."""

import asyncio
from bisect import bisect_left
from collections.abc import Collection, Sequence
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from homeassistant.const import EVENT_CALL_SERVICE, STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util

from ...base.pacing import paced
from ...base.reloads import EntryUnloads
from ...base.times import Window
from ...privacy.view import Home
from .events import async_events
from .history import NO_VALUE, REMOVED, History, async_over_rows
from .uptime import async_uptime

RELOAD_SECONDS = 60
"""How long a reload can keep an entity away."""
SETTLING_SECONDS = 300
"""How long after a start an integration can still be fetching its first states."""

# These have no connection to lose, so whatever takes them away for a moment is a save.
UNCONNECTED = frozenset(
    {
        *("automation", "script", "counter", "timer", "schedule", "zone", "person"),
        *("input_boolean", "input_button", "input_datetime"),
        *("input_number", "input_select", "input_text"),
    }
)
_GONE = (REMOVED, STATE_UNAVAILABLE)
_LONGEST_START = timedelta(minutes=15)
_HOUR, _BY_HAND = 3_600, 3


class Absence(NamedTuple):
    """A stretch of POSIX time in which an entity had no value. Its end may not be known."""

    entity_id: str
    start: float
    end: float | None


async def async_not_outages(home: Home, absences: Collection[Absence]) -> set[Absence]:
    """Return the absences that a restart, a reload or a save accounts for."""
    if not absences or not home.has("recorder"):
        return set()
    first, last = (end(each.start for each in absences) for end in (min, max))
    start, end = map(dt_util.utc_from_timestamp, (first - RELOAD_SECONDS, last))
    restarts = await _async_restarts(home, Window(start, dt_util.utcnow()))
    calls = await _async_reload_calls(home, Window(start, end))

    def is_accounted_for(absence: Absence) -> bool:
        entity_id, start, end = absence
        at = bisect_left(restarts, start, key=lambda restart: restart[1])
        if at < len(restarts) and restarts[at][0] <= start:
            return end is None or end <= restarts[at][1] + SETTLING_SECONDS
        if end is None or end - start > RELOAD_SECONDS:
            return False
        domain = entity_id.partition(".")[0]
        entry = er.async_get(home.hass).async_get(entity_id)
        owners = {"homeassistant", domain, entry.platform if entry else domain}
        return (
            domain in UNCONNECTED
            or any(_is_just_after(start, calls.get(owner, ())) for owner in owners)
            or was_reconfigured(home, entity_id, start)
        )

    return {each async for each in paced(absences) if is_accounted_for(each)}


async def async_without_reloads(home: Home, histories: Sequence[History]) -> list[History]:
    """Return histories of changes in which each state holds through restarts and reloads."""

    def stretches(changes: History) -> dict[Absence, range]:
        if not any(state in changes.values for state in NO_VALUE):
            return {}
        times = changes.times
        # A scene or a button that was never used is unknown on both sides of a save.
        kinds = (NO_VALUE, _GONE) if STATE_UNKNOWN in changes.values else (NO_VALUE,)
        return {
            Absence(changes.entity_id, times[first], times[after]): range(first, after)
            for kind in kinds
            for first, after in pairwise(changes.turns(kind.__contains__)[1:])
            if changes.text(first) in kind
        }

    def bridged(changes: History, own: dict[Absence, range]) -> History:
        rows = [rows for absence, rows in own.items() if absence in harmless]
        return changes.bridged(rows) if rows else changes

    found = await async_over_rows(lambda: list(map(stretches, histories)), *histories)
    if not (harmless := await async_not_outages(home, [each for own in found for each in own])):
        return list(histories)
    return await asyncio.to_thread(lambda: list(map(bridged, histories, found, strict=True)))


def was_reconfigured(home: Home, entity_id: str, time: float) -> bool:
    """Whether the entity's config entry was reloaded just before, or edited, which reloads it."""
    entry = er.async_get(home.hass).async_get(entity_id)
    owner = home.hass.config_entries.async_get_entry((entry and entry.config_entry_id) or "")
    unloads = home.runtime.shared(EntryUnloads).times.get(owner.entry_id, ()) if owner else ()
    # One that keeps reloading itself is in trouble.
    if _is_just_after(time, unloads) and sum(abs(time - at) < _HOUR for at in unloads) <= _BY_HAND:
        return True
    # A new entry counts as modified at its creation.
    is_edited = owner and owner.modified_at - owner.created_at > timedelta(seconds=RELOAD_SECONDS)
    return bool(owner and is_edited and _is_just_after(time, [owner.modified_at.timestamp()]))


def _is_just_after(time: float, moments: Sequence[float]) -> bool:
    at = bisect_left(moments, time - RELOAD_SECONDS)
    return at < len(moments) and moments[at] <= time


async def _async_restarts(home: Home, window: Window) -> list[tuple[float, float]]:
    """Return the stretches from each stop to the end of the next start-up."""
    spans = await async_uptime(home, window)
    stretches = [(one.end, other.start) for one, other in pairwise(spans)]
    if spans and spans[0].opened_by_start_up:
        stretches.insert(0, (spans[0].start - _LONGEST_START, spans[0].start))
    return [(stop.timestamp(), ready.timestamp()) for stop, ready in stretches]


async def _async_reload_calls(home: Home, window: Window) -> dict[str, list[float]]:
    """Return when each domain was told to reload. A call that is not known excuses nothing."""
    read = await async_events(home, EVENT_CALL_SERVICE, window, containing=['"service":"reload'])
    calls: dict[str, list[float]] = {}
    async for event in paced(read.found):
        calls.setdefault(str(event.data.get("domain")), []).append(event.time)
    return calls
