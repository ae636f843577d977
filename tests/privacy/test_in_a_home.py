"""Codes, copies and personal details in a whole home, through every tool and snapshot."""

import re
from datetime import timedelta

import pytest
from homeassistant.components import persistent_notification
from homeassistant.components.calendar import CalendarEvent
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.common import MockConfigEntry

from tests import logs
from tests.privacy.everything import add_calendar, everything_shown, leaks
from tests.tools.config.homes import load, provide

log = logs.log

GONE_DEVICE = "9f8a7b6c5d4e3f2a1b0c4d5e6f708192"
FILES = {
    "secrets.yaml": """
        flower: tulip
        p: 1357
        user: zigbee2mqtt
        mqtt_password: zigbee2mqtt
        leaf: foxglove
        u: https://h.invalid/hook/k3x9Qw2?text={{ m }}
        """,
    "configuration.yaml": f"""
        input_number:
          alarm_code: {{min: 0, max: 9999, initial: 6283}}
          nanny: {{min: 0, max: 9999, initial: 7394}}
          relock_after: {{min: 0, max: 9999, initial: 1800}}
        input_text:
          code_slot_2: {{initial: "5172"}}
          cleaner: {{initial: "8461"}}
        template:
          - sensor: {{name: Plant, state: !secret leaf}}
        shell_command:
          reboot: python3 reboot.py router admin Vugupule58
        automation:
          - id: flower
            alias: Flower
            triggers: {{trigger: event, event_type: visit}}
            variables: {{pin: !secret p, typed: "{{{{ trigger.event.data.code }}}}"}}
            actions:
              - {{action: logbook.log, data: {{name: Note, message: !secret flower}}}}
              - {{action: persistent_notification.create, data: {{message: !secret flower}}}}
              - {{action: logbook.log, data: {{name: Note, message: "Use {{{{ pin }}}} there"}}}}
              - {{action: logbook.log, data: {{name: Note, message: "Got {{{{ typed }}}}"}}}}
              - {{action: mqtt.publish, data: {{topic: zigbee2mqtt/lamp/set}}}}
          - id: keypad
            alias: Keypad
            triggers: {{trigger: event, event_type: zha_event}}
            variables:
              valid_codes: [3947, "2658"]
              people: {{"9285": Grandma}}
            actions:
              - {{action: lock.unlock, target: {{device_id: {GONE_DEVICE}}}}}
          - id: nanny
            alias: Nanny
            triggers: {{trigger: state, entity_id: [input_number.nanny, input_number.relock_after]}}
            actions: {{action: lock.unlock}}
          - id: phone
            alias: Phone
            triggers: {{trigger: state, entity_id: [sensor.pixel_place, sensor.pixel_wifi]}}
            conditions: {{condition: state, entity_id: sensor.pixel_wifi, state: Blue Heron}}
            actions: {{event: moved, event_data: {{to: "{{{{ trigger.to_state.state }}}}"}}}}
        """,
}
PRIVATE = (
    *("tulip", "foxglove", "1357", "740269", "k3x9Qw2", "Vugupule58"),
    *("6283", "7394", "5172", "8461", "3947", "2658", "9285", "4716", "5839"),
    *("Heronsgate", "Blue Heron", "a4:cf:12:f4:56:78", "Dinner at eight", "Quill", "48.85837"),
    *("house.example.org", "sam@example.org"),
)
PHONE = {
    "place": ("geocoded_location", "Heronsgate, Elmford", {"thoroughfare": "Heronsgate"}),
    "wifi": ("wifi_connection", "Blue Heron", {}),
    "point": ("wifi_bssid", "a4:cf:12:f4:56:78", {}),
    "heard": ("last_notification", "Dinner at eight", {"android.title": "Quill"}),
    "app": ("last_used_app", "Quill", {}),
    "power": ("battery_state", "discharging", {}),
}


