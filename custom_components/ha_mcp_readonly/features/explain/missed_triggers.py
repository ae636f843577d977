"""Why a trigger did not fire. Home Assistant keeps no trace of that, so the replay must tell."""

import asyncio
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from homeassistant.core import State

from ...automation.descriptions import limits, trigger_wish
from ...automation.jinja import facts_of
from ...automation.lints import step_value_problems
from ...automation.lints.values import ON_EVERY_EVENT, as_number
from ...automation.replay.columns import from_start, value_in
from ...automation.replay.logic import BoundStep, Logic
from ...automation.replay.past import Past, UndecidedError, gap_at, gaps_in
from ...automation.replay.triggers import replay_trigger
from ...automation.replay.triggers.firings import Burst, Firing, Miss, Shortfall
from ...automation.replay.values import Truth, has_position, read_number
from ...automation.replay.variables import Variables
from ...base.coverage import WHOLE, Read, Why
from ...base.pacing import paced
from ...base.problem import Problem, Severity
from ...base.times import Window, in_local_time
from ...base.tree import as_list
from ...base.wording import listing, moment, quoted, subject
from ...home.entities import entity_info
from ...home.entity_view import NO_VALUE
from ...home.history.states import History
from ...home.history.uptime import Span
from ...home.matching import looks_like_entity_id
from ...home.possible_states import EntityValues
from ...privacy.view import Home
from ..replay.binding import async_bind
from ..replay.recorded import Replay, Replayer
from .model import Cause

_A_WEEK = timedelta(days=7)
_LOOKED_THROUGH = 5_000
_MOST_SAMPLES = 20
_CLOCK_KINDS = ("time", "time_pattern")
_BY_SHORTFALL = {
    Shortfall.DROPPED_OUT: (
        Cause.NOT_HELD,
        "Any dropout ends a `for` count. diagnose_entity says why it drops out.",
    ),
    Shortfall.FORGOTTEN: (
        Cause.NOT_HELD,
        "A `for` count does not survive that; a timer helper with `restore` does.",
    ),
    Shortfall.SAME_EVENT: (Cause.NEAR_MISS, ON_EVERY_EVENT),
    Shortfall.TOO_BRIEF: (Cause.NOT_HELD, "Shorten `for`, if so brief a spell should count."),
    Shortfall.STILL_COUNTING: (Cause.NOT_HELD, None),
    Shortfall.NO_CROSSING: (
        Cause.NOT_CROSSED,
        "To act on every change, use a state trigger, with the test as a condition.",
    ),
    Shortfall.WRONG_ORIGIN: (
        Cause.NEAR_MISS,
        "Use a state trigger without `from`, if this should count.",
    ),
    Shortfall.NOT_A_NUMBER: (
        Cause.IMPOSSIBLE_VALUE,
        "Name an `attribute` that holds the number, or use a state trigger.",
    ),
    Shortfall.MISSPELT_EVENT: (
        Cause.NEAR_MISS,
        "Write the trigger's event_type and event_data as the event has it.",
    ),
    Shortfall.OTHER_EVENT: (Cause.NEAR_MISS, "Change event_data, if that event should count."),
    Shortfall.WRONG_DAY: (Cause.NEAR_MISS, "Add that day to `weekday`, if it should count."),
    Shortfall.OTHER_TARGETS: (
        Cause.NEAR_MISS,
        "Set `behavior: each`, if every target should count.",
    ),
}


def is_telling(reason: Problem) -> bool:
    """Tell whether a reason says more than that nothing happened."""
    return reason.kind not in (Cause.NOT_TRIGGERED, Cause.TRIGGER_DISABLED, Cause.UNDECIDED)


def _reason(cause: Cause, clause: str, next_step: str | None = None) -> Problem:
    return Problem(Severity.ERROR, clause, kind=cause, next_step=next_step)


def _near_miss(miss: Miss) -> Problem:
    cause, next_step = _BY_SHORTFALL[miss.shortfall]
    return _reason(cause, miss.why, next_step)


