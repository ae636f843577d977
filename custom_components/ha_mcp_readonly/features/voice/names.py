"""The names that Assist knows, and why some words are not among them."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import combinations
from string import ascii_letters, digits
from typing import Self

from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import intent

from ...base.pacing import paced
from ...base.wording import listing, some
from ...ha.assist import Named, Vocabulary
from ...ha.exposure import exposure_test
from ...home.entities import async_visible_entities
from ...home.names import async_visible_devices, device_name
from ...home.spelling import fold, squash, suggest
from ...privacy.view import Home

EXPOSE = "Expose it in Settings > Voice assistants > Expose."
_NEAREST = 4
# The loose matcher takes a name of which under a quarter is misspelt.
_MOST_MISSPELT = 1 / 3


class Names:
    """The names that the caller may see. To match a masked one would confirm a guess.

    A sentence is near few of a home's entities, so the rest is looked up only for those.
    """

    def __init__(self, home: Home, unjudged: dict[str, tuple[str, ...]]) -> None:
        self._home, self._unjudged = home, unjudged
        self._is_exposed = exposure_test(home.hass)
        self._areas = [
            Named(area.id, self._shown([area.name, *sorted(area.aliases)]), area.floor_id)
            for area in ar.async_get(home.hass).async_list_areas()
        ]
        self._floors = [
            Named(floor.floor_id, self._shown([floor.name, *sorted(floor.aliases)]))
            for floor in fr.async_get(home.hass).async_list_floors()
        ]

    @classmethod
    async def async_read(cls, home: Home) -> Self:
        """Gather every entity's names, in tuples, which the garbage collector soon ignores."""
        hass, registry = home.hass, er.async_get(home.hass)
        unjudged: dict[str, tuple[str, ...]] = {}
        async for state in paced(hass.states.async_all()):
            if home.can_see(entity_id := state.entity_id):
                entry = registry.async_get(entity_id)
                unjudged[entity_id] = (*intent.async_get_entity_aliases(hass, entry, state=state),)
        return cls(home, unjudged)

    def is_exposed(self, entity_id: str) -> bool:
        """Say whether Assist may act on an entity."""
        return bool(self._is_exposed(entity_id))

    def of(self, entity_id: str) -> list[str] | None:
        """Return an entity's names, or None if it has no state."""
        return self._shown(self._unjudged[entity_id]) if entity_id in self._unjudged else None

    async def async_all(self, *, is_exposed: bool, without: Collection[str] = ()) -> list[str]:
        """Return the names of the exposed entities, or of the others."""
        return [
            name
            async for entity_id in paced(self._unjudged)
            if self.is_exposed(entity_id) is is_exposed and entity_id not in without
            for name in self._shown(self._unjudged[entity_id])
        ]

    async def async_called(self, name: str) -> list[str]:
        """Return the entities that have this name or id, the exposed ones first."""
        wanted = name.strip().casefold()
        found = [
            entity_id
            async for entity_id, names in paced(self._unjudged.items())
            if entity_id == name
            or (wanted in map(str.casefold, names) and is_among(name, self._shown(names)))
        ]
        return sorted(found, key=self.is_exposed, reverse=True)

    async def async_of_domains(self, domains: Collection[str] | None) -> list[str]:
        """Return the entities of some domains, or all."""
        starts = tuple(f"{domain}." for domain in domains) if domains else ""
        return [each async for each in paced(self._unjudged) if each.startswith(starts)]

    async def async_spoken_in(self, sentence: str) -> Vocabulary:
        """Return all that a template could match. Words such as "please" may interrupt a name."""
        said = squash(sentence)
        # Most names are ruled out quicker by a letter that was not said.
        unsaid = frozenset(ascii_letters + digits) - {*said, *said.upper()}

        def is_spoken(name: str) -> bool:
            if not unsaid.isdisjoint(name):
                return False
            rest = iter(said)
            return all(letter in rest for letter in squash(name))

        return await self._async_vocabulary(is_spoken, self._unjudged)

    async def async_like(self, sentence: str) -> Vocabulary:
        """Return all that the loose matcher could take: misspelt, shortened, or with its area."""
        said = fold(sentence)
        letters = Counter(said)

        def is_like(name: str) -> bool:
            folded = fold(name)
            return (
                folded.rpartition(" ")[2] in said
                or (Counter(folded) - letters).total() <= len(folded) * _MOST_MISSPELT
            )

        return await self._async_vocabulary(is_like, filter(self.is_exposed, self._unjudged))

    async def _async_vocabulary(
        self, could_match: Callable[[str], bool], entity_ids: Iterable[str]
    ) -> Vocabulary:
        hass = self._home.hass
        exposed: list[Named] = []
        unexposed: list[Named] = []
        async for entity_id in paced(entity_ids):
            names = self._unjudged[entity_id]
            if any(map(could_match, names)) and (state := hass.states.get(entity_id)):
                entry = er.async_get(hass).async_get(entity_id)
                area_id = er.async_get_effective_area_id(hass, entry) if entry else None
                (exposed if self.is_exposed(entity_id) else unexposed).append(
                    Named(
                        entity_id, self._shown(names), area_id, state.attributes.get("device_class")
                    )
                )
        return Vocabulary(exposed, unexposed, self._areas, self._floors)

    def of_places(self, slot: str) -> list[str]:
        """Return the names of all areas, or of all floors."""
        return [
            name for one in (self._floors if slot == "floor" else self._areas) for name in one.names
        ]

    def _shown(self, names: Iterable[str]) -> list[str]:
        stripped = dict.fromkeys(name.strip() for name in names)
        return [name for name in stripped if name and self._home.redact.text(name) == name]


