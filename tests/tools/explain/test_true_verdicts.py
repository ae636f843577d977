"""Verdicts that the real engine, or what was really done to the recorder, can contradict."""

from datetime import date

import pytest
from homeassistant.core import EventOrigin
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.components.recorder.common import (
    async_wait_recording_done,
)

from custom_components.ha_mcp_readonly.base.coverage import IN_PART
from custom_components.ha_mcp_readonly.home.history import limits
from tests.tools.explain.parts import COLD, MOTION, porch


def named(name, trigger, *when):
    return porch(trigger, when=when, do=[], id=name, alias=name)


def event(event_type, **data):
    return {"trigger": "event", "event_type": event_type, "event_data": data}


async def pause(stage, hass, start, end, *changes):
    await stage.until(start)
    await async_wait_recording_done(hass)
    await stage.call(start, "recorder.disable")
    for change in changes:
        await stage.set(*change)
    await async_wait_recording_done(hass)
    await stage.until(end)
    # The recorder's thread may take the call before or after it has had its effect.
    await stage.call(end, "recorder.enable")
    await stage.call(end, "recorder.enable")
    await async_wait_recording_done(hass)


async def test_a_pause_of_the_recorder_that_has_ended_is_no_silence(stage, hass):
    assert await async_setup_component(hass, "logbook", {})
    await stage.load(porch())
    assert IN_PART not in await stage.ask("get_changes")
    motion = "binary_sensor.motion"
    await pause(stage, hass, "21:02", "21:30", ("21:10", motion, "on"), ("21:11", motion, "off"))
    await stage.until("22:00")

    for tool, arguments in {
        "backtest_automation": {"automation": "porch"},
        "get_history": {"entity_id": motion},
        "get_logbook": {"entity_id": motion},
        "get_changes": {},
    }.items():
        first = (await stage.ask(tool, **arguments)).splitlines()[0]
        assert first.startswith(IN_PART), tool
        assert "paused" in first
    assert IN_PART not in await stage.ask("get_history", entity_id="sensor.washer")
    assert IN_PART not in await stage.ask("get_history", entity_id=motion, start="21:40")
    for clock, state in (("22:01", "on"), ("22:02", "off"), ("22:10", "on")):
        await stage.set(clock, motion, state)
    assert IN_PART not in await stage.ask("get_history", entity_id=motion, start="22:05")
    assert IN_PART not in await stage.backtest(automation="porch", start="22:05")


@pytest.mark.parametrize("recorder_config", [{"exclude": {"domains": ["fan"]}}])
async def test_what_a_young_recorder_lacks_is_no_silence(stage, hass, build):
    build.entity("fan.hall", "Fan", "on", area_id=build.area("Hall"), device_id=build.device("Fan"))
    build.entity("sensor.cellar", "Cellar", "12")
    await stage.load(porch())
    await stage.set("21:12", "sensor.cellar", "5")
    await stage.call("21:30", "recorder.purge_entities", entity_id="sensor.cellar")
    await async_wait_recording_done(hass)
    await stage.set("21:40", "sensor.cellar", "16")

    assert (await stage.backtest([COLD | {"entity_id": "sensor.cellar"}])).startswith(IN_PART)
    assert (await stage.ask("get_changes", since="9d", until="8d")).startswith(IN_PART)
    assert (await stage.ask("find_patterns", area="Hall")).startswith(IN_PART)
    assert "passed" not in await stage.ask("diagnose_system", checks="mesh")
    cold = "{{ states('sensor.temp') | float < 20 }}"
    assert (await stage.ask("render_template", templates=cold, at="9d")).startswith(IN_PART)
    assert "failed" not in await stage.ask("get_history", entity_id="light.porch", when=cold)


async def test_last_runs_and_whole_domains_are_replayed_as_they_really_were(stage):
    def rested(last):
        return f"{{{{ as_timestamp(now()) - as_timestamp({last}, 0) > 600 }}}}"

    lit = "{{ states.light | selectattr('state', 'eq', 'on') | list | count > 0 }}"
    automations = [
        named("own", MOTION, rested("this.attributes.last_triggered")),
        named("by_id", MOTION, rested("state_attr('automation.by_id', 'last_triggered')")),
        named("other", MOTION, rested("states.script.nap.attributes.last_triggered")),
        named("while_lit", MOTION, lit),
        named("once_lit", {"trigger": "template", "value_template": lit}),
    ]
    await stage.load(*automations, script={"nap": {"sequence": []}})
    for minute, light in (("02", "on"), ("05", "off"), ("20", "on")):
        await stage.set(f"21:{minute}", "light.porch", light)
        await stage.set(f"21:{minute}:10", "binary_sensor.motion", "on")
        await stage.set(f"21:{minute}:20", "binary_sensor.motion", "off")
        await stage.call(f"21:{minute}:30", "script.nap")
    await stage.set("21:30", "light.porch", "off")

    for each in automations:
        first = (await stage.backtest(automation=each["id"], start="21:01")).splitlines()[0]
        assert first.endswith("It really ran 2 times; the replay agrees."), first
        assert not first.startswith(IN_PART)


