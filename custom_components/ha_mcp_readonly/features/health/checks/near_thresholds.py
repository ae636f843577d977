"""Values that are close to a limit in an automation."""

from collections.abc import AsyncIterator, Iterator, Mapping
from typing import Any, NamedTuple

from ....base.numbers import finite_number
from ....base.pacing import paced
from ....base.problem import Problem, Severity
from ....base.tree import as_mapping
from ....home.entity_view import entity_view
from ..check import Runs, check
from ..facts import Facts
from ..lint_results import Loaded, async_reviewed, redacted

NEAR_SHARE = 0.05
# A share of a temperature means nothing, as its zero is arbitrary.
_NEAR_DEGREES = {"°C": 1.0, "°F": 2.0, "K": 1.0}


class _Limit(NamedTuple):
    owner: str
    entity_id: str
    attribute: str | None
    side: str
    bound: str
    """A number, or the entity that holds it."""
    unit: str | None = None


@check(runs=Runs.INFORMATION, topics=("thresholds",))
async def near_thresholds(facts: Facts) -> AsyncIterator[Problem]:
    """Compare with the limits that triggers and conditions really have."""
    async for limit in paced(await async_reviewed(facts, _limits)):
        if facts.home.can_see(limit.owner) and (problem := _judge(facts, limit)):
            yield problem


def _judge(facts: Facts, limit: _Limit) -> Problem | None:
    home = facts.home
    if (view := entity_view(home, limit.entity_id)) is None:
        return None
    name, unit, state = limit.entity_id, view.unit, view.state
    if limit.attribute:
        name, unit = f"{name} {limit.attribute}", None
        state = str(view.attribute(limit.attribute))
    holder = entity_view(home, limit.bound)
    value, bound = finite_number(state), finite_number(holder.state if holder else limit.bound)
    if value is None or bound is None or limit.unit not in (None, unit):
        return None
    margin = _NEAR_DEGREES.get(unit or "", NEAR_SHARE * abs(bound))
    if not margin or abs(value - bound) > margin:
        return None
    return Problem(
        severity=Severity.INFO,
        text=f"{name} is {value:g}{f' {unit}' if unit else ''}, near the limit "
        f"{limit.side} {bound:g}{f' ({limit.bound})' if holder else ''} in {limit.owner}.",
        entity_ids=[limit.entity_id, limit.owner],
    )


def _limits(facts: Facts, loaded: Loaded) -> list[_Limit]:
    limits: list[_Limit] = []
    for definition in filter(loaded.get, loaded):
        for step in redacted(facts, definition).walk():
            if not step.switched_off and step.section != "action":
                attribute = str(step.options.get("attribute", "")) or None
                limits += (
                    _Limit(definition.item, entity_id, attribute, *bound)
                    for bound in _bounds(step.options)
                    for entity_id in step.entity_ids
                )
    return list(dict.fromkeys(limits))


def _bounds(options: Mapping[str, Any]) -> Iterator[tuple[str, str, str | None]]:
    if "value_template" not in options:
        yield from ((key, str(options[key]), None) for key in ("above", "below") if key in options)
    threshold = as_mapping(options.get("threshold"))
    sides = {"value": str(threshold.get("type")), "value_min": "from", "value_max": "to"}
    for key, side in sides.items():
        if given := as_mapping(threshold.get(key)):
            choice = given.get("active_choice") or ("number" if "number" in given else "entity")
            yield side, str(given.get(choice)), given.get("unit_of_measurement")
