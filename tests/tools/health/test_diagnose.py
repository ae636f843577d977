"""`diagnose_system` as a whole: its score, its size, and the checks that did not run."""

import asyncio
from pathlib import Path

import pytest
import yaml

from custom_components.ha_mcp_readonly.features.health import catalogue, diagnosis, facts
from custom_components.ha_mcp_readonly.features.health.checks import repairs
from custom_components.ha_mcp_readonly.tools.arguments import stem
from tests.tools.config.homes import load, provide

BATTERY = {"device_class": "battery", "unit_of_measurement": "%"}
DOWN = "unavailable"

pytestmark = pytest.mark.usefixtures("write_log")


def add_rooms(build, gadget, numbers, *, faulty=False):
    """Each room holds what the simplest rules take for a fault. Returns its automations."""
    automations = []
    for n in numbers:
        area = {"area_id": build.area(f"Room {n}")}
        motion, light = f"binary_sensor.motion_{n}", f"light.bulb_{n}"
        level = ("9" if faulty else "60", BATTERY)
        gadget(f"Motion {n}", {motion: "off", f"sensor.battery_{n}": level}, **area)
        gadget(f"Bulb {n}", {light: "on", f"button.identify_{n}": "unknown"}, **area)
        gadget(f"Plug {n}", {f"switch.plug_{n}": DOWN if faulty else "on"}, **area)
        gadget(f"Oven {n}", {f"switch.oven_{n}": "off", f"sensor.oven_time_{n}": DOWN}, **area)
        automations += [
            {
                "id": f"{state}_{n}",
                "alias": f"Light {state} {n}",
                "triggers": {"trigger": "state", "entity_id": motion, "to": state},
                "actions": {"action": f"light.turn_{state}", "target": {"entity_id": light}},
            }
            for state in ("on", "off")
        ]
    return automations


@pytest.mark.parametrize("rooms", [0, 1, 40])
async def test_a_healthy_home_of_any_size_gets_no_finding(hass, build, gadget, ask, rooms):
    provide(hass, "light.turn_on()", "light.turn_off()")
    await load(hass, yaml.safe_dump({"automation": add_rooms(build, gadget, range(rooms))}))
    text = await ask("diagnose_system")
    assert text.startswith("No faults in the checks that ran.\nscore: 100 of 100\npassed: ")
    assert (f"judged harmless: unavailable_devices ({rooms})" in text) is bool(rooms)
    everything = await ask.json("diagnose_system", checks="all")
    assert (everything["score"], everything["failed"]) == (100, {})
    assert set(everything["found"]) == {"info"}


async def test_the_score_does_not_depend_on_the_size_of_the_home(build, gadget, ask):
    add_rooms(build, gadget, [0], faulty=True)
    scores = [(await ask.json("diagnose_system"))["score"]]
    add_rooms(build, gadget, range(1, 20), faulty=True)
    scores.append((await ask.json("diagnose_system"))["score"])
    add_rooms(build, gadget, range(20, 60))
    scores.append((await ask.json("diagnose_system"))["score"])
    assert scores == [round(100 * 0.97 * 0.97)] * 3
    gadget("Smoke", {"binary_sensor.smoke": (DOWN, {"device_class": "smoke"})})
    assert (await ask.json("diagnose_system"))["score"] == round(100 * 0.7 * 0.97)


async def test_the_default_answer_is_short_stable_and_counts_the_rest(build, gadget, ask):
    add_rooms(build, gadget, range(40), faulty=True)
    text = await ask("diagnose_system")
    assert "6 of 80 shown." in text
    assert "low_batteries (37), unavailable_devices (37)" in text
    assert "left_out_as_costly: upgrade, stale_sensors, flapping" in text
    assert text == await ask("diagnose_system")
    last = await ask("diagnose_system", checks="Low Batteries", offset=30)
    assert last.count("| low_batteries |") == 10
    assert "left_out" not in last


async def test_long_names_do_not_push_the_default_answer_past_its_size(
    hass, gadget, ask, write_log
):
    long = "very_long_" * 20
    for n in range(4):
        dbm = ("-95", {"device_class": "signal_strength"})
        gadget(f"{long}{n}", {f"sensor.b{long}{n}": ("1", BATTERY), f"sensor.s{long}{n}": dbm})
        gadget(f"down {long}{n}", {f"light.{long}{n}": DOWN, f"switch.{long}{n}": DOWN})
        write_log((0, "ERROR", f"library{n}", long * 9))
    assert len(await ask("diagnose_system")) <= 5_000


