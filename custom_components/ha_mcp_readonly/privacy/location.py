"""What says where a home is: IP addresses, which are masked, and coordinates, which are rounded."""

import re
from collections.abc import Container, Iterator
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address

from .mask import Span, mask_spans

#: A hundredth of a degree of latitude is 1.1 km.
DECIMALS = 2

# The hints start with a literal, which makes them many times faster than the patterns.
_IPV4_HINT = re.compile(r"\.\d{1,3}\.\d{1,3}\.\d")
_IPV4 = re.compile(r"(?<![0-9A-Za-z])(?<!\d\.)\d{1,3}(?:\.\d{1,3}){3}(?![0-9A-Za-z]|\.\d)")
_IPV6_HINT = re.compile(r":(?<=[0-9a-fA-F]{4}:)[0-9a-fA-F]{0,4}:")
_IPV6 = re.compile(r"(?i)(?<!\w)(?:[23][0-9a-f]{3}|f[cde][0-9a-f]{2})(?::[0-9a-f]{0,4}){2,7}(?!\w)")
_VERSION_WORD = r"(?<![a-z])(?:versions?|firmware|fw|sw|hw|ver|build|release|installed|latest)"
_RIGHT_AFTER_VERSION = re.compile(rf"(?i)(?:{_VERSION_WORD}|[a-z]version)[\s:='\"|]{{0,4}}$|==$")
_AFTER_VERSION = re.compile(rf"(?i){_VERSION_WORD}(?![a-z])|update\.")
_AFTER_ADDRESS_WORD = re.compile(
    r"(?i)(?:(?<![a-z])(?:ip|ipv4|host|address|addr|server|gateway|dns|from|to|at)|//|@)"
    r"[\s:='\"|(]{0,4}$"
)

_DECIMAL_HINT = re.compile(r"\.\d\d\d")
_NUMBER = r"-?\d{1,3}\.\d{3,}+"
_NAMED = re.compile(
    rf"(?i)(?<![a-z])(?:latitude|longitude|lat|lon|lng|long)['\"]?[ :=]{{1,4}}['\"]?({_NUMBER})"
)
_PAIR = re.compile(rf"(?<![\w.:])({_NUMBER})(?:, ?|%2C)({_NUMBER})(?!\w|\.\d)")
# Weather services make ids and titles of a position: `home_52.373104-4.892215_hourly`.
_JOINED = re.compile(r"(?<![\d.:])(\d{1,3}\.\d++)[-_]-?(\d{1,3}\.\d++)(?!\.\d)")
_PLACE_WORD = re.compile(r"(?i)gps|locat|coord|position|maps|geo|origin|destination|latl|zone")
_PRECISE = re.compile(r"-?\d+\.\d{3,}")


def mask(text: str, versions: Container[str] = ()) -> str:
    """Mask IP addresses and round coordinates. `versions` are known not to be addresses."""
    if "." in text:
        if _IPV4_HINT.search(text):
            text = mask_spans(text, _ipv4(text, versions))
        if _DECIMAL_HINT.search(text):
            text = _PAIR.sub(_round_pair, _NAMED.sub(_round_named, text))
            text = _JOINED.sub(_round_joined, text)
    if ":" in text and _IPV6_HINT.search(text):
        text = mask_spans(text, _ipv6(text))
    return text


def mask_address(text: str) -> str:
    """Mask text that is known to hold an address, even one that could be a version."""
    return mask(f"ip {text}").removeprefix("ip ")


def round_numbers(text: str) -> str:
    """Round every number in text that is known to hold coordinates."""
    return _PRECISE.sub(lambda match: _rounded(match[0]), text) if len(text) < 200 else text


def _ipv4(text: str, versions: Container[str]) -> Iterator[Span]:
    for match in _IPV4.finditer(text):
        try:
            address = IPv4Address(match[0])
        except ValueError:
            continue
        # These are the same in every home, and a netmask is among the reserved ones.
        if address.is_loopback or address.is_multicast or address.is_reserved:
            continue
        before = text[max(0, match.start() - 80) : match.start()].rpartition("\n")[2]
        if not (address.packed[0] == 0 or match[0] in versions or _is_version(address, before)):
            yield match.span()


def _is_version(address: IPv4Address, before: str) -> bool:
    if _RIGHT_AFTER_VERSION.search(before[-16:]):
        return True
    if not address.is_global:
        return False
    is_small = address.packed[0] < 10 and max(address.packed[1:3]) < 32
    if _AFTER_ADDRESS_WORD.search(before[-16:]):
        return is_small and bool(_AFTER_VERSION.search(before))
    is_listed = before.rstrip().endswith(("|", ">", "→", ":"))
    return is_small or (is_listed and bool(_AFTER_VERSION.search(before)))


def _ipv6(text: str) -> Iterator[Span]:
    for match in _IPV6.finditer(text):
        found = match[0] if match[0].endswith("::") else match[0].rstrip(":")
        with suppress(ValueError):
            IPv6Address(found)
            yield match.start(), match.start() + len(found)


def _rounded(number: str) -> str:
    return f"{float(number):.{DECIMALS}f}"


def _round_named(match: re.Match[str]) -> str:
    return match.string[match.start() : match.start(1)] + _rounded(match[1])


def _round_pair(match: re.Match[str]) -> str:
    """Round two numbers if they are a position, and not a colour or two readings."""
    before = match.string[max(0, match.start() - 40) : match.start()]
    decimals = [len(number.partition(".")[2]) for number in match.groups()]
    # A receiver gives five to eight decimals; a division gives fifteen.
    is_position = _PLACE_WORD.search(before) or (min(decimals) >= 4 and 5 <= max(decimals) <= 8)
    return _round_both(match) if is_position else match[0]


def _round_joined(match: re.Match[str]) -> str:
    """Round two joined numbers, unless they are as short as those of a range or a version."""
    decimals = [len(number.partition(".")[2]) for number in match.groups()]
    return _round_both(match) if min(decimals) >= 3 or max(decimals) >= 5 else match[0]


def _round_both(match: re.Match[str]) -> str:
    if not 1 <= max(abs(float(number)) for number in match.groups()) <= 180:
        return match[0]
    return _rounded(match[1]) + match.string[match.end(1) : match.start(2)] + _rounded(match[2])
