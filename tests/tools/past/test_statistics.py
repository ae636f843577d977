"""get_statistics and get_energy on the real recorder."""

import random
from datetime import timedelta

import pytest
from homeassistant.components.energy.data import async_get_manager
from homeassistant.components.recorder import get_instance
from homeassistant.components.recorder.db_schema import StatisticsMeta, StatisticsShortTerm
from homeassistant.components.recorder.models import StatisticMeanType
from homeassistant.components.recorder.statistics import get_metadata, statistics_during_period
from homeassistant.helpers.recorder import session_scope
from homeassistant.setup import async_setup_component

from custom_components.ha_mcp_readonly.features.chart import drawing
from custom_components.ha_mcp_readonly.home.history import statistics
from tests.meters import hours_between, set_up_dashboard, store_means, store_meter
from tests.past import at, import_hours, meter, record

JULY_2 = {"start": "2025-07-02", "end": "2025-07-02"}


async def series(ask, statistic_id, **arguments):
    return (await ask.json("get_statistics", entity_id=statistic_id, **arguments))["statistics"][0]


def changes(found):
    return [(row["start"], row["change"]) for row in found["periods"]["items"]]


async def add_five_minutes(hass, statistic_id, start, sums):
    def add():
        key = get_metadata(hass, statistic_ids={statistic_id})[statistic_id][0]
        with session_scope(hass=hass) as session:
            for step, total in enumerate(sums):
                time = (at(start) + timedelta(minutes=5 * step)).timestamp()
                session.add(StatisticsShortTerm(metadata_id=key, start_ts=time, sum=total))

    await get_instance(hass).async_add_executor_job(add)


async def test_a_gap_points_to_the_states_only_if_they_fill_it(recorder_mock, hass, ask):
    hours = hours_between("2025-07-02T12:00", "2025-07-03T00:00")
    for name, morning in (("sensor.classed_late", "19"), ("sensor.dead", "unavailable")):
        await record(hass, name, [("2025-07-01", morning), ("2025-07-02T11:58", "20")])
        await store_means(hass, name, hours, lambda _: 20)

    both = await ask.json("get_statistics", entity_id="sensor.classed_late, sensor.dead", **JULY_2)

    [note] = both["notes"]
    assert note.startswith("get_history has readings of sensor.classed_late from")
    for day, why in (("2025-07-02", "never recorded"), ("2025-06-02", "purged")):
        fine = await ask(
            "get_statistics", entity_id="sensor.dead", period="5minute", start=day, end=day
        )
        assert f"sensor.dead: {why}" in fine


async def test_what_a_battery_resells_is_not_taken_for_solar(recorder_mock, hass, ask):
    hours = hours_between("2025-07-01T23:00", "2025-07-04T00:00")
    flows = {"in": {2: 5}, "charge": {2: 5}, "out": {12: 1, 19: 5}, "discharge": {19: 5}}
    for name, kwh in (flows | {"solar": {12: 10}}).items():
        await store_meter(
            hass,
            f"m:{name}",
            hours,
            lambda h, k=kwh: k.get(h.hour, 0) * (h.day == 2 or h.hour == 12),
        )
    await set_up_dashboard(hass, "m:in", export="m:out", solar="m:solar")
    manager = await async_get_manager(hass)
    battery = {"type": "battery", "stat_energy_from": "m:discharge", "stat_energy_to": "m:charge"}
    await manager.async_update({"energy_sources": [*manager.data["energy_sources"], battery]})

    trading = await ask.json("get_energy", **JULY_2)
    idle = await ask.json("get_energy", start="2025-07-03", end="2025-07-03")

    assert [day.get("solar_self_consumption_percent") for day in (trading, idle)] == [None, 90]


async def test_a_meter_gives_use_per_day_and_not_its_running_sum(recorder_mock, hass, ask):
    day = [None] * 23
    rows = [{"sum": 100}, *day, {"sum": 104}, *day, {"sum": 111}]
    await import_hours(hass, "sensor.grid", "2025-07-01T23:00", rows)

    grid = await series(ask, "sensor.grid", start="2025-07-02", end="2025-07-03", period="Daily")

    assert changes(grid) == [("2025-07-02", 4), ("2025-07-03", 7)]
    assert grid["totals"] == {"change": 11, "unit": "kWh"}


async def test_days_follow_the_clock_change(recorder_mock, hass, ask):
    await import_hours(hass, "sensor.grid", "2025-10-24T00:00", meter(24 * 5, 1))

    grid = await series(ask, "sensor.grid", start="2025-10-25T06:00", end="2025-10-27")

    assert changes(grid) == [("2025-10-25", 18), ("2025-10-26", 25), ("2025-10-27", 24)]
    assert [row["partial"] for row in grid["periods"]["items"]] == [True, False, False]


