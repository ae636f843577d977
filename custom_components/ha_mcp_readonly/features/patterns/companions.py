"""What goes with one entity's changes, outages and value."""

import asyncio
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import timedelta

from ...base.coverage import Coverage, Why
from ...base.pacing import paced
from ...base.times import Window, format_duration
from ...base.wording import counted, some, times
from ...home.history.history import History
from ...home.history.states import async_histories
from ...privacy.view import Home
from .chance import FEWEST
from .levels import Comovement, Hours, Level, find_comovements, number_level, state_levels
from .links import Links, async_links
from .moments import Change, Moments, is_withheld
from .reading import (
    Past,
    async_hourly_levels,
    async_moments,
    async_past,
    async_read_home,
    async_read_suspects,
    is_meter,
    is_number,
    too_busy,
)
from .report import UNWEIGHED, Pattern, Patterns, luck, verdict_of
from .routines import Routine, find_routines
from .sequences import Sequel, find_sequels

SPANS = (60, 300, 900)
OWN_ROWS = 700_000
"""Over a week at 1 Hz. With more, the search begins where these do."""
_SHOWN = 3
_MOST_JUDGED = 60
# What jumps more often than this is noise from one reading to the next.
_MOST_JUMPS_AN_HOUR = 6


@dataclass(frozen=True, slots=True)
class _Candidate:
    pattern: Pattern
    surprise: float
    change: Change | None = None
    is_one_action: bool = False
    is_sequel: bool = False


async def async_companions(
    home: Home, entity_id: str, window: Window, among: Collection[str] | None
) -> Patterns:
    """Compare an entity with those of `among`, or with all."""
    state = home.hass.states.get(entity_id)
    numeric = is_number(state)
    read = await async_histories(home, [entity_id], window, contexts=not numeric, max_rows=OWN_ROWS)
    own = read[entity_id]
    if own.missing_start is Why.CAPPED and own.known_from:
        window = Window(own.known_from, window.end)
    past = await async_past(home, window)
    if is_meter(state):
        past.meters.add(entity_id)
    # What it was before its first row makes no difference to what came after.
    coverage = own.coverage.without(Why.PURGED)
    moments = await async_moments(home, past, *(([], [own]) if numeric else ([own], [])))
    effects, hours, level = await asyncio.to_thread(_own_part, own, moments, past, numeric)
    notes = []
    if automated := sum(sum(each.automated) for each in moments):
        notes.append(
            f"Left out: {counted(automated, 'change')} that automations made. "
            "get_logbook names them."
        )
    candidates: list[_Candidate] = []
    if effects or level:
        has_contexts = any(each.change in (Change.STATE, Change.USE) for each in effects)
        await async_read_home(
            home,
            past,
            among,
            needs_contexts=lambda _: has_contexts,
            with_numbers=True,
            but=entity_id,
        )
        if effects:
            candidates += await _async_before(home, past, effects)
        if level:
            candidates += await _async_alongside(home, past, hours, level)
        compared = counted(past.compared, "recorded entity")
        nothing = f"Nothing unexpected goes with {entity_id} beyond chance, among {compared}."
    elif any(map(is_withheld, own.values)):
        nothing = f"Cannot tell: the states of {entity_id} are masked, and so were not compared."
    elif numeric:
        nothing = (
            f"Too little to tell: {entity_id} has under {FEWEST} dropouts or jumps that stand out, "
            "and under 3 days of ups and downs beyond its daily rhythm."
        )
    else:
        nothing = (
            f"Too little to tell: {entity_id} made no change as often as {FEWEST} times"
            f"{' without an automation' if automated else ''}."
        )
    links = await async_links(home, is_needed=any(each.pattern.other for each in candidates))
    found = await _async_news(candidates, links, notes)
    if any(each.other for each in found):
        notes.append("Going together does not show that one causes the other.")
    return Patterns(
        verdict=verdict_of(found, nothing, Coverage.of((coverage, past.coverage)), notes),
        also=[each.text for each in found[1:]],
        notes=notes,
        window=past.window,
        patterns=found,
    )


def _own_part(
    own: History, moments: list[Moments], past: Past, numeric: bool
) -> tuple[list[Moments], Hours, Level | None]:
    most_jumps = _MOST_JUMPS_AN_HOUR * (past.window.duration / timedelta(hours=1))
    effects = [
        each.unautomated()
        for each in moments
        if each.change not in (Change.RISE, Change.FALL) or len(each) <= most_jumps
    ]
    hours, level = Hours(past.watched), None
    if numeric and hours.are_enough:
        level = number_level(own, hours, own.entity_id in past.meters)
    enough = [each for each in effects if len(each) >= FEWEST]
    return enough, hours, level if level and len(level.swings) >= FEWEST else None


async def _async_before(home: Home, past: Past, effects: list[Moments]) -> list[_Candidate]:
    await async_read_suspects(home, past, effects)
    cues = await async_moments(home, past, past.states.values(), past.numbers.values())

    def search() -> tuple[list[_Candidate], bool]:
        sequels, is_whole = find_sequels(effects, cues, past.watched, SPANS)
        routines = find_routines(effects, past.watched)
        return [
            *_of_sequels(sequels[: _MOST_JUDGED * len(SPANS)]),
            *map(_timed, routines),
        ], is_whole

    found, is_whole = await asyncio.to_thread(search)
    if not is_whole:
        past.coverage |= UNWEIGHED
    return found


