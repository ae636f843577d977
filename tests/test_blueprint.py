"""The blueprint that refreshes the snapshot, run by the real automation engine."""

import asyncio
import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from pytest_homeassistant_custom_component.common import (
    async_capture_events,
    async_fire_time_changed,
)

from custom_components.ha_mcp_readonly.const import EVENT_CONTEXT_GENERATED
from tests.server.fixtures import *  # noqa: F403
from tests.tools.config.homes import load

CONFIG = """
    script:
    automation:
      use_blueprint:
        path: ha_mcp_readonly/refresh_snapshot.yaml
        input: {daily_at: "04:30:00", profile: compact}
    """


@pytest.fixture
def wait(hass, freezer):
    async def tick(**span):
        # Lets a run reach its delay; async_block_till_done would wait for the delay itself.
        for _ in range(10):
            await asyncio.sleep(0)
        freezer.tick(timedelta(**span))
        async_fire_time_changed(hass)

    return tick


@pytest.fixture
async def snapshots(hass, freezer, entry, config_dir):
    freezer.move_to("2027-01-05T04:00:00-08:00")
    shutil.copytree(Path(__file__).parents[1] / "blueprints", config_dir / "blueprints")
    await load(hass, CONFIG)
    yield async_capture_events(hass, EVENT_CONTEXT_GENERATED)
    await hass.services.async_call("automation", "turn_off", {"entity_id": "all"}, blocking=True)


async def test_it_writes_at_the_time_of_day(hass, snapshots, wait, config_dir):
    await wait(minutes=30)
    await wait(seconds=30)
    await hass.async_block_till_done()
    assert [event.data["profile"] for event in snapshots] == ["compact"]
    assert (config_dir / "ha-ai-context.md").exists()


async def test_several_reloads_cause_one_snapshot(hass, snapshots, wait):
    for domain in ("script", "automation", "script"):
        await hass.services.async_call(domain, "reload", blocking=True)
        await wait(seconds=20)
    assert not snapshots
    await wait(seconds=10)
    await hass.async_block_till_done()
    assert len(snapshots) == 1
