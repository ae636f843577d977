"""Tests one condition that holds no template, with Home Assistant's own code."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import voluptuous as vol
from homeassistant.core import State, valid_entity_id
from homeassistant.exceptions import ConditionError, HomeAssistantError
from homeassistant.helpers import condition
from homeassistant.helpers import entity_registry as er

from ...answers.fit import clip
from ...answers.wording import some
from ..config.tree import as_mapping, leaves
from ..home import Home
from ..templates.inputs import redacted_parts
from .defusing import defused
from .dry_run import dry_run
from .schemas import async_validated_condition
from .targets import selected

_MOST_ENTITIES = 300


@dataclass(frozen=True, slots=True)
class Verdict:
    """Whether a condition holds now, or None if that cannot be told, and why."""

    holds: bool | None
    because: str | None = None


async def async_verdict(home: Home, config: Mapping[str, Any]) -> Verdict:
    """Test a condition, unless its answer would tell of something that is masked or hidden."""
    entity_ids = _entities_read(home, config)
    attribute = config.get("attribute") or as_mapping(config.get("options")).get("attribute")
    if refusal := _refusal(home, entity_ids, attribute):
        return Verdict(None, refusal)
    try:
        with dry_run(home):
            holds = await _async_test(home, config)
    except ConditionError as error:
        return Verdict(False, clip(home.safe_text(" ".join(str(error).split())), 200))
    except vol.Invalid, HomeAssistantError:
        return Verdict(None, "Home Assistant cannot set it up")
    values = [_value(home, one, attribute) for one in entity_ids if not one.startswith("zone.")]
    return Verdict(holds, some(values, 3) or None)


def visible_state(home: Home, entity_id: str) -> State | None:
    """Return a state to be passed to the worker, which gets it redacted."""
    return home.hass.states.get(entity_id) if home.can_see(entity_id.lower()) else None


async def _async_test(home: Home, config: Mapping[str, Any]) -> bool | None:
    validated = await async_validated_condition(home.hass, defused(config))
    checker = await condition.async_from_config(home.hass, validated)
    try:
        return checker.async_check(variables={})
    finally:
        checker.async_unload()


def _entities_read(home: Home, config: Mapping[str, Any]) -> list[str]:
    """Find every entity that it may read, in whichever option it stands."""
    registry = er.async_get(home.hass)
    words = (
        word.strip().lower()
        for path, leaf in leaves(config)
        if isinstance(leaf, str) and path[:1] not in (("condition",), ("alias",))
        for word in leaf.split(",")
    )
    ids = dict.fromkeys(er.async_resolve_entity_id(registry, word) or "" for word in words)
    named, held = selected(home, as_mapping(config.get("target")), primary=False)
    return [one for one in (*ids, *sorted((named | held) - ids.keys())) if valid_entity_id(one)]


def _refusal(home: Home, entity_ids: list[str], attribute: object) -> str | None:
    if len(entity_ids) > _MOST_ENTITIES:
        return f"it reads more than {_MOST_ENTITIES} entities"
    for entity_id in entity_ids:
        # The same answer for a hidden entity as for none, or this would tell which ones exist.
        if not home.can_see(entity_id) or home.hass.states.get(entity_id) is None:
            return "an entity that it reads is missing"
        parts = redacted_parts(home, entity_id)
        if "state" in parts or attribute in parts:
            return f"what it reads of {entity_id} is masked here"
    return None


def _value(home: Home, entity_id: str, attribute: object) -> str:
    if (state := home.hass.states.get(entity_id)) is None:
        return f"{entity_id} is gone"
    if isinstance(attribute, str):
        value = home.safe_attributes(entity_id, state.attributes).get(attribute, "not set")
        return f"{attribute} of {entity_id} is {clip(str(value), 40)}"
    return f"{entity_id} is {clip(home.scope.mask_ids(state.state), 40)}"
