"""Asks for a host and a password, and uses neither."""

from typing import Any

import probatio
from homeassistant.config_entries import ConfigFlow, ConfigFlowResult
from homeassistant.loader import async_get_loaded_integration

from . import DOMAIN


class DemoFlow(ConfigFlow, domain=DOMAIN):
    """One form."""

    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Show the form, then create the entry."""
        if user_input is None:
            schema = probatio.Schema({"host": str, "password": str})
            return self.async_show_form(step_id="user", data_schema=schema)
        title = async_get_loaded_integration(self.hass, DOMAIN).name
        return self.async_create_entry(title=title, data=user_input)
