"""What a snapshot's overview shows of definitions and states: their logic, and no free text.

A snapshot is a file that is passed around whole. No rule can tell a password from any other word
in every language, so what somebody typed is left out, whatever it says.
"""

import re
from typing import Any

from . import chosen, codes, keys
from .chosen import IsName
from .mask import ANY_MASK, replace_spans

LEFT_OUT = "…"

# What stands under these, at any depth, has names or a form that Home Assistant did not choose.
_FREE = keys.words(
    """variables trigger_variables input attributes event_data event_data_template payload
    payload_template params parameters args command value text initial default example message
    title description item subject summary tts_text set_conversation_response"""
)
_DATA = keys.words("data data_template service_data")
_OWN_ACTIONS = (
    "script.",
    "rest_command.",
    "shell_command.",
    "pyscript.",
    "python_script.",
    "esphome.",
)
_HAVE_FREE_STATES = ("sensor.", *keys.TEXT_DOMAINS, *keys.NUMBER_DOMAINS)
# An entity id, a small number, a time, a date, a version, or a word too short for a password.
_HARMLESS = re.compile(
    r"[a-z_]++\.[a-z0-9_]++|v?-?\d{1,3}(?:[.:,]\d++)*+|\d{4}(?:[-.]\d\d?){2}[T \d:.+Z-]*+"
    rf"|[^\W\d_]{{0,5}}|unavailable|unknown|[a-z]++(?:_[a-z]++)++|{ANY_MASK.pattern}"
)
_EXPRESSION = re.compile(r"(\{\{.*?\}\}|\{%.*?%\})", re.DOTALL)
_LITERAL = re.compile(r"""(['"])(.*?)\1""", re.DOTALL)
_QUOTED = re.compile(r"""(?<![\w\[])(['"`])(.*?)(?:\1(?!\w)|\Z)""")
_NAME_BEFORE = re.compile(r"""(?:\w\[|attr\((?:[^(),]*+,)?|attribute ?=|strftime\(|custom\() ?\Z""")


def of_definition(value: Any, is_name: IsName, key: str = "", *, is_free: bool = False) -> Any:
    """Leave the free values out of a definition that is redacted already."""
    if isinstance(value, list):
        return [of_definition(item, is_name, key, is_free=is_free) for item in value]
    if isinstance(value, dict):
        return _of_mapping(value, is_name, is_free=is_free)
    if not is_free or (key not in _FREE and chosen.is_naming(key)):
        return value
    if type(value) is int:
        return LEFT_OUT if codes.is_telling(str(value)) and not codes.is_quantity(key) else value
    return _of_text(value, is_name) if type(value) is str else value


def of_state(entity_id: str, state: str, *, is_measured: bool) -> str:
    """Leave out a state that may be any text or number."""
    is_free = entity_id.startswith(_HAVE_FREE_STATES) and not is_measured
    return LEFT_OUT if is_free and not _HARMLESS.fullmatch(state) else state


def of_error(text: str, is_name: IsName) -> str:
    """Leave out the values that an error quotes, and the numbers that nothing explains."""

    def quoted(match: re.Match[str]) -> str:
        is_shown = _HARMLESS.fullmatch(match[2]) or is_name(match[2])
        return match[0] if is_shown else f"{match[1]}{LEFT_OUT}{match[1]}"

    text = _QUOTED.sub(quoted, text)
    return replace_spans(text, ((*span, LEFT_OUT) for span in codes.in_written(text)))


def _of_mapping(mapping: dict[Any, Any], is_name: IsName, *, is_free: bool) -> dict[Any, Any]:
    action = mapping.get("action") or mapping.get("service")
    # A blueprint's input, or a `default` branch, can hold steps.
    is_free &= not (action or "condition" in mapping or "trigger" in mapping)
    has_own_fields = isinstance(action, str) and action.startswith(_OWN_ACTIONS)
    # A template entity's state may be plain text.
    if "name" in mapping and isinstance(state := mapping.get("state"), str) and "{" not in state:
        mapping = mapping | {"state": _of_text(state, is_name) if type(state) is str else state}
    return {
        key: of_definition(
            item,
            is_name,
            "value" if _is_text_of_scene(key) else str(key),
            is_free=is_free
            or key in _FREE
            or _is_text_of_scene(key)
            or (has_own_fields and key in _DATA),
        )
        for key, item in mapping.items()
    }


def _is_text_of_scene(key: object) -> bool:
    return isinstance(key, str) and key.startswith(_HAVE_FREE_STATES)


def _of_text(text: str, is_name: IsName) -> str:
    """Keep a template's code, which is logic, without its strings and the text around it."""

    def is_shown(piece: str) -> bool:
        return not piece or bool(_HARMLESS.fullmatch(piece)) or is_name(piece)

    def literal(match: re.Match[str]) -> str:
        names_part = _NAME_BEFORE.search(match.string, max(0, match.start() - 150), match.start())
        return match[0] if names_part or is_shown(match[2]) else f"{match[1]}{LEFT_OUT}{match[1]}"

    return "".join(
        _LITERAL.sub(literal, piece)
        if number % 2
        else piece
        if is_shown(piece.strip())
        else LEFT_OUT
        for number, piece in enumerate(_EXPRESSION.split(text))
    )
