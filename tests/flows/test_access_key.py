"""Making and changing an access key."""

import json
from hashlib import sha256

import pytest
from homeassistant.setup import async_setup_component

FLOW = "/api/config/config_entries/subentries/flow"


@pytest.fixture
async def dialog(hass, entry, hass_client_no_auth, hass_access_token):
    """Submit the dialog as the administrator's browser does, and return the next screen."""
    assert await async_setup_component(hass, "config", {})
    browser = await hass_client_no_auth()
    headers = {"Authorization": f"Bearer {hass_access_token}"}

    async def submit(fields, **start):
        start["handler"] = [entry.entry_id, "access_key"]
        form = await (await browser.post(FLOW, json=start, headers=headers)).json()
        step = await browser.post(f"{FLOW}/{form['flow_id']}", json=fields, headers=headers)
        return await step.json()

    return submit


async def test_a_name_is_enough_and_only_a_hash_is_stored(dialog, entry, hass_admin_user):
    shown = (await dialog({"name": " Laptop "}))["description_placeholders"]
    [stored] = entry.subentries.values()
    assert stored.title == "Laptop"
    assert stored.data == {
        "sha256": sha256(shown["key"].encode()).hexdigest(),
        "user_id": hass_admin_user.id,
    }
    server = json.loads(shown["settings"])["mcpServers"]["home"]
    assert server["headers"] == {"Authorization": f"Bearer {shown['key']}"}
    assert server["url"] == shown["url"]


async def test_a_blank_name_and_a_past_day_are_refused(dialog, entry):
    step = await dialog({"name": " ", "expires": "2020-01-01"})
    assert step["errors"] == {"name": "name_required", "expires": "day_has_passed"}
    assert not entry.subentries


async def test_changing_a_key_keeps_the_key_and_applies_at_once(dialog, entry, visit):
    shown = await dialog({"name": "Laptop", "expires": "2999-01-01"})
    client = visit(shown["description_placeholders"]["key"])
    [key_id] = entry.subentries
    step = await dialog({"name": "Kiosk", "exposed_only": True}, subentry_id=key_id)
    assert step["reason"] == "reconfigure_successful"
    assert entry.subentries[key_id].title == "Kiosk"
    assert "expires" not in entry.subentries[key_id].data
    assert "get_logs" not in await client.tool_names()
