"""The recorder's own past: its runs, and the first and last thing that it holds."""

from datetime import datetime, timedelta
from functools import cache
from typing import Any

from homeassistant.components.recorder import db_schema, models
from homeassistant.components.recorder.table_managers import recorder_runs
from homeassistant.core import HomeAssistant
from homeassistant.helpers.json import json_bytes
from homeassistant.util import dt as dt_util
from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from ..capability import Capability
from .database import recorder_of
from .sql import rows

RUNS = Capability("recorder_runs", "when the recorder ran")
RUNS.names(
    db_schema,
    "EventData.hash_shared_data_bytes",
    "Events.time_fired_ts",
    "RecorderRuns.closed_incorrect",
    "RecorderRuns.end",
    "RecorderRuns.start",
    "States.last_updated_ts",
)
RUNS.names(models, "process_timestamp")
RUNS.names(recorder_runs, "RecorderRunsManager.recording_start")
_MANAGER = RUNS.attribute("recorder_runs_manager")
# What leads up to a call, such as its automation's start, may be written along with it.
_A_MOMENT = timedelta(seconds=1)


@RUNS.probed
def recording_start(hass: HomeAssistant) -> datetime:
    """Return when the present run began."""
    start: datetime = _MANAGER.of(recorder_of(hass)).recording_start
    return start


@cache
def _ends() -> Any:
    times = (db_schema.States.last_updated_ts, db_schema.Events.time_fired_ts)
    return select(
        *(
            select(end(time)).where(time < bindparam("before")).scalar_subquery()
            for end in (func.min, func.max)
            for time in times
        )
    )


@RUNS.probed
def recorded_stretch(session: Session, before: datetime | None = None) -> list[datetime]:
    """Return the times of the oldest and the newest state or event, or nothing if there is none."""
    limit = (before or datetime.max.replace(tzinfo=dt_util.UTC)).timestamp()
    times = [time for time in rows(session, _ends(), {"before": limit})[0] if time is not None]
    return [dt_util.utc_from_timestamp(end(times)) for end in (min, max) if times]


@RUNS.probed
def silences_before_enabling(session: Session) -> list[tuple[datetime, datetime]]:
    """Return the last write before each call of `recorder.enable`, and the time of the call.

    The call that begins a pause is seldom recorded: it has taken effect before its turn comes.
    """
    data, event = db_schema.EventData, db_schema.Events
    text = json_bytes({"domain": "recorder", "service": "enable", "service_data": {}})
    keys = select(data.data_id).where(
        data.hash == data.hash_shared_data_bytes(text), data.shared_data == text.decode()
    )
    calls = select(event.time_fired_ts).where(event.data_id.in_(keys))
    silences: list[tuple[datetime, datetime]] = []
    for at in sorted(dt_util.utc_from_timestamp(time) for (time,) in rows(session, calls)):
        silences += ((last, at) for last in recorded_stretch(session, at - _A_MOMENT)[1:])
    return silences


@RUNS.probed
def past_runs(session: Session, before: datetime) -> list[tuple[datetime, datetime, bool]]:
    """Return each run's start, its end, and whether it crashed, latest first."""
    run = db_schema.RecorderRuns
    statement = (
        select(run.start, run.end, run.closed_incorrect)
        .where(run.start < before, run.end.is_not(None))
        .order_by(run.start.desc())
    )
    found = []
    for stored_start, stored_end, crashed in session.execute(statement).all():
        start, end = models.process_timestamp(stored_start), models.process_timestamp(stored_end)
        if crashed:
            # The next start closed it. Its last write is the last sign of life.
            end = max([start, *recorded_stretch(session, end)])
        found.append((start, end, bool(crashed)))
    return found
