"""Reads the events that a replay asks for: from the recorder, or from a calendar."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cache, partial
from typing import Any

from homeassistant.const import MATCH_ALL
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util

from ...automation.replay.past import (
    CalendarQuery,
    EventQuery,
    PastEvent,
    Query,
    SlipQuery,
    StartsQuery,
)
from ...base.coverage import WHOLE, Coverage, Gap, Read, Why
from ...base.errors import SourceError
from ...base.pacing import Deferred, paced
from ...base.times import Window
from ...base.tree import as_mapping
from ...ha.recorder.database import async_query, records_events
from ...ha.recorder.events import recorded_types
from ...home.entities import visible_entity_ids
from ...home.history.events import RecordedEvent, async_events, holding, subject_of
from ...home.history.reach import async_reach
from ...home.history.runs import START_EVENTS, async_starts
from ...home.history.states import is_readable
from ...home.spelling import slips_of
from ...privacy.view import Home
from ..inventory.upcoming import async_ask, live_entity

# Of these a home has so many that one which differs in what it names is no near miss.
_PLENTIFUL = ("call_service", *START_EVENTS.values())
_A_SECOND = timedelta(seconds=1)


async def async_past_events(home: Home, query: Query, window: Window) -> Read[Sequence[PastEvent]]:
    """Return the events of a window, oldest first."""
    if isinstance(query, CalendarQuery):
        return await _async_in_calendar(home, query, window)
    if isinstance(query, StartsQuery):
        return await _async_real_starts(home, query.entity_id, window)
    if isinstance(query, SlipQuery):
        return Read(await _async_meant(home, query.event_type, window), WHOLE)
    if (event_type := query.event_type) == MATCH_ALL:
        return Read([], Coverage((Gap(Why.CAPPED, "all events"),)))
    if not home.scope.is_everything:
        # An event names a device or a phone in its own way, so what is hidden cannot be found.
        return Read([], Coverage((Gap(Why.FAILED, "events, as some things are hidden from you"),)))
    if home.has("recorder") and await _async_is_left_out(home, query):
        return Read([], Coverage((Gap(Why.EXCLUDED, subject_of(event_type)),)))
    texts = [holding(key, value) for key, value in query.naming]
    first = texts if event_type in _PLENTIFUL else []
    read = await async_events(home, event_type, window, containing=first)
    if texts != first and any(gap.why is Why.CAPPED for gap in read.coverage.gaps):
        read = await async_events(home, event_type, window, containing=texts)
    # One event that was too large is a gap without length.
    gaps = (
        replace(gap, start=gap.start - _A_SECOND) if gap.start and gap.start == gap.end else gap
        for gap in read.coverage.gaps
    )
    return Read(_made_on_demand(home, read.found), Coverage(tuple(gaps)))


async def _async_meant(home: Home, event_type: str, window: Window) -> Sequence[PastEvent]:
    if not (home.scope.is_everything and home.has("recorder")):
        return []
    recorded = await async_query(home.runtime, recorded_types)
    # A type that is masked must not answer a guess.
    meant = [each for each in slips_of(event_type, recorded) if home.safe_text(each) == each]
    if event_type in recorded or not meant:
        return []
    data, read = {"event_type": meant[0]}, await async_events(home, meant[0], window)
    return Deferred(lambda each: PastEvent(each.at, data, data.copy), read.found)


async def _async_real_starts(
    home: Home, entity_id: str, window: Window
) -> Read[Sequence[PastEvent]]:
    subject = f"the runs of {entity_id}"
    if not is_readable(home, entity_id) or (state := home.hass.states.get(entity_id)) is None:
        return Read([], Coverage((Gap(Why.FAILED, "an entity that is missing or out of sight"),)))
    if (last := state.attributes.get("last_triggered")) is None or last <= window.start:
        return Read([PastEvent(last, {}, dict)] if last else [], WHOLE)
    entry = er.async_get(home.hass).async_get(entity_id)
    life = Window(entry.created_at if entry else dt_util.utc_from_timestamp(0), window.end)
    read = await async_starts(home, life, entity_id)
    gaps = [replace(gap, subject=subject) for gap in read.coverage.gaps]
    if home.has("recorder") and (kept := (await async_reach(home, life)).found.start) > life.start:
        gaps.append(Gap(Why.NOT_KEPT, subject, end=kept))
    starts = Deferred(lambda each: PastEvent(each.at, {}, dict), read.starts)
    return Read(starts, Coverage(tuple(gaps)))


async def _async_is_left_out(home: Home, query: EventQuery) -> bool:
    """The recorder drops an event that names an entity which it leaves out."""
    if entity_id := dict(query.naming).get("entity_id"):
        return not records_events(home.hass, query.event_type, entity_id)
    # As `timer.finished` and `script_started` do, events begin with their entities' domain.
    senders = visible_entity_ids(home, re.split(r"[._]", query.event_type)[:1])
    async for each in paced(list(senders)):
        if not records_events(home.hass, query.event_type, each):
            return True
    return False


def _made_on_demand(home: Home, events: list[RecordedEvent]) -> Sequence[PastEvent]:
    shown: dict[int, Mapping[str, Any]] = {}

    def masked(event: RecordedEvent) -> Mapping[str, Any]:
        if id(event.data) not in shown:
            whole = home.redact.data({"event_type": event.event_type, "data": event.data})
            shown[id(event.data)] = as_mapping(whole["data"])
        return shown[id(event.data)]

    return Deferred(
        lambda e: PastEvent(e.at, e.data, partial(masked, e), lambda: e.context, e.is_remote),
        events,
    )


async def _async_in_calendar(
    home: Home, query: CalendarQuery, window: Window
) -> Read[Sequence[PastEvent]]:
    start = dt_util.as_local(window.start - query.offset - _A_SECOND)
    end = dt_util.as_local(window.end - query.offset + _A_SECOND)
    try:
        calendar = live_entity(home, query.entity_id)
        entries = await async_ask(
            home, query.entity_id, lambda: calendar.async_get_events(home.hass, start, end)
        )
    except SourceError:
        return Read([], Coverage((Gap(Why.FAILED, "a calendar"),)))
    events = []
    async for entry in paced(entries):
        edge = entry.start_datetime_local if query.edge == "start" else entry.end_datetime_local
        data = entry.as_dict()
        # The calendar's own attributes have the title under this name, and are masked by it.
        shown = home.safe_attributes(query.entity_id, {**data, "message": data.get("summary")})
        shown["summary"] = shown.pop("message", None)
        events.append(PastEvent(dt_util.as_utc(edge) + query.offset, data, cache(shown.copy)))
    return Read(sorted(events, key=lambda each: each.at), WHOLE)
