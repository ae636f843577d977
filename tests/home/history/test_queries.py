"""The bounds and the exactness of the recorder's sources."""

import asyncio
import threading

import pytest
from homeassistant.components.recorder.tasks import SynchronizeTask
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from sqlalchemy import text

from custom_components.ha_mcp_readonly.base.coverage import Why
from custom_components.ha_mcp_readonly.base.errors import DeadlineError, SourceError
from custom_components.ha_mcp_readonly.base.times import Window
from custom_components.ha_mcp_readonly.ha.recorder import database
from custom_components.ha_mcp_readonly.home.history import limits
from custom_components.ha_mcp_readonly.home.history.activity import async_activity
from custom_components.ha_mcp_readonly.home.history.events import async_events, holding
from custom_components.ha_mcp_readonly.home.history.runs import async_run_counts, async_starts
from custom_components.ha_mcp_readonly.home.history.states import async_histories
from custom_components.ha_mcp_readonly.home.history.statistics import async_statistic_faults
from tests.past import ago, import_hours, meter, record, record_events


def last_day():
    return Window(ago(days=1), ago())


@pytest.mark.parametrize("persistent_database", [True])
@pytest.mark.parametrize("recorder_config", [{"commit_interval": 30}])
async def test_a_commit_is_asked_for_only_when_it_matters(
    recorder_mock, hass, open_home, monkeypatch
):
    await record(hass, "light.quiet", [(ago(hours=1), "on")])
    hass.states.async_set("light.lively", "on")
    await hass.async_add_executor_job(recorder_mock.block_till_done)
    home, tasks, queue_task = await open_home(), [], recorder_mock.queue_task
    monkeypatch.setattr(recorder_mock, "queue_task", lambda t: (tasks.append(t), queue_task(t)))

    await async_histories(home, ["light.quiet"], last_day())
    assert not tasks
    await async_histories(home, ["light.lively"], last_day())
    assert [type(task) for task in tasks] == [SynchronizeTask]


async def test_a_query_that_timed_out_keeps_the_only_turn(recorder_mock, open_home, monkeypatch):
    home, release, ran = await open_home(), threading.Event(), []
    with monkeypatch.context() as patch:
        patch.setattr(database, "QUERY_SECONDS", 0.02)
        with pytest.raises(DeadlineError):
            await database.async_in_query_thread(home.runtime, release.wait)

    second = asyncio.create_task(
        database.async_in_query_thread(home.runtime, lambda: ran.append(True))
    )
    await asyncio.sleep(0.05)
    ran_early = bool(ran)
    release.set()
    await second

    assert (ran_early, ran) == (False, [True])


@pytest.mark.parametrize("persistent_database", [True])
async def test_two_threads_share_a_scan_and_keep_its_order(recorder_mock, hass, open_home):
    runtime, both, found = (await open_home()).runtime, threading.Barrier(2, timeout=10), []

    def read(session, part):
        if part < 2:
            both.wait()
        return session.scalar(text(f"SELECT {part if part < 7 else 'missing'}"))

    with pytest.raises(SourceError):
        await database.async_query(
            runtime, lambda s: found.extend(database.in_two_threads(hass, s, read, range(9)))
        )

    assert found == list(range(7))


async def test_a_second_thread_that_comes_after_the_shutdown_ends_quietly(
    recorder_mock, hass, open_home, monkeypatch
):
    runtime, late = (await open_home()).runtime, []

    def scan(session):
        monkeypatch.setattr(recorder_mock, "async_add_executor_job", late.append)
        return list(database.in_two_threads(hass, session, lambda _, part: part, range(3)))

    found = await database.async_query(runtime, scan)
    await hass.async_block_till_done()
    monkeypatch.setattr(recorder_mock, "_get_session", None)
    [helper] = late
    await hass.async_add_executor_job(helper)
    monkeypatch.undo()

    assert found == [0, 1, 2]


async def test_a_database_error_quotes_nothing(recorder_mock, open_home):
    with pytest.raises(SourceError, match=r"^Could not read the recorder \(\w+\)\.$"):
        await database.async_query(
            (await open_home()).runtime, lambda s: s.execute(text("SELECT CANARY"))
        )


