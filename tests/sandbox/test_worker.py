"""The worker's life, its limits, and how it keeps up with the home."""

import asyncio
import base64
import os
import signal
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from homeassistant.core import State
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import label_registry as lr
from homeassistant.helpers.template import Template
from homeassistant.util import dt as dt_util
from homeassistant.util.yaml import dump
from pytest_homeassistant_custom_component.common import async_fire_time_changed

from custom_components.ha_mcp_readonly.base.errors import SourceError
from custom_components.ha_mcp_readonly.ha.capability import FAILURES, CapabilityError
from custom_components.ha_mcp_readonly.home.possible_states import possible_states
from custom_components.ha_mcp_readonly.privacy.redactor import Redactor
from custom_components.ha_mcp_readonly.sandbox import mirror, process
from custom_components.ha_mcp_readonly.sandbox.protocol import Fault
from custom_components.ha_mcp_readonly.sandbox.render import Moment, async_render, async_replay
from custom_components.ha_mcp_readonly.sandbox.renderer import IDLE_TIME, Renderer

LIGHTS = "{{ states.light | map(attribute='state') | join(',') }}"
TOKEN = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"


@pytest.fixture
def render(open_home):
    async def texts(*templates, **scope):
        outcomes = await async_render(await open_home(**scope), templates)
        return [outcome.error or outcome.text for outcome in outcomes]

    return texts


def is_running(pid):
    return Path(f"/proc/{pid}").exists()


async def test_a_warm_worker_is_sent_only_what_changed(hass, runtime, render, monkeypatch):
    for name in "abc":
        hass.states.async_set(f"light.{name}", "on")
    entity = er.async_get(hass).async_get_or_create("light", "test", "1").entity_id
    area = f"{{{{ area_name('{entity}') }}}}"
    assert await render(LIGHTS, area) == ["on,on,on", "None"]
    pid, sent, state_row = runtime.shared(Renderer).pid, [], mirror.async_state_row

    def spy(home, state):
        sent.append(state and state.entity_id)
        return state_row(home, state)

    monkeypatch.setattr(mirror, "async_state_row", spy)
    hass.states.async_set("light.b", "off")
    hass.states.async_remove("light.c")
    assert await render(LIGHTS) == ["on,off"]
    assert [one for one in sent if one] == ["light.b"]

    er.async_get(hass).async_update_entity(
        entity, area_id=ar.async_get(hass).async_create("Den").id
    )
    hass.states.async_set("light.a", "on")
    await hass.config.async_set_time_zone("Asia/Tokyo")
    assert await render(
        area,
        "{{ states('light.' ~ 'c') }} {{ now().tzinfo }}",
        "{{ (states.light | first).last_reported }}",
    ) == ["Den", "unknown Asia/Tokyo", str(hass.states.get("light.a").last_reported)]
    assert runtime.shared(Renderer).pid == pid


async def test_it_stops_when_idle_and_on_unload(hass, runtime, render):
    renderer = runtime.shared(Renderer)
    assert renderer.pid is None
    await render("{{ 1 }}")
    first = renderer.pid

    async_fire_time_changed(hass, dt_util.utcnow() + IDLE_TIME + timedelta(seconds=1))
    await hass.async_block_till_done()
    assert not is_running(first)

    await render("{{ 1 }}")
    second = renderer.pid
    await runtime.entry._async_process_on_unload(hass)
    await hass.async_block_till_done()
    assert not is_running(second)


async def test_a_runaway_spoils_neither_its_neighbours_nor_the_next_call(hass, runtime, render):
    await render("{{ 1 }}")
    pid = runtime.shared(Renderer).pid
    bomb, after = await render("{{ 'a' * 10**10 }}", "{{ 2 }}")
    await hass.async_block_till_done()

    assert (bomb, after) == ("Stopped: it needs over 64 MB of memory.", "2")
    assert not is_running(pid)
    assert await render("{{ 3 }}") == ["3"]


