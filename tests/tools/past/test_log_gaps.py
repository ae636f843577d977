"""What a log does not hold is not reported as calm, and a crash is not passed over."""

import logging
import time

from homeassistant.setup import async_setup_component

from custom_components.ha_mcp_readonly.base.coverage import IN_PART
from tests import logs
from tests.logs import line, remember
from tests.past import ago

log, supervisor = logs.log, logs.supervisor

TRACEBACK = "Traceback (most recent call last):"
FRAME = '  File "/config/custom_components/acme/api.py", line 12, in fetch\n    again()\n'


async def verdict(ask, **arguments):
    return (await ask.json("get_logs", **arguments))["verdict"]


async def rows(ask, **arguments):
    return (await ask.json("get_logs", **arguments))["entries"]["items"]


async def test_a_time_before_the_file_is_no_calm(ask, log):
    log.write_text(line("Late", time=ago(days=5)))

    assert await verdict(ask, since="4d") == "No record matches."
    for window in ({"since": "9d"}, {"since": "9d", "until": "8d"}, {"until": "8d"}):
        assert (await verdict(ask, **window)).startswith(IN_PART)


async def test_a_time_before_the_journal_is_no_calm(ask, supervisor):
    supervisor.write("host", ago(days=5).timestamp(), "Started")

    assert await verdict(ask, source="host", since="4d") == "No record matches."
    for window in ({"since": "9d"}, {"since": "9d", "until": "8d"}, {"until": "8d"}):
        assert (await verdict(ask, source="host", **window)).startswith(IN_PART)


async def test_a_log_that_is_rotated_by_date_is_read_across_its_files(ask, log):
    log.write_text(line("Stuck"))
    log.with_suffix(".log.2027-01-02").write_text(line("Stuck", time=ago(days=1)))
    log.with_suffix(".log.2027-01-01").write_text(line("Lost", time=ago(days=4)))

    found = await rows(ask, since="3d")

    assert [(each["message"], each["count"]) for each in found] == [("Stuck", 2)]
    assert await verdict(ask, since="3d") == "2 errors."
    assert [each["message"] for each in await rows(ask, until="2d", raw=True)] == ["Lost"]


async def test_a_log_that_was_emptied_has_not_passed(hass, ask, log):
    assert await async_setup_component(hass, "system_log", {})
    remember("Disk is full", time.time() - 600)
    log.write_text(line("Carrying on", "WARNING"))

    assert (await verdict(ask, level="error")).startswith(IN_PART)
    assert [each["message"] for each in await rows(ask, level="error")] == ["Disk is full"]
    assert "passed" not in await ask("diagnose_system", checks="log_errors")


async def test_a_level_that_is_switched_off_is_no_silence(ask, log, caplog):
    caplog.set_level(logging.WARNING, "muted_hub")
    caplog.set_level(logging.DEBUG, "chatty_hub")

    assert "never recorded" in await verdict(ask, level="debug", logger="muted_hub")
    assert await verdict(ask, level="debug", logger="chatty_hub") == "No record matches."


async def test_what_was_raised_is_named_however_deep_the_traceback(ask, log):
    for frames in (600, 6_000):
        log.write_text(line(f"Failed\n{TRACEBACK}\n{FRAME * frames}RecursionError: too deep"))

        (row,) = await rows(ask)

        assert row["raised"].startswith("RecursionError: too deep (")


async def test_crashes_that_name_no_level_are_errors(ask, supervisor):
    errors = [
        "Out of memory: Killed process 123 (python3)",
        "python3[88]: segfault at 0 ip 0 sp 0",
        "2027/01/02 10:00:00 [emerg] 1#1: bind() failed",
        "TypeError: Cannot read properties of undefined",
        "[E][api:12]: No reply",
        f"INFO: Polling\n{TRACEBACK}\n{FRAME}KeyError: 'id'",
    ]
    others = ["hwmon1: Undervoltage detected!", "Done with 0 errors", "info: sent TypeError count"]
    for text in (*errors, *others):
        supervisor.write("host", time.time() - 60, text)

    found = {each["message"]: each["level"] for each in await rows(ask, source="host")}

    assert {found[text.splitlines()[0]] for text in errors} == {"ERROR", "CRITICAL"}
    assert [found[text] for text in others] == ["WARNING", "INFO", "INFO"]


async def test_a_code_keeps_records_apart_and_an_amount_does_not(ask, log):
    causes = [
        ("Error fetching acme data: {}, message='', url='http://a/b'", 401, 500),
        ("Request 17 failed with status {}.", 401, 500),
        ("Server said HTTP/1.1 {}", 403, 503),
        ("Unexpected answer ({})", 404, 429),
        ("Command failed (with return code {}): ls", 1, 127),
        ("Lost the broker: [Errno {}]", -2, -3),
        ("Write refused, error={}", "0x8b", "0x86"),
        (f"Update failed\n{TRACEBACK}\n{FRAME}acme.ApiError: {{}}", 7, 9),
    ]
    amounts = [
        ("Update failed after {} tries", 401, 500),
        ("Timeout error: {} ms", 401, 500),
        ("Got error {} times", 3, 4),
        ("Bad result: {}.5", 20, 21),
        ("Connection error: 10.0.0.{}:80", 4, 5),
        ("Queue length: {}", 401, 500),
    ]
    for kinds, counts in ((causes, [1, 2]), (amounts, [3])):
        for text, one, other in kinds:
            log.write_text("")
            await rows(ask)
            log.write_text("".join(line(text.format(each)) for each in (one, other, other)))
            assert sorted(each.get("count", 1) for each in await rows(ask)) == counts, text


async def test_what_memory_counts_together_shows_each_code(hass, ask):
    assert await async_setup_component(hass, "system_log", {})
    for status in (401, 500):
        remember(f"Refused with status {status}", time.time())

    [row] = await rows(ask, logger="acme")

    assert all(status in row["message"] for status in ("401", "500"))
