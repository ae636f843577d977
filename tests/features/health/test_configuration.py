"""The checks of automations, scripts and dashboards, as Home Assistant loads and runs them."""

import gc

import pytest
import voluptuous as vol
import yaml
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import category_registry as cr
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component

from custom_components.ha_mcp_readonly.automation.steps import Step
from custom_components.ha_mcp_readonly.features.health import suspects
from tests.tools.config.homes import load, provide, reload, write

DOOR = {"trigger": "state", "entity_id": "binary_sensor.door", "to": "on"}
ON = {"action": "light.turn_on", "target": {"entity_id": "light.hall"}}
OFF = {**ON, "action": "light.turn_off"}


def automation(name, triggers=DOOR, actions=ON, **more):
    return {"id": name, "alias": name, "triggers": triggers, "actions": actions, **more}


def as_yaml(*automations, **more):
    return yaml.safe_dump({"automation": list(automations), **more}, default_flow_style=None)


@pytest.fixture
def home_with(hass, config_dir):
    provide(hass, "binary_sensor.door", "light.hall", "light.turn_on()", "light.turn_off()")
    return lambda *automations, **more: load(hass, as_yaml(*automations, **more))


async def run(hass, name):
    await hass.services.async_call("automation", "trigger", {"entity_id": name}, blocking=True)


async def test_a_missing_entity_is_one_finding_with_its_places(home_with, examine):
    typo = {**ON, "target": {"entity_id": "light.hal"}}
    await home_with(automation("a", actions=typo), automation("b", actions=[dict(typo), OFF]))
    [finding] = await examine("broken_references")
    assert finding.startswith("error | light.hal is missing, but is used. | automation.a (config")
    assert "automation.b (configuration.yaml:" in finding


async def test_what_is_switched_off_or_mere_text_is_not_broken(home_with, examine):
    typo = {**ON, "target": {"entity_id": "light.hal"}}
    await home_with(
        automation("off", actions=typo, initial_state=False),
        automation("step", actions=[{**typo, "enabled": False}, {"stop": "see light.gone"}]),
    )
    assert await examine("broken_references") == []


async def test_an_automation_that_did_not_load_is_reported_once(home_with, examine, write_log):
    await home_with(automation("bad", triggers={"trigger": "state"}))
    [finding] = await examine()
    assert finding.startswith("error | automation.bad (configuration.yaml:2) is not loaded")
    assert "entity_id" in finding


@pytest.fixture
async def jammed(hass, home_with):
    """An automation whose action fails for as long as the returned list is not empty."""
    jam = [True]

    async def move(_call):
        if jam:
            raise HomeAssistantError("The motor is jammed")

    hass.services.async_register("gate", "move", move)
    await home_with(automation("gate", actions={"action": "gate.move"}))
    await run(hass, "automation.gate")
    return jam


async def test_a_failure_lasts_until_a_run_finishes(hass, jammed, examine):
    assert await examine("failing_automations") == [
        "error | automation.gate failed in its last run. | The motor is jammed"
    ]
    jammed.clear()
    await run(hass, "automation.gate")
    assert await examine("failing_automations") == []
    jammed.append(True)
    await run(hass, "automation.gate")
    assert (await examine("failing_automations"))[0].startswith("warning | automation.gate failed")


async def test_a_failure_is_over_once_the_automation_is_edited(hass, jammed, examine):
    write(hass, {"configuration.yaml": as_yaml(automation("gate"))})
    await reload(hass, "automation")
    assert await examine("failing_automations") == []
    assert "It was edited since." in (await examine("failing_automations", info=True))[0]


async def test_a_failure_without_a_trace_is_known_from_the_log(hass, home_with, examine):
    jam = [True]

    async def move(_call):
        if jam:
            raise HomeAssistantError("The motor is jammed")

    hass.services.async_register("gate", "move", move)
    assert await async_setup_component(hass, "system_log", {})
    await home_with({"alias": "Gate", "triggers": DOOR, "actions": {"action": "gate.move"}})
    await run(hass, "automation.gate")
    assert await examine("failing_automations", "log_errors") == [
        "error | automation.gate failed in its last run. | The motor is jammed"
    ]
    jam.clear()
    await run(hass, "automation.gate")
    assert await examine("failing_automations") == []


