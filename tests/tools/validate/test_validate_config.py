"""What validate_config finds, and that finding it changes nothing."""

import asyncio
import json
import logging
from unittest.mock import patch

import pytest
from homeassistant.components.fan import FanEntityFeature
from homeassistant.const import MATCH_ALL
from homeassistant.core import callback
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import group
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers import label_registry as lr
from homeassistant.helpers.template import TemplateEnvironment
from homeassistant.setup import async_setup_component

from custom_components.ha_mcp_readonly.ha.dry_run import dry_run
from custom_components.ha_mcp_readonly.sandbox import process

FAULTY = """\
alias: "Shown as it is {{"
mode: singel
triggers:
  - trigger: state
    entity_id: light.dsek
  - trigger: state
    entity_id: input_select.mode
    to: away
  - trigger: numeric_state
    entity_id: sensor.heat
conditions:
  - condition: time
    after: "25:00"
actions:
  - action: light.turn_on
    target: {area_id: study}
    data: {brightnes: 3, transition: fast, effect: "{{ this }}", flash: "{{ this }}"}
  - service: light.turn_of
  - action: light.turn_on
    target: {entity_id: sensor.heat}
  - if: "{{ 1 | flaot }}"
    then:
      - delay: soon
      - action: script.greet
        data: {nme: Ada}
      - action: input_select.select_option
        target: {entity_id: input_select.mode}
"""
SOUND = """\
variables: {limit: 20, heat: "{{ states('sensor.heat') | float }}"}
trigger: {platform: state, entity_id: light.desk, to: "on", id: lit}
condition:
  - {condition: state, entity_id: sensor.heat, state: "21.5"}
  - "{{ heat < limit }}"
  - or:
      - {condition: trigger, id: lit}
      - {condition: light.is_on, target: {area_id: study}}
  - condition: numeric_state
    entity_id: light.desk
    value_template: "{{ state.attributes.brightness * 2 }}"
    above: 100
  - "{{ trigger.to_state.state == 'on' }}"
  - {condition: state, entity_id: input_text.pin, state: "1234"}
action:
  - service: light.turn_off
    target: {area_id: study}
  - service: light.turn_on
    target: {entity_id: "{{ trigger.entity_id }}"}
"""
BLUEPRINT = """\
blueprint: {name: Lit, domain: automation, input: {lamp: {selector: {entity: {}}}}}
triggers: [{trigger: state, entity_id: !input lamp}]
actions: []
"""


@pytest.fixture(autouse=True)
async def home(hass, runtime):
    config = {
        "input_select": {"mode": {"options": ["Home", "Away"]}},
        "script": {"greet": {"fields": {"name": {"required": True}}, "sequence": []}},
    }
    for domain in ("light", "input_select", "script"):
        assert await async_setup_component(hass, domain, config)
    area, registry = ar.async_get(hass).async_create("Study").id, er.async_get(hass)
    for entity_id in ("light.desk", "light.shelf", "sensor.heat"):
        domain, name = entity_id.split(".")
        registry.async_get_or_create(domain, "test", name, suggested_object_id=name)
        registry.async_update_entity(entity_id, area_id=area)
    hass.states.async_set("light.desk", "on", {"brightness": 80})
    hass.states.async_set("light.shelf", "off")
    hass.states.async_set("sensor.heat", "21.5")
    hass.states.async_set("input_text.pin", "1234", {"mode": "password"})
    await hass.async_block_till_done()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


async def test_every_fault_is_reported_at_once_with_its_line(ask, snapshot):
    assert await ask("validate_config", yaml=FAULTY) == snapshot


async def test_a_sound_draft_gets_its_targets_and_conditions_in_any_spelling(ask, snapshot):
    text = await ask("validate_config", yaml=SOUND)

    assert text == snapshot
    assert await ask("validate_config", yaml="\ufeff" + SOUND.replace("\n", "\r\n")) == text


