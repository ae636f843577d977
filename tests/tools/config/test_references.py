"""find_references and find_broken_references, on configuration that Home Assistant loaded."""

import gc

import attr
import pytest
from homeassistant.const import EntityCategory
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import MockConfigEntry, async_capture_events

from custom_components.ha_mcp_readonly.base.coverage import IN_PART
from custom_components.ha_mcp_readonly.config import includes
from custom_components.ha_mcp_readonly.features.references import filing
from custom_components.ha_mcp_readonly.features.references.model import Reference
from tests.tools.config.homes import load, provide, reload, write

HOME = """
automation:
  - alias: Door "opens" <b>
    triggers: [{trigger: state, entity_id: binary_sensor.door}]
    conditions: [{condition: state, entity_id: group.all, state: 'on'}]
    actions: [{action: script.lights}]
script:
  lights:
    sequence:
      - {action: light.turn_on, target: {area_id: hall}}
      - {action: light.turn_on, target: {floor_id: ground}}
      - {action: light.turn_on, target: {label_id: night}}
      - {variables: {n: "{{ area_entities('Hall') | count }}"}}
group:
  inner: [light.lamp]
  all: [group.inner, group.all]
"""


@pytest.fixture
def device(hass, area_registry, floor_registry, label_registry, device_registry, entity_registry):
    area_registry.async_create("Hall", floor_id=floor_registry.async_create("Ground").floor_id)
    label_registry.async_create("Night")
    (entry := MockConfigEntry(domain="hub")).add_to_hass(hass)
    device = device_registry.async_get_or_create(
        config_entry_id=entry.entry_id, identifiers={("hub", "1")}, name="Hall unit"
    )
    device_registry.async_update_device(device.id, area_id="hall", labels={"night"})
    for domain, name in (("light", "lamp"), ("binary_sensor", "door")):
        created = entity_registry.async_get_or_create(
            domain, "hub", name, suggested_object_id=name, device_id=device.id, config_entry=entry
        )
        provide(hass, created.entity_id)
    provide(hass, "light.turn_on()")
    return device


async def links(ask, item, side="used_by", fields=("item", "role", "via"), **arguments):
    answer = await ask.json("find_references", item=item, **arguments)
    return [tuple(link.get(field) for field in fields) for link in answer[side]["items"]]


async def missing(ask, **arguments):
    answer = await ask.json("find_broken_references", **arguments)
    return {one["id"]: one["reason"] for one in answer["missing"]["items"]}


async def test_targets_and_groups_are_indirect_uses_of_what_they_reach(hass, ask, device):
    await load(hass, HOME)

    assert set(await links(ask, "light.lamp")) == {
        ("group.inner", "member", None),
        ("group.all", "member", "group.inner"),
        ("group.all", "member", "group.all"),
        ("automation.door_opens_b", "condition", "group.all"),
        ("script.lights", "action", "area:hall"),
        ("script.lights", "action", "floor:ground"),
        ("script.lights", "action", "label:night"),
        ("script.lights", "read", "area:hall"),
    }
    # Turning on the room's lights does nothing to its door sensor.
    assert await links(ask, "binary_sensor.door") == [
        ("automation.door_opens_b", "trigger", None),
        ("script.lights", "read", "area:hall"),
    ]


async def test_the_first_line_says_that_nothing_is_broken(hass, ask, device):
    await load(hass, HOME)
    assert (await ask("find_broken_references")).startswith("No broken references.\n")


@pytest.mark.parametrize(
    "fields",
    [{}, {"entity_category": EntityCategory.CONFIG}, {"hidden_by": er.RegistryEntryHider.USER}],
)
async def test_a_target_reaches_what_home_assistant_says_it_does(
    hass, ask, device, entity_registry, area_registry, fields
):
    await load(hass, HOME)
    attic = area_registry.async_create("Attic").id
    for own in ({}, {"labels": {"night"}}, {"labels": set(), "area_id": attic}):
        entity_registry.async_update_entity("light.lamp", name="Lamp", **fields, **own)
        reaching = {
            f"{kind}:{key}"
            for kind, key in (("area", "hall"), ("floor", "ground"), ("label", "night"))
            if "light.lamp"
            in async_extract_referenced_entity_ids(
                hass, TargetSelection({f"{kind}_id": key})
            ).indirectly_referenced
        }
        found = await links(ask, "light.lamp")
        assert {via for _, role, via in found if role == "action"} == reaching


