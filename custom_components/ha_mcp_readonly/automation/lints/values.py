"""States, attributes and values that configuration relies on, but that the entity never has."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from homeassistant.const import STATE_HOME, STATE_NOT_HOME

from ...base.problem import Problem, Severity
from ...base.tree import KeyPath, as_list, as_mapping
from ...base.wording import some
from ...home.entity_view import NO_VALUE
from ...home.possible_states import EntityValues, domain_states
from ...home.spelling import slips_of, suggest
from ..ids import is_template
from ..steps import STATE_KEYS, Step
from .subjects import Template, doubt, fault, is_literal

_STATES_SHOWN = 10
_MOST_JUDGED = 20
# A state condition may name a helper that holds the state to compare with.
_HELPER = re.compile(r"input_\w+\.\w+")
_BOUND = re.compile(r"[<>]=? ?-?\d")
_HARMLESS_GUARDS = ("", "none", "None")
_TIME_STAMPED = ("event.", "button.", "input_button.", "scene.")
_COUNTS = ("zone.", "counter.", "input_number.", "number.", "todo.")
_TRACKED = ("person.", "device_tracker.")
ON_EVERY_EVENT = (
    "Trigger on every change of its state, with `not_from: unavailable`, and test the attribute"
    " event_type in a condition."
)
# By an action: its field that takes one of the entity's states.
_SETTERS = {
    "select.select_option": "option",
    "input_select.select_option": "option",
    "climate.set_hvac_mode": "hvac_mode",
}
# By an action's domain and field: the attributes that hold its choices, or its bounds.
_CHOICES = {
    ("climate", "preset_mode"): "preset_modes",
    ("climate", "fan_mode"): "fan_modes",
    ("climate", "swing_mode"): "swing_modes",
    ("climate", "swing_horizontal_mode"): "swing_horizontal_modes",
    ("fan", "preset_mode"): "preset_modes",
    ("humidifier", "mode"): "available_modes",
}
_RANGES = {
    ("input_number", "value"): ("min", "max"),
    ("number", "value"): ("min", "max"),
    ("climate", "temperature"): ("min_temp", "max_temp"),
    ("water_heater", "temperature"): ("min_temp", "max_temp"),
}


def template_as_state(step: Step) -> Iterator[Problem]:
    """Find a template where a state trigger or condition takes only text."""
    for path, values in _wanted_states(step):
        if any(map(is_template, values)):
            problem = "a template is not rendered here: use a template trigger or condition"
            yield Problem(Severity.ERROR, problem, path)


def several_attributes(step: Step) -> Iterator[Problem]:
    """Find a list as `attribute`, which loads, and then fails at every change."""
    is_test = step.type in ("state", "numeric_state")
    if is_test and isinstance(step.config.get("attribute"), list | dict):
        problem = f"`attribute` takes one name: write one {step.section} for each"
        yield Problem(Severity.ERROR, problem, (*step.path, "attribute"))


def list_as_attribute_value(step: Step) -> Iterator[Problem]:
    """Find `to: [[255, 0, 0]]`, which loads, and then fails as the trigger is attached."""
    for key in STATE_KEYS[step.section] if step.is_trigger and "attribute" in step.config else ():
        values = step.config.get(key)
        if isinstance(values, list) and any(isinstance(each, list | dict) for each in values):
            problem = "a state trigger cannot match a list or a mapping: use a template trigger"
            yield Problem(Severity.ERROR, problem, (*step.path, key))


def bound_as_state(step: Step) -> Iterator[Problem]:
    """Find `to: "> 25"`, which a few sensors do report."""
    for path, values in _wanted_states(step):
        if any(isinstance(value, str) and _BOUND.match(value) for value in values):
            problem = "this is matched as text: use numeric_state"
            yield Problem(Severity.WARNING, problem, path, is_certain=False)


def impossible_state(step: Step, entities: EntityValues) -> Iterator[Problem]:
    """Find a state trigger or condition that names a state which cannot occur."""
    for path, values in _wanted_states(step):
        yield from impossible_states(entities, step.entity_ids, values, path, key=str(path[-1]))


def impossible_comparison(template: Template, entities: EntityValues) -> Iterator[Problem]:
    """Find the same in a template, where other tests of the entity may make up for it."""
    compared: defaultdict[str, dict[Any, None]] = defaultdict(dict)
    listed: set[Any] = set()
    for reading, operator, values, _ in template.facts.comparisons:
        if reading.entity_id and reading.attribute is None and operator in ("==", "!="):
            texts = [v for v in values if isinstance(v, str) and v not in _HARMLESS_GUARDS]
            compared[reading.entity_id] |= dict.fromkeys(texts)
            listed.update(texts if len(values) > 1 else ())
    for entity_id, wanted in compared.items():
        yield from impossible_states(entities, [entity_id], [*wanted], template.path, spare=listed)


def impossible_states(
    entities: EntityValues,
    entity_ids: Sequence[str],
    values: Sequence[Any],
    path: KeyPath,
    *,
    key: str | None = None,
    spare: Collection[str] = (),
) -> Iterator[Problem]:
    """Judge values of which any one will do. Those that are `spare` may be there for safety."""
    if not entity_ids:
        return
    usual = (*domain_states(entity_ids[0]), *NO_VALUE, "*")
    doubtful = [v for v in values if v not in usual and is_literal(v) and not _HELPER.fullmatch(v)]
    if not doubtful:
        return
    # With several entities a value may be meant for just one of them.
    if not (states := entities.possible(entity_ids)):
        for value in doubtful[:_MOST_JUDGED]:
            yield from _unlikely_state(entities, entity_ids, value, path, key, values)
        return
    wrong = [value for value in doubtful if value not in states]
    is_closed = not any(map(entities.may_gain_states, entity_ids))
    never_passes = len(wrong) == len(values) and not str(key).startswith("not_")
    for value in wrong[:_MOST_JUDGED]:
        alike = look_alike(value, states)
        meant = alike or next(iter(suggest(value, states)), None)
        is_misspelt = meant is not None and meant not in values and (is_closed or bool(alike))
        is_certain = is_misspelt or (never_passes and is_closed)
        own = some([state for state in states if state not in NO_VALUE], _STATES_SHOWN)
        hint = f"did you mean {meant!r}?" if meant else f"it is one of {own}"
        remedy = f'Write `{key}: "{meant}"`.' if meant else f"Use one of those for `{key}`."
        yield Problem(
            Severity.WARNING
            if value in spare and not (is_certain or never_passes)
            else Severity.ERROR,
            f"{some(entity_ids, 3)} is never {str(value)!r}; {hint}",
            path,
            next_step=remedy if key else None,
            corrected=meant if key and is_misspelt and len(values) == 1 else None,
            is_certain=is_certain,
        )


def non_numeric_state(step: Step, entities: EntityValues) -> Iterator[Problem]:
    """Find a numeric_state on an entity whose states are all words."""
    if step.type == "numeric_state" and not {"attribute", "value_template"} & step.options.keys():
        for entity_id in step.entity_ids:
            states = entities.possible([entity_id])
            if states and all(as_number(state) is None for state in states):
                yield Problem(
                    Severity.ERROR,
                    f"the state of {entity_id} is no number: name an `attribute`",
                    step.path,
                    next_step="Name the `attribute` that holds the number.",
                )


def misspelt_attribute(step: Step, entities: EntityValues) -> Iterator[Problem]:
    """Find a trigger or condition on an attribute that is nearly one of the entity's."""
    if step.type in ("state", "numeric_state") and is_literal(
        name := step.options.get("attribute")
    ):
        for entity_id in step.entity_ids:
            yield from _absent(entities, entity_id, str(name), (*step.path, "attribute"))


