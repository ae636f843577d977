"""The replay must agree with Home Assistant's real automation engine.

Random automations run live under a frozen clock while the real recorder listens. The replay then
gets only the recorder's database, and must name the same runs, to the second.
"""

import asyncio
from collections import defaultdict
from datetime import datetime, timedelta
from functools import partial

import pytest
from homeassistant.core import callback
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.components.recorder.common import (
    async_wait_recording_done,
)

from custom_components.ha_mcp_readonly.automation.replay import limits
from custom_components.ha_mcp_readonly.base.times import Window
from custom_components.ha_mcp_readonly.features.replay.binding import async_bind
from custom_components.ha_mcp_readonly.features.replay.recorded import Replayer
from custom_components.ha_mcp_readonly.home.history.uptime import async_uptime
from tests.automation.replay.cases import LENGTH, NUMBERS, Cases
from tests.automation.replay.clock import run_until

CASES_PER_SEED = 180
# In the test home's time zone: over a sunset, over a sunrise, and over the hour that repeats.
STARTS = {1: "2027-01-05T00:15Z", 2: "2027-06-20T12:00Z", 3: "2027-11-07T08:15Z"}


@pytest.fixture
def start(freezer, seed):
    start = datetime.fromisoformat(STARTS[seed])
    freezer.move_to(start - timedelta(seconds=0.5))
    return start


@pytest.fixture
def expected_lingering_timers():
    """The sun integration keeps its timers for good."""
    return True


def write(hass, entity_id, state):
    if state is None:
        hass.states.async_remove(entity_id)
    else:
        hass.states.async_set(entity_id, *state)


async def run_live(hass, freezer, cases, configs):
    """Return, for each automation, the second and the trigger of each of its runs."""
    runs = defaultdict(list)

    @callback
    def note(event):
        runs[event.data["case"]].append((int(event.time_fired_timestamp), str(event.data["by"])))

    hass.bus.async_listen("ran", note)
    first, changes = cases.history()
    for entity_id in NUMBERS:
        er.async_get(hass).async_get_or_create(
            "sensor",
            "test",
            entity_id,
            suggested_object_id=entity_id[7:],
            original_device_class="temperature",
        )
    assert await async_setup_component(hass, "sun", {})
    for zone in ("home", "work"):
        hass.states.async_set(f"zone.{zone}", "0", {"friendly_name": zone})
    for entity_id, state in first.items():
        write(hass, entity_id, state)
    freezer.move_to(cases.start + timedelta(seconds=1))
    automations = [
        {
            **config,
            "mode": "parallel",
            "actions": {"event": "ran", "event_data": {"case": case, "by": "{{ trigger.idx }}"}},
        }
        for case, config in enumerate(configs)
    ]
    assert await async_setup_component(hass, "automation", {"automation": automations})
    await hass.async_block_till_done()
    assert {state.state for state in hass.states.async_all("automation")} == {"on"}
    steps = [(at, partial(write, hass, entity_id, state)) for at, entity_id, state in changes]
    steps += [(at, partial(hass.bus.async_fire, *event)) for at, event in cases.events()]
    for at, step in sorted(steps, key=lambda each: each[0]):
        await run_until(hass, freezer, at)
        step()
        await asyncio.sleep(0)
    await run_until(hass, freezer, cases.start + LENGTH - timedelta(seconds=1))
    await hass.services.async_call("automation", "turn_off", {"entity_id": "all"}, blocking=True)
    return runs


async def disagreements(home, window, configs, runs):
    uptime = await async_uptime(home, window)
    replayer, wrong = Replayer(home, window), []
    for case, config in enumerate(configs):
        replay = await replayer.async_replay(await async_bind(home, config), uptime)
        undecided = [each.why for each in replay.undecided]
        undecided += [each.blocker.found for each in replay.attempts if each.is_undecided]
        replayed = sorted(
            (int(at), each.firing.trigger.position)
            for each in replay.attempts
            if each.runs
            for at in (*each.earlier, each.firing.at.timestamp())
        )
        if undecided or replayed != sorted(runs[case]):
            differing = sorted(set(replayed) ^ set(runs[case]))[:3]
            wrong.append((config, undecided[:1], len(replayed), len(runs[case]), differing))
    return "\n".join(map(str, wrong[:5]))


@pytest.fixture
def recorder_config():
    # The runs are what the replay must work out, and are most of what there is to write.
    events = ["ran", "automation_triggered"]
    return {"commit_interval": 5, "exclude": {"domains": ["automation"], "event_types": events}}


@pytest.mark.parametrize("seed", STARTS)
async def test_replay_names_the_same_runs(
    start, recorder_mock, hass, freezer, open_home, seed, monkeypatch
):
    cases = Cases(seed, start)
    configs = [cases.automation() for _ in range(CASES_PER_SEED)]
    runs = await run_live(hass, freezer, cases, configs)
    await async_wait_recording_done(hass)

    home, window = await open_home(), Window(start + timedelta(seconds=1), dt_util.utcnow())
    assert not await disagreements(home, window, configs, runs)
    # As if every entity were busy: triggers go over columns, and firings that fare alike are one.
    monkeypatch.setattr(limits, "BUSY_ROWS", 0)
    monkeypatch.setattr(limits, "LATEST", 1)
    monkeypatch.setattr(limits, "NEAR_MISSES", 2)
    assert not await disagreements(home, window, configs[: CASES_PER_SEED // 2], runs)
    assert sum(map(bool, runs.values())) > CASES_PER_SEED / 2
