"""Redacted copies of Home Assistant's own records, for the snapshot's raw data."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from pathlib import Path
from typing import Any

from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import label_registry as lr
from homeassistant.util.json import load_json

from ...base.pacing import paced, slices
from ...const import DOMAIN
from ...ha.panels import panels
from ...home.entities import async_visible_entities
from ...home.entity_view import entity_view
from ...home.integrations import visible_entries
from ...home.names import async_visible_devices
from ...privacy.view import Home

type Records = AsyncIterator[list[dict[str, Any]]]

# Only what the UI's editors hold. Everything else in .storage can hold credentials.
_STORAGE_PATTERNS = (
    "assist_pipeline.pipelines",
    "counter",
    "input_boolean",
    "input_button",
    "input_datetime",
    "input_number",
    "input_select",
    "input_text",
    "lovelace",
    "lovelace.*",
    "lovelace_dashboards",
    "lovelace_resources",
    "person",
    "schedule",
    "timer",
    "zone",
)
_ENTITY_FIELDS = [
    "entity_id",
    "id",
    "platform",
    "name",
    "original_name",
    "area_id",
    "device_id",
    "config_entry_id",
    "labels",
    "categories",
    "entity_category",
    "disabled_by",
    "hidden_by",
    "capabilities",
]
_DEVICE_FIELDS = [
    "id",
    "name",
    "name_by_user",
    "area_id",
    "config_entry_id",
    "labels",
    "disabled_by",
]
_HARDWARE_FIELDS = [
    "manufacturer",
    "model",
    "model_id",
    "sw_version",
    "hw_version",
    "via_device_id",
]
_PLACE_FIELDS = {
    "floor": ["floor_id", "name", "aliases", "level", "icon"],
    "area": ["id", "floor_id", "name", "aliases", "labels", "icon"],
    "label": ["label_id", "name", "icon", "color", "description"],
}
_ENTRY_FIELDS = ["entry_id", "domain", "title", "state", "source", "disabled_by", "version"]


def _fields(record: object, names: Iterable[str]) -> dict[str, Any]:
    return _given({name: getattr(record, name) for name in names})


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value or value == 0}


async def _async_safe(home: Home, records: Iterable[dict[str, Any]]) -> Records:
    async for batch in slices(records, 100):
        yield [home.safe_data(record) for record in batch]


async def async_entity_ids(home: Home) -> list[str]:
    """Return the visible entities, less our own: each snapshot changes those."""
    entities = await async_visible_entities(home)
    return sorted(entity.entity_id for entity in entities if entity.integration != DOMAIN)


async def async_states(home: Home) -> Records:
    """Yield every state with its attributes."""
    async for batch in slices(await async_entity_ids(home), 100):
        yield [
            {
                "entity_id": view.entity_id,
                "state": view.state,
                "last_changed": view.last_changed if home.scope.includes_past(entity_id) else None,
                "attributes": await view.async_attributes(),
            }
            async for entity_id in paced(batch)
            if (view := entity_view(home, entity_id))
        ]


async def async_entity_registry(home: Home) -> Records:
    """Yield the entity registry, without unique ids and options, which can be credentials."""
    entries = filter(None, map(er.async_get(home.hass).async_get, await async_entity_ids(home)))
    async for batch in _async_safe(home, (_fields(entry, _ENTITY_FIELDS) for entry in entries)):
        yield batch


async def async_device_registry(home: Home) -> Records:
    """Yield the device registry, without identifiers and addresses."""

    def record(device: dr.AnyDeviceEntry) -> dict[str, Any]:
        own = _HARDWARE_FIELDS if isinstance(device, dr.DeviceEntry) else ["parent_device_id"]
        return _fields(device, [*_DEVICE_FIELDS, *own])

    devices = sorted(await async_visible_devices(home), key=lambda device: device.id)
    async for batch in _async_safe(home, map(record, devices)):
        yield batch


def async_place_registries(home: Home) -> Records:
    """Yield the floors, areas and labels."""
    hass, hidden = home.hass, home.caller.hidden_labels
    places: dict[str, list[object]] = {
        "floor": list(fr.async_get(hass).async_list_floors()),
        "area": [a for a in ar.async_get(hass).async_list_areas() if hidden.isdisjoint(a.labels)],
        "label": [x for x in lr.async_get(hass).async_list_labels() if x.label_id not in hidden],
    }
    records = (
        {"kind": k} | _fields(e, _PLACE_FIELDS[k]) for k, some in places.items() for e in some
    )
    return _async_safe(home, records)


def async_config_entries(home: Home) -> Records:
    """Yield the config entries, without their data and options."""
    entries = sorted(visible_entries(home), key=lambda entry: (entry.domain, entry.entry_id))
    return _async_safe(home, (_fields(entry, _ENTRY_FIELDS) for entry in entries))


def async_panels(home: Home) -> Records:
    """Yield the sidebar's panels, without their settings."""
    return _async_safe(home, map(_given, panels(home.hass)))


async def async_storage_records(home: Home) -> Records:
    """Yield the allow-listed files of .storage."""
    folder = home.config_dir / ".storage"

    def find() -> list[Path]:
        found = (path for pattern in _STORAGE_PATTERNS for path in folder.glob(pattern))
        return sorted(path for path in found if path.is_file() and not path.is_symlink())

    def read(path: Path) -> Any:
        return home.redact.data(load_json(path))

    for path in await asyncio.to_thread(find):
        record = await asyncio.to_thread(read, path)
        yield [{"file": path.name, "data": home.scope.without_hidden(record.get("data"))}]
