"""Picks the automations, scripts and template entities that a check has to look at closely.

Each is linted once, not redacted, and of the many that are sound next to nothing is kept. The few
others are linted again in the form that may be shown.
"""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from sys import intern

from homeassistant.core import Service

from ...automation.lints import Review, Runnable, judged_steps, review_runnable
from ...automation.steps import Step
from ...base.pacing import async_sized, paced
from ...base.runtime import Runtime
from ...base.tree import as_mapping
from ...config.definition import Definition, DefinitionKind
from ...ha.templates import global_names
from ...home.possible_states import EntityValues
from ...privacy.view import Home
from ..validate.loaded import CallChecker, async_value_problems, blueprint_inputs
from .facts import Facts, once
from .lint_results import loaded, redacted

type _Linted = tuple[bool, Review | None, tuple[str, ...]]
"""Whether it has a certain fault, its parts that rest on entities, and the actions it calls."""


class Suspects:
    """What the lints make of everything that is on, whoever asks."""

    def __init__(self, runtime: Runtime) -> None:
        self._hass = runtime.hass
        self._functions: frozenset[str] = frozenset()
        self._linted: dict[Definition, _Linted] = {}
        self._actions: dict[str, Service | None] = {}
        """Each action that is called, as it was last registered."""
        self._accepted: set[Definition] = set()
        """Those whose data these actions take."""
        self._shown: dict[Definition, tuple[int, Review]] = {}
        """With the revision of the redactor that each was made with."""

    async def async_follow(self, definitions: list[Definition]) -> None:
        """Lint those that are new, and forget those that are gone."""
        functions = global_names(self._hass)
        known = self._linted if functions == self._functions else {}
        if [*known] == definitions:
            return
        linted = await asyncio.to_thread(
            lambda: {each: known.get(each) or _lint(each, functions) for each in definitions}
        )
        self._functions, self._linted, self._shown = functions, linted, {}
        self._accepted = self._accepted & linted.keys()
        called = {name for _, _, actions in linted.values() for name in actions}
        self._actions = {name: self._actions.get(name) for name in called}

    @property
    def faulty(self) -> list[Definition]:
        """Those with a fault that the configuration alone shows."""
        return [each for each, (is_faulty, _, _) in self._linted.items() if is_faulty]

    async def async_at_odds(self, home: Home, entities: EntityValues) -> AsyncIterator[Definition]:
        """Yield those that may want of an entity or an action what it cannot now be or do."""
        accepted, checker = self._still_accepted(), CallChecker(home)
        async for definition, (_, review, actions) in paced(self._linted.items()):
            if actions and definition not in accepted:
                calls = await async_sized(partial(_calls, definition), definition.config)
                if await checker.async_problems(calls):
                    yield definition
                    continue
                # A call of a hidden script is passed over, which proves nothing to other callers.
                if not any(map(home.scope.hides, actions)):
                    accepted.add(definition)
            if review and (
                any(each.is_certain for each in await async_value_problems(review, entities))
                or (review.calls and await checker.async_problems(review.calls))
            ):
                yield definition

    def _still_accepted(self) -> set[Definition]:
        """A reload replaces an action, and the new one may take other data."""
        now = {name: self._registered(name) for name in self._actions}
        if replaced := {name for name in now if now[name] is not self._actions[name]}:
            self._actions = now
            self._accepted = {
                each for each in self._accepted if replaced.isdisjoint(self._linted[each][2])
            }
        return self._accepted

    def _registered(self, action: str) -> Service | None:
        domain, _, name = action.partition(".")
        return self._hass.services.async_services_for_domain(domain).get(name)

    async def async_shown(self, facts: Facts, definition: Definition) -> Review:
        """Lint a suspect again, in the form that may be shown."""
        redact, shown = facts.home.redact, self._shown

        def lint() -> Review:
            inputs = redact.data(blueprint_inputs(definition))
            return review_runnable(redacted(facts, definition), self._functions, inputs)

        if definition not in shown or shown[definition][0] != redact.revision:
            shown[definition] = redact.revision, await asyncio.to_thread(lint)
        return shown[definition][1]


@once
async def suspects(facts: Facts) -> Suspects:
    """Return the suspects among the definitions as they are now."""
    templates = (await facts.references()).configuration.of_kind(DefinitionKind.TEMPLATE)
    working = (each for each in templates if each.entity_id and not each.error)
    is_on, found = await loaded(facts), facts.home.runtime.shared(Suspects)
    await found.async_follow([*filter(is_on.get, is_on), *working])
    return found


def _runnable(definition: Definition) -> Runnable:
    return Runnable(definition.item, as_mapping(definition.config))


def _calls(definition: Definition) -> list[Step]:
    steps = judged_steps(_runnable(definition), blueprint_inputs(definition))
    return [step for step in steps if step.action and not step.switched_off]


def _lint(definition: Definition, functions: frozenset[str]) -> _Linted:
    review = review_runnable(_runnable(definition), functions, blueprint_inputs(definition))
    return (
        any(problem.is_certain for problem in review.problems),
        review.unsettled(),
        tuple({intern(str(step.action).lower()) for step in review.calls}),
    )
