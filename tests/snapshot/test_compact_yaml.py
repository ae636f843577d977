"""The snapshot's YAML means what the configuration means."""

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from custom_components.ha_mcp_readonly.snapshot.compact_yaml import compact_lines

TEXTS = st.text(max_size=6) | st.sampled_from(["on", "No", "null", "1", "1e3", "a: b", "a #b", "~"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.dictionaries(TEXTS, VALUES, min_size=1, max_size=3))
def test_it_reads_back_unchanged(config):
    assert yaml.safe_load("\n".join(compact_lines(config))) == config
