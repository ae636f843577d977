"""The UI in headless Chromium. The screenshots stay in the test's folder; docs/images has some."""

import json
import re

from devtools.client import connect
from tests.e2e.programs import CLIENTS, node, program, run

# A translation key or an unfilled placeholder, where words should be.
RAW = re.compile(r"component\.\w+\.|exposed_only|hidden_labels|user_id|\{\w+\}|Translation error")


async def test_a_new_user_gets_through_every_screen(private_ha, tmp_path):
    command = [node(), CLIENTS / "walk_ui.js", program("chromium")]
    home = await private_ha(set_up=False)
    output = await run(*command, home.url, home.owner.username, home.owner.password, tmp_path)
    screens = json.loads(output)

    assert {name: found for name, text in screens.items() if (found := RAW.findall(text))} == {}
    assert home.mcp_url in screens["connect"]
    [key] = set(re.findall(r"hmro_[\w-]+", screens["key"]))
    assert key not in screens["page"]
    assert await home.ws("config_entries/subentries/list", entry_id=await home.entry_id()) == []
    assert (home.config_dir / "ha-ai-context.md").exists()
    async with connect(home) as client:
        assert "get_camera_snapshot" in [tool.name for tool in (await client.list_tools()).tools]