async def test_an_event_of_nearly_that_type_or_shape_is_a_near_miss(stage):
    await stage.load(named("typo", event("Door_bells")), named("shape", event("door_bell", at="a")))
    await stage.fire("21:05", "door_bell", at=["a"])
    await stage.until("22:00")

    assert "door_bell came at 21:05:00" in (await stage.diagnose("typo")).splitlines()[0]
    assert "has it as text" in (await stage.diagnose("shape")).splitlines()[0]
    endless = "trigger: state\nentity_id: light.porch\nfor: {days: 9999999}"
    assert "100 years" in await stage.ask.error("backtest_automation", yaml=endless)


async def test_scenes_and_groups_are_named_as_causes_and_their_saves_are_no_outage(stage):
    toggles = {name: f"input_boolean.{name}" for name in ("staged", "grouped", "overruled")}
    entities = {toggles["staged"]: "on", toggles["overruled"]: "on"}
    steps = [
        {"action": "scene.turn_on", "entity_id": "scene.film"},
        {"action": "input_boolean.turn_off", "entity_id": toggles["overruled"]},
    ]
    await stage.load(
        porch(),
        input_boolean={name: {} for name in toggles},
        scene=[{"id": "film", "name": "Film", "entities": entities}],
        group={"all": [toggles["grouped"]]},
        script={"evening": {"sequence": steps}},
    )
    await stage.until("21:02")
    await stage.hass.services.async_call("scene", "reload", blocking=True)
    await stage.until("21:10")
    await stage.hass.services.async_call("script", "evening", blocking=True)
    await stage.call("21:11", "homeassistant.turn_on", entity_id="group.all")
    await stage.until("22:00")

    staged, grouped, overruled = [
        (await stage.ask("diagnose_entity", entity_id=each)).splitlines()[0]
        for each in toggles.values()
    ]

    assert "by scene.film, activated by script.evening" in staged
    assert "by group.all" in grouped
    assert "scene.film" not in overruled
    assert "action" not in await stage.ask("diagnose_entity", entity_id="script.evening")
    assert "navailable" not in await stage.ask("get_history", entity_id="scene.film")


async def test_what_happens_by_itself_is_nobodys_doing(stage, hass):
    assert await async_setup_component(hass, "logbook", {})
    await stage.load(porch())
    await stage.set("21:01", "lock.front", "locked")
    for clock, action, target in (("01", "idle", 19), ("02", "heating", 19), ("03", "heating", 21)):
        await stage.set(
            f"21:{clock}", "climate.hall", "heat", hvac_action=action, temperature=target
        )
    await stage.call("21:10", "homeassistant.reload_core_config")
    await stage.set("21:10:01", "lock.front", "unavailable")
    await stage.set("21:10:05", "lock.front", "locked")

    by_hand = await stage.ask("get_logbook", by="hand", domain="climate")
    digest = await stage.ask("get_logbook", summary=True, start="21:09")

    assert "temperature 21" in by_hand
    assert "hvac_action" not in by_hand
    assert "2 entries, 2 only from a reload" in digest


async def test_a_bound_is_compared_in_its_own_unit(hass, ask):
    for name, state, unit in (("oven", "2", "kW"), ("lamp", "9", "W"), ("sky", "5000", "lx")):
        hass.states.async_set(f"sensor.{name}", state, {"unit_of_measurement": unit})

    for bound, found in ((">1000 W", "oven"), ("<0.5kw", "lamp")):
        answer = await ask("search_entities", state=bound)
        assert [name for name in ("oven", "lamp", "sky") if name in answer] == [found]


async def test_a_date_under_a_frozen_clock_leaves_the_workers_clock_alone(stage):
    await stage.load(porch({"trigger": "time", "at": "21:07"}))
    await stage.set("21:01", "sensor.bins", "paper", day=date(2027, 1, 8))

    day = "{{ state_attr('sensor.bins', 'day').isoweekday() }}"
    assert "result: 5" in await stage.ask("render_template", templates=day)
    assert "21:07:00 | automation.porch_light" in await stage.ask("simulate", steps="delay: 600")


