"""get_upcoming: calendar events, to-do items and forecasts."""

import asyncio
from dataclasses import dataclass, field, replace
from datetime import timedelta

import voluptuous as vol

from ...base.answers.records import Bare, JsonOnly, Page, TextOnly, Title
from ...base.answers.text import plain
from ...base.errors import BadArgumentError, SourceError
from ...base.times import Window
from ...base.wording import some
from ...features.inventory.upcoming import (
    DOMAINS,
    CalendarEvent,
    ForecastEntry,
    TodoItem,
    async_calendar_events,
    async_forecast,
    async_todo_items,
    upcoming_entity_ids,
)
from ...home.entities import entity_info
from ...home.names import async_resolve_entities
from ...privacy.view import Home
from ..arguments import paging
from ..times import parse_window
from ..tool import Access, tool
from .windows import ENTITIES, window_arguments

# A calendar expands its repeating events on the event loop, so the window bounds that work.
_LONGEST_WINDOW = timedelta(days=367)
_MOST_NAMED = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Outlook:
    """What one calendar, list or weather entity has, or why that is unknown."""

    title: Title[str]
    entity_id: JsonOnly[str]
    error: Bare[str | None] = None
    forecast: str | None = None
    units: dict[str, str] = field(default_factory=dict)
    items: Bare[Page[CalendarEvent] | Page[TodoItem] | Page[ForecastEntry] | None] = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Upcoming:
    """The answer of get_upcoming."""

    summary: TextOnly[str | None]
    window: Window
    notes: Bare[list[str]]
    entities: Bare[list[Outlook]]


@tool(
    "Calendar events, to-do items and weather forecasts (hourly for up to 36h, else daily).",
    {
        vol.Optional("entity_id", description="Default all"): ENTITIES,
        **window_arguments("Default now, for 7d"),
        **paging(25),
    },
    access=Access.ANY_USER,
    example={"entity_id": ["calendar.family"], "end": "7d"},
)
async def get_upcoming(
    home: Home,
    *,
    limit: int,
    offset: int,
    entity_id: list[str] | None = None,
    start: str | None = None,
    end: str | None = None,
) -> Upcoming:
    window = parse_window(start, end, timedelta(days=7), future=True)
    if window.duration > _LONGEST_WINDOW:
        raise BadArgumentError("Send a window of at most a year.")
    resolved = await async_resolve_entities(home, entity_id or (), DOMAINS)
    ids, notes = resolved.entity_ids or upcoming_entity_ids(home), resolved.problems
    if not ids:
        notes.append("There is no calendar, to-do list or weather entity.")
    if others := ids[ENTITIES.max_items :]:
        notes.append(f"Not read; name them in entity_id: {some(others, 30)}.")
    asked = (
        _async_outlook(home, each, window, limit, offset) for each in ids[: ENTITIES.max_items]
    )
    outlooks = await asyncio.gather(*asked)
    if outlooks and all(outlook.error for outlook in outlooks):
        raise SourceError(" ".join(outlook.error or "" for outlook in outlooks))
    summary = " ".join(filter(None, map(_in_brief, outlooks[:_MOST_NAMED])))
    return Upcoming(summary=summary or None, window=window, notes=notes, entities=outlooks)


def _in_brief(outlook: Outlook) -> str | None:
    """Give the next event or forecast, or what is still to do."""
    page = outlook.items
    if page is None or page.offset:
        return None
    match page.items:
        case [CalendarEvent() as event, *_]:
            told = f"next, {event.summary}, {event.start.replace('T', ' ')[:16]}"
        case [ForecastEntry() as entry, *_]:
            told = f"{entry.condition or ''} {plain(entry.values)}"
        case items:
            to_do = [item.summary for item in items if isinstance(item, TodoItem) and not item.done]
            told = some(to_do, _MOST_NAMED)
    return f"{outlook.entity_id}: {told}." if told else None


async def _async_outlook(
    home: Home, entity_id: str, window: Window, limit: int, offset: int
) -> Outlook:
    entity = entity_info(home, entity_id)
    outlook = Outlook(
        title=f"{entity_id} ({entity.name})" if entity else entity_id, entity_id=entity_id
    )
    try:
        if entity_id.startswith("calendar."):
            events = await async_calendar_events(home, entity_id, window)
            return replace(outlook, items=Page.of(events, limit, offset))
        if entity_id.startswith("todo."):
            items = await async_todo_items(home, entity_id)
            return replace(outlook, items=Page.of(items, limit, offset))
        forecast = await async_forecast(home, entity_id, window)
    except SourceError as err:
        return replace(outlook, error=str(err))
    entries = Page.of(forecast.entries, limit, offset)
    return replace(outlook, forecast=forecast.kind, units=forecast.units, items=entries)
