"""Sorts the unavailable entities by root cause: one dead hub, not its eighty entities."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from homeassistant.const import STATE_UNAVAILABLE

from ...base.pacing import paced
from ...home.entities import async_entities_in_state
from ...home.entity_index import EntityInfo
from ...home.history.since import async_since
from ...home.outages import Blame, Cause, RootCauses
from ..references.inputs import input_references
from .facts import Facts, once

# The first needs no finding, the second ends by itself, and the third has a check of its own.
_NO_OUTAGE = (Cause.DISABLED, Cause.STARTING, Cause.INVALID)
_DATED_FROM_HISTORY = 200


@dataclass
class Outage:
    """Entities that are unavailable for one reason."""

    cause: Cause
    key: str
    """The id of the entry, device or entity, or the domain of the integration."""
    entities: list[EntityInfo] = field(default_factory=list)
    since: datetime | None = None

    @cached_property
    def entity_ids(self) -> list[str]:
        """The entities, in a stable order."""
        return sorted(entity.entity_id for entity in self.entities)

    @cached_property
    def sample(self) -> str:
        """The entity that stands for all: a main one, if there is any."""
        return min(
            self.entities,
            key=lambda entity: (entity.secondary, entity.domain == "sensor", entity.entity_id),
        ).entity_id


@once
async def outages(facts: Facts) -> list[Outage]:
    """Return the outages, the largest first."""

    async def inputs_of(entity_id: str) -> Iterable[str]:
        index = await facts.references_if_readable()
        return input_references(index, entity_id) if index else ()

    causes = RootCauses(facts.home, inputs_of)
    grouped: defaultdict[Blame, list[EntityInfo]] = defaultdict(list)
    async for entity in paced(await async_entities_in_state(facts.home, STATE_UNAVAILABLE)):
        if (blame := await causes.async_blame(entity)).cause not in _NO_OUTAGE:
            grouped[blame].append(entity)
    found = [Outage(blame.cause, blame.key, members) for blame, members in grouped.items()]
    found.sort(key=lambda outage: (-len(outage.entities), outage.sample))
    since = await async_since(facts.home, [outage.sample for outage in found[:_DATED_FROM_HISTORY]])
    async for outage in paced(found):
        # The age of a state alone is no date: a restart resets it.
        outage.since = since[outage.sample].at if outage.sample in since else None
    return found
