"""The sections of the brief profile, whose lines give way until the file fits."""

import re
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from operator import attrgetter

from homeassistant.helpers import entity_registry as er
from homeassistant.util import slugify

from ...base.answers.fit import clip
from ...base.answers.text import plain
from ...base.coverage import Coverage
from ...base.errors import SourceError
from ...base.pacing import async_sized, paced, slices
from ...base.tree import as_mapping
from ...base.wording import counted
from ...config.definition import Definition, DefinitionKind
from ...config.lookup import async_definitions
from ...config.redacted import shown_config, shown_error, shown_name
from ...config.status import status_of
from ...const import DOMAIN
from ...features.health.diagnosis import async_diagnose
from ...home.areas import area_heading
from ...home.devices import name_of_device
from ...home.entities import async_visible_entities
from ...home.entity_index import EntityInfo
from ...home.places import areas_by_floor
from ...privacy.view import Home
from ..one_line import outlines
from ..request import Request
from ..section import Method, Part, Section
from ..shedding import Line, Schedule
from .graph import async_references
from .health import fail_if_partial, shown_findings
from .logic import CONFIGURATION_FILES
from .topology import shown_line

_FULL, _SHORT, _NAME = 700, 110, 80
_REGISTRY_ID = re.compile(r"\b[0-9a-f]{32}\b")
_LISTED_WITH_THEIR_STEPS = ("automation", "script")
# What people ask about and act on, where no reference tells two entities apart.
_USUALLY_WANTED = frozenset(
    {
        "alarm_control_panel", "calendar", "camera", "climate", "cover", "fan", "light", "lock",
        "media_player", "person", "scene", "todo", "vacuum", "valve", "water_heater", "weather",
    }
)  # fmt: skip
_MEASURING = ("binary_sensor", "sensor", "switch")

# Names and states go first, then the details of automations, and only then any entity's id.
_ENTITIES = Schedule(
    noun="entity",
    steps=((0, 0.5), (0.5, 1.5), (1.5, 2), (2, 4)),
    rest="search_entities and the agent profile have all.",
)
_FINDINGS = Schedule(noun="finding", steps=((0.5, 2), (2, 4)), rest="diagnose_system has all.")


async def _async_uses(home: Home) -> Counter[str]:
    """Count the automations, scripts, dashboards and so on that name each thing."""
    uses: Counter[str] = Counter()
    if home.caller.full_access:
        # The section of automations reports this failure. Here it only changes the order.
        with suppress(SourceError):
            kinds = set(DefinitionKind) - {DefinitionKind.BLUEPRINT}
            async for _, references in async_references(home, *kinds):
                uses.update({target for target, _ in references})
    return uses


async def _entities(home: Home, request: Request) -> AsyncIterator[object]:
    uses = await _async_uses(home)
    elsewhere = _LISTED_WITH_THEIR_STEPS if home.caller.full_access else ()
    area_ids = [area.id for _, areas in areas_by_floor(home) for area in areas]
    by_area: dict[str | None, list[EntityInfo]] = {area_id: [] for area_id in (*area_ids, None)}
    diagnostic = disabled = 0
    async for entity in paced(await async_visible_entities(home)):
        if entity.disabled:
            disabled += 1
        elif entity.diagnostic and not uses[entity.entity_id]:
            diagnostic += 1
        elif entity.domain not in elsewhere:
            by_area.get(entity.area_id, by_area[None]).append(entity)
    yield (
        f"Never listed: {counted(diagnostic, 'diagnostic entity')} that nothing uses, "
        f"and {disabled} disabled."
    )
    for area_id, entities in by_area.items():
        room = clip(area_heading(home, area_id), _NAME)
        async for batch in slices(sorted(entities, key=attrgetter("entity_id")), 100):
            yield [_entity(home, request, one, room, uses[one.entity_id]) for one in batch]


