"""A small home on Home Assistant's real automation engine and recorder, under a frozen clock."""

import asyncio
import logging
from datetime import timedelta

import pytest
from homeassistant.core import Context
from homeassistant.exceptions import HomeAssistantError
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from homeassistant.util.yaml import dump

from tests.automation.replay.clock import run_until
from tests.tools.explain.parts import porch

FIRST_STATES = {
    "binary_sensor.motion": "off",
    "input_boolean.guest_mode": "off",
    "light.porch": "off",
    "sensor.temp": "12",
    "sensor.washer": "Idle",
}


class Stage:
    """It is 21:00 local time when the automations are loaded."""

    def __init__(self, hass, freezer, ask, config_dir):
        self.hass, self.freezer, self.ask, self.config_dir = hass, freezer, ask, config_dir

    async def load(self, *automations, **config):
        """Load automations from a real file. One without a name is `Porch light`."""
        config = self._write(automations, config)
        await self.until("21:00")
        for domain in config:
            assert await async_setup_component(self.hass, domain, config)
        await self.hass.async_block_till_done()

    async def edit(self, clock, *automations):
        await self.until(clock)
        self._write(automations, {})
        await self.hass.services.async_call("automation", "reload", blocking=True)
        await self.settle()

    def _write(self, automations, config):
        named = [{"id": "porch", "alias": "Porch light", **each} for each in automations]
        named = [{key: value for key, value in each.items() if value is not None} for each in named]
        config = {**config, "automation": named}
        (self.config_dir / "configuration.yaml").write_text(dump(config))
        return config

    async def until(self, clock):
        at = dt_util.parse_time(clock)
        local = dt_util.now().replace(
            hour=at.hour, minute=at.minute, second=at.second, microsecond=0
        )
        await run_until(self.hass, self.freezer, dt_util.as_utc(local))

    async def set(self, clock, entity_id, state, **attributes):
        await self.until(clock)
        self.hass.states.async_set(entity_id, state, attributes)
        await self.settle()

    async def call(self, clock, action, user=None, **data):
        await self.until(clock)
        context = Context(user_id=user.id if user else None)
        await self.hass.services.async_call(*action.split("."), data, context=context)
        await self.settle()

    async def fire(self, clock, event_type, **data):
        await self.until(clock)
        self.hass.bus.async_fire(event_type, data)
        await self.settle()

    async def backtest(self, draft=None, **arguments):
        return await self.ask("backtest_automation", yaml=draft and dump(draft), **arguments)

    async def settle(self):
        await run_until(self.hass, self.freezer, dt_util.utcnow() + timedelta(seconds=0.1))

    async def diagnose(self, name="Porch light", **arguments):
        return await self.ask("diagnose_automation", automation=name, **arguments)

    async def missed_causes(self, automations, entities):
        """Return each first line that lacks its cause, by what was diagnosed."""
        missed = {}
        for name, (_, cause) in automations.items():
            text = await self.diagnose(f"automation.{name}")
            if cause not in (first := text.partition("\n")[0]):
                missed[name] = first
        for entity_id, cause in entities.items():
            text = await self.ask("diagnose_entity", entity_id=entity_id)
            if cause not in (first := text.partition("\n")[0]):
                missed[entity_id] = first
        return missed


def add_lights(hass, freezer):
    async def switch(call):
        # A frozen clock would give a cause and its effect the same time.
        freezer.tick(0.002)
        await asyncio.sleep(0)
        state = "on" if call.service == "turn_on" else "off"
        attributes = {key: value for key, value in call.data.items() if key != "entity_id"}
        for entity_id in call.data["entity_id"]:
            if hass.states.get(entity_id) and not hass.states.is_state(entity_id, "unavailable"):
                hass.states.async_set(entity_id, state, attributes, context=call.context)
        freezer.tick(0.002)

    async def fail(_call):
        raise HomeAssistantError("Bulb did not answer")

    hass.services.async_register("light", "turn_on", switch)
    hass.services.async_register("light", "turn_off", switch)
    hass.services.async_register("light", "flash", fail)


@pytest.fixture
def evening(freezer):
    # The test plugin has every SQL statement logged, from the recorder's thread too.
    logging.getLogger("sqlalchemy.engine").setLevel(logging.WARNING)
    freezer.move_to("2027-01-05T20:00:00-08:00")


@pytest.fixture
async def stage(evening, recorder_mock, hass, freezer, ask, config_dir):
    assert await async_setup_component(hass, "system_log", {})
    add_lights(hass, freezer)
    for entity_id, state in FIRST_STATES.items():
        hass.states.async_set(entity_id, state)
    yield Stage(hass, freezer, ask, config_dir)
    if hass.services.has_service("automation", "turn_off"):
        await hass.services.async_call(
            "automation", "turn_off", {"entity_id": "all"}, blocking=True
        )


@pytest.fixture
async def evening_of_motion(stage):
    """Motion for 1, 10 and 1 minutes. Guests arrive before the last."""
    await stage.load(porch())
    for clock, state in zip(["21:04", "21:05", "21:10", "21:20"], ["on", "off"] * 2, strict=True):
        await stage.set(clock, "binary_sensor.motion", state)
    await stage.set("21:25", "input_boolean.guest_mode", "on")
    await stage.set("21:30", "binary_sensor.motion", "on")
    await stage.set("21:31", "binary_sensor.motion", "off")
    await stage.until("22:00")
    return stage
