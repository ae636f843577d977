"""What is wrong with definitions that are loaded, for health and diagnosis."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from homeassistant.core import Service

from ...automation import lints
from ...automation.inert_copy import is_unresolved
from ...automation.lints import Review, has_odd_target, holds_mask
from ...automation.steps import Step, canonical
from ...base.pacing import paced
from ...base.paths import follow
from ...base.problem import Problem, Severity
from ...base.runtime import Runtime
from ...base.tree import as_mapping, leaves
from ...config.definition import Definition
from ...ha.recorder.database import kept_days
from ...home.possible_states import EntityValues
from ...privacy.view import Home
from ..references.index import ReferenceIndex, Thing
from ..references.model import Kind
from .calls import async_call_problems
from .targets import async_resolved_target

_SET_OPTIONS = Thing(Kind.ACTION, "input_select.set_options")


def entity_values(index: ReferenceIndex) -> EntityValues:
    """Return what entities can be, given what the home's own automations may do to them."""
    return EntityValues(index.home, options_are_set=bool(index.uses(_SET_OPTIONS)))


def blueprint_inputs(definition: Definition) -> dict[str, object] | None:
    """Return what a definition gives its blueprint, or None if it has none."""
    return dict(definition.inputs) if definition.blueprint else None


def helper_problems(home: Home, platform: str, config: Mapping[str, Any]) -> list[Problem]:
    """Lint a helper's settings against this home's recorder."""
    days = kept_days(home.hass) if home.has("recorder") else None
    return lints.helper_problems(lints.Helper(platform, config, days))


async def async_value_problems(review: Review, entities: EntityValues) -> list[Problem]:
    """Return what is amiss as the entities are. A test of several values counts once."""
    first: dict[object, Problem] = {}
    async for found in paced(review.against(entities)):
        for problem in found:
            first.setdefault((problem.kind, problem.path, problem.is_certain), problem)
    return list(first.values())


def _sound_calls(_runtime: Runtime) -> dict[int, Service]:
    """By the hash of a call's data: the action that took it, which a reload replaces."""
    return {}


class CallChecker:
    """Finds calls that fail, or do nothing, whenever they are made."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._sound = home.runtime.shared(_sound_calls)

    async def async_problems(self, calls: Iterable[Step]) -> list[Problem]:
        """Check the data of each call, and the kind of the entities that it names."""
        problems: list[Problem] = []
        async for step in paced(calls):
            problems += await self._async_of_data(step)
            if has_odd_target(step) and (target := await async_resolved_target(self._home, step)):
                problems += [target.problem] if target.problem else []
        return problems

    async def _async_of_data(self, step: Step) -> list[Problem]:
        config = step.config
        shape = [step.action, config.get("data"), [*config], [*as_mapping(config.get("target"))]]
        domain, _, name = str(step.action).lower().partition(".")
        service = self._home.hass.services.async_services_for_domain(domain).get(name)
        if service is None or self._sound.get(key := hash(canonical(shape))) is service:
            return []
        found = await async_call_problems(self._home, step)
        errors = [each for each in found if each.severity is Severity.ERROR]
        if not errors and self._home.scope.is_everything:
            self._sound[key] = service
        return [replace(each, kind="call_data") for each in errors if _is_legible(step, each)]


def _is_legible(step: Step, problem: Problem) -> bool:
    """A schema refuses the mask or the tag that stands for a value, whatever that value is."""
    node = follow(step.written, problem.path[len(step.path) :]).node
    return not any(is_unresolved(leaf) or holds_mask(leaf) for _, leaf in leaves(node))
