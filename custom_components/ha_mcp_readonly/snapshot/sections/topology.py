"""Floors, areas, devices and entities: where everything is."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from operator import attrgetter

from ...base.answers.records import Bare, Group
from ...base.pacing import paced
from ...base.wording import counted
from ...const import DOMAIN
from ...home.areas import NO_AREA, area_heading
from ...home.devices import name_of_device
from ...home.entities import EntityLine, async_visible_entities, entity_line
from ...home.entity_index import EntityInfo
from ...home.places import areas_by_floor
from ...privacy.view import Home
from ..request import Request
from ..section import Method, Part, Section

_NO_DEVICE = "No device"


@dataclass(frozen=True, slots=True, kw_only=True)
class _Named:
    entity_id: Bare[str]
    name: Bare[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class _Device:
    area: Group[str]
    name: Bare[str]
    domains: Bare[str | None] = None
    entities: Bare[list[EntityLine | _Named] | None] = None


async def _topology(home: Home, request: Request) -> AsyncIterator[object]:
    by_area: defaultdict[str | None, list[EntityInfo]] = defaultdict(list)
    diagnostic = disabled = 0
    async for entity in paced(await async_visible_entities(home)):
        disabled += entity.disabled
        diagnostic += entity.diagnostic and not entity.disabled
        if not (entity.disabled or entity.diagnostic):
            by_area[entity.area_id].append(entity)
    area_ids = [area.id for _, areas in areas_by_floor(home) for area in areas]
    for area_id in (*area_ids, None):
        heading = area_heading(home, area_id)
        by_device: defaultdict[str | None, list[EntityInfo]] = defaultdict(list)
        async for entity in paced(sorted(by_area[area_id], key=attrgetter("entity_id"))):
            by_device[entity.device_id].append(entity)
        devices = [
            (name_of_device(home, device_id) or _NO_DEVICE, own)
            async for device_id, own in paced(by_device.items())
        ]
        devices.sort(key=lambda device: (device[0] == _NO_DEVICE, device[0]))
        rows = [await _async_device(home, request, heading, *one) async for one in paced(devices)]
        yield rows or [_Device(area=heading, name="No entities")] * (heading != NO_AREA)
    yield f"Left out: {counted(diagnostic, 'diagnostic entity')} and {disabled} disabled."


def shown_line(home: Home, request: Request, entity: EntityInfo) -> EntityLine:
    """Return an entity's line, in an overview without a state that is free text."""
    line = entity_line(home, entity)
    if line.unit or not request.is_overview:
        return line
    state = home.redact.overview_state(line.entity_id, line.state)
    return line if state == line.state else replace(line, state=state)


async def _async_device(
    home: Home, request: Request, area: str, name: str, entities: list[EntityInfo]
) -> _Device:
    if request.profile == "compact":
        counts = Counter(entity.domain for entity in entities).items()
        domains = ", ".join(domain if n == 1 else f"{n} {domain}" for domain, n in counts)
        return _Device(area=area, name=name, domains=domains)
    return _Device(
        area=area,
        name=name,
        entities=[
            # Our own entities' states change with each snapshot.
            shown_line(home, request, entity)
            if request.is_live and entity.integration != DOMAIN
            else _Named(entity_id=entity.entity_id, name=entity.name)
            async for entity in paced(entities)
        ],
    )


SECTIONS = (
    Section(
        "topology",
        "Areas, devices and entities",
        (Part("devices and their entities", Method.REGISTRY, _topology, for_any_user=True),),
    ),
)