@pytest.mark.parametrize(
    ("period", "expected"),
    [
        ("week", [("2024-12-23", 24), ("2024-12-30", 72)]),
        ("month", [("2024-12-01", 72), ("2025-01-01", 24)]),
        ("year", [("2024-01-01", 72), ("2025-01-01", 24)]),
    ],
)
async def test_longer_periods_follow_the_calendar(recorder_mock, hass, ask, period, expected):
    await import_hours(hass, "sensor.grid", "2024-12-29T00:00", meter(96, 1))

    grid = await series(ask, "sensor.grid", start="1980-01-01", end="2025-06-01", period=period)

    assert changes(grid) == expected


async def test_the_hour_in_progress_comes_from_five_minute_rows(recorder_mock, hass, ask):
    await import_hours(hass, "sensor.grid", "2025-07-01T23:00", [{"sum": 500}, {"sum": 502}])
    await add_five_minutes(hass, "sensor.grid", "2025-07-02T01:00", [502.5, 503])

    hourly = await series(ask, "sensor.grid", **JULY_2)
    fine = await series(ask, "sensor.grid", period="5minute", **JULY_2)

    assert [change for _, change in changes(hourly)] == [2, 1]
    assert [change for _, change in changes(fine)] == [0.5, 0.5]


async def test_values_are_in_the_unit_that_the_sensor_shows(recorder_mock, hass, ask):
    rows = [{"mean": 0, "min": -10, "max": 5}, {"mean": 20, "min": 10, "max": 100}]
    await import_hours(hass, "sensor.oven", "2025-07-02T08:00", rows, "°C", "temperature")
    hass.states.async_set("sensor.oven", "70", {"unit_of_measurement": "°F"})

    assert (await series(ask, "oven", **JULY_2))["totals"] == {
        "mean": 50,
        "min": 14,
        "min_at": "2025-07-02T08:00:00+02:00",
        "max": 212,
        "max_at": "2025-07-02T09:00:00+02:00",
        "unit": "°F",
    }


async def test_the_mean_of_directions_goes_round_the_circle(recorder_mock, hass, ask):
    rows = [{"mean": 350}, {"mean": 20}]
    circular = {"mean_type": StatisticMeanType.CIRCULAR}
    await import_hours(hass, "sensor.wind", "2025-07-02T08:00", rows, "°", None, **circular)

    assert (await series(ask, "sensor.wind", **JULY_2))["totals"]["mean"] == 5


async def test_an_imported_statistic_is_found_by_name_but_not_by_a_limited_caller(
    recorder_mock, hass, ask
):
    await import_hours(hass, "utility:gas", "2025-07-02T00:00", meter(3, 2), name="Gas bill")

    assert (await series(ask, "gas bill", **JULY_2))["totals"]["change"] == 6
    limited = ask.as_caller(exposed_only=True)
    assert "No entity" in await limited.error("get_statistics", entity_id="utility:gas")


async def test_an_unclear_or_wrong_imported_statistic_gets_the_real_ones(recorder_mock, hass, ask):
    for name in ("gas_use", "gas_cost"):
        await import_hours(hass, f"utility:{name}", "2025-07-02T00:00", meter(3, 2), name=name)

    for text, cause in (("gas", "fits more than one statistic"), ("utility:oil", "No statistic")):
        refusal = await ask.error("get_statistics", entity_id=text)
        assert [part in refusal for part in (cause, ":gas_use", ":gas_cost")] == [True] * 3


async def test_no_statistics_and_none_in_the_window_are_told_apart(recorder_mock, hass, ask):
    hass.states.async_set("light.hall", "on")
    await import_hours(hass, "sensor.grid", "2025-07-02T00:00", meter(3, 2))

    assert "get_history has" in await ask.error("get_statistics", entity_id="light.hall")
    assert "No statistics in this window." in await ask("get_statistics", entity_id="sensor.grid")


async def test_too_many_rows_are_refused_before_they_are_read(
    recorder_mock, hass, ask, monkeypatch, caplog
):
    monkeypatch.setattr(statistics, "MAX_SAMPLES", 40)
    await import_hours(hass, "sensor.grid", "2025-07-01T00:00", meter(48, 1))

    refusal = await ask.error(
        "get_statistics", entity_id="sensor.grid", start="2025-01-01", period="hour"
    )

    assert "a shorter window" in refusal
    assert "Traceback" not in caplog.text
    by_year = await series(ask, "sensor.grid", start="2025-01-01", period="year")
    assert by_year["totals"]["change"] == 48
    assert (await series(ask, "sensor.grid", **JULY_2))["totals"]["change"] == 24


