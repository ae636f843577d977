"""The `get_entity_state` tool."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import voluptuous as vol

from ...base.answers.records import Bare, Page, Title
from ...base.pacing import async_sized, has_at_most, paced
from ...base.wording import some
from ...features.inventory.entity_details import (
    EntityDetails,
    async_entity_attributes,
    async_entity_details,
)
from ...home.history.since import async_since
from ...home.names import async_resolve_entities
from ...home.spelling import squash
from ...privacy.view import Home
from ..arguments import ListOf, Text, paging
from ..tool import Access, tool

_ALL = "*"
_TEXT_PART = 1_000
_VALUES_A_PART = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class AttributeValue:
    """One attribute. A list, a mapping or a long text comes in parts that page."""

    entity_id: Title[str]
    attribute: str | None = None
    value: Any = None
    parts: Bare[Page[Any] | None] = None
    problem: Bare[str | None] = None


@dataclass(frozen=True, slots=True, kw_only=True)
class States:
    """The entities that were found, and why others were not."""

    notes: Bare[list[str]]
    entities: Bare[list[EntityDetails] | list[AttributeValue]]


@tool(
    "Full present detail of known entities: state, attributes, device, area, labels, exposure.",
    {
        vol.Required("entity_id", description="Ids or names"): ListOf(Text(), 100),
        vol.Optional("attribute", description="One attribute uncut and paged, or *"): Text(),
        **paging(100),
    },
    access=Access.ANY_USER,
    example={"entity_id": ["light.kitchen_ceiling"]},
    quotes=("attribute",),
)
async def get_entity_state(
    home: Home, *, entity_id: list[str], limit: int, offset: int, attribute: str | None = None
) -> States:
    """Describe each entity, or one attribute of each."""
    found = await async_resolve_entities(home, entity_id)
    each = paced(found.entity_ids)
    if attribute:
        values = [await _async_attribute(home, id_, attribute, limit, offset) async for id_ in each]
        return States(notes=found.problems, entities=values)
    since = await async_since(home, found.entity_ids)
    return States(
        notes=found.problems,
        entities=[await async_entity_details(home, id_, since.get(id_)) async for id_ in each],
    )


async def _async_attribute(
    home: Home, entity_id: str, wanted: str, limit: int, offset: int
) -> AttributeValue:
    attributes = await async_entity_attributes(home, entity_id)
    alike = (key for key in attributes if squash(key) == squash(wanted))
    name = wanted if wanted == _ALL or wanted in attributes else next(alike, None)
    if name is None:
        has = some(sorted(attributes), 40) or "none"
        return AttributeValue(
            entity_id=entity_id, problem=f"No attribute {wanted!r}. It has: {has}."
        )
    value = attributes if name == _ALL else attributes[name]
    if not (parts := await async_sized(partial(_parts, value), value)):
        problem = "It is empty." if value in (None, "", [], {}) else None
        return AttributeValue(entity_id=entity_id, attribute=name, value=value, problem=problem)
    return AttributeValue(entity_id=entity_id, attribute=name, parts=Page.of(parts, limit, offset))


def _parts(value: object) -> list[Any]:
    """Split a value into parts that page. One that is still large is split under its path."""
    parts: list[Any] = []
    for key, item in _members(value):
        if not has_at_most(item, _VALUES_A_PART):
            parts += _split(key if isinstance(key, str) else f"[{key}]", item)
        else:
            parts.append({key: item} if isinstance(value, dict) else item)
    return parts


def _split(path: str, value: object) -> Iterator[dict[str, object]]:
    if has_at_most(value, _VALUES_A_PART):
        yield {path: value}
        return
    for key, item in _members(value):
        yield from _split(f"{path}.{key}" if isinstance(key, str) else f"{path}[{key}]", item)


def _members(value: object) -> Iterator[tuple[str | int, object]]:
    if isinstance(value, dict):
        yield from value.items()
    elif isinstance(value, list):
        yield from enumerate(value)
    elif isinstance(value, str) and len(value) > _TEXT_PART:
        yield from enumerate(value[at : at + _TEXT_PART] for at in range(0, len(value), _TEXT_PART))