async def test_a_state_from_before_a_pause_is_not_carried_past_it_unsaid(stage, hass):
    await stage.load(porch(when=["{{ is_state('sensor.old', '1') }}"]))
    await stage.set("21:01", "binary_sensor.motion", "unknown")
    await stage.set("21:01", "sensor.old", "1")
    sensors = ("sensor.old", "sensor.new")
    await pause(stage, hass, "21:02", "21:30", *(("21:10", each, "2") for each in sensors))
    await stage.set("21:35", "binary_sensor.motion", "off")
    await stage.set("21:45", "binary_sensor.motion", "on")
    for each in sensors:
        await stage.set("21:55", each, "3")
    await stage.until("22:00")

    for each in sensors:
        template = f"{{{{ states('{each}') }}}}"
        for answer in (
            await stage.ask("get_history", entity_id=each, start="21:40", end="21:50"),
            await stage.ask("render_template", templates=template, at="21:40"),
            await stage.ask("diagnose_entity", entity_id=each),
        ):
            assert answer.startswith(IN_PART), answer
            assert "paused" in answer.splitlines()[0]
        assert IN_PART not in await stage.ask("render_template", templates=template, at="21:56")
    assert "would run" not in await stage.backtest(automation="porch", start="21:40", end="21:50")


async def test_an_events_origin_is_replayed_and_a_list_may_have_been_a_tuple(stage, hass):
    remote = "{{ trigger.event.origin.name == 'remote' and trigger.event.origin ~ '' == 'REMOTE' }}"
    await stage.load(
        named("remote", event("knock"), remote),
        named("listed", event("listed", rgb=[1, 2])),
        named("tupled", event("tupled", rgb=[1, 2])),
        named("compared", event("listed"), "{{ trigger.event.data.rgb == [1, 2] }}"),
        named("indexed", event("tupled"), "{{ trigger.event.data.rgb[0] == 1 }}"),
    )
    await stage.fire("21:05", "knock")
    await stage.fire("21:06", "listed", rgb=[1, 2])
    await stage.fire("21:07", "tupled", rgb=(1, 2))
    await stage.until("21:08")
    hass.bus.async_fire("knock", {"rgb": [1, 2]}, EventOrigin.remote)
    await stage.until("22:00")

    for name in ("remote", "listed", "compared", "indexed"):
        first = (await stage.backtest(automation=name, start="21:01")).splitlines()[0]
        assert first.endswith("It really ran once; the replay agrees."), first
    answer = await stage.backtest(automation="tupled", start="21:01")
    assert "a tuple" in answer
    assert "would run" not in answer
    # A remote's button is often told by a list, and a draft has no runs to cast doubt on it.
    assert "would have run once" in await stage.backtest([event("listed", rgb=[1, 2])])


async def test_runs_are_counted_under_former_ids_and_not_under_a_namesake(stage, hass, monkeypatch):
    monkeypatch.setattr(limits, "EVENTS", 5)
    namesake = porch(event("often"), do=[], id="namesake", alias="automation.gate")
    await stage.load(named("door", event("knock")), namesake)
    for minute, old, new in (("02", "door", "hatch"), ("04", "hatch", "gate")):
        await stage.fire(f"21:{minute}", "knock")
        await stage.until(f"21:{minute}:30")
        er.async_get(hass).async_update_entity(
            f"automation.{old}", new_entity_id=f"automation.{new}"
        )
    await stage.fire("21:06", "knock")
    for minute in range(10, 17):
        await stage.fire(f"21:{minute}", "often")

    for end, ran in (("21:16", "3 times"), ("21:03", "once")):
        answer = await stage.backtest(automation="automation.gate", start="21:01", end=end)
        assert answer.splitlines()[0].endswith(f"It really ran {ran}; the replay agrees."), answer


async def test_runs_from_before_an_automation_existed_are_told_apart(stage):
    await stage.load(named("other", event("never")))
    await stage.fire("21:02", "knock")
    await stage.fire("21:03", "knock")
    await stage.edit("21:05", named("door", event("knock")))
    await stage.fire("21:06", "knock")
    await stage.until("21:10")

    answer = await stage.backtest(automation="automation.door", start="21:01")
    assert "It really ran once; the replay adds 2 runs. It was only created at " in answer, answer
    assert "21:05" in answer.splitlines()[0]
    assert "after 2 of the added runs" in answer
    assert "did not exist yet" in answer
    assert "was edited" not in answer
    assert "created" not in await stage.backtest(automation="automation.door", start="21:04")