async def test_one_automations_starts_do_not_count_against_anothers(
    recorder_mock, hass, open_home, monkeypatch
):
    monkeypatch.setattr(limits, "EVENTS", 5)
    for name, hours, times in (("a_b", 9, 5), ("axb", 2, 20), ("a_b_2", 1, 6)):
        starts = [
            (ago(hours=hours, minutes=n), {"entity_id": f"script.{name}"}) for n in range(times)
        ]
        await record_events(hass, "script_started", starts)
    home = await open_home()

    modest, busy = [await async_starts(home, last_day(), f"script.{n}") for n in ("a_b", "axb")]
    counts = await async_run_counts(home, last_day())

    assert [start.entity_id for start in modest.starts] == ["script.a_b"] * 5
    assert (modest.coverage.is_whole, counts.coverage.is_whole) == (True, True)
    assert [(gap.why, gap.end) for gap in busy.coverage.gaps] == [(Why.CAPPED, busy.starts[0].at)]
    assert [each.times for each in counts.found] == [20, 6, 5]


async def test_run_counts_follow_new_ids_even_when_two_are_swapped(recorder_mock, hass, open_home):
    scripts = {name: {"sequence": []} for name in "ab"}
    assert await async_setup_component(hass, "script", {"script": scripts})

    async def run(*names):
        for name in names:
            await hass.services.async_call("script", name, blocking=True)

    await run("a", "a", "a", "b")
    before = Window(ago(days=1), dt_util.utcnow())
    for old, new in ("ac", "ba", "cb"):
        er.async_get(hass).async_update_entity(f"script.{old}", new_entity_id=f"script.{new}")
        await hass.async_block_till_done()
    await run("a")
    home = await open_home()

    for window, times in ((before, 3), (Window(before.start, dt_util.utcnow()), 4)):
        counts = (await async_run_counts(home, window)).found
        assert {each.entity_id: each.times for each in counts} == {"script.b": times, "script.a": 1}


@pytest.mark.parametrize("recorder_config", [{"exclude": {"event_types": ["private"]}}])
async def test_events_say_why_some_may_be_missing(recorder_mock, hass, open_home):
    for data in ({"key": "50%"}, {"key": "500"}, {}, {"key": "50%", "more": "x" * 40_000}):
        hass.bus.async_fire("remote", data)
    home = await open_home()

    every = await async_events(home, "remote", last_day())
    some = await async_events(home, "remote", last_day(), containing=[holding("key", "50%")])
    private = await async_events(home, "private", last_day())

    assert [event.data for event in every.found] == [{"key": "50%"}, {"key": "500"}, {}, {}]
    assert [event.data for event in some.found] == [{"key": "50%"}]
    assert [gap.why for gap in (some.coverage | private.coverage).gaps] == [
        Why.TOO_LARGE,
        Why.EXCLUDED,
    ]


async def test_rows_are_counted_wherever_they_lie_in_the_table(recorder_mock, hass, open_home):
    states = ["on", "unavailable", "on", "on"]
    early = [(ago(hours=20 - n), state, {"n": n}) for n, state in enumerate(states)]
    await record(hass, "light.early", early)
    await record(hass, "sensor.old", [(ago(days=3, minutes=-n), str(n)) for n in range(80)])
    await record(hass, "light.early", [(ago(hours=2), "unavailable")])
    await record(hass, "light.late", early)

    activity = await async_activity(await open_home(), last_day())

    counts = [(e.entity_id, e.rows, e.changes, e.outages) for e in activity.entities]
    assert counts == [("light.early", 5, 3, 2), ("light.late", 4, 2, 1)]


async def test_statistics_are_validated_by_home_assistant(recorder_mock, hass, open_home):
    assert await async_setup_component(hass, "sensor", {})
    await import_hours(hass, "sensor.gone", "2025-07-01T00:00Z", meter(2, 1))

    faults = await async_statistic_faults(await open_home())

    assert [(fault.statistic_id, fault.kind) for fault in faults] == [("sensor.gone", "no_state")]
