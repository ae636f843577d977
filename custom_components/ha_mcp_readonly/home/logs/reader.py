"""Finds the log that is asked for, wherever this installation keeps it, and searches it."""

import asyncio
import heapq
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from math import floor, inf
from pathlib import Path

from homeassistant.util import dt as dt_util

from ...base.coverage import Coverage, Gap, Why
from ...base.errors import NotFoundError, SourceError
from ...base.pacing import paced
from ...base.times import format_time
from ...ha.system_log import first_remembered, log_file
from ...privacy.view import Home
from ..installation import process_start
from .files import LogFiles, first_time, rotated_by_date
from .index import BANDS, Band, Entry, LogFilter, Opened, Repeats, exception_of, group
from .journal import RunJournal, app_unit, async_open_journal
from .memory import async_remembered
from .parse import CUT_SHORT, Level

CORE, PREVIOUS = "core", "previous"
MAX_RECORDS = 20_000

# A program writes its first record a little after it starts.
_STARTING_SECONDS = 60
_COUNTED_IN_MEMORY = "a count covers every message from one line of code since the start."

type _Matches = list[tuple[Entry, array[float]]]


class _NoLogFileError(SourceError):
    """The log file is switched off, and there is no Supervisor."""


@dataclass(frozen=True, slots=True, kw_only=True)
class LogGroup:
    """A record and its repeats, which may differ in their numbers. The text is the latest's."""

    level: Level
    logger: str
    message: str
    traceback: str
    count: int
    first: datetime
    last: datetime

    @property
    def exception(self) -> str:
        """What was raised, in one line."""
        return exception_of(self.traceback)


@dataclass(frozen=True, slots=True, kw_only=True)
class Log:
    """What matched in one log."""

    origin: str
    """Where it was read, such as `file home-assistant.log`."""
    groups: list[LogGroup]
    records: int
    """How many records matched, repeats included."""
    coverage: Coverage
    """A stretch that was not read has its `Band` as its subject."""
    begins: datetime | None
    """Set if a time was asked for that is before this run, and before the log's first record."""
    notes: list[str]
    """Where the log begins, and what is uncertain."""


@dataclass(slots=True)
class _Found:
    origin: str
    repeats: list[Repeats]
    records: int
    coverage: Coverage
    notes: list[str]
    begins: float = 0.0


@dataclass(frozen=True, slots=True)
class _Search:
    wanted: LogFilter
    source: str
    newest: int | None
    """How many single records to list. None groups them."""

    @property
    def is_exact(self) -> bool:
        return self.newest is not None or self.wanted.seeks_numbers

    def within(self, since: float = 0.0, until: float = inf) -> _Search:
        since, until = max(since, self.wanted.since), min(until, self.wanted.until)
        return replace(self, wanted=replace(self.wanted, since=since, until=until))

    def of(self, log: Opened) -> _Found:
        """Search an opened log. Blocking."""
        wanted, why = self.wanted, Why.FAILED if log.has_failed else Why.CAPPED
        gaps = {
            band: Gap(why, band, end=_second_after(time))
            for band, time in log.unread_until.items()
            if band in wanted.bands and time >= wanted.since
        }
        matches: _Matches = []
        for band, index in log.indexes.items():
            for entry, times in index.between(wanted.since, wanted.until):
                if wanted.admits(entry):
                    matches.append((entry, times))
                if wanted.words and _is_cut(entry) and replace(wanted, words=()).admits(entry):
                    gaps.setdefault(band, Gap(Why.CAPPED, f"the ends of overlong {band}"))
        repeats = _grouped(matches) if self.newest is None else _singles(matches, self.newest)
        records = sum(len(times) for _, times in matches)
        coverage = Coverage(tuple(gaps.values()))
        return _Found(log.origin, repeats, records, coverage, [*log.notes], log.begins)


def integration_loggers(domain: str, libraries: Iterable[str] = ()) -> tuple[str, ...]:
    """Return the `LogFilter.loggers` of an integration; `libraries` is its manifest's `loggers`."""
    return (f"homeassistant.components.{domain}", f"custom_components.{domain}", *libraries)


