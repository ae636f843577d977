"""An owner's questions about the past, each answered in one call."""

from datetime import timedelta

import pytest
from homeassistant.setup import async_setup_component

from custom_components.ha_mcp_readonly.automation.replay import limits
from tests.past import ago, at, import_hours, record

DAY = {"start": "2025-07-01", "end": "2025-07-01"}
WEEK = {"start": "2025-06-30", "end": "2025-07-06"}
OUT = "{condition: state, entity_id: person.anna, state: not_home}"
WINDOW_OPEN = 'condition: state\r\nentity_id: binary_sensor.window\r\nstate: "on"'
WATTS = {"unit_of_measurement": "W", "device_class": "power", "state_class": "measurement"}
KWH = {"unit_of_measurement": "kWh", "device_class": "energy", "state_class": "total_increasing"}
CELSIUS = {"unit_of_measurement": "°C", "device_class": "temperature", "state_class": "measurement"}
PAST = {
    "switch.boiler": "off; 1T06:00 on; 1T08:00 off; 1T18:00 on; 1T19:30 off; "
    "3T06:00 on; 3T11:00 off",
    "binary_sensor.window": "off; 1T07:15 on; 1T09:00 off; 1T19:00 on; 1T20:00 off",
    "person.anna": "home; 1T09:00 not_home; 1T17:00 home",
    "light.hall": "off; 1T08:00 on; 1T12:00 off; 1T22:30 on; 1T23:00 off",
    "light.porch": "off; 1T16:00 on; 1T23:30 off",
    "light.loft": "off",
    "sensor.attic": "20; 1T12:00 30; 1T18:00 20",
    "sensor.cellar": "12",
    "sensor.dryer": "0; 1T10:00 2000; 1T11:30 0",
    "sensor.fridge": "100",
    "sensor.meter": "50; 1T10:00 53; 2T10:00 1; 2T12:00 unavailable; 2T13:00 6",
    "event.bell": "unknown; 1T10:00 a; 1T11:00 unavailable; 1T11:30 a; 1T15:00 b; 2T15:00 c",
    "zone.home": "1; " + "; ".join(f"1T{n // 2:02}:{n % 2 * 3}5 {n % 3}" for n in range(40)),
}
ATTRIBUTES = {"sensor.attic": CELSIUS, "sensor.cellar": CELSIUS, "sensor.meter": KWH}
ATTRIBUTES |= {"sensor.dryer": WATTS, "sensor.fridge": WATTS}