def _entity(home: Home, request: Request, entity: EntityInfo, room: str, users: int) -> Line:
    name, state = clip(entity.name, _NAME), ""
    # Our own entities' states change with each snapshot.
    if request.is_live and entity.integration != DOMAIN:
        line = shown_line(home, request, entity)
        state = clip(f"{line.state} {line.unit or ''}".strip(), _NAME)
    telling = "" if _repeats(entity.entity_id, entity.name) else name
    is_measure = entity.domain in _MEASURING and entity.device_class is not None
    liking = 0.9 if entity.domain in _USUALLY_WANTED else 0.5 * is_measure
    return Line(
        group=room,
        forms=[
            (entity.entity_id, name, state),
            (entity.entity_id, telling, state),
            (entity.entity_id, telling),
            (entity.entity_id,),
        ],
        use=users + liking - entity.secondary,
    )


def _repeats(entity_id: str, name: str) -> bool:
    """Whether an id holds a name. The first test settles most, and is far quicker."""
    return name.lower().replace(" ", "_") in entity_id or slugify(name) in entity_id


def _definitions(kind: DefinitionKind) -> Part:
    async def read(home: Home, request: Request) -> AsyncIterator[object]:
        definitions = sorted(await async_definitions(home, kind), key=lambda one: one.item)
        async for batch in slices(definitions, 100):
            yield [await _async_defined(home, request, one) async for one in paced(batch)]

    schedule = Schedule(
        noun=kind.value,
        steps=((1, 2), (3, 3.9), (3.5, 4)),
        rest="get_config and the agent profile have all.",
    )
    return Part(f"{kind}s", Method.CONFIG, read, f"{kind.capitalize()}s", schedule=schedule)


async def _async_defined(home: Home, request: Request, definition: Definition) -> Line:
    status = status_of(home, definition.entity_id if request.is_live else None)
    config = as_mapping(home.redact.overview(shown_config(home, definition, expand=True)))
    name = clip(shown_name(home, definition), _NAME)
    remark = ""
    if error := shown_error(home, definition):
        remark = f"(not loaded: {clip(home.redact.overview_error(error), _SHORT)})"
    elif definition.kind is DefinitionKind.AUTOMATION and status.state == "off":
        remark = "(turned off)"
    head = f"{'' if _repeats(definition.item, name) else name} {remark}".strip()
    full, short = await async_sized(partial(outlines, config), config)
    if not full and definition.blueprint:
        full = short = {"blueprint": definition.blueprint}
    return Line(
        group="",
        forms=[
            (definition.item, f"{name} {remark}".strip(), _sentence(home, full, _FULL)),
            (definition.item, head, _sentence(home, short, _SHORT)),
            (definition.item, head),
        ],
        use=status.last_run.timestamp() if status.last_run and status.state != "off" else 0,
    )


def _sentence(home: Home, parts: dict[str, str], longest: int) -> str:
    """Join the parts, with names in place of the ids that device steps are stored with."""
    registry = er.async_get(home.hass)

    def named(match: re.Match[str]) -> str:
        entity_id = er.async_resolve_entity_id(registry, match[0])
        return entity_id or name_of_device(home, match[0]) or match[0]

    return " ".join(
        f"{name.upper()} {clip(home.scope.mask(_REGISTRY_ID.sub(named, text)), longest)}"
        for name, text in parts.items()
    )


async def _findings(home: Home, request: Request) -> AsyncIterator[object]:
    diagnosis = await async_diagnose(home)
    yield Coverage.of(diagnosis.in_part.values())
    yield [
        Line(
            group="",
            forms=[
                (
                    plain(row.severity),
                    clip(row.problem, _FULL),
                    clip(row.evidence or "", _FULL),
                    clip(row.next or "", _FULL),
                ),
                (plain(row.severity), clip(row.problem, _FULL)),
            ],
            use=-rank,
        )
        async for rank, row in paced(enumerate(shown_findings(home, request, diagnosis)))
    ]
    fail_if_partial(diagnosis)


SECTIONS = (
    Section(
        "system_health", "Health", (Part("checks", Method.LIVE, _findings, schedule=_FINDINGS),)
    ),
    Section(
        "topology",
        "Entities by room",
        (Part("entities", Method.REGISTRY, _entities, for_any_user=True, schedule=_ENTITIES),),
    ),
    Section(
        "automation_logic",
        "Automations and scripts",
        (
            CONFIGURATION_FILES,
            _definitions(DefinitionKind.AUTOMATION),
            _definitions(DefinitionKind.SCRIPT),
        ),
    ),
)
