"""Tests entities' states against what people ask for: `on`, `Open`, `away`, `an` or `<20`."""

import operator
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT, Platform
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import translation

from ...base.answers.fit import clip
from ...base.errors import BadArgumentError
from ...base.numbers import finite_number
from ...base.pacing import paced
from ...base.units import converter_for, unit_called
from ...base.wording import some
from ...home.entities import DISABLED, NOT_LOADED, entity_info, state_text
from ...home.entity_index import EntityInfo
from ...home.entity_view import NO_VALUE, entity_view, entity_views
from ...home.possible_states import places, possible_states
from ...home.spelling import squash, suggest
from ...privacy.view import Home

_NUMBER = r"-?\d+(?:\.\d+)?"
_BOUND = re.compile(rf"([<>]=?|=?)\s*({_NUMBER})(?:\s*([^\d\s,.:<>-][^\s<>]*))?")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_LOCATED = ("device_tracker", "person")
# States of these can be written from outside, while their integration is not set up.
_ENTITY_DOMAINS = frozenset({*Platform, *_LOCATED})
_NUMBERS = "a number"
_WITHHELD = "withheld, and so not compared"
_SHORTEST_BEGINNING = 4
_STATES_NAMED = 12
_LONGEST_STATE = 40
_DIGITS_CONVERTED = 9


class StateFilter:
    """One `state` argument. A masked state fits nothing, so a guess is never confirmed."""

    def __init__(self, home: Home, wanted: str) -> None:
        self._home = home
        self._wanted = wanted
        self._bound = _BOUND.fullmatch(wanted)
        if wanted.startswith(("<", ">")) and not self._bound:
            raise BadArgumentError("state: send one bound, such as <20 or >=21.5.")
        self._unit = unit_called(self._bound[3]) if self._bound and self._bound[3] else None
        self._word = _spelt(wanted)
        self._also: set[str] = set()
        """The states that the word is the beginning of, if it is no state itself."""
        self._worded: defaultdict[str, set[str]] = defaultdict(set)
        """The states that the UI shows as this word, by the start of their translation key."""
        self._any_worded: set[str] = set()

    async def async_keep(self, entities: Sequence[EntityInfo]) -> list[EntityInfo]:
        """Return the entities that are in the state."""
        if bound := self._bound:
            sign, number = bound[1], float(bound[2])
            return [e async for e in paced(entities) if self._has_number(e, sign, number)]
        await self._async_learn_words(entities)
        return [entity async for entity in paced(entities) if self._has_state(entity)]

    async def async_select(
        self, entities: Sequence[EntityInfo], notes: list[str]
    ) -> list[EntityInfo]:
        """Do the same, but when none is, name their states: as an error if none could be."""
        if (kept := await self.async_keep(entities)) or not entities:
            return kept
        now, possible = await self._async_states(entities)
        if now and not await self._async_is_possible(entities, now, possible):
            self._also = {s for s in possible if _spelt(s).startswith(self._word)}
            if self._bound or len(self._word) < _SHORTEST_BEGINNING or not self._also:
                near = "" if self._bound else " or ".join(suggest(self._wanted, possible))
                raise BadArgumentError(
                    f"state: none of these entities is known to take {self._wanted!r}."
                    f"{f' Did you mean {near}?' if near else ''} {_described(now)}"
                )
            notes.append(f"{self._wanted!r} was read as {some(sorted(self._also))}.")
            if kept := await self.async_keep(entities):
                return kept
        notes.append(_described(now))
        return []

    async def async_meant(self, entity: EntityInfo) -> str:
        """Return the one state of an entity that the word stands for, or else the word itself."""
        possible = possible_states(self._home, entity.entity_id)
        if entity.domain in _LOCATED:
            possible = places(self._home)
        if possible is None or self._wanted in possible:
            return self._wanted
        await self._async_learn_words([entity])
        worded = self._worded_states(entity)
        meant = [state for state in possible if state in worded or _spelt(state) == self._word]
        return meant[0] if len(meant) == 1 else self._wanted

    def _has_number(self, entity: EntityInfo, sign: str, bound: float) -> bool:
        if (view := entity_view(self._home, entity.entity_id)) is None:
            return False
        if view.number is None:
            return view.unmasked.state.casefold() == self._wanted.casefold() and not view.is_masked
        own = view.unmasked.attributes.get(ATTR_UNIT_OF_MEASUREMENT)
        if self._unit and isinstance(own, str) and own != self._unit:
            if (converter := converter_for(self._unit, own)) is None:
                return False
            bound = round(converter.convert(bound, self._unit, own), _DIGITS_CONVERTED)
        if compare := _COMPARISONS.get(sign):
            return bool(compare(float(view.text), bound))
        return bound in (view.number, float(view.text))

    def _has_state(self, entity: EntityInfo) -> bool:
        if (view := entity_view(self._home, entity.entity_id)) is None:
            return _spelt(state_text(self._home, entity)) == self._word
        state = view.unmasked.state
        return (
            _spelt(state) == self._word
            or state in self._also
            or (state in self._any_worded and state in self._worded_states(entity))
        ) and not view.is_masked

    async def _async_learn_words(self, entities: Sequence[EntityInfo]) -> None:
        """Read the UI's words, in English and in the home's language: a door that is on is open."""
        hass = self._home.hass
        asked = {
            "entity_component": {entity.domain for entity in entities},
            "entity": {entity.integration or "" for entity in entities},
        }
        for language in {"en", hass.config.language}:
            for category, domains in asked.items():
                words = await translation.async_get_translations(
                    hass, language, category, {*filter(self._has_words, domains)}
                )
                states = [key for key in words if ".state." in key and "_attributes." not in key]
                async for key in paced(states):
                    if _spelt(words[key]) == self._word:
                        start, _, state = key.partition(".state.")
                        self._worded[start].add(state)
                        self._any_worded.add(state)

    def _has_words(self, domain: str) -> bool:
        return domain in _ENTITY_DOMAINS or self._home.has(domain)

    def _worded_states(self, entity: EntityInfo) -> set[str]:
        """Return the states of an entity that the UI shows as the word."""
        if not self._worded:
            return set()
        common = f"component.{entity.domain}.entity_component."
        keys = [f"{common}_", f"{common}{entity.device_class}"]
        entry = er.async_get(self._home.hass).async_get(entity.entity_id)
        if entry and entry.translation_key:
            keys.append(f"component.{entry.platform}.entity.{entry.domain}.{entry.translation_key}")
        return {state for key in keys for state in self._worded.get(key, ())}

    async def _async_states(self, entities: Sequence[EntityInfo]) -> tuple[Counter[str], set[str]]:
        """Count the present states, and return all those that are known to occur."""
        home, now, possible = self._home, Counter[str](), {*NO_VALUE, DISABLED, NOT_LOADED}
        async for entity in paced(entities):
            if (view := entity_view(home, entity.entity_id)) is None:
                continue
            possible.update(possible_states(home, entity.entity_id) or ())
            if view.number is not None:
                now[_NUMBERS] += 1
            elif view.is_masked:
                now[_WITHHELD] += 1
            else:
                possible.add(state := view.state)
                now["a time" if state.endswith("+00:00") else clip(state, _LONGEST_STATE)] += 1
        if any(entity.domain in _LOCATED for entity in entities):
            possible.update(("home", "not_home"), (z.name for z in entity_views(home, "zone")))
        return now, possible

    async def _async_is_possible(
        self, entities: Sequence[EntityInfo], now: Counter[str], possible: set[str]
    ) -> bool:
        if self._bound:
            return _NUMBERS in now or now.keys() <= {*NO_VALUE}
        if any([_spelt(state) == self._word async for state in paced(possible)]):
            return True
        async for entity in paced(entities):
            # The UI has words for states that no entity takes, such as a plain `armed`.
            if worded := self._worded_states(entity):
                own = possible_states(self._home, entity.entity_id)
                if own is None or not worded.isdisjoint(own):
                    return True
        return False


