"""get_logbook on the real recorder and automation engine."""

import pytest
from homeassistant.components.logbook.helpers import async_determine_event_types
from homeassistant.components.logbook.processor import EventProcessor
from homeassistant.components.recorder import get_instance
from homeassistant.core import Context
from homeassistant.setup import async_setup_component

from custom_components.ha_mcp_readonly.base.coverage import IN_PART
from custom_components.ha_mcp_readonly.home.history import limits
from tests.past import ago, record

LAMP_ON = {
    "id": "lamp",
    "alias": "Lamp on",
    "triggers": {"trigger": "state", "entity_id": "binary_sensor.motion", "to": "on"},
    "actions": {"action": "input_boolean.turn_on", "target": {"entity_id": "input_boolean.lamp"}},
}


@pytest.fixture(autouse=True)
async def home(recorder_mock, hass, build):
    build.entity("binary_sensor.motion", "Motion", "off", area_id=build.area("Hall"))
    config = {
        "automation": LAMP_ON,
        "input_boolean": {"lamp": {}},
        "input_text": {"gate": {"mode": "password", "initial": "tulip"}},
    }
    for domain in ("logbook", *config):
        assert await async_setup_component(hass, domain, config)


async def entries(ask, **arguments):
    return (await ask.json("get_logbook", **arguments))["entries"]["items"]


async def move(hass):
    hass.states.async_set("binary_sensor.motion", "on")
    await hass.async_block_till_done()


async def test_entries_name_the_automation_or_the_user(hass, ask, hass_admin_user):
    await move(hass)
    context = Context(user_id=hass_admin_user.id)
    data = {"entity_id": "input_boolean.lamp"}
    await hass.services.async_call("input_boolean", "turn_off", data, True, context)

    off, on = await entries(ask, entity_id="input_boolean.lamp")

    assert (off["what"], off["cause"]) == ("off", "action input_boolean.turn_off")
    assert off["user"] == hass_admin_user.name
    assert on["cause"] == "automation.lamp_on, triggered by state of binary_sensor.motion"


async def test_an_area_gives_its_own_entities_and_an_empty_one_not_the_whole_home(hass, ask, build):
    build.area("Loft")
    await move(hass)

    assert [each["subject"] for each in await entries(ask, area="hall")] == ["binary_sensor.motion"]
    assert "entries" not in await ask.json("get_logbook", area="Loft")


@pytest.mark.parametrize("recorder_config", [{"exclude": {"entities": ["light.private"]}}])
async def test_quiet_unrecorded_measured_and_missing_are_told_apart(hass, ask):
    hass.states.async_set("light.private", "on")
    hass.states.async_set("sensor.power", "5", {"unit_of_measurement": "W"})
    await move(hass)

    assert "Quiet" in await ask("get_logbook", entity_id="input_text.gate")
    assert "Not recorded" in await ask("get_logbook", entity_id="light.private")
    measured = await ask("get_logbook", entity_id="sensor.power")
    assert "get_history has sensor.power" in measured
    assert "motion" not in measured
    assert "No entity matches" in await ask.error("get_logbook", entity_id="light.nowhere")


async def test_a_hidden_entity_is_neither_subject_nor_cause(hass, ask, build):
    build.entity("binary_sensor.motion", "Motion", "off", labels={build.label("Private")})
    await move(hass)

    text = await ask.as_caller(hidden_labels=["private"])("get_logbook")

    assert "input_boolean.lamp | on" in text
    assert "motion" not in text.lower()


async def test_past_passwords_are_masked(hass, ask):
    for value in ("daisy", "poppy"):
        data = {"entity_id": "input_text.gate", "value": value}
        await hass.services.async_call("input_text", "set_value", data, blocking=True)

    assert [each["what"] for each in await entries(ask)] == ["[redacted]"] * 2