def add_phone(hass):
    for name, (sensor, state, attributes) in PHONE.items():
        entry = er.async_get(hass).async_get_or_create(
            "sensor", "mobile_app", f"hook_{sensor}", suggested_object_id=f"pixel_{name}"
        )
        hass.states.async_set(entry.entity_id, state, attributes)


async def test_none_shows_and_ordinary_values_do(recorder_mock, hass, build, ask, log):
    hass.config.external_url = "https://house.example.org"
    provide(hass, "mqtt.publish()", "lock.unlock()")
    await load(hass, FILES, also=("logbook", "persistent_notification", "sun"))
    add_phone(hass)
    device = build.device("Hub", sw_version="14.3.0.1")
    build.entity("sensor.car_gps_lat", "Car", "48.85837", {"owner": "sam@example.org"})
    build.entity("sensor.outside", "Outside", "rainy", {"code": 1063}, device_id=device)
    now = dt_util.now()
    await add_calendar(hass, "Guests", [CalendarEvent(now, now + timedelta(hours=1), "5839")])
    hass.bus.async_fire("visit", {"code": "740269"})
    hass.bus.async_fire("zha_event", {"command": "arm", "args": [0, "4716", 0]})
    log.write_text(
        logs.line("401 for https://h.invalid/hook/k3x9Qw2?text=hello, k3x9Qw2 refused")
        + logs.line("Could not reach https://house.example.org over zigbee2mqtt")
    )
    automations = [f"automation.{name}" for name in ("flower", "keypad", "nanny", "phone")]
    entities = hass.states.async_entity_ids(("sensor", "sun", "input_number", "input_text"))
    subjects = {
        "entity_id": ("calendar.guests", "sensor.pixel_place", "input_text.cleaner", "sun.sun"),
        "item": (*automations, "input_number.nanny", "input_text.cleaner"),
        "automation": automations,
        "device": ("Hub",),
        "integration": ("acme",),
        "query": ("pixel", "code", "initial"),
        "path": ("configuration.yaml",),
        "templates": ("{{ states | list }} {{ states.sun.sun.last_changed }}",),
        "get_entity_state": [{"entity_id": each} for each in entities],
        "get_traces": [{"item": item, "run_id": "latest"} for item in automations],
    }
    shown = await everything_shown(ask, subjects)

    assert not (found := leaks(shown, dict(zip(PRIVATE, PRIVATE, strict=True)))), found
    whole = "\n".join(shown.values())
    sun_times = re.findall(r"next_(?:rising|setting)\W+[-\d]+[T ]\d\d:\d\d:([\d.]+)", whole)
    assert set(sun_times) == {"00"}
    for asked, ordinary in {
        'get_config {"item": "automation.flower"}': "zigbee2mqtt/lamp/set",
        'get_config {"item": "automation.keypad"}': GONE_DEVICE,
        'get_config {"item": "automation.phone"}': "[network 1]",
        'get_entity_state {"entity_id": "sensor.pixel_wifi"}': "[network 1]",
        'get_entity_state {"entity_id": "sensor.pixel_power"}': "discharging",
        'get_entity_state {"entity_id": "sensor.outside"}': "code=1063",
        'get_entity_state {"entity_id": "input_number.relock_after"}': "1800",
        'get_device {"device": "Hub"}': "14.3.0.1",
        "find_broken_references {}": GONE_DEVICE,
        'get_logs {"raw": true}': "over zigbee2mqtt",
    }.items():
        assert ordinary in shown[asked], asked
    assert device in shown["snapshot full"]


async def test_a_restored_trace_hides_a_word_as_a_fresh_one_does(hass, open_home):
    await load(hass, FILES)
    restored = {
        "config": {"actions": [{"data": {"message": "tulip"}}]},
        "trace": {"action/0": [{"changed_variables": {"said": "A tulip, not tulips"}}]},
    }
    shown = (await open_home()).redact.for_run([restored]).data(restored["trace"])
    assert shown == {"action/0": [{"changed_variables": {"said": "A [redacted], not tulips"}}]}


