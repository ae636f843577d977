"""Read the Supervisor's journal backwards from any time, a page at a time."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager
from math import inf
from typing import NamedTuple

from ...base.errors import NotFoundError, SourceError
from ...base.runtime import Runtime
from ...ha.supervisor import JournalError, JournalPage, async_journal, installed_apps
from ...privacy.redactor import Redactor
from ...privacy.view import Home
from ..installation import process_start
from ..matching import resolve
from .index import LEVELS, LogFilter, LogIndex, Opened
from .parse import CONTAINER, JournalRecord, RawRecord, parse_journal

# Most runs log less than the first page holds, and so does the time between two calls.
FIRST_PAGE, PAGE, MAX_PAGES = 500, 5_000, 20
# The Supervisor is slow on a small board. No further page is begun after this long.
PAGING_SECONDS = 4
# A page may begin inside a private key. Without headers to tell, its first lines are read again.
OVERLAP_LINES = 200
_TIMEOUT_SECONDS = 12
# A record reaches the journal a little after it was made.
_DELAY_SECONDS = 2
_RUN_ENDED = "finish process exit code"
_BETWEEN_RUNS = re.compile(
    r"finish process |^s6-rc: info: service .*(?:starting|started)$", re.MULTILINE
)


class RunJournal:
    """Follows this run's warnings and errors, so that a second look fetches only what is new."""

    def __init__(self, _runtime: Runtime) -> None:
        self._lock = asyncio.Lock()
        self._revision: int | None = None
        self._last: _Reading | None = None

    @asynccontextmanager
    async def opened(self, home: Home) -> AsyncIterator[Opened]:
        """Catch up, and keep what was read still while it is searched."""
        async with self._lock:
            # A reading that is cut off half-way must not be built on.
            last, self._last = self._last, None
            wanted = LogFilter(since=process_start())
            reading = _Reading("core", home.redact, wanted, exact=False, one_run=None)
            if last and home.redact.revision == self._revision:
                reading.continue_from(last)
            await _async_read(home, reading)
            self._revision, self._last = home.redact.revision, reading
            yield reading.log


async def async_open_journal(
    home: Home, unit: str, wanted: LogFilter, *, exact: bool, one_run: float | None = None
) -> Opened:
    """Read the journal of `core`, `supervisor`, `host` or `addons/<slug>`.

    With `one_run`, read only the run of Home Assistant that ended last before that time.
    """
    reading = _Reading(unit, home.redact, wanted, exact=exact, one_run=one_run)
    await _async_read(home, reading)
    return reading.log


async def _async_read(home: Home, reading: _Reading) -> None:
    log, clock = reading.log, asyncio.get_running_loop().time
    last_page_by = clock() + PAGING_SECONDS
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            for number in range(MAX_PAGES):
                entries = PAGE if number else FIRST_PAGE
                page = await async_journal(home.hass, reading.unit, entries, reading.before)
                if not await asyncio.to_thread(reading.take, page, is_small=not number):
                    return
                if number and clock() > last_page_by:
                    break
    except (JournalError, TimeoutError) as err:
        reason = str(err) or "it did not answer in time"
        if reading.before is None or isinstance(err, TimeoutError):
            raise SourceError(f"Could not read the {log.origin}: {reason}.") from err
        log.has_failed = True
        log.notes.append(f"Could not read further back: {reason}.")
    reading.give_up()


def app_unit(home: Home, text: str) -> str:
    """Return the journal unit of the app with this slug or name."""
    try:
        app = resolve(
            "app", text, installed_apps(home.hass), lambda app: (app["slug"], app["name"])
        )
    except NotFoundError as err:
        raise NotFoundError(f"{err} Other sources: core, previous, supervisor, host.") from None
    return f"addons/{app['slug']}"


class _Mark(NamedTuple):
    """The last time at which the journal received records, and how many it received then."""

    time: float
    records: int


class _Reading:
    """What has been read so far, and where the next page ends."""

    def __init__(
        self,
        unit: str,
        redactor: Redactor,
        wanted: LogFilter,
        *,
        exact: bool,
        one_run: float | None,
    ) -> None:
        self.log = Opened(f"Supervisor journal of {unit.removeprefix('addons/')}")
        self.log.indexes = {band: LogIndex(redactor, wanted, exact=exact) for band in wanted.bands}
        self.unit = unit
        self.before: float | None = None
        self._has_headers = unit in ("core", "supervisor")
        self._wanted = wanted
        self._one_run = one_run
        self._is_in_run = self._is_past_run = False
        self._open = set(wanted.bands)
        self._known = self.newest = _Mark(0.0, 0)
        if not self._has_headers:
            self.log.notes.append("Levels are guessed from each line's first words.")

    def continue_from(self, last: _Reading) -> None:
        """Add to an earlier reading, unless it failed or has grown too large."""
        indexes = last.log.indexes.values()
        if not (last.log.has_failed or any(index.has_outgrown for index in indexes)):
            self.log, self._known, self.newest = last.log, last.newest, last.newest
            for index in indexes:
                index.renew_budget()

    def take(self, page: JournalPage, *, is_small: bool) -> bool:
        """Take the page that ends at `before`, and tell whether another is needed. Blocking."""
        if not (found := self._parsed(page)):
            self.log.begins = self.before or 0.0
            return False
        overlap = 1 if self._has_headers else OVERLAP_LINES
        cuts = (at for at, each in enumerate(found) if each.divides and each.line >= overlap)
        cut = 0 if page.is_first else next(cuts, 0)
        if is_small and not (cut or page.is_first):
            return True
        if self.before is None:
            time = found[-1].received
            self.newest = _Mark(time, sum(each.received == time for each in found))
        self._add(found[cut:])
        reached, since = found[cut].received, self._wanted.since
        if self._is_past_run or reached < since or reached <= self._known.time:
            return False
        if page.is_first:
            self.log.begins = reached
            return False
        self.before = min(reached, (self._one_run or self._wanted.until) + _DELAY_SECONDS)
        if not cut:
            self.give_up()
        return bool(self._open)

    def give_up(self) -> None:
        """Note that nothing before this page was read."""
        while self._open:
            self.log.unread_until[self._open.pop()] = self.before or inf

    def _parsed(self, page: JournalPage) -> list[JournalRecord]:
        found = list(parse_journal(page.lines, has_headers=self._has_headers))
        if not found and any(map(bytes.strip, page.lines)):
            raise JournalError("it is not in the usual log format")
        if found and found[-1].received >= (self.before or inf):
            raise JournalError("this Supervisor sends no earlier part")
        return found

    def _add(self, found: list[JournalRecord]) -> None:
        known = self._known
        new = [each.record for each in found if each.received == known.time][known.records :]
        new += (each.record for each in found if each.received > known.time)
        new.reverse()
        if self._one_run:
            new = list(self._of_one_run(r for r in new if r.time < self._one_run))
        for band in tuple(self._open):
            if refused := self.log.indexes[band].add(r for r in new if r.level in LEVELS[band]):
                self.log.unread_until[band], self.log.has_overflowed = refused, True
                self._open.remove(band)

    def _of_one_run(self, records: Iterable[RawRecord]) -> Iterator[RawRecord]:
        """Go back to the container's start, or to the exit of the run before."""
        for record in records:
            is_own = record.logger != CONTAINER
            if self._is_in_run and not is_own and _BETWEEN_RUNS.search(record.text):
                self._is_past_run = True
                return
            self._is_in_run |= is_own or _RUN_ENDED in record.text
            yield record
