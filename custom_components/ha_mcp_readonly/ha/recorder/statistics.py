"""Long-term statistics: what exists, samples over a window, and validation.

Metadata, units and circular means are Home Assistant's own. The rows are read here, because its
`statistics_during_period` makes a dict of every hour, which for years takes many seconds.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from itertools import batched, chain, groupby, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

from homeassistant.components.recorder import db_schema, models, statistics
from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util
from sqlalchemy import BigInteger, Integer, bindparam, cast, func, select
from sqlalchemy.orm import Session

from ...base.runtime import Runtime
from ...base.times import Window
from ..capability import Capability
from .database import async_in_query_thread, async_query, in_two_threads
from .sql import in_index_order, rows

STATISTICS = Capability("statistics", "long-term statistics")
_COLUMNS = ("metadata_id", "start_ts", "mean", "mean_weight", "min", "max", "state", "sum")
STATISTICS.names(
    db_schema, *(f"{t}.{c}" for t in ("Statistics", "StatisticsShortTerm") for c in _COLUMNS)
)
STATISTICS.names(models, "StatisticMeanType.CIRCULAR")
STATISTICS.names(
    statistics,
    "_get_unit_converter",
    "get_display_unit",
    "get_metadata",
    "query_circular_mean",
    "validate_statistics",
    "weighted_circular_mean",
)

_INSTANT = 0.001
_TELLING_DAYS = 3
_SERIES_A_QUERY = 20
_ROWS_A_QUERY = 4_000
# The days of all series that are read at once fit in any database's cache.
_DAYS_A_QUERY = 14
# No zone changes its clocks twice within the longest of these.
_STRIDES = (14 * 86_400, 86_400, 6 * 3600, 3600)

type Convert = Callable[[float | None], float | None]


class Grain(IntEnum):
    """The seconds that one sample spans. Days are the home's own, added up in the database."""

    FIVE_MINUTES = 300
    HOUR = 3600
    DAY = 86_400


@dataclass(frozen=True, slots=True, kw_only=True)
class Statistic:
    """One series of statistics. Its id is an entity's, or `source:name` for an imported one."""

    statistic_id: str
    name: str | None
    unit: str | None
    """The unit in which values are returned."""
    is_meter: bool
    is_angle: bool
    key: int
    convert: Convert


class Sample(NamedTuple):
    """Five minutes, an hour or a day. `start` and `end` are POSIX times."""

    start: float
    end: float
    mean: float | None
    minimum: float | None
    maximum: float | None
    reading: float | None
    """What a meter showed at the end."""
    change: float | None
    """What a meter counted since the sample before."""
    weight: float
    """What the mean counts for among others: its seconds or, for an angle, how steady it was."""
    since: float
    """When `change` began to count: before `start` if samples are missing."""


class _Stretch(NamedTuple):
    start: float
    end: float
    offset: int


# The start, end, weight, mean, minimum, maximum, reading and running sum. The garbage collector
# soon leaves a plain tuple alone, but never a named one.
type _Row = tuple[Any, ...]
_START, _END, _MINIMUM, _MAXIMUM, _TOTAL = 0, 1, 4, 5, 7


@STATISTICS.probed
async def async_metadata(
    runtime: Runtime, statistic_ids: Collection[str] | None, units: dict[str, str]
) -> list[Statistic]:
    """Return those of the ids that have statistics; with None, all that do."""
    hass, wanted = runtime.hass, None if statistic_ids is None else set(statistic_ids)
    if wanted == set():
        return []
    found = await async_in_query_thread(
        runtime, lambda: statistics.get_metadata(hass, statistic_ids=wanted)
    )
    return [_statistic(hass, key, metadata, units) for key, metadata in found.values()]


def _statistic(hass: HomeAssistant, key: int, metadata: Any, units: dict[str, str]) -> Statistic:
    name, unit_class = metadata["statistic_id"], metadata["unit_class"]
    unit = stored = metadata["unit_of_measurement"]
    convert: Convert = _unchanged
    if converter := statistics._get_unit_converter(unit_class, stored):
        shown = statistics.get_display_unit(hass, name, unit_class, stored)
        unit = units.get(converter.UNIT_CLASS, shown)
        if unit != stored:
            convert = converter.converter_factory_allow_none(stored, unit)
    return Statistic(
        statistic_id=name,
        name=metadata["name"],
        unit=unit,
        is_meter=bool(metadata["has_sum"]),
        is_angle=metadata["mean_type"] == models.StatisticMeanType.CIRCULAR,
        key=key,
        convert=convert,
    )


def _unchanged(value: float | None) -> float | None:
    return value


