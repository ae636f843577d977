"""The logbook of a whole window: the database counts it, and only a page is put into words."""

import asyncio
import heapq
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from homeassistant.const import STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.util import dt as dt_util
from homeassistant.util.json import json_loads_object

from ...base.answers.fit import clip
from ...base.answers.records import Bare, Page
from ...base.answers.text import plain
from ...base.coverage import Coverage, Gap, Read, Why
from ...base.pacing import paced
from ...base.times import Window, in_local_time
from ...ha.recorder import logbook as stored
from ...ha.recorder.database import async_query
from ...ha.recorder.sql import RawContext
from ...ha.recorder.states import attribute_texts
from ...privacy.view import Home
from . import limits
from .history import History
from .key_attributes import DOINGS, attribute_changes, key_attributes
from .logbook_causes import Cause, async_causes
from .logbook_events import async_event_counts, async_event_entries
from .logbook_selection import Actor, Selection, Sources, async_sources
from .reloads import Absence, async_not_outages
from .states import async_histories

RELOAD = "a reload or restart"
_LONGEST_TEXT = 200
_LOST_ATTRIBUTES = (Why.CAPPED, Why.TOO_LARGE)


@dataclass(frozen=True, slots=True, kw_only=True)
class LogbookEntry:
    """One thing that happened: a new state, a new setting, or a message."""

    at: Bare[datetime]
    subject: Bare[str]
    what: Bare[str]
    cause: str | None
    user: str | None


@dataclass(frozen=True, slots=True)
class Logbook:
    """Entries, newest first."""

    window: Window
    """The part of the window that the recorder holds."""
    entries: Page[LogbookEntry]
    coverage: Coverage


class _Row(NamedTuple):
    """An entry before its cause is known."""

    time: float
    subject: str
    message: str
    context: RawContext
    change: stored.StateChange | None = None


async def async_logbook(
    home: Home, window: Window, selection: Selection | None, limit: int, offset: int = 0
) -> Logbook:
    """Return a page of the selected entries; with None, of those of the whole home."""
    sources = await async_sources(home, window, selection or Selection())
    names, reach, depth = sources.names, sources.reach, min(offset + limit, limits.LOGBOOK_ROWS)

    def read(session: Any) -> tuple[list[stored.StateChange], int]:
        return stored.newest_changes(
            session, names, *window.timestamps, depth, sources.orphans, sources.author
        )

    changes, total = await async_query(home.runtime, read)
    settings, with_changes, of_settings = await _async_settings(home, sources)
    events = await async_event_entries(home, sources, depth)
    coverage = reach.coverage("the logbook", window) | of_settings | events.coverage
    if max(total, events.found.total) > depth and offset + limit > depth:
        coverage |= Coverage((Gap(Why.CAPPED, "entries so far down the list"),))

    def page() -> list[_Row]:
        states = (_Row(c.time, names[c.key], "", c.context, c) for c in changes)
        parts = (states, sorted(settings, key=_age), (_Row(*each) for each in events.found.items))
        return list(islice(heapq.merge(*parts, key=_age), offset, offset + limit))

    rows = await _async_worded(home, await asyncio.to_thread(page), with_changes)
    reloads = await _async_reloads(home, changes, names, rows)
    causes = await async_causes(home, [(row.time, row.subject, row.context) for row in rows])
    entries = [
        _entry(home, row, Cause(RELOAD) if (row.subject, row.time) in reloads else cause)
        async for row, cause in paced(zip(rows, causes, strict=True))
    ]
    total += len(settings) + events.found.total
    return Logbook(reach.clip(window), Page(entries, total, offset), coverage)


def _age(row: _Row) -> float:
    return -row.time


def _entry(home: Home, row: _Row, cause: Cause) -> LogbookEntry:
    return LogbookEntry(
        at=home.redact.moment(row.subject, dt_util.utc_from_timestamp(row.time)),
        subject=clip(row.subject, _LONGEST_TEXT),
        what=clip(row.message, _LONGEST_TEXT),
        cause=clip(cause.text, _LONGEST_TEXT) or None,
        user=cause.user,
    )


