"""What else tells of a hidden thing, and verdicts that hiding or masking could spoil."""

from datetime import timedelta

from homeassistant.components import persistent_notification
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.core import Context
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import issue_registry as ir
from pytest_homeassistant_custom_component.common import MockConfigEntry
from pytest_homeassistant_custom_component.components.recorder.common import (
    async_wait_recording_done,
)

from tests import logs, meters
from tests.past import ago, record, record_runs
from tests.tools.config.homes import load, provide

log = logs.log

HIDING = """
    zone: [{{name: Clinic, latitude: 1, longitude: 2}}]
    person:
      - {{id: z, name: Zelda Fitz, user_id: {user}, device_trackers: [device_tracker.fob]}}
      - {{id: k, name: Kim, device_trackers: [device_tracker.kim]}}
    input_boolean: {{guest: {{}}}}
    template:
      - sensor: {{name: Doubled, unique_id: d, state: "{{{{ states('sensor.level') | int * 2 }}}}"}}
    scene:
      - name: Cosy
        entities: {{light.hall: "on", light.cot: {{state: "on", effect: Okapi}}}}
    automation:
      - id: lemur
        alias: Lemur visit
        triggers: {{trigger: state, entity_id: input_boolean.guest}}
        actions: []
      - id: arrives
        alias: Arrives
        triggers: {{trigger: state, entity_id: [person.zelda_fitz, person.kim]}}
        conditions: {{condition: state, entity_id: light.cot, state: "on"}}
        actions: []
      - id: by_device
        alias: By device
        triggers:
          {{trigger: device, domain: light, type: turned_on, device_id: {hub}, entity_id: {cot}}}
        actions: []
    """
MASKING = """
    input_number: {garage_pin: {min: 0, max: 999999, initial: 583920}}
    input_text: {entered: {}}
    automation:
      - id: slots
        alias: Slots
        triggers: {trigger: state, entity_id: input_text.entered}
        actions:
          if: {condition: state, entity_id: input_text.entered, state: "2749"}
          then: {action: lock.unlock}
      - id: voice
        alias: Voice
        triggers: {trigger: conversation, command: unlock the door with 5283}
        actions: {action: lock.unlock}
    """