async def test_code_that_ignores_the_alarm_is_ended_by_the_kernel(open_home):
    # One call of list.count: it never returns to the interpreter, and needs little memory.
    source = "{% set a = range(99999) | list %}{{ ([a + [1]] * 10**6).count(a + [2]) }}"
    before, stuck, after = await async_render(await open_home(), ["{{ 1 }}", source, "{{ 2 }}"])

    assert (before.text, stuck.fault, after.fault) == ("1", Fault.RUNAWAY, Fault.SKIPPED)


async def test_a_cancelled_call_or_a_killed_worker_leaves_no_trace(hass, runtime, render):
    await render("{{ 1 }}")
    renderer = runtime.shared(Renderer)
    pid = renderer.pid
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(render("{{ 9**(9**9) }}"), 0.3)
    await hass.async_block_till_done()
    assert not is_running(pid)

    assert await render("{{ 2 }}") == ["2"]
    os.kill(renderer.pid, signal.SIGKILL)
    await renderer._session.worker.wait()
    assert await render("{{ 3 }}") == ["3"]


async def test_it_ends_by_itself_when_home_assistant_dies(runtime, render):
    await render("{{ 1 }}")
    child = runtime.shared(Renderer)._session.worker._process

    child.stdin.close()  # All that the worker notices of a killed parent.

    assert await child.wait() == 0


async def test_too_little_memory_is_said(render, monkeypatch):
    monkeypatch.setattr(process, "free_megabytes", lambda: 90)
    with pytest.raises(SourceError, match="needs 250 MB of free memory; this machine has 90 MB"):
        await render("{{ 1 }}")


async def test_no_encoding_of_a_secret_gets_out(hass, config_dir, render):
    picture = f"/api/camera_proxy/camera.door?token={TOKEN}"
    hass.states.async_set("camera.door", "idle", {"access_token": TOKEN, "entity_picture": picture})
    hass.states.async_set("input_text.pin", "hunter2", {"mode": "password"})
    hass.states.async_set("sensor.note", "marigoldmeadow")
    note = "{{ states.sensor | map(attribute='state') | join | base64_encode }}"
    assert base64.b64decode((await render(note))[0]) == b"marigoldmeadow"
    (config_dir / "secrets.yaml").write_text("api_key: marigoldmeadow")

    encoded = await render(
        note,
        "{{ states | map('string') | join | base64_encode }}",
        "{{ states.camera.door.as_dict() | string | base64_encode }}",
        "{{ states.camera.door.context.origin_event | string | base64_encode }}",
        "{{ states('input_text.pin') | base64_encode }}",
    )

    plain = b"".join(map(base64.b64decode, encoded)).decode()
    assert "camera.door" in plain
    assert not [secret for secret in (TOKEN, "hunter2", "marigoldmeadow") if secret in plain]


async def test_a_caller_with_other_rights_gets_another_worker_and_sees_less(hass, runtime, render):
    private = lr.async_get(hass).async_create("Private").label_id
    area = ar.async_get(hass).async_create("Den").id
    registry = er.async_get(hass)
    for name in "ab":
        registry.async_get_or_create("light", "test", name, suggested_object_id=name)
        registry.async_update_entity(f"light.{name}", area_id=area)
        hass.states.async_set(f"light.{name}", "on")
    hass.states.async_set("group.both", "on", {"entity_id": ("light.a", "light.b")})
    templates = (
        "{{ states | map(attribute='attributes.entity_id', default='-') | list }}",
        "{{ area_entities('Den') }} {{ states('light.b') }} {{ entity_name('light.b') }}",
    )
    everything = await render(*templates)
    pid = runtime.shared(Renderer).pid
    assert await render(*templates, hidden_labels=[private]) == everything
    assert runtime.shared(Renderer).pid != pid

    registry.async_update_entity("light.b", labels={private})

    assert await render(*templates, hidden_labels=[private]) == [
        "['-', ('light.a',)]",
        "['light.a'] unknown None",
    ]


