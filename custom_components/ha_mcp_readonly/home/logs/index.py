"""Redacted log records, kept once for all their repeats, with a budget for each band of levels."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from http import HTTPStatus

from ...privacy.redactor import Redactor
from .parse import Level, RawRecord

MAX_KEPT_BYTES = 2 * 1024 * 1024
MAX_PARSED_BYTES = 24 * 1024 * 1024
# What an entry, a repeat and the parsing of a record cost besides their text, in bytes.
_ENTRY_COST, _REPEAT_COST, _RECORD_COST = 400, 8, 150
_TRACEBACK = re.compile(r"\n(?:  \+ Exception Group )?Traceback \(most recent call last\):")
_GROUP_MARGIN = re.compile(r"^ *+(?:\| ?|\+-.*+\n?)", re.MULTILINE)
_UNINDENTED = re.compile(r"\n(?=\S)")
# Counters, addresses and ids differ between repeats of one fault. Digits inside a name, as in
# `sensor.room_2` or `light.0x17`, stay: they tell two things apart.
_VARYING = re.compile(r"\b(?<![a-z_]\.)(0x[0-9a-f]++|[0-9a-f]{16,}+|[0-9A-Z]{26}\b|\d++)", re.ASCII)
# A code is the cause itself. It is known by its label, or as an HTTP status that a failure ends in.
_LONGEST_LABEL, _LONGEST_CODE = 40, 10
_CODE_LABEL = re.compile(
    r"(?:code|status|errno|err|error|exception|http(?:/#(?:\.#)?)?|response|result|reason|\brc"
    r"|returned|(?:responded|replied|answered|failed|exited) with|signal)[ :=(\[<'\"-]{1,5}$",
    re.IGNORECASE,
)
_FAILURE = re.compile(
    r"err|fail|exception|unable|unexpected|invalid|not |status|http", re.IGNORECASE
)
_AN_AMOUNT = re.compile(
    r"[.,:/-]$|%| ?(?:[mµ]?s|sec|seconds|min|minutes|times|of|[kM]?B|bytes|items|rows|dBm?)\b"
)
_HTTP_FAILURES = frozenset(str(each.value) for each in HTTPStatus if each >= HTTPStatus.BAD_REQUEST)
_PART_OF_AN_ID = re.compile(r"[a-z]*+\d[0-9a-z]*+|[0-9a-f]{16,}+", re.IGNORECASE)


class Band(StrEnum):
    """Levels that share a budget, so that a flood at one level displaces nothing at another."""

    ERRORS = "errors"
    WARNINGS = "warnings"
    DETAILS = "info and debug records"


LEVELS = {
    Band.ERRORS: (Level.CRITICAL, Level.ERROR),
    Band.WARNINGS: (Level.WARNING,),
    Band.DETAILS: (Level.INFO, Level.DEBUG),
}
BANDS = {level: band for band, levels in LEVELS.items() for level in levels}


@dataclass(frozen=True, slots=True)
class Entry:
    """A redacted record."""

    level: Level
    logger: str
    message: str
    traceback: str
    pattern: int
    """Equal for records that differ only in numbers that are no codes."""


@dataclass(slots=True)
class Repeats:
    """Entries that differ only in their numbers. `latest` is the one written last."""

    latest: Entry
    count: int
    first: float
    last: float


@dataclass(frozen=True, slots=True, kw_only=True)
class LogFilter:
    """Which records to keep. Text is matched in any letter case, and only after redaction.

    A record must be from one of `loggers` (or a child of it), have `logger_part` in its logger's
    name, and hold all of `words`. `since` and `until` are POSIX times.
    """

    level: Level = Level.WARNING
    loggers: tuple[str, ...] = ()
    logger_part: str = ""
    words: tuple[str, ...] = ()
    since: float = 0.0
    until: float = float("inf")

    @property
    def bands(self) -> list[Band]:
        """The bands that hold its levels."""
        return [band for band, levels in LEVELS.items() if max(levels) >= self.level]

    @property
    def seeks_numbers(self) -> bool:
        """Whether a word may stand in some repeats of a record and not in others."""
        return any(_VARYING.search(word) or _PART_OF_AN_ID.fullmatch(word) for word in self.words)

    @property
    def names_loggers(self) -> bool:
        """Whether it passes over some loggers."""
        return bool(self.loggers or self.logger_part)

    def admits_logger(self, logger: str) -> bool:
        """Check the logger alone."""
        return self.logger_part.lower() in logger.lower() and (
            not self.loggers or any(f"{logger}.".startswith(f"{name}.") for name in self.loggers)
        )

    def admits(self, entry: Entry) -> bool:
        """Check all but the time."""
        if entry.level < self.level or not self.admits_logger(entry.logger):
            return False
        if not self.words:
            return True
        text = f"{entry.logger} {entry.message} {entry.traceback}".lower()
        return all(word.lower() in text for word in self.words)


def redacted_entry(redactor: Redactor, record: RawRecord) -> Entry:
    """Redact a record, and split it into its message and its traceback."""
    redact = redactor.debug_record if record.level is Level.DEBUG else redactor.text
    if record.logger.endswith("system_log.external"):  # An automation or a script wrote it.
        redact = redactor.message
    text = redact(record.text).rstrip()
    at = marker.start() if (marker := _TRACEBACK.search(text)) else len(text)
    message, traceback = text[:at], text[at + 1 :]
    pattern = _pattern(f"{message}\n{exception_of(traceback)}", {})
    return Entry(record.level, redactor.text(record.logger), message, traceback, pattern)


def _pattern(text: str, known: dict[int, list[tuple[int, bool]]]) -> int:
    """Hash a text without what varies. `known` spares the repeats the search for codes."""
    parts = _VARYING.split(text)
    shape = hash(tuple(parts[::2]))
    if (places := known.get(shape)) is None:
        places = known[shape] = list(_places_of_codes(parts))
    if not places:
        return shape
    codes = (
        (at, parts[at])
        for at, has_label in places
        if (len(parts[at]) <= _LONGEST_CODE if has_label else parts[at] in _HTTP_FAILURES)
    )
    return hash((shape, *codes))


def _places_of_codes(parts: list[str]) -> Iterator[tuple[int, bool]]:
    """Yield which of the numbers between the words may be a code, and whether it has a label."""
    before, has_failed = "", False
    for at in range(1, len(parts), 2):
        before = f"{before}#{parts[at - 1]}"[-_LONGEST_LABEL:]
        has_failed = has_failed or bool(_FAILURE.search(parts[at - 1]))
        # A full stop that ends the text is no decimal point.
        after = parts[at + 1] + ("" if at + 2 < len(parts) else " ")
        if _AN_AMOUNT.match(after):
            continue
        if _CODE_LABEL.search(before):
            yield at, True
        elif has_failed and before.endswith((": ", "(", "[", "got ", "received ")):
            yield at, False


def exception_of(traceback: str) -> str:
    """Return what was raised, in one line: all that follows the last frames."""
    if traceback.startswith("  + "):
        traceback = _GROUP_MARGIN.sub("", traceback)
    frames = _TRACEBACK.split(traceback)[-1]
    return " ".join(_UNINDENTED.split(frames, maxsplit=1)[-1].split())


@dataclass(slots=True)
class _Kept:
    entry: Entry
    last: float
    times: array[float] = field(default_factory=lambda: array("d"))
    is_sorted: bool = False


class LogIndex:
    """The records of one band of a log. Not thread-safe.

    What it redacts and keeps never depends on the words that are sought, so neither a search's
    time nor its coverage can tell what a mask hides.
    """

    def __init__(self, redactor: Redactor, within: LogFilter, *, exact: bool) -> None:
        """Take what has the times, level and logger of `within`.

        Unless `exact`, the latest of the records that differ only in numbers stands for them all,
        so a flood is redacted once.
        """
        self._redactor = redactor
        self._within = within
        self._admits: Callable[[str], bool] = cache(
            lambda logger: within.admits_logger(redactor.text(logger))
        )
        self._exact = exact
        self._kept: dict[int, _Kept] = {}
        self._places: dict[int, list[tuple[int, bool]]] = {}
        self._size = 0
        self.renew_budget()

    @property
    def has_outgrown(self) -> bool:
        """Whether following a log has added so much that it should be read afresh."""
        return self._size >= 2 * MAX_KEPT_BYTES

    def renew_budget(self) -> None:
        """Allow one more reading."""
        self._room, self._work = MAX_KEPT_BYTES, MAX_PARSED_BYTES

    def add(self, records: Iterable[RawRecord]) -> float | None:
        """Take records, newest first. Return the time of the first that is past the budget."""
        within = self._within
        for record in records:
            time, level, logger, text = record
            if not within.since <= time < within.until:
                continue
            if self._room <= 0 or self._work <= 0:
                return time
            self._work -= _RECORD_COST
            if level < within.level or not self._admits(logger):
                continue
            self._work -= len(text)
            # Keyed by hash, so that unredacted text is not kept.
            key = hash((level, logger, text if self._exact else _pattern(text, self._places)))
            if (kept := self._kept.get(key)) is None:
                kept = self._kept[key] = _Kept(redacted_entry(self._redactor, record), time)
                self._room -= _ENTRY_COST + len(text)
                self._size += _ENTRY_COST + len(text)
            elif time > kept.last and not self._exact:
                kept.entry, kept.last = redacted_entry(self._redactor, record), time
            kept.times.append(time)
            kept.is_sorted = False
            self._size += _REPEAT_COST
        return None

    def between(self, since: float, until: float) -> Iterator[tuple[Entry, array[float]]]:
        """Yield each entry with its times in the window, oldest first."""
        for kept in reversed(self._kept.values()):
            if not kept.is_sorted:
                kept.times, kept.is_sorted = array("d", sorted(kept.times)), True
            times = kept.times
            if within := times[bisect_left(times, since) : bisect_left(times, until)]:
                yield kept.entry, within


def group(parts: Iterable[Repeats]) -> list[Repeats]:
    """Merge the repeats of each fault; the gravest come first, then the latest."""
    groups: dict[tuple[Level, str, int], Repeats] = {}
    for part in parts:
        entry = part.latest
        known = groups.setdefault((entry.level, entry.logger, entry.pattern), part)
        if known is not part:
            known.count += part.count
            known.first = min(known.first, part.first)
            if part.last >= known.last:
                known.latest, known.last = entry, part.last
    return sorted(groups.values(), key=lambda each: (-each.latest.level, -each.last))


@dataclass(slots=True)
class Opened:
    """A log, ready to be searched."""

    origin: str
    indexes: dict[Band, LogIndex] = field(default_factory=dict)
    unread_until: dict[Band, float] = field(default_factory=dict)
    """For each band that was read in part, the time of the newest record that may be missing."""
    begins: float = 0.0
    """The time of the log's first record, if the reading came upon it."""
    has_overflowed: bool = False
    """Whether an index was full before the last page."""
    has_failed: bool = False
    """Whether a failure ended the reading, and not a budget."""
    notes: list[str] = field(default_factory=list)