def misspelt_attribute_read(template: Template, entities: EntityValues) -> Iterator[Problem]:
    """Find the same in a template, unless that also reads the right one."""
    readings = template.facts.readings
    for entity_id, name, _ in readings:
        if entity_id and name:
            also = [each.attribute for each in readings if each.entity_id == entity_id]
            yield from _absent(entities, entity_id, name, template.path, also)


def unknown_option(step: Step, entities: EntityValues) -> Iterator[Problem]:
    """Find an action that sets an option or a mode which the entity does not offer."""
    for domain, field, value, path in _fields(step):
        if field == _SETTERS.get(str(step.action)):
            yield from impossible_states(entities, step.entity_ids, [value], path, key=field)
        elif (listed_in := _CHOICES.get((domain, field))) and is_literal(value):
            for entity_id in step.entity_ids:
                attributes = entities.attributes(entity_id)
                choices = [str(each) for each in as_list(attributes.get(listed_in))]
                if listed_in in attributes and value not in choices:
                    takes = f"only {some(choices, _STATES_SHOWN)}" if choices else f"no {field}"
                    # What an entity offers can depend on its mode.
                    is_certain = look_alike(value, choices) is not None
                    yield Problem(
                        Severity.ERROR, f"{entity_id} takes {takes}", path, is_certain=is_certain
                    )


