"""What Assist would make of a sentence, and what it would act on. Nothing is handled."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import State
from homeassistant.helpers import intent

from ...automation.steps import SECTION_KEYS, Section, top_steps
from ...base.pacing import paced
from ...base.tree import Tag, as_list, as_mapping
from ...base.wording import listing, some
from ...config.configuration import async_configuration
from ...config.definition import Definition, DefinitionKind
from ...config.lookup import visible
from ...config.redacted import shown_config
from ...ha.assist import Command, async_recognize, fits, is_worth_loosening, loosely
from ...home.areas import area_name
from ...home.entities import entity_info
from ...home.entity_view import entity_view
from ...privacy.mask import has_mask
from ...privacy.scope import HIDDEN
from ...privacy.view import Home
from .names import EXPOSE, Names, async_why_unknown, is_among, nearest

_Reason = intent.MatchFailedReason
_BUILT_IN = "Hass"
_TRIGGER_KEYS = [key for key, section in SECTION_KEYS.items() if section is Section.TRIGGER]


@dataclass(frozen=True, slots=True)
class Understanding:
    """What would come of a sentence."""

    verdict: str
    commands: Sequence[Command] = ()
    targets: Sequence[str] = ()
    nearest: Sequence[str] = ()
    next_step: str | None = None
    works: bool = False
    notes: Sequence[str] = ()


async def async_understand(home: Home, sentence: str, language: str) -> Understanding:
    """Go the way that Assist does: sentence triggers, then intents, then their targets."""
    configuration = await async_configuration(home, only=())
    automations = visible(home, configuration, DefinitionKind.AUTOMATION)
    compared = await asyncio.to_thread(list, _listening(home, automations, sentence))
    listening = [automation for automation, does_fit in compared if does_fit]
    if on := [one.item for one in listening if _is_on(home, one)]:
        return Understanding(
            f"It sets off {listing(on, 'and')}, by a sentence trigger.", works=True
        )
    found = await _async_by_intents(home, sentence, language)
    if unsure := [automation.item for automation, does_fit in compared if not does_fit]:
        note = f"Not compared, since they are masked: sentences that set off {some(unsure, 3)}."
        found = replace(found, notes=[*found.notes, note])
    if not listening:
        return found
    idle = f"{listening[0].item} has this sentence as a trigger, but is off or not loaded."
    if found.works:
        return replace(found, notes=[*found.notes, idle])
    return Understanding(idle, next_step=f"diagnose_automation(automation={listening[0].item})")


def _is_on(home: Home, automation: Definition) -> bool:
    view = entity_view(home, automation.entity_id or "")
    return view is not None and view.state == "on"


def _listening(
    home: Home, automations: list[Definition], sentence: str
) -> Iterator[tuple[Definition, bool]]:
    """Yield each automation that the sentence fits (True), or may fit under a mask (False)."""

    def templates(config: Any) -> list[str]:
        return [
            command
            for step in top_steps(as_mapping(config), Section.TRIGGER)
            if step.type == "conversation" and not step.switched_off
            for command in as_list(step.options.get("command"))
            if isinstance(command, str)
        ]

    for automation in automations:
        config = as_mapping(automation.config)
        if not any("conversation" in str(config.get(key)) for key in _TRIGGER_KEYS):
            continue
        # One that failed to load may hold a template that cannot be parsed.
        if not automation.error and templates(config):
            shown = templates(shown_config(home, automation, expand=True))
            # In a sentence template, a mask's brackets would make it an optional word.
            whole = [s for s in shown if not (isinstance(s, Tag) or has_mask(s) or HIDDEN in s)]
            if whole and fits(sentence, whole, home.hass.config.language):
                yield automation, True
            elif len(whole) < len(shown):
                yield automation, False


async def _async_by_intents(home: Home, sentence: str, language: str) -> Understanding:
    names = await Names.async_read(home)
    words = await names.async_spoken_in(sentence)
    commands = await async_recognize(home.hass, sentence, language, words)
    loose: list[Command] = []
    if is_worth_loosening(home.hass, commands, language):
        loose = await asyncio.to_thread(loosely, sentence, await names.async_like(sentence))
    if not (loose or commands):
        exposed = await names.async_all(is_exposed=True)
        return Understanding(
            f"Not understood: no sentence that Assist has in {language} is worded like this.",
            nearest=await asyncio.to_thread(nearest, sentence, exposed),
            next_step="Reword it, or add it as a sentence trigger of an automation.",
        )
    each = [await _async_outcome(home, sentence, one, names) for one in loose or commands]
    if not loose:
        return next((one for one in each if one.works), each[-1])
    whole = Understanding(
        " ".join(one.verdict for one in each),
        loose,
        [target for one in each for target in one.targets],
        works=True,
    )
    note = (
        "No sentence template fits, so this is a loose match, which only the built-in agent makes."
    )
    return replace(next((one for one in each if not one.works), whole), notes=[note])


async def _async_outcome(
    home: Home, sentence: str, command: Command, names: Names
) -> Understanding:
    handlers = {handler.intent_type: handler for handler in intent.async_get(home.hass)}
    if command.unknown:
        found = await _async_unknown_words(home, sentence, command, names)
    elif (handler := handlers.get(command.intent)) is None:
        found = Understanding(
            f"Understood as {command.intent}, which nothing handles.",
            next_step="Add it under intent_script:, and restart." if command.is_custom else None,
        )
    else:
        # A timer has a name too.
        called = await names.async_called(str(name)) if (name := command.slots.get("name")) else []
        if (wanted := _constraints(command, handler, is_entity=bool(called))) is None:
            found = Understanding(
                f"Understood as {command.intent}.",
                works=True,
                notes=["Whether it then finds what it needs, such as a timer, is not checked."],
            )
        else:
            entity_ids = called or await names.async_of_domains(wanted.domains)
            found = await _async_targets(home, command, wanted, entity_ids, names)
    return replace(found, commands=[command])


async def _async_unknown_words(
    home: Home, sentence: str, command: Command, names: Names
) -> Understanding:
    said = {slot: text for slot, text in command.unknown.items() if text}
    if not said:
        slots = listing(command.unknown, "and")
        return Understanding(
            f"Understood as {command.intent} only from a satellite that is in an area."
            if "area" in command.unknown
            else f"Not understood: {command.intent} also needs its {slots}.",
            next_step="Name the area, or assign one to the satellite." if "area" in slots else None,
        )
    # A sentence that fits in part may have its words in the wrong slot.
    for text in said.values():
        if why := await async_why_unknown(home, sentence, text, names):
            return Understanding(f"Not understood: {why[0]}", next_step=why[1])
    for text in said.values():
        if known := await names.async_called(text):
            others = await names.async_all(is_exposed=True, without=known)
            others += await names.async_all(is_exposed=False, without=known)
            domain = known[0].partition(".")[0]
            return Understanding(
                f"Not understood: '{text}' is {known[0]} to Assist, which has no sentence "
                f"like this for {'an' if domain[0] in 'aeio' else 'a'} {domain}.",
                nearest=await asyncio.to_thread(nearest, sentence, others),
            )
    if "name" in said and is_among(said["name"], names.of_places("area")):
        return Understanding(
            f"Not understood: '{said['name']}' is an area, and this sentence needs an entity.",
            next_step="Say what in the area is meant, such as its lights.",
        )
    slot = next((one for one in ("area", "floor", "name") if one in said), next(iter(said)))
    if slot not in ("area", "floor", "name"):
        return Understanding(f"Not understood: '{said[slot]}' is no {slot} that Assist knows.")
    exposed = await names.async_all(is_exposed=True) if slot == "name" else []
    near = await asyncio.to_thread(nearest, said[slot], [*exposed, *names.of_places(slot)])
    noun = "exposed entity" if slot == "name" else slot
    return Understanding(
        f"Assist knows no {noun} called '{said[slot]}'."
        + f" Nearest: {some(near, 1)}." * bool(near),
        nearest=near,
        next_step="Say a name that it knows, or add these words as an alias.",
    )


def _constraints(
    command: Command, handler: intent.IntentHandler, *, is_entity: bool
) -> intent.MatchTargetsConstraints | None:
    """Return what the intent's handler asks of a target, or None if that cannot be told."""
    slots = command.slots
    wanted = intent.MatchTargetsConstraints(
        name=str(slots["name"]) if is_entity else None,
        area_name=slots.get("area"),
        floor_name=slots.get("floor"),
        domains=as_list(slots.get("domain")) or None,
        device_classes=as_list(slots.get("device_class")) or None,
    )
    if isinstance(handler, intent.DynamicServiceIntentHandler):
        wanted.domains = wanted.domains or handler.required_domains
        wanted.features, wanted.states = handler.required_features, handler.required_states
        return wanted if wanted.has_constraints else None
    is_told = is_entity or wanted.domains or wanted.device_classes
    return wanted if is_told and command.intent.startswith(_BUILT_IN) else None