@pytest.mark.parametrize("arguments", [{}, {"entity_id": "light.busy"}])
async def test_sensors_rows_do_not_crowd_out_the_entries(hass, ask, monkeypatch, arguments):
    monkeypatch.setattr(limits, "LOGBOOK_ROWS", 60)
    await record(hass, "light.busy", [(ago(hours=20, minutes=-n), f"s{n}") for n in range(101)])
    readings = [(ago(minutes=100 - n), str(n)) for n in range(100)]
    await record(hass, "sensor.power", readings, {"unit_of_measurement": "W"})
    hass.states.async_remove("sensor.power")

    answer = await ask.json("get_logbook", **arguments)
    too_deep = await ask("get_logbook", offset=50, **arguments)

    assert answer["verdict"].startswith(f"{answer['entries']['total']} entries. Latest, at ")
    assert answer["verdict"].endswith(": light.busy s100.")
    assert (answer["entries"]["items"][0]["what"], answer["entries"]["total"]) == ("s100", 100)
    assert too_deep.startswith(IN_PART)


async def test_a_state_that_is_a_time_is_local(hass, ask):
    await record(hass, "button.bell", [(ago(hours=2), "unknown")])
    await record(hass, "button.bell", [(ago(hours=1), "2025-07-01T10:00:00.123+00:00")])

    for tool in ("get_logbook", "get_history"):
        assert "| 2025-07-01T12:00:00+02:00" in await ask(tool, entity_id="button.bell")


async def test_a_window_that_the_recorder_does_not_hold_is_not_called_quiet(hass, ask):
    young = await ask("get_logbook", start="40d", end="30d")
    await record(hass, "light.hall", [(ago(days=10, hours=5), "on")])
    purged = await ask("get_logbook", start="40d", end="30d")

    assert young.startswith("Unknown")
    assert purged.startswith(IN_PART)
    assert "purged" in purged
    assert "Quiet" not in young + purged


async def test_settings_and_what_a_thing_is_doing_are_entries(hass, ask, hass_admin_user):
    then = ago(days=2)
    await record(hass, "climate.hall", [(then, "heat", {"temperature": 21, "hvac_action": "idle"})])
    await record(hass, "media_player.tv", [(then, "off")])
    await record(hass, "event.remote", [(then, "unknown")])
    for reading, target in ((19, 21), (20, 27)):
        attributes = {"temperature": target, "hvac_action": "idle", "current_temperature": reading}
        context = Context(user_id=hass_admin_user.id)
        hass.states.async_set("climate.hall", "heat", attributes, context=context)
    hass.states.async_set("media_player.tv", "playing", {"media_title": "Quiz"})
    hass.states.async_set("event.remote", "pressed", {"event_type": "double"})

    remote, tv, hall = await entries(ask)

    assert (hall["what"], hall["user"]) == ("temperature 27 (was 21)", hass_admin_user.name)
    assert (tv["what"], remote["what"]) == ("playing, media_title Quiz", "pressed double")


async def test_a_change_counts_though_the_row_before_it_was_purged(hass, ask):
    await record(hass, "light.ancient", [(ago(days=10, hours=3), "on")])
    await record(hass, "lock.shed", [(ago(hours=2), "unlocked")])

    assert [(e["subject"], e["what"]) for e in await entries(ask)] == [("lock.shed", "unlocked")]


async def test_entries_are_those_of_home_assistants_own_logbook(hass, ask):
    await move(hass)
    note = {"name": "Boiler", "message": "was serviced"}
    await hass.services.async_call("logbook", "log", note, blocking=True)
    hass.states.async_set("counter.visits", "1")
    hass.states.async_set("counter.visits", "2")

    ours = await entries(ask)
    processor = EventProcessor(hass, async_determine_event_types(hass, None, None))
    theirs = await get_instance(hass).async_add_executor_job(
        processor.get_events, ago(days=1), ago()
    )

    assert len(ours) == 4
    assert [(each["subject"], each["what"]) for each in reversed(ours)] == [
        (each.get("entity_id") or each["name"], each.get("state") or each["message"])
        for each in theirs
        if "mcp" not in str(each.get("entity_id"))
    ]