def out_of_range(step: Step, entities: EntityValues) -> Iterator[Problem]:
    """Find an action that sets a number beyond the entity's bounds. Only a helper's stay put."""
    for domain, field, value, path in _fields(step):
        if (bounds := _RANGES.get((domain, field))) and type(value) in (int, float):
            for entity_id in step.entity_ids:
                match [*map(entities.attributes(entity_id).get, bounds)]:
                    case [int(low) | float(low), int(high) | float(high)] if (
                        not low <= value <= high
                    ):
                        problem = f"{entity_id} takes only {low} to {high}"
                        yield Problem(
                            Severity.ERROR, problem, path, is_certain=domain == "input_number"
                        )


def missing_code(step: Step, entities: EntityValues) -> Iterator[Problem]:
    """Find an alarm that is armed without the code that it asks for."""
    data = step.config.get("data")
    may_have_code = isinstance(data, str) or "code" in as_mapping(data)
    if str(step.action).startswith("alarm_control_panel.alarm_arm_") and not may_have_code:
        for entity_id in step.entity_ids:
            if entities.attributes(entity_id).get("code_arm_required"):
                problem = f"{entity_id} arms only with a code, unless its settings have a default"
                yield Problem(Severity.WARNING, problem, step.path, is_certain=False)


def tariff_reset(step: Step, entities: EntityValues) -> Iterator[Problem]:
    """Find a reset that is aimed at the sensor of one tariff."""
    for entity_id in step.entity_ids if step.action == "utility_meter.reset" else ():
        if "tariff" in entities.attributes(entity_id):
            problem = f"{entity_id} counts one tariff, and a reset of it does nothing."
            yield fault(problem, step.path, "Aim it at the meter's select entity.")


def as_number(value: Any) -> float | None:
    """Return a value as a number, if it is one."""
    try:
        return float(value)
    except TypeError, ValueError, OverflowError:
        return None


def _wanted_states(step: Step) -> Iterator[tuple[KeyPath, list[Any]]]:
    if step.type == "state" and "attribute" not in step.options:
        for key in STATE_KEYS.get(step.section, ()):
            if values := as_list(step.options.get(key)):
                yield (*step.path, key), values


def _fields(step: Step) -> Iterator[tuple[str, str, Any, KeyPath]]:
    if action := step.action:
        for field, value in as_mapping(step.config.get("data")).items():
            yield action.partition(".")[0], field, value, (*step.path, "data", field)


