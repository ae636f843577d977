"""Which references point at nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from ...base.pacing import paced
from ...config.lookup import is_visible
from .index import ReferenceIndex, Thing, Use
from .model import Certainty, Kind, Reference, Role

MISSING = "missing"


class Impact(IntEnum):
    """How much a broken reference matters, worst first."""

    LIVE = 0
    INACTIVE = 1
    """Only in steps, automations or helpers that are switched off."""
    POSSIBLE = 2


@dataclass(frozen=True, slots=True)
class MissingThing:
    """A thing that is not there, with the uses that are of one impact."""

    thing: Thing
    """If it came from a secret, its id is the tag, such as `!secret door`."""
    reason: str
    impact: Impact
    uses: Sequence[Use]


@dataclass(frozen=True, slots=True)
class Broken:
    """What is missing, worst and most used first, and how much could not be checked."""

    missing: list[MissingThing]
    unchecked: int

    def of(self, impact: Impact) -> list[MissingThing]:
        """Return what is missing at one impact."""
        return [one for one in self.missing if one.impact is impact]


def fault_of(index: ReferenceIndex, reference: Reference) -> str | None:
    """Say why a reference cannot work, such as `missing` or `disabled`, or None if it can."""
    kind, target, registries = reference.kind, reference.target, index.registries
    if reference.certainty is Certainty.DYNAMIC or reference.role is Role.CREATED:
        return None
    if kind is Kind.ENTITY:
        return _entity_fault(index, reference)
    if kind is Kind.ACTION:
        if registries.has_action(target):
            return None
        return _script_fault(index, target) if target.startswith("script.") else MISSING
    if kind is Kind.BLUEPRINT:
        blueprint = index.configuration.get(f"blueprint:{target}")
        return MISSING if blueprint is None else "unreadable" if blueprint.error else None
    if kind is Kind.MACRO:
        return _macro_fault(index, target)
    return None if registries.find(kind, target, by_name=reference.by_name) else MISSING


def _entity_fault(index: ReferenceIndex, reference: Reference) -> str | None:
    fault = index.registries.entity_fault(reference.target)
    if fault is None or any(reference.target in part.created for part in index.parts):
        return None
    if reference.certainty is Certainty.POSSIBLE and (
        index.registries.has_action(reference.target) or not index.is_plausible(reference)
    ):
        return None
    # Leaving a disabled entity out of something is no mistake.
    return None if fault != MISSING and reference.role is Role.LISTED else fault


def _script_fault(index: ReferenceIndex, action: str) -> str:
    script = index.configuration.get(action)
    fallback = "failed to load" if script and script.error else MISSING
    return index.registries.entity_fault(action) or fallback


def _macro_fault(index: ReferenceIndex, target: str) -> str | None:
    file, _, name = target.partition("#")
    exports = next((part.exports for part in index.parts if file in part.exports), None)
    if exports is None:
        return None if name else MISSING  # The file is reported, not each name in it.
    if (names := exports[file]) is None:
        return None if name else "unreadable"
    return MISSING if name and name not in names else None


async def async_broken(
    index: ReferenceIndex, only: Callable[[Use], bool] = lambda _use: True
) -> Broken:
    """Check every reference, or those that `only` accepts."""

    def counts(use: Use) -> bool:
        return only(use) and is_visible(index.home, use.definition)

    suspects = [
        use
        for part in index.parts
        async for thing in paced(part.things())
        if not _is_sound(index, *thing)
        for use in part.uses(thing)
    ]
    suspects += [use for part in index.parts for use in part.by_name]
    found: dict[tuple[Thing, str, Impact], list[Use]] = defaultdict(list)
    async for use in paced(suspects):
        if (
            (fault := fault_of(index, use.reference))
            and counts(use)
            and not index.is_hidden(use.reference)
        ):
            found[_thing(index, use.reference), fault, _impact(index, use)].append(use)
    dynamic = [use for part in index.parts for use in part.unchecked]
    unchecked = sum([counts(use) async for use in paced(dynamic)])
    return Broken(_ranked(MissingThing(*key, uses) for key, uses in found.items()), unchecked)


def _is_sound(index: ReferenceIndex, kind: Kind, target: str) -> bool:
    """Clear all uses of one thing with one look-up: nearly everything is there."""
    if kind is Kind.ENTITY:
        return index.registries.entity_fault(target) is None
    return fault_of(index, Reference(kind, target, Role.READ, Certainty.CERTAIN, ())) is None


def _thing(index: ReferenceIndex, reference: Reference) -> Thing:
    """A script that is gone is one finding, whether it is called or targeted."""
    kind, target = reference.kind, reference.target
    if (
        kind is Kind.ACTION
        and target.startswith("script.")
        and index.registries.entity_fault(target)
    ):
        kind = Kind.ENTITY
    return Thing(kind, reference.secret or target)


def _impact(index: ReferenceIndex, use: Use) -> Impact:
    starts = (name[:-1] for part in index.parts for name in part.created if name.endswith("*"))
    may_be_created = use.reference.target.startswith(tuple(starts))
    if use.reference.certainty is Certainty.POSSIBLE or may_be_created:
        return Impact.POSSIBLE
    return Impact.INACTIVE if index.is_inactive(use) else Impact.LIVE


def _ranked(missing: Iterable[MissingThing]) -> list[MissingThing]:
    return sorted(missing, key=lambda one: (one.impact, -len(one.uses), one.thing))
