"""When Home Assistant was running, and when its automations and scripts started."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import pairwise, product
from typing import Any

from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util
from homeassistant.util.json import json_loads_object

from ...base.coverage import WHOLE, Coverage, Gap, Read, Why
from ...base.pacing import paced
from ...base.runtime import Runtime
from ...base.times import Window
from ...ha.recorder import events as stored_events
from ...ha.recorder import runs as stored
from ...ha.recorder.database import async_query, records_events
from ...privacy.view import Home
from .events import async_events, holding
from .reach import async_read

START_EVENTS = {"automation": "automation_triggered", "script": "script_started"}


@dataclass(frozen=True, slots=True)
class RunPeriod:
    """One run of Home Assistant."""

    start: datetime
    end: datetime | None
    """None for the present run. After a crash, the last thing that it wrote."""
    crashed: bool = False


@dataclass(frozen=True, slots=True)
class Start:
    """An automation that passed its conditions, or a script, starting its actions."""

    entity_id: str
    at: datetime
    trigger: str | None
    context_id: str | None


@dataclass(frozen=True, slots=True)
class Starts:
    """Starts, oldest first."""

    starts: list[Start]
    unrecorded: list[str]
    """Those whose starts the recorder's settings leave out: silence proves nothing of them."""
    coverage: Coverage


@dataclass(frozen=True, slots=True)
class RunCount:
    """How often an automation or script started."""

    entity_id: str
    times: int
    last: datetime


async def async_run_periods(home: Home, window: Window) -> list[RunPeriod]:
    """Return the runs that overlap the window, after the one before them, oldest first."""
    present = RunPeriod(stored.recording_start(home.hass), None)
    if present.start <= window.start:
        return [present]
    periods = [present]
    for period in await _async_past_runs(home, present.start):
        periods.append(period)
        if period.start <= window.start:
            break
    return [period for period in reversed(periods) if period.start <= window.end]


def _past_runs(_runtime: Runtime) -> dict[datetime, list[RunPeriod]]:
    return {}


async def _async_past_runs(home: Home, present: datetime) -> list[RunPeriod]:
    """Return the runs before the present one, latest first. They never change, so they are kept."""
    known = home.runtime.shared(_past_runs)
    if present not in known:
        rows = await async_query(home.runtime, lambda session: stored.past_runs(session, present))
        known[present] = [RunPeriod(*row) for row in rows]
    return known[present]


def downtimes(periods: Sequence[RunPeriod], window: Window) -> list[Window]:
    """Return the parts of the window between a run's end and the next start."""
    if not periods:
        return []
    gaps = [(one.end, other.start) for one, other in pairwise(periods)]
    gaps.append((periods[-1].end, window.end))
    spans = (Window(max(end, window.start), min(start, window.end)) for end, start in gaps if end)
    return [span for span in spans if span.start < span.end]


async def async_starts(home: Home, window: Window, entity_id: str) -> Starts:
    """Return the starts of one automation or script, if the caller may see it."""
    event_type = START_EVENTS[entity_id.partition(".")[0]]
    shown = cache(lambda source: home.safe_text(source) or None)
    starts, coverage = list[Start](), WHOLE
    for name, part in await _async_ids_over(home, window, entity_id):
        own = [holding("entity_id", name)]
        read = await async_events(home, event_type, part, entity_id=name, containing=own)
        coverage |= read.coverage
        starts += [
            Start(entity_id, event.at, shown(str(event.data.get("source") or "")), event.context.id)
            async for event in paced(read.found if home.can_see(entity_id) else ())
            if event.data.get("entity_id") == name
        ]
    return Starts(starts, await async_unrecorded(home, [entity_id]), coverage)


async def _async_ids_over(home: Home, window: Window, entity_id: str) -> list[tuple[str, Window]]:
    """Return each id that an entity had, and when. A new id takes over no events."""
    entry = er.async_get(home.hass).async_get(entity_id)
    if entry is None or entry.modified_at <= window.start or not home.can_see(entity_id):
        return [(entity_id, window)]
    parts, end = [], window.end
    for at, old, new in await _async_renames(home, window.start):
        if new == entity_id:
            parts += [(entity_id, Window(at, end))] if at < end else []
            entity_id, end = old, min(end, at)
    return [(entity_id, Window(window.start, end)), *reversed(parts)]


async def _async_renames(home: Home, since: datetime) -> list[tuple[datetime, str, str]]:
    """Return when automations and scripts got new ids, with the old and the new, latest first."""
    read = await async_events(
        home,
        str(er.EVENT_ENTITY_REGISTRY_UPDATED),
        Window(since, dt_util.utcnow()),
        containing=['"old_entity_id":'],
    )
    return [
        (event.at, old, event.data["entity_id"])
        async for event in paced(read.found[::-1])
        if (old := event.data.get("old_entity_id", "")).partition(".")[0] in START_EVENTS
    ]


async def _async_any_modified(home: Home, since: datetime) -> bool:
    registry = er.async_get(home.hass)
    async for entity_id in paced(home.hass.states.async_entity_ids(START_EVENTS)):
        if (entry := registry.async_get(entity_id)) and entry.modified_at > since:
            return True
    return False


def _between_renames(
    window: Window, renames: Iterable[tuple[datetime, str, str]]
) -> Iterator[tuple[Window, dict[str, str | None]]]:
    """Split a window, latest part first, and say which present id each changed id stood for."""
    present: dict[str, str | None] = {}
    end = window.end
    for at, old, new in renames:
        if at < end:
            yield Window(at, end), present
            end = at
        # Whatever had the new id before is another automation.
        present = {**present, old: present.get(new, new), new: None}
    yield Window(window.start, end), present


async def async_run_counts(home: Home, window: Window) -> Read[list[RunCount]]:
    """Count the starts of each automation and script that the caller may see, most first."""
    may_be_renamed = await _async_any_modified(home, window.start)
    renames = await _async_renames(home, window.start) if may_be_renamed else []

    def read(session: Any) -> list[RunCount]:
        counts: dict[str, tuple[int, float]] = {}
        keys = stored_events.type_keys(session, START_EVENTS.values()).values()
        for (part, present), key in product(_between_renames(window, renames), keys):
            for _, text, times, last in stored_events.count_events(session, key, *part.timestamps):
                then = str(json_loads_object(text or "{}").get("entity_id"))
                if entity_id := present.get(then, then):
                    known = counts.get(entity_id, (0, last))
                    counts[entity_id] = known[0] + times, max(known[1], last)
        found = (
            RunCount(name, n, dt_util.utc_from_timestamp(t)) for name, (n, t) in counts.items()
        )
        return sorted(found, key=lambda each: (-each.times, each.entity_id))

    counted, reach = await async_read(home, window, read)
    visible = [each async for each in paced(counted) if home.can_see(each.entity_id)]
    excluded = Coverage(tuple(Gap(Why.EXCLUDED, name) for name in await async_unrecorded(home)))
    return Read(visible, reach.coverage("runs", window) | excluded)


async def async_unrecorded(home: Home, entity_ids: Iterable[str] | None = None) -> list[str]:
    """Return the automations and scripts, of these or of all, whose starts are not recorded."""
    return [
        name
        async for name in paced(entity_ids or home.hass.states.async_entity_ids(START_EVENTS))
        if home.can_see(name)
        and not (
            home.has("recorder")
            and records_events(home.hass, START_EVENTS.get(name.partition(".")[0], ""), name)
        )
    ]
