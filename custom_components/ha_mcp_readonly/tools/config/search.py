"""The `search_config` tool."""

from dataclasses import dataclass

import voluptuous as vol

from ...answers.records import Bare, Page
from ...sources.config.configuration import async_configuration
from ...sources.config.lookup import visible
from ...sources.config.search import Hit, async_search
from ...sources.home import Home
from ..arguments import Text, paging
from ..tool import tool
from .notes import unreadable_notes


@dataclass(frozen=True, slots=True)
class Hits:
    """The lines that hold a text."""

    hits: Bare[Page[Hit]]
    notes: Bare[list[str]]


@tool(
    "Find text in all loaded configuration, YAML or UI-made: automations, scripts, helpers, "
    "dashboards, blueprints, macros. For where an entity is used, prefer find_references.",
    {
        vol.Required("query", description="Exact phrase, any case; `key: value` works"): Text(),
        **paging(40),
    },
    example={"query": "sunset"},
)
async def search_config(home: Home, *, query: str, limit: int, offset: int) -> Hits:
    """Search the configuration."""
    configuration = await async_configuration(home)
    hits = await async_search(home, query, visible(home, configuration))
    notes = unreadable_notes(configuration)
    if not hits:
        notes.append(
            "Comments, secrets and files that Home Assistant does not load are not searched."
        )
    return Hits(Page.of(hits, limit, offset), notes)
