"""The actions of a backtest, and the other tools that run something at a past moment."""

from homeassistant.util.yaml import dump

from custom_components.ha_mcp_readonly.features.simulate import past
from custom_components.ha_mcp_readonly.sandbox import process
from tests.tools.explain.parts import GUESTS, porch

ON, OFF = ({"action": f"light.turn_{x}", "entity_id": "light.porch"} for x in ("on", "off"))
QUIET = {"trigger": "state", "entity_id": "binary_sensor.motion", "to": "off"}


def say(message):
    return {"action": "system_log.write", "data": {"message": message}}


async def backtest(stage, config, **arguments):
    return await stage.ask.json("backtest_automation", yaml=dump(config), **arguments)


async def test_actions_run_over_the_recorded_past(evening_of_motion):
    stage = evening_of_motion
    report = say("{{ trigger.to_state.last_changed.minute }} at {{ states('sensor.temp') }}")
    actions = [ON, {"wait_for_trigger": [QUIET]}, {"delay": 360}, OFF]
    actions += [{"if": [GUESTS], "then": [report]}, {"if": "{{ false }}", "then": [ON]}]

    # Motion from 21:04 to 21:05 keeps it busy until 21:11, so that of 21:10 is dropped.
    edit = await backtest(stage, porch(do=actions), automation="porch", limit=2)
    doings = edit["actions"]
    assert edit["would_run"] == 2
    assert [each["result"] for each in edit["firings"]["items"]] == ["would run"] * 2
    assert 'system_log.write {message: "30 at 12"}: once' in doings["calls"]
    assert doings["branches"] == [
        "Branch actions/5/then: never taken",
        "Branch actions/4/then: once",
    ]
    assert doings["time_on"] == ["light.porch on for 14m (really 56m)"]
    assert "With the edit, light.turn_on light.porch: 2 calls, not 3" in doings["edit_changes"]
    rest = await backtest(stage, porch(do=actions), limit=2, offset=2)
    assert [each["at"][11:16] for each in rest["firings"]["items"]] == ["21:10"]

    restarting = await backtest(stage, porch(do=actions, mode="restart"), automation="porch")
    assert restarting["would_run"] == 3
    assert restarting["actions"]["time_on"][0].startswith("light.porch on for 29m")

    failing = await backtest(stage, porch(do=[say("{{ trigger.to_state.stat | float }}")]))
    assert "failed 3 times" in failing["verdict"]
    assert "'stat'" in failing["actions"]["errors"][0]

    # Its conditions see what its own actions have done.
    last = "this.attributes.last_triggered"
    rested = f"{{{{ {last} is none or now() - {last} > timedelta(minutes=10) }}}}"
    throttled = await backtest(stage, porch(when=[rested], do=[ON]))
    assert throttled["would_run"] == 2
    assert throttled["verdict"].startswith("The draft")

    unfinished = await backtest(stage, porch(do=[{"later": 1}]))
    assert unfinished["would_run"] == 3
    assert any("actions were not run" in note for note in unfinished["notes"])


async def test_what_a_draft_would_set_off_is_owned_up_to(stage):
    lit = {"trigger": "state", "entity_id": "light.porch"}
    await stage.load(porch(do=[say("lit")]) | {"triggers": [lit]})
    await stage.set("21:04", "light.porch", "on")
    await stage.until("22:00")

    answer = await backtest(stage, {"alias": "Undo", "triggers": [lit], "actions": [OFF]})

    others, own = answer["actions"]["assumed"][:2]
    assert "automation.porch" in others
    assert "recorded light.porch" in own


async def test_a_busy_sensor_is_seen_as_it_was_at_each_firing(stage, monkeypatch):
    monkeypatch.setattr(past, "BUSY_ROWS", 2)
    await stage.load(porch())
    for minute in range(1, 7):
        await stage.set(f"21:0{minute}", "sensor.temp", str(minute))
        await stage.set(
            f"21:0{minute}:30", "binary_sensor.motion", "on" if minute % 3 == 2 else "off"
        )

    for look_ups in (100, 0):
        monkeypatch.setattr(past, "_MOST_LOOK_UPS", look_ups)
        answer = await backtest(stage, porch(do=[say("at {{ states('sensor.temp') }}")]))
        assert '{message: "at 5"} and {message: "at 2"}' in answer["actions"]["calls"][0]


async def test_short_of_memory_triggers_and_conditions_are_still_replayed(
    evening_of_motion, monkeypatch
):
    monkeypatch.setattr(process, "free_megabytes", lambda: 90)

    answer = await backtest(evening_of_motion, porch(do=[{"delay": {"minutes": 15}}]))

    assert answer["would_run"] == 2
    assert any("actions were not run" in note and "90 MB" in note for note in answer["notes"])


async def test_templates_and_scenarios_start_from_a_past_moment(evening_of_motion):
    ask = evening_of_motion.ask
    template = "{{ now().minute }} {{ states('binary_sensor.motion') }}"
    template += " {{ states.light | map(attribute='state') | join }}"
    for at, expected in (("21:02", "2 off off"), ("21:11", "11 on on")):
        answer = await ask.json("render_template", templates=[template], at=at)
        assert answer["templates"][0]["value"] == expected

        story = await ask("simulate", steps=dump([say(template)]), at=at)
        assert f'"{expected}"' in story
    assert "as they are now" in await ask(
        "render_template", templates=["{{ areas() }}"], at="21:02"
    )
    assert "future" in await ask.error("render_template", templates=[template], at="tomorrow")
