"""Nested data, states and attributes."""

import json
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from enum import Enum, IntFlag
from types import MappingProxyType

import pytest
from homeassistant.core import Context, Event, State
from homeassistant.helpers.json import json_bytes
from homeassistant.helpers.template import Template

from custom_components.ha_mcp_readonly.privacy.knowledge import Knowledge
from custom_components.ha_mcp_readonly.privacy.redactor import MASK, Redactor
from tests.privacy.samples import CANARY, from_file

pytestmark = pytest.mark.usefixtures("without_looks")


class Fan(Enum):
    LOW = "low"


class Feature(IntFlag):
    DIM = 4


@dataclass
class Login:
    user: str
    password: str
    hidden: str = field(default=CANARY, repr=False)


class Hostile:
    def __getattr__(self, name):
        raise RuntimeError(CANARY)


@pytest.fixture
def redactor():
    return Redactor(Knowledge(password_mode={"input_text.vault": True, "text.note": False}))


@pytest.mark.parametrize(
    "key",
    [
        *("password", "PASSWORD", "wifi_password", "password_2", "passwd", "pass", "smtp_pass"),
        *("token", "accessToken", "refresh_token", "client_secret", "api_key", "X-API-Key"),
        *("apikey", "Authorization", "webhook_id", "code", "pin", "default_code", "usercode"),
        *("noise_psk", "local_key", "network_key", "bindkey", "cloudhook_url", "mqtt.password"),
        *("wlankennwort", "wachtwoord_gast", "Contraseña", "mot de passe", "hasło", "密码"),
    ],
)
@pytest.mark.parametrize("value", ["x", 123, "4821"])
def test_a_credential_key_masks_any_value(redactor, key, value):
    assert redactor.data({key: value}) == {key: MASK}
    assert redactor.data(value, key) == MASK


@pytest.mark.parametrize(
    "data",
    [
        {"password": "", "token": None, "api_key": False, "passwords": []},
        {"code_format": "^\\d{4}$", "code_arm_required": True, "country_code": "NL"},
        {"status_code": 404, "error_code": "E21", "code": 404, "zip_code": "1011"},
        {"key": "temperature", "translation_key": "power_consumption_phase_1"},
        {"pin": "GPIO4", "sda_pin": 21, "cs_pin": {"number": "D2"}},
        {"max_tokens": 3000, "tokens": 12, "token_count": 7, "token_type": "Bearer"},
        {"bypass": "open", "compass": "N", "low_pass": 3, "passenger_door": "open"},
        {"password": "!secret wifi", "code": "{{ code }}", "token": "{{ states('text.note') }}"},
        {"fields": {"password": {"name": "Password", "selector": {"text": {"type": "password"}}}}},
        {"fields": {"code": {"description": "The code", "example": "1234"}}},
        {"sw_version": "10.2.0.14", "firmware": "192.168.1.1"},
        {"resenha": "boa", "parole": "ciao", "Größe": 3, "code_slot": 2},
        {"entities": {"switch.guest_password": "on"}},
        {"device_id": "0f3c5a7e9b1d4f6a8c0e2b4d6f8a1c3e", "name": "书房台灯"},
        {"entity_id": "text.note", "state": "hello"},
    ],
)
def test_harmless_look_alikes_stay(redactor, data):
    assert redactor.data(data) == data
    assert redactor.count == 0


@pytest.mark.parametrize(
    "data",
    [
        {"login": {"password": CANARY}},
        {"credentials": {"blob": [CANARY]}},
        {"key": f"{CANARY}a1b2c3d4"},
        {"encryption": {"key": CANARY}},
        {"code": f"{{{{ '{CANARY}' }}}}"},
        {"code": {"description": "The code", "default": CANARY}},
        {f"/a?token={CANARY}": 1},
        {from_file(CANARY, "/config/secrets.yaml"): 1},
        Login("me", CANARY),
        Hostile(),
        ValueError(f"token={CANARY}"),
        State("camera.door", "idle", {"access_token": CANARY}),
        State("text.note", CANARY, {"mode": "password"}),
        Event("state_changed", {"new_state": State("input_text.vault", CANARY)}),
        {"target": {"entity_id": ["input_text.vault"]}, "data": {"value": CANARY}},
        {"trigger": "state", "entity_id": "input_text.vault", "to": [CANARY]},
        {"entities": {"input_text.vault": CANARY}},
        {"entities": {"input_text.vault": {"state": CANARY}}},
        {"mode": "password", "initial": CANARY},
    ],
    ids=lambda data: type(data).__name__,
)
def test_a_credential_is_found_wherever_it_is_nested(redactor, data):
    assert CANARY not in json.dumps(redactor.data([data]))