@pytest.mark.parametrize("zone", ["Europe/Warsaw", "Asia/Kolkata", "America/Santiago"])
async def test_every_period_equals_home_assistants_own(recorder_mock, hass, ask, zone):
    await hass.config.async_set_time_zone(zone)
    rng, start = random.Random(zone), at("2025-03-20T00:00+00:00")
    hours = [hour == 0 or rng.random() < 0.9 for hour in range(24 * 25)]

    def rows(make):
        return [make(hour) if stored else None for hour, stored in enumerate(hours)]

    def reading(_hour):
        mean = rng.uniform(0, 30)
        return {"mean": mean, "min": mean - rng.random(), "max": mean + rng.random()}

    def direction(_hour):
        return {"mean": rng.gauss(350, 40) % 360, "mean_weight": rng.uniform(1, 3600)}

    await import_hours(hass, "sensor.air", start, rows(reading), "°C", "temperature")
    await import_hours(hass, "sensor.use", start, rows(lambda hour: {"sum": hour**1.5}), "Wh")
    circular = {"mean_type": StatisticMeanType.CIRCULAR}
    await import_hours(hass, "sensor.wind", start, rows(direction), "°", None, **circular)
    # Statistics from before unit classes have none, and Home Assistant then goes by the unit.
    await get_instance(hass).async_add_executor_job(forget_unit_classes, hass)
    hass.states.async_set("sensor.use", "1", {"unit_of_measurement": "kWh"})

    names, figures = {"sensor.air", "sensor.use", "sensor.wind"}, {"mean", "min", "max", "change"}
    for period in ("hour", "day", "week", "month"):
        theirs = await get_instance(hass).async_add_executor_job(
            statistics_during_period, hass, start, None, names, period, None, figures
        )
        for name in names:
            found = await series(ask, name, start="2025-03-01", period=period, limit=60)
            ours = found["periods"]["items"]
            assert found["periods"]["total"] == len(theirs[name])
            for row, expected in zip(ours, theirs[name], strict=False):
                for figure in figures:
                    assert row.get(figure) == pytest.approx(expected.get(figure), 1e-3, 0.011)
            if name == "sensor.air" and period == "hour":
                by_hour = found["totals"]
            elif name == "sensor.air":
                assert found["totals"] == by_hour


def forget_unit_classes(hass):
    with session_scope(hass=hass) as session:
        session.query(StatisticsMeta).update({"unit_class": None})
    get_instance(hass).statistics_meta_manager.reset()


async def test_statistics_that_cover_part_of_the_window_say_so_first(recorder_mock, hass, ask):
    await import_hours(hass, "sensor.grid", "2025-07-02T00:00", meter(24, 1))

    whole = await ask("get_statistics", entity_id="sensor.grid", **JULY_2)
    part = await ask(
        "get_statistics", entity_id="sensor.grid", start="2025-07-01", end="2025-07-03"
    )

    assert "in part" not in whole
    first = part.splitlines()[0]
    assert first.startswith("Read in part")
    assert ["before 2025-07-02T00:00" in first, "after 2025-07-03T00:00" in first] == [True, True]


async def test_a_mean_with_many_hours_missing_says_so_first(recorder_mock, hass, ask):
    hours = hours_between("2025-07-02", "2025-07-03")
    await store_means(hass, "sensor.air", hours, lambda hour: None if 6 <= hour.hour < 18 else 20)

    text = await ask("get_statistics", entity_id="sensor.air", **JULY_2)

    assert text.startswith("Read in part (sensor.air for 50% of the time")


async def test_withheld_values_are_not_drawn(recorder_mock, hass, ask, monkeypatch):
    drawn = []
    monkeypatch.setattr(
        drawing, "draw", lambda _title, _axis, plots, *_: drawn.extend(plots) or b""
    )
    hours = hours_between("2025-07-02", "2025-07-03")
    names = ["sensor.car_latitude", "sensor.car_heading"]
    for name in names:
        hass.states.async_set(name, "52.3731")
        await store_means(hass, name, hours, lambda _: 52.3731, "°", None)

    await ask("get_statistics", entity_id=names, chart=True, **JULY_2)

    assert [{mark.last for mark in plot.marks} & {52.3731} for plot in drawn] == [set(), {52.3731}]


async def test_energy_is_whole_while_the_inverter_sleeps_and_exact_at_its_edges(
    recorder_mock, hass, ask
):
    hours = hours_between("2025-07-01", "2025-07-03")
    await store_meter(hass, "meter:in", hours, lambda _: 1)
    await store_meter(hass, "meter:sun", hours, lambda hour: 1 if 5 < hour.hour < 21 else None)
    await add_five_minutes(hass, "meter:in", "2025-07-02T03:25", [27.5])
    await hass.config.async_update(latitude=52.2, longitude=21)
    await set_up_dashboard(hass, "meter:in", solar="meter:sun")

    night = await ask.json("get_energy", start="2025-07-02T03:30", end="2025-07-02", period="hour")

    assert night["verdict"] == "In 20h 30m from 2025-07-02 03:30: Electricity used: 35.5 kWh."
    first, second = night["periods"]["items"][:2]
    assert [(row["amounts"]["used kWh"], row["partial"]) for row in (first, second)] == [
        (0.5, True),
        (1, False),
    ]