async def test_the_kind_of_a_draft_is_worked_out(ask):
    drafts = {
        "sequence: [{delay: 1}]": "script",
        "a: {sequence: []}\nb: {sequence: []}": "2 scripts",
        "name: Dim\nentities: {light.desk: off}": "scene",
        "trigger: sun\nevent: sunset": "trigger",
        "triggers: [{trigger: time, at: '07:00'}]": "trigger",
        '{"condition": "state", "entity_id": "light.desk", "state": "on"}': "condition",
        "scene: scene.x\nenabled: false": "action",
        "- condition: sun\n  after: sunset\n- parallel: [{delay: 1}]": "2 actions",
        "sensor: [{name: A, state: '1'}]": "template block",
        "name: A\nstate: 'on'\ndevice_class: door": "template binary_sensor",
        "type: conditional\nconditions: []\ncard: {type: clock}": "dashboard or card",
        "automation: [{triggers: [], actions: []}]": "automation",
        "input_boolean: {guests: {name: Guests}}": "the settings of input_boolean",
    }
    for draft, kind in drafts.items():
        answer = await ask.json("validate_config", yaml=draft)
        assert (answer["valid"], answer["checked"].partition(" (")[0]) == (True, kind), answer
    assert "not recognisably an automation" in await ask.error("validate_config", yaml="a: b")


@pytest.mark.parametrize(
    ("draft", "line"),
    [
        ("a: [", "line 2 | not valid YAML"),
        ("delay: 1\ndelay: 2", "line 2 | the key 'delay' stands twice"),
        ("sequence: [{delay: 1}, turn it on]", "sequence/1 | expected dictionary"),
        ("action: light.toggle\nentity_id: '{{ x }}'", "a template is not allowed here"),
        ("Bad Key: {sequence: []}", "invalid slug Bad Key"),
        ("name: A\nentities: {light.desk: dim}", "light.desk is never 'dim'; it is one of on, off"),
        ("type: grid\ncards: [{entity: light.desk}]", "cards/0 | a card needs a `type`"),
        ("type: tile\nentity: light.shelv", "does not exist; did you mean light.shelf?"),
        ("action: light.turn_on\ntarget: {area_id: Study}", "did you mean study?"),
        ("action: light.turn_on", "light.turn_on: at least one of"),
        ("action: light.turn_on\nentity_id: all\nresponse_variable: r", "it returns no data"),
        ("action: input_select.select_next\ntarget: {area_id: study}", "holds no entity"),
        ("switch: {name: A, turn_off: [], turn_on: [{action: x.y}]}", "action x.y does not exist"),
        ("input_number: {a: {min: 1}}", "the required key 'max' is missing"),
        ("delay: !secret pause", "the value of !secret pause is not known here"),
        (
            "triggers: [{trigger: sun, event: sunset, id: a}]\n"
            "actions: [{condition: trigger, id: b}]",
            "## Would not work\nline 2",
        ),
    ],
)
async def test_a_fault_is_named(ask, draft, line):
    assert line in await ask("validate_config", yaml=draft)


async def test_a_use_of_a_blueprint_is_checked_with_its_inputs(config_dir, ask):
    write(config_dir, {"blueprints/automation/me/lit.yaml": BLUEPRINT})

    async def check(path, inputs):
        return await ask(
            "validate_config", yaml=f"use_blueprint: {{path: {path}, input: {inputs}}}"
        )

    assert (await check("me/lit.yaml", "{lamp: light.desk}")).startswith("Valid.")
    assert "did you mean light.desk?" in await check("me/lit.yaml", "{lamp: light.dsek}")
    assert "would refuse" in await check("me/lit.yaml", "{lamp: 5}")
    assert "required inputs are missing: lamp" in await check("me/lit.yaml", "{}")
    assert "not installed; did you mean me/lit.yaml?" in await check("me/lot.yaml", "{}")


async def test_a_hidden_entity_is_as_good_as_missing(hass, ask):
    private = lr.async_get(hass).async_create("Private").label_id
    er.async_get(hass).async_update_entity("light.shelf", labels={private})
    narrow = ask.as_caller(hidden_labels=[private])
    draft = """
      - {condition: state, entity_id: light.NAME, state: "On"}
      - {condition: light.is_off, target: {area_id: study}}
      - {action: light.turn_on, target: {area_id: study}}
    """

    hidden = await narrow("validate_config", yaml=draft.replace("NAME", "shelf"))
    absent = await narrow("validate_config", yaml=draft.replace("NAME", "xxxxx"))

    assert hidden.replace("shelf", "xxxxx") == absent
    assert "shelf" not in absent
    assert "light.is_off | cannot tell" in absent


