"""Who did what, and a night in brief."""

from datetime import timedelta

import pytest
from homeassistant.core import Context
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util

from tests.past import record, record_events, record_runs

NIGHT = {"start": "2025-07-05T22:00", "end": "2025-07-06T07:00"}


@pytest.fixture(autouse=True)
async def logbook(recorder_mock, hass):
    assert await async_setup_component(hass, "logbook", {})


async def test_entries_are_filtered_by_domain_and_by_their_cause(hass, ask, build, hass_admin_user):
    def automation(name):
        trigger = {"trigger": "event", "event_type": name}
        action = {"action": "input_boolean.toggle", "entity_id": f"input_boolean.{name}"}
        return {"id": name, "alias": name, "triggers": trigger, "actions": action}

    config = {
        "input_boolean": {"dawn": {}, "dusk": {}, "guests": {}},
        "automation": [automation("dawn"), automation("dusk")],
    }
    for domain in config:
        assert await async_setup_component(hass, domain, config)
    user, thermostat = Context(user_id=hass_admin_user.id), "climate.hall"
    hass.states.async_set("person.anna", "home", {"user_id": hass_admin_user.id})
    for entity_id in ("light.wall", "light.flaky", "light.clock", "binary_sensor.motion"):
        hass.states.async_set(entity_id, "off")
    hass.states.async_set(thermostat, "heat", {"temperature": 20})
    hass.bus.async_fire("dawn")
    hass.bus.async_fire("dusk")
    await hass.async_block_till_done()
    guests = {"entity_id": "input_boolean.guests"}
    await hass.services.async_call("input_boolean", "turn_on", guests, True, user)
    hass.states.async_set(thermostat, "heat", {"temperature": 23}, context=user)
    # A run that the clock starts has no parent, and so looks much like a hand on a switch.
    run = Context()
    hass.bus.async_fire("automation_triggered", {"entity_id": "automation.dusk"}, context=run)
    hass.states.async_set("light.clock", "on", context=run)
    hass.states.async_set(thermostat, "heat", {"temperature": 17}, context=run)
    for entity_id, state in (("light.flaky", "unavailable"), ("light.flaky", "on")):
        hass.states.async_set(entity_id, state)
    for entity_id in ("light.wall", "binary_sensor.motion"):
        hass.states.async_set(entity_id, "on")

    async def subjects(caller=ask, **arguments):
        page = (await caller.json("get_logbook", **arguments))["entries"]
        assert page["total"] == len(page["items"])
        return sorted(each["subject"].partition(".")[2] for each in page["items"])

    assert await subjects(domain="Lights") == ["clock", "flaky", "flaky", "wall"]
    assert await subjects(by="by hand") == ["guests", "hall", "wall"]
    for name in ("user", hass_admin_user.name, "Anna"):
        assert await subjects(by=name) == ["guests", "hall"]
    assert await subjects(by="dusk", domain="light, climate") == ["clock", "hall"]
    assert await subjects(by="automation.dawn") == ["dawn", "dawn"]
    assert await subjects(by="automations", domain="input_boolean") == ["dawn", "dusk"]
    assert "No user does either" in await ask.error("get_logbook", by="nobody")

    er.async_get(hass).async_update_entity("automation.dusk", labels={build.label("Private")})
    limited = ask.as_caller(hidden_labels=["private"])
    assert await subjects(limited, by="automation", domain="input_boolean") == ["dawn"]
    for name in ("automation.dusk", hass_admin_user.name):
        assert "No automation matches" in await limited.error("get_logbook", by=name)


async def test_a_late_report_of_what_an_action_asked_for_is_not_by_hand(hass, ask, build):
    called = dt_util.utcnow() - timedelta(hours=1)
    shed = build.area("Shed")
    registry = er.async_get(hass)
    entry = registry.async_get_or_create("light", "acme", "1", suggested_object_id="by_area")
    registry.async_update_entity(entry.entity_id, area_id=shed)
    # The action, the state before it, those after it by their seconds, and which are by hand.
    cases = {
        "light.slow": ("turn_on", "off", {8: "on", 30: "off", 40: "on"}, ["off", "on"]),
        "light.by_area": ("turn_off", "on", {20: "off"}, []),
        "light.was_on": ("turn_on", "on", {20: "off"}, ["off"]),
        "light.much_later": ("turn_on", "off", {600: "on"}, ["on"]),
        "cover.door": ("close_cover", "open", {7: "closing", 40: "closed", 50: "open"}, ["open"]),
        "lock.gate": ("lock", "locked", {20: "unlocked", 30: "locked"}, ["unlocked", "locked"]),
        "select.mode": ("select_option", "day", {9: "night", 20: "day"}, ["day"]),
    }
    for entity_id, (action, before, after, _) in cases.items():
        data = {"area_id": shed} if entity_id == "light.by_area" else {"entity_id": entity_id}
        call = {"domain": entity_id.split(".")[0], "service": action}
        call["service_data"] = {**data, "option": "night"}
        states = {-600: before, **after}.items()
        await record(hass, entity_id, [(called + timedelta(seconds=s), to) for s, to in states])
        await record_events(hass, "call_service", [(called, call)])

    entries = (await ask.json("get_logbook", by="hand"))["entries"]

    found = {name: [] for name in cases}
    for each in reversed(entries["items"]):
        found[each["subject"]].append(each["what"])
    assert found == {name: case[-1] for name, case in cases.items()}
    assert entries["total"] == len(entries["items"])


async def test_a_summary_puts_the_unusual_and_the_guards_first(hass, ask, build):
    def daily(*states):
        days = range(1, 7)
        return [(f"2025-07-0{day}T{time}", state) for day in days for time, state in states]

    def with_night(states, *night):
        return sorted([*states, *((f"2025-07-06T{time}", state) for time, state in night)])

    door = daily(("06:30", "on"), ("06:31", "off"))
    await record(hass, "lock.front", daily(("06:29", "unlocked"), ("22:30", "locked")))
    door = with_night(door, ("03:10", "on"), ("03:12", "off"))
    await record(hass, "binary_sensor.back", door, {"device_class": "door"})
    hall = daily(("06:00", "on"), ("23:00", "off"))
    await record(hass, "light.hall", with_night(hall, ("01:00", "unavailable"), ("01:30", "off")))
    await record(hass, "light.cellar", with_night(daily(("12:00", "off")), ("02:00", "on")))
    await record(hass, "group.all", with_night(daily(("12:00", "off")), ("04:01", "on")))
    await record_runs(hass, ("2025-06-30", "2025-07-06T03:59"), ("2025-07-06T04:00", "2025-08-01"))

    night = await ask.json("get_logbook", summary=True, **NIGHT)
    text = await ask("get_logbook", summary=True, **NIGHT)
    early = await ask("get_logbook", summary=True, start="2025-07-02", end="2025-07-02")

    unusual = [
        (each["subject"], each["what"], each.get("more")) for each in night["unusual"]["items"]
    ]
    assert unusual == [("binary_sensor.back", "on", 1), ("light.cellar", "on", None)]
    assert night["locks_doors_and_alarms"]["total"] == 6
    assert night["routine"]["items"] == [
        {"domain": "light", "entries": 4, "most": "light.hall"},
        {"domain": "group", "entries": 1, "most": "group.all"},
    ]
    assert "binary_sensor.back, light.cellar" in night["verdict"]
    assert "### Sat 2025-07-05 (UTC+02:00)\n22:30:00 | lock.front | locked\n" in text
    assert len(text) < 1_000
    assert "Too little is recorded" in early
