"""What came of each firing in a replay, and which of them differ from the real runs."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from heapq import merge
from itertools import chain, repeat
from typing import Any

from homeassistant.const import STATE_OFF
from homeassistant.util import dt as dt_util

from ...automation.replay.engine import Attempt
from ...base.answers.records import Bare
from ..replay.recorded import Replay
from .model import SAME_RUN
from .recorded_runs import RunRecord, starts_between
from .run_length import is_single, least_run_time


class Result(StrEnum):
    """What would have come of a moment."""

    RUNS = "would run"
    STOPPED = "stopped"
    BUSY = "dropped: still running"
    UNDECIDED = "undecided"
    NO_TRIGGER = "would not be triggered"


@dataclass(frozen=True, slots=True, kw_only=True)
class FiringLine:
    """A firing in the replay, or a real run that has none."""

    at: Bare[datetime]
    result: Bare[Result]
    cause: Bare[str | None]
    why: Bare[str | None] = None
    really: str | None = None
    times: int | None = None
    """For the last of several that fared alike: how many they were, from `since` on."""
    since: datetime | None = None


type Results = Sequence[Mapping[Result, int]]
"""For each attempt, how many of the firings that it stands for came to what."""


def results_of(attempts: Sequence[Attempt], config: Mapping[str, Any]) -> Results:
    """Count what came of the firings, dropping those that single mode surely would."""
    results = [
        {
            Result.RUNS
            if each.runs
            else Result.UNDECIDED
            if each.is_undecided
            else Result.STOPPED: len(each.earlier) + 1
        }
        for each in attempts
    ]
    if not (run_time := least_run_time(config).total_seconds() if is_single(config) else 0):
        return results
    passing = (
        zip(chain(each.earlier, [each.firing.at.timestamp()]), repeat(place))
        for place, each in enumerate(attempts)
        if each.runs
    )
    started, busy_until = Counter[int](), 0.0
    for at, place in merge(*passing):
        if at >= busy_until:
            started[place] += 1
            busy_until = at + run_time
    for place, result in enumerate(results):
        if count := result.pop(Result.RUNS, 0):
            split = {Result.RUNS: started[place], Result.BUSY: count - started[place]}
            result.update((key, value) for key, value in split.items() if value)
    return results


def totals(results: Results) -> Counter[Result]:
    """Add up what came of all firings."""
    counts = Counter[Result]()
    for each in results:
        counts.update(each)
    return counts


def lines_of(attempts: Sequence[Attempt], results: Results) -> list[FiringLine]:
    """Return a line for each firing, or for several that fared alike."""
    return [
        _line(attempt, result, count)
        for attempt, counts in zip(attempts, results, strict=True)
        for result, count in counts.items()
    ]


def _line(attempt: Attempt, result: Result, count: int, really: str | None = None) -> FiringLine:
    why = None
    if blocker := attempt.blocker:
        # The draft's own values are not repeated: masking one would confirm a guessed secret.
        why = f"{blocker.condition.trace_path} ({blocker.condition.type}): {blocker.found}"
    firing = attempt.firing
    line = FiringLine(at=firing.shown_at, result=result, cause=firing.cause, why=why, really=really)
    return replace(line, times=count, since=_first(attempt)) if attempt.earlier else line


def _first(attempt: Attempt) -> datetime:
    return dt_util.utc_from_timestamp(attempt.earlier[0]) if attempt.earlier else attempt.firing.at


def _is_beside(attempt: Attempt, at: datetime) -> bool:
    """Tell whether a real run may be that of one of an attempt's firings."""
    place = bisect_left(attempt.earlier, (at - SAME_RUN).timestamp())
    fired = (
        attempt.earlier[place] if place < len(attempt.earlier) else attempt.firing.at.timestamp()
    )
    return fired <= (at + SAME_RUN).timestamp()


def differences(replay: Replay, results: Results, record: RunRecord) -> list[FiringLine]:
    """Return the runs that the replay adds to the real ones, and those that it takes away."""
    return sorted(_differences(replay, results, record), key=lambda each: each.at)


def _differences(replay: Replay, results: Results, record: RunRecord) -> Iterator[FiringLine]:
    left = list(record.starts)
    pairs = list(zip(replay.attempts, results, strict=True))
    # Runs claim their real start first, as two triggers may fire in the same second.
    for result in (Result.RUNS, Result.UNDECIDED, Result.BUSY, Result.STOPPED):
        for attempt, counts in pairs:
            if not (count := counts.get(result)):
                continue
            first, last = _first(attempt), attempt.firing.at
            near = starts_between(left, first, last)
            real = [at for at in near if _is_beside(attempt, left[at].at)][:count]
            for at in reversed(real):
                del left[at]
            if result is not Result.RUNS:
                yield from [_line(attempt, result, len(real), "ran")] if real else []
            elif len(real) < count and record.knows(first) and record.knows(last):
                really = "was switched off" if record.state_at(last) == STATE_OFF else "did not run"
                really = "did not exist yet" if record.is_before_creation(last) else really
                yield _line(attempt, result, count - len(real), really)
    for start in left:
        is_open = any(each.since <= start.at <= each.until for each in replay.undecided)
        yield FiringLine(
            at=start.at,
            result=Result.UNDECIDED if is_open and start.trigger else Result.NO_TRIGGER,
            cause=start.trigger or "run by an action, not by a trigger",
            really="ran",
        )
