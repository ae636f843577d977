"""Real MCP clients read the home with an access key."""

import json
import re

import pytest
from mcp import Client, StdioServerParameters

from devtools.client import connect
from devtools.paths import ROOT
from tests.e2e.programs import CLIENTS, node, run


@pytest.fixture
async def key(ha):
    yield await ha.add_access_key("Test client")
    entry_id = await ha.entry_id()
    for subentry in await ha.ws("config_entries/subentries/list", entry_id=entry_id):
        if subentry["title"] == "Test client":
            await ha.ws(
                "config_entries/subentries/delete",
                entry_id=entry_id,
                subentry_id=subentry["subentry_id"],
            )


@pytest.fixture
async def revisions(ha):
    return (await ha.rest("GET", "/api/ha_mcp_readonly/health"))["result"]["protocol_revisions"]


async def read_the_home(client):
    assert "get_overview" in [tool.name for tool in (await client.list_tools()).tools]
    result = await client.call_tool("get_entity_state", {"entity_id": "sun.sun"})
    assert not result.is_error
    assert "_horizon" in result.content[0].text
    assert (await client.call_tool("get_entity_state", {})).is_error
    assert "Kitchen" in (await client.read_resource("ha-readonly://overview")).contents[0].text
    prompt = await client.get_prompt("before_rename", {"item": "the porch light"})
    assert "the porch light" in prompt.messages[0].content.text
    assert (await client.list_resources()).resources
    assert (await client.list_prompts()).prompts
    assert (await client.list_resource_templates()).resource_templates == []


async def test_the_python_sdk_with_the_handshake(ha, key):
    async with connect(ha.with_token(key), "legacy") as client:
        assert client.protocol_version == "2025-11-25"
        await read_the_home(client)


async def test_the_python_sdk_finds_the_newest_revision(ha, key, revisions):
    async with connect(ha.with_token(key), "auto") as client:
        assert client.protocol_version == max(revisions)
        await read_the_home(client)


@pytest.mark.parametrize("generation", ["v1", "v2"])
async def test_the_typescript_sdk(ha, key, revisions, generation):
    seen = json.loads(await run(node(), CLIENTS / "list_and_call.js", generation, ha.mcp_url, key))
    assert seen["revision"] == (max(revisions) if generation == "v2" else "2025-11-25")
    assert "get_overview" in seen["tools"]
    assert seen["prompts"]
    assert "Kitchen" in seen["overview"]
    assert "_horizon" in seen["state"]["content"][0]["text"]
    assert seen["errors"] == []


async def test_the_stdio_bridge_with_the_settings_in_the_manual(ha, key, tmp_path):
    blocks = re.findall(r"```json\n(.*?)```", (ROOT / "docs/clients.md").read_text(), re.DOTALL)
    [block] = [block for block in blocks if "mcp-remote" in block]
    settings = json.loads(block.replace("<URL>", ha.mcp_url).replace("<KEY>", key))
    _yes, package, *arguments = settings["mcpServers"]["home"]["args"]
    pinned = json.loads((CLIENTS / "package.json").read_text())["dependencies"]["mcp-remote"]
    assert package == f"mcp-remote@{pinned}"

    bridge = StdioServerParameters(
        command=node(),
        args=[str(CLIENTS / "node_modules/.bin/mcp-remote"), *arguments],
        env=settings["mcpServers"]["home"]["env"] | {"MCP_REMOTE_CONFIG_DIR": str(tmp_path)},
    )
    async with Client(bridge, mode="legacy") as client:
        await read_the_home(client)
