"""`get_services`."""

import pytest
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import MockConfigEntry, async_mock_service


@pytest.fixture(autouse=True)
async def light(hass):
    assert await async_setup_component(hass, "light", {})


async def test_names_are_listed_by_domain(ask):
    assert "light | toggle, turn_off, turn_on" in await ask("get_services")


async def test_one_action_has_its_fields_in_words(ask):
    text = await ask("get_services", query="Light.Turn_On")
    assert text.startswith("light.turn_on | Turns on one or more lights")
    assert "brightness_pct | number 0 to 100 %" in text
    assert "flash | one of long, short" in text


async def test_words_of_a_description_find_an_action(ask):
    assert "light.turn_on" in await ask("get_services", query="adjusts properties lights")
    assert "Did you mean light.turn_on" in await ask.error("get_services", query="light.trun_on")


async def test_triggers_and_conditions_are_described(ask):
    assert "behavior" in await ask("get_services", kind="trigger", query="light.turned_on")
    assert "is_on" in await ask("get_services", kind="conditions")


async def test_a_scripts_own_fields_are_described_without_a_password(hass, ask):
    fields = {"password": {"default": "tulip", "description": "For the gate"}}
    script = {"gate": {"description": "Opens it", "fields": fields, "sequence": []}}
    assert await async_setup_component(hass, "script", {"script": script})
    text = await ask("get_services", query="script.gate")
    assert "script.gate | Opens it" in text
    assert "password | default=[redacted] | For the gate" in text


async def test_a_phone_has_its_notify_action_and_commands(hass, ask):
    data = {"device_name": "Pixel 9", "os_name": "Android"}
    MockConfigEntry(domain="mobile_app", title="Pixel 9", data=data).add_to_hass(hass)
    async_mock_service(hass, "notify", "mobile_app_pixel_9")
    text = await ask("get_services", query="phone commands")
    assert "notify.mobile_app_pixel_9 | Pixel 9 | Android" in text
    assert "command_dnd" in text