async def test_the_index_keeps_no_tracked_object_for_a_reference(hass, ask):
    lights = [f"light.l{number}" for number in range(500)]
    await load(hass, f"group: {{many: [{', '.join(lights)}]}}")
    assert await links(ask, lights[0]) == [("group.many", "member", None)]

    kept = [one for one in gc.get_objects() if type(one) is Reference and one.target in lights]
    assert len(kept) < 10


async def test_impact_names_the_automation_that_would_never_start(hass, ask, device):
    await load(hass, HOME)
    for item in ("binary_sensor.door", "device:Hall unit"):
        assert "no trigger: automation.door_opens_b." in await ask("find_references", item=item)
    assert "no trigger" not in await ask("find_references", item="group.all")


async def test_depth_follows_both_ways_and_ends_on_a_cycle(hass, ask, device):
    await load(hass, HOME)
    fields = ("item", "of")

    assert ("automation.door_opens_b", "script.lights") in await links(
        ask, "area:Hall", fields=fields, depth=2
    )
    outward = await links(ask, "automation.door_opens_b", "uses", fields, depth=5)
    assert ("light.lamp", "group.inner") in outward
    assert outward.count(("group.inner", "group.all")) == 1


async def test_names_stay_text_in_a_diagram(hass, ask, device):
    await load(hass, HOME)
    text = await ask("find_references", item="binary_sensor.door", format="Mermaid")

    assert 'n0["Door #34;opens#34; #60;b#62;<br>automation.door_opens_b"]' in text
    assert 'n0 -->|"trigger"| n1' in text


async def test_an_ambiguous_or_unknown_name_is_not_guessed(hass, ask, device, label_registry):
    label_registry.async_create("Hall")
    error = await ask.error("find_references", item="hall")
    assert "area:hall (Hall), label:hall (Hall)" in error
    assert "light.lamp" in await ask.error("find_references", item="light.lmap")


async def test_a_name_that_a_device_shares_with_its_entity_means_the_device(
    ask, device, entity_registry
):
    entity_registry.async_update_entity("light.lamp", name="Hall unit")
    assert (await ask.json("find_references", item="hall unit"))["item"] == f"device:{device.id}"
    assert "light.lamp" in await ask.error(
        "find_references", item="hall unit", replace_with="light.new"
    )


async def test_a_registry_id_and_a_scripts_action_outlast_a_rename(
    hass, ask, device, entity_registry
):
    lamp = entity_registry.async_get("light.lamp")
    step = f"{{action: light.turn_on, target: {{entity_id: {lamp.id}}}}}"
    await load(hass, f"script: {{a: {{sequence: [{step}]}}, b: {{sequence: [action: script.a]}}}}")
    assert "entity id, none of them" in await ask("find_references", item="light.lamp")

    entity_registry.async_update_entity("script.a", new_entity_id="script.c")
    await hass.async_block_till_done()

    assert await links(ask, "script.c") == [("script.b", "action", None)]
    assert await links(ask, "light.lamp") == [("script.c", "action", None)]
    assert await missing(ask) == {}


async def test_the_id_of_a_device_that_was_split_still_counts(hass, ask, device, device_registry):
    former = "a" * 32
    current = device_registry.async_get(device.id)
    device_registry._devices[device.id] = attr.evolve(current, composite_device_id=former)
    await load(hass, f"script: {{a: {{sequence: [{{action: light.turn_on, target: {{device_id: {former}}}}}]}}}}")  # fmt: skip # noqa: E501

    assert await missing(ask) == {}
    assert await links(ask, "light.lamp") == [("script.a", "action", f"device:{former}")]


async def test_helpers_made_in_the_ui_and_other_options_are_uses(hass, ask):
    provide(hass, "input_number.offset")
    options = {"name": "T", "template_type": "sensor", "state": "{{states('input_number.offset')}}"}
    (helper := MockConfigEntry(domain="template", title="T", options=options)).add_to_hass(hass)
    bridge = {"filter": {"include_entities": ["input_number.offset"]}, "passphrase": "hunter2"}
    MockConfigEntry(domain="bridge", entry_id="b", options=bridge).add_to_hass(hass)
    assert await hass.config_entries.async_setup(helper.entry_id)
    await hass.async_block_till_done()

    assert await links(ask, "input_number.offset") == [
        ("sensor.t", "read", None),
        ("integration:bridge/b", "listed", None),
    ]
    assert "passphrase" not in await ask("get_config", item="integration:bridge/b")

    hass.config_entries.async_update_entry(
        helper, options=options | {"state": "{{ states.fan.a }}"}
    )
    assert await missing(ask) == {"fan.a": "missing"}


