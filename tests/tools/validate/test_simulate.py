"""Scenarios, run by the real worker on a home with real automations and helpers."""

import asyncio
import json
from datetime import datetime
from pathlib import Path

import pytest
from homeassistant.config import async_hass_config_yaml
from homeassistant.core import SupportsResponse
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import MockConfigEntry, async_mock_service

from custom_components.ha_mcp_readonly.sandbox.renderer import Renderer

CONFIG = """
input_boolean: {away: {name: Away}, ping: {}, guest: {initial: true}}
input_number: {level: {min: 0, max: 10, initial: 3}}
counter: {visits: {}}
timer: {fan: {duration: "00:10:00"}}
group: {doors: {entities: [binary_sensor.door]}}
binary_sensor: [{platform: threshold, name: Mild, entity_id: sensor.temp, upper: 22}]
light: [{platform: group, name: Downstairs, entities: [light.hall, light.kitchen]}]
template:
  - binary_sensor: [{name: Warm, state: "{{ states('sensor.temp') | float(0) > 25 }}"}]
scene: [{id: s1, name: Cosy, entities: {light.hall: {state: "on", brightness: 40}}}]
script:
  tell:
    fields: {what: {}}
    sequence: [{action: notify.phone, data: {message: "Note: {{ what }}"}}]
automation:
  - id: away
    alias: Leave
    triggers: [{trigger: state, entity_id: input_boolean.away, to: "on"}]
    actions:
      - {action: light.turn_off, target: {area_id: kitchen}}
      - {delay: {minutes: 5}}
      - {action: lock.lock, target: {entity_id: lock.front}}
  - id: locked
    alias: Locked
    triggers: [{trigger: state, entity_id: lock.front, to: locked}]
    actions: [{action: script.tell, data: {what: "{{ trigger.to_state.name }} locked"}}]
  - id: guests
    alias: Heating off
    triggers: [{trigger: state, entity_id: input_boolean.away, to: "on"}]
    conditions: [{condition: state, entity_id: input_boolean.guest, state: "off"}]
    actions: [{action: switch.turn_off, target: {entity_id: switch.fan}}]
  - id: fan
    alias: Fan
    triggers:
      - {trigger: state, entity_id: binary_sensor.warm, to: "on", id: warm}
      - {trigger: event, event_type: timer.finished, event_data: {entity_id: timer.fan}}
    actions:
      - if: [{condition: trigger, id: warm}]
        then:
          - {action: switch.turn_on, target: {entity_id: switch.fan}}
          - {action: timer.start, target: {entity_id: timer.fan}}
        else: [{action: switch.turn_off, target: {entity_id: switch.fan}}]
  - id: door
    alias: Door
    triggers: [{trigger: state, entity_id: group.doors, to: "on", for: 60}]
    actions: [{scene: scene.cosy}, {action: counter.increment, entity_id: counter.visits}]
  - id: morning
    alias: Morning
    triggers: [{trigger: time, at: "07:00"}]
    actions: [{action: light.turn_on, entity_id: light.downstairs}]
  - id: code
    alias: Code
    triggers: [{trigger: event, event_type: keypad}]
    conditions: "{{ trigger.event.data.code == pin }}"
    variables: {pin: !secret pin}
    actions: [{action: lock.unlock, entity_id: lock.front, data: {code: !secret pin}}]
"""
PIN = "48151623"


@pytest.fixture
async def home(hass, config_dir, build, ask):
    (config_dir / "configuration.yaml").write_text(CONFIG)
    (config_dir / "secrets.yaml").write_text(f'pin: "{PIN}"')
    config = await async_hass_config_yaml(hass)
    dimmable = {"supported_color_modes": ["brightness"], "color_mode": "brightness"}
    build.entity("light.hall", "Hall", "off", dimmable)
    build.entity("light.kitchen", "Kitchen", "on", dimmable, area_id=build.area("Kitchen"))
    build.entity("sensor.temp", "Temp", "20", area_id="kitchen")
    build.entity("lock.front", "Front door", "unlocked")
    build.entity("switch.fan", "Fan", "off")
    build.entity("binary_sensor.door", "Door", "off")
    for domain in ("homeassistant", "lock", "switch", *config):
        assert await async_setup_component(hass, domain, config)
    real_calls = async_mock_service(hass, "notify", "phone")
    await hass.async_block_till_done()
    before = hass.states.async_all()
    yield hass
    assert not real_calls
    assert [each for each in before if hass.states.get(each.entity_id) is not each] == []
    await hass.services.async_call("automation", "turn_off", {"entity_id": "all"}, blocking=True)


