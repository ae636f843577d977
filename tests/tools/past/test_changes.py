"""get_changes on the real recorder and registries."""

import os

import pytest
from homeassistant.const import __version__
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.common import async_mock_service

from tests.past import ago, record, record_runs


def column(answer, part, field="entity_id"):
    return [row.get(field) for row in answer.get(part, {"items": []})["items"]]


async def test_down_recovered_and_flaky_are_told_apart(recorder_mock, hass, ask):
    pasts = {
        "light.down": [(30, "on"), (5, "unavailable")],
        "light.back": [(30, "unavailable"), (5, "on")],
        "light.flaky": [(30, "on"), (9, "unavailable"), (8, "on"), (7, "unavailable"), (6, "on")],
        "light.long_dead": [(30, "unavailable")],
        "light.fine": [(30, "on"), (5, "off")],
    }
    for entity_id, states in pasts.items():
        await record(hass, entity_id, [(ago(hours=hours), state) for hours, state in states])
    # As at a restart, which makes every state look new.
    hass.states.async_remove("light.long_dead")
    hass.states.async_set("light.long_dead", "unavailable")

    answer = await ask.json("get_changes")

    assert answer["verdict"].startswith("Went down: light.down. ")
    assert "Dropped out: light.flaky." in answer["verdict"]
    assert column(answer, "went_down") == ["light.down"]
    assert column(answer, "recovered") == ["light.back"]
    back = dt_util.parse_datetime(column(answer, "recovered", "at")[0])
    assert round((dt_util.utcnow() - back).total_seconds() / 3600) == 5
    assert column(answer, "dropped_out_and_came_back", "outages") == [2]
    assert answer["busiest"]["items"][0] == {
        "entity_id": "light.flaky",
        "changes": 4,
        "updates": 4,
        "now": "on",
    }


async def test_a_dead_device_is_one_row(recorder_mock, hass, ask, build):
    device = build.device("Hub")
    for number in range(3):
        build.entity(f"sensor.hub_{number}", f"Hub {number}", device_id=device)
        hass.states.async_set(f"sensor.hub_{number}", "unavailable")

    answer = await ask.json("get_changes")

    assert column(answer, "went_down", "more_of_its_device") == [2]
    assert sorted(column(answer, "added", "name")) == ["Hub", "acme"]


async def test_edits_come_from_registries_and_files(hass, ask, build, config_dir):
    for name in ("kept", "renamed", "deleted"):
        build.entity(f"light.{name}", name)
    (config_dir / "configuration.yaml").write_text("script: !include scripts.yaml\n")
    (config_dir / "scripts.yaml").write_text("{}\n")
    (config_dir / ".HA_VERSION").write_text(__version__)
    since = dt_util.utcnow()
    for name, seconds in (("configuration.yaml", -9), ("scripts.yaml", 1), (".HA_VERSION", 1)):
        os.utime(config_dir / name, (since.timestamp() + seconds,) * 2)
    er.async_get(hass).async_update_entity("light.renamed", name="New")
    er.async_get(hass).async_remove("light.deleted")
    build.entity("light.new", "New")

    answer = await ask.json("get_changes", since=since.isoformat())

    assert column(answer, "edited", "name") == ["scripts.yaml", "light.renamed"]
    assert column(answer, "removed", "name") == ["light.deleted"]
    assert column(answer, "added", "name") == ["light.new"]
    assert column(answer, "upgrades", "version") == [__version__]
    # No recorder is set up here, which must not read as "nothing went down".
    assert "went down" not in answer["nothing"]
    assert "Could not read restarts, availability" in answer["notes"][0]