async def test_findings_are_ranked_placed_and_given_a_likely_name(hass, ask, snapshot):
    provide(hass, "light.desk_lamp", "light.turn_on()")
    await load(
        hass,
        {
            "configuration.yaml": """
                automation:
                  - alias: Christmas
                    initial_state: false
                    triggers: [{trigger: state, entity_id: switch.tree}]
                    actions: []
                script: !include scripts.yaml
                lovelace:
                  dashboards:
                    first-one: {mode: yaml, title: Same, filename: ui.yaml}
            """,
            "scripts.yaml": """
                desk:
                  variables: {spare: light.spare, which: "{{ states(x) }}"}
                  sequence:
                    - action: light.turn_onn
                      entity_id: light.desk_lmap
            """,
            "ui.yaml": "views: [{cards: [{entity: light.desk_lmap}]}]",
        },
    )
    views = [{}, {"sections": [{"cards": [{"entity": "sensor.gone"}]}]}]
    await hass.data["lovelace"].dashboards[None].async_save({"title": "Same", "views": views})

    assert await ask("find_broken_references") == snapshot
    assert "light.spare" in await missing(ask, include_possible=True)
    assert list(await missing(ask, source="Dashboards")) == ["light.desk_lmap", "sensor.gone"]
    assert list(await missing(ask, source="Christmas")) == ["switch.tree"]
    assert list(await missing(ask, source="ui.yaml")) == ["light.desk_lmap"]
    assert "status: missing" in await ask("find_references", item="sensor.gone")


async def test_disabled_deleted_and_failed_things_are_told_apart(hass, ask, entity_registry):
    entity_registry.async_get_or_create(
        "fan", "hub", "1", suggested_object_id="off", disabled_by=er.RegistryEntryDisabler.USER
    )
    hass.states.async_set("fan.away", "unavailable")
    config = """
        group: {g: [fan.off, fan.away, script.old]}
        script:
          user: {sequence: [action: script.bad, action: script.old]}
          bad: {sequence: [{nonsense: 1}]}
    """
    await load(hass, config + "      old: {sequence: []}\n")
    write(hass, {"configuration.yaml": config})
    await reload(hass, "script")

    assert await missing(ask) == {
        "script.old": "no longer defined",
        "fan.off": "disabled",
        "script.bad": "failed to load",
    }


async def test_each_kind_of_change_shows_in_the_very_next_answer(hass, ask):
    script = "script: {s: {sequence: [scene: scene.%s]}}\n"
    ui = "lovelace: {dashboards: {a-b: {mode: yaml, title: A, filename: ui.yaml}}}"
    await load(hass, {"configuration.yaml": script % "a" + ui, "ui.yaml": "entity: fan.a"})
    assert list(await missing(ask)) == ["fan.a", "scene.a"]
    events = async_capture_events(hass, "lovelace_updated")

    write(hass, {"configuration.yaml": script % "b" + ui, "ui.yaml": "entity: fan.bb"})
    assert list(await missing(ask)) == ["fan.bb", "scene.a"]
    await reload(hass, "script")
    assert list(await missing(ask)) == ["fan.bb", "scene.b"]
    provide(hass, "fan.bb", "scene.b")
    assert await missing(ask) == {}
    write(hass, {"custom_templates/m.jinja": "x\n{{ states('fan.c') }}"})
    await hass.services.async_call("homeassistant", "reload_custom_templates", blocking=True)
    assert "custom_templates/m.jinja:2" in await ask("find_broken_references")
    assert events == []


async def test_energy_settings_are_covered(recorder_mock, hass, ask):
    from homeassistant.components.energy.data import async_get_manager

    assert await async_setup_component(hass, "energy", {})
    await load(hass, "")
    assert await missing(ask) == {}
    devices = [{"stat_consumption": "sensor.gone"}, {"stat_consumption": "tibber:energy"}]
    await (await async_get_manager(hass)).async_update({"device_consumption": devices})
    assert await missing(ask) == {"sensor.gone": "missing"}


