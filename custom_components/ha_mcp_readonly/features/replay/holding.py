"""The stretches of the past in which some conditions held."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import chain, pairwise, product
from typing import Any

from homeassistant.util import dt as dt_util

from ...automation.replay import limits
from ...automation.replay.conditions import check_all
from ...automation.replay.conditions.check import RunMoment
from ...automation.replay.conditions.clock import sun_event
from ...automation.replay.conditions.turns import turns_of
from ...automation.replay.logic import BoundStep, Logic
from ...automation.replay.past import Past, gaps_in
from ...automation.replay.triggers.template import updates_that_matter
from ...automation.replay.values import Truth
from ...automation.replay.variables import Variables
from ...base.coverage import Coverage, Gap, Why
from ...base.errors import BadArgumentError
from ...base.pacing import paced
from ...base.times import Window, format_duration
from ...base.wording import some
from ...home.history.reach import async_reach
from ...home.history.uptime import Span
from ...home.names import async_resolve_entity
from ...privacy.view import Home
from .binding import async_bind
from .recorded import Replayer

_SUBJECT = "the condition"
_NOTABLE_SECONDS = 600
_REASONS_KEPT = 50


@dataclass(slots=True)
class Holding:
    """When conditions held, as POSIX times in order."""

    stretches: list[tuple[float, float]] = field(default_factory=list)
    gaps: dict[Gap, None] = field(default_factory=dict)
    otherwise: dict[Truth, Counter[str]] = field(default_factory=dict)
    """The whole seconds for which they did not, by the result and what led to it."""

    @property
    def coverage(self) -> Coverage:
        """What left them undecided."""
        return Coverage(tuple(self.gaps))

    @property
    def notes(self) -> list[str]:
        """Say for how long they could not be tested."""
        return [
            f"For {format_duration(timedelta(seconds=seconds))} the condition {what}, and that "
            f"time is left out: {self.reasons(truth)}."
            for truth, what in ((Truth.UNDECIDED, "cannot be judged"), (Truth.ERROR, "failed"))
            if (seconds := self.otherwise.get(truth, Counter()).total()) >= _NOTABLE_SECONDS
        ]

    def reasons(self, *truths: Truth) -> str:
        """Name what most often led to these results."""
        seconds = sum((self.otherwise.get(truth, Counter()) for truth in truths), Counter[str]())
        # Every entity that is named exists now, and may have before the recorder began.
        named = some([found for found, _ in seconds.most_common(2)])
        return named.replace("did not exist", "has no recorded state then")


async def async_holding(home: Home, conditions: Any, window: Window) -> Holding:
    """Test valid conditions throughout a window. Time that history cannot settle is a gap."""
    logic = await async_bind(home, {"conditions": conditions})
    async for entity_id in paced({each for step in logic.steps for each in step.entity_ids}):
        # A slip would otherwise read as a condition that never held.
        await async_resolve_entity(home, entity_id)
    # Before a young recorder's first row there is nothing to count, and nothing was lost.
    if (held := await async_reach(home, window)).coverage.is_whole and held.found.duration:
        window = held.found
    replayer = Replayer(home, Window(window.start - logic.lead_in, window.end), is_callers=True)
    holding = await replayer.async_settle(lambda past: _holding(past, logic, window))
    if not holding.stretches and Truth.NO not in holding.otherwise:
        why = holding.reasons(Truth.UNDECIDED, Truth.ERROR)
        raise BadArgumentError(f"when: it cannot be judged in this window: {why}.")
    return holding


def _holding(past: Past, logic: Logic, window: Window) -> Holding:
    """Test once between each two moments at which the result may change."""
    span, (start, end), holding = Span(window.start, window.end), window.timestamps, Holding()
    moments = [at for step in logic.steps for at in _turns(past, step, span)]
    moments += _template_turns(past, span)
    if past.wanted_histories:
        return holding
    edges = [start, *sorted({at for at in moments if start < at < end}), end]
    if len(edges) - 1 > (most := limits.RENDERINGS if past.renderings else limits.STEPS):
        edges = edges[-most - 1 :]
        holding.gaps[Gap(Why.CAPPED, _SUBJECT, end=dt_util.utc_from_timestamp(edges[0]))] = None
    held, variables = holding.stretches, Variables()
    for since, until in pairwise(edges):
        middle = dt_util.utc_from_timestamp((since + until) / 2)
        if (blocker := check_all(RunMoment(past, middle, variables), logic.conditions)) is None:
            held.append((held.pop()[0] if held and held[-1][1] == since else since, until))
            continue
        seconds = holding.otherwise.setdefault(blocker.truth, Counter())
        found = blocker.found if len(seconds) < _REASONS_KEPT else next(iter(seconds))
        seconds[found] += max(1, round(until - since))
        if blocker.truth is Truth.UNDECIDED:
            holding.gaps[blocker.gap or Gap(Why.FAILED, f"part of {_SUBJECT}")] = None
    return holding


def _turns(past: Past, step: BoundStep, span: Span) -> Iterator[float]:
    if step.children or step.switched_off:
        return
    if (turns := turns_of(past, [step], span)) is not None:
        # Those of the clock are given for a trigger, which comes a moment before its conditions.
        moment = RunMoment(past, span.start, Variables())
        lag = (moment.clock - moment.at).total_seconds() if step.type in ("time", "sun") else 0
        yield from (round(at + lag, 6) if lag else at for at in turns.moments)
        for marks, entity_id in product(turns.marks, step.entity_ids):
            times = past.history(entity_id).times
            # `groupby` would skip a long run in one step, and keep the event loop waiting.
            results = zip(times, pairwise(chain([None], marks(times))), strict=True)
            yield from (at for at, (before, mark) in results if mark != before)
        return
    for entity_id in (*step.entity_ids, *step.option_entities):
        yield from _updates(past, entity_id, "", span)
    if step.type.startswith("sun."):
        for days in range(-1, (span.end - span.start).days + 2):
            day = dt_util.as_local(span.start).date() + timedelta(days=days)
            events = (sun_event(past, event, day) for event in ("sunrise", "sunset"))
            yield from (at.timestamp() for at in events if at)
    elif step.type == "time" or step.period != timedelta(0):
        yield from _minutes(span)


def _template_turns(past: Past, span: Span) -> Iterator[float]:
    """Each pass shows more of what the templates read, until one shows nothing new."""
    renderings = past.renderings
    for source, entity_id in {(q.source, e) for q, r in renderings.items() for e in r.entities}:
        yield from _updates(past, entity_id, source, span)
    if any(each.reads_clock for each in renderings.values()):
        yield from _minutes(span)


def _updates(past: Past, entity_id: str, template: str, span: Span) -> Iterator[float]:
    past.want([entity_id])
    if history := past.histories.get(entity_id):
        yield from (at.timestamp() for gap in gaps_in(history) for at in (gap.start, gap.end) if at)
        rows = updates_that_matter(history, template, span)[-limits.STEPS - 1 :]
        yield from map(history.times.__getitem__, rows)


def _minutes(span: Span) -> range:
    return range(int(span.start.timestamp()) // 60 * 60, int(span.end.timestamp()) + 1, 60)[
        -limits.STEPS - 1 :
    ]
