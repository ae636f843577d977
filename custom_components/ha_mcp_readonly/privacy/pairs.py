"""Credentials written as `name=value` or `'name': 'value'` in logs, URLs and source code."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from .keys import CREDENTIAL_KINDS, Kind, is_credential, is_entity_id, kind_of, words
from .mask import MASK, Span

# Every key that `kind_of` takes for a credential's contains one of these.
_HINTS = words(
    """pass pw psk secret token key code pin auth credential cookie hook bearer jwt sig session
    sid appid salt irk ltpk ltsk pan_id tlv"""
)
_AFTER_HINT = (
    r"""[\w.-]{0,40}+()(?:\\?['"]\]?)?[ \t]{0,40}+"""
    r"(: ?str ?= ?|={1,3}+>?|!=|:(?!//|:)|%3d|>)[ \t]{0,80}+"
)
_KEY_CHARACTERS = string.ascii_letters + string.digits + "_.-"
# A value is judged by this much of it, so that a chain of keys is not read again and again.
_PEEK = 300

_QUOTED = re.compile(
    r"""(?:\s*\n\s*)?(?:SecretStr\()?[bfru]?(?:
    \"\"\"((?:[^"]|"(?!""))*+)|'''(?!')((?:[^']|'(?!''))*+)
    |"((?:[^"\\\r\n]|\\.)*+)|'((?:[^'\\\r\n]|\\.|'')*+)|\\"((?:[^"\\\r\n]|\\[^"])*+))""",
    re.VERBOSE,
)
_LIST = re.compile(r"""\[\s*+(?=['"\d])((?:[^\[\]]|\[redacted\])++)""")
_BARE = re.compile(r"""(?:[^\s'",;&]|[,;&'"](?![\w-]{1,40}=|['"\s,)}\]]|$))++""")
_IN_URL = re.compile(r"""(?:(?!%26)[^\s'"&#<>\\])++""")
_IN_FLOW = re.compile(r"(?:[^\r\n,}\]]|(?<=\[redacted)\])++")
_IN_ELEMENT = re.compile(r"[^<\r\n]++(?=</)")
_HEADER = re.compile(r"""[^\r\n'"|]++""")
_SCHEME = re.compile(r"(?i)(?:bearer|basic|token|digest|apikey) ")
_WORD = re.compile(r"(?:[^\W\d_][^\W\dA-Z_]*+|[A-Z]++)(?:[/'’-][a-z]++)*+")
_EXPRESSION = re.compile(r"[A-Za-z_][A-Za-z_.]*+(?:[(\[]|$)")
_ENDS_VALUE = re.compile(r"[ \t]*+(?:[\r\n,}]|$)")
_STATUS = re.compile(r"(?i)(?:status|error|exit|return|result|response|reason|with|zip|postal) $")
_NOT_VALUES = words(
    """true false none null nil yes no on off unknown unavailable required optional set unset
    empty missing invalid expired text string str int number bool boolean object select template
    password token secret code pin key redacted hidden await not"""
)


@dataclass(frozen=True, slots=True)
class _Pair:
    """A credential's key, found in text."""

    key: str
    kind: Kind
    before: str
    separator: str
    spaced: bool
    value_start: int


def find(text: str, folded: str, *, in_file: bool) -> Iterator[Span]:
    """Yield the values that stand under a credential's name."""
    keys = {
        match.start(1): match
        for hint in _HINTS
        if hint in folded
        for match in _after(hint).finditer(folded)
    }
    done = 0
    for key_end in sorted(keys):
        pair = _pair(text, keys[key_end]) if key_end >= done else None
        if pair and _value(text, pair, pair.value_start + _PEEK, in_file):
            span = _value(text, pair, len(text), in_file)
            done = span[1] if span else pair.value_start + _PEEK
            if span:
                yield span


@cache
def _after(hint: str) -> re.Pattern[str]:
    return re.compile(hint + _AFTER_HINT)


def _pair(text: str, match: re.Match[str]) -> _Pair | None:
    head = text[max(0, match.start(1) - 100) : match.start(1)]
    before = head.rstrip(_KEY_CHARACTERS)
    key = head[len(before) :]
    if before.endswith("%"):  # `%3Ftoken%3D`
        before, key = "&", key[2:]
    kind = kind_of(key)
    if kind is Kind.PLAIN and key.endswith(".code") and not is_entity_id(key):
        kind = Kind.CODE
    if kind not in CREDENTIAL_KINDS or before.endswith("!secret "):
        return None
    separator = "=" if match[2] == "%3d" else match[2]
    return _Pair(key, kind, before, separator, match.end() > match.end(2), match.end())


def _value(text: str, pair: _Pair, limit: int, in_file: bool) -> Span | None:
    """Return where the pair's value stands, if it is a credential."""
    start = pair.value_start
    if pair.separator == ">":
        match = _IN_ELEMENT.match(text, start, limit) if pair.before.endswith("<") else None
        return match.span() if match and is_credential(pair.kind, match[0]) else None
    is_quoted_key = pair.before.endswith(("'", '"'))
    match = _QUOTED.match(text, start, limit)
    if match and (is_quoted_key or not text[start].isspace()):
        return _quoted_value(match, pair)
    if match := _LIST.match(text, start, limit):
        holds_secrets = pair.kind is Kind.SECRET and match[1].replace(MASK, "").strip("'\", \r\n")
        return match.span(1) if holds_secrets else None
    return _bare_value(text, pair, limit, in_file)


def _quoted_value(match: re.Match[str], pair: _Pair) -> Span | None:
    group = match.lastindex or 0
    value = match[group]
    # `f"?token=" + token`: this quote ends a string.
    if pair.before.endswith(("?", "&")) or value.startswith((" +", " ~")):
        return None
    # `CONF_API_KEY = "api_key"` names a key.
    if pair.key.isupper() and "_" in pair.key and pair.key.lower().endswith(value):
        return None
    if pair.kind is Kind.CODE and not value.isdigit():
        return None
    return match.span(group) if is_credential(pair.kind, value) else None


def _bare_value(text: str, pair: _Pair, limit: int, in_file: bool) -> Span | None:
    start = pair.value_start
    in_url = pair.before.endswith(("?", "&", "&amp;")) and pair.separator == "="
    in_flow = pair.separator == ":" and pair.before.rstrip(" '\"").endswith(("{", ","))
    pattern = _IN_URL if in_url else _IN_FLOW if in_flow and in_file else _BARE
    if pair.kind is Kind.SECRET and (scheme := _SCHEME.match(text, start)):
        start, in_url = scheme.end(), not pair.key.lower().endswith("token")
    elif pair.key.lower().endswith("cookie") and "=" in text[start : start + 60]:
        pattern = _HEADER
    if not (match := pattern.match(text, start, limit)):
        return None
    value = match[0].rstrip(".,;:)]}> ")
    if value.endswith(MASK[:-1]):
        value += "]"
    end = start + len(value)
    if _is_placeholder(value) or not is_credential(pair.kind, value):
        return None
    if in_url or _reads_as_value(pair, value, bool(_ENDS_VALUE.match(text, end)), in_flow):
        return start, end
    return None


def _is_placeholder(value: str) -> bool:
    return (
        value.lower() in _NOT_VALUES
        or value.startswith(("{", "${", "<", "(", "[", "%s", "!secret", "!input", "!env_var"))
        or value.startswith(("!include", "!lambda"))
        or not any(map(str.isalnum, value))
    ) and not (value.startswith(MASK) and value[len(MASK) : len(MASK) + 1].isalnum())


def _reads_as_value(pair: _Pair, value: str, is_last: bool, in_flow: bool) -> bool:
    """Tell `password: hunter2` from `Invalid password: try again`, and from source code."""
    if pair.kind in (Kind.CODE, Kind.PIN):
        return value.isdigit() and len(value) > 3 and not _STATUS.search(pair.before)
    expression = _EXPRESSION.match(value)
    if expression and (expression[0][-1] in "([" or _names_a_credential(value)):
        return False
    if pair.separator == "=" and not pair.spaced:
        return True
    starts_line = not pair.before.rpartition("\n")[2].strip(" \t-'\"")
    if _WORD.fullmatch(value) or (value.isdigit() and len(value) < 4):
        return is_last and (in_flow or starts_line) and pair.separator == ":"
    return pair.separator == ":" or not expression


def _names_a_credential(value: str) -> bool:
    """Recognise `password=self._password`."""
    return value.islower() and len(value) < 32 and kind_of(value) in CREDENTIAL_KINDS
