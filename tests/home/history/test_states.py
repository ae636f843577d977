"""The history reader, on the real recorder."""

from datetime import date, datetime, timedelta

import pytest
from homeassistant.core import Context
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.components.recorder.common import (
    async_wait_recording_done,
)

from custom_components.ha_mcp_readonly.base.coverage import Why
from custom_components.ha_mcp_readonly.base.times import Window
from custom_components.ha_mcp_readonly.ha.recorder import states as stored
from custom_components.ha_mcp_readonly.home.history import limits
from custom_components.ha_mcp_readonly.home.history.states import REMOVED, async_histories
from tests.past import ago, record


@pytest.fixture
def read(recorder_mock, open_home):
    async def read(*entity_ids, **options):
        window = Window(ago(days=1), ago())
        found = await async_histories(await open_home(), entity_ids, window, **options)
        return found[entity_ids[0]] if len(entity_ids) == 1 else list(found.values())

    return read


def reasons(history):
    return [gap.why for gap in history.coverage.gaps]


async def count(hass, entity_id, up_to):
    states = [(ago(minutes=100 - n), str(n), {"n": n}) for n in range(up_to)]
    await record(hass, entity_id, [(ago(days=2), "old"), *states])


async def test_what_the_quiet_leave_of_the_budget_goes_to_the_busy(read, hass, monkeypatch):
    for entity_id, rows in (("sensor.a", 50), ("sensor.b", 50), ("sensor.quiet", 4)):
        await count(hass, entity_id, rows)
    monkeypatch.setattr(limits, "STATE_ROWS", 44)

    a, b, quiet = await read("sensor.a", "sensor.b", "sensor.quiet")

    assert a.states == b.states == [str(n) for n in range(29, 50)]
    assert (reasons(a), a.coverage.gaps[0].end) == ([Why.CAPPED], a.time(0))
    assert (quiet.states, reasons(quiet)) == (["old", "0", "1", "2", "3"], [])


async def test_attributes_have_a_budget_too(read, hass, monkeypatch):
    await count(hass, "sensor.a", 50)
    monkeypatch.setattr(limits, "ATTRIBUTE_CHARACTERS", 2_000)

    a = await read("sensor.a", attributes=True, contexts=True)

    assert reasons(a) == [Why.CAPPED]
    assert 5 < len(a) < 15
    assert [a.state(row).attributes["n"] for row in range(len(a))] == list(map(int, a.states))


async def test_rows_that_share_a_time_are_each_read_once(read, hass, monkeypatch):
    monkeypatch.setattr(stored, "_PAGE", 3)
    times = [ago(hours=3)] * 7 + [ago(hours=2)] * 2 + [ago(hours=1)] * 4
    await record(hass, "sensor.a", [(time, str(n)) for n, time in enumerate(times)])

    assert (await read("sensor.a")).states == [str(n) for n in range(13)]


