"""The template trigger, which fires when its template turns from false to true."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from homeassistant.helpers.template.helpers import result_as_boolean

from ....base.coverage import Gap, Why
from ....base.wording import moment
from ....home.history.history import History
from ....home.history.uptime import Span
from ...jinja.thresholds import sides_of
from .. import limits
from ..columns import first_rows, from_start, marks_of
from ..logic import BoundStep
from ..past import Change, Past, Rendering
from ..values import Truth, value_of
from ..variables import Variables
from .busy import SpanReplay, in_bulk, spells_in, too_many
from .clock import ticks
from .firings import (
    Firing,
    Miss,
    Shortfall,
    Timers,
    TriggerResult,
    change_data,
    gaps_of,
    over_known_part,
)

_A_MINUTE = timedelta(minutes=1)
# An error neither arms the trigger nor ends its count, but the result after one does.
_TURNING = re.compile(b"%c%c*(%c+%c*)" % (Truth.NO, Truth.ERROR, Truth.YES, Truth.ERROR))

type _Step = tuple[datetime, Change | None, Rendering]


def template(
    past: Past, trigger: BoundStep, span: Span, variables: Variables
) -> Iterator[TriggerResult]:
    """Replay a template trigger over the time for which its inputs are known."""
    last = past.render(variables.question(past, trigger.options["value_template"], span.end))
    replay: SpanReplay = partial(_replay, past, trigger, variables)
    if len(last.entities) == 1 and not last.reads_clock:
        replay = partial(_on_one_entity, past, trigger, variables, past.history(*last.entities))
    yield from over_known_part(trigger, span, gaps_of(past, sorted(last.entities)), replay)


def _on_one_entity(
    past: Past, trigger: BoundStep, variables: Variables, history: History, span: Span
) -> Iterator[TriggerResult]:
    """Render once for all the states of a busy entity that the template cannot tell apart."""
    source, rows = trigger.options["value_template"], from_start(history, span)
    one_by_one = partial(_replay, past, trigger, variables)
    is_busy = len(rows) > limits.BUSY_ROWS and trigger.period is not None
    is_busy = is_busy and history.index_at(span.start) >= 0
    if not (is_busy and (side := sides_of(source, history.entity_id))):
        return one_by_one(span)
    sides = [side(value) for value in history.values]
    firsts: dict[Hashable, int] = {}
    for code, index in first_rows(history, rows).items():
        firsts[sides[code]] = min(index, firsts.get(sides[code], index))
    if len(firsts) > limits.RENDERINGS:
        return one_by_one(span)
    question = variables.question(past, source, span.start)
    asked = [replace(question, at=max(history.time(at), span.start)) for at in firsts.values()]
    found = past.render_all(asked)
    if question.variables or not all(
        each.entities == {history.entity_id}
        and not each.reads_clock
        and (each.error or isinstance(each.value, bool))
        for each in found
    ):
        return one_by_one(span)
    truths = (Truth.ERROR if each.error else Truth.of(each.value) for each in found)
    by_side = dict(zip(firsts, truths, strict=True))
    marks = marks_of(history, [(rows, lambda index: by_side[sides[history.codes[index]]])])

    def firing(index: int) -> Firing:
        change = past.change(history, index)
        return _firing(trigger, change.at, change)

    return in_bulk(trigger, history, span, one_by_one, firing, spells_in(_TURNING, marks, rows))


def _firing(trigger: BoundStep, at: datetime, change: Change | None) -> Firing:
    when = f" when {change.entity_id} became {value_of(change.new)}" if change else ""
    data = change_data(change or Change(at, "", None, None))
    return Firing(at, trigger, f"the template turned true{when}", data)


def _replay(
    past: Past, trigger: BoundStep, variables: Variables, span: Span
) -> Iterator[TriggerResult]:
    found = _render_steps(past, trigger.options["value_template"], variables, span)
    if isinstance(found, Gap):
        yield from over_known_part(
            trigger, span, [found], partial(_replay, past, trigger, variables)
        )
        return
    (_, _, last), *steps = found
    armed, timers = not last.error and not result_as_boolean(last.value), Timers()
    for at, change, rendering in steps:
        # HA renders again only for what the previous rendering read.
        if not (change.entity_id in last.entities if change else last.reads_clock):
            continue
        yield from timers.expire(at)
        previous, last = last, rendering
        if rendering.error:
            continue
        if previous.error or previous.value != rendering.value:
            yield from timers.cancel(at)
        if not result_as_boolean(rendering.value):
            armed = True
        elif armed:
            armed = False
            firing = _firing(trigger, at, change)
            given = variables.given(None, trigger=firing.data)
            yield from timers.start(firing, given.period(past, trigger.options.get("for"), at))
        elif change and not timers:
            why = f"at {moment(at)} the template was already true, and it fires on turning true"
            yield Miss(at, trigger, Shortfall.NO_CROSSING, why)
    yield from timers.finish(span)


def _render_steps(past: Past, source: str, variables: Variables, span: Span) -> list[_Step] | Gap:
    """Render at the start and at each change of whatever any of these renderings reads.

    If that is too often, return the part of the span to leave out.
    """
    entities: set[str] = set()
    reads_clock = False
    question = variables.question(past, source, span.start)
    while True:
        histories = map(past.history, sorted(entities))
        rows = [(each, updates_that_matter(each, source, span)) for each in histories]
        minutes = (span.end - span.start) // _A_MINUTE if reads_clock else 0
        updates = sum(len(indexes) for _, indexes in rows)
        if minutes + updates > limits.RENDERINGS:
            clock = Gap(Why.CAPPED, "its template", end=span.end - limits.LATEST * _A_MINUTE)
            return too_many(rows) if updates > max(minutes, limits.LATEST) else clock
        changes = (past.change(each, index) for each, indexes in rows for index in indexes)
        moments: list[tuple[datetime, Change | None]] = [(span.start, None)]
        moments += [(change.at, change) for change in changes]
        if reads_clock:
            moments += [(at, None) for at in ticks(span, None, None, 0)]
        moments.sort(key=lambda step: step[0])
        renderings = past.render_all([replace(question, at=at) for at, _ in moments])
        read = entities.union(*(rendering.entities for rendering in renderings))
        clocked = reads_clock or any(rendering.reads_clock for rendering in renderings)
        if (read, clocked) == (entities, reads_clock):
            return [(*step, result) for step, result in zip(moments, renderings, strict=True)]
        entities, reads_clock = read, clocked


def updates_that_matter(history: History, source: str, span: Span) -> Sequence[int]:
    """Return the updates of an entity at which a template may give something new."""
    rows = history.indexes(span.start, span.end)
    if len(rows) <= limits.BUSY_ROWS or not (side := sides_of(source, history.entity_id)):
        return rows
    return history.turns(side, rows)
