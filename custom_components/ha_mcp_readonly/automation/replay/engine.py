"""Replay a whole automation: its triggers, then its conditions at each firing."""

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice, pairwise, product
from time import monotonic

from homeassistant.util import dt as dt_util

from ...base.coverage import Gap, Why
from ...base.errors import BadArgumentError
from ...base.tree import as_mapping
from ...home.history.uptime import Span
from . import limits
from .conditions import check_all
from .conditions.check import Check, RunMoment
from .conditions.turns import Marks, turns_of
from .logic import Logic
from .past import Past, UndecidedError
from .triggers import replay_trigger
from .triggers.firings import Burst, Firing, TriggerResult, Undecided
from .values import Truth

_TOO_MUCH = "That is too much to replay at once. Send a shorter window or fewer triggers."

type Alike = tuple[Firing, Sequence[float]]
"""A firing, and the times of the earlier ones that the conditions cannot tell from it."""


@dataclass(frozen=True, slots=True)
class Attempt:
    """A firing, and the condition that kept it from running or left that undecided."""

    firing: Firing
    blocker: Check | None
    earlier: Sequence[float] = ()
    """The times of the firings before it that fared alike."""

    @property
    def runs(self) -> bool:
        """Tell whether the conditions surely held."""
        return self.blocker is None

    @property
    def is_undecided(self) -> bool:
        """Tell whether history cannot settle the conditions."""
        return self.blocker is not None and self.blocker.truth is Truth.UNDECIDED


def replay_triggers(past: Past, logic: Logic, spans: Sequence[Span]) -> list[TriggerResult]:
    """Return what every trigger did. Between spans, triggers forget all, as on a restart."""
    deadline = monotonic() + limits.SECONDS
    for trigger in logic.triggers:
        past.seen_by(trigger).want(trigger.entity_ids)
    results: list[TriggerResult] = []
    for span, trigger in product(spans, logic.triggers):
        results += replay_trigger(past.seen_by(trigger), trigger, span, logic.variables)
        if len(results) > limits.RESULTS or monotonic() > deadline:
            raise BadArgumentError(_TOO_MUCH)
    return results


def split_bursts(
    past: Past, logic: Logic, bursts: Iterable[Burst], since: datetime, near: datetime | None
) -> list[Alike | Undecided]:
    """Make one firing for all those that the conditions cannot tell apart.

    The firings on either side of `near` are among those that are made.
    """
    split = (each for burst in bursts for each in _split(past, logic, burst, since, near))
    if len(made := list(islice(split, limits.RESULTS + 1))) > limits.RESULTS:
        raise BadArgumentError(_TOO_MUCH)
    return made


def _split(
    past: Past, logic: Logic, burst: Burst, since: datetime, near: datetime | None
) -> Iterator[Alike | Undecided]:
    times, first = burst.times, bisect_left(burst.times, since.timestamp())
    edges: Sequence[int] = range(first, len(times) + 1)
    turns = None
    if len(edges) > limits.LATEST:
        span = Span(dt_util.utc_from_timestamp(times[first]), dt_util.utc_from_timestamp(times[-1]))
        turns = turns_of(past, logic.conditions, span)
    if turns:
        cuts = {first, len(times), *(bisect_left(times, at, first) for at in turns.moments)}
        if near:
            place = bisect_left(times, near.timestamp(), first)
            cuts |= {place, min(place + 1, len(times))}
        edges = sorted(cuts)
    if len(edges) - 1 > (limits.STEPS if turns else limits.RENDERINGS):
        edges = edges[-limits.LATEST - 1 :]
        left_out = Span(since, dt_util.utc_from_timestamp(times[edges[0]]))
        gap = Gap(Why.CAPPED, f"the firings of {burst.trigger.trace_path}", end=left_out.end)
        yield Undecided.of(burst.trigger, UndecidedError(gap), left_out)
    for start, stop in pairwise(edges):
        for alike in _by_marks(times[start:stop], turns.marks if turns else ()):
            yield burst.firing(bisect_right(times, alike[-1], start, stop) - 1), alike[:-1] or ()


def _by_marks(times: Sequence[float], marks: Sequence[Marks]) -> Iterable[Sequence[float]]:
    if not marks:
        return [times]
    groups: dict[tuple[int, ...], array[float]] = defaultdict(lambda: array("d"))
    for at, key in zip(times, zip(*(each(times) for each in marks), strict=True), strict=True):
        groups[key].append(at)
    return groups.values()


def replay_conditions(past: Past, logic: Logic, firings: Iterable[Alike]) -> list[Attempt]:
    """Return each firing, oldest first, with what the conditions made of it."""
    deadline, attempts = monotonic() + limits.SECONDS, []
    ordered = sorted(firings, key=lambda each: each[0].at)
    if ordered:
        for step in (step for top in logic.conditions for step in top.walk()):
            past.seen_by(step).want((*step.entity_ids, *step.option_entities))
    for firing, earlier in ordered:
        blocker = None
        if logic.conditions:
            blocker = check_all(_run_of(past, logic, firing), logic.conditions)
        attempts.append(Attempt(firing, blocker, earlier))
        if monotonic() > deadline:
            raise BadArgumentError(_TOO_MUCH)
    return attempts


def _run_of(past: Past, logic: Logic, firing: Firing) -> RunMoment:
    """Return the moment and the variables of the run that a firing starts."""
    step, data = firing.trigger, firing.data
    trigger = {
        "id": step.trigger_id,
        "idx": step.position,
        "alias": step.options.get("alias"),
        "platform": step.config["trigger"],
        **data,
    }
    # Several events can come at one instant.
    event = as_mapping(data.get("event")).get("data", data.get("calendar_event"))
    key = step.trace_path, data.get("entity_id"), id(event)
    variables = (
        logic.variables.given(key, trigger=trigger)
        .declaring(step.options.get("variables"))
        .declaring(logic.config.get("variables"))
    )
    return RunMoment(past, firing.at, replace(variables, in_run=True))
