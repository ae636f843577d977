"""Passwords that somebody chose and then wrote into a sentence, a note or a log line."""

import re
from collections.abc import Iterator

from . import keys, languages
from .chosen import IsName
from .generated import IsId, may_be_password
from .mask import Span

_ENGLISH = keys.words("password passwort passwd passphrase") | {
    f"{network} key" for network in ("wifi", "wi-fi", "wlan", "wpa", "network")
}
#: "Password", as it stands in text.
PASSWORD_WORDS = _ENGLISH | languages.PASSWORD_IN_TEXT
# Words that are near a password, but have other meanings too.
_OF_SIGNING_IN = ("login", " pw", " pass ")
#: One of these is in every text in which a word announces a credential.
ANNOUNCERS = (*sorted(PASSWORD_WORDS), *_OF_SIGNING_IN, "token", "key", "secret", "credentials")

_NEXT = re.compile(
    r"""(?:\ (?:is|was|to|now))?:?\ ['"`*]{0,2}+([^\s'"`]{5,200}[^\s'"`*.,;:)\]}])""", re.VERBOSE
)
# Markdown sets a label or a value off, so that even a plain word is known to be the password.
_SET_OFF = re.compile(r"(?:\*\*:|:\*\*) ++[`*]{0,2}+([^\s`*]++)|:? ++(?:is )?`([^\n`]{1,100}+)`")
_REST_OF_SENTENCE = re.compile(r"(?![a-z_])(?:[^\n.|]|\.(?! )){1,60}+[^\s'\"]{0,60}+")
_TOKEN = re.compile(
    r"""\{\{.{0,200}?\}\}|\w++://\S++|\\x..|\\.|"""
    r"""&\w++=[^\s&]*+|((?:(?!&\w++=)[^\s'"`,;:=()\[\]{}<>\\])++)"""
)
# "The password for guests is marigold": whatever ends such a clause, unless it is a verdict.
_STATED = re.compile(
    r"""(?:(?:\ [\w'?-]{1,20}+){0,5}?\ (?:is|was|ist|lautet|[=?-])(?:\ now|\ still)?:?
    |(?:\ [\w'?-]{1,20}+){0,4}+\ ?:|(?=\ ['"*]))
    \ (?:['"*]{1,2}+([^\n'"*]{4,60}+)['"*]
    |([^\s'"`{}]{5,60}?)(?=[.,;!)]?(?:['"\n]|\\n|\Z)|[.,;!]\ |\ (?:and|und|[-(])))""",
    re.VERBOSE,
)
# With no grammar to go by: the word after a colon, a dash or "is", or the one that ends the clause.
_WORD = r"""[^\s.,;:：，。!?'"`*(){}|]"""
_VALUE = rf"(?:{_WORD}|[.!*?](?=\w))"
_SPACE = "[ \u00a0\u202f]"
_AFTER_SIGN = re.compile(
    rf"""(?:(?:{_SPACE}|')?{_WORD}{{1,24}}+){{0,6}}?{_SPACE}?(?:[:：=]|{_SPACE}[-–—])
    (?:{_SPACE}|['"`*«„“]){{0,4}}+({_VALUE}{{4,60}}+)""",
    re.VERBOSE,
)
_ENDS_CLAUSE = re.compile(
    r"(?i:(?: \w{1,4})? (?:wi-?fi|wlan))? ([^\W\dA-Z_]{7,60}+)"
    r"""(?=[.,;!]?(?:['"\r\n]|\Z)|[.,;!] )"""
)
_FEW_WORDS = rf"(?: {_WORD}{{1,24}}+){{0,6}}?"
# "Je" is "is" in Czech, and "your" in Dutch.
_AFTER_VERB = re.compile(
    rf"(?:{_FEW_WORDS} (?:é|è|es|est|ist|is|to|jest|är|er|on|este)|(?<!woord){_FEW_WORDS} je)"
    rf" ({_VALUE}{{6,60}}+)"
)
# Amid another script, the Latin word is the password itself.
_LATIN_WORD = re.compile(r"(?ai)[^\n!-~]{1,30}+(?!wi-?fi\b)([a-z0-9][\w!#$%&*+@-]{3,60}+)(?![:(])")
_IN_A_NAME = re.compile(r"[\w&]")
_GIVEN = re.compile(r"(?: to)? ([a-z][a-z-]{5,60}+)(?![\w.]\w)")
_GIVING = ("with ", "using ", "set ", "changed ", "mit ")
# What is said about a password far more often than it is one.
_VERDICT = re.compile(
    r""".*(?:ed|[ai]ble|ional|ation|error|failure|lich)|(?:in|on)?(?:correct|v[aá]lid|juist)\w{0,2}
    |(?:requi|oblig|ung[uü]lt|ongeld|facultat|neces+a|mandat|tempora|cred|authenticat)\w*
    |missing|wrong|empty|blank|weak|short|long|unknown|timeout|forbidden|none|null|true|false|below
    |above|here|there|again|secure|safe|sensitive|password|login|reset|change|field|file|manager
    |continue|hash|text|string|default|hidden|given|known|shown|present|absent|unset|different|entry
    |input|protection|working|falsch|abgelaufen|veraltet|verplicht|vereist|ontbreekt|manquant""",
    re.VERBOSE,
)
_NOT_A_VALUE = re.compile(r"[\[{<(/!$%-]|\w+[=(:/]|[a-z0-9_]+[._][a-z0-9_.]+\Z")
_NAME = re.compile(r"[\w.+-]+@[\w-]+\.[\w.]+|[^!#$^*@]*[-_./][^!#$^*@]*")


