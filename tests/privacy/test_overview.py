"""A snapshot's overview keeps a definition's logic, and no value that may be a credential."""

import yaml

from custom_components.ha_mcp_readonly.privacy.knowledge import Knowledge
from custom_components.ha_mcp_readonly.privacy.redactor import Redactor
from tests.privacy.test_rules import masked, without_brackets

DEFINITION = """
variables: {guest: '«marigold»', room: kitchen, lamp: light.a, voucher: '«K7M2P9QX»', level: 4821}
actions:
- {action: light.turn_on, data: {effect: colorloop, kelvin: 2702}}
- {action: script.sign_in, data: {phrase: '«correct-horse-battery»', room: '{{ room }}'}}
- {action: mqtt.publish, data: {topic: hall/screen, payload: '{"unlock": "«buttercup»", "on": 1}'}}
- {action: notify.all, data: {message: 'The washing machine has finished.'}}
- {action: notify.all, data: {message: 'Wifi for you: «sunflower». See you at 7'}}
- choose: []
  default: [{action: climate.set_preset_mode, data: {preset_mode: comfort}}]
"""


def test_free_values_go_and_the_logic_stays():
    redactor = Redactor(Knowledge(names={"kitchen"}))
    config = yaml.safe_load(without_brackets(DEFINITION))
    assert redactor.overview(config) == yaml.safe_load(masked(DEFINITION))
