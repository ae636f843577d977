"""The `get_services` tool."""

from dataclasses import dataclass

import voluptuous as vol

from ...base.answers.records import Bare, Page
from ...base.pacing import paced
from ...features.inventory.actions import (
    Described,
    Descriptions,
    DomainNames,
    Kind,
    async_descriptions,
    by_domain,
)
from ...features.inventory.companion import CompanionApp, companion_apps
from ...home.matching import has_words, not_found
from ...home.spelling import suggest
from ...privacy.view import Home
from ..arguments import Choice, Text, paging
from ..tool import Access, tool

_MOST_IN_FULL = 4
_NAMES_PER_DOMAIN = 25
_PHONE_WORDS = "phone tablet mobile companion app commands notify notification"


@dataclass(frozen=True, slots=True, kw_only=True)
class Services:
    """Every name by domain, or the matches of a query."""

    domains: Bare[Page[DomainNames] | None] = None
    matches: Bare[Page[Described] | None] = None
    companion_apps: list[CompanionApp] | None = None
    notes: Bare[list[str]]


@tool(
    "The actions (services), triggers or conditions that can be written in this home, with their "
    "fields; also phones' notify actions and commands. Runs none.",
    {
        vol.Optional(
            "query", description="A name such as light.turn_on, a domain, or words"
        ): Text(),
        vol.Optional("kind", default=Kind.ACTIONS): Choice(Kind, {"services": Kind.ACTIONS}),
        **paging(100),
    },
    access=Access.ANY_USER,
    example={"query": "cover.set_cover_position"},
)
async def get_services(
    home: Home, *, kind: Kind, limit: int, offset: int, query: str | None = None
) -> Services:
    """List names, or describe the matches: in full when they are few."""
    descriptions = await async_descriptions(home, kind)
    if not query:
        domains = Page.of(by_domain(descriptions.names, _NAMES_PER_DOMAIN), limit, offset)
        return Services(domains=domains, notes=["Send a domain or a name as query for its fields."])
    names = await _async_matching(descriptions, query)
    apps = [
        app
        for app in (companion_apps(home) if kind is Kind.ACTIONS else ())
        if has_words(f"{app.action} {app.device} {app.system} {_PHONE_WORDS}", query)
    ]
    if not names and not apps:
        near = suggest(query, descriptions.names)
        raise not_found(kind.removesuffix("s"), query, near, "Send no query to list all.")
    in_full = len(names) <= _MOST_IN_FULL
    shown = names[offset : offset + limit]
    await descriptions.async_load_texts(shown)
    matches = [descriptions.describe(name, in_full=in_full) for name in shown]
    notes = [] if in_full else ["Send one name as query to see what its fields take."]
    if apps:
        notes.append("A command goes in `message`, and its keys in `data`. Apps may lack some.")
    return Services(matches=Page(matches, len(names), offset), companion_apps=apps, notes=notes)


async def _async_matching(descriptions: Descriptions, query: str) -> list[str]:
    """Try the whole name, a domain, words of names, and last the words of descriptions."""
    wanted, names = query.lower(), descriptions.names
    if "." in wanted and wanted in names:
        return [wanted]
    if of_domain := [name for name in names if name.partition(".")[0] == wanted]:
        # A home's own way to do a thing, as to notify, is often a script.
        scripts = [name for name in names if name.startswith("script.") and name not in of_domain]
        return [*[name async for name in paced(scripts) if has_words(name, query)], *of_domain]
    if by_name := [n async for n in paced(names) if has_words(n, query)]:
        return by_name
    await descriptions.async_load_texts(names)
    return [
        name
        async for name in paced(names)
        if has_words(f"{name} {descriptions.prose(name)}", query)
    ]
