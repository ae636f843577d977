"""Turn the bytes of a log into records. No I/O, and linear in the size of the text."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from enum import IntEnum
from typing import NamedTuple

MAX_RECORD_BYTES = 64 * 1024
KEPT_END_BYTES = 4 * 1024
CUT_SHORT = " [part of an overlong record left out]"
CONTAINER = "container"
"""The logger of what the container around Home Assistant or the Supervisor writes."""


class Level(IntEnum):
    """The severity of a record, numbered as in Python's logging."""

    DEBUG = 10
    INFO = 20
    WARNING = 30
    ERROR = 40
    CRITICAL = 50


class RawRecord(NamedTuple):
    """One record as it was written, traceback included. Not yet redacted."""

    time: float
    level: Level
    logger: str
    text: str


class JournalRecord(NamedTuple):
    """A record, and where it stands in a page of the journal."""

    record: RawRecord
    line: int
    received: float
    divides: bool
    """Whether the journal received every line before it at an earlier time."""


# Every repeat below is bounded or possessive, so no line can make a pattern backtrack far.
_TIME = rb"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:[.,]\d{1,6})?+(?:[+-]\d\d:?\d\d)?+"
_LONGEST_TIME = 32
_LEVEL = rb"DEBUG|INFO|WARNING|ERROR|CRITICAL"
_ESCAPE = rb"\x1b\[[0-9;]{0,32}+[A-Za-z]"
_COLOUR = re.compile(_ESCAPE)
_RECORD_START = re.compile(rb"\n(?=(?:%b){0,4}+(%b) (?:%b) )" % (_ESCAPE, _TIME, _LEVEL))
_HEADER = re.compile(rb"(%b) (%b) (?:\(.{0,120}?\) \[([^\]\n]{0,200}+)\] ?)?" % (_TIME, _LEVEL))
_JOURNAL_LINE = re.compile(rb"(%b) \S{1,255}+ ([^\s\[:]{1,255}+)(?:\[\d{1,10}+\])?: ?" % _TIME)
_CONTAINER_LINE = re.compile(rb"s6-[\w-]{1,30}+: |\[\d\d:\d\d:\d\d\] [A-Z]{4,8}+: |Fatal Python ")
# 100 is how Home Assistant asks for a restart.
_DIED = re.compile(rb"finish process (?:received signal|exit code (?!(?:0|100)\b))")
_LEVELS = {level.name.encode(): level for level in Level}
_LEVEL_WORD = re.compile(
    rb"\b(?:(?P<DEBUG>debug|dbg)|(?P<INFO>info|inf|notice)|(?P<WARNING>warn|warning|wrn)"
    rb"|(?P<ERROR>err|error)|(?P<CRITICAL>fatal|ftl|crit|critical|emerg|panic))\b",
    re.IGNORECASE,
)
# How a record that names no level still shows one: a runtime's, ESPHome's or the kernel's way.
_LEVEL_SIGNS = {
    Level.ERROR: re.compile(
        rb"^(?:Traceback \(|[\w.]{1,100}(?:Error|Exception)\b)|\[E\]|\b(?:segfault|Segmentation"
        rb" fault|core dumped|[Oo]ut of memory|oom-kill|Failed (?:to start|with result))\b"
    ),
    Level.WARNING: re.compile(rb"\[W\]|\bUnder-?voltage\b|\b[Ff]ailed\b"),
}
_TRACEBACK, _FRAME = b"\nTraceback (most recent call last):", b'\n  File "'
# The lines of one record reach the journal together, and soon after it was made.
_TOGETHER_SECONDS = 2
_SOON_SECONDS = 60


def first_record(data: bytes) -> tuple[int, float] | None:
    """Return the place and the time of the first record that begins after a line break."""
    for start in _RECORD_START.finditer(data):
        if (time := _timestamp(start[1])) is not None:
            return start.end(), time
    return None


def parse_records(data: bytes, levels: Iterable[Level] = Level) -> list[RawRecord]:
    """Parse text in Home Assistant's log format. Records at other levels cost next to nothing."""
    data = _COLOUR.sub(b"", data) if b"\x1b" in data else data
    found: list[tuple[int, RawRecord]] = []
    for level in levels:
        word = b" %b " % level.name.encode()
        at = data.find(word)
        while at >= 0:
            start = data.rfind(b"\n", max(0, at - _LONGEST_TIME - 1), at) + 1
            header = _HEADER.match(data, start)
            if header and header.end(1) == at and (time := _timestamp(header[1])) is not None:
                following = _RECORD_START.search(data, at)
                at = following.start() if following else len(data)
                text = _decode(data[header.end() : at])
                found.append((start, RawRecord(time, level, _decode(header[3] or b""), text)))
            at = data.find(word, at + 1)
    return [record for _, record in sorted(found)]


