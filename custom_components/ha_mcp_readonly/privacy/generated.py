"""Finds what looks generated: anywhere, and by a lower bar in URLs and in dumped payloads."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from . import codes, keys
from .chosen import is_public_link
from .mask import Span
from .randomness import (
    is_choppy,
    is_drawing,
    is_generated,
    is_generated_in_parts,
    is_word,
    may_be_key,
)

#: Tells whether a string is an id that may be shown.
type IsId = Callable[[str], bool]

_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
#: What Home Assistant, editors and most integrations make their ids of.
HEX_ID = re.compile(rf"{_UUID}|[0-9a-fA-F]{{16,}}+")

_WORD = re.compile(r"[\w+/-]{12,}+={0,2}", re.ASCII)
_WORD_IN_PATH = re.compile(r"[\w+-]{12,}+={0,2}", re.ASCII)
_IN_PATH = re.compile(r"""://(?<!media-source://)[^\s'"?=@]*+\Z""")
_PART = re.compile(r"[A-Za-z0-9]++")
# Within a longer name this few digits are a device's, and so is an EUI-64 address, which starts
# with an old maker's 00 or has fffe in the middle.
_SHORT_HEX = re.compile(r"(?i)(?!00|.{6}(?:fffe|feff))(?=.*\d)(?=.*[a-f])[0-9a-f]{16,19}")
_UUIDS = re.compile(_UUID)
_KEY_BEFORE = re.compile(r"""(?<![?&\w])(\w{1,40})['"]?(?:[:=]+| ==)[\s\['"-]{0,40}+\Z""")
_THING_BEFORE = re.compile(r"(?i)\b(?:run|device|entity|entry|context)(?:[ _]id)?[ :'\"`(]+\Z")
_VERSION_BEFORE = re.compile(r"""(?i)(?:firmware|version|model)['"]?[:=]? ?['"]?\Z""")
_DOMAIN_BEFORE = re.compile(r"[a-z_]{3,24}\.\Z")
# A Broadlink packet starts with its kind, infrared or radio, its repeats and its length.
_REMOTE_SIGNAL = re.compile(r"(?:Jg|sg|sQ|sc|1w)[A-Za-z0-9+/]{2}A[A-Za-z0-9+/]{63}")

_URL = re.compile(r"://((?:\{\{[^{}\n]{0,300}+\}\}|[^\s'\"<>`\\])++)")
_SEGMENT = re.compile(r"\{\{[^{}\n]{0,300}+\}\}|([\w~%+=-]++(?:\.[a-z0-9_]++)?)", re.ASCII)
_QUERY_VALUE = re.compile(r"=(?<=[\w\]]=)([^\s'\"&#<>`\\{}\[\]()]{6,}+)")
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_NUMBERED = re.compile(r"(?i)(?:id|no|nr|num|number|tag|plz|from|to|start|end|date)s?\Z")
_NAME_BEFORE = re.compile(r"(?:\S[?&]|&amp;)([\w.\[\]-]{1,60})\Z")
_COLOUR = re.compile(r"#[0-9A-Fa-f]{6}")
_DATE_OR_VERSION = re.compile(r"v?\d+[-.:]\d+(?:[-.:+T]|%3A|%2B|\d|Z|b|rc)*+")
_DUMPED = re.compile(r"""['"=]([^\s'"=,;&/()\[\]{}<>]{6,64}+)(?=['",;&)\s]|\Z)(?!['"]:)""")


def find(text: str, is_id: IsId) -> Iterator[Span]:
    """Yield where text looks generated and is no id."""
    for word in _words(text):
        if found := (_in_short_word if len(word[0]) < 200 else _in_word)(word[0]):
            at = word.start()
            before = text[max(0, at - 80) : at]
            if not _is_public(word[0], before):
                is_id_key = _stands_under_id_key(word[0], before)
                for start, end in found:
                    value = word[0][start:end]
                    if not ((is_id_key and HEX_ID.fullmatch(value)) or is_id(value)):
                        yield at + start, at + end
    if "://" in text:
        yield from _in_paths(text, is_id)
    if "=" in text and ("?" in text or "&" in text):
        yield from _in_queries(text, is_id)


def _words(text: str) -> Iterator[re.Match[str]]:
    """Base64 runs on across slashes, but in a URL's path a slash ends a word."""
    for word in _WORD.finditer(text):
        if "/" in word[0] and _IN_PATH.search(text, max(0, word.start() - 200), word.start() + 2):
            yield from _WORD_IN_PATH.finditer(text, *word.span())
        else:
            yield word


def pieces(text: str) -> set[str]:
    """Return the generated-looking pieces of a secret, which a log may quote without the rest."""
    found = {text[start:end] for start, end in find(text, lambda _value: False)}
    mixed = (part for part in _PART.findall(text) if not (part.islower() or part.isupper()))
    return found.union(part for part in mixed if len(part) >= 10 and is_choppy(part))


