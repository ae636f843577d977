"""What is different since a time, worked out from dates and history with no stored baseline."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise
from operator import attrgetter
from typing import Any

from homeassistant.const import EVENT_CALL_SERVICE
from homeassistant.util import dt as dt_util

from ...base.answers.fit import clip
from ...base.answers.records import Bare, Flag, Page
from ...base.coverage import WHOLE, Coverage, Gap, Read, Verdict, Why
from ...base.errors import DeadlineError, SourceError
from ...base.pacing import Deferred, async_list, paced
from ...base.times import Window
from ...base.tree import as_mapping
from ...base.wording import moment, some
from ...ha.recorder.database import kept_days, records_events
from ...home.entity_view import entity_view, entity_views
from ...home.history.activity import EntityActivity, async_activity
from ...home.history.events import RecordedEvent, async_events, holding
from ...home.history.history import NEVER
from ...home.history.key_attributes import attribute_changes
from ...home.history.own_entities import own_entity_ids
from ...home.history.runs import async_run_counts, async_run_periods
from ...home.history.states import async_histories
from ...home.installation import async_last_upgrade
from ...home.traces import Outcome, async_runs_since
from ...privacy.view import Home
from .availability import Availability, async_availability_changes, is_present
from .edits import Act, Edit, async_file_edits, async_registry_edits

_VERSION = "installed_version"
_LONGEST_ERROR = 160
_LONGEST_MESSAGE = 100
_UPDATES_AT_A_START = 3
_IN_THE_HEADLINE = 5
_OF_THE_RECORDED = "of what is recorded"


@dataclass(frozen=True, slots=True)
class Restart:
    """A start of Home Assistant. After a crash, it was down since the last thing it wrote."""

    at: Bare[datetime]
    down_for: timedelta | None
    after_a_crash: Flag[bool]


@dataclass(frozen=True, slots=True)
class Upgrade:
    """A new version of Home Assistant, an app or a firmware."""

    at: Bare[datetime]
    what: Bare[str]
    version: Bare[str]
    was: str | None = None


@dataclass(frozen=True, slots=True)
class Runs:
    """How often an automation or script ran, or failed."""

    entity_id: Bare[str]
    times: int
    last: datetime
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Notification:
    """A call of a `notify` action."""

    at: Bare[datetime]
    action: Bare[str]
    message: Bare[str | None]


@dataclass(frozen=True, slots=True)
class Busy:
    """An entity's changes of state, and all its updates."""

    entity_id: Bare[str]
    changes: int
    updates: int
    now: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Changes:
    """A part is absent when it is among `nothing`, or when `verdict` says what was not read."""

    verdict: Bare[Verdict | None]
    window: Window
    restarts: Page[Restart] | None = None
    upgrades: Page[Upgrade] | None = None
    went_down: Page[Availability] | None = None
    recovered: Page[Availability] | None = None
    dropped_out_and_came_back: Page[Availability] | None = None
    failed: Page[Runs] | None = None
    added: Page[Edit] | None = None
    removed: Page[Edit] | None = None
    edited: Page[Edit] | None = None
    ran: Page[Runs] | None = None
    notifications_sent: Page[Notification] | None = None
    busiest: Page[Busy] | None = None
    nothing: list[str] = field(default_factory=list)
    notes: Bare[list[str]] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Found:
    """Some parts of the answer, with what their reading covered."""

    parts: dict[str, Sequence[Any]]
    coverage: Coverage = WHOLE
    notes: Sequence[str] = ()
    only: str | None = None
    """What an empty part speaks for, where the home itself keeps no more."""


type _Reader = Callable[[Home, Window], Awaitable[_Found]]


