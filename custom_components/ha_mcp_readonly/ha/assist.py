"""Assist's own two recognizers, run over names that we supply.

Its agent cannot be asked: it stores the default exposure of each entity that it looks at, and
knows entities that the caller may not see. So a second agent, which is never added, does the work.
Import this only where `conversation` is set up, which installs the libraries below.
"""

import asyncio
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import gazetteer_matcher  # type: ignore[import-untyped]
import hassil
from hassil import util as hassil_util
from hassil.models import UnmatchedTextEntity
from hassil.recognize import MISSING_ENTITY
from homeassistant.components.conversation import (
    agent_manager,
    const,
    default_agent,
    gazetteer,
    models,
)
from homeassistant.core import Context, HomeAssistant
from homeassistant.util import language as language_util

from ..base.errors import BadArgumentError
from .capability import Capability

ASSIST = Capability("assist", "how Assist understands a sentence")
ASSIST.names(agent_manager, "get_agent_manager")
ASSIST.names(
    default_agent,
    "DefaultAgent._recognize",
    "DefaultAgent.async_get_or_load_intents",
)
ASSIST.names(const, "METADATA_CUSTOM_FILE", "METADATA_CUSTOM_SENTENCE")
ASSIST.names(gazetteer, "GazetteerFallback.supports")
ASSIST.names(models, "ConversationInput")
_AGENT = ASSIST.attribute("default_agent")
_UNEXPOSED = ASSIST.attribute("_unexposed_names_list")

_WILDCARD = re.compile(r"\{([^{}:]+)")


class Named(NamedTuple):
    """An entity, an area or a floor, with all that Assist may call it."""

    id: str
    names: Sequence[str]
    within: str | None = None
    """An entity's area, or an area's floor."""
    device_class: object = None


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """Names of a home: all that a sentence could hold."""

    exposed: Sequence[Named]
    unexposed: Sequence[Named]
    areas: Sequence[Named]
    floors: Sequence[Named]


@dataclass(frozen=True, slots=True)
class Command:
    """An intent with its slots."""

    intent: str
    slots: Mapping[str, Any]
    unknown: Mapping[str, str | None] = field(default_factory=dict)
    """The words that stand for a slot and are none of its values. None where there are no words."""
    is_custom: bool = False
    file: str | None = None


@ASSIST.probed
async def async_recognize(
    hass: HomeAssistant, sentence: str, language: str, words: Vocabulary
) -> list[Command]:
    """Match templates as the built-in agent would for a speaker in no area.

    The commands are alternatives, tried in turn until one finds a target.
    """
    agent = _AGENT.of(agent_manager.get_agent_manager(hass))
    is_known = language_util.matches(language, agent.supported_languages)
    if not is_known or (loaded := await agent.async_get_or_load_intents(language)) is None:
        raise BadArgumentError("Assist has no sentences in that language. Send a code such as de.")
    return await asyncio.to_thread(_recognize, hass, sentence, language, loaded, words)


def _recognize(
    hass: HomeAssistant, sentence: str, language: str, loaded: Any, words: Vocabulary
) -> list[Command]:
    agent: Any = default_agent.DefaultAgent(hass)
    _UNEXPOSED.of(agent)
    agent._unexposed_names_list = _entity_list(words.unexposed)
    floors = {f.id: {area.id for area in words.areas if area.within == f.id} for f in words.floors}
    lists = {
        "name": _entity_list(words.exposed),
        "area": _slot_list((n, {}, {area.id}) for area in words.areas for n in area.names),
        "floor": _slot_list((n, {}, floors[f.id]) for f in words.floors for n in f.names),
    }
    said = models.ConversationInput(sentence, Context(), None, None, None, language, "")
    found = agent._recognize(said, loaded, lists, None, language, False)
    # Until 2026.12 there is one result or none.
    return [_command(one) for one in (found if isinstance(found, list) else [found]) if one]


def is_worth_loosening(hass: HomeAssistant, commands: Sequence[Command], language: str) -> bool:
    """Say whether the agent would go on to its second recognizer."""
    is_settled = commands and (not commands[0].unknown or commands[0].is_custom)
    return not is_settled and gazetteer.GazetteerFallback(hass).supports(language)


def _slot_list(values: Iterable[tuple[str, dict[str, Any], set[str]]]) -> Any:
    rows = (
        (heard, name, context, {"area_ids": area_ids})
        for name, context, area_ids in values
        if (heard := hassil_util.remove_punctuation(name).strip())
    )
    return hassil.TextSlotList.from_tuples(rows, allow_template=False)


def _entity_list(entities: Sequence[Named]) -> Any:
    areas: dict[str, set[str]] = {}
    values = []
    for entity in entities:
        for name in entity.names:
            of_namesakes = areas.setdefault(name.lower(), set())
            of_namesakes.update(filter(None, [entity.within]))
            values.append((name, _kind(entity), of_namesakes))
    return _slot_list(values)


def _kind(entity: Named) -> dict[str, Any]:
    domain: dict[str, Any] = {"domain": entity.id.partition(".")[0]}
    return domain | ({"device_class": entity.device_class} if entity.device_class else {})


def _command(result: Any) -> Command:
    metadata = result.intent_metadata or {}
    unknown = {
        slot: str(one.text if isinstance(one, UnmatchedTextEntity) else one.value).strip()
        for slot, one in result.unmatched_entities.items()
    }
    return Command(
        result.intent.name,
        {slot: one.value for slot, one in result.entities.items()},
        {s: None if text == MISSING_ENTITY else text for s, text in unknown.items()},
        bool(metadata.get(const.METADATA_CUSTOM_SENTENCE)),
        metadata.get(const.METADATA_CUSTOM_FILE),
    )


def loosely(sentence: str, words: Vocabulary) -> list[Command]:
    """Return the parts of a sentence as the second recognizer makes them out. All run. Blocks."""

    def described(one: Named) -> dict[str, Any]:
        return {"name": one.names[0], "aliases": list(one.names[1:])}

    home: Any = {
        "floors": {one.id: described(one) for one in words.floors if one.names},
        "areas": {o.id: described(o) | {"floor": o.within} for o in words.areas if o.names},
        "entities": {
            one.id: described(one) | _kind(one) | {"area": one.within}
            for one in words.exposed
            if one.names
        },
    }
    read = gazetteer_matcher.GazetteerMatcher(home=home, **_data_files()).interpret(sentence)
    if not read.accepted or any(frame.response_key is None for frame in read.frames):
        return []
    return [Command(frame.intent, frame.slots) for frame in read.frames]


@cache
def _data_files() -> dict[str, Any]:
    config = gazetteer_matcher.GazetteerMatcher().config
    return {name: getattr(config, name) for name in ("vocabulary", "intents", "responses")}


def fits(sentence: str, templates: Collection[str], language: str) -> bool:
    """Whether a sentence sets off a sentence trigger, in which each list is a wildcard. Blocks."""
    wildcards = {name: {"wildcard": True} for one in templates for name in _WILDCARD.findall(one)}
    trigger = {"trigger": {"data": [{"sentences": list(templates)}]}}
    intents = hassil.Intents.from_dict(
        {"language": language, "intents": trigger, "lists": wildcards}
    )
    return hassil.recognize(sentence, intents) is not None
