"""get_logs on files, on memory, and on a local mock of the Supervisor."""

import logging
from datetime import datetime
from types import SimpleNamespace

import aiohttp
import pytest
from aiohttp import web
from homeassistant.components.hassio.const import DATA_ADDONS_LIST
from homeassistant.components.hassio.handler import HassIO
from homeassistant.setup import async_setup_component

from tests.past import ago

TRACEBACK = (
    "Traceback (most recent call last):\n"
    '  File "/config/custom_components/acme/api.py", line 12, in fetch\n'
    "    reply = await get()\n"
    '  File "/usr/lib/python3.14/site-packages/aiohttp/client.py", line 9, in get\n'
    "ValueError: no hub\n"
)


def line(text, level="ERROR", logger="acme", time=None):
    stamp = (time or ago()).isoformat(" ", "milliseconds")
    return f"{stamp} {level} (MainThread) [{logger}] {text}\n"


@pytest.fixture
def log(hass, config_dir):
    path = config_dir / "home-assistant.log"
    path.touch()
    hass.data["logging"] = str(path)
    return path


async def messages(ask, **arguments):
    return [row["message"] for row in (await ask.json("get_logs", **arguments))["entries"]["items"]]


async def test_a_flood_is_one_group_and_a_traceback_stays_with_its_record(ask, log):
    def at(second):
        return datetime.fromisoformat(f"2025-07-01T10:{second // 60:02}:{second % 60:02}Z")

    flood = [line(f"Timeout after {n} ms", time=at(n)) for n in range(1, 901)]
    log.write_text(line("Set-up failed", time=at(0)) + TRACEBACK + "".join(flood))

    assert (await ask("get_logs")).splitlines() == [
        "source: file home-assistant.log",
        "level: warning and up",
        "records: error=901",
        "2025-07-01T12:15:00+02:00 | ERROR | acme | Timeout after 900 ms | count=900"
        " | first=2025-07-01T12:00:01+02:00",
        "2025-07-01T12:00:00+02:00 | ERROR | acme | Set-up failed"
        " | raised=ValueError: no hub (acme/api.py:12 in fetch)",
        "2 of 2 shown.",
    ]
    assert TRACEBACK in await ask("get_logs", query="no hub", raw=True)


async def test_filters_narrow_by_level_logger_text_and_time(ask, log):
    log.write_text(
        line("old fault", time=ago(days=400))
        + line("Polling sensor.room_1", "DEBUG", "custom_components.zigbee")
        + line("Slow sensor.room_1", "WARNING", "custom_components.zigbee")
        + line("Slow sensor.room_2", "WARNING", "custom_components.zigbee")
    )

    assert await messages(ask, level="ERROR") == ["old fault"]
    assert await messages(ask, query="ROOM_1") == ["Slow sensor.room_1", "Polling sensor.room_1"]
    assert len(await messages(ask, logger="Zigbee", level="warn")) == 2
    assert "old fault" not in await messages(ask, since="this start")
    assert await messages(ask, until="1d") == ["old fault"]


async def test_raw_pages_single_records_newest_first(ask, log):
    log.write_text("".join(line(f"try {n % 2}", time=ago(seconds=9 - n)) for n in range(5)))

    page = (await ask.json("get_logs", raw=True, limit=2, offset=1))["entries"]

    assert [row["message"] for row in page["items"]] == ["try 1", "try 0"]
    assert (page["total"], page["next_offset"]) == (5, 3)


async def test_the_previous_run_is_read_only_when_asked_for(ask, log):
    log.write_text(line("now"))
    assert "Could not read the file home-assistant.log.1" in await ask.error(
        "get_logs", source="previous"
    )
    log.with_suffix(".log.1").write_text(line("then", time=ago(days=400)))

    assert await messages(ask) == ["now"]
    assert await messages(ask, source="Previous") == ["then"]
    assert "source=previous" in await ask("get_logs", since="500d")


async def test_an_unreadable_log_is_not_an_empty_one(ask, log):
    assert "None." in await ask("get_logs")
    log.write_text("<html>not a log</html>\n")
    assert "not in the usual log format" in await ask.error("get_logs")