async def test_what_exists_only_in_home_assistant_is_refused_not_guessed(hass, open_home):
    class Station:
        name = "North"

    Template("{{ 1 }}", hass)._env.filters["spooky"] = str
    hass.states.async_set("sensor.bus", "5", {"station": Station()})
    templates = ["{{ 1 | spooky }}", "{{ state_attr('sensor.bus', 'station').name }}"]

    function, attribute = await async_render(await open_home(), templates)

    assert (function.fault, attribute.fault) == (Fault.UNSUPPORTED, Fault.UNSUPPORTED)
    assert "'spooky' comes from a custom integration" in function.error


async def test_a_replay_follows_its_own_clock_and_states(hass, open_home, render):
    hass.states.async_set("light.a", "on")
    hass.states.async_set("light.b", "on")
    start = datetime(2026, 3, 1, 12, tzinfo=UTC)
    off = State("light.a", "off", last_changed=start)
    templates = [
        "{{ 'light.a' | states }} {{ utcnow().minute }} "
        "{{ time_since(states.light.a.last_changed) }}",
        "{{ trigger.to_state.state }} {{ trigger.for.seconds }}",
        LIGHTS,
    ]
    trigger = {"trigger": {"to_state": off, "for": timedelta(seconds=5)}}
    moments = [
        Moment(start + timedelta(minutes=2), {"light.a": off}, trigger),
        Moment(start + timedelta(minutes=3), {"light.b": None}, templates=[0, 2]),
        *(Moment(start, {"light.a": State("light.a", str(n))}, {}, [2]) for n in range(2_000)),
    ]

    first, second, *rest = await async_replay(await open_home(), templates, moments)

    assert [one.text for one in first] == ["off 2 2 minutes", "off 5", "off,on"]
    assert [one.text for one in second] == ["off 3 3 minutes", "off"]
    assert (first[0].entities, first[0].uses_time, first[2].domains) == (
        ["light.a"],
        True,
        ["light"],
    )
    assert [one.value for (one,) in rest] == list(range(2_000))
    assert await render(LIGHTS, "{{ now().year }}") == ["on,on", str(dt_util.now().year)]


@pytest.mark.parametrize(
    ("entity_id", "state", "attributes", "expected"),
    [
        ("light.a", "unavailable", {}, "on off"),
        ("select.a", "Eco", {"options": ["Eco", "Max"]}, "Eco Max"),
        ("sensor.a", "low", {"options": ["low"], "device_class": "enum"}, "low"),
        ("climate.a", "off", {"hvac_modes": ["off", "heat"]}, "off heat"),
        ("sensor.a", "5", {}, None),
        ("person.a", "home", {}, None),
        ("switch.a", "dimmed", {}, None),
    ],
)
async def test_possible_states(hass, open_home, entity_id, state, attributes, expected):
    hass.states.async_set(entity_id, state, attributes)
    assert possible_states(await open_home(), entity_id) == (
        expected and (*expected.split(), "unavailable", "unknown")
    )


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("del template._parse_result", "template._parse_result"),
        (
            "template.AllStates.__len__ = lambda self: self._hass.states.async_count()",
            "now also async_count",
        ),
    ],
)
async def test_a_probe_that_fails_in_the_worker_is_named(
    render, tmp_path, monkeypatch, change, named
):
    release = f"from homeassistant.helpers import template\n{change}"
    (tmp_path / "sitecustomize.py").write_text(release)
    monkeypatch.syspath_prepend(tmp_path)

    with pytest.raises(CapabilityError, match=named):
        await render("{{ states | count }}")

    assert named in FAILURES.reasons["template_worker"]


async def test_a_lost_index_is_named_rather_than_changing_an_order(hass, render, monkeypatch):
    ar.async_get(hass).async_create("Study")
    monkeypatch.delattr(er.async_get(hass).entities, "_area_id_index")

    with pytest.raises(CapabilityError, match="_area_id_index"):
        await render("{{ area_entities('study') }}")

    assert await render("{{ 1 + 1 }}") == ["2"]