async def async_changes(
    home: Home, window: Window, limit: int = 10, offset: int = 0
) -> Read[Changes]:
    """Report on a window, with a page of each part."""
    found: list[_Found] = []
    unread: defaultdict[str, list[str]] = defaultdict(list)
    for subject, read in _READERS.items():
        try:
            found.append(await read(home, window))
        except (SourceError, DeadlineError) as err:
            unread[str(err)].append(subject)
            found.append(_Found({}, Coverage((Gap(Why.FAILED, subject),))))
    pages: dict[str, Any] = {
        name: Page(await async_list(rows[offset : offset + limit]), len(rows), offset)
        for each in found
        for name, rows in each.parts.items()
        if rows
    }
    nothing = [
        name.replace("_", " ") + (f" ({each.only})" if each.only else "")
        for each in found
        for name, rows in each.parts.items()
        if not rows and each.coverage.is_whole
    ]
    notes = [note for each in found for note in each.notes]
    notes += (f"Could not read {', '.join(subjects)}. {why}" for why, subjects in unread.items())
    coverage = Coverage.of(each.coverage for each in found)
    changes = Changes(
        verdict=coverage.caveat(), window=window, nothing=nothing, notes=notes, **pages
    )
    return Read(changes, coverage)


def headline(read: Read[Changes]) -> Verdict | None:
    """Count what is most likely to have broken something, and name the first of each kind."""
    changes = read.found
    parts: dict[str, tuple[Page[Any] | None, Callable[[Any], str]]] = {
        "Went down": (changes.went_down, attrgetter("entity_id")),
        "Failed": (changes.failed, attrgetter("entity_id")),
        "Upgraded": (changes.upgrades, lambda each: f"{each.what} to {each.version}"),
        "Edited": (changes.edited, attrgetter("name")),
        "Removed": (changes.removed, attrgetter("name")),
        "Dropped out": (changes.dropped_out_and_came_back, attrgetter("entity_id")),
        "Restarted": (changes.restarts, lambda each: moment(each.at)),
        "Recovered": (changes.recovered, attrgetter("entity_id")),
        "Added": (changes.added, attrgetter("name")),
    }
    said = [
        f"{title}: {name(page.items[0])}{f' and {page.total - 1} more' if page.total > 1 else ''}."
        for title, (page, name) in parts.items()
        if page and page.items
    ]
    return read.coverage.verdict(" ".join(said[:_IN_THE_HEADLINE])) if said else changes.verdict


async def _async_restarts(home: Home, window: Window) -> _Found:
    periods, days = await async_run_periods(home, window), kept_days(home.hass)
    restarts = [Restart(p.start, None, False) for p in periods[:1] if p.start > window.start]
    restarts += (
        Restart(run.start, run.start - (last.end or run.start), last.crashed)
        for last, run in pairwise(periods)
    )
    if window.start > dt_util.utcnow() - timedelta(days=days, minutes=1):
        return _Found({"restarts": restarts[::-1]})
    note = f"The recorder keeps {days} days: only dated edits reach further back."
    return _Found({"restarts": restarts[::-1]}, notes=[note], only=_OF_THE_RECORDED)


async def _async_upgrades(home: Home, window: Window) -> _Found:
    core = await async_last_upgrade(home)
    upgrades = []
    if (
        core.is_upgrade
        and core.first_start
        and window.start <= core.first_start <= _last_date(window)
    ):
        upgrades.append(Upgrade(core.first_start, "Home Assistant", core.version))
    entity_ids = [
        each.entity_id for each in entity_views(home, "update") if each.last_updated >= window.start
    ]
    histories = await async_histories(home, entity_ids, window, attributes=[_VERSION])
    async for history in paced(histories.values()):
        upgrades += (
            Upgrade(history.time(row), history.entity_id, new, old)
            for row, _, old, new in attribute_changes(history, [_VERSION])
            if old
        )
    upgrades.sort(key=lambda upgrade: upgrade.at, reverse=True)
    return _of_the_recorded({"upgrades": upgrades}, [h.coverage for h in histories.values()])


def _last_date(window: Window) -> datetime:
    """A file's date can be ahead of the clock, and is then as good as the present."""
    return NEVER if is_present(window) else window.end


def _of_the_recorded(parts: dict[str, Sequence[Any]], reads: list[Coverage]) -> _Found:
    """What the home does not keep of single entities narrows a claim, and is no failure to read."""
    coverage = Coverage.of(reads)
    unread = coverage.without(Why.EXCLUDED, Why.PURGED)
    return _Found(parts, unread, only=None if unread == coverage else _OF_THE_RECORDED)


