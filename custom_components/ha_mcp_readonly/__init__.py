"""Lets an AI assistant see and explain a home, and change nothing."""

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import ConfigType

from .const import DOMAIN
from .server.routes import async_register_routes
from .services import async_register_services
from .settings import Settings
from .sources.home import Runtime

type ReadOnlyEntry = ConfigEntry[Runtime]

CONFIG_SCHEMA = cv.config_entry_only_config_schema(DOMAIN)


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Register what outlives an entry: the routes and the actions."""
    async_register_routes(hass)
    async_register_services(hass)
    return True


async def async_setup_entry(hass: HomeAssistant, entry: ReadOnlyEntry) -> bool:
    """Start serving. Nothing is read until somebody asks."""
    entry.runtime_data = Runtime(hass, entry)
    entry.async_on_unload(entry.add_update_listener(_async_reload_for_new_options))
    return True


async def async_unload_entry(hass: HomeAssistant, entry: ReadOnlyEntry) -> bool:
    """Stop serving."""
    return True


async def _async_reload_for_new_options(hass: HomeAssistant, entry: ReadOnlyEntry) -> None:
    # Keys are read on each request, so adding or deleting one interrupts no other client.
    if Settings.from_options(entry.options) != entry.runtime_data.settings:
        hass.config_entries.async_schedule_reload(entry.entry_id)
