"""A cause is named only if it is on record."""

import pytest
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import MockConfigEntry

from tests.tools.explain.parts import COLD, porch


async def test_a_thermostat_that_switches_its_heater_is_no_automation(stage, hass):
    thermostat = {
        "platform": "generic_thermostat",
        "name": "Study",
        "heater": "input_boolean.heater",
        "target_sensor": "sensor.temp",
        "target_temp": 10,
        "initial_hvac_mode": "heat",
    }
    assert await async_setup_component(hass, "homeassistant", {})
    await stage.load(porch(), input_boolean={"heater": {}}, climate=[thermostat])
    await stage.set("21:04", "sensor.temp", "5")
    await stage.until("21:05")

    answer = await stage.ask("diagnose_entity", entity_id="input_boolean.heater")

    assert "by climate.study, prompted by sensor.temp becoming 5" in answer.splitlines()[0]
    assert "automation" not in answer


async def test_a_run_that_another_automation_started_is_not_by_hand(stage):
    call = {"action": "automation.trigger", "target": {"entity_id": "automation.porch_light"}}
    await stage.load(porch(), porch(COLD, do=[call], id="frost", alias="Frost"))
    await stage.set("21:04", "sensor.temp", "5")
    await stage.until("21:05")

    answers = [await stage.diagnose(), await stage.backtest(automation="porch")]

    assert answers[0].startswith("Porch light ran at 21:04:00")
    assert "run by automation.frost, triggered by sensor.temp becoming 5" in answers[0]
    assert not any("by hand" in answer for answer in answers)


async def test_a_reason_that_cannot_be_read_is_not_made_up(stage, hass, monkeypatch):
    await stage.load(porch({"trigger": "nothing"}))
    monkeypatch.delattr(
        hass.data["automation"].get_entity("automation.porch_light"), "_validation_error"
    )

    assert "_validation_error" in await stage.ask.error("diagnose_automation", automation="porch")


async def test_what_a_run_changed_later_is_not_the_cause_of_what_it_changed_before(stage, hass):
    hass.states.async_set("light.hall", "off")
    steps = [
        {"service": "light.turn_on", "data": {"entity_id": [light]}}
        for light in ("light.porch", "light.hall")
    ]
    lit = {"name": "Lit", "state": "{{ is_state('light.porch', 'on') }}"}
    await stage.load(
        porch(do=[{"action": "script.both"}]),
        script={"both": {"sequence": steps}},
        template=[{"binary_sensor": [lit]}],
    )
    await stage.set("21:04", "binary_sensor.motion", "on")
    await stage.until("21:05")

    script, follower = [
        (await stage.ask("diagnose_entity", entity_id=each)).splitlines()[0]
        for each in ("script.both", "binary_sensor.lit")
    ]

    assert "caused by automation.porch_light" in script
    assert "light.hall" not in script + follower
    assert "caused by light.porch becoming on" in follower
    assert "light.turn_on on light.hall" in await stage.diagnose("script.both")


async def test_triggers_for_a_start_and_an_end_are_no_hovering(stage):
    limit = {"trigger": "numeric_state", "entity_id": "sensor.temp"}
    await stage.load(porch() | {"triggers": [limit | {"above": 20}, COLD]})
    for clock, state in (("21:04", "5"), ("21:06", "25"), ("21:08", "5")):
        await stage.set(clock, "sensor.temp", state)

    answer = await stage.diagnose()

    assert answer.startswith("Porch light ran at 21:08:00")
    assert "keeps crossing" not in answer


async def test_a_template_that_never_changed_is_explained_by_what_it_reads(stage):
    hot = {"name": "Hot", "state": "{{ states('sensor.temp') | float > 30 }}"}
    await stage.load(porch(), template=[{"binary_sensor": [hot]}])
    await stage.until("21:30")

    answer = await stage.ask("diagnose_entity", entity_id="binary_sensor.hot")

    assert "sensor.temp is 12" in answer.splitlines()[0]


@pytest.mark.parametrize("key", ["generic_hygrostat", "humidifier", None])
async def test_a_hygrostat_is_named_though_its_calls_have_no_context(
    stage, hass, hass_admin_user, key
):
    hygrostat = {"name": "Bath", "humidifier": "input_boolean.fan", "target_sensor": "sensor.damp"}
    hygrostat |= {"device_class": "dehumidifier", "target_humidity": 60, "initial_state": True}
    hygrostat |= {"platform": "generic_hygrostat"} if key == "humidifier" else {}
    assert await async_setup_component(hass, "homeassistant", {})
    await stage.set("20:30", "sensor.damp", "50")
    await stage.load(porch(), input_boolean={"fan": {}}, **({key: [hygrostat]} if key else {}))
    if key is None:
        hygrostat |= {"dry_tolerance": 3, "wet_tolerance": 3}
        entry = MockConfigEntry(domain="generic_hygrostat", title="Bath", options=hygrostat)
        entry.add_to_hass(hass)
        assert await hass.config_entries.async_setup(entry.entry_id)
        await stage.settle()

    async def cause(clock):
        await stage.until(clock)
        answer = await stage.ask("diagnose_entity", entity_id="input_boolean.fan")
        return answer.splitlines()[0]

    await stage.set("21:04", "sensor.damp", "80")
    assert "by humidifier.bath, prompted by sensor.damp becoming 80" in await cause("21:05")
    target = {"entity_id": "humidifier.bath", "humidity": 95}
    await stage.call("21:10", "humidifier.set_humidity", hass_admin_user, **target)
    assert "by humidifier.bath, prompted by the user" in await cause("21:11")
    await stage.call(
        "21:20", "homeassistant.turn_on", hass_admin_user, entity_id="input_boolean.fan"
    )
    assert "humidifier.bath" not in await cause("21:21")
