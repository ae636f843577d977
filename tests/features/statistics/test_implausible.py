"""Spikes, negative use, and meters that contradict each other."""

import random
import re
from datetime import timedelta

import pytest
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.components.recorder.common import (
    async_wait_recording_done,
    do_adhoc_statistics,
)

from custom_components.ha_mcp_readonly.home.history import statistics
from tests.meters import hours_between, set_up_dashboard, store, store_meter
from tests.past import at

KWH = {"device_class": "energy", "unit_of_measurement": "kWh"}


async def found(ask, name, **window):
    answer = await ask.json("get_statistics", entity_id=name, **window)
    return [
        " ".join(map(str, row.values())) for row in answer.get("implausible", {}).get("items", ())
    ]


async def test_faults_that_home_assistant_compiles_get_their_hour_cause_and_repair(
    recorder_mock, hass, ask, freezer, examine
):
    await hass.config.async_set_time_zone("Europe/Warsaw")
    freezer.move_to(at("2025-07-01T17:00"))
    assert await async_setup_component(hass, "sensor", {})
    for n, hour in enumerate(hours_between("2025-07-01T18:00", "2025-07-02T06:00")):
        lifetime, is_glitch = 4000 + n / 4, hour.hour == 3
        readings = {
            "daily": ("total", [(hour.hour + 1) / 4]),
            "sound_daily": ("total_increasing", [(hour.hour + 1) / 4]),
            "blink": ("total_increasing", [0, lifetime] if is_glitch else [lifetime]),
            "small": ("total_increasing", [0, 9 + n / 50] if is_glitch else [9 + n / 50]),
            "slow_blink": ("total_increasing", [0 if is_glitch else lifetime]),
            "dip": ("total", [0 if is_glitch else lifetime]),
            "unit": ("total_increasing", [(40 + n / 4) * (1000 if hour.hour == 5 else 1)]),
        }
        for step in (0, 1):
            freezer.move_to(hour + timedelta(minutes=56 + step))
            for name, (state_class, values) in readings.items():
                state = values[min(step, len(values) - 1)]
                hass.states.async_set(f"sensor.{name}", state, KWH | {"state_class": state_class})
        await async_wait_recording_done(hass)
        freezer.move_to(hour + timedelta(minutes=61))
        do_adhoc_statistics(hass, start=dt_util.as_utc(hour + timedelta(minutes=55)))
        await async_wait_recording_done(hass)
    expected = {
        "daily": [r"-5.75 kWh .* 00:00.*no last_reset.*Set state_class: total_increasing"],
        "sound_daily": [],
        "blink": [r"4002.25 kWh .* 03:00.*took that for a reset.*Adjust sum.*unavailable"],
        "small": [r"9.18 kWh .* 03:00.*took that for a reset"],
        "slow_blink": [r"4002.5 kWh .* 04:00.*came back from 0.*unavailable"],
        "dip": [r"4002.5 kWh .* 04:00.*came back", r"-4002 kWh .* 03:00.*came back"],
        "unit": [r" 05:00.*thousandfold"],
    }

    for name, patterns in expected.items():
        rows = await found(ask, f"sensor.{name}", start="today")
        assert len(rows) == len(patterns), (name, rows)
        assert all(map(re.search, patterns, rows, strict=True)), rows

    await set_up_dashboard(hass, "sensor.blink", {"sensor.daily": "Pump"})
    text = await ask("get_energy")
    first, spike, negative, *_ = text.splitlines()
    assert ["distorted" in first, "4002.25" in spike, "-5.75" in negative] == [True] * 3
    assert "finds no fault" not in text
    assert [row.split(" counted")[0] for row in await examine("energy")] == [
        "warning | sensor.blink",
        "warning | sensor.daily",
    ]
    assert await found(ask, "sensor.blink", start="today 04:00") == []
    only_a_device = await ask("get_energy", start="today", end="today 02:00")
    assert ": Electricity used: 0.5 kWh. Some figures below" in only_a_device


async def test_uneven_but_real_use_is_no_fault(recorder_mock, hass, ask):
    rng, hours = random.Random(3), hours_between("2025-06-01", "2025-06-21")

    def counted(use, restarts=lambda _hour: False, reading=0.0):
        rows, total = {}, 0.0
        for hour in hours:
            amount = use(hour)
            total, reading = total + amount, amount + (0 if restarts(hour) else reading)
            rows[dt_util.as_utc(hour)] = {"sum": total, "state": reading}
        return rows

    def washing(hour):
        return 1.0 if hour.hour == 20 else 0.001

    meters = {
        "car": counted(lambda h: 22 if h.day == 9 and h.hour < 4 else 0.004),
        "daily": counted(washing, lambda h: h.hour == 0),
        "hourly": counted(lambda h: 1.0 if h.hour in (19, 20) else 0.001, lambda _: True),
        "per_cycle": counted(lambda h: 1.0 * (h.hour == 20), lambda h: h.hour == 20),
        "net": counted(lambda h: rng.uniform(-2.5, -1) if 9 < h.hour < 16 else 0.6),
        "factory": counted(lambda h: rng.uniform(40, 400)),
        "monthly": counted(lambda h: 300 * (h.day == 20 and h.hour == 0), reading=5000),
    }
    for name, rows in meters.items():
        await store(hass, f"meter:{name}", rows)

    names = [f"meter:{name}" for name in meters]
    [late] = await found(ask, names, start="2025-06-01", end="2025-06-20")
    assert re.search("meter:monthly.*stood still", late)
    assert "distorted" not in await ask("get_statistics", entity_id=names, start="2025-06-01")


