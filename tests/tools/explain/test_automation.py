"""diagnose_automation, beyond the first line."""

import pytest
from homeassistant.components import webhook
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util

from tests.builder import Builder
from tests.tools.explain.parts import COLD, GUESTS, LIGHT_OFF, LIGHT_ON, MOTION, porch


async def test_time_picks_the_run_and_switching_off_names_the_user(stage, hass_admin_user):
    await stage.load(porch())
    await stage.set("21:04", "binary_sensor.motion", "on")
    await stage.set("21:05", "binary_sensor.motion", "off")
    await stage.call("21:20", "automation.turn_off", hass_admin_user, entity_id="all")
    await stage.set("21:40", "binary_sensor.motion", "on")
    await stage.call("21:50", "automation.turn_on", entity_id="all")

    assert (await stage.diagnose(at="21:06")).startswith("Porch light ran at 21:04:00 and finished")
    assert (await stage.diagnose(at="21:40")).splitlines()[:2] == [
        "Porch light did not run at 21:40:00: it had been switched off since 21:20:00.",
        "It was switched off by the user Mock User.",
    ]


async def test_faults_come_with_their_lines(stage):
    branch = {"conditions": [{"condition": "trigger", "id": "gone"}], "sequence": []}
    rival = porch(do=[LIGHT_OFF], id="r", alias="Rival")
    await stage.load(porch(do=[LIGHT_ON, {"choose": [branch]}, {"action": "light.turn_of"}]), rival)

    told = await stage.ask.json("diagnose_automation", automation="porch")

    lines = (stage.config_dir / "configuration.yaml").read_text().splitlines()
    unknown_id, fight = told["faults"]["items"]
    assert "light.turn_of is missing" in told["verdict"]
    assert "light.turn_of" in lines[int(told["place"].split(":")[1]) - 1]
    assert "trigger id gone" in unknown_id["problem"]
    assert "automation.rival sets it to off" in fight["problem"]


async def test_sound_automation_has_no_faults(stage):
    later = porch({**MOTION, "to": "off"}, do=[LIGHT_OFF], id="off", alias="Porch off")
    await stage.load(porch(when=[GUESTS]), later)
    assert "Faults" not in await stage.diagnose("automation.porch_light")


async def test_script_is_explained_and_its_caller_is_told(stage):
    script = {"greet": {"alias": "Greet", "sequence": [GUESTS, LIGHT_ON]}}
    await stage.load(porch(do=[{"action": "script.greet"}]), script=script)
    assert "nothing called it" in await stage.diagnose("Greet")
    await stage.set("21:04", "binary_sensor.motion", "on")

    assert (await stage.diagnose("Greet")).startswith(
        "Greet started at 21:04:00 and stopped at sequence/0: the condition there wanted"
        " input_boolean.guest_mode to be on, and it was off."
    )
    assert (await stage.diagnose()).startswith(
        "Porch light ran at 21:04:00, but script.greet, which it called, started at 21:04:00 and"
        " stopped at sequence/0: the condition there wanted input_boolean.guest_mode to be on"
    )


async def test_error_in_a_called_script_is_followed_to_its_step(stage):
    script = {"greet": {"sequence": [{**LIGHT_ON, "action": "light.flash"}]}}
    await stage.load(porch(do=[{"action": "script.greet"}]), script=script)
    await stage.set("21:04", "binary_sensor.motion", "on")
    assert (await stage.diagnose()).startswith(
        "Porch light failed at 21:04:00 because script.greet, which it called, failed at 21:04:00"
        " in light.flash (sequence/0): Bulb did not answer."
    )


async def test_scripts_that_respond_or_run_again_are_no_fault(stage):
    respond = [{"variables": {"n": {"a": 1}}}, {"stop": "Done", "response_variable": "n"}]
    script = {"count": {"sequence": respond}, "greet": {"sequence": [LIGHT_ON]}}
    greet = {"action": "script.turn_on", "target": {"entity_id": "script.greet"}}
    again = porch({**MOTION, "to": "off"}, do=[greet], id="again", alias="Again")
    asks = {"action": "script.count", "response_variable": "count"}
    await stage.load(porch(do=[asks, greet]), again, script=script)
    await stage.set("21:04:00", "binary_sensor.motion", "on")
    await stage.set("21:04:10", "binary_sensor.motion", "off")

    told = await stage.diagnose("automation.porch_light")
    assert told.startswith("Porch light ran at 21:04:00 and finished.")


