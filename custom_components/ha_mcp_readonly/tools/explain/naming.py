"""From the owner's words to an automation, and from a verdict's ids back to their names."""

import re
from collections.abc import Collection

from homeassistant.util import slugify

from ...base.errors import NotFoundError
from ...config.definition import Definition, DefinitionKind
from ...config.lookup import async_resolve_definition
from ...config.redacted import shown_name
from ...features.references.index import async_reference_index
from ...features.references.model import Role
from ...home.entities import entity_info
from ...home.matching import ambiguous
from ...home.names import async_named_entities
from ...privacy.view import Home

_MOST_ENTITIES = 5
# An id that stands as a word of the sentence, and not inside a template or a quotation.
_ENTITY_ID = re.compile(r"(?<!\S)[a-z_]+\.[a-z0-9_]+(?=[,.:;]?(?:\s|$))")


async def async_resolve_runnable(
    home: Home, text: str, kinds: Collection[DefinitionKind]
) -> Definition:
    """Find one by its own name, or else by an entity that it acts on or is triggered by."""
    try:
        return await async_resolve_definition(home, text, kinds)
    except NotFoundError:
        if not 0 < len(entities := await async_named_entities(home, text)) <= _MOST_ENTITIES:
            raise
        index = await async_reference_index(home)
        uses = [use for entity in entities for use in index.entity_uses(entity.entity_id)]
        for role in (Role.ACTION, Role.TRIGGER):
            found = {u.definition: 0 for u in uses if u.reference.role is role}
            match [one for one in found if one.kind in kinds]:
                case [only]:
                    return only
                case [_, _, *_] as several:
                    named = [f"{one.item} ({shown_name(home, one)})" for one in several]
                    raise ambiguous(" or ".join(kinds), text, named) from None
        raise


def with_names(home: Home, verdict: str) -> str:
    """Name each entity at its first mention, unless its id already says as much."""
    seen: set[str] = set()

    def named(match: re.Match[str]) -> str:
        entity = None if match[0] in seen else entity_info(home, match[0])
        seen.add(match[0])
        if entity is None or _words(entity.name) <= _words(match[0]):
            return match[0]
        return f"{match[0]} ({entity.name})"

    return _ENTITY_ID.sub(named, verdict)


def _words(text: str) -> set[str]:
    return set(slugify(text).split("_"))