async def test_messages_are_withheld_while_a_secrets_file_is_unreadable(hass, config_dir, ask):
    (config_dir / "secrets.yaml").symlink_to("gone.yaml")
    persistent_notification.async_create(hass, "tulip")
    hass.states.async_set("light.porch", "on")
    assert "secrets.yaml" in await ask.error("get_logs")
    assert "tulip" not in (await ask.reply("list_items", kind="notifications")).text()
    hass.states.async_set("sensor.copy", "Tulip2031")
    listed = await ask("search_entities")
    assert "light.porch" in listed
    assert "sensor.copy" in listed
    assert "Tulip2031" not in listed


async def test_what_a_run_copies_into_a_helper_or_the_log_stays_masked(hass, ask, log):
    configuration = """
        input_text: {last: {}}
        automation:
          - id: keypad
            triggers: {trigger: event, event_type: keypad}
            actions:
              - action: input_text.set_value
                data: {entity_id: input_text.last, value: "Got {{ trigger.event.data.a }} today"}
              - {action: system_log.write, data: {message: "Got {{ trigger.event.data.b }}"}}
        """
    provide(hass, "system_log.write()")
    await load(hass, {"configuration.yaml": configuration})
    hass.bus.async_fire("keypad", {"a": "4716", "b": "5839", "volts": 3127})
    await hass.async_block_till_done()
    log.write_text(logs.line("Got 5839") + logs.line("Read 3127"))
    assert "Got [redacted] today" in await ask("get_entity_state", entity_id="input_text.last")
    logged = await ask("get_logs")
    assert "Got [redacted]" in logged
    assert "Read 3127" in logged


async def test_a_password_within_a_longer_value_is_learned(hass, open_home):
    held = {"account": "sam:Tulip2031", "on_start": "wake nas Aster2031"}
    MockConfigEntry(domain="acme", data=held).add_to_hass(hass)
    shown = (await open_home()).redact.text("Refused Tulip2031 and Aster2031")
    assert shown == "Refused [redacted] and [redacted]"


@pytest.mark.parametrize(
    ("options", "place"), [({}, (52.37, 4.89)), ({"share_location": True}, (52.37312, 4.89221))]
)
async def test_the_sun_is_reckoned_from_the_place_that_may_be_shown(hass, open_home, place):
    hass.config.latitude, hass.config.longitude = 52.37312, 4.89221
    observer = (await open_home()).sun_observer
    assert (observer.latitude, observer.longitude) == place


async def test_a_short_secret_that_is_copied_into_a_state_is_masked(hass, ask):
    configuration = """
        input_select: {mode: {options: [day, !secret word]}}
        template:
          - sensor: {name: Bird, state: !secret word}
          - sensor: {name: Slot, state: !secret digits}
          - sensor: {name: Motto, state: "{{ 'Say blue heron twice' }}"}
          - sensor: {name: Draw, state: "{{ 1234 }}", unit_of_measurement: W}
        script:
          greet: {sequence: {variables: {motto: !secret words}}}
        """
    secrets = "word: owl\ndigits: '1234'\nwords: blue heron"
    await load(hass, {"configuration.yaml": configuration, "secrets.yaml": secrets})
    hass.states.async_set("sensor.bird_feeder", "owl")
    names = ("bird", "slot", "motto", "draw", "bird_feeder")
    template = " / ".join(f"{{{{ states('sensor.{name}') }}}}" for name in names)
    rendered = await ask("render_template", templates=template)
    assert "[redacted] / [redacted] / Say [redacted] twice / 1234 / owl" in rendered


async def test_a_message_loses_a_code_whose_run_is_no_longer_kept(hass, ask):
    for message in ("Got 4716 from Sam", "Drawing 3127 W"):
        persistent_notification.async_create(hass, message)
    listed = await ask("list_items", kind="notifications")
    assert "Got [redacted] from Sam" in listed
    assert "Drawing 3127 W" in listed
