"""The references of one part of the configuration, filed by what they name.

They are many and last long, so they are kept as plain tuples of texts and numbers, which the
garbage collector stops tracking. A record is made of one only when it is asked for.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from sys import intern
from typing import Any

from ...automation.jinja import facts_of
from ...base.tree import Place, format_path
from ...config.configuration import ConfigPart, Configuration
from ...config.definition import Definition, DefinitionKind
from .model import REGISTERED, Certainty, Kind, Reference, Role, Thing
from .of_definitions import references_of

type _Row = tuple[Any, ...]

# Calling an enum takes ten times as long.
_KINDS = {one.value: one for one in Kind}
_ROLES = {one.value: one for one in Role}
_CERTAINTIES = {one.value: one for one in Certainty}
_NOTHING: frozenset[tuple[Kind, str]] = frozenset()


@dataclass(frozen=True, slots=True)
class Use:
    """A reference, with the definition that it stands in."""

    definition: Definition
    reference: Reference
    via: Thing | None = None
    """The device, area, floor, label or group through which it reaches an entity."""

    @property
    def where(self) -> str:
        """`file:line`, or the path within something that was made in the UI."""
        place, path = self.reference.place, format_path(self.reference.path)
        if place and place.line:
            return str(place)
        return f"{self.definition.place} {path}" if self.definition.place else path


class PartIndex:
    """The references of definitions that change together."""

    def __init__(
        self, part: ConfigPart, configuration: Configuration, old: PartIndex | None
    ) -> None:
        self.part = part
        self.by_name: list[Use] = []
        self.unchecked: list[Use] = []
        self.created: set[str] = set()
        self.targeting: set[tuple[Role, str]] = set()
        """The actions, triggers and conditions that target a device, area, floor or label."""
        self.exports: dict[str | None, frozenset[str] | None] = {}
        self.rows: dict[Definition, tuple[_Row, ...]] = {}
        filed: defaultdict[tuple[str, str], list[tuple[int, _Row]]] = defaultdict(list)
        for number, definition in enumerate(part.definitions):
            if (rows := old.rows.get(definition) if old else None) is None:
                blueprint = configuration.get(f"blueprint:{definition.kind}/{definition.blueprint}")
                rows = tuple(map(_packed, references_of(definition, blueprint)))
            self.rows[definition] = rows
            for row in rows:
                if (reference := _unpacked(row)).certainty is Certainty.DYNAMIC:
                    self.unchecked.append(Use(definition, reference))
                elif reference.by_name:
                    self.by_name.append(Use(definition, reference))
                else:
                    filed[row[:2]].append((number, row))
                    self._note(reference)
            if definition.kind is DefinitionKind.MACRO:
                facts = facts_of(definition.written)
                self.exports[definition.id] = facts.exported if facts.parses else None
        self._filed = {thing: tuple(uses) for thing, uses in filed.items()}

    def _note(self, reference: Reference) -> None:
        if reference.role is Role.CREATED:
            self.created.add(reference.target)
        if reference.kind in REGISTERED and reference.reach not in (None, "*"):
            self.targeting.add((reference.role, str(reference.reach)))

    def references(self, definition: Definition) -> Iterator[Reference]:
        """Yield what a definition refers to, if it is of this part."""
        return map(_unpacked, self.rows.get(definition, ()))

    def things(self) -> Iterator[tuple[Kind, str]]:
        """Yield each thing that is named by its id."""
        return ((_KINDS[kind], target) for kind, target in self._filed)

    def uses(self, thing: tuple[Kind, str]) -> Iterator[Use]:
        """Yield the references that name a thing by this id."""
        for number, row in self._filed.get(thing, ()):
            yield Use(self.part.definitions[number], _unpacked(row))


def _plain[T](value: T) -> T | str:
    """Enums, and the texts of a YAML tree, are tracked. Equal texts become one."""
    return intern(str(value)) if isinstance(value, str) else value


def _packed(one: Reference) -> _Row:
    file, line = (one.place.file, one.place.line) if one.place else (None, None)
    return (
        *map(_plain, (one.kind, one.target, one.role, one.certainty, file, one.reach, one.secret)),
        *(line, one.switched_off, one.by_name),
        tuple(map(_plain, one.path)),
        tuple((_plain(kind), target) for kind, target in one.excluded),
    )


def _unpacked(row: _Row) -> Reference:
    kind, target, role, certainty, file, reach, secret, line, is_off, by_name, path, excluded = row
    return Reference(
        *(_KINDS[kind], target, _ROLES[role], _CERTAINTIES[certainty], path),
        *(None if file is None else Place(file, line), is_off, by_name, reach, secret),
        frozenset((_KINDS[kind], key) for kind, key in excluded) if excluded else _NOTHING,
    )
