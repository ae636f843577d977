"""get_logbook: what happened, and what caused it."""

from dataclasses import dataclass
from datetime import timedelta

import voluptuous as vol
from homeassistant.const import EVENT_CALL_SERVICE

from ...base.answers.records import Bare, Page
from ...base.coverage import Coverage, Gap, Verdict, Why
from ...base.errors import NotFoundError
from ...base.pacing import paced, slices
from ...base.times import Window, format_time
from ...base.wording import counted, moment, some
from ...features.history.digest import Routine, Unusual, async_digest
from ...features.inventory.entity_filter import EntityFilter
from ...ha.recorder.database import is_recorded, records_events
from ...ha.recorder.logbook import in_logbook
from ...home.areas import resolve_area
from ...home.entities import async_entities_in_areas, visible_entity_ids
from ...home.entity_index import async_entity_index
from ...home.entity_view import entity_views
from ...home.history.logbook import LogbookEntry, async_logbook
from ...home.history.logbook_selection import Actor, By, Selection
from ...home.history.runs import async_unrecorded
from ...home.matching import best_matches, resolve
from ...home.names import async_resolve_entities, async_resolve_entity
from ...privacy.view import Home
from ..arguments import MAX_LIMIT, Boolean, Integer, ListOf, Text, stem
from ..times import parse_window
from ..tool import Access, tool
from .windows import ENTITIES, window_arguments

_ENTRIES, _GUARDING = 40, 12
_ENTRY = ("entry", "entries")
_ACTORS = {
    "user": Actor.USER,
    "automation": Actor.AUTOMATION,
    **dict.fromkeys(("hand", "manual", "manually"), Actor.HAND),
}
_BY_HAND = "One with no user has no recorded cause: as a rule, it was done at the device."


@dataclass(frozen=True, slots=True, kw_only=True)
class LogbookAnswer:
    """The answer of get_logbook. `entries` is absent when nothing asked for is in the logbook."""

    verdict: Bare[Verdict | None]
    window: Window
    notes: Bare[list[str]]
    entries: Bare[Page[LogbookEntry] | None] = None
    unusual: Page[Unusual] | None = None
    locks_doors_and_alarms: Page[LogbookEntry] | None = None
    routine: Page[Routine] | None = None


@tool(
    "What happened and which automation or user caused it, newest first: for entities, an area "
    "or the whole home.",
    {
        vol.Optional("entity_id"): ENTITIES,
        vol.Optional("area"): Text(),
        vol.Optional("domain"): ListOf(Text(), 20),
        vol.Optional("by", description="A user, an automation, or: user, automation, hand"): Text(),
        vol.Optional(
            "summary", description="A night or trip in brief: the unusual, locks, doors, alarms"
        ): Boolean(),
        **window_arguments("Default 24h"),
        vol.Optional("limit"): Integer(1, MAX_LIMIT),
        vol.Optional("offset", default=0): Integer(0, 10**9),
    },
    access=Access.ANY_USER,
    example={"area": "Hall", "start": "24h"},
)
async def get_logbook(
    home: Home,
    *,
    offset: int,
    limit: int | None = None,
    entity_id: list[str] | None = None,
    area: str | None = None,
    domain: list[str] | None = None,
    by: str | None = None,
    summary: bool = False,
    start: str | None = None,
    end: str | None = None,
) -> LogbookAnswer:
    window = parse_window(start, end, timedelta(days=1))
    home.require("logbook")
    notes: list[str] = []
    wanted, coverage = None, Coverage()
    domains = await _async_domains(home, domain) if domain else set()
    if entity_id or area:
        wanted, coverage = await _async_subjects(home, entity_id, area, notes)
    elif domains:
        coverage = await _async_unrecorded(home, domains, notes)
    author = await _async_by(home, by) if by else None
    if author and author.actor is not Actor.USER:
        coverage |= await _async_unknown_runs(home, author, notes)
    if wanted == []:
        return LogbookAnswer(verdict=coverage.caveat(), window=window, notes=notes)
    selection = Selection(wanted, domains, author)
    if summary:
        digest = await async_digest(home, window, selection, coverage, limit or _GUARDING, offset)
        return LogbookAnswer(
            verdict=digest.verdict,
            window=window,
            notes=notes,
            unusual=digest.unusual,
            locks_doors_and_alarms=digest.guarding,
            routine=digest.routine,
        )
    logbook = await async_logbook(home, window, selection, limit or _ENTRIES, offset)
    coverage |= logbook.coverage
    if total := logbook.entries.total:
        said = counted(total, *(("entry fits", "entries fit") if domains or author else _ENTRY))
        latest = [] if offset else logbook.entries.items[:1]
        verdict = coverage.verdict(" ".join([f"{said}.", *map(_latest, latest)]))
    else:
        silence = _silence(window, logbook.window)
        verdict = coverage.without(Why.NOT_KEPT).verdict(silence, "What was read has no entry.")
    return LogbookAnswer(verdict=verdict, window=window, notes=notes, entries=logbook.entries)


