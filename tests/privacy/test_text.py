"""Free text: what is masked, and what must come through."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote, quote_plus

import pytest

from custom_components.ha_mcp_readonly.privacy import keys, origin, shapes, values
from custom_components.ha_mcp_readonly.privacy.knowledge import Knowledge
from custom_components.ha_mcp_readonly.privacy.memory import Memory, Secret
from custom_components.ha_mcp_readonly.privacy.redactor import MASK, Redactor
from tests.privacy.samples import CANARY, LEAKS, ORDINARY, from_file

pytestmark = pytest.mark.usefixtures("without_looks")


def knowing(*known, credential=True):
    knowledge = Knowledge()
    for value in known:
        knowledge.values.add(value, credential=credential)
    return Redactor(knowledge)


@pytest.mark.parametrize("text", LEAKS)
def test_a_credential_is_known_by_its_shape(text):
    redacted = Redactor().text(text)
    assert CANARY not in redacted
    assert Redactor().text(redacted) == redacted


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_comes_through(text):
    redactor = Redactor()
    assert redactor.text(text) == text
    assert redactor.count == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rtsp://a:b@cam:554/s", "rtsp://[redacted]@cam:554/s"),
        ("/a?token=abc&width=4", "/a?token=[redacted]&width=4"),
        ("{'user': 'bob', 'pin': '12345'}", "{'user': 'bob', 'pin': '[redacted]'}"),
        ("login(password=secret, retries=3)", "login(password=[redacted], retries=3)"),
        ("Guest wifi password: sunshine", "Guest wifi password: [redacted]"),
        ("from 192.168.1.20:8123.", "from [ip 1]:8123."),
        ("Login from 8.8.8.8", "Login from [ip 1]"),
        ("firmware 2.1 on 84.12.200.7", "firmware 2.1 on [ip 1]"),
        ("[2001:db8::8a2e:370:7334]:80, fe80::1%eth0", "[[ip 1]]:80, [ip 2]%eth0"),
        ("latitude=52.373123, 'lon': -4.892211", "latitude=52.37, 'lon': -4.89"),
        ("gps: [52.3731, 4.8922]", "gps: [52.37, 4.89]"),
        ("52.373104-4.892215", "52.37-4.89"),
        ("met_-33.868812_-70.5_hourly", "met_-33.87_-70.50_hourly"),
        ("1.5-2.125 V, 0.12345-0.54321", "1.5-2.125 V, 0.12345-0.54321"),
        ("?q=52.37312,4.89221", "?q=52.37,4.89"),
    ],
)
def test_only_the_private_part_goes(text, expected):
    assert Redactor().text(text) == expected


def test_sharing_the_location_shows_addresses_and_coordinates_but_no_credential():
    redactor = Redactor(share_location=True).fresh()
    text = "192.168.1.20 fe80::1 latitude=52.373123"
    assert redactor.text(f"{text} token=abc123") == f"{text} token={MASK}"
    assert redactor.data({"latitude": 52.373123}) == {"latitude": 52.373123}


@pytest.mark.parametrize(
    "spell",
    [str, quote, quote_plus, json.dumps, repr, lambda value: json.dumps(value, ensure_ascii=False)],
)
def test_a_learned_value_is_masked_however_it_is_escaped(spell):
    value = "Tr0ub \"4dör'/&3"
    assert knowing(value).text(f"x{spell(value)}y").replace('"', "").replace("'", "") == f"x{MASK}y"


@pytest.mark.parametrize("user", ["a:", "ab:", "abc:"])
def test_a_learned_value_is_masked_inside_base64(user):
    encoded = base64.b64encode(f"{user}Hunter2024!".encode()).decode()
    assert len(knowing("Hunter2024!").text(encoded).replace(MASK, "")) < 12


def test_a_key_that_a_log_cut_short_is_masked():
    key = "9f8a7b6c5d4e3f2a1b0c" * 3
    assert knowing(key).text(f"got {key[:40]}...") == f"got {MASK}..."


def test_overlapping_values_leave_nothing_of_either():
    assert knowing("Alpha1234x", "1234xOmega").text("Alpha1234xOmega") == MASK


@pytest.mark.parametrize(
    "value",
    ["home", "admin", "homeassistant", "1234", "8123", "300", "123456", "100000", "Sunshine"],
)
def test_a_weak_password_is_not_blanked_out_of_text(value):
    assert knowing(value).text(f"a {value} b") == f"a {value} b"


@pytest.mark.parametrize(
    "value",
    [
        "Europe/Amsterdam",
        "Upstairs Living Room",
        "Living Room 2",
        "notify.mobile_app_pixel_9",
        "core-mosquitto",
        "http://homeassistant.local:8123",
        "115200",
        "06:30:00",
    ],
)
def test_a_name_in_a_secrets_file_is_not_blanked_out_of_text(value):
    assert knowing(value, credential=False).text(f"a {value} b") == f"a {value} b"


def test_a_webhook_named_like_its_automation_spares_the_entity_id():
    redacted = knowing("garage_door_opened").text(
        "automation.garage_door_opened garage_door_opened"
    )
    assert redacted == f"automation.garage_door_opened {MASK}"


def test_a_learned_number_is_masked_only_as_a_whole_number():
    redactor = knowing("739104", credential=False)
    assert redactor.text("gate 739104, 739104.0") == f"gate {MASK}, {MASK}.0"
    assert redactor.text("17391040 12:00:01.739104") == "17391040 12:00:01.739104"


def test_a_forgotten_value_is_shown_and_its_neighbour_is_not():
    knowledge = Knowledge()
    knowledge.values.add("one-Shared-Ending-77")
    knowledge.values.add("two-Shared-Ending-77")
    knowledge.values.discard("one-Shared-Ending-77")
    redacted = Redactor(knowledge).text("one-Shared-Ending-77 two-Shared-Ending-77")
    assert redacted == f"one-Shared-Ending-77 {MASK}"


def test_a_key_that_straddles_the_pieces_of_a_long_text_is_masked():
    key = "-----BEGIN PRIVATE KEY-----\n" + f"{CANARY * 6}\n" * 50 + "-----END PRIVATE KEY-----\n"
    text = ("an ordinary line\n" * 1900 + key) * 3
    redacted = Redactor().text(text)
    assert CANARY not in redacted
    assert redacted.count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "unit",
    [
        *("key=", "password=password=", "token:'", "://a:", "eyJ-", "sk-a-", "1.", "{password:"),
        *("\\", "sudo -s echo ", "wifi:p:", "net -u ", "\na: mysql -x", "/api/a"),
    ],
)
def test_text_meant_to_make_a_regex_crawl_ends(unit):
    """A pattern of quadratic cost would run into the suite's timeout."""
    text = f"password: {unit * (200_000 // len(unit))}\nend @"
    assert Redactor().file_text(text, "a.yaml").endswith("\nend @")


