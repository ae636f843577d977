"""Each fault is found, and its innocent look-alikes are not."""

import pytest

from custom_components.ha_mcp_readonly.automation.lints import (
    Runnable,
    problems_between,
    review_runnable,
)


def on(entity_id, to, **more):
    return {"trigger": "state", "entity_id": entity_id, "to": to, **more}


def is_(entity_id, state, **more):
    return {"condition": "state", "entity_id": entity_id, "state": state, **more}


def by(trigger_id, **more):
    return {"condition": "trigger", "id": trigger_id, **more}


def do(verb, entity_id="light.x", **more):
    return {"action": f"light.{verb}", "target": {"entity_id": entity_id}, **more}


def choose(*options):
    return {"choose": [{"conditions": each, "sequence": []} for each in options]}


def number(**limits):
    return {"condition": "numeric_state", "entity_id": "sensor.t", **limits}


def faults_within(runnable):
    return review_runnable(runnable, frozenset()).problems


def within(triggers=None, conditions=(), actions=()):
    triggers = triggers or [on("light.a", "on", id="up"), on("light.a", "off")]
    config = {"triggers": triggers, "conditions": list(conditions), "actions": list(actions)}
    return faults_within(Runnable("automation.a", config))


def rule(name, trigger, *actions, enabled=True, **more):
    config = {"triggers": [trigger], "actions": list(actions), **more}
    return Runnable(f"automation.{name}", config, enabled)


def test_unknown_trigger_id_is_found_however_deep():
    [fault] = within(actions=[{"repeat": {"count": 2, "sequence": [choose([{"or": [by("Up")]}])]}}])
    assert fault.kind == "unknown_trigger_id"
    assert "Up" in fault.text
    assert fault.next_step.startswith("Use up or 1")
    assert fault.path[:3] == ("actions", 0, "repeat")


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"actions": [choose([by("up")], [by(["up"]), is_("light.b", "on")])]}, "option 1 is"),
        ({"actions": [choose([], [by("up")])]}, "Option 2"),
        ({"actions": [{"if": [number(above=20), number(below=10)], "then": []}]}, "above 20"),
        ({"conditions": [is_("light.b", "on"), {"and": [is_("light.b", "off")]}]}, "both on"),
        ({"triggers": [on("light.a", "on")], "conditions": [is_("light.a", "off")]}, "turning on"),
    ],
)
def test_dead_branch_is_found(parts, words):
    [fault] = within(**parts)
    assert fault.kind == "dead_branch"
    assert words in fault.text


@pytest.mark.parametrize(
    "parts",
    [
        {"conditions": [by(1), by("1"), by("up")]},
        {"conditions": [by("gone", enabled=False)]},
        {"actions": [choose([by("up"), is_("light.b", "on")], [by("up")])]},
        {"actions": [choose([is_("light.b", "[redacted]")], [is_("light.b", "[redacted]")])]},
        {"conditions": [{"or": [is_("light.b", "on"), is_("light.b", "off")]}]},
        {"conditions": [is_("light.b", "on"), is_("light.b", "off", enabled=False)]},
        {"conditions": [is_("light.b", "on"), is_("light.b", "red", attribute="colour")]},
        {"conditions": [is_("light.b", "on"), is_("light.b", "input_text.wanted")]},
        {"conditions": [is_(["light.b", "light.c"], s, match="any") for s in ("on", "off")]},
        {"conditions": [number(above=10), number(below=20), number(below="input_number.max")]},
        {"conditions": [is_("light.a", "off")]},
        {"actions": [is_("light.b", "on"), {"delay": 5}, is_("light.b", "off")]},
    ],
)
def test_sound_definition_has_no_fault(parts):
    assert within(**parts) == []


def test_old_syntax_is_read():
    config = {"trigger": {"platform": "sun", "event": "sunset"}, "condition": by("dawn")}
    assert len(faults_within(Runnable("automation.a", config))) == 1


def test_loop_is_found_through_a_script():
    script = Runnable("script.undo", {"sequence": [do("turn_off")]})
    first = rule("a", on("light.x", "on"), {"action": "script.undo"})
    [fault] = problems_between([script, first, rule("b", on("light.x", "off"), do("turn_on"))])
    assert (fault.kind, fault.entity_ids) == ("loop", ("automation.a", "automation.b"))


