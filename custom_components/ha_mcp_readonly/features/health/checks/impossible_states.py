"""Automations and scripts that want of an entity or an action what it cannot be or do."""

from collections.abc import AsyncIterator

from ....base.problem import Problem, Severity
from ...validate.loaded import CallChecker, async_value_problems, entity_values
from ..check import check
from ..facts import Facts
from ..lint_results import is_in_sight
from ..suspects import suspects

_TESTS = ("impossible_state", "impossible_comparison")


@check(topics=("automations",))
async def impossible_states(facts: Facts) -> AsyncIterator[Problem]:
    """Home Assistant loads `to: night` for an option called `Night`, and then stays silent."""
    entities = entity_values(await facts.references())
    found, calls = await suspects(facts), CallChecker(facts.home)
    async for definition in found.async_at_odds(facts.home, entities):
        review = await found.async_shown(facts, definition)
        certain = [each for each in await async_value_problems(review, entities) if each.is_certain]
        for problem in (*certain, *await calls.async_problems(review.calls)):
            if is_in_sight(facts, [definition.item], problem.text):
                lead = " tests for a state that cannot occur" if problem.kind in _TESTS else ""
                yield Problem(
                    severity=Severity.WARNING,
                    text=f"{definition.item}{lead}: {problem.text}",
                    evidence=definition.where(problem.path),
                    next_step=problem.next_step or "Correct the value.",
                    entity_ids=[definition.item],
                )