def may_be_password(value: str) -> bool:
    """Judge a value that may be chosen as well as generated, such as `hunter22` or `pa$$word1`."""
    if _COLOUR.fullmatch(value):
        return False
    parts = _PART.findall(value)
    if any(map(may_be_key, parts)) or is_generated_in_parts(value):
        return True
    digits = sum(map(str.isdigit, value))
    if len(value) < 7 or not any(map(str.isalpha, value)) or _DATE_OR_VERSION.fullmatch(value):
        return False
    has_symbol = any(symbol in value for symbol in "!#$^*@") and ";" not in value
    is_plain = len(parts) == 1 and not is_drawing(value)
    return (has_symbol and digits > 0) or (is_plain and digits >= 2 and len(value) >= 8)


def in_dump(text: str, is_id: IsId) -> Iterator[Span]:
    """Yield each value of a dumped payload that may be a password, whatever its key."""
    for match in _DUMPED.finditer(text):
        if not (keys.is_entity_id(match[1]) or is_id(match[1])) and may_be_password(match[1]):
            yield match.span(1)


def _in_word(word: str) -> tuple[Span, ...]:
    if word.islower() and max(map(len, word.split("_"))) < 12:  # as most ids and keys are
        return ()
    if _SHORT_HEX.fullmatch(word) and len(set(word)) > 6:
        return ((0, len(word)),)
    spans = [uuid.span() for uuid in _UUIDS.finditer(word)]
    spans += (part.span() for part in _PART.finditer(word) if is_generated(part[0]))
    if word.islower() or word.isupper():
        return tuple(spans)
    # Base64 runs on across its separators, up to the next real word.
    whole = [span for span in _between_words(word) if is_generated_in_parts(word[slice(*span)])]
    return (*whole, *(s for s in spans if not any(a <= s[0] and s[1] <= b for a, b in whole)))


_in_short_word = lru_cache(maxsize=8192)(_in_word)


def _between_words(word: str) -> Iterator[Span]:
    start = end = -1
    for part in _PART.finditer(word):
        if part[0][1:].islower() and is_word(part[0]):
            if start >= 0:
                yield start, end
            start = -1
        else:
            start, end = part.start() if start < 0 else start, part.end()
    if start >= 0:
        yield start, len(word) if word.endswith("=") else end


def _is_public(word: str, before: str) -> bool:
    if _REMOTE_SIGNAL.match(word) or (len(word) < 24 and _VERSION_BEFORE.search(before)):
        return True
    if (domain := _DOMAIN_BEFORE.search(before)) and keys.is_entity_id(domain[0] + word):
        return True
    return is_public_link(before)


def _stands_under_id_key(word: str, before: str) -> bool:
    if len(word) == 32 and _THING_BEFORE.search(before):
        return True
    key = _KEY_BEFORE.search(before)
    return key is not None and keys.holds_id(keys.kind_of(key[1]), word)


def _in_paths(text: str, is_id: IsId) -> Iterator[Span]:
    for url in _URL.finditer(text):
        if text.endswith("media-source", 0, url.start()) or url[1].startswith("open.spotify.com"):
            continue
        start, end = url.span(1)
        address = url[1].partition("?")[0] if "=" in url[1] else url[1]
        # A notifier's own scheme has a token where others have a host.
        has_host = text.endswith(("http", "https", "rtsp", "mqtt", "ws", "wss"), 0, url.start())
        host = address.partition("/")[0]
        first = start + (len(host) if has_host else 0)
        is_hook = "hook" in address.lower()
        for segment in _SEGMENT.finditer(text, first, min(end, start + len(address))):
            if not (value := segment[1]) or keys.is_entity_id(value) or is_id(value):
                continue
            stem = value.partition(".")[0]
            is_numbered = is_hook and len(stem) >= 6 and not stem.replace("-", "").isalpha()
            if is_numbered or any(map(may_be_key, _PART.findall(stem))):
                yield segment.start(), segment.start() + len(stem)


def _in_queries(text: str, is_id: IsId) -> Iterator[Span]:
    for match in _QUERY_VALUE.finditer(text):
        name = _NAME_BEFORE.search(text, max(0, match.start() - 66), match.start())
        value = match[1].rstrip(".,;:")
        if (
            not name
            or name[1] in ("v", "ver", "version", "charset", "si")
            or keys.is_entity_id(value)
            or is_id(value)
        ):
            continue
        is_code = codes.may_be_code(value) and not (
            codes.is_quantity(name[1]) or _NUMBERED.search(name[1])
        )
        if is_code or may_be_password(_ESCAPE.sub(" ", value)):
            yield match.start(1), match.start(1) + len(value)
