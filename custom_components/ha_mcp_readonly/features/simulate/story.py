"""Tells what happened in a scenario: the outcome first, then who did what and why."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

from homeassistant.util import dt as dt_util

from ...base.answers.fit import clip
from ...base.answers.records import Bare, Echo, EchoRecord, JsonOnly, Page, TextOnly
from ...base.times import Window, format_duration, in_local_time
from ...base.wording import counted, listing, some
from ...sandbox.scenario import FIRE_ACTION, SET_ACTION, STEPS, Call, Change, Run
from .cast import SUN, Cast
from .members import OUT_OF_SIGHT
from .staging import Performance
from .telling import REFUSALS, Teller, call_text, tallied, time_of

_ROWS_SHOWN = 25
_REPEATS_SHOWN = 3
_MOST_END_STATES = 20
_MOST_NAMED, _MOST_DOINGS = 4, 6
_LONGEST_MESSAGE = 80
# A reversal this soon is no sequence that anybody meant.
_FIGHT_SECONDS = 5
# Their state is only the time of their last use.
_STAMPED = ("button.", "input_button.", "notify.", "scene.", "tts.")


@dataclass(frozen=True, slots=True, kw_only=True)
class TimelineRow(EchoRecord):
    """One row of the timeline."""

    time: Bare[str]
    by: Bare[str]
    what: Bare[str]
    why: Bare[str | None] = None
    repeats: Bare[str | None] = None
    at: JsonOnly[datetime]
    action: JsonOnly[str | None] = None
    targets: JsonOnly[Sequence[str]] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Story(EchoRecord):
    """What the home would do. It comes from the caller's words and the redacted copy alone."""

    outcome: Bare[str]
    errors: JsonOnly[Sequence[str]]
    other_errors: TextOnly[Sequence[str]]
    warnings: Bare[Sequence[str]]
    still_waiting: Bare[Sequence[str]]
    assumed: Bare[Sequence[str]]
    window: Window
    timeline: Page[TimelineRow] | None
    end_states: Page[str] | None


def story_of(cast: Cast, performance: Performance, start: datetime) -> Story:
    """Put a journal into words. A long one takes a while: use the executor."""
    journal = performance.journal
    teller = Teller(cast, journal)
    errors = teller.errors()
    fights = list(dict.fromkeys(_fights(teller)))
    doubts = dict.fromkeys([*performance.doubts, *teller.doubts()])
    assumed = sorted(doubts, key=lambda doubt: "masked" not in doubt)
    rows, ends = _folded(_joined(_timeline(teller, start))), list(_end_states(journal.changes))
    waiting = tallied(list(_waiting(teller)))
    outcome = _outcome(teller, errors, fights, has_waiting=bool(waiting))
    is_masked = any("masked" in doubt for doubt in assumed)
    caveat = " In part assumed." if assumed else ""
    return Story(
        outcome=f"Not certain: {outcome}" if is_masked else outcome + caveat,
        errors=errors,
        other_errors=[f"Fails in {each}" for each in errors[1:]],
        warnings=[*tallied(fights), *teller.warnings()],
        timeline=Page.first(rows, _ROWS_SHOWN, "Send fewer steps or a shorter duration.")
        if rows
        else None,
        end_states=Page.first(ends, _MOST_END_STATES, "Send fewer steps.") if ends else None,
        still_waiting=[f"Still waiting: {each}" for each in waiting],
        assumed=[f"Assumed: {each}" for each in tallied(assumed)],
        window=Window(start, max(time_of(journal.end), start)),
    )


def _outcome(teller: Teller, errors: list[str], fights: list[str], *, has_waiting: bool) -> str:
    has_steps = any(run.item == STEPS for run in teller.journal.runs)
    others = [run for run in teller.journal.runs if run.item != STEPS]
    runs = [run for run in others if run.is_of_steps or not has_steps]
    unknown = {run.item: None for run in runs if OUT_OF_SIGHT in (run.error or "")}
    began = [
        run
        for run in runs
        if run.result not in (*REFUSALS, "failed_conditions") and run.item not in unknown
    ]
    ran = list(dict.fromkeys(run.item for run in began))
    stopped = [run for run in runs if run.item not in ran and not run.error]
    sentences = [teller.halted()]
    if errors:
        sentences.append(f"Fails in {errors[0]}")
    sentences += fights[:1]
    if ran and ((doings := _doings(teller, {run.order for run in runs})) or not any(sentences)):
        sentences.append(f"{doings or 'No state changes'}: {some(ran, 3)} would run")
    if unknown:
        sentences.append(f"What {some(list(unknown), 3)} would do depends on something hidden")
    if stopped:
        first, more = stopped[0], len({run.item for run in stopped}) - 1
        also = f", and so would {counted(more, 'other')}" if more else ""
        sentences.append(f"{first.item} would be stopped{_why_stopped(teller, first)}{also}")
    if not runs and not any(sentences):
        own = {run.order for run in teller.journal.runs if run.item == STEPS}
        sentences.append(_doings(teller, own, follows=not others))
        sentences.append("No automation or script would run" + " for these steps" * bool(others))
    asked = {run.order for run in teller.journal.runs if run.is_of_steps or not has_steps}
    if missed := _missed(teller, asked):
        sentences.append(f"Not reached: {some(missed, 3)}")
    if anyway := [
        r.item for r in others if has_steps and not r.is_of_steps and r.result == "finished"
    ]:
        sentences.append(f"In that time the clock also starts {some([*dict.fromkeys(anyway)], 3)}")
    if has_waiting and not teller.journal.halt:
        sentences.append("Some of it is still waiting at the end")
    return " ".join(each if each[-1] in ".?" else f"{each}." for each in sentences if each)