def is_among(name: str, names: Iterable[str]) -> bool:
    """Compare as Assist does."""
    return name.strip().casefold() in map(str.casefold, names)


def nearest(text: str, known: Sequence[str]) -> list[str]:
    """Return the names that are spelt alike, then those that share most words. Blocks."""
    names = list(dict.fromkeys(known))
    said = set(fold(text).split())
    shared = {name: len(said.intersection(fold(name).split())) for name in names}
    most = max(shared.values(), default=0)
    sharing = sorted((name for name in names if most and shared[name] == most), key=len)
    return list(dict.fromkeys((*suggest(text, names), *sharing)))[:_NEAREST]


def _phrases(sentence: str, text: str) -> set[str]:
    """A template that fits in part may add an article to a name, or take a word off it."""
    words, said = fold(sentence).split(), fold(text)
    cores = {said, said.partition(" ")[2]} - {""}
    runs = (" ".join(words[start:end]) for start, end in combinations(range(len(words) + 1), 2))
    return {squash(run) for run in runs if any(f" {core} " in f" {run} " for core in cores)}


async def async_why_unknown(
    home: Home, sentence: str, text: str, known: Names
) -> tuple[str, str] | None:
    """Explain words that name something in the home, though not to Assist; and what to do."""
    wanted = await asyncio.to_thread(_phrases, sentence, text)
    entities = await async_visible_entities(home)
    meant = await asyncio.to_thread(lambda: [e for e in entities if squash(e.name) in wanted])
    for entity in sorted(meant, key=lambda entity: entity.disabled):
        if (names := known.of(entity.entity_id)) is None:
            state = "disabled" if entity.disabled else "not loaded"
            return (
                f"{entity.entity_id} is called {entity.name}, but is {state}.",
                "Bring it back first.",
            )
        if wanted.isdisjoint(map(squash, names)):
            return (
                f"{entity.entity_id} is called {entity.name}, but Assist knows it "
                + (f"only as {listing(names)}." if names else "by no name."),
                "Switch its default name on in the entity's Voice assistants settings.",
            )
    async for device in paced(await async_visible_devices(home)):
        if squash(name := home.redact.text(device_name(device))) in wanted:
            own = [known.of(e.entity_id) for e in entities if e.device_id == device.id]
            names = [name for one in own if one for name in one[:1]]
            if names and wanted.isdisjoint(map(squash, names)):
                return (
                    f"{name} is a device, and Assist goes by its entities: {some(names, 3)}.",
                    "Say one of those, or give the entity that name as an alias.",
                )
    return None
