"""Finds personal details by their form, and numbers their masks so that equal stays equal."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address
from threading import Lock

from .keys import Kind, words
from .mask import Detail, fold

type Found = tuple[int, int, Detail]

_MOST_NUMBERED = 50_000

# The hints start with a literal, which makes them many times faster than the patterns.
_IPV4_HINT = re.compile(r"\.\d{1,3}\.\d{1,3}\.\d")
_IPV4 = re.compile(r"[0-9](?<![0-9A-Za-z].)(?<!\d\..)\d{0,2}(?:\.\d{1,3}){3}(?![0-9A-Za-z]|\.\d)")
_IPV6_HINT = re.compile(r":(?<=[0-9a-fA-F]{4}:)[0-9a-fA-F]{0,4}:")
_IPV6 = re.compile(r"(?i)(?<!\w)(?:[23][0-9a-f]{3}|f[cde][0-9a-f]{2})(?::[0-9a-f]{0,4}){2,7}(?!\w)")
_VERSION_WORD = r"(?<![a-z])(?:versions?|firmware|fw|sw|hw|ver|build|release|installed|latest)"
_RIGHT_AFTER_VERSION = re.compile(rf"(?i)(?:{_VERSION_WORD}|[a-z]version)[\s:='\"|]{{0,4}}$|==$")
_AFTER_VERSION = re.compile(rf"(?i){_VERSION_WORD}(?![a-z])|updat|upgrad")
_AFTER_ADDRESS_WORD = re.compile(
    r"(?i)(?:(?<![a-z])(?:ip|ipv4|host|address|addr|server|gateway|dns|from|to|at)|//|@)"
    r"[\s:='\"|(]{0,4}$"
)

_HEX = "[0-9A-Fa-f]{2}"
_NAME = r"[A-ZÀ-Þ][^\W\d_]++"
_STREET_AFTER = (
    "Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Dr|Boulevard|Blvd|Court|Ct|Place|Pl|Way|Terrace"
    "|Close|Crescent|Parkway|Pkwy|Highway|Hwy|Square|Circle|Trail|Gardens|Grove|Loop"
)
_STREET_ENDING = (
    "traße|trasse|tr\\.|traat|weg|laan|gracht|plein|kade|gasse|platz|allee|gatan|vägen|vej|veien"
    "|gade|katu"
)
_STREET_BEFORE = (
    "[Rr]ue|[Aa]venue|[Bb]oulevard|[Cc]hemin|[Ii]mpasse|[Aa]llée|Via|Viale|Piazza|Corso|Calle|Plaza"
    "|Avenida|Rua|Travessa|ul\\."
)
_JOINER = r"(?: (?:de|du|des|la|le|del|della|da|do)\b)*+"
# The town is as good as rounded coordinates. A postal code after the street is not.
_POSTAL_CODE = r"\d{4,5}(?: ?[A-Z]{2}\b)?|[A-Z]{1,2}\d\w? \d[A-Z]{2}"
_POSTAL = rf"(?:,?(?: {_NAME},?){{0,3}}(?: [A-Z]{{2}})? (?:{_POSTAL_CODE})\b)?"


def _space_after(alternatives: str) -> str:
    """Look back from a space, which the regex engine finds far faster than one of many words."""
    return f"(?:{'|'.join(f'(?<={word} )' for word in alternatives.split('|'))})"


# (detail, hint, pattern)
_FORMS = tuple(
    (detail, re.compile(hint), re.compile(pattern))
    for detail, hint, pattern in (
        (
            Detail.MAC,
            rf"[:-]{_HEX}[:-]{_HEX}[:-]{_HEX}[:-]",
            # Eight pairs are a Zigbee address, by which automations name a device.
            rf"(?<![0-9A-Za-z])(?<!\b{_HEX}:){_HEX}([:-])(?:{_HEX}\1){{4}}{_HEX}"
            rf"(?![0-9A-Za-z]|:{_HEX}\b)",
        ),
        (
            Detail.EMAIL,
            r"@[\w-]+\.|%40",
            r"(?<![\w.+-])[\w.+-]{1,64}+(?:@|%40)(?:[A-Za-z0-9-]{1,63}+\.){1,5}"
            r"(?!(?:png|jpg|svg|js|local|lan|service)\b)[A-Za-z]{2,24}\b",
        ),
        (
            Detail.PHONE,
            r"[+-](?:(?<=\+)[1-9]\d?\d?[ (-]{0,2}\d|(?<=\d\d\d-)\d{4}\b)",
            r"(?<![\w.+])\+[1-9](?:[ ()-]{0,2}\d){8,14}(?![\w.]\d)"
            r"|(?<![\w.-])(?:\([2-9]\d\d\) ?|[2-9]\d\d-)\d{3}-\d{4}(?![\w-])",
        ),
        (
            # A national number starts with one zero, as nothing else of its length does.
            Detail.PHONE,
            r"0(?<![\w.:+/=#-]0)[1-9][\d /.-]{8}",
            r"0(?<![\w.:+/=#-]0)(?<!\d 0)[1-9]"
            r"(?:\d{0,3}[ /-]?\d{3,4} ?\d{3,5}(?<=[\d /-]{10})|([ .])\d\d(?:\1\d\d){3}"
            r"|\d{0,2}-\d{2,3} \d\d \d\d)"
            r"(?![\w:/-]|[ .]\d)",
        ),
        (
            Detail.VIN,
            r"[A-Z][A-Z0-9]{7}\d{4}",
            r"(?<![A-Za-z0-9])(?=\d{0,2}[A-Z])(?![0-9A-F]{17})"
            r"[A-HJ-NPR-Z0-9]{13}\d{4}(?![A-Za-z0-9])",
        ),
        (
            Detail.ADDRESS,
            rf" (?:{_STREET_AFTER})\b",
            rf"(?<![\w.:-])\d{{1,5}}[A-Za-z]?,?"
            rf"(?: (?:{_NAME}|[NSEW]\.?|\d+(?:st|nd|rd|th))){{1,3}}?"
            rf" (?:{_STREET_AFTER})\b{_POSTAL}",
        ),
        (
            Detail.ADDRESS,
            rf" (?=\d){_space_after(_STREET_ENDING)}",
            rf"\b(?:{_NAME}(?: (?=S)|(?<=er) ))?[A-ZÀ-Þ][\w-]{{0,40}}?(?:{_STREET_ENDING})"
            rf" \d{{1,4}}[a-zA-Z]?\b{_POSTAL}",
        ),
        (
            Detail.ADDRESS,
            rf" (?=[A-ZÀ-Þ]|d[aeou]|l[ae] ){_space_after(_STREET_BEFORE)}",
            rf"\b\d{{1,4}},? (?:{_STREET_BEFORE}){_JOINER}(?: {_NAME}){{1,3}}{_POSTAL}"
            rf"|\b(?:{_STREET_BEFORE}){_JOINER}(?: {_NAME}){{1,3}},? \d{{1,4}}\b{_POSTAL}",
        ),
    )
)
_ANY_HINT = re.compile(r"[\d@]|[:-][a-fA-F]{2}[:-]|::")
# Services that give a home a name on the internet.
_DYNAMIC_DOMAINS = tuple(
    f".{domain}"
    for domain in words(
        """duckdns.org ui.nabu.casa ddns.net dyndns.org hopto.org dynv6.net myfritz.net synology.me
        ts.net"""
    )
)
_DYNAMIC_HOST = re.compile(
    rf"(?<![\w-])(?!www\.)[\w-]{{1,63}}+(?:{'|'.join(map(re.escape, _DYNAMIC_DOMAINS))})\b"
)
# (detail, hints, pattern on folded text): these have no form of their own.
_LABELLED = tuple(
    (detail, words(hints), re.compile(pattern))
    for detail, hints, pattern in (
        (
            Detail.MAC,
            "mac",
            r"""mac(?:_address)?['"]?[:=] ?['"]?((?:[0-9a-f]{2}_?){5}[0-9a-f]{2})\b""",
        ),
        (Detail.HOST, "domains=", r"[?&]domains=([\w,-]++)(?!\.)"),
        (
            Detail.PHONE,
            "tel phone to=",
            r"(?:(?:\btel\b|tele(?:f|ph)on|\bphone)[^\n\d_|]{0,20}+|[?&]to=(?!1[5-9]\d{8}))"
            r"(?<![\w\[])(\+?\d(?:[ -]?\d){8,12}+)(?![\w:.]\w)",
        ),
        (
            Detail.TEXT,
            "pesel iban imei personnummer",
            r"""\b(?:pesel|iban|imei|personnummer)['"]?[:=] ?['"]?(\w{0,2}\d\w{8,31}+)""",
        ),
    )
)
_NAMED_NETWORK = re.compile(
    r"""ssid(?<!bssid)['"]?(?::\ ?|=|\ (?=['"]))(?:
    ['"]([^'"\n\[{]{1,32})['"]
    |([^\s'"!$\[{,;&)}][^\n,;&)}=|]{0,31}?)(?=[\ \t\r]*+$|[,;&)}]|\ \w+=|\ [|\#]))""",
    re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
# In a QR code, in Tasmota's commands, and in a note for guests that gives the password next.
_NETWORK_IN_PLACE = re.compile(
    r"""wifi:(?:[a-z]:[^;\n]{0,64}+;){0,3}?s:((?:\\;|[^;\n\[{]){1,64}+);
    |ssid[12]\ ([^;\n'"\[{]{1,32}+)
    |(?:wi-?fi|wlan|network|netzwerk|ssid)(?:\ ?name)?\**+:\**+\ `?([^\s\[{!'"][^\n`]{0,31}?)`?
        (?=[\ \r]*+(?:\n|\\n)[\s*-]*+(?:passw|kennwort|wachtwoord|mot\ de\ passe))
    |(?:wi-?fi|wlan)\ ?:\ ([\w-]{4,32}+)(?=[.,;\ ][^\n]{0,60}?\[redacted)
    |(?:wi-?fi|wlan)(?:\ is|:)\ ([^\s\[{!'"][^\n/,;]{0,31}?)
        (?=(?:\ ?[/,;]|,?\ and|\ with)\ (?:the\ )?(?:pw|pass))""",
    re.VERBOSE,
)
_NAMED_STREET = re.compile(
    r"""(?:(?:street|strasse|straat|house_number)(?:_name)?
    |(?:ad+res+[ea]?|indirizzo|direccion|endereco|osoite)
    (?=['"]?:\ (?!\S*+\ *+\#|['"]?[{!])(?=[^\n]{0,60}\d)[^\n:]{0,60}[a-z?]{4}\ ))
    ['"]?:\ ['"]?
    ([^\s'"!$\[{,}|>][^\n,}'"|]{0,60}?)(?=['",}]|[\ \t\r]*+$|\ \#)""",
    re.MULTILINE | re.VERBOSE,
)
_STREET_HINTS = words("str house_number dres indirizzo direccion endereco osoite")
_STREET_WORD = re.compile(rf"\A\(?(?:{_STREET_AFTER})\b|(?:{_STREET_ENDING}|{_STREET_BEFORE})\Z")
_ANY_PHONE = re.compile(r"\+?(?:[ ()./-]{0,2}\d){7,15}")
_BARE_MAC = re.compile(rf"(?:{_HEX}_?){{5}}{_HEX}")
_ANY_STREET = re.compile(r"(?=.{0,80}\d)(?=.{0,80}[^\W\d]{4})[\w.,'-]+\s[\w\s.,'/-]+\Z")
_READING = re.compile(r"-?\d{1,3}(?:\.\d+)?|\d{4}-\d\d-\d\d[T \d:.+Z-]*")
_SAYS_NOTHING = frozenset(
    {"", "n/a", "none", "null", "unknown", "not connected", "unknown ssid", "true", "false"}
)
_SEPARATORS = re.compile(r"[\s:()_-]")


class Numbering:
    """Gives each detail the same mask for as long as the integration is loaded."""

    def __init__(self) -> None:
        self._masks: dict[tuple[Detail, str], str] = {}
        self._counts: Counter[Detail] = Counter()
        self._lock = Lock()

    def mask(self, detail: Detail, value: str) -> str:
        """Return the mask of a value, however it is spelled."""
        is_number = detail in (Detail.MAC, Detail.PHONE)
        key = (detail, (_SEPARATORS.sub("", value) if is_number else value).lower())
        with self._lock:
            if key not in self._masks:
                if len(self._masks) >= _MOST_NUMBERED:
                    self._masks.clear()
                self._counts[detail] += 1
                self._masks[key] = f"[{detail} {self._counts[detail]}]"
            return self._masks[key]


def find(text: str, *, is_address: bool = False) -> Iterator[Found]:
    """Yield each personal detail. With `is_address`, four numbers are never a version."""
    yield from _by_label(text)
    if len(text) < 7 or not _ANY_HINT.search(text):
        return
    if _IPV4_HINT.search(text):
        yield from _ipv4(text, is_address)
    if ":" in text and _IPV6_HINT.search(text):
        yield from _ipv6(text)
    for detail, hint, pattern in _FORMS:
        if hint.search(text):
            yield from ((*match.span(), detail) for match in pattern.finditer(text))


def _by_label(text: str) -> Iterator[Found]:
    if "." in text and any(domain in text for domain in _DYNAMIC_DOMAINS):
        yield from ((*match.span(), Detail.HOST) for match in _DYNAMIC_HOST.finditer(text))
    folded = fold(text)
    for detail, hints, pattern in _LABELLED:
        if any(hint in folded for hint in hints):
            yield from ((*match.span(1), detail) for match in pattern.finditer(folded))
    if any(hint in folded for hint in ("wifi", "wi-fi", "wlan", "network", "netzwerk", "ssid")):
        for match in _NETWORK_IN_PLACE.finditer(folded):
            yield *match.span(match.lastindex or 0), Detail.NETWORK
    if any(hint in folded for hint in _STREET_HINTS):
        for match in _NAMED_STREET.finditer(folded):
            if folded[match.start() - 1 : match.start()] in " \n{'\"":
                yield *match.span(1), Detail.ADDRESS
    if "ssid" in folded:
        for match in _NAMED_NETWORK.finditer(text):
            if match[match.lastindex or 0].lower() not in ("none", "null", "unknown"):
                yield *match.span(match.lastindex or 0), Detail.NETWORK


def names_street(word: str) -> bool:
    """Tell whether a word can make those around it an address."""
    return _STREET_WORD.search(word) is not None


def whole(value: str | float, kind: Kind) -> Detail | None:
    """Tell which detail all of a value is, given what it stands under."""
    text = str(value).strip()
    if kind is Kind.PHONE:
        return Detail.PHONE if _ANY_PHONE.fullmatch(text) else None
    if not isinstance(value, str) or text.lower().strip("<>") in _SAYS_NOTHING:
        return None
    if kind is Kind.ADDRESS:
        if _BARE_MAC.fullmatch(text):
            return Detail.MAC
        return Detail.ADDRESS if _ANY_STREET.match(text) else None
    if kind is Kind.PRIVATE:
        return None if _READING.fullmatch(text) else Detail.TEXT
    return {Kind.STREET: Detail.ADDRESS, Kind.NETWORK: Detail.NETWORK}.get(kind)


def _ipv4(text: str, is_address: bool) -> Iterator[Found]:
    for match in _IPV4.finditer(text):
        if address := _telling_address(match[0]):
            before = text[max(0, match.start() - 80) : match.start()].rpartition("\n")[2]
            if is_address or not _is_version(address, before):
                yield *match.span(), Detail.IP


@lru_cache(maxsize=256)
def _telling_address(written: str) -> IPv4Address | None:
    try:
        address = IPv4Address(written)
    except ValueError:
        return None
    # These are the same in every home, and a netmask is among the reserved ones.
    is_common = address.is_loopback or address.is_multicast or address.is_reserved
    return None if is_common or not address.packed[0] else address


def _is_version(address: IPv4Address, before: str) -> bool:
    if _RIGHT_AFTER_VERSION.search(before[-16:]):
        return True
    if not address.is_global:
        return False
    first, *rest = address.packed
    is_small = max(rest[:2]) < 32 and (first < 10 or (first < 32 and rest[2] < 32))
    if _AFTER_ADDRESS_WORD.search(before[-16:]):
        return is_small and bool(_AFTER_VERSION.search(before))
    is_listed = before.rstrip().endswith(("|", ">", "→", ":"))
    return is_small or (is_listed and bool(_AFTER_VERSION.search(before)))


def _ipv6(text: str) -> Iterator[Found]:
    for match in _IPV6.finditer(text):
        found = match[0] if match[0].endswith("::") else match[0].rstrip(":")
        with suppress(ValueError):
            IPv6Address(found)
            yield match.start(), match.start() + len(found), Detail.IP
