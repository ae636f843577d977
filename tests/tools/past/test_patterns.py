"""find_patterns on the real recorder, registries and automation engine."""

import random
from datetime import timedelta

import pytest
from homeassistant.components.recorder import get_instance
from homeassistant.core import Context, Event
from homeassistant.helpers.template import Template
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from homeassistant.util.yaml import parse_yaml
from pytest_homeassistant_custom_component.common import async_mock_service
from pytest_homeassistant_custom_component.components.recorder.common import (
    async_wait_recording_done,
)

from custom_components.ha_mcp_readonly.features.patterns import companions, reading
from tests.past import import_hours, record_runs

HOUR, DAY = 3600, 86_400
USER = "ab" * 16
# Thirteen times in six days, no two at the same time of day.
RUNS = [(3 + 10.7 * number) * HOUR for number in range(13)]


class Week:
    """Writes states at seconds after the midnight that began the day a week ago."""

    def __init__(self, hass):
        self.hass = hass
        self.start = dt_util.start_of_local_day() - timedelta(days=7)
        self.window = {"start": self.start.isoformat(), "end": self.at(7 * DAY).isoformat()}
        self._rows = []

    def at(self, second):
        return dt_util.utc_from_timestamp(self.start.timestamp() + second)

    def clock(self, day, hour):
        return (self.start + timedelta(days=day, hours=hour)).timestamp() - self.start.timestamp()

    def set(self, entity_id, second, state, context=None, **attributes):
        self._rows.append((second, entity_id, state, attributes, context))

    def pulses(self, entity_id, times, on="on", off="off", by=lambda _time: None, **attributes):
        self.set(entity_id, -60, off, **attributes)
        rng = random.Random(entity_id)
        for time in times:
            self.set(entity_id, time, on, by(time), **attributes)
            self.set(entity_id, time + rng.uniform(1000, 3 * HOUR), off, **attributes)

    async def write(self):
        for second, entity_id, state, attributes, context in sorted(self._rows, key=lambda r: r[0]):
            timestamp = self.at(second).timestamp()
            self.hass.states.async_set(
                entity_id, state, attributes, context=context, timestamp=timestamp
            )
        await async_wait_recording_done(self.hass)


@pytest.fixture
def week(recorder_mock, hass, warsaw):
    return Week(hass)


def later(times, seconds=20):
    return [time + seconds + number for number, time in enumerate(times)]


def by_user(_time):
    return Context(user_id=USER)


def others(answer):
    return [each.get("other") for each in answer["patterns"]]


async def test_dropouts_go_with_the_pump_and_not_with_their_own_device(week, ask, build):
    device = build.device("Probe")
    for name in ("sensor.probe", "binary_sensor.probe_link"):
        build.entity(name, name, device_id=device)
        week.hass.states.async_remove(name)
    dropouts = later(RUNS[:9])
    week.pulses("switch.pump", RUNS)
    week.pulses("sensor.probe", dropouts, "unavailable", "21.5")
    week.pulses("binary_sensor.probe_link", [time - 1 for time in dropouts], "off", "on")
    week.pulses("light.other", [time + 5000 for time in RUNS])
    await week.write()

    answer = await ask.json("find_patterns", entity_id="sensor.probe", **week.window)
    text = await ask("find_patterns", entity_id="sensor.probe", **week.window)

    (found,) = answer["patterns"]
    figures = [found[key] for key in ("other", "hits", "of", "other_hits", "other_of")]
    assert figures == ["switch.pump", 9, 9, 9, 13]
    assert found["by_chance"] < 1
    assert "goes with switch.pump turning on: 9 of 9" in text.splitlines()[0]
    assert "binary_sensor.probe_link (same device)" in text
    assert len(text) < 1000


async def test_a_jump_in_power_is_a_cue_unless_it_is_hidden_or_elsewhere(week, ask, build):
    build.entity("sensor.pump_power", "Pump", labels={build.label("Private")})
    week.hass.states.async_remove("sensor.pump_power")
    build.area("Attic")
    week.pulses("sensor.pump_power", RUNS, "800", "2", unit_of_measurement="W")
    week.pulses("light.lamp", later(RUNS), "unavailable", "on")
    await week.write()
    question = {"entity_id": "light.lamp", **week.window}

    assert "sensor.pump_power jumping up" in await ask("find_patterns", **question)
    assert others(await ask.json("find_patterns", area="Attic", **question)) == []
    limited = ask.as_caller()
    limited.caller = type(ask.caller)(None, hidden_labels=frozenset({"private"}))
    text = await limited("find_patterns", **question)
    assert "pump" not in text
    assert "among 0 recorded" in text


