"""Other integrations' diagnostics and options, whose keys may not name a credential as one."""

import re
from typing import Any

from .generated import IsId
from .keys import is_entity_id
from .mask import ANY_MASK, MASK
from .randomness import is_word

# The parts of a URL are judged one by one, and its port is none.
_TOKEN = re.compile(
    rf"""{ANY_MASK.pattern}|(:\d{{2,5}}(?=/)|&(?=\w++=))|(?:(?!&\w++=|:\d{{2,5}}/|\?\w++=)[^\s,;'"()\[\]{{}}=/])++"""
)
_PLAIN = re.compile(
    r"""\*\*REDACTED\*\*
    |v?-?\d{1,3}|v?-?\d+(?:[.:]\d+)+(?:[-.]?(?:a|b|rc|dev)\d*)?  # a small number, time or version
    |\d{4}-\d\d-\d\d[T\d:.+Z-]*+|[\d:.]+[+-]\d\d:\d\d|0x[0-9a-fA-F]{1,16}""",
    re.VERBOSE,
)
_SYMBOL = re.compile(r"\w[!#$^&*@+~]+\w|\d[!#$*]")
_PART = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SHORT_NAME = re.compile(
    r"\D{1,3}|\d{1,3}|(?=.{2,6}\Z)[A-Za-z]+\d{1,4}[A-Za-z]?|[a-z]+2[a-z]+|stream\d"
)


def plain_only(data: Any, is_id: IsId) -> Any:
    """Keep the keys, booleans, numbers and plain words of redacted JSON data."""
    if isinstance(data, dict):
        return {key: plain_only(value, is_id) for key, value in data.items()}
    if isinstance(data, list):
        return [plain_only(value, is_id) for value in data]
    if not isinstance(data, str):
        return data
    return _TOKEN.sub(
        lambda m: m[0] if m.lastindex or _is_plain(m[0]) or is_id(m[0]) else MASK, data
    )


def _is_plain(token: str) -> bool:
    if _PLAIN.fullmatch(token.rstrip(".:")) or is_entity_id(token):
        return True
    return not _SYMBOL.search(token) and all(map(_is_plain_part, _PART.findall(token)))


def _is_plain_part(part: str) -> bool:
    if not part.isalpha():
        return _SHORT_NAME.fullmatch(part) is not None
    if len(part) <= 5 or not part.isascii():
        return True
    return sum(len(hump) for hump in _HUMP.findall(part) if not is_word(hump)) <= 5
