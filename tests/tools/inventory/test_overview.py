"""`get_overview`."""

from homeassistant.components import persistent_notification
from homeassistant.config_entries import ConfigEntryState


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


async def test_a_huge_home_gets_a_short_overview(build, ask):
    for floor in range(20):
        floor_id = build.floor(f"Floor {floor}")
        for room in range(20):
            build.area(f"Meeting room {floor}.{room}", floor_id=floor_id)
    text = await ask("get_overview")
    assert len(text) <= 3000
    assert "and 15 more" in text
    assert "12 of 20 shown. list_items(kind=areas) lists all." in text
