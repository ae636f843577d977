"""The checks of the installation: its log, repairs, backups, start and voice."""

import os
from datetime import timedelta
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest
from homeassistant import setup
from homeassistant.components.assist_pipeline import async_get_pipeline, async_update_pipeline
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import intent
from homeassistant.helpers import issue_registry as ir
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util

from custom_components.ha_mcp_readonly.features.health.diagnosis import async_diagnose
from custom_components.ha_mcp_readonly.home.installation import process_start
from tests import logs

HUE = "homeassistant.components.hue.bridge"


supervisor = logs.supervisor


def raise_repair(hass, severity):
    ir.async_create_issue(
        hass,
        "acme",
        "old_api",
        is_fixable=False,
        severity=severity,
        translation_key="old_api",
        breaks_in_ha_version="2027.6.0",
    )


async def test_repairs_keep_their_severity_until_they_are_ignored(hass, examine):
    raise_repair(hass, ir.IssueSeverity.ERROR)
    assert await examine("repairs") == ["error | acme: old_api | Stops working in 2027.6.0."]
    ir.async_ignore_issue(hass, "acme", "old_api", True)
    assert await examine("repairs") == []


async def test_log_errors_are_one_finding_an_integration(write_log, examine):
    write_log(
        *[(200 - step, "ERROR", HUE, f"Bad reply {step}") for step in range(6)],
        (100, "ERROR", "homeassistant.components.hue", "Other"),
        (5, "ERROR", "custom_components.acme.sensor", "Just now"),
    )
    hue, acme = await examine("log_errors")
    assert hue.startswith("warning | hue logged 7 errors")
    assert hue.endswith("| Bad reply 5")
    assert acme.startswith("warning | acme logged 1 error")


async def test_warnings_and_errors_that_have_passed_are_no_fault(write_log, examine):
    write_log(
        *[(3_000, "ERROR", HUE, "Bad reply")] * 50,
        (120, "ERROR", "custom_components.acme", "Timeout fetching data"),
        *[(1, "WARNING", HUE, "Slow")] * 50,
    )
    assert await examine("log_errors") == []
    assert len(await examine("log_errors", info=True)) == 2


async def test_connection_trouble_counts_while_it_lasts(hass, write_log, examine):
    write_log(*[(300, "WARNING", HUE, "Connection refused")] * 9)
    write_log(*[(1, "ERROR", "custom_components.acme", "Invalid connection_timeout_ms")] * 9)
    hass.states.async_set("binary_sensor.laptop", "off", {"device_class": "connectivity"})
    assert await examine("connection_errors") == []
    assert "info | binary_sensor.laptop is disconnected." in await examine("network", info=True)
    write_log((1, "WARNING", HUE, "Connection refused"))
    [finding] = await examine("connection_errors")
    assert finding.startswith("warning | hue logged 10 connection failures")


async def test_an_integration_is_slow_when_it_is_so_repeatedly(write_log, examine):
    late = (1, "WARNING", "homeassistant.helpers.entity", "Update of sensor.x is taking over 10 s")
    write_log(late)
    assert await examine("slow_integrations") == []
    write_log(*[late] * 4)
    [finding] = await examine("slow_integrations")
    assert finding.endswith("| Update of sensor.x is taking over 10 s")


@pytest.mark.parametrize(
    ("minutes_before", "ran_before", "findings"), [(0, True, 1), (2, True, 0), (0, False, 0)]
)
async def test_errors_are_new_only_in_the_first_run_after_an_upgrade(
    config_dir, build, write_log, examine, minutes_before, ran_before, findings
):
    (version := config_dir / ".HA_VERSION").touch()
    os.utime(version, (process_start() - minutes_before * 60,) * 2)
    # At a first-ever start the earlier log is there too, and empty.
    write_log(*[(600, "ERROR", HUE, "As ever")] * ran_before, previous=True)
    if ran_before:
        object.__setattr__(build.entry, "created_at", ago(400))
    write_log((0, "ERROR", HUE, "As ever"), (0, "ERROR", "custom_components.acme", "No attribute"))
    expected = "warning | Errors since the upgrade, and none in the run before: acme."
    found = await examine("upgrade")
    assert [line for line in found if "since the upgrade" in line] == [expected] * findings


