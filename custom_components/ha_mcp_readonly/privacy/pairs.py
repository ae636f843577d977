"""Credentials written as `name=value` or `'name': 'value'` in logs, URLs and source code."""

import re
import string
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cache

from .codes import Near, Surroundings
from .keys import (
    CREDENTIAL_KINDS,
    Kind,
    is_credential,
    is_entity_id,
    kind_of,
    words,
)
from .languages import PASSWORD_IN_NAMES
from .mask import MASK, Span

# Every key that `kind_of` takes for a credential's contains one of these.
_HINTS = words(
    """pass pw psw psk otp voucher secret token key code pin auth cred rfid cookie hook bearer
    jwt sig session sid appid salt irk ltpk ltsk pan_id tlv community x- eton badge"""
) | {word for word in PASSWORD_IN_NAMES if "pass" not in word}
_AFTER_HINT = (
    r"""[\w.-]{0,40}+()(?:\\?['"]\]?)?(?: ?\| ?(?:int|string|trim))?[ \t]{0,40}+"""
    r"(: ?str ?= ?|={1,3}+>?|!=|:(?!//|:)|%3d|>"
    r"|(?<=['\"]),(?= b?['\"])|[.,] got(?= )|(?:not )?in(?= ?\[))[ \t]{0,80}+"
)
_SEPARATORS = (":", "=", "</", "ot ", "%3", "n [", "', ")
_NAME_AND_VALUE = re.compile(
    r"""(?:name|key)['"]?:\ ?['"]?([\w.-]{1,60}+)['"]?,?\s{0,80}+(?:['"]?type\W{2,4}\w++\W{1,80}?)?
    ['"]?value['"]?:\ ?(?:"([^"\n]++)"|'([^'\n]++)'|([^\s'"][^\n,}]*+))""",
    re.VERBOSE,
)
_TABLE = re.compile(r"(?:^[ \t]*+\|.*+\n?){3,}+", re.MULTILINE)
_ROW = re.compile(r"\|.*")
_CELL = re.compile(r"\| *+([^|\r\n]{0,300}?) *+(?=\|)")
_QUALIFIED_KEY = re.compile(r"(?i)\w+key")
_NO_BUTTON = re.compile(r"(?i)(?!vol|chan|power|play|prev|back|enter|select|temp)[a-z0-9]{8}")
_KEY_CHARACTERS = string.ascii_letters + string.digits + "_.-"
# A value is judged by this much of it, so that a chain of keys is not read again and again.
_PEEK = 300

