"""States that a draft waits for, tests or sets, but that the entity never takes."""

import re
from collections.abc import Iterator
from typing import Any

from ...answers.wording import some
from ...sources.config.tree import KeyPath, Tag, as_list, as_mapping
from ...sources.home import Home
from ...sources.matching import near_names
from ...sources.templates.possible_states import possible_states
from ...sources.validation.defusing import is_template
from ..references.steps import Section, Step
from .findings import Finding, Grade

_STATE_KEYS = {Section.TRIGGER: ("to", "from", "not_to", "not_from"), Section.CONDITION: ("state",)}
_SETTERS = {
    "select.select_option": "option",
    "input_select.select_option": "option",
    "climate.set_hvac_mode": "hvac_mode",
}
# A state condition may name a helper that holds the state to compare with.
_HELPER = re.compile(r"input_\w+\.\w+")
_COMPARISON = re.compile(
    r"""\bis_state\(\s*['"](\w+\.\w+)['"]\s*,\s*['"]([^'"\\]*)['"]\s*\)"""
    r"""|\bstates\(\s*['"](\w+\.\w+)['"]\s*\)\s*[=!]=\s*['"]([^'"\\]*)['"](?=\s*(?:[)}%]|and|or|else))"""
)
_STATES_SHOWN = 10


def step_values(home: Home, step: Step) -> Iterator[Finding]:
    """Check a state trigger, a state condition, or an action that sets an option."""
    config = {**step.config, **as_mapping(step.config.get("options"))}
    if step.type == "state" and "attribute" not in config:
        for key in _STATE_KEYS.get(step.section, ()):
            yield from _never(home, config.get("entity_id"), config.get(key), (*step.path, key))
    elif field := _SETTERS.get(step.action or ""):
        value = as_mapping(config.get("data")).get(field)
        yield from _never(home, step.target.get("entity_id"), value, (*step.path, "data", field))


def scene_values(home: Home, scene: Any) -> Iterator[Finding]:
    """Check the states that a scene sets."""
    for entity_id, wanted in as_mapping(as_mapping(scene).get("entities")).items():
        state = wanted.get("state") if isinstance(wanted, dict) else wanted
        if isinstance(state, bool):
            state = "on" if state else "off"
        yield from _never(home, entity_id, state, ("entities", entity_id))


def template_values(home: Home, path: KeyPath, template: str) -> Iterator[Finding]:
    """Check the plain comparisons of a state in a template."""
    for match in _COMPARISON.finditer(template):
        entity_id, value = (match[1], match[2]) if match[1] else (match[3], match[4])
        if value not in ("", "none", "None"):  # Common, harmless guards.
            yield from _never(home, entity_id, value, path)


def _never(home: Home, entity_ids: Any, values: Any, path: KeyPath) -> Iterator[Finding]:
    ids = [one.strip().lower() for each in as_list(entity_ids) for one in str(each).split(",")]
    possible = [possible_states(home, entity_id) for entity_id in ids]
    if not possible or None in possible:
        return
    # With several entities a value may be meant for just one of them.
    states = list(dict.fromkeys(state for each in possible for state in each or ()))
    for value in as_list(values):
        is_literal = isinstance(value, str) and not isinstance(value, Tag)
        if not is_literal or is_template(value) or _HELPER.fullmatch(value) or value in states:
            continue
        near = [one for one in states if one.lower() == value.lower()] or near_names(value, states)
        own = [state for state in states if state not in ("unavailable", "unknown")]
        hint = f"did you mean {near[0]!r}?" if near else f"it is one of {some(own, _STATES_SHOWN)}"
        yield Finding(Grade.BROKEN, path, f"{some(ids, 3)} is never {value!r}; {hint}")
