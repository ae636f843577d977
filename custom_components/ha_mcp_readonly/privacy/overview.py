"""A definition as a snapshot's overview shows it: its logic, without the values that it carries.

A snapshot is a file that is passed around whole, so it withholds more than an answer does. Under a
key that the owner or a device named, no rule can tell a password from any other word.
"""

import re
from collections.abc import Callable
from typing import Any

from . import chosen, codes, keys
from .mask import ANY_MASK, MASK

# What stands under these, at any depth, has names or a form that Home Assistant did not choose.
_FREE = keys.words(
    """variables trigger_variables input attributes event_data event_data_template payload
    payload_template params parameters args command value text initial default"""
)
_DATA = keys.words("data data_template service_data")
_PROSE = keys.words("message title description")
_OWN_ACTIONS = (
    "script.",
    "rest_command.",
    "shell_command.",
    "pyscript.",
    "python_script.",
    "esphome.",
)
_ACCESS = re.compile(
    r"(?i)(?<![a-z])(?:pass(?!e[ds]|ing|age)|pwd?\b|wi-?fi|wlan|log-?in|ssid|secret|cred|pins?\b"
    r"|codes?\b|keys?\b|token|user(?:name)?\b|admin|voucher)|"
    + "|".join(word.replace("_", " ") + r"\b" for word in sorted(keys.FOREIGN_PASSWORDS))
)
_TOKEN = re.compile(
    rf"""{ANY_MASK.pattern}|(\{{\{{.*?\}}\}}|\{{%.*?%\}}|\w++://\S++|[\w-]++['"]?[:=](?!\d))"""
    r"""|[^\s'",;:=(){}\[\]|]++""",
    re.DOTALL,
)
_KNOWN_FORM = re.compile(
    r"[a-z_]++\.[\w.]++|.*[/_].*|#?[0-9A-Fa-f]{6}|-?\d++\.\d++|\d{4}-\d\d-\d\d.*"
)
_SHORTEST_WORD = 7


def overview(config: Any, is_name: Callable[[str], bool]) -> Any:
    """Withhold, in a definition that is redacted already, what may still be a credential."""
    return _Overview(is_name).of(config, "", is_free=False)


class _Overview:
    def __init__(self, is_name: Callable[[str], bool]) -> None:
        self._is_name = is_name

    def of(self, value: Any, key: str, *, is_free: bool) -> Any:
        if isinstance(value, list):
            return [self.of(item, key, is_free=is_free) for item in value]
        if isinstance(value, dict):
            return self._mapping(value, is_free=is_free)
        if key not in _PROSE and (not is_free or chosen.is_naming(key)):
            return value
        if type(value) is int:
            return MASK if codes.may_be_code(str(value)) and not codes.is_quantity(key) else value
        return self._text(value, key) if type(value) is str else value

    def _mapping(self, mapping: dict[Any, Any], *, is_free: bool) -> dict[Any, Any]:
        action = mapping.get("action") or mapping.get("service")
        # A blueprint's input, or a `default` branch, can hold steps.
        is_free &= not (action or "condition" in mapping or "trigger" in mapping)
        has_own_fields = isinstance(action, str) and action.startswith(_OWN_ACTIONS)
        return {
            key: self.of(
                item, str(key), is_free=is_free or key in _FREE or (has_own_fields and key in _DATA)
            )
            for key, item in mapping.items()
        }

    def _text(self, text: str, key: str) -> str:
        # A sentence keeps its words, unless it speaks of a way in.
        is_sentence = key in _PROSE or (" " in text and not text.startswith("{"))
        keeps_words = is_sentence and not _ACCESS.search(text)
        may_be_code = not codes.is_quantity(key)

        def shown(match: re.Match[str]) -> str:
            word = match[0].rstrip(".!?")
            if match.lastindex or (_KNOWN_FORM.fullmatch(word) and not word.isdigit()):
                return match[0]
            if word.isdigit():
                is_withheld = may_be_code and len(word) < 13 and codes.is_telling(word[:8])
            elif any(map(str.isdigit, word)):
                is_withheld = len(word) >= 6 and not self._is_name(word)
            else:
                is_withheld = not (keeps_words or self._is_open(word))
            return MASK + match[0][len(word) :] if is_withheld else match[0]

        return _TOKEN.sub(shown, text)

    def _is_open(self, word: str) -> bool:
        return len(word) < _SHORTEST_WORD or self._is_name(word) or bool(_ACCESS.match(word))
