"""How far the recorder's past reaches, at both ends. Every read of it goes through here."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from homeassistant.const import ATTR_DOMAIN, EVENT_CALL_SERVICE
from homeassistant.core import Event, callback
from homeassistant.util import dt as dt_util

from ...base.coverage import Coverage, Gap, Read, Why
from ...base.runtime import Runtime
from ...base.times import Window
from ...ha.recorder import database, runs
from ...privacy.view import Home

_SLACK = timedelta(hours=1)
_SHORTEST_PAUSE = timedelta(seconds=10)


@dataclass(frozen=True, slots=True)
class Reach:
    """The oldest and the newest thing that is written, and why there is no more."""

    oldest: datetime
    newest: datetime
    has_purged: bool
    """False for a young recorder, whose beginning is no gap: nothing was lost."""
    stalled: Why | None
    pauses: Sequence[tuple[datetime, datetime]] = ()
    """Those that have ended."""

    def clip(self, window: Window) -> Window:
        """Leave out the time before the oldest row."""
        return Window(min(max(window.start, self.oldest), window.end), window.end)

    def unwritten(self, subject: str, window: Window) -> list[Gap]:
        """Return the gap at the window's end, if the recorder is not keeping up."""
        if self.stalled is None or window.end <= self.newest:
            return []
        return [Gap(self.stalled, subject, start=self.newest)]

    def paused(self, subject: str, window: Window) -> list[Gap]:
        """Return the gaps within the window in which the recorder was switched off."""
        return [
            Gap(Why.WAS_PAUSED, subject, start, end)
            for start, end in self.pauses
            if start < window.end and end > window.start
        ]

    def coverage(self, subject: str, window: Window) -> Coverage:
        """Return the gaps that any read of this window has."""
        is_purged = self.has_purged and window.start < self.oldest
        purged = [Gap(Why.PURGED, subject, end=self.oldest)] if is_purged else []
        if window.end < self.oldest and not is_purged:
            purged = [Gap(Why.NOT_KEPT, subject, end=self.oldest)]
        return Coverage((*purged, *self.paused(subject, window), *self.unwritten(subject, window)))


class _Pauses:
    """The recorder's past pauses, which are read again only after it is told something."""

    def __init__(self, runtime: Runtime) -> None:
        self.calls = 0
        self.read_after: int | None = None
        self.found: list[tuple[datetime, datetime]] = []
        runtime.listen(EVENT_CALL_SERVICE, self._add, _is_for_the_recorder)

    @callback
    def _add(self, _event: Event[Any]) -> None:
        self.calls += 1


@callback
def _is_for_the_recorder(call: Mapping[str, Any]) -> bool:
    return bool(call[ATTR_DOMAIN] == "recorder")


async def _async_pauses(home: Home) -> list[tuple[datetime, datetime]]:
    pauses = home.runtime.shared(_Pauses)
    if pauses.read_after != (calls := pauses.calls):
        is_written = not calls or await database.async_catch_up(home.runtime)
        silences = await database.async_query(home.runtime, runs.silences_before_enabling)
        pauses.found = [(start, end) for start, end in silences if end - start > _SHORTEST_PAUSE]
        pauses.read_after = calls if is_written else None
    return pauses.found


async def async_read[T](
    home: Home, window: Window, job: Callable[[Any], T], entity_ids: Collection[str] | None = None
) -> tuple[T, Reach]:
    """Run a job with a session, once the window is written, or just these entities' part of it."""
    hass = home.hass
    is_written = await database.async_catch_up(home.runtime, entity_ids, window.end.timestamp())
    stalled = None if is_written else Why.LOCKED
    if database.is_paused(hass) or database.has_stopped(hass):
        stalled = Why.PAUSED
    stretch, found = await database.async_query(
        home.runtime, lambda session: (runs.recorded_stretch(session), job(session))
    )
    started = runs.recording_start(hass)
    oldest, newest = stretch or (started, started)
    # The nightly purge leaves just the days that are kept. One by hand can cut into this very run.
    kept_from = dt_util.utcnow() - timedelta(days=database.kept_days(hass))
    has_purged = oldest < kept_from + _SLACK or oldest > started + _SLACK
    oldest = oldest if has_purged else min(oldest, started)
    return found, Reach(oldest, newest, has_purged, stalled, await _async_pauses(home))


async def async_reach(home: Home, window: Window) -> Read[Window]:
    """Return the part of a window that the recorder holds."""
    _, reach = await async_read(home, window, lambda _session: None)
    return Read(reach.clip(window), reach.coverage("history", window))