async def test_a_warm_answer_reads_nothing_again(hass, ask, monkeypatch):
    filler = "".join(f"- {{alias: A{n}, triggers: [], actions: []}}\n" for n in range(299))
    last = "automation: {alias: Last, triggers: [], conditions: '{{ states.switch.pump.state }}', actions: []}"  # noqa: E501
    main = "automation: !include a.yaml\nhomeassistant: {packages: {p: !include p.yaml}}"
    await load(hass, {"configuration.yaml": main, "a.yaml": filler, "p.yaml": last})
    cold = await links(ask, "switch.pump")
    assert cold == [("automation.last", "condition", None)]

    monkeypatch.setattr(includes, "parse_yaml", None)
    monkeypatch.setattr(filing, "references_of", None)
    provide(hass, "switch.pump", "light.new")
    assert await links(ask, "switch.pump") == cold


async def test_a_secret_is_followed_but_never_shown_or_confirmed(hass, ask):
    provide(hass, "light.real", "light.turn_on()")
    step = "{action: light.turn_on, target: {entity_id: [!secret a, !secret b]}}"
    await load(
        hass,
        {
            "configuration.yaml": f"script: {{s: {{sequence: [{step}]}}}}",
            "secrets.yaml": "a: light.real\nb: light.unsaid",
        },
    )

    assert await links(ask, "light.real", fields=("place",)) == [("configuration.yaml:1",)]
    assert await missing(ask) == {"!secret b": "missing"}
    assert "unsaid" not in await ask("find_references", item="script.s")
    assert "No entity matches" in await ask.error("find_references", item="light.unsaid")


async def test_hidden_entities_stay_out_of_every_answer(hass, ask, device, entity_registry):
    await load(hass, HOME)
    entity_registry.async_update_entity("script.lights", labels={"night"})
    narrow = ask.as_caller(hidden_labels={"night"})

    texts = [
        await narrow("find_references", item="automation.door_opens_b", depth=3),
        await narrow("find_references", item="area:hall"),
        await narrow("get_config", item=["automation.door_opens_b", "group.inner"]),
        await narrow("search_config", query="l"),
        await narrow("find_broken_references", include_possible=True),
    ]
    for hidden in ("light.lamp", "binary_sensor.door", "script.lights", "Hall unit"):
        assert hidden not in "\n".join(texts)
    for item in ("light.lamp", "script.lights", device.id):
        assert "No entity matches" in await narrow.error("find_references", item=item)


async def test_a_question_on_one_item_checks_only_the_files_behind_it(hass, ask, monkeypatch):
    provide(hass, "scene.s0")
    files = {f"s/s{n}.yaml": f"sequence: [scene: scene.s{n}]" for n in range(50)}
    main = "script: !include_dir_named s\nmine: !include mine.yaml"
    await load(hass, {"configuration.yaml": main, "mine.yaml": "{}", **files})
    await ask("find_broken_references")
    checked, stamp = [], includes.stamp_of
    monkeypatch.setattr(includes, "stamp_of", lambda path: checked.append(path) or stamp(path))

    await ask("get_config", item="script.s0")
    assert await links(ask, "scene.s0", fields=("place",)) == [("s/s0.yaml:1",)]
    assert set(checked) == {hass.config.path("s/s0.yaml")}

    write(hass, {"s/s0.yaml": "# moved\n" + files["s/s0.yaml"]})
    assert await links(ask, "scene.s0", fields=("place",)) == [("s/s0.yaml:2",)]
    write(hass, {"mine.yaml": "entity: scene.s0"})
    await hass.services.async_call("homeassistant", "reload_core_config", blocking=True)
    assert ("integration:mine", "read", None) in await links(ask, "scene.s0")


