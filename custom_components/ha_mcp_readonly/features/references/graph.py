"""Follows references from one point, in either direction, and says what its loss would do."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from ...automation.ids import is_registry_id
from ...automation.steps import Section, top_steps
from ...base.pacing import paced
from ...base.tree import as_mapping
from ...base.wording import counted, some
from ...config.definition import Definition, DefinitionKind
from .index import ReferenceIndex, Thing, Use
from .model import REGISTERED, Certainty, Kind, Reference, Role
from .naming import Node, node_of_definition, node_of_thing


@dataclass(frozen=True, slots=True)
class Edge:
    """A use, as the step from a node that was reached before to the node at its other end."""

    start: Node
    end: Node
    use: Use
    depth: int


type _Neighbours = Callable[[ReferenceIndex, Node], Iterator[tuple[Node, Use]]]


def users(index: ReferenceIndex, node: Node) -> Iterator[tuple[Node, Use]]:
    """Yield what uses a node. A device is also used through each of its entities."""
    if (thing := node.thing) is None:
        return
    uses = index.entity_uses(thing.id) if thing.kind is Kind.ENTITY else index.uses(thing)
    if thing.kind is Kind.DEVICE:
        for entity_id in filter(index.home.can_see, index.registries.device_entities(thing.id)):
            entity = Thing(Kind.ENTITY, entity_id)
            uses += [replace(use, via=entity) for use in index.uses(entity)]
    yield from ((node_of_definition(use.definition), use) for use in uses)


def used(index: ReferenceIndex, node: Node) -> Iterator[tuple[Node, Use]]:
    """Yield what a node's definition uses."""
    if (definition := node.definition) is None:
        return
    for reference in index.each_reference(definition):
        if reference.certainty is not Certainty.DYNAMIC:
            yield node_of_thing(index, target_of(index, reference)), Use(definition, reference)


def target_of(index: ReferenceIndex, reference: Reference) -> Thing:
    """Return what a reference means, under the id by which the user knows it."""
    kind, target, registries = reference.kind, reference.target, index.registries
    if kind is Kind.ENTITY and (entity_id := registries.entity_id(target)):
        return Thing(kind, entity_id)
    if kind in REGISTERED and (named := registries.find(kind, target, by_name=reference.by_name)):
        return Thing(kind, named.id)
    if kind is Kind.ACTION and (script := registries.script_entity(target)):
        return Thing(Kind.ENTITY, script)
    return Thing(kind, reference.secret or target)


async def async_follow(
    index: ReferenceIndex, start: Node, neighbours: _Neighbours, depth: int
) -> list[Edge]:
    """Return the edges within `depth` steps, nearest first. Each node is left only once."""
    edges: dict[object, Edge] = {}
    seen, frontier = {start.item}, [start]
    for level in range(1, depth + 1):
        reached: list[Node] = []
        async for node in paced(frontier):
            async for end, use in paced(neighbours(index, node)):
                key = (node.item, end.item, use.reference.role, use.where, use.via)
                edges.setdefault(key, Edge(node, end, use, level))
                if end.item not in seen:
                    seen.add(end.item)
                    reached.append(end)
        frontier = reached
    return list(edges.values())


async def async_users_of(
    index: ReferenceIndex, entity_ids: Collection[str], kinds: Collection[DefinitionKind]
) -> set[str]:
    """Return each item that uses the entities, also through their area, device or label."""
    return {
        use.definition.item
        async for entity_id in paced(entity_ids)
        for use in index.entity_uses(entity_id)
        if use.definition.kind in kinds
    }


async def async_impact(index: ReferenceIndex, thing: Thing, uses: Sequence[Use]) -> list[str]:
    """Say what removing or renaming a thing would do to the definitions that use it."""
    certain = [use for use in uses if use.reference.certainty is Certainty.CERTAIN]
    direct = [use for use in certain if use.via is None or thing.kind is Kind.DEVICE]
    naming = {use.definition for use in direct}
    notes = [_breakage(thing, direct)] if direct else []
    lost = {use.reference for use in direct}
    triggered = {use.definition for use in direct if use.reference.role is Role.TRIGGER}
    dead = [one.item async for one in paced(triggered) if _loses_all_triggers(index, one, lost)]
    if dead:
        notes.append(f"Left with no trigger: {some(sorted(dead))}.")
    if indirect := {use.definition for use in certain} - naming:
        notes.append(f"Only indirect (via), so needing no edit: {_tally(indirect)}.")
    return notes


def _breakage(thing: Thing, uses: Sequence[Use]) -> str:
    naming = {use.definition for use in uses}
    if thing.kind is not Kind.ENTITY:
        return f"Removing it affects {_tally(naming)}."
    # A registry id, and the action of a script, both outlast a new entity id.
    by_id = {
        use.definition
        for use in uses
        if use.reference.kind is Kind.ENTITY and not is_registry_id(use.reference.target)
    }
    if by_id == naming:
        return f"Removing it, or changing its entity id, affects {_tally(naming)}."
    renaming = _tally(by_id) or "none of them"
    return f"Removing it affects {_tally(naming)}; changing its entity id, {renaming}."


def _tally(definitions: set[Definition]) -> str:
    kinds = [one.kind for one in definitions]
    nouns = {DefinitionKind.TEMPLATE: "template entity", DefinitionKind.ENERGY: "energy setting"}
    return ", ".join(
        counted(kinds.count(kind), nouns.get(kind, kind))
        for kind in DefinitionKind
        if kind in kinds
    )


def _loses_all_triggers(
    index: ReferenceIndex, definition: Definition, lost: set[Reference]
) -> bool:
    if definition.kind is not DefinitionKind.AUTOMATION:
        return False
    references = index.with_hidden().references(definition)
    config = as_mapping(definition.expanded or definition.written)
    for step in top_steps(config, Section.TRIGGER):
        inside = {one for one in references if one.path[: len(step.path)] == step.path}
        watched = {one for one in inside if one.kind is not Kind.DEVICE} or inside
        if not step.switched_off and not (watched and watched <= lost):
            return False
    return True
