"""Which of the logbook's entries are asked for, and where in the database they are."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import Any

from homeassistant.const import EVENT_CALL_SERVICE
from homeassistant.helpers import entity_registry as er
from homeassistant.util.json import json_loads_object

from ...base.pacing import paced, slices
from ...base.times import Window
from ...ha.recorder import authors
from ...ha.recorder import logbook as stored
from ...ha.recorder.database import async_query
from ...ha.recorder.events import count_events, type_keys
from ...ha.recorder.states import keys_of, recorded_entities
from ...privacy.view import Home
from .late_reports import async_late_reports
from .own_entities import own_entity_ids
from .reach import Reach, async_read
from .runs import START_EVENTS, async_run_periods

_START_UP = timedelta(minutes=15)
# What has a switch, a handle or a remote. Other things change by themselves.
_OPERABLE = (
    *("light.", "switch.", "fan.", "cover.", "valve.", "lock.", "alarm_control_panel."),
    *("climate.", "humidifier.", "water_heater.", "media_player.", "remote.", "vacuum."),
    *("lawn_mower.", "siren.", "select.", "number."),
)


class Actor(Enum):
    """A kind of cause."""

    USER = auto()
    AUTOMATION = auto()
    HAND = auto()


@dataclass(frozen=True, slots=True)
class By:
    """Who or what made an entry: any of a kind, or the one with this user id or entity id."""

    actor: Actor
    id: str | None = None


@dataclass(frozen=True, slots=True)
class Selection:
    """Each field that is set must hold. With none, it is the logbook of the whole home."""

    entity_ids: Sequence[str] | None = None
    domains: Collection[str] = ()
    by: By | None = None


@dataclass(frozen=True, slots=True)
class Sources:
    """What a selection comes to in one window."""

    window: Window
    selection: Selection
    is_wanted: Callable[[str], bool]
    names: Mapping[int, str]
    """The entities whose changes are entries, by their keys."""
    orphans: stored.Orphans
    author: authors.Author
    reach: Reach
    starts: Sequence[datetime]
    """When Home Assistant started."""


async def async_sources(home: Home, window: Window, selection: Selection) -> Sources:
    """Find the selected entities that the logbook covers and the caller may see."""
    home.require("logbook")

    def read_names(session: Any) -> dict[int, str]:
        if selection.entity_ids is None:
            return recorded_entities(session)
        keys = keys_of(home.hass, session, selection.entity_ids)
        return {key: name for name, key in keys.items()}

    recorded, reach = await async_read(home, window, read_names)
    is_wanted, covered = _entity_test(home, selection), set[str]()
    async for batch in slices(recorded.values()):
        covered.update(stored.in_logbook(home.hass, [name for name in batch if is_wanted(name)]))
    names = {key: name for key, name in recorded.items() if name in covered}
    registry, gone, older = er.async_get(home.hass), [], []
    async for key, name in paced(names.items()):
        if name.startswith("sensor.") and home.hass.states.get(name) is None:
            gone.append(key)
        entry = registry.async_get(name)
        if reach.has_purged and (entry is None or entry.created_at < reach.oldest):
            older.append(key)
    if gone:
        for key in await async_query(
            home.runtime, lambda session: stored.with_units(session, gone, *window.timestamps)
        ):
            del names[key]
    # A start gives every entity a first row, and so does the purge.
    starts = [period.start for period in await async_run_periods(home, window)]
    start_ups = [
        Window(at - _START_UP, at + _START_UP).timestamps for at in (reach.oldest, *starts)
    ]
    author = await _async_author(home, selection.by, names, window)
    orphans = stored.Orphans(older, start_ups)
    return Sources(window, selection, is_wanted, names, orphans, author, reach, starts)


def _entity_test(home: Home, selection: Selection) -> Callable[[str], bool]:
    named = None if selection.entity_ids is None else set(selection.entity_ids)
    own, lets_in = own_entity_ids(home), stored.entity_filter(home.hass)

    def is_wanted(entity_id: str) -> bool:
        if selection.domains and entity_id.partition(".")[0] not in selection.domains:
            return False
        is_in = entity_id not in own and lets_in(entity_id) if named is None else entity_id in named
        return is_in and home.scope.includes_past(entity_id)

    return is_wanted


async def _async_author(
    home: Home, by: By | None, names: Mapping[int, str], window: Window
) -> authors.Author:
    if by is None:
        return authors.Author()
    if by.actor is Actor.USER:
        return authors.by_user(by.id)
    kinds = [START_EVENTS["automation"]]
    if by.actor is Actor.HAND:
        kinds.append(str(EVENT_CALL_SERVICE))
    types = (await async_query(home.runtime, lambda session: type_keys(session, kinds))).values()
    if by.actor is Actor.HAND:
        operable = {name: key for key, name in names.items() if name.startswith(_OPERABLE)}
        late = (await async_late_reports(home, operable, window)).items()
        return authors.by_hand(operable.values(), types, {operable[e]: times for e, times in late})
    if by.id is None and home.scope.is_everything:
        return authors.by_runs(types, None)

    def read(session: Any) -> dict[int, str]:
        # A run can have begun long before the window.
        return {
            data_key: str(json_loads_object(text or "{}").get("entity_id"))
            for key in types
            for data_key, text, *_ in count_events(session, key, 0, window.end.timestamp())
        }

    runs = (await async_query(home.runtime, read)).items()
    wanted = [
        key async for key, name in paced(runs) if by.id in (None, name) and home.can_see(name)
    ]
    return authors.by_runs(types, wanted)