async def test_a_spike_among_days_that_the_database_adds_up_keeps_its_hour(
    recorder_mock, hass, ask, monkeypatch
):
    monkeypatch.setattr(statistics, "_QUICK_SAMPLES", 10)
    hours = hours_between("2025-05-01", "2025-06-10")
    odd = {at("2025-05-12T13:00"): 4000, at("2025-05-20T07:00"): -70}
    await store_meter(hass, "meter:in", hours, lambda hour: odd.get(dt_util.as_utc(hour), 0.5))

    spike, fall = await found(ask, "meter:in", start="2025-05-01", end="2025-06-09")

    assert "4000 kWh in the hour from 2025-05-12 13:00" in spike
    assert "-70 kWh in the hour from 2025-05-20 07:00" in fall


async def test_meters_that_contradict_each_other_are_named(recorder_mock, hass, ask):
    hours = hours_between("2025-06-01", "2025-06-08")

    def on(day, hour_of_day, amount, usual):
        return lambda h: amount if (h.day, h.hour) == (day, hour_of_day) else usual

    await store_meter(hass, "meter:in", hours, lambda h: None if h.day == 6 else 0.5)
    await store_meter(hass, "meter:out", hours, on(4, 12, 16, 0))
    await store_meter(hass, "meter:circuit", hours, on(2, 18, 4, 0.25))
    await store_meter(
        hass, "meter:plug", hours, lambda h: on(2, 18, 3, 0.125)(h) + 20 * (h == hours[57])
    )
    devices = {"meter:circuit": "Circuit", "meter:plug": "Plug"}
    await set_up_dashboard(hass, "meter:in", devices, export="meter:out")

    async def second_line(day):
        return (await ask("get_energy", start=day, end=day)).splitlines()[1]

    assert re.search(
        "devices counted 15.625 kWh .* 12 kWh .* 18:00.*counted twice.*upstream",
        await second_line("2025-06-02"),
    )
    assert re.search("meter:plug counted 23 kWh .* 09:00", await second_line("2025-06-03"))
    assert re.search("used -4 kWh .* 12:00.*swapped", await second_line("2025-06-04"))
    assert (await second_line("2025-06-05")).startswith("window")
    # While the grid's meter is away, the home's use is not known, and no device exceeds it.
    outage = await ask.json("get_energy", start="2025-06-05", end="2025-06-07")
    assert "implausible" not in outage
    assert outage["verdict"].startswith("Read in part (meter:in from 2025-06-06T00:00")


async def test_use_that_is_caught_up_after_a_hole_is_whole_but_late(recorder_mock, hass, ask):
    hours = hours_between("2025-06-01", "2025-06-12")
    await store_meter(
        hass, "meter:in", hours, lambda h: None if h.day == 6 else 1 + 24 * (h == hours[144])
    )

    answer = await ask.json(
        "get_statistics", entity_id="meter:in", start="2025-06-01", end="2025-06-11"
    )

    assert answer["verdict"] == "meter:in counted 264 kWh."
    assert "since 2025-06-06 00:00" in answer["implausible"]["items"][0]["cause"]


async def test_a_spike_is_not_what_made_the_difference(recorder_mock, hass, ask, freezer):
    await hass.config.async_set_time_zone("UTC")
    freezer.move_to(at("2025-06-22T12:00"))
    hours = hours_between("2025-06-01", "2025-06-22")
    await store_meter(hass, "meter:in", hours, lambda hour: 2 if hour.day > 14 else 1)
    await store_meter(hass, "meter:pump", hours, lambda hour: 1.1 if hour.day > 14 else 0.1)
    await store_meter(hass, "meter:oven", hours, lambda hour: 4000 if hour == hours[250] else 0.1)
    await set_up_dashboard(hass, "meter:in", {"meter:pump": "Pump", "meter:oven": "Oven"})

    later = await ask.json("get_energy", start="2025-06-15", end="2025-06-21", compare="previous")
    assert later["difference"] == ["What made the difference: Pump +168 kWh."]
    assert later["not_on_device_meters_kwh"] == pytest.approx(168 * 0.8)
    assert "not_on_device_meters_kwh" not in await ask.json("get_energy", start="2025-06-08")
