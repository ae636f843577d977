"""Parts of automations and scripts that can never run, or never work."""

from collections.abc import AsyncIterator

from ....base.pacing import paced
from ....base.problem import Problem, Severity
from ..check import check
from ..facts import Facts
from ..lint_results import is_in_sight
from ..suspects import suspects


@check(topics=("automations", "trigger_ids"))
async def dead_branches(facts: Facts) -> AsyncIterator[Problem]:
    """Report unknown trigger ids, conditions that never hold, and mistakes in templates."""
    found = await suspects(facts)
    async for definition in paced(found.faulty):
        for problem in (await found.async_shown(facts, definition)).problems:
            if problem.is_certain and is_in_sight(facts, [definition.item], problem.text):
                yield Problem(
                    severity=Severity.WARNING,
                    text=f"{definition.item}: {problem.text}",
                    evidence=definition.where(problem.path),
                    next_step=problem.next_step,
                    entity_ids=[definition.item],
                )