def _of_sequels(sequels: list[Sequel]) -> Iterator[_Candidate]:
    for each in sequels:
        hits, followed = len(each.pairs()), each.cues_followed()
        # A link has to explain a fair part of one side or the other.
        if 4 * hits < len(each.effect) and 2 * followed < len(each.cue):
            continue
        span, expected = (
            format_duration(timedelta(seconds=each.within)),
            each.chance * len(each.effect),
        )
        pattern = Pattern(
            text=f"{each.effect} goes with {each.cue}: {hits} of {len(each.effect)} times it came "
            f"within {span} after the latter ({luck(expected)}), which it followed {followed} of "
            f"{len(each.cue)} times.",
            entity_id=each.effect.entity_id,
            other=each.cue.entity_id,
            within_seconds=each.within,
            hits=hits,
            of=len(each.effect),
            other_hits=followed,
            other_of=len(each.cue),
            by_chance=round(expected, 2),
        )
        yield _Candidate(pattern, each.surprise, each.effect.change, each.is_one_action(), True)


def _timed(routine: Routine) -> _Candidate:
    days = len(routine.kept) + len(routine.missed)
    pattern = Pattern(
        text=f"{routine.effect} goes with the clock: within {routine.within // 60}m of "
        f"{routine.at:%H:%M} on {len(routine.kept)} of {days} {routine.days} "
        f"({luck(routine.chance * days)}); it happened {times(len(routine.effect))} in all.",
        entity_id=routine.effect.entity_id,
        within_seconds=routine.within,
        hits=len(routine.kept),
        of=days,
        by_chance=round(routine.chance * days, 2),
    )
    return _Candidate(pattern, routine.surprise, routine.effect.change)


async def _async_alongside(home: Home, past: Past, hours: Hours, own: Level) -> list[_Candidate]:
    levels = await async_hourly_levels(home, past, hours)
    past.coverage |= too_busy(len(past.busy_numbers) - len(levels), "the values of")

    def search() -> list[Comovement]:
        for name, history in past.numbers.items():
            levels.append(number_level(history, hours, name in past.meters))
        for history in past.states.values():
            levels.extend(state_levels(history, hours))
        return find_comovements(own.swings, levels)

    return [_moving(own, each) for each in (await asyncio.to_thread(search))[:_MOST_JUDGED]]


def _moving(own: Level, found: Comovement) -> _Candidate:
    other = found.other
    name = other.entity_id
    if other.state is not None:
        name = f'the time that {name} is "{other.state}"'
    if other.is_rate:
        claim = f"{'falls' if found.is_opposite else 'rises'} with {name}"
    else:
        claim = f"moves {'against' if found.is_opposite else 'with'} {name}"
    pattern = Pattern(
        text=f"{own.entity_id} {claim}, daily rhythm aside: in {found.hits} of the {found.hours} "
        f"hours in which both were off their usual ({luck(found.hours / 2)}). It was off in "
        f"{len(own.swings)} hours, the latter in {len(other.swings)}.",
        entity_id=own.entity_id,
        other=other.entity_id,
        hits=found.hits,
        of=len(own.swings),
        other_hits=found.hits,
        other_of=len(other.swings),
        by_chance=found.hours / 2,
    )
    return _Candidate(pattern, found.surprise)


async def _async_news(
    candidates: list[_Candidate], links: Links, notes: list[str]
) -> list[Pattern]:
    """Keep the best finding of each source, outages first, and note those that are no news."""
    candidates.sort(key=lambda each: (each.change is not Change.OUTAGE, -each.surprise))
    found: list[Pattern] = []
    expected: dict[str, str] = {}
    more: dict[str, None] = {}
    async for each in paced(candidates):
        own, other = each.pattern.entity_id, each.pattern.other
        if other is None:
            found += [each.pattern] if len(found) < _SHOWN else []
        elif why := _matter_of_course(each, own, other, links):
            expected.setdefault(other, f"{other} ({why})")
        elif not any(
            shown.other and (shown.other == other or links.between(shown.other, other))
            for shown in found
        ):
            if len(found) < _SHOWN:
                found.append(each.pattern)
            else:
                more[other] = None
    if more:
        notes.append(f"Less strongly: {some(list(more), 3)}.")
    if expected:
        notes.append(f"As expected, it also goes with {some(list(expected.values()), 3)}.")
    return found


def _matter_of_course(candidate: _Candidate, own: str, other: str, links: Links) -> str | None:
    if why := links.between(own, other):
        return why
    if candidate.is_one_action:
        return "one action changes both"
    # A slow device reports after Home Assistant has forgotten who asked.
    if candidate.is_sequel and candidate.change is Change.STATE:
        automation = links.automation_between(other, own)
        return automation and f"through {automation}"
    return None
