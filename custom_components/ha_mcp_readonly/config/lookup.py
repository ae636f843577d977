"""From what a caller typed to a definition, among those that the caller may see."""

import asyncio
from collections.abc import Collection, Sequence

from homeassistant.core import valid_entity_id

from ..base.errors import NotFoundError
from ..home.entity_index import read_entity_info
from ..home.matching import ambiguous, best_matches, looks_like_entity_id, not_found
from ..home.names import async_resolve_entity
from ..home.spelling import suggest
from ..privacy.view import Home
from .configuration import Configuration, async_configuration, files_behind
from .definition import Definition, DefinitionKind

_MOST_LISTED = 40


def is_visible(home: Home, definition: Definition) -> bool:
    """Say whether a caller may know of a definition: it is hidden along with its entities."""
    if not home.caller.full_access and not definition.entity_ids:
        return definition.kind is DefinitionKind.DASHBOARD and not definition.admin_only
    return not definition.entity_ids or any(map(home.can_see, definition.entity_ids))


def visible(home: Home, configuration: Configuration, *kinds: DefinitionKind) -> list[Definition]:
    """Return the definitions of these kinds, or of all, that the caller may see."""
    found = configuration.of_kind(*kinds) if kinds else list(configuration)
    if home.scope.is_everything and home.caller.full_access:
        return found
    return [one for one in found if is_visible(home, one)]


async def async_definitions(home: Home, *kinds: DefinitionKind) -> list[Definition]:
    """Return the definitions of these kinds, as they are now, that the caller may see."""
    return visible(home, await async_configuration(home), *kinds)


async def async_resolve_definition(
    home: Home, text: str, kinds: Collection[DefinitionKind] = ()
) -> Definition:
    """Return the one definition with this entity id, label, id, alias or name."""
    configuration = await async_configuration(home, files_behind(home, text))
    found = configuration.get(text) or configuration.get(text.lower())
    if found and (not kinds or found.kind in kinds) and is_visible(home, found):
        return found
    kind, colon, rest = text.partition(":")
    if colon and kind.lower() in DefinitionKind:
        kinds, text = [DefinitionKind(kind.lower())], rest.strip()
    candidates = visible(home, configuration, *kinds)
    what = " or ".join(kinds) or "configuration"
    matches = await asyncio.to_thread(matching_definitions, home, text, candidates)
    if len(matches) > 1:
        raise ambiguous(what, text, [f"{match.item} ({match.name})" for match in matches])
    try:
        return matches[0] if matches else await _async_by_entity(home, text, what, candidates)
    except NotFoundError as err:
        if configuration.coverage.is_whole or not home.caller.full_access:
            raise
        raise NotFoundError(configuration.coverage.verdict(str(err))) from None


def matching_definitions(home: Home, text: str, among: Sequence[Definition]) -> list[Definition]:
    """Return the definitions that an id or a name fits best. Slow: use the executor."""
    wanted = text.strip("/").removeprefix("blueprints/").removeprefix("custom_templates/")
    if by_id := [one for one in among if wanted in one.ids]:
        return by_id
    if looks_like_entity_id(text.lower()):
        return []  # An entity id is exact: one that does not exist is not taken for a similar one.
    return best_matches(text, among, lambda one: (one.item, home.redact.text(one.name)))


async def _async_by_entity(
    home: Home, text: str, what: str, candidates: Sequence[Definition]
) -> Definition:
    """Fall back on the names and aliases that were given to entities in the UI."""
    by_entity = {entity_id: one for one in candidates for entity_id in one.entity_ids}
    card = read_entity_info(home, text.lower()) if valid_entity_id(text.lower()) else None
    if card and home.can_see(card.entity_id):
        if (block := f"integration:{card.integration}") in (one.item for one in candidates):
            raise NotFoundError(
                f"{card.entity_id} comes from the {card.integration} integration. If it is defined"
                f" in YAML, that is in {block}; search_config finds it by its name."
            )
        raise NotFoundError(
            f"{card.entity_id} has no {what} of its own: it comes from the "
            f"{card.integration or 'unknown'} integration. get_entity_state describes it."
        )
    domains = {entity_id.partition(".")[0] for entity_id in by_entity}
    try:
        entity_id = await async_resolve_entity(home, text, domains)
    except NotFoundError:
        entity_id = ""
    if entity_id in by_entity:
        return by_entity[entity_id]
    names = (name for one in candidates for name in (one.item, home.safe_text(one.name)))
    near = await asyncio.to_thread(suggest, text, names)
    advice = "list_items and search_config find them."
    if 0 < len(candidates) <= _MOST_LISTED:
        advice = f"There are: {', '.join(home.safe_text(one.name) for one in candidates)}."
    raise not_found(what, text, near, advice)
