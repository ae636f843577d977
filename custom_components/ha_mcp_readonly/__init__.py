"""Lets an AI assistant see and explain a home, and change nothing."""

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.importlib import async_import_module
from homeassistant.helpers.typing import ConfigType

from .base.reloads import EntryUnloads
from .base.runtime import Runtime
from .base.settings import Settings
from .const import DOMAIN
from .preload import async_preload_once_started
from .release_repair import async_set_up_release_repair
from .server.key_use import KeyUse, key_use_store
from .server.page.panel import async_register_page, async_show_page
from .server.routes import async_register_routes
from .services import async_register_services
from .snapshot_runs import async_clear_repairs, async_set_up_snapshot_runs

type ReadOnlyEntry = ConfigEntry[Runtime]

PLATFORMS = (Platform.BUTTON, Platform.SENSOR)
CONFIG_SCHEMA = cv.config_entry_only_config_schema(DOMAIN)


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Register what outlives an entry: the routes, the actions and the page's commands."""
    async_register_routes(hass)
    async_register_services(hass)
    await async_register_page(hass)
    return True


async def async_migrate_entry(hass: HomeAssistant, entry: ReadOnlyEntry) -> bool:
    """Bring an entry of an earlier release up to date. One of a later major version cannot load."""
    if entry.version > 1:
        return False
    if entry.minor_version < 2:
        # The default profile was `agent` then, and whatever reads the file may rely on that.
        options = {"snapshot_profile": "agent", **entry.options}
        hass.config_entries.async_update_entry(entry, options=options, minor_version=2)
    return True


async def async_setup_entry(hass: HomeAssistant, entry: ReadOnlyEntry) -> bool:
    """Start serving. Nothing is read until somebody asks."""
    entry.runtime_data = runtime = Runtime(hass, entry)
    async_set_up_release_repair(runtime)
    runtime.shared(EntryUnloads)
    await runtime.shared(KeyUse).async_load()
    await async_show_page(runtime)
    if runtime.settings.llm_api:
        llm_api = await async_import_module(hass, f"{__package__}.server.llm_api")
        llm_api.async_register_llm_api(runtime)
    entry.async_on_unload(entry.add_update_listener(_async_reload_for_new_options))
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS)
    async_preload_once_started(runtime)
    async_set_up_snapshot_runs(runtime)
    return True


async def async_unload_entry(hass: HomeAssistant, entry: ReadOnlyEntry) -> bool:
    """Stop serving."""
    await entry.runtime_data.shared(KeyUse).async_close()
    return await hass.config_entries.async_unload_platforms(entry, PLATFORMS)


async def async_remove_entry(hass: HomeAssistant, entry: ReadOnlyEntry) -> None:
    """Leave no repair or record behind. The snapshot file is the user's, and stays."""
    async_clear_repairs(hass)
    await key_use_store(hass).async_remove()


async def _async_reload_for_new_options(hass: HomeAssistant, entry: ReadOnlyEntry) -> None:
    # Keys are read on each request, so adding or deleting one interrupts no other client.
    if Settings.from_options(entry.options) != entry.runtime_data.settings:
        hass.config_entries.async_schedule_reload(entry.entry_id)
