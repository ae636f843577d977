"""find_references(replace_with). Each diff is applied by the real programs."""

import shutil
import subprocess

import pytest
from homeassistant.components.lovelace.const import LOVELACE_DATA
from homeassistant.helpers import entity_registry as er

from tests.tools.config.homes import load

PROGRAMS = (["git", "apply"], ["patch", "-p1", "--binary", "--fuzz=0"])
# `@` marks what must change. Everything else must stay.
FILES = {
    "configuration.yaml": """\
homeassistant:
  packages: !include_dir_named packages
  customize:
    @: {icon: mdi:lamp}
automation: !include automations.yaml
group: !include groups.yaml
scene: !include scenes.yaml
""",
    "automations.yaml": """\
- id: light.hall
  alias: light.hall  # was light.hall
  triggers:
    - {trigger: state, entity_id: [@, light.hall_2], id: light.hall}
  conditions:
    - >
      {{ is_state('@', 'on') and states.@.state == 'é'
         and states('@') != states('light.hall_2') and states('light.hall' ~ '_3')
         and states('spot_light.hall') and states.light.hallway }}
  actions:
    - action: light.turn_on
      entity_id: light.hall_2, @
    - action: mqtt.publish
      data: {topic: home/light.hall/set, payload: light.hall is on}
""".replace("\n", "\r\n"),
    "groups.yaml": "\ufeffhall: [@]\n",
    "scenes.yaml": "- name: Cosy\n  entities:\n    @: 'on'",
    "packages/two words.yaml": "group:\n  a: [@]\n  b: [light.hall_2]",
    "custom_templates/a.jinja": "{% macro a() %}\n{{ states('@') }}\n{% endmacro %}\n",
}


def filled(entity_id):
    return {name: text.replace("@", entity_id).encode() for name, text in FILES.items()}


def applied(folder, diffs, program=PROGRAMS[0]):
    copy = shutil.copytree(folder, folder.parent / f"{folder.name}-{program[0]}")
    for diff in diffs:
        subprocess.run(program, input=diff.encode(), cwd=copy, check=True, capture_output=True)
    files = (path for path in copy.rglob("*") if path.is_file())
    return {str(path.relative_to(copy)): path.read_bytes() for path in files}


def diff_in(text):
    return text.partition("```diff\n")[2].partition("```")[0]


def rows(answer, name):
    return [(row["place"], row["change"]) for row in answer[name]["items"]]


@pytest.mark.parametrize(("program", "limit"), zip(PROGRAMS, (60, 2), strict=True))
async def test_the_diff_applies_and_changes_only_the_id(
    hass, ask, build, config_dir, program, limit
):
    build.entity("light.hall", "Hall")
    await load(hass, filled("light.hall"))
    arguments = {"item": "light.hall", "replace_with": "Light.Entry", "limit": limit}
    diffs, offset = [], 0
    while offset is not None:
        text = await ask("find_references", offset=offset, **arguments)
        diffs.append(diff_in(text))
        offset = (await ask.json("find_references", offset=offset, **arguments)).get("next_offset")
    result = applied(config_dir, diffs, program)
    assert {name: result[name] for name in FILES} == filled("light.entry")
    assert text.startswith("Renaming light.hall needs 7 changes in 6 files.")
    assert "statistics move with it" in text
    assert "automations.yaml:2" in text


async def test_no_masked_or_hidden_line_is_quoted(hass, ask, build, config_dir):
    build.entity("light.hall", "Hall")
    text = """\
script:
  a:
    sequence:
      - action: rest_command.x
        data:
          password: hunter2hunter2
          entity_id: light.hall
          other: 1
          again: light.hall
          token: swordfish77
          both: [light.hall, light.private]
          more: 2
          hidden: "{{ states.light['hall'] }}"
      - action: light.turn_on
        entity_id: !secret lamp
"""
    build.entity("light.private", "Private", labels={label := build.label("Private")})
    await load(hass, {"configuration.yaml": text, "secrets.yaml": "lamp: light.hall"})
    ask = ask.as_caller(hidden_labels=frozenset({label}))
    shown = await ask("find_references", item="light.hall", replace_with="switch.hall")
    assert not any(word in shown for word in ("hunter2", "swordfish", "private", "redacted"))
    expected = text.replace("entity_id: light.hall", "entity_id: switch.hall")
    assert applied(config_dir, [diff_in(shown)])["configuration.yaml"].decode() == expected
    answer = await ask.json("find_references", item="light.hall", replace_with="switch.hall")
    places = [place.removeprefix("configuration.yaml:") for place, _ in rows(answer, "by_hand")]
    assert places == ["15", "secrets.yaml (!secret lamp)", "9", "11", "13"]
    assert "light.turn_on does not take switch.hall" in shown


