"""The home at a glance."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from homeassistant.const import STATE_ON, STATE_UNAVAILABLE

from ...base.answers.records import Bare, Page
from ...base.errors import SourceError
from ...base.pacing import paced
from ...base.wording import counted, some
from ...ha.repairs import restart_requested_by
from ...home.entities import async_entities_in_state, async_visible_entities
from ...home.entity_index import EntityInfo, Tally, async_entity_index
from ...home.entity_view import entity_views
from ...home.integrations import FAILED_STATES, reauthenticating, visible_entries
from ...home.names import async_visible_devices
from ...home.places import NO_FLOOR, areas_by_floor
from ...privacy.view import Home
from .notices import open_issues, open_notifications
from .system import Installation, Locale, Supervisor, async_installation, async_supervisor, locale

_AREAS_SHOWN = 60
_FLOORS_SHOWN = 12
_DOMAINS_SHOWN = 30


@dataclass(frozen=True, slots=True)
class Census:
    """Totals, and the enabled entities of each domain and area."""

    counts: dict[str, int]
    by_domain: Counter[str]
    by_area: Counter[str | None]


@dataclass(frozen=True, slots=True, kw_only=True)
class FloorAreas:
    """A floor's areas, each with its number of entities."""

    floor: Bare[str]
    areas: Bare[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Overview:
    """What a model needs before its first question."""

    home: Installation
    supervisor: Supervisor | str | None
    time: Locale
    counts: dict[str, int]
    entities_by_domain: dict[str, int]
    people: str | None
    areas: Page[FloorAreas]
    needs_attention: Page[str]


async def async_overview(home: Home) -> Overview:
    """Sum up the home as this caller sees it."""
    census = await async_census(home)
    attention = await async_attention(home)
    commonest = dict(census.by_domain.most_common(_DOMAINS_SHOWN))
    if others := census.by_domain.total() - sum(commonest.values()):
        commonest["others"] = others
    return Overview(
        home=await async_installation(home),
        supervisor=await async_supervisor(home) if home.caller.full_access else None,
        time=locale(home),
        counts=census.counts,
        entities_by_domain=commonest,
        people=some([f"{s.name} ({s.state})" for s in entity_views(home, "person")], 8) or None,
        areas=_areas(home, census.by_area),
        needs_attention=Page(attention, len(attention), rest=""),
    )


async def async_census(home: Home) -> Census:
    """Count what the caller may see."""
    if home.scope.is_everything:
        tally = (await async_entity_index(home)).tally
    else:
        tally = Tally()
        async for entity in paced(await async_visible_entities(home)):
            tally.add(entity)
    by_domain, by_area = Counter(dict(sorted((+tally.by_domain).items()))), +tally.by_area
    counts = {
        "entities": by_domain.total(),
        "without_area": by_area[None],
        "disabled": tally.disabled,
        "devices": len(await async_visible_devices(home)),
        "integrations": len((+tally.by_integration).keys() - {None}),
    }
    return Census(counts, by_domain, by_area)


def _areas(home: Home, entities: Counter[str | None]) -> Page[FloorAreas]:
    floors = areas_by_floor(home)
    total = sum(len(areas) for _, areas in floors)
    each = total if total <= _AREAS_SHOWN else _AREAS_SHOWN // min(len(floors), _FLOORS_SHOWN)
    rows = [
        FloorAreas(
            floor=floor.name if floor else NO_FLOOR,
            areas=some([f"{area.name} ({entities[area.id]})" for area in areas], each),
        )
        for floor, areas in floors[:_FLOORS_SHOWN]
    ]
    return Page(rows, len(floors), rest="list_items(kind=areas) lists all.")


async def async_attention(home: Home) -> list[str]:
    """Say what Home Assistant already knows to be wrong or waiting."""
    entries = visible_entries(home)
    reauth = reauthenticating(home)
    failed = sorted({e.domain for e in entries if e.state in FAILED_STATES})
    signed_out = sorted({e.domain for e in entries if e.entry_id in reauth})
    down = await async_entities_in_state(home, STATE_UNAVAILABLE)
    updates = sum(view.state == STATE_ON for view in entity_views(home, "update"))
    lines: list[object] = [
        failed and f"Failed to set up: {some(failed)}.",
        signed_out and f"Waiting for a new sign-in: {some(signed_out)}.",
        down and f"{counted(len(down), 'entity')} unavailable{_by_integration(down)}.",
        updates and f"{counted(updates, 'update')} waiting.",
    ]
    if not home.caller.exposed_only:
        for waiting in (_repairs, _notifications, _restart):
            try:
                lines.append(waiting(home))
            except SourceError as err:
                lines.append(str(err))
    return [line for line in lines if isinstance(line, str)]


def _repairs(home: Home) -> str | None:
    count = len(open_issues(home)[0])
    return f"{counted(count, 'repair')} open." if count else None


def _notifications(home: Home) -> str | None:
    count = len(open_notifications(home))
    return f"{counted(count, 'notification')} open." if count else None


def _restart(home: Home) -> str | None:
    domains = restart_requested_by(home.hass)
    return f"A restart is needed for {some(domains)}." if domains else None


def _by_integration(entities: Sequence[EntityInfo]) -> str:
    counts = Counter(entity.integration or entity.domain for entity in entities)
    ranked = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    return f": {some([f'{name} ({count})' for name, count in ranked])}"