def calls(answer):
    return [(row["action"], *row.get("targets", ())) for row in rows(answer) if row.get("action")]


def rows(answer):
    timeline = answer.get("timeline") or []
    return timeline["items"] if isinstance(timeline, dict) else timeline


def draft(*actions, trigger=None, **more):
    triggers = [trigger or {"trigger": "event", "event_type": "go"}]
    return json.dumps({"alias": "Trial", "triggers": triggers, "actions": actions, **more})


async def run(ask, *steps, **more):
    return await ask.json("simulate", steps=json.dumps(steps), **more)


GO = {"event": "go"}
AWAY = {"action": "input_boolean.turn_on", "target": {"entity_id": "input_boolean.away"}}


def say(message):
    return {"action": "notify.phone", "data": {"message": message}}


def said(answer):
    return [row["what"] for row in rows(answer) if row.get("action") == "notify.phone"]


async def test_the_homes_own_automations_run_in_the_copy(home, ask):
    text = await ask("simulate", steps=json.dumps([AWAY]))
    outcome = text.splitlines()[0]
    assert len(text) < 1_200
    for fact in ("light.kitchen off", "lock.front locked", "automation.heating_off would be stop"):
        assert fact in outcome

    chain = await run(ask, AWAY)
    assert calls(chain)[1:] == [
        ("light.turn_off", "light.kitchen"),
        ("lock.lock", "lock.front"),
        ("script.tell",),
        ("notify.phone",),
    ]
    assert said(chain) == ['notify.phone {message: "Note: Front door locked"}']
    assert "light.downstairs off (was on)" in str(chain["end_states"])

    # YAML reads a bare `off` as false. The helper's `initial` must not win over what is given.
    early = await run(ask, AWAY, given="input_boolean.guest: off", duration="2m")
    assert ("switch.turn_off", "switch.fan") in calls(early)
    assert ("lock.lock", "lock.front") not in calls(early)
    assert "automation.leave at configuration.yaml:" in early["still_waiting"][0]

    off = await run(ask, AWAY, given="automation.leave: off")
    assert calls(off) == [("input_boolean.turn_on", "input_boolean.away")]

    warm = await run(ask, {"set": {"sensor.temp": 30}}, at="tomorrow 12:00")
    assert [(row["time"], row["action"]) for row in rows(warm) if row.get("action")] == [
        ("12:00:00", "switch.turn_on"),
        ("12:00:00", "timer.start"),
        ("12:10:00", "switch.turn_off"),
    ]

    door = {"set": {"binary_sensor.door": "on"}}
    held = await run(ask, door)
    assert "light.hall on" in held["outcome"]
    assert "counter.visits 1" in held["outcome"]
    brief = await run(
        ask, door, {"delay": 59}, {"set": {"binary_sensor.door": "off"}}, at="tomorrow 12:00"
    )
    assert brief["outcome"].startswith(
        "group.doors on then off after 59s. No automation or script would run"
    )
    assert "as they are now" in brief["assumed"][0]

    # The clock's automations take part only where what the steps set off takes time.
    early = {"at": "tomorrow 06:58"}
    assert "morning" in (await run(ask, AWAY, **early))["outcome"]
    assert "morning" not in (await run(ask, say("Hello"), **early))["outcome"]

    morning = await ask.json("simulate", at="tomorrow 07:00", duration="1:00")
    assert calls(morning) == [("light.turn_on", "light.downstairs")]
    assert "light.hall on" in morning["outcome"]


async def test_a_time_of_day_is_todays(ask, freezer):
    freezer.move_to("2027-01-05T12:00:00-08:00")
    for typed, meant in {"7am": "07:00", "23:30": "23:30"}.items():
        answer = await ask.json("simulate", at=typed, duration="1m")
        assert answer["window"]["start"].startswith(f"2027-01-05T{meant}")