async def test_nothing_tells_of_the_hidden_and_no_verdict_is_spoilt(
    recorder_mock, hass, build, ask, log, entity_registry
):
    label = build.label("Private")
    hub = build.device("Quokka Hub", labels={label})
    build.device("Dugong remote", area_id=build.area("Attic", labels={label}))
    for entity_id, state in (("light.cot", "on"), ("sensor.level", "7"), ("fan.gone", "off")):
        build.entity(entity_id, entity_id, state, device_id=hub, labels={label})
    hass.states.async_set("fan.gone", "Tapir")
    hass.states.async_remove("fan.gone")
    entity_registry.async_remove("fan.gone")
    build.entity("light.hall", "Hall", "off")
    provide(hass, "device_tracker.kim", "device_tracker.fob")
    user = await hass.auth.async_create_user("wombat")
    cot = entity_registry.async_get("light.cot").id
    await load(hass, HIDING.format(user=user.id, hub=hub, cot=cot), also=("zone", "logbook"))
    for entity_id in ("person.zelda_fitz", "automation.lemur_visit"):
        entity_registry.async_update_entity(entity_id, labels={label})
    await hass.async_start()
    place = {"source_type": "gps", "latitude": 1, "longitude": 2, "in_zones": ["zone.clinic"]}
    hass.states.async_set("device_tracker.fob", "Clinic", place)
    hass.states.async_set("light.hall", "on", context=Context(user_id=user.id))
    persistent_notification.async_create(hass, "Zelda fed the Okapi")
    persistent_notification.async_create(hass, "Bins today")
    ir.async_create_issue(
        hass,
        "automation",
        "automation.lemur_visit_not_found_okapi",
        is_fixable=False,
        severity=ir.IssueSeverity.ERROR,
        translation_key="unknown",
    )
    records = (f"{hub}: Okapi", "Dugong remote: Okapi", "lost quokka-hub.local: Okapi", "Bins")
    log.write_text("".join(map(logs.line, records)))
    hours = meters.hours_between(ago(days=2), ago(hours=1))
    for meter in (build.entity("sensor.grid", "Grid", "1"), "sensor.level"):
        await meters.store_meter(hass, meter, hours, lambda _: 1.0)
    await meters.set_up_dashboard(hass, "sensor.grid", {"sensor.level": "Okapi"})
    await async_wait_recording_done(hass)
    narrow = ask.as_caller(hidden_labels=[label])

    for telling, tool, arguments in (
        ("Okapi", "get_logs", {}),
        ("Okapi", "list_items", {"kind": "notifications"}),
        ("okapi", "list_items", {"kind": "repairs"}),
        ("okapi", "render_template", {"templates": "{{ issues() | list }}"}),
        ("Okapi", "get_config", {"item": "scene.cosy"}),
        (hub, "get_config", {"item": "automation.by_device"}),
        (cot, "get_config", {"item": "automation.by_device"}),
        ("Tapir", "get_logbook", {}),
        ("wombat", "diagnose_entity", {"entity_id": "light.hall"}),
        (user.id, "list_items", {"kind": "users"}),
        ("2 notifications", "get_overview", {}),
        ("state: 1", "get_entity_state", {"entity_id": "zone.clinic"}),
        ("zone.clinic", "search_entities", {"state": "1"}),
        ("changed:", "get_entity_state", {"entity_id": "zone.clinic"}),
        ("zone.clinic", "get_changes", {}),
        ("max=1", "get_history", {"entity_id": "zone.clinic"}),
        ("zone.clinic", "get_logbook", {}),
        ("zone.clinic=1", "render_template", {"templates": "{{ states('zone.clinic') }}"}),
    ):
        assert telling in await ask(tool, **arguments), (tool, arguments)
        assert telling not in await narrow(tool, **arguments), (tool, arguments)
    for kept, tool, arguments in (
        ("Bins", "get_logs", {}),
        ("Bins", "list_items", {"kind": "notifications"}),
        ("radius_m=100", "list_items", {"kind": "zones"}),
        ("hidden person", "get_history", {"entity_id": "zone.home", "attribute": "persons"}),
        ("hidden person", "get_logbook", {"entity_id": "zone.clinic"}),
        ("hidden person", "diagnose_entity", {"entity_id": "zone.clinic"}),
        ("Electricity used", "get_energy", {"start": "24h"}),
        ("hidden from you", "find_references", {"item": "input_boolean.guest"}),
        ("depends on something hidden", "simulate", {"steps": "- set: {person.kim: away}"}),
    ):
        assert kept in await narrow(tool, **arguments), tool
    hass.states.async_set("sensor.doubled", "unavailable")
    for wrong, tool, arguments in (
        ("input_boolean.guest", "diagnose_system", {"checks": ["unused", "unused_entities"]}),
        ("no trigger", "find_references", {"item": "person.kim"}),
        ("does not exist", "diagnose_automation", {"automation": "By device"}),
        ("does not exist", "backtest_automation", {"automation": "By device"}),
        ("template fails", "diagnose_entity", {"entity_id": "sensor.doubled"}),
        ("template fails", "validate_config", {"path": "configuration.yaml"}),
        ("Fails", "simulate", {"steps": "- set: {person.kim: away}"}),
    ):
        assert wrong not in await narrow(tool, **arguments), tool