QUESTIONS = {
    "How long did the boiler run while the window was open?": (
        {"entity_id": "boiler", "when": WINDOW_OPEN, **DAY},
        ["(2h 45m, in 2 stretches)", "switch.boiler was on for 1h 15m"],
    ),
    "Which lights were on while we were out?": (
        {"domain": "lights", "when": OUT, **DAY},
        [
            "Last on from 2025-07-01 09:00:00",
            "to 2025-07-01 12:00:00",
            "light.hall was on for 3h",
            "light.porch was on for 1h",
            "2 of 3",
        ],
    ),
    "Which light is on most?": (
        {"domain": "light", **DAY},
        ["2 of 3 were active. light.porch was on for 7h 30m"],
    ),
    "On which day did the boiler run longest?": (
        {"entity_id": "switch.boiler", "period": "day", **WEEK},
        ["8h 30m", "with 3 starts", "2025-07-03 Thu (5h)"],
    ),
    "Which room is coldest?": (
        {"device_class": "temperature", **DAY},
        ["sensor.attic had a mean of 22.5 °C (20 to 30)", "sensor.cellar had a mean of 12 °C"],
    ),
    "When was the boiler last on?": (
        {"entity_id": "switch.boiler", **DAY},
        ["Last on from 2025-07-01 18:00:00", "to 2025-07-01 19:30:00"],
    ),
    "When was Anna out?": (
        {"entity_id": "person.anna", **DAY},
        ["Away once, for 8h; last from 2025-07-01 09:00:00", "to 2025-07-01 17:00:00"],
    ),
    "What did the dryer use?": (
        {"entity_id": "sensor.dryer", **DAY},
        ["3 kWh", "1 run above 20 W; last from 2025-07-01 10:00:00", "to 2025-07-01 11:30:00"],
    ),
    "What draws power at night?": (
        {"device_class": "power", "when": {"condition": "time", "before": "06:00"}, **DAY},
        ["1 of 2", "sensor.fridge", "0.6 kWh"],
    ),
    "What did the meter count, though it was reset?": (
        {"entity_id": "sensor.meter", "period": "daily", **WEEK},
        ["counted 9 kWh", "unavailable for 1h.", "2025-07-02 Wed (6 kWh)"],
    ),
    "How long was the attic above 25 with the window shut?": (
        {
            "entity_id": "binary_sensor.window",
            "when": "{{ states('sensor.attic') | float > 25 and is_state('light.porch', 'off') }}",
            **DAY,
        },
        ["held (4h, in 1 stretch)", "was off throughout (4h)"],
    ),
    "At what time of day does the bell ring?": (
        {"entity_id": "event.bell", "period": "hour_of_day", **WEEK},
        ["happened 3 times", "15:00 (2 times)"],
    ),
    "Were lights on in the hall's area after dark?": (
        {"area": "Hall", "when": "{condition: sun, after: sunset}", **DAY},
        ["light.hall was on for 30m"],
    ),
    "How long was the porch lit on weekday evenings, with Anna in?": (
        {
            "label": "Outside",
            "when": "conditions:\n- {condition: time, after: '20:00', weekday: [mon, tue]}\n"
            f"- not: [{OUT}]",
            **WEEK,
        },
        ["(8h, in 2 stretches)", "light.porch was on for 3h 30m"],
    ),
    "How long was the window open for more than half an hour?": (
        {"entity_id": "binary_sensor.window", "when": f"{WINDOW_OPEN}\nfor: '00:30:00'", **DAY},
        ["was on throughout (1h 45m)"],
    ),
    "How long did the boiler run after six, by a template?": (
        {"entity_id": "switch.boiler", "when": "{{ now().hour >= 18 }}", **DAY},
        ["held (6h,", "was on for 1h 30m"],
    ),
}


@pytest.fixture
async def summer(recorder_mock, hass, build):
    await hass.config.async_update(latitude=52.2, longitude=21.0)
    places = {
        "light.hall": {"area_id": build.area("Hall")},
        "light.porch": {"labels": {build.label("Outside")}},
        "person.anna": {"labels": {build.label("Private")}},
    }
    for entity_id, past in PAST.items():
        first, *changes = past.split("; ")
        states = [(f"2025-07-0{time}", state) for time, state in map(str.split, changes)]
        if entity_id in places:
            build.entity(entity_id, entity_id.partition(".")[2], first, **places[entity_id])
        await record(
            hass,
            entity_id,
            [("2025-06-01", "unknown"), ("2025-06-02", first), *states],
            ATTRIBUTES.get(entity_id),
        )


async def test_each_question_has_its_figure_in_the_first_line(summer, ask):
    for question, (arguments, figures) in QUESTIONS.items():
        text = await ask("get_history", **arguments)

        first = text.partition("\n")[0]
        assert [each for each in figures if each not in first] == [], f"{question}\n{text}"
        assert "Read in part" not in first, question
        assert len(text) < 1_000, question


async def test_tables_rankings_and_pictures(summer, hass, ask):
    hass.config.components.add("history")
    days = await ask("get_history", entity_id="switch.boiler, sensor.attic", period="day", **WEEK)
    lights = await ask.json("get_history", domain="light", limit=1, offset=1, **DAY)
    zone = await ask.json("get_history", entity_id="zone.home", **DAY)
    never = await ask("get_history", domain="light", when=OUT.replace("not_home", "abroad"), **DAY)

    assert "\n2025-07-01 Tue | 3h 30m, 2 | 22.5, 20, 30\n" in days
    assert "/history?entity_id=switch.boiler,sensor.attic&start_date=2025-06-29T22:00Z&" in days
    (hall,) = lights["ranking"]["items"]
    assert (hall["entity_id"], hall["duration"], hall["starts"]) == ("light.hall", 16_200, 2)
    assert lights["notes"] == ["Not listed: 1 only off."]
    steps = [each["value"] for each in zone["entities"][0]["series"]["items"]]
    assert steps == [1, *(n % 3 for n in range(40))]
    assert await ask("get_history", domain="light", when=OUT, **DAY) == await ask(
        "get_history",
        domain="light",
        when="{condition: state, entity_id: Anna, state: away}",
        **DAY,
    )
    assert never.startswith("The condition never held: person.anna was home, person.anna was not_")
    for arguments in ({}, {"period": "hour"}, {"period": "weekday", "when": OUT}):
        names = ["switch.boiler", "sensor.attic", "sensor.meter"]
        reply = await ask.reply("get_history", entity_id=names, chart=True, **DAY, **arguments)
        assert reply.image.data.startswith(b"\x89PNG")


