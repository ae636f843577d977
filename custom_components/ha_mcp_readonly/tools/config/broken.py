"""The `find_broken_references` tool."""

from collections.abc import Callable
from dataclasses import dataclass

import voluptuous as vol

from ...base.answers.records import Bare, Group, Page, Suffix
from ...base.coverage import Verdict
from ...base.wording import counted, some
from ...config.configuration import Configuration
from ...config.definition import DefinitionKind
from ...config.lookup import async_resolve_definition
from ...features.references.broken import Broken, Impact, MissingThing, async_broken
from ...features.references.index import Use, async_reference_index
from ...features.references.model import Role
from ...features.references.suggestions import async_suggestions
from ...privacy.view import Home
from ..arguments import Boolean, Text, paging, stem
from ..tool import tool

_USES_SHOWN = 5
_HEADINGS = {
    Impact.LIVE: "Broken",
    Impact.INACTIVE: "In steps or automations that are switched off",
    Impact.POSSIBLE: "Possible: may be mere text, optional or harmless",
}


@dataclass(frozen=True, slots=True)
class Mention:
    """Where a missing thing is named."""

    item: Bare[str]
    role: Bare[Role]
    place: Bare[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class MissingRow:
    """One missing thing."""

    severity: Group[str]
    id: Bare[str]
    kind: Bare[str]
    reason: Suffix[str]
    maybe_now: str | None
    """An existing name that is close to it: a guess."""
    uses: Bare[Page[Mention]]


@dataclass(frozen=True, slots=True)
class BrokenReferences:
    """The missing things, worst first."""

    verdict: Bare[Verdict]
    missing: Bare[Page[MissingRow]]
    notes: Bare[list[str]]


@tool(
    "Find references to entities, actions, devices, areas, floors, labels, blueprints or macros "
    "that no longer exist, with file and line and a likely new name.",
    {
        vol.Optional(
            "source", description="A kind (e.g. dashboards), item or file. Default all"
        ): Text(),
        vol.Optional("include_possible", default=False): Boolean(),
        **paging(40),
    },
)
async def find_broken_references(
    home: Home, *, include_possible: bool, limit: int, offset: int, source: str = "all"
) -> BrokenReferences:
    """List what the configuration names but the home lacks."""
    index = await async_reference_index(home)
    broken = await async_broken(index, await _async_filter(home, index.configuration, source))
    listed = [m for m in broken.missing if include_possible or m.impact is not Impact.POSSIBLE]
    shown = listed[offset : offset + limit]
    near = await async_suggestions(index, (one.thing for one in shown if one.reason != "disabled"))
    rows = [_row(one, near.get(one.thing)) for one in shown]
    notes = _notes(broken, include_possible) + index.configuration.notes
    live = [one.thing.id for one in listed if one.impact is Impact.LIVE]
    found = f"{counted(len(live), 'broken reference')}: {some(live)}." if live else ""
    none = "Nothing that is switched on is surely broken." if listed else "No broken references."
    in_part = f"References there are not checked. {found}"
    verdict = index.configuration.coverage.verdict(found or none, in_part)
    return BrokenReferences(verdict, Page(rows, len(listed), offset), notes)


async def _async_filter(
    home: Home, configuration: Configuration, source: str
) -> Callable[[Use], bool]:
    if source.lower() == "all":
        return lambda _use: True
    if kind := next((kind for kind in DefinitionKind if stem(kind) == stem(source)), None):
        return lambda use: use.definition.kind is kind
    path = source.strip("/")
    if any(file == path or file.startswith(f"{path}/") for file in configuration.files):
        return lambda use: any(
            place and f"{place.file}/".startswith(f"{path}/")
            for place in (use.definition.place, use.reference.place)
        )
    definition = await async_resolve_definition(home, source)
    return lambda use: use.definition.item == definition.item


def _row(missing: MissingThing, near: str | None) -> MissingRow:
    mentions = dict.fromkeys(
        Mention(use.definition.item, use.reference.role, use.where) for use in missing.uses
    )
    return MissingRow(
        severity=_HEADINGS[missing.impact],
        id=missing.thing.id,
        kind=missing.thing.kind,
        reason=missing.reason,
        maybe_now=near,
        uses=Page.first(list(mentions), _USES_SHOWN, "find_references lists all."),
    )


def _notes(broken: Broken, include_possible: bool) -> list[str]:
    notes = []
    if not include_possible and (possible := broken.of(Impact.POSSIBLE)):
        notes.append(f"{len(possible)} more may be missing; include_possible=true lists them.")
    if broken.unchecked:
        notes.append(
            f"Not checked: {counted(broken.unchecked, 'reference')} worked out at run time."
        )
    return [*notes, "AppDaemon, pyscript and Node-RED are not covered."]