async def async_log_groups(home: Home, wanted: LogFilter, source: str = CORE) -> Log:
    """Return the matching records with repeats merged: the gravest first, then the latest.

    `source` is `core`, `previous`, `supervisor`, `host`, or an app's slug or name.
    """
    return await _async_log(home, _Search(wanted, source, None))


async def async_log_records(
    home: Home, wanted: LogFilter, source: str = CORE, newest: int = MAX_RECORDS
) -> Log:
    """Return the newest matching records one by one, latest first."""
    # With a limited scope, the count is only right once each record has been checked.
    newest = min(newest, MAX_RECORDS) if home.scope.is_everything else MAX_RECORDS
    return await _async_log(home, _Search(wanted, source, newest))


def _grouped(matches: _Matches) -> list[Repeats]:
    return group(Repeats(entry, len(times), times[0], times[-1]) for entry, times in matches)


def _singles(matches: _Matches, newest: int) -> list[Repeats]:
    records = ((time, at) for at, (_, times) in enumerate(matches) for time in times[-newest:])
    return [Repeats(matches[at][0], 1, time, time) for time, at in heapq.nlargest(newest, records)]


def _second_after(time: float) -> datetime | None:
    """Round up, so that a gap's end, sent as `until`, takes in the newest record it lacks."""
    return None if time == inf else dt_util.utc_from_timestamp(floor(time) + 1)


def _is_cut(entry: Entry) -> bool:
    return CUT_SHORT in entry.message or CUT_SHORT in entry.traceback


async def _async_log(home: Home, search: _Search) -> Log:
    has_memory = search.source == CORE and home.has("system_log")
    try:
        found = await _async_written(home, search)
    except SourceError as err:
        if not has_memory:
            raise
        found = await _async_from_memory(home, search.wanted, err)
    else:
        if has_memory:
            found.coverage |= _lost_of_this_run(home, search.wanted, found.begins)
        if has_memory and found.coverage.about(Band.ERRORS, Band.WARNINGS).gaps:
            await _async_add_memory(home, search, found)
    groups = [_log_group(each) async for each in paced(found.repeats) if _is_in_sight(home, each)]
    if begins := _later_beginning(search, found.begins):
        found.notes.append(f"The log holds nothing before {format_time(begins)}.")
    is_all = len(groups) == len(found.repeats)
    return Log(
        origin=found.origin,
        groups=groups,
        records=found.records if is_all else sum(each.count for each in groups),
        coverage=found.coverage,
        begins=begins,
        notes=found.notes,
    )


def _lost_of_this_run(home: Home, wanted: LogFilter, begins: float) -> Coverage:
    """A log that was emptied or rotated away begins after records that memory still holds."""
    first = first_remembered(home.hass)
    if first is None or max(first + _STARTING_SECONDS, wanted.since) >= begins:
        return Coverage()
    return Coverage(tuple(Gap(Why.NOT_KEPT, b, end=_second_after(begins)) for b in wanted.bands))


def _later_beginning(search: _Search, begins: float) -> datetime | None:
    since, until = search.wanted.since, search.wanted.until
    if search.source in (CORE, PREVIOUS):
        begins = min(begins, process_start())
    is_later = 0 < since < begins - _STARTING_SECONDS or until <= begins
    return dt_util.utc_from_timestamp(begins) if is_later else None


async def _async_written(home: Home, search: _Search) -> _Found:
    is_own = search.source in (CORE, PREVIOUS)
    if is_own and (path := log_file(home.hass)):
        files = home.runtime.shared(LogFiles)
        return await asyncio.to_thread(_from_file, files, home, path, search)
    if home.has("hassio"):
        return await _async_from_journal(home, search)
    if is_own:
        raise _NoLogFileError("Home Assistant writes no log file here.")
    raise NotFoundError("This installation has no Supervisor. Send source core or previous.")