@pytest.fixture
async def dashboard(recorder_mock, hass):
    assert await async_setup_component(hass, "energy", {})
    start = "2025-07-01T00:00"
    hourly = {"in": 1, "out": 0.25, "solar": 0.5, "drain": 0.125, "charge": 0.25}
    for name, each in (hourly | {"kitchen": 0.5, "oven": 0.25}).items():
        await import_hours(hass, f"meter:{name}", start, meter(72, each))
    await import_hours(hass, "sensor.car", start, meter(72, 375), "Wh")
    await import_hours(hass, "meter:cost", start, meter(72, 0.3), "EUR", None)
    await import_hours(hass, "meter:refund", start, meter(72, 0.05), "EUR", None)
    await import_hours(hass, "meter:gas", start, meter(72, 0.1), "m³", "volume")
    unpriced = {"entity_energy_price": None, "number_energy_price": None}
    grid = {
        "type": "grid",
        "stat_energy_from": "meter:in",
        "stat_energy_to": "meter:out",
        "stat_cost": "meter:cost",
        "stat_compensation": "meter:refund",
        "entity_energy_price_export": None,
        "number_energy_price_export": None,
    }
    settings = {
        "energy_sources": [
            grid | unpriced,
            {"type": "solar", "stat_energy_from": "meter:solar"},
            {
                "type": "battery",
                "stat_energy_from": "meter:drain",
                "stat_energy_to": "meter:charge",
            },
            {"type": "gas", "stat_energy_from": "meter:gas", "stat_cost": None} | unpriced,
        ],
        "device_consumption": [
            {"stat_consumption": "meter:oven", "included_in_stat": "meter:kitchen"},
            {"stat_consumption": "sensor.car"},
            {"stat_consumption": "meter:kitchen", "name": "Kitchen circuit"},
        ],
    }
    await (await async_get_manager(hass)).async_update(settings)


async def test_energy_adds_up_as_the_dashboard_does(dashboard, ask):
    energy = await ask.json("get_energy", **JULY_2)

    assert energy["electricity_used_kwh"] == 24 * (1 - 0.25 + 0.5 + 0.125 - 0.25)
    assert energy["net_cost"] == pytest.approx(24 * (0.3 - 0.05))
    consumers = [(row["statistic_id"], row["amount"]) for row in energy["top_consumers"]["items"]]
    assert consumers == [("meter:kitchen", 12), ("sensor.car", 9), ("meter:oven", 6)]
    assert energy["not_on_device_meters_kwh"] == 27 - 12 - 9
    assert (energy["sources"][-1]["amount"], energy["sources"][-1]["unit"]) == (2.4, "m³")
    assert "No cost is tracked for meter:gas." in energy["notes"]
    assert energy["faults"] == [{"statistic_id": "sensor.car", "fault": "entity not defined"}]


async def test_energy_from_meters_that_stopped_is_in_part(dashboard, ask):
    assert "in part" not in await ask("get_energy", **JULY_2)
    assert (await ask("get_energy", start="2025-07-02", end="2025-07-06")).startswith(
        "Read in part"
    )


async def test_energy_without_statistics_is_not_zero(dashboard, ask):
    energy = await ask.json("get_energy", start="2025-09-01", end="2025-09-01")

    assert not {"electricity_used_kwh", "net_cost"} & energy.keys()
    assert "No statistics in this window" in energy["notes"][0]


async def test_energy_has_no_totals_only_when_a_source_is_hidden(dashboard, ask, build):
    build.entity("sensor.car", "Car", "5", labels={build.label("Private")})

    text = await ask.as_caller(hidden_labels=["private"])("get_energy", **JULY_2)
    assert "car" not in text.lower()
    assert "electricity_used_kwh: 27" in text

    build.entity("sensor.roof", "Roof", "5", labels={"private"})
    await set_up_dashboard(ask.runtime.hass, "meter:in", solar="sensor.roof")
    text = await ask.as_caller(hidden_labels=["private"])("get_energy", **JULY_2)
    assert "electricity_used" not in text
    assert "No totals" in text


async def test_energy_that_is_absent_or_empty_says_which(recorder_mock, hass, ask):
    assert "needs the energy integration" in await ask.error("get_energy")
    assert await async_setup_component(hass, "energy", {})
    assert "no meters set up" in await ask("get_energy")
