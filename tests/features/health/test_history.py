"""The checks that read the recorder."""

from datetime import timedelta

import pytest
from homeassistant.components.energy.data import async_get_manager
from homeassistant.components.recorder import get_instance
from homeassistant.components.recorder.db_schema import RecorderRuns
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.recorder import session_scope
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.components.recorder.common import (
    async_wait_recording_done,
    do_adhoc_statistics,
    get_start_time,
)

from custom_components.ha_mcp_readonly.features.health.checks import noisy_entities, stale_sensors
from custom_components.ha_mcp_readonly.features.health.diagnosis import async_diagnose
from custom_components.ha_mcp_readonly.home.history import limits
from tests.tools.config.homes import load

DOWN = "unavailable"
HOUR, DAY = 60, 24 * 60
KWH = {"device_class": "energy", "state_class": "total_increasing", "unit_of_measurement": "kWh"}


@pytest.fixture(autouse=True)
def _recorded(recorder_mock):
    """The recorder must be there before anything else asks for `hass`."""


@pytest.fixture
def past(hass):
    """`await past(entity_id, [(minutes ago, state), ...])` writes through the real recorder."""

    async def write(entity_id, rows, attributes=None):
        now = dt_util.utcnow().timestamp()
        for minutes, state in rows:
            hass.states.async_set(entity_id, str(state), attributes, timestamp=now - minutes * 60)
        await async_wait_recording_done(hass)

    return write


@pytest.fixture
def device(hass, build):
    """Register a device's entities without a state, so that `past` writes their first."""

    def add(name, *entity_ids):
        device_id = build.device(name)
        for entity_id in entity_ids:
            domain, key = entity_id.split(".")
            er.async_get(hass).async_get_or_create(
                domain,
                "acme",
                key,
                suggested_object_id=key,
                config_entry=build.entry,
                device_id=device_id,
            )

    return add


def readings(last, every=10, count=20, base=20):
    return [(last + every * step, base + step % 2 / 2) for step in reversed(range(count))]


async def test_a_sensor_that_breaks_its_rhythm_is_stale(device, past, examine):
    device("Cellar", "sensor.cellar_t", "sensor.cellar_h")
    await past("sensor.cellar_t", readings(last=5 * HOUR))
    await past("sensor.cellar_h", readings(last=5 * HOUR))
    assert await examine("stale_sensors") == [
        "warning | Cellar seems to have stopped reporting."
        " | sensor.cellar_h, sensor.cellar_t: longest pause seen before, 10m."
    ]


async def test_slow_steady_and_resting_sensors_are_not_stale(hass, device, past, examine):
    await past("sensor.slow", readings(last=5 * HOUR, every=2 * HOUR))
    await past("sensor.new", readings(last=5 * HOUR, count=5))
    await past("sensor.washer", [*readings(last=5 * HOUR, base=900), (5 * HOUR - 1, 0.4)])
    await past("sensor.meter", readings(last=5 * HOUR), KWH)
    await past("sensor.steady", readings(last=5 * HOUR))
    hass.states.async_set("sensor.steady", "20.0")
    device("Multi", "sensor.multi", "binary_sensor.multi")
    hass.states.async_set("binary_sensor.multi", "on")
    await past("sensor.multi", readings(last=5 * HOUR))
    assert await examine("stale_sensors") == []


async def test_a_silence_is_judged_by_the_whole_past_or_else_doubted(past, examine, monkeypatch):
    monkeypatch.setattr(stale_sensors, "_ROWS_EACH", 20)
    lately = readings(last=2 * HOUR, every=2, count=30)
    await past("sensor.dead", readings(last=2 * HOUR, every=2, count=60))
    await past("sensor.plug", [(3 * HOUR + 2, 2000), *lately])
    await past("sensor.paused_once", [(3 * HOUR + 35, 21), *lately])

    assert [each.split()[2] for each in await examine("stale_sensors")] == ["dead"]

    monkeypatch.setattr(limits, "STATE_ROWS", 120)
    [doubt] = await examine("stale_sensors")
    assert "1 busy sensor fell silent, which may be a usual rest. | sensor.dead:" in doubt


