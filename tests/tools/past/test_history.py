"""get_history on the real recorder."""

import re
from datetime import timedelta

import pytest
from homeassistant.setup import async_setup_component

from tests.past import ago, at, import_hours, record, record_runs
from tests.tools.config.homes import load

DAY = {"start": "2025-07-01T08:00", "end": "2025-07-01T18:00"}
CELSIUS = {"unit_of_measurement": "°C", "state_class": "measurement"}


def on_the_day(*states):
    return [(f"2025-07-01T{time}", *rest) for time, *rest in states]


async def history(ask, entity_id, **arguments):
    return (await ask.json("get_history", entity_id=entity_id, **arguments))["entities"][0]


async def test_numbers_are_weighed_by_time_and_outages_left_out(recorder_mock, hass, ask):
    states = on_the_day(
        ("07:00", "10"), ("09:00", "30"), ("10:00", "unavailable"), ("12:00", "20"), ("19:00", "99")
    )
    await record(hass, "sensor.attic", states, CELSIUS)

    attic = await history(ask, "sensor.attic", **DAY)

    assert attic["figures"] == {
        "mean": (10 * 1 + 30 * 1 + 20 * 6) / 8,
        "median": 20,
        "min": 10,
        "min_at": "2025-07-01T08:00:00+02:00",
        "max": 30,
        "max_at": "2025-07-01T09:00:00+02:00",
        "last": 20,
        "unit": "°C",
    }
    assert attic["notes"] == ["Unavailable for 2h from 2025-07-01T10:00:00+02:00."]


async def test_a_time_without_an_offset_is_local(recorder_mock, hass, ask):
    await hass.config.async_set_time_zone("Asia/Kolkata")
    states = [("2025-01-05T10:00Z", "off"), ("2025-01-05T20:00Z", "on")]
    await record(hass, "light.hall", states)

    text = await ask("get_history", entity_id="light.hall", start="2025-01-06", end="2025-01-06")

    assert "2025-01-06T00:00:00+05:30 to 2025-01-07T00:00:00+05:30" in text
    assert "2025-01-06T01:30:00+05:30 | on" in text


@pytest.mark.parametrize(("day", "hours"), [("2025-03-30", 23), ("2025-10-26", 25)])
async def test_a_day_on_which_clocks_change_has_its_true_length(
    recorder_mock, hass, ask, day, hours
):
    await record(hass, "light.hall", [("2025-01-01T00:00", "on"), (f"{day}T12:00", "off")])

    hall = await history(ask, "light.hall", start=day, end=day)

    shares = {share["state"]: share["duration"] for share in hall["time_in_state"]["items"]}
    assert shares == {"on": (hours - 12) * 3600, "off": 12 * 3600}


async def test_a_change_of_attributes_alone_is_no_change(recorder_mock, hass, ask):
    states = on_the_day(
        ("07:00", "idle"), ("09:00", "off"), ("10:00", "on"), ("11:00", "on", {"speed": 2})
    )
    await record(hass, "fan.loft", states)

    loft = await history(ask, "fan.loft", **DAY)

    assert loft["latest_changes"]["items"] == [
        {"at": "2025-07-01T10:00:00+02:00", "state": "on", "lasted_at_least": 8 * 3600},
        {"at": "2025-07-01T09:00:00+02:00", "state": "off", "lasted": 3600},
    ]
    paged = await history(ask, "fan.loft", limit=1, offset=1, **DAY)
    assert [change["state"] for change in paged["latest_changes"]["items"]] == ["off"]


@pytest.mark.parametrize("recorder_config", [{"exclude": {"entities": ["light.private"]}}])
async def test_quiet_unrecorded_and_missing_are_three_answers(recorder_mock, hass, ask):
    for entity_id in ("light.quiet", "light.private"):
        await record(hass, entity_id, [(ago(days=3), "off")])

    assert "No change of state in this window: it was off." in await ask(
        "get_history", entity_id="light.quiet"
    )
    unrecorded = await ask("get_history", entity_id="light.private")
    assert "Not recorded" in unrecorded
    assert "No change" not in unrecorded
    assert "No entity matches" in await ask.error("get_history", entity_id="light.nowhere")


async def test_bad_requests_are_refused_with_advice(recorder_mock, hass, ask):
    await record(hass, "light.hall", [(ago(days=1), "on")])

    backwards = await ask.error("get_history", entity_id="light.hall", start="1h", end="2h")
    too_many = await ask.error("get_history", entity_id=[f"light.l{n}" for n in range(21)])

    assert "must be before end" in backwards
    assert "at most 20" in too_many
    assert "entity_id: required" in await ask.error("get_history")


async def test_without_the_recorder_it_says_so(hass, ask):
    hass.states.async_set("light.hall", "on")
    assert "needs the recorder" in await ask.error("get_history", entity_id="light.hall")


@pytest.mark.parametrize("recorder_config", [{"commit_interval": 30}])
async def test_changes_not_yet_committed_are_in_the_answer(recorder_mock, hass, ask):
    await record(hass, "light.hall", [(ago(days=2), "off")])
    for state in ("on", "off", "on"):
        hass.states.async_set("light.hall", state)

    hall = await history(ask, "light.hall")

    assert [change["state"] for change in hall["latest_changes"]["items"]] == ["on", "off", "on"]


