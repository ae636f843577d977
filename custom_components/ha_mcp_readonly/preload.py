"""Imports the tools and the MCP SDK as Home Assistant's start ends, before anybody waits for them.

That takes seconds on a small board, and makes enough lasting objects to bring on a collection of
the whole heap. Neither belongs in a question's answer, nor in the way of the start itself.
"""

from contextlib import suppress
from typing import Final

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.importlib import async_import_module
from homeassistant.helpers.start import async_at_started

from .base.runtime import Runtime
from .const import DOMAIN

_MODULES: Final = ("tools.catalogue", "server.sdk")


@callback
def async_preload_once_started(runtime: Runtime) -> None:
    """Import in the background. Nothing of the home is read."""
    runtime.entry.async_on_unload(async_at_started(runtime.hass, _begin))


@callback
def _begin(hass: HomeAssistant) -> None:
    # Not the entry's task: cancelled by a reload, it would fail a call that awaits the same import.
    hass.async_create_background_task(_async_import(hass), f"{DOMAIN} imports")


async def _async_import(hass: HomeAssistant) -> None:
    for module in _MODULES:
        # The first request that needs it tries again, and says what is missing.
        with suppress(ImportError, AttributeError):
            await async_import_module(hass, f"{__package__}.{module}")
