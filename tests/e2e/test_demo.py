"""The demo does what it prints."""

import asyncio
import json
import re
import sys
from pathlib import Path

import psutil

from devtools.api import Api
from devtools.client import call_tool
from devtools.paths import ROOT
from tests.e2e.programs import run


async def test_the_printed_key_and_snapshot_work_and_stopping_leaves_nothing(tmp_path):
    connection = ("--connection", str(tmp_path / "connection.json"))
    demo = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "devtools.demo", *connection, cwd=ROOT, stdout=asyncio.subprocess.PIPE
    )
    try:
        printed = (await demo.stdout.readuntil(b"Or ask")).decode()
        children = psutil.Process(demo.pid).children(recursive=True)
        snapshot = Path(re.search("Snapshot +(.+)", printed)[1])
        assert "Porch light on motion" in await asyncio.to_thread(snapshot.read_text)

        server = json.loads(printed[printed.index("{") : printed.rindex("}") + 1])["mcpServers"][
            "home"
        ]
        key = server["headers"]["Authorization"].removeprefix("Bearer ")
        assert key.startswith("hmro_")
        api = Api(server["url"].partition("/api/")[0], key)
        assert "Kitchen" in (await call_tool(api, "get_overview")).text

        question = ("search_entities", '{"query": "reading light"}')
        answer = await run(sys.executable, "-m", "devtools.ask", *connection, *question, cwd=ROOT)
        assert "light.living_room_lamp" in answer
    finally:
        if demo.returncode is None:
            demo.terminate()
        await demo.wait()
    assert demo.returncode == 0
    assert not any(child.is_running() for child in children)
    assert not await asyncio.to_thread(snapshot.parent.exists)