_QUOTED = re.compile(
    r"""(?:\s*\n\s*)?(?:SecretStr\()?[bfru]?(?:
    \"\"\"((?:[^"]|"(?!""))*+)|'''(?!')((?:[^']|'(?!''))*+)
    |"((?:[^"\\\r\n]|\\.)*+)|'((?:[^'\\\r\n]|\\.|'')*+)|\\"((?:[^"\\\r\n]|\\[^"])*+))""",
    re.VERBOSE,
)
_QUOTED_IN_FLOW = re.compile(r""""((?:[^"\\]|\\.)*+)(?:"|\Z)|'((?:[^']|'')*+)(?:'|\Z)""", re.DOTALL)
_LIST = re.compile(r"""\[\s*+(?=['"\d])((?:[^\[\]]|\[redacted\])++)""")
_CODES = re.compile(r"""[\[{]\s*+(?=['"\d])((?=[^\]}]{0,200}?\d{4})[^\[\]{}]++)[\]}]""")
_BARE = re.compile(r"""(?:[^\s'",;&]|[,;&'"](?![\w-]{1,40}=|['"\s,)}\]]|$))++""")
_IN_URL = re.compile(r"""(?:(?!%26)[^\s'"&#<>\\])++""")
_IN_FLOW = re.compile(
    r"(?:[^\r\n,}\]]|(?<=\[redacted)\])++(?:\r?\n(?:(?!: )[^,}]){1,200}+(?=[,}]))?"
)
_IN_ELEMENT = re.compile(r"[^<\r\n]++(?=</)")
_HEADER = re.compile(r"""[^\r\n'"|]++""")
_SCHEME = re.compile(r"(?i)(?:bearer|basic|token|digest|apikey) ")
_WORD = re.compile(
    r"(?:[^\W\d_][^\W\dA-Z_]*+|[A-Z]++)(?:[/'’-][a-z]++)*+|[A-Za-z]{1,60}(?:Error|Exception)"
)
_NAME = re.compile(r"[A-Za-z_][A-Za-z_.]*+(?:[(\[].*)?")
_EXPRESSION = re.compile(
    r"""self\.|CONF_|[a-z]*+[._][A-Za-z_.]*+[(\[]|[a-z]++\[(?:CONF_|str\b)|(?:config|data|args)\["""
)
_STAND_IN = re.compile(
    r"\{[{%'\"\\]|\$?\{[\w.]++\}|<[\w .:-]*+>[,)}]?$|\[[a-z ]*+\d*+\]|%s|%\(|[<(][a-z]++[,)]?$"
    r"|!(?:secret|input|env_var|include\w*|lambda)(?: |$)"
)
_ENDS_VALUE = re.compile(r"[ \t]*+(?:[\r\n,}]|$)")
_STATUS = re.compile(r"(?i)(?:status|error|exit|return|result|response|reason|with|zip|postal) $")
_NOT_VALUES = words(
    """true false none null nil yes no on off unknown unavailable required optional set unset
    empty missing invalid expired text string str int number bool boolean object select template
    redacted hidden await not"""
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

    @property
    def in_flow(self) -> bool:
        """Whether it stands in braces, as far as the text before it shows."""
        return self.separator == ":" and self.before.rstrip(" \r\n'\"").endswith(("{", ","))


def find(text: str, folded: str, no_codes: Container[str], *, in_yaml: bool) -> Iterator[Span]:
    """Yield the values that stand under a credential's name."""
    if "|" in text:
        yield from _in_tables(text)
    if not any(separator in text for separator in _SEPARATORS):
        return
    if "value" in folded:
        yield from _named_apart(text, folded)
    keys = {
        match.start(1): match
        for hint in _HINTS
        if hint in folded
        for match in _after(hint).finditer(folded)
    }
    done = 0
    for key_end in sorted(keys):
        pair = _pair(text, keys[key_end]) if key_end >= done else None
        if pair and _value(text, pair, pair.value_start + _PEEK, in_yaml):
            span = _value(text, pair, len(text), in_yaml)
            done = span[1] if span else pair.value_start + _PEEK
            is_sent = pair.before.endswith(("?", "&"))
            if span and not (
                pair.kind is Kind.CODE and not is_sent and _opens_nothing(folded, span, no_codes)
            ):
                yield span


def _opens_nothing(folded: str, span: Span, no_codes: Container[str]) -> bool:
    """Tell a weather, fault or remote control code from a door's."""
    start, end = span
    if folded[start:end] in no_codes:
        return True
    around = folded[max(0, start - 200) : end + 100]
    is_number = folded[start:end].strip("0123456789, '\"") == ""
    return is_number and Surroundings.of(around).says is Near.SIGNAL


def _named_apart(text: str, folded: str) -> Iterator[Span]:
    """Yield the value in `{"name": "API_TOKEN", "value": ...}`, or in the same as YAML."""
    for match in _NAME_AND_VALUE.finditer(folded):
        kind, span = kind_of(text[slice(*match.span(1))]), match.span(match.lastindex or 0)
        if kind is Kind.SECRET and is_credential(kind, text[slice(*span)]):
            yield span


def _in_tables(text: str) -> Iterator[Span]:
    """Yield the cells of a Markdown table that stand under or after a credential's name."""
    for table in _TABLE.finditer(text) if "--" in text else ():
        rows = [
            [(*cell.span(1), cell[1]) for cell in _CELL.finditer(text, *row.span())]
            for row in _ROW.finditer(text, *table.span())
        ]
        if len(rows) < 3 or not rows[1] or "--" not in rows[1][0][2]:
            continue
        kinds = [kind_of(cell.strip("*`")) for *_, cell in rows[0]]
        for row in rows[2:]:
            named = kind_of(row[0][2].strip("*`")) if len(row) == 2 else Kind.PLAIN
            for kind, (start, end, cell) in zip(kinds, row, strict=False):
                is_secret = is_credential(kind, cell) and (kind is not Kind.CODE or cell.isdigit())
                if is_secret or (start > row[0][0] and is_credential(named, cell)):
                    yield start, end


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
    if match[2] == ",":  # `('password', 'value')`, and no list of names
        is_pair = before.endswith(("('", '("'))
        return _Pair(key, kind, before, ":", True, match.end()) if is_pair else None
    if kind is Kind.OPAQUE and before.endswith(("?", "&")):
        is_key = _QUALIFIED_KEY.fullmatch(key) or _NO_BUTTON.match(text, match.end())
        kind = Kind.SECRET if is_key else kind
    if match[2].endswith("got"):  # how Home Assistant quotes a value that failed validation
        is_quoted = match.start(2) > match.end(1)
        return _Pair(key, kind, before, "=", False, match.end()) if is_quoted else None
    separator = "=" if match[2] == "%3d" else match[2]
    return _Pair(key, kind, before, separator, match.end() > match.end(2), match.end())


def _value(text: str, pair: _Pair, limit: int, in_yaml: bool) -> Span | None:
    """Return where the pair's value stands, if it is a credential."""
    start = pair.value_start
    if pair.separator == ">":
        match = _IN_ELEMENT.match(text, start, limit) if pair.before.endswith("<") else None
        return match.span() if match and is_credential(pair.kind, match[0]) else None
    is_quoted_key = pair.before.endswith(("'", '"'))
    quoted = _QUOTED_IN_FLOW if in_yaml and pair.in_flow else _QUOTED
    match = quoted.match(text, start, limit) or _QUOTED.match(text, start, limit)
    if match and (is_quoted_key or not text[start].isspace()):
        return _quoted_value(match, pair)
    if pair.kind in (Kind.CODE, Kind.PIN) and (match := _CODES.match(text, start, limit)):
        return match.span(1)
    if match := _LIST.match(text, start, limit):
        holds_secrets = pair.kind is Kind.SECRET and match[1].replace(MASK, "").strip("'\", \r\n")
        return match.span(1) if holds_secrets else None
    return _bare_value(text, pair, limit, in_yaml)


def _quoted_value(match: re.Match[str], pair: _Pair) -> Span | None:
    group = match.lastindex or 0
    value = match[group]
    # `f"?token=" + token`: this quote ends a string.
    if pair.separator == "=" and value.startswith((" +", " ~")):
        return None
    # `CONF_API_KEY = "api_key"` names a key.
    if pair.key.isupper() and "_" in pair.key and pair.key.lower().endswith(value):
        return None
    if pair.kind is Kind.CODE and not value.isdigit():
        return None
    return match.span(group) if is_credential(pair.kind, value) else None


def _bare_value(text: str, pair: _Pair, limit: int, in_yaml: bool) -> Span | None:
    start = pair.value_start
    in_url = pair.before.endswith(("?", "&", "&amp;")) and pair.separator == "="
    is_yaml_value = in_yaml and pair.in_flow and pair.kind is Kind.SECRET
    pattern = _IN_URL if in_url else _IN_FLOW if is_yaml_value else _BARE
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
    if _is_placeholder(match[0], value, pair) or not is_credential(pair.kind, value):
        return None
    if in_url or is_yaml_value or _reads_as_value(pair, value, bool(_ENDS_VALUE.match(text, end))):
        return start, end
    return None


def _is_placeholder(written: str, value: str, pair: _Pair) -> bool:
    """Recognise what stands where a value would: a type, a tag, a template, `<your key>`."""
    if value.startswith(MASK):
        return not any(map(str.isalnum, value[len(MASK) :]))
    is_yaml = pair.spaced and pair.separator == ":"
    return (
        value.lower() in _NOT_VALUES
        or value.lower() == pair.key.lower().rpartition(".")[2]
        or not any(map(str.isalnum, value))
        or bool(_STAND_IN.match(written))
        or (is_yaml and value.startswith(("*", "&", "!!", "{", "[")))
    )


def _reads_as_value(pair: _Pair, value: str, is_last: bool) -> bool:
    """Tell `password: hunter2` from `Invalid password: try again`, and from source code."""
    if pair.kind in (Kind.CODE, Kind.PIN):
        return value.isdigit() and len(value) > 3 and not _STATUS.search(pair.before)
    if _EXPRESSION.match(value) or pair.key.startswith("CONF_"):
        return False
    if pair.separator == "=" and not pair.spaced:
        return True
    if pair.separator != ":":
        return not _NAME.fullmatch(value)
    if _WORD.fullmatch(value) or (value.isdigit() and len(value) < 4):
        starts_line = not pair.before.rpartition("\n")[2].strip(" \t-'\"")
        return is_last and (pair.in_flow or starts_line or "pass" in pair.key.lower())
    return True
