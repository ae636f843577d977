"""Helpers whose settings do not suit what their inputs have really done."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT, STATE_UNKNOWN, UnitOfPower

from ...automation.lints.subjects import doubt, period_of
from ...base.numbers import finite_number
from ...base.problem import Problem
from ...base.wording import length, moment, times
from ...home.entity_view import NO_VALUE, entity_view
from ...home.history.states import History, async_histories
from ...privacy.view import Home
from .model import until_now

_LOOK_BACK = timedelta(days=1)
_MOST_ROWS = 500
_LONG = timedelta(minutes=5)
_AT_ONCE = timedelta(seconds=1)
# A value below this share of its neighbour is as good as none.
_NEXT_TO_NOTHING = 0.1
_SEVERAL = 3
_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86400}
_PREFIXES = {"k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}


class _Reading(NamedTuple):
    at: datetime
    value: float


@dataclass(frozen=True, slots=True)
class _Past:
    """A helper's day up to `at`. `readings` and `unit` are those of its first input."""

    config: Mapping[str, Any]
    at: datetime
    own: History
    inputs: Sequence[History]
    readings: Sequence[_Reading]
    unit: object

    @property
    def source(self) -> str:
        return self.inputs[0].entity_id

    @property
    def value(self) -> float | None:
        return _number_at(self.inputs[0], self.at)

    @property
    def steady_for(self) -> timedelta:
        """For how long the source has held the same number."""
        has_number = self.readings and self.value is not None
        return self.at - self.readings[-1].at if has_number else timedelta(0)


async def async_helper_trap(
    home: Home,
    entity_id: str,
    platform: str,
    config: Mapping[str, Any],
    inputs: Sequence[str],
    at: datetime,
) -> Problem | None:
    """Return the setting that makes a helper's value surprising, if its inputs' past shows one."""
    if not (inputs and (trap := _TRAPS.get(platform))):
        return None
    window = until_now(at - _LOOK_BACK, at + _AT_ONCE)
    found = await async_histories(home, [entity_id, *inputs], window, max_rows=_MOST_ROWS)
    first, view = found[inputs[0]], entity_view(home, inputs[0])
    readings = [
        _Reading(first.time(row), value)
        for row in range(len(first))
        if (value := finite_number(first.text(row))) is not None
    ]
    unit = view and view.attribute(ATTR_UNIT_OF_MEASUREMENT)
    histories = [found[each] for each in inputs]
    return trap(_Past(config, at, found[entity_id], histories, readings, unit))


def _text_at(history: History, at: datetime) -> str | None:
    row = history.index_at(at)
    return history.text(row) if row >= 0 and history.covers(at) else None


def _number_at(history: History, at: datetime) -> float | None:
    return finite_number(_text_at(history, at))


def _change(old: _Reading, new: _Reading) -> str:
    return f"from {old.value:.10g} to {new.value:.10g} at {moment(new.at)}"


def _step_as_slope(past: _Past) -> Problem | None:
    method = past.config.get("method")
    if method == "left" or past.config.get("max_sub_interval"):
        return None
    scale = _SECONDS.get(str(past.config.get("unit_time")), _SECONDS["h"])
    scale_of_unit = _PREFIXES.get(str(past.config.get("unit_prefix")), 1)
    for old, new in reversed([*pairwise(past.readings)]):
        low, high = sorted((abs(old.value), abs(new.value)))
        if (held := new.at - old.at) < _LONG or low >= high * _NEXT_TO_NOTHING:
            continue
        # A source that repeats its value leaves no row, so the helper's own rise must confirm it.
        before, after = (_text_at(past.own, at) for at in (new.at - _AT_ONCE, new.at + _AT_ONCE))
        start, end = 0 if before == STATE_UNKNOWN else finite_number(before), finite_number(after)
        width = held.total_seconds() / scale / scale_of_unit
        area = width * (new.value if method == "right" else (old.value + new.value) / 2)
        if start is None or end is None or abs(end - start - area) >= abs(area) * _NEXT_TO_NOTHING:
            continue
        return doubt(
            f"{past.source} jumped {_change(old, new)}, and without `method: left` the new value"
            f" counts for the {length(held)} before it too.",
            ("method",),
            "Set `method: left`, and a `max_sub_interval`.",
        )
    return None