@STATISTICS.probed
def circular_mean(weighted: Sequence[tuple[float, float]]) -> float:
    """Return the mean of angles with their weights: that of 350° and 10° is 0°, not 180°."""
    return statistics.weighted_circular_mean(weighted)[0]


def _table(grain: Grain) -> Any:
    return db_schema.StatisticsShortTerm if grain is Grain.FIVE_MINUTES else db_schema.Statistics


def _within(table: Any) -> tuple[Any, ...]:
    return table.start_ts >= bindparam("start"), table.start_ts < bindparam("end")


def _of_keys(table: Any) -> Any:
    return table.metadata_id.in_(bindparam("keys", type_=Integer, expanding=True))


@cache
def _first_and_last(table: Any) -> Any:
    own = table.metadata_id == bindparam("key"), *_within(table)
    ends = (select(end(table.start_ts)).where(*own) for end in (func.min, func.max))
    return select(*(each.scalar_subquery() for each in ends))


def _extent(
    session: Session, statistic: Statistic, grain: Grain, start: float, end: float
) -> tuple[float, float] | None:
    """Return the starts of the first and the last row, in two look-ups."""
    bounds = {"key": statistic.key, "start": start, "end": end}
    [(first, last)] = rows(session, _first_and_last(_table(grain)), bounds)
    return None if first is None else (first, last)