async def test_a_reading_may_have_a_unit(home, ask, build):
    build.entity("sensor.oven", "Oven", "0", {"unit_of_measurement": "W"})
    build.entity("sensor.damp", "Damp", "0", {"unit_of_measurement": "%"})
    build.entity("sensor.loft", "Loft", "0", {"unit_of_measurement": "°C"})

    typed = await ask("simulate", steps="set: {oven: 2 kW, damp: 40%, loft: 21.5C}")
    assert "sets sensor.oven 2000.0, sensor.damp 40, sensor.loft 21.5\n" in typed
    assert "sensor.oven is in W" in await ask.error("simulate", steps="set: {oven: 40%}")


async def test_a_state_that_an_entity_cannot_have_is_refused(home, ask, build):
    build.entity("zone.work", "Work", "0")
    build.entity("person.ann", "Ann", "home")

    assert "one of on, off" in await ask.error("simulate", steps="set: {light.hall: 50%}")
    assert "sets person.ann Work" in await ask("simulate", steps="set: {person.ann: work}")
    for level, is_refused in {3: False, 4: False, 500: True}.items():
        answer = await run(ask, {"set": {"input_number.level": level}})
        assert ("does not take" in answer["outcome"]) is is_refused


async def test_the_first_line_tells_of_calls_that_come_to_nothing(home, ask, build):
    assert await async_setup_component(home, "climate", {})
    offers = {"preset_modes": ["eco"], "min_temp": 7, "max_temp": 30, "supported_features": 17}
    build.entity("climate.den", "Den", "heat", offers)

    async def outcome(action, entity_id="climate.den", **data):
        call = {"action": action, "entity_id": entity_id, "data": data}
        return (await run(ask, GO, yaml=draft(call)))["outcome"]

    assert "light.gone does not exist" in await outcome("light.turn_on", "light.gone")
    assert "no preset_mode 'away'" in await outcome("climate.set_preset_mode", preset_mode="away")
    assert "takes 7 to 30" in await outcome("climate.set_temperature", temperature=72)
    assert "Fails" not in await outcome("climate.set_preset_mode", preset_mode="eco")


async def test_steps_are_waited_for_unless_nothing_says_when_they_end(home, ask):
    never = {"wait_template": "{{ is_state('switch.fan', 'on') }}"}
    days = {"days": 2}

    timed = await run(ask, {"delay": days}, never | {"timeout": days}, say("Over"))
    endless = await run(ask, {"delay": 1}, never)

    assert len(said(timed)) == 1
    start, end = (datetime.fromisoformat(endless["window"][key]) for key in ("start", "end"))
    assert (end - start).days == 1
    assert endless["still_waiting"]


async def test_a_running_timer_goes_on_and_restarts_in_full(hass, config_dir, ask, freezer):
    (config_dir / "configuration.yaml").write_text(
        """
timer: {hall: {duration: 120}}
template:
  - lock: [{name: Gate, code_format: "{{ '\\\\d+' }}", lock: [], unlock: [], optimistic: true}]
automation:
  - alias: Over
    triggers: [{trigger: state, entity_id: timer.hall, to: idle}]
    actions: [{action: lock.lock, entity_id: lock.gate, data: {code: "4821"}}]
"""
    )
    config = await async_hass_config_yaml(hass)
    for domain in config:
        assert await async_setup_component(hass, domain, config)
    await hass.async_block_till_done()
    freezer.move_to("2027-01-05T12:00:00-08:00")
    await hass.services.async_call("timer", "start", {"entity_id": "timer.hall"}, blocking=True)
    freezer.tick(40)

    left = await run(ask, GO, duration="1h")
    again = await run(ask, {"action": "timer.start", "entity_id": "timer.hall"})
    await hass.services.async_call("timer", "cancel", {"entity_id": "timer.hall"}, blocking=True)

    assert [rows(each)[-1]["time"] for each in (left, again)] == ["12:02:00", "12:02:40"]
    assert "the clock also starts automation.over" in left["outcome"]
    assert again["outcome"].startswith("lock.gate locked: automation.over would run")
    assert "code of lock.lock" in again["assumed"][0]


