"""A night or a trip in brief: what is unusual, what guards the home, and the rest counted."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from homeassistant.core import valid_entity_id
from homeassistant.util import dt as dt_util

from ...base.answers.records import Bare, Page, field_values
from ...base.coverage import Coverage, Verdict
from ...base.pacing import paced
from ...base.times import Window, format_time
from ...base.wording import counted, some
from ...ha.recorder import logbook as stored
from ...ha.recorder.database import async_query, is_recorded
from ...home.entities import async_visible_entities
from ...home.history.logbook import RELOAD, LogbookEntry, async_logbook, async_other_entries
from ...home.history.logbook_selection import Selection, Sources, async_sources
from ...home.history.reloads import SETTLING_SECONDS
from ...privacy.view import Home

_LOOK_BACK, _ENOUGH = timedelta(days=7), timedelta(days=2)
_UNUSUAL_SHOWN, _ROUTINE_SHOWN = 6, 5
_INSTANT = timedelta(microseconds=2)
_GUARDS = ("lock", "alarm_control_panel", "siren")
_GUARD_CLASSES = {
    "binary_sensor": (
        *("door", "garage_door", "window", "opening", "lock"),
        *("smoke", "gas", "carbon_monoxide", "moisture", "tamper", "safety"),
    ),
    "cover": ("door", "garage", "gate", "window"),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Unusual(LogbookEntry):
    """An entity's first change at an hour in which it does not change as a rule."""

    more: int | None
    """How many more of its changes were at such hours."""


@dataclass(frozen=True, slots=True)
class Routine:
    """The other entries of one domain."""

    domain: Bare[str]
    entries: int
    most: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Digest:
    """The parts of a summary. Those with nothing to list are None."""

    verdict: Verdict
    unusual: Page[Unusual] | None
    guarding: Page[LogbookEntry] | None
    routine: Page[Routine] | None


async def async_digest(
    home: Home, window: Window, selection: Selection, missed: Coverage, limit: int, offset: int
) -> Digest:
    """Sum up the selected entries, with a page of those of locks, doors and alarms."""
    sources = await async_sources(home, window, selection)
    before = Window(max(window.start - _LOOK_BACK, sources.reach.oldest), window.start)
    counts, odd = await async_query(home.runtime, lambda s: _counts(s, sources, before))
    others = await async_other_entries(home, sources)
    guards = await _async_guards(home, sources)
    guarding = (
        await async_logbook(
            home, window, replace(selection, entity_ids=sorted(guards)), limit, offset
        )
        if guards
        else None
    )
    order = sorted(odd, key=lambda name: (name not in guards, odd[name][0].first))
    unusual = await _async_unusual(home, selection, {n: odd[n] for n in order[:_UNUSUAL_SHOWN]})
    rest = counts + others.found
    rest -= Counter({name: sum(each.changes for each in own) for name, own in odd.items()})
    rest = Counter({name: count for name, count in rest.items() if name not in guards})
    routine = _by_domain(rest)

    if before.duration < _ENOUGH:
        said = "Too little is recorded before this window to tell what is unusual."
    else:
        days = counted(round(before.duration / timedelta(days=1)), "day")
        said = f"Unusual for the hour, going by the {days} before: {some(order, 3) or 'nothing'}."
    total = guarding.entries.total if guarding else 0
    said += f" Locks, doors, windows and alarms: {counted(total, 'entry', 'entries')}"
    if again := sum(each.cause == RELOAD for each in (guarding.entries.items if guarding else ())):
        bound = "at least " if offset or total > limit else ""
        said += f", {bound}{again} only from {RELOAD}"
    if unrecorded := sorted(name for name in guards if not is_recorded(home.hass, name)):
        said += f" (not recorded: {some(unrecorded, 3)})"
    said += f". Routine: {counted(rest.total(), 'entry', 'entries')}."
    if (held := sources.reach.clip(window)) != window and not sources.reach.has_purged:
        said += f" The recorder began at {format_time(held.start)}."
    coverage = missed | sources.reach.coverage("the logbook", window) | others.coverage
    narrow = "domain or entity_id gives their entries."
    return Digest(
        verdict=coverage.verdict(said),
        unusual=Page(unusual, len(order), rest=narrow) if unusual else None,
        guarding=guarding.entries if guarding and total else None,
        routine=Page.first(routine, _ROUTINE_SHOWN, narrow) if routine else None,
    )


def _counts(
    session: Any, sources: Sources, before: Window
) -> tuple[Counter[str], dict[str, list[stored.HourCount]]]:
    """Count each entity's changes, and find those with none within an hour on any earlier day."""
    window, names = sources.window, sources.names
    offset = int((dt_util.as_local(window.start).utcoffset() or timedelta()).total_seconds())
    start_ups = [(at.timestamp(), at.timestamp() + SETTLING_SECONDS) for at in sources.starts]
    hours = stored.changes_by_hour(
        session, names, *window.timestamps, offset, sources.orphans, sources.author, start_ups
    )
    counts: Counter[str] = Counter()
    for each in hours:
        counts[names[each.key]] += each.changes
    odd = defaultdict(list)
    if before.duration >= _ENOUGH:
        usual = stored.active_hours(session, {h.key for h in hours}, *before.timestamps, offset)
        for each in sorted(hours, key=lambda each: each.first):
            if each.hour is not None and usual.isdisjoint(
                (each.key, (each.hour + shift) % 24) for shift in (-1, 0, 1)
            ):
                odd[names[each.key]].append(each)
    return counts, odd


async def _async_guards(home: Home, sources: Sources) -> set[str]:
    return {
        each.entity_id
        async for each in paced(await async_visible_entities(home))
        if (each.domain in _GUARDS or each.device_class in _GUARD_CLASSES.get(each.domain, ()))
        and not each.disabled
        and sources.is_wanted(each.entity_id)
    }


async def _async_unusual(
    home: Home, selection: Selection, odd: Mapping[str, list[stored.HourCount]]
) -> list[Unusual]:
    rows = []
    for name, hours in odd.items():
        at = dt_util.utc_from_timestamp(hours[0].first)
        instant, own = Window(at - _INSTANT, at + _INSTANT), replace(selection, entity_ids=[name])
        more = sum(each.changes for each in hours) - 1
        rows += [
            Unusual(**field_values(entry), more=more or None)
            for entry in (await async_logbook(home, instant, own, 1)).entries.items
        ]
    return sorted(rows, key=lambda row: row.at, reverse=True)


def _by_domain(counts: Counter[str]) -> list[Routine]:
    domains: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, count in counts.items():
        domains[name.partition(".")[0] if valid_entity_id(name) else "other"][name] = count
    rows = [
        Routine(domain, own.total(), own.most_common(1)[0][0]) for domain, own in domains.items()
    ]
    return sorted(rows, key=lambda row: (-row.entries, row.domain))
