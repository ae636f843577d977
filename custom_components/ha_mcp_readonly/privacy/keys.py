"""The key layer: a value is secret because of the name that it stands under."""

import re
from enum import Enum, auto
from functools import lru_cache
from http import HTTPStatus
from urllib.parse import unquote

from homeassistant.const import Platform
from homeassistant.util import slugify

from .mask import MASK
from .strength import looks_random


class Kind(Enum):
    """What a key's name says about its value."""

    PLAIN = auto()
    SECRET = auto()  # `password`: whatever the value is
    CODE = auto()  # `code`: unless it is an HTTP status
    PIN = auto()  # `pin`: unless it names a pin on a board
    OPAQUE = auto()  # `key`, `auth`: only if the value looks random
    VERSION = auto()
    COORDINATE = auto()
    ADDRESS = auto()


def words(text: str) -> frozenset[str]:
    """Make a word list from text, which reads better than a long literal."""
    return frozenset(text.split())


TEXT_DOMAINS = ("text.", "input_text.")
CREDENTIAL_KINDS = frozenset({Kind.SECRET, Kind.CODE, Kind.PIN, Kind.OPAQUE})
#: The keys that define an action's field or a blueprint's input, which may be called `password`.
FIELD_KEYS = words("name description selector required example advanced filter collapsed")

#: "Password" in other languages, spelled as in an entity id. Long ones may end a compound.
FOREIGN_PASSWORDS = words(
    """kennwort wachtwoord passord losenord adgangskode kodeord salasana jelszo contrasena
    mot_de_passe motdepasse palavra_passe senha haslo heslo sifre parol mi_ma pasuwado
    bimilbeonho"""
)
_FOREIGN_PASSWORD = "|".join(
    word if len(word) > 5 else rf"(?<![a-z]){word}(?![a-z])" for word in sorted(FOREIGN_PASSWORDS)
)
_SECRET_ANYWHERE = re.compile(
    r"passw(?:or[dt]|d)|pass_?(?:phrase|code|key)|api_?(?:key|token)|(?<![a-z])psk(?![a-z])|"
    + _FOREIGN_PASSWORD
)
_SECRET_ENDING = re.compile(
    r"""(?:token|secret|secrets|credentials?|authorization|bearer|cookies?|(?<![a-z])(?:pwd?|jwt)
    |(?:auth|crypto|admin|user|key|db)pass|(?:token|secret|credentials?)_(?:value|hash|info)
    |webhook_?id|cloudhook|(?:cloudhook|webhook)_url|auth_?sig|(?:^|_)ltpk|(?:^|_)ltsk|(?:^|_)irk
    |(?:access|refresh|auth)_tokens|ext(?:ended)?_pan_id|(?:dataset|operational)_tlvs?|pskc
    |^(?:snmp_)?community|^x_auth
    |(?:access|secret|private|priv|encryption|encrypt|network|app|application|auth|client|local
      |licen[cs]e|session|signing|shared|master|bind|link|ssh|aes|consumer|subscription|stream
      |account|admin|security|wifi|wpa|wep|ota|noise|unauthenticated|authenticated|legacy
      |(?<![a-z])ap|access_control|long_range|pairing|user|install)_?keys?
    |(?:^|_)(?:alarm|default|user|lock|unlock|access|pairing|setup|pin|arm|disarm|door|security
      |auth|authorization|verification|gate|garage|master|panel|installer|install|secret|guest
      |keypad|safe|otp|mfa|2fa|factor|sms)_?codes?
    )$""",
    re.VERBOSE,
)
_OPAQUE_WORDS = words("token tokens secret auth sig signature session sessionid sid appid salt")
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
_ADDRESS_WORDS = words("ip ipv host hostname address addr gateway dns")
_COORDINATE_WORDS = words(
    "latitude longitude lat lon lng long latlng latlon gps coordinates coords location"
)
_DOMAINS = {*Platform} | words(
    """automation script group person zone counter timer schedule input_text input_number
    input_boolean input_select input_button input_datetime"""
)
_TELLING_ENDINGS = tuple(
    FOREIGN_PASSWORDS
    | words(
        """password passwort passphrase psk key token code version firmware latitude longitude
        location _ip _wifi _wlan _pin _code_slot"""
    )
)
_HTTP_STATUSES = frozenset(str(status.value) for status in HTTPStatus if status >= 200)

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|2fa")
_ENTITY_ID = re.compile(r"([a-z_]+)\.[a-z0-9_]+")
_URL_PASSWORD = re.compile(r"://[^\s/@:]{0,200}+:([^\s/]{1,200})@")
_BOARD_PIN = re.compile(
    r"(?i)(?:gpio|io|adc|dac|p[a-k]?|[adg])?_?(?:\d\d?(?:[._]\d\d?)?|\$\{?[a-z_]+\d?\}?)"
    r"|[rt]x\d?|vcc"
)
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
    if last in _ADDRESS_WORDS:
        return Kind.ADDRESS
    if last in _COORDINATE_WORDS or not {"latitude", "longitude"}.isdisjoint(parts):
        return Kind.COORDINATE
    if last == "template" and parts[-2:-1] in (["code"], ["password"], ["pin"], ["token"]):
        return _credential_kind(parts[:-1])  # an alarm's `code_template` spells its codes out
    # A sentence used as a key, such as an automation's alias, names no credential.
    if last in _ABOUT or (last == "url" and "hook" not in key.lower()) or key.count(" ") > 2:
        return Kind.PLAIN
    return _credential_kind(parts)


