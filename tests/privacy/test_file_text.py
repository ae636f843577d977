"""Inline credentials in the files of a config folder."""

import pytest

from custom_components.ha_mcp_readonly.privacy import shapes
from custom_components.ha_mcp_readonly.privacy.pieces import PIECE, in_pieces
from custom_components.ha_mcp_readonly.privacy.redactor import Redactor
from tests.privacy.samples import CANARY, FILES, ORDINARY_FILES

pytestmark = pytest.mark.usefixtures("without_looks")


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


def test_a_helper_or_script_named_like_a_credential_keeps_its_settings():
    text = (
        "input_text:\n  door_code:\n    max: 8\n    icon: mdi:lock\n"
        "script:\n  new_guest_password:\n    alias: Renew\n    sequence:\n      - delay: 5\n"
        "switch:\n  - pin: GPIO${relay}\n  - pin: $led\n"
    )
    assert Redactor().file_text(text, "a.yaml") == text
    assert "garden" not in Redactor().file_text("substitutions:\n  ap_key: garden\n", "a.yaml")


@pytest.mark.parametrize("shift", range(0, 40, 4))
def test_a_very_long_line_is_taken_in_pieces_and_no_credential_is_cut(monkeypatch, shift):
    sizes, mask = [], shapes.mask
    monkeypatch.setattr(
        shapes, "mask", lambda text, **k: sizes.append(len(text)) or mask(text, **k)
    )
    filler = "a=1;" * (PIECE // 2 - 10) + "x" * shift
    text = f'{filler}; password = "open {CANARY}, now";' * 5

    assert Redactor().file_text(text, "a.js") == text.replace(f"open {CANARY}, now", "[redacted]")
    assert max(sizes) < 4 * PIECE < len(text) / 2


def test_a_very_long_word_is_taken_in_pieces_too():
    text, sizes = "QUJD" * 4 * PIECE, []
    assert in_pieces(text, lambda piece: sizes.append(len(piece)) or piece) == text
    assert max(sizes) < 4 * PIECE