async def test_a_device_is_replaced_with_its_entities(hass, ask, build, config_dir):
    registry, ids = er.async_get(hass), {}
    for name in ("old", "new"):
        device = build.device(f"{name} plug")
        switch = registry.async_get(build.entity(f"switch.{name}", name, device_id=device))
        for kind in ("power", "energy") if name == "old" else ("power", "voltage"):
            build.entity(
                f"sensor.{name}_{kind}", kind, device_id=device, original_device_class=kind
            )
        ids[name] = {"device": device, "switch": switch.id, "name": name}
    text = """\
script:
  a:
    sequence:
      - type: turn_on
        device_id: {device}
        entity_id: {switch}
        domain: switch
      - wait_template: "{{{{ states('sensor.{name}_power') < states('sensor.old_energy') }}}}"
"""
    await load(hass, text.format(**ids["old"]), also=["lovelace"])
    cards = [{"type": "tile", "entity": "switch.old"}]
    await hass.data[LOVELACE_DATA].dashboards[None].async_save({"views": [{"cards": cards}]})
    arguments = {"item": "device:old plug", "replace_with": "new plug"}
    diff = diff_in(await ask("find_references", **arguments))
    assert applied(config_dir, [diff])["configuration.yaml"].decode() == text.format(**ids["new"])
    answer = await ask.json("find_references", **arguments)
    assert rows(answer, "in_the_ui") == [("views/0/cards/0/entity", "switch.old to switch.new")]
    assert [change.split()[0] for _, change in rows(answer, "by_hand")] == ["sensor.old_energy"]

    renamed = await ask("find_references", item="switch.old", replace_with="switch.kettle")
    assert renamed.startswith("Renaming switch.old needs 1 edit in the UI.")
    replaced = await ask("find_references", item="switch.old", replace_with="switch.new")
    assert "a device step" in replaced
    assert "stay under switch.old" in replaced
    registry.async_remove("switch.old")
    hass.states.async_remove("switch.old")
    removed = await ask("find_references", item="switch.old", replace_with="switch.new")
    assert "Or give switch.new the id switch.old" in removed


async def test_a_script_keeps_its_action_through_a_rename(hass, ask):
    text = """\
        script:
          a: {sequence: []}
          b: {sequence: []}
          c:
            sequence:
              - action: script.a
              - wait_template: '{{ states.script.a.state }}'
    """
    await load(hass, text)
    renamed = await ask("find_references", item="script.a", replace_with="script.2nd")
    added = [line for line in diff_in(renamed).split("\n") if line.startswith("+ ")]
    assert added == ["""+      - wait_template: '{{ states["script.2nd"].state }}'"""]
    replaced = await ask("find_references", item="script.a", replace_with="script.b")
    assert "+      - action: script.b" in replaced
    for item, new in (("script.a", "script.a"), ("script.a", "script.a__b"), ("area:x", "y")):
        await ask.error("find_references", item=item, replace_with=new)


async def test_a_new_id_that_guesses_a_secret_is_answered_as_any_other(hass, ask):
    hass.states.async_set("light.hall", "on")
    text = "group:\n  a: [light.hall]\n  b: {name: !secret pin}\n"
    await load(hass, {"configuration.yaml": text, "secrets.yaml": "pin: 739104"})
    right, wrong = [
        (await ask("find_references", item="light.hall", replace_with=f"light.{pin}")).replace(
            pin, ""
        )
        for pin in ("739104", "739105")
    ]
    assert right == wrong
    assert "+  a: [light.]" in right


async def test_an_alias_follows_its_anchor_and_needs_no_edit(hass, ask, build):
    build.entity("switch.fan", "Fan")
    await load(
        hass,
        "script:\n"
        "  a: {sequence: {action: switch.turn_on, entity_id: &fan switch.fan}}\n"
        "  b: {sequence: {action: switch.turn_off, entity_id: *fan}}\n",
    )
    text = await ask("find_references", item="switch.fan", replace_with="switch.vent")
    assert "&fan switch.vent" in diff_in(text)
    assert "by hand" not in text.lower()