def find(text: str, folded: str, is_id: IsId, is_name: IsName) -> Iterator[Span]:
    """Yield the value in "using token x7Kq92Lm" and "the password for guests is Summer24"."""
    for word in [word for word in ANNOUNCERS if word in folded]:
        start = folded.find(word)
        while start >= 0:
            end = start + len(word)
            # A short word of one language is part of many words of another.
            if (
                len(word) > 6
                or word not in PASSWORD_WORDS
                or not folded[start - 1 : start].isalpha()
            ):
                yield from _announced(text, folded, word, end, is_id)
                yield from _stated(text, folded, word, end, is_name)
            start = folded.find(word, end)
    if not text.isascii():
        for match in languages.PASSWORD_IN_OTHER_SCRIPTS.finditer(text):
            yield from _in_any_language(text, match.end(), is_name)
            if latin := _LATIN_WORD.match(text, match.end()):
                yield latin.span(1)


def possible_passwords(text: str, span: Span, is_id: IsId) -> Iterator[Span]:
    """Yield each word in a stretch of text that may be a password, and is no name or address."""
    for match in _TOKEN.finditer(text, *span):
        value = (match[1] or "").rstrip(".?")
        if may_be_password(value) and not (_NAME.fullmatch(value) or is_id(value)):
            yield match.start(), match.start() + len(value)


def _announced(text: str, folded: str, word: str, end: int, is_id: IsId) -> Iterator[Span]:
    is_password = word in PASSWORD_WORDS
    if word not in _OF_SIGNING_IN and (match := _NEXT.match(folded, end)):
        value = text[slice(*match.span(1))]
        is_sure = is_password and match[0].startswith(" is") and any(map(str.isdigit, value))
        if not (_NOT_A_VALUE.match(value) or is_id(value)) and (is_sure or may_be_password(value)):
            yield match.span(1)
    if is_password and (match := _SET_OFF.match(folded, end)):
        span = match.span(match.lastindex or 0)
        if not _NOT_A_VALUE.match(text[slice(*span)]):
            yield span
    if (is_password or word in _OF_SIGNING_IN) and (
        match := _REST_OF_SENTENCE.match(folded, end - word.endswith(" "))
    ):
        yield from possible_passwords(text, match.span(), is_id)


def _stated(text: str, folded: str, word: str, end: int, is_name: IsName) -> Iterator[Span]:
    """Yield even a plain word, where a sentence gives it as the password."""
    if word in _ENGLISH or word == " pw":
        is_given = folded.endswith(_GIVING, 0, end - len(word))
        if match := _STATED.match(folded, end) or (is_given and _GIVEN.match(folded, end)):
            yield from _unless_verdict(text, match.span(match.lastindex or 0))
    elif word in PASSWORD_WORDS and not _IN_A_NAME.match(folded, end):
        yield from _in_any_language(text, end, is_name)


def _in_any_language(text: str, end: int, is_name: IsName) -> Iterator[Span]:
    match = _AFTER_SIGN.match(text, end) or _AFTER_VERB.match(text, end)
    # Two words alone may be what a helper is called.
    if not match and (last := _ENDS_CLAUSE.match(text, end)) and not is_name(last[1]):
        match = last
    if match:
        yield from _unless_verdict(text, match.span(1))


def _unless_verdict(text: str, span: Span) -> Iterator[Span]:
    value = text[slice(*span)].lower()
    is_reference = _NOT_A_VALUE.match(value.partition(".")[0]) or keys.is_entity_id(value)
    if value[0].isalnum() and not (is_reference or _VERDICT.fullmatch(value)):
        yield span