async def test_a_fight_ends_when_one_side_is_switched_off(hass, home_with, examine):
    await home_with(automation("a"), automation("b", actions=OFF))
    [finding] = await examine("conflicts")
    assert finding.startswith("warning | automation.a sets light.hall to on and automation.b")
    await hass.services.async_call("automation", "turn_off", {"entity_id": "automation.b"}, True)
    assert await examine("conflicts") == []


async def test_a_loop_is_found_and_an_on_off_pair_is_not(hass, home_with, examine):
    await home_with(automation("a"), automation("b", {**DOOR, "to": "off"}, OFF))
    assert await examine("conflicts") == []
    hall = {**DOOR, "entity_id": "light.hall"}
    ring = as_yaml(automation("a", hall, OFF), automation("b", {**hall, "to": "off"}, ON))
    write(hass, {"configuration.yaml": ring})
    await reload(hass, "automation")
    [finding] = await examine("conflicts")
    assert finding.startswith("error | automation.a and automation.b set each other off")


@pytest.mark.parametrize(("trigger_id", "findings"), [("opened", 0), ("open", 1)])
async def test_a_branch_needs_its_trigger_id(home_with, examine, trigger_id, findings):
    branch = {"if": [{"condition": "trigger", "id": trigger_id}], "then": [ON]}
    await home_with(automation("a", {**DOOR, "id": "opened"}, branch))
    found = await examine("dead_branches")
    assert len(found) == findings
    assert all("automation.a: " in line and "configuration.yaml:" in line for line in found)


@pytest.mark.parametrize(
    ("wanted", "problem"),
    [
        ({"to": "open"}, "binary_sensor.door is never 'open'; it is one of on, off"),
        ({"to": ["open", "on"]}, None),
        ({"to": "open", "enabled": False}, None),
        ({"to": "open", "attribute": "side"}, None),
        ({"entity_id": "sensor.open_ended", "to": "open"}, None),
        ({"entity_id": "input_select.mode", "to": "Trip"}, "it is one of Day, Night"),
        ({"entity_id": "select.programme", "to": "Trip"}, None),
        ({"entity_id": "select.programme", "to": "night"}, "did you mean 'Night'?"),
    ],
)
async def test_a_state_that_cannot_occur(hass, home_with, examine, wanted, problem):
    await home_with(automation("a", {**DOOR, **wanted}))
    hass.states.async_set("binary_sensor.door", "off")
    hass.states.async_set("sensor.open_ended", "shut")
    for entity_id in ("input_select.mode", "select.programme"):
        hass.states.async_set(entity_id, "Day", {"options": ["Day", "Night"]})
    found = await examine("impossible_states")
    assert len(found) == bool(problem)
    assert all(problem in line and "configuration.yaml:" in line for line in found)


async def test_a_sound_automation_is_judged_again_when_its_entity_or_action_changes(
    hass, home_with, examine
):
    def register(schema):
        hass.services.async_register("bell", "ring", lambda _call: None, vol.Schema(schema))

    register({"times": int})
    hass.states.async_set("select.mode", "Day", {"options": ["Day", "night"]})
    night = {"trigger": "state", "entity_id": "select.mode", "to": "night"}
    await home_with(automation("a", night, {"action": "bell.ring", "data": {"times": 2}}))
    assert await examine("impossible_states") == []

    hass.states.async_set("select.mode", "Day", {"options": ["Day", "Night"]})
    [finding] = await examine("impossible_states")
    assert "did you mean 'Night'" in finding

    hass.states.async_set("select.mode", "Day", {"options": ["Day", "night"]})
    register({"volume": int})
    [finding] = await examine("impossible_states")
    assert "bell.ring" in finding

    register({"times": int})
    assert await examine("impossible_states") == []


async def test_sound_automations_are_linted_once_and_leave_no_steps(
    home_with, examine, monkeypatch
):
    await home_with(automation("a", {**DOOR, "id": "kept?"}), automation("b", actions=OFF))
    assert await examine("impossible_states", "dead_branches") == []
    assert not [o for o in gc.get_objects() if type(o) is Step and o.config.get("id") == "kept?"]

    monkeypatch.setattr(suspects, "review_runnable", None)
    monkeypatch.setattr(suspects, "judged_steps", None)
    assert await examine("impossible_states", "dead_branches") == []


