"""Who uses what: the dependency graph, and what each dashboard shows."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass
from itertools import groupby, starmap
from operator import itemgetter

from ...base.answers.records import Bare, Flag
from ...base.pacing import paced, slices
from ...config.configuration import async_configuration
from ...config.dashboards import async_resources
from ...config.definition import Definition, DefinitionKind
from ...config.lookup import visible
from ...features.references.broken import Impact, async_broken
from ...features.references.index import Thing, async_reference_index
from ...features.references.listings import async_dashboard_rows
from ...features.references.model import Certainty, Kind, Reference
from ...privacy.view import Home
from ..request import Request
from ..section import Method, Part, Section, whole

# A blueprint's references count where it is used, and dashboards have their own section.
_USERS = tuple(set(DefinitionKind) - {DefinitionKind.BLUEPRINT, DefinitionKind.DASHBOARD})


@dataclass(frozen=True, slots=True)
class _Used:
    thing: Bare[str]
    users: Bare[dict[str, str]]


@dataclass(frozen=True, slots=True, kw_only=True)
class _Missing:
    thing: Bare[str]
    reason: Bare[str]
    only_where_switched_off: Flag[bool]
    used_at: list[str]


@dataclass(frozen=True, slots=True)
class _Shown:
    dashboard: Bare[str]
    shows: list[str]


async def async_references(
    home: Home, *kinds: DefinitionKind
) -> AsyncIterator[tuple[Definition, list[tuple[str, Reference]]]]:
    """Yield each definition with its certain references, and the name to show for each."""
    index = await async_reference_index(home)

    def name(reference: Reference) -> str:
        kind, target = reference.kind, reference.target
        if reference.certainty is not Certainty.CERTAIN:
            return ""
        if kind is Kind.ACTION and not target.startswith("script."):
            return ""
        known = index.registries.entity_id(target) if kind is Kind.ENTITY else None
        return reference.secret or known or str(Thing(kind, target))

    definitions = sorted(visible(home, index.configuration, *kinds), key=lambda one: one.item)
    async for definition in paced(definitions):
        found = paced(index.each_reference(definition))
        yield definition, [(shown, one) async for one in found if (shown := name(one))]


async def _graph(home: Home, _request: Request) -> AsyncIterator[object]:
    yield (await async_configuration(home)).coverage
    uses: dict[tuple[str, str, str], None] = {}
    async for definition, references in async_references(home, *_USERS):
        for target, reference in references:
            uses[target, reference.role.value, definition.item] = None
    by_thing = groupby(sorted(uses, key=itemgetter(0)), itemgetter(0))
    async for batch in slices(starmap(_used, by_thing)):
        yield list(batch)


def _used(thing: str, uses: Iterable[tuple[str, str, str]]) -> _Used:
    users: defaultdict[str, list[str]] = defaultdict(list)
    for _, role, item in uses:
        users[role].append(item)
    return _Used(thing, {role: " ".join(items) for role, items in users.items()})


async def _broken(home: Home, _request: Request) -> AsyncIterator[object]:
    broken = await async_broken(index := await async_reference_index(home))
    yield index.configuration.coverage
    async for batch in slices(broken.missing, 20):
        yield [
            _Missing(
                thing=str(missing.thing),
                reason=missing.reason,
                only_where_switched_off=missing.impact is Impact.INACTIVE,
                used_at=[f"{use.definition.item} ({use.where})" for use in missing.uses],
            )
            for missing in batch
            if missing.impact is not Impact.POSSIBLE
        ]


async def _shown(home: Home, _request: Request) -> AsyncIterator[object]:
    async for dashboard, references in async_references(home, DefinitionKind.DASHBOARD):
        if references:
            yield [_Shown(dashboard.item, list(dict.fromkeys(name for name, _ in references)))]


SECTIONS = (
    Section(
        "entity_dependency_graph",
        "Dependencies",
        (
            Part("references", Method.CONFIG, _graph, "Each thing, then who uses it in which role"),
            Part("broken references", Method.CONFIG, _broken, "Broken references"),
        ),
    ),
    Section(
        "dashboards",
        "Dashboards",
        (
            Part("dashboards", Method.CONFIG, whole(async_dashboard_rows), needs="lovelace"),
            Part("cards", Method.CONFIG, _shown, "What each shows", needs="lovelace"),
            Part("resources", Method.CONFIG, whole(async_resources), "Resources", needs="lovelace"),
        ),
    ),
)
