"""The configuration tools on a real Home Assistant, through a real MCP client."""

import json

from tests.blueprint_cases import AUTOMATIONS, BLUEPRINT_FILES


async def text_of(call, tool, **arguments):
    answer = await call(tool, **arguments)
    assert not answer.is_error, answer.text
    return answer.text


async def test_the_demo_homes_three_broken_references_and_no_others(call):
    text = await text_of(call, "find_broken_references", include_possible=True)

    assert "light.living_room_lmap | entity missing | maybe_now=light.living_room_lamp" in text
    assert "automation.front_door_announcement | action | packages/security.yaml:" in text
    assert "dashboard:dashboard-home | shown | views/0/sections/0/cards/" in text
    assert "3 of 3 shown" in text


async def test_a_findings_place_leads_to_the_faulty_line(call):
    text = await text_of(call, "find_references", item="light.living_room_lmap")
    place = next(line for line in text.splitlines() if "movie_time |" in line).split(" | ")[-1]
    file, line = place.split(":")

    shown = await text_of(call, "read_config_file", path=file, offset=int(line) - 1, limit=1)
    assert "entity_id: light.living_room_lmap" in shown


async def test_uses_come_from_every_kind_of_source(call):
    porch = await text_of(call, "find_references", item="light.porch")
    assert "dashboard:wall-panel | Wall panel | shown | dashboards/wall_panel.yaml:" in porch
    assert "via=label:night_lights | switched off" in porch

    for item, user in {
        "binary_sensor.office_motion": "automation.office_light | Office light | trigger",
        "binary_sensor.kitchen_leak": "automation.leak_alert | Leak alert | trigger",
        "sensor.bedroom_temperature": "sensor.upstairs_difference",
        "light.kitchen_counter": "light.kitchen_lights | Kitchen lights | member",
        "device_tracker.alex_phone": "person.alex",
        "sensor.grid_import": "energy:settings",
        "climate.jinja": "sensor.indoor_average",
    }.items():
        assert user in await text_of(call, "find_references", item=item)


async def test_configuration_is_shown_as_written_and_without_secrets(call):
    items = ["script.good_night", "Movie time", "office_light", "scene.movie_night"]
    text = await text_of(call, "get_config", item=items)

    assert "code: !secret alarm_code" in text
    assert "- service: light.turn_off" in text
    assert "use_blueprint:" in text
    assert "differs" not in text
    guessed = await text_of(call, "search_config", query="739154")
    assert guessed == await text_of(call, "search_config", query="739155")
    assert "scripts.yaml:" in await text_of(call, "search_config", query="alarm_code")
    assert (await call("read_config_file", path="secrets.yaml")).is_error


async def test_an_edit_shows_in_the_first_answer_after_the_reload(ha, call):
    scripts = ha.config_dir / "scripts.yaml"
    original = scripts.read_text()
    scripts.write_text(original.replace("cover.bedroom_blind", "cover.nowhere"))
    try:
        assert "The file differs" in await text_of(call, "get_config", item="good_night")
        await ha.action("script.reload")
        assert "cover.nowhere" in await text_of(call, "find_broken_references", source="scripts")
    finally:
        scripts.write_text(original)
        await ha.action("script.reload")
    assert "cover.nowhere" not in await text_of(call, "find_broken_references")


async def test_only_administrators_read_configuration(call_as_user):
    assert (await call_as_user("get_config", item="script.good_night")).is_error
    listed = await text_of(call_as_user, "list_items", kind="automations")
    assert "automation.movie_time" in listed
    assert ".yaml" not in listed


async def test_blueprints_fare_as_in_this_release(ha, call):
    registered = {one["entity_id"] for one in await ha.ws("config/entity_registry/list")}
    package = {"packages/blueprint_cases.yaml": json.dumps({"automation": AUTOMATIONS})}
    files = {ha.config_dir / name: text for name, text in (BLUEPRINT_FILES | package).items()}
    for path, text in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    loads = {}
    try:
        await ha.action("automation.reload")
        running = {one["entity_id"] for one in await ha.ws("get_states") if one["state"] == "on"}
        for automation in AUTOMATIONS:
            entity_id = f"automation.case_{automation['id']}"
            loads[entity_id] = entity_id in running
            text = await text_of(call, "validate_config", yaml=json.dumps(automation))
            assert ("would refuse" not in text) == loads[entity_id], text
            if loads[entity_id]:
                # A line of the blueprint is named only if our expansion equals what runs.
                text = await text_of(call, "get_config", item=entity_id, path="variables/a")
                assert f"cases/{automation['id']}.yaml:3" in text
    finally:
        for path in files:
            path.unlink()
        await ha.action("automation.reload")
        for one in await ha.ws("config/entity_registry/list"):
            if one["entity_id"] not in registered:
                await ha.ws("config/entity_registry/remove", entity_id=one["entity_id"])
    assert set(loads.values()) == {True, False}