def _from_file(files: LogFiles, home: Home, path: Path, search: _Search) -> _Found:
    started, is_current = process_start(), search.source == CORE
    since, until = search.wanted.since, search.wanted.until
    reaches_back = not is_current or 0 < since < started - 1 or until <= started
    # A log that is rotated by date, and not at each start, holds earlier runs too.
    days = rotated_by_date(path, since if since or reaches_back else started)
    has_one_run = reaches_back and not days and first_time(path) >= started
    if not is_current and has_one_run:
        path = path.with_name(f"{path.name}.1")
    elif not is_current:
        search = search.within(until=started)
    with files.opened(
        path, home.redact, search.wanted, exact=search.is_exact, follow=is_current
    ) as log:
        if is_current and has_one_run:
            log.notes.append("The file begins at this start; source=previous has the run before.")
        found = search.of(log)
    for day in days if is_current else days[:1]:
        if not found.coverage.is_whole:
            break
        with files.opened(
            day, home.redact, search.wanted, exact=search.is_exact, follow=False
        ) as log:
            earlier = search.of(log)
        repeats = found.repeats + earlier.repeats
        found = replace(
            earlier,
            origin=f"file {path.name} and those of earlier days",
            repeats=group(repeats) if search.newest is None else repeats[: search.newest],
            records=found.records + earlier.records,
        )
    return found


async def _async_from_journal(home: Home, search: _Search) -> _Found:
    unit, started, one_run = search.source, process_start(), None
    # Core's journal spans many runs, where a file would hold one.
    if unit == PREVIOUS:
        unit, one_run = CORE, started
    elif unit == CORE and not search.wanted.since and search.wanted.until > started:
        search = search.within(since=started)
    elif unit not in (CORE, "supervisor", "host"):
        unit = app_unit(home, unit)
    wanted = search.wanted
    is_followed = unit == CORE and not one_run and wanted.since >= started and wanted.until == inf
    if is_followed and wanted.level >= Level.WARNING and not search.is_exact:
        async with home.runtime.shared(RunJournal).opened(home) as log:
            # The budget may have gone on loggers that are not asked for.
            if not (log.has_overflowed and wanted.names_loggers):
                return await asyncio.to_thread(search.of, log)
    log = await async_open_journal(home, unit, wanted, exact=search.is_exact, one_run=one_run)
    if one_run and log.unread_until:
        log.notes.append("source=core with since and until reaches any part of any run.")
    return await asyncio.to_thread(search.of, log)


async def _async_from_memory(home: Home, wanted: LogFilter, failure: SourceError) -> _Found:
    read = await async_remembered(home, wanted)
    coverage = read.coverage
    if not isinstance(failure, _NoLogFileError):
        # Finding nothing in memory says too little to stand in for a log that failed.
        if not read.found:
            raise failure
        coverage = Coverage(tuple(Gap(Why.FAILED, band) for band in wanted.bands))
    note = "Memory keeps only the latest distinct warnings and errors of this run"
    records = sum(each.count for each in read.found)
    notes = [f"{failure} {note}; {_COUNTED_IN_MEMORY}"]
    return _Found("in-memory warnings", group(read.found), records, coverage, notes)


async def _async_add_memory(home: Home, search: _Search, found: _Found) -> None:
    """Add what memory still holds of the part that was not read."""
    unread = {gap.subject: gap.end.timestamp() if gap.end else inf for gap in found.coverage.gaps}
    known = {(each.latest.logger, each.latest.pattern) for each in found.repeats}
    more = [
        each
        for each in (await async_remembered(home, search.wanted, known)).found
        if each.first < unread.get(BANDS[each.latest.level], 0)
    ]
    if not more:
        return
    found.records += sum(each.count for each in more)
    found.repeats += more
    found.repeats.sort(key=lambda each: (0 if search.newest else -each.latest.level, -each.last))
    found.notes.append(f"Memory gave {len(more)} of the unread part; there, {_COUNTED_IN_MEMORY}")


def _is_in_sight(home: Home, repeats: Repeats) -> bool:
    """A record that names a hidden entity is left out, as it often quotes its state as well."""
    if home.scope.is_everything:
        return True
    text = f"{repeats.latest.logger} {repeats.latest.message} {repeats.latest.traceback}"
    return home.scope.mask(text) == text


def _log_group(repeats: Repeats) -> LogGroup:
    return LogGroup(
        level=repeats.latest.level,
        logger=repeats.latest.logger,
        message=repeats.latest.message,
        traceback=repeats.latest.traceback,
        count=repeats.count,
        first=dt_util.utc_from_timestamp(repeats.first),
        last=dt_util.utc_from_timestamp(repeats.last),
    )