async def _async_states(
    home: Home, entity_ids: Sequence[str], names: Names, *, is_exposed: bool
) -> list[State]:
    return [
        view.unmasked
        async for one in paced(entity_ids)
        if names.is_exposed(one) is is_exposed and (view := entity_view(home, one))
    ]


def _match(
    home: Home, wanted: intent.MatchTargetsConstraints, states: list[State]
) -> intent.MatchTargetsResult:
    # Given no states it takes all, and given an assistant it stores their exposure.
    if not states:
        return intent.MatchTargetsResult(False, _Reason.DOMAIN)
    return intent.async_match_targets(home.hass, wanted, states=states)


async def _async_targets(
    home: Home,
    command: Command,
    wanted: intent.MatchTargetsConstraints,
    entity_ids: Sequence[str],
    names: Names,
) -> Understanding:
    """`entity_ids` are narrowed down already: Home Assistant goes through them in one go."""
    start = f"Understood as {command.intent}"
    candidates = await _async_states(home, entity_ids, names, is_exposed=True)
    if (result := _match(home, wanted, candidates)).is_match:
        targets = [state.entity_id for state in result.states]
        down = [state.entity_id for state in result.states if state.state == STATE_UNAVAILABLE]
        caveat = f", but {some(down, 3)} {'are' if down[1:] else 'is'} unavailable" * bool(down)
        return Understanding(f"{start} for {some(targets, 3)}{caveat}.", (), targets, works=True)
    if result.no_match_reason is not _Reason.DUPLICATE_NAME:
        others = await _async_states(home, entity_ids, names, is_exposed=False)
        if (
            unexposed := _match(home, replace(wanted, allow_duplicate_names=True), others)
        ).is_match:
            ids = [state.entity_id for state in unexposed.states]
            return Understanding(
                f"{start}, but {some(ids, 3)} {'are' if ids[1:] else 'is'} not exposed to Assist.",
                next_step=EXPOSE,
            )
        if not candidates:
            candidates, result = others, unexposed
    return _mismatch(home, start, wanted, result, candidates)


