"""Staged situations: each must get its true cause in the first line of one answer."""

from dataclasses import dataclass, field

import pytest

from tests.tools.explain.parts import COLD, GUESTS, LIGHT_OFF, LIGHT_ON, MOTION, porch

MOVES = [("21:04", "binary_sensor.motion", "on")]
MOVES_TWICE = [
    *MOVES,
    ("21:05", "binary_sensor.motion", "off"),
    ("21:06", "binary_sensor.motion", "on"),
]
FLASH = {**LIGHT_ON, "action": "light.flash"}
NO_TRACES = {"trace": {"stored_traces": 0}}
WAIT = {"wait_for_trigger": [{**MOTION, "to": "off"}]}
GIVE_UP = {"timeout": 60, "continue_on_timeout": False}


def temps(*values):
    return [(f"21:{4 * n:02}", "sensor.temp", value) for n, value in enumerate(values, 1)]


@dataclass
class Situation:
    cause: str
    automation: dict
    changes: list
    verdict: str
    at: str | None = None
    others: list = field(default_factory=list)


SITUATIONS = {
    "ran": Situation("ran", porch(), MOVES, "ran at 21:04:00 and finished."),
    "invalid": Situation(
        "failed to load",
        porch({"trigger": "numeric_state", "entity_id": "sensor.temp"}),
        [],
        "cannot run: it failed to load: ",
    ),
    "off": Situation(
        "switched off",
        porch(initial_state=False),
        MOVES,
        "is switched off, and has been since 21:00:00",
    ),
    "state condition": Situation(
        "stopped by a condition",
        porch(when=[GUESTS]),
        MOVES,
        "did not run at 21:04:00: its condition wanted input_boolean.guest_mode to be on,"
        " and it was off.",
    ),
    "numeric condition under and": Situation(
        "stopped by a condition",
        porch(
            when=[
                {
                    "and": [
                        {**GUESTS, "state": "off"},
                        {"condition": "numeric_state", "entity_id": "sensor.temp", "above": 20},
                    ]
                }
            ]
        ),
        MOVES,
        "wanted sensor.temp to be above 20, and it was 12.",
    ),
    "or condition": Situation(
        "stopped by a condition",
        porch(when=[{"or": [GUESTS, {"condition": "time", "before": "06:00:00"}]}]),
        MOVES,
        "to be before 06:00:00, and input_boolean.guest_mode was off and it was Tuesday 21:04:00.",
    ),
    "not condition": Situation(
        "stopped by a condition",
        porch(when=[{"not": [{**GUESTS, "state": "off"}]}]),
        MOVES,
        "opposite of (input_boolean.guest_mode to be off), and input_boolean.guest_mode was off",
    ),
    "condition not held": Situation(
        "stopped by a condition",
        porch(when=[{**GUESTS, "for": 600}]),
        [("21:02", "input_boolean.guest_mode", "on"), *MOVES],
        "to be on for 10m, and it was on for only 2m.",
    ),
    "template condition": Situation(
        "stopped by a condition",
        porch(when=["{{ states('sensor.temp') | int > 20 }}"]),
        MOVES,
        "to be true, and it was not while sensor.temp was 12.",
    ),
    "sun condition": Situation(
        "stopped by a condition",
        porch(when=[{"condition": "sun", "before": "sunset"}]),
        MOVES,
        "wanted the time to be before sunset, and sunset was at 16:5",
    ),
    "entity condition": Situation(
        "stopped by a condition",
        porch(when=[{"condition": "light.is_on", "target": {"entity_id": "light.porch"}}]),
        MOVES,
        "wanted light.is_on on light.porch to hold, and light.porch was off.",
    ),
    "condition on a missing entity": Situation(
        "stopped by a condition",
        porch(when=[{**GUESTS, "entity_id": "input_boolean.gone"}]),
        MOVES,
        "unknown entity input_boolean.gone",
    ),
    "condition among the actions": Situation(
        "stopped by a condition",
        porch(do=[GUESTS, LIGHT_ON]),
        MOVES,
        "stopped at action/0: the condition there wanted input_boolean.guest_mode to be on",
    ),
    "condition without a trace": Situation(
        "stopped by a condition",
        porch(when=[GUESTS], **NO_TRACES),
        [*MOVES, ("21:10", "input_boolean.guest_mode", "on")],
        "did not run at 21:04:00: its condition wanted input_boolean.guest_mode to be on,"
        " and it was off.",
        at="21:04",
    ),
    "no option chosen": Situation(
        "ran and did nothing",
        porch(do=[{"choose": [{"conditions": [GUESTS], "sequence": [LIGHT_ON]}]}]),
        MOVES,
        "did nothing: option 1 of its choose wanted input_boolean.guest_mode to be on",
    ),
    "if not taken": Situation(
        "ran and did nothing",
        porch(do=[{"if": [GUESTS], "then": [LIGHT_ON]}]),
        MOVES,
        "did nothing: its if wanted input_boolean.guest_mode to be on",
    ),
    "disabled step": Situation(
        "ran and did nothing",
        porch(do=[{**LIGHT_ON, "enabled": False}]),
        MOVES,
        "action/0 is disabled",
    ),
    "action raises": Situation(
        "action failed",
        porch(do=[LIGHT_ON, {"if": [{**GUESTS, "state": "off"}], "then": [FLASH]}]),
        MOVES,
        "failed at 21:04:00 in light.flash (action/1/then/0): Bulb did not answer.",
    ),
    "action unknown": Situation(
        "action failed",
        porch(do=[{"action": "notify.old_phone"}]),
        MOVES,
        "in notify.old_phone (action/0)",
    ),
    "error passed over": Situation(
        "action failed",
        porch(do=[{**FLASH, "continue_on_error": True}, LIGHT_ON]),
        MOVES,
        "went on after light.flash (action/0) failed: Bulb did not answer",
    ),
    "error without a trace": Situation(
        "action failed", porch(do=[FLASH], **NO_TRACES), MOVES, "Bulb did not answer", at="21:04"
    ),
    "run without a trace": Situation(
        "ran", porch(**NO_TRACES), MOVES, "ran at 21:04:00; how that run ended is unknown"
    ),
    "target unavailable": Situation(
        "target unavailable",
        porch(),
        [("21:01", "light.porch", "unavailable"), *MOVES],
        "light.turn_on could not reach light.porch, which was unavailable, and is now: its",
    ),
    "undone": Situation(
        "undone",
        porch(),
        MOVES,
        "but automation.saver set light.porch from on back to off 5s later.",
        others=[
            porch(
                {**MOTION, "entity_id": "light.porch", "for": 5},
                do=[LIGHT_OFF],
                id="s",
                alias="Saver",
            )
        ],
    ),
    "already running": Situation(
        "already running",
        porch(do=[{"delay": 3600}]),
        MOVES_TWICE,
        "did not run at 21:06:00: it was already running, and its mode is single.",
    ),
    "already running without a trace": Situation(
        "already running",
        porch(do=[{"delay": 300}], **NO_TRACES),
        MOVES_TWICE,
        "did not run at 21:06:00",
        at="21:06",
    ),
    "in a delay": Situation(
        "still waiting",
        porch(do=[{"delay": 3600}]),
        MOVES,
        "still in a delay of 1h (action/0), until 22:04:00.",
    ),
    "waiting": Situation(
        "still waiting",
        porch(do=[LIGHT_ON, WAIT]),
        MOVES,
        "still waiting for binary_sensor.motion to go to off (action/1, with no timeout).",
    ),
    "wait missed through a dropout": Situation(
        "still waiting",
        porch(do=[LIGHT_ON, {"wait_for_trigger": {**MOTION, "from": "on", "to": "off"}}]),
        [
            *MOVES,
            ("21:05", "binary_sensor.motion", "unavailable"),
            ("21:06", "binary_sensor.motion", "off"),
        ],
        "went from unavailable to off at 21:06:00, but the trigger's `from` rules that out.",
    ),
    "wait met": Situation("ran", porch(do=[WAIT]), MOVES_TWICE[:2], "and finished at 21:05:00."),
    "wait ran out, as allowed": Situation(
        "ran", porch(do=[{**WAIT, "timeout": 60}]), MOVES, "and finished at 21:05:00."
    ),
    "dead entity refreshed": Situation(
        "ran",
        porch(do=[{**LIGHT_ON, "action": "homeassistant.update_entity"}]),
        [("21:01", "light.porch", "unavailable"), *MOVES],
        "and finished.",
    ),
    "wait timed out": Situation(
        "stopped early",
        porch(do=[{**WAIT, "timeout": 60, "continue_on_timeout": False}]),
        MOVES,
        "timed out waiting for binary_sensor.motion to go to off",
    ),
    "restarted": Situation(
        "stopped early",
        porch(do=[{"delay": 300}], mode="restart"),
        MOVES_TWICE,
        "cancelled at 21:06:00, while in a delay of 5m (action/0), until 21:09:00, by a newer run",
        at="21:04",
    ),
    "entity missing": Situation(
        "entity missing",
        porch({**MOTION, "entity_id": "binary_sensor.moton"}),
        MOVES,
        "its trigger watches binary_sensor.moton, which does not exist.",
    ),
    "entity unavailable": Situation(
        "entity unavailable",
        porch(),
        [
            ("21:01", "binary_sensor.motion", "unavailable"),
            ("21:20", "binary_sensor.motion", "off"),
        ],
        "watches binary_sensor.motion, which had been unavailable since 21:01:00.",
        at="21:04",
    ),
    "wrong letter case": Situation(
        "never takes that value",
        porch({"trigger": "state", "entity_id": "sensor.washer", "to": "done"}),
        [("21:04", "sensor.washer", "Done")],
        "it is spelt 'Done'.",
    ),
    "the label, not the state": Situation(
        "never takes that value", porch({**MOTION, "to": "Detected"}), MOVES, "is never 'Detected'"
    ),
    "not a number": Situation(
        "never takes that value",
        porch(COLD),
        temps("8 °C"),
        "sensor.temp was 8 °C, which is no number.",
    ),
    "never reached": Situation(
        "threshold not crossed",
        porch(COLD),
        temps("11", "10"),
        "never went below 10: it stayed between 10 and 12.",
    ),
    "already past": Situation(
        "threshold not crossed",
        porch(COLD),
        temps("8", "7", "6"),
        "from 7 to 6 at 21:12:00, but it was already below 10 and did not cross the threshold",
        at="21:12",
    ),
    "already past, asked later": Situation(
        "threshold not crossed",
        porch(COLD),
        temps("8", "7", "6"),
        "last ran at 21:04:00 and has not been triggered since",
    ),
    "too brief": Situation(
        "did not hold long enough",
        porch({**MOTION, "for": 300}),
        [*MOVES, ("21:07", "binary_sensor.motion", "off")],
        "went from off to on at 21:04:00, but that held for only 3m of the 5m it needs.",
        at="21:09",
    ),
    "count ended by a dropout": Situation(
        "did not hold long enough",
        porch({**MOTION, "from": "off", "for": 300}),
        [
            *MOVES,
            ("21:06", "binary_sensor.motion", "unavailable"),
            ("21:06:02", "binary_sensor.motion", "on"),
        ],
        "only 2m of the 5m it needs, because binary_sensor.motion became unavailable.",
    ),
    "set off by a dropout": Situation(
        "ran",
        porch(COLD),
        temps("8", "unavailable", "8"),
        "ran at 21:12:00 and finished, set off by sensor.temp coming back from unavailable.",
    ),
    "dead then, and ran later": Situation(
        "entity unavailable",
        porch(),
        [("21:01", "binary_sensor.motion", "unavailable"), ("21:12", *MOVES[0][1:])],
        "did not run at 21:05:00: its trigger watches",
        at="21:05",
    ),
    "an event's type as its state": Situation(
        "never takes that value",
        porch({"trigger": "state", "entity_id": "event.button", "to": "press"}),
        [("21:04", "event.button", "2027-01-06T05:04:00.000+00:00")],
        "its state is the time of its latest use.",
    ),
    "away for not_home": Situation(
        "never takes that value",
        porch({"trigger": "state", "entity_id": "person.ann", "to": "Away"}),
        [("21:04", "person.ann", "home")],
        "person.ann is 'home', 'not_home', or",
    ),
    "action for another domain": Situation(
        "target unavailable",
        porch(do=[{**LIGHT_ON, "target": {"entity_id": "input_boolean.guest_mode"}}]),
        MOVES,
        "light.turn_on does nothing to input_boolean.guest_mode",
    ),
    "a rough time": Situation("ran", porch(), MOVES, "ran at 21:04:00", at="around 9pm"),
    "a day": Situation("ran", porch(), MOVES_TWICE, "ran at 21:06:00", at="today"),
    "a quiet day": Situation(
        "not triggered", porch(), [], "did not run on 2027-01-05: it waits for", at="today"
    ),
    "still counting": Situation(
        "did not hold long enough",
        porch({**MOTION, "for": 3600}),
        MOVES,
        "the 1h that it must hold had not run out",
    ),
    "came from unavailable": Situation(
        "near miss",
        porch({**MOTION, "from": "off"}),
        [("21:03", "binary_sensor.motion", "unavailable"), *MOVES],
        "went from unavailable to on at 21:04:00, but the trigger's `from` rules that out.",
    ),
    "entity trigger from unavailable": Situation(
        "near miss",
        porch({"trigger": "light.turned_on", "target": {"entity_id": "light.porch"}}),
        [("21:03", "light.porch", "unavailable"), ("21:04", "light.porch", "on")],
        "light.turned_on ignores changes from unavailable.",
    ),
    "wrong day": Situation(
        "near miss",
        porch({"trigger": "time", "at": "21:04:00", "weekday": ["sat", "sun"]}),
        [],
        "21:04:00 was on a Tuesday, and the trigger is for sat or sun only.",
        at="21:04",
    ),
    "not yet time": Situation(
        "not triggered", porch({"trigger": "time", "at": "23:00:00"}), [], "next due at 23:00:00."
    ),
    "nothing moved": Situation(
        "not triggered",
        porch(),
        [],
        "to go to on, and binary_sensor.motion had been off since 20:00:00.",
    ),
    "trigger disabled": Situation(
        "trigger disabled", porch({**MOTION, "enabled": False}), MOVES, "is disabled."
    ),
    "template trigger fails": Situation(
        "template fails",
        porch(
            {"trigger": "template", "value_template": "{{ states('sensor.washer') | float > 1 }}"}
        ),
        [],
        "its trigger's template fails: ValueError",
    ),
    "event": Situation(
        "not triggered",
        porch({"trigger": "event", "event_type": "doorbell"}),
        [],
        "and no such event came",
    ),
    "event of a missing entity": Situation(
        "entity missing",
        porch({"trigger": "event", "event_type": "x", "event_data": {"entity_id": "timer.gone"}}),
        [],
        "its trigger names timer.gone, which does not exist.",
    ),
    "limit from a missing entity": Situation(
        "entity missing",
        porch({**COLD, "below": "input_number.gone"}),
        [],
        "its trigger names input_number.gone, which does not exist.",
    ),
    "limit that looks like an id": Situation(
        "threshold not crossed", porch({**COLD, "below": "5.5"}), [], "never went below 5.5"
    ),
    "number from a switch": Situation(
        "never takes that value",
        porch({**COLD, "entity_id": "light.porch"}),
        [],
        "the state of light.porch is no number",
    ),
    "offset as a mapping": Situation(
        "not triggered",
        porch({"trigger": "sun", "event": "sunrise", "offset": {"minutes": -30}}),
        [],
        "it waits for sunrise with offset -30m, next due at",
    ),
    "time from an entity": Situation(
        "never takes that value",
        porch(
            {
                "trigger": "time",
                "at": {"entity_id": "sensor.temp", "offset": "00:15:00"},
                "weekday": ["mon", "fri"],
            }
        ),
        [],
        "sensor.temp lacks the device class timestamp",
    ),
    "no trigger": Situation("not triggered", porch() | {"triggers": []}, [], "it has no trigger."),
    "wait for an impossible state": Situation(
        "stopped early",
        porch(do=[{"wait_for_trigger": {**MOTION, "to": "Off"}, **GIVE_UP}]),
        MOVES,
        "is never 'Off'; did you mean 'off'?",
    ),
    "wait for a template on a missing entity": Situation(
        "still waiting",
        porch(do=[{"wait_template": "{{ is_state('light.gone', 'on') }}"}]),
        MOVES,
        "reads light.gone, which does not exist.",
    ),
    "loop of no rounds": Situation(
        "ran and did nothing",
        porch(do=[{"repeat": {"while": [GUESTS], "sequence": [LIGHT_ON]}}]),
        MOVES,
        "its repeat made no round, as it wanted input_boolean.guest_mode to be on",
    ),
    "undefined variable": Situation(
        "action failed",
        porch(do=[{**FLASH, "data": {"flash": "{{ lenght }}"}}]),
        MOVES,
        "Bulb did not answer; 'lenght' is undefined.",
    ),
    "before it existed": Situation(
        "undecided", porch(), [], "has no record for 20:30:00", at="20:30"
    ),
}


