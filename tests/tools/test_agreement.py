"""Tools that answer the same question give the same answer."""

import json

import pytest
from pytest_homeassistant_custom_component.components.recorder.common import (
    async_wait_recording_done,
)

from tests.tools.config.homes import load, provide

DOOR = {"trigger": "state", "entity_id": "binary_sensor.door", "to": "on", "id": "opened"}
HEAT = {"action": "input_number.set_value", "target": {"entity_id": "input_number.heat"}}
MODE = {"action": "input_select.select_option", "target": {"entity_id": "input_select.mode"}}


def says(template):
    return {"conditions": [template]}


# By words that all three tools must use: what is wrong with an automation.
FAULTS = {
    "is never 'open'": {"triggers": [DOOR | {"to": "open"}]},
    "did you mean 'off'": {"triggers": [DOOR | {"to": ["on", "Off"]}]},
    "did you mean 'Night'": {"actions": [MODE | {"data": {"option": "night"}}]},
    "time of its latest use": {"triggers": [DOOR | {"entity_id": "button.bell"}]},
    "it is spelt 'Work'": {"triggers": [DOOR | {"entity_id": "person.ann", "to": "work"}]},
    "is 'home', 'not_home'": says("{{ is_state('person.ann', 'Away') }}"),
    "did you mean 'message'": {"actions": [{"action": "script.tell", "data": {"mesage": "Hi"}}]},
    "is no number": {
        "triggers": [{"trigger": "numeric_state", "entity_id": "light.hall", "above": 3}]
    },
    "did you mean 'brightness'": says("{{ states.light.hall.attributes.brigthness }}"),
    "takes only 5.0 to 30.0": {"actions": [HEAT | {"data": {"value": 72}}]},
    "takes one name": {"triggers": [DOOR | {"attribute": ["a", "b"]}]},
    "cannot match a list": {"triggers": [DOOR | {"attribute": "rgb", "to": [[255, 0, 0]]}]},
    "is not rendered here": {"triggers": [DOOR | {"to": "{{ 1 }}"}]},
    "is never 'On'": says("{{ states.light.hall.state == 'On' }}"),
    "is never 'ON'": says("{{ states('light.hall') in ['ON'] }}"),
    "is never 'OFF'": says("{% set s = 'light.hall' | states %}{{ 'OFF' != s }}"),
    "compared with a number": says("{{ states.input_number.heat.state > 20 }}"),
    "never true or false": says("{{ trigger.to_state.state == true }}"),
    "no function state": says("{{ state('light.hall') }}"),
    "light.hall needs quotes": says("{{ states(light.hall) }}"),
    "and never true": says({"condition": "template", "value_template": "has_value('light.hall')"}),
    "trigger id open,": says("{{ 'open' == trigger.id }}"),
    "option 1 is taken first": {
        "actions": [{"choose": [{"conditions": c, "sequence": []} for c in ([], "{{ this }}")]}]
    },
}
SOUND = [
    {},
    {"triggers": [DOOR | {"entity_id": "person.ann", "to": ["Work", "work"]}]},
    {"actions": [{"action": "script.tell", "data": {"message": "Hi"}}]},
    {"triggers": [DOOR, DOOR | {"to": "open", "enabled": "false"}]},
    {"actions": [{"enabled": "off", "if": "{{ states('light.hall') == 1 }}", "then": []}]},
    says("{{ states('light.hall') not in ['unknown', 'unavailable', 'none', ''] }}"),
    says("{{ states('light.hall') | title == 'On' and state_attr('light.hall', 'effect') }}"),
    says(
        "{% macro f(x) %}{{ x != undefined }}{% endmacro %}{%for a in 'b'%}{{f(loop)}}{% endfor %}"
    ),
    {"variables": {"light": {"hall": "light.hall"}}} | says("{{ states(light.hall) }}"),
]


async def test_validation_health_and_diagnosis_find_the_same_faults(recorder_mock, hass, ask):
    cases = [*FAULTS.items(), *((None, parts) for parts in SOUND)]
    automations = [
        {"id": f"a{n}", "alias": f"a{n}", "triggers": [DOOR], "actions": []} | parts
        for n, (_, parts) in enumerate(cases)
    ]
    helpers = {
        "input_number": {"heat": {"min": 5, "max": 30}},
        "input_select": {"mode": {"options": ["Day", "Night"]}},
        "script": {"tell": {"fields": {"message": {"required": True}}, "sequence": []}},
    }
    provide(hass, "binary_sensor.door", "button.bell")
    hass.states.async_set("light.hall", "on", {"brightness": 80})
    hass.states.async_set("person.ann", "home")
    hass.states.async_set("zone.work", "0", {"friendly_name": "Work"})
    await load(hass, json.dumps({**helpers, "automation": automations}))
    checks = ["impossible_states", "dead_branches"]
    health = (await ask.json("diagnose_system", checks=checks, limit=50))["findings"]["items"]

    for (words, _), automation in zip(cases, automations, strict=True):
        name = f"automation.{automation['id']}"
        answers = (
            await ask.json("validate_config", yaml=json.dumps(automation)),
            await ask.json("diagnose_automation", automation=name),
        )
        found = [(answer.get("faults") or {}).get("items", []) for answer in answers]
        # A diagnosis words its leading fault as the verdict.
        if (words or "has a fault") in (verdict := answers[1]["verdict"]):
            found[1].append({"problem": verdict})
        found.append([row for row in health if row["problem"].startswith((f"{name} ", f"{name}:"))])
        verdicts = [[words in row["problem"] if words else row for row in rows] for rows in found]
        assert verdicts == [[True] if words else []] * 3, (automation, found)


@pytest.mark.parametrize("enabled", ["false", "Off", 0, False, "yes"])
async def test_references_and_the_backtest_agree_on_enabled(recorder_mock, hass, ask, enabled):
    automation = {"alias": "a", "triggers": [DOOR | {"enabled": enabled}], "actions": []}
    hass.states.async_set("binary_sensor.door", "off")
    await load(hass, json.dumps({"automation": [automation]}))
    hass.states.async_set("binary_sensor.door", "on")
    await async_wait_recording_done(hass)
    has_run = hass.states.get("automation.a").attributes["last_triggered"] is not None

    references = await ask("find_references", item="binary_sensor.door")
    backtest = await ask.json("backtest_automation", yaml=json.dumps(automation))

    assert has_run is (enabled == "yes")
    assert ("switched off" not in references.replace("_", " ")) is has_run, references
    assert ("would have run" in backtest["verdict"]) is has_run, backtest
