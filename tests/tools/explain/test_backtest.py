"""backtest_automation."""

import pytest
from homeassistant.util.yaml import dump

from custom_components.ha_mcp_readonly.automation.replay import limits
from tests.tools.explain.parts import COLD, GUESTS, MOTION, porch


async def backtest(stage, config=None, **arguments):
    text = await stage.ask("backtest_automation", yaml=config and dump(config), **arguments)
    return text.splitlines()


async def test_unchanged_automation_agrees_with_what_happened(evening_of_motion):
    lines = await backtest(evening_of_motion, automation="porch")
    assert (
        lines[0] == "Porch light would have run 3 times. It really ran 3 times; the replay agrees."
    )


async def test_a_replay_with_gaps_does_not_claim_to_agree(stage):
    unknown = "{{ this.attributes.current == 0 }}"
    await stage.load(porch(when=[unknown]), porch(when=[f"{unknown}x"], id="hall", alias="Hall"))
    await stage.set("21:04", "binary_sensor.motion", "on")

    for name, ending in (("porch", "leaves 1 run undecided."), ("hall", "compare with that.")):
        [verdict, *_] = await backtest(stage, automation=name)
        assert verdict.startswith("Read in part")
        assert verdict.endswith(ending)


async def test_edit_is_compared_with_what_happened(evening_of_motion, snapshot):
    edit = {"triggers": [MOTION, {"trigger": "time", "at": "21:45:00"}], "conditions": [GUESTS]}
    assert "\n".join(await backtest(evening_of_motion, edit, automation="porch")) == snapshot


async def test_timer_that_began_before_the_window_fires_in_it(evening_of_motion):
    lines = await backtest(evening_of_motion, {**MOTION, "for": 300}, start="21:12")
    assert lines[0] == "The draft would have run once."
    assert any(line.startswith("2027-01-05T21:15:00-08:00 | would run") for line in lines)
    assert any("held for only 1m of the 5m" in line for line in lines)


async def test_single_mode_drops_firings_during_a_delay(evening_of_motion):
    lines = await backtest(evening_of_motion, porch(do=[{"delay": {"minutes": 15}}]))
    assert lines[0].startswith("The draft would have run 2 times, with 1 firing dropped")


async def test_variables_and_templated_periods_are_rendered(evening_of_motion):
    draft = porch(
        {**MOTION, "for": {"minutes": "{{ wait }}"}},
        when=["{{ warm and trigger.to_state.state == 'on' }}"],
        trigger_variables={"wait": 2},
        variables={"limit": 10, "warm": "{{ states('sensor.temp') | int > limit }}"},
    )
    assert (await backtest(evening_of_motion, draft))[0] == "The draft would have run once."


@pytest.mark.parametrize(
    ("draft", "why"),
    [
        ({"trigger": "webhook", "webhook_id": "ring"}, "calls of webhooks: never recorded"),
        (
            {**COLD, "attribute": "supported_features"},
            "supported_features of sensor.temp: never rec",
        ),
        ({"trigger": "time_pattern", "seconds": "*"}, None),
        (porch(when=["{{ states | count > 0 }}"]), "more entities than can be read"),
        (porch(when=["{{ [true, false] | random }}"]), "at random"),
        ({"trigger": "event", "event_type": "*"}, "all events"),
        (porch(when=["{{ this.attributes.current }}"]), "`this`: never recorded"),
    ],
)
async def test_what_history_cannot_decide_is_said(evening_of_motion, draft, why):
    await evening_of_motion.set("22:01", "sensor.temp", "11")
    lines = await backtest(evening_of_motion, draft)
    if why is None:
        assert lines[0] == "The draft would have run 7260 times."
        assert "times=7260" in lines[-1]
    else:
        assert "History cannot tell whether the draft" in lines[0]
        assert why in "\n".join(lines)


@pytest.mark.parametrize(
    ("yaml", "words"),
    [
        ("triggers: [", "yaml:"),
        ("alias: Nothing", "with `triggers`"),
        ("trigger: time", "would not load"),
        ("trigger: state\nentity_id: light.porch\nto: on", "would not load"),
        ("trigger: template\nvalue_template: '{{ 1 + }}'", "does not compile"),
        ("trigger: template\nvalue_template: '{{ 9**(9**9) }}'", "does not compile"),
        ("- triggers: []\n- triggers: []", "one automation, not 2"),
    ],
)
async def test_bad_draft_is_refused(stage, yaml, words):
    assert words in await stage.ask.error("backtest_automation", yaml=yaml)


async def test_old_syntax_in_a_fence_gives_the_same_runs(evening_of_motion):
    yaml = (
        "```yaml\r\nautomation:\r\n- trigger:\r\n    platform: state\r\n"
        "    entity_id: Binary_Sensor.Motion\r\n    to: 'on'\r\n```"
    )
    assert "would have run 3 times" in await evening_of_motion.ask("backtest_automation", yaml=yaml)


async def test_draft_that_fires_without_end_is_refused(evening_of_motion, monkeypatch):
    monkeypatch.setattr(limits, "RESULTS", 1_000)
    draft = {"triggers": [{"trigger": "time_pattern", "minutes": "*"} for _ in range(25)]}
    assert "too much" in await evening_of_motion.ask.error("backtest_automation", yaml=dump(draft))


@pytest.mark.parametrize(
    ("trigger", "why"),
    [
        ("state\nentity_id: binary_sensor.moton", "binary_sensor.moton, which does not exist"),
        ("state\nentity_id: binary_sensor.motion\nto: 'On'", "did you mean 'on'"),
        ("numeric_state\nentity_id: sensor.temp\nabove: 30", "never went above 30"),
    ],
)
async def test_draft_that_never_fires_is_told_why(stage, trigger, why):
    await stage.set("21:04", "binary_sensor.motion", "on")
    answer = await stage.ask("backtest_automation", yaml=f"trigger: {trigger}")
    assert answer.startswith("The draft would never have run since the record begins at 20:00")
    assert why in answer
