"""Mistakes that people have made, which show only in what happens over some minutes."""

import pytest

from tests.tools.explain.parts import COLD, LIGHT_OFF, LIGHT_ON, MOTION, porch
from tests.tools.explain.test_restarts import restart  # noqa: F401


def when(template):
    return porch(when=[{"condition": "template", "value_template": template}])


# By name: the automation, and words that only the true cause has.
AUTOMATIONS = {
    "every_five": (porch({"trigger": "time_pattern", "minutes": "45"}), "once an hour"),
    "every_ninety": (porch({"trigger": "time_pattern", "seconds": "/90"}), "59"),
    "texts_compared": (when("{{ states('sensor.lux') > '25' }}"), "compares text"),
    "text_and_number": (when("{{ states.sensor.lux.state < 10 }}"), "state is text"),
    "wait_ran_out": (
        porch(do=[{"wait_template": "{{ is_state('switch.fan', 'on') }}", "timeout": 5}, LIGHT_ON]),
        "continue_on_timeout",
    ),
    "hovering": (porch(COLD), "`for`"),
    "twice": (
        {"triggers": [MOTION, {**MOTION, "entity_id": "switch.lamp"}], "actions": [{"event": "a"}]},
        "had just run",
    ),
    "done_again": (
        porch({"trigger": "state", "entity_id": "binary_sensor.washing", "to": "off"}),
        "back from unavailable",
    ),
}
ENTITIES = {
    "sensor.boiler_energy": "`method: left`",
    "sensor.both_meters": "counts it as 0",
    "sensor.net": "net_consumption",
    "sensor.portions": "delta_values",
    "sensor.below_zero": "net_consumption",
    "sensor.of_power": "measures power",
    "sensor.inflated": "each whole reading",
    "sensor.all_plugs": "sensor.plug is unavailable",
    "sensor.fridges": "ignore_non_numeric",
    "binary_sensor.hot": "hysteresis",
    "sensor.flow": "max_sub_interval",
    "sensor.mean": "max_age",
    "binary_sensor.flood": "Quotes",
    "binary_sensor.slow": "`delay_on`",
    "binary_sensor.window": "state object",
}
KWH = {"unit_of_measurement": "kWh", "device_class": "energy", "state_class": "total_increasing"}
WATTS = {"unit_of_measurement": "W", "device_class": "power"}
NET = {**KWH, "state_class": "total"}
# By entity: its attributes, and its states at 21:00, 21:01 and so on.
SOURCES = {
    "sensor.lux": ({}, [100]),
    "switch.fan": ({}, ["off"]),
    "sensor.temp": ({}, [10.1, 9.9, 10.1, 9.9, 10, 9.9, 10.1, 9.9]),
    "binary_sensor.washing": ({}, ["off", "unavailable", "off"]),
    "binary_sensor.motion": ({}, ["off", "on"]),
    "switch.lamp": ({}, ["off", "on"]),
    "sensor.boiler": (WATTS, [0, None, None, None, None, None, None, 3000]),
    "sensor.day": (KWH, [500, 501, "unavailable", 501]),
    "sensor.kettle": (WATTS, [0, 0, 0, 0, 0, 0, 0, 2000]),
    "sensor.total": (KWH, [1, 2, 3, 4, 5]),
    "sensor.night": (KWH, [300]),
    "sensor.grid": (NET, [10, 9, 8, 7]),
    "sensor.portion": (NET, [0.2, 0.3, 0.1, 0.3, 0.2, 0.1]),
    "sensor.today": (KWH, [10, 11, 12, 0, 1]),
    "sensor.plug": (WATTS, [5, "unavailable"]),
    "sensor.outside": ({}, [20, 23.5]),
    "sensor.water": ({"unit_of_measurement": "L"}, [10, 20, 30]),
    "sensor.steady": ({}, [4, 5]),
    "sensor.probe": ({}, [0, 255]),
}
IS_WET = "{{ is_state('sensor.probe', '255') }}"
TEMPLATES = [
    {
        "sensor": {
            "name": "Both meters",
            "state": "{{ states('sensor.day') | float(0) + states('sensor.night') | float(0) }}",
            **KWH,
        }
    },
    {
        "binary_sensor": [
            {
                "name": "Flood",
                "state": "{% if is_state('sensor.probe', '255') %} 'on'"
                " {% else %} 'off' {% endif %}",
            },
            {"name": "Slow", "state": IS_WET, "delay_on": {"hours": 1}},
            {"name": "Sound slow", "state": IS_WET, "delay_on": {"minutes": 1}, "delay_off": 60},
            {"name": "Window", "state": "{{ states.binary_sensor.motion == 'on' }}"},
        ]
    },
]
HELPERS = [
    {"platform": "integration", "name": "Boiler energy", "source": "sensor.boiler"},
    {
        "platform": "min_max",
        "name": "All plugs",
        "type": "sum",
        "entity_ids": ["sensor.plug", "sensor.boiler"],
    },
    {
        "platform": "group",
        "name": "Fridges",
        "type": "sum",
        "ignore_non_numeric": True,
        "entities": ["sensor.day", "sensor.night"],
    },
    {"platform": "derivative", "name": "Flow", "source": "sensor.water", "unit_time": "min"},
    {
        "platform": "statistics",
        "name": "Mean",
        "entity_id": "sensor.steady",
        "state_characteristic": "mean",
        "max_age": {"minutes": 2},
    },
]
HOT = {
    "platform": "threshold",
    "name": "Hot",
    "entity_id": "sensor.outside",
    "upper": 23,
    "hysteresis": 1,
}
METERS = {
    "net": {"source": "sensor.grid"},
    "portions": {"source": "sensor.portion"},
    "below_zero": {"source": "sensor.today", "net_consumption": True},
    "of_power": {"source": "sensor.boiler"},
    "inflated": {"source": "sensor.total", "delta_values": True},
    "sound_net": {"source": "sensor.grid", "net_consumption": True},
    "sound_portions": {"source": "sensor.portion", "delta_values": True},
    "sound_resetting": {"source": "sensor.today"},
    "sound_total": {"source": "sensor.total"},
}
# What mends each helper.
MENDED = {
    "Boiler energy": {"method": "left"},
    "Fridges": {"ignore_non_numeric": False},
    "Flow": {"max_sub_interval": {"minutes": 5}},
    "Mean": {"keep_last_sample": True},
}
SOUND = [
    *(
        {**each, **MENDED[each["name"]], "name": f"Sound {each['name']}"}
        for each in HELPERS
        if each["name"] in MENDED
    ),
    # Its source repeats its value, so the step is counted over a minute only.
    {"platform": "integration", "name": "Sound kettle", "source": "sensor.kettle"},
]


