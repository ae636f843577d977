"""Adds the integration, and names its other dialogs."""

from typing import Any

from homeassistant.config_entries import (
    ConfigEntry,
    ConfigFlow,
    ConfigFlowResult,
    ConfigSubentryFlow,
    OptionsFlow,
)
from homeassistant.core import callback

from .const import DOMAIN
from .flows.access_key import AccessKeyFlow
from .flows.connect import connect_placeholders
from .flows.options import ReadOnlyOptionsFlow
from .server.keys import SUBENTRY_TYPE


class ReadOnlyConfigFlow(ConfigFlow, domain=DOMAIN):
    """One entry, which needs no input."""

    VERSION = 1

    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Confirm, then show the URL to give a client."""
        if user_input is None:
            return self.async_show_form(step_id="user")
        return self.async_create_entry(
            title="Read-only MCP", data={}, description_placeholders=connect_placeholders(self.hass)
        )

    @staticmethod
    @callback
    def async_get_options_flow(config_entry: ConfigEntry) -> OptionsFlow:
        """Return the options dialog."""
        return ReadOnlyOptionsFlow()

    @classmethod
    @callback
    def async_get_supported_subentry_types(
        cls, config_entry: ConfigEntry
    ) -> dict[str, type[ConfigSubentryFlow]]:
        """Offer access keys on the integration's page."""
        return {SUBENTRY_TYPE: AccessKeyFlow}
