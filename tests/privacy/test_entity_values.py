"""Values that are written beside an entity that holds a password."""

import pytest

from custom_components.ha_mcp_readonly.privacy.knowledge import Knowledge
from custom_components.ha_mcp_readonly.privacy.redactor import MASK, Redactor

pytestmark = pytest.mark.usefixtures("without_looks")

TEMPLATES = [
    "{{ is_state('input_text.vault', 'SECRET') and is_state('text.note', 'kept') }}",
    "{{ is_state('input_text.vault', ['SECRET', 'unknown', 'SECRET']) }}",
    '{{ states("input_text.vault") | trim != "SECRET" or states("text.note") == "kept" }}',
    "{{ states('input_text.vault') | int(0) == SECRET }}",
    "{{ states.input_text.vault.state in ['SECRET', 'SECRET'] }}",
    "{{ 'SECRET' == states('input_text.vault') }}",
    "{{ states('input_text.vault') not in ['unknown', ''] and is_state('text.typo', 'kept') }}",
    "'{{ is_state(''input_text.vault'', ''SECRET'') }}'",
    r'"{{ states(\"text.door_pin_1\") == \"SECRET\" }}"',
    "Your door code is SECRET, the error code is 4821",
]
FILES = [
    """
- trigger: state
  to: kept
  entity_id: text.note
- to: 'SECRET'
  trigger: state
  entity_id:
  - text.note
  - input_text.vault
  from:
  - SECRET
  - unknown
- trigger: state
  entity_id: text.note
  to: kept
""",
    """
conditions:
  condition: state
  entity_id: input_text.vault
  state: ["SECRET", "SECRET"]
actions:
  - action: input_text.set_value
    data:
      value: SECRET
    target:
      entity_id: input_text.vault
  - action: input_text.set_value
    target: {entity_id: input_text.vault}
    data: {value: "SECRET"}
  - {action: input_text.set_value, data: {entity_id: input_text.vault, value: SECRET}}
  - {action: input_text.set_value, data: {entity_id: text.note, value: kept}}
  - action: input_text.set_value
    data:
      entity_id: input_text.vault
      value: "{{ new }}"
""",
    """
entities:
  input_text.vault: "SECRET"
  text.door_pin_1:
    state: SECRET
  text.note:
    state: kept
""",
    """
input_text:
  vault:
    initial: SECRET
  door_pin_1: {name: Door, initial: "SECRET"}
  new: {initial: SECRET, mode: password}
  newer:
    initial: 'SECRET'
    mode: password
  note:
    initial: kept
""",
]


@pytest.fixture
def redactor():
    return Redactor(Knowledge(password_mode={"input_text.vault": True, "text.note": False}))


@pytest.mark.parametrize("template", TEMPLATES)
def test_only_the_compared_value_is_masked(redactor, template):
    assert redactor.text(template.replace("SECRET", "5930")) == template.replace("SECRET", MASK)


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("secret", ["5930", "open sesame"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_value_beside_the_entity_is_masked(redactor, file, secret, newline):
    text = file.replace("\n", newline)
    redacted = redactor.file_text(text.replace("SECRET", secret), "a.yaml")
    assert redacted == text.replace("SECRET", MASK)


@pytest.mark.parametrize("initial", ["-zz,}zz", "'zz''zz'", ">-\n    zz\n    zz", "zz\n    zz"])
def test_a_password_helpers_first_value_is_masked_however_it_is_written(redactor, initial):
    redacted = redactor.file_text(
        f"new:\n  mode: password\n  initial: {initial}\n  max: 9", "a.yaml"
    )
    assert "zz" not in redacted
    assert redacted.endswith("  max: 9")