async def _async_states(home: Home, window: Window) -> _Found:
    activity, own = await async_activity(home, window), own_entity_ids(home)
    found = await async_availability_changes(home, window, activity, own)

    def busy(each: EntityActivity) -> Busy:
        view = entity_view(home, each.entity_id)
        return Busy(each.entity_id, each.changes, each.rows, view.text if view else None)

    busiest = [
        each
        async for each in paced(activity.entities)
        if (each.changes or each.rows > _UPDATES_AT_A_START) and each.entity_id not in own
    ]
    parts: dict[str, Sequence[Any]] = {
        "went_down": found.went_down,
        "recovered": found.recovered,
        "dropped_out_and_came_back": found.dropped_out,
        "busiest": Deferred(busy, busiest),
    }
    names = some(found.unrecorded, 3)
    notes = [f"Unavailable but not recorded, so since when is unknown: {names}."] if names else []
    only = None if found.is_all_recorded else _OF_THE_RECORDED
    return _Found(parts, activity.coverage, notes, only)


async def _async_edits(home: Home, window: Window) -> _Found:
    saved = await async_file_edits(home, window.start)
    files = saved.found
    entries, own = await async_registry_edits(home, window.start), own_entity_ids(home)

    until = _last_date(window)

    def ordered() -> dict[str, Sequence[Any]]:
        # Files first: people save those, where integrations touch the registries by themselves.
        edits = [e for part in (files, entries) for e in sorted(part, key=lambda e: e.at)[::-1]]
        edits = [e for e in edits if e.at <= until and e.name not in own]
        return {act.value: [e for e in edits if e.act is act] for act in Act}

    parts = await asyncio.to_thread(ordered)
    if not (later := sum(e.at > until for e in (*files, *entries))):
        return _Found(parts, saved.coverage)
    note = (
        f"Only the latest edit of each thing is dated, and {later} were touched after this window."
    )
    return _Found(parts, saved.coverage, [note], only="of what was not touched since")


async def _async_failures(home: Home, window: Window) -> _Found:
    runs = await async_runs_since(home, window.start)
    failed: dict[str, Runs] = {}
    for run in runs.found:
        if run.outcome is Outcome.ERROR and run.started <= window.end:
            name = run.entity_id or run.key
            known = failed.get(
                name, Runs(name, 0, run.started, clip(run.error or "", _LONGEST_ERROR))
            )
            failed[name] = Runs(name, known.times + 1, known.last, known.error)
    notes = ["Failures are counted in stored traces, by default the last five of each."]
    only = None if runs.coverage.is_whole else "among the last few runs of each"
    return _Found({"failed": list(failed.values())}, notes=notes if failed else (), only=only)


async def _async_ran(home: Home, window: Window) -> _Found:
    counts = await async_run_counts(home, window)
    runs = [Runs(each.entity_id, each.times, each.last) for each in counts.found]
    coverage = counts.coverage.without(Why.EXCLUDED)
    if not (excluded := [gap.subject for gap in counts.coverage.gaps if gap.why is Why.EXCLUDED]):
        return _Found({"ran": runs}, coverage)
    note = f"Not recorded, so their runs are unknown: {some(excluded, 3)}."
    return _Found({"ran": runs}, coverage, [note], _OF_THE_RECORDED)


async def _async_notified(home: Home, window: Window) -> _Found:
    if not records_events(home.hass, EVENT_CALL_SERVICE):
        return _Found({}, notes=["Action calls are not recorded, so notifications are unknown."])
    wanted = [holding("domain", "notify")]
    calls = await async_events(home, EVENT_CALL_SERVICE, window, containing=wanted)

    mask = await home.async_message_mask()

    def notification(call: RecordedEvent) -> Notification:
        # A message is rendered text, in which a hidden entity's state could not be found again.
        data = as_mapping(call.data.get("service_data")) if home.scope.is_everything else {}
        shown = (
            clip(mask(str(message)), _LONGEST_MESSAGE) if (message := data.get("message")) else None
        )
        return Notification(call.at, f"notify.{call.data.get('service')}", shown)

    sent = [call for call in reversed(calls.found) if call.data.get("domain") == "notify"]
    return _Found({"notifications_sent": Deferred(notification, sent)}, calls.coverage)


_READERS: dict[str, _Reader] = {
    "restarts": _async_restarts,
    "upgrades": _async_upgrades,
    "availability and activity": _async_states,
    "failures": _async_failures,
    "edits": _async_edits,
    "runs": _async_ran,
    "notifications": _async_notified,
}