def test_automation_that_toggles_its_own_trigger_loops_unless_single():
    assert problems_between([rule("a", on("light.x", None), do("toggle"), mode="queued")])
    assert not problems_between([rule("a", on("light.x", None), do("toggle"))])


def test_long_ring_is_one_fault():
    ring = [
        rule(f"a{n}", on(f"light.l{n}", None), do("toggle", f"light.l{(n + 1) % 1500}"))
        for n in range(1500)
    ]
    [fault] = problems_between(ring)
    assert len(fault.entity_ids) == 1500


def test_fight_is_found_across_spellings():
    old = {"platform": "state", "entity_id": ["sensor.door"], "to": ["open"], "id": "x"}
    first = rule("a", on("sensor.door", "open"), do("turn_on"))
    [fault] = problems_between([first, rule("b", old, do("turn_off"))])
    assert fault.kind == "fight"
    assert "light.x to on" in fault.text


@pytest.mark.parametrize(
    "other",
    [
        rule("b", on("light.x", "on"), {"delay": 60}, do("turn_off")),
        rule("b", on("light.x", "on", **{"for": 60}), do("turn_off")),
        rule("b", on("light.x", "on"), do("turn_off"), conditions=[is_("light.y", "on")]),
        rule("b", on("light.x", "on"), do("turn_off"), enabled=False),
        rule("b", on("light.x", "on"), do("turn_off", enabled=False)),
        rule("b", on("light.x", "off"), do("turn_on")),
        rule("b", on("light.x", "off"), do("turn_off", "light.x2")),
        rule("b", on("light.x", "off"), do("turn_off"), conditions=[is_("light.y", "on")]),
        rule("b", on("light.x", "off"), {"delay": 5}, do("turn_off")),
    ],
)
def test_deliberate_pair_is_no_fault(other):
    assert problems_between([rule("a", on("light.x", "off"), do("turn_on")), other]) == []


def test_an_automation_that_only_undoes_another_fights_it():
    def between(entity_id, *more, **options):
        call = {"target": {"entity_id": entity_id}}
        setter = rule("a", on("sensor.door", "open"), {"action": "homeassistant.turn_on", **call})
        undo = {"action": "homeassistant.turn_off", **call}
        return problems_between([setter, rule("b", on(entity_id, "on"), undo, *more, **options)])

    [fault] = between("light.x")
    assert (fault.kind, fault.entity_ids) == ("fight", ("automation.a", "automation.b"))
    assert not between("light.x", conditions=[is_("light.y", "on")])
    # These use the entity as a button.
    assert not between("light.x", {"action": "vacuum.start"})
    assert not between("switch.x")
    assert not between("input_boolean.x")


def test_two_lights_kept_in_step_are_no_loop():
    mirrors = [
        rule(
            f"{source}_{state}", on(f"light.{source}", state), do(f"turn_{state}", f"light.{copy}")
        )
        for source, copy in ("xy", "yx")
        for state in ("on", "off")
    ]
    assert problems_between(mirrors) == []


@pytest.mark.parametrize(
    ("template", "is_fault"),
    [
        ("{{ trigger.id == 'Up' }}", True),
        ('{% if trigger.id != "down" %}true{% endif %}', True),
        ("{{ trigger.id in ['up', 'down'] }}", True),
        ("{{ trigger.id in ('up', '1') }}", False),
        ("{{ wait.trigger.id == 'down' }}", False),
        ("{{ trigger.id == 'u' ~ this }}", False),
        ("{{ trigger.id in 'up or down' }}", False),
        ("{# trigger.id == 'down' #}{{ trigger.id == 'up' }}", False),
    ],
)
def test_trigger_id_in_a_template_must_exist(template, is_fault):
    wait = {"wait_for_trigger": []}
    kinds = [fault.kind for fault in within(actions=[wait, choose(template)])]
    assert kinds == ["unknown_trigger_id"] * is_fault
    assert not within(actions=[{**choose(template), "enabled": False}])


def test_night_needs_one_sun_condition_and_not_two():
    dusk = {"condition": "sun", "after": "sunset", "after_offset": "-00:30:00"}
    dawn = {"condition": "sun", "before": "sunrise"}
    assert [fault.kind for fault in within(conditions=[dusk, dawn])] == ["dead_branch"]
    assert not within(conditions=[dusk | dawn])
    assert not within(conditions=[{"or": [dusk, dawn]}])