@STATISTICS.probed
async def async_count(
    runtime: Runtime, wanted: Collection[Statistic], window: Window, grain: Grain
) -> int:
    """Return how many samples there are at most. Counting would cost as much as reading."""
    start, end = window.start.timestamp(), window.end.timestamp()

    def count(session: Session) -> int:
        extents = filter(None, (_extent(session, each, grain, start, end) for each in wanted))
        return sum(int(last - first) // grain + 1 for first, last in extents)

    return await async_query(runtime, count)


@STATISTICS.probed
async def async_ends(
    runtime: Runtime, wanted: Collection[Statistic], window: Window
) -> list[float]:
    """Return when the last hour in the window ends, for each series that has one."""

    def read(session: Session) -> list[float]:
        extents = (_extent(session, each, Grain.HOUR, *window.timestamps) for each in wanted)
        return [extent[1] + Grain.HOUR for extent in extents if extent]

    return await async_query(runtime, read)


@STATISTICS.probed
async def async_digests[T](
    runtime: Runtime,
    wanted: Collection[Statistic],
    window: Window,
    grain: Grain,
    digest: Callable[[Statistic, list[Sample]], T],
    *,
    by_end: bool = False,
) -> list[T]:
    """Read the samples that start in the window, and `digest` each series off the loop.

    Five-minute samples follow where the last hour is not yet compiled. With `by_end`, those that
    end in the window are read, and a meter counts from as near to its start as is known.
    """

    start, end = _starts(window, min(grain, Grain.HOUR), by_end)
    size = min(_SERIES_A_QUERY * 10, int(_ROWS_A_QUERY * grain / max(end - start, 1)) + 1)

    def read(session: Session) -> list[T]:
        digests = []
        for batch in batched(wanted, _SERIES_A_QUERY if grain is Grain.DAY else size, strict=False):
            if grain is Grain.DAY:
                found = _days(runtime.hass, session, batch, start, end)
            else:
                found = _rows(session, batch, grain, start, end)
            if grain is not Grain.FIVE_MINUTES:
                _add_uncompiled(session, batch, found, *_starts(window, Grain.FIVE_MINUTES, by_end))
            for each in batch:
                own, before = found[each.key], (0.0, 0.0)
                if own and each.is_meter:
                    time = window.start.timestamp() if by_end else own[0][_START]
                    before = _sum_at(session, each, time, grain)
                digests.append(digest(each, _samples(each, own, *before)))
        return digests

    return await async_query(runtime, read)


def _starts(window: Window, grain: Grain, by_end: bool) -> tuple[float, float]:
    """Return between which times the wanted rows start."""
    earlier = grain - _INSTANT if by_end else 0
    return window.start.timestamp() - earlier, window.end.timestamp() - earlier


def _add_uncompiled(
    session: Session,
    wanted: Sequence[Statistic],
    found: dict[int, list[_Row]],
    start: float,
    end: float,
) -> None:
    """Add the five-minute rows after each series' last hour, which is the same for most."""
    behind: dict[float, list[Statistic]] = {}
    for each in wanted:
        if (covered := own[-1][_END] if (own := found[each.key]) else start) < end:
            behind.setdefault(covered, []).append(each)
    for covered, alike in behind.items():
        for key, later in _rows(session, alike, Grain.FIVE_MINUTES, covered, end).items():
            found[key] += later


def _samples(
    statistic: Statistic, stored: list[_Row], since: float, previous: float
) -> list[Sample]:
    samples, convert = [], statistic.convert
    if convert is not _unchanged:
        stored = [(*row[:3], *map(convert, row[3:])) for row in stored]
    for start, end, weight, mean, low, high, reading, total in stored:
        change = None if total is None else total - previous
        samples.append(Sample(start, end, mean, low, high, reading, change, weight, since or start))
        if total is not None:
            since, previous = end, total
    return samples


@cache
def _in_order(table: Any) -> Any:
    values = (table.mean, table.min, table.max, table.state, table.sum)
    return (
        select(table.metadata_id, table.start_ts, table.mean_weight, *values)
        .where(_of_keys(table), *_within(table))
        .order_by(table.metadata_id, table.start_ts)
    )


def _rows(
    session: Session, wanted: Sequence[Statistic], grain: Grain, start: float, end: float
) -> dict[int, list[_Row]]:
    found: dict[int, list[_Row]] = {each.key: [] for each in wanted}
    angles, seconds = {each.key for each in wanted if each.is_angle}, int(grain)
    with in_index_order(session):
        bounds = {"keys": list(found), "start": start, "end": end}
        stored = rows(session, _in_order(_table(grain)), bounds)
    for key, own in groupby(stored, itemgetter(0)):
        # An imported angle has no weight of its own.
        found[key] = [
            (r[1], r[1] + seconds, r[2] if key in angles and r[2] is not None else seconds, *r[3:])
            for r in own
        ]
    return found


def _days(
    hass: HomeAssistant, session: Session, wanted: Sequence[Statistic], start: float, end: float
) -> dict[int, list[_Row]]:
    """Return each series' days. The rows of one hour lie together on disk, and are read so."""
    alike: dict[tuple[bool, bool], dict[int, tuple[float, float]]] = {}
    for each in wanted:
        if extent := _extent(session, each, Grain.HOUR, start, end):
            alike.setdefault((each.is_meter, each.is_angle), {})[each.key] = extent

    def parts() -> Iterator[tuple[bool, bool, list[int], _Stretch]]:
        for kind, extents in alike.items():
            first, last = min(e[0] for e in extents.values()), max(e[1] for e in extents.values())
            for stretch in _stretches(first, last + 1, _DAYS_A_QUERY if len(extents) > 1 else 183):
                yield *kind, list(extents), stretch

    def read(own: Session, part: tuple[bool, bool, list[int], _Stretch]) -> list[tuple[int, _Row]]:
        is_meter, is_angle, keys, stretch = part
        if is_meter:
            return list(_meter_days(own, keys, stretch))
        return list(_mean_days(own, keys, stretch, is_angle=is_angle))

    days: dict[int, list[_Row]] = {each.key: [] for each in wanted}
    for key, row in chain.from_iterable(in_two_threads(hass, session, read, parts())):
        days[key].append(row)
    for each in wanted:
        # The hours of the days that hold an extreme, so that its time is exact.
        own = days[each.key]
        for at in sorted(_telling(own), reverse=True):
            own[at : at + 1] = _rows(session, [each], Grain.HOUR, *own[at][:2])[each.key]
    return days


def _telling(days: Sequence[_Row]) -> set[int]:
    """Return the places of the extremes; of a meter, also of its last days, for a daily fault."""
    lows, highs, totals = (
        [(sign * day[column], at) for at, day in enumerate(days) if day[column] is not None]
        for sign, column in ((1, _MINIMUM), (-1, _MAXIMUM), (1, _TOTAL))
    )
    telling = {min(found)[1] for found in (lows, highs) if found}
    changes = sorted((after - before, at) for (before, _), (after, at) in pairwise(totals))
    falls = [each for each in changes[:_TELLING_DAYS] if each[0] < 0]
    ends = (*totals[:1], *totals[-_TELLING_DAYS:])
    return telling | {at for _, at in (*falls, *changes[-_TELLING_DAYS:], *ends)}


def _stretches(start: float, end: float, days: int) -> Iterator[_Stretch]:
    """Cut a span into so many days each, at local midnights and at the clock changes."""
    seconds = days * Grain.DAY
    for since, until, offset in _same_offset(start, end):
        first = int(since - (since + offset) % Grain.DAY) + seconds
        for edges in pairwise((since, *range(first, int(until), seconds), until)):
            yield _Stretch(*edges, offset)


def _same_offset(start: float, end: float) -> Iterator[tuple[float, float, int]]:
    """Cut a span at the clock changes, and give each part's seconds ahead of UTC."""

    def offset_at(time: float) -> int:
        offset = dt_util.as_local(dt_util.utc_from_timestamp(time)).utcoffset()
        return int(offset.total_seconds()) if offset else 0

    since, offset, time = start, offset_at(start), start
    while time < end:
        if step := next((each for each in _STRIDES if offset_at(time + each) == offset), None):
            time += step
        elif (time := time + Grain.HOUR) < end:
            yield since, time, offset
            since, offset = time, offset_at(time)
    yield since, end, offset


def _by_day(session: Session, keys: list[int], stretch: _Stretch, *figures: Any) -> Sequence[Any]:
    """Return the series, the starts of the first and last hour, and the figures of each day."""
    table = db_schema.Statistics
    day = ((cast(table.start_ts, BigInteger) + stretch.offset) // int(Grain.DAY)).label("day")
    statement = (
        select(day, table.metadata_id, func.min(table.start_ts), func.max(table.start_ts), *figures)
        .where(table.metadata_id.in_(keys))
        .where(table.start_ts >= stretch.start, table.start_ts < stretch.end)
        .group_by(table.metadata_id, "day")
        .order_by(table.metadata_id, "day")
    )
    with in_index_order(session):
        return [row[1:] for row in rows(session, statement)]


def _mean_days(
    session: Session, keys: list[int], stretch: _Stretch, *, is_angle: bool
) -> Iterator[tuple[int, tuple[Any, ...]]]:
    table = db_schema.Statistics
    figures: tuple[Any, ...] = (func.count(table.mean) * int(Grain.HOUR), func.avg(table.mean))
    if is_angle:
        figures = statistics.query_circular_mean(table)[::-1]
    days = _by_day(session, keys, stretch, *figures, func.min(table.min), func.max(table.max))
    for key, first, last, weight, mean, low, high in days:
        mean = mean % 360 if is_angle and mean is not None else mean
        yield key, (first, last + Grain.HOUR, weight or 0, mean, low, high, None, None)


def _meter_days(
    session: Session, keys: list[int], stretch: _Stretch
) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """The index alone gives the days, and only each day's last row is fetched."""
    table, days = db_schema.Statistics, _by_day(session, keys, stretch)
    lasts = select(table.metadata_id, table.start_ts, table.state, table.sum).where(
        table.metadata_id.in_(keys), table.start_ts.in_({last for _, _, last in days})
    )
    ends = {row[:2]: row[2:] for row in rows(session, lasts)}
    for key, first, last in days:
        end = ends.get((key, last), (None, None))
        yield key, (first, last + Grain.HOUR, 0, None, None, None, *end)


@cache
def _last_sum(table: Any) -> Any:
    return (
        select(table.start_ts, table.sum)
        .where(table.metadata_id == bindparam("key"), table.start_ts <= bindparam("start"))
        .where(table.sum.is_not(None))
        .order_by(table.start_ts.desc())
        .limit(1)
    )


def _sum_at(
    session: Session, statistic: Statistic, time: float, preferred: Grain = Grain.HOUR
) -> tuple[float, float]:
    """Return the end and the running sum of the last sample over by `time`; a meter starts at 0."""
    latest, grains = (0.0, 0.0), (Grain.HOUR, Grain.FIVE_MINUTES)
    for grain in grains[::-1] if preferred is Grain.FIVE_MINUTES else grains:
        bounds = {"key": statistic.key, "start": time - grain}
        for start, total in rows(session, _last_sum(_table(grain)), bounds):
            if start + grain > latest[0]:
                latest = (start + grain, statistic.convert(total) or 0.0)
    return latest


@STATISTICS.probed
async def async_means_at(
    runtime: Runtime, wanted: Collection[Statistic], hours: Collection[float]
) -> dict[str, list[tuple[float, float]]]:
    """Return the means of a few single hours, oldest first: a cheap look at a slow change."""
    table, by_key = db_schema.Statistics, {each.key: each for each in wanted}

    def read(session: Session) -> dict[str, list[tuple[float, float]]]:
        found: dict[str, list[tuple[float, float]]] = {}
        for keys in batched(by_key, _SERIES_A_QUERY, strict=False):
            statement = select(table.metadata_id, table.start_ts, table.mean).where(
                table.metadata_id.in_(keys), table.start_ts.in_(hours)
            )
            for key, start, stored in session.connection().execute(statement):
                if (mean := by_key[key].convert(stored)) is not None:
                    found.setdefault(by_key[key].statistic_id, []).append((start, mean))
        return {name: sorted(means) for name, means in found.items()}

    return await async_query(runtime, read)


@STATISTICS.probed
async def async_validation(runtime: Runtime) -> list[tuple[str, str, dict[str, Any]]]:
    """Return the id, kind and details of what Developer tools > Statistics finds."""
    found = await async_in_query_thread(
        runtime, lambda: statistics.validate_statistics(runtime.hass)
    )
    return [
        (statistic_id, issue.type, issue.data or {})
        for statistic_id, issues in sorted(found.items())
        for issue in issues
    ]