async def test_drafts_are_added_or_replace_their_namesakes(home, ask):
    edit = draft(
        say("new"), trigger={"trigger": "state", "entity_id": "input_boolean.away"}, id="away"
    )
    replaced = await run(ask, AWAY, yaml=edit)
    assert calls(replaced)[1:] == [("notify.phone",)]
    assert "automation.leave" in replaced["outcome"]

    package = {
        "input_number": {"lux": {"min": 0, "max": 9, "initial": 4}},
        "template": [
            {"sensor": [{"name": "Twice", "state": "{{ states('input_number.lux') | int * 2 }}"}]}
        ],
        "script": {"tell": {"sequence": [say("{{ states('sensor.twice') }}")]}},
    }
    whole = await run(
        ask, {"set": {"input_number.lux": 7}}, {"action": "script.tell"}, yaml=json.dumps(package)
    )
    assert said(whole) == ["notify.phone {message: 14}"]

    snapshot = {"scene_id": "before", "snapshot_entities": ["light.kitchen"]}
    restored = await run(
        ask,
        {"action": "scene.create", "data": snapshot},
        {"action": "homeassistant.toggle", "entity_id": ["light.kitchen", "input_boolean.ping"]},
        {"scene": "scene.before"},
    )
    assert restored["end_states"]["items"] == ["input_boolean.ping on (was off)"]

    for action, fault in (
        (say("{{ trigger.to_state.state }}"), "has no attribute 'to_state'"),
        (
            {"action": "light.turn_on", "entity_id": "light.hall", "data": {"brightnes": 3}},
            "brightnes",
        ),
        (
            {
                "action": "input_number.set_value",
                "entity_id": "input_number.level",
                "data": {"value": 11},
            },
            "11",
        ),
        ({"action": "notify.nobody"}, "notify.nobody not found"),
    ):
        failed = await run(ask, GO, yaml=draft(action, say("later")))
        assert failed["outcome"].startswith("Fails in automation.trial at draft:1")
        assert fault in failed["errors"][0]
        assert not any("later" in each for each in said(failed))

    relock = draft(
        {"action": "lock.unlock", "entity_id": "lock.front"},
        trigger={"trigger": "state", "entity_id": "lock.front", "to": "locked"},
    )
    fight = await run(ask, AWAY, yaml=relock)
    assert "automation.leave and automation.trial fight over lock.front" in fight["outcome"]


async def test_triggers_from_outside_are_fired_by_steps(home, ask, build):
    device = build.device("Remote")
    remote = {"trigger": "device", "domain": "zha", "device_id": device, "type": "short_press"}
    lamp = er.async_get(home).async_update_entity("light.hall", device_id=device)
    await home.async_block_till_done()
    cases = (
        (
            {"trigger": "mqtt", "topic": "a/+"},
            {"trigger": "mqtt", "topic": "a/b", "payload": {"x": "seen"}},
            {"trigger": "mqtt", "topic": "a/b/c"},
            "trigger.payload_json.x",
        ),
        (
            {"trigger": "webhook", "webhook_id": "door"},
            {"trigger": "webhook", "webhook_id": "door", "json": {"x": "seen"}},
            {"trigger": "webhook", "webhook_id": "gate"},
            "trigger.json.x",
        ),
        (
            {"trigger": "tag", "tag_id": "seen"},
            {"event": "tag_scanned", "event_data": {"tag_id": "seen"}},
            {"trigger": "tag", "tag_id": "other"},
            "trigger.event.data.tag_id",
        ),
        (
            {"trigger": "conversation", "command": "[please] (say|tell) {word}"},
            {"trigger": "conversation", "command": "Say seen!"},
            {"trigger": "conversation", "command": "shout seen"},
            "trigger.slots.word",
        ),
        (
            {"trigger": "calendar", "entity_id": "calendar.home"},
            {"trigger": "calendar", "entity_id": "calendar.home", "summary": "seen"},
            {"trigger": "calendar", "entity_id": "calendar.home", "event": "end"},
            "trigger.calendar_event.summary",
        ),
        ({**remote, "id": "seen"}, remote, {**remote, "type": "long_press"}, "trigger.id"),
        (
            {**remote, "domain": "light", "type": "turned_on", "entity_id": lamp.id, "id": "seen"},
            {"set": {"light.hall": "on"}},
            {"set": {"light.hall": "off"}},
            "trigger.id",
        ),
    )
    for trigger, fitting, other, variable in cases:
        yaml = draft(say(f"{{{{ {variable} }}}}"), trigger=trigger)
        assert said(await run(ask, other, fitting, yaml=yaml)) == ['notify.phone {message: "seen"}']