async def test_what_restarts_bring_is_no_pattern(week, ask):
    stops = RUNS[:8]
    week.pulses("switch.pump", [time + 70 for time in stops])
    week.pulses("light.lamp", [time + 90 for time in stops])
    await week.write()
    question = {"entity_id": "light.lamp", **week.window}
    assert others(await ask.json("find_patterns", **question)) == ["switch.pump"]

    starts = [-HOUR, *(time + 60 for time in stops)]
    ends = [*stops, 7 * DAY]
    await record_runs(week.hass, *zip(map(week.at, starts), map(week.at, ends), strict=True))
    ask.runtime = type(ask.runtime)(week.hass, ask.runtime.entry)

    assert others(await ask.json("find_patterns", **question)) == []


async def test_habits_come_with_drafts_that_pass_validation(week, ask):
    odd = "{{ 1 + 1 }}: 'on' # \"é\""
    for service in ("light.turn_on", "input_select.select_option"):
        async_mock_service(week.hass, *service.split("."))
    week.pulses("binary_sensor.door", RUNS)
    week.pulses("light.hall", later(RUNS[:10]), by=by_user, friendly_name="Hall: {{ x }}\n- a")
    late = (-4, 3, 0, 5, -2, 1, -5)
    evenings = [week.clock(day, 22.5 + minutes / 60) for day, minutes in enumerate(late)]
    week.pulses("input_select.mode", evenings, odd, "Day", by=by_user, options=["Day", odd])
    await week.write()

    answer = await ask.json("find_patterns", **week.window)

    drafts = {each["entity_id"]: each for each in answer["drafts"]}
    assert {name: (each["right"], each["wrong"]) for name, each in drafts.items()} == {
        "light.hall": (10, 3),
        "input_select.mode": (7, 0),
    }
    hall, mode = (
        parse_yaml(drafts[name]["yaml"]["text"]) for name in ("light.hall", "input_select.mode")
    )
    assert hall["alias"].startswith("Hall: {{ x }}")
    assert (hall["triggers"][0]["entity_id"], hall["triggers"][0]["to"]) == (
        "binary_sensor.door",
        "on",
    )
    assert mode["triggers"] == [{"trigger": "time", "at": "22:30:00"}]
    assert Template(mode["actions"][0]["data"]["option"], week.hass).async_render() == odd
    for draft in drafts.values():
        assert (await ask.json("validate_config", yaml=draft["yaml"]["text"]))["valid"]
    assert len(await ask("find_patterns", **week.window)) < 1200


async def test_a_habit_of_the_evenings_gets_their_hours(week, ask):
    async_mock_service(week.hass, "light", "turn_on")
    evenings = [week.clock(day, 18.1 + day * 2.3 % 3.7) for day in range(7)]
    days = [week.clock(day, hour + day * 0.4) for day in range(7) for hour in (7, 12)]
    week.set("event.bell", -60, "unknown")
    for time in evenings + days:
        week.set("event.bell", time, week.at(time).isoformat())
    week.pulses("light.hall", later(evenings), by=by_user)
    await week.write()

    (draft,) = (await ask.json("find_patterns", **week.window))["drafts"]

    assert (draft["right"], draft["wrong"]) == (7, 0)
    assert parse_yaml(draft["yaml"]["text"])["conditions"] == [
        {"condition": "time", "after": "18:00:00", "before": "22:00:00"}
    ]
    assert (await ask.json("validate_config", yaml=draft["yaml"]["text"]))["valid"]


async def test_what_is_not_a_persons_doing_or_not_safe_is_no_habit(week, ask):
    def by_timed_run(time):
        context, at = Context(), week.at(time - 1).timestamp()
        run = Event("automation_triggered", {}, time_fired_timestamp=at, context=context)
        get_instance(week.hass).queue_task(run)
        return context

    week.pulses("binary_sensor.door", RUNS)
    week.pulses("light.by_trigger", later(RUNS), by=lambda _: Context(parent_id=Context().id))
    week.pulses("light.by_time", later(RUNS, 21), by=by_timed_run)
    week.pulses("light.bound", [time + 0.2 for time in RUNS])
    week.pulses("light.delayed", [time + 30 for time in RUNS])
    week.pulses("switch.own_timer", [week.clock(day, 4) for day in range(7)])
    week.pulses("lock.door", later(RUNS, 22), "unlocked", "locked", by=by_user)
    week.pulses("cover.garage", later(RUNS, 23), "open", "closed", by_user, device_class="garage")
    pressed = [time + 40 + number * 7 % 19 for number, time in enumerate(RUNS)]
    week.pulses("light.member", pressed, by=by_user)
    week.pulses("light.group", [time + 0.01 for time in pressed], by=by_user)
    await week.write()
    week.hass.states.async_set("light.group", "off", {"entity_id": ["light.member"]})

    answer = await ask.json("find_patterns", **week.window)
    text = await ask("find_patterns", entity_id="light.by_time", **week.window)

    assert [each["entity_id"] for each in answer["drafts"]] == ["light.group"]
    assert not any("More habits" in note for note in answer["notes"])
    assert "13 changes that automations made" in text