async def test_it_installs_nothing_raises_no_repair_and_compiles_no_template(hass, ask, caplog):
    draft = """
      triggers:
        - {trigger: device, domain: zwave_js, device_id: abc, type: x}
        - {trigger: light.turned_on, target: {area_id: study}, options: {behavior: any}}
      actions: [{action: light.turn_on, entity_id: all, data: {"{{ 7 * 6 }}": "{{ 6 * 7 }}"}}]
      hide_entity: true
    """
    events = []
    hass.bus.async_listen(MATCH_ALL, callback(lambda event: events.append(event)))
    hass.config.skip_pip = False
    compile_ = TemplateEnvironment.compile
    with (
        patch("homeassistant.util.package.install_package") as install,
        patch.object(
            TemplateEnvironment, "compile", autospec=True, side_effect=compile_
        ) as compiled,
    ):
        text = await ask("validate_config", yaml=draft)

    assert "checking it would install the packages of zwave_js" in text
    assert "would raise a repair: deprecated trigger behavior" in text
    assert "'hide_entity' option" in text
    assert (install.called, events, ir.async_get(hass).issues) == (False, [], {})
    assert not [call for call in compiled.call_args_list if "*" in call.args[1]]
    assert "hide_entity" not in caplog.text


async def test_a_dry_run_does_not_hold_back_other_tasks(hass, open_home, caplog):
    go = asyncio.Event()

    async def meanwhile():
        await go.wait()
        severity = ir.IssueSeverity.ERROR
        ir.async_create_issue(
            hass, "x", "y", is_fixable=False, severity=severity, translation_key="z"
        )
        logging.getLogger("x").warning("Heard")

    other = asyncio.create_task(meanwhile())
    with dry_run((await open_home()).runtime) as withheld:
        go.set()
        await other

    assert (list(ir.async_get(hass).issues), withheld.remarks) == ([("x", "y")], {})
    assert "Heard" in caplog.text
    assert "async_get_or_create" not in vars(ir.async_get(hass))


CONFIGURATION = {
    "configuration.yaml": """\
homeassistant:
  name: Test
  packages: !include_dir_named packages
automation: !include automations.yaml
input_number:
  level: {min: 0, max: !secret top}
no_such_integration:
zwave_js:
sensor:
  - platform: min_max
    entity_ids: [sensor.heat]
    type: middle
""",
    "secrets.yaml": "top: 5\npause: hunter2\n",
    "automations.yaml": """\
- triggers: [{trigger: state, entity_id: light.dsek}]
  actions: []
- triggers: []
  actions:
    - delay: !secret pause
    - wait_template: "{{ 1 + }}"
    - stop: !secret gone
""",
    "packages/more.yaml": """\
input_number:
  level: {min: 0, max: 1}
script:
  chime: {sequence: [{action: light.blink}]}
rest_command:
  ping: {url: "{{ 1 | nope }}", password: "ab{{cd", username: me}
""",
}


async def test_the_whole_configuration_is_checked_as_it_is_on_disk(config_dir, ask, snapshot):
    write(config_dir, CONFIGURATION)

    text = await ask("validate_config")

    assert text == snapshot
    assert "hunter2" not in text


async def test_a_file_is_checked_as_what_includes_it(config_dir, ask):
    write(config_dir, CONFIGURATION)

    package = await ask("validate_config", path="packages/more.yaml")

    assert "packages/more.yaml:4 | sequence/0/action | action light.blink does not exist" in package
    assert "automations.yaml" not in package
    assert "did you mean light.desk?" in await ask("validate_config", path="automations.yaml")


async def test_files_that_cannot_be_read_or_shown(config_dir, ask):
    write(config_dir, CONFIGURATION | {"automations.yaml": "- a: b\n c", "notes.yaml": "a: b"})

    assert "automations.yaml:2 | " in await ask("validate_config")
    assert "not included by configuration.yaml" in await ask("validate_config", path="notes.yaml")
    assert "secrets file" in await ask.error("validate_config", path="secrets.yaml")
    assert "outside" in await ask.error("validate_config", path="../x.yaml")
    assert "no gone.yaml" in await ask.error("validate_config", path="gone.yaml")
    assert "not both" in await ask.error("validate_config", path="notes.yaml", yaml="delay: 1")


async def test_without_memory_for_the_worker_the_rest_is_still_checked(ask, monkeypatch):
    monkeypatch.setattr(process, "free_megabytes", lambda: 90)

    text = await ask("validate_config", yaml="- delay: soon\n- wait_template: '{{ 1 }}'")

    assert text.startswith("Invalid: 1 error.")
    assert "## Not checked\nline 2 | 1/wait_template | template: Templates and simulations" in text


async def test_faults_beyond_those_shown_are_counted(ask):
    text = await ask("validate_config", yaml="- delay: soon\n" * 150)
    assert text.startswith("Invalid: 150 errors.")
    assert "60 of 150 shown" in text
    wide = "".join(f"k{number}: 1\n" for number in range(1_001))
    assert "may have 1000 keys" in await ask.error("validate_config", yaml=wide)