async def test_helpers_made_in_the_ui_follow_their_inputs(home, ask):
    options = {
        "name": "Hot",
        "entity_id": "sensor.temp",
        "upper": 28,
        "lower": None,
        "hysteresis": 0,
    }
    entry = MockConfigEntry(domain="threshold", title="Hot", options=options)
    entry.add_to_hass(home)
    assert await home.config_entries.async_setup(entry.entry_id)
    await home.async_block_till_done()

    hot = {"trigger": "state", "entity_id": "binary_sensor.hot", "to": "on"}
    yaml = draft(say("hot"), trigger=hot)
    assert said(await run(ask, {"set": {"sensor.temp": 29}}, yaml=yaml))
    assert not said(await run(ask, {"set": {"sensor.temp": 27}}, yaml=yaml))
    mild = await run(ask, {"set": {"sensor.temp": 23}})
    assert mild["outcome"] == "binary_sensor.mild on. No automation or script would run."


async def test_the_first_line_counts_what_goes_alike_and_quotes_messages(home, ask, build):
    lamps = [f"light.lamp_{number}" for number in range(7)]
    for lamp in lamps:
        build.entity(lamp, lamp, "on")
    off = {"action": "light.turn_off", "entity_id": lamps}
    yaml = draft(off, {"action": "switch.turn_on", "entity_id": "switch.fan"}, say("Bye"))

    outcome = (await run(ask, GO, yaml=yaml))["outcome"]

    assert outcome.startswith('7 light entities off, switch.fan on, notify.phone "Bye": automation')
    dim = {"action": "light.turn_on", "entity_id": "light.kitchen", "data": {"brightness": 9}}
    outcome = (await run(ask, GO, yaml=draft(dim)))["outcome"]
    assert outcome.startswith("light.turn_on light.kitchen {brightness: 9} (same state)")


async def test_what_has_begun_in_the_home_is_owned_up_to(hass, config_dir, ask):
    def rule(name, trigger, *actions):
        off = {"action": "input_boolean.turn_off", "entity_id": "input_boolean.lamp"}
        return {"alias": name, "triggers": [trigger], "actions": [*actions, off]}

    door = {"trigger": "state", "entity_id": "binary_sensor.door"}
    heat = {"trigger": "numeric_state", "entity_id": "sensor.heat", "for": 600}
    rules = [
        rule("waiting", door, {"delay": 600}),
        rule("open", {**door, "to": "on", "for": 600}),
        rule("shut", {**door, "to": "off", "for": 600}),
        rule("hot", {**heat, "above": 25}),
        rule("cold", {**heat, "below": 5}),
    ]
    config = {"input_boolean": {"lamp": {}, "other": {}}, "automation": rules}
    (config_dir / "configuration.yaml").write_text(json.dumps(config))
    hass.states.async_set("binary_sensor.door", "off")
    hass.states.async_set("sensor.heat", "20")
    for domain in config:
        assert await async_setup_component(hass, domain, await async_hass_config_yaml(hass))
    await hass.async_block_till_done()
    hass.states.async_set("binary_sensor.door", "on")
    hass.states.async_set("sensor.heat", "30")

    running, counting = (await run(ask, {"set": {"input_boolean.lamp": "on"}}))["assumed"]
    assert "automation.waiting:" in running
    assert "automation.open, automation.hot:" in counting
    assert (await ask.json("simulate", duration="1h"))["assumed"] == [running, counting]
    assert not (await run(ask, {"set": {"input_boolean.other": "on"}})).get("assumed")
    await hass.services.async_call("automation", "turn_off", {"entity_id": "all"}, blocking=True)


async def test_what_cannot_be_known_is_assumed_and_nothing_hidden_shows(home, ask, build):
    right, wrong = [
        await run(ask, {"event": "keypad", "event_data": {"code": code}}) for code in (PIN, "0")
    ]
    assert right["outcome"] == wrong["outcome"]
    assert right["outcome"].startswith("Not certain")
    assert PIN not in json.dumps(wrong)
    assert PIN in said(await run(ask, say(f"x{{{{ '{PIN[:3]}' ~ '{PIN[3:]}' }}}}")))[0]

    build.entity("text.note", "Note", PIN)
    counted = await run(ask, say("{{ states.text | selectattr('state', 'match', '4') | list }}"))
    assert counted["outcome"].endswith("In part assumed.")
    assert "text.note" in counted["assumed"][0]
    assert "Masked" not in await ask(
        "render_template", templates=["{{ states.text | first is defined }}"]
    )

    async_mock_service(home, "acme", "ask", supports_response=SupportsResponse.ONLY)
    asked = await run(ask, {"action": "acme.ask", "response_variable": "r"}, say("{{ r.a.b }}"))
    assert "response was assumed" in asked["outcome"]
    assert "acme.ask" in asked["assumed"][0]

    er.async_get(home).async_update_entity("lock.front", labels={label := build.label("Private")})
    narrow = ask.as_caller(hidden_labels=frozenset({label}))
    seen = await narrow("simulate", steps=json.dumps([AWAY, say("{{ states.lock | list }}")]))
    assert "light.kitchen off" in seen
    assert "lock.front" not in seen
    assert "Front door" not in seen
    refusals = [
        await narrow.error("simulate", steps=f"- set: {{lock.{name}: locked}}")
        for name in ("front", "frond")
    ]
    assert refusals[0].replace("front", "frond") == refusals[1]