async def test_what_will_break_comes_first_and_soonest_first(hass, write_log, examine):
    write_log(
        (0, "ERROR", HUE, "Bad reply"),
        (0, "WARNING", "custom_components.old", "The option x is deprecated"),
        (
            0,
            "WARNING",
            "homeassistant.helpers.frame",
            "Detected that custom integration 'acme' calls x. "
            "This will stop working in Home Assistant 2027.10, please report it",
        ),
        (
            0,
            "WARNING",
            "homeassistant.components.light",
            "The deprecated constant X was used from lamps. It will be removed in HA Core 2027.3.",
        ),
    )
    raise_repair(hass, ir.IssueSeverity.WARNING)

    found = [line.split(" logged")[0] for line in await examine("upgrade")]

    assert found == [
        "warning | Breaks in 2027.3: lamps",
        "warning | Breaks in 2027.6.0: acme: old_api",
        "warning | Breaks in 2027.10: acme",
        "warning | old",
        "warning | hue",
    ]


@pytest.mark.parametrize(("seconds", "expected"), [(12, []), (45, ["acme took 45s to set up."])])
async def test_a_slow_set_up(hass, examine, seconds, expected):
    setup._setup_times(hass)["acme"][None][setup.SetupPhases.SETUP] = seconds
    assert await examine("slow_startup") == [f"warning | {line}" for line in expected]
    assert f"Slowest: acme {seconds}s" in (await examine("slow_startup", info=True))[-1]


async def test_safe_mode_is_critical(hass, examine):
    assert await examine("system") == []
    hass.config.safe_mode = True
    assert (await examine("system"))[0].startswith("critical | Home Assistant runs in safe mode")


STOP = "supervisor.docker.manager", "Stopping addon_core_mosquitto application"
START = "supervisor.docker.app", "Starting Docker app ha/amd64-addon-mosquitto with version 6"
SIGTERM = "supervisor.apps.app", "App Mosquitto broker did not handle SIGTERM (exit code 143)"
EXIT = "supervisor.apps.app", "App Mosquitto broker exited with non-zero exit code 137"
WATCHDOG = "supervisor.apps.app", "Watchdog found app Mosquitto broker is failed, restarting..."


async def test_the_disk_and_why_an_app_is_in_error(supervisor, examine, monkeypatch):
    """No Supervisor runs here: its log is a mock's, and what is cached of it is made up."""
    host, details = {"disk_free": 0.8}, {"boot": "auto"}
    hassio = "homeassistant.components.hassio"
    monkeypatch.setattr(f"{hassio}.get_host_info", lambda _: host)
    monkeypatch.setattr(f"{hassio}.get_addons_info", lambda _: {"core_mosquitto": details})
    supervisor.app_info["state"] = "stopped"
    assert await examine("supervisor") == ["critical | The disk is nearly full: 0.8 GB free."]
    host["disk_free"], supervisor.app_info["state"] = 20.0, "error"

    async def judged(*records):
        supervisor.units["supervisor"] = []
        for minutes, (logger, text) in records:
            time = ago(minutes / 1440).timestamp()
            supervisor.write("supervisor", time, logs.line(text, "INFO", logger, time))
        [finding] = await examine("supervisor", info=True)
        return finding.split(" | ")[0], "has crashed" in finding

    assert await judged((9, STOP), (9, SIGTERM)) == ("info", False)
    assert await judged((9, STOP), (8.8, EXIT)) == ("info", False)
    assert await judged((90, EXIT), (89, WATCHDOG), (9, STOP)) == ("info", False)
    assert await judged((90, STOP), (9, EXIT)) == ("error", True)
    assert await judged((9, EXIT), (9, WATCHDOG), (8.9, STOP)) == ("error", True)
    assert await judged((9, STOP), (8.9, START), (8.8, EXIT)) == ("error", True)
    assert await judged((9, START), (8.9, STOP), (8.8, EXIT)) == ("info", False)
    assert await judged() == ("warning", False)
    details["boot"] = "manual"
    assert await judged() == ("info", False)


