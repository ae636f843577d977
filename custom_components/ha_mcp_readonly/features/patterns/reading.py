"""Reads as much of the home's past as a search for patterns can afford."""

import asyncio
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite, nan
from typing import Any

from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT
from homeassistant.core import State

from ...base.coverage import Coverage, Gap, Why
from ...base.pacing import paced
from ...base.times import Window
from ...base.wording import counted
from ...ha.recorder import survey
from ...ha.recorder.database import async_query, is_recorded
from ...ha.recorder.events import type_keys
from ...ha.recorder.states import keys_of
from ...ha.recorder.statistics import Sample, Statistic
from ...home.history import limits, statistics
from ...home.history.history import History
from ...home.history.own_entities import own_entity_ids
from ...home.history.reach import async_reach
from ...home.history.reloads import RELOAD_SECONDS, SETTLING_SECONDS, Absence, async_not_outages
from ...home.history.runs import START_EVENTS
from ...home.history.states import async_histories
from ...home.history.uptime import async_uptime
from ...privacy.view import Home
from .chance import FEWEST, Watched
from .levels import HOUR, Hours, Level, steps
from .moments import MOMENTARY, Change, Moments, jumps, number, outages, state_moments
from .screening import async_suspects

STATE_ROWS = 250_000
"""Rows of entities with named states that one search reads. The quietest go first."""
NUMBER_ROWS = 100_000
ROWS_OF_A_NUMBER = 5_000
"""A number that reports more often is compared by its hourly statistics, and screened for jumps."""
SUSPECT_ROWS = 150_000

# Their states tell of Home Assistant's own doings, not of the home's.
_LEFT_OUT = ("automation", "update", "conversation", "stt", "tts", "notify")
_LONGEST_RUN = 86_400


@dataclass(slots=True, kw_only=True)
class Past:
    """The histories of the entities that changed often enough to be part of a pattern."""

    window: Window
    watched: Watched
    coverage: Coverage
    compared: int = 0
    """How many entities were looked at, the quiet ones included."""
    states: dict[str, History] = field(default_factory=dict)
    numbers: dict[str, History] = field(default_factory=dict)
    busy_numbers: dict[str, int] = field(default_factory=dict)
    """The rows of each number that was not read."""
    meters: set[str] = field(default_factory=set)
    runs: Collection[bytes] = ()
    """The contexts of automations' runs that have no parent, such as those set off by a time."""


def is_number(state: State | None) -> bool:
    """Whether an entity's states are numbers."""
    return state is not None and (
        ATTR_UNIT_OF_MEASUREMENT in state.attributes or isfinite(number(state.state))
    )


def is_meter(state: State | None) -> bool:
    """Whether an entity's number is a running total."""
    return state is not None and str(state.attributes.get("state_class")).startswith("total")


def too_busy(count: int, what: str) -> Coverage:
    """Return the gap of entities that wrote more than is read."""
    return Coverage((Gap(Why.CAPPED, f"{what} {counted(count, 'busy entity')}"),) if count else ())


async def async_past(home: Home, window: Window) -> Past:
    """Find out how much of a window is recorded, and when Home Assistant restarted in it."""
    reach = await async_reach(home, window)
    start, end = reach.found.timestamps
    restarts: list[float] = []
    stopped = start
    for place, span in enumerate(await async_uptime(home, reach.found)):
        if place or span.opened_by_start_up:
            if restarts and restarts[-1] >= stopped - RELOAD_SECONDS:
                restarts.pop()
            else:
                restarts.append(stopped - RELOAD_SECONDS)
            restarts.append(span.start.timestamp() + SETTLING_SECONDS)
        stopped = span.end.timestamp()

    def read(session: Any) -> set[bytes]:
        keys = type_keys(session, [START_EVENTS["automation"]]).values()
        bounds = start - _LONGEST_RUN, end, limits.EVENTS
        return set().union(*(survey.parentless_contexts(session, key, *bounds) for key in keys))

    runs = await async_query(home.runtime, read)
    capped = Coverage((Gap(Why.CAPPED, "earlier runs"),) if len(runs) >= limits.EVENTS else ())
    watched = Watched(start, end, restarts)
    return Past(window=reach.found, watched=watched, coverage=reach.coverage | capped, runs=runs)


