"""Read a log file backwards from any time, in bounded time and memory, and follow its growth."""

import os
import threading
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from math import inf
from pathlib import Path
from typing import BinaryIO

from ...base.errors import SourceError
from ...base.runtime import Runtime
from ...privacy.redactor import Redactor
from .index import LEVELS, Band, LogFilter, LogIndex, Opened
from .parse import KEPT_END_BYTES, MAX_RECORD_BYTES, Level, first_record, parse_records

MAX_SCAN_BYTES = 256 * 1024 * 1024
# A pattern holds the GIL for all the text that it is given, so it is given little at a time.
BLOCK_BYTES = 128 * 1024
_MARK_BYTES = 64
# Threads hand their records over slightly out of order.
_DISORDER_SECONDS = 5
_EVERYTHING = LogFilter(level=Level.DEBUG)


class LogFiles:
    """Follows the log file, so that a second look costs only what was added. Blocking."""

    def __init__(self, _runtime: Runtime) -> None:
        self._lock = threading.Lock()
        self._revision: int | None = None
        self._tails: dict[tuple[Path, Band, bool], _Tail] = {}

    @contextmanager
    def opened(
        self, path: Path, redactor: Redactor, wanted: LogFilter, *, exact: bool, follow: bool
    ) -> Iterator[Opened]:
        """Read a file, and keep what was read still while it is searched."""
        log = Opened(f"file {path.name}")
        with self._lock, _open(path) as file:
            log.begins = _time_at(file, 0) or inf
            # A new secret may stand in records that were kept before it was known.
            if redactor.revision != self._revision:
                self._revision, self._tails = redactor.revision, {}
            for band in wanted.bands:
                tail = None
                if follow and wanted.until == inf:
                    fresh = _Tail(band, redactor, _EVERYTHING, exact=exact)
                    tail = self._tails.setdefault((path, band, exact), fresh)
                    tail.refresh(file)
                # The budget may have gone on loggers that are not asked for.
                if tail is None or (wanted.names_loggers and tail.lacks_some_of(wanted)):
                    tail = _Tail(band, redactor, wanted, exact=exact)
                    tail.refresh(file)
                log.indexes[band] = tail.index
                if tail.unread_until is not None:
                    log.unread_until[band] = tail.unread_until
            yield log


def rotated_by_date(path: Path, since: float) -> list[Path]:
    """Return the files of earlier days that were written to after a time, latest first."""
    days = sorted(path.parent.glob(f"{path.name}.????-??-??"), reverse=True)
    return [day for day in days if day.stat().st_mtime >= since]


def first_time(path: Path) -> float:
    """Return the time of a file's first record. Blocking."""
    with _open(path) as file:
        return _time_at(file, 0) or inf


@contextmanager
def _open(path: Path) -> Iterator[BinaryIO]:
    failure = f"Could not read the file {path.name}"
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size and not (_time_at(file, 0) or _time_at(file, max(0, size - MAX_RECORD_BYTES))):
                raise SourceError(f"{failure}: it is not in the usual log format.")
            yield file
    except OSError as err:
        raise SourceError(f"{failure}: {err.strerror}.") from err


class _Tail:
    """The newest records of one band of a file, within a filter."""

    def __init__(self, band: Band, redactor: Redactor, within: LogFilter, *, exact: bool) -> None:
        self._levels = [level for level in LEVELS[band] if level >= within.level]
        self._within = within
        self._new_index = partial(LogIndex, redactor, within, exact=exact)
        self._end = 0
        self._mark = b""
        self.index = self._new_index()
        self.unread_until: float | None = None

    def lacks_some_of(self, wanted: LogFilter) -> bool:
        """Whether a budget ended the reading within the filter's time."""
        return self.unread_until is not None and self.unread_until >= wanted.since

    def refresh(self, file: BinaryIO) -> None:
        """Catch up with the file: only its new bytes are read, unless it was replaced."""
        size = os.fstat(file.fileno()).st_size
        can_extend = self._can_extend(file, size)
        # A reading that fails half-way must not be built on.
        start, self._end = self._end, 0
        self.index.renew_budget()
        if not can_extend or self._read_back(file, start, size) is not None:
            self.index = self._new_index()
            end = _position_after(file, size, self._within.until + _DISORDER_SECONDS)
            self.unread_until = self._read_back(file, 0, end)
        self._end = size
        self._mark = self._mark_of(file)

    def _mark_of(self, file: BinaryIO) -> bytes:
        """Return the first and last bytes read, by which the same file is known again."""
        length = min(self._end, _MARK_BYTES)
        return _read(file, 0, length) + _read(file, self._end - length, length)

    def _can_extend(self, file: BinaryIO, size: int) -> bool:
        if not 0 < self._end <= size or self._mark != self._mark_of(file):
            return False
        if size == self._end:
            return True
        following = first_record(_read(file, self._end - 1, 2 * _MARK_BYTES))
        return following is not None and following[0] == 1 and not self.index.has_outgrown

    def _read_back(self, file: BinaryIO, start: int, end: int) -> float | None:
        """Read between two records' starts. Return the time at which a budget ended that."""
        position, headless, reached = end, b"", self._within.until
        while position > start and reached >= self._within.since - _DISORDER_SECONDS:
            if end - position >= MAX_SCAN_BYTES:
                return reached
            length = min(position - start, BLOCK_BYTES)
            position -= length
            block = _read(file, position, length) + headless
            if position > start:
                # What stands before the first header belongs to a record of an earlier block.
                cut, reached = first_record(block) or (len(block), reached)
                headless, block = block[:cut], block[cut:]
                if cut > MAX_RECORD_BYTES + KEPT_END_BYTES:
                    headless = headless[:MAX_RECORD_BYTES] + headless[-KEPT_END_BYTES:]
            if refused := self.index.add(reversed(parse_records(block, self._levels))):
                return refused
        return None


def _position_after(file: BinaryIO, size: int, time: float) -> int:
    """Return the start of a record that was written soon after a time, or the file's end."""
    if time == inf:
        return size
    blocks = range(0, size, BLOCK_BYTES)
    # Inside an overlong record no time is found, which errs towards reading more.
    at = BLOCK_BYTES * bisect_left(blocks, time, key=lambda at: _time_at(file, at) or 0.0)
    found = first_record(_read(file, at, MAX_RECORD_BYTES))
    return at + found[0] if found else size


def _time_at(file: BinaryIO, position: int) -> float | None:
    found = first_record(b"\n" * (position == 0) + _read(file, position, MAX_RECORD_BYTES))
    return found[1] if found else None


def _read(file: BinaryIO, position: int, length: int) -> bytes:
    file.seek(position)
    return file.read(length)