async def test_a_long_series_is_means_and_its_spikes_are_in_the_figures(recorder_mock, hass, ask):
    start = at("2025-07-01T08:00")
    values = [20 + minute % 7 / 10 for minute in range(288)]
    values[101], values[202] = 85.5, -3.5
    states = [(start + timedelta(minutes=2 * n), str(value)) for n, value in enumerate(values)]
    await record(hass, "sensor.attic", states, CELSIUS)

    text = await ask("get_history", entity_id="sensor.attic", **DAY)
    series = (await history(ask, "sensor.attic", **DAY))["series"]["items"]

    assert "max=85.5 | max_at=2025-07-01T11:22:00+02:00" in text
    assert "min=-3.5 | min_at=2025-07-01T14:44:00+02:00" in text
    assert series[3] == {
        "at": "2025-07-01T11:00:00+02:00",
        "value": pytest.approx(sum(values[90:120]) / 30, abs=0.001),
    }
    assert "of 288 shown" in text
    assert len(text) < 1000


@pytest.mark.parametrize(("seconds", "called_out"), [(5, True), (60, False)])
async def test_flapping_is_called_out(recorder_mock, hass, ask, seconds, called_out):
    start = at("2025-07-01T09:00")
    states = [(start + timedelta(seconds=seconds * n), ("on", "off")[n % 2]) for n in range(30)]
    await record(hass, "binary_sensor.door", states)

    text = await ask("get_history", entity_id="binary_sensor.door", **DAY)

    assert ("Flapping" in text) is called_out


async def test_statistics_stand_in_for_purged_states(recorder_mock, hass, ask):
    hours = [{"mean": 10, "min": 4, "max": 12}, None, {"mean": 16, "min": 15, "max": 40}]
    # The last hour overlaps the states, which are more exact.
    hours += [{"mean": 99, "min": -99, "max": 99}]
    await import_hours(hass, "sensor.attic", "2025-07-01T08:00", hours, "°C", "temperature")
    await record(hass, "sensor.attic", on_the_day(("11:00", "20")), CELSIUS)

    attic = await history(ask, "sensor.attic", **DAY)

    figures = attic["figures"]
    assert figures["mean"] == pytest.approx((10 + 16 + 20 * 7) / 9, abs=0.001)
    assert (figures["min"], figures["min_at"]) == (4, "2025-07-01T08:00:00+02:00")
    assert (figures["max"], figures["max_at"]) == (40, "2025-07-01T10:00:00+02:00")
    assert "begin at 2025-07-01T11:00:00+02:00 (the recorder keeps 10 days)" in attic["notes"][0]
    assert "Hourly statistics stand in" in attic["notes"][0]


async def test_a_window_before_any_record_is_not_called_quiet(recorder_mock, hass, ask):
    await record(hass, "light.hall", [(ago(hours=1), "on")])

    text = await ask("get_history", entity_id="light.hall", **DAY)

    assert "No states are recorded for this window (the recorder keeps 10 days)." in text


async def test_an_attribute_has_a_history_of_its_own(recorder_mock, hass, ask):
    states = on_the_day(
        ("07:00", "heat", {"current_temperature": 18}),
        ("13:00", "heat", {"current_temperature": 22}),
        ("14:00", "off", {"current_temperature": 22}),
    )
    await record(hass, "climate.hall", states)

    hall = await history(ask, "climate.hall", attribute="Current temperature", **DAY)
    wrong = await history(ask, "climate.hall", attribute="humidity", **DAY)

    assert (hall["figures"]["mean"], hall["series"]["total"]) == (20, 2)
    assert wrong["notes"] == ["It had no attribute humidity. It now has: current_temperature."]


async def test_an_attribute_that_is_never_recorded_says_so(recorder_mock, hass, ask):
    assert await async_setup_component(
        hass, "input_number", {"input_number": {"a": {"min": 0, "max": 9}}}
    )

    text = await ask("get_history", entity_id="input_number.a", attribute="max")

    assert "Not recorded: Home Assistant keeps no max." in text


async def test_old_passwords_and_tokens_stay_masked(recorder_mock, hass, ask):
    config = {"input_text": {"gate": {"mode": "password"}}}
    assert await async_setup_component(hass, "input_text", config)
    for value in ("1357", "tulip", "2468"):
        data = {"entity_id": "input_text.gate", "value": value}
        await hass.services.async_call("input_text", "set_value", data, blocking=True)
    pictures = [(ago(hours=n), "idle", {"link": f"/x?token=CANARY{n}abcdef"}) for n in (3, 2, 1)]
    await record(hass, "sensor.doorbell", pictures)

    gate = await history(ask, "input_text.gate")
    links = await ask("get_history", entity_id="sensor.doorbell", attribute="link")

    assert {change["state"] for change in gate["latest_changes"]["items"]} == {"[redacted]"}
    assert "figures" not in gate
    assert "/x?token=" in links
    assert "CANARY" not in links


