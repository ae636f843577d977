"""The brief profile."""

import re

import pytest
import yaml

from custom_components.ha_mcp_readonly.base.errors import BadArgumentError
from custom_components.ha_mcp_readonly.snapshot.one_line import outlines
from tests.tools.config.homes import load, provide

ROOMS, EACH = 8, 40


@pytest.fixture
def options():
    return {}


async def test_a_small_home_is_whole_with_its_content_first(small_home, generate, config_dir):
    result = await generate()
    text = (config_dir / "ha-ai-context.md").read_text()
    assert (result.profile, result.truncated, result.failed_sources) == ("brief", False, [])
    assert result.output_bytes == len(text.encode())
    assert re.findall(r"^## .*\((\w+)\)", text, re.MULTILINE)[-1] == "source_provenance"
    assert "### Porch (Ground)\n- light.porch | Porch lamp | on\n" in text
    assert (
        "- automation.porch_light | Porch light | WHEN sensor.warmth goes to 0 "
        "IF input_boolean.guests is off THEN light.turn_on light.porch; light.turn_on light.gone\n"
    ) in text
    assert "- script.unlock | unlock | THEN lock.unlock (code=!secret door)\n" in text
    assert "light.gone" in text.partition("(system_health)")[2].partition("\n## ")[0]
    assert "739104" not in text
    assert "sensor.rssi" not in text


async def test_sections_that_are_named_come_whole(small_home, markdown):
    assert "```yaml" in await markdown(sections="automation_logic")


async def test_a_large_home_sheds_evenly_and_says_so(hass, runtime, build, generate, config_dir):
    for room in range(ROOMS):
        area_id = build.area(f"Room {room}")
        for number in range(EACH):
            build.entity(f"sensor.r{room}_n{number}", f"Ünit *{number}*", "1", area_id=area_id)
    provide(hass, "light.turn_on()")
    automations = [
        {
            "id": f"a{room}",
            "alias": f"Watch {room}",
            "triggers": {"trigger": "state", "entity_id": f"sensor.r{room}_n39"},
            "actions": {"action": "light.turn_on", "data": {"effect": "long " * 30}},
        }
        for room in range(ROOMS)
    ]
    await load(hass, yaml.dump({"automation": automations}), also=("system_log", "zone"))

    async def within(max_bytes):
        result = await generate(max_bytes=max_bytes)
        text = (config_dir / "ha-ai-context.md").read_text()
        assert result.output_bytes == len(text.encode()) <= max_bytes
        assert (result.truncated, result.completeness) == (True, "partial")
        return text, [
            len(re.findall(rf"^- sensor\.r{n}_", text, re.MULTILINE)) for n in range(ROOMS)
        ]

    whole = (await generate()).output_bytes
    text, listed = await within(whole - 1_500)
    assert listed == [EACH] * ROOMS
    assert "shortened" in text
    assert "left out," not in text

    text, listed = await within(8_000)
    assert len(text.encode()) > 7_800
    assert 0 < min(listed) <= max(listed) <= min(listed) + 1 < EACH
    assert all(f"- sensor.r{room}_n39\n" in text for room in range(ROOMS))
    assert text.count("WHEN") == ROOMS
    rooms = text.partition("### Room 0")[2].partition("### No area")[0].partition("\n## ")[0]
    assert sum(map(int, re.findall(r"And (\d+) more", rooms))) == ROOMS * EACH - sum(listed)

    await within(1_024)
    with pytest.raises(BadArgumentError):
        await generate(max_bytes=8_000, on_budget_exceeded="fail")


@pytest.mark.parametrize(
    ("written", "line"),
    [
        (
            """
            - choose:
                - sequence: {service: light.turn_on, entity_id: light.a, data: {brightness: 9}}
                  conditions: {condition: state, entity_id: sun.sun, state: below_horizon}
                - conditions: "{{ late }}"
                  sequence: {delay: {hours: 0, minutes: 5}}
              default: {stop: Nothing to do}
            """,
            "if sun.sun is below_horizon {light.turn_on light.a (brightness=9)} "
            "else if {{ late }} is true {delay minutes=5} else {stop Nothing to do}",
        ),
        (
            """
            - else: {scene: scene.day}
              then: {event: dusk}
              if: {not: [{condition: numeric_state, entity_id: sensor.lux, above: 9}]}
            - {action: light.toggle, enabled: false}
            """,
            "if not (sensor.lux is above 9) {event dusk} else {scene scene.day}",
        ),
        (
            """
            - repeat: {count: 3, sequence: {action: light.toggle, target: {area_id: hall}}}
            - wait_for_trigger: {trigger: state, entity_id: lock.a, to: locked}
            - parallel: [{action: script.a}, {sequence: [{action: script.b}]}]
            - {condition: state, entity_id: lock.a, state: locked}
            - {variables: {level: 3}}
            - {nonsense: 1}
            """,
            "repeat count=3 {light.toggle area hall}; wait for lock.a to go to locked; "
            "at once {script.a; {script.b}}; go on only if lock.a is locked; "
            "set level; unknown step",
        ),
    ],
)
def test_steps_that_hold_others_keep_their_logic(written, line):
    assert outlines({"sequence": yaml.safe_load(written)})[0] == {"then": line}