@pytest.mark.parametrize(
    "step", [{"delay": "{{ 'soon' }}"}, {"repeat": {"for_each": "{{ 1 }}", "sequence": []}}]
)
async def test_a_step_that_cannot_be_worked_out_is_a_failure_and_no_condition(stage, step):
    await stage.load(porch(do=[step, LIGHT_ON]))
    await stage.set("21:04", "binary_sensor.motion", "on")
    told = (await stage.diagnose()).splitlines()[0]
    assert told.startswith("Porch light failed at 21:04:00 in ")
    assert "no message" not in told
    health = await stage.ask("diagnose_system", checks=["failing_automations"])
    assert "automation.porch_light failed in its last run" in health


async def test_second_press_of_the_same_kind_is_explained(stage):
    trigger = {"trigger": "state", "entity_id": "event.b", "attribute": "event_type", "to": "press"}
    await stage.load(porch(trigger))
    await stage.set("21:04", "event.b", "2027-01-06T05:04:00.000+00:00", event_type="press")
    await stage.set("21:20", "event.b", "2027-01-06T05:20:00.000+00:00", event_type="press")

    assert "event.b reported press again at 21:20:00" in (await stage.diagnose()).splitlines()[0]
    answer = await stage.ask("diagnose_entity", entity_id="event.b")
    assert answer.startswith("event.b reported press at 21:20:00")


async def test_run_set_off_by_an_attribute_says_so(stage):
    await stage.load(porch({"trigger": "state", "entity_id": "sensor.washer"}))
    await stage.set("21:04", "sensor.washer", "Idle", signal=3)
    assert "set off by sensor.washer changing only an attribute" in await stage.diagnose()


async def test_refusal_some_way_from_the_time_asked_is_not_called_a_run(stage):
    await stage.load(porch(when=[GUESTS], trace={"stored_traces": 0}))
    await stage.set("21:25", "binary_sensor.motion", "on")
    await stage.until("21:40")
    answer = await stage.diagnose(at="21:05")
    assert "from then, it did not run at 21:25:00: its condition" in answer.splitlines()[1]
    assert "now: 2027-01-05T21:40:00-08:00" in answer


async def test_present_definition_is_not_blamed_for_the_time_before_an_edit(stage):
    other = porch(id="other", alias="Other")
    await stage.load(porch(COLD), other)
    await stage.set("21:04", "binary_sensor.motion", "on")
    await stage.set("21:20", "sensor.temp", "8")
    await stage.edit("21:40", porch(when=[GUESTS]), other)

    assert (await stage.diagnose(at="21:04")).startswith(
        "Porch light has no run on record for 21:04:00, and history cannot tell why: it has been"
        " edited since, at 21:40:00."
    )
    verdict = (await stage.diagnose()).splitlines()[0]
    assert verdict.startswith(
        "Porch light ran at 21:20:00 and finished; it has been edited since, at 21:40:00."
    )
    assert "sensor.temp" in verdict
    assert "edited at 21:40:00" in await stage.ask("backtest_automation", automation="porch")
    assert "edited" not in await stage.diagnose("Other")


async def test_device_trigger_is_replayed_as_the_state_trigger_that_it_is(stage, hass):
    build = Builder(hass)
    device = build.device("Door sensor")
    door = build.entity("binary_sensor.door", "Door", "off", device_id=device)
    trigger = {
        "trigger": "device",
        "domain": "binary_sensor",
        "type": "opened",
        "device_id": device,
        "entity_id": er.async_get(hass).async_get(door).id,
        "for": {"minutes": 5},
    }
    await stage.load(porch(trigger))
    await stage.set("21:04", door, "on")
    await stage.set("21:06", door, "off")

    assert "binary_sensor.door went from off to on at 21:04:00, but" in await stage.diagnose()


