"""An automation or a script in one line: when, if, then."""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

from homeassistant.helpers import config_validation as cv

from ..automation.descriptions import condition_wish, trigger_wish
from ..automation.steps import Section, Step, top_steps
from ..base.tree import as_list, as_mapping
from ..base.wording import listing, quoted

_VERB = re.compile(r" to (be|change|enter|go|hold|leave|turn)\b")
_IN_THE_HEAD = ("if", "while", "until", "conditions", "wait_for_trigger")
# The editor writes every unit of a delay, and most are zero.
_UNITS = ("days", "hours", "minutes", "seconds", "milliseconds")


def outlines(config: Mapping[str, Any]) -> tuple[dict[str, str], dict[str, str]]:
    """Return a redacted definition's `when`, `if` and `then`, with data and without."""
    actions = top_steps(config, Section.ACTION)
    head = {
        "when": "; or ".join(map(_stated, _enabled(top_steps(config, Section.TRIGGER)))),
        "if": _conditions(top_steps(config, Section.CONDITION)),
    }

    def parts(*, with_data: bool) -> dict[str, str]:
        texts = {**head, "then": _actions(actions, with_data)}
        return {name: text for name, text in texts.items() if text}

    return parts(with_data=True), parts(with_data=False)


def _stated(step: Step) -> str:
    """Turn the wish for "x to be on" into the statement "x is on"."""
    wish = trigger_wish(step) if step.is_trigger else condition_wish(step)
    # A template comes before the verb, and may hold any words.
    verbs = list(_VERB.finditer(wish))
    if not verbs:
        return wish
    verb = verbs[-1 if step.type == "template" else 0]
    stated = "is" if verb[1] == "be" else "goes" if verb[1] == "go" else f"{verb[1]}s"
    return f"{wish[: verb.start()]} {stated}{wish[verb.end() :]}"


def _enabled(steps: Iterable[Step]) -> list[Step]:
    return [step for step in steps if not step.switched_off]


def _conditions(steps: Iterable[Step]) -> str:
    return " and ".join(map(_condition, _enabled(steps)))


def _condition(step: Step) -> str:
    inner = [_condition(child) for child in _enabled(step.children)]
    match step.type:
        case "and" | "or":
            return f"({f' {step.type} '.join(inner)})"
        case "not":
            return f"not ({' or '.join(inner)})"
    return _stated(step)


def _actions(steps: Iterable[Step], with_data: bool) -> str:
    return "; ".join(filter(None, (_action(step, with_data) for step in _enabled(steps))))


def _action(step: Step, with_data: bool) -> str:
    config = step.config
    if step.section is Section.CONDITION:
        return f"go on only if {_condition(step)}"
    if step.action:
        targets = [
            str(each) if key == "entity_id" else f"{key.removesuffix('_id')} {each}"
            for key, ids in step.target.items()
            for each in as_list(ids)
        ]
        data = {k: v for k, v in as_mapping(config.get("data")).items() if k not in step.target}
        words = [
            step.action,
            listing(targets, "and"),
            f"({_pairs(data)})" * bool(data and with_data),
        ]
        return " ".join(filter(None, words))
    if step.children:
        return _nested(step, with_data)
    match step.type:
        case cv.SCRIPT_ACTION_VARIABLES:
            return f"set {listing(as_mapping(config['variables']), 'and')}"
        case cv.SCRIPT_ACTION_DEVICE_AUTOMATION:
            return f"{config.get('type')} {listing(step.entity_ids) or config.get('device_id')}"
    key = next((key for key in cv.ACTIONS_MAP if key in config), "unknown step")
    return f"{key} {_pairs(config.get(key, ''))}".strip()


def _pairs(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(
            f"{key}={quoted(str(item))}"
            for key, item in value.items()
            if item != 0 or key not in _UNITS
        )
    return quoted(str(value))


def _nested(step: Step, with_data: bool) -> str:
    """Write a step that holds others, block by block in the order of their meaning."""
    blocks = [
        (name, list(steps))
        for name, steps in groupby(step.children, key=lambda child: _block_of(step, child))
    ]
    blocks.sort(
        key=lambda block: (
            block[0][1] in ("else", "default"),
            block[0][0],
            block[0][1] not in _IN_THE_HEAD,
        )
    )
    words = []
    for (option, key), steps in blocks:
        if key == "wait_for_trigger":
            words.append(f"wait for {' or '.join(map(trigger_wish, _enabled(steps)))}")
        elif key in _IN_THE_HEAD:
            opener = key if key != "conditions" else "else if" if option else "if"
            words.append(f"{opener} {_conditions(steps)}")
        else:
            opener = {"else": "else ", "default": "else ", "parallel": "at once "}.get(key, "")
            words.append(f"{opener}{{{_actions(steps, with_data)}}}")
    repeat = as_mapping(step.config.get("repeat"))
    how = [f"{key}={quoted(str(repeat[key]))}" for key in ("count", "for_each") if key in repeat]
    return " ".join([*["repeat"] * bool(repeat), *how, *words])


def _block_of(step: Step, child: Step) -> tuple[int, str]:
    """Return the option of a `choose` that a child is in, and the key of its block."""
    below = child.path[len(step.path) :]
    keys = [key for key in below if isinstance(key, str) and key not in ("choose", "repeat")]
    option = below[1] if below[0] == "choose" and isinstance(below[1], int) else 0
    return option, keys[0]
