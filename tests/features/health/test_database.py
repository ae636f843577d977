"""The `database` check, and the judgement of a `recorder:` block."""

import re

import pytest
import yaml
from homeassistant.components.energy.data import async_get_manager
from pytest_homeassistant_custom_component.common import MockConfigEntry

from custom_components.ha_mcp_readonly.features.recording.settings import async_judge_recorder
from tests.past import ago, record
from tests.tools.config.homes import load

HELPERS = """
sensor:
  - platform: history_stats
    name: Heating
    entity_id: sensor.boiler
    state: "on"
    end: "{{ now() }}"
    duration: {days: 7}
"""


@pytest.fixture(autouse=True)
def _recorded(recorder_mock):
    """The recorder must be there before anything else asks for `hass`."""


@pytest.fixture
async def needed(hass, runtime):
    await load(hass, HELPERS, also=["energy"])
    source = {"stat_consumption": "sensor.meter"}
    await (await async_get_manager(hass)).async_update({"device_consumption": [source]})


def rows(count, attributes=lambda _step: {}):
    return [(ago(hours=1 - step / count), str(step), attributes(step)) for step in range(count)]


async def test_what_fills_it_comes_first_in_bytes_a_day(
    hass, needed, ask, examine, open_home, write_log
):
    assert await examine("database") == []
    for name in "abc":
        await record(hass, f"sensor.{name}", rows(20, lambda step: {"x": f"{name}{step:02400}"}))  # noqa: B023
    await record(hass, "sensor.fixed", rows(40, lambda step: {"x": "0" * 9_000, "y": step % 2}))
    await record(hass, "sensor.power", rows(60, lambda _: {"state_class": "measurement"}))
    for entity_id in ("sensor.meter", "sensor.boiler"):
        await record(hass, entity_id, rows(60))

    answer = await ask.json("diagnose_system", checks="database")
    heavy, summary, largest, saving = answer["findings"]["items"]
    # Three sensors write 19 more rows of 2,410 bytes in an hour. A row's own size varies.
    assert heavy["severity"] == "warning"
    assert re.search(r"sensor.a, sensor.b, sensor.c write 3\.[5-7] MB a day", heavy["problem"])
    assert answer["verdict"].startswith(heavy["problem"])
    assert "10 days kept" in summary["evidence"]
    assert largest["problem"].startswith("Most bytes a day: sensor.a 1.2 MB")
    block = yaml.safe_load(saving["evidence"])["recorder"]
    assert block == {"exclude": {"entities": ["sensor.a", "sensor.b", "sensor.c", "sensor.fixed"]}}
    assert [p.severity for p in await async_judge_recorder(await open_home(), block)] == ["info"]
    assert "Changing attributes" in (await examine("performance", info=True))[0]


async def test_a_purge_that_does_not_get_done_is_a_fault(hass, examine):
    await record(hass, "sensor.a", [(ago(days=40, hours=1), "1")])
    [finding] = await examine("database")
    assert "40 days instead of 10" in finding


async def test_a_block_is_judged_by_what_it_takes_away(hass, needed, open_home):
    for name in ("meter", "boiler", "plain"):
        hass.states.async_set(f"sensor.{name}", "1")
    hass.states.async_set("sensor.power", "1", {"state_class": "measurement"})
    home = await open_home()

    async def judged(text):
        problems = await async_judge_recorder(home, yaml.safe_load(text))
        return [
            (p.severity, *p.path, *sorted(p.entity_ids)) for p in problems if p.severity != "info"
        ]

    everything = [
        ("error", "sensor.meter"),
        ("error", "sensor.boiler"),
        ("warning", "sensor.power"),
    ]
    for text in (
        "exclude: {domains: sensor}",
        "exclude: {entity_globs: ['sensor.*er']}",
        "exclude: {event_types: [state_changed]}",
        "include: {entities: [sensor.plain]}",
    ):
        assert [(one[0], one[-1]) for one in await judged(text)] == everything, text
    kept = "include: {entities: [sensor.meter, sensor.boiler, sensor.power, sensor.heating]}"
    assert await judged(f"{kept}\nexclude: {{domains: [sensor]}}\npurge_keep_days: 7") == []
    assert await judged("purge_keep_days: 3") == [("error", "purge_keep_days")]
    assert await judged("auto_purge: false") == [("warning", "auto_purge")]
    assert await judged("exclude: {entitys: []}") == [("critical", "exclude", "entitys")]
    assert await judged("purge_keep_days: 0") == [("critical", "purge_keep_days")]


async def test_sql_sensors_and_custom_graphs_need_their_history(hass, open_home):
    def query(test):
        return f"SELECT count(*) FROM states_meta WHERE entity_id {test}"

    names = {f"sensor.{name}" for name in ("exact", "tank_1", "drawn", "shown")}
    for entity_id in names:
        hass.states.async_set(entity_id, "1")
    MockConfigEntry(domain="sql", options={"query": query("LIKE 'sensor.tank%'")}).add_to_hass(hass)
    cards = [
        {"type": "custom:plotly-graph", "entities": [{"entity": "sensor.drawn"}]},
        {"type": "custom:button-card", "entity": "sensor.shown"},
    ]
    main = {
        "sql": [{"name": "Rows", "query": query("= 'sensor.exact'"), "column": "n"}],
        "lovelace": {"dashboards": {"a-b": {"mode": "yaml", "title": "A", "filename": "ui.yaml"}}},
    }
    ui = {"views": [{"cards": cards}]}
    await load(hass, {"configuration.yaml": yaml.dump(main), "ui.yaml": yaml.dump(ui)})

    problems = await async_judge_recorder(await open_home(), {"exclude": {"domains": ["sensor"]}})
    needed = {each for one in problems if one.severity != "info" for each in one.entity_ids}
    assert needed == names - {"sensor.shown"}
