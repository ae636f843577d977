"""Door and alarm codes: a few digits that only their surroundings tell from any other number."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from .chosen import is_in_expression, snake_case
from .languages import CODE, FAULT
from .mask import Span


class Near(Enum):
    """What the surroundings of a number are about."""

    NOTHING = auto()
    LOCK = auto()  # every number of four to eight digits is a code
    WRITTEN = auto()  # so is one that an automation or a request spells out, if it is no count
    SIGNAL = auto()  # weather, faults or a remote control: even `code` is not one


def _any_word(pattern: str) -> re.Pattern[str]:
    """An icon's name says little: `mdi:lock` is on many things."""
    return re.compile(rf"(?<![a-zß-ž])(?<!mdi:)(?:{pattern})(?![a-zß-ž]|\?[a-z])")


# What a code opens. Folded text has `?` for an accented letter, and an entity id the plain one.
_OPENED = (
    r"(?:haus)?t(?:ü|\?|ue?)r|(?:t(?:ü|\?|ue?)r)?schloss|alarmanlage|zugangs?|toegangs?"
    r"|(?:voor)?deur|porte|portail|serrure|acc[eè?]s|alarm[ae]|puerta|cerradura|acceso"
    r"|serratura|d[oö?]rr|larm|cancello|porta|port[aã?]o|fechadura|poort|drzwi|bram[ay]|zam[eo]?k[au]?"
    r"|dve[r?]\w?|br[a?]n[ay]|ajt[o?]|kapu|ov(?:i|en)|portt?in|d[o?]r|vrata|vorota?|kap[i?]"
)
_LOCK = (
    r"(?:un|door|smart)?lock(?:s|ed|ing)?|alarm(?:o|_control_panel)|(?:dis)?arm(?:ed|ing)?"
    r"|key ?pad|keymaster|(?:entry|access)[ _]control|pin ?codes?|passcodes?|code[ _]slot"
    r"|(?:door|gate|garage|slot)[ _]?codes?|last[ _]four|key_collector|wiegand"
    rf"|(?:{_OPENED}|kenn|digi)[ _-]?(?:{CODE})"
    rf"|(?:{CODE})[ _](?:d[a-z'’? _]{{1,5}})?(?:{_OPENED})"
)
_SURELY_LOCK = _any_word(_LOCK)
_PERHAPS_LOCK = _any_word(rf"{_LOCK}|alarm|doors?|gate|garage|pins?|safe|intercom|{_OPENED}")
_SIGNAL = _any_word(
    r"weather\w*|forecast|rain|cloudy|sunny|snow|wmo|rf|ir|rfxtrx|433\w*|rfbridge|rfreceived|protocol|remote|transmit\w*"
)
_FAULT = _any_word(
    r"errors?|faults?|failure|status|dtc|obd|warning|exit|zip|postal|port"
    rf"|{FAULT}|return(?! \w+ ?=)"
)
# What else has a code.
_CATALOGUED = re.compile(
    r"err|fehler|fout|fel|status|state|result|re[st]|reason|event|op(?!en)|type|mode|post|zip|area"
    r"|country|city|region|station|stop|product|item|model|bar|qr|uni|en_|de_|colou?r|icon|key|o(?:n|ff)_"
    r"|house|system|device|manufacturer|condition|time|version|format|length|paint"
)
_NAMED_CODE = re.compile(rf"(\w*?)(?:codes?|kode?|koodi)|(\w*?)(?<![a-z])(?:{CODE})(?:_(\w+))?")
_QUANTITY = _any_word(
    r"""\w*seconds|minutes|delay|timeout|for|duration|interval|transition|id|port|min|max|step"""
    r"""|above|below|kelvin|temp|brightness|position|width|height|year|version|features|model"""
    r"""|cluster|parameter|bitmask|baud\w*|unit|price|size|count|limit|frequency|time\w*|ms"""
    r"""|level|speed|volume|offset|station|stop|channel|idx|slave|threshold|^params$|zones?"""
    r"""|elevation|radius|coord|watts?|power|energy|k?wh|lux|illuminance|ppm|voltage|pressure|rpm"""
    r"""|(?:site|station|device|system|node)id|distance|capacity|weight|amount|rate"""
    r"""|address|register|index|\w*pattern|colou?r|^event$"""
)

