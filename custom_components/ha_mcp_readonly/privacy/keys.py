"""The key layer: a value is secret because of the name that it stands under."""

import re
from enum import Enum, auto
from functools import lru_cache
from http import HTTPStatus
from urllib.parse import unquote

from homeassistant.const import Platform
from homeassistant.util import slugify

from . import codes
from .languages import KEY, PASSWORD_IN_NAMES
from .mask import ANY_MASK
from .strength import looks_random


class Kind(Enum):
    """What a key's name says about its value."""

    PLAIN = auto()
    SECRET = auto()  # `password`: whatever the value is
    HELD_CODE = auto()  # a helper that holds a code: any number of three digits or more
    CODE = auto()  # `code`: unless it is an HTTP status
    PIN = auto()  # `pin`: unless it names a pin on a board
    OPAQUE = auto()  # `key`, `auth`: only if the value looks random
    DIGITS = auto()  # a text helper: a value of four to nine digits, and each code in a longer one
    NEAR_LOCK = auto()  # each number of four to eight digits in it
    WRITTEN = (
        auto()
    )  # what an automation or a request spells out: the same, bar counts and formulas
    NOTE = auto()  # a calendar's text: the same, if it speaks of a door or a code
    COMMAND = auto()  # each argument that may be a password
    # Personal details.
    STREET = auto()
    NETWORK = auto()
    PHONE = auto()
    PRIVATE = auto()  # what a phone reports, such as its last notification
    ADDRESS = auto()  # of a device on a network, or of a house
    COORDINATE = auto()
    SUN_TIME = auto()
    # What looks like one of the above, and is not.
    VERSION = auto()
    ID = auto()
    TOPIC = auto()
    NO_CODE = auto()


def words(text: str) -> frozenset[str]:
    """Make a word list from text, which reads better than a long literal."""
    return frozenset(text.split())


TEXT_DOMAINS = ("text.", "input_text.")
NUMBER_DOMAINS = ("number.", "input_number.")
CREDENTIAL_KINDS = frozenset({Kind.SECRET, Kind.CODE, Kind.PIN, Kind.OPAQUE})
_OF_STATES = frozenset(
    {Kind.STREET, Kind.NETWORK, Kind.PHONE, Kind.ADDRESS, Kind.COORDINATE, Kind.VERSION}
)
_KIND_BY_DOMAIN = {"sun": Kind.SUN_TIME, "calendar": Kind.NOTE, "todo": Kind.NOTE}
#: The keys that define an action's field or a blueprint's input, which may be called `password`.
FIELD_KEYS = words("name description selector required example advanced filter collapsed")

