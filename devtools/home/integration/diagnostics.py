"""Diagnostics that redact nothing, like those of a careless integration."""

from typing import Any

from homeassistant.core import HomeAssistant

from . import DemoEntry


async def async_get_config_entry_diagnostics(hass: HomeAssistant, entry: DemoEntry) -> Any:
    """Return the entry's settings, password included."""
    return {"settings": dict(entry.data), "devices": len(entry.runtime_data["devices"])}