async def test_options_that_an_automation_sets_may_come_later(hass, home_with, examine):
    hass.states.async_set("input_select.mode", "Day", {"options": ["Day"]})
    refill = {"action": "input_select.set_options", "data": {"options": "{{ ['Trip'] }}"}}
    await home_with(automation("a", {**DOOR, "entity_id": "input_select.mode"}, refill))
    assert await examine("impossible_states") == []


async def test_a_secret_is_not_quoted_as_an_impossible_state(hass, home_with, examine):
    await home_with(automation("a"))
    hass.states.async_set("binary_sensor.door", "off")
    text = as_yaml(automation("a", {**DOOR, "to": "WORD"})).replace("WORD", "!secret word")
    write(hass, {"configuration.yaml": text, "secrets.yaml": "word: marigold"})
    await reload(hass, "automation")
    assert await examine("impossible_states") == []
    write(hass, {"configuration.yaml": text.replace("!secret word", "tulip")})
    await reload(hass, "automation")
    assert len(await examine("impossible_states")) == 1


async def test_a_copy_in_older_syntax_is_a_duplicate(home_with, examine):
    old = {
        "alias": "old",
        "trigger": [{"platform": "state", "entity_id": ["binary_sensor.door"], "to": "on"}],
        "action": [{"service": "light.turn_on", "target": {"entity_id": "light.hall"}}],
    }
    await home_with(automation("new"), old)
    assert await examine("duplicates") == [
        "warning | automation.new, automation.old have the same triggers, conditions and actions."
    ]


async def test_near_copies_and_namesakes_are_no_fault(home_with, examine):
    hook = {"trigger": "event", "event_type": "pressed"}
    await home_with(
        automation("a", {**hook, "event_data": {"token": "Zq81-hhTr-77xa-0001"}}),
        automation("b", {**hook, "event_data": {"token": "Zq81-hhTr-77xa-0002"}}),
        automation("c", alias="Hall"),
        automation("d", alias="Hall", initial_state=False),
    )
    assert await examine("duplicates", info=True) == [
        "info | 2 automations are named Hall. | automation.hall (on), automation.hall_2 (off)"
    ]


async def load_dashboard(hass, card, resources):
    settings = {"mode": "yaml", "title": "Wall", "filename": "wall.yaml"}
    lovelace = {
        "resource_mode": "yaml",
        "resources": [{"url": url, "type": "module"} for url in resources],
        "dashboards": {"wall-panel": settings},
    }
    files = {
        "configuration.yaml": yaml.safe_dump({"lovelace": lovelace}),
        "wall.yaml": f"views: [{{sections: [{{cards: [{card}]}}]}}]",
        "www/my card.js": "",
    }
    await load(hass, files)


async def test_dashboards_show_what_is_missing(hass, examine, ask):
    resources = ["/local/gone.js", "/local/my%20card.js?v=1", "/local/my%20card.js?v=2"]
    await load_dashboard(hass, "{type: tile, entity: light.gone}", resources)
    assert await examine("dashboards", "broken_references") == [
        "warning | light.gone is missing, but is on a dashboard."
        " | dashboard:wall-panel (wall.yaml:1)",
        "warning | The resource /local/gone.js has no file, so its cards cannot load.",
        "warning | The resource /local/my%20card.js is loaded 2 times.",
    ]
    assert "remove it in configuration.yaml:" in await ask("diagnose_system", checks="dashboards")
    write(hass, {"wall.yaml": "views: ["})
    assert (await examine("dashboards"))[0].startswith("error | dashboard:wall-panel cannot be")


async def test_a_sound_yaml_dashboard_is_no_fault(hass, examine):
    provide(hass, "light.hall")
    fonts = [f"https://fonts.example/css?family={name}" for name in "AB"]
    await load_dashboard(hass, "{type: tile, entity: light.hall}", ["/local/my card.js", *fonts])
    assert await examine("dashboards") == []


