"""What has happened lately: the log and the changes."""

from collections.abc import AsyncIterator
from dataclasses import replace
from datetime import timedelta

from ...base.pacing import slices
from ...base.times import Window
from ...features.history.changes import async_changes
from ...features.history.log_rows import log_line
from ...home.logs.index import LogFilter
from ...home.logs.reader import async_log_groups
from ...privacy.view import Home
from ..request import Request
from ..section import Method, Part, Section

_EVERY_ROW = 1_000_000


def history_window(request: Request) -> Window:
    """Return the span that `history_hours` asks for."""
    return Window(request.at - timedelta(hours=request.history_hours), request.at)


def log_window(request: Request) -> Window:
    """Return the span that `log_hours` asks for."""
    return Window(request.at - timedelta(hours=request.log_hours), request.at)


async def _log(home: Home, request: Request) -> AsyncIterator[object]:
    log = await async_log_groups(home, LogFilter(since=log_window(request).start.timestamp()))
    yield log.coverage
    yield [f"Read from: {log.origin}.", *log.notes]
    async for batch in slices(log.groups):
        yield [log_line(group) for group in batch]


async def _changes(home: Home, request: Request) -> AsyncIterator[object]:
    read = await async_changes(home, history_window(request), _EVERY_ROW)
    yield read.coverage
    yield replace(read.found, verdict=None)


SECTIONS = (
    Section(
        "logs", "Warnings and errors", (Part("log groups", Method.LIVE, _log, window=log_window),)
    ),
    Section(
        "recent_changes",
        "Recent changes",
        (Part("changes", Method.RECORDER, _changes, needs="recorder", window=history_window),),
    ),
)
