"""How the entities that a template read stand now."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from homeassistant.core import State
from homeassistant.helpers import entity_registry as er

from ..base.pacing import async_sized, paced
from ..ha.templates import macro_loader
from ..privacy.view import Home
from .entity_view import entity_view

MISSING = "missing"


@dataclass(frozen=True, slots=True)
class Input:
    """One entity that a template read."""

    entity_id: str
    state: str
    """Its state, or `missing` or `disabled`. An entity out of the caller's sight is missing."""
    is_sound: bool


def input_of(home: Home, entity_id: str) -> Input:
    """Look up an entity that a template read."""
    if view := entity_view(home, entity_id):
        return Input(entity_id, view.state, view.has_value)
    entry = (
        er.async_get(home.hass).async_get(entity_id) if home.can_see(entity_id.lower()) else None
    )
    return Input(entity_id, "disabled" if entry and entry.disabled else MISSING, is_sound=False)


async def async_redacted_parts(home: Home, entity_id: str) -> list[str]:
    """Name the parts of an entity, `state` or attributes, that the worker has masked or rounded."""
    if (view := entity_view(home, entity_id)) is None:
        return []
    masked = partial(_masked_attributes, home, view.unmasked)
    return ["state"] * view.is_masked + await async_sized(masked, view.unmasked.attributes)


def _masked_attributes(home: Home, state: State) -> list[str]:
    return [
        name
        for name, value in state.attributes.items()
        if (redact := home.redact.fresh()).attributes(state.entity_id, {name: value})
        and redact.count
    ]


async def async_reads_masked(home: Home, template: str, entity_ids: Iterable[str]) -> bool:
    """Whether a template that read these entities got a mask in place of a value."""
    async for entity_id in paced(entity_ids):
        parts = await async_redacted_parts(home, entity_id)
        if any(part == "state" or part in template for part in parts):
            return True
    return False


async def async_outdated_macros(home: Home, template: str) -> list[str]:
    """Name the macro files that a template imports and that were edited since they were loaded."""
    loaded = macro_loader(home.hass).sources
    imported = {name: text for name, text in loaded.items() if name in template}
    folder = Path(home.hass.config.path("custom_templates"))

    def differs(name: str) -> bool:
        try:
            return (folder / name).read_text() != imported[name]
        except OSError, UnicodeDecodeError:
            return True

    return await asyncio.to_thread(list, filter(differs, imported)) if imported else []