async def test_a_hidden_entity_is_as_good_as_missing(recorder_mock, hass, ask, build):
    build.entity("light.safe", "Safe", labels={build.label("Private")})
    await record(hass, "group.all", [(ago(hours=1), "on", {"members": ["light.safe", "light.a"]})])
    limited = ask.as_caller(hidden_labels=["private"])

    assert "No entity matches" in await limited.error("get_history", entity_id="light.safe")
    members = await limited("get_history", entity_id="group.all", attribute="members")
    assert "light.a" in members
    assert "safe" not in members


@pytest.mark.parametrize("crash", [False, True])
async def test_time_in_which_home_assistant_was_down_is_unknown(recorder_mock, hass, ask, crash):
    await record(hass, "light.hall", on_the_day(("07:00", "on")))
    await record(
        hass, "sensor.attic", on_the_day(("07:00", "10"), ("09:00", "99"), ("12:00", "10"))
    )
    first = ("2025-07-01T12:00", "crash") if crash else ("2025-07-01T09:00",)
    await record_runs(hass, ("2025-06-01T00:00", *first), ("2025-07-01T12:00", "2025-08-01T00:00"))

    answer = await ask.json("get_history", entity_id=["light.hall", "sensor.attic"], **DAY)

    hall, attic = answer["entities"]
    assert " for 3h " in answer["notes"][0]
    assert ("crash" in answer["notes"][0]) is crash
    shares = [(s["duration"] / 3600, s["times"]) for s in hall["time_in_state"]["items"]]
    assert shares == [(7, 0), (3, 1)]
    assert attic["figures"]["mean"] == 10


async def test_past_readings_keep_their_unit(recorder_mock, hass, ask):
    def reading(time, value, unit):
        return f"2025-07-01T{time}", value, {"unit_of_measurement": unit}

    await record(hass, "sensor.a", [reading("07:00", "1500", "W"), reading("13:00", "2.5", "kW")])
    await record(hass, "sensor.b", [reading("07:00", "70", "%"), reading("13:00", "3", "V")])

    then = await history(ask, "sensor.a", start="2025-07-01T08:00", end="2025-07-01T12:00")
    across, unrelated = await history(ask, "sensor.a", **DAY), await history(ask, "sensor.b", **DAY)

    assert (then["figures"]["mean"], then["figures"]["unit"]) == (1500, "W")
    assert (across["figures"]["mean"], across["figures"]["unit"]) == (2, "kW")
    assert (unrelated["figures"]["max"], unrelated["figures"]["unit"]) == (3, "V")
    assert all("its unit was" in each["notes"][-1] for each in (across, unrelated))


async def test_a_thermostat_is_more_than_its_state(recorder_mock, hass, ask):
    targets = [21] * 3 + [27] * 3 + [16] * 5
    states = [
        (f"{7 + n:02}:00", "heat", {"temperature": t, "hvac_action": ("idle", "heating")[n % 2]})
        for n, t in enumerate(targets)
    ]
    await record(hass, "climate.hall", on_the_day(*states))

    hall = await history(ask, "climate.hall", **DAY)

    target, action = hall["attributes"]
    assert (target["name"], target["changes"], action["changes"]) == ("temperature", 2, 9)
    assert target["summary"] == (
        "21, then 27 from 2025-07-01T10:00:00+02:00, then 16 from 2025-07-01T13:00:00+02:00"
    )
    assert action["summary"].startswith("heating 5h (4 times), idle 5h (5 times)")
    assert hall["notes"] == ["No change of state in this window: it was heat."]


async def test_a_secret_that_a_template_copied_is_masked_in_its_past(recorder_mock, hass, ask):
    template = "template: [sensor: {name: Slot, state: !secret digits}]"
    await load(hass, {"configuration.yaml": template, "secrets.yaml": "digits: '1234'"})
    await record(hass, "sensor.slot", [(ago(), "5"), (ago(), "1234"), (ago(), "6")])
    await ask("get_changes")

    text = await ask("get_history", entity_id="sensor.slot")

    assert "[redacted]" in text
    assert not re.search(r"(?<![\d.])1234\b", text)


async def test_a_position_and_a_known_code_are_redacted_in_numbers_too(
    recorder_mock, hass, ask, config_dir
):
    (config_dir / "secrets.yaml").write_text("gate: 739104\n")
    await ask("get_changes")  # An administrator's call notices the new file.
    hours = [{"mean": 52.373104, "min": 52.373104, "max": 52.373104}]
    await import_hours(hass, "sensor.car_latitude", "2025-07-01T08:00", hours, "°", None)
    await record(hass, "sensor.car_latitude", on_the_day(("11:00", "52.373104")), CELSIUS)
    await record(hass, "sensor.reader", on_the_day(("09:00", "739104"), ("10:00", "739105")))

    text = await ask("get_history", entity_id=["sensor.car_latitude", "sensor.reader"], **DAY)
    text += await ask("get_statistics", entity_id="sensor.car_latitude", **DAY)

    assert text.count("mean=52.") >= 2
    assert "739105" in text
    assert "52.373" not in text
    assert "739104" not in text