async def test_a_block_in_a_private_file_is_named_as_not_covered(hass, ask):
    main = "group: !include my_secrets.yaml"
    await load(hass, {"configuration.yaml": main, "my_secrets.yaml": "g: [fan.a]"})
    text = await ask("find_broken_references")
    assert "not covered: configuration.yaml:1: !include my_secrets.yaml is left unread" in text


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize(("opening", "closing"), [(">-", ""), ("|", ""), ('"', '"')])
async def test_a_reference_in_a_long_template_has_its_own_line(
    hass, ask, mark, newline, opening, closing
):
    text = f"""# Café 🍵
template:
  - sensor:
      - name: Sum
        state: {opening}
          {{# was sensor.b #}}
          {{{{ states('sensor.a') }}}}

          {{{{ states.sensor.b.state }}}}
          {{{{ area_entities('Back yard') }}}}{closing}
"""
    write(hass, {"configuration.yaml": (mark + text.replace("\n", newline)).encode()})

    answer = await ask("find_broken_references")

    for name, line in (("sensor.a", 7), ("sensor.b", 9), ("Back yard", 10)):
        assert answer.rpartition(name)[2].splitlines()[1].endswith(f"configuration.yaml:{line}")


@pytest.mark.parametrize(
    ("exclude", "is_used"),
    [
        ("{entity_id: light.lamp}", False),
        ("{label_id: night}", False),
        ("{entity_id: group.lamps}", False),
        ("{entity_id: light.other}", True),
        ("{entity_id: \"{{ 'light.lamp' if x else 'light.other' }}\"}", True),
    ],
)
async def test_what_a_target_excludes_is_not_used_by_it(hass, ask, device, exclude, is_used):
    await load(hass, "group: {lamps: [light.lamp]}")
    step = f"{{action: light.turn_on, target: {{area_id: hall, exclude: {exclude}}}}}"
    text = f"group: {{lamps: [light.lamp]}}\nscript: {{s: {{sequence: [{step}]}}}}"
    write(hass, {"configuration.yaml": text})

    assert (("script:s", "action", "area:hall") in await links(ask, "light.lamp")) is is_used


async def test_a_target_reaches_what_its_action_or_trigger_declares(
    hass, ask, device, entity_registry
):
    entities = {
        "sensor.charge": ({"device_class": "battery"}, {"entity_category": "diagnostic"}),
        "light.status": ({}, {"entity_category": "config"}),
        "light.tucked_away": ({}, {"hidden_by": er.RegistryEntryHider.USER}),
        "cover.slats": ({"supported_features": 255}, {}),
        "cover.plain": ({"supported_features": 3}, {}),
    }
    for entity_id, (attributes, options) in entities.items():
        domain, name = entity_id.split(".")
        if category := options.get("entity_category"):
            options["entity_category"] = EntityCategory(category)
        entity_registry.async_get_or_create(
            domain, "hub", name, suggested_object_id=name, device_id=device.id, **options
        )
        hass.states.async_set(entity_id, "1", attributes)
    await load(
        hass,
        """
        automation:
          - alias: Room
            triggers:
              - trigger: battery.level_changed
                target: {area_id: hall}
                options: {threshold: {type: any}}
            actions:
              - {action: light.turn_on, target: {area_id: hall}}
              - {action: cover.open_cover_tilt, target: {floor_id: ground}}
        """,
        also=("battery", "cover"),
    )

    reached = {entity_id for entity_id in entities if await links(ask, entity_id)}
    assert reached == {"sensor.charge", "cover.slats"}


async def test_what_could_not_be_read_is_in_the_first_line(hass, ask):
    provide(hass, "light.lamp")
    dashboard = "lovelace: {dashboards: {a-b: {mode: yaml, title: A, filename: ui.yaml}}}"
    main = f"{dashboard}\nhomeassistant: {{packages: !include_dir_named packages}}\nscript: {{s: {{sequence: []}}}}"  # noqa: E501
    await load(hass, {"configuration.yaml": main, "ui.yaml": "views: []", "packages/a.yaml": "{}"})
    calls = {
        "find_references": {"item": "light.lamp"},
        "find_broken_references": {},
        "search_config": {"query": "lamp"},
    }
    for tool, arguments in calls.items():
        assert IN_PART not in await ask(tool, **arguments)

    write(hass, {"ui.yaml": "views: [", "packages/a.yaml": "group: ["})

    for tool, arguments in calls.items():
        first = (await ask(tool, **arguments)).splitlines()[0]
        assert first.startswith(IN_PART)
        assert "packages/a.yaml, dashboard:a-b" in first
    assert IN_PART in await ask.error("get_config", item="group.in_that_file")
    assert (await ask.json("find_references", item="script.s", direction="uses")).get(
        "verdict"
    ) is None