@pytest.mark.parametrize("name", SITUATIONS)
async def test_first_line_gives_the_cause(stage, name):
    situation = SITUATIONS[name]
    await stage.load(situation.automation, *situation.others)
    for change in situation.changes:
        await stage.set(*change)
    await stage.until("21:30")

    reply = await stage.ask.reply("diagnose_automation", automation="porch", at=situation.at)

    first_line = reply.text().partition("\n")[0]
    assert first_line.startswith("Porch light "), first_line
    assert situation.verdict in first_line
    assert reply.json()["cause"] == situation.cause


@pytest.mark.parametrize(
    "template",
    [
        "{{ is_state(lamp, 'on') }}",
        "{{ is_state(trigger.entity_id, 'off') }}",
        "{{ states('sensor.temp') | int > limit }}",
    ],
)
@pytest.mark.parametrize("as_trigger", [False, True])
async def test_a_wait_is_not_blamed_for_variables_of_its_run(stage, template, as_trigger):
    trigger = {"trigger": "template", "value_template": template}
    wait = {"wait_for_trigger": trigger} if as_trigger else {"wait_template": template}
    await stage.load(porch(do=[{"variables": {"lamp": "light.porch", "limit": 20}}, wait]))
    await stage.set(*MOVES[0])
    await stage.until("21:30")

    assert (await stage.diagnose()).partition("\n")[0].endswith("(action/1, with no timeout).")


