"""`get_overview`."""

from homeassistant.components import persistent_notification
from homeassistant.config_entries import ConfigEntryState
from homeassistant.helpers import entity_registry as er


async def test_the_overview_names_places_counts_and_trouble(hass, build, ask, freezer):
    freezer.move_to("2027-01-05T20:00:00Z")
    kitchen = build.area("Kitchen", floor_id=build.floor("Ground"))
    build.area("Shed")
    build.entity("light.a", "A", device_id=build.device("Bulb", area_id=kitchen))
    build.entity("light.b", "B", "unavailable")
    build.entity("update.c", "C", "on")
    build.entry.mock_state(hass, ConfigEntryState.SETUP_RETRY)
    persistent_notification.async_create(hass, "Hello")
    lines = (await ask("get_overview")).splitlines()
    assert lines[1].startswith("time: 2027-01-05T12:00:00-08:00 Tuesday | US/Pacific | units=°C")
    assert lines[2:] == [
        "counts: entities=3, without_area=2, disabled=0, devices=1, integrations=1",
        "entities_by_domain: light=2, update=1",
        "## Areas",
        "Ground | Kitchen (1)",
        "No floor | Shed (0)",
        "## Needs attention",
        "Failed to set up: acme.",
        "1 entity unavailable: acme (1).",
        "1 update waiting.",
        "1 notification open.",
    ]


async def test_the_counts_follow_an_edit(hass, build, ask):
    build.entity("light.a", "A")
    hass.states.async_set("sensor.b", "1")
    assert "entities_by_domain: light=1, sensor=1" in await ask("get_overview")
    hass.states.async_remove("sensor.b")
    er.async_get(hass).async_update_entity("light.a", area_id=build.area("Shed"))
    text = await ask("get_overview")
    assert "entities=1, without_area=0" in text
    assert "entities_by_domain: light=1\n## Areas\nNo floor | Shed (1)" in text


async def test_a_huge_home_gets_a_short_overview(build, ask):
    for floor in range(20):
        floor_id = build.floor(f"Floor {floor}")
        for room in range(20):
            build.area(f"Meeting room {floor}.{room}", floor_id=floor_id)
    text = await ask("get_overview")
    assert len(text) <= 3000
    assert "and 15 more" in text
    assert "12 of 20 shown. list_items(kind=areas) lists all." in text