_FOREIGN_PASSWORD = "|".join(
    word if len(word) > 6 else rf"(?<![a-z]){word}(?![a-z])" for word in sorted(PASSWORD_IN_NAMES)
)
_SECRET_ANYWHERE = re.compile(
    r"passw(?:or[dt]|d)|pass_?(?:phrase|code|key)|api_?(?:key|token)|(?<![a-z])psk(?![a-z])|"
    + _FOREIGN_PASSWORD
)
_SECRET_ENDING = re.compile(
    r"""(?:token|secret|secrets|credentials?|(?<![a-z])(?:creds|rfid|[jz]eton)
    |authorization|bearer|cookies?|(?<![a-z])(?:pwd?|psw(?:r?d)?|jwt|t?otp|voucher)
    |(?<![a-z])(?!by|com|sur|low|high|band|over|under|tres|encom)[a-z]{2,8}pass
    |(?:token|secret|credentials?)_(?:value|hash|info)|(?:secret|security)_answer
    |webhook_?id|cloudhook|(?:cloudhook|webhook)_url|auth_?sig|(?:^|_)ltpk|(?:^|_)ltsk|(?:^|_)irk
    |(?:access|refresh|auth)_tokens|ext(?:ended)?_pan_id|(?:dataset|operational)_tlvs?|pskc
    |^(?:snmp_)?community|^x_auth
    |(?:access|secret|private|priv|encryption|encrypt|network|app|application|auth|client|local
      |licen[cs]e|session|signing|shared|master|bind|link|ssh|aes|consumer|subscription|stream
      |account|admin|security|wifi|wpa|wep|ota|noise|unauthenticated|authenticated|legacy
      |(?<![a-z])ap|access_control|long_range|pairing|user|install)_?keys?
    |(?:^|_)(?:alarm|default|user|lock|unlock|access|pairing|setup|pin|arm|disarm|door|security
      |auth|authorization|verification|gate|garage|master|panel|installer|install|secret|guest
      |keypad|safe|otp|mfa|2fa|factor|sms|valid|allowed|accepted|correct|entered|entry)_?codes?
    )$""",
    re.VERBOSE,
)
# A service invents a header to be told who is calling. These few have other jobs.
_OWN_HEADER = re.compile(
    r"(?i)x-(?!forwarded|real-|request|frame|content|rate|powered|cache|xss|amz-(?:date|cf)|axis"
    r"|title|priority|tags|icon|click|actions|attach|markdown|target|plex-(?!token))[a-z]{2}"
)
_USUAL_HEADER = re.compile(
    r"(?i)content|accept|user.agent|cache|host|origin|referer|conn|pragma|soap|date|server|vary|x-"
    r"|sec-|access-control|transfer|expires|etag|last-|title|tags|prio|click|actions|attach|icon"
    r"|markdown|upgrade|keep|strict|name|desc|selector|required|default|example"
)
_OPAQUE_WORDS = (
    words("token tokens secret auth sig signature session sessionid sid appid salt badge") | KEY
)
_OF_A_SERVICE = words("api wifi wlan")
# A last word that makes the key say something about a credential, not hold it.
_ABOUT = words(
    """type types format required mode method enabled disabled set length len count limit usage
    used file path name names label description hint field entity template sensor expiry expires
    expiration expired at in time timeout date age changed updated valid status state error
    endpoint scope protected protection prompt policy strength attempts"""
)
# The settings of a helper or script that is itself called `door_code` or `new_guest_password`.
_SETTINGS = words("alias icon min max step pattern sequence fields unique_id")
_NOT_A_PASS = words("low high band by first second single multi next last iss mountain day season")
_COUNTS = words("max min num total input output prompt completion per next page")
_VERSION_WORDS = words("version versions firmware fw sw hw ver build release revision")
_ADDRESS_WORDS = words(
    """ip ipv host hostname address addr gateway dns mac bssid adresse adres adress adresa direccion
    indirizzo endereco"""
)
_ID_KEY = re.compile(
    r"id|ids|uuid|(?:\w+_)?(?:device|entity|unique|entry|subentry|run|context|parent|user|area|trigger"
    r"|automation|item|category|tag|pipeline|agent|notification|issue|backup)_ids?|(?:\w+_)?sha"
)
_KIND_BY_LAST_WORD = {
    **dict.fromkeys(words("street strasse straat thoroughfare postcode"), Kind.STREET),
    **dict.fromkeys(words("telephone msisdn caller recipient recipients"), Kind.PHONE),
    **dict.fromkeys(words("topic topics"), Kind.TOPIC),
}
_KIND_BY_NAME = tuple(
    (re.compile(pattern), kind)
    for pattern, kind in (
        (r"(?:shell_|adb_)?command(?:_(?:on|off|state|open|close|stop))?|cmd", Kind.COMMAND),
        (r"next_(?:dawn|dusk|midnight|noon|rising|setting)|wanted_time_\w+", Kind.SUN_TIME),
        (r"(?:\w+_)?(?:phone|mobile|caller)_(?:number|id)|phone|imei|imsi", Kind.PHONE),
        (r"(?:\w+_)?(?:(?:wifi|wlan|network)_name|e?ss_?ids?(?:_filter|_list)?)", Kind.NETWORK),
        (
            r"(?:\w+_)?(?:licen[cs]e_?plate|number_plate|kennzeichen|kenteken|iban|iccid|pesel|personnummer|immatriculation|targa|matricula|rejestracja)",
            Kind.PRIVATE,
        ),
        (r"(?:\w+_)?(?:street_name|house_number|postal_code)", Kind.STREET),
    )
)
_COORDINATE_WORDS = words(
    "latitude longitude lat lon lng long latlng latlon gps coordinates coords location"
)
_DOMAINS = {*Platform} | words(
    """automation script group person zone counter timer schedule input_text input_number
    input_boolean input_select input_button input_datetime"""
)
_TELLING_ENDINGS = tuple(
    PASSWORD_IN_NAMES
    | words(
        "password passwort passphrase psk key token code otp voucher _wifi _wlan _pin code_slot"
    )
)
# A text helper with one of these words in its name holds a way in, unless its last word says not.
_OF_ACCESS = (
    words(
        "login admin secret auth pass pw pwd creds credentials passphrase geheim zugang wifi wlan"
    )
    | KEY
)
_NO_ACCESS = _ABOUT | words("user username message text note url host email result ip mac signal")
_TYPED_IN = tuple(words("keypad entry entered input keys digits sequence value pressed buffer"))
_HTTP_STATUSES = frozenset(str(status.value) for status in HTTPStatus if status >= 200)

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|2fa")
_ENTITY_ID = re.compile(r"([a-z_]+)\.[a-z0-9_]+")
_URL_PASSWORD = re.compile(r"://[^\s/@:]{0,200}+:([^\s/]{1,200})@")
_BOARD_PIN = re.compile(
    r"(?i)(?:gpio|io|adc|dac|p[a-k]?|[adg])?_?(?:\d\d?(?:[._]\d\d?)?|\$\{?[a-z_]+\d?\}?)"
    r"|[rt]x\d?|vcc"
)
_SHORT_KEY = re.compile(r"\+?(?=(?:\d*+[A-Za-z]){2})(?=(?:[A-Za-z]*+\d){2})[A-Za-z0-9]{6,}")
_TAG = re.compile(r"!(?:secret|input|env_var|include\w*) +[\w./-]+|\$\{\w+\}|\$[a-z]+(?:_[a-z]+)+")
_TEMPLATE = re.compile(r"(?:Bearer |Basic |Token )?\{[{%].*[}%]\}", re.DOTALL)
_LOOKUP = re.compile(r"""(['"])[a-z_]+\.\w+\1|(?:\[|, ?|get\()(['"])[a-z_]+\2[\])]|''|"{2}""")
_LITERAL = re.compile(r"""['"]|(?<!\w)\d{3}|[}%]\}\s*[^\s{]""")


