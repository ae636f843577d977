"""Tie a definition to this home: registry ids, device shorthands, events, and HA's own rules."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import product
from typing import Any

import voluptuous as vol
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import entity_registry as er

from ...automation.ids import is_template
from ...automation.replay.devices import spelt_out
from ...automation.replay.logic import BoundStep, EventFilter, Logic
from ...automation.replay.past import is_masked
from ...automation.steps import PROSE_KEYS, Section, Step, top_steps
from ...base.errors import BadArgumentError
from ...base.tree import as_list, as_mapping, leaves, plain
from ...ha.device_triggers import async_event_trigger, is_event_trigger
from ...ha.triggers import (
    EntityRule,
    async_condition_rule,
    async_trigger_rule,
    targeted_entities,
)
from ...home.history.states import is_readable
from ...privacy.view import Home

MOST_STEPS = 500
MOST_ENTITIES = 1_000

_MASKED = "part of it is a secret or is hidden"
# The replay does not read these, so it does not matter if they are masked.
_UNREAD = (*PROSE_KEYS, "variables", "device_id", "webhook_id", "payload", "topic", "command")
_CALENDAR_EDGES = {"calendar.event_started": "start", "calendar.event_ended": "end"}
_MOST_TAGS = 1_000
_LONGEST_PERIOD = timedelta(days=36_525)


async def async_bind(home: Home, config: Mapping[str, Any], unmasked: Any = None) -> Logic:
    """Return the triggers and conditions of an automation, ready to be replayed.

    `unmasked` is the same automation as the home runs it. A caller's draft has none.
    """
    triggers, conditions, own = await asyncio.to_thread(
        lambda: (
            top_steps(config, Section.TRIGGER),
            top_steps(config, Section.CONDITION),
            top_steps(as_mapping(unmasked), Section.TRIGGER),
        )
    )
    steps = sum(1 for top in (*triggers, *conditions) for _ in top.walk())
    _require_within(steps, MOST_STEPS, "triggers and conditions")
    own_id = as_mapping(unmasked).get("id")
    twins = {each.trace_path: each for each in own}
    logic = Logic(
        tuple([await async_bind_step(home, each, twins.get(each.trace_path)) for each in triggers]),
        tuple([await async_bind_step(home, each) for each in conditions]),
        config,
        er.async_get(home.hass).async_get_entity_id("automation", "automation", str(own_id)),
    )
    if any(abs(each) > _LONGEST_PERIOD for step in logic.steps for each in _periods(step)):
        raise BadArgumentError("A replay takes a `for` or an `offset` of at most 100 years.")
    _require_within(sum(len(step.entity_ids) for step in logic.steps), MOST_ENTITIES, "entities")
    return logic


def _periods(step: BoundStep) -> Iterator[timedelta]:
    for options in (step.options, as_mapping(step.options.get("options"))):
        for key in options.keys() & {"for", "offset", "before_offset", "after_offset"}:
            with suppress(vol.Invalid):
                yield cv.time_period(options[key])


def _require_within(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise BadArgumentError(f"A replay takes at most {limit} {what}, not {count}. Send a part.")


async def async_bind_step(home: Home, written: Step, unmasked: Step | None = None) -> BoundStep:
    """Return one trigger or condition, ready to be replayed."""
    step = BoundStep.of(
        written,
        entity_ids=tuple(_entity_id(home, each) for each in written.entity_ids),
        children=tuple([await async_bind_step(home, child) for child in written.children]),
    )
    is_device = step.type == "device"
    if step.is_trigger and (
        step.type in ("event", "tag") or (is_device and is_event_trigger(step.options))
    ):
        return await _async_with_events(home, step, unmasked)
    settings = {key: value for key, value in step.options.items() if key not in _UNREAD}
    if not step.children and _holds_mask(settings):
        return replace(step, obstacle=_MASKED)
    if is_device:
        return spelt_out(step)
    if "." in step.type or (step.type == "sun" and step.is_trigger):
        return await _async_with_rule(home, step)
    return step


def _holds_mask(tree: Any) -> bool:
    return any(is_masked(value) for _, value in leaves(tree))


def _entity_id(home: Home, reference: str) -> str:
    """Return the entity id for an entity id or a registry id."""
    if "." in reference or (entry := er.async_get(home.hass).async_get(reference)) is None:
        return reference
    return entry.entity_id if home.can_see(entry.entity_id) else reference


async def _async_with_events(home: Home, step: BoundStep, unmasked: Step | None) -> BoundStep:
    # A template goes to the worker, which must be given no credential.
    if unmasked and any(is_template(value) for _, value in leaves(_matched(unmasked.options))):
        unmasked = None
    options = plain(unmasked.options) if unmasked and unmasked.type == step.type else step.options
    is_own = options is not step.options
    if step.type == "device":
        if (config := await async_event_trigger(home.hass, _matched(options))) is None:
            return replace(step, obstacle="its device or integration is not set up, or lacks it")
        # What the integration adds is the home's own, but it may copy a caller's word as well.
        is_own = is_own or as_mapping(config.get("event_data")).keys() & options.keys() <= {
            *("device_id", "type", "subtype")
        }
        options = plain(dict(config))
        step = replace(step, options={**step.options, "event_type": options["event_type"]})
    event_types, data = options.get("event_type"), [options.get("event_data") or {}]
    if step.type == "tag":
        tags, scanners = (as_list(options.get(key)) for key in ("tag_id", "device_id"))
        _require_within(len(tags) * len(scanners), _MOST_TAGS, "pairs of tag and scanner")
        event_types, data = (
            "tag_scanned",
            [
                {"tag_id": str(tag)} | ({"device_id": str(scanner)} if scanner else {})
                for tag, scanner in product(tags, scanners or [None])
            ],
        )
    context = as_mapping(options.get("context"))
    if not data or _holds_mask([event_types, data, context]):
        return replace(step, obstacle=_MASKED if data else "it names no tag")
    return replace(step, events=EventFilter(event_types, data, context, is_own))


def _matched(options: Mapping[str, Any]) -> dict[str, Any]:
    skipped = (*PROSE_KEYS, "enabled", "id", "variables")
    return {key: value for key, value in options.items() if key not in skipped}


async def _async_with_rule(home: Home, step: BoundStep) -> BoundStep:
    target, options = step.options.get("target"), as_mapping(step.options.get("options"))
    if step.type == "sun":
        options = {key: step.options[key] for key in ("event", "offset") if key in step.options}
    # These reach HA's validators, which must never be handed a template to compile.
    if any(is_template(value) for _, value in leaves([target, options])):
        return replace(step, obstacle="it has a template among its options")
    await asyncio.sleep(0)  # Resolving a target can take a millisecond, and there may be hundreds.
    find = async_trigger_rule if step.is_trigger else async_condition_rule
    try:
        if edge := _CALENDAR_EDGES.get(step.type):
            reached = targeted_entities(home.hass, vol.Schema(cv.TARGET_FIELDS)(target))
            calendars = sorted(each for each in reached if each.startswith("calendar."))
            entity_ids = _in_sight(home, target, calendars)
            options = {**step.options, "event": edge}
            return replace(step, type="calendar", options=options, entity_ids=entity_ids)
        rule = await find(home.hass, step.type, target, options)
    except vol.Invalid as err:
        return replace(step, obstacle=f"its options are not valid: {err}")
    if not isinstance(rule, EntityRule):
        return replace(step, schedule=rule)
    rule = replace(rule, entity_ids=_in_sight(home, target, rule.entity_ids))
    return replace(step, rule=rule, entity_ids=rule.entity_ids)


def _in_sight(home: Home, target: Any, reached: Iterable[str]) -> tuple[str, ...]:
    """A named target that is out of sight must fare as one that does not exist.

    Both stay, and are undecided. Those reached through an area or a label are left out.
    """
    if home.scope.is_everything:
        return tuple(reached)
    named = map(str, as_list(as_mapping(target).get("entity_id")))
    unreadable = [entity_id for entity_id in named if not is_readable(home, entity_id)]
    return (*(each for each in reached if is_readable(home, each)), *unreadable)
