"""Automations that do the same, and automations or scripts that share a name."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Mapping
from typing import Any

from ....automation.steps import Section, canonical, top_steps
from ....base.pacing import paced
from ....base.problem import Problem, Severity
from ....base.wording import some
from ....config.definition import DefinitionKind
from ....home.entity_index import EntityInfo
from ....home.entity_view import entity_view
from ..check import check
from ..facts import Facts
from ..lint_results import Loaded, async_reviewed


@check(topics=("automations", "aliases"))
async def duplicates(facts: Facts) -> AsyncIterator[Problem]:
    """Copies that are both on run twice. A shared name is only confusing."""
    for group in await async_reviewed(facts, _copies):
        if len(copies := list(filter(facts.home.can_see, group))) > 1:
            yield Problem(
                severity=Severity.WARNING,
                text=f"{some(copies, 3)} have the same triggers, conditions and actions.",
                next_step="Everything runs more than once: keep one.",
                entity_ids=copies,
            )
    runnables = await facts.of_domain("automation", "script")
    names = [(entity.domain, entity.name.casefold()) for entity in runnables]
    counts = Counter(names)
    by_name: defaultdict[tuple[str, str], list[EntityInfo]] = defaultdict(list)
    for name, entity in zip(names, runnables, strict=True):
        if counts[name] > 1:
            by_name[name].append(entity)
    async for entities in paced(by_name.values()):
        yield _namesakes(facts, entities)


def _namesakes(facts: Facts, entities: list[EntityInfo]) -> Problem:
    views = {entity.entity_id: entity_view(facts.home, entity.entity_id) for entity in entities}
    states = [
        f"{entity_id} ({'deleted, still registered' if each.is_restored else each.state})"
        for entity_id, each in sorted(views.items())
        if each
    ]
    return Problem(
        severity=Severity.INFO,
        text=f"{len(entities)} {entities[0].domain}s are named {entities[0].name}.",
        evidence=some(states),
        next_step="get_config compares them.",
        entity_ids=[*views],
    )


def _copies(_facts: Facts, loaded: Loaded) -> list[list[str]]:
    # Not redacted, as two masked webhook ids would look alike. Only their ids leave here.
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for definition, is_on in loaded.items():
        is_automation = definition.kind is DefinitionKind.AUTOMATION
        if is_on and is_automation and (behaviour := _behaviour(definition.config)):
            groups[behaviour].append(definition.item)
    return sorted(sorted(group) for group in groups.values() if len(group) > 1)


def _behaviour(config: Mapping[str, Any]) -> str | None:
    """Return a text that is equal for automations that differ only in names and spelling."""
    triggers, conditions, actions = (
        [step.fingerprint() for step in top_steps(config, section) if not step.switched_off]
        for section in Section
    )
    private = canonical([config.get(key) for key in ("variables", "trigger_variables")])
    text = f"{triggers} {conditions} {actions} {private}"
    return text if triggers and actions and "this." not in text else None
