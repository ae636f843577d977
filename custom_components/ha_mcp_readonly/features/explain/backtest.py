"""When an automation would have run, and how that differs from what really happened."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from ...automation.replay.logic import Logic
from ...automation.replay.past import gaps_between
from ...base.answers.records import Bare, JsonOnly, Page
from ...base.coverage import Verdict, Why
from ...base.errors import SourceError
from ...base.times import Window
from ...base.wording import counted, listing, moment, times
from ...config.definition import Definition
from ...home.history.reach import async_reach
from ...home.history.uptime import Span, async_uptime
from ...privacy.view import Home
from ..replay.binding import async_bind
from ..replay.recorded import Replay, Replayer
from ..simulate.rehearsal import Doings, edit_changes
from .acted import Acted, Stage
from .firings import FiringLine, Result, differences, lines_of, results_of, totals
from .missed_triggers import async_reasons, is_telling
from .model import Subject, sentence
from .recorded_runs import RunRecord, async_last_edit, async_record
from .run_length import is_single, may_run_longer

_MOST_MISSES = 3
_MOST_UNDECIDED = 5
_NARROW = "The latest are shown; an earlier end gives the others."


@dataclass(frozen=True, slots=True, kw_only=True)
class Backtest:
    """The verdict, what limits it, and the moments behind it: runs first, and the latest first."""

    verdict: Bare[Verdict]
    would_run: JsonOnly[int]
    notes: Bare[list[str]]
    window: Window
    actions: Bare[Doings | None]
    differences: Page[FiringLine] | None
    firings: Page[FiringLine] | None
    near_misses: Page[str] | None


@dataclass(frozen=True, slots=True)
class Draft:
    """An automation that a caller sent."""

    config: Mapping[str, Any]
    definition: Definition | None
    """None if it is no more than triggers and conditions."""


async def async_backtest(
    home: Home, subject: Subject | None, draft: Draft | None, asked: Window, page: tuple[int, int]
) -> Backtest:
    """Replay a draft, or else the subject, and compare that with the subject's real runs.

    `page` is the limit and the offset of the firings that are listed.
    """
    home.require("recorder")
    name, logic = "the draft", None
    if subject and draft is None:
        name = subject.name
        logic = await async_bind(home, subject.runnable.config, subject.definition.config)
    logic = logic or await async_bind(home, draft.config if draft else {})
    read = Window(asked.start - logic.lead_in, asked.end)
    reach = await async_reach(home, read)
    if not (uptime := await async_uptime(home, reach.found)):
        raise SourceError(f"Nothing is recorded for {asked}. Send a later window.")
    window, notes = Window(max(uptime[0].start, asked.start), asked.end), []
    if window != asked:
        notes.append(
            f"The window starts at {moment(window.start)}: HA was down or nothing is kept before."
        )
    replayer = Replayer(home, Window(uptime[0].start, read.end), is_callers=draft is not None)
    replay = await replayer.async_replay(logic, uptime, window.start, in_outline=True)
    dead = await _async_dead_triggers(home, replayer, logic, replay, window)
    record = await async_record(home, subject.entity_id, window) if subject else None
    if subject and (edited := (await async_last_edit(home, subject.entity_id, window.start)).found):
        notes.append(f"It was edited at {moment(edited)}: real runs before that had other rules.")
    # A recorder that is behind matters only to what was read from it, which says so itself.
    purged = gaps_between(reach.coverage, asked.start, asked.end).without(Why.LOCKED, Why.PAUSED)
    stage = Stage(home, replayer, window, record)
    acted = await _async_acted(stage, subject, draft, replay, uptime)
    if isinstance(acted, str):
        notes.append(sentence(f"Its actions were not run: {acted}"))
        if is_single(logic.config) and may_run_longer(logic.config):
            notes.append("In single mode, a firing during one of its waits would be dropped.")
    ran = acted if isinstance(acted, Acted) else None
    replay = replace(replay, attempts=ran.attempts) if ran else replay

    def report() -> Backtest:
        results = ran.results if ran else results_of(replay.attempts, logic.config)
        counts = totals(results)
        begins = window.start if window != asked else None
        verdict, coverage = _tally(name, counts, replay, begins), replay.coverage
        leading = 0 if replay.attempts else 1
        verdict = " ".join([verdict, *dead[:leading]])
        if ran and ran.rehearsal.failures:
            verdict += f" Its actions would have failed {times(ran.rehearsal.failures)}."
        differing = []
        if record and record.is_recorded:
            differing = differences(replay, results, record)
            verdict += f" {_comparison(differing, record, counts, replay)}"
            coverage |= record.coverage
        lines = lines_of(replay.attempts, results)[::-1]
        lines.sort(key=lambda line: line.result is not Result.RUNS)
        misses = [sentence(miss.why) for miss in replay.misses]
        return Backtest(
            verdict=(purged | coverage).verdict(sentence(verdict)),
            would_run=counts[Result.RUNS],
            notes=[*dead[leading:], *notes, *_limits(home, logic, replay, record)],
            window=window,
            actions=ran.rehearsal.doings if ran else None,
            differences=_latest(differing, page[0]),
            firings=_paged(lines, *page),
            near_misses=_latest(misses, _MOST_MISSES),
        )

    return await asyncio.to_thread(report)


async def _async_acted(
    stage: Stage, subject: Subject | None, draft: Draft | None, replay: Replay, uptime: list[Span]
) -> Acted | str | None:
    """Run the actions of the draft or the subject. With both, say what the edit changes."""
    if draft is None:
        assert subject
        return await stage.async_act(subject.definition, replay.attempts, is_draft=False)
    if (definition := draft.definition) is None:
        return None
    if subject and subject.definition.entity_ids:
        definition = replace(definition, entity_ids=subject.definition.entity_ids)
    after = await stage.async_act(definition, replay.attempts, is_draft=True)
    if not isinstance(after, Acted) or subject is None or subject.definition.error:
        return after
    logic = await async_bind(stage.home, subject.runnable.config, subject.definition.config)
    old = await stage.replayer.async_replay(logic, uptime, stage.window.start, in_outline=True)
    before = await stage.async_act(subject.definition, old.attempts, is_draft=False)
    if isinstance(before, str) or old.undecided:
        return after
    changes = edit_changes(before.rehearsal if before else None, after.rehearsal)
    doings = replace(after.rehearsal.doings, edit_changes=changes)
    return replace(after, rehearsal=replace(after.rehearsal, doings=doings))


async def _async_dead_triggers(
    home: Home, replayer: Replayer, logic: Logic, replay: Replay, window: Window
) -> list[str]:
    """Say why triggers that never even came close were silent, as with a misspelt id."""

    def silent() -> Logic:
        live = {each.firing.trigger for each in replay.attempts}
        live |= {each.trigger for each in replay.misses}
        return replace(logic, triggers=tuple(each for each in logic.triggers if each not in live))

    reasons = await async_reasons(
        home,
        replayer,
        await asyncio.to_thread(silent),
        replay,
        focus=window,
        asked=Window(window.end, window.end),
        since=window.start,
        misses=(),
    )
    return [sentence(each.text) for each in reasons if is_telling(each)][:_MOST_MISSES]


def _limits(home: Home, logic: Logic, replay: Replay, record: RunRecord | None) -> list[str]:
    """Say what the replay could not take into account, apart from the gaps in the verdict."""
    open_ = (each for each in replay.undecided if each.gap is None)
    notes = list(
        dict.fromkeys(sentence(f"Undecided, {u.trigger.trace_path}: {u.why}") for u in open_)
    )
    if (more := len(notes) - _MOST_UNDECIDED) > 0:
        notes[_MOST_UNDECIDED:] = [f"{more} more triggers or entities are undecided."]
    if any(trigger.type == "calendar" for trigger in logic.triggers):
        notes.append("Calendars were read as they are now.")
    if not home.scope.is_everything and any(step.rule for step in logic.steps):
        notes.append("Targets were replayed as far as you may see them.")
    if record and not record.is_recorded:
        notes.append("Its real runs are not recorded, so there is nothing to compare with.")
    return notes


def _paged(lines: list[FiringLine], limit: int, offset: int) -> Page[FiringLine] | None:
    if len(lines) > limit or offset:
        return Page.of(lines, limit, offset)
    return Page.first(lines, limit, _NARROW) if lines else None


def _latest[T](items: Sequence[T], count: int) -> Page[T] | None:
    return Page.first(items[::-1], count, _NARROW) if items else None


def _tally(name: str, counts: Counter[Result], replay: Replay, begins: datetime | None) -> str:
    is_open = bool(replay.undecided or counts[Result.UNDECIDED])
    if runs := counts[Result.RUNS]:
        verdict = f"{name} would have run {'at least ' if is_open else ''}{times(runs)}"
    elif is_open:
        verdict = f"History cannot tell whether {name} would have run"
    else:
        since = f" since the record begins at {moment(begins)}" if begins else ""
        verdict = f"{name} would never have run{since}"
    others = [
        f"{counted(counts[result], 'firing')} {words}"
        for result, words in (
            (Result.STOPPED, "stopped by a condition"),
            (Result.BUSY, "dropped while it was still running"),
            (Result.UNDECIDED, "undecided"),
        )
        if counts[result]
    ]
    return f"{verdict}, with {listing(others, 'and')}." if others else f"{verdict}."


def _comparison(
    differing: Sequence[FiringLine], record: RunRecord, counts: Counter[Result], replay: Replay
) -> str:
    verbs = {Result.RUNS: "adds {}", Result.UNDECIDED: "leaves {} undecided"}
    changes = Counter(dict.fromkeys(("adds {}", "drops {}", "leaves {} undecided"), 0))
    for line in differing:
        changes[verbs.get(line.result, "drops {}")] += line.times or 1
    parts = [words.format(counted(count, "run")) for words, count in changes.items() if count]
    real, is_whole = len(record.starts), record.coverage.is_whole
    if real:
        really = f"It really ran {'' if is_whole else 'at least '}{times(real)}"
    else:
        really = "It really never ran" if is_whole else "No real run was read"
    if is_whole and not (replay.undecided or counts[Result.UNDECIDED]):
        agrees = "agrees"
    elif counts.total() > counts[Result.UNDECIDED]:
        agrees = "agrees as far as it can tell"
    else:
        agrees = "has nothing decided to compare with that"
    added = (line for line in differing if line.result is Result.RUNS)
    early = sum(line.times or 1 for line in added if record.is_before_creation(line.at))
    why = ""
    if record.created and early:
        why = f" It was only created at {moment(record.created)}, after {early} of the added runs."
    return f"{really}; the replay {listing(parts, 'and') or agrees}.{why}"
