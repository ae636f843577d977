"""The index of references: who uses a thing, and what a definition uses."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace

from homeassistant.helpers.entity_registry import RegistryEntry

from ...automation.ids import ENTITY_DOMAINS
from ...base.runtime import Runtime
from ...base.tree import as_mapping
from ...config.configuration import Configuration, async_configuration
from ...config.definition import Definition, DefinitionKind
from ...config.lookup import is_visible
from ...config.registries import Registries
from ...home.targets import TargetRule, async_description
from ...privacy.view import Home
from .filing import PartIndex, Use
from .model import REGISTERED, Certainty, Kind, Reference, Role, Thing

__all__ = ["ReferenceIndex", "Thing", "Use", "async_reference_index"]


class _Cache:
    def __init__(self, runtime: Runtime) -> None:
        self._hass = runtime.hass
        self.rules: dict[tuple[Role, str], TargetRule] = {}
        self.configuration: Configuration | None = None
        self.parts: list[PartIndex] = []
        self._turn = asyncio.Lock()

    async def async_parts(self, configuration: Configuration) -> list[PartIndex]:
        async with self._turn:
            if configuration is not self.configuration:
                self.parts = await asyncio.to_thread(self._renewed, configuration)
                self.configuration = configuration
            await self._async_learn_rules()
            return self.parts

    async def _async_learn_rules(self) -> None:
        """One that has no description yet is asked for again: its integration may still load."""
        for role, name in {one for part in self.parts for one in part.targeting} - {*self.rules}:
            if "target" in (described := await async_description(self._hass, role, name)):
                accepted = as_mapping(described["target"])
                self.rules[role, name] = TargetRule(self._hass, name, accepted, role is Role.ACTION)

    def _renewed(self, configuration: Configuration) -> list[PartIndex]:
        before: Sequence[PartIndex | None] = self.parts or [None] * len(configuration.parts)
        return [
            old if old and old.part is part else PartIndex(part, configuration, old)
            for part, old in zip(configuration.parts, before, strict=True)
        ]


class ReferenceIndex:
    """The index as one caller may see it, for the length of one call."""

    def __init__(self, home: Home, configuration: Configuration, parts: list[PartIndex]) -> None:
        self.home = home
        self.configuration = configuration
        self.parts = parts
        self.registries = Registries(home)
        self._named: dict[Thing, list[Use]] | None = None
        self._rules = home.runtime.shared(_Cache).rules
        self.has_hidden = False

    def with_hidden(self) -> ReferenceIndex:
        """Return the whole index, to rule out a claim that nothing is there. Never to show."""
        whole = copy(self)
        whole.has_hidden = True
        return whole

    def references(self, definition: Definition) -> list[Reference]:
        """Return what a definition refers to, less text that only looks like an id."""
        return list(self.each_reference(definition))

    def each_reference(self, definition: Definition) -> Iterator[Reference]:
        """Yield the same one by one, so that the thousands of a dashboard can be paced."""
        for part in self.parts:
            for one in part.references(definition):
                if self.is_plausible(one) and (self.has_hidden or not self.is_hidden(one)):
                    yield one

    def is_plausible(self, reference: Reference) -> bool:
        """Tell a possible id from a host name or the like, by whether its domain means anything."""
        if reference.certainty is not Certainty.POSSIBLE or reference.kind is not Kind.ENTITY:
            return True
        domain = reference.target.partition(".")[0]
        return (
            domain in ENTITY_DOMAINS
            or self.registries.entity_id(reference.target) is not None
            or self.registries.has_action(reference.target)
            or bool(self.registries.actions(domain))
        )

    def is_hidden(self, reference: Reference) -> bool:
        """Whether a reference names something that is out of the caller's sight."""
        return not self.home.scope.is_everything and self.is_hidden_thing(
            Thing(reference.kind, reference.target)
        )

    def is_hidden_thing(self, thing: Thing) -> bool:
        """Whether a thing exists and is out of the caller's sight."""
        if self.home.scope.is_everything:
            return False
        if thing.kind is Kind.DEVICE:
            return self.registries.hides_device(thing.id)
        entity_id = self.registries.script_entity(thing.id) or self.registries.entity_id(thing.id)
        return entity_id is not None and not self.home.can_see(entity_id)

    def is_inactive(self, use: Use) -> bool:
        """Whether a use stands in a step, an automation or a helper that is switched off."""
        definition = use.definition
        is_off = definition.kind is DefinitionKind.AUTOMATION and any(
            map(self.registries.is_off, definition.entity_ids)
        )
        return use.reference.switched_off or definition.disabled or is_off

    def uses(self, thing: Thing) -> list[Use]:
        """Return the references that name a thing, under any of its ids."""
        found = [use for name in self._names_of(thing) for use in self._filed(name)]
        exists = (
            self.registries.find(*thing)
            if thing.kind in REGISTERED
            else self.registries.entity_id(thing.id)
        )
        if not exists:
            # Otherwise asking would confirm a guess at a secret.
            found = [use for use in found if use.reference.secret is None]
        return [use for use in found if self.has_hidden or is_visible(self.home, use.definition)]

    def indirect_uses(self, entity_id: str) -> list[Use]:
        """Return the uses of whatever holds an entity: its device, area, floor, labels, groups."""
        groups = {entity_id}
        found = list(self._through_groups(entity_id, groups))
        holders = {Thing(Kind.ENTITY, one) for one in groups}
        if entry := self.registries.entry(entity_id):
            holders.add(Thing(Kind.ENTITY, entry.id))
            for kind, key in dict.fromkeys(self.registries.containers(entry)):
                holders.add(holder := Thing(Kind(kind), key))
                found += [
                    replace(use, via=holder)
                    for use in self.uses(holder)
                    if self._reaches(use.reference, holder, entry)
                ]
        return [use for use in found if use.reference.excluded.isdisjoint(holders)]

    def entity_uses(self, entity_id: str) -> list[Use]:
        """Return an entity's direct uses, then its indirect ones."""
        return self.uses(Thing(Kind.ENTITY, entity_id)) + self.indirect_uses(entity_id)

    def _names_of(self, thing: Thing) -> Iterator[Thing]:
        yield thing
        if thing.kind is Kind.ACTION:
            yield Thing(Kind.ENTITY, thing.id)  # A name held as data is filed as an entity.
        elif thing.kind is Kind.ENTITY:
            if entry := self.registries.entry(thing.id):
                yield Thing(Kind.ENTITY, entry.id)
            if thing.id.startswith("script."):
                # A script's action keeps its key when its entity is renamed.
                yield Thing(Kind.ACTION, f"script.{entry.unique_id}" if entry else thing.id)

    def _filed(self, thing: Thing) -> list[Use]:
        found = [use for part in self.parts for use in part.uses(thing)]
        if thing.kind in (Kind.AREA, Kind.FLOOR, Kind.LABEL):
            found += self._by_name().get(thing, ())
        return found

    def _by_name(self) -> dict[Thing, list[Use]]:
        if self._named is None:
            self._named = defaultdict(list)
            for use in (use for part in self.parts for use in part.by_name):
                kind, target = use.reference.kind, use.reference.target
                named = self.registries.find(kind, target, by_name=True)
                self._named[Thing(kind, named.id if named else target)].append(use)
        return self._named

    def _through_groups(self, entity_id: str, seen: set[str]) -> Iterator[Use]:
        for membership in self.uses(Thing(Kind.ENTITY, entity_id)):
            group = membership.definition
            is_group = membership.reference.role is Role.MEMBER and group.domain != "person"
            if is_group and group.entity_id and group.entity_id not in seen:
                seen.add(group.entity_id)
                holder = Thing(Kind.ENTITY, group.entity_id)
                yield from (replace(use, via=holder) for use in self.uses(holder))
                yield from self._through_groups(group.entity_id, seen)

    def _reaches(self, reference: Reference, holder: Thing, entry: RegistryEntry) -> bool:
        """Whether a target that names one of an entity's holders takes the entity in."""
        if (name := reference.reach) is None or name == "*":
            return name is not None
        hass = self.home.hass
        if (rule := self._rules.get((reference.role, name))) is None:
            # With nothing declared, only the name tells whose entities it is for.
            if name.partition(".")[0] not in (entry.domain, entry.platform, "homeassistant"):
                return False
            rule = TargetRule(hass, name, {}, reference.role is Role.ACTION)
        # Home Assistant can only list all that a holder has, which for a floor is half the home.
        is_labelled = holder.kind is Kind.LABEL and holder.id in entry.labels
        if entry.hidden_by or (entry.entity_category and rule.is_primary_only and not is_labelled):
            return False
        return (state := hass.states.get(entry.entity_id)) is not None and rule.fits(state)


async def async_reference_index(home: Home, about: str | None = None) -> ReferenceIndex:
    """Return the index, true as of now. Only what has changed since the last call is read again.

    `about` promises that only this entity's own uses will be asked for, which spares the files
    that do not mention it from being checked for edits that have not been reloaded yet.
    """
    cache, only = home.runtime.shared(_Cache), None
    if about and cache.configuration and Registries(home).entity_id(about) == about:
        uses = ReferenceIndex(home, cache.configuration, cache.parts).entity_uses(about)
        definitions = {cache.configuration.get(about), *(use.definition for use in uses)}
        only = {file for definition in definitions if definition for file in definition.files}
    configuration = await async_configuration(home, only)
    return ReferenceIndex(home, configuration, await cache.async_parts(configuration))