@pytest.mark.parametrize(("changes", "is_named"), [(MOVES, True), (MOVES_TWICE[:2], False)])
async def test_a_timeout_that_the_run_went_on_from_is_named(stage, changes, is_named):
    await stage.load(porch(do=[{**WAIT, "timeout": 120}, LIGHT_OFF]))
    for change in changes:
        await stage.set(*change)
    await stage.until("21:30")

    note = "it timed out waiting for binary_sensor.motion to go to off (action/0) and went on"
    assert (note in await stage.diagnose()) is is_named


@pytest.mark.parametrize(("area", "cause"), [("shed", "target unavailable"), ("porch", "ran")])
async def test_an_area_with_nothing_for_the_action(
    stage, area_registry, entity_registry, area, cause
):
    area_registry.async_create("Shed")
    lamp = entity_registry.async_get_or_create("light", "demo", "1")
    entity_registry.async_update_entity(
        lamp.entity_id, area_id=area_registry.async_create("Porch").id
    )
    stage.hass.states.async_set(lamp.entity_id, "off")
    await stage.load(porch(do=[{"action": "light.toggle", "target": {"area_id": area}}]), light=[])
    await stage.set(*MOVES[0])

    answer = (await stage.ask.reply("diagnose_automation", automation="porch")).json()

    assert answer["cause"] == cause
    assert ("no entity of its kind in area_id shed" in answer["verdict"]) is (area == "shed")