@dataclass(frozen=True, slots=True)
class Silence:
    """What is known about a stretch in which an automation was not triggered."""

    past: Past
    replay: Replay
    variables: Variables
    focus: Window
    # The moment that was asked about, or the present.
    asked: Window
    # From when the silence is claimed.
    since: datetime
    impossible: Mapping[BoundStep, Sequence[Problem]]
    # Those of the entities in the triggers' options that do not exist.
    missing: Collection[str]

    def reasons(self, triggers: Sequence[BoundStep], misses: Sequence[Miss]) -> list[Problem]:
        """Return the reasons, the most telling first. `misses` come most relevant first."""
        found: dict[str, Problem] = {}
        for trigger in triggers:
            for reason in self._for_trigger(trigger, misses):
                found.setdefault(reason.text, replace(reason, path=trigger.path))
        order = list(Cause)
        return sorted(found.values(), key=lambda reason: order.index(Cause(reason.kind)))

    def _for_trigger(self, trigger: BoundStep, misses: Sequence[Miss]) -> Iterator[Problem]:
        waits = f"it waits for {trigger_wish(trigger)}"
        if trigger.enabled is False:
            yield _reason(
                Cause.TRIGGER_DISABLED,
                f"its trigger for {trigger_wish(trigger)} is disabled",
                "Enable it.",
            )
            return
        if missing := [each for each in _entities_in_options(trigger) if each in self.missing]:
            why = f"its trigger names {listing(missing, 'and')}, which does not exist"
            yield _reason(Cause.ENTITY_MISSING, why, "Correct the entity id.")
        yield from (impossible := self.impossible[trigger])
        unknowns = [
            each
            for each in self.replay.undecided
            if each.trigger is trigger and each.until >= self.since and each.since <= self.asked.end
        ]
        own = [each for each in misses if each.trigger is trigger]
        own.sort(key=lambda each: each.shortfall is Shortfall.OTHER_EVENT)
        if miss := next(iter(own), None):
            # A dropout is two misses, the count that it ends and the return that starts none.
            yield from (_near_miss(each) for each in own[1:2] if _is_one_dropout(each, miss))
            yield _near_miss(miss)
        elif unknowns:
            yield _reason(Cause.UNDECIDED, f"{waits}, and {unknowns[0].why}")
        elif trigger.rule and not trigger.entity_ids:
            yield _reason(
                Cause.ENTITY_MISSING,
                f"the target of its {trigger.type} trigger has no entity of that kind",
                "Correct the target.",
            )
        elif trigger.type == "template":
            yield self._for_template(trigger, waits)
        elif trigger.events:
            yield _reason(Cause.NOT_TRIGGERED, f"{waits}, and no such event came")
        elif not trigger.entity_ids:
            yield _reason(Cause.NOT_TRIGGERED, f"{waits}{self._next_time(trigger)}")
        for entity_id in trigger.entity_ids:
            history = self.past.seen_by(trigger).histories.get(entity_id)
            if history and not gap_at(gaps_in(history), self.asked.start):
                reason = self._for_entity(trigger, history, waits)
                if not (miss or unknowns or impossible) or reason.kind is Cause.ENTITY_MISSING:
                    yield reason

    def _next_time(self, trigger: BoundStep) -> str:
        if trigger.type not in _CLOCK_KINDS and trigger.schedule is None:
            return ""
        ahead = Span(self.asked.start, self.asked.start + _A_WEEK)
        if trigger.type == "time_pattern":
            ahead = Span(ahead.start, ahead.start + _A_WEEK / 7)
        found = replay_trigger(self.past, trigger, ahead, self.variables)
        due = [each.shown_at for each in found if isinstance(each, Firing)]
        due += [each.firing(0).at for each in found if isinstance(each, Burst) and each.times]
        return f", next due at {moment(min(due))}" if due else ""

    def _for_template(self, trigger: BoundStep, waits: str) -> Problem:
        at, source = self.asked.start, trigger.options["value_template"]
        try:
            rendering = self.past.render(self.variables.question(self.past, source, at))
        except UndecidedError as gap:
            return _reason(Cause.UNDECIDED, f"{waits}, and {gap}")
        if rendering.error:
            why = f"its trigger's template fails: {quoted(rendering.error)}"
            return _reason(Cause.TEMPLATE_FAILS, why, "Try a correction with render_template.")
        states = {
            each: self.past.histories[each].state_at(at) for each in sorted(rendering.entities)
        }
        if missing := [entity_id for entity_id, state in states.items() if state is None]:
            why = f"its trigger's template reads {listing(missing, 'and')}, which does not exist"
            return _reason(Cause.ENTITY_MISSING, why, "Correct the entity id.")
        inputs = listing(
            (f"{key} at {state.state}" for key, state in states.items() if state), "and"
        )
        if all(each.entity_id for each in facts_of(source).results):
            why = f"{waits}, and it was {quoted(rendering.text)}: it fires only on turning true"
            return _reason(Cause.NOT_TRIGGERED, why, "For every change, use a state trigger.")
        gave = f"{waits}, and it stayed {quoted(rendering.text)}"
        return _reason(Cause.NOT_TRIGGERED, f"{gave}, with {inputs}" if inputs else gave)

    def _for_entity(self, trigger: BoundStep, history: History, waits: str) -> Problem:
        entity_id, state = history.entity_id, history.state_at(self.asked.start)
        if state is None:
            tense = "did not exist then" if history.present else "does not exist"
            why = f"its trigger watches {entity_id}, which {tense}"
            return _reason(
                Cause.ENTITY_MISSING, why, "Correct the entity id, or enable the entity."
            )
        since = moment((history.onset(self.asked.start) or state).last_changed)
        if state.state == "unavailable":
            why = f"its trigger watches {entity_id}, which had been unavailable since {since}"
            return _reason(
                Cause.ENTITY_UNAVAILABLE, why, f'diagnose_entity(entity_id="{entity_id}") says why.'
            )
        if trigger.type == "numeric_state" and (
            reason := _short_of_threshold(trigger, history, self.focus)
        ):
            return reason
        if reason := self._of_position(trigger, state) or self._of_moved_limit(trigger, state):
            return reason
        if attribute := trigger.options.get("attribute"):
            return _reason(
                Cause.NOT_TRIGGERED, f"{waits}, and it was {state.attributes.get(attribute)}"
            )
        stayed = f"{entity_id} had been {in_local_time(state.state)} since {since}"
        if state.domain == "sensor" and state.state in as_list(trigger.options.get("to")):
            stayed += "; reporting the same state again fires nothing"
        return _reason(Cause.NOT_TRIGGERED, f"{waits}, and {stayed}")

    def _of_position(self, trigger: BoundStep, state: State) -> Problem | None:
        if trigger.type != "zone" or state.state in NO_VALUE or has_position(state):
            return None
        why = f"a zone trigger needs a position, and {state.entity_id} reported none"
        return _reason(Cause.IMPOSSIBLE_VALUE, why, "Use a state trigger on the zone's name.")

    def _of_moved_limit(self, trigger: BoundStep, state: State) -> Problem | None:
        """A limit that passes the value is no crossing: only the value's changes are watched."""
        if trigger.type != "numeric_state" or not (named := _entities_in_options(trigger)):
            return None
        at = self.asked.start
        try:
            reading = read_number(self.past, trigger.options, state, at, self.variables)
            limit = self.past.state(named[0], at)
        except UndecidedError:
            return None
        if reading.truth is not Truth.YES or not limit or limit.last_changed <= state.last_updated:
            return None
        why = (
            f"{state.entity_id} was {limits(trigger.options)}, but had not changed since that"
            f" limit did, and a change of {named[0]} alone fires nothing"
        )
        return _reason(Cause.NOT_CROSSED, why, "Use a template trigger that compares the two.")


