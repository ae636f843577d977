"""From the text that a caller sends as `when` to conditions that can be replayed."""

import asyncio
from typing import Any

from ...automation.ids import is_template
from ...automation.lints import templates_in
from ...automation.steps import LOGIC
from ...base.errors import BadArgumentError, NotAllowedError
from ...base.pacing import paced
from ...base.problem import Severity
from ...base.tree import as_list, as_mapping, format_path, plain
from ...config.drafts import parse_draft
from ...config.yaml_reader import YamlError
from ...features.inventory.state_filter import async_state_called
from ...features.references.extract import Shape
from ...features.validate.pieces import Piece
from ...features.validate.structure import async_structure, steps_of_piece
from ...home.names import async_resolve_entity
from ...privacy.view import Home
from ...sandbox.render import async_compile

_EXAMPLE = '{condition: state, entity_id: person.anna, state: "not_home"}'
# These read nothing but states and the clock. The others can reach the registries.
_FOR_ANY_USER = (*LOGIC, "state", "numeric_state", "time", "sun", "zone")


async def async_read_conditions(home: Home, text: str) -> list[Any]:
    """Return a condition, a list of them or a template as a list, if it is valid."""
    conditions = await asyncio.to_thread(_parsed, text)
    await _async_resolve_names(home, conditions)
    piece = Piece(Shape.AUTOMATION, {"triggers": [], "conditions": conditions, "actions": []})
    steps, templates = await asyncio.to_thread(
        lambda: (steps_of_piece(piece), [each for _, each in templates_in(piece.node)])
    )
    if not home.caller.full_access and (
        templates or any(step.type and step.type not in _FOR_ANY_USER for step in steps)
    ):
        raise NotAllowedError(
            f"when: send only {', '.join(_FOR_ANY_USER)} conditions, without templates. The "
            "others need an administrator who is not limited to exposed entities."
        )
    faulty = await async_compile(home, templates) if templates else {}
    faults = [f"a template does not compile: {outcome.error}" for outcome in faulty.values()]
    faults += [
        f"{format_path(problem.path[2:])}: {problem.text}".removeprefix(": ")
        for problem in await async_structure(home, piece, steps, faulty)
        if problem.severity is Severity.CRITICAL
    ]
    if faults or not steps:
        raise BadArgumentError(f"when: {[*faults, 'it is empty'][0]}. Example: {_EXAMPLE}")
    return conditions


async def _async_resolve_names(home: Home, conditions: Any) -> None:
    """Write entities and states that are named as people name them in Home Assistant's terms."""
    async for node in paced(filter(as_mapping, as_list(conditions))):
        for key in ("conditions", *LOGIC):
            await _async_resolve_names(home, node.get(key))
        names, state = as_list(node.get("entity_id")), node.get("state")
        if len(names) != 1 or not isinstance(name := names[0], str):
            continue
        if "." not in name:
            node["entity_id"] = name = await async_resolve_entity(home, name)
        if isinstance(state, str) and "attribute" not in node:
            node["state"] = await async_state_called(home, name, state)


def _parsed(text: str) -> list[Any]:
    bare = text.removeprefix("\ufeff").strip()
    if bare.startswith(("{{", "{%", "{#")) and is_template(bare):
        return [{"condition": "template", "value_template": bare}]
    try:
        data = plain(parse_draft(text).data)
    except YamlError as err:
        raise BadArgumentError(f"when: {err}. Example: {_EXAMPLE}") from None
    # It may have been copied from an automation along with its key.
    if isinstance(data, dict) and len(data) == 1 and not isinstance(data.get("condition"), str):
        data = data.get("conditions", data.get("condition", data))
    return list(as_list(data))
