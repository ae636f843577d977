"""Inline credentials in the files of a config folder."""

import pytest

from custom_components.ha_mcp_readonly.privacy.redactor import Redactor
from tests.privacy.samples import CANARY, FILES, ORDINARY_FILES


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_inline_credentials_go_and_lines_stay(name, mark, newline):
    text = mark + FILES[name].replace("\n", newline)
    redacted = Redactor().file_text(text, name)
    assert CANARY not in redacted
    assert "4821" not in redacted
    assert redacted.count(newline) == text.count(newline)


@pytest.mark.parametrize("name", ORDINARY_FILES)
def test_a_file_without_credentials_comes_through_both_passes(name):
    redactor = Redactor()
    assert redactor.text(redactor.file_text(ORDINARY_FILES[name], name)) == ORDINARY_FILES[name]


def test_what_follows_a_credential_stays():
    text = "a:\n  password: |\n    x\n  user: me\n  # token: y\n  port: 1\nb: {token: 'z', c: 2}\n"
    expected = text.replace("x", "[redacted]").replace("y", "[redacted]").replace("z", "[redacted]")
    assert Redactor().file_text(text, "A.YAML") == expected


def test_every_value_of_a_secrets_file_is_masked():
    redacted = Redactor().file_text("host: nas\ncert: |\n  one\n  two\n", "esphome/secrets.yaml")
    assert redacted == "host: [redacted]\ncert: |\n  [redacted]\n  [redacted]\n"
