"""The tools over plain HTTP. tests/e2e/test_access.py checks openapi.json with schemathesis."""

import pytest
from homeassistant.core import CoreState

from custom_components.ha_mcp_readonly.tools.catalogue import CATALOGUE


@pytest.mark.parametrize(
    "route",
    [
        "GET health",
        "GET tools",
        "POST tools/get_overview",
        "GET openapi.json",
        "POST context/generate",
        "GET context/status",
        "GET context/download",
    ],
)
async def test_every_route_needs_a_credential(visit, route):
    status, body = await visit().rest(*route.split())
    assert (status, body["success"], body["error"]["code"]) == (401, False, "no_credential")


async def test_health_says_whether_ha_has_started(hass, admin):
    result = (await admin.rest("GET", "health"))[1]["result"]
    assert result["started"] is True
    assert "2025-06-18" in result["protocol_revisions"]
    assert result["version"][0].isdigit()
    hass.set_state(CoreState.starting)
    assert (await admin.rest("GET", "health"))[1]["result"]["started"] is False


async def test_schemas_are_listed_only_in_full_detail(admin):
    short = (await admin.rest("GET", "tools"))[1]["result"]
    full = (await admin.rest("GET", "tools?detail=full"))[1]["result"]
    assert short[0].keys() == {"name", "description"}
    assert full[0]["input_schema"] == CATALOGUE[full[0]["name"]].input_schema
    assert (await admin.rest("GET", "tools?detail=most"))[0] == 400


async def test_a_tool_returns_its_data(hass, admin):
    hass.states.async_set("sensor.shed", "21.4")
    status, body = await admin.rest("POST", "tools/get_entity_state", json={"entity_id": "shed"})
    assert (status, body["success"]) == (200, True)
    assert "'state': '21.4'" in str(body["result"])


@pytest.mark.parametrize(
    ("tool", "body", "status", "code"),
    [
        ("nothing", "{}", 404, "not_found"),
        ("get_entity_state", "", 400, "bad_argument"),
        ("get_entity_state", '{"entity_id": "light.gone"}', 404, "not_found"),
        ("get_overview", "[]", 400, "bad_argument"),
        ("get_overview", "{", 400, "bad_argument"),
    ],
)
async def test_a_failure_has_a_fitting_status(admin, tool, body, status, code):
    got, answer = await admin.rest("POST", f"tools/{tool}", data=body)
    assert (got, answer["success"], answer["error"]["code"]) == (status, False, code)


async def test_openapi_describes_only_what_the_caller_may_use(
    admin, visit, hass_read_only_access_token
):
    for_admin = (await admin.rest("GET", "openapi.json"))[1]["paths"]
    for_user = (await visit(hass_read_only_access_token).rest("GET", "openapi.json"))[1]["paths"]
    assert "/tools/get_overview" in for_user
    assert for_admin.keys() - for_user.keys() >= {"/tools/get_logs", "/context/generate"}