async def test_restarts_crashes_and_upgrades(recorder_mock, hass, ask):
    await record_runs(hass, (ago(days=3), ago(hours=5), "crash"), (ago(hours=5), ago(hours=1)))
    await record(hass, "light.hall", [(ago(hours=7), "on")])
    versions = [
        (ago(hours=30), "on", {"installed_version": "1.0"}),
        (ago(hours=3), "unavailable", {}),
        (ago(hours=2), "off", {"installed_version": "1.1"}),
    ]
    await record(hass, "update.hub", versions)

    answer = await ask.json("get_changes")

    clean, crashed = answer["restarts"]["items"]
    assert (round(clean["down_for"] / 3600), clean["after_a_crash"]) == (1, False)
    assert (round(crashed["down_for"] / 3600), crashed["after_a_crash"]) == (2, True)
    assert [(u["what"], u["was"], u["version"]) for u in answer["upgrades"]["items"]] == [
        ("update.hub", "1.0", "1.1")
    ]


async def test_runs_are_counted_beyond_the_stored_traces(recorder_mock, hass, ask):
    trigger = {"trigger": "event", "event_type": "go"}
    automations = [
        {"id": "a", "alias": "Good", "triggers": trigger, "actions": []},
        {"id": "b", "alias": "Bad", "triggers": trigger, "actions": {"action": "no.such"}},
    ]
    assert await async_setup_component(hass, "automation", {"automation": automations})
    for _ in range(7):
        hass.bus.async_fire("go")
        await hass.async_block_till_done()

    answer = await ask.json("get_changes", since="this start")

    assert column(answer, "ran", "times") == [7, 7]
    assert column(answer, "failed") == ["automation.bad"]
    assert "no.such" in column(answer, "failed", "error")[0]


@pytest.mark.parametrize("recorder_config", [{"exclude": {"domains": ["script", "light"]}}])
async def test_what_is_not_recorded_is_not_called_unchanged(recorder_mock, hass, ask):
    assert await async_setup_component(hass, "script", {"script": {"ring": {"sequence": []}}})
    hass.states.async_set("light.hall", "unavailable")

    text = await ask("get_changes")

    assert "their runs are unknown: script.ring." in text
    assert "since when is unknown: light.hall." in text


async def test_notifications_are_listed_and_their_text_needs_full_sight(recorder_mock, hass, ask):
    for domain in ("notify", "other"):
        async_mock_service(hass, domain, "phone")
        await hass.services.async_call(domain, "phone", {"message": "Door open"}, blocking=True)

    answer = await ask.json("get_changes")
    limited = await ask.as_caller(hidden_labels=["private"]).json("get_changes")

    assert column(answer, "notifications_sent", "message") == ["Door open"]
    assert column(limited, "notifications_sent", "action") == ["notify.phone"]
    assert column(limited, "notifications_sent", "message") == [None]


async def test_a_first_start_is_no_upgrade(ask, build, config_dir):
    (config_dir / ".HA_VERSION").write_text(__version__)
    os.utime(config_dir / ".HA_VERSION", (ago(hours=9).timestamp(),) * 2)
    first = await ask.json("get_changes")
    object.__setattr__(build.entry, "created_at", ago(days=2))

    assert "upgrades" in first["nothing"]
    assert column(await ask.json("get_changes"), "upgrades", "version") == [__version__]


async def test_a_window_can_end_before_now(recorder_mock, hass, ask, build):
    past = {
        "light.down_then": [(50, "on"), (30, "unavailable"), (10, "on")],
        "light.back_then": [(50, "unavailable"), (30, "on"), (10, "unavailable")],
        "light.down_since": [(50, "on"), (10, "unavailable")],
    }
    for entity_id, states in past.items():
        await record(hass, entity_id, [(ago(hours=hours), state) for hours, state in states])
    build.area("Loft")

    changes = await ask.json("get_changes", since="40h", until="20h")

    assert [each["entity_id"] for each in changes["went_down"]["items"]] == ["light.down_then"]
    assert [each["entity_id"] for each in changes["recovered"]["items"]] == ["light.back_then"]
    assert "added (of what was not touched since)" in changes["nothing"]


async def test_a_file_that_cannot_be_read_is_no_unedited_file(recorder_mock, ask, config_dir):
    (config_dir / "configuration.yaml").write_text("script: !include scripts.yaml\n")
    (config_dir / "scripts.yaml").write_text("a: [\n")

    verdict = (await ask.json("get_changes"))["verdict"]

    assert verdict.startswith("Read in part")
    assert "scripts.yaml" in verdict
