"""`get_integration`."""

import logging

import pytest
from homeassistant.config_entries import ConfigEntryState
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import (
    MockConfigEntry,
    MockModule,
    MockPlatform,
    mock_integration,
    mock_platform,
)


@pytest.fixture
async def acme(hass, build):
    assert await async_setup_component(hass, "system_log", {})
    mock_integration(hass, MockModule("acme", partial_manifest={"loggers": ["pyacme"]}))
    hass.config_entries.async_update_entry(
        build.entry,
        data={"api_key": "tulip", "proxy": ""},
        options={"scan": 30, "login": {"password": "daisy"}},
    )
    return build.entry


async def test_a_failed_entry_has_its_reason_and_its_log(hass, acme, build, ask):
    acme.mock_state(hass, ConfigEntryState.SETUP_RETRY, "Timed out")
    build.entity("light.a", "A", "unavailable")
    logging.getLogger("pyacme.client").error("Hub did not answer")
    logging.getLogger("homeassistant.config_entries").error("Error setting up entry for acme")
    logging.getLogger("pyacmeplus").error("Unrelated")
    text = await ask("get_integration", integration="ACME")
    assert "acme | Acme hub | setup_retry | reason=Timed out | entities=1 | unavailable=1" in text
    assert "Hub did not answer" in text
    assert "Error setting up entry" in text
    assert "Unrelated" not in text


async def test_settings_show_what_is_set_and_no_credential(acme, ask):
    text = await ask("get_integration", integration="acme hub")
    assert 'data_keys=api_key, proxy (empty) | options=scan=30, login={"password":"[red' in text
    assert "tulip" not in text
    assert "daisy" not in text


async def test_a_title_that_is_a_number_spoils_no_answer(hass, acme, ask):
    MockConfigEntry(domain="acme", title=412, options={"light": "light.a"}).add_to_hass(hass)
    assert "acme | 412" in await ask("get_integration", integration="412")
    assert "acme | 412" in await ask("list_items", kind="integrations")
    assert "light.a" in await ask("get_config", item="412")


async def test_what_is_not_set_up_is_told_from_what_does_not_exist(acme, ask):
    assert "status: not set up" in await ask("get_integration", integration="hue")
    assert "Did you mean acme?" in await ask.error("get_integration", integration="acmee")


async def test_diagnostics_are_redacted_and_paged(hass, acme, ask):
    async def diagnostics(hass, entry):
        return {"data": dict(entry.data), "rows": list(range(1000))}

    platform = MockPlatform()
    platform.async_get_config_entry_diagnostics = diagnostics
    mock_platform(hass, "acme.diagnostics", platform)
    hass.config.components.add("acme")
    assert await async_setup_component(hass, "diagnostics", {})
    await hass.async_block_till_done()
    text = await ask("get_integration", integration="acme", diagnostics=True)
    assert "api_key: '[redacted]'" in text
    assert text.endswith("250 of 1004 lines shown; offset=250 gives more.")
    MockConfigEntry(domain="acme", title="Second hub").add_to_hass(hass)
    assert "(Second hub)" in await ask.error(
        "get_integration", integration="acme", diagnostics=True
    )
