"""Many clients at once, clients that vanish, and a home that changes state under them."""

import asyncio
import random
from contextlib import suppress

import aiohttp
import psutil
import pytest

from devtools.api import wait_for
from tests.e2e.programs import workers

CLIENTS, CALLS = 20, 10_000
SLOW = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
QUESTIONS = (
    ("get_entity_state", {"entity_id": "light.kitchen_ceiling"}, "## light.kitchen_ceiling"),
    ("get_entity_state", {"entity_id": "lock.front_door"}, "## lock.front_door"),
    ("search_entities", {"query": "reading light"}, "light.living_room_lamp"),
    ("search_entities", {"area": "Porch", "domain": "light"}, "light.porch"),
    ("get_overview", {}, "Canal House"),
    ("get_config", {"item": "automation.bedtime"}, "script.good_night"),
    ("find_references", {"item": "input_boolean.guest_mode"}, "automation.porch_light_on_motion"),
    ("get_history", {"entity_id": "binary_sensor.hall_motion"}, "binary_sensor.hall_motion"),
    ("get_logs", {"query": "freezer"}, "Garage Freezer does not answer"),
)


async def post(http, api, request_id, tool, arguments):
    params = {"name": tool, "arguments": arguments}
    message = {"jsonrpc": "2.0", "id": request_id, "method": "tools/call", "params": params}
    async with http.post(api.mcp_url, json=message, headers=api.headers) as response:
        return response.status, await response.json(content_type=None)


async def answer(http, api, request_id, tool, arguments):
    status, reply = await post(http, api, request_id, tool, arguments)
    assert (status, reply["id"]) == (200, request_id)
    assert not reply["result"].get("isError"), reply
    return reply["result"]["content"][0]["text"]


def our_complaints(home):
    return [
        record
        for record in home.log().split("\n20")
        if "ha_mcp_readonly" in record and "Traceback" in record
    ]


@pytest.fixture
async def http():
    async with aiohttp.ClientSession() as session:
        yield session


async def test_twenty_clients_each_get_their_own_answers(private_ha, http):
    home = await private_ha()

    async def client(number, api):
        choose = random.Random(number).choice
        for call in range(CALLS // CLIENTS):
            # Every client uses the same request ids, which is how answers would get crossed.
            own = (
                "render_template",
                {"templates": "{{ who }}", "variables": {"who": f"client-{number}-{call}"}},
                f"client-{number}-{call}",
            )
            tool, arguments, expected = choose((*QUESTIONS, own))
            assert expected in await answer(http, api, call, tool, arguments)

    keys = [await home.add_access_key(f"Client {number}") for number in range(CLIENTS)]
    await asyncio.gather(*(client(n, home.with_token(key)) for n, key in enumerate(keys)))
    assert our_complaints(home) == []


async def test_it_outlasts_what_happens_in_the_middle_of_calls(private_ha, http):
    home = await private_ha()
    entry_id = await home.entry_id()

    async def start_slow_calls():
        calls = [
            asyncio.ensure_future(post(http, home, 1, "render_template", {"templates": SLOW}))
            for _ in range(3)
        ]

        async def is_rendering():
            return psutil.STATUS_RUNNING in workers(home).values()

        await wait_for(is_rendering, "the worker")
        return calls

    async def end(calls):
        """Each call ends, in an error or a refusal, and none hangs."""
        for call in calls:
            with suppress(aiohttp.ClientError):
                await asyncio.wait_for(call, 20)

    async def assert_it_answers():
        assert "42" in await answer(http, home, 2, "render_template", {"templates": "{{ 6 * 7 }}"})

    for call in await start_slow_calls():
        call.cancel()
    await assert_it_answers()

    for worker in workers(home):
        worker.kill()
        worker.wait(5)
    await assert_it_answers()

    calls = await start_slow_calls()
    await home.action("homeassistant.reload_config_entry", entry_id=entry_id)
    await end(calls)
    await assert_it_answers()

    calls = await start_slow_calls()
    await home.ws("config_entries/disable", entry_id=entry_id, disabled_by="user")
    await end(calls)
    assert workers(home) == {}
    await home.ws("config_entries/disable", entry_id=entry_id, disabled_by=None)
    await assert_it_answers()

    calls = await start_slow_calls()
    running = list(workers(home))
    await asyncio.to_thread(home.process.stop)
    await end(calls)
    assert psutil.wait_procs(running, timeout=5)[1] == []
    assert our_complaints(home) == []

    # While Home Assistant starts, an answer is either complete or says that it may not be.
    home.process.spawn()
    texts = []

    async def has_started():
        with suppress(aiohttp.ClientError, ValueError):
            status, reply = await post(http, home, 3, "search_entities", {"query": "porch"})
            texts.extend([reply["result"]["content"][0]["text"]] if status == 200 else [])
        return texts and "still starting" not in texts[-1]

    await wait_for(has_started, "the start", 60)
    assert "light.porch | " in texts[-1]
    assert our_complaints(home) == []
