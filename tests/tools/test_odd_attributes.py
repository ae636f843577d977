"""An entity whose well-known attributes hold nonsense breaks no answer."""

import pytest
from homeassistant.setup import async_setup_component

from custom_components.ha_mcp_readonly.snapshot.generator import Generator
from tests.tools.config.homes import load

DOMAINS = (
    *("sensor", "binary_sensor", "light", "climate", "media_player", "cover", "person", "zone"),
    *("update", "tag", "device_tracker", "group", "automation", "timer", "select", "event"),
)
NAMES = (
    *("friendly_name", "device_class", "unit_of_measurement", "state_class", "brightness"),
    *("entity_id", "options", "persons", "device_trackers", "source", "latitude", "longitude"),
    *("radius", "gps_accuracy", "installed_version", "latest_version", "release_summary"),
    *("last_triggered", "mode", "id", "finishes_at", "battery_level", "current_position"),
)
ODD = (None, {"a": [1]}, [2, "b"], float("nan"), b"\xff", 7, "x" * 20_000)


@pytest.mark.parametrize("odd", ODD, ids=lambda odd: type(odd).__name__)
async def test_no_tool_crashes_or_floods(hass, runtime, ask, caplog, odd):
    await load(hass, "")
    assert await async_setup_component(hass, "system_log", {})
    entity_ids = [f"{domain}.odd" for domain in DOMAINS]
    for entity_id in entity_ids:
        hass.states.async_set(entity_id, "on", dict.fromkeys(NAMES, odd))
    kinds = ("persons", "zones", "updates", "areas", "automations", "helpers")
    calls = [
        ("get_overview", {}),
        ("search_entities", {"query": "odd"}),
        ("search_entities", {"state": "open"}),
        ("search_entities", {"group_by": "device_class"}),
        ("diagnose_system", {"checks": "all"}),
        ("get_entity_state", {"entity_id": entity_ids}),
        *(("list_items", {"kind": kind}) for kind in kinds),
        *(("diagnose_entity", {"entity_id": entity_id}) for entity_id in entity_ids),
    ]
    replies = [await ask.reply(name, **arguments) for name, arguments in calls]
    await runtime.shared(Generator).async_render(runtime.caller(None), "full")
    assert [r.getMessage()[-350:] for r in caplog.records if r.name.endswith(".bugs")] == []
    assert max(len(reply.text()) for reply in replies) <= 12_000