@pytest.mark.parametrize("expected_lingering_timers", [True])
async def test_the_first_line_names_each_cause(stage, hass):
    for entity_id, (attributes, states) in SOURCES.items():
        hass.states.async_set(entity_id, states[0], attributes)
    await stage.load(
        *({"id": name, "alias": name, **each} for name, (each, _) in AUTOMATIONS.items()),
        template=TEMPLATES,
        sensor=[*HELPERS, *SOUND],
        binary_sensor=[HOT, {**HOT, "name": "Sound hot", "upper": 22}],
        utility_meter=METERS,
    )
    for minute in range(1, 8):
        for entity_id, (attributes, states) in SOURCES.items():
            if minute < len(states) and states[minute] is not None:
                await stage.set(f"21:0{minute}", entity_id, states[minute], **attributes)
    await stage.until("21:30")

    assert await stage.missed_causes(AUTOMATIONS, ENTITIES) == {}

    sound = [each for each in hass.states.async_entity_ids() if ".sound_" in each]
    assert len(sound) == 11
    for entity_id in sound:
        assert "Worth a look" not in await stage.ask("diagnose_entity", entity_id=entity_id)


async def test_a_delay_is_lost_at_a_restart(stage, restart):  # noqa: F811
    await stage.load(porch(MOTION, do=[LIGHT_ON, {"delay": 600}, LIGHT_OFF]))
    await stage.set("21:04", "binary_sensor.motion", "on")
    await restart()
    await stage.call("21:30", "automation.turn_on", entity_id="all")

    text = await stage.diagnose()
    assert "Home Assistant stopping" in text.partition("\n")[0]
