"""How often each entity changed in a window, and what state each had at one moment."""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.util import dt as dt_util

from ...base.coverage import Coverage, Gap, Read, Why
from ...base.pacing import paced
from ...base.times import Window
from ...ha.recorder import activity as stored
from ...ha.recorder.database import async_query
from ...ha.recorder.states import keys_of, recorded_entities
from ...privacy.view import Home
from . import limits
from .reach import async_read
from .reloads import Absence, async_not_outages

_SUBJECT = "states"


@dataclass(frozen=True, slots=True)
class EntityActivity:
    """What one entity wrote to the recorder."""

    entity_id: str
    rows: int
    """Every update, those of attributes alone included."""
    changes: int
    """Changes of state. Getting a state back after a start or a reload is none."""
    outage_times: Sequence[float]
    """When it became `unavailable`, other than for a restart or a reload, oldest first."""

    @property
    def outages(self) -> int:
        """How often it became `unavailable`."""
        return len(self.outage_times)

    @property
    def last_outage(self) -> datetime | None:
        """When it last did."""
        return dt_util.utc_from_timestamp(self.outage_times[-1]) if self.outage_times else None


@dataclass(frozen=True, slots=True)
class Activity:
    """The entities that wrote anything, busiest first."""

    window: Window
    """What was counted: the end of the window that was asked for, if that held too many rows."""
    entities: list[EntityActivity]
    coverage: Coverage


async def async_activity(home: Home, window: Window) -> Activity:
    """Count each visible entity's updates, changes and outages."""

    def read(session: Any) -> tuple[dict[int, str], stored.Counts]:
        names = recorded_entities(session)
        return names, stored.count_rows(
            home.hass,
            session,
            names,
            *window.timestamps,
            most_rows=limits.COUNTED_ROWS,
            most_outages=limits.OUTAGES,
        )

    (names, counts), reach = await async_read(home, window, read)
    coverage = reach.coverage(_SUBJECT, window)
    if counts.start > window.start.timestamp():
        window = Window(dt_util.utc_from_timestamp(counts.start), window.end)
        coverage |= Coverage((Gap(Why.CAPPED, _SUBJECT, end=window.start),))
    absences = [Absence(names[key], start, end) async for key, start, end in paced(counts.outages)]
    harmless = await async_not_outages(home, absences)
    outages: defaultdict[str, list[float]] = defaultdict(list)
    undone: Counter[str] = Counter()
    async for each in paced(absences):
        if each in harmless:
            undone[each.entity_id] += 1 if each.end is None else 2
        else:
            insort(outages[each.entity_id], each.start)
    entities = [
        EntityActivity(
            name, rows, max(0, counts.changes[key] - undone[name]), outages.get(name, ())
        )
        async for key, rows in paced(counts.rows.items())
        if home.scope.includes_past(name := names[key])
    ]
    entities.sort(key=lambda each: (-each.rows, each.entity_id))
    return Activity(window, entities, coverage)


async def async_availability_at(home: Home, moment: datetime) -> Read[dict[str, bool]]:
    """Tell, for each visible entity with a recorded state at that moment, if it was available."""

    def read(session: Any) -> dict[str, bool]:
        names = recorded_entities(session)
        states = stored.states_at(session, names, moment.timestamp())
        return {names[key]: s != STATE_UNAVAILABLE for key, s in states.items() if s is not None}

    instant = Window(moment, moment)
    found, reach = await async_read(home, instant, read)
    visible = {name: was async for name, was in paced(found.items()) if home.can_see(name)}
    return Read(visible, reach.coverage(_SUBJECT, instant))


async def async_returns(home: Home, down_at: Mapping[str, datetime]) -> dict[str, datetime]:
    """Return when each entity first had a state again, after a time at which it was unavailable."""

    def read(session: Any) -> dict[str, datetime]:
        return {
            entity_id: dt_util.utc_from_timestamp(time)
            for entity_id, key in keys_of(home.hass, session, down_at).items()
            if (time := stored.first_available(session, key, down_at[entity_id].timestamp()))
        }

    return await async_query(home.runtime, read) if down_at else {}
