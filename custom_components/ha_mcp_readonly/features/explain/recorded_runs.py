"""What Home Assistant recorded of an automation or script itself."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from homeassistant.const import STATE_ON, STATE_UNAVAILABLE
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util

from ...automation.replay.past import gap_at
from ...base.coverage import Coverage, Read
from ...base.times import Window
from ...home.history.runs import Start, async_starts
from ...home.history.states import REMOVED, History, async_histories
from ...home.history.uptime import Ending, Span, async_uptime
from ...privacy.view import Home
from .model import SAME_RUN


@dataclass(frozen=True, slots=True)
class RunRecord:
    """Its own states and its starts in a window, and when Home Assistant was up."""

    history: History
    uptime: list[Span]
    starts: list[Start]
    coverage: Coverage
    """Of the starts."""
    is_recorded: bool
    created: datetime | None
    """When it was made, if that is known to be after the window's start."""

    def knows(self, at: datetime) -> bool:
        """Tell whether a run at this moment would be among the starts."""
        return self.is_recorded and gap_at(self.coverage.gaps, at) is None

    def is_before_creation(self, at: datetime) -> bool:
        """Tell whether it is known not to have existed yet."""
        return self.created is not None and at < self.created

    def state_at(self, at: datetime) -> str | None:
        """Return whether it was on, off or unavailable, if that is known."""
        index = self.history.index_at(at)
        return None if index < 0 or (text := self.history.text(index)) == REMOVED else text

    def listening(self) -> list[Span]:
        """Return the spans in which its triggers were attached."""
        if not self.is_recorded:
            return self.uptime
        return [
            replace(
                span,
                start=max(span.start, start),
                end=min(span.end, end or span.end),
                opened_by_start_up=span.opened_by_start_up and start <= span.start,
                ending=Ending.SWITCHED_OFF if end and end < span.end else span.ending,
            )
            for start, end in _spells_on(self.history)
            for span in self.uptime
            if start < span.end and (end is None or end > span.start)
        ]


async def async_record(home: Home, entity_id: str, window: Window) -> RunRecord:
    """Read an automation's or script's record."""
    history = (await async_histories(home, [entity_id], window))[entity_id]
    uptime = await async_uptime(home, window)
    found = await async_starts(home, window, entity_id)
    entry = er.async_get(home.hass).async_get(entity_id)
    created = entry.created_at if entry and entry.created_at > window.start else None
    # One that was given an `id` later is older than its entry in the registry.
    signs = [start.at for start in found.starts[:1]] + ([history.time(0)] if len(history) else [])
    if created and any(at < created for at in signs):
        created = None
    return RunRecord(history, uptime, found.starts, found.coverage, not found.unrecorded, created)


async def async_last_edit(home: Home, entity_id: str, since: datetime) -> Read[datetime | None]:
    """Return when it was last loaded anew. A reload takes down only those that have changed."""
    history = (await async_histories(home, [entity_id], Window(since, dt_util.utcnow())))[entity_id]
    away = (REMOVED, STATE_UNAVAILABLE)
    back = next((at for at in range(len(history) - 1, 0, -1) if history.text(at - 1) in away), None)
    return Read(history.time(back) if back else None, history.coverage)


def _spells_on(history: History) -> Iterator[tuple[datetime, datetime | None]]:
    for index in range(len(history)):
        if history.text(index) == STATE_ON:
            yield history.time(index), history.time(index + 1) if index + 1 < len(history) else None


def starts_between(starts: Sequence[Start], first: datetime, last: datetime) -> range:
    """Return where the starts are that may be the runs of the firings between two moments."""
    begin = bisect_left(starts, first - SAME_RUN, key=lambda start: start.at)
    return range(begin, bisect_left(starts, last + SAME_RUN, begin, key=lambda start: start.at))