def _latest(entry: LogbookEntry) -> str:
    causes = "; ".join(filter(None, (entry.cause, entry.user and f"by {entry.user}")))
    said = f"Latest, at {moment(entry.at)}: {entry.subject} {entry.what}"
    return f"{said} ({causes})." if causes else f"{said}."


async def _async_domains(home: Home, texts: list[str]) -> set[str]:
    """Those of entities in any spelling, and those of integrations that have only events."""
    index = await async_entity_index(home)
    found = await EntityFilter(domain=texts).async_apply(home, index, list(index.entities.values()))
    return {each.domain for each in found} | {text.lower() for text in texts}


async def _async_by(home: Home, text: str) -> By:
    """Read a kind of cause, or else find the one user or automation."""
    if actor := _ACTORS.get(stem(text).removeprefix("by").removeprefix("any")):
        return By(actor)
    # Only an administrator may list users, and a user's name may be a hidden person's.
    knows_users = home.caller.full_access and home.scope.is_everything
    if knows_users and not text.lower().startswith("automation."):
        users = {u.id: [u.id, u.name or ""] for u in await home.hass.auth.async_get_users()}
        for person in entity_views(home, "person"):
            names = users.get(person.unmasked.attributes.get("user_id") or "", [])
            names += (person.name, person.entity_id)
        if best_matches(text, users.values(), list):
            return By(Actor.USER, resolve("user", text, list(users.values()), list)[0])
    try:
        return By(Actor.AUTOMATION, await async_resolve_entity(home, text, ["automation"]))
    except NotFoundError as err:
        also = "No user does either." if knows_users else "Only an administrator can name a user."
        raise NotFoundError(
            f"by: {err} {also} For any of a kind: user, automation, hand."
        ) from None


async def _async_unknown_runs(home: Home, by: By, notes: list[str]) -> Coverage:
    """What an automation did is known by the record of its start."""
    unknown = await async_unrecorded(home, [by.id] if by.id else None)
    unknown = [name for name in unknown if name.startswith("automation.")]
    if by.actor is Actor.HAND:
        notes.append(_BY_HAND)
        # Their actions are known by their calls as well.
        unknown = [] if records_events(home.hass, EVENT_CALL_SERVICE) else unknown
    return Coverage(tuple(Gap(Why.EXCLUDED, f"the runs of {name}") for name in unknown))


async def _async_unrecorded(home: Home, domains: set[str], notes: list[str]) -> Coverage:
    entity_ids, suitable = visible_entity_ids(home, domains), []
    async for batch in slices(entity_ids):
        suitable += in_logbook(home.hass, batch)
    if len(suitable) < len(entity_ids):
        notes.append("The logbook leaves out measurements; get_history has them.")
    unrecorded = [name async for name in paced(suitable) if not is_recorded(home.hass, name)]
    return Coverage(tuple(Gap(Why.EXCLUDED, name) for name in sorted(unrecorded)))


def _silence(asked: Window, held: Window) -> str:
    if held == asked:
        return "Quiet: the logbook has nothing in this window."
    if not held.duration:
        return "Unknown: the recorder began after this window."
    return f"Quiet since the recorder began at {format_time(held.start)}."


async def _async_subjects(
    home: Home, texts: list[str] | None, area: str | None, notes: list[str]
) -> tuple[list[str], Coverage]:
    """Return the entities that can have entries, and note why named ones cannot."""
    resolved = await async_resolve_entities(home, texts or ())
    notes += resolved.problems
    entity_ids = named = resolved.entity_ids
    if area:
        match = resolve_area(home, area)
        notes += filter(None, [match.note])
        cards = await async_entities_in_areas(home, match.area_ids)
        entity_ids = list({*named, *(card.entity_id for card in cards if not card.disabled)})
    suitable = in_logbook(home.hass, entity_ids)
    covered = [entity_id for entity_id in suitable if is_recorded(home.hass, entity_id)]
    if unrecorded := sorted(set(suitable).difference(covered)):
        notes.append(f"Not recorded, so their past is unknown: {some(unrecorded)}.")
    if measured := [name for name in named if name not in suitable]:
        notes.append(f"The logbook leaves out measurements; get_history has {some(measured)}.")
    if area and not suitable:
        notes.append("Nothing in that area is of a kind that the logbook covers.")
    gaps = [Gap(Why.EXCLUDED, name) for name in unrecorded]
    gaps += (Gap(Why.HIDDEN, name) for name in covered if home.scope.counts_hidden(name))
    return covered, Coverage(tuple(gaps))
