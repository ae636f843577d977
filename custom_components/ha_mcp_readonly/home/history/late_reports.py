"""Changes that answer an action, but came too late to carry its context."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import timedelta
from itertools import zip_longest
from typing import Any

import voluptuous as vol
from homeassistant.const import ENTITY_MATCH_ALL, EVENT_CALL_SERVICE
from homeassistant.helpers import config_validation as cv

from ...base.pacing import paced
from ...base.times import Window
from ...base.tree import as_mapping
from ...ha.triggers import targeted_entities
from ...privacy.view import Home
from .events import RecordedEvent, async_events
from .history import NO_VALUE, History, async_over_rows
from .states import async_histories

_PATIENCE = timedelta(minutes=2)
_TARGET = vol.Schema(cv.TARGET_SERVICE_FIELDS, extra=vol.REMOVE_EXTRA)
# By how an action's name begins, the states on the way to what it asks for, and that one.
_WAYS = {
    "turn_off": ("off",),
    "open": ("opening", "unlocking", "open"),
    "close": ("closing", "closed"),
    "lock": ("locking", "locked"),
    "unlock": ("unlocking", "unlocked"),
    "alarm_disarm": ("disarming", "disarmed"),
    "media_pause": ("paused",),
    "media_stop": ("idle",),
    "media_play": ("buffering", "playing"),
    "play_media": ("buffering", "playing"),
    "start": ("cleaning",),
    "return_to_base": ("returning", "docked"),
}
_UNDER_WAY = frozenset(state for *states, _ in _WAYS.values() for state in states) | {"arming"}


async def async_late_reports(
    home: Home, entity_ids: Collection[str], window: Window
) -> dict[str, list[float]]:
    """Return the times at which entities did what an action had asked that no user called."""
    read = Window(window.start - _PATIENCE, window.end)
    reached: dict[int, set[str]] = {}
    calls: defaultdict[str, list[RecordedEvent]] = defaultdict(list)
    async for call in paced((await async_events(home, EVENT_CALL_SERVICE, read)).found):
        if id(call.data) not in reached:
            reached[id(call.data)] = _reached(home, call.data, entity_ids)
        for entity_id in reached[id(call.data)]:
            calls[entity_id].append(call)
    histories = await async_histories(home, calls, read, contexts=True)
    return await async_over_rows(
        lambda: {name: list(_late(each, calls[name])) for name, each in histories.items()},
        *histories.values(),
    )


def _reached(home: Home, call: Mapping[str, Any], entity_ids: Collection[str]) -> set[str]:
    try:
        target = _TARGET(dict(as_mapping(call.get("service_data"))))
    except vol.Invalid, TypeError:
        return set()
    is_all = target.get("entity_id") == ENTITY_MATCH_ALL
    return {
        each
        for each in (entity_ids if is_all else targeted_entities(home.hass, target))
        if each in entity_ids and call.get("domain") in (each.partition(".")[0], "homeassistant")
    }


def _late(history: History, calls: Sequence[RecordedEvent]) -> Iterator[float]:
    """Follow each call until it is carried out, or something else happens."""
    times = history.times
    for call, following in zip_longest(calls, calls[1:]):
        own, parent, user = call.raw_context
        if user and not parent:
            continue
        until = call.time + _PATIENCE.total_seconds()
        until = min(until, following.time) if following else until
        for row in range(max(bisect_left(times, call.time), 1), bisect_left(times, until)):
            context, _, author = history.raw_context(row)
            before, state = history.text(row - 1), history.text(row)
            if context != own:
                if author or not _is_asked_for(call.data, before, state):
                    break
                yield times[row]
            # A device may first repeat its old state, as it begins to move.
            if state not in _UNDER_WAY and not (state == before and _way(call.data)):
                break


def _way(call: Mapping[str, Any]) -> Sequence[str]:
    action = str(call.get("service"))
    if action.startswith("alarm_arm_"):
        return "arming", action.replace("alarm_arm_", "armed_")
    return next((states for name, states in _WAYS.items() if action.startswith(name)), ())


def _is_asked_for(call: Mapping[str, Any], before: str, state: str) -> bool:
    action, data = str(call.get("service")), as_mapping(call.get("service_data"))
    if state in NO_VALUE:
        return False
    if way := _way(call):
        return state in way or state == before
    if action == "turn_on":
        return state != "off"
    if action == "toggle" or action.endswith("_position") or state == before:
        return True
    # A setting is asked for by its value, and one such as a fan's speed switches the device on.
    values = {str(value).removesuffix(".0") for value in data.values()}
    return state.removesuffix(".0") in values or (before, state) == ("off", "on")