def _mismatch(
    home: Home,
    start: str,
    wanted: intent.MatchTargetsConstraints,
    result: intent.MatchTargetsResult,
    candidates: list[State],
) -> Understanding:
    ids = [state.entity_id for state in candidates]
    place = wanted.area_name or wanted.floor_name
    kind = listing(sorted(wanted.device_classes or wanted.domains or ["entity"]))
    match result.no_match_reason:
        case _Reason.DUPLICATE_NAME:
            return Understanding(
                f"{start}, but {some(ids, 3)} share that name.",
                next_step="Name the area, speak to a satellite in it, or rename one of them.",
            )
        case _Reason.AREA | _Reason.FLOOR if wanted.name:
            entity = entity_info(home, ids[0])
            area = area_name(home, entity.area_id if entity else None) or "no area"
            return Understanding(
                f"{start}, but {ids[0]} is in {area}, not in {place}.",
                next_step="Assign it to that area, or leave the area out.",
            )
        case _Reason.FEATURE:
            why = f"{some(ids, 3)} cannot do that"
        case _Reason.STATE:
            why = f"that needs a target that is {listing(sorted(wanted.states or ()))}"
        case _ if wanted.name:
            why = f"{some(ids, 3)} is no {kind}"
        case _:
            why = f"there is no {kind}" + f" in {place}" * bool(place)
    return Understanding(f"{start}, but {why}.")
