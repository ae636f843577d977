"""Busy sensors' histories, without the stretches that cannot matter to one question.

Every row of an outline is real, but only its own question may be put to it. A sensor that has
none, as whenever there is doubt, is for the caller to read whole.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import groupby, pairwise
from typing import Any

from homeassistant.const import (
    ATTR_FRIENDLY_NAME,
    ATTR_UNIT_OF_MEASUREMENT,
    STATE_UNAVAILABLE,
    STATE_UNKNOWN,
)
from homeassistant.core import State
from homeassistant.util import dt as dt_util

from ...base.numbers import finite_number
from ...base.times import Window
from ...ha.recorder import ranges as stored
from ...ha.recorder.database import async_query, is_recorded
from ...ha.recorder.states import Hole, keys_of, time_of_row
from ...ha.recorder.statistics import Grain
from ...privacy.view import Home
from .history import History, async_over_rows
from .states import async_histories, has_plain_readings

type Band = tuple[float, float]
"""The readings above one number and below another."""

_PERIOD = int(Grain.FIVE_MINUTES)
_INSTANT = 0.001
# In periods. A hole costs two queries, and the row that ends it shows the sensor's name and unit.
_SHORTEST_HOLE, _LONGEST_HOLE = 4, 72
_NAMING = (ATTR_FRIENDLY_NAME, ATTR_UNIT_OF_MEASUREMENT)


async def async_at_moments(
    home: Home, entity_ids: Collection[str], window: Window, moments: Iterable[float], busy: int
) -> dict[str, History]:
    """Outline the sensors that have over `busy` rows, for their states at these moments."""
    if not (states := _sensors(home, entity_ids)):
        return {}
    start, end = window.timestamps

    def busy_ones(session: Any) -> list[str]:
        keys = keys_of(home.hass, session, states).items()
        return [name for name, key in keys if time_of_row(session, key, start, end, busy)]

    # The first rows tell where the record begins.
    edges = sorted(at for at in {start + _PERIOD, *moments, end} if start + _PERIOD <= at <= end)
    between = ((after + _INSTANT, until - _INSTANT) for after, until in pairwise(edges))
    holes = [(after, until) for after, until in between if after < until]
    names = await async_query(home.runtime, busy_ones) if holes else []
    return await _async_read(home, window, dict.fromkeys(names, holes))


async def async_in_bands(
    home: Home,
    bands: Mapping[str, Sequence[Band]],
    window: Window,
    since: float,
    ends: Sequence[float],
    busy: int,
) -> dict[str, History]:
    """Outline sensors for their readings in some bands, by the recorder's five-minute statistics.

    Kept are also all rows up to `since`, over `busy` rows before each of `ends`, and the lowest and
    the highest reading.
    """
    states = {
        name: state
        for name, state in _sensors(home, bands).items()
        if stored.reports_numbers(state) and has_plain_readings(home, name)
        if all(isinstance(state.attributes.get(key), str) for key in _NAMING)
    }
    start, end = window.timestamps
    holes: dict[str, list[Hole]] = {}
    extremes: dict[str, set[float]] = {}

    def plan(session: Any) -> None:
        for name, key in keys_of(home.hass, session, states).items():
            tails = [(time_of_row(session, key, start, at, busy) or start, at) for at in ends]
            if all(first == start for first, _ in tails):
                continue
            ranges = stored.five_minute_ranges(session, states[name], since + _PERIOD, end)
            calm, extremes[name] = _calm_periods(ranges, bands[name], tails)
            own = _holes(calm)
            # Rows cost least to read all at once.
            if sum(until - after for after, until in own) > (end - start) / 2:
                holes[name] = own
        for name in holes.keys() - stored.of_one_unit(session, [states[each] for each in holes]):
            del holes[name]

    if states:
        await async_query(home.runtime, plan)
    return {
        name: history
        for name, history in (await _async_read(home, window, holes)).items()
        if await async_over_rows(
            partial(_bears_out, history, holes[name], bands[name], extremes[name]), history
        )
    }


def _sensors(home: Home, entity_ids: Iterable[str]) -> dict[str, State]:
    return {
        name: state
        for name in entity_ids
        if name.startswith("sensor.") and (state := home.hass.states.get(name))
        if home.can_see(name) and home.has("recorder") and is_recorded(home.hass, name)
    }


async def _async_read(
    home: Home, window: Window, holes: Mapping[str, Sequence[Hole]]
) -> dict[str, History]:
    """Where a gap begins or ends is told by rows, which must not be in a hole."""
    found = await async_histories(home, holes, window, attributes=True, holes=holes)
    return {
        name: history
        for name, history in found.items()
        if history.times and history.times[0] <= holes[name][0][0] and not history.other_gaps
    }


def _touches(bands: Iterable[Band], low: float, high: float) -> bool:
    return any(high > above and low < below for above, below in bands)


def _calm_periods(
    ranges: stored.Ranges, bands: Sequence[Band], kept: Sequence[tuple[float, float]]
) -> tuple[list[float], set[float]]:
    """Return the periods that need no rows, and the extremes of those that would need none."""
    calm = [
        at
        for at in sorted(ranges)
        if not _touches(bands, *ranges[at])
        if not any(at <= last and first <= at + _PERIOD for first, last in kept)
    ]
    if not calm:
        return [], set()
    lowest, highest = (
        min(calm, key=lambda at: ranges[at][0]),
        max(calm, key=lambda at: ranges[at][1]),
    )
    extremes = {ranges[lowest][0], ranges[highest][1]}
    return [at for at in calm if at not in (lowest, highest)], extremes


def _holes(periods: Sequence[float]) -> list[Hole]:
    holes: list[Hole] = []
    for _, run in groupby(enumerate(periods), key=lambda each: each[1] - each[0] * _PERIOD):
        if len(starts := [at for _, at in run]) >= _SHORTEST_HOLE:
            holes += pairwise([*starts[::_LONGEST_HOLE], starts[-1] + _PERIOD - _INSTANT])
    return holes


def _bears_out(
    history: History, holes: Sequence[Hole], bands: Sequence[Band], extremes: set[float]
) -> bool:
    """Whether the rows agree with the statistics, and are outside the bands around each hole."""

    def is_outside(at: float) -> bool:
        text = history.text(history.index_at(dt_util.utc_from_timestamp(at)))
        if (number := finite_number(text)) is None:
            return text in (STATE_UNAVAILABLE, STATE_UNKNOWN)
        return not _touches(bands, number, number)

    namings = {
        tuple(str(each.shown.get(key)) for key in _NAMING)
        for each in history.attribute_sets
        if each.shown
    }
    return (
        len(namings) == 1
        and extremes.issubset(map(finite_number, history.values))
        and all(is_outside(at) for hole in holes for at in hole)
    )
