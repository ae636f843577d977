"""Runs one automation's actions at moments of the past, and sums up what they would have done."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import pairwise
from typing import Any

from homeassistant.const import STATE_ON
from homeassistant.helpers import config_validation as cv

from ...automation.replay.past import is_masked
from ...automation.steps import SECTION_KEYS, Section, top_steps, walk
from ...base.answers.records import Bare, EchoRecord, Title
from ...base.errors import SourceError
from ...base.pacing import paced
from ...base.times import Window, format_duration
from ...base.tree import as_mapping, format_path, leaves
from ...base.wording import counted, some, times
from ...config.definition import Definition
from ...home.history.states import History
from ...privacy.view import Home
from ...sandbox.scenario import CUE, Call, Cue, Journal, Reading, Run
from ..references.index import async_reference_index
from ..references.model import Kind, Role
from ..references.of_definitions import references_of
from .cast import Cast
from .members import OUT_OF_SIGHT, WAITS
from .past import PastStretch
from .staging import Plan, async_perform
from .telling import Teller, call_text

_ACTIVE = frozenset({"on", "open", "playing", "unlocked", "heat", "cool", "heat_cool", "auto"})
_SAME_MOMENT = 0.05
_EXAMPLES = 2
_MOST_LINES = 8
_BRANCHES = ("then", "else", "default", "sequence")


@dataclass(frozen=True, slots=True, kw_only=True)
class Doings(EchoRecord):
    """What the actions would have done. It comes from a draft and the redacted copy alone."""

    title: Title[str] = "Actions"
    errors: Bare[Sequence[str]]
    edit_changes: Bare[Sequence[str]] = ()
    calls: Bare[Sequence[str]]
    branches: Bare[Sequence[str]]
    time_on: Bare[Sequence[str]]
    assumed: Bare[Sequence[str]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Rehearsal:
    """The runs of one version of an automation."""

    runs: Sequence[Run | None]
    """One for each cue. None if the automation had switched itself off."""
    doings: Doings
    calls: Counter[str]
    time_on: Mapping[str, float]
    failures: int
    halted: str | None


def has_actions(definition: Definition) -> bool:
    """Say whether there is anything to run."""
    return bool(top_steps(_tree(definition), Section.ACTION))


def checks_its_own_work(definition: Definition) -> bool:
    """Say whether its conditions read what its actions change, which history cannot know."""
    references = [one for one in references_of(definition, None) if one.kind is Kind.ENTITY]
    changed = {one.target for one in references if one.role is Role.ACTION} | {definition.item}
    conditions = top_steps(_tree(definition), Section.CONDITION)
    paths = {step.path[0] for step in conditions}
    return any(one.target in changed and one.path[0] in paths for one in references) or any(
        "this.attributes.last_triggered" in str(step.written) for step in conditions
    )


async def async_rehearse(
    home: Home,
    definition: Definition,
    cues: Sequence[Cue],
    window: Window,
    *,
    is_draft: bool,
    with_conditions: bool,
    own_contexts: Collection[str | None],
    known: Mapping[str, History],
) -> Rehearsal:
    """Fire an automation at each cue. `own_contexts` are those of its real runs."""
    cued = await asyncio.to_thread(_cued, definition, with_conditions=with_conditions)
    cast = Cast(await async_reference_index(home), [cued] if is_draft else [])
    cast.follows_changes = False
    cast.rewrite(cued)
    past = PastStretch(home, window, cues, own_contexts, known)
    plan = Plan(
        start=window.start,
        length=window.end - window.start + timedelta(seconds=_SAME_MOMENT),
        given={definition.item: Reading(STATE_ON, {"last_triggered": None})},
        past=past,
    )
    performance = await async_perform(home, cast, plan)
    if is_draft:
        performance.doubts.extend(await _async_unfollowed(cast, definition, performance.journal))

    def sum_up() -> Rehearsal:
        teller = Teller(cast, performance.journal)
        if reason := teller.journal.unloaded.get(definition.item):
            raise SourceError(f"it does not load in the copy of the home ({reason})")
        if _branches_on_a_mask(cast.members[definition.item].item.config):
            raise SourceError("a condition among its actions is masked or hidden here")
        runs = [run for run in teller.journal.runs if run.item == definition.item]
        calls, time_on = _by_aim(teller.journal.calls), _time_on(teller, window)
        doubts = _capped([*performance.doubts, *teller.doubts(), *_doubts(cast, past)])
        doings = Doings(
            errors=[*(f"Fails in {each}" for each in teller.errors()), *teller.warnings()],
            calls=_capped(_call_line(aim, each) for aim, each in calls.items()),
            branches=_capped(_branches(teller, definition.item, runs)),
            time_on=_capped(
                _time_line(entity_id, seconds, past.histories.get(entity_id), window)
                for entity_id, seconds in time_on.items()
            ),
            assumed=[f"Assumed: {each}" for each in doubts],
        )
        return Rehearsal(
            runs=list(_paired(cues, runs)),
            doings=doings,
            calls=Counter({aim: len(each) for aim, each in calls.items()}),
            time_on=time_on,
            failures=sum(bool(run.error) for run in runs),
            halted=teller.halted(),
        )

    return await asyncio.to_thread(sum_up)


def edit_changes(before: Rehearsal | None, after: Rehearsal) -> list[str]:
    """Say how an edit changes the calls, and how long their targets are on."""
    calls, time_on = (before.calls, before.time_on) if before else (Counter[str](), {})
    lines = [
        f"{aim}: {counted(after.calls[aim], 'call')}, not {calls[aim]}"
        for aim in after.calls | calls
        if after.calls[aim] != calls[aim]
    ]
    lines += (
        f"{entity_id} on for {_length(seconds)}, not {_length(time_on[entity_id])}"
        for entity_id, seconds in after.time_on.items()
        if entity_id in time_on and abs(seconds - time_on[entity_id]) >= 1
    )
    if before and not lines and after.doings.calls != before.doings.calls:
        lines.append("the same calls have other data")
    return [f"With the edit, {line}" for line in _capped(lines) or ["its calls stay the same"]]


def _tree(definition: Definition) -> Mapping[str, Any]:
    return as_mapping(definition.expanded or definition.written)


def _cued(definition: Definition, *, with_conditions: bool) -> Definition:
    """Give an automation triggers that fire on cue. The replay has decided when that is."""
    tree = _tree(definition)
    dropped = (Section.TRIGGER,) if with_conditions else (Section.TRIGGER, Section.CONDITION)
    body = {key: node for key, node in tree.items() if SECTION_KEYS.get(key) not in dropped}
    body["triggers"] = [
        {
            "trigger": CUE,
            **{k: step.config[k] for k in ("id", "alias", "variables") if k in step.config},
        }
        for step in top_steps(tree, Section.TRIGGER)
    ]
    return (
        replace(definition, expanded=body)
        if definition.expanded
        else replace(definition, written=body)
    )


def _branches_on_a_mask(config: Any) -> bool:
    """Two masks are equal to the engine, which would then take the first such branch."""
    return any(
        is_masked(value) or value == OUT_OF_SIGHT
        for step in walk(as_mapping(config))
        if step.section is Section.CONDITION and not step.switched_off
        if SECTION_KEYS.get(str(step.path[0])) is Section.ACTION
        for _, value in leaves(step.options)
    )


def _paired(cues: Sequence[Cue], runs: Sequence[Run]) -> Iterator[Run | None]:
    place = 0
    for cue in cues:
        while place < len(runs) and runs[place].at < cue.at - _SAME_MOMENT:
            place += 1
        is_its = place < len(runs) and runs[place].at < cue.at + _SAME_MOMENT
        yield runs[place] if is_its else None
        place += is_its


def _by_aim(calls: Sequence[Call]) -> dict[str, list[Call]]:
    found: dict[str, list[Call]] = defaultdict(list)
    for call in calls:
        if not call.has_failed and (call.within is None or not call.targets):
            found[call_text(replace(call, data={}))].append(call)
    return found


def _call_line(aim: str, calls: Sequence[Call]) -> str:
    latest = {str(call.data): call for call in reversed(calls)}
    if len(latest) == 1:
        return f"{call_text(calls[0])}: {times(len(calls))}"
    examples = [replace(call, action="", targets=(), skipped=()) for call in latest.values()]
    shown = " and ".join(map(call_text, examples[:_EXAMPLES]))
    return f"{aim}: {times(len(calls))}, last with {shown}"


def _branches(teller: Teller, item: str, runs: Sequence[Run]) -> Iterator[str]:
    """Count the runs that went into each branch. Those never taken come first."""
    visits = Counter(path for run in runs for path in run.paths)
    counts = {
        format_path(step.path[:-1] if isinstance(step.path[-1], int) else step.path): visits[path]
        for path, step in teller.steps(item).items()
        if _opens_a_branch(path) and not step.switched_off
    }
    for name, count in sorted(counts.items(), key=lambda each: bool(each[1])):
        yield f"Branch {name.removesuffix('/sequence')}: {times(count) if count else 'never taken'}"


def _opens_a_branch(path: str) -> bool:
    *holders, block, position = path.split("/")
    is_option = block != "sequence" or holders[-2:-1] == ["choose"]
    return block in _BRANCHES and position == "0" and is_option


def _time_on(teller: Teller, window: Window) -> dict[str, float]:
    journal = teller.journal
    targets = {each for call in journal.calls for each in call.targets}
    start, end = window.timestamps
    spells = {e: [(start, state)] for e, state in journal.first_states.items() if e in targets}
    for change in journal.changes:
        if change.entity_id in spells:
            spells[change.entity_id].append((change.at, str(change.new)))
    return {
        entity_id: _active_seconds(states, end)
        for entity_id, states in sorted(spells.items())
        if any(state in _ACTIVE or state == "off" for _, state in states)
        and not entity_id.startswith(("script.", "automation."))
    }


def _active_seconds(states: list[tuple[float, str]], end: float) -> float:
    stretches = pairwise([*states, (end, "")])
    return sum(
        max(until - since, 0) for (since, state), (until, _) in stretches if state in _ACTIVE
    )


def _time_line(entity_id: str, seconds: float, history: History | None, window: Window) -> str:
    line = f"{entity_id} on for {_length(seconds)}"
    if history is None or not history.coverage.is_whole:
        return line
    start, end = window.timestamps
    states = [
        (max(at, start), state) for at, state in zip(history.times, history.states, strict=True)
    ]
    return f"{line} (really {_length(_active_seconds(states, end))})"


def _length(seconds: float) -> str:
    return format_duration(timedelta(seconds=round(seconds)))


async def _async_unfollowed(cast: Cast, draft: Definition, journal: Journal) -> list[str]:
    """History holds what a real automation set off, but not what a draft would."""
    changed = dict.fromkeys(each.entity_id for each in journal.changes if each.call is not None)
    set_off = [one async for entity_id in paced(changed) for one in cast.triggered_by(entity_id)]
    steps = (step for member in cast.members.values() for step in walk(member.item.config))
    fired = {str(s.config["event"]) for s in steps if s.type == cv.SCRIPT_ACTION_FIRE_EVENT}
    if fired := fired.intersection(journal.events):
        set_off += await cast.async_hearing(fired)
    doubts = []
    if others := list(dict.fromkeys(each.item for each in set_off if each.item != draft.item)):
        doubts.append(f"its actions do not set off {some(others)}, as they could in the home")
    watched = (one.target for one in references_of(draft, None) if one.role is Role.TRIGGER)
    if own := [each for each in dict.fromkeys(watched) if each in changed]:
        doubts.append(f"its triggers follow the recorded {some(own)}, not what it makes of that")
    return doubts


def _doubts(cast: Cast, past: PastStretch) -> Iterator[str]:
    steps = [step for member in cast.members.values() for step in walk(member.item.config)]
    if not past.coverage.is_whole:
        yield f"what history lacks is taken as the nearest known state ({past.coverage.missing()})"
    if past.thinned and any(step.type in WAITS for step in steps):
        yield f"{some(past.thinned)} changes so often that a run sees it as at the last firing"
    unheard = (
        s.type for s in steps if s.is_trigger and s.type in ("event", "mqtt", "webhook", "tag")
    )
    if kinds := list(dict.fromkeys(unheard)):
        yield f"no recorded {some(kinds)} trigger ends a wait"


def _capped(lines: Iterable[str]) -> list[str]:
    kept = list(dict.fromkeys(lines))
    if (more := len(kept) - _MOST_LINES) > 0:
        kept[_MOST_LINES:] = [f"and {more} more"]
    return kept