async def test_an_app_that_keeps_crashing_is_found_while_it_is_up(supervisor, examine, monkeypatch):
    monkeypatch.setattr("homeassistant.components.hassio.get_host_info", lambda _: {})
    supervisor.app_info["state"] = "started"

    async def judged(records, *minutes):
        supervisor.units["supervisor"] = []
        for time in (ago(each / 1440).timestamp() for each in minutes):
            for logger, text in records:
                supervisor.write("supervisor", time, logs.line(text, "INFO", logger, time))
        return [line.split(" in ")[0] for line in await examine("supervisor", info=True)]

    looping = "The app Mosquitto broker is running, but failed 3 times"
    other = WATCHDOG[0], WATCHDOG[1].replace("broker", "broker beta")
    assert await judged([EXIT, WATCHDOG, STOP, START], 9, 6, 3) == [f"error | {looping}"]
    assert await judged([EXIT, START], 900, 600, 300) == [f"warning | {looping}"]
    assert await judged([EXIT, WATCHDOG, START], 3_000, 2_000, 6, 3) == []
    assert await judged([STOP, EXIT, START], 9, 6, 3) == []
    assert await judged([other], 9, 6, 3) == []


@pytest.fixture
async def manager(hass, config_dir, build):
    assert await async_setup_component(hass, "backup", {})
    await hass.async_block_till_done()
    return hass.data["backup"]


def ago(days):
    return dt_util.utcnow() - timedelta(days=days)


def location(*ages, error=None, whole=True):
    """A backup location in the cloud, which cannot run here."""

    async def listing():
        if error:
            raise error
        fields = {"name": "x", "size": 1, "homeassistant_version": "1", "protected": True}
        fields["homeassistant_included"] = whole
        return [
            SimpleNamespace(date=ago(days).isoformat(), database_included=True, **fields)
            for days in ages
        ]

    return SimpleNamespace(async_list_backups=listing)


async def test_a_home_needs_a_backup_once_it_is_a_week_old(build, manager, examine):
    assert await examine("backups") == []
    object.__setattr__(build.entry, "created_at", ago(8))
    assert (await examine("backups"))[0].startswith("warning | Home Assistant has no backup.")


@pytest.mark.parametrize(("days", "findings"), [(29, 0), (31, 1)])
async def test_a_backup_made_by_hand_counts_for_a_month(manager, examine, days, findings):
    manager.backup_agents["cloud"] = location(400, days)
    assert (
        await examine("backups") == ["warning | The newest backup is over 30 days old."] * findings
    )


async def test_a_backup_of_an_app_alone_is_no_backup_of_the_home(build, manager, examine):
    object.__setattr__(build.entry, "created_at", ago(99))
    manager.backup_agents["apps"] = location(1, whole=False)
    assert (await examine("backups"))[0].startswith("warning | Home Assistant has no backup.")
    manager.backup_agents["cloud"] = location(40)
    assert (await examine("backups"))[0].startswith("warning | The newest backup is over 30 days")


async def test_a_backup_dated_in_the_future_is_not_a_recent_one(manager, examine):
    manager.backup_agents["cloud"] = location(-300, 200)
    assert await examine("backups") == ["warning | The newest backup is over 30 days old."]


