"""Finds entities by the words that people say, best match first."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from ..base.pacing import paced
from ..ha.exposure import is_exposed
from ..privacy.view import Home
from .areas import area_words
from .entity_index import EntityIndex, EntityInfo
from .spelling import fold, is_slip, telling_words, without_articles

# What people call the things of a kind. They count only where no name has the word itself.
_KIND_CALLED = {
    word: kind
    for kind, words in {
        "climate": "thermostat heating",
        "cover": "blind blinds shutter shutters curtain curtains",
        "light": "lamp lamps bulb bulbs",
        "sensor": "detector meter",
        "switch": "plug socket outlet relay",
        "todo": "list",
        "tv": "television telly",
        "weather": "forecast",
    }.items()
    for word in words.split()
}
_MOST_WORDS = 12
_SHORTEST_INFIX = 3


class Closeness(IntEnum):
    """How well an entity fits a query; lower is better."""

    WHOLE_NAME = 0
    WHOLE_WORDS = 1
    PART = 2
    MISSPELT = 3


@dataclass(frozen=True, slots=True)
class Hit:
    """An entity that fits a query."""

    entity: EntityInfo
    closeness: Closeness


async def async_search(
    home: Home, index: EntityIndex, query: str, entities: Collection[EntityInfo]
) -> list[Hit]:
    """Return those of `entities` that the caller may see and that fit every word of the query."""
    said = fold(query).split()
    words = telling_words(query)[:_MOST_WORDS]
    if not words:
        return await _ranked(
            home, [entity for entity in entities if query in entity.name], said, words
        )
    areas = area_words(home)
    found: Collection[EntityInfo]
    bare = telling_words(without_articles(query, home.hass.config.language))[:_MOST_WORDS]
    readings = (words, bare or words, [_KIND_CALLED.get(word, word) for word in words])
    for meant in dict.fromkeys(map(tuple, readings)):
        found = entities
        for word in sorted(meant, key=len, reverse=True):
            found = _with_word(found, _forms(word), areas)
        if hits := await _ranked(home, found, said, meant):
            return hits
    found = list(entities)
    known = index.vocabulary.union(*(text.split() for text in areas.values()))
    for word in words:
        spellings = [f" {near} " for near in await _near_words(word, known)]
        found = _with_word(found, [*_forms(word), *spellings], areas)
    return [Hit(hit.entity, Closeness.MISSPELT) for hit in await _ranked(home, found, said, words)]


def _forms(word: str) -> list[str]:
    """Return the texts whose presence counts as this word."""
    if word.isdigit():
        return [f" {word} "]
    if word.isascii() and len(word) < _SHORTEST_INFIX:
        return [f" {word}"]
    if word.endswith("s") and len(word) > _SHORTEST_INFIX:
        singular = f"{word[:-3]}y" if word.endswith("ies") else word[:-1]
        return [word, f" {singular} ", *([f" {word[:-2]} "] if word.endswith("hes") else [])]
    return [word]


def _with_word(
    entities: Iterable[EntityInfo], forms: Sequence[str], areas: dict[str, str]
) -> list[EntityInfo]:
    rooms = {area_id for area_id, text in areas.items() if any(form in text for form in forms)}
    word, *others = forms
    # Words that are run together are looked for from the start of a name, so that the end of
    # one word and the start of the next do not make a match.
    joined = f"|{word}"
    if others:
        found = {entity.entity_id for form in others for entity in entities if form in entity.words}
    else:
        found = set()
    return [
        entity
        for entity in entities
        if word in entity.words
        or joined in entity.whole_names
        or entity.area_id in rooms
        or (found and entity.entity_id in found)
    ]


async def _ranked(
    home: Home, entities: Iterable[EntityInfo], said: Sequence[str], words: Sequence[str]
) -> list[Hit]:
    # `the` and `my` lead up to a name, while the `A` of `Lamp A` is a part of it.
    start = said.index(words[0]) if words and words[0] in said else 0
    whole, bare = f"|{''.join(said)}|", f"|{''.join(said[start:])}|"
    spaced = [f" {word} " for word in words]
    ranked: list[tuple[int, int, bool, bool, int, str, EntityInfo]] = []
    async for entity in paced(entities):
        if not home.can_see(entity.entity_id):
            continue
        missed = sum(word not in entity.words for word in spaced)
        is_whole = whole in entity.whole_names or bare in entity.whole_names
        closeness = 0 if is_whole else 2 if missed else 1
        unexposed = not is_exposed(home.hass, entity.entity_id)
        ranked.append(
            (
                closeness,
                missed,
                entity.secondary,
                unexposed,
                len(entity.name),
                entity.entity_id,
                entity,
            )
        )
    ranked.sort()
    levels = list(Closeness)
    return [Hit(rank[-1], levels[rank[0]]) for rank in ranked]


async def _near_words(word: str, known: Collection[str]) -> list[str]:
    """Return the known words that are one slip of the hand from `word`."""
    return [other async for other in paced(known) if is_slip(word, other)] if word.isalpha() else []