async def test_a_search_cannot_confirm_a_secret_even_one_added_later(ask, log, config_dir):
    log.write_text(line("Gate said 739104 to Xk2-9fLq77zRwP0a"))
    assert len(await messages(ask, query="7391")) == 1
    (config_dir / "secrets.yaml").write_text("gate: 739104\nhub_token: Xk2-9fLq77zRwP0a\n")

    assert await messages(ask, query="7391") == await messages(ask, query="9fLq") == []
    assert await messages(ask) == ["Gate said [redacted] to [redacted]"]


@pytest.mark.parametrize("raw", [False, True])
async def test_records_about_a_hidden_entity_are_left_out(ask, log, build, raw):
    build.entity("sensor.diary", "Diary", labels={build.label("Private")})
    log.write_text(line("sensor.diary is tulip") + line("other"))

    answer = await ask.as_caller(hidden_labels=["private"]).json("get_logs", raw=raw)

    assert [row["message"] for row in answer["entries"]["items"]] == ["other"]
    assert answer["entries"]["total"] == 1


async def test_without_a_file_memory_answers_and_a_leftover_is_ignored(hass, ask, config_dir):
    (config_dir / "home-assistant.log").write_text(line("leftover"))
    assert await async_setup_component(hass, "system_log", {})
    for _ in range(2):
        logging.getLogger("acme").error("No hub at http://admin:hunter22@hub/")

    text = await ask("get_logs", logger="acme")

    assert "source: in-memory warnings" in text
    assert "No hub at http://[redacted]@hub/ | count=2" in text
    assert "leftover" not in text
    assert "no Supervisor" in await ask.error("get_logs", source="mosquitto")


@pytest.fixture
async def supervisor(hass, aiohttp_server, socket_enabled):
    """A mock of the Supervisor's log endpoints, behind Home Assistant's real client."""
    journals = {}

    async def logs(request):
        assert int(request.query["lines"]) > 0
        key = (request.match_info["unit"], "verbose" in request.query)
        if key not in journals:
            return web.json_response({"result": "error", "message": "journal is down"}, status=500)
        return web.Response(text=journals[key])

    app = web.Application()
    app.router.add_get("/{unit:.+}/logs", logs)
    server = await aiohttp_server(app)
    listed = {"slug": "core_mosquitto", "name": "Mosquitto broker"}
    hass.data[DATA_ADDONS_LIST] = [SimpleNamespace(to_dict=lambda: listed)]
    hass.config.components.add("hassio")
    async with aiohttp.ClientSession() as session:
        hass.data["hassio"] = HassIO(hass.loop, session, f"{server.host}:{server.port}")
        yield journals


async def test_the_journal_loses_its_colours_and_is_split_by_run(ask, supervisor):
    supervisor["core", False] = (
        line("earlier run", time=ago(days=400)) + f"\x1b[31m{line('boom').rstrip()}\x1b[0m\n"
    )

    assert await messages(ask) == ["boom"]
    assert await messages(ask, source="previous") == ["earlier run"]
    assert "source: Supervisor journal of core" in await ask("get_logs")


async def test_an_app_is_found_by_name_and_its_levels_are_called_guesses(ask, supervisor):
    prefix = "2025-07-01 10:00:00.000 homeassistant addon_core_mosquitto[421]: "
    supervisor["addons/core_mosquitto", True] = f"{prefix}Saving\n{prefix}[10:00] ERROR: refused\n"

    text = await ask("get_logs", source="mosquitto")

    assert "2025-07-01T12:00:00+02:00 | ERROR | addon_core_mosquitto | [10:00] ERROR" in text
    assert "INFO | addon_core_mosquitto | Saving" in text
    assert "guessed" in text
    assert "No app matches" in await ask.error("get_logs", source="../../core")


async def test_a_failing_supervisor_gives_no_counts(hass, ask, supervisor):
    assert await async_setup_component(hass, "system_log", {})

    for source in ("supervisor", "core"):
        refusal = await ask.error("get_logs", source=source, logger="acme")
        assert refusal == f"Could not read the Supervisor journal of {source}: journal is down."

    logging.getLogger("acme").error("boom")
    fallback = await ask("get_logs", logger="acme")
    assert "in-memory warnings" in fallback
    assert "journal is down" in fallback
