"""Whether each condition of a draft holds now."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

import voluptuous as vol
from homeassistant.core import valid_entity_id
from homeassistant.exceptions import ConditionError, HomeAssistantError
from homeassistant.helpers import entity_registry as er

from ...automation.ids import is_template
from ...automation.inert_copy import defused
from ...automation.steps import LOGIC, PROSE_KEYS, Step
from ...base.answers.fit import clip
from ...base.answers.records import Echo
from ...base.pacing import async_sized, has_at_most, paced
from ...base.tree import KeyPath, Tag, as_mapping, leaves
from ...base.wording import some
from ...ha.dry_run import dry_run
from ...ha.validation import async_test_condition
from ...home.entity_view import entity_view
from ...home.targets import TargetRule, async_description
from ...home.template_inputs import async_redacted_parts
from ...privacy.view import Home
from ...sandbox.outcome import Outcome
from ...sandbox.protocol import Fault, Mode
from ...sandbox.render import async_render
from .targets import async_reach

_MOST_MEASURED = 10
_MOST_ENTITIES = 300
# The same answer for a hidden entity as for none, or it would tell which ones exist.
_MISSING = "an entity that it reads is missing"


@dataclass(frozen=True, slots=True)
class Result:
    """Whether a condition holds now, or None if that cannot be told, and why."""

    holds: bool | None
    because: str | None = None


class ConditionTester:
    """Tests the conditions of one piece, each only once."""

    def __init__(
        self,
        home: Home,
        outcomes: Mapping[str, Outcome],
        variables: Mapping[str, Any],
        refused: Container[KeyPath],
    ) -> None:
        """`outcomes` are its templates without `variables`; `refused` are its invalid steps."""
        self._home, self._outcomes, self._variables = home, outcomes, variables
        self._refused = refused
        self._has_run_away = any(one.fault is Fault.RUNAWAY for one in outcomes.values())
        self._results: dict[KeyPath, Result] = {}

    async def async_result(self, step: Step) -> Result:
        """Say whether a condition holds now."""
        if step.path not in self._results:
            self._results[step.path] = await self._async_test(step)
        return self._results[step.path]

    async def _async_test(self, step: Step) -> Result:
        config = {key: value for key, value in step.config.items() if key not in PROSE_KEYS}
        if step.switched_off:
            return Result(None, "it is disabled")
        if step.path in self._refused:
            return Result(None, "it is invalid")
        if is_template(step.enabled):
            return Result(None, "a template decides whether it is enabled")
        if step.type in LOGIC:
            inner = [child for child in step.children if not child.switched_off]
            return _combined(
                step.type, [(await self.async_result(one)).holds async for one in paced(inner)]
            )
        if step.type == "trigger":
            return Result(None, "it depends on the trigger")
        source = config.pop("value_template", None)
        if len(step.entity_ids) > _MOST_ENTITIES or not has_at_most(config, 2 * _MOST_ENTITIES):
            return Result(None, f"it reads more than {_MOST_ENTITIES} entities or values")
        if any(is_template(leaf) or isinstance(leaf, Tag) for _, leaf in leaves(config)):
            return Result(None, "one of its options is a template or a tag")
        if source is None:
            return await _async_by_home_assistant(self._home, config)
        if step.type == "numeric_state":
            return await self._async_measured(str(source), step)
        outcome = await self._async_outcome(str(source), self._variables)
        if isinstance(outcome, Result):
            return outcome
        return Result(
            outcome.text.lower() == "true", Echo(f"it renders {clip(Echo(outcome.text), 40)!r}")
        )

    async def _async_outcome(self, source: str, variables: Mapping[str, Any]) -> Outcome | Result:
        """Return a template's outcome, or the result that follows from its having none."""
        outcome = self._outcomes.get(source)
        if outcome and (unknown := [one for one in outcome.variables if one not in variables]):
            return Result(None, f"it depends on {some(unknown)}")
        if outcome is None or outcome.variables:
            if self._has_run_away:
                return Result(None, "another template used up the time")
            (outcome,) = await async_render(self._home, [source], variables, Mode.EXAMINE)
            self._has_run_away = outcome.fault is Fault.RUNAWAY
        if outcome.fault:
            holds = False if outcome.fault is Fault.RENDER else None
            return Result(holds, clip(Echo(outcome.error), 120))
        for entity_id in outcome.entities[:_MOST_MEASURED]:
            parts = await async_redacted_parts(self._home, entity_id)
            if any(part == "state" or part in source for part in parts):
                return Result(None, f"what it reads of {entity_id} is masked here")
        return outcome

    async def _async_measured(self, source: str, step: Step) -> Result:
        """Test a numeric_state condition whose value comes from a template."""
        above, below = step.options.get("above", -inf), step.options.get("below", inf)
        if not all(isinstance(bound, int | float) for bound in (above, below)):
            return Result(None, "it has both a template and a bound that is no plain number")
        if len(step.entity_ids) != 1 or not (view := entity_view(self._home, step.entity_ids[0])):
            return Result(None, "with a template it is tested only for one entity that exists")
        # The worker gets it redacted.
        outcome = await self._async_outcome(source, {**self._variables, "state": view.unmasked})
        if isinstance(outcome, Result):
            return outcome
        holds = type(outcome.value) in (int, float) and above < outcome.value < below
        return Result(holds, Echo(f"its value is {clip(Echo(outcome.text), 40)}"))


