"""Size and rate limits."""

import asyncio

import pytest

from custom_components.ha_mcp_readonly.server import limits
from custom_components.ha_mcp_readonly.tools.catalogue import CATALOGUE
from custom_components.ha_mcp_readonly.tools.tool import Tool

PING = b'{"jsonrpc":"2.0","id":1,"method":"ping"}'


async def in_chunks(body):
    for start in range(0, len(body), 50_000):
        yield body[start : start + 50_000]


@pytest.mark.parametrize("frame", [bytes, in_chunks])
async def test_a_body_may_be_256_kib_and_no_more(admin, frame):
    body = PING.ljust(256 * 1024)
    assert (await admin.request("POST", data=frame(body))).status == 200
    assert (await admin.request("POST", data=frame(body + b" "))).status == 413
    assert (await admin.rest("POST", "tools/get_overview", data=frame(body + b" ")))[0] == 413


async def test_a_flood_of_slow_calls_gets_429_and_holds_nobody_else_up(
    admin, visit, add_key, monkeypatch
):
    release = asyncio.Event()

    async def slow(_home):
        await release.wait()
        return await CATALOGUE["get_overview"].handler(_home)

    monkeypatch.setitem(CATALOGUE, "slow", Tool(name="slow", description="", handler=slow))
    flooder = visit(await add_key())
    calls = [
        asyncio.create_task(flooder.rest("POST", "tools/slow")) for _ in range(limits.MAX_OPEN + 1)
    ]
    assert (await next(asyncio.as_completed(calls)))[0] == 429
    assert (await admin.rest("POST", "tools/get_overview"))[0] == 200
    release.set()
    statuses = [status for status, _ in await asyncio.gather(*calls)]
    assert statuses.count(200) == limits.MAX_OPEN


async def test_a_spent_burst_refills_with_time(admin, visit, add_key, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(limits, "monotonic", lambda: now[0])
    monkeypatch.setattr(limits, "BURST", 2)
    assert [await admin.status(), await admin.status()] == [200, 200]
    refused = await admin.send()
    assert (refused.status, refused.headers["Retry-After"]) == (429, "1")
    assert await visit(await add_key()).status() == 200
    now[0] += 1
    assert await admin.status() == 200
