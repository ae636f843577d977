"""Fills Home Assistant's real registries with few words."""

from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import label_registry as lr
from pytest_homeassistant_custom_component.common import MockConfigEntry


class Builder:
    """Each method returns the id of what it made."""

    def __init__(self, hass):
        self.hass = hass
        self.entry = MockConfigEntry(domain="acme", title="Acme hub")
        self.entry.add_to_hass(hass)

    def floor(self, name, **fields):
        return fr.async_get(self.hass).async_create(name, **fields).floor_id

    def area(self, name, **fields):
        return ar.async_get(self.hass).async_create(name, **fields).id

    def label(self, name):
        return lr.async_get(self.hass).async_create(name).label_id

    def device(self, name, **fields):
        registry = dr.async_get(self.hass)
        device = registry.async_get_or_create(
            config_entry_id=self.entry.entry_id, identifiers={("acme", name)}, name=name
        )
        return registry.async_update_device(device.id, **fields).id

    def child(self, name, parent):
        child = dr.async_get(self.hass).async_get_or_create_child(
            config_entry_id=self.entry.entry_id,
            identifiers={("acme", name)},
            name=name,
            parent_device_id=parent,
        )
        return child.id

    def entity(self, entity_id, name, state="on", attributes=None, **fields):
        registry = er.async_get(self.hass)
        domain, object_id = entity_id.split(".")
        registry.async_get_or_create(
            domain, "acme", entity_id, suggested_object_id=object_id, config_entry=self.entry
        )
        registry.async_update_entity(entity_id, name=name, **fields)
        if not fields.get("disabled_by"):
            self.hass.states.async_set(
                entity_id, state, {"friendly_name": name, **(attributes or {})}
            )
        return entity_id
