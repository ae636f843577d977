"""Set-up, unload, and the stored format."""

import json
import subprocess
import sys
from copy import deepcopy
from datetime import date
from importlib import import_module
from pathlib import Path
from unittest.mock import ANY, AsyncMock

import pytest
from homeassistant import config_entries, const
from homeassistant.components import persistent_notification
from homeassistant.core import CoreState
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import MockConfigEntry, MockUser

from custom_components.ha_mcp_readonly import preload
from custom_components.ha_mcp_readonly.base.settings import Settings
from custom_components.ha_mcp_readonly.const import DOMAIN
from custom_components.ha_mcp_readonly.ha.capability import Name
from custom_components.ha_mcp_readonly.server import sdk
from custom_components.ha_mcp_readonly.server.keys import find_key
from custom_components.ha_mcp_readonly.tools import catalogue
from tests.server.fixtures import *  # noqa: F403
from tests.server.fixtures import Client

# As release 1.0.0's own dialogs wrote it, with the keys that they showed. Every later release must
# open this: add new copies, never edit it.
STORED = json.loads(Path(__file__).with_name("stored_by_1_0_0.json").read_text())
OWNER = "07a2b521a82242389e6d0508bf6e83e3"
LAPTOP = "hmro_w7koE01nr1WkLo0RzNzDFf_rp_45rmj7PQQ350xA0gU"
KIOSK = "hmro_yNeUG2JdXlxoEcO9quYSwpxZJmCQcwwwVes_R1Kc6PM"


async def test_what_the_first_release_stored_still_opens(
    hass, enable_custom_integrations, config_dir, hass_storage, hass_client_no_auth
):
    MockUser(id=OWNER, is_owner=True).add_to_hass(hass)
    hass_storage["core.config_entries"] = deepcopy(STORED)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await hass.config_entries.async_initialize()
    assert await async_setup_component(hass, "homeassistant", {})
    assert await async_setup_component(hass, DOMAIN, {})

    [loaded] = hass.config_entries.async_loaded_entries(DOMAIN)
    assert loaded.as_dict() == STORED["data"]["entries"][0] | {
        "minor_version": 2,
        "modified_at": ANY,
    }
    assert loaded.runtime_data.settings == Settings(
        hidden_labels=frozenset({"private"}),
        share_location=True,
        camera_snapshots=True,
        snapshot_profile="compact",
    )
    kiosk = find_key(loaded, KIOSK)
    assert (kiosk.last_day, kiosk.hidden_labels) == (date(2999, 12, 31), {"guests"})
    http = await hass_client_no_auth()
    assert "get_logs" in await Client(http, LAPTOP).tool_names()
    assert "get_logs" not in await Client(http, KIOSK).tool_names()

    hass.config_entries.async_remove_subentry(loaded, kiosk.id)
    assert await Client(http, KIOSK).status() == 401
    assert not persistent_notification._async_get_or_create_notifications(hass)


@pytest.mark.parametrize(
    ("stored", "profile"),
    [
        ({"minor_version": 1}, "agent"),
        ({"minor_version": 1, "options": {"snapshot_profile": "full"}}, "full"),
        ({"minor_version": 2}, "brief"),
    ],
)
async def test_only_a_new_entry_defaults_to_the_brief_profile(
    hass, enable_custom_integrations, config_dir, stored, profile
):
    assert await async_setup_component(hass, "homeassistant", {})
    entry = MockConfigEntry(domain=DOMAIN, **stored)
    entry.add_to_hass(hass)
    assert await hass.config_entries.async_setup(entry.entry_id)
    assert (entry.minor_version, entry.runtime_data.settings.snapshot_profile) == (2, profile)


async def test_a_release_with_none_of_the_internals_still_loads(hass, entry, monkeypatch):
    monkeypatch.setattr(const, "__version__", "2031.4.0")
    monkeypatch.setattr(const, "MAJOR_VERSION", 2031)
    monkeypatch.setattr(Name, "exists", False)
    monkeypatch.delitem(hass.data, "homeassistant.exposed_entities")
    assert await hass.config_entries.async_reload(entry.entry_id)
    assert hass.services.has_service(DOMAIN, "run_tool")


async def test_reloads_leave_no_route_listener_or_task_behind(hass, entry, admin):
    async def reload_and_count():
        await admin.tool("get_overview")
        assert await hass.config_entries.async_reload(entry.entry_id)
        await hass.async_block_till_done()
        return len(hass.http.app.router.routes()), hass.bus.async_listeners()

    assert await reload_and_count() == await reload_and_count()
    assert not entry._background_tasks


async def test_a_removed_entry_answers_nothing(hass, entry, admin):
    assert await admin.status() == 200
    await hass.config_entries.async_remove(entry.entry_id)
    assert await admin.status() == 404


async def test_the_tools_are_imported_once_the_start_is_over(hass, entry, monkeypatch):
    importer = AsyncMock(side_effect=[ImportError, None])
    monkeypatch.setattr(preload, "async_import_module", importer)
    hass.set_state(CoreState.starting)
    assert await hass.config_entries.async_reload(entry.entry_id)
    await hass.async_block_till_done(wait_background_tasks=True)
    importer.assert_not_called()

    hass.set_state(CoreState.running)
    hass.bus.async_fire(const.EVENT_HOMEASSISTANT_STARTED)
    await hass.async_block_till_done(wait_background_tasks=True)
    # One that fails leaves the other.
    imported = [import_module(call.args[1]) for call in importer.await_args_list]
    assert imported == [catalogue, sdk]


def test_loading_the_integration_imports_neither_the_sdk_nor_any_feature(pytestconfig):
    """Whatever is imported at the start slows it, and stops the integration if it breaks."""
    package = f"custom_components.{DOMAIN}"
    modules = ", ".join(f"{package}.{name}" for name in ("config_flow", "sensor", "diagnostics"))
    script = f"import sys, homeassistant, {modules}; print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=pytestconfig.rootpath)
    imported = set(output.decode().split())
    assert f"{package}.server.routes" in imported
    assert not imported & {"mcp", f"{package}.features", f"{package}.ha.recorder"}
