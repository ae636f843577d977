"""Helpers, scripts, scenes, blueprints and tags that no configuration uses."""

from collections.abc import AsyncIterator

from ....automation.steps import Section, walk
from ....base.pacing import paced
from ....base.problem import Problem, Severity
from ....base.tree import as_list, as_mapping
from ....config.definition import Definition, DefinitionKind
from ....ha.exposure import is_exposed
from ....home.entity_view import entity_views
from ...references.index import ReferenceIndex, Thing
from ...references.model import Kind, Role
from ..check import Runs, check
from ..facts import Facts
from ..lint_results import Loaded, async_reviewed

CAUTION = "Unused means that no configuration names it. People, apps and other programs may use it."
_ANY_TAG = "*"
_SELF_ACTING = frozenset({"alert", "flux", "generic_hygrostat", "generic_thermostat"})
_KINDS = (
    DefinitionKind.HELPER,
    DefinitionKind.TEMPLATE,
    DefinitionKind.SCRIPT,
    DefinitionKind.SCENE,
)


@check(
    runs=Runs.INFORMATION,
    topics=("orphans", "unused_helpers", "unused_scripts", "unused_blueprints", "unused_tags"),
)
async def unused(facts: Facts) -> AsyncIterator[Problem]:
    """Dashboards, the energy set-up, voice and targets by area or label all count as use."""
    index = await facts.all_references()
    facts.notes.append(CAUTION)
    async for definition in paced(await facts.definitions(*_KINDS)):
        ids = definition.entity_ids
        if ids and not any(is_used(facts, index, entity_id) for entity_id in ids):
            yield _problem(definition)
    for blueprint in await facts.definitions(DefinitionKind.BLUEPRINT):
        # Home Assistant puts its own examples back at every start.
        is_example = "/homeassistant/" in str(blueprint.id)
        if not is_example and not index.with_hidden().uses(
            Thing(Kind.BLUEPRINT, str(blueprint.id))
        ):
            yield _problem(blueprint)
    awaited = await async_reviewed(facts, _awaited_tags)
    for tag in entity_views(facts.home, "tag"):
        tag_id = str(tag.attribute("tag_id"))
        if awaited.isdisjoint({tag_id, _ANY_TAG}) and not is_used(facts, index, tag.entity_id):
            text = f"{tag.entity_id} is unused."
            yield Problem(severity=Severity.INFO, text=text, entity_ids=[tag.entity_id])


def is_used(facts: Facts, index: ReferenceIndex, entity_id: str) -> bool:
    """Whether anything but its own definition, a filter or a customisation names an entity.

    What acts by itself, as an automation does, needs no such use.
    """
    own = index.configuration.get(entity_id)
    if own and not _SELF_ACTING.isdisjoint(
        (own.domain, str(as_mapping(own.config).get("platform")))
    ):
        return True
    return (facts.home.has("conversation") and is_exposed(facts.home.hass, entity_id)) or any(
        use.reference.role is not Role.LISTED and entity_id not in use.definition.entity_ids
        for use in index.with_hidden().entity_uses(entity_id)
    )


def _problem(definition: Definition) -> Problem:
    return Problem(
        severity=Severity.INFO,
        text=f"{definition.item} is unused.",
        evidence=str(definition.place or ""),
        entity_ids=definition.entity_ids,
    )


def _awaited_tags(_facts: Facts, loaded: Loaded) -> set[str]:
    """Return the ids of the tags that triggers wait for. They are compared, never shown."""
    awaited: set[str] = set()
    steps = (step for each in loaded for step in walk(each.config))
    for step in (step for step in steps if step.section is Section.TRIGGER):
        if step.type == "tag" or "tag_scanned" in as_list(step.config.get("event_type")):
            holder = (
                step.config if step.type == "tag" else as_mapping(step.config.get("event_data"))
            )
            awaited.update(map(str, as_list(holder.get("tag_id", _ANY_TAG))))
    return awaited
