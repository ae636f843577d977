"""Blurs what says where a home is: coordinates to a kilometre, the sun's times to a minute."""

import re
from collections.abc import Sequence

#: A hundredth of a degree of latitude is 1.1 km.
DECIMALS = 2
# How far from the home's own latitude or longitude a number of so many decimals counts as one.
_CLOSE = {3: 0.01, 4: 0.05}
_CLOSE_IF_PRECISE = 0.25

type Position = tuple[float, ...]

_ONE_LINE = 2_000
# Not the fraction of a second, which every line of a log has.
_DECIMAL_HINT = re.compile(r"\.\d\d\d(?<!\d\d:\d\d\.\d\d\d)")
_NUMBER = r"-?\d{1,3}\.\d{3,}+"
_ALONE = re.compile(r"(?<![\d.])(?<!\d:)\d{1,3}\.(\d{3,}+)(?!\.\d)")
_COMMA_HINT = re.compile(r",(?<=\d,)\d{4}")
_WITH_COMMA = re.compile(r"(?<![\d.])(?<!\d[:,])\d{1,3},(\d{4,}+)(?![.,]\d)")
_NAMED = re.compile(
    rf"(?i)(?<![a-z])m?(?:latitude|longitude|lat|lon|lng|long)['\"]?[ :=]{{1,4}}['\"]?({_NUMBER})"
)
_PAIR = re.compile(rf"(?<![\w.:])({_NUMBER})(?:, ?|%2C)({_NUMBER})(?!\w|\.\d)")
# Weather services make ids and titles of a position: `home_52.373104-4.892215_hourly`.
_JOINED = re.compile(r"(?<![\d.:])(\d{1,3}\.\d++)[-_]-?(\d{1,3}\.\d++)(?!\.\d)")
_PLACE_WORD = re.compile(r"(?i)gps|locat|coord|position|maps|geo|origin|destination|latl|zone|q=")
_MAP_LINK = re.compile(r"(?i)(?:maps?[./=?]|waze\.|geo:)[^\s'\"]{1,400}+")
_IN_A_DRAWING = re.compile(r"(?:\d[ ,]+-?|(?<![a-zA-Z])[MLCSQTAmlcsqta] ?-?)\Z")
_DRAWING_GOES_ON = re.compile(r"[ ,]*+[MLCSQTAZmlcsqtaz]? ?-?\d*\.\d")
_PRECISE = re.compile(r"-?\d+\.\d{3,}")
_SECONDS = re.compile(r"(\d\d-\d\d[T ]\d\d:\d\d):\d\d(?:\.\d+)?")
_SUN_TIME = re.compile(
    r"next_(?:dawn|dusk|midnight|noon|rising|setting)\W{1,4}\d{4}-[-\d]{5}[T ][\d:.]{8,15}"
)


def blur(text: str, home: Position) -> str:
    """Round the coordinates and the sun's times in any text."""
    if "next_" in text:
        text = _SUN_TIME.sub(lambda match: to_the_minute(match[0]), text)
    if home and "," in text and _COMMA_HINT.search(text):
        text = _WITH_COMMA.sub(lambda match: _round_with_comma(match, home), text)
    if "." not in text or not _DECIMAL_HINT.search(text):
        return text
    if len(text) > _ONE_LINE and "\n" in text:
        return "\n".join([blur(line, home) for line in text.split("\n")])
    text = _MAP_LINK.sub(lambda match: _PRECISE.sub(_round_match, match[0]), text)
    text = _JOINED.sub(_round_joined, _PAIR.sub(_round_pair, _NAMED.sub(_round_named, text)))

    def round_close(match: re.Match[str]) -> str:
        return _rounded(match[0]) if _is_close(float(match[0]), len(match[1]), home) else match[0]

    return _ALONE.sub(round_close, text) if home else text


def is_near(number: float, home: Position) -> bool:
    """Tell whether a precise number is close to the home's latitude or longitude."""
    if all(abs(abs(number) - abs(degrees)) > _CLOSE_IF_PRECISE for degrees in home):
        return False
    decimals = len(repr(number).partition(".")[2])
    return decimals > DECIMALS and _is_close(abs(number), decimals, home)


def is_pair(items: Sequence[object]) -> bool:
    """Tell whether a list is a position: two numbers with as many decimals as a receiver gives."""
    if len(items) != 2:
        return False
    numbers = [item for item in items if type(item) is float]
    is_precise = all(5 <= len(repr(each).partition(".")[2]) <= 8 for each in numbers)
    return len(numbers) == 2 and is_precise and 1 <= max(map(abs, numbers)) <= 180


def round_numbers(text: str) -> str:
    """Round every number in text that is known to hold coordinates."""
    return _PRECISE.sub(_round_match, text) if len(text) < 200 else text


def to_the_minute(text: str) -> str:
    """Drop the seconds of each time. Two exact times of the sun fix a place to a metre."""
    return _SECONDS.sub(r"\1:00", text)


def _is_close(number: float, decimals: int, home: Position) -> bool:
    reach = _CLOSE.get(decimals, _CLOSE_IF_PRECISE)
    # Prices and ratios lie near the equator and the meridian.
    return any(abs(number - abs(at)) <= (reach if abs(at) > 1 else _CLOSE[3]) for at in home)


def _rounded(number: str) -> str:
    return f"{float(number):.{DECIMALS}f}"


def _round_with_comma(match: re.Match[str], home: Position) -> str:
    number = match[0].replace(",", ".")
    is_close = _is_close(float(number), len(match[1]), home)
    return _rounded(number).replace(".", ",") if is_close else match[0]


def _round_match(match: re.Match[str]) -> str:
    return _rounded(match[0])


def _round_named(match: re.Match[str]) -> str:
    return match.string[match.start() : match.start(1)] + _rounded(match[1])


def _round_pair(match: re.Match[str]) -> str:
    """Round two numbers if they are a position, and not a colour or two readings."""
    before = match.string[max(0, match.start() - 40) : match.start()]
    decimals = [len(number.partition(".")[2]) for number in match.groups()]
    # A receiver gives five to eight decimals; a division gives fifteen.
    is_position = _PLACE_WORD.search(before) or (min(decimals) >= 5 and max(decimals) <= 8)
    return _round_both(match) if is_position else match[0]


def _round_joined(match: re.Match[str]) -> str:
    """Round two joined numbers, unless they are as short as those of a range or a version."""
    decimals = [len(number.partition(".")[2]) for number in match.groups()]
    return _round_both(match) if min(decimals) >= 3 or max(decimals) >= 5 else match[0]


def _round_both(match: re.Match[str]) -> str:
    text, (start, end) = match.string, match.span()
    if (
        not 1 <= max(abs(float(number)) for number in match.groups()) <= 180
        or _IN_A_DRAWING.search(text, max(0, start - 4), start)
        or _DRAWING_GOES_ON.match(text, end)
    ):
        return match[0]
    return _rounded(match[1]) + text[match.end(1) : match.start(2)] + _rounded(match[2])
