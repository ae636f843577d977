"""Devices that keep dropping out, and entities that go back and forth too fast."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator

from homeassistant.util import dt as dt_util

from ....base.coverage import Gap, Why
from ....base.pacing import paced
from ....base.problem import Problem, Severity
from ....base.times import format_duration, format_time
from ....base.wording import some
from ....home.entity_index import EntityInfo
from ....home.history.history import History
from ....home.outages import SHARED_FROM
from ...history import states
from ..check import Runs, check
from ..facts import DAY, Facts
from .mesh import changed_unseen, shared_outages

OUTAGES_A_DAY = 12
# A number may change as often as it likes, and so may these detectors in a busy room.
_SWITCHING = frozenset(
    {"binary_sensor", "switch", "light", "input_boolean", "cover", "lock", "fan"}
)
_BUSY_BY_NATURE = frozenset({"motion", "occupancy", "presence", "vibration", "sound", "moving"})


@check(runs=Runs.COSTLY, needs="recorder", topics=("connectivity",))
async def flapping(facts: Facts) -> AsyncIterator[Problem]:
    """Look at the last day. Devices that drop out together, or share an entry, are one finding."""
    busy = {each.entity_id: each for each in (await facts.activity()).entities if each.changes}
    dropping: list[tuple[EntityInfo, int]] = []
    switching: dict[str, EntityInfo] = {}
    async for entity in paced(await facts.entities_of(busy)):
        did = busy[entity.entity_id]
        outages = [states.Span(time, time) for time in did.outage_times[:OUTAGES_A_DAY]]
        if did.outages >= OUTAGES_A_DAY or states.repeated_outages(outages):
            dropping.append((entity, did.outages))
        elif _switches(entity) and did.changes >= states.FLAP_CHANGES:
            switching[entity.entity_id] = entity
    for entity_id, history in (await facts.histories(switching, DAY)).items():
        if problem := await asyncio.to_thread(_too_fast, switching[entity_id], history):
            yield problem
    async for group, problem in shared_outages(facts):
        others = [pair for pair in dropping if pair[0].device_id not in group.device_ids]
        if len(others) < len(dropping):
            dropping = others
            yield problem
    for problem in _drop_outs(facts, dropping):
        yield problem
    async for entity in paced(await facts.entities()):
        if (entity.device_id or _switches(entity)) and changed_unseen(facts, entity):
            facts.missed(Gap(Why.EXCLUDED, entity.entity_id))


def _switches(entity: EntityInfo) -> bool:
    return entity.domain in _SWITCHING and entity.device_class not in _BUSY_BY_NATURE


def _too_fast(entity: EntityInfo, history: History) -> Problem | None:
    if (burst := states.flapping(history.times, history.codes)) is None:
        return None
    start, end = map(dt_util.utc_from_timestamp, burst.span)
    return Problem(
        severity=Severity.WARNING,
        text=f"{entity.entity_id} went back and forth {burst.count} times "
        f"in {format_duration(end - start)}.",
        since=start,
        next_step=f"diagnose_entity(entity_id={entity.entity_id}, at={format_time(end)})",
        entity_ids=[entity.entity_id],
    )


def _drop_outs(facts: Facts, dropping: list[tuple[EntityInfo, int]]) -> Iterator[Problem]:
    devices: defaultdict[str | None, set[str]] = defaultdict(set)
    for entity, _ in dropping:
        devices[entity.config_entry_id].add(entity.device_id or entity.entity_id)
    groups: defaultdict[str, list[tuple[EntityInfo, int]]] = defaultdict(list)
    for entity, count in sorted(dropping, key=lambda pair: (-pair[1], pair[0].entity_id)):
        shared = (
            entity.config_entry_id if len(devices[entity.config_entry_id]) >= SHARED_FROM else None
        )
        groups[shared or entity.device_id or entity.entity_id].append((entity, count))
    for key, members in groups.items():
        worst, count = members[0]
        entry = facts.entries.get(key)
        who = (
            f"{len(devices[key])} devices of {entry} keep"
            if entry
            else f"{facts.name(worst)} keeps"
        )
        entity_ids = [entity.entity_id for entity, _ in members]
        yield Problem(
            severity=Severity.WARNING,
            text=f"{who} dropping out.",
            evidence=f"Unavailable {count} times within a day: {some(entity_ids, 2)}.",
            next_step=f"get_history(entity_id={worst.entity_id})",
            entity_ids=entity_ids,
        )
