"""The `search_entities` tool."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from operator import itemgetter
from typing import Any

import voluptuous as vol

from ...base.answers.records import Bare, Page, TextOnly
from ...base.errors import BadArgumentError
from ...base.numbers import finite_number
from ...base.pacing import paced
from ...base.wording import counted
from ...features.inventory.entity_filter import EntityFilter
from ...features.inventory.state_filter import StateFilter
from ...home.areas import area_heading, floor_name
from ...home.devices import name_of_device
from ...home.entities import EntityLine, async_entities_in_state, entity_line, state_text
from ...home.entity_index import EntityIndex, EntityInfo, async_entity_index
from ...home.entity_search import Closeness, async_search
from ...home.matching import has_words
from ...privacy.view import Home
from ..arguments import Boolean, Choice, ListOf, Text, paging
from ..tool import Access, tool

_MOST_TERMS = 20
_MOST_NAMED = 3
_MOST_STATES = 5
_GROUPINGS: dict[str, Callable[[Home, EntityInfo], str | None]] = {
    "domain": lambda _, entity: entity.domain,
    "area": lambda home, entity: area_heading(home, entity.area_id),
    "floor": lambda home, entity: floor_name(home, entity.area_id),
    "device": lambda home, entity: name_of_device(home, entity.device_id),
    "integration": lambda _, entity: entity.integration,
    "device_class": lambda _, entity: entity.device_class,
    "state": state_text,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class GroupCount:
    """How many entities share a value."""

    name: Bare[str]
    entities: Bare[int]
    unavailable: int | None
    unknown: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Found:
    """The entities that match, or their counts."""

    summary: TextOnly[str | None] = None
    entities: Bare[Page[EntityLine] | None] = None
    groups: Bare[Page[GroupCount] | None] = None
    notes: Bare[list[str]]


@tool(
    "Find entities and their present states, a line each, grouped by room. Filters combine. "
    "group_by gives counts instead.",
    {
        vol.Optional("query", description="Words of a name, alias or id; a | b for either"): Text(),
        vol.Optional("domain"): ListOf(Text(), 20),
        vol.Optional("area", description="Area or floor, or none"): Text(),
        vol.Optional("label"): Text(),
        vol.Optional("device_class"): Text(),
        vol.Optional("state", description="e.g. on, open, <20"): Text(),
        vol.Optional("integration"): Text(),
        vol.Optional("exposed", description="To a voice assistant"): Boolean(),
        vol.Optional("group_by"): Choice(_GROUPINGS, {"room": "area"}),
        vol.Optional("include_disabled"): Boolean(),
        **paging(60),
    },
    access=Access.ANY_USER,
    example={"domain": ["light"], "area": "Kitchen"},
    quotes=("query",),
)
async def search_entities(
    home: Home,
    *,
    limit: int,
    offset: int,
    query: str | None = None,
    state: str | None = None,
    group_by: str | None = None,
    include_disabled: bool = False,
    **filters: Any,
) -> Found:
    """Filter, search, then list or count."""
    index = await async_entity_index(home)
    wanted = EntityFilter(**filters)
    entities = await wanted.async_apply(home, index, wanted.in_area(home, index))
    notes = wanted.notes
    if query:
        entities = await _async_search_each(home, index, query, entities, notes)
    state_filter = StateFilter(home, state) if state else None
    if state_filter:
        entities = await state_filter.async_select(entities, notes)
    if not include_disabled and (state or "").lower() != "disabled":
        enabled = [entity for entity in entities if not entity.disabled]
        if left_out := len(entities) - len(enabled):
            notes.append(f"{counted(left_out, 'disabled entity')} left out: include_disabled=true.")
        entities = enabled
    if unplaced := await wanted.async_unplaced_note(home, index, state_filter):
        notes.append(unplaced)
    if group_by:
        groups = await _async_count(home, entities, group_by)
        return Found(groups=Page.of(groups, limit, offset), notes=notes)
    if not query:
        is_listing = not (wanted.device_class or state or wanted.label or include_disabled)
        entities = _by_room(home, _primary(entities, notes) if is_listing else entities)
    lines = await _async_lines(home, entities[offset : offset + limit], query)
    return Found(
        summary=_summary(lines) if lines and len(lines) == len(entities) else None,
        entities=Page(lines, len(entities), offset),
        notes=notes,
    )


def _summary(lines: list[EntityLine]) -> str | None:
    """Give a few states in full, the extremes of like readings, or how many are in each state."""

    def told(line: EntityLine) -> str:
        return f"{line.entity_id} is {line.state} {line.unit or ''}".rstrip()

    if len(lines) <= _MOST_NAMED:
        return f"{'; '.join(map(told, lines))}."
    readings = [(n, line) for line in lines if (n := finite_number(line.state)) is not None]
    states = Counter(line.state for line in lines if finite_number(line.state) is None)
    parts = [f"{count} {state}" for state, count in states.most_common()]
    if len({line.unit for _, line in readings}) > 1 or len(states) > _MOST_STATES:
        return None
    if readings:
        low, high = (pick(readings, key=itemgetter(0))[1] for pick in (min, max))
        parts.insert(0, f"lowest, {told(low)}; highest, {told(high)}")
    return f"{counted(len(lines), 'entity')}: {'; '.join(parts)}."


async def _async_search_each(
    home: Home, index: EntityIndex, query: str, entities: list[EntityInfo], notes: list[str]
) -> list[EntityInfo]:
    """Search for each of several terms, unless the comma or bar is part of a name."""
    terms = [term for part in re.split("[,|]", query) if (term := part.strip())]
    if len(terms) > _MOST_TERMS:
        raise BadArgumentError(f"query: send at most {_MOST_TERMS} terms.")
    whole = await async_search(home, index, query, entities)
    if len(terms) > 1 and not (whole and whole[0].closeness is Closeness.WHOLE_NAME):
        searches = {repr(term): await async_search(home, index, term, entities) for term in terms}
        notes += [f"Nothing matches {term}." for term, hits in searches.items() if not hits]
    else:
        searches = {"that way": whole}
        if not whole and " " in query:
            notes.append("Each word must fit a name, area or kind. A state goes in state.")
    notes += [
        f"Nothing is spelt {term}; these are close."
        for term, hits in searches.items()
        if hits and hits[0].closeness is Closeness.MISSPELT
    ]
    found = {hit.entity.entity_id: hit.entity for hits in searches.values() for hit in hits}
    return list(found.values())


def _primary(entities: list[EntityInfo], notes: list[str]) -> list[EntityInfo]:
    """Leave diagnostic and hidden entities out, unless they are all there is."""
    primary = [entity for entity in entities if not entity.secondary]
    if primary and (left_out := len(entities) - len(primary)):
        notes.append(
            f"{counted(left_out, 'diagnostic or hidden entity')} left out: "
            "add a query or device_class to see them."
        )
    return primary or entities


def _by_room(home: Home, entities: list[EntityInfo]) -> list[EntityInfo]:
    heading = cache(partial(area_heading, home))
    rooms: dict[str | None, list[EntityInfo]] = {}
    for entity in sorted(entities, key=lambda entity: entity.entity_id):
        rooms.setdefault(entity.area_id, []).append(entity)
    order = sorted(rooms, key=lambda area_id: (area_id is None, heading(area_id)))
    return [entity for area_id in order for entity in rooms[area_id]]


async def _async_lines(
    home: Home, entities: list[EntityInfo], query: str | None
) -> list[EntityLine]:
    """Describe one page. Rooms come in the order of their best match."""
    rooms = {area_id: at for at, area_id in enumerate(dict.fromkeys(c.area_id for c in entities))}
    return [
        entity_line(home, entity, grouped=True, alias=_matched_alias(entity, query))
        async for entity in paced(sorted(entities, key=lambda entity: rooms[entity.area_id]))
    ]


def _matched_alias(entity: EntityInfo, query: str | None) -> str | None:
    if not (query and entity.aliases) or has_words(entity.name, query):
        return None
    return next((alias for alias in entity.aliases if has_words(alias, query)), None)


async def _async_count(home: Home, entities: list[EntityInfo], group_by: str) -> list[GroupCount]:
    group_of = _GROUPINGS[group_by]
    groups = {
        entity.entity_id: group_of(home, entity) or "none" async for entity in paced(entities)
    }
    down, unknown = [
        Counter(
            groups.get(entity.entity_id) for entity in await async_entities_in_state(home, state)
        )
        for state in ("unavailable", "unknown")
    ]
    return [
        GroupCount(
            name=name, entities=n, unavailable=down[name] or None, unknown=unknown[name] or None
        )
        for name, n in sorted(Counter(groups.values()).items(), key=lambda p: (-p[1], p[0]))
    ]