def parse_journal(lines: Iterable[bytes], *, has_headers: bool) -> Iterator[JournalRecord]:
    """Parse the journal's verbose format: UTC time, host, process, then free text.

    Core and the Supervisor begin each record with a header. Apps and the host log as they like,
    so their levels are guessed from the first words.
    """
    opening: tuple[int, float, bool] | None = None
    process, received, in_key = CONTAINER, 0.0, False
    body: list[bytes] = []
    for number, coloured in enumerate(lines):
        line = _COLOUR.sub(b"", coloured)
        prefix = _JOURNAL_LINE.match(line)
        text = line[prefix.end() :] if prefix else line
        header = _HEADER.match(text) if has_headers else None
        time = _timestamp(prefix[1] + b"+00:00") if prefix else header and _timestamp(header[1])
        earlier, received = received, time or received
        if has_headers:
            is_late = received > earlier + _TOGETHER_SECONDS
            begins = bool(header or is_late or _CONTAINER_LINE.match(text))
        else:
            begins = bool(prefix) and not (opening and (in_key or _continues(text, body[-1])))
        if begins and received:
            if opening:
                yield JournalRecord(_journal_record(opening[1], process, body), *opening)
            opening, body = (number, received, received > earlier), []
            process = _decode(prefix[2]) if prefix and not has_headers else CONTAINER
        body.append(text)
        # A private key is only recognised, and masked, when its lines stay together.
        in_key = (in_key or b"-----BEGIN " in text) and b"-----END " not in text
    if opening:
        yield JournalRecord(_journal_record(opening[1], process, body), *opening)


def _continues(text: bytes, previous: bytes) -> bool:
    """Tell whether a line belongs to the one before it, as those of a stack trace do."""
    if text.startswith((b" ", b"\t", b"Traceback ")):
        return True
    return previous.startswith(b" ") and text.partition(b":")[0].endswith((b"Error", b"Exception"))


def _journal_record(received: float, process: str, body: list[bytes]) -> RawRecord:
    text = b"\n".join(body)
    if process == CONTAINER and (header := _HEADER.match(text)):
        # The writer's own time is the exact one, unless it is in a zone other than ours.
        made = _timestamp(header[1]) or received
        time = made if abs(made - received) < _SOON_SECONDS else received
        logger = _decode(header[3] or b"")
        return RawRecord(time, _LEVELS[header[2]], logger, _decode(text[header.end() :]))
    return RawRecord(received, _guessed_level(body[0], text), process, _decode(text))


def _guessed_level(first_line: bytes, text: bytes) -> Level:
    if _DIED.search(first_line):
        return Level.ERROR
    word = _LEVEL_WORD.search(first_line, 0, 80)
    named = Level[word.lastgroup] if word and word.lastgroup else None
    # A crash's traceback follows whatever line was written last.
    if _TRACEBACK in text:
        return max(named or Level.ERROR, Level.ERROR)
    signs = (level for level, sign in _LEVEL_SIGNS.items() if sign.search(first_line, 0, 200))
    return named or next(signs, Level.INFO)


def _timestamp(text: bytes) -> float | None:
    """Read a time. Without an offset it is the system's local time, as logging wrote it."""
    try:
        return datetime.fromisoformat(text.decode()).timestamp()
    except ValueError, OverflowError:
        return None


def _decode(data: bytes) -> str:
    if len(data) >= MAX_RECORD_BYTES // 2:
        # The last word goes too: half a credential would not be recognised as one.
        words = data[: MAX_RECORD_BYTES // 2].rsplit(None, 1)
        # What was raised stands last, after a frame that no credential can span.
        _, frame, rest = data[-KEPT_END_BYTES:].rpartition(_FRAME)
        data = (words[0] if len(words) == 2 else b"") + CUT_SHORT.encode()
        data += _TRACEBACK + frame + rest if frame else b""
    return data.decode(errors="replace").replace("\r\n", "\n").rstrip()
