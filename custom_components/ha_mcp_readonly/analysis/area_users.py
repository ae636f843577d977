"""Which automations, scripts and scenes have to do with an area."""

from collections.abc import Collection

from ..sources.config.definition import DefinitionKind
from ..sources.pacing import slices
from .references.index import ReferenceIndex


async def async_users_of(
    index: ReferenceIndex, entity_ids: Collection[str], kinds: Collection[DefinitionKind]
) -> set[str]:
    """Return the labels of what uses the entities, also through their area, device or label."""
    return {
        use.definition.label
        async for batch in slices(entity_ids, 20)
        for entity_id in batch
        for use in index.entity_uses(entity_id)
        if use.definition.kind in kinds
    }
