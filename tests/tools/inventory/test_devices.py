"""`get_device`."""

import pytest
from homeassistant.config_entries import ConfigEntryState
from homeassistant.setup import async_setup_component


@pytest.fixture
async def strip(hass, build):
    assert await async_setup_component(hass, "switch", {})
    hub = build.device("Hub")
    strip = build.device(
        "Power strip",
        area_id=build.area("Den"),
        via_device_id=hub,
        manufacturer="Acme",
        model="P4",
        sw_version="1.2.3.4",
        configuration_url="http://admin:letmein99@192.168.1.20/",
    )
    build.child("Outlet 1", strip)
    build.entity("switch.strip", "Strip", device_id=strip)
    signal = {"device_class": "signal_strength", "unit_of_measurement": "dBm"}
    build.entity("sensor.strip_rssi", "RSSI", "-71", signal, device_id=strip)
    build.entry.mock_state(hass, ConfigEntryState.SETUP_RETRY)
    return strip


async def test_a_device_in_full(strip, ask):
    text = await ask("get_device", device="powerstrip")
    assert "hardware: Acme P4 | sw_version=1.2.3.4 | configuration_url=http://" in text
    assert "letmein99" not in text
    assert "192.168.1.20" not in text
    assert "integration: acme (setup_retry)" in text
    assert "connected_via: Hub (" in text
    assert "signal: RSSI -71 dBm" in text
    assert "| Outlet 1 | acme | entities=0" in text
    assert "domain=switch | entity_id=switch.strip | types=changed_states, turned_off" in text
    assert "acme is not loaded, so was not asked." in text


async def test_a_child_names_its_parent_and_inherits_its_area(strip, ask):
    text = await ask("get_device", device="outlet 1")
    assert f"part_of: Power strip ({strip})" in text
    assert "area: Den" in text


async def test_an_id_or_one_of_its_entities_names_a_device(strip, ask):
    for name in (strip, "switch.strip"):
        assert (await ask.json("get_device", device=name))["device"]["device_id"] == strip
    assert "Did you mean Power strip?" in await ask.error("get_device", device="power stirp")


async def test_device_automations_are_for_administrators(strip, ask, hass_read_only_user):
    text = await ask.as_caller(hass_read_only_user)("get_device", device=strip)
    assert "switch.strip | Strip | on" in text
    assert "Device triggers" not in text