@pytest.mark.parametrize(("stopped", "findings"), [(2, 1), (5 * HOUR - 5, 0)])
async def test_a_restart_neither_hides_a_silence_nor_makes_one(
    hass, past, examine, stopped, findings
):
    now = dt_util.utcnow()
    await past("sensor.cellar", [*readings(last=5 * HOUR), (0.02, "unknown"), (0.01, 20.0)])
    with session_scope(hass=hass) as session:
        end = now - timedelta(minutes=stopped)
        session.add(RecorderRuns(start=now - timedelta(days=2), end=end, created=now))
    assert len(await examine("stale_sensors")) == findings


def drop_outs(count, every):
    return [
        (1 + every * step + offset, state)
        for step in reversed(range(count))
        for offset, state in ((1, "on"), (0.5, DOWN), (0, "on"))
    ]


async def test_drop_outs_are_grouped_by_what_the_devices_share(device, past, examine):
    for number in range(3):
        device(f"Bulb {number}", f"light.bulb_{number}")
    await past("light.bulb_0", drop_outs(6, every=5))
    assert await examine("flapping") == [
        "warning | Bulb 0 keeps dropping out. | Unavailable 6 times within a day: light.bulb_0."
    ]
    await past("light.bulb_1", drop_outs(12, every=HOUR))
    await past("light.bulb_2", drop_outs(12, every=HOUR + 29))
    [finding] = await examine("flapping")
    assert finding.startswith("warning | 3 devices of acme (Acme hub) keep dropping out.")


async def test_only_a_switch_that_chatters_is_flapping(past, examine):
    chatter = [(10 - step / 10, "on" if step % 2 else "off") for step in range(30)]
    await past("binary_sensor.motion", chatter, {"device_class": "motion"})
    await past("sensor.power", readings(last=1, every=0.05, count=40))
    await past("light.seldom", drop_outs(6, every=2 * HOUR))
    assert await examine("flapping") == []
    await past("switch.relay", chatter)
    assert await examine("flapping") == [
        "warning | switch.relay went back and forth 28 times in 2m 42s."
    ]


def pulses(last):
    return [
        (last + DAY / 4 * step - offset, state)
        for step in reversed(range(1, 7))
        for offset, state in ((0, "on"), (10, "off"))
    ]


async def test_helpers_that_break_their_habit_are_stuck_across_restarts(past, examine):
    await past("input_boolean.busy", [*pulses(DAY), (DAY, "on"), (3, DOWN), (2, "on")])
    await past("timer.tea", [(3 * DAY, "active"), (2 * DAY, "paused")])
    await past("counter.steps", [(4 * DAY + HOUR * (9 - step), step) for step in range(9)])
    assert await examine("stuck_helpers", info=True) == [
        "warning | input_boolean.busy seems stuck at on."
        " | Before, it never stayed longer than 10m.",
        "warning | timer.tea seems stuck at paused.",
        "info | counter.steps seems stuck at 8. | Before, it never stayed longer than 1h.",
    ]


async def test_helpers_at_rest_or_without_a_habit_are_not_stuck(past, examine):
    await past("input_boolean.holiday", [(9 * DAY, "off"), (8 * DAY, "on")])
    await past("input_boolean.alarm", pulses(5 * DAY))
    await past("timer.tea", [(9 * DAY, "idle")])
    await past("counter.resets", [(9 * DAY, 1), (8 * DAY, 2)])
    assert await examine("stuck_helpers", info=True) == []


async def test_an_outage_is_dated_from_before_the_restart(hass, past, open_home):
    await past("light.porch", [(DAY, "on"), (5 * HOUR, DOWN)])
    hass.states.async_set("light.porch", DOWN, force_update=True)
    [finding] = (await async_diagnose(await open_home(), ["unavailable_devices"])).findings
    assert round((dt_util.utcnow() - finding.since) / timedelta(hours=1)) == 5