def _missed(teller: Teller, runs: set[int]) -> list[str]:
    """Name the targets that Home Assistant passes over, with no error to show for it."""
    missed = (
        f"{name} {why}"
        for call in teller.journal.calls
        if call.run in runs and call.action != FIRE_ACTION and not call.has_failed
        for name, why in call.skipped
        if name != OUT_OF_SIGHT
    )
    return list(dict.fromkeys(missed))


def _doings(teller: Teller, runs: set[int], *, follows: bool = False) -> str:
    """Sum up what some runs did and, if it `follows`, what is computed from that."""
    theirs = {
        call.order: call
        for call in teller.journal.calls
        if not call.has_failed and call.run in runs and call.action not in (SET_ACTION, FIRE_ACTION)
    }
    states: dict[str, list[Change]] = defaultdict(list)
    for change in teller.journal.changes:
        is_theirs = change.call in theirs or (follows and change.call is None)
        if is_theirs and not change.entity_id.startswith((*_STAMPED, SUN)):
            states[change.entity_id].append(change)
    sent: dict[str, str] = {}
    for call in theirs.values():
        is_message = not call.targets or call.action.startswith("notify.")
        if is_message and not call.skipped and not call.action.startswith("script."):
            text = clip(Echo(str(call.data.get("message", ""))), _LONGEST_MESSAGE)
            sent.setdefault(
                call.action, f'{call.action} "{text}"' if text else f"{call.action} called"
            )
    # Setting a temperature changes no state, and may be the whole point.
    scenes = {call.order for call in theirs.values() if call.action.startswith("scene.")}
    quiet = dict.fromkeys(
        call_text(call)
        for call in theirs.values()
        if (call.within is None or (call.within in scenes and call.data))
        and call.action not in sent
        and states.keys().isdisjoint(call.targets)
        if call.targets and not call.action.startswith(("script.", "scene."))
        if call.data or not (states or sent)
    )
    told = [*_moves(states), *sent.values(), *(f"{each} (same state)" for each in quiet)]
    return some(told, _MOST_DOINGS)


def _moves(states: Mapping[str, list[Change]]) -> Iterator[str]:
    """Of many entities, count those of one domain that go the same way."""
    alike: dict[tuple[str, str], list[str]] = defaultdict(list)
    for entity_id, changes in states.items():
        way = _way(changes)
        kind = entity_id.partition(".")[0] if len(states) > _MOST_NAMED else entity_id
        alike[kind, way].append(entity_id)
    for (kind, way), entity_ids in alike.items():
        yield (
            f"{len(entity_ids)} {kind} entities {way}"
            if entity_ids[1:]
            else f"{entity_ids[0]} {way}"
        )


def _way(changes: list[Change]) -> str:
    if len(changes) > 2:
        return f"{len(changes)} changes"
    seconds = round(changes[-1].at - changes[0].at)
    after = f" after {format_duration(timedelta(seconds=seconds))}" if seconds else ""
    return " then ".join(_state_text(each.new) for each in changes) + after


def _why_stopped(teller: Teller, run: Run) -> str:
    if run.result in REFUSALS:
        return f", as {REFUSALS[run.result]}"
    return f" by {teller.blocked(run)}"


def _timeline(teller: Teller, start: datetime) -> Iterator[TimelineRow]:
    journal, first_day = teller.journal, dt_util.as_local(start).date()
    effects: dict[int | None, list[Change]] = defaultdict(list)
    for change in journal.changes:
        call = teller.calls.get(-1 if change.call is None else change.call)
        while call and call.within is not None:
            call = teller.calls[call.within]
        effects[call.order if call else None].append(change)
    rows: list[tuple[float, int, str, str, Call | None]] = [
        (change.at, change.order, change.entity_id, f"becomes {_state_text(change.new)}", None)
        for change in effects[None]
        if change.entity_id != SUN
    ]
    rows += (
        (call.at, call.order, teller.who(call.run, call.path), text, call)
        for call in journal.calls
        if (call.within is None or not call.targets)
        and (text := _call_row(call, effects[call.order]))
    )
    rows += (
        (at, order, run.item, text, None)
        for run in journal.runs
        if run.item != STEPS
        for at, order, text in _run_rows(teller, run)
    )
    for at, _, by, what, call in sorted(rows, key=lambda row: row[1]):
        local = dt_util.as_local(time_of(at))
        yield TimelineRow(
            time=local.strftime("%H:%M:%S" if local.date() == first_day else "%m-%d %H:%M:%S"),
            by=by,
            what=what,
            at=local,
            action=call.action if call and call.action not in (SET_ACTION, FIRE_ACTION) else None,
            targets=call.targets if call else (),
        )