async def async_state_called(home: Home, entity_id: str, word: str) -> str:
    """Read a state as the UI words it: a door that is `open` is on, and `40 %` is 40."""
    view, measure = entity_view(home, entity_id), _BOUND.fullmatch(word.strip())
    sign, number, unit = measure.groups() if measure else ("", "", "")
    if view and view.unit and unit and not sign and finite_number(word) is None:
        return _in_unit(view.unit, entity_id, number, unit)
    entity = entity_info(home, entity_id)
    if entity is None or not word[:1].isalpha():
        return word
    return await StateFilter(home, word).async_meant(entity)


def _in_unit(own: str, entity_id: str, number: str, typed: str) -> str:
    unit = unit_called(typed) or unit_called(f"°{typed}") or typed
    if unit.casefold() in (own.casefold(), "°") and unit_called(unit) in (own, None):
        return number
    if (converter := converter_for(unit, own)) is None:
        raise BadArgumentError(f"{entity_id} is in {own}, not {typed}. Send the number alone.")
    return str(round(converter.convert(float(number), unit, own), _DIGITS_CONVERTED))


@lru_cache(maxsize=8_192)
def _spelt(state: str) -> str:
    """Reduce a state to what its spellings share. Without letters, every sign counts."""
    return squash(state) if any(map(str.isalpha, state)) else state


def _described(now: Counter[str]) -> str:
    ranked = sorted(now.items(), key=lambda pair: (-pair[1], pair[0]))
    states = [f"{state} ({count})" for state, count in ranked]
    return f"Their states: {some(states, _STATES_NAMED) or 'none'}."
