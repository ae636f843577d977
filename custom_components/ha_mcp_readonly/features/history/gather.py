"""Answers a question about the past of some entities: each in full, or all side by side."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from ...base.answers.records import Image, Page, Table
from ...base.coverage import Coverage, Verdict, Why
from ...base.errors import BadArgumentError
from ...base.pacing import paced
from ...base.times import Window, format_duration
from ...base.wording import counted
from ...ha.recorder.statistics import Grain
from ...home.history import limits
from ...home.history.history import async_over_rows
from ...home.history.key_attributes import key_attributes
from ...home.history.runs import async_run_periods, downtimes
from ...privacy.view import Home
from ..chart import Series, async_chart
from ..chart.picture import MOST_STRIPS
from ..replay.holding import Holding
from . import pictures, ranking
from .amounts import EntityAmounts, Measured
from .latest import latest
from .report import EntityHistory, describe
from .slots import Grouping, Periods, Slot, even_slots, outside, periods_of, within
from .tracks import Track, async_add_statistics, async_tracks, beginning, present_attribute

_NOTABLE_DOWNTIME = timedelta(minutes=10)
_ROWS_FOR_ONE, _ROWS_FOR_ALL = 20, 80
_RANKED, _PERIODS, _COLUMNS, _CELLS, _LINKED = 10, 31, 5, 48, 3
# Their state says only that they are switched on. This says whether they run.
_WHAT_THEY_DO = {"climate": "hvac_action", "humidifier": "action"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """What is asked. Entities that were selected and not named are left out if they did nothing."""

    window: Window
    entity_ids: Sequence[str]
    are_named: bool
    attribute: str | None
    holding: Holding | None
    grouping: Grouping | None
    chart: bool
    limit: int | None
    offset: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Findings:
    """The parts of an answer. It has `entities`, or else a ranking, a table or both."""

    verdict: Verdict
    notes: list[str]
    leaders: Sequence[str]
    entities: list[EntityHistory] = field(default_factory=list)
    ranking: Page[EntityAmounts] | None = None
    periods: Table | None = None
    image: Image | None = None


async def async_findings(home: Home, question: Question) -> Findings:
    """Read the entities and add them up."""
    down, notes = await _async_downtimes(home, question.window)
    is_plain = question.are_named and not (question.holding or question.grouping)
    found = await (_async_each if is_plain else _async_side_by_side)(home, question, down)
    return replace(found, notes=[*notes, *found.notes])


async def _async_downtimes(home: Home, window: Window) -> tuple[list[Window], list[str]]:
    """Return when Home Assistant was down, and a note, if that matters to the figures."""
    periods = await async_run_periods(home, window)
    gaps = downtimes(periods, window)
    total = sum((gap.duration for gap in gaps), timedelta())
    if total < _NOTABLE_DOWNTIME:
        return [], []
    longest = max(gaps, key=lambda gap: gap.duration)
    crashed = any(each.crashed and each.end and each.end < window.end for each in periods)
    return gaps, [
        f"Home Assistant was {'down, with a crash,' if crashed else 'stopped'} for "
        f"{format_duration(total)} (longest: {longest}). The figures leave that time out."
    ]


async def _async_each(home: Home, question: Question, down: list[Window]) -> Findings:
    window, (start, end) = question.window, question.window.timestamps
    followed = dict.fromkeys(question.entity_ids, question.attribute)
    tracks = await async_tracks(home, followed, window, with_key_attributes=not question.attribute)
    await async_add_statistics(home, tracks, window)
    limit = question.limit or min(_ROWS_FOR_ONE, _ROWS_FOR_ALL // len(tracks))
    beginnings = [beginning(home, track) for track in tracks]

    def one(track: Track, notes: list[str]) -> tuple[Measured, EntityHistory]:
        first = track.earlier[0].start if track.earlier else (track.changes.times or [start])[0]
        slots, width = even_slots(first, end, limit)
        measured = Measured.of(track, slots, within(slots, outside(down)))
        measured = replace(measured, latest=latest(measured, [Slot(start, end, 0)]))
        report = describe(measured, down, (slots, width), limit, question.offset)
        return measured, replace(report, notes=[*track.notes, *report.notes, *notes])

    def each_one() -> list[tuple[Measured, EntityHistory]]:
        return list(map(one, tracks, beginnings, strict=True))

    if limit > _ROWS_FOR_ALL or any(track.earlier for track in tracks):
        found = await asyncio.to_thread(each_one)
    else:
        found = await async_over_rows(each_one, *(track.updates for track in tracks))
    lists = ranking.ranked([measured for measured, _ in found])
    coverage = Coverage.of(track.coverage for track in tracks) | Coverage.of(
        track.updates.coverage
        for track in tracks
        if key_attributes(track.entity_id) and not (track.attribute or track.is_empty)
    )
    running = within([Slot(start, end, 0)], outside(down))
    return Findings(
        verdict=coverage.verdict(ranking.headline(lists, 0) if lists else "No value is recorded."),
        notes=[],
        leaders=question.entity_ids,
        entities=[report for _, report in found],
        image=await _async_picture(home, question, [each for each, _ in found], None, running),
    )


async def _async_side_by_side(home: Home, question: Question, down: list[Window]) -> Findings:
    holding, grouping = question.holding, question.grouping
    if holding and not holding.stretches:
        said = f"The condition never held: {holding.reasons(*holding.otherwise)}."
        verdict = holding.coverage.verdict(said, "The condition never held in what was read.")
        return Findings(verdict=verdict, notes=holding.notes, leaders=())

    def cut() -> tuple[Periods | None, list[Slot], list[Slot]]:
        periods = periods_of(question.window, grouping) if grouping else None
        slots = periods.slots if periods else [Slot(*question.window.timestamps, 0)]
        counting = within(slots, holding.stretches) if holding else slots
        return periods, counting, within(counting, outside(down))

    periods, counting, running = await asyncio.to_thread(cut)
    if len(question.entity_ids) * len(running) > limits.SUMS:
        raise BadArgumentError(
            "That is too much to add up. Send fewer entities or a shorter window."
        )
    tracks = await _async_comparable(home, question)

    def add_up() -> tuple[list[Measured], list[list[Measured]], list[str]]:
        measured = [Measured.of(track, counting, running) for track in tracks]
        telling = [each for each in measured if question.are_named or not each.is_quiet]
        silence = ranking.silence(measured, with_quiet=not question.are_named)
        lists = ranking.ranked(telling)
        lists = _with_latest(lists, counting) if holding and not periods else lists
        return measured, lists, silence

    measured, lists, notes = await asyncio.to_thread(add_up)
    leaders = ranking.leaders(lists)
    said = ranking.headline(lists, len(measured))
    if not leaders:
        said = "No value is recorded." if not any(m.rows for m in measured) else "None was active."
    if holding:
        total = timedelta(seconds=round(sum(slot.end - slot.start for slot in running)))
        stretches = counted(len(holding.stretches), "stretch", "stretches")
        said = f"While the condition held ({format_duration(total)}, in {stretches}): {said}"
    page, table = None, None
    if leaders and periods:
        said = f"{said} {ranking.peak(leaders[0], periods)}".rstrip()
        rows, limit = sorted({slot.row for slot in counting}), question.limit or _PERIODS
        if not (grouping and grouping.is_cyclic):
            first = min(min(each.rows) for each in leaders)
            rows = [row for row in rows if row >= first]
        if not question.are_named:
            leaders = leaders[: max(2, min(_COLUMNS, _CELLS // max(1, len(rows))))]
        shown = slice(question.offset, question.offset + limit)
        table = await asyncio.to_thread(ranking.table, leaders, periods, rows, shown)
        if (everyone := sum(map(len, lists))) > len(leaders):
            notes.append(f"The table has the first {len(leaders)} of {everyone}: name others.")
    elif leaders:
        limit = question.limit or (len(leaders) if question.are_named else _RANKED)
        page = ranking.lines(lists, limit, question.offset)
    coverage = Coverage.of(
        [*([holding.coverage] if holding else ()), *(t.coverage for t in tracks)]
    )
    return Findings(
        verdict=coverage.verdict(said),
        notes=[*(holding.notes if holding else ()), *_sources(home, tracks, question), *notes],
        leaders=[each.track.entity_id for each in leaders[:_LINKED]],
        ranking=page,
        periods=table,
        image=await _async_picture(home, question, leaders, periods, running),
    )


def _with_latest(lists: list[list[Measured]], slots: Sequence[Slot]) -> list[list[Measured]]:
    """Add to the leader when it last did what it leads in."""
    if not lists:
        return lists
    (first, *behind), *others = lists
    return [[replace(first, latest=latest(first, slots)), *behind], *others]


async def _async_comparable(home: Home, question: Question) -> list[Track]:
    """Read the entities. Of many that have statistics, few rows of states need to be read."""
    window, holding = question.window, question.holding

    def attribute(entity_id: str) -> str | None:
        doing = _WHAT_THEY_DO.get(entity_id.partition(".")[0], "")
        return question.attribute or (doing if present_attribute(home, entity_id, doing) else None)

    followed = {each: attribute(each) async for each in paced(question.entity_ids)}
    by_the_hour = holding is None or _has_whole_hours(holding, window)
    summed = {
        entity_id: None
        async for entity_id, name in paced(followed.items())
        if by_the_hour
        and not (question.are_named or name)
        and present_attribute(home, entity_id, "state_class")
    }
    is_hourly = bool(holding or (question.grouping and question.grouping.is_hourly))
    brief = await async_tracks(home, summed, window, max_rows=limits.RANKED_ROWS)
    await async_add_statistics(home, brief, window, by_hour=is_hourly)
    done = [track async for track in paced(brief) if _is_enough(track)]
    for track in done:
        del followed[track.entity_id]
    most = None if question.are_named else limits.SELECTED_ROWS
    others = await async_tracks(home, followed, window, max_rows=most)
    if by_the_hour:
        await async_add_statistics(home, others, window, by_hour=is_hourly)
    return [*done, *others]


def _is_enough(track: Track) -> bool:
    """Statistics by the day begin at the window's first midnight, and no read can do better."""
    if all(gap.why is not Why.CAPPED for gap in track.coverage.gaps):
        return True
    start = track.changes.window.start.timestamp()
    return any(first.start - start < first.end - first.start for first in track.earlier[:1])


