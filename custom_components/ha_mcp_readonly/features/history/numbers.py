"""Summarise a number that holds each value until the next one."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from ...base.numbers import finite_number


class Point(NamedTuple):
    """A value and the POSIX time at which it began."""

    time: float
    value: float


@dataclass(frozen=True, slots=True, kw_only=True)
class NumberSummary:
    """Figures over the time in which there was a number. Mean and median weigh by time."""

    mean: float
    median: float
    minimum: Point
    maximum: Point
    last: float
    distinct: int


def summarise_numbers(
    times: Sequence[float], states: Sequence[str], end: float
) -> NumberSummary | None:
    """Summarise the numeric states."""
    by_state: defaultdict[str, float] = defaultdict(float)
    for start, until, state in zip(
        times, chain(islice(times, 1, None), (end,)), states, strict=False
    ):
        by_state[state] += until - start
    held: defaultdict[float, float] = defaultdict(float)
    first_spelling: dict[float, str] = {}
    for state, time in by_state.items():
        if (value := finite_number(state)) is not None:
            held[value] += time
            first_spelling.setdefault(value, state)
    if not held:
        return None
    seconds = sum(held.values())
    total = sum(value * time for value, time in held.items())
    lowest, highest = (
        Point(times[states.index(first_spelling[value])], value) for value in (min(held), max(held))
    )
    last = next(value for value in map(finite_number, reversed(states)) if value is not None)
    return NumberSummary(
        mean=total / seconds if seconds else last,
        median=_weighted_median(held, seconds / 2) if seconds else last,
        minimum=lowest,
        maximum=highest,
        last=last,
        distinct=len(held),
    )


def _weighted_median(held: dict[float, float], half: float) -> float:
    """Find the median by selection: one sort of many values would hold the GIL too long."""
    values = list(held)
    while True:
        # Any fixed place would be quadratic on some real curve, such as a day of sun.
        pivot = random.choice(values)
        lower = [value for value in values if value < pivot]
        below = sum(held[value] for value in lower)
        if lower and below >= half:
            values = lower
            continue
        half -= below + held[pivot]
        values = [value for value in values if value > pivot]
        if half <= 0 or not values:
            return pivot


def tidy(value: float) -> float:
    """Round a computed value to three decimals, or to three digits if it is smaller than that."""
    return round(value, 3) + 0.0 if abs(value) >= 0.1 else float(f"{round(value, 9):.3g}") + 0.0
