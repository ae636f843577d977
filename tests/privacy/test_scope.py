"""What a hidden label covers. The phones are registry entries as the companion app makes them."""

from textwrap import dedent

import pytest
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import MockConfigEntry

from custom_components.ha_mcp_readonly.privacy.hidden_yaml import without_hidden_things

SAM = {
    "person.sam",
    "device_tracker.sams_pixel",
    "sensor.sams_pixel_battery",
    "notify.mobile_app_sams_pixel",
    "device_tracker.sams_pad",
    "sensor.sams_pad_battery",
    "notify.mobile_app_sams_pad",
    "device_tracker.watch",
    "sensor.watch_pulse",
    "device_tracker.laptop",
}
OTHERS = {
    "person.kim",
    "device_tracker.kims_phone",
    "sensor.kims_phone_battery",
    "notify.mobile_app_kims_phone",
    "device_tracker.printer",
    "sensor.router_load",
}


@pytest.fixture
async def household(hass, build, device_registry, entity_registry):
    """Return each device's id by name. Sam's pad is signed in as Sam, and tracks nobody."""
    devices = {name: build.device(name) for name in ("Watch", "Router")}
    for entity_id in ("device_tracker.watch", "sensor.watch_pulse"):
        build.entity(entity_id, entity_id, device_id=devices["Watch"])
    for entity_id in ("device_tracker.laptop", "device_tracker.printer", "sensor.router_load"):
        build.entity(entity_id, entity_id, device_id=devices["Router"])
    users = {name: (await hass.auth.async_create_user(name)).id for name in ("Sam", "Kim")}
    for name, owner in (("Sams Pixel", "Sam"), ("Sams Pad", "Sam"), ("Kims Phone", "Kim")):
        data = {"device_name": name, "user_id": users[owner]}
        (entry := MockConfigEntry(domain="mobile_app", title=name, data=data)).add_to_hass(hass)
        devices[name] = device_registry.async_get_or_create(
            config_entry_id=entry.entry_id, identifiers={("mobile_app", name)}, name=name
        ).id
        for domain, own in (("device_tracker", name), ("sensor", f"{name} battery")):
            made = entity_registry.async_get_or_create(
                domain,
                "mobile_app",
                own,
                suggested_object_id=own,
                config_entry=entry,
                device_id=devices[name],
            )
            hass.states.async_set(made.entity_id, "home")
    trackers = {"Sam": ["sams_pixel", "watch", "laptop"], "Kim": ["kims_phone"]}
    persons = [
        {
            "id": name.lower(),
            "name": name,
            "user_id": users[name],
            "device_trackers": [f"device_tracker.{each}" for each in own],
        }
        for name, own in trackers.items()
    ]
    assert await async_setup_component(hass, "person", {"person": persons})
    return devices


async def test_a_person_their_trackers_and_their_phones_are_hidden_together(
    household, build, open_home, device_registry, entity_registry
):
    covered = {
        "person.sam": SAM,
        "device_tracker.laptop": SAM,
        "Sams Pixel": SAM,
        "Sams Pad": SAM,
        "Watch": SAM,
        "sensor.sams_pixel_battery": {"sensor.sams_pixel_battery"},
        "device_tracker.printer": {"device_tracker.printer"},
    }
    for labelled, expected in covered.items():
        label = build.label(labelled)
        if labelled in household:
            device_registry.async_update_device(household[labelled], labels={label})
        else:
            entity_registry.async_update_entity(labelled, labels={label})
        scope = (await open_home(hidden_labels=[label])).scope
        assert set(filter(scope.hides, SAM | OTHERS)) == expected, labelled


async def test_no_listing_names_a_hidden_persons_phone(
    hass, household, build, ask, entity_registry
):
    for action in ("mobile_app_sams_pixel", "mobile_app_kims_phone"):
        hass.services.async_register("notify", action, lambda _call: None)
    entity_registry.async_update_entity("person.sam", labels={label := build.label("Private")})
    narrowed = ask.as_caller(hidden_labels=[label])
    for tool, arguments in (
        ("get_services", {"domain": "notify"}),
        ("search_entities", {"domain": "device_tracker"}),
        ("list_items", {"kind": "devices"}),
        ("list_items", {"kind": "persons"}),
    ):
        assert "sam" in (await ask(tool, **arguments)).lower(), tool
        text = (await narrowed(tool, **arguments)).lower()
        assert "kim" in text, tool
        assert "sam" not in text, tool


