"""Reads what a caller sends to be simulated: given states, steps, and a draft."""

from collections.abc import Iterator, Mapping
from typing import Any

from homeassistant.const import Platform
from homeassistant.util import slugify

from ...base.errors import BadArgumentError
from ...base.tree import Place, as_list, as_mapping, place_of, plain
from ...config.blueprints import expand
from ...config.configuration import Configuration
from ...config.definition import Definition, DefinitionKind
from ...config.drafts import DRAFT, parse_draft
from ...config.helpers import HELPER_DOMAINS
from ...config.lookup import visible
from ...config.yaml_reader import YamlError
from ...privacy.view import Home
from ...sandbox.scenario import FIRE_ACTION, SET_ACTION, STEPS, Reading, as_state
from ..references.extract import Shape
from ..validate.blueprints import blueprint_domains
from ..validate.pieces import Piece, pieces_of_draft

MOST_STEPS = 200
MOST_GIVEN = 500
# Lets all that one step sets off happen before the next, as when a person takes the steps.
_PAUSE = {"delay": {"milliseconds": 1}}
_STATES_EXAMPLE = "{light.hall: 'on', sensor.power: {state: 5, attributes: {phase: 1}}}"
_WHOLE = (DefinitionKind.AUTOMATION, DefinitionKind.SCRIPT, DefinitionKind.SCENE)
_FREE_FORM = ("data", "event_data", "variables")


def read_given(text: str) -> dict[str, Reading]:
    """Read `{entity_id: state}`."""
    readings = _readings("given", plain(_parsed("given", text)))
    if len(readings) > MOST_GIVEN:
        raise BadArgumentError(f"given: at most {MOST_GIVEN} states.")
    return readings


def read_steps(text: str) -> Definition:
    """Read the steps as a script, in which the step at index `2 * n` is the caller's `n`."""
    data = plain(_parsed("steps", text))
    for key in ("steps", "sequence", "actions"):
        data = data[key] if list(as_mapping(data)) == [key] else data
    steps = as_list(data)
    if len(steps) > MOST_STEPS or not all(isinstance(step, Mapping) for step in steps):
        raise BadArgumentError(
            f"steps: send a list of up to {MOST_STEPS} script steps, such as "
            "[{set: {binary_sensor.door: 'on'}}, {delay: 60}, {action: script.bedtime}]."
        )
    config = {"sequence": [each for step in steps for each in (_spelt_out(step), _PAUSE)]}
    return _definition(DefinitionKind.SCRIPT, STEPS, STEPS.partition(".")[2], config)


def read_draft(home: Home, configuration: Configuration, text: str) -> list[Definition]:
    """Read a draft's items. One with the id of an existing item takes its entity id."""
    pieces = pieces_of_draft(_parsed("yaml", text), blueprint_domains(configuration))
    blueprints = {each.id: each for each in configuration.of_kind(DefinitionKind.BLUEPRINT)}
    existing, drafts = visible(home, configuration), dict[str, Definition]()
    for piece in pieces:
        for kind, domain, key, name, node in _parts(piece, blueprints):
            if not isinstance(node, Mapping | list | None) or (
                kind in _WHOLE and not as_mapping(node)
            ):
                raise BadArgumentError(
                    f"yaml: {domain} {key or ''} is malformed. validate_config says how."
                )
            same = _replaced(existing, kind, domain, key, name)
            entity_id = same.item if same else _free_id(home, domain, key, name, drafts)
            expanded = expand(node, kind, blueprints)
            if "use_blueprint" in as_mapping(node) and expanded is None:
                raise BadArgumentError(
                    "yaml: no such blueprint. list_items(kind=blueprints) has them."
                )
            key = same.id if same else key or entity_id.partition(".")[2]
            drafts[entity_id] = _definition(kind, entity_id, key, node, expanded)
    if not drafts:
        raise BadArgumentError(
            "yaml: send automations, scripts, scenes, helpers or template entities. "
            "Lone actions go in steps."
        )
    return list(drafts.values())


def _parsed(argument: str, text: str) -> Any:
    try:
        return parse_draft(text).data
    except YamlError as error:
        line = f"line {error.place.line}: " if error.place.line else ""
        raise BadArgumentError(f"{argument}: {line}{error.reason}") from None


