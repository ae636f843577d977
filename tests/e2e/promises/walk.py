"""Calls every tool in the catalogue in many ways, so that a new tool is covered by itself."""

import json
from collections import Counter
from dataclasses import dataclass

import aiohttp
import homeassistant  # noqa: F401 - makes `voluptuous` mean what it means inside Home Assistant

from custom_components.ha_mcp_readonly.const import API_PATH
from custom_components.ha_mcp_readonly.tools.catalogue import CATALOGUE
from devtools.client import connect

BAD_VALUES = ("no.such_thing", "../../etc/passwd", "{{ 1 / 0 }", -1, {"a": [None]})
PROFILES = ("agent", "compact", "full")


@dataclass(frozen=True)
class Seen:
    """One request, and everything that came back."""

    name: str
    arguments: dict
    text: str
    failed: bool = False

    def __str__(self):
        return f"{self.name} {json.dumps(self.arguments)[:200]}"


def calls(subjects, *, bad=True):
    """Yield each tool's example, then each argument with each of its values.

    `subjects` has the values to try under an argument's name, or whole calls under a tool's.
    """
    for tool in CATALOGUE.values():
        schema = tool.input_schema
        required = {name: tool.example[name] for name in schema.get("required", ())}
        yield tool.name, dict(tool.example)
        yield from ((tool.name, arguments) for arguments in subjects.get(tool.name, ()))
        for name, kind in schema["properties"].items():
            values = [*kind.get("enum", subjects.get(name, ())), *(BAD_VALUES if bad else ())]
            values += [True] if kind["type"] == "boolean" else []
            yield from ((tool.name, required | {name: value}) for value in values)


async def over_mcp(api, requests):
    async with connect(api) as client:
        seen = []
        for name, arguments in requests:
            result = await client.call_tool(name, arguments)
            text = "\n".join(getattr(part, "text", "") for part in result.content)
            seen.append(Seen(name, arguments, text, result.is_error))
    return seen


async def over_rest(api, requests):
    async with aiohttp.ClientSession(api.url, headers=api.headers) as http:
        seen = []
        for name, arguments in requests:
            async with http.post(f"{API_PATH}/tools/{name}", json=arguments) as response:
                assert response.status != 429
                seen.append(Seen(name, arguments, await response.text(), not response.ok))
    return seen


async def resources(api):
    async with connect(api) as client:
        uris = [str(resource.uri) for resource in (await client.list_resources()).resources]
        return [Seen(uri, {}, (await client.read_resource(uri)).contents[0].text) for uri in uris]


async def snapshots(home):
    seen = []
    for profile in PROFILES:
        fields = {"profile": profile}
        result = await home.action("ha_mcp_readonly.generate_context", response=True, **fields)
        assert result["failed_sources"] == []
        text = (home.config_dir / "ha-ai-context.md").read_text()
        seen.append(Seen("generate_context", fields, text + json.dumps(result)))
    return seen


def unanswered(seen):
    """Name the tools that never gave an answer: a walk proves nothing about those."""
    answers = Counter(each.name for each in seen if not each.failed)
    return sorted(name for name in CATALOGUE if not answers[name])


def crashes(seen):
    return [f"{each}: {each.text}" for each in seen if "nothing is known either way" in each.text]
