"""Each call, field and route that docs/migrating.md names works on the demo home."""

import ast
import re
from pathlib import Path

import yaml

from devtools.client import connect
from devtools.paths import DOMAIN, INTEGRATION

PAGE = (Path(__file__).parents[2] / "docs" / "migrating.md").read_text()
TOOLS, SETTINGS, ROUTES = re.split(r"^## .*", PAGE, flags=re.MULTILINE)[1:]


def quoted(section, column):
    """Return what stands between backticks in one column of a section's tables."""
    rows = [line.split(" | ") for line in section.splitlines() if line.startswith("| `")]
    return [text for row in rows for text in re.findall("`(.+?)`", row[column])]


def parse(example):
    call = ast.parse(example.replace("=true", "=True"), mode="eval").body
    assert not call.args, example
    return call.func.id, {each.arg: ast.literal_eval(each.value) for each in call.keywords}


def test_each_old_tool_is_named_once():
    names = quoted(TOOLS, 0)
    assert len(names) == len(set(names)) == 158


async def test_each_call_has_real_arguments_and_gets_an_answer(ha):
    examples = {text for text in quoted(TOOLS, 1) if "(" in text}
    assert len(examples) > 80
    faults = {}
    async with connect(ha) as client:
        schemas = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        for example in sorted(examples):
            tool, arguments = parse(example)
            result = await client.call_tool(tool, arguments)
            text = result.content[0].text
            unknown = arguments.keys() - schemas[tool]["properties"].keys()
            is_empty = text.startswith("None.") and "notifications" not in example
            if unknown or result.is_error or is_empty:
                faults[example] = text[:200]
    assert not faults


def test_the_snapshot_fields_are_those_of_the_action():
    fields = yaml.safe_load((INTEGRATION / "services.yaml").read_text())["generate_context"]
    advanced = fields["fields"].pop("advanced")["fields"]
    assert set(quoted(SETTINGS.partition("| Field |")[2], 1)) == {*fields["fields"], *advanced}


async def test_each_rest_route_is_served(ha):
    served = (await ha.rest("GET", f"/api/{DOMAIN}/openapi.json"))["paths"]
    routes = [text.split() for text in quoted(ROUTES, 1) if " " in text and "mcp" not in text]
    assert len(routes) == 8
    for method, route in routes:
        path = route.partition("?")[0].replace("{name}", "get_overview")
        if path != "openapi.json":
            [methods] = [each for name, each in served.items() if name.endswith(f"/{path}")]
            assert method.lower() in methods, route
