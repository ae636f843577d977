"""Sensors that have stopped reporting, judged by their own usual rhythm."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from math import inf
from typing import NamedTuple

from homeassistant.util import dt as dt_util

from ....base.coverage import Gap, Why
from ....base.numbers import finite_number
from ....base.pacing import paced
from ....base.problem import Problem, Severity
from ....base.times import format_duration
from ....base.wording import counted, some
from ....home.entity_index import EntityInfo
from ....home.entity_view import EntityView, entity_view
from ....home.history.history import History
from ....home.history.uptime import Span
from ..check import Runs, check
from ..facts import Facts

HISTORY = timedelta(days=14)
SHORTEST_SILENCE = timedelta(hours=1)
TIMES_USUAL = 4
FEWEST_CHANGES = 12
# A value this near to nothing is a rest: an idle plug, a dark night, a dry week.
_AT_REST = 0.02
_ROWS_EACH = 50
# The rows that are read of the sensors which seem silent, by how many those are at most. Those of
# a few lie close together, and no affordable number would reach far back for very many.
_ROWS_OF_SUSPECTS = {4: 1_000_000, 100: 250_000, inf: 60_000}
_START_UP = timedelta(minutes=10)


class _Rhythm(NamedTuple):
    changed: datetime
    pauses: int
    longest_pause: timedelta
    is_at_rest: bool


class _Silent(NamedTuple):
    heard: datetime
    usual: timedelta | None
    """None if it changed too seldom to have a rhythm."""
    entity: EntityInfo


@check(runs=Runs.COSTLY, needs="recorder", topics=("stale", "stale_entities", "sensors"))
async def stale_sensors(facts: Facts) -> AsyncIterator[Problem]:
    """Report each silent device once. One that reports anything at all is alive."""
    spans = await facts.uptime(HISTORY)
    quiet = await _quiet(facts, spans)

    async def judged(ids: Collection[str], rows: int) -> tuple[dict[str, _Silent], list[Gap]]:
        """Return those that nothing excuses, and the gaps of the ones that were read in part."""
        with facts.apart() as gaps:
            histories = await facts.histories(ids, HISTORY, rows)
        facts.missed(*(gap for gap in gaps if gap.why is not Why.CAPPED))
        found = await asyncio.to_thread(
            lambda: {
                id_: s for id_ in ids if (s := _silent(facts, *quiet[id_], histories[id_], spans))
            }
        )
        return found, [gap for gap in gaps if gap.why is Why.CAPPED and gap.subject in found]

    # Earlier rows can only excuse a silence: the latest few clear most sensors, and convict none.
    silent, cut = await judged(quiet, _ROWS_EACH)
    if open_ := {gap.subject for gap in cut}:
        rows = next(rows for most, rows in _ROWS_OF_SUSPECTS.items() if len(open_) <= most)
        whole, cut = await judged(open_, max(rows // len(open_), _ROWS_EACH))
        silent = {id_: each for id_, each in silent.items() if id_ not in open_} | whole
    if cut:
        facts.missed(Gap(Why.CAPPED, f"the earlier past of {counted(len(cut), 'silent sensor')}"))
    unsure = sorted(gap.subject for gap in cut if silent.pop(gap.subject).usual is not None)
    if unjudged := sum(each.usual is None for each in silent.values()):
        facts.notes.append(f"Too little history to judge: {counted(unjudged, 'quiet sensor')}.")
    by_device: defaultdict[str, list[_Silent]] = defaultdict(list)
    for entity_id, each in sorted(silent.items()):
        if each.usual is not None:
            by_device[each.entity.device_id or entity_id].append(each)
    async for sensors in paced(by_device.values()):
        yield await _problem(facts, sensors)
    if unsure:
        yield Problem(
            severity=Severity.WARNING,
            text=f"{counted(len(unsure), 'busy sensor')} fell silent, which may be a usual rest.",
            evidence=f"{some(unsure, 3)}: too many rows to compare with all of the past.",
            next_step=f"get_history(entity_id={unsure[0]}, start=7d)",
            entity_ids=unsure,
        )


def _silent(
    facts: Facts, entity: EntityInfo, view: EntityView, history: History, spans: Sequence[Span]
) -> _Silent | None:
    if (rhythm := _rhythm(history)) is None or rhythm.pauses < FEWEST_CHANGES:
        return _Silent(view.last_reported, None, entity)
    # At a start every sensor is written once, whether or not its device is alive.
    heard = rhythm.changed if _is_start_up(view, spans) else view.last_reported
    excused = max(SHORTEST_SILENCE, TIMES_USUAL * rhythm.longest_pause)
    if rhythm.is_at_rest or _silence(facts, heard, spans) <= excused:
        return None
    return _Silent(heard, rhythm.longest_pause, entity)


async def _problem(facts: Facts, sensors: list[_Silent]) -> Problem:
    heard, usual, entity = max(sensors, key=lambda each: each.heard)
    assert usual is not None
    entity_ids = [each.entity.entity_id for each in sensors]
    return Problem(
        severity=Severity.ERROR if await facts.dependants(entity_ids) else Severity.WARNING,
        text=f"{facts.name(entity)} seems to have stopped reporting.",
        since=heard,
        evidence=f"{some(entity_ids, 3)}: longest pause seen before, {format_duration(usual)}.",
        next_step=f"diagnose_entity(entity_id={entity.entity_id})",
        entity_ids=entity_ids,
    )


async def _quiet(facts: Facts, spans: Sequence[Span]) -> dict[str, tuple[EntityInfo, EntityView]]:
    """Return the measurements of the devices that have said nothing for a while."""
    quiet: list[tuple[EntityInfo, EntityView]] = []
    alive: set[str | None] = set()
    async for entity in paced(await facts.of_domain("sensor", "binary_sensor")):
        if (view := entity_view(facts.home, entity.entity_id)) is None:
            continue
        is_recent = facts.now - view.last_reported < SHORTEST_SILENCE
        if is_recent and not _is_start_up(view, spans):
            alive.update([entity.device_id] if entity.device_id and not entity.secondary else [])
        elif _is_measurement(entity, view):
            quiet.append((entity, view))
    return {
        entity.entity_id: (entity, each) for entity, each in quiet if entity.device_id not in alive
    }


def _is_measurement(entity: EntityInfo, view: EntityView) -> bool:
    """Meters and full batteries stand still whenever nothing is used."""
    if not finite_number(view.state) or entity.device_class == "battery":
        return False
    return not str(view.attribute("state_class")).startswith("total")


def _is_start_up(view: EntityView, spans: Sequence[Span]) -> bool:
    return len(spans) > 1 and abs(view.last_reported - spans[-1].start) < _START_UP


def _silence(facts: Facts, heard: datetime, spans: Sequence[Span]) -> timedelta:
    """Return the time since `heard` in which Home Assistant was there to listen."""
    gaps = (later.start - max(earlier.end, heard) for earlier, later in pairwise(spans))
    return facts.now - heard - sum((gap for gap in gaps if gap > timedelta()), timedelta())


def _rhythm(history: History) -> _Rhythm | None:
    """Measure the pauses between changes of value, if there was a value."""
    numbers, start = list(map(finite_number, history.values)), history.window.start.timestamp()
    last, was_away = None, True
    changed = longest = largest = 0.0
    pauses = 0
    for time, code in zip(history.times, history.codes, strict=True):
        if (value := numbers[code]) is None or time <= start:
            was_away = True  # An outage is no pause, and would excuse any later silence.
        elif value != last:
            if not was_away:
                pauses += 1
                longest = max(longest, time - changed)
            largest = max(largest, abs(value))
            last, changed, was_away = value, time, False
    if last is None:
        return None
    at, is_at_rest = dt_util.utc_from_timestamp(changed), abs(last) <= _AT_REST * largest
    return _Rhythm(at, pauses, timedelta(seconds=longest), is_at_rest)