async def test_a_bad_condition_is_refused_with_its_fault(summer, ask):
    faults = {
        "{condition: state, entity_id: person.ana, state: home}": "Did you mean person.anna",
        "{condition: state, entity_id: person.anna}": "state",
        "{{ 1 + }}": "does not compile",
        "{{ 1 / 0 }}": "cannot be judged",
        "when we were out": "Example",
        "a: [": "when:",
    }
    for when, fault in faults.items():
        assert fault in await ask.error("get_history", domain="light", when=when, **DAY)


async def test_a_condition_tells_nothing_of_what_is_hidden_or_masked(
    summer, hass, ask, hass_read_only_user
):
    config = {"input_text": {"gate": {"mode": "password", "initial": "tulip"}}}
    assert await async_setup_component(hass, "input_text", config)
    limited = ask.as_caller(hidden_labels=["private"])

    async def outcome(caller, when, word):
        reply = await caller.reply("get_history", domain="light", when=when % word, start="1h")
        assert reply.error
        return reply.text().replace(word, "")

    for when in ("{{ is_state('person.%s', 'home') }}", OUT.replace("anna", "%s")):
        assert await outcome(limited, when, "anna") == await outcome(limited, when, "zzyq")
    hass.states.async_set(
        "input_text.gate", "roses", {"mode": "password"}, timestamp=ago(hours=3).timestamp()
    )
    for when in (
        "{{ is_state('input_text.gate', '%s') }}",
        "{condition: state, entity_id: input_text.gate, state: %s}",
    ):
        assert await outcome(ask, when, "roses") == await outcome(ask, when, "daisy")
    dark = {"domain": "light", "when": "{condition: sun, after: sunset}", **DAY}
    here = await ask.json("get_history", **dark)
    await hass.config.async_update(latitude=52.204, longitude=21.004)
    assert await ask.json("get_history", **dark) == here
    user = ask.as_caller(hass_read_only_user)
    assert "light.hall was on for 3h" in await user("get_history", domain="light", when=OUT, **DAY)
    assert "administrator" in await user.error("get_history", domain="light", when="{{ true }}")
    assert "No entity fits" in await limited.error("get_history", label="Private", **DAY)


async def test_statistics_stand_in_unless_a_condition_cuts_their_hours(recorder_mock, hass, ask):
    hours = [{"mean": hour % 24, "min": -1, "max": 50} for hour in range(48)]
    await import_hours(hass, "sensor.attic", "2025-07-01T00:00", hours, "°C", "temperature")
    await record(hass, "sensor.attic", [(at("2025-07-03") - timedelta(minutes=20), "7")], CELSIUS)
    asked = {"device_class": "temperature", "start": "2025-07-01", "end": "2025-07-03"}

    days = await ask.json("get_history", period="day", **asked)
    whole = await ask("get_history", when="{condition: time, before: '02:00'}", **asked)
    cut = await ask("get_history", when="{condition: time, before: '02:30'}", **asked)

    assert [row["cells"][0]["mean"] for row in days["periods"]["rows"]["items"]] == [11.5, 11.5, 7]
    assert "statistics stand in" in days["notes"][0]
    assert "mean of 2.667" in whole
    assert [each.startswith("Read in part") for each in (days["verdict"], whole, cut)] == [0, 0, 1]


async def test_a_condition_on_a_busy_sensor_holds_between_its_crossings(summer, ask, monkeypatch):
    monkeypatch.setattr(limits, "BUSY_ROWS", 1)
    above = "{condition: numeric_state, entity_id: sensor.attic, above: 25}"

    for when in (above, "{{ states('sensor.attic') | float > 25 }}"):
        text = await ask("get_history", entity_id="light.porch", when=when, **DAY)
        assert "(6h, in 1 stretch): light.porch was on for 2h" in text
