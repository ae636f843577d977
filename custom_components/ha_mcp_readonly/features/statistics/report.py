"""Several series of statistics over a window: their figures, one table, and a picture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import partial

from homeassistant.core import valid_entity_id
from homeassistant.util import dt as dt_util

from ...base.answers.records import Bare, Image, JsonOnly, Page, Table, TextOnly
from ...base.coverage import Coverage, Gap, Verdict, Why
from ...base.numbers import finite_number
from ...base.times import Window
from ...base.wording import some
from ...ha.recorder.statistics import Grain, Sample, Statistic, async_ends
from ...home.history.reach import async_reach
from ...home.history.states import async_histories
from ...home.history.statistics import affordable_grain, hole_coverage, is_imported, span_coverage
from ...privacy.view import Home
from ..chart import Bars, Line, Series, async_chart
from ..history.periods import (
    Group,
    Period,
    PeriodRow,
    Totals,
    grouped,
    is_partial,
    label,
    period_row,
    totals_of,
)
from .comparison import Compare, comparison, difference, of_earlier
from .implausible import (
    ImplausibleRow,
    async_judged_samples,
    distorted_ids,
    distortion,
    implausible_rows,
)
from .trend import trend
from .wording import amount, table_row

_NAMED_FIRST = 3
_WITH_EXTREMES = 3
_LINKED = 5
_GAPS_LOOKED_INTO, _ROWS_OF_A_GAP = 6, 20
_HOUR = timedelta(hours=1)
# A mean that lacks more of its time than this may mislead.
_MOST_MISSING = 0.1


@dataclass(frozen=True, slots=True, kw_only=True)
class StatisticReport:
    """One series over a window."""

    title: Bare[str]
    statistic_id: JsonOnly[str]
    trend: str | None = None
    totals: Bare[Totals | None] = None
    earlier: Totals | None = None
    covers: JsonOnly[Window | None] = None
    """Set when the samples span less or more than the window."""
    notes: Bare[list[str]] = field(default_factory=list)
    periods: JsonOnly[Page[PeriodRow] | None] = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Statistics:
    """The figures first, then what is wrong with them, each series, and their periods."""

    verdict: Bare[Verdict]
    implausible: Bare[Page[ImplausibleRow] | None]
    window: Window
    covers: Window | None
    """Set when whole samples span noticeably less or more than the window."""
    earlier_window: Window | None
    period: Period
    notes: Bare[list[str]]
    statistics: Bare[list[StatisticReport]]
    table: TextOnly[Table | None]
    page: str | None
    image: Image | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """What is asked of every series."""

    window: Window
    period: Period
    limit: int
    offset: int
    compare: Compare | None = None
    named: str = ""
    """The start as it was sent."""
    chart: bool = False


@dataclass(slots=True)
class _Digest:
    statistic: Statistic
    coverage: Coverage
    totals: Totals | None = None
    span: tuple[float, float] | None = None
    starts: list[float] = field(default_factory=list)
    rows: dict[float, PeriodRow] = field(default_factory=dict)
    """Those of its periods that can be on the page."""
    trend: str | None = None
    pieces: list[tuple[float, float, float | None]] = field(default_factory=list)
    earlier: _Digest | None = None

    @property
    def name(self) -> str:
        return self.statistic.name or self.statistic.statistic_id

    @property
    def figure(self) -> float | None:
        if self.totals is None:
            return None
        return self.totals.change if self.statistic.is_meter else self.totals.mean


async def async_statistics_report(
    home: Home, wanted: Sequence[Statistic], question: Question, notes: list[str]
) -> Statistics:
    """Read the series, and again for the period with which they are compared."""
    earlier_window = None
    if question.compare:
        known = max(await async_ends(home.runtime, wanted, question.window), default=None)
        both = comparison(question.window, question.compare, question.named, known)
        question, earlier_window = replace(question, window=both.window), both.earlier
        notes = [*notes, *both.notes]
    window, grain = question.window, question.period.grain
    if grain is Grain.DAY and (question.chart or any(each.is_meter for each in wanted)):
        grain = affordable_grain(len(wanted), window)
    digests, problems = await async_judged_samples(
        home, wanted, window, partial(_digest, question, grain), grain
    )
    coverage = Coverage.of(each.coverage for each in digests)
    if grain is Grain.FIVE_MINUTES:
        coverage = await _async_unless_kept(home, coverage, window)
    notes = [*notes, *await _async_in_states(home, coverage, window)]
    if earlier_window:
        grain = affordable_grain(len(wanted), earlier_window)
        before, more = await async_judged_samples(
            home, wanted, earlier_window, partial(_summary, earlier_window, grain), grain
        )
        problems += more
        for digest, earlier in zip(digests, before, strict=True):
            digest.earlier = earlier
            coverage |= of_earlier(earlier.coverage)
    distorted = distorted_ids(problems)
    for digest in digests:
        digest.trend = None if digest.statistic.statistic_id in distorted else digest.trend
    warning = f" That is {distortion(problems)}" if distorted else ""
    return Statistics(
        verdict=coverage.verdict(_first_line(digests) + warning),
        implausible=implausible_rows(problems),
        window=window,
        covers=_covered(digests, window) if coverage.is_whole else None,
        earlier_window=earlier_window,
        period=question.period,
        notes=notes,
        statistics=[_report(each, question) for each in digests],
        table=_table(digests, question),
        page=_history_page(wanted, window),
        image=await _async_picture(home, digests, question) if question.chart else None,
    )


async def _async_unless_kept(home: Home, coverage: Coverage, window: Window) -> Coverage:
    """Five-minute rows go with the states. Where those are kept, missing ones were never there."""
    if coverage == coverage.without(Why.PURGED):
        return coverage
    if any(gap.why is Why.PURGED for gap in (await async_reach(home, window)).coverage.gaps):
        return coverage
    never = (
        replace(g, why=Why.NEVER_RECORDED) if g.why is Why.PURGED else g for g in coverage.gaps
    )
    return Coverage(tuple(never))


async def _async_in_states(home: Home, coverage: Coverage, window: Window) -> list[str]:
    """Point to the states, where they have readings for a time that statistics lack."""
    found: dict[str, None] = {}
    for gap in [gap for gap in coverage.gaps if valid_entity_id(gap.subject)][:_GAPS_LOOKED_INTO]:
        # The hour beside a sample always has a reading.
        start = gap.start + _HOUR if gap.start else window.start
        end = gap.end - _HOUR if gap.end else min(window.end, dt_util.utcnow())
        if start < end:
            name, inside = gap.subject, Window(start, end)
            history = (await async_histories(home, [name], inside, max_rows=_ROWS_OF_A_GAP))[name]
            values = map(finite_number, history.values_in(inside))
            if history.recorded and any(value is not None for value in values):
                found[name] = None
    if not found:
        return []
    return [f"get_history has readings of {some([*found], 3)} from the time that statistics lack."]


def _summary(window: Window, grain: Grain, statistic: Statistic, samples: list[Sample]) -> _Digest:
    name = statistic.statistic_id
    span = (samples[0].start, samples[-1].end) if samples else None
    coverage = span_coverage(name, span, window, grain)
    if span is None:
        return _Digest(statistic, coverage)
    if statistic.is_meter:
        coverage |= hole_coverage(name, samples)
    elif not statistic.is_angle:
        missing = 1 - sum(sample.weight for sample in samples) / (span[1] - span[0])
        if missing > _MOST_MISSING:
            coverage |= Coverage(
                (Gap(Why.NEVER_RECORDED, f"{name} for {missing:.0%} of the time"),)
            )
    return _Digest(statistic, coverage, totals_of(statistic, samples), span)


def _digest(
    question: Question, grain: Grain, statistic: Statistic, samples: list[Sample]
) -> _Digest:
    digest, period = _summary(question.window, grain, statistic, samples), question.period
    groups = list(grouped(samples, period))
    digest.starts = [group.start for group in groups]
    # Another series may have periods that this one lacks, which moves its own up the table.
    for group in groups[: question.offset + question.limit]:
        digest.rows[group.start] = period_row(statistic, group, period)
    if not statistic.is_angle:
        unit = f"{statistic.unit or ''} a day".strip() if statistic.is_meter else statistic.unit
        digest.trend = trend(_whole_days(samples, is_meter=statistic.is_meter), unit)
    if question.chart and statistic.is_meter:
        digest.pieces = [(g.start, g.end, _figure(g.samples, is_meter=True)) for g in groups]
    elif question.chart:
        digest.pieces = [(sample.start, sample.end, sample.mean) for sample in samples]
    return digest


def _whole_days(samples: Sequence[Sample], *, is_meter: bool) -> list[tuple[float, float]]:
    """Return each day's use or mean. A sample that spans a day needs no calendar."""
    days = [s for s in samples if s.end - s.start >= 23 * Grain.HOUR]
    parts = [s for s in samples if s.end - s.start < 23 * Grain.HOUR]
    groups = [Group(s.start, s.end, [s]) for s in days]
    groups += [each for each in grouped(parts, Period.DAY) if not is_partial(each, Period.DAY)]
    return sorted(
        (each.start, figure)
        for each in groups
        if each.start - each.samples[0].since <= Grain.HOUR
        and (figure := _figure(each.samples, is_meter=is_meter)) is not None
    )