def is_entity_id(text: str) -> bool:
    """Tell `sensor.token` from `mqtt.token`."""
    return (match := _ENTITY_ID.fullmatch(text)) is not None and match[1] in _DOMAINS


def kind_of(key: str) -> Kind:
    """Classify a key, whether it is spelled `api_key`, `apiKey` or `X-API-Key`."""
    return _classify(key[-80:])


@lru_cache(maxsize=4096)
def _classify(key: str) -> Kind:
    parts = [word.lower() for word in _WORD.findall(key if key.isascii() else slugify(key))]
    if not parts or is_entity_id(key):
        return Kind.PLAIN
    last = parts[-1]
    if last in _VERSION_WORDS:
        return Kind.VERSION
    if kind := _kind_by_name("_".join(parts), last):
        return kind
    if last in _ADDRESS_WORDS:
        return Kind.ADDRESS
    if last in _COORDINATE_WORDS or not {"latitude", "longitude"}.isdisjoint(parts):
        return Kind.COORDINATE
    if last == "template" and parts[-2:-1] in (["code"], ["password"], ["pin"], ["token"]):
        return _credential_kind(parts[:-1])  # an alarm's `code_template` spells its codes out
    # A sentence used as a key, such as an automation's alias, names no credential.
    if last in _ABOUT or (last == "url" and "hook" not in key.lower()) or key.count(" ") > 2:
        return Kind.PLAIN
    return Kind.SECRET if _OWN_HEADER.match(key) else _credential_kind(parts)


def _kind_by_name(name: str, last: str) -> Kind | None:
    if _ID_KEY.fullmatch(name):
        return Kind.ID
    named = (kind for pattern, kind in _KIND_BY_NAME if pattern.fullmatch(name))
    return next(named, None) or _KIND_BY_LAST_WORD.get(last)


def _credential_kind(parts: list[str]) -> Kind:
    name, last = "_".join(parts), parts[-1]
    if last == "token" and not _COUNTS.isdisjoint(parts):
        return Kind.OPAQUE
    if last == "tokens" and not _COUNTS.isdisjoint(parts):
        return Kind.PLAIN
    if _SECRET_ANYWHERE.search(name) or _SECRET_ENDING.search(name):
        return Kind.SECRET
    if not KEY.isdisjoint(parts) and (len(parts) == 1 or not _OF_A_SERVICE.isdisjoint(parts)):
        return Kind.SECRET
    if last == "pass" and _NOT_A_PASS.isdisjoint(parts):
        return Kind.SECRET
    if name in ("code", "codes"):
        return Kind.CODE
    if last == "pin":
        return Kind.PIN
    if last.endswith(("key", "keys")) or not _OPAQUE_WORDS.isdisjoint(parts):
        return Kind.OPAQUE
    return Kind.PLAIN