async def test_a_hidden_name_is_masked_unless_something_in_sight_has_it_too(build, open_home):
    label = build.label("Private")
    for entity_id, name in (("person.a", "Sam"), ("light.b", "Attic"), ("light.c", "(Old) lamp")):
        build.entity(entity_id, name, labels={label})
    build.entity("media_player.tv", "Samsung in the Attic")
    scope = (await open_home(hidden_labels=[label])).scope
    assert scope.mask("Sam, Samsung, Attic, (Old) lamp") == "[hidden], Samsung, Attic, [hidden]"


async def test_a_phone_whose_owner_cannot_be_read_closes_the_narrowed_view(hass, ask):
    MockConfigEntry(domain="mobile_app", data={"owner": "moved"}).add_to_hass(hass)
    assert "user_id" in await ask.as_caller(hidden_labels=["private"]).error("get_overview")
    await ask("get_overview")


async def test_exposure_that_cannot_be_read_shows_nothing(hass, ask, build):
    build.entity("light.desk", "Desk")
    settings = hass.data.pop("homeassistant.exposed_entities")
    error = await ask.as_caller(exposed_only=True).error("get_entity_state", entity_id="light.desk")
    hass.data["homeassistant.exposed_entities"] = settings
    assert "exposed_entities" in error


# Each has a line that says "gone", in a hidden thing, and mostly one that says "kept", outside.
FILES = {
    "automations.yaml": """
        - id: '1700'
          alias: Porch
          description: kept
        # gone
        - description: |
            gone

            gone
          id: '1701'
          actions:
            # gone
            - action: script.gone
        - id: '1702'
          description: kept
        """,
    "an old copy.yml": "- {alias: Night visit, mode: gone}\n- {alias: Porch, mode: kept}",
    "package.yaml": """
        script:
          tiptoe:
            sequence: !include gone.yaml
          stroll: {sequence: [kept]}
        homeassistant:
          customize:
            script.tiptoe: {icon: gone}
            script.stroll: {icon: kept}
        """,
    "templates.yaml": "- sensor:\n  - state: gone\n    unique_id: mood1\n  - state: kept",
    "commented.yaml": "- id: kept\n\n# - id: '1701'\n#\n#   mode: gone\n- id: kept",
    "crlf.yaml": "- id: kept\r\n  note: 'a\u2028b'\r\n- mode: gone\r\n  id: 1701\r\n- id: kept\r\n",
    "broken.yaml": "- id: 1701\n mode: [gone",
    "broken elsewhere.yaml": "- id: 1700\n mode: [kept",
    "scripts/tiptoe.yaml": "sequence: [gone]",
    "automations.yaml.txt": "- {id: '1701', mode: gone}\n- id: kept",
    "one.yaml": "mode: gone\nid: '1701'\n",
}


async def test_a_hidden_things_lines_are_blanked_in_any_yaml_file(
    hass, build, open_home, entity_registry
):
    label = build.label("Private")
    for domain, platform, unique_id, name in (
        ("automation", "automation", "1701", "Night visit"),
        ("script", "script", "tiptoe", "Tiptoe"),
        ("sensor", "template", "mood1", "Mood"),
    ):
        made = entity_registry.async_get_or_create(
            domain, platform, unique_id, suggested_object_id=name, original_name=name
        )
        entity_registry.async_update_entity(made.entity_id, labels={label}, name="Renamed")
    narrow, wide = (await open_home(hidden_labels=[label])).scope, (await open_home()).scope
    for name, text in FILES.items():
        text = dedent(text)
        assert without_hidden_things(wide, text, name) == text
        shown = without_hidden_things(narrow, text, name)
        assert "gone" not in shown, name
        for before, after in zip(text.split("\n"), shown.split("\n"), strict=True):
            assert after == before or "kept" not in before, name
    stored = {"items": [{"id": "tiptoe", "name": "A"}, {"id": "stroll", "name": "B"}]}
    assert narrow.without_hidden(stored) == {"items": stored["items"][1:]}
