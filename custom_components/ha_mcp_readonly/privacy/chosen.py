"""Passwords that somebody chose, told by their look alone.

Rules for passwords ask for digits or signs among the letters. Little else is written that way, and
what is, is a name that the home knows, a part of a path or of code, a model or a technical term. So
such a word is masked anywhere, unless it is one of those.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from .languages import UNSPACED
from .mask import Span
from .randomness import is_drawing, is_word

#: Tells whether the home uses a word openly.
type IsName = Callable[[str], bool]

# Only the first digit or sign of a word is looked for, which is many times faster than each word.
_AFTER_CAPITAL = "|".join(rf"(?<=[A-Z].{{{length}}})" for length in range(4, 14))
_HINT = re.compile(
    rf"""[0-9$@](?:(?<![0-9 ].)(?:(?<=[^\W\d_].)|(?<=[a-z][-.!#%&*+?^~].)
    |(?<=_.)(?:{_AFTER_CAPITAL}))|(?=[A-Za-z][a-z]{{3}}))""",
    re.VERBOSE,
)
_WORD_END = re.compile(rf"""[\s'"`,;:=()\[\]{{}}<>|\\/„“”‘’«»{UNSPACED}]|&[\w;]{{1,40}}+=""")
_LONGEST = 40

_LETTERS = r"[^\W\d_]"
_NUMBERED = re.compile(rf"({_LETTERS}++)(\d++)")
_TWO_WORDS = re.compile(r"(?:[A-Z][a-z]{3,}){2}")
_NUMBER_FIRST = re.compile(rf"\d{{2,8}}({_LETTERS}{{5,}})")
_JOINED = re.compile(
    r"([A-Z][a-z]{2,}+)(?:[-_]?[A-Z][a-z]{2,}+|[-_][a-z]{3,}+){0,3}+[-_.]\d{2,8}"
    r"|([A-Z][a-z]{2,}+)\d{0,4}(?:[-_][A-Z][a-z]{2,}+\d{0,4}){2,4}"
    r"|([A-Z][a-z]{2,}+)[-_][A-Z][a-z]{2,}+\d{2,4}"
    r"|([a-z]{4,}+)(?:-[a-z]{3,}+){1,3}-?[1-9]\d{1,3}"
)
_WORD_AROUND_NUMBER = re.compile(r"[a-z]{4,}\d{2,}[a-z]{4,}")
_SIGN = re.compile(r"[!#$@]|(?<=\d)[%&*+?^~]++\Z|[%&*+?^~](?=.*[A-Z])|(?<=[A-Za-z])[%&*+?^~]")
_FORMULA_OR_ACCOUNT = re.compile(
    r"[a-z_\d]++(?:[%*+^][a-z_\d.]++)++|[a-z][\w-]++@(?:[a-z][\w-]*+|\d++\.[\d.]++)|[#$@][\w-]++|.*%[0-9A-F]{2}.*"
    r"|.*\.[A-Za-z_].*|.*&#.*|\d++[A-Za-z]{1,3}[!?]|.*_[*+#].*|(?i:issue|pr|core|bug)#\d++"
)
_WORDY = re.compile(rf"{_LETTERS}[a-z]{{2}}|[a-z][\d$@]+[a-z]|[a-z][A-Z]")
_DIGITS = re.compile(r"\d+")
_HEX = re.compile(r"(?:0x)?[0-9a-fA-F]+")
_UNIT = re.compile(r"(?i)(?:milli|kilo)?(?:sec|min|hour|day|week|month|year|perc|watt|deg|kelv).*")
_TERM = re.compile(
    r"""(?i)(?:base|u?int|float|double|bytes?|sha|crc|python|py|android|windows|win|ubuntu|debian
    |iphone|ipad|pixel|galaxy|shelly|sonoff|tasmota|esp|raspi|rpi|gpio|tty|eth|wlan|vlan|hci|hdmi
    |thread|(?:sync|db|import)?(?:worker|executor)|task|dummy|errno|error|event|fault|port|rfc|iso
    |version|build|beta|issue|utc|gmt|level|mode|scene|preset|channel|zone|group|input|output|relay
    |switch|sensor|button|light|power|energy|temp(?:erature)?|humidity|voltage|current|value|param
    |option|node|slot|unit|device|image|photo|snapshot|screenshot|pulse|dimmer|timer|rule|var|mem
    |mobile|office|forecast|keycode|digit|number|analog|counter|shutter|address|register|sector
    |ssid|room|floor|video|audio|stream|camera|color|grey|gray|ciphers?|cp|latin|rtl|ecdsa|secp|nistp|curve|ed)
    (?:usb|acm|ama)?""",
    re.VERBOSE,
)
_NAMING = (
    r"(?:name|alias|title|model|manufacturer|vendor|product|platform|integration|domain|type|class"
    r"|icon|theme|board|variant|host|topic|prefix|id|serial|sn|firmware|version|user|artist|album|channel"
    r"|source|effect|entity|device|area|label|attribute|service|action|event|unit|format|font)s?"
)
_NAMING_KEY = re.compile(
    rf"(?i)(?:.*[_-]|friendly|user|host|file|nick)?{_NAMING}(?:_list|_number)?"
)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NAMED_BEFORE = re.compile(r"""([\w-]{2,40})['"]?(?::|=|\ ==)?\ ?['"]?\Z""")
_SUBSCRIPT_BEFORE = re.compile(r"""(?:[\w\])]\[|\.get\()['"]{1,2}\Z""")
_PUBLIC_BEFORE = re.compile(r"(?:spotify:\w+:|open\.spotify\.com/\w+/|media-source:|b64:|raw:)\Z")
_ACCOUNT_BEFORE = re.compile(r"(?<![\w/])(?:admin|root|user|guest|pi)/\Z")
_IS_CODE_AFTER = re.compile(r"""[(/]|=[^=\s]|['"]?:(?!\S)|['"]:|:\d|\ =\ """)


def find(text: str, is_name: IsName) -> Iterator[Span]:
    """Yield each word that looks like a chosen password, and is nothing else by its place."""
    done = 0
    while hint := _HINT.search(text, done):
        at = hint.start()
        # The word's start is found by reading backwards.
        start = at - _end_of_word(text[max(done, at - _LONGEST) : at][::-1], 0)
        done = max(at + 1, _end_of_word(text, at))
        # `\n` in a repr ends a word.
        start += text[start - 1 : start] == "\\" and text[start] in "nrt"
        if not 6 <= done - start <= _LONGEST:
            continue
        written = text[start:done]
        word = written.lstrip("*_-").removesuffix("**").rstrip("._")
        start += written.find(word)
        if looks_chosen(word) and not _is_open(text, start, start + len(word), is_name):
            yield start, start + len(word)


@lru_cache(maxsize=8192)
def looks_chosen(word: str) -> bool:
    """Judge one word, such as `Summer24`, `Maple_41`, `pa$$word` or `x7Kq92Lm`."""
    if len(word) < 6 or not (word.isalnum() or _WORDY.search(word)):
        return False
    if word.isalnum():
        return _mixes_letters_and_digits(word)
    has_digit = _DIGITS.search(word) is not None
    if joined := _JOINED.fullmatch(word):
        return has_digit and not _starts_with_term(word, joined)
    if _FORMULA_OR_ACCOUNT.fullmatch(word) or not _SIGN.search(word):
        return False
    return has_digit or "$" in word[1:-1] or "@" in word[1:-1]


@lru_cache(maxsize=4096)
def is_naming(key: str) -> bool:
    """Tell whether a key says that its value is a name or a model."""
    return _NAMING_KEY.fullmatch(snake_case(key[-40:])) is not None


def snake_case(key: str) -> str:
    """Spell `controllerID` as `controller_id`."""
    return _HUMP.sub("_", key).lower()


def is_public_link(before: str) -> bool:
    """Tell whether what follows is a link to music, or what an infrared remote sends."""
    return _PUBLIC_BEFORE.search(before) is not None


def is_in_expression(text: str, at: int) -> bool:
    """Tell whether a place is in a template's code, and not in one of its strings."""
    before = text[max(0, at - 300) : at]
    opened = max(before.rfind("{{"), before.rfind("{%"))
    if opened <= max(before.rfind("}}"), before.rfind("%}")):
        return False
    # In a file, a template's own quotes may be doubled.
    code = before[opened:].replace("''", "'")
    return code.count("'") % 2 == code.count('"') % 2 == 0 and not code.endswith(("'", '"'))


def _end_of_word(text: str, start: int) -> int:
    return end.start() if (end := _WORD_END.search(text, start)) else len(text)


def _starts_with_term(word: str, joined: re.Match[str]) -> bool:
    return bool(
        _TERM.fullmatch(joined[joined.lastindex or 0]) or _TERM.fullmatch(word.split("_")[0])
    )


def _mixes_letters_and_digits(word: str) -> bool:
    if _HEX.fullmatch(word) or is_drawing(word) or word.lower().endswith("2mqtt"):
        return False
    if numbered := _NUMBERED.fullmatch(word):
        letters, digits = numbered.groups()
        if _TERM.fullmatch(letters):
            return False
        if letters.isupper():  # as models are
            return len(letters) >= 5 and len(digits) >= 2 and is_word(letters)
        if _is_count(digits):
            is_usual = letters.istitle() and (len(letters) >= 8 or digits.endswith("1"))
            is_one_word = len(letters) >= 6 and (is_usual or digits == "01") and is_word(letters)
            return is_one_word or _TWO_WORDS.fullmatch(letters) is not None
        return len(letters) >= 4 or (len(letters) == 3 and len(digits) >= 4)
    if first := _NUMBER_FIRST.fullmatch(word):
        return not (first[1].isupper() or _UNIT.fullmatch(first[1]))
    numbers = _DIGITS.findall(word)
    if len(word) < 8 or not numbers or word.isupper() or _TERM.fullmatch(_DIGITS.split(word)[0]):
        return False
    is_mixed_case = not (word.islower() or word[:2].isupper() or word[-1].isdigit())
    return len(numbers) >= 2 or is_mixed_case or _WORD_AROUND_NUMBER.fullmatch(word) is not None


def _is_count(digits: str) -> bool:
    return len(digits) == 1 or (len(digits) == 2 and digits[0] == "0")


def _is_open(text: str, start: int, end: int, is_name: IsName) -> bool:
    word, before = text[start:end], text[max(0, start - 50) : start]
    numbered = _NUMBERED.fullmatch(word)
    if is_name(word) or (numbered and _is_count(numbered[2]) and is_name(numbered[1])):
        return True
    if is_public_link(before) or (before.endswith("/") and not _ACCOUNT_BEFORE.search(before)):
        return True
    if word.lower() in ("password1", "password2") and text.startswith(
        " ", end
    ):  # Tasmota's commands
        return True
    if "#" in word and word[-1].isdigit() and text.startswith(";", end):  # an escape, as Mermaid's
        return True
    if _IS_CODE_AFTER.match(text, end) or _SUBSCRIPT_BEFORE.search(before):
        return True
    key = _NAMED_BEFORE.search(before)
    return (key is not None and is_naming(key[1])) or is_in_expression(text, start)
