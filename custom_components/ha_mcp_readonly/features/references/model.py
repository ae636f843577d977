"""What a reference is."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from ...automation.ids import Certainty, Kind
from ...base.tree import KeyPath, Place

__all__ = ["REGISTERED", "Certainty", "Kind", "Reference", "Role", "Thing"]


REGISTERED = (Kind.AREA, Kind.FLOOR, Kind.LABEL, Kind.DEVICE)


class Thing(NamedTuple):
    """Something that can be referred to. It need not exist."""

    kind: Kind
    id: str

    def __str__(self) -> str:
        return self.id if self.kind in (Kind.ENTITY, Kind.ACTION) else f"{self.kind}:{self.id}"


class Role(StrEnum):
    """What the configuration does with the thing."""

    TRIGGER = "trigger"
    CONDITION = "condition"
    ACTION = "action"
    READ = "read"
    SHOWN = "shown"
    MEMBER = "member"
    LISTED = "listed"
    """Named in a filter, an exclusion or a customisation."""
    CREATED = "created"
    """Made at run time, as by `scene.create`."""


@dataclass(frozen=True, slots=True)
class Reference:
    """One mention of a thing in a configuration tree."""

    kind: Kind
    target: str
    role: Role
    certainty: Certainty
    path: KeyPath
    place: Place | None = None
    switched_off: bool = False
    """It stands in or under a step with `enabled: false`."""
    by_name: bool = False
    """An area, floor or label that may be given by its name instead of its id."""
    reach: str | None = None
    """For a target: the action, trigger or condition that acts on its entities, or `*` for any."""
    secret: str | None = None
    """The tag, such as `!secret door`, that the target came from. Show this, not the target."""
    excluded: frozenset[tuple[Kind, str]] = frozenset()
    """For a target: what its `exclude` block leaves out."""
