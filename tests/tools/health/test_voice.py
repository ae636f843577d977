"""diagnose_voice, held against what the real Assist then does with the same sentence."""

import pytest
from homeassistant.components import assist_pipeline, conversation
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.core import Context
from homeassistant.helpers import chat_session
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import async_mock_service

from custom_components.ha_mcp_readonly.base.tree import as_list
from custom_components.ha_mcp_readonly.features.voice.spoken_codes import without_codes
from tests.tools.config.homes import load

CONFIG = {
    "configuration.yaml": """
        automation:
          - alias: Party
            triggers: {trigger: conversation, command: "party [time] {how}"}
            actions: []
          - alias: Nap
            initial_state: false
            triggers: {trigger: conversation, command: [nap time]}
            actions: []
    """,
    "custom_sentences/en/tea.yaml": "{language: en, intents: {Tea: {data: [{sentences: [brew]}]}}}",
}
# A sentence, whether it works, and what the first line must hold.
CASES = [
    ("Turn on the desk lamp!", True, "HassTurnOn for light.desk."),
    ("turn on the lights in the study", True, "light.desk"),
    ("set the desk lamp brightness to 40%", True, "HassLightSet for light.desk"),
    ("turn on the dsek lamp", True, "light.desk"),
    ("turn on the desk lamp and turn off the reading light", True, "HassTurnOff for light.chair"),
    ("turn on the desk please lamp", True, "light.desk"),
    ("turn on the big lamp", True, "light.floor"),
    ("turn on the globe in the attic", True, "light.globe"),
    ("party time now", True, "automation.party"),
    ("nap time", False, "automation.nap"),
    ("turn on the heater", False, "switch.heater is not exposed"),
    ("turn on the lights in the cellar", False, "light.cellar is not exposed"),
    ("turn on the big chair", False, "only as Reading light"),
    ("turn on the old fan", False, "fan.old is called Old fan, but is disabled"),
    ("turn on the ceiling", False, "light.a, light.b share"),
    ("turn on the desk lamp in the cellar", False, "light.desk is in Study"),
    ("lock the desk lamp", False, "for a light"),
    ("turn on the gizmo", False, "Gizmo relay"),
    ("turn on the spaceship", False, "'spaceship'"),
    ("turn on the study", False, "'study' is an area"),
    ("turn on the lights", False, "satellite"),
    ("xylophone quartz", False, "Not understood"),
]


@pytest.fixture
async def calls(hass, runtime, build):
    study, cellar = build.area("Study"), build.area("Cellar")
    await load(hass, CONFIG, also=["conversation", "light"])
    modes = {"supported_color_modes": ["brightness"]}
    build.entity("light.desk", "Desk lamp", "off", modes, area_id=study)
    build.entity("light.chair", "Big chair", aliases=["Reading light"])
    build.entity("light.floor", "Big extraordinary lamp")
    build.entity("light.globe", "Attic globe", area_id=build.area("Attic"))
    build.entity("light.a", "Ceiling")
    build.entity("light.b", "Ceiling")
    build.entity("light.cellar", "Bulb", area_id=cellar)
    build.entity("switch.heater", "Heater")
    build.entity("switch.relay", "Relay", device_id=build.device("Gizmo"), aliases=["Gizmo relay"])
    build.entity("fan.old", "Old fan", disabled_by=er.RegistryEntryDisabler.USER)
    await hass.async_block_till_done()
    for entity_id in ("switch.heater", "light.cellar"):
        async_expose_entity(hass, "conversation", entity_id, False)
    return [async_mock_service(hass, "light", name) for name in ("turn_on", "turn_off")]


async def test_it_says_what_assist_then_does_and_why(hass, ask, calls):
    for sentence, works, expected in CASES:
        answer = await ask.json("diagnose_voice", sentence=sentence)
        assert expected in answer["verdict"], sentence
        assert works == answer["works"], sentence
        assert not any(calls)
        result = await conversation.async_converse(hass, sentence, None, Context())
        assert (result.response.error_code is None) == answer["works"], sentence
        acted_on = {id_ for kind in calls for c in kind for id_ in as_list(c.data["entity_id"])}
        assert acted_on == set(answer.get("targets", ())), sentence
        for kind in calls:
            kind.clear()
    german = await ask.json("diagnose_voice", sentence="schalte Desk lamp ein", language="de-DE")
    assert german["matches"][0]["slots"]["name"] == "Desk lamp"
    near = await ask.json("diagnose_voice", sentence="schalte Desk Leuchte ein", language="de")
    assert near["nearest_names"][0] == "Desk lamp"
    assert "Tea, which nothing handles" in await ask("diagnose_voice", sentence="brew")
    assert "language" in await ask.error("diagnose_voice", sentence="hi", language="xx")


async def test_no_default_is_stored_and_hidden_is_as_missing(hass, ask, build, calls):
    registry = er.async_get(hass)
    registry.async_update_entity_options("light.desk", "conversation", None)
    assert "light.desk" in await ask("diagnose_voice", sentence="turn on the desk lamp")
    await ask("diagnose_voice", sentence="turn on the dsek lamp")
    assert "conversation" not in registry.async_get("light.desk").options

    label = build.label("Private")
    for entity_id in ("light.desk", "switch.heater"):
        registry.async_update_entity(entity_id, labels={label})
    sentences = ("turn on the desk lamp", "turn on the heater", "turn on the lights in the study")
    narrow = ask.as_caller(hidden_labels=[label])
    hidden = [await narrow.json("diagnose_voice", sentence=one) for one in sentences]
    assert not any(one["works"] or "light.desk" in str(one) for one in hidden)
    for entity_id in ("light.desk", "switch.heater"):
        registry.async_remove(entity_id)
        hass.states.async_remove(entity_id)
    missing = [await narrow.json("diagnose_voice", sentence=one) for one in sentences]
    assert hidden == missing


def test_a_code_is_masked_however_it_was_heard():
    cases = {
        ("open four Seven one one now", "en-GB"): "open [redacted] now",
        ("code forty seven eleven", "en"): "code [redacted]",
        ("Code siebenundvierzig 11", "de"): "Code [redacted]",
        ("密码四七一一", "zh-CN"): "密码[redacted]",
        ("open 47-11", "xx"): "open [redacted]",
    }
    assert {case: without_codes(*case) for case in cases} == cases
    for harmless in ("set it to twenty-five", "dim to one hundred percent", "heat to 21.5"):
        assert without_codes(harmless, "en") == harmless


async def test_the_last_runs_tell_how_they_ended(hass, ask, build, calls):
    assert await async_setup_component(hass, "assist_pipeline", {})
    assert "No run" in await ask("diagnose_voice")
    stage = assist_pipeline.PipelineStage.INTENT
    for sentence in ("turn on the desk lamp", "open sesame 4 7 1 1"):
        pipeline = assist_pipeline.async_get_pipeline(hass)
        run = assist_pipeline.PipelineRun(hass, Context(), pipeline, stage, stage, lambda _: None)
        with chat_session.async_get_chat_session(hass) as session:
            given = assist_pipeline.PipelineInput(run=run, session=session, intent_input=sentence)
            await given.validate()
            await given.execute()
    answer = await ask.json("diagnose_voice")
    assert answer["verdict"].startswith("1 of Assist's last 2 runs failed")
    runs = [(run["failed"], run.get("heard")) for run in answer["last_runs"]["items"]]
    assert runs == [(True, "open sesame [redacted]"), (False, None)]
    assert "sesame" not in await ask.as_caller(hidden_labels=[build.label("A")])("diagnose_voice")
