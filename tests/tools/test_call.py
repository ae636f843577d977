"""The one path that every call takes."""

import asyncio

import pytest
from homeassistant.core import CoreState

from custom_components.ha_mcp_readonly.tools import call
from custom_components.ha_mcp_readonly.tools.catalogue import CATALOGUE
from custom_components.ha_mcp_readonly.tools.tool import Tool


@pytest.fixture
def add_tool(monkeypatch):
    def add(handler):
        monkeypatch.setitem(CATALOGUE, "probe", Tool(name="probe", description="", handler=handler))

    return add


async def test_an_unknown_tool_gets_near_names(ask):
    assert "get_overview" in await ask.error("get_overveiw")


async def test_a_guessed_argument_is_called_out_first(ask):
    first_line = (await ask("search_entities", room="Kitchen")).splitlines()[0]
    assert first_line.startswith("Not applied: unknown argument room. Real arguments: query, ")


async def test_an_answer_during_start_up_says_so(hass, ask):
    hass.set_state(CoreState.starting)
    assert (await ask("search_entities")).startswith("Home Assistant is still starting")


async def test_a_slow_call_ends_at_the_deadline(ask, add_tool, monkeypatch):
    monkeypatch.setattr(call, "DEADLINE_SECONDS", 0.05)
    add_tool(lambda home: asyncio.Event().wait())
    assert "did not finish within" in await ask.error("probe")


async def test_calls_past_the_limit_wait_their_turn(ask, add_tool):
    running = []
    most = 0

    async def handler(home):
        nonlocal most
        running.append(home)
        most = max(most, len(running))
        await asyncio.sleep(0.02)
        running.pop()

    add_tool(handler)
    replies = await asyncio.gather(*(ask.reply("probe") for _ in range(20)))
    assert not any(reply.error for reply in replies)
    assert 1 < most <= call.CONCURRENT_CALLS


async def test_a_bug_is_named_and_logged_without_its_credential(ask, add_tool, caplog):
    url = "https://pat:{}@example.test/".format("hunter2" * 2)

    async def handler(home):
        raise ValueError(url)

    add_tool(handler)
    reply = await ask.reply("probe")
    assert reply.error.code == "internal_error"
    assert "probe failed, so nothing is known either way (ValueError" in reply.text()
    assert "probe failed" in caplog.text
    assert "hunter2" not in reply.text() + caplog.text