async def async_other_entries(home: Home, sources: Sources) -> Read[Counter[str]]:
    """Count, by their subjects, the entries that are no change of state."""
    settings, _, coverage = await _async_settings(home, sources)
    events = await async_event_counts(home, sources)
    return Read(events.found + Counter(row.subject for row in settings), coverage | events.coverage)


async def _async_settings(
    home: Home, sources: Sources
) -> tuple[list[_Row], dict[tuple[str, float], str], Coverage]:
    """Return the changes of key attributes: those on their own, and those with a new state."""
    window = sources.window
    updated = {
        entity_id: key
        async for key, entity_id in paced(sources.names.items())
        if key_attributes(entity_id)
        and not ((now := home.hass.states.get(entity_id)) and now.last_updated < window.start)
    }

    def read(session: Any) -> set[tuple[int, float]]:
        return stored.update_times(session, updated.values(), *window.timestamps, sources.author)

    authored = await async_query(home.runtime, read) if sources.selection.by else None
    histories = await async_histories(
        home, updated, window, attributes=key_attributes(*updated), contexts=True
    )
    is_by_hand = sources.selection.by and sources.selection.by.actor is Actor.HAND
    rows: list[_Row] = []
    with_changes: dict[tuple[str, float], str] = {}

    def add(history: History) -> None:
        words: defaultdict[int, list[str]] = defaultdict(list)
        for row, name, old, new in attribute_changes(history, key_attributes(history.entity_id)):
            if is_by_hand and name in DOINGS:
                continue
            was = "" if old is None else f" (was {plain(old)})"
            words[row].append(f"{name} {plain(new)}{was}")
        for row, phrases in words.items():
            time, message = history.times[row], ", ".join(phrases)
            if history.codes[row] != history.codes[row - 1] and not history.appeared(row):
                with_changes[history.entity_id, time] = message
            elif authored is None or (updated[history.entity_id], time) in authored:
                rows.append(_Row(time, history.entity_id, message, history.raw_context(row)))

    await asyncio.to_thread(lambda: list(map(add, histories.values())))
    gaps = (gap for each in histories.values() for gap in each.coverage.gaps)
    return rows, with_changes, Coverage(tuple(g for g in gaps if g.why in _LOST_ATTRIBUTES))


async def _async_worded(
    home: Home, rows: list[_Row], with_changes: Mapping[tuple[str, float], str]
) -> list[_Row]:
    """Put the changes of state into words. That of an event entity is only a time."""
    keys = {r.change.attributes_key for r in rows if r.change and r.subject.startswith("event.")}

    def read(session: Any) -> dict[int | None, object]:
        texts = zip(keys, attribute_texts(session, keys), strict=True)
        return {key: json_loads_object(text).get("event_type") for key, text in texts}

    kinds = await async_query(home.runtime, read) if keys else {}

    def worded(row: _Row) -> _Row:
        if row.change is None:
            return row
        message = in_local_time(home.redact.state(row.subject, row.change.state))
        if row.subject.startswith("event.") and (kind := kinds[row.change.attributes_key]):
            message += f" {kind}"
        if settings := with_changes.get((row.subject, row.time)):
            message += f", {settings}"
        return row._replace(message=message)

    return [worded(row) async for row in paced(rows)]


async def _async_reloads(
    home: Home, changes: Sequence[stored.StateChange], names: Mapping[int, str], rows: list[_Row]
) -> set[tuple[str, float | None]]:
    """Return the entity and time of each change that only takes it through a reload."""
    shown = {(row.subject, row.time) for row in rows}
    absences = [
        Absence(name, change.old_time, change.time)
        async for change in paced(changes)
        if _had_no_value(names[change.key], change.old_state)
        and change.old_time
        and not shown.isdisjoint(
            ((name := names[change.key], change.old_time), (name, change.time))
        )
    ]
    harmless = await async_not_outages(home, absences)
    return {(each.entity_id, time) for each in harmless for time in (each.start, each.end)}


def _had_no_value(entity_id: str, state: str | None) -> bool:
    """A person is `unknown` until a tracker is back, but a button is so until it is pressed."""
    is_tracked = entity_id.startswith(("person.", "device_tracker."))
    return state == STATE_UNAVAILABLE or (state == STATE_UNKNOWN and is_tracked)
