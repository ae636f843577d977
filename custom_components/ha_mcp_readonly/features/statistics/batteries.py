"""When a battery will be empty, going by how it has fallen since it was last full."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import correlation, linear_regression

from homeassistant.const import PERCENTAGE
from homeassistant.util import dt as dt_util

from ...base.numbers import finite_number
from ...base.pacing import paced
from ...base.wording import counted
from ...ha.recorder.statistics import async_means_at
from ...home.entity_index import EntityInfo
from ...home.entity_view import entity_view
from ...home.history.samples import async_sampled_states
from ...home.history.statistics import async_statistics
from ...privacy.view import Home

_DAY = 86_400
# Levels are looked up at one time of day, as they follow the day's temperature.
_DAYS_BACK = (*range(180, 60, -10), *range(60, 14, -4), *range(14, 0, -1))
_STATE_DAYS = 14
# The shortest of these in which it clearly falls gives the pace, since the end comes faster.
_SPANS_IN_DAYS = (14, 45, 180)
_FEWEST_DAYS = 4
_SMALLEST_FALL = 4
_STEADY_DAYS = 30
_FRESH_RISE = 15
_CLEAR = -0.8

type _Levels = Sequence[tuple[float, float]]


@dataclass(frozen=True, slots=True)
class Forecast:
    """What a battery's past says."""

    sentence: str
    days_left: float | None = None


def battery_level(home: Home, entity: EntityInfo) -> float | None:
    """Return the percentage, if this is a battery's level."""
    if entity.domain != "sensor" or entity.device_class != "battery":
        return None
    view = entity_view(home, entity.entity_id)
    level = view.number if view and view.unit in (PERCENTAGE, None) else None
    return level if level is not None and 0 <= level <= 100 else None


async def async_forecasts(home: Home, levels: Mapping[str, float]) -> dict[str, Forecast]:
    """Forecast from statistics, or else from states. A battery with no clear course is left out."""
    if not (levels and home.has("recorder")):
        return {}
    time = dt_util.utcnow().timestamp()
    hours = [time - time % 3600 - days * _DAY for days in _DAYS_BACK]
    statistics = await async_statistics(home, levels)
    past = await async_means_at(home.runtime, statistics.values(), hours)
    if others := [name for name in levels if len(past.get(name, ())) < _FEWEST_DAYS]:
        read = await async_sampled_states(home, others, hours[-_STATE_DAYS:])
        past |= {name: _levels(read.found.get(name, ())) async for name in paced(others)}
    return {
        name: found_one
        async for name, level in paced(levels.items())
        if (found_one := forecast([*past.get(name, ()), (time, level)]))
    }


def _levels(states: Iterable[tuple[float, str]]) -> list[tuple[float, float]]:
    return [(at, level) for at, state in states if (level := finite_number(state)) is not None]


def forecast(levels: _Levels) -> Forecast | None:
    """Judge times and levels, of which the last is the present."""
    now, level = levels[-1]
    if len(levels) == 1:
        return None
    # Some devices report 0 for a moment, which is neither a fall nor a new battery.
    levels = [each for at, each in enumerate(levels) if not _is_dip(levels, at)]
    rises = [at for at, (a, b) in enumerate(pairwise(levels), 1) if b[1] - a[1] >= _FRESH_RISE]
    if sum(now - levels[at][0] <= _STEADY_DAYS * _DAY for at in rises) >= 3:
        return Forecast("It is recharged often, or its level swings, so there is no forecast.")
    levels = levels[rises[-1] :] if rises else levels
    fresh = f"It was replaced or charged by {_date(levels[0][0])}. " if rises else ""
    for days in _SPANS_IN_DAYS:
        recent = [each for each in levels if now - each[0] <= (days + 1) * _DAY]
        if level > 0 and (pace := _pace(recent)):
            left = level / pace
            return Forecast(
                f"{fresh}It falls {_per(pace)}, so it may be empty in {_in(left, now)}.", left
            )
    values, days = [value for _, value in levels], round((now - levels[0][0]) / _DAY)
    if days >= _STEADY_DAYS and max(values) - min(values) < _SMALLEST_FALL:
        return Forecast(f"{fresh}Its level has hardly moved in {days} days.")
    return Forecast(fresh.strip()) if fresh else None


def _is_dip(levels: _Levels, at: int) -> bool:
    if not 0 < at < len(levels) - 1:
        return False
    before, level, after = (value for _, value in levels[at - 1 : at + 2])
    return after - level >= _FRESH_RISE and 0 <= before - after < _SMALLEST_FALL


def _pace(levels: _Levels) -> float | None:
    """Return the points lost a day, if that is clear. One step down is no pace."""
    days, values = [time / _DAY for time, _ in levels], [value for _, value in levels]
    if (
        len(set(values)) < 3
        or days[-1] - days[0] < _FEWEST_DAYS
        or values[0] - values[-1] < _SMALLEST_FALL
        or correlation(days, values) > _CLEAR
    ):
        return None
    pace = -linear_regression(days, values).slope
    higher = next(
        day for day, v in zip(days[::-1], values[::-1], strict=True) if v > values[-1] + 1
    )
    step = min(abs(a - b) for a, b in pairwise(values) if a != b)
    has_levelled_off = (days[-1] - higher) * pace > max(_SMALLEST_FALL, 2 * step + pace * 10)
    return None if has_levelled_off else pace


def _per(pace: float) -> str:
    return f"{pace:.2g} points a day" if pace >= 0.5 else f"{pace * 30:.2g} points a month"


def _in(days: float, now: float) -> str:
    if days > 730:
        return "over two years"
    if days > 90:
        return f"about {round(days / 30.4)} months"
    return f"about {counted(max(round(days), 1), 'day')}, around {_date(now + days * _DAY)}"


def _date(time: float) -> str:
    return f"{dt_util.as_local(dt_util.utc_from_timestamp(time)):%F}"