async def test_only_an_administrator_is_told_of_definitions(week, ask, hass_read_only_user):
    automation = {
        "alias": "Secret plan",
        "triggers": {"trigger": "state", "entity_id": "binary_sensor.door", "to": "on"},
        "actions": {"action": "light.turn_on", "target": {"entity_id": "light.slow"}},
    }
    week.pulses("binary_sensor.door", RUNS)
    week.pulses("light.slow", later(RUNS, 8))
    await week.write()
    assert await async_setup_component(week.hass, "automation", {"automation": automation})
    question = {"entity_id": "light.slow", **week.window}

    assert "(through automation.secret_plan)" in await ask("find_patterns", **question)
    assert (await ask.json("find_patterns", **week.window))["patterns"] == []
    answer = await ask.as_caller(hass_read_only_user).json("find_patterns", **question)
    assert others(answer) == ["binary_sensor.door"]
    assert "secret" not in str(answer)


async def test_a_busy_number_is_compared_by_its_statistics(week, ask, monkeypatch):
    rng = random.Random(1)
    values = [round(rng.gauss(20, 1), 2) for _ in range(100)]
    for hour, value in enumerate(values):
        week.set("sensor.room", hour * HOUR, str(value))
        week.set("sensor.unrelated", hour * HOUR, str(rng.randrange(99)))
        week.set("sensor.copy", hour * HOUR, str(value + 1), source="sensor.room")
    for step in range(120):
        week.set("sensor.outside", step * 60, str(step), unit_of_measurement="°C")
        week.set("sensor.unsummed", step * 60, str(step))
    await week.write()
    hours = [{"mean": -value, "min": -99, "max": 0} for value in values]
    await import_hours(week.hass, "sensor.outside", week.at(0), hours, "°C", "temperature")
    monkeypatch.setattr(reading, "ROWS_OF_A_NUMBER", 110)

    answer = await ask.json("find_patterns", entity_id="sensor.room", **week.window)
    nothing = await ask.json("find_patterns", entity_id="sensor.unrelated", **week.window)

    assert others(answer) == ["sensor.outside"]
    assert "moves against" in answer["verdict"]
    assert any("sensor.copy (one is worked out" in note for note in answer["notes"])
    assert nothing["patterns"] == []
    assert nothing["verdict"].startswith("Read in part")


@pytest.mark.parametrize("recorder_config", [{"exclude": {"entities": ["light.unrecorded"]}}])
async def test_an_unrecorded_entity_is_not_called_quiet(week, ask):
    week.pulses("light.unrecorded", RUNS)
    week.pulses("light.rare", RUNS[:2])
    await week.write()

    assert "excluded from the recorder" in await ask("find_patterns", entity_id="light.unrecorded")
    assert (await ask("find_patterns", entity_id="light.rare")).startswith("Too little to tell")
    assert "light.rare" in await ask.error("find_patterns", entity_id="light.rar")


async def test_a_busy_number_is_read_if_a_sample_points_to_it(week, ask, monkeypatch, config_dir):
    # That a run could copy a code into a helper makes no meter's readings secret.
    (config_dir / "secrets.yaml").write_text("alarm_code: 739104")
    (config_dir / "configuration.yaml").write_text(
        "script:\n  arm:\n    sequence:\n      - variables:\n          code: !secret alarm_code"
    )
    for time in RUNS:
        for offset, watts in ((-90, 2), (0, 800), (700, 790), (900, 1)):
            week.set("sensor.pump_power", time + offset, str(watts))
            week.set("sensor.fridge_power", time + offset, str(90 + watts % 7))
    week.pulses("light.lamp", later(RUNS), "unavailable", "on")
    await week.write()
    monkeypatch.setattr(reading, "ROWS_OF_A_NUMBER", 10)

    answer = await ask.json("find_patterns", entity_id="light.lamp", **week.window)

    assert (others(answer), answer["patterns"][0]["hits"]) == (["sensor.pump_power"], 13)
    assert any("1 busy entity" in note for note in answer["notes"])


async def test_both_sides_are_counted_over_the_part_that_was_read(week, ask, monkeypatch):
    week.pulses("switch.pump", RUNS)
    week.pulses("light.lamp", later(RUNS), "unavailable", "on")
    await week.write()
    monkeypatch.setattr(companions, "OWN_ROWS", 16)

    answer = await ask.json("find_patterns", entity_id="light.lamp", **week.window)

    (found,) = answer["patterns"]
    assert found["hits"] == found["of"] == found["other_of"] == 8
    assert any("light.lamp before" in note for note in answer["notes"])