async def async_read_home(
    home: Home,
    past: Past,
    among: Collection[str] | None,
    *,
    needs_contexts: Callable[[str], bool],
    with_numbers: bool,
    but: str = "",
) -> None:
    """Add the histories of these entities, or of all that the caller may see."""
    skipped = {*own_entity_ids(home), but}
    is_numeric: dict[str, bool] = {}
    async for state in paced(home.hass.states.async_all()):
        name = state.entity_id
        is_asked = (among is None or name in among) and name not in skipped
        if is_asked and state.domain not in _LEFT_OUT and home.can_see(name):
            numeric = is_number(state)
            if with_numbers or not numeric:
                is_numeric[name] = numeric
            if numeric and is_meter(state):
                past.meters.add(name)

    def count(session: Any) -> tuple[int, dict[str, int]]:
        keys = keys_of(home.hass, session, is_numeric)
        rows = survey.rows_written(home.hass, session, keys.values(), *past.window.timestamps)
        return len(keys), {name: rows[key] for name, key in keys.items() if key in rows}

    recorded, rows = await async_query(home.runtime, count)
    asked = [name async for name in paced(is_numeric) if among or needs_contexts(name)]
    left_out = [name async for name in paced(asked) if not is_recorded(home.hass, name)]
    past.coverage |= Coverage(tuple(Gap(Why.EXCLUDED, name) for name in left_out))
    of_states, of_numbers = (
        {
            name: n
            for name, n in rows.items()
            if n >= _fewest_rows(name) and is_numeric[name] is kind
        }
        for kind in (False, True)
    )
    states = _affordable(of_states, STATE_ROWS, STATE_ROWS)
    numbers = _affordable(of_numbers, NUMBER_ROWS, ROWS_OF_A_NUMBER)
    for contexts in (False, True):
        names = [name for name in states if needs_contexts(name) is contexts]
        past.states |= await async_histories(home, names, past.window, contexts=contexts)
    past.numbers = await async_histories(home, numbers, past.window)
    past.busy_numbers = {name: of_numbers[name] for name in of_numbers.keys() - numbers}
    past.coverage |= too_busy(len(of_states) - len(states), "the changes of")
    past.compared = recorded - (len(of_states) - len(states))


async def async_read_suspects(home: Home, past: Past, effects: Sequence[Moments]) -> None:
    """Add the histories of the busy numbers that seem to jump before these moments."""
    steady = past.busy_numbers.keys() - past.meters
    left, names = SUSPECT_ROWS, []
    for name in await async_suspects(home, steady, effects):
        if past.busy_numbers[name] <= left:
            left -= past.busy_numbers.pop(name)
            names.append(name)
    past.numbers |= await async_histories(home, names, past.window)
    past.coverage |= too_busy(len(steady) - len(names), "all but a sample of the jumps of")


def _fewest_rows(entity_id: str) -> int:
    """To come back to a state, an entity has to leave it."""
    return FEWEST if entity_id.startswith(MOMENTARY) else 2 * FEWEST - 1


def _affordable(rows: Mapping[str, int], budget: int, most: int) -> list[str]:
    taken = []
    for name in sorted(rows, key=lambda name: (rows[name], name)):
        if rows[name] > most or (budget := budget - rows[name]) < 0:
            break
        taken.append(name)
    return taken


async def async_moments(
    home: Home, past: Past, states: Collection[History], numbers: Collection[History]
) -> list[Moments]:
    """Return all that happened in these histories, but for restarts and reloads."""

    def gather() -> tuple[list[Moments], list[Absence]]:
        found = [each for one in states for each in state_moments(one, past.watched, past.runs)]
        for history in numbers:
            if history.entity_id not in past.meters:
                found += jumps(history, past.watched)
        return found, [
            Absence(history.entity_id, *outage)
            for history in (*states, *numbers)
            for outage in outages(history, past.watched)
        ]

    found, absences = await asyncio.to_thread(gather)
    harmless = await async_not_outages(home, absences)
    dropouts: dict[str, Moments] = {}
    async for absence in paced(absences):
        if absence not in harmless:
            name = absence.entity_id
            dropouts.setdefault(name, Moments(name, Change.OUTAGE)).add(absence.start)
    return [*dropouts.values(), *found]


async def async_hourly_levels(home: Home, past: Past, hours: Hours) -> list[Level]:
    """Return the levels of the busy numbers that have statistics, as many as one read takes."""

    def level(statistic: Statistic, samples: list[Sample]) -> Level:
        values = [nan] * hours.count
        for sample in samples:
            value = sample.change if statistic.is_meter else sample.mean
            if value is not None and hours.start <= sample.start < hours.end:
                values[int(sample.start - hours.start) // HOUR] = value
        return Level(statistic.statistic_id, hours.swings(steps(values)))

    found = await statistics.async_statistics(home, list(past.busy_numbers))
    wanted = [found[name] for name in sorted(found)][: statistics.MAX_SAMPLES // (hours.count + 1)]
    return await statistics.async_samples(home, wanted, hours.window, level) if wanted else []