#: A number that stands alone: in no name, date, time, fraction or sum, and with no unit.
NUMBER = re.compile(
    r"""\d(?<![\w./+-]\d)(?<!\d:\d)(?<![/+<>]\ \d)(?<![^*\n]\*\ \d)(?<![<>]=\ \d)
    (?!(?<=\#\d)\d{5}\b)
    (?:\d{3,7}+(?:\.0)?|(?=[\dAB]{4,5}\b)\d{0,3}[AB]\d{0,4})  # some keypads have letters
    (?![\w/%°]|[.:-]\d|\ ?[*/+]\ |\ (?:k?Wh?|lx|K|m?s|ppm|rpm|k?m|[kMG]?B|bytes|seconds|steps)\b)
    """,
    re.VERBOSE | re.ASCII,
)
_WHOLE = re.compile(r"[*#]?(?:\d{4,9}(?:\.0)?|(?=\w{5,6}\Z)\d*+[AB]\d*+)[*#]?(?:[,;| ]+\d{4,9})*")
_COMMON = frozenset(
    {"1024", "2048", "4096", "1440", "65535", "1080", "1920", "1280"}
    | {"1883", "8883", "8123", "8080", "8443", "5555", "3306", "5432", "6053"}
    | {str(year) for year in range(2015, 2040)}
    | {str(port) for port in range(21063, 21070)}  # HomeKit's bridges
)
_BEFORE_IN_PROSE = re.compile(
    r"""(?<![a-z])(?:
    (?:door|gate|garage|alarm|lock|lockbox|access|entry|keypad|guest|safe|security|user|pin|pass
      |verification|\dfa|mfa|otp|sms|login|one.time|(?:dis)?arm|unlock)[ _-]?codes?
    |(?<!_)pin|keypad|(?:unlock|disarm)(?:ed)?\ with|last\ (?:\d|four)\ digits
    )(?![a-z])[^\d\n|]{0,40}\Z
    |(?<![a-z])code\ [a-z\ ']{0,40}?is:?\ \Z""",
    re.VERBOSE,
)
_AFTER_IN_PROSE = re.compile(r" is (?:your|the) [\w -]{0,30}?(?<!error )(?:code|pin)\b")
_CODE_BEFORE = re.compile(
    rf"((?:(?<![\w?])[\w?]++[ -])?(?<![\w?])[\w?]*?)(?:{CODE})(?: [a-z'? ]{{1,24}})?:? \Z"
)
_SURELY_WAY_IN = _any_word(
    rf"{_LOCK}|combina(?:tion|ison|zione|ci[o?]n)|combo|cadenas|alarm[ae]? off"
    r"|[a-z?]*kombination|passw\w+|kennwort|geheimzahl|pins?|tan|t?otp|puk"
    r"|lock ?box|key ?(?:box|safe)|schl\w?\??ssel\w+|tresor|sleutelkluis"
)
_ENTERS = _any_word(
    rf"{CODE}|with|using|enter\w*|typ(?:e|ed|ing)|press\w*|dial|opens|mit|eingabe|eingeben|avec|met"
)
_SENTENCE_END = re.compile(r"[\n|]|[.!] ")
_IDENTIFIER = re.compile(r"\b\w++\.[\w.]++|\b[a-z\d]++_\w++")
# How deCONZ and Hue number the presses of a button, and a websocket its reasons to close.
_BUTTON = re.compile(r"[1-9]00\d")
_KEY_BEFORE = re.compile(r"""[{,] ?['"]?([a-z_]++)['"]?: ?['"]?\Z""")
_WORD_BEFORE = re.compile(r"""([A-Za-z_]++)['"]?(?:[:=]|\ ==|\ is)?\ ?['"#]?\Z""")
_NUMBERS_THINGS = re.compile(
    r"(?i)(?<![a-z])(?:line|issues?|pr|pull|flight|train|bus|route|room|order"
    r"|ticket|pid|node|total|mean|since|until|than|of)\Z"
)
_COUNTED_AFTER = re.compile(
    r" ?(?:[€$£]|(?:[mk]?[VAW]|Hz|hPa|[Ll]ux|mm|ml|kg|min|sec|kcal|EUR|USD)\b)"
    r"| (?!opens|works|expires|(?:un)?locks|(?:dis)?arms|thanks|this|does|plus)[a-z]{3,}s\b"
)
_PART_BEFORE = re.compile(r"(?:[\w\])]\[|\.get\()\Z")
_EQUALS = re.compile(r"(?:[=!]=|[\w ]=) ?\Z")
_WAY_IN = _any_word(f"{CODE}|access")
_DIALLED = re.compile(r"ombina[^\n\d]{1,50}+(\d\d?(?:-\d\d?){2,3})(?![\w:-])")
_SHORT_NUMBER = re.compile(r"\d{4,5}\b")
_REACH = 70
_ZEROS = str.maketrans("123456789", "000000000")


