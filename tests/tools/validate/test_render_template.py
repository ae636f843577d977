"""What render_template answers."""

import re

from homeassistant.helpers.template import async_load_custom_templates


async def test_each_template_gets_its_result_or_its_error(hass, config_dir, ask):
    (config_dir / "custom_templates").mkdir()
    macro = "{% macro half(n) %}\n{{ n / 0 }}\n{% endmacro %}"
    (config_dir / "custom_templates" / "m.jinja").write_text(macro)
    await async_load_custom_templates(hass)
    (config_dir / "custom_templates" / "m.jinja").write_text("Edited since")
    hass.states.async_set("sensor.kitchen", "21.5")
    hass.states.async_set("sensor.attic", "unavailable")
    hass.states.async_set("input_text.pin", "1234", {"mode": "password"})

    text = await ask(
        "render_template",
        templates=[
            "{{ states('sensor.kitchen') | float + offset }}",
            "\r\n{{ states('sensor.kitchn') }}{{ oops }}\r\n{{ states('sensor.attic') | float }}",
            "{{ states.sensor | count }} at {{ now().year > 2000 }}",
            "{{ states | selectattr('state', 'eq', 'x') | join }}",
            "{% from 'm.jinja' import half %}{{ half(1) }}",
            "{% if %}",
            "{{ states('input_text.pin') == '1234' }}",
            "states('sensor.kitchen')",
        ],
        variables='{"offset": 1}',
    )

    assert re.sub(r"took: [\d.]+ ms\n", "", text).splitlines() == [
        "## Template 1",
        "result: 22.5",
        "type: float",
        "reads: sensor.kitchen=21.5",
        "rerenders: when an entity that it reads changes",
        "## Template 2",
        "error: ValueError: float got invalid input 'unavailable' but no default was specified",
        "line: 3: {{ states('sensor.attic') | float }}",
        "warning: 'oops' is undefined",
        "reads: sensor.attic (unavailable), sensor.kitchn (missing: did you mean sensor.kitchen?)",
        "## Template 3",
        "result: 2 at True",
        "rerenders: when any sensor entity is added or removed (at most once in 1 s); every minute",
        "## Template 4",
        "result: (empty)",
        "rerenders: when any state changes (at most once in 60 s)",
        "Masked or rounded here, so the real result may differ: state of input_text.pin.",
        "## Template 5",
        "error: ZeroDivisionError: division by zero",
        "line: custom_templates/m.jinja:2",
        "Home Assistant still uses an older m.jinja, as this did. The action "
        "homeassistant.reload_custom_templates loads the saved one.",
        "## Template 6",
        "error: TemplateSyntaxError: Expected an expression, got 'end of statement block'",
        "line: 1",
        "## Template 7",
        "result: False",
        "type: bool",
        "reads: input_text.pin=[redacted]",
        "rerenders: when an entity that it reads changes",
        "Masked or rounded here, so the real result may differ: state of input_text.pin.",
        "## Template 8",
        "result: states('sensor.kitchen')",
        "rerenders: never: it reads no state and no clock",
        "This is plain text: put an expression between {{ and }}.",
    ]


async def test_json_has_the_typed_value_and_a_long_result_is_counted(ask):
    templates = ["{{ {'a': [1, true]} }}", "{{ range(30000) | list }}"]

    short, long = (await ask.json("render_template", templates=templates))["templates"]

    assert short["value"] == {"a": [1, True]}
    assert long["type"] == "list"
    assert long["result"].endswith("(+194390 characters: slice the result to see them)")


async def test_variables_nested_beyond_reason_are_refused(ask):
    variables = '{"a": ' + "[" * 200 + "]" * 200 + "}"
    message = await ask.error("render_template", templates="{{ a }}", variables=variables)
    assert "at most 100 levels" in message