def _call_row(call: Call, effects: list[Change]) -> str:
    told = [change for change in effects if not change.entity_id.startswith(_STAMPED)]
    each = some([f"{change.entity_id} {_state_text(change.new)}" for change in told], 6)
    if call.action == SET_ACTION:
        return (
            f"sets {each}"
            if each
            else f"sets {some(list(call.data.get('states', ())))}: same state"
        )
    if call.action == FIRE_ACTION:
        return f"fires {call.data.get('kind')}" + (": no trigger fits" if call.skipped else "")
    if len({change.new for change in told}) == 1 and [c.entity_id for c in told] == call.targets:
        each = _state_text(told[0].new)
    return call_text(call) + (" fails" if call.has_failed else f" → {each}" if each else "")


def _run_rows(teller: Teller, run: Run) -> Iterator[tuple[float, int, str]]:
    cause = f"triggered by {run.cause}" if run.cause else "started"
    if run.result in REFUSALS or (run.result == "failed_conditions" and not run.error):
        yield run.at, run.order, f"{cause}; stopped{_why_stopped(teller, run)}"
        return
    if run.item.startswith("automation."):
        yield run.at, run.order, cause
    if run.ended is None:
        return
    if run.error:
        is_unknown = OUT_OF_SIGHT in run.error
        yield run.ended, run.end_order, "depends on something hidden" if is_unknown else "fails"
    elif run.blocker:
        yield run.ended, run.end_order, f"ends at {teller.blocked(run)}"
    elif run.result == "aborted":
        yield run.ended, run.end_order, "ends: its wait timed out"
    elif run.result == "cancelled":
        yield run.ended, run.end_order, "its earlier run is cancelled"


def _joined(rows: Iterable[TimelineRow]) -> list[TimelineRow]:
    """Give a trigger no row of its own where its run's first call comes next."""
    joined: list[TimelineRow] = []
    for row in rows:
        last = joined[-1] if joined else None
        is_trigger = last and last.what.startswith("triggered by") and "; stopped" not in last.what
        if last and is_trigger and row.action and (last.by, last.at) == (row.by, row.at):
            joined[-1] = replace(row, why=last.what)
        else:
            joined.append(row)
    return joined


def _folded(rows: list[TimelineRow]) -> list[TimelineRow]:
    """In a long timeline, show what repeats a few times and count the rest."""
    if len(rows) <= _ROWS_SHOWN:
        return rows
    totals, seen = Counter((row.by, row.what) for row in rows), Counter[tuple[str, str]]()
    last = {(row.by, row.what): row.time for row in rows}
    shown = _REPEATS_SHOWN if len(totals) * _REPEATS_SHOWN <= _ROWS_SHOWN // 2 else 1
    folded = []
    for row in rows:
        seen[key := (row.by, row.what)] += 1
        if seen[key] == shown < totals[key]:
            folded.append(replace(row, repeats=f"{totals[key] - shown} more until {last[key]}"))
        elif seen[key] <= shown:
            folded.append(row)
    return folded


def _fights(teller: Teller) -> Iterator[str]:
    by_entity: dict[str, list[tuple[Change, str]]] = defaultdict(list)
    for change in teller.journal.changes:
        call = teller.calls.get(-1 if change.call is None else change.call)
        if call and call.run is not None and change.entity_id in call.targets:
            run = teller.runs[call.run]
            while run.item.startswith("script.") and run.parent is not None:
                run = teller.runs[run.parent]
            if run.item != STEPS:
                by_entity[change.entity_id].append((change, run.item))
    for entity_id, changes in by_entity.items():
        for (first, one), (second, other) in pairwise(changes):
            if one != other and second.new == first.old and second.at - first.at < _FIGHT_SECONDS:
                yield f"{listing(sorted([one, other]), 'and')} fight over {entity_id}"


def _end_states(changes: Sequence[Change]) -> Iterator[str]:
    first = {change.entity_id: change.old for change in reversed(changes)}
    for entity_id, new in {change.entity_id: change.new for change in changes}.items():
        if new != first[entity_id] and not entity_id.startswith(_STAMPED):
            yield f"{entity_id} {_state_text(new)} (was {_state_text(first[entity_id])})"


def _waiting(teller: Teller) -> Iterator[str]:
    for run in teller.journal.runs if not teller.journal.halt else ():
        if run.ended is None:
            path = run.paths[-1] if run.paths else None
            step = teller.step(run.item, path)
            what = "its turn" if step is None or step.is_trigger else step.action or step.type
            yield f"{teller.place(run, path)}: {what}"
    for timer, finish in teller.journal.timers.items():
        yield f"{timer} until {in_local_time(finish)}"


def _state_text(state: str | None) -> str:
    return "missing" if state is None else clip(Echo(in_local_time(state) or '""'), 60)
