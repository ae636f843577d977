"""Mistakes that people have made in their homes. One answer must give the cause of each."""

import pytest

from tests.tools.explain.parts import COLD, GUESTS, LIGHT_ON, MOTION, porch

DOOR = {"trigger": "state", "entity_id": "binary_sensor.door"}
BUTTON = {"trigger": "state", "entity_id": "event.button"}
# By name: the automation, and words that only the true cause has.
AUTOMATIONS = {
    "bare_on": (porch({**MOTION, "from": False, "to": True}), "quote it"),
    "trigger_as_condition": (
        porch(when=[{"platform": "numeric_state", "entity_id": "sensor.temp", "below": 5}]),
        "`condition`",
    ),
    "no_trigger_type": (porch({"event_type": "remote", "event_data": {"key": 1}}), "[0].trigger"),
    "sun_without_event": (porch({"trigger": "sun"}), "options.event"),
    "state_for_to": (porch({**DOOR, "state": "on"}), "'state'"),
    "misspelt_triggers": ({"riggers": [MOTION], "actions": [LIGHT_ON]}, "riggers"),
    "no_target": (porch(do=[{"action": "homeassistant.turn_on"}]), "target"),
    "attribute_only": (porch(DOOR), "changing only an attribute"),
    "only_to_true": (
        porch({"trigger": "template", "value_template": "{{ states('switch.fan') }}"}),
        "only on turning true",
    ),
    "nobody_home": (
        porch({"trigger": "state", "entity_id": "zone.flat", "attribute": "persons", "to": 0}),
        "is a list",
    ),
    "no_position": (
        porch(
            {
                "trigger": "zone",
                "entity_id": "device_tracker.phone",
                "zone": "zone.flat",
                "event": "enter",
            }
        ),
        "position",
    ),
    "limit_moved": (
        porch({"trigger": "numeric_state", "entity_id": "sensor.level", "above": "sensor.limit"}),
        "sensor.limit alone",
    ),
    "after_unknown": (porch({**COLD, "entity_id": "sensor.power"}), "coming back from unknown"),
    "time_in_variable": (
        porch(
            do=[
                {"variables": {"start": "{{ now() }}"}},
                {"variables": {"end": "{{ start + timedelta(hours=7) }}"}},
            ]
        ),
        "as_datetime",
    ),
    "event_before_wait": (
        porch(
            do=[
                {"delay": 1},
                {"event": "sent"},
                {"delay": 1},
                {
                    "wait_for_trigger": {"trigger": "event", "event_type": "sent"},
                    "timeout": 5,
                    "continue_on_timeout": False,
                },
            ]
        ),
        "before the wait",
    ),
    "condition_in_branch": (
        porch(do=[{"choose": [], "default": [GUESTS, LIGHT_ON]}, LIGHT_ON]),
        "ends only its own sequence",
    ),
    "condition_in_loop": (
        porch(do=[{"repeat": {"count": 2, "sequence": [LIGHT_ON, GUESTS]}}, LIGHT_ON]),
        "ends only its own sequence",
    ),
    "words_as_number": (porch({**COLD, "entity_id": "sensor.washer"}), "number"),
    "quoted_degrees": (
        porch(
            when=[{**GUESTS, "entity_id": "climate.a", "attribute": "temperature", "state": "20"}]
        ),
        "the number 20.0",
    ),
    "time_entity": (porch({"trigger": "time", "at": "time.charge"}), "input_datetime"),
    "plain_sensor_as_time": (porch({"trigger": "time", "at": "sensor.alarm"}), "device class"),
    "same_press": (porch({**BUTTON, "attribute": "event_type", "to": "press"}), "again"),
    "press_as_state": (porch({**BUTTON, "to": "press"}), "time of its latest use"),
    "press_on_return": (porch({**BUTTON, "entity_id": "event.bell"}), "back from unavailable"),
    "same_click": (porch({**BUTTON, "entity_id": "sensor.click", "to": "single"}), "again"),
}
ENTITIES = {
    "sensor.feels_like": "needs a number",
    "sensor.disk": "no function state",
    "sensor.coldest": "only one",
    "sensor.watered": "recorder keeps",
}
SENSORS = [
    {
        "name": "Feels like",
        "unit_of_measurement": "°C",
        "state": "{{ 'cold' if states('sensor.temp') | int < 10 else states('sensor.temp') }}",
    },
    {"name": "Disk", "state": "{{ 1 }}", "availability": "{{ state('sensor.temp') != 'unknown' }}"},
]
HELPERS = [
    {"platform": "min_max", "name": "Coldest", "type": "min", "entity_ids": ["sensor.temp"]},
    {
        "platform": "history_stats",
        "name": "Watered",
        "entity_id": "switch.fan",
        "state": "on",
        "type": "time",
        "end": "{{ now() }}",
        "duration": {"days": 30},
    },
]
PLACE = {"latitude": 1, "longitude": 1, "radius": 100}


@pytest.mark.parametrize("expected_lingering_timers", [True])
async def test_the_first_line_names_each_cause(stage, hass):
    for entity_id, state, attributes in (
        ("binary_sensor.door", "off", {"battery": 90}),
        ("device_tracker.phone", "not_home", {"source_type": "router"}),
        ("sensor.level", "5", {}),
        ("sensor.limit", "9", {}),
        ("sensor.power", "3", {}),
        ("switch.fan", "on", {}),
        ("climate.a", "heat", {"temperature": 20.0}),
        ("event.bell", "unavailable", {}),
        ("event.button", "2027-01-06T03:00:00+00:00", {"event_type": "press"}),
        ("sensor.alarm", "2027-01-06T05:02:30+00:00", {}),
        ("sensor.click", "single", {}),
        ("time.charge", "21:02:30", {}),
        ("zone.flat", "1", {"persons": ["person.ada"], **PLACE}),
    ):
        hass.states.async_set(entity_id, state, attributes)
    await stage.load(
        *({"id": name, "alias": name, **each} for name, (each, _) in AUTOMATIONS.items()),
        template=[{"sensor": SENSORS}],
        sensor=HELPERS,
    )
    await stage.set("21:01", "sensor.power", "unknown")
    await stage.set("21:02", "sensor.power", "3")
    await stage.set("21:02", "binary_sensor.door", "off", battery=89)
    await stage.set("21:02", "device_tracker.phone", "Flat", source_type="router")
    await stage.set("21:02", "sensor.limit", "2")
    await stage.set("21:02", "sensor.temp", "8")
    await stage.set("21:02", "switch.fan", "off")
    await stage.set("21:02", "zone.flat", "0", persons=[], **PLACE)
    await stage.set("21:02", "binary_sensor.motion", "on")
    await stage.set("21:02", "event.button", "2027-01-06T05:02:00+00:00", event_type="press")
    await stage.set("21:02", "event.bell", "2027-01-06T03:00:00+00:00", event_type="press")
    await stage.set("21:02", "sensor.click", "single")
    await stage.set("21:02", "sensor.washer", "Running")
    await stage.until("21:03")

    assert await stage.missed_causes(AUTOMATIONS, ENTITIES) == {}
