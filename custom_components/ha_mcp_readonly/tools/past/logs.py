"""get_logs: the log, grouped or record by record."""

import logging
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import voluptuous as vol

from ...base.answers.records import Bare, JsonOnly, Page
from ...base.coverage import Coverage, Gap, Verdict, Why
from ...base.errors import BadArgumentError
from ...base.pacing import paced
from ...base.times import format_time
from ...base.wording import counted
from ...features.history.log_rows import LogLine, log_line
from ...home.logs.index import LogFilter
from ...home.logs.parse import Level
from ...home.logs.reader import (
    CORE,
    MAX_RECORDS,
    PREVIOUS,
    Log,
    async_log_groups,
    async_log_records,
)
from ...privacy.mask import ANY_MASK, MASK
from ...privacy.redactor import Redactor
from ...privacy.view import Home
from ..arguments import Boolean, Choice, Text, paging
from ..times import parse_moment
from ..tool import tool
from .windows import since_text

_LEVELS = Choice([level.name.lower() for level in Level], {"warn": "warning", "all": "debug"})
_SOURCES = {
    "homeassistant": CORE,
    "home assistant": CORE,
    "current": CORE,
    "previous run": PREVIOUS,
}
_NOUNS = {
    Level.CRITICAL: "critical error",
    Level.ERROR: "error",
    Level.WARNING: "warning",
    Level.INFO: "info record",
    Level.DEBUG: "debug record",
}
_LOGGERS_SHOWN = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Logs:
    """The answer of get_logs."""

    verdict: Bare[Verdict]
    source: str
    level: str
    since: datetime | None
    until: datetime | None
    records: JsonOnly[dict[str, int] | None]
    """How many matched, by level."""
    noisiest: dict[str, int] | None
    entries: Bare[Page[LogLine]]
    notes: Bare[list[str]]


@tool(
    "The log, gravest first, with repeats grouped and counted. raw gives single records with "
    "whole tracebacks, newest first.",
    {
        vol.Optional("query", description="Words to find"): Text(),
        vol.Optional("level", description="Lowest; default warning unless filtered"): _LEVELS,
        vol.Optional("logger", description="Part of its name"): Text(),
        vol.Optional(
            "source", description="core, previous (run), supervisor, host or an app"
        ): Text(),
        vol.Optional("since", description="A time, or: this start"): Text(),
        vol.Optional("until"): Text(),
        vol.Optional("raw", default=False): Boolean(),
        **paging(10),
    },
    example={"level": "error", "since": "this start"},
)
async def get_logs(
    home: Home,
    *,
    raw: bool,
    limit: int,
    offset: int,
    query: str = "",
    level: str | None = None,
    logger: str = "",
    source: str = CORE,
    since: str | None = None,
    until: str | None = None,
) -> Logs:
    source = _SOURCES.get(source.lower(), source.lower())
    first, last = (parse_moment(since_text(text)) if text else None for text in (since, until))
    if first and last and first >= last:
        raise BadArgumentError("since must be before until.")
    # An app's levels are guessed, so none of its lines is left out unasked.
    everything = query or logger or raw or source not in (CORE, PREVIOUS, "supervisor")
    words, notes = _searchable(home, query)
    wanted = LogFilter(
        level=Level[level.upper()] if level else Level.DEBUG if everything else Level.WARNING,
        logger_part=logger,
        words=words,
        since=first.timestamp() if first else 0.0,
        until=last.timestamp() if last else float("inf"),
    )
    log, entries = await _async_entries(home, wanted, source, raw, limit, offset)
    loggers = _counts(log, "logger") if not raw and len(log.groups) > limit else None
    gaps = [Gap(Why.NOT_KEPT, "the log", end=log.begins)] if log.begins else []
    if level and source == CORE and _is_switched_off(wanted, log):
        gaps.append(Gap(Why.NEVER_RECORDED, f"{_NOUNS[wanted.level]}s"))
        notes.append("That level is off: the owner turns it on with logger.set_level.")
    return Logs(
        verdict=_verdict(log, log.coverage | Coverage(tuple(gaps)), raw=raw),
        source=log.origin,
        level=f"{wanted.level.name.lower()} and up",
        since=first,
        until=last,
        records=None if raw else {key.name.lower(): n for key, n in _counts(log, "level").items()},
        noisiest=loggers and dict(loggers.most_common(_LOGGERS_SHOWN)),
        entries=entries,
        notes=[*notes, *log.notes],
    )


def _is_switched_off(wanted: LogFilter, log: Log) -> bool:
    """Whether the lowest level that is asked for is not written now, and was not found either."""
    if wanted.level >= Level.WARNING or any(each.level <= wanted.level for each in log.groups):
        return False
    names = filter(wanted.admits_logger, list(logging.root.manager.loggerDict))
    return not any(logging.getLogger(name).isEnabledFor(wanted.level) for name in names)


def _searchable(home: Home, query: str) -> tuple[tuple[str, ...], list[str]]:
    """Seek the mask of a word that the log can only show masked, as nothing else would match."""
    # This redactor knows nothing of the home, so what it masks tells nothing of the home.
    by_shape = Redactor(share_location=home.redact.share_location)
    words, notes = [], []
    for word in query.split():
        mask = ANY_MASK.search(by_shape.text(word))
        if mask and mask[0] != MASK:
            words.append(kind := mask[0].split()[0])
            notes.append(f"Every {kind[1:]} is masked, so this searched for any {kind[1:]}.")
        else:
            words.append(word)
    return tuple(words), list(dict.fromkeys(notes))


async def _async_entries(
    home: Home, wanted: LogFilter, source: str, raw: bool, limit: int, offset: int
) -> tuple[Log, Page[LogLine]]:
    if not raw:
        log = await async_log_groups(home, wanted, source)
    elif offset + limit > MAX_RECORDS:
        raise BadArgumentError(f"offset reaches {MAX_RECORDS} records back. Send until instead.")
    else:
        log = await async_log_records(home, wanted, source, offset + limit)
    shown = log.groups[offset : offset + limit]
    lines = [log_line(group, whole=raw, words=wanted.words) async for group in paced(shown)]
    # Memory holds groups alone, so its records cannot be listed one by one.
    unlisted = sum(group.count - 1 for group in log.groups)
    return log, Page(lines, log.records - unlisted if raw else len(log.groups), offset)


def _verdict(log: Log, coverage: Coverage, *, raw: bool) -> Verdict:
    counts = [counted(n, _NOUNS[level]) for level, n in _counts(log, "level").items()]
    found = counted(log.records, "record") if raw else ", ".join(counts)
    ends = [gap.end for gap in coverage.gaps if gap.end and gap.why is Why.CAPPED]
    rest = f" Send until={format_time(max(ends))} for earlier ones." if ends else ""
    if not log.groups:
        return coverage.verdict("No record matches.", f"None matches in what was read.{rest}")
    return coverage.verdict(f"{found}.", f"Found {found}.{rest}")


def _counts(log: Log, field: str) -> Counter[Any]:
    counts: Counter[Any] = Counter()
    for group in log.groups:
        counts[getattr(group, field)] += group.count
    return counts