@pytest.mark.parametrize(
    ("features", "is_usable"), [(FanEntityFeature.SET_SPEED, True), (FanEntityFeature(0), False)]
)
async def test_an_action_needs_the_features_that_its_handler_does(hass, ask, features, is_usable):
    assert await async_setup_component(hass, "fan", {})
    hass.states.async_set("fan.attic", "on", {"supported_features": features})
    draft = "action: fan.set_preset_mode\ntarget: {entity_id: fan.attic}\ndata: {preset_mode: eco}"

    assert ("cannot use fan.attic" not in await ask("validate_config", yaml=draft)) is is_usable


@pytest.mark.parametrize(
    ("action", "attributes", "data", "remark"),
    [
        ("fan.set_preset_mode", {"preset_modes": None}, "{preset_mode: eco}", "no preset_mode"),
        ("fan.set_preset_mode", {"preset_modes": ["eco"]}, "{preset_mode: eco}", None),
        ("alarm_control_panel.alarm_arm_away", {"code_arm_required": True}, "{}", "with a code"),
        ("alarm_control_panel.alarm_arm_away", {"code_arm_required": True}, "{code: '1'}", None),
        ("alarm_control_panel.alarm_arm_away", {"code_arm_required": False}, "{}", None),
    ],
)
async def test_an_action_is_held_to_what_the_entity_asks(
    hass, ask, action, attributes, data, remark
):
    domain = action.partition(".")[0]
    assert await async_setup_component(hass, domain, {})
    hass.states.async_set(f"{domain}.a", "unknown", attributes | {"supported_features": 3})
    draft = f"action: {action}\ntarget: {{entity_id: {domain}.a}}\ndata: {data}"

    text = await ask("validate_config", yaml=draft)

    assert remark in text if remark else text.startswith("Valid.")


@pytest.mark.parametrize(
    "value",
    [
        "'[redacted]'",
        "[redacted]",
        "'http://[ip 1]/a'",
        "[hidden]",
        "{'[mac 12]': a}",
        "'{{ [email 2] }}'",
    ],
)
async def test_a_draft_that_holds_a_mask_is_not_valid(ask, value):
    answer = await ask.json("validate_config", yaml=f"event: a\nevent_data:\n  b: {value}")

    assert not answer["valid"]
    assert [row["place"] for row in answer["faults"]["items"] if "mask" in row["problem"]] == [
        "line 3"
    ]


async def test_lines_that_were_left_out_of_a_draft_are_not_vouched_for(ask):
    assert not (await ask("validate_config", yaml="- delay: 1\n# [hidden]")).startswith("Valid")


async def test_an_echo_does_not_tell_whether_a_guess_is_a_secret(config_dir, ask):
    write(config_dir, {"secrets.yaml": "pin: '482913'"})
    draft = r"""
      - {delay: "\x34%(rest)s x"}
      - {condition: state, entity_id: light.desk, state: "\x34%(rest)s"}
      - {condition: template, value_template: "{{ 'a' ~ ' 4' ~ %(rest)s }}"}
      - {wait_template: "{{ ('a 4' ~ %(rest)s) | float }}"}
    """

    right = await ask("validate_config", yaml=draft % {"rest": 82913})
    wrong = await ask("validate_config", yaml=draft % {"rest": 82914})

    assert right.replace("482913", "482914") == wrong
    assert wrong.count("482914") == 5


async def test_a_schema_that_has_moved_is_no_refusal(ask, monkeypatch):
    monkeypatch.delattr("homeassistant.components.automation.config.PLATFORM_SCHEMA")

    assert "PLATFORM_SCHEMA" in await ask.error("validate_config", yaml=SOUND)


async def test_validators_see_a_long_list_in_parts_and_all_of_it(hass, ask):
    ids = [f"light.n{number}" for number in range(1_200)]
    for entity_id in ids:
        hass.states.async_set(entity_id, "on")
    draft = {"action": "light.turn_on", "target": {"entity_id": ids}}
    trigger = {"trigger": "state", "entity_id": "light.desk", "to": ["on"] * 1_111 + [{}]}

    with patch.object(group, "expand_entity_ids", wraps=group.expand_entity_ids) as expand:
        text = await ask("validate_config", yaml=json.dumps(draft))
    refused = await ask("validate_config", yaml=json.dumps(trigger))

    assert "and 1188 more" in text.replace("1,188", "1188")
    assert max(len(call.args[1]) for call in expand.call_args_list) <= 100
    assert refused.startswith("Invalid: 1 error")
