"""Recorded events, filtered by the database."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from homeassistant.core import Context
from homeassistant.util import dt as dt_util
from homeassistant.util.json import json_loads_object

from ...base.coverage import Coverage, Gap, Read, Why
from ...base.times import Window
from ...ha.recorder import events as stored
from ...ha.recorder.database import records_events
from ...ha.recorder.sql import RawContext, as_context
from ...ha.recorder.states import NOT_STORED
from ...privacy.view import Home
from . import limits
from .reach import async_read


class RecordedEvent(NamedTuple):
    """An event. Its data is shared with others, and is neither masked nor in scope."""

    time: float
    event_type: str
    data: Mapping[str, Any]
    raw_context: RawContext
    is_remote: bool

    @property
    def at(self) -> datetime:
        """When it was fired."""
        return dt_util.utc_from_timestamp(self.time)

    @property
    def context(self) -> Context:
        """What ties it to its cause."""
        return as_context(self.raw_context)


def holding(key: str, value: object) -> str:
    """Return the text that stored data has if it has this value under this key."""
    return f"{stored.json_text(key)}:{stored.json_text(value)}"


def subject_of(event_type: str) -> str:
    """Name events of a type, as gaps do."""
    return f"{event_type} events"


async def async_events(
    home: Home,
    event_type: str,
    window: Window,
    *,
    entity_id: str | None = None,
    containing: Collection[str] = (),
) -> Read[list[RecordedEvent]]:
    """Return the events of a type, oldest first.

    Their JSON holds `entity_id` and all of `containing` somewhere, in some databases in any letter
    case: the caller still has to match them.
    """
    subject = subject_of(event_type)
    if not home.has("recorder"):
        return Read([], Coverage((Gap(Why.NEVER_RECORDED, subject),)))
    if not records_events(home.hass, event_type, entity_id):
        return Read([], Coverage((Gap(Why.EXCLUDED, subject),)))
    texts = [*containing, *([stored.json_text(entity_id)] if entity_id else [])]
    read, reach = await async_read(
        home, window, lambda session: read_events(session, [event_type], window, texts)
    )
    return Read(read.found, reach.coverage(subject, window) | read.coverage)


def read_events(
    session: Any, event_types: Collection[str], window: Window, containing: Sequence[str] = ()
) -> Read[list[RecordedEvent]]:
    """Read each type's events, oldest first and type by type, in a query thread."""
    parsed = cache(lambda text: json_loads_object(text) if text else {})
    events: list[RecordedEvent] = []
    gaps: list[Gap] = []
    at = dt_util.utc_from_timestamp
    for event_type, key in stored.type_keys(session, event_types).items():
        rows = stored.newest_events(session, key, *window.timestamps, limits.EVENTS + 1, containing)
        if len(rows) > limits.EVENTS:
            rows.pop()
            gaps.append(Gap(Why.CAPPED, subject_of(event_type), end=at(rows[-1][0])))
        if lost := [time for time, text, *_ in rows if text == NOT_STORED]:
            gaps.append(Gap(Why.TOO_LARGE, subject_of(event_type), at(lost[-1]), at(lost[0])))
        events += (
            RecordedEvent(time, event_type, parsed(text), context, is_remote)
            for time, text, context, is_remote in reversed(rows)
            if not (containing and text == NOT_STORED)
        )
    return Read(events, Coverage(tuple(gaps)))