def _has_whole_hours(holding: Holding, window: Window) -> bool:
    """Statistics cannot tell what happened in part of an hour."""
    ends = window.timestamps
    return all(at in ends or not at % Grain.HOUR for each in holding.stretches for at in each)


def _sources(home: Home, tracks: Sequence[Track], question: Question) -> list[str]:
    """Say where the figures do not simply come from states."""
    if question.are_named and len(tracks) <= _COLUMNS:
        return [
            f"{track.entity_id}: {note}"
            for track in tracks
            for note in (*track.notes, *beginning(home, track))
        ]
    if not (count := sum(bool(track.earlier) for track in tracks)):
        return []
    return [f"For {counted(count, 'entity')}, statistics stand in for the earlier states."]


async def _async_picture(
    home: Home,
    question: Question,
    measured: Sequence[Measured],
    periods: Periods | None,
    running: Sequence[Slot],
) -> Image | None:
    if not (question.chart and (shown := [each for each in measured if each.rows][:MOST_STRIPS])):
        return None
    over: Window | Sequence[str] = question.window
    places = periods.slots if periods else []
    if periods and question.grouping and question.grouping.is_cyclic:
        over, places = periods.labels, [Slot(n, n + 1, n) for n in range(len(periods.labels))]

    def series() -> list[Series]:
        if periods:
            return [pictures.figures_of(each, places) for each in shown]
        return [pictures.course_of(each.track, running) for each in shown]

    title = f"By {question.grouping.replace('_', ' ')}" if question.grouping else "History"
    title += ", while the condition held" if question.holding else ""
    return await async_chart(home, title, over, await asyncio.to_thread(series))