async def test_a_busy_entity_is_information_until_it_floods(past, examine, monkeypatch):
    await past("sensor.calm", readings(last=1, count=30))
    await past("sensor.power", readings(last=1, every=1, count=120))
    assert await examine("noisy_entities", info=True) == [
        "info | sensor.power wrote 120 rows, 80% of the last day's. | 119 changed its state."
    ]
    # A real flood is 172,800 rows, which would take minutes to write.
    monkeypatch.setattr(noisy_entities, "FLOOD_ROWS_A_SECOND", 0.001)
    assert (await examine("noisy_entities"))[0].startswith("warning | sensor.power")


async def test_attributes_are_a_fault_when_the_recorder_drops_them(hass, examine):
    hass.states.async_set("sensor.many", "1", {f"key_{number}": number for number in range(50)})
    hass.states.async_set("sensor.huge", "1", {"text": "x" * 20_000})
    spared = {"unrecorded_attributes": frozenset({"text"})}
    hass.states.async_set("sensor.spared", "1", {"text": "x" * 18_000}, state_info=spared)
    assert await examine("large_attributes", info=True) == [
        "warning | sensor.huge has 20.0 kB of attributes. | That is more than the recorder stores.",
        "info | sensor.spared has 18.0 kB of attributes.",
    ]


async def test_busy_automations_are_counted(hass, examine):
    await load(
        hass,
        """
        automation:
          - {alias: Often, triggers: {trigger: event, event_type: often}, actions: []}
          - {alias: Seldom, triggers: {trigger: event, event_type: seldom}, actions: []}
        """,
    )
    for event in ["often"] * 12 + ["seldom"] * 2:
        hass.bus.async_fire(event)
        await hass.async_block_till_done()
    await async_wait_recording_done(hass)
    assert await examine("busy_automations", info=True) == [
        "info | automation.often ran 12 times in the last day."
    ]


async def test_statistics_stop_when_a_unit_changes(hass, examine):
    assert await async_setup_component(hass, "sensor", {})
    hass.states.async_set("sensor.meter", "5", KWH)
    await async_wait_recording_done(hass)
    do_adhoc_statistics(hass, start=get_start_time(dt_util.utcnow()))
    await async_wait_recording_done(hass)
    hass.states.async_set("sensor.meter", "5000", {**KWH, "unit_of_measurement": "Wh"})
    assert await examine("statistics") == []
    hass.states.async_set("sensor.meter", "5", {**KWH, "unit_of_measurement": "L"})
    assert await examine("statistics") == [
        "warning | 1 statistic not compiled: units changed."
        " | sensor.meter (metadata_unit=kWh, state_unit=L)"
    ]


async def test_the_energy_dashboard_needs_meters_in_units_of_energy(hass, examine):
    assert await async_setup_component(hass, "energy", {})
    assert await examine("energy", info=True) == ["info | The Energy dashboard is not set up."]
    hass.states.async_set("sensor.meter", "5", KWH)
    await async_wait_recording_done(hass)
    do_adhoc_statistics(hass, start=get_start_time(dt_util.utcnow()))
    await async_wait_recording_done(hass)
    manager = await async_get_manager(hass)
    await manager.async_update({"device_consumption": [{"stat_consumption": "sensor.meter"}]})
    assert await examine("energy") == []
    hass.states.async_set("sensor.meter", "5", {**KWH, "unit_of_measurement": "W"})
    assert await examine("energy") == [
        "warning | Energy dashboard: entity unexpected unit energy. | sensor.meter (W)"
    ]


async def test_a_recorder_that_gave_up_is_critical(hass, examine):
    await async_wait_recording_done(hass)
    assert await examine("system") == []
    get_instance(hass)._async_stop_queue_watcher_and_event_listener()
    assert await examine("system") == [
        "critical | The recorder has stopped: no history is being written."
    ]