async def test_the_suns_times_are_blurred_before_a_template_reads_them(hass, render, freezer):
    freezer.move_to("2027-01-05T07:58:41.123456+00:00")
    hass.states.async_set("sun.sun", "above_horizon")

    assert await render("{{ states.sun.sun.last_changed.time() }}") == ["07:58:00"]


async def test_a_large_copy_is_not_counted_against_a_simulation(hass, ask):
    for number in range(400):
        hass.states.async_set(f"sensor.s{number}", "1", {"text": f"word {number} " * 3_000})
        er.async_get(hass).async_get_or_create("sensor", "acme", f"word {number} " * 20)

    steps = "- condition: '{{ states | list | count > 400 }}'\n- set: {sensor.s1: 21}"
    assert "sensor.s1 21" in await ask("simulate", steps=steps)


async def test_only_what_is_read_is_copied(hass, ask, build, render, monkeypatch):
    study = build.area("Study")
    for number in range(40):
        device = build.device(f"Lamp {number}")
        area = study if number < 2 else None
        build.entity(f"light.l{number}", "Lamp", "on", device_id=device, area_id=area)
    sent, state_row, row_of = set(), mirror.async_state_row, mirror.row_of
    monkeypatch.setattr(
        mirror, "async_state_row", lambda home, s: sent.add(s and s.entity_id) or state_row(home, s)
    )
    monkeypatch.setattr(mirror, "row_of", lambda *told: sent.add(told[2]) or row_of(*told))

    lit = "{{ area_entities('study') | select('is_state', 'on') | join(' ') }}"
    assert await render(lit) == ["light.l0 light.l1"]
    steps = f"- set: {{light.l0: 'off'}}\n- condition: \"{lit[:-2]} == 'light.l1' }}}}\""
    assert "light.l5 off" in await ask("simulate", steps=f"{steps}\n- set: {{light.l5: 'off'}}")
    assert {each for each in sent if each and each.startswith("light.")} == {
        "light.l0",
        "light.l1",
        "light.l5",
    }

    # Once a table has been copied whole, many look-ups are answered from that.
    owners = "{{ states.light | map(attribute='entity_id') | map('device_name') | join(',') }}"
    for template in ("{{ device_id('Lamp 7') | device_entities }}", owners, owners):
        assert await render(template) == [Template(template, hass).async_render(parse_result=False)]
    assert await render("{{ device_entities(1) }} {{ device_attr('x' * 2_000, 'id') }}") == [
        "[] None"
    ]


async def test_a_huge_attribute_is_masked_off_the_event_loop(hass, ask, monkeypatch):
    hosts = {f"host_{n}": {"ip": f"10.0.0.{n % 250}"} for n in range(400)}
    hass.states.async_set("sensor.map", "1", {"hosts": hosts})
    threads, attributes = set(), Redactor.attributes

    def spy(self, entity_id, values):
        if "hosts" in values:
            threads.add(threading.get_ident())
        return attributes(self, entity_id, values)

    monkeypatch.setattr(Redactor, "attributes", spy)
    for source in (
        "state_attr('sensor.map', 'hosts')",
        "(states.sensor | selectattr('object_id', 'eq', 'map') | first).attributes.hosts",
    ):
        answer = await ask("render_template", templates=f"{{{{ {source} | count }}}}")
        assert "result: 400" in answer
        assert "hosts of sensor.map" in answer
    state = {"condition": "state", "entity_id": "sensor.map", "state": "1"}
    failing = {"condition": "template", "value_template": "{{ 1 / 0 if states('sensor.map') }}"}
    assert "sensor.map is 1" in await ask("validate_config", yaml=dump([state, failing]))

    assert threads
    assert threading.get_ident() not in threads
