"""Tests on every update of a busy entity, without making an object for each."""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable
from datetime import datetime
from itertools import pairwise
from typing import Any

from ...base.wording import subject
from ...home.history.history import REMOVED, History
from ...home.history.uptime import Span
from . import limits
from .logic import BoundStep
from .past import Past, UndecidedError, gaps_between, is_masked, require_attribute
from .values import Limit, Truth, limits_at, when_missing, within

# One call of C code over a whole column would keep the event loop from the interpreter.
_CHUNK = 20_000

type Judge = Callable[[int], int]
"""Gives an update a mark, which must follow from its state and its attributes alone."""


def marks_of(history: History, stretches: Iterable[tuple[range, Judge]]) -> bytearray:
    """Mark each update. A stretch's judge is asked once for each state, as a rule."""
    marks, known = bytearray(), bytearray(len(history.values))
    known_for = array("q", [-1]) * len(known)
    for number, (rows, judge) in enumerate(stretches):
        base = number * len(history.attribute_sets)
        for part in _chunks(rows):
            codes = history.codes[part.start : part.stop]
            sets = history.attribute_codes[part.start : part.stop]
            if sets == sets[:1] * len(sets):
                for code, index in first_rows(history, part).items():
                    if known_for[code] != base + sets[0]:
                        known_for[code], known[code] = base + sets[0], judge(index)
                marks.extend(map(known.__getitem__, codes))
                continue
            for index, code, attributes in zip(part, codes, sets, strict=True):
                if known_for[code] != base + attributes:
                    known_for[code], known[code] = base + attributes, judge(index)
                marks.append(known[code])
    return marks


def first_rows(history: History, rows: range) -> dict[int, int]:
    """Return the first of some updates that has each state, by its code."""
    firsts: dict[int, int] = {}
    for part in reversed(_chunks(rows)):
        codes = history.codes[part.start : part.stop]
        firsts.update(zip(reversed(codes), reversed(part), strict=True))
    return firsts


def _chunks(rows: range) -> list[range]:
    return [rows[at : at + _CHUNK] for at in range(0, len(rows), _CHUNK)]


def from_start(history: History, span: Span) -> range:
    """Return the updates of a span, after the one in force at its start if there is one."""
    rows = history.indexes(span.start, span.end)
    return range(max(rows.start - 1, 0), rows.stop)


def value_in(history: History, index: int, attribute: str | None) -> Any:
    """Return an update's state or one attribute, as it is shown."""
    if (text := history.text(index)) == REMOVED:
        return None
    if attribute is None:
        return text
    require_attribute(history, index, attribute)
    return history.attributes(index).get(attribute)


def numeric_truths(past: Past, step: BoundStep, history: History, span: Span) -> bytearray | None:
    """Return what numeric_state makes of each update `from_start`, if columns can tell."""
    if "value_template" in step.options or history.derived:
        return None
    attribute, rows = step.options.get("attribute"), from_start(history, span)
    moves = [(each, each.indexes(span.start, span.end)) for each in _limit_holders(past, step)]
    if sum(len(moved) for _, moved in moves) > limits.STEPS:
        holders = [each for each, _ in moves]
        return None if attribute else _against_busy_limits(past, step, history, holders, span)

    def judge_from(at: datetime) -> Judge:
        bounds = limits_at(past, step.options, at)

        def judge(index: int) -> int:
            if history.text(index) == REMOVED:
                return Truth.ERROR
            if is_masked(value := value_in(history, index, attribute)):
                raise UndecidedError(f"{subject(history.entity_id, attribute)} is masked")
            if attribute is not None and attribute not in history.attributes(index):
                return when_missing(step.options)
            return within(value, bounds)

        return judge

    starts = sorted(each.time(index) for each, moved in moves for index in moved)
    firsts = [max(_first_from(history, at), rows.start) for at in starts]
    stretches = pairwise([rows.start, *firsts, rows.stop])
    return marks_of(
        history,
        (
            (range(first, stop), judge_from(at))
            for at, (first, stop) in zip([span.start, *starts], stretches, strict=True)
        ),
    )


def _against_busy_limits(
    past: Past, step: BoundStep, history: History, holders: list[History], span: Span
) -> bytearray | None:
    """Hold each state against the limits of its moment, worked out once for each value."""
    if any(map(is_masked, history.values)) or any(
        gaps_between(each.coverage, span.start, span.end).gaps or each.index_at(span.start) < 0
        for each in holders
    ):
        return None
    known: dict[tuple[int, ...], list[Limit]] = {}
    marks, start = bytearray(), span.start.timestamp()
    for part in _chunks(from_start(history, span)):
        times = [max(at, start) for at in history.times[part.start : part.stop]]
        held = ([each.codes[bisect_right(each.times, at) - 1] for at in times] for each in holders)
        for index, key in zip(part, zip(*held, strict=True), strict=True):
            if (bounds := known.get(key)) is None:
                if len(known) > limits.STEPS:
                    return None
                at = max(history.time(index), span.start)
                bounds = known[key] = limits_at(past, step.options, at)
            marks.append(within(history.text(index), bounds))
    return marks


def _limit_holders(past: Past, step: BoundStep) -> list[History]:
    past.want(step.option_entities)
    return [past.history(entity_id) for entity_id in step.option_entities]


def _first_from(history: History, at: datetime) -> int:
    index = history.index_at(at)
    return index if index >= 0 and history.time(index) == at else index + 1