async def test_an_area_gets_causes_that_lie_elsewhere(hass, build, gadget, ask):
    kitchen, hall = build.area("Kitchen"), build.area("Hall")
    hub = gadget("Hub", {"switch.hub": DOWN}, area_id=hall)
    gadget("Bulb", {"light.bulb": DOWN}, area_id=kitchen, via_device_id=hub)
    gadget("Door", {"sensor.door": ("4", BATTERY)}, area_id=hall)
    await load(
        hass,
        """
        automation:
          - alias: Kitchen
            triggers: {trigger: state, entity_id: light.bulb}
            actions: {action: notify.gone}
        """,
    )
    text = await ask("diagnose_system", area="kitchen")
    assert "Hub (acme) is probably down" in text
    assert "notify.gone is missing" in text
    assert "Door" not in text
    assert "repairs=not about an area" in text


@pytest.mark.parametrize(
    ("error", "reason"), [(KeyError("x"), "KeyError: 'x'"), (None, "It ran out of time")]
)
async def test_a_check_that_fails_spoils_no_other(gadget, ask, monkeypatch, error, reason):
    async def broken(_home):
        if error:
            raise error
        await asyncio.Event().wait()

    gadget("Door", {"sensor.door": ("4", BATTERY)})
    monkeypatch.setattr(repairs, "async_repairs", broken)
    monkeypatch.setattr(diagnosis, "CHECK_SECONDS", 15 if error else 0.5)
    text = await ask("diagnose_system", checks=["low_batteries", "repairs", "updates"])
    assert text.startswith("Read in part (repairs: could not be read). Found 1 error: Door: ")
    assert "score: 90 of 100 at best" in text
    assert f"failed: repairs={reason}" in text
    assert "passed: updates" in text


async def test_a_source_that_hangs_is_waited_for_once(gadget, ask, monkeypatch):
    asked = []

    async def hang(_home):
        asked.append(True)
        await asyncio.Event().wait()

    gadget("Door", {"sensor.door": ("4", BATTERY)})
    monkeypatch.setattr(facts, "async_reference_index", hang)
    monkeypatch.setattr(diagnosis, "CHECK_SECONDS", 0.5)
    answer = await ask.json("diagnose_system", checks=["automations", "low_batteries"])
    assert set(answer["failed"]) >= {"conflicts", "duplicates"}
    assert (answer["found"], len(asked)) == ({"error": 1}, 1)


async def test_a_check_whose_findings_have_another_cause_has_not_passed(hass, ask):
    await load(hass, "automation: [{id: bad, alias: Bad, triggers: {trigger: state}, actions: []}]")
    answer = await ask.json("diagnose_system")
    assert answer["found"] == {"error": 1}
    assert "repairs" not in answer["passed"]
    assert "The findings above explain those of repairs." in answer["notes"]


async def test_a_check_without_its_integration_does_not_apply(ask):
    assert await ask("diagnose_system", checks=["flapping"]) == (
        "No check ran.\nnot_applicable: flapping=no recorder integration"
    )


async def test_information_has_no_score(hass, ask):
    await load(hass, "input_boolean: {spare: }")
    text = await ask("diagnose_system", checks="unused")
    assert "info | unused | input_boolean.spare is unused." in text
    assert "score" not in text
    assert "spare" not in await ask("diagnose_system")


async def test_an_unknown_check_gets_the_real_names(ask):
    message = await ask.error("diagnose_system", checks=["low_baterys"])
    assert "did you mean low_batteries?" in message


async def test_hidden_devices_and_automations_appear_in_no_finding(hass, build, gadget, ask):
    labels = {build.label("Private")}
    gadget("Safe", {"lock.safe": DOWN}, labels=labels)
    gadget("Diary", {"sensor.diary": ("4", BATTERY), "light.diary": "on"}, labels=labels)
    trigger = {"trigger": "event", "event_type": "x"}
    rivals = [
        {"triggers": trigger, "actions": {"action": f"light.turn_{s}", "entity_id": "light.diary"}}
        for s in ("on", "off")
    ]
    await load(hass, yaml.safe_dump({"automation": rivals}))
    seen = await ask("diagnose_system", checks="all")
    hidden = await ask.as_caller(hidden_labels=labels)("diagnose_system", checks="all")
    for word in ("Safe", "Diary", "lock.safe", "light.diary", "| conflicts |"):
        assert word in seen
        assert word not in hidden


def test_every_check_is_in_the_catalogue_and_the_manual():
    manual = Path("docs/health.md").read_text()
    files = Path(catalogue.__file__).parent.glob("checks/*.py")
    written = {file.stem for file in files if "\n@check(" in file.read_text()}
    assert written == set(catalogue.CHECK_NAMES)
    assert [name for name in written if f"`{name}`" not in manual] == []


def test_no_two_names_read_alike():
    names = (*catalogue.CHECK_NAMES, *catalogue.TOPICS)
    assert len(set(map(stem, names))) == len(names)