async def test_nothing_leaves_the_sandbox(home, ask, runtime, tmp_path, socket_enabled):
    heard = []
    server = await asyncio.start_server(lambda *ends: heard.append(ends), "127.0.0.1", 0)
    port, marker = server.sockets[0].getsockname()[1], tmp_path / "marker"
    config = {
        "rest_command": {"ring": {"url": f"http://127.0.0.1:{port}/"}},
        "shell_command": {"mark": f"touch {marker}"},
    }
    for domain in config:
        assert await async_setup_component(home, domain, config)
    published = async_mock_service(home, "mqtt", "publish")
    names = ("rest_command.ring", "shell_command.mark", "mqtt.publish", "notify.phone")

    answer = await run(ask, *({"action": name} for name in names))
    server.close()
    await server.wait_closed()

    assert calls(answer) == [(name,) for name in names]
    assert not any((heard, published, marker.exists()))
    # Its pipes to Home Assistant are all that it holds.
    held = Path(f"/proc/{runtime.shared(Renderer).pid}/fd")
    assert await asyncio.to_thread(lambda: sorted(each.name for each in held.iterdir())) == [
        "0",
        "1",
        "2",
    ]


async def test_what_never_ends_is_ended_and_bad_input_is_named(home, ask):
    toggle = {"action": "input_boolean.toggle", "entity_id": "input_boolean.ping"}
    again = draft(
        toggle, trigger={"trigger": "state", "entity_id": "input_boolean.ping"}, mode="queued"
    )
    assert (await run(ask, toggle, yaml=again))["outcome"].startswith(
        "Endless loop: automation.trial"
    )

    flood = {"repeat": {"count": 9_000, "sequence": [say("a"), say("b"), say("c")]}}
    assert "at the limit of" in (await run(ask, flood))["outcome"]
    assert (await run(ask, say("{{ 'a' * 10**10 }}")))["errors"]
    assert "step 1" in (await run(ask, {"wait_template": "{{ false }}"}))["still_waiting"][0]

    for arguments, fault in (
        ({}, "Send steps"),
        ({"steps": "- delay: 1\n- delayy: 3"}, "step 2"),
        ({"steps": "- set: {light.hal: on}"}, "light.hall"),
        ({"steps": "- set: [1]"}, "not an entity with"),
        ({"steps": "a: ["}, "steps:"),
        ({"duration": "soon"}, "duration:"),
        ({"duration": "99d"}, "31 days"),
        ({"yaml": draft({"bogus": 1})}, "would not load"),
    ):
        assert fault in await ask.error("simulate", **arguments)

    for arguments in (
        {"steps": "- {trigger: mqtt, options: 5, target: x}"},
        {"steps": "- {action: simulation.set}\n- {action: simulation.fire, data: {kind: 1}}"},
        {"steps": "- {action: light.turn_on, target: {area_id: 5, entity_id: '{{ 3 }}'}}"},
        {"steps": "- set: {input_number.level: many}"},
        {"given": "timer.fan: active\ninput_number.level: many", "duration": "1h"},
        {"yaml": "template: [{sensor: [3]}]\nscene: [{name: a, entities: 4}]\ntimer: {a: 1}"},
        {"yaml": "automation: [3, {alias: 5, triggers: 1, actions: {if: 2}}]\nscript: {a: b}"},
    ):
        reply = await ask.reply("simulate", **arguments)
        assert reply.error is None or reply.error.code == "bad_argument", (arguments, reply.text())