@dataclass(frozen=True, slots=True)
class Surroundings:
    """What one mapping's own key and values are about."""

    says: Near
    is_surely_lock: bool
    """Then all that is nested in it is near a lock, however deep."""
    is_fault: bool
    is_written: bool
    """It is an automation, a script or a request, in which somebody wrote what is sent."""

    @classmethod
    def of(cls, words: str, *, is_routine: bool = False, is_request: bool = False) -> Surroundings:
        """Judge lower-case words. Those of a whole automation or script only tell of a lock."""
        is_written = is_routine or is_request
        if _PERHAPS_LOCK.search(words):
            is_sure = is_routine or bool(_SURELY_LOCK.search(words))
            return cls(Near.LOCK, is_sure, is_fault=False, is_written=is_written)
        says = Near.SIGNAL if not is_routine and _SIGNAL.search(words) else Near.NOTHING
        is_fault = not is_routine and bool(_FAULT.search(words))
        return cls(says, is_surely_lock=False, is_fault=is_fault, is_written=is_written)


def near(path: Sequence[Surroundings]) -> Near:
    """Judge a number by the mappings that it is in, the outermost first."""
    close = [each.says for each in path[-3:]]
    if Near.LOCK in close or any(each.is_surely_lock for each in path):
        return Near.LOCK
    if Near.SIGNAL in close or path[-1].is_fault:
        return Near.SIGNAL
    return Near.WRITTEN if any(each.is_written for each in path) else Near.NOTHING


def names_lock(words: str, *, surely: bool = False) -> bool:
    """Tell whether lower-case text is about a lock, an alarm or a keypad, or perhaps so."""
    return (_SURELY_LOCK if surely else _PERHAPS_LOCK).search(words) is not None


@lru_cache(maxsize=1024)
def is_quantity(key: str) -> bool:
    """Tell whether a key says what else its number is, as `delay` and `error_code` do."""
    key = snake_case(key)
    return _QUANTITY.search(key) is not None or _FAULT.search(key) is not None


def is_named_code(name: str) -> bool:
    """Tell whether a key or an entity is called some code, but no product's, place's or fault's."""
    if not (match := _NAMED_CODE.fullmatch(name := name.lower())):
        return name in ("slots", "users", "combination")
    if names_lock(name, surely=True):
        return True
    whose = (match[1] or match[2] or "").rstrip("_").rpartition("_")[2] + "_"
    is_other = _CATALOGUED.match(whose) or _CATALOGUED.match(match[3] or "") or _SIGNAL.search(name)
    return not (is_other or is_quantity(name))


def is_code(value: str) -> bool:
    """Tell whether a whole value is one code or a list of them."""
    return _WHOLE.fullmatch(value) is not None


def is_telling(digits: str) -> bool:
    """Leave out round numbers, ports and years, which are far more often just that."""
    digits = digits.removesuffix(".0")
    return 4 <= len(digits) <= 8 and not digits.endswith("00") and digits not in _COMMON


def find(text: str, span: Span | None = None) -> Iterator[Span]:
    """Yield the numbers that would be codes near a lock, unless called something else."""
    for match in NUMBER.finditer(text, *(span or (0, len(text)))):
        lead = text[max(0, match.start() - 20) : match.start()].lower()
        key = _KEY_BEFORE.search(lead)
        if is_telling(match[0]) and not (_FAULT.search(lead) or (key and is_quantity(key[1]))):
            yield match.span()


def may_be_code(value: str) -> bool:
    """Tell whether a whole value is a code by its look, and no button's number."""
    return value.isdigit() and is_telling(value) and not _BUTTON.fullmatch(value)


