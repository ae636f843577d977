"""A keeper on its own, apart from the rest of the integration."""

import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

from custom_components.ha_mcp_readonly.base.runtime import Runtime
from custom_components.ha_mcp_readonly.const import DOMAIN
from custom_components.ha_mcp_readonly.privacy.learning import SecretKeeper
from custom_components.ha_mcp_readonly.privacy.redactor import MASK


@pytest.fixture
async def keeper(hass, config_dir):
    entry = MockConfigEntry(domain=DOMAIN)
    yield SecretKeeper(Runtime(hass, entry))
    await entry._async_process_on_unload(hass)


@pytest.fixture
def knows(keeper):
    """Tell whether a value is masked as a path, where its look gives no hint."""

    async def knows(value, **options):
        return (await keeper.async_redactor(**options)).text(f"saw /{value}") == f"saw /{MASK}"

    return knows
