"""What a trigger waits for, and what a condition wants, in words."""

from collections.abc import Callable, Mapping
from typing import Any

import voluptuous as vol
from homeassistant.helpers import config_validation as cv

from ..base.tree import as_list
from ..base.wording import length, listing, quoted, subject
from .schedules import pattern_in_words
from .steps import Step

type _Options = Mapping[str, Any]


def limits(options: _Options) -> str:
    """Return "above 5 and below 10"."""
    sides = [side for side in ("above", "below") if options.get(side) is not None]
    return " and ".join(f"{side} {options[side]}" for side in sides)


def trigger_wish(trigger: Step) -> str:
    """Complete "it waits for ..."."""
    options = trigger.options
    if trigger.type in _TRIGGERS:
        return _TRIGGERS[trigger.type](trigger, options) + _held(options)
    return _generic(trigger)


def condition_wish(condition: Step, entity_id: str | None = None) -> str:
    """Complete "it wanted ...", for all of a condition's entities or for one."""
    options = condition.options
    if condition.type not in _CONDITIONS:
        return f"{_generic(condition, entity_id)} to hold"
    joiner = "or" if options.get("match") == "any" else "and"
    who = subject(entity_id or listing(condition.entity_ids, joiner), options.get("attribute"))
    return _CONDITIONS[condition.type](condition, who) + _held(options)


def wanted_and_found(wish: str, found: str) -> str:
    """Return "wanted X to be on, and it was off", without naming X twice."""
    who, was, rest = found.partition(" was ")
    is_same = was and wish.startswith(f"{who} to be ") and " was " not in rest
    return f"wanted {wish}, and {f'it was {rest}' if is_same else found}"


def typed(value: Any) -> str:
    """Write a value so that its type, and any space at its ends, can be seen."""
    if isinstance(value, bool):
        return f"the boolean {str(value).lower()}"
    if isinstance(value, int | float):
        return f"the number {value}"
    space = " (with a space at one end)" if str(value) != str(value).strip() else ""
    return f'the text "{value}"{space}' if isinstance(value, str) else str(value)


def as_found(value: Any, wanted: Any) -> str:
    """Write the value that a test found, set against any wanted one that it only resembles."""

    def look(each: Any) -> str:
        return str(each).strip().lower().removesuffix(".0")

    options = as_list(wanted)
    alike = [each for each in options if look(each) == look(value)]
    return (
        f"{typed(value)}, not {typed(alike[0])}" if alike and value not in options else str(value)
    )


def _side(options: _Options, key: str) -> str:
    if options.get(key) is not None:
        return f"{key} {listing(as_list(options[key]))}"
    if options.get(f"not_{key}") is not None:
        return f"{key} anything but {listing(as_list(options[f'not_{key}']))}"
    return ""


def _held(options: _Options) -> str:
    if options.get("for") is None:
        return ""
    try:
        return f" for {length(cv.time_period(options['for']))}"
    except vol.Invalid:  # A template.
        return f" for {quoted(str(options['for']))}"


def _who(trigger: Step) -> str:
    return subject(listing(trigger.entity_ids) or "no entity", trigger.options.get("attribute"))


def _state_change(trigger: Step, options: _Options) -> str:
    course = f"{_side(options, 'from')} {_side(options, 'to')}".strip()
    return f"{_who(trigger)} to go {course}" if course else f"{_who(trigger)} to change"


def _pairs(options: _Options, *keys: str) -> list[str]:
    return [
        f"{key} {listing(as_list(options[key]))}" for key in keys if options.get(key) is not None
    ]


def _offset(written: Any) -> str:
    try:
        period = cv.time_period(written)
    except vol.Invalid:  # A template.
        return f"offset {written}"
    return f"offset {'-' if period.days < 0 else ''}{length(abs(period))}"


def _with_offset(options: _Options, key: str, offset_key: str = "offset") -> str:
    offset = options.get(offset_key)
    return f"{options.get(key)} with {_offset(offset)}" if offset else str(options.get(key))


def _time_of_day(_trigger: Step, options: _Options) -> str:
    times = (
        _with_offset(at, "entity_id") if isinstance(at, Mapping) else at
        for at in as_list(options.get("at"))
    )
    days = listing(as_list(options.get("weekday")))
    return f"the time {listing(times)}{f' on {days}' if days else ''}"


def _generic(step: Step, entity_id: str | None = None) -> str:
    details = _pairs(step.options, "event_type", "topic", "type", "subtype", "zone")
    if offset := step.options.get("offset"):
        details.append(_offset(offset))
    if isinstance(threshold := step.options.get("threshold"), Mapping):
        bounds = [each for each in threshold.values() if isinstance(each, Mapping)]
        values = [each.get("number", each.get("entity")) for each in bounds]
        details.append(f"{threshold.get('type')} {listing(values, 'and')}".strip())
    targets = entity_id or listing(step.entity_ids)
    text = f"{step.type} ({', '.join(details)})" if details else step.type
    return (f"{text} on {targets}" if targets else text) + _held(step.options)


def _children(condition: Step, joiner: str) -> str:
    return f" {joiner} ".join(condition_wish(child) for child in condition.children)


_TRIGGERS: dict[str, Callable[[Step, _Options], str]] = {
    "homeassistant": lambda _, options: f"HA's {options.get('event')}",
    "numeric_state": lambda step, options: f"{_who(step)} to go {limits(options)}",
    "state": _state_change,
    "sun": lambda _, options: _with_offset(options, "event"),
    "template": lambda _, options: f"{quoted(str(options.get('value_template')))} to turn true",
    "time": _time_of_day,
    "time_pattern": lambda _, options: f"the time pattern ({pattern_in_words(options)})",
    "zone": lambda step, options: (
        f"{_who(step)} to {options.get('event', 'enter')} {options.get('zone')}"
    ),
}

_CONDITIONS: dict[str, Callable[[Step, str], str]] = {
    "and": lambda step, _: _children(step, "and"),
    "not": lambda step, _: f"the opposite of ({_children(step, 'or')})",
    "numeric_state": lambda step, who: f"{who} to be {limits(step.options)}",
    "or": lambda step, _: _children(step, "or"),
    "state": lambda step, who: f"{who} to be {listing(as_list(step.options.get('state')))}",
    "sun": lambda step, _: (
        "the time to be "
        + " and ".join(
            f"{side} {_with_offset(step.options, side, f'{side}_offset')}"
            for side in ("after", "before")
            if step.options.get(side)
        )
    ),
    "template": lambda step, _: f"{quoted(str(step.options.get('value_template')))} to be true",
    "time": lambda step, _: (
        f"the time to be {' and '.join(_pairs(step.options, 'after', 'before', 'weekday'))}"
    ).replace("weekday ", "on "),
    "trigger": lambda step, _: f"the trigger with id {listing(as_list(step.options.get('id')))}",
    "zone": lambda step, who: f"{who} to be in {listing(as_list(step.options.get('zone')))}",
}