async def test_an_automatic_backup_that_failed(manager, examine):
    record = manager.config.data
    record.schedule.recurrence, manager.backup_agents["cloud"] = "daily", location(1)
    record.last_attempted_automatic_backup, record.last_completed_automatic_backup = (
        ago(1.1),
        ago(1),
    )
    assert await examine("backups") == []
    record.last_attempted_automatic_backup = ago(0.1)
    assert (await examine("backups"))[0].startswith("error | The last automatic backup failed.")


async def test_an_automatic_backup_counts_only_while_it_exists(manager, examine):
    record = manager.config.data
    record.schedule.recurrence, record.last_completed_automatic_backup = "daily", ago(1)
    [finding] = await examine("backups")
    assert finding.startswith("warning | Home Assistant has no backup. | The automatic backup of")
    manager.backup_agents["cloud"] = location(20)
    assert (await examine("backups"))[0].startswith("warning | The newest backup is over 3 days")


async def test_a_recent_local_backup_spares_the_other_locations(manager, examine):
    manager.backup_agents["backup.local"] = location(1)
    manager.backup_agents["cloud"] = cloud = SimpleNamespace(async_list_backups=AsyncMock())
    assert await examine("backups") == []
    cloud.async_list_backups.assert_not_called()


async def test_a_location_that_cannot_be_listed_is_not_taken_for_empty(manager, open_home):
    manager.backup_agents["cloud"] = location(error=OSError("offline"))
    diagnosis = await async_diagnose(await open_home(), ["backups"])
    assert "Could not list backups in cloud" in diagnosis.failed["backups"]
    assert (diagnosis.findings, diagnosis.score) == ([], None)


async def test_a_pipeline_needs_the_engines_that_it_names(hass, examine):
    assert await async_setup_component(hass, "assist_pipeline", {})
    assert await examine("voice") == []
    pipeline = async_get_pipeline(hass)
    await async_update_pipeline(hass, pipeline, stt_engine="stt.whisper", stt_language="en")
    assert await examine("voice") == [
        "error | The pipeline Home Assistant has no working speech-to-text: stt.whisper is missing."
    ]


async def test_an_exposed_entity_needs_its_own_name_among_those_for_assist(hass, build, examine):
    assert await async_setup_component(hass, "assist_pipeline", {})
    names = {
        "light.listed": [er.COMPUTED_NAME, "lamp"],
        "light.spelt_out": ["Spelt Out"],
        "light.other": ["torch"],
        "light.none": [],
        "button.unexposed": [],
    }
    for entity_id, aliases in names.items():
        build.entity(entity_id, entity_id.split(".")[1].replace("_", " "))
        er.async_get(hass).async_update_entity(entity_id, aliases=aliases)

    found = await examine("voice")

    assert [line.split()[5] for line in found] == ["light.none", "light.other"]
    assert "torch" in found[1]
    for name, is_found in (
        ("listed", True),
        ("spelt out", True),
        ("other", False),
        ("none", False),
    ):
        asked = intent.MatchTargetsConstraints(name=name, assistant="conversation")
        assert intent.async_match_targets(hass, asked).is_match is is_found


async def test_exposed_namesakes_clash_only_within_an_area(hass, build, examine):
    assert await async_setup_component(hass, "conversation", {})
    hall, den = build.area("Hall"), build.area("Den")
    build.entity("light.hall", "Lamp", area_id=hall)
    build.entity("light.den", "Lamp", area_id=den)
    assert await examine("voice_exposure", info=True) == [
        "info | 2 entities exposed to Assist. | light 2"
    ]
    build.entity("light.other", "Other", area_id=den, aliases=["lamp"])
    assert await examine("voice_exposure") == [
        "warning | Assist cannot tell light.den, light.other apart: each is called lamp."
    ]


async def test_the_odd_timeout_is_no_fault_until_it_keeps_coming(write_log, examine):
    timeout = (2, "ERROR", HUE, "Timeout fetching hue data")
    write_log(timeout)
    assert await examine("log_errors") == []
    write_log(*[timeout] * 4)
    assert len(await examine("log_errors")) == 1