def _unlikely_state(
    entities: EntityValues,
    entity_ids: Sequence[str],
    value: str,
    path: KeyPath,
    key: str | None,
    among: Sequence[Any],
) -> Iterator[Problem]:
    """Judge one `among` some values, for entities whose states are open-ended."""
    who = some(entity_ids, 3)
    if all(each.startswith(_TIME_STAMPED) for each in entity_ids):
        if not value[:4].isdigit() and key not in (None, "not_to", "not_from"):
            problem = f"{who} is never {str(value)!r}; its state is the time of its latest use"
            instead = ON_EVERY_EVENT if who.startswith("event.") else f"Leave out `{key}`."
            yield Problem(Severity.ERROR, problem, path, next_step=instead)
        return
    is_tracked = all(each.startswith(_TRACKED) for each in entity_ids)
    if is_tracked and value.startswith("zone."):
        name = (
            STATE_HOME if value == "zone.home" else entities.attributes(value).get("friendly_name")
        )
        problem = f"The state of {who} is the name of its zone, never an id such as {value}."
        yield fault(problem, path, f"Write {name!r}." if name else "Write the zone's name.")
        return
    is_guard = value in _HARMLESS_GUARDS or str(key).startswith("not_")
    is_count = all(each.startswith(_COUNTS) for each in entity_ids)
    if is_count and not is_guard and as_number(value) is None:
        problem = f"The state of {who} is a number, and never {str(value)!r}."
        yield fault(problem, path, "Use numeric_state, with `above` or `below`.")
        return
    seen = [state for each in entity_ids for state in entities.seen(each)]
    places = entities.places() if is_tracked else []
    seen += places
    # Beside the right spelling, another is there for safety.
    if value not in seen and (meant := look_alike(value, seen)) and meant not in among:
        problem = (
            f"{who} is 'home', 'not_home', or in another zone by that zone's name"
            if is_tracked and meant in (STATE_HOME, STATE_NOT_HOME)
            else f"{who} is not known to be {str(value)!r}; it is spelt {meant!r}"
        )
        remedy = f'Write `{key}: "{meant}"`.' if key else None
        # A tracker may report words of its own, but a person's place goes by the zones.
        is_person = all(each.startswith("person.") for each in entity_ids)
        is_certain = is_person and meant in places
        severity = Severity.ERROR if is_certain else Severity.WARNING
        yield Problem(severity, problem, path, next_step=remedy, is_certain=is_certain)


def look_alike(value: str, states: Sequence[str]) -> str | None:
    """Return the state that differs from a value only in case, spaces or a number's form."""
    wanted = _loosely(value)
    return next((state for state in states if _loosely(state) == wanted), None)


def _loosely(value: str) -> str | float:
    """Return what a value shares with its look-alikes: "Home" and "home", "21" and "21.0"."""
    number, word = as_number(value), value.strip().casefold().replace(" ", "_")
    # The UI shows not_home as "Away".
    return {"away": STATE_NOT_HOME}.get(word, word) if number is None else number


def _absent(
    entities: EntityValues,
    entity_id: str,
    name: str,
    path: KeyPath,
    also_read: Collection[str | None] = (),
) -> Iterator[Problem]:
    """Attributes come and go with the state, so only what looks like a misspelling is named."""
    if not entities.lacks_attribute(entity_id, name):
        return
    if name in ("state", "last_changed", "last_updated"):
        remedy = f"Read states.{entity_id}.{name}."
        if path[-1:] == ("attribute",):
            remedy = "Leave out `attribute`."
        # Templates try several names in turn, to serve unlike entities.
        report = doubt if len(also_read) > 1 else fault
        yield report(f"{name} is no attribute of {entity_id}.", path, remedy)
        return
    names = [each for each in entities.attributes(entity_id) if each not in also_read]
    slips = slips_of(name, names)
    if near := slips or [each for each in names if each.lower().startswith(name.lower())]:
        yield Problem(
            Severity.WARNING,
            f"{entity_id} has no attribute {name!r} now; did you mean {near[0]!r}?",
            path,
            next_step=f"Write `attribute: {near[0]}`." if path[-1:] == ("attribute",) else None,
            corrected=near[0] if slips and path[-1:] == ("attribute",) else None,
            # `source` and `sources`, or `mode` and `modes`, may well both be an entity's.
            is_certain=bool(slips) and f"{name}s" != near[0],
        )