def _figure(samples: Sequence[Sample], *, is_meter: bool) -> float | None:
    known = [v for s in samples if (v := s.change if is_meter else s.mean) is not None]
    return sum(known) / (1 if is_meter else len(known)) if known else None


def _first_line(digests: Sequence[_Digest]) -> str:
    known = [each for each in digests if each.figure is not None]
    if len(known) <= _NAMED_FIRST:
        return " ".join(f"{_sentence(each)}." for each in known) or "No statistics in this window."
    by_unit: dict[tuple[str | None, bool], list[_Digest]] = {}
    for each in sorted(known, key=lambda each: -(each.figure or 0)):
        by_unit.setdefault((each.statistic.unit, each.statistic.is_meter), []).append(each)
    return " ".join(
        f"Highest of {len(alike)}: {_sentence(alike[0])}. Lowest: {_sentence(alike[-1])}."
        if len(alike) > 1
        else f"{_sentence(alike[0])}."
        for alike in sorted(by_unit.values(), key=len, reverse=True)[:_NAMED_FIRST]
    )


def _sentence(digest: _Digest) -> str:
    statistic, figure, earlier = digest.statistic, digest.figure or 0, digest.earlier
    verb = "counted" if statistic.is_meter else "averaged"
    text = f"{digest.name} {verb} {amount(figure, statistic.unit)}"
    if earlier is None:
        return f"{text}, {digest.trend}" if digest.trend else text
    if earlier.figure is None or not (digest.coverage | earlier.coverage).is_whole:
        return f"{text}, which cannot be compared"
    if statistic.is_angle:
        return f"{text} against {amount(earlier.figure, statistic.unit)}"
    change = difference(figure, earlier.figure, statistic.unit, is_amount=statistic.is_meter)
    return f"{text}, {change}"


