"""Voice pipelines with a part that does not work, and names that Assist does not know."""

from collections.abc import AsyncIterator

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.helpers import entity_registry as er

from ....base.pacing import paced, slices
from ....base.problem import Problem, Severity
from ....base.wording import some
from ....config.registries import Registries
from ....ha.exposure import is_exposed
from ....home.entity_index import EntityInfo
from ....home.entity_view import entity_view
from ...inventory.system import PipelineLine, async_pipelines
from ..check import check
from ..facts import Facts


@check(needs="assist_pipeline", by_area=False, topics=("assist", "pipelines"))
async def voice(facts: Facts) -> AsyncIterator[Problem]:
    """A pipeline without speech is for typing, which is no fault."""
    things = Registries(facts.home)
    for pipeline in await async_pipelines(facts.home):
        parts = _parts(pipeline)
        # An engine whose name has no dot is an old-style provider, which has no entity to judge.
        for part, engine in ((part, id_) for part, id_ in parts.items() if "." in id_):
            view = entity_view(facts.home, engine)
            is_down = view is not None and view.state == STATE_UNAVAILABLE
            is_gone = engine != "conversation.home_assistant" and things.entity_fault(engine)
            if is_down or is_gone:
                yield Problem(
                    severity=Severity.ERROR,
                    text=f"The pipeline {pipeline.name} has no working {part}: "
                    f"{engine} is {is_gone or 'unavailable'}.",
                    next_step="Choose another in Settings > Voice assistants, or bring it back.",
                )
        yield Problem(
            severity=Severity.INFO,
            text=f"Pipeline {pipeline.name} ({pipeline.language})"
            f"{', preferred' if pipeline.preferred else ''}.",
            evidence=", ".join(f"{part} {engine or 'none'}" for part, engine in parts.items()),
            is_summary=True,
        )
    async for problem in _unknown_names(facts):
        yield problem


def assist_names(facts: Facts, entity: EntityInfo) -> list[str]:
    """Return the names that Assist knows an entity by. Its own is one only while it is listed."""
    hass = facts.home.hass
    entry = er.async_get(hass).async_get(entity.entity_id)
    return er.async_get_entity_aliases(hass, entry) if entry else [entity.name]


async def _unknown_names(facts: Facts) -> AsyncIterator[Problem]:
    hass = facts.home.hass
    entries = er.async_get(hass).entities.values()
    unlisted = [
        entry.entity_id
        async for batch in slices(list(entries), 2_000)
        for entry in batch
        if er.COMPUTED_NAME not in entry.aliases
    ]
    async for entity in paced(await facts.entities_of(sorted(unlisted))):
        names = assist_names(facts, entity)
        is_known = entity.name.strip().casefold() in map(str.casefold, names)
        if not (is_known or entity.disabled) and is_exposed(hass, entity.entity_id):
            yield Problem(
                severity=Severity.WARNING,
                text=f"Assist cannot find {entity.entity_id} by its own name, {entity.name}.",
                evidence=f"It knows it only as {some(names)}."
                if names
                else "It has no name there.",
                next_step="Switch its default name on in the entity's Voice assistants settings.",
                entity_ids=[entity.entity_id],
            )


def _parts(pipeline: PipelineLine) -> dict[str, str]:
    return {
        "conversation agent": pipeline.conversation,
        "speech-to-text": pipeline.speech_to_text or "",
        "text-to-speech": pipeline.text_to_speech or "",
    }
