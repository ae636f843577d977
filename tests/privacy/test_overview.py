"""A snapshot's overview keeps a home's logic, and nothing that somebody typed."""

import re

import yaml

from custom_components.ha_mcp_readonly.privacy.knowledge import Knowledge
from custom_components.ha_mcp_readonly.privacy.redactor import Redactor
from custom_components.ha_mcp_readonly.snapshot.generator import Generator
from custom_components.ha_mcp_readonly.snapshot.request import PROFILES
from tests import logs
from tests.privacy.test_rules import without_brackets
from tests.tools.config.homes import load

log = logs.log

DEFINITION = """
variables: {guest: «marigold», room: kitchen, lamp: light.a, voucher: «K7M2P9QX», level: 4821}
actions:
- {action: light.turn_on, data: {effect: colorloop, kelvin: 2702}}
- {action: script.sign_in, data: {phrase: «correct-horse», slot: «4821», room: '{{ room }}'}}
- {action: mqtt.publish, data: {topic: hall/screen, payload: '«{"unlock": "buttercup"}»'}}
- {action: mqtt.publish, data: {topic: hall/lamp, payload: 'ON'}}
- action: notify.all
  data:
    message: «Witamy, truskawka »{{ state_attr('light.a', 'brightness') or '«poziomka»' }}
- {action: scene.apply, data: {entities: {input_text.note: «sunflower», light.a: 'on'}}}
- choose: []
  default: [{action: climate.set_preset_mode, data: {preset_mode: comfort}}]
"""


def test_free_values_go_and_the_logic_stays():
    redactor = Redactor(Knowledge(names={"kitchen"}))
    config = yaml.safe_load(without_brackets(DEFINITION))
    assert redactor.overview(config) == yaml.safe_load(re.sub("«[^»]*»", "…", DEFINITION))


async def test_only_a_state_that_cannot_be_free_text_is_shown(hass, open_home):
    states = {
        "input_text.note": ("marigold", {}),
        "sensor.last": ("Go 4821", {}),
        "input_number.slot": ("4821.0", {}),
        "sensor.power": ("4821", {"unit_of_measurement": "W"}),
        "sensor.washer": ("spinning", {"options": ["spinning"]}),
        "sensor.release": ("2026.12.4", {}),
        "climate.hall": ("heat_cool", {}),
    }
    for entity_id, (state, attributes) in states.items():
        hass.states.async_set(entity_id, state, attributes)
    redact = (await open_home()).redact
    shown = [redact.overview_state(entity_id, state) for entity_id, (state, _) in states.items()]
    assert shown == ["…", "…", "…", "4821", "spinning", "2026.12.4", "heat_cool"]


async def test_a_number_helper_that_takes_any_four_digits_holds_a_code(hass, open_home):
    hass.states.async_set("input_number.anna", "4821.0", {"max": 9999.0})
    hass.states.async_set(
        "input_number.gas", "4822.0", {"max": 9999.0, "unit_of_measurement": "m³"}
    )
    redact = (await open_home()).redact
    assert redact.state("input_number.anna", "4821.0") == "[redacted]"
    assert redact.state("input_number.gas", "4822.0") == "4822.0"


def test_an_error_keeps_its_words_and_loses_its_values():
    error = "Can't sign in to sensor.a @ data['phrase']. Got 'marigold', then 7391 (401)"
    shown = "Can't sign in to sensor.a @ data['phrase']. Got '…', then … (401)"
    assert Redactor().overview_error(error) == shown


async def test_only_the_full_snapshot_has_free_text(hass, ask, log):
    configuration = """
        input_text: {note: {initial: marigold}}
        template: [{sensor: {name: Motto, state: buttercup}}]
        script:
          greet: {sequence: {action: notify.all, data: {message: Witamy truskawka}}}
        """
    await load(hass, {"configuration.yaml": configuration})
    log.write_text(logs.line("Refused sam with foxglove", level="ERROR"))
    words = ("marigold", "buttercup", "truskawka", "foxglove")
    shown = {}
    for profile in PROFILES:
        text = await ask.runtime.shared(Generator).async_render(ask.caller, profile)
        shown[profile] = tuple(word for word in words if word in text)
    assert shown == dict.fromkeys(PROFILES, ()) | {"full": words}