def test_redactions_are_counted_across_threads_and_afresh():
    redactor = knowing("Hunter2024!")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(redactor.text, ["Hunter2024! at 10.0.0.9"] * 200))
    assert redactor.count == 400
    fresh = redactor.fresh()
    assert (fresh.count, fresh.text("Hunter2024!"), fresh.count) == (0, MASK, 1)


@pytest.mark.parametrize(
    ("layer", "entry_point", "switched_off", "shown"),
    [
        (origin, "is_secret", lambda *_: False, "note"),
        (keys, "hides", lambda *_: False, "password"),
        (shapes, "mask", lambda text, **_: text, "url"),
        (values, "mask", lambda text, *_, **__: text, "message"),
    ],
)
def test_each_layer_masks_what_no_other_does(monkeypatch, layer, entry_point, switched_off, shown):
    data = {
        "note": from_file("home", "/config/secrets.yaml"),
        "password": "home",
        "url": "/a?token=abc",
        "message": "/Hunter2024",
    }
    monkeypatch.setattr(layer, entry_point, switched_off)
    redacted = knowing("Hunter2024").data(data)
    assert [key for key in data if redacted[key] == data[key]] == [shown]


def test_a_text_that_was_harmless_is_masked_once_it_is_learned():
    memory = Memory()
    assert Redactor(memory.knowledge).text("XQ7FLM2ZT9") == "XQ7FLM2ZT9"
    memory.learn(Secret("XQ7FLM2ZT9"))
    redactor = Redactor(memory.knowledge)
    assert redactor.for_echo().text("XQ7FLM2ZT9") == "XQ7FLM2ZT9"
    assert redactor.text("XQ7FLM2ZT9") == "[redacted]"


@pytest.mark.parametrize(
    "template",
    [
        "{{ code in ['4821', '5930'] }}",
        "{{ trigger.event.data.pin not in [4821, 5930] }}",
        "{{ trigger.event.data.code | int == 4821 }}",
        "{% set codes = {'Alex': '4821', 'Sam': '5930'} %}",
    ],
)
def test_the_codes_that_a_template_accepts_are_masked(template):
    redacted = Redactor().text(template)
    assert "4821" not in redacted
    assert "5930" not in redacted


def test_an_alarms_code_template_is_masked_if_it_spells_codes_out():
    spelled = "{{ '4821' if from_state == 'disarmed' else '5930' }}"
    assert Redactor().data(spelled, "code_template") == MASK
    assert (
        Redactor().file_text(f'code_template: "{spelled}"', "a.yaml") == f'code_template: "{MASK}"'
    )
    for text in ("{{ states('input_text.alarm') }}", "{{ code in [404, 500] }}"):
        assert Redactor().text(text) == text
    assert Redactor().data("{{ states('text.a') }}", "code_template") == "{{ states('text.a') }}"
