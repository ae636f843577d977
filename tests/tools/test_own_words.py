"""An owner's own words are enough for one call, and its first line has the answer."""

import pytest
from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import dump

DIM = {"state": "on", "brightness": 40}


@pytest.fixture
async def home(hass, runtime, build):
    kitchen, garden = build.area("Kitchen"), build.area("Garden")
    shed = build.device("Shed Door", area_id=garden)
    door = {"device_class": "door"}
    build.entity("binary_sensor.shed_door", "Shed Door", "off", door, device_id=shed)
    build.entity("sensor.shed_door_battery", "Shed Door Battery", "87", device_id=shed)
    washer = build.device("Dishwasher", area_id=kitchen, manufacturer="Acme", model="Plug S")
    build.entity("switch.dishwasher", "Dishwasher", device_id=washer)
    build.entity("binary_sensor.front_door", "Front Door", "off", door)
    build.entity("lock.front_door", "Front Door Lock", "locked")
    build.entity("light.porch", "Porch Light", "off", device_id=build.device("Porch Light"))
    for room, degrees in (("Attic", 9.5), ("Hall", 18), ("Study", 21), ("Den", "unavailable")):
        unit = {"unit_of_measurement": "°C"}
        build.entity(f"sensor.{room.lower()}", f"{room} Temperature", degrees, unit)
    welcome = {
        "id": "welcome",
        "alias": "Welcome",
        "triggers": {"trigger": "state", "entity_id": "binary_sensor.shed_door", "to": "on"},
        "actions": {"action": "light.turn_on", "target": {"entity_id": "light.porch"}},
    }
    assert await async_setup_component(hass, "automation", {"automation": [welcome]})
    assert await async_setup_component(hass, "light", {})


async def test_everyday_words_name_one_thing(home, ask):
    for words, entity_id in {
        "the shed sensor": "binary_sensor.shed_door",
        "the shed door's battery": "sensor.shed_door_battery",
        "dishwasher's plug": "switch.dishwasher",
        "my porch lamp": "light.porch",
    }.items():
        found = await ask.json("get_entity_state", entity_id=[words])
        assert [each["entity_id"] for each in found["entities"]] == [entity_id], words
    assert "switch.dishwasher" in await ask("search_entities", area="the kitchen")
    assert (await ask("diagnose_entity", entity_id="the front door")).count("lock.") == 0
    edits = await ask("find_references", item="porch light", replace_with="light.step")
    assert "Renaming light.porch" in edits
    for words in ("porch lamp", "shed door"):
        assert (await ask("diagnose_automation", automation=words)).count("automation.welcome")


async def test_words_that_fit_a_few_give_each_and_others_are_not_guessed(home, ask):
    found = await ask.json("get_entity_state", entity_id=["front door"])
    assert {each["entity_id"] for each in found["entities"]} == {
        "binary_sensor.front_door",
        "lock.front_door",
    }
    assert "sensor.attic" in await ask.error("diagnose_entity", entity_id="temperature")
    assert "switch.dishwasher?" in await ask.error("diagnose_entity", entity_id="dishwasher salt")
    assert "No automation" in await ask.error("diagnose_automation", automation="dishwasher")


async def test_a_simulation_takes_names_and_the_states_that_the_ui_shows(home, ask):
    story = await ask("simulate", steps="- set: {the shed door: Open}", given="porch light: 'off'")
    assert "light.porch on" in story.partition("\n")[0]


async def test_the_first_line_has_the_figure_or_the_cause(home, ask):
    draft = "{action: light.turn_on, target: {entity_id: light.prch}}"
    for tool, arguments, facts in (
        ("search_entities", {"query": "hall"}, ["18 °C"]),
        ("search_entities", {"query": "temperature"}, ["9.5 °C", "21 °C", "1 unavailable"]),
        ("get_device", {"device": "the dishwasher's plug"}, ["Acme Plug S"]),
        ("find_references", {"item": "porch light"}, ["automation.welcome"]),
        ("validate_config", {"yaml": draft}, ["light.prch", "light.porch"]),
        ("render_template", {"templates": ["{{ 6 * 7 }}"]}, ["42"]),
    ):
        first_line = (await ask(tool, **arguments)).partition("\n")[0]
        assert all(fact in first_line for fact in facts), first_line


async def test_articles_are_those_of_the_homes_language(hass, build, ask):
    build.entity("cover.a", "Volet salon", area_id=build.area("Cuisine"))
    build.entity("binary_sensor.b", "Porte d'entrée")
    assert "No entity" in await ask.error("get_entity_state", entity_id=["le volet du salon"])

    hass.config.language = "fr"
    found = await ask.json("get_entity_state", entity_id=["le volet du salon", "la porte d'entrée"])
    assert [each["entity_id"] for each in found["entities"]] == ["cover.a", "binary_sensor.b"]
    assert "cover.a" in await ask("search_entities", area="la cuisine")


async def test_a_name_that_fails_leaves_one_call_to_make(hass, home, ask):
    hass.states.async_set("media_player.lounge", "playing", {"friendly_name": "Lounge TV"})
    scripts = {"script": {"notify_family": {"sequence": []}}}
    assert await async_setup_component(hass, "script", scripts)
    assert await async_setup_component(hass, "notify", {})

    assert "media_player.lounge" in await ask("get_entity_state", entity_id=["television"])
    assert "Welcome" in await ask.error("diagnose_automation", automation="greeting")
    assert "automation.welcome" in await ask("diagnose_automation", automation="greeting | welcome")
    assert (await ask("get_services", query="notify")).startswith("script.notify_family")


async def test_a_scene_that_only_dims_a_light_is_told(hass, home, ask, config_dir):
    scenes = {"scene": [{"id": "dusk", "name": "Dusk", "entities": {"light.porch": DIM}}]}
    (config_dir / "configuration.yaml").write_text(dump(scenes))
    assert await async_setup_component(hass, "scene", scenes)
    await hass.async_block_till_done()

    story = await ask("simulate", steps="- scene: scene.dusk", given="porch light: 'on'")

    assert "light.porch {brightness: 40}" in story.partition("\n")[0]
