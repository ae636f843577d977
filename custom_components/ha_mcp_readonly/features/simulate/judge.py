"""Says what the real home would make of a call that a simulation is about to stand in for."""

from typing import Any

import voluptuous as vol
from homeassistant.const import ENTITY_MATCH_ALL
from homeassistant.helpers import config_validation as cv

from ...automation.steps import TARGET_KEYS, Section, steps_in
from ...base.pacing import paced
from ...base.problem import Severity
from ...base.tree import as_list, as_mapping, leaves
from ...home.targets import TargetRule, async_description
from ...privacy.mask import has_mask
from ...privacy.view import Home
from ...sandbox.scenario import Judgement
from ..validate.calls import async_call_problems

_TARGET = vol.Schema(cv.ENTITY_SERVICE_FIELDS)
_TARGET_FIELDS = frozenset({*TARGET_KEYS, *map(str, cv.ENTITY_SERVICE_FIELDS)})


async def async_judge(home: Home, action: str, data: dict[str, Any]) -> Judgement:
    """Check a call's data as `validate_config` does, and resolve its target."""
    description = await async_description(home.hass, "action", action)
    refusal = await _async_refusal(home, action, data, responds="response" in description)
    domain = action.partition(".")[0]
    takes_entities = "target" in description or (
        not description.get("fields") and "entity_id" in data
    )
    is_own = any(str(each).startswith(f"{domain}.") for each in as_list(data.get("entity_id")))
    if not (takes_entities or is_own):
        return Judgement(refusal, (), ())
    try:
        target = _TARGET({key: data[key] for key in _TARGET_FIELDS if key in data})
    except (vol.Invalid, TypeError) as error:  # HA's own validator trips over a number.
        return Judgement(f"its target is not valid: {error}", (), ())
    accepted = as_mapping(description.get("target"))
    if not accepted.get("entity") and domain != "homeassistant":
        accepted = (
            {**accepted, "entity": {"domain": domain}} if is_own or not accepted else accepted
        )
    rule = TargetRule(home.hass, action, accepted, is_action=True)
    return await _async_resolved(home, rule, target, refusal)


async def _async_refusal(
    home: Home, action: str, data: dict[str, Any], *, responds: bool
) -> str | None:
    if any(has_mask(str(value)) for _, value in leaves(data)):
        return None
    # Whether the step wants a response is for the engine to check.
    wish = {"response_variable": "response"} if responds else {}
    (step,) = steps_in(Section.ACTION, {"action": action, "data": data, **wish})
    problems = await async_call_problems(home, step)
    return next((each.text for each in problems if each.severity is Severity.ERROR), None)


async def _async_resolved(
    home: Home, rule: TargetRule, target: dict[str, Any], refusal: str | None
) -> Judgement:
    states = home.hass.states
    if target.get("entity_id") == ENTITY_MATCH_ALL:
        written, others = [], states.async_entity_ids()
    else:
        written = [each for each in as_list(target.get("entity_id")) if "." in each]
        # The members of a group that is out of sight are not to be told either.
        visible = [each for each in written if not home.scope.hides(each)]
        selected = rule.select({**target, "entity_id": visible})
        others = sorted((selected.referenced | selected.indirectly_referenced) - {*written})
        written = [each for each in written if each in selected.referenced or each not in visible]

    def fits(entity_id: str) -> bool | None:
        state = states.get(entity_id)
        return rule.fits(state) if state and home.can_see(entity_id) else None

    reached = [each async for each in paced(others) if fits(each)]
    return Judgement(refusal, written, reached, [each for each in written if fits(each) is False])
