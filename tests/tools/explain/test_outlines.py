"""A backtest that passes over most of a busy sensor's rows says what one that reads all would."""

from datetime import timedelta
from random import Random

import pytest
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.components.recorder.common import (
    async_wait_recording_done,
    do_adhoc_statistics,
)

from custom_components.ha_mcp_readonly.automation.replay import limits
from custom_components.ha_mcp_readonly.base.coverage import IN_PART
from custom_components.ha_mcp_readonly.features.replay import recorded
from custom_components.ha_mcp_readonly.ha.recorder import states as stored
from tests.tools.explain.parts import porch

pytestmark = pytest.mark.parametrize("recorder_config", [{"commit_interval": 10**6}])

PERIODS, SECONDS = 72, 60
WATTS = {"state_class": "measurement", "device_class": "power", "unit_of_measurement": "W"}
BY_AN_ENTITY = {"unrecorded_attributes": frozenset()}
UNUSUAL = ("9500", "9500", "9000", "9200.5", "40", "unavailable", "unknown")


def above(entity_id, **more):
    return {"trigger": "numeric_state", "entity_id": entity_id, "above": 9000, **more}


async def live(stage, monkeypatch, readings):
    """Record six hours of sensors, and have the recorder compile all but one of their periods."""
    hass, began = stage.hass, dt_util.utcnow()
    assert await async_setup_component(hass, "sensor", {})
    for name, own in readings.items():
        for turn, (state, unit) in enumerate(own):
            entity_id, at = f"sensor.{name}", began.timestamp() + turn * SECONDS
            attributes = {**WATTS, "friendly_name": name, "unit_of_measurement": unit}
            hass.states.async_set(entity_id, state, attributes, False, None, BY_AN_ENTITY, at)
    stage.freezer.tick(PERIODS * 300)
    for period in set(range(PERIODS)) - {40}:
        do_adhoc_statistics(hass, start=began + timedelta(minutes=5 * period))
    await async_wait_recording_done(hass)
    monkeypatch.setattr(limits, "BUSY_ROWS", 10)
    monkeypatch.setattr(limits, "NEAR_MISSES", 5)


def usual(random):
    return [(str(round(random.uniform(200, 900), 2)), "W") for _ in range(PERIODS * 300 // SECONDS)]


async def test_outlines_change_no_answer(stage, monkeypatch):
    random = Random(7)
    grid, unsteady = usual(random), usual(random)
    for first in (49, 50, 120, 201, 284):
        for turn in range(first, first + random.randint(1, 5)):
            grid[turn] = (random.choice(UNUSUAL), "W")
    grid[202] = ("9900", "W")
    # Its statistics are in watts, and do not show that the state was below 100.
    unsteady[152] = ("0.5", "kW")
    await live(stage, monkeypatch, {"grid": grid, "unsteady": unsteady})
    hourly = {"trigger": "time_pattern", "minutes": 17}
    high = {"condition": "numeric_state", "entity_id": "sensor.grid", "above": 550}
    tell = {"action": "light.turn_on", "data": {"effect": "at {{ states('sensor.grid') }}"}}
    tell["target"] = {"entity_id": "light.porch"}
    low = {"trigger": "numeric_state", "below": 100}
    outlined = [
        above("sensor.grid"),
        above("sensor.grid", **{"for": 90}),
        above("sensor.grid", below=9400),
        above("sensor.grid", above=20_000),
        {**low, "entity_id": "sensor.grid"},
        porch(above("sensor.grid"), when=[{**high, "above": 9300}]),
        porch(hourly, when=[high], do=[tell]),
    ]
    whole = [
        {**low, "entity_id": "sensor.unsteady"},
        above("sensor.grid", above=500),
        above("sensor.grid", value_template="{{ state.state | float(0) * 11 }}"),
        above("sensor.grid", above="sensor.unsteady"),
    ]
    rows, read = [], stored.read_states

    def counting(*args, **kwargs):
        found = read(*args, **kwargs)
        rows.extend(len(each.times) for each in found.values())
        return found

    async def ask_all(drafts):
        answers = []
        for draft in drafts:
            rows.clear()
            answers.append((await stage.backtest(draft), max(rows)))
        return answers

    async def nothing(*_):
        pass

    monkeypatch.setattr(stored, "read_states", counting)
    quick = await ask_all(outlined + whole)
    monkeypatch.setattr(recorded, "async_outline_triggers", nothing)
    monkeypatch.setattr(recorded, "async_outline_conditions", nothing)
    slow = await ask_all(outlined + whole)

    assert [text for text, _ in quick] == [text for text, _ in slow]
    assert not any(text.startswith(IN_PART) for text, _ in quick)
    assert [most < len(grid) / 2 for _, most in quick[:6]] == [True] * 6
    assert "never went above 20000: it stayed between" in quick[3][0]
    assert quick[len(outlined)][0].startswith("The draft would have run once")


async def test_templates_that_reckon_and_limits_that_move_are_replayed_whole(stage, monkeypatch):
    random = Random(3)
    grid = [(str(random.choice((-950, 449, 450, 899.6, 900, 901))), "W") for _ in range(150)]
    grid[70] = ("unavailable", "W")
    monkeypatch.setattr(f"{__name__}.PERIODS", 30)
    await live(stage, monkeypatch, {"grid": grid, "solar": random.sample(grid, len(grid))})
    templates = (
        "{{ states('sensor.grid') | float(0) / 1000 > 0.9 }}",
        "{% set p = states('sensor.grid') | float | abs %}{{ 450 < p | round <= 900 }}",
        "{{ has_value('sensor.grid') and 5 - states('sensor.grid') | int * 2 < -1793 }}",
        "{{ states('sensor.grid') | int(0) is odd }}",
    )

    async def firings():
        drafts = [{"trigger": "template", "value_template": each} for each in templates]
        drafts.append(above("sensor.grid", above="sensor.solar", **{"for": 70}))
        answers = [await stage.backtest(each) for each in drafts]
        return [each.partition("## Near misses")[0].strip() for each in answers]

    monkeypatch.setattr(limits, "BUSY_ROWS", 1000)
    one_by_one = await firings()
    for name, value in (("BUSY_ROWS", 10), ("RENDERINGS", 99), ("STEPS", 99), ("LATEST", 90)):
        monkeypatch.setattr(limits, name, value)

    assert await firings() == one_by_one
    assert all(each.startswith("The draft would have run") for each in one_by_one)
