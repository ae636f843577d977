"""Why an automation or script ran, failed or never started: from traces, or else by replay."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from homeassistant.const import STATE_OFF, STATE_ON
from homeassistant.util import dt as dt_util

from ...answers.times import Window
from ...sources.config.shown import shown_error
from ...sources.home import Home
from ...sources.recorder.runs import Start
from ...sources.templates.possible_states import possible_states
from ...sources.traces import Outcome, Run, async_runs
from ..replay.binding import async_bind
from ..replay.engine import Attempt, Logic
from ..replay.recorded import Replay, Replayer
from ..replay.triggers.findings import Miss
from ..replay.words import length, moment
from .causes import async_chain
from .model import SAME_RUN, Cause, Explanation, Subject, sentence, until_now
from .pace import least_run_time
from .record import Record, async_record, nearest_start
from .silence import Reason, Silence
from .traced import async_explain_run
from .untraced import async_explain_start, explain_attempt

# How far from `at` a run still counts as the one that is meant, and how far back to look without.
REACH = timedelta(minutes=10)
LOOK_BACK = timedelta(hours=24)
_MOST_REASONS = 6

type _Event = Run | Start | Attempt


@dataclass(frozen=True, slots=True)
class _Case:
    """Everything that was gathered for one question."""

    home: Home
    subject: Subject
    logic: Logic
    runs: list[Run]
    record: Record
    replayer: Replayer
    replay: Replay
    focus: Window

    def events(self) -> list[_Event]:
        """Return each time that it was triggered, as its best source has it."""
        traced = {run.context_id for run in self.runs}
        starts = [start for start in self.record.starts if start.context_id not in traced]
        attempts = [
            attempt
            for attempt in self.replay.attempts
            if not nearest_start(self.record.starts, attempt.firing.at)
            and all(abs(run.started - attempt.firing.at) > SAME_RUN for run in self.runs)
        ]
        return [*self.runs, *starts, *attempts]

    async def async_explain(self, event: _Event) -> Explanation:
        if isinstance(event, Run):
            return await async_explain_run(self.home, self.subject, event, self.runs)
        if isinstance(event, Start):
            return await async_explain_start(self.home, self.subject, event, self.record)
        return explain_attempt(self.subject, event, self.record)

    async def async_reasons(self, asked: Window, misses: Sequence[Miss]) -> list[Reason]:
        triggers = self.logic.triggers
        possible = {e: possible_states(self.home, e) for each in triggers for e in each.entity_ids}
        silence = Silence(
            self.replayer.world, self.replay, self.logic.scope, self.focus, asked, possible
        )
        return await self.replayer.async_settle(lambda _: silence.reasons(triggers, misses))


async def async_explain_automation(
    home: Home, subject: Subject, at: datetime | None
) -> tuple[Explanation, list[Run]]:
    """Explain the run nearest to a moment, or the present standing. Returns the traced runs too."""
    definition = subject.definition
    if definition.error or definition.entity_id is None:
        return _not_loaded(home, subject), []
    runs = [
        r
        for r in await async_runs(home, subject.entity_id)
        if r.outcome is not Outcome.NOT_TRIGGERED
    ]
    now = dt_util.utcnow()
    if at is None:
        since = max([now - LOOK_BACK, *(run.started for run in runs[:1])])
        case = await _async_gather(home, subject, runs, Window(since, now))
        return await _async_now(case), runs
    case = await _async_gather(home, subject, runs, until_now(at - REACH, at + REACH))
    # A time without seconds means that whole minute.
    is_minute = at.second == at.microsecond == 0
    return await _async_at(
        case, until_now(at, at + timedelta(seconds=59.999 if is_minute else 1))
    ), runs


def _not_loaded(home: Home, subject: Subject) -> Explanation:
    if subject.definition.disabled:
        verdict = "cannot run: its entity is disabled"
        return Explanation(
            Cause.SWITCHED_OFF, verdict, next_step="Enable it in its entity settings."
        )
    if error := shown_error(home, subject.definition):
        remedy = "Correct it, check the draft with validate_config, and reload."
        return Explanation(
            Cause.FAILED_TO_LOAD, f"cannot run: it failed to load: {error}", (), remedy
        )
    verdict = "cannot run: it is in the files, but Home Assistant has not loaded it"
    return Explanation(Cause.FAILED_TO_LOAD, verdict, next_step="Reload, then see get_logs.")


async def _async_gather(home: Home, subject: Subject, runs: list[Run], focus: Window) -> _Case:
    config = subject.routine.config
    logic = await async_bind(home, config)
    window = Window(focus.start - max(logic.lead_in, least_run_time(config)), focus.end)
    record = await async_record(home, subject.entity_id, window)
    replayer = Replayer(home, window)
    replay = await replayer.async_replay(logic, record.listening(), since=focus.start)
    return _Case(home, subject, logic, runs, record, replayer, replay, focus)


def _time_of(event: _Event) -> datetime:
    if isinstance(event, Run):
        return event.started
    return event.at if isinstance(event, Start) else event.firing.at


def _distance(asked: Window, start: datetime, end: datetime | None = None) -> timedelta:
    return max(asked.start - (end or start), start - asked.end, timedelta(0))


async def _async_now(case: _Case) -> Explanation:
    now = case.focus.end
    latest = max(case.events(), key=_time_of, default=None)
    if case.subject.routine.is_automation and case.record.state_at(now) == STATE_OFF:
        return await _async_switched_off(case, now, "is switched off, and has been")
    misses = [m for m in reversed(case.replay.misses) if latest is None or m.at > _time_of(latest)]
    reasons = await case.async_reasons(Window(now, now), misses)
    if latest is None:
        present = case.record.track.present
        last = present and dt_util.parse_datetime(str(present.attributes.get("last_triggered")))
        if last and last >= case.focus.start:
            verdict = f"last ran at {moment(last)}; no trace or record of that run is kept"
            return Explanation(Cause.RAN, verdict)
        never = f"It last ran at {moment(last)}." if last else "It has never run."
        since = max([case.focus.start, *(span.start for span in case.record.listening()[:1])])
        return _silent(case, f"has not run since {moment(since)}", reasons).adding(never)
    explanation = await case.async_explain(latest)
    telling = [reason for reason in reasons if reason.is_telling]
    if (
        explanation.cause is Cause.RAN
        and telling
        and (misses or telling[0].cause is not Cause.NOT_CROSSED)
    ):
        opening = f"last ran at {moment(_time_of(latest))} and has not been triggered since"
        return _silent(case, opening, telling).adding(*explanation.evidence)
    return explanation.adding(*(sentence(f"Since then, {miss.why}") for miss in misses[:1]))


async def _async_at(case: _Case, asked: Window) -> Explanation:
    def to_event(event: _Event) -> timedelta:
        return _distance(asked, _time_of(event))

    def to_miss(miss: Miss) -> timedelta:
        return _distance(asked, miss.at, miss.due)

    event = min(case.events(), key=to_event, default=None)
    if event is not None and to_event(event) <= SAME_RUN:
        return await case.async_explain(event)
    busy = (
        run for run in case.runs if not _distance(asked, run.started, run.finished or asked.end)
    )
    if obstacle := await _async_not_listening(case, asked.start):
        return obstacle
    misses = sorted((m for m in case.replay.misses if to_miss(m) <= REACH), key=to_miss)
    reasons = await case.async_reasons(asked, misses)
    if not (misses and to_miss(misses[0]) <= SAME_RUN) and (run := next(busy, None)):
        return await case.async_explain(run)
    if event and to_event(event) <= min([REACH, *map(to_miss, misses[:1])]):
        gap = f"That is the nearest to {moment(asked.start)}, {length(to_event(event))} away."
        at_the_time = [sentence(f"At {moment(asked.start)}: {each.why}") for each in reasons[:1]]
        explanation = await case.async_explain(event)
        is_close = to_event(event) <= timedelta(minutes=1)
        return explanation if is_close else explanation.adding(gap, *at_the_time)
    silent = _silent(case, f"did not run at {moment(asked.start)}", reasons)
    if not case.record.knows(asked.start) and silent.cause in (Cause.UNDECIDED, Cause.NOT_CALLED):
        verdict = f"may or may not have run at {moment(asked.start)}: its runs are not recorded"
        silent = Explanation(Cause.UNDECIDED, verdict, [sentence(each.why) for each in reasons])
    return silent.adding(f"The nearest run was at {moment(_time_of(event))}.") if event else silent


async def _async_not_listening(case: _Case, at: datetime) -> Explanation | None:
    """Return why no trigger could have worked at a moment, if so."""
    record, opening = case.record, f"did not run at {moment(at)}"
    state = record.state_at(at)
    if state is None and record.complete_from is not None:
        verdict = f"has no record for {moment(at)}: it did not exist yet, or that history is purged"
        return Explanation(Cause.UNDECIDED, verdict)
    if state is not None and not any(span.start <= at <= span.end for span in record.uptime):
        verdict = f"{opening}: Home Assistant was stopped or still starting"
        remedy = "Add a trigger for Home Assistant's start, if it should catch up."
        return Explanation(Cause.HA_WAS_DOWN, verdict, next_step=remedy)
    if state in (None, STATE_ON) or not case.subject.routine.is_automation:
        return None
    if state == STATE_OFF:
        return await _async_switched_off(case, at, f"{opening}: it had been switched off")
    return Explanation(Cause.FAILED_TO_LOAD, f"{opening}: it was not loaded then")


async def _async_switched_off(case: _Case, at: datetime, opening: str) -> Explanation:
    if (state := case.record.track.onset(at)) is None:
        return Explanation(Cause.SWITCHED_OFF, opening.removesuffix(", and has been"))
    is_the_change = state.last_changed == state.last_updated
    by = (await async_chain(case.home, state)).in_words() if is_the_change else None
    evidence = [f"It was switched off {by}."] if by else []
    if case.subject.routine.config.get("initial_state") is False:
        evidence.append("`initial_state: false` switches it off at every start and reload.")
    is_still_off = case.record.track.present and case.record.track.present.state == STATE_OFF
    verdict = f"{opening} since {moment(state.last_changed)}"
    return Explanation(
        Cause.SWITCHED_OFF, verdict, evidence, "Switch it on." if is_still_off else None
    )


def _silent(case: _Case, opening: str, reasons: Sequence[Reason]) -> Explanation:
    if not case.subject.routine.is_automation:
        remedy = "find_references lists its callers; diagnose one of those."
        return Explanation(Cause.NOT_CALLED, f"{opening}: nothing called it", next_step=remedy)
    if not reasons:
        return Explanation(Cause.NOT_TRIGGERED, f"{opening}: none of its triggers fired")
    first, *others = reasons
    joint = ", and history cannot tell why" if first.cause is Cause.UNDECIDED else ""
    evidence = [sentence(f"Also: {each.why}") for each in others[:_MOST_REASONS]]
    if len(others) > _MOST_REASONS:
        evidence.append(f"{len(others) - _MOST_REASONS} more triggers or entities were silent.")
    return Explanation(first.cause, f"{opening}{joint}: {first.why}", evidence, first.next_step)