def test_a_token_still_shows_when_it_expires(redactor):
    token = {"access_token": "a", "expires_at": 1798761600, "token_type": "Bearer"}
    assert redactor.data({"token": token}) == {"token": token | {"access_token": MASK}}


def test_a_secret_word_differs_from_the_same_plain_word(redactor):
    words = [from_file("home", f"/config/{name}.yaml") for name in ("secrets", "automations")]
    assert redactor.data(words) == [MASK, "home"]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (date(2027, 1, 5), "2027-01-05"),
        (timedelta(seconds=90), "0:01:30"),
        (timedelta(minutes=-30), "-0:30:00"),
        ({"b", "a"}, ["a", "b"]),
        ({1, "a"}, [1, "a"]),
        (Fan.LOW, "low"),
        (Feature.DIM, 4),
        (b"\xff", "<1 bytes>"),
        ([float("nan"), float("-inf")], ["nan", "-inf"]),
        (2**70, str(2**70)),
        ([10**5000], ["<huge number>"]),
        (Decimal("1.5"), "1.5"),
        ("a\ud800", "a?"),
        (MappingProxyType({1: (2,), None: 3, (4, 5): 6}), {"1": [2], "None": 3, "4, 5": 6}),
        ({1: "a", "1": "b"}, {"1": "a", "1 (2)": "b"}),
        (Context(id="abc"), {"id": "abc", "parent_id": None, "user_id": None}),
        (object(), "<object>"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_an_odd_value_becomes_plain_json(redactor, value, expected):
    plain = redactor.data(value)
    assert plain == expected
    assert type(plain) is type(expected)
    assert json.loads(json_bytes(plain)) == expected


async def test_times_are_in_the_homes_zone_and_templates_are_text(hass, redactor):
    await hass.config.async_set_time_zone("Europe/Oslo")
    data = [datetime(2027, 1, 5, 12, tzinfo=UTC), Template("{{ 1 }}", hass)]
    assert redactor.data(data) == ["2027-01-05T13:00:00+01:00", "{{ 1 }}"]


def test_cycles_depth_and_alias_bombs_end_and_say_so(redactor):
    cycle, deep, bomb = [], [], ["x"]
    cycle.append(cycle)
    for _ in range(5000):
        deep = [deep]
    for _ in range(30):
        bomb = [bomb] * 9
    assert redactor.data(cycle) == ["<contains itself>"]
    assert "nested deeper" in json.dumps(redactor.data(deep))
    assert "repeats an earlier value" in json.dumps(redactor.data(bomb))


def test_coordinates_are_rounded_and_addresses_masked(redactor):
    attributes = {"latitude": 52.373123, "gps": (52.3731, "4.8922"), "ip": "1.2.3.4", "x": 1.2345}
    assert redactor.attributes("person.me", attributes) == {
        "latitude": 52.37,
        "gps": [52.37, "4.89"],
        "ip": "[ip 1]",
        "x": 1.2345,
    }


def test_a_version_survives_the_pass_over_the_finished_answer(redactor):
    line = f"Hub | {redactor.data('67.101.2.5', 'sw_version')}"
    assert redactor.text(line) == "Hub | 67.101.2.5"


@pytest.mark.parametrize(
    ("entity_id", "state", "expected"),
    [
        ("input_text.vault", "home", MASK),
        ("input_text.vault", "", ""),
        ("input_text.vault", "unavailable", "unavailable"),
        ("text.note", "home", "home"),
        ("text.removed_long_ago", "home", MASK),
        ("sensor.guest_wifi_password", "home", MASK),
        ("sensor.wlan_passwort", "home", MASK),
        ("sensor.mot_de_passe_wifi", "home", MASK),
        ("sensor.password_manager_cpu", "12", "12"),
        ("sensor.front_door_code_slot_3", "4821", MASK),
        ("sensor.front_door_pin", "4821", MASK),
        ("sensor.relay_pin", "GPIO4", "GPIO4"),
        ("switch.guest_wifi_password", "on", "on"),
        ("sensor.washer_error_code", "4821", "4821"),
        ("sensor.wan", "84.12.200.7", "[ip 1]"),
        ("sensor.hub_firmware", "84.12.200.7", "84.12.200.7"),
        ("sensor.car_latitude", "52.373123", "52.37"),
    ],
)
def test_a_state_is_masked_by_its_entity(redactor, entity_id, state, expected):
    assert redactor.state(entity_id, state) == expected