def _miscounted(past: _Past) -> Problem | None:
    source, steps = past.source, [*pairwise(past.readings)]
    if past.unit in tuple(UnitOfPower):
        problem = f"A utility meter adds up energy, and {source} measures power ({past.unit})."
        return doubt(problem, ("source",), "Put an Integral helper between the two.")
    falls = [(old, new) for old, new in steps if new.value < old.value]
    if past.config.get("delta_values"):
        if falls or len(steps) < _SEVERAL:
            return None
        problem = f"With `delta_values` it adds each whole reading, and {source} only ever rose."
        return doubt(problem, ("delta_values",), "If that is a running total, remove the option.")
    # A total that is straight back where it was has had a glitch, and no reset.
    following = dict(steps)
    resets = [
        (old, new)
        for old, new in falls
        if 0 <= new.value < old.value * _NEXT_TO_NOTHING
        if following.get(new, new).value < old.value
    ]
    if past.config.get("net_consumption"):
        if not resets:
            return None
        problem = f"{source} fell {_change(*resets[-1])}, which `net_consumption` subtracts."
        return doubt(problem, ("net_consumption",), "If the source resets, remove the option.")
    return _ignored_falls(past, [each for each in falls if each not in resets])


def _ignored_falls(past: _Past, falls: Sequence[tuple[_Reading, _Reading]]) -> Problem | None:
    moves = [abs(new.value - old.value) for old, new in pairwise(past.readings)]
    if sum(old.value - new.value for old, new in falls) <= sum(moves) * _NEXT_TO_NOTHING:
        return None
    fell = f"{past.source} fell {times(len(falls))}, last {_change(*falls[-1])}"
    values = [each.value for each in past.readings]
    # Amounts differ from each other by about their own size, and go both ways. Totals do not.
    if 1 < len(falls) < len(moves) and min(values) >= 0 and median(moves) > median(values) / 4:
        return doubt(
            f"{fell}, so it is no running total, and without `delta_values` only its rises count.",
            ("source",),
            "If each reading is the use since the last, set `delta_values: true`.",
        )
    return doubt(
        f"{fell}; without `net_consumption` falls are ignored and every rise counts as new use.",
        ("source",),
        "If the falls are real, set `net_consumption: true`; if not, mend the source.",
    )


def _partial_sum(past: _Past) -> Problem | None:
    if past.config.get("type") != "sum" or not past.config.get("ignore_non_numeric"):
        return None
    gaps = (
        (history.time(row), history.entity_id, history.text(row))
        for history in past.inputs
        for row in range(len(history))
        if history.text(row) in NO_VALUE
    )
    for at, entity_id, state in sorted(gaps, reverse=True):
        if _number_at(past.own, at + _AT_ONCE) is not None:
            return doubt(
                f"With `ignore_non_numeric` the sum went on without {entity_id}, which was {state}"
                f" at {moment(at)}; a meter takes its return for new use.",
                ("ignore_non_numeric",),
                "For a sum of meters, switch the option off.",
            )
    return None


def _within_hysteresis(past: _Past) -> Problem | None:
    margin, value = finite_number(past.config.get("hysteresis")), past.value
    for key in ("upper", "lower"):
        limit = finite_number(past.config.get(key))
        if margin and value is not None and limit is not None and abs(value - limit) <= margin:
            return doubt(
                f"{past.source} is {value:g}, and `hysteresis` lies on both sides of {limit:g}: it"
                f" switches only above {limit + margin:g} and below {limit - margin:g}.",
                ("hysteresis",),
                f"Set `{key}` midway between the two switching points that you want.",
            )
    return None


def _stale_rate(past: _Past) -> Problem | None:
    pauses = [new.at - old.at for old, new in pairwise(past.readings[-2:])]
    usual = max([_LONG, *(each * _SEVERAL for each in pauses)])
    is_moving = bool(_number_at(past.own, past.at))
    if past.config.get("max_sub_interval") or not is_moving or past.steady_for <= usual:
        return None
    return doubt(
        f"{past.source} has not changed for {length(past.steady_for)}, and without"
        " `max_sub_interval` the last rate stays until it reports again.",
        ("source",),
        "Set `max_sub_interval`, so that the rate falls to 0.",
    )


def _no_samples(past: _Past) -> Problem | None:
    age = period_of(past.config.get("max_age"))
    is_empty = _text_at(past.own, past.at) == STATE_UNKNOWN
    if past.config.get("keep_last_sample") or not (age and is_empty and past.steady_for >= age):
        return None
    return doubt(
        f"{past.source} has not changed within `max_age` ({length(age)}), so no sample is left.",
        ("max_age",),
        "Set `keep_last_sample: true`, or lengthen `max_age`.",
    )


_TRAPS: Mapping[str, Callable[[_Past], Problem | None]] = {
    "derivative": _stale_rate,
    "group": _partial_sum,
    "integration": _step_as_slope,
    "statistics": _no_samples,
    "threshold": _within_hysteresis,
    "utility_meter": _miscounted,
}
