"""What holds for any input."""

import json
import string

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from custom_components.ha_mcp_readonly.privacy.knowledge import Knowledge
from custom_components.ha_mcp_readonly.privacy.redactor import Redactor
from tests.privacy.samples import CANARY

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)

FRAGMENTS = [
    *("password", "token", "code", "Bearer ", "eyJ", "[redacted]", "10.0.0.1", "52.123456"),
    *("://", ": ", "\r\n", "{{", "}}", "%3D", "- ", "-----BEGIN KEY-----", "İ", "word " * 9),
    *"=:'\"\\[]{},&?@/#|<>*( \n",
]
noise = st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join)
anything = st.recursive(
    st.one_of(noise, st.floats(), st.integers(), st.binary(), st.dates(), st.timedeltas()),
    lambda inner: st.lists(inner) | st.dictionaries(noise | st.integers(), inner),
    max_leaves=8,
)


@seeded
@given(noise)
def test_text_is_idempotent_and_lines_keep_their_numbers(text):
    redacted = Redactor().text(text)
    assert Redactor().text(redacted) == redacted
    for result in (redacted, *(Redactor().file_text(text, name) for name in ("a.yaml", "a.ini"))):
        assert result.count("\n") == text.count("\n")


@seeded
@given(
    st.text(), st.text(string.ascii_letters + string.punctuation + "é书", max_size=40), st.text()
)
def test_a_learned_value_is_found_at_any_position(before, tail, after):
    knowledge = Knowledge()
    knowledge.values.add(CANARY + tail)
    assert CANARY not in Redactor(knowledge).text(before + CANARY + tail + after)


@seeded
@given(noise, st.sampled_from([None, '"', "'", "|", ">"]), st.sampled_from([False, True, None]))
def test_a_password_goes_in_every_style_of_yaml_json_and_repr(tail, style, flow):
    data = {"a": [{"b": "c", "password": CANARY + tail + CANARY}]}
    written = yaml.dump(data, default_style=style, default_flow_style=flow, width=60)
    assert CANARY not in Redactor().file_text(written, "a.yaml")
    assert CANARY not in Redactor().file_text(json.dumps(data, indent=1), "a.json")
    assert CANARY not in Redactor().text(repr(data))


@seeded
@given(anything)
def test_data_is_always_strict_json(value):
    plain = Redactor().data(value)
    assert json.loads(json.dumps(plain, allow_nan=False)) == plain
