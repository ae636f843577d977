"""What has begun in the home before a scenario starts. The copy cannot take that over."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta

import voluptuous as vol
from homeassistant.const import STATE_ON
from homeassistant.core import State
from homeassistant.helpers import config_validation as cv

from ...automation.jinja import facts_of
from ...automation.steps import Section, Step, top_steps, walk
from ...base.pacing import paced
from ...base.tree import as_list, as_mapping
from ...base.wording import some
from ...config.definition import Definition
from ...privacy.view import Home
from ...sandbox.scenario import STEPS, Journal, as_state
from .cast import HELD, Cast
from .members import WAITS

# What a templated `for` is taken to be.
_LONGEST_FOR = timedelta(days=31)

type _StateOf = Callable[[str], State | None]


async def async_under_way(
    home: Home, cast: Cast, journal: Journal, start: datetime, state_of: _StateOf
) -> list[str]:
    """Name the runs and the `for` timers that bear on a scenario and are left out of it."""
    near = {*journal.touched, *(run.item for run in journal.runs), *cast.users_of(journal.touched)}

    def matters(item: str) -> bool:
        return (item in near or STEPS not in cast.drafts) and home.can_see(item)

    doubts = []
    if cast.is_past:
        ran = dict.fromkeys(run.item for run in journal.runs if run.item not in cast.drafts)
        if slow := [item async for item in paced(ran) if _waits(cast, item)]:
            doubts.append(f"no earlier run of {some(slow)} was still under way")
    elif running := [
        state.entity_id
        async for state in paced(home.hass.states.async_all(("automation", "script")))
        if state.attributes.get("current") and matters(state.entity_id)
    ]:
        doubts.append(f"{some(running)}: a run is under way now, and the rest of it is left out")
    if counting := [
        each.item
        async for each in paced(await cast.async_hearing({HELD}))
        if matters(each.item) and any(_counting(home, each, start, state_of))
    ]:
        doubts.append(f"{some(counting)}: a `for` may be counting already, and is left out")
    return doubts


def _waits(cast: Cast, item: str) -> bool:
    member = cast.members.get(item)
    return member is not None and any(step.type in WAITS for step in walk(member.item.config))


def _counting(
    home: Home, definition: Definition, start: datetime, state_of: _StateOf
) -> Iterator[bool]:
    own = home.hass.states.get(definition.item)
    # A trigger knows nothing of what happened before its automation was loaded or switched on.
    since = own.last_changed if own and own.state == STATE_ON and own.last_changed < start else None
    for step in top_steps(as_mapping(definition.config), Section.TRIGGER):
        if "for" in step.options and not step.switched_off:
            began = max(filter(None, (since, start - _length(step))))
            for entity_id in step.entity_ids or _read_by(step):
                state = state_of(entity_id)
                yield state is not None and state.last_updated > began and _fits(step, state, began)


def _length(step: Step) -> timedelta:
    with suppress(vol.Invalid, OverflowError):
        length: timedelta = cv.positive_time_period(step.options["for"])
        return min(length, _LONGEST_FOR)
    return _LONGEST_FOR


def _read_by(step: Step) -> list[str]:
    return [one.target for one in facts_of(str(step.options.get("value_template"))).lookups]


def _fits(step: Step, state: State, began: datetime) -> bool:
    """Say whether a recent update may have set a trigger counting."""
    options = step.options
    if "attribute" in options or "value_template" in options:
        return True
    if state.last_changed <= began:
        return False
    if (wanted := options.get("to")) is not None:
        return state.state in map(as_state, as_list(wanted))
    with suppress(TypeError, ValueError):
        above, below = float(options.get("above", "-inf")), float(options.get("below", "inf"))
        return above < float(state.state) < below
    return True