async def async_reasons(
    home: Home,
    replayer: Replayer,
    logic: Logic,
    replay: Replay,
    *,
    focus: Window,
    asked: Window,
    since: datetime,
    misses: Sequence[Miss],
) -> list[Problem]:
    """Return why each trigger was silent, the most telling reason first."""
    outlines = (replayer.past.outlines.get(trigger, {}) for trigger in logic.triggers)
    histories = {name: each for own in outlines for name, each in own.items()}
    histories |= replayer.past.histories
    watched = {each for trigger in logic.triggers for each in trigger.entity_ids} & histories.keys()
    samples = await asyncio.to_thread(lambda: {each: _samples(histories[each]) for each in watched})
    entities = EntityValues(home, past=samples)
    impossible = {each: list(_impossible(each, entities)) async for each in paced(logic.triggers)}
    named = (entity_id for each in logic.triggers for entity_id in _entities_in_options(each))
    missing = {entity_id for entity_id in named if entity_info(home, entity_id) is None}
    silence = Silence(
        replayer.past, replay, logic.variables, focus, asked, since, impossible, missing
    )
    return await replayer.async_settle(lambda _: silence.reasons(logic.triggers, misses))


async def async_why_unmet(home: Home, triggers: object, waited: Window) -> Read[Problem | None]:
    """Return why a `wait_for_trigger` step went unanswered, if history shows a reason."""
    logic, replayer = await async_bind(home, {"triggers": triggers}), Replayer(home, waited)
    replay = await replayer.async_replay(logic, [Span(waited.start, waited.end)])
    if replay.attempts:
        return Read(None, WHOLE)
    end, misses = Window(waited.end, waited.end), replay.misses[::-1]
    reasons = await async_reasons(
        home, replayer, logic, replay, focus=waited, asked=end, since=waited.start, misses=misses
    )
    reason = next((each for each in reasons if each.kind is not Cause.UNDECIDED), None)
    # Without a reason nothing is claimed, but one may lie in what was just not read.
    kept = () if reason else (Why.EXCLUDED, Why.FAILED, Why.NEVER_RECORDED, Why.PURGED)
    return Read(reason, replay.coverage.without(*kept))


