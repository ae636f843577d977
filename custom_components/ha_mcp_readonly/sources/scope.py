"""Decides which entities a caller may see."""

import re
from collections.abc import Container
from itertools import pairwise
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er

from ..compat.exposure import is_exposed
from ..privacy.caller import Caller

HIDDEN = "[hidden]"

_DOTTED_NAME = re.compile(r"(?<![a-z0-9_])[a-z0-9_]++(?:\.[a-z0-9_]++)++", re.IGNORECASE)


class Scope:
    """One caller's sight of the home, for the length of one call."""

    def __init__(self, hass: HomeAssistant, caller: Caller) -> None:
        self._hass = hass
        self._caller = caller
        self.is_everything = caller.sees_everything

    def includes(self, entity_id: str) -> bool:
        """Whether the entity may appear in an answer. It need not exist."""
        if self.is_everything:
            return True
        caller = self._caller
        return (
            caller.may_read(entity_id)
            and not (caller.exposed_only and not is_exposed(self._hass, entity_id))
            and not (caller.hidden_labels and self._has_hidden_label(entity_id))
        )

    def hides(self, entity_id: str) -> bool:
        """Whether this names an entity that exists and is out of sight."""
        return (
            not self.is_everything
            and (
                self._hass.states.get(entity_id) is not None
                or er.async_get(self._hass).async_is_registered(entity_id)
            )
            and not self.includes(entity_id)
        )

    def hides_device(self, device: dr.AnyDeviceEntry) -> bool:
        """Whether a device is out of sight: its name would give away its hidden entities."""
        if self.is_everything:
            return False
        entries = er.async_entries_for_device(
            er.async_get(self._hass), device.id, include_disabled_entities=True
        )
        if entries:
            return not any(self.includes(entry.entity_id) for entry in entries)
        return self._caller.exposed_only or self._device_has_hidden_label(device.id)

    def mask_ids(self, text: str, known: Container[str] = ()) -> str:
        """Replace hidden entities' ids in text, except those that the caller already knows."""
        if self.is_everything or "." not in text:
            return text

        def masked(match: re.Match[str]) -> str:
            # Any two neighbours can be an id, as in `states.light.porch.state`.
            parts = match[0].lower().split(".")
            ids = (f"{domain}.{name}" for domain, name in pairwise(parts))
            return HIDDEN if any(id_ not in known and self.hides(id_) for id_ in ids) else match[0]

        return _DOTTED_NAME.sub(masked, text)

    def without_hidden(self, data: Any) -> Any:
        """Copy JSON data less hidden entities: list members, keys, and whole state objects."""
        if self.is_everything:
            return data
        if isinstance(data, list):
            return [self.without_hidden(item) for item in data if not self._is_hidden(item)]
        if isinstance(data, dict):
            if "state" in data and self._is_hidden(data.get("entity_id")):
                return HIDDEN
            return {
                key: self.without_hidden(item)
                for key, item in data.items()
                if not self._is_hidden(key)
            }
        return self.mask_ids(data) if isinstance(data, str) else data

    def _is_hidden(self, value: object) -> bool:
        return isinstance(value, str) and "." in value and self.hides(value)

    def _has_hidden_label(self, entity_id: str) -> bool:
        """Follow a label as an action's target does: on the entity, its device or its area."""
        if (entry := er.async_get(self._hass).async_get(entity_id)) is None:
            return False
        return (
            not self._caller.hidden_labels.isdisjoint(entry.labels)
            or self._device_has_hidden_label(entry.device_id)
            or self._area_has_hidden_label(er.async_get_effective_area_id(self._hass, entry))
        )

    def _device_has_hidden_label(self, device_id: str | None) -> bool:
        if device_id is None or (device := dr.async_get(self._hass).async_get(device_id)) is None:
            return False
        return not self._caller.hidden_labels.isdisjoint(device.labels) or (
            isinstance(device, dr.ChildDeviceEntry)
            and self._device_has_hidden_label(device.parent_device_id)
        )

    def _area_has_hidden_label(self, area_id: str | None) -> bool:
        area = ar.async_get(self._hass).async_get_area(area_id) if area_id else None
        return area is not None and not self._caller.hidden_labels.isdisjoint(area.labels)