@pytest.mark.parametrize(
    ("value", "unit", "limit", "is_near"),
    [
        ("-17.2", "°C", {"above": -18}, True),
        ("4", "°C", {"above": -18}, False),
        ("960", "ppm", {"above": 1000}, True),
        ("900", "ppm", {"above": 1000}, False),
        ("59", "%", {"below": "input_number.limit"}, True),
        ("0", "W", {"above": 0}, False),
        ("960", "ppm", {"above": 1000, "value_template": "{{ 1 }}"}, False),
    ],
)
async def test_values_near_a_limit(hass, home_with, examine, value, unit, limit, is_near):
    hass.states.async_set("sensor.x", value, {"unit_of_measurement": unit})
    hass.states.async_set("input_number.limit", "60")
    await home_with(automation("a", {"trigger": "numeric_state", "entity_id": "sensor.x", **limit}))
    found = await examine("near_thresholds", info=True)
    assert [line.split(", ")[0] for line in found] == [
        f"info | sensor.x is {value} {unit}"
    ] * is_near


async def test_the_threshold_of_an_entity_trigger_counts_too(hass, home_with, examine):
    hass.states.async_set(
        "sensor.x", "59", {"unit_of_measurement": "%", "device_class": "humidity"}
    )
    trigger = {
        "trigger": "humidity.crossed_threshold",
        "target": {"entity_id": "sensor.x"},
        "options": {"threshold": {"type": "above", "value": {"number": 60}}},
    }
    await home_with(automation("a", trigger))
    assert await examine("near_thresholds", info=True) == [
        "info | sensor.x is 59 %, near the limit above 60 in automation.a."
    ]


async def test_never_fired_lists_only_what_has_not_run(hass, home_with, examine):
    await home_with(automation("alarm"), automation("hall"))
    await run(hass, "automation.hall")
    assert await examine("never_fired", info=True) == ["info | automation.alarm has never run."]


BLUEPRINT = """
blueprint: {name: Test, domain: automation}
triggers: {trigger: event, event_type: ping}
actions: {delay: 1}
"""


async def test_unused_lists_what_nothing_names(hass, home_with, examine, hass_ws_client):
    write(hass, {f"blueprints/automation/me/{name}.yaml": BLUEPRINT for name in ("used", "spare")})
    guest = {"condition": "state", "entity_id": "input_boolean.used", "state": "on"}
    await home_with(
        automation("a", {"trigger": "tag", "tag_id": "one"}, [guest, {"action": "script.used"}]),
        {"alias": "b", "use_blueprint": {"path": "me/used.yaml"}},
        input_boolean={"used": {}, "spare": {}},
        script={name: {"sequence": [{"delay": 1}]} for name in ("used", "spare")},
    )
    assert await async_setup_component(hass, "tag", {})
    client = await hass_ws_client(hass)
    for tag_id, name in (("one", "Used"), ("two", "Spare")):
        await client.send_json_auto_id({"type": "tag/create", "tag_id": tag_id, "name": name})
        assert (await client.receive_json())["success"]
    assert {line.split()[2] for line in await examine("unused", info=True)} == {
        "blueprint:automation/me/spare.yaml",
        "input_boolean.spare",
        "script.spare",
        "tag.spare",
    }


async def test_an_alert_works_without_being_named(hass, examine):
    hass.states.async_set("binary_sensor.door", "off")
    alert = "alert: {door: {name: Door, entity_id: binary_sensor.door, repeat: 5}}"
    await load(hass, f"{alert}\ninput_boolean: {{spare: }}", also=["alert"])
    assert hass.states.get("alert.door")
    found = " ".join(await examine("unused", "unused_entities", info=True))
    assert "input_boolean.spare" in found
    assert "alert.door" not in found


async def test_an_entity_that_an_area_target_reaches_is_used(build, gadget, home_with, examine):
    gadget("Lamp", {"light.lamp": "on", "sensor.lamp": "3"}, area_id=build.area("Den"))
    await home_with(automation("a", actions=[ON, {**ON, "target": {"area_id": "den"}}]))
    assert await examine("unused_entities", info=True) == ["info | Lamp: sensor.lamp unused."]


async def test_uncategorised_suggests_a_category_that_exists(hass, home_with, examine):
    await home_with(automation("hall_light"), automation("porch_light"))
    categories = cr.async_get(hass)
    lighting = categories.async_create(scope="automation", name="Lighting").category_id
    categories.async_create(scope="automation", name="Heating")
    er.async_get(hass).async_update_entity(
        "automation.porch_light", categories={"automation": lighting}
    )
    assert await examine("uncategorised", info=True) == [
        "info | Empty categories: Heating (automation).",
        "info | automation.hall_light has no category. | Its name suggests Lighting.",
    ]