async def async_last_firing(home: Home, triggers: object, window: Window) -> datetime | None:
    """Return when some triggers would last have fired within a window."""
    logic = await async_bind(home, {"triggers": triggers})
    replay = await Replayer(home, window).async_replay(logic, [Span(window.start, window.end)])
    return replay.attempts[-1].firing.shown_at if replay.attempts else None


def _entities_in_options(trigger: BoundStep) -> list[str]:
    """Return the entities that give a trigger its time, zone, limits or event."""
    keys = ("at", "zone", "above", "below", "event_data")
    values = (each for key in keys for each in as_list(trigger.options.get(key)))
    named = (each.get("entity_id") if isinstance(each, Mapping) else each for each in values)
    return [each for each in named if isinstance(each, str) and looks_like_entity_id(each)]


def _is_one_dropout(one: Miss, other: Miss) -> bool:
    cut, back = sorted((one, other), key=lambda miss: miss.at)
    is_pair = (cut.shortfall, back.shortfall) == (Shortfall.DROPPED_OUT, Shortfall.WRONG_ORIGIN)
    return is_pair and back.at <= (cut.due or cut.at)


def _samples(history: History) -> list[State]:
    """Return some updates with unlike states or attributes, to learn what an entity can be."""
    latest = range(len(history))[-_LOOKED_THROUGH:]
    by_state = {history.codes[index]: index for index in latest}
    by_attributes = {history.attribute_codes[index]: index for index in latest}
    rows = {
        *list(by_state.values())[:_MOST_SAMPLES],
        *list(by_attributes.values())[-_MOST_SAMPLES:],
    }
    return [state for index in sorted(rows) if (state := history.state(index))]


def _impossible(trigger: BoundStep, entities: EntityValues) -> Iterator[Problem]:
    """Yield what a trigger wants of its entities that they cannot be."""
    for problem in step_value_problems(trigger, entities):
        key = str(problem.path[-1]) if problem.path else ""
        has_others = len(as_list(trigger.options.get(key))) > 1
        is_likely = problem.is_certain or (problem.next_step and not has_others)
        if is_likely and not key.startswith("not_"):
            why = f"its trigger cannot fire as it is written: {problem.text.removesuffix('.')}"
            yield _reason(Cause.IMPOSSIBLE_VALUE, why, problem.next_step)


def _short_of_threshold(trigger: BoundStep, history: History, focus: Window) -> Problem | None:
    options, attribute = trigger.options, trigger.options.get("attribute")
    above, below = (as_number(options.get(side)) for side in ("above", "below"))
    is_fixed = (above is None, below is None) == ("above" not in options, "below" not in options)
    if not is_fixed or "value_template" in options:
        return None
    rows = from_start(history, Span(focus.start, focus.end))
    try:
        values = (
            history.values_in(focus)
            if attribute is None
            else (value_in(history, at, attribute) for at in rows)
        )
        numbers = {number for value in values if (number := as_number(value)) is not None}
    except UndecidedError:
        return None
    if not numbers:
        return None
    name, low, high = subject(history.entity_id, attribute), min(numbers), max(numbers)
    span = f"at {low:g}" if low == high else f"between {low:g} and {high:g}"
    # What came before the first update that is known is not spoken for.
    is_late = history.missing_start and history.known_from and history.known_from > focus.start
    since = f" since {moment(history.known_from)}" if is_late and history.known_from else ""
    inside = {(above is None or n > above) and (below is None or n < below) for n in numbers}
    if inside == {True}:
        why = f"{name} stayed {span}{since}, already {limits(options)}, and did not cross again"
        return _reason(Cause.NOT_CROSSED, why, _BY_SHORTFALL[Shortfall.NO_CROSSING][1])
    if True in inside:
        return None
    why = f"{name} never went {limits(options)}{since}: it stayed {span}"
    return _reason(Cause.NOT_CROSSED, why, "Move the threshold, if that should have been enough.")
