"""The shape layer: text is secret because of how it looks and what stands beside it.

A pattern runs only if its hint, a plain substring, is in the text. Each starts with a literal,
which the regex engine skips to, and none can backtrack over more than a bounded stretch.
"""

import re
from collections.abc import Container, Iterator
from functools import cache

from . import chosen, codes, commands, generated, pairs, prose
from .generated import IsId
from .keys import is_reference
from .mask import Span, fold, mask_spans

_NAME = r"[a-z0-9_-]"
_USER = r"""(?:\{\{[ \w.]{1,60}\}\}|[^\s/:'"])"""
_QUOTED = r"""['"]([^'"\n]{1,200}+)['"]"""

# (hint, pattern on folded text whose first group is the credential). These are the places where
# even a plain word is one.
_PLACES = (
    ("@", rf"://({_USER}{{0,200}}+:(?!\d{{1,5}}[/?])[^\s'\"]{{1,200}}|[^\s/@:'\"]{{1,200}}+)@"),
    ("@", r"(?<![\w./-])[\w.-]{1,64}+:([^\s@/:'\"]{4,200}+)@[\w.-]++(?::\d|/)"),
    ("/webhook/", rf"/webhook/({_NAME}++)"),
    ("/pairingqr?", rf"/pairingqr\?({_NAME}++)"),
    ("ntfy", rf"//ntfy\.[\w.:-]{{2,100}}+/({_NAME}{{6,}}+)"),
    ("bearer", r"bearer(?: |%20)((?=[a-z._~+/-]{0,19}+[0-9]|[\w.~+/-]{20})[\w.~+/=-]{6,}+)"),
    ("eyj", rf"(eyj(?<![a-z]eyj){_NAME}{{12,}}+(?:\.{_NAME}++){{0,4}}+)"),
    ("hmro_", rf"(hmro_{_NAME}{{20,}}+)"),
    ("dsk", r"(?<![\w-])(\d{5})(?:-\d{5}){7}\b"),  # the PIN in a Z-Wave device's key
    (" code", r"(?:setup|pairing) code\b[^\n]{1,40}?\b(\d{4}-?\d{3}-?\d{4})\b"),  # Matter's
    ("rtmp", rf"rtmps?://[\w.:-]{{1,100}}+/live2?/((?:[a-z0-9]{{4,8}}+-){{3}}{_NAME}++)"),
    *((user, rf"""['"]{user}:([^\s'"/:@]{{4,64}}+)['"]""") for user in ("admin", "root")),
    # Validation quotes the value of a key that it does not know, which may be a password's.
    *(
        (hint, rf"{hint}[^\n]{{1,300}}?[.,] got ['\"]?((?<=')[^'\n]++|[\w-]++(?![\w({{]))")
        for hint in ("extra keys not allowed", "is an invalid option")
    ),
    (" / ", r"(?:\b(?:admin|root)|(?:login|user|zugang)\w{0,8}:? [\w.@-]{2,40}+) / ([\w-]{6,64}+)"),
    ("=", r"[?&]u(?:sr|ser\w{0,5})?=[^\s&]{1,64}+&(?:p|pa|k)=([^\s&'\"]{4,64}+)"),
    ("p=", r"[?&]p=([a-z][\w!*-]{5,64}+)(?![./])"),
    ("wifi:", r"wifi:(?:[a-z]:[^;\n]{0,64}+;){0,4}p:((?:\\;|[^;\n]){1,128}+);"),  # a QR code
    ("auth", rf"auth ?=? ?\( ?[^,()\n]{{1,100}}+, ?{_QUOTED}"),
    ("login(", rf"login\( ?['\"][^,()\n]{{1,100}}+, ?{_QUOTED}"),
    *(
        (key, rf"""{key}['"]?(?:: |=| = )['"]?[\w.@-]{{1,64}}+:(?![/\d]{{1,5}}\b|/)([^\s'"]++)""")
        for key in ("login", "auth", "user", "account")
    ),
)
_SHORTEST = 8
_FOUR_DIGITS = re.compile(r"\d[\dAB]{3}")
_HOMEKIT_CODE = re.compile(r"-(?<=(?<![\w-])\d{3}-)\d\d-\d{3}(?![\w-])")
_PEM_START = re.compile(r"-----BEGIN [A-Z0-9 ]{0,40}(?:KEY|CERTIFICATE)[A-Z ]{0,10}-----")
_GAP = r"""(?:[\s'"#]|\\[rn])*+"""
_PEM_LINE = re.compile(
    rf"{_GAP}([A-Za-z0-9+/=]{{16,}}+|[A-Za-z0-9+/=]++(?={_GAP}-----END)"
    r"|(?:Proc-Type|DEK-Info): [\w,-]++)"
)
# An entity id, a key or a single word: the commonest strings by far.
_ONE_NAME = re.compile(r"[\w.]*+")

_compile = cache(re.compile)


def mask(
    text: str,
    *,
    is_id: IsId | None,
    is_name: chosen.IsName,
    no_codes: Container[str] = (),
    in_yaml: bool = False,
) -> str:
    """Mask all that has a credential's shape: the shape layer's one entry point.

    Without `is_id`, what merely looks generated or chosen stays. `no_codes` open nothing.
    """
    spans = list(generated.find(text, is_id)) if is_id and len(text) >= _SHORTEST else []
    if "eyJ" in text or "hmro_" in text or not _ONE_NAME.fullmatch(text):
        folded = fold(text)
        spans += pairs.find(text, folded, no_codes, in_yaml=in_yaml)
        if len(text) >= _SHORTEST:
            spans += _by_place(text, folded)
            spans += prose.find(text, folded, is_id, is_name) if is_id else ()
    text = mask_spans(text, spans) if spans else text
    return mask_spans(text, chosen.find(text, is_name)) if is_id else text


def _by_place(text: str, folded: str) -> Iterator[Span]:
    for hint, pattern in _PLACES:
        if hint in folded:
            for match in _compile(pattern).finditer(folded):
                if not is_reference(text[slice(*match.span(1))]):
                    yield match.span(1)
    yield from ((match.start() - 3, match.end()) for match in _HOMEKIT_CODE.finditer(text))
    if " " in text:
        yield from commands.find(text, folded)
    if _FOUR_DIGITS.search(text):
        yield from codes.in_prose(text, folded)
    if "ombina" in folded:
        yield from codes.dialled(folded)
    if "-----begin" in folded:
        yield from _pem_lines(text)


def _pem_lines(text: str) -> Iterator[Span]:
    """Find a PEM body line by line, so that one with its end cut off is found too."""
    for header in _PEM_START.finditer(text):
        position = header.end()
        while line := _PEM_LINE.match(text, position):
            yield line.span(1)
            position = line.end()