@pytest.mark.parametrize("attributes", [False, True])
async def test_packed_rows_are_those_that_come_one_by_one(read, hass, monkeypatch, attributes):
    start, names = ago(hours=1).timestamp(), ("sensor.a", "sensor.b")
    odd = {20: "a|b", 31: "", 42: "é" * 250, 53: "unavailable"}
    for n in range(150):
        # Two rows share a time, and for a while there is none.
        at = start + (n - (n == 64) + 30 * (n > 110)) * 10.000123
        hass.states.async_set("sensor.b", str(n % 7), timestamp=at)
        state = odd.get(n, str(n - (n == 75)))
        hass.states.async_set("sensor.a", state, {"set": n // 75 + n // 86}, timestamp=at)
        if n == 97:
            hass.states.async_remove("sensor.b")
    await async_wait_recording_done(hass)
    packs, add_packed = [], stored.StateRows.add_packed

    def noting(rows, packed, **options):
        packs.append(packed)
        add_packed(rows, packed, **options)

    async def columns(**options):
        return [
            (h.times, h.states, h.changed, h.appearances, [*map(h.attribute_set, range(n))], why)
            for h in await read(*names, attributes=attributes, **options)
            for n, why in [(len(h.attribute_codes), reasons(h))]
        ]

    expected = await columns()
    monkeypatch.setattr(stored.StateRows, "add_packed", noting)
    for name, value in (("_PAGE", 4), ("_PACK_SECONDS", 55), ("_PACK_ROWS", 0)):
        monkeypatch.setattr(stored, name, value)
    monkeypatch.setattr(stored, "_PACKS_IN_VAIN", 50)

    assert await columns() == expected
    assert len(packs) > 30
    for (times, *_, why), (whole, *_) in zip(await columns(max_rows=100), expected, strict=True):
        assert (times[1:], why) == (whole[1 - len(times) :], [Why.CAPPED])
        assert 45 < len(times) < 55


async def test_entities_that_are_read_in_parts_keep_their_own_rows(read, hass, monkeypatch):
    monkeypatch.setattr(stored, "_ENTITIES_A_PART", 2)
    monkeypatch.setattr(stored, "_PAGE", 3)
    states = {f"sensor.s{n}": [f"{n}-{row}" for row in range(n + 1)] for n in range(7)}
    for name, own in states.items():
        times = [ago(days=3), *(ago(minutes=50 - row) for row in range(1, len(own)))]
        await record(hass, name, list(zip(times, own, strict=True)))

    assert [each.states for each in await read(*states)] == list(states.values())


async def test_updates_keep_attributes_contexts_and_removals(read, hass):
    since = ago(days=3)
    await record(hass, "light.a", [(since, "on"), (ago(days=2), "on", {"level": 1})])
    context = Context(user_id="a" * 32, parent_id=Context().id)
    hass.states.async_set("light.a", "on", {"level": 2}, context=context)
    hass.states.async_remove("light.a")
    hass.states.async_set("light.a", "off")

    a = await read("light.a", attributes=True, contexts=True)

    before, dimmed, removed, back = map(a.state, range(len(a)))
    assert (before.last_changed, before.attributes) == (since, {"level": 1})
    assert (dimmed.context.as_dict(), dimmed.attributes) == (context.as_dict(), {"level": 2})
    assert (removed, back, a.appeared(1), a.appeared(3)) == (None, a.present, False, True)
    assert a.changes().states == ["on", REMOVED, "off"]


async def test_the_present_state_is_one_row_however_its_time_rounds(read, hass):
    start = ago(hours=1).timestamp()
    names = [f"light.l{n}" for n in range(12)]
    for n, name in enumerate(names):
        hass.states.async_set(name, "on", timestamp=start + n * 2.4e-7)
    await async_wait_recording_done(hass)

    for history in await read(*names, attributes=True):
        assert (len(history), history.is_live(0), history.index_at(history.time(0))) == (1, True, 0)


async def test_the_present_state_stands_in_for_missing_rows(read, hass, recorder_mock):
    await record(hass, "light.stale", [(ago(days=40), "off")])
    recorder_mock.set_enable(False)
    for entity_id in ("light.purged", "light.stale"):
        await record(hass, entity_id, [(ago(days=30), "on")])

    for history in await read("light.purged", "light.stale"):
        assert (history.states, history.known_from, reasons(history)) == (["on"], None, [])


@pytest.mark.parametrize("recorder_config", [{"exclude": {"entities": ["sensor.private"]}}])
async def test_each_reason_for_a_gap_is_told(read, hass, recorder_mock, build):
    await record(hass, "sensor.private", [(ago(hours=n), s) for n, s in ((3, "50"), (2, "10"))])
    await record(hass, "light.young", [(ago(hours=2), "on")])
    young, private = await read("light.young", "sensor.private")
    await record(hass, "light.ancient", [(ago(days=10, hours=3), "on")])
    build.entity("light.new", "New")
    purged, new = await read("light.young", "light.new")
    recorder_mock.set_enable(False)
    await record(hass, "light.ancient", [(ago(), "off")])
    paused = await read("light.ancient")

    assert (reasons(young), young.known_from) == ([], young.time(0))
    assert (reasons(private), private.covers(ago(hours=2.5))) == ([Why.EXCLUDED], False)
    assert (reasons(purged), reasons(new), reasons(paused)) == ([Why.PURGED], [], [Why.PAUSED])


async def test_attributes_too_large_to_store_are_unknown_and_not_absent(read, hass):
    small, large = {"level": 1}, {"level": 2, "list": "x " * 9_000}
    await record(hass, "sensor.a", [(ago(days=2), "a", small), (ago(hours=2), "b", large)])
    await record(hass, "sensor.a", [(ago(hours=1), "c", large)])

    a = await read("sensor.a", attributes=["level"])

    assert [a.lacks_attributes(row) for row in range(3)] == [False, True, False]
    assert a.of_attribute("level").states == ["1", "(not stored)", "2"]
    assert (reasons(a), reasons(a.changes())) == ([Why.TOO_LARGE], [])


async def test_past_attributes_have_the_types_of_the_present_ones(read, hass):
    then = {"due": dt_util.utcnow(), "day": date(2025, 7, 1), "pair": (1, 2), "text": "2025-07-01"}
    now = then | {"due": then["due"] + timedelta(days=1)}
    await record(hass, "sensor.a", [(ago(days=2), "a", then), (ago(hours=2), "b", now)])

    a = await read("sensor.a", attributes=True)

    assert (a.attributes(0), a.attributes(1)) == (then, now)
    assert isinstance(a.present.attributes["due"], datetime)


async def test_states_are_compared_before_they_are_masked(read, hass):
    config = {"input_text": {"gate": {"mode": "password", "initial": "tulip"}}}
    assert await async_setup_component(hass, "input_text", config)
    for value in ("daisy", "poppy"):
        data = {"entity_id": "input_text.gate", "value": value}
        await hass.services.async_call("input_text", "set_value", data, blocking=True)

    changes, updates = await read("input_text.gate"), await read("input_text.gate", contexts=True)

    assert changes.states == ["[redacted]"] * 3
    assert updates.onset(ago()) is updates.present


async def test_turns_are_the_rows_that_cross_a_threshold(read, hass):
    values = [1, 2, 9, 8, 3, 7]
    await record(hass, "sensor.a", [(ago(hours=9 - n), str(v)) for n, v in enumerate(values)])

    a = await read("sensor.a")

    assert a.turns(lambda state: int(state) > 5) == [0, 2, 4, 5]
    assert a.turns(lambda state: int(state) > 5, range(3, 5)) == [4]
    assert a.values_in(Window(ago(hours=6.5), ago(hours=4.5))) == {"9", "8", "3"}
