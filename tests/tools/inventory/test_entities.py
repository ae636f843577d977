"""`get_entity_state`, and the names that it takes."""

import json
from datetime import UTC, date, datetime, timedelta
from enum import Enum

import pytest
from homeassistant.helpers import entity_registry as er


async def test_one_entity_in_full(hass, build, ask, freezer):
    await hass.config.async_set_time_zone("Asia/Kolkata")
    freezer.move_to("2027-01-05T20:00:00Z")
    device = build.device("Thermometer", area_id=build.area("Attic"))
    attributes = {"unit_of_measurement": "°C", "device_class": "temperature", "trend": "up"}
    build.entity("sensor.t", "Warmth", "21.4", attributes, device_id=device, aliases=["Heat"])
    assert (await ask("get_entity_state", entity_id="SENSOR.T")).splitlines() == [
        "## sensor.t",
        "name: Warmth",
        "state: 21.4 °C",
        "changed: 2027-01-06T01:30:00+05:30",
        "or earlier",
        "device_class: temperature",
        "attributes: trend=up",
        "area: Attic",
        "device: Thermometer",
        "integration: acme",
        "aliases: Heat",
        "exposed_to: Assist",
        "unique_id: sensor.t",
    ]
    assert "conversation" not in er.async_get(hass).async_get("sensor.t").options


async def test_a_timestamp_state_is_local(hass, ask):
    await hass.config.async_set_time_zone("Asia/Kolkata")
    hass.states.async_set("sensor.dawn", "2027-01-05T20:00:00+00:00")
    assert "state: 2027-01-06T01:30:00+05:30" in await ask("get_entity_state", entity_id="dawn")


@pytest.mark.parametrize("name", ["reading lamp", "Desk Lamp", "desk_lamp", "reading"])
async def test_a_name_or_alias_stands_for_the_id(build, ask, name):
    build.entity("light.desk_lamp", "Desk lamp", aliases=["Reading lamp"])
    build.entity("sensor.desk_lamp_power", "Desk lamp power")
    assert (await ask("get_entity_state", entity_id=name)).startswith("## light.desk_lamp\n")


async def test_an_ambiguous_name_gets_the_candidates(build, ask):
    build.entity("light.a", "Ceiling", area_id=build.area("Hall"))
    build.entity("light.b", "Ceiling", area_id=build.area("Den"))
    assert "light.a (Ceiling, Hall), light.b (Ceiling, Den)" in await ask.error(
        "diagnose_entity", entity_id="ceiling"
    )
    assert (await ask("get_entity_state", entity_id="den ceiling")).startswith("## light.b")


async def test_a_things_name_is_not_taken_for_that_of_an_automation_about_it(build, ask):
    build.entity("sensor.dryer_power", "Dryer power")
    build.entity("automation.dryer_finished", "Dryer finished")
    assert (await ask("get_entity_state", entity_id="dryer")).startswith("## sensor.dryer_power")
    assert (await ask("get_entity_state", entity_id="dryer finished")).startswith("## automation.")


async def test_a_missing_id_is_never_taken_for_a_similar_one(build, ask):
    build.entity("light.porch_2", "Porch")
    assert await ask.error("get_entity_state", entity_id="light.porch") == (
        "No entity matches 'light.porch'. Did you mean light.porch_2?"
    )
    mixed = await ask("get_entity_state", entity_id=["light.porch_2", "switch.porhc"])
    assert mixed.startswith("No entity matches 'switch.porhc'. Did you mean light.porch_2?\n## ")


async def test_odd_attributes_come_out_as_strict_json(hass, ask):
    attributes = {
        "due": date(2027, 1, 5),
        "at": datetime(2027, 1, 5, 20, tzinfo=UTC),
        "gap": timedelta(seconds=90),
        "modes": {"b", "a"},
        "kind": Enum("Kind", {"ONE": "one"}).ONE,
        "raw": b"\xff",
        "v": float("nan"),
        "w": float("inf"),
    }
    hass.states.async_set("sensor.odd", "1", attributes)
    data = await ask.json("get_entity_state", entity_id="sensor.odd")
    shown = json.loads(json.dumps(data, allow_nan=False))["entities"][0]["attributes"]
    assert (shown["due"], shown["modes"], shown["kind"]) == ("2027-01-05", ["a", "b"], "one")
    assert shown["at"] == "2027-01-05T12:00:00-08:00"
    assert 'modes=["a","b"]' in await ask("get_entity_state", entity_id="sensor.odd")


async def test_a_huge_attribute_is_cut_and_can_be_paged(hass, ask):
    attributes = {"prices": [{"hour": hour} for hour in range(5000)], "page": "x" * 100_000}
    hass.states.async_set("sensor.big", "1", attributes | {f"k{n}": n for n in range(500)})
    text = await ask("get_entity_state", entity_id="sensor.big")
    assert len(text) < 2000
    assert "442 more attributes left out" in text
    page = await ask("get_entity_state", entity_id="big", attribute="Prices", limit=2, offset=7)
    assert page.endswith("hour=7\nhour=8\n2 of 5000 shown, from offset 7; offset=9 gives more.")
    assert len(await ask("get_entity_state", entity_id="big", attribute="page")) <= 12_000
    assert "No attribute 'zz'" in await ask("get_entity_state", entity_id="big", attribute="zz")


async def test_coordinates_in_a_unique_id_are_rounded(hass, ask):
    entry = er.async_get(hass).async_get_or_create(
        "weather", "acme", "48.137154-11.576124-hourly", suggested_object_id="home"
    )
    answer = await ask("get_entity_state", entity_id=entry.entity_id)
    assert "unique_id: 48.14-11.58-hourly" in answer


async def test_a_huge_value_among_all_attributes_is_paged_in_small_parts(hass, ask):
    prices = [{"hour": hour} for hour in range(5000)]
    hass.states.async_set("sensor.big", "1", {"name": "Tariff", "days": {"today": prices}})

    answer = await ask.json("get_entity_state", entity_id="big", attribute="*", limit=2)

    parts = answer["entities"][0]["parts"]
    assert parts["items"] == [{"name": "Tariff"}, {"days.today[0]": {"hour": 0}}]
    assert parts["total"] == 5001


async def test_the_old_id_of_a_renamed_entity_leads_to_the_new(hass, build, ask):
    build.entity("light.hue_go", "Reading")
    er.async_get(hass).async_update_entity("light.hue_go", new_entity_id="light.reading")
    hass.states.async_remove("light.hue_go")
    hass.states.async_set("light.reading", "on")

    assert "light.reading" in await ask.error("get_entity_state", entity_id="light.hue_go")