async def test_a_mask_is_not_taken_for_the_value(recorder_mock, hass, ask):
    await record_runs(hass, (ago(days=3), ago(seconds=5)))
    er.async_get(hass).async_get_or_create(
        "sensor", "mobile_app", "hook_wifi_connection", suggested_object_id="wifi"
    )
    times = [ago(hours=5 * n) for n in range(8, 0, -1)]
    joins = [each for t in times for each in ((t, "Goose"), (t + timedelta(hours=1), "Heron"))]
    await record(hass, "sensor.wifi", joins)
    for entity_id, unit in (("sensor.rover_y", {"unit_of_measurement": "°"}), ("sensor.y", {})):
        await record(hass, entity_id, [(times[0], "32.87336"), (times[-1], "31.5")], unit)
    provide(hass, "lock.unlock()")
    await load(hass, MASKING, also=["conversation"])
    await hass.async_start()
    typed = {"entity_id": "input_text.entered", "value": "8532"}
    await hass.services.async_call("input_text", "set_value", typed, blocking=True)
    hass.states.async_set("sensor.door_pin", "5817")
    hours = meters.hours_between(ago(hours=5), ago(hours=1))
    await meters.store_means(hass, "sensor.door_pin", hours, lambda _: 5817, None, None)

    tested = await ask("backtest_automation", automation="Slots")
    assert "lock.unlock" not in tested
    assert "is masked" in tested
    assert "masked" in await ask.error("get_statistics", entity_id="sensor.door_pin")
    assert "masked" in await ask("find_patterns", entity_id="sensor.wifi")
    assert "32.873" not in await ask(
        "get_history", entity_id=["sensor.rover_y", "sensor.y"], start="3d"
    )
    spoken = await ask("diagnose_voice", sentence="unlock the door with")
    assert "It sets off" not in spoken
    assert "masked: sentences that set off automation.voice" in spoken
    draft = "condition: template\nvalue_template: \"{{ states('input_number.garage_pin') | int }}\""
    assert "template fails" not in await ask("validate_config", yaml=draft)


async def test_names_are_known_as_people_write_them(build, open_home):
    label = build.label("Private")
    for entity_id, name in (
        ("person.tom", "Tom Fitz"),
        ("light.bed", "Bed lamp"),
        ("fan.attic", "Mood"),
    ):
        build.entity(entity_id, name, labels={label})
    build.entity("person.kim", "Kim Fitz")
    scope = (await open_home(hidden_labels=[label])).scope
    for text, known, shown in (
        ("TOM FITZ, Tom, Kim Fitz, Tomato", "", "[hidden], [hidden], Kim Fitz, Tomato"),
        ("home/bed_lamp/set in a good mood", "", "home/[hidden]/set in a good mood"),
        ("Tom", "automations", "[hidden]"),
        ("light.bed", "light.bedroom", "light.[hidden]"),
        ("Tom at light.bed, sensor.bed_lamp_2", "tom\nlight.bed sensor.bed_lamp_2", None),
    ):
        assert scope.mask(text, known) == (shown or text)


async def test_a_phone_is_out_of_sight_with_its_entities_or_its_possible_owner(
    hass, build, open_home, entity_registry
):
    for name in ("Pixel", "Pad"):
        data = {"device_name": name, "user_id": name}
        (entry := MockConfigEntry(domain="mobile_app", data=data)).add_to_hass(hass)
        entity_registry.async_get_or_create(
            "device_tracker", "mobile_app", name, suggested_object_id=name, config_entry=entry
        )
    build.entity("person.kim", "Kim", "home", {"user_id": "Pad"})
    label = build.label("Private")
    build.entity("person.sam", "Sam", labels={label}, disabled_by=er.RegistryEntryDisabler.USER)
    async_expose_entity(hass, "conversation", "device_tracker.pad", True)
    for narrowed in ({"exposed_only": True}, {"hidden_labels": [label]}):
        scope = (await open_home(**narrowed)).scope
        for prefix in ("notify.mobile_app_", "device_tracker."):
            assert scope.hides(f"{prefix}pixel"), narrowed
            assert not scope.hides(f"{prefix}pad"), narrowed