def _report(digest: _Digest, question: Question) -> StatisticReport:
    statistic, name = digest.statistic, digest.statistic.statistic_id
    report = StatisticReport(
        title=f"{name} ({statistic.name})" if statistic.name else name,
        statistic_id=name,
        earlier=digest.earlier.totals if digest.earlier else None,
    )
    if digest.span is None:
        note = "No statistics in this window."
        if question.period is Period.FIVE_MINUTES:
            note += " Five-minute rows are purged with the states; period=hour reaches further."
        return replace(report, notes=[note])
    covers = Window(*map(dt_util.utc_from_timestamp, digest.span))
    rows = list(digest.rows.values())[question.offset :]
    return replace(
        report,
        trend=digest.trend,
        totals=digest.totals,
        covers=None if covers == question.window else covers,
        periods=Page(rows, len(digest.starts), question.offset),
    )


def _covered(digests: Sequence[_Digest], window: Window) -> Window | None:
    spans = [each.span for each in digests if each.span]
    span = min(start for start, _ in spans), max(end for _, end in spans)
    off = sum(abs(one - other) for one, other in zip(span, window.timestamps, strict=True))
    is_near = off <= window.duration.total_seconds() / 50
    return None if is_near else Window(*map(dt_util.utc_from_timestamp, span))


def _table(digests: Sequence[_Digest], question: Question) -> Table | None:
    """Return a row for each period, with a column for each series."""
    if not (shown := [each for each in digests if each.starts]):
        return None
    has_room = sum(not each.statistic.is_meter for each in shown) <= _WITH_EXTREMES
    columns: list[tuple[str, _Digest, Callable[[PeriodRow], float | None]]] = []
    for each in shown:
        name = f"{each.statistic.statistic_id} " if len(digests) > 1 else ""
        if each.statistic.is_meter:
            columns.append((f"{name}change", each, lambda row: row.change))
            continue
        columns.append((f"{name}mean", each, lambda row: row.mean))
        if has_room and not each.statistic.is_angle:
            columns += [("min", each, lambda row: row.min), ("max", each, lambda row: row.max)]
    starts = Page.of(
        sorted({start for each in shown for start in each.starts}), question.limit, question.offset
    )
    rows = [
        table_row(
            label(start, question.period),
            (cell(row) if (row := each.rows.get(start)) else None for _, each, cell in columns),
            is_partial=any(row.partial for each in shown if (row := each.rows.get(start))),
        )
        for start in starts.items
    ]
    return Table([name for name, _, _ in columns], Page(rows, starts.total, starts.offset))


def _history_page(wanted: Sequence[Statistic], window: Window) -> str | None:
    ids = [each.statistic_id for each in wanted if not is_imported(each.statistic_id)]
    if not 0 < len(ids) <= _LINKED:
        return None
    return (
        f"/history?entity_id={','.join(ids)}"
        f"&start_date={window.start:%FT%H:%MZ}&end_date={window.end:%FT%H:%MZ}"
    )


async def _async_picture(home: Home, digests: Sequence[_Digest], question: Question) -> Image:
    series: list[Series] = [
        (Bars if each.statistic.is_meter else Line)(each.name, each.statistic.unit, each.pieces)
        for each in digests
    ]
    has_meter = any(each.statistic.is_meter for each in digests)
    title = f"Statistics by {question.period}" if has_meter else "Mean values"
    return await async_chart(home, title, question.window, series)
