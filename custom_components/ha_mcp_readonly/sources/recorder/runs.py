"""When Home Assistant was running, and when its automations and scripts started."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any

from homeassistant.components.recorder.db_schema import (
    EventData,
    Events,
    EventTypes,
    RecorderRuns,
)
from homeassistant.components.recorder.models import bytes_to_ulid_or_none, process_timestamp
from homeassistant.util import dt as dt_util
from homeassistant.util.json import json_loads_object
from sqlalchemy import select
from sqlalchemy.orm import Session

from ...answers.times import Window
from ..home import Home
from ..pacing import slices
from .database import async_catch_up, async_query, recorder_of

MAX_PERIODS = 1_000
MAX_STARTS = 20_000
_START_EVENTS = {"automation": "automation_triggered", "script": "script_started"}


@dataclass(frozen=True, slots=True)
class RunPeriod:
    """One run of Home Assistant."""

    start: datetime
    end: datetime | None
    """None for the present run."""
    crashed: bool = False
    """Whether it ended without shutting down. `end` is then the next start, not the crash."""


@dataclass(frozen=True, slots=True)
class Start:
    """An automation that passed its conditions, or a script, starting its actions."""

    entity_id: str
    at: datetime
    trigger: str | None
    context_id: str | None


@dataclass(frozen=True, slots=True)
class Starts:
    """Starts, oldest first. All those from `complete_from` on are there."""

    starts: list[Start]
    complete_from: datetime


async def async_run_periods(home: Home, window: Window) -> list[RunPeriod]:
    """Return the runs that overlap the window, after the one before them, oldest first."""
    present = RunPeriod(recorder_of(home).recorder_runs_manager.recording_start, None)
    if present.start <= window.start:
        return [present]
    statement = (
        select(RecorderRuns.start, RecorderRuns.end, RecorderRuns.closed_incorrect)
        .where(RecorderRuns.start < present.start, RecorderRuns.end.is_not(None))
        .order_by(RecorderRuns.start.desc())
        .limit(MAX_PERIODS)
    )
    periods = [present]
    for start, end, crashed in await async_query(home, lambda s: s.execute(statement).all()):
        periods.append(RunPeriod(process_timestamp(start), process_timestamp(end), bool(crashed)))
        if periods[-1].start <= window.start:
            break
    return [period for period in reversed(periods) if period.start <= window.end]


def downtimes(periods: Sequence[RunPeriod], window: Window) -> list[Window]:
    """Return the parts of the window between a run's end and the next start."""
    if not periods:
        return []
    gaps = [(one.end, other.start) for one, other in pairwise(periods)]
    gaps.append((periods[-1].end, window.end))
    spans = (Window(max(end, window.start), min(start, window.end)) for end, start in gaps if end)
    return [span for span in spans if span.start < span.end]


async def async_starts(home: Home, window: Window, entity_id: str | None = None) -> Starts:
    """Return the starts of one automation or script, or of all that the caller may see."""
    await async_catch_up(home, None, window.end.timestamp())
    types = [name for kind, name in _START_EVENTS.items() if (entity_id or kind).startswith(kind)]

    def read(session: Session) -> Starts:
        starts: list[Start] = []
        complete_from = window.start
        keys = select(EventTypes.event_type_id).where(EventTypes.event_type.in_(types))
        for key in session.scalars(keys).all():
            rows = session.execute(_newest_events(key, window, entity_id)).all()
            if len(rows) == MAX_STARTS:
                complete_from = max(complete_from, dt_util.utc_from_timestamp(rows[-1][0]))
            starts += [_start(home, *row) for row in rows if row[1]]
        starts = [start for start in starts if start.at >= complete_from]
        return Starts(sorted(starts, key=lambda start: start.at), complete_from)

    found = await async_query(home, read)
    if home.scope.is_everything:
        return found
    visible = [
        Start(s.entity_id, s.at, s.trigger and home.scope.mask_ids(s.trigger), s.context_id)
        async for batch in slices(found.starts)
        for s in batch
        if home.can_see(s.entity_id)
    ]
    return Starts(visible, found.complete_from)


def _newest_events(key: int | None, window: Window, entity_id: str | None) -> Any:
    """Select the newest events of a type. Those of other entities come without their data."""
    joined = Events.data_id == EventData.data_id
    if entity_id:
        joined &= EventData.shared_data.contains(f'"entity_id":"{entity_id}"', autoescape=True)
    return (
        select(Events.time_fired_ts, EventData.shared_data, Events.context_id_bin)
        .outerjoin(EventData, joined)
        .where(Events.event_type_id == key)
        .where(Events.time_fired_ts.between(window.start.timestamp(), window.end.timestamp()))
        .order_by(Events.time_fired_ts.desc())
        .limit(MAX_STARTS)
    )


def _start(home: Home, time: float, text: str, context: bytes | None) -> Start:
    data = json_loads_object(text)
    source = data.get("source")
    return Start(
        str(data.get("entity_id")),
        dt_util.utc_from_timestamp(time),
        home.redact.text(str(source)) if source else None,
        bytes_to_ulid_or_none(context),
    )
