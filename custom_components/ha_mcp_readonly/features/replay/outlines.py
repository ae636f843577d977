"""Spares a long replay the rows of busy sensors that a trigger or a condition does not look at."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from math import inf

from ...automation.replay import limits
from ...automation.replay.engine import Alike
from ...automation.replay.logic import BoundStep, Logic
from ...automation.replay.past import Past
from ...base.numbers import finite_number
from ...base.times import Window
from ...home.history.history import History
from ...home.history.outlines import Band, async_at_moments, async_in_bands
from ...home.history.uptime import Span
from ...privacy.view import Home

_MOST_MOMENTS = 200


async def async_outline_triggers(
    home: Home, past: Past, logic: Logic, window: Window, since: datetime, spans: Sequence[Span]
) -> None:
    """Outline the sensors that are only held against fixed thresholds."""
    plain = {each: band for each in logic.triggers if (band := _band(each))}
    whole = {name for each in logic.triggers if each not in plain for name in each.entity_ids}
    bands: defaultdict[str, list[Band]] = defaultdict(list)
    for trigger, band in plain.items():
        for entity_id in set(trigger.entity_ids) - whole - past.histories.keys():
            bands[entity_id].append(band)
    # The latest rows of a span give its near misses, and show that it is a busy one.
    ends, busy = [span.end.timestamp() for span in spans], max(limits.BUSY_ROWS, limits.NEAR_MISSES)
    _hand_out(past, plain, await async_in_bands(home, bands, window, since.timestamp(), ends, busy))


async def async_outline_conditions(
    home: Home, past: Past, logic: Logic, window: Window, firings: Sequence[Alike]
) -> None:
    """Outline the sensors whose states are tested at no more than a few firings."""
    if not 0 < len(firings) <= _MOST_MOMENTS:
        return
    steps = [step for top in logic.conditions for step in top.walk()]
    plain = [each for each in steps if each.type in ("state", "numeric_state") and _is_plain(each)]
    names = {name for each in plain for name in each.entity_ids} - past.histories.keys()
    moments = [firing.at.timestamp() for firing, _ in firings]
    _hand_out(past, plain, await async_at_moments(home, names, window, moments, limits.BUSY_ROWS))


def _hand_out(past: Past, steps: Iterable[BoundStep], found: Mapping[str, History]) -> None:
    for step in steps:
        if own := {name: found[name] for name in step.entity_ids if name in found}:
            past.outlines[step] = own


def _is_plain(step: BoundStep) -> bool:
    """Whether it has no template, which might read anything."""
    is_fixed = step.enabled is True and step.period is not None
    return is_fixed and not step.obstacle and "value_template" not in step.options


def _band(trigger: BoundStep) -> Band | None:
    options = trigger.options
    if trigger.type != "numeric_state" or "attribute" in options or not _is_plain(trigger):
        return None
    above, below = (
        otherwise if options.get(side) is None else finite_number(options[side])
        for side, otherwise in (("above", -inf), ("below", inf))
    )
    return None if above is None or below is None else (above, below)
