"""diagnose_automation, beyond the first line."""

import pytest
from homeassistant.components.recorder.db_schema import RecorderRuns
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.recorder import session_scope
from homeassistant.util import dt as dt_util

from tests.builder import Builder
from tests.tools.explain.parts import GUESTS, LIGHT_OFF, LIGHT_ON, MOTION, porch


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

    faults = (await stage.ask.json("diagnose_automation", automation="porch"))["faults"]["items"]

    lines = (stage.config_dir / "configuration.yaml").read_text().splitlines()
    broken, unknown_id, fight = faults
    assert "light.turn_of" in lines[int(broken["place"].split(":")[1]) - 1]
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
    assert "Its call of script.greet ended as: stopped early" in await stage.diagnose()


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


async def test_downtime_is_named_and_not_replayed(stage, hass, recorder_mock):
    await stage.load(porch({"trigger": "time", "at": "21:10:00"}, initial_state=True))
    await stage.until("21:05")
    runs, stopped = recorder_mock.recorder_runs_manager, dt_util.utcnow()
    await hass.data["automation"].get_entity("automation.porch_light")._async_disable()
    await stage.until("21:20")

    def record_restart():
        with session_scope(session=recorder_mock.get_session()) as session:
            session.add(RecorderRuns(start=runs.recording_start, end=stopped))

    await recorder_mock.async_add_executor_job(record_restart)
    runs._recording_start = dt_util.utcnow()
    await stage.until("21:30")

    assert "Home Assistant was stopped or still starting" in await stage.diagnose(at="21:10")
    assert "would never have run" in await stage.ask("backtest_automation", automation="porch")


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
    assert "binary_sensor.motion is excluded from the recorder" in verdict


async def test_traces_serve_without_a_recorder(stage, hass):
    await stage.load(porch(when=[GUESTS]))
    await stage.set("21:04", "binary_sensor.motion", "on")
    hass.config.components.remove("recorder")

    assert "guest_mode to be on, and it was off" in await stage.diagnose()
    assert "recorder" in await stage.ask.error("backtest_automation", automation="porch")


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
