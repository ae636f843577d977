"""What Home Assistant recorded of an automation or script itself."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from homeassistant.const import STATE_ON

from ...answers.times import Window
from ...sources.home import Home
from ...sources.recorder.database import is_recorded, recorder_of
from ...sources.recorder.runs import Start, async_starts
from ...sources.recorder.uptime import Span, async_uptime
from ...sources.tracks import Track, async_tracks
from .model import SAME_RUN


@dataclass(frozen=True, slots=True)
class Record:
    """Its own states and its starts in a window, and when Home Assistant was up."""

    track: Track
    uptime: list[Span]
    starts: list[Start]
    complete_from: datetime | None
    """From when a missing start means no run. None if starts are not recorded."""

    def knows(self, at: datetime) -> bool:
        """Tell whether a run at this moment would be among the starts."""
        return self.complete_from is not None and at >= self.complete_from

    def state_at(self, at: datetime) -> str | None:
        """Return whether it was on, off or unavailable, if that is known."""
        first = next(filter(None, self.track.states), None)
        state = self.track.state_at(at) or (first if first and first.last_changed <= at else None)
        return state.state if state else None

    def listening(self) -> list[Span]:
        """Return the spans in which its triggers were attached."""
        if self.complete_from is None:
            return self.uptime
        return [
            replace(
                span,
                start=max(span.start, start),
                end=min(span.end, end or span.end),
                opened_by_start_up=span.opened_by_start_up and start <= span.start,
                closed_by_shutdown=span.closed_by_shutdown and (end is None or end >= span.end),
            )
            for start, end in _spells_on(self.track)
            for span in self.uptime
            if start < span.end and (end is None or end > span.start)
        ]


async def async_record(home: Home, entity_id: str, window: Window) -> Record:
    """Read an automation's or script's record."""
    track = (await async_tracks(home, [entity_id], window))[entity_id]
    uptime = await async_uptime(home, window)
    if not (home.has("recorder") and is_recorded(home, entity_id) and _starts_are_kept(home)):
        return Record(track, uptime, [], None)
    found = await async_starts(home, window, entity_id)
    return Record(track, uptime, found.starts, found.complete_from)


def _starts_are_kept(home: Home) -> bool:
    return recorder_of(home).exclude_event_types.isdisjoint(
        {"automation_triggered", "script_started"}
    )


def _spells_on(track: Track) -> Iterator[tuple[datetime, datetime | None]]:
    since = None
    for at, state in zip(track.times, track.states, strict=True):
        if state is not None and state.state == STATE_ON:
            since = since or state.last_changed
        elif since is not None:
            yield since, at
            since = None
    if since is not None:
        yield since, None


def nearest_start(starts: Sequence[Start], at: datetime) -> Start | None:
    """Return the recorded start that is the run of this moment, if there is one."""
    index = bisect_left(starts, at - SAME_RUN, key=lambda start: start.at)
    return starts[index] if index < len(starts) and starts[index].at <= at + SAME_RUN else None