def _credential_kind(parts: list[str]) -> Kind:
    name, last = "_".join(parts), parts[-1]
    if last == "token" and not _COUNTS.isdisjoint(parts):
        return Kind.OPAQUE
    if _SECRET_ANYWHERE.search(name) or _SECRET_ENDING.search(name):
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


def kind_of_entity(entity_id: str) -> Kind:
    """Classify `sensor.wifi_password` or `sensor.hub_firmware` as its name would be as a key."""
    name = entity_id.rstrip("_0123456789")
    is_text = name.startswith(TEXT_DOMAINS)
    # Of a sensor only the ending tells: `sensor.password_manager_cpu` holds none.
    if not is_text and not (name.endswith(_TELLING_ENDINGS) and name.startswith("sensor.")):
        return Kind.PLAIN
    kind = kind_of(name.partition(".")[2])
    # Lock managers keep each PIN in a text entity, and read it back into a sensor for its slot.
    if name.endswith("_code_slot") or (is_text and kind in (Kind.CODE, Kind.PIN)):
        return Kind.SECRET
    return Kind.PLAIN if kind in (Kind.CODE, Kind.OPAQUE) else kind


def is_reference(value: str) -> bool:
    """Tell whether a value only says where a credential comes from, as `!secret wifi` does."""
    value = value.strip()
    if value in (MASK, "**REDACTED**") or _TAG.fullmatch(value) or is_entity_id(value):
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
    return kind is Kind.SECRET or looks_random(value)


def url_passwords(text: str) -> set[str]:
    """Return the passwords of the URLs in a text, which a log may quote without the rest."""
    return {unquote(password) for password in _URL_PASSWORD.findall(text)}


def hides(kind: Kind, value: str) -> bool:
    """Decide for structured data and the keys of a file: the key layer's one entry point."""
    return is_credential(kind, value)


def kind_within(outer: Kind, key: str) -> Kind:
    """Classify a key inside a mapping that itself stands under a key of kind `outer`."""
    kind = kind_of(key)
    if outer is not Kind.SECRET or kind is Kind.VERSION:
        return kind
    describes = key in FIELD_KEYS or key in _SETTINGS or key.rpartition("_")[2] in _ABOUT
    return kind if describes else Kind.SECRET