def _readings(argument: str, node: Any) -> dict[str, Reading]:
    readings = {}
    for mapping in as_list(node):
        for key, value in mapping.items() if isinstance(mapping, Mapping) else [(mapping, None)]:
            whole = value if isinstance(value, Mapping) else {"state": value}
            state, attributes = whole.get("state"), whole.get("attributes", {})
            is_sound = (
                bool(entity_id := str(key).strip().lower())
                and isinstance(attributes, Mapping)
                and not isinstance(state, list | Mapping)
                and (state is not None or len(whole) > ("state" in whole))
            )
            if not is_sound:
                raise BadArgumentError(
                    f"{argument}: {str(key)[:80]!r} is not an entity with a state. "
                    f"Send it as in {_STATES_EXAMPLE}."
                )
            # As in a scene, attributes may stand beside the state.
            beside = {k: v for k, v in whole.items() if k not in ("state", "attributes")}
            value = None if state is None else as_state(state)
            readings[entity_id] = Reading(value, {**beside, **as_mapping(attributes)})
    return readings


def _spelt_out(node: Any) -> Any:
    """Write `set`, and a trigger that stands as a step, as actions."""
    if isinstance(node, list):
        return [_spelt_out(each) for each in node]
    if not isinstance(node, Mapping):
        return node
    if node.get("action", node.get("service")) in (SET_ACTION, FIRE_ACTION):
        raise BadArgumentError(f"steps: there is no action {SET_ACTION} or {FIRE_ACTION}.")
    if "set" in node:
        states = {key: list(each) for key, each in _readings("steps", node["set"]).items()}
        rest = {key: value for key, value in node.items() if key != "set"}
        return {**rest, "action": SET_ACTION, "data": {"states": states}}
    if isinstance(kind := node.get("trigger", node.get("platform")), str):
        facts = {key: value for key, value in node.items() if key not in ("trigger", "platform")}
        facts = {**as_mapping(facts.get("target")), **as_mapping(facts.get("options")), **facts}
        return {"action": FIRE_ACTION, "data": {"kind": kind, "facts": facts}}
    return {
        key: value if key in (*_FREE_FORM, "wait_for_trigger") else _spelt_out(value)
        for key, value in node.items()
    }


type _Part = tuple[DefinitionKind, str, str | None, str | None, Any]


def _parts(piece: Piece, blueprints: Mapping[str | None, Definition]) -> Iterator[_Part]:
    """Yield the kind, domain, id, name and tree of each entity that a piece defines."""
    node = as_mapping(piece.node)
    if piece.is_blueprint:
        raise BadArgumentError("yaml: a blueprint does not run by itself. Send what uses it.")
    if piece.shape in (Shape.AUTOMATION, Shape.SCRIPT, Shape.SCENE):
        key = piece.key or node.get("id")
        name = node.get("alias") or node.get("name")
        yield DefinitionKind(piece.shape), piece.shape, key and str(key), name and str(name), node
    elif piece.shape is Shape.TEMPLATE:
        body = expand(node, "template", blueprints) or node
        shared = {key: value for key, value in body.items() if key not in Platform}
        for domain in (key for key in body if key in Platform):
            for own in map(as_mapping, as_list(body[domain])):
                key, name = own.get("unique_id"), own.get("default_entity_id") or own.get("name")
                name = name and str(name).removeprefix(f"{domain}.")
                single = {**shared, domain: [own]}
                yield DefinitionKind.TEMPLATE, domain, key and str(key), name, single
    elif piece.domain in HELPER_DOMAINS:
        for key, own in node.items():
            yield DefinitionKind.HELPER, piece.domain, str(key), None, own


def _replaced(
    existing: list[Definition], kind: DefinitionKind, domain: str, key: str | None, name: str | None
) -> Definition | None:
    """Find what a draft is a new version of: by its id or, if it has none, by its name."""
    alike = (each for each in existing if each.kind is kind and each.item.startswith(f"{domain}."))
    return next((each for each in alike if (each.id == key if key else each.name == name)), None)


def _free_id(
    home: Home, domain: str, key: str | None, name: str | None, taken: Mapping[str, Any]
) -> str:
    is_keyed = domain == "script" or domain in HELPER_DOMAINS
    first = f"{domain}.{slugify((is_keyed and key) or name or key or DRAFT)}"
    entity_id, number = first, 1
    while entity_id in taken or (home.hass.states.get(entity_id) and home.can_see(entity_id)):
        entity_id = f"{first}_{(number := number + 1)}"
    return entity_id


def _definition(
    kind: DefinitionKind, entity_id: str, key: str | None, node: Any, expanded: Any = None
) -> Definition:
    return Definition(
        kind=kind,
        id=key,
        name=entity_id,
        written=node,
        config=expanded or node,
        expanded=expanded,
        place=place_of(node) or Place(DRAFT),
        entity_ids=(entity_id,),
        domain=entity_id.partition(".")[0],
    )