def in_written(text: str, span: Span | None = None) -> Iterator[Span]:
    """Yield each number that nothing beside it explains, as a name, a noun or a formula would."""
    for start, end in find(text, span):
        word = _WORD_BEFORE.search(text, max(0, start - 30), start)
        is_named = word is not None and (is_quantity(word[1]) or _NUMBERS_THINGS.search(word[1]))
        if not (
            is_named
            or _BUTTON.fullmatch(text, start, end)
            or (end - start == 4 and text.endswith("50", start, end))  # as a setting is rounded
            or _COUNTED_AFTER.match(text, end)
            or (is_in_expression(text, start) and not _EQUALS.search(text, start - 9, start))
        ):
            yield start, end


def in_prose(text: str, folded: str) -> Iterator[Span]:
    """Yield the number in "the door code for Sam is 4821", and one quoted in a keypad's event."""
    for start, end in find(text):
        before, after = folded[max(0, start - _REACH) : start], folded[end : end + _REACH]
        # Log lines that differ only in their numbers are judged once.
        says = _said_around(before.translate(_ZEROS), after.translate(_ZEROS), end - start >= 6)
        if says is _Says.CODE or (says is _Says.WAY_IN and any(in_written(text, (start, end)))):
            yield start, end
        elif before.endswith(("'", '"')) and text.startswith(before[-1], end):
            around = folded[max(0, start - 300) : start].rpartition("\n")[2]
            key = before.rstrip("'\": =[").rpartition(" ")[2]
            around += folded[end : end + 300].partition("\n")[0]
            is_literal = _is_in_template(text, start) and not _FAULT.search(before)
            if (is_literal or _SURELY_LOCK.search(around)) and not is_quantity(key):
                yield start, end


def _is_in_template(text: str, start: int) -> bool:
    """Tell whether quoted digits are a template's own string, and not the name of a part."""
    quote = start - 1 - text.endswith("''", 0, start)
    is_named = _PART_BEFORE.search(text, max(0, quote - 6), quote) or _BUTTON.match(text, start)
    return not is_named and is_in_expression(text, quote)


_Says = Enum("_Says", "NOTHING WAY_IN CODE")


@lru_cache(maxsize=2048)
def _said_around(before: str, after: str, is_long: bool) -> _Says:
    """Tell whether a sentence calls its number a code, or is about a lock or what opens a door."""
    before, after = before.rpartition("\n")[2], after.partition("\n")[0]
    if (
        _BEFORE_IN_PROSE.search(before)
        or _follows_code(before, is_long)
        or _AFTER_IN_PROSE.match(after)
    ):
        return _Says.CODE
    before = _SENTENCE_END.split(before)[-1]
    # An entity's id says what a reading is of.
    words = _IDENTIFIER.sub("", f"{before}0{_SENTENCE_END.split(after)[0]}")
    is_about = _SURELY_WAY_IN.search(words) or (
        _ENTERS.search(words) and _PERHAPS_LOCK.search(words)
    )
    return _Says.WAY_IN if is_about and not _FAULT.search(before) else _Says.NOTHING


def _follows_code(before: str, is_long: bool) -> bool:
    """Judge "Türcode: 4821". A bare "code" is a fault's as well, but those are shorter."""
    if not (match := _CODE_BEFORE.search(before)):
        return False
    return names_lock(match[0], surely=True) or (is_long and not match[1])


def dialled(folded: str) -> Iterator[Span]:
    """Yield the numbers in "the safe's combination is 38-12-57"."""
    return (match.span(1) for match in _DIALLED.finditer(folded))


def in_note(text: str, about: str) -> Iterator[Span]:
    """Yield the codes in a calendar's or a list's text. `about` names what it belongs to."""
    if is_code(text.strip()):
        yield 0, len(text)
    elif is_about_codes(f"{about} {text}"):
        yield from find(text)
    else:
        yield from in_written(text)


def is_about_codes(text: str) -> bool:
    """Tell whether a note, or the name of its calendar, speaks of a way in."""
    lowered = text.lower()
    return names_lock(lowered) or bool(_WAY_IN.search(lowered) or _SURELY_WAY_IN.search(lowered))


def stands_alone(text: str, start: int) -> bool:
    """Tell that a known word is meant. Digits with a unit are a reading that happens to match."""
    return not _SHORT_NUMBER.match(text, start) or NUMBER.match(text, start) is not None
