"""Writes a config folder and has Home Assistant load it, as it does at start-up."""

from pathlib import Path
from textwrap import dedent

from homeassistant.config import async_hass_config_yaml
from homeassistant.helpers.template import async_load_custom_templates
from homeassistant.setup import async_setup_component

LOADED = (
    *("automation", "script", "scene", "group", "template", "lovelace", "person", "timer"),
    *("input_boolean", "input_number", "input_select", "input_text", "schedule", "counter"),
)


def write(hass, files):
    for name, text in files.items():
        path = Path(hass.config.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())


async def load(hass, files, also=()):
    """`files` maps paths to texts, or is the text of configuration.yaml."""
    write(hass, {"configuration.yaml": files} if isinstance(files, str) else files)
    config = await async_hass_config_yaml(hass)
    await async_load_custom_templates(hass)
    for domain in (*LOADED, *also):
        if domain in also or any(key.partition(" ")[0] == domain for key in config):
            assert await async_setup_component(hass, domain, config)
    await hass.async_block_till_done()


async def reload(hass, domain):
    await hass.services.async_call(domain, "reload", blocking=True)
    await hass.async_block_till_done()


def provide(hass, *names):
    """Make entities and actions exist. An action is written `light.turn_on()`."""
    for name in names:
        if name.endswith("()"):
            hass.services.async_register(*name[:-2].split("."), lambda call: None)
        else:
            hass.states.async_set(name, "on")
