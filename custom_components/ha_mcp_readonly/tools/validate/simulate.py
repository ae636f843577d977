"""Runs a scenario in a copy of the home."""

import asyncio
from contextlib import suppress
from datetime import datetime, timedelta

import voluptuous as vol
from homeassistant.helpers import config_validation as cv
from homeassistant.util import dt as dt_util

from ...automation.ids import is_template
from ...automation.steps import walk
from ...base.errors import BadArgumentError, NotFoundError
from ...base.pacing import paced
from ...base.wording import some
from ...features.inventory.state_filter import async_state_called
from ...features.references.index import async_reference_index
from ...features.simulate.cast import CLOCK, Cast
from ...features.simulate.drafts import read_draft, read_given, read_steps
from ...features.simulate.past import PastMoment
from ...features.simulate.staging import Plan, async_perform
from ...features.simulate.story import Story, story_of
from ...home.names import async_resolve_entity
from ...home.possible_states import possible_states
from ...privacy.view import Home
from ...sandbox.scenario import SET_ACTION, Reading
from ..arguments import Document, Text
from ..times import parse_moment
from ..tool import tool

_AFTER_STEPS = timedelta(hours=1)
_LONGEST = timedelta(days=31)
_STATES_SHOWN = 12


@tool(
    "What would happen if: runs steps in a copy of the home, on HA's own engine with a virtual "
    "clock. Gives who calls what and why, what is stopped, errors, loops and end states.",
    {
        vol.Optional(
            "steps",
            description="YAML script steps, plus {set: {id or name: state}}, and a trigger to "
            "fire it: {trigger: mqtt, topic: a, payload: b}",
        ): Document(),
        vol.Optional("given", description="YAML {id or name: state} to start from"): Document(),
        vol.Optional(
            "yaml", description="Draft to add, or replace the item with its id"
        ): Document(),
        vol.Optional("at", description="Start, past or future"): Text(),
        vol.Optional("duration", description="Default: the steps, then 1h"): Text(),
    },
    example={"steps": "- set: {binary_sensor.porch_motion: 'on'}\n- delay: 60"},
)
async def simulate(
    home: Home,
    *,
    steps: str | None = None,
    given: str | None = None,
    yaml: str | None = None,
    at: str | None = None,
    duration: str | None = None,
) -> Story:
    if not (steps or yaml or at or duration):
        raise BadArgumentError(
            "Send steps, such as [{set: {binary_sensor.door: 'on'}}], or a duration to let time "
            "pass. Given states set nothing off."
        )
    now = dt_util.utcnow()
    start, length = _start(at, now), _length(duration) if duration else None
    if length is not None and not timedelta(0) <= length <= _LONGEST:
        raise BadArgumentError(f"duration: at most {_LONGEST.days} days.")
    index = await async_reference_index(home)
    readings = await asyncio.to_thread(read_given, given) if given else {}
    script = await asyncio.to_thread(read_steps, steps) if steps else None
    drafts = await asyncio.to_thread(read_draft, home, index.configuration, yaml) if yaml else []
    walked = await asyncio.to_thread(lambda: list(walk(script.config) if script else ()))
    drafted = {each.item for each in drafts}
    readings = await _async_resolved(home, readings, drafted)
    for data in (step.config["data"] for step in walked if step.action == SET_ACTION):
        typed = {name: Reading(*each) for name, each in data["states"].items()}
        resolved = await _async_resolved(home, typed, drafted)
        data["states"] = {entity_id: list(each) for entity_id, each in resolved.items()}

    cast = Cast(index, [*drafts, *filter(None, [script])])
    cast.is_past = start < now
    for entity_id in readings:
        cast.give(entity_id)
    if duration or not steps:
        await cast.async_grow(heard=[CLOCK])
    plan = Plan(
        start=start,
        length=_AFTER_STEPS if length is None else length,
        waits_for_steps=_LONGEST if length is None else timedelta(0),
        given=readings,
        past=PastMoment(home, start) if cast.is_past else None,
    )
    return await asyncio.to_thread(story_of, cast, await async_perform(home, cast, plan), start)


def _start(at: str | None, now: datetime) -> datetime:
    if at is None or at.lower() == "now":
        return now
    # A time of day alone is today's: "what happens at 23:00" does not ask about last night.
    with suppress(BadArgumentError):
        return parse_moment(f"today {at}")
    return parse_moment(at)


def _length(text: str) -> timedelta:
    """Read `90m`, or any duration that Home Assistant takes, such as `01:30:00` or seconds."""
    with suppress(vol.Invalid, OverflowError):
        length: timedelta = cv.time_period(text)
        return length
    with suppress(BadArgumentError):
        span = parse_moment(f"+{text}") - dt_util.utcnow()
        return timedelta(seconds=round(span.total_seconds()))
    raise BadArgumentError("duration: send a span such as 30m, 8h or 2d.")


async def _async_resolved(
    home: Home, typed: dict[str, Reading], drafted: set[str]
) -> dict[str, Reading]:
    """Read entities and states as people name them. A slip would set nothing off."""
    readings = {}
    async for name, reading in paced(typed.items()):
        entity_id = name if name in drafted else await async_resolve_entity(home, name)
        if entity_id not in drafted and home.hass.states.get(entity_id) is None:
            raise NotFoundError(f"{entity_id} has no state: it is disabled or not loaded.")
        state = reading.state and await async_state_called(home, entity_id, reading.state)
        possible = None if entity_id in drafted else possible_states(home, entity_id)
        if state and possible and state not in possible and not is_template(state):
            raise BadArgumentError(
                f"{entity_id} is never {state!r}; it is one of {some(possible, _STATES_SHOWN)}. "
                "To set a level or a temperature, call its action."
            )
        readings[entity_id] = reading._replace(state=state)
    return readings
