"""The `find_references` tool."""

from dataclasses import dataclass, replace
from enum import StrEnum

import voluptuous as vol

from ...automation.ids import is_dotted
from ...base.answers.records import Bare, Code, Flag, JsonOnly, Page, TextOnly, Title
from ...base.coverage import Coverage, Verdict
from ...base.pacing import paced
from ...base.wording import counted, some
from ...features.references.broken import fault_of
from ...features.references.graph import Edge, async_follow, async_impact, used, users
from ...features.references.index import ReferenceIndex, async_reference_index
from ...features.references.mermaid import flowchart
from ...features.references.model import Certainty, Reference, Role
from ...features.references.naming import Node, async_resolve_node, name_of
from ...privacy.view import Home
from ..arguments import Choice, Integer, Text, paging
from ..tool import tool
from .replacement import Replacement, async_replacement

_MOST_NAMED = 3


class Direction(StrEnum):
    """Which way to follow references."""

    USED_BY = "used_by"
    USES = "uses"
    BOTH = "both"


_DIRECTIONS = Choice(
    Direction,
    dict.fromkeys(("in", "incoming", "dependents", "consumers"), Direction.USED_BY)
    | dict.fromkeys(("out", "outgoing", "dependencies"), Direction.USES),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Link:
    """The other end of one reference."""

    item: Bare[str]
    name: Bare[str | None]
    role: Bare[Role]
    place: Bare[str]
    of: str | None
    """Beyond the first step: what this uses, or is used by."""
    via: str | None
    fault: Bare[str | None]
    possible: Flag[bool]
    switched_off: Flag[bool]


@dataclass(frozen=True, slots=True, kw_only=True)
class References:
    """The references to and from one thing."""

    summary: TextOnly[Verdict]
    verdict: JsonOnly[Verdict | None]
    """Set when a use may be missing from `used_by`."""
    item: Title[str]
    name: Bare[str | None]
    status: str | None
    used_by: Page[Link] | None = None
    uses: Page[Link] | None = None
    diagram: Bare[Code | None] = None
    notes: Bare[list[str]]


@tool(
    "Where an entity, device, area, label, action, blueprint or macro is used and in what role, "
    "what breaks if it is renamed or removed, and what an automation or dashboard uses.",
    {
        vol.Required("item", description="Id or name, or e.g. area:kitchen"): Text(),
        vol.Optional("direction", default=Direction.BOTH): _DIRECTIONS,
        vol.Optional("depth", default=1): Integer(1, 5),
        vol.Optional("format", default="text"): Choice(("text", "mermaid")),
        vol.Optional(
            "replace_with", description="New entity id or device: lists the edits"
        ): Text(),
        **paging(60),
    },
    roomy_with=("limit", "replace_with"),
    quotes=("replace_with",),
    shows_only_loaded=True,
    example={"item": "sun.sun"},
)
async def find_references(
    home: Home,
    *,
    item: str,
    direction: Direction,
    depth: int,
    format: str,  # noqa: A002
    limit: int,
    offset: int,
    replace_with: str | None = None,
) -> References | Replacement:
    """Follow the references to and from one thing."""
    is_narrow = depth == 1 and not replace_with
    index = await async_reference_index(home, about=item if is_narrow else None)
    # Only an entity has an entity id for a successor, though its device often has the same name.
    is_entity = replace_with and is_dotted(replace_with) and ":" not in item
    node = await async_resolve_node(
        index, f"entity:{item}" if is_entity else item, widely=not replace_with
    )
    if replace_with:
        return await async_replacement(index, node, replace_with, limit, offset)
    used_by = uses = None
    notes: list[str] = []
    if direction is Direction.USED_BY or (direction is Direction.BOTH and node.thing):
        edges = await async_follow(index, node, users, depth)
        used_by = await _async_links(index, edges, limit, offset, outward=False)
        notes += await _async_inward_notes(index, node, edges)
    if direction is not Direction.USED_BY:
        edges = await async_follow(index, node, used, depth)
        # A light refers to nothing, and needs no empty list to say so.
        if edges or used_by is None:
            uses = await _async_links(index, edges, limit, offset, outward=True)
        notes += _outward_notes(index, node)
    coverage = _coverage(index, node, is_inward=used_by is not None or depth > 1)
    answer = References(
        summary=_summary(coverage, name_of(index, node) or node.item, used_by, uses),
        verdict=coverage.verdict("", "References there are not listed.") or None,
        item=node.item,
        name=name_of(index, node),
        status=_status(index, node),
        notes=notes + index.configuration.notes,
    )
    if format == "mermaid":
        return _drawn(answer, used_by, uses)
    return replace(answer, used_by=used_by, uses=uses)


def _summary(
    coverage: Coverage, name: str, used_by: Page[Link] | None, uses: Page[Link] | None
) -> Verdict:
    told = []
    for verb, page in (("is used by", used_by), ("uses", uses)):
        if page is not None:
            items = list(dict.fromkeys(link.item for link in page.items if link.of is None))
            is_all = len(page.items) == page.total
            none = "nothing" if coverage.is_whole else "nothing that was read"
            ends = some(items, _MOST_NAMED) or none
            told.append(f"{verb} {ends if is_all else f'others in {page.total} places'}")
    sentence = f"{name} {'; it '.join(told)}."
    return coverage.verdict(sentence, f"References there are not listed. {sentence}")


def _coverage(index: ReferenceIndex, node: Node, *, is_inward: bool) -> Coverage:
    """Anything unread may use a thing, but what a definition uses stands only in itself."""
    if is_inward or node.definition is None:
        return index.configuration.coverage
    return index.configuration.coverage.about(node.item, *node.definition.files)


def _status(index: ReferenceIndex, node: Node) -> str | None:
    if node.thing is None:
        return None
    return fault_of(index, Reference(*node.thing, Role.READ, Certainty.CERTAIN, ()))


async def _async_links(
    index: ReferenceIndex, edges: list[Edge], limit: int, offset: int, *, outward: bool
) -> Page[Link]:
    def link(edge: Edge) -> Link:
        reference = edge.use.reference
        return Link(
            item=edge.end.item,
            name=name_of(index, edge.end),
            role=reference.role,
            place=edge.use.where,
            of=edge.start.item if edge.depth > 1 else None,
            via=str(edge.use.via) if edge.use.via else None,
            fault=fault_of(index, reference) if outward else None,
            possible=reference.certainty is Certainty.POSSIBLE,
            switched_off=index.is_inactive(edge.use),
        )

    shown = edges[offset : offset + limit]
    return Page([link(e) async for e in paced(shown)], len(edges), offset)


async def _async_inward_notes(index: ReferenceIndex, node: Node, edges: list[Edge]) -> list[str]:
    if not edges:
        return ["Ids built at run time, and uses outside Home Assistant, cannot be seen."]
    if node.thing is None or _status(index, node) is not None:
        return []
    nearest = [edge for edge in edges if edge.depth == 1]
    notes = await async_impact(index, node.thing, [edge.use for edge in nearest])
    if further := {edge.end.item for edge in edges} - {edge.end.item for edge in nearest}:
        notes.append(f"Depending on those in turn: {len(further)} more.")
    return notes


def _outward_notes(index: ReferenceIndex, node: Node) -> list[str]:
    references = index.references(node.definition) if node.definition else []
    dynamic = sum(one.certainty is Certainty.DYNAMIC for one in references)
    return [f"It has {counted(dynamic, 'reference')} worked out at run time."] if dynamic else []


def _drawn(answer: References, used_by: Page[Link] | None, uses: Page[Link] | None) -> References:
    names, arrows, notes = {answer.item: answer.name}, [], list(answer.notes)
    for page in filter(None, (used_by, uses)):
        for link in page.items:
            names[link.item] = link.name or link.fault
            ends = (link.item, link.of or answer.item)
            caption = f"{link.role} via {link.via}" if link.via else link.role
            user, target = ends if page is used_by else ends[::-1]
            arrows.append((user, target, caption, not (link.possible or link.switched_off)))
        if page.next_offset is not None:
            notes.append(
                f"{len(page.items)} of {page.total} drawn; offset={page.next_offset} gives more."
            )
    return replace(
        answer,
        diagram=Code(flowchart(arrows, names), "mermaid", rest="Send a lower limit."),
        notes=notes,
    )