async def test_entity_that_did_not_return_after_a_restart_is_missing(stage, hass, recorder_mock):
    await stage.load(porch())
    await stage.until("21:10")
    hass.states._states.pop("binary_sensor.motion")
    recorder_mock.recorder_runs_manager._recording_start = dt_util.utcnow()
    await stage.until("21:30")
    assert "watches binary_sensor.motion, which does not exist" in await stage.diagnose()


@pytest.mark.parametrize("recorder_config", [{"exclude": {"domains": ["binary_sensor"]}}])
async def test_unrecorded_entity_is_undecided(stage):
    await stage.load(porch({**MOTION, "for": 300}))
    await stage.set("21:04", "binary_sensor.motion", "on")
    await stage.set("21:05", "binary_sensor.motion", "off")
    await stage.until("21:30")

    verdict = (await stage.diagnose(at="21:04")).splitlines()[0]

    assert "history cannot tell why" in verdict
    assert verdict.startswith("Read in part (binary_sensor.motion before")
    assert "excluded from the recorder" in verdict


async def test_traces_serve_without_a_recorder(stage, hass):
    await stage.load(porch(when=[GUESTS]))
    await stage.set("21:04", "binary_sensor.motion", "on")
    hass.config.components.remove("recorder")

    assert "guest_mode to be on, and it was off" in await stage.diagnose()
    assert "recorder" in await stage.ask.error("backtest_automation", automation="porch")


async def test_id_that_says_nothing_gets_its_name(stage, hass):
    Builder(hass).entity("switch.0x54ef", "Holiday switch", "off")
    await stage.load(porch(when=[{**GUESTS, "entity_id": "switch.0x54ef"}]))
    await stage.set("21:04", "binary_sensor.motion", "on")
    assert "wanted switch.0x54ef (Holiday switch) to be on" in await stage.diagnose()


@pytest.mark.parametrize(
    ("automation", "verdict"),
    [
        (porch(when=[GUESTS]), "did not run at 21:04:00: its condition wanted"),
        (porch({**MOTION, "for": 600}), "was not triggered: binary_sensor.motion went from off"),
    ],
)
async def test_run_by_hand_does_not_hide_why_it_never_runs_by_itself(stage, automation, verdict):
    await stage.load(automation)
    await stage.set("21:04", "binary_sensor.motion", "on")
    await stage.set("21:05", "binary_sensor.motion", "off")
    await stage.call("21:20", "automation.trigger", entity_id="automation.porch_light")

    first, second, *_ = (await stage.diagnose()).splitlines()

    assert verdict in first
    assert second.startswith("Run by hand")


async def test_future_time_is_refused(stage):
    await stage.load(porch())
    error = await stage.ask.error("diagnose_automation", automation="porch", at="tomorrow")
    assert "is after now" in error


async def test_automation_without_an_id_is_explained_from_the_record(stage):
    await stage.load(porch(id=None, when=[{**GUESTS, "state": "off"}]))
    await stage.set("21:04", "binary_sensor.motion", "on")
    answer = await stage.diagnose()
    assert answer.startswith("Porch light ran at 21:04:00")
    assert "Give it an `id`" in answer


async def test_edit_that_was_not_reloaded_is_pointed_out(stage):
    await stage.load(porch())
    path = stage.config_dir / "configuration.yaml"
    path.write_text(path.read_text().replace("binary_sensor.motion", "binary_sensor.new_motion"))
    assert "the edit needs a reload" in await stage.diagnose()


async def test_a_trigger_that_failed_to_set_up(stage):
    webhook.async_register(stage.hass, "other", "Other", "taken", None)
    hook = {"trigger": "webhook", "webhook_id": "taken"}
    await stage.load({**porch(), "id": "first", "alias": "First"}, porch(hook), webhook={})
    await stage.until("21:30")

    assert (await stage.diagnose()).startswith(
        "Porch light has a trigger that failed to set up at 21:00:00: ValueError: Handler is"
    )
    assert "failed to set up" not in await stage.diagnose("First")

    await stage.call("21:31", "automation.turn_off", entity_id="all")
    webhook.async_unregister(stage.hass, "taken")
    await stage.call("21:32", "automation.turn_on", entity_id="automation.porch_light")
    assert "failed to set up" not in await stage.diagnose()
