"""Pretend devices for the demo. The generator installs this package under several domains."""

import json
import logging
from pathlib import Path
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import ConfigEntryNotReady
from homeassistant.helpers import device_registry as dr

DOMAIN = __name__.rpartition(".")[2]
_FOLDER = Path(__file__).parent
_LOGGER = logging.getLogger(__name__)

type DemoEntry = ConfigEntry[dict[str, Any]]


async def async_setup_entry(hass: HomeAssistant, entry: DemoEntry) -> bool:
    """Register the devices in `devices.json`, unless a file named `outage` lies beside it."""
    if await hass.async_add_executor_job((_FOLDER / "outage").exists):
        _LOGGER.error("Error fetching %s data: timed out", entry.data["host"])
        raise ConfigEntryNotReady(f"Timed out connecting to {entry.data['host']}")
    content = await hass.async_add_executor_job((_FOLDER / "devices.json").read_bytes)
    entry.runtime_data = json.loads(content)
    _register_devices(dr.async_get(hass), entry)
    await hass.config_entries.async_forward_entry_setups(entry, entry.runtime_data["platforms"])
    return True


async def async_unload_entry(hass: HomeAssistant, entry: DemoEntry) -> bool:
    """Remove the entities."""
    return await hass.config_entries.async_unload_platforms(entry, entry.runtime_data["platforms"])


def _register_devices(registry: dr.DeviceRegistry, entry: DemoEntry) -> None:
    ids: dict[str, str] = {}
    for device in entry.runtime_data["devices"]:
        fields = {
            "config_entry_id": entry.entry_id,
            "identifiers": {(DOMAIN, device["key"])},
            "name": device["name"],
            **device["info"],
        }
        if device["room"]:
            fields["suggested_area"] = device["room"]["name"]
        if device["via"]:
            fields["via_device_id"] = ids[device["via"]]
        if device["mac"]:
            fields["connections"] = {(dr.CONNECTION_NETWORK_MAC, device["mac"])}
        device["entry"] = (
            registry.async_get_or_create_child(parent_device_id=ids[device["parent"]], **fields)
            if device["parent"]
            else registry.async_get_or_create(**fields)
        )
        ids[device["key"]] = device["entry"].id
        if not device["entities"][0]["fields"].get("available", True):
            # Careless on purpose: real integrations do log URLs with passwords in them.
            url = f"http://admin:{entry.data['password']}@{entry.data['host']}/status"
            _LOGGER.error("%s does not answer at %s", device["name"], url)