def _combined(logic: str, results: Sequence[bool | None]) -> Result:
    decisive = logic != "and"
    if decisive in results:
        return Result(logic == "or")
    if None in results:
        return Result(None, "one of its parts cannot be told")
    return Result(logic != "or")


async def _async_by_home_assistant(home: Home, config: Mapping[str, Any]) -> Result:
    """Test a condition, unless its answer would tell of something that is masked or hidden."""
    entity_ids = _entities_named(home, config)
    if target := as_mapping(config.get("target")):
        name = str(config["condition"])
        accepted = as_mapping((await async_description(home.hass, "condition", name)).get("target"))
        reach = await async_reach(
            home, TargetRule(home.hass, name, accepted, is_action=False), target
        )
        if reach.hides_some:
            return Result(None, _MISSING)
        entity_ids = list(dict.fromkeys(entity_ids + reach.entity_ids))
    attribute = config.get("attribute") or as_mapping(config.get("options")).get("attribute")
    if refusal := await _async_refusal(home, entity_ids, attribute):
        return Result(None, refusal)
    try:
        with dry_run(home.runtime):
            holds = await async_test_condition(home.hass, defused(config))
    except ConditionError as error:
        return Result(False, clip(" ".join(str(error).split()), 200))
    except vol.Invalid, HomeAssistantError:
        return Result(None, "Home Assistant cannot set it up")
    values = [
        await _async_value(home, one, attribute)
        async for one in paced(entity_ids)
        if not one.startswith("zone.")
    ]
    return Result(holds, some(values, 3) or None)


def _entities_named(home: Home, config: Mapping[str, Any]) -> list[str]:
    """Find every entity that it names, in whichever option: bounds and times can be entities."""
    registry = er.async_get(home.hass)
    words = (
        word.strip().lower()
        for path, leaf in leaves(config)
        if isinstance(leaf, str) and path[0] != "condition"
        # A state to compare with is plain text, unless it names a helper.
        if "state" not in path or leaf.startswith("input_")
        for word in leaf.split(",")
    )
    ids = dict.fromkeys(er.async_resolve_entity_id(registry, word) or "" for word in words)
    return [one for one in ids if valid_entity_id(one) and one[0].isalpha()]


async def _async_refusal(home: Home, entity_ids: list[str], attribute: object) -> str | None:
    if len(entity_ids) > _MOST_ENTITIES:
        return f"it reads more than {_MOST_ENTITIES} entities"
    async for entity_id in paced(entity_ids):
        if entity_view(home, entity_id) is None:
            return _MISSING
        parts = await async_redacted_parts(home, entity_id)
        if "state" in parts or attribute in parts:
            return f"what it reads of {entity_id} is masked here"
    return None


async def _async_value(home: Home, entity_id: str, attribute: object) -> str:
    if (view := entity_view(home, entity_id)) is None:
        return f"{entity_id} is gone"
    if not isinstance(attribute, str):
        return f"{entity_id} is {clip(view.state, 40)}"
    if attribute not in (attributes := view.unmasked.attributes):
        return f"{attribute} of {entity_id} is not set"
    value = await async_sized(lambda: str(view.attribute(attribute)), attributes[attribute])
    return f"{attribute} of {entity_id} is {clip(value, 40)}"