@lru_cache(maxsize=65_536)
def kind_of_entity(entity_id: str) -> Kind:
    """Classify `sensor.wifi_password` or `sensor.hub_firmware` as its name would be as a key."""
    domain, _, name = entity_id.rstrip("_0123456789").partition(".")
    if domain in _KIND_BY_DOMAIN:
        return _KIND_BY_DOMAIN[domain]
    # Lock managers keep each PIN in a helper, and read it back into a sensor for its slot.
    kind = Kind.SECRET if name.endswith("code_slot") else kind_of(name)
    if f"{domain}." in NUMBER_DOMAINS:
        is_code = kind in (Kind.SECRET, Kind.CODE, Kind.PIN) or codes.is_named_code(name)
        return Kind.HELD_CODE if is_code else Kind.PLAIN
    if f"{domain}." in TEXT_DOMAINS:
        if kind in (Kind.SECRET, Kind.CODE, Kind.PIN):
            return Kind.SECRET
        if kind in _OF_STATES:
            return kind
        if codes.is_named_code(name) and codes.names_lock(name):
            return Kind.SECRET
        if not _OF_ACCESS.isdisjoint(parts := name.split("_")) and parts[-1] not in _NO_ACCESS:
            return Kind.SECRET
        return Kind.PLAIN if codes.is_quantity(name.removesuffix("_id")) else Kind.DIGITS
    if domain == "sensor" and (kind := _kind_of_sensor(name, kind)) is not Kind.PLAIN:
        return kind
    is_code = (codes.is_named_code(name) and (codes.names_lock(name) or "code" not in name)) or (
        name.endswith(_TYPED_IN) and codes.names_lock(name, surely=True)
    )
    return Kind.DIGITS if is_code and not codes.is_quantity(name) else Kind.PLAIN


def _kind_of_sensor(name: str, kind: Kind) -> Kind:
    """Only the ending tells: `sensor.password_manager_cpu` holds none."""
    if name.startswith("sun_next_"):
        return Kind.SUN_TIME
    if name.endswith("geocoded_location"):
        return Kind.STREET
    if name.endswith(("last_notification", "removed_notification", "notification_count")):
        return Kind.PRIVATE
    if name.endswith("wifi_connection"):
        return Kind.NETWORK
    if name.endswith(("sms", "message", "mail", "notification")):
        return Kind.WRITTEN
    if name.endswith("alarm_code"):  # a heat pump's is a fault
        return Kind.DIGITS
    if kind is Kind.SECRET and name.partition("_")[0] in PASSWORD_IN_NAMES:  # `haslo_wifi`
        return kind
    if kind in (Kind.SECRET, Kind.PIN):
        return kind if name.endswith(_TELLING_ENDINGS) else Kind.PLAIN
    return kind if kind in _OF_STATES else Kind.PLAIN


def holds_id(kind: Kind, value: str) -> bool:
    """Tell whether a key makes its value an id. A topic of one level may be all that guards it."""
    return " " not in value if kind is Kind.ID else kind is Kind.TOPIC and "/" in value


def is_reference(value: str) -> bool:
    """Tell whether a value only says where a credential comes from, as `!secret wifi` does."""
    value = value.strip()
    if value == "**REDACTED**" or ANY_MASK.fullmatch(value):
        return True
    if _TAG.fullmatch(value) or is_entity_id(value):
        return True
    return bool(_TEMPLATE.fullmatch(value)) and not _LITERAL.search(_LOOKUP.sub("", value))


def is_credential(kind: Kind, value: str) -> bool:
    """Tell whether a value is a credential, given the kind of key that it stands under."""
    if kind not in CREDENTIAL_KINDS or not value or is_reference(value):
        return False
    if kind is Kind.CODE:
        return value not in _HTTP_STATUSES
    if kind is Kind.PIN:
        return not _BOARD_PIN.fullmatch(value)
    return (
        kind is Kind.SECRET
        or looks_random(value)
        or codes.may_be_code(value)
        or bool(_SHORT_KEY.fullmatch(value))
    )


def url_passwords(text: str) -> set[str]:
    """Return the passwords of the URLs in a text, which a log may quote without the rest."""
    return {unquote(password) for password in _URL_PASSWORD.findall(text)}


def hides(kind: Kind, value: str) -> bool:
    """Decide for structured data and the keys of a file: the key layer's one entry point."""
    if kind is Kind.HELD_CODE:
        digits = value.removesuffix(".0")
        return codes.is_code(value) or (len(digits) >= 3 and digits.isdigit())
    if kind is Kind.DIGITS:
        return codes.is_code(value)
    return is_credential(kind, value)


def is_setting(key: str) -> bool:
    """Tell whether a key says something about a field or a helper that is called `password`."""
    return key in FIELD_KEYS or key in _SETTINGS or key.rpartition("_")[2] in _ABOUT


def is_fixed_secret(outer_key: str | None, key: str) -> bool:
    """Tell a credential by the key above its own: ESPHome's, or a header that is no usual one."""
    if outer_key == "headers":
        return not _USUAL_HEADER.match(key)
    return key == "key" and outer_key == "encryption"


def kind_within(outer: Kind, key: str) -> Kind:
    """Classify a key inside a mapping that itself stands under a key of kind `outer`."""
    kind = kind_of(key)
    if outer is Kind.COMMAND and kind not in CREDENTIAL_KINDS:
        return outer  # `shell_command` has a command under each name
    if outer is not Kind.SECRET or kind is Kind.VERSION:
        return kind
    return kind if is_setting(key) else Kind.SECRET
