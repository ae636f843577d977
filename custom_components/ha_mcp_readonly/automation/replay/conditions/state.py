"""Conditions on entities: state, numeric_state, zone, and HA's entity conditions."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any

from homeassistant.core import State
from homeassistant.helpers import config_validation as cv

from ....base.tree import as_list
from ....base.wording import length, subject
from ....ha.triggers import EntityRule
from ....home.entity_view import NO_VALUE
from ....home.history.history import History
from ...descriptions import as_found
from ..logic import BoundStep
from ..past import Past, UndecidedError, gap_at, gaps_in
from ..values import Truth, for_rule, has_position, in_zone, read_number, value_of
from .check import Check, RunMoment, all_hold, any_holds, each_entity, first_of


def state(run: RunMoment, condition: BoundStep) -> Check:
    """Test a state condition."""
    test = partial(_has_state, run, condition)
    checks = each_entity(condition, condition.entity_ids, test)
    if condition.options.get("match") == "any":
        # HA tests every entity here, and one that is missing fails the lot.
        return first_of(checks, Truth.ERROR) or any_holds(condition, checks)
    return all_hold(condition, checks)


def _has_state(run: RunMoment, condition: BoundStep, entity_id: str) -> tuple[Truth, str]:
    past, at, options = run.past.seen_by(condition), run.at, condition.options
    attribute = options.get("attribute")
    if (current := past.state(entity_id, at, attribute)) is None:
        return Truth.ERROR, f"{entity_id} did not exist"
    if attribute is not None and attribute not in current.attributes:
        return Truth.NO, f"{entity_id} had no {attribute} attribute"
    value = value_of(current, attribute)
    found = f"{subject(entity_id, attribute)} was {value}"
    if not any(value == _wanted(run, wanted) for wanted in as_list(options["state"])):
        return Truth.NO, f"{subject(entity_id, attribute)} was {as_found(value, options['state'])}"
    if options.get("for") is None:
        return Truth.YES, found
    held = run.clock - current.last_changed
    if held > run.variables.period(past, options["for"], at):
        return Truth.YES, f"{found} for {length(held)}"
    return Truth.NO, f"{found} for only {length(held)}"


def _wanted(run: RunMoment, wanted: Any) -> Any:
    """Resolve a wanted state that names an input helper."""
    if isinstance(wanted, str) and cv.INPUT_ENTITY_ID.match(wanted):
        return value_of(run.past.state(wanted, run.at))
    return wanted


def numeric_state(run: RunMoment, condition: BoundStep) -> Check:
    """Test a numeric_state condition."""
    past, at, options = run.past.seen_by(condition), run.at, condition.options

    def test(entity_id: str) -> tuple[Truth, str]:
        if (current := past.state(entity_id, at, options.get("attribute"))) is None:
            return Truth.ERROR, f"{entity_id} did not exist"
        reading = read_number(past, options, current, at, run.variables)
        return reading.truth, f"{subject(entity_id, options.get('attribute'))} was {reading.value}"

    return all_hold(condition, each_entity(condition, condition.entity_ids, test))


def zone(run: RunMoment, condition: BoundStep) -> Check:
    """Test a zone condition: every entity must be in one of the zones."""
    past, at, zone_ids = run.past, run.at, as_list(condition.options["zone"])
    past.want(zone_ids)

    def test(entity_id: str) -> tuple[Truth, str]:
        if (current := past.state(entity_id, at)) is None:
            return Truth.ERROR, f"{entity_id} did not exist"
        if current.state not in NO_VALUE and not has_position(current):
            return Truth.ERROR, f"{entity_id} had no position"
        zones = {zone_id: past.state(zone_id, at) for zone_id in zone_ids}
        inside = any(in_zone(past, current, area) for area in zones.values() if area)
        if not inside and (missing := [key for key, area in zones.items() if area is None]):
            return Truth.ERROR, f"{missing[0]} did not exist"
        return Truth.of(inside), f"{entity_id} was {current.state}"

    checks = each_entity(condition, condition.entity_ids, test)
    return first_of(checks, Truth.ERROR) or all_hold(condition, checks)


def entity_condition(run: RunMoment, condition: BoundStep) -> Check:
    """Test an entity condition, such as light.is_on. HA passes over targets without a value."""
    rule = condition.rule
    assert rule is not None
    if rule.reads_clock:
        raise UndecidedError(f"{condition.type} reads the present time, so it is not replayed")
    past, at = run.past, run.at

    def test(entity_id: str) -> tuple[Truth, str]:
        attribute, history = rule.attribute(entity_id), past.history(entity_id)
        index = past.index(entity_id, at, attribute)
        current = for_rule(history, index)
        if current is None or not rule.is_usable(current):
            found = f"{entity_id} was {value_of(current) or 'missing'}"
            return Truth.of(rule.behavior == "all"), found
        found = f"{subject(entity_id, attribute)} was {value_of(current, attribute)}"
        if not _matches(past, rule, current, at):
            return Truth.NO, found
        if rule.period and (since := _broken_until(run, rule, history, index)):
            return Truth.NO, f"{found} for only {length(at - since)}"
        return Truth.YES, found

    combine = all_hold if rule.behavior == "all" else any_holds
    return combine(condition, each_entity(condition, rule.entity_ids, test))


def _matches(past: Past, rule: EntityRule, state: State | None, at: datetime) -> bool:
    rule.read_thresholds_from(partial(past.state, at=at))
    return state is not None and rule.is_usable(state) and rule.matches(state)


def _broken_until(
    run: RunMoment, rule: EntityRule, history: History, index: int
) -> datetime | None:
    """Return when the present run of matching states began, if that is too recent."""
    cutoff = run.clock - rule.period
    while (began := history.time(index)) > cutoff:
        if gap := gap_at(gaps_in(history), began - timedelta(microseconds=1)):
            raise UndecidedError(gap)
        index -= 1
        earlier = history.time(index) if index >= 0 else began
        if not _matches(run.past, rule, for_rule(history, index), earlier):
            return began
    return None
