"""A small home with one of everything, and a way to take its snapshot."""

import homeassistant.components.camera  # noqa: F401 - on first import it may log a missing library
import pytest
from homeassistant.const import EntityCategory

from custom_components.ha_mcp_readonly.snapshot.generator import Generator
from custom_components.ha_mcp_readonly.snapshot.request import REQUEST_SCHEMA
from tests.tools.config.homes import load, provide

FILES = {
    "configuration.yaml": """
        automation: !include automations.yaml
        script:
          unlock:
            sequence:
              - action: lock.unlock
                data: {code: !secret door}
        scene:
          - name: Evening
            entities: {light.porch: "on"}
        input_boolean:
          guests: {name: Guests}
        template:
          - sensor:
              - name: Twice
                state: "{{ states('sensor.warmth') | float(0) * 2 }}"
        """,
    "automations.yaml": """
        - id: porch
          alias: Porch light
          triggers:
            - {trigger: state, entity_id: sensor.warmth, to: "0"}
          conditions:
            - {condition: state, entity_id: input_boolean.guests, state: "off"}
          actions:
            - {action: light.turn_on, target: {entity_id: light.porch}}
            - {action: light.turn_on, target: {entity_id: light.gone}}
        """,
    # With these folders there, Home Assistant does not copy its own blueprints in.
    "blueprints/automation/.keep": "",
    "blueprints/script/.keep": "",
    "blueprints/template/.keep": "",
    "secrets.yaml": "door: 739104",
    "esphome/bell.yaml": "wifi:\n  password: tulip-garden",
}


@pytest.fixture
def options():
    return {"snapshot_profile": "agent"}


@pytest.fixture
async def small_home(hass, runtime, build):
    porch = build.area("Porch", floor_id=build.floor("Ground"))
    build.area("Shed")
    lamp = build.device("Lamp", area_id=porch)
    build.entity("light.porch", "Porch lamp", attributes={"brightness": 128}, device_id=lamp)
    build.entity("sensor.rssi", "RSSI", "-60", entity_category=EntityCategory.DIAGNOSTIC)
    build.entity("sensor.warmth", "Warmth", "21.4", {"unit_of_measurement": "°C"})
    provide(hass, "light.turn_on()", "lock.unlock()")
    await load(hass, FILES, also=("system_log", "zone"))


@pytest.fixture
def generate(runtime):
    async def run(**fields):
        generator = runtime.shared(Generator)
        return await generator.async_generate(runtime.caller(None), REQUEST_SCHEMA(fields))

    return run


@pytest.fixture
def markdown(generate, config_dir):
    async def run(**fields):
        await generate(**fields)
        return (config_dir / "ha-ai-context.md").read_text()

    return run
