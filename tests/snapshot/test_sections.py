"""What the file says."""

import re
import sys
from unittest.mock import patch

import pytest
from homeassistant.setup import async_setup_component
from markdown_it import MarkdownIt

from custom_components.ha_mcp_readonly.ha.capability import CAPABILITIES, FAILURES
from custom_components.ha_mcp_readonly.snapshot import sections
from custom_components.ha_mcp_readonly.snapshot.request import SECTION_KEYS
from custom_components.ha_mcp_readonly.snapshot.sections import inventory
from tests.tools.config.homes import load

# What differs between runs or machines, and the parts that only list Home Assistant's own.
VARYING = (
    (r"\d{4}-\d\d-\d\dT[\d:]{8}[-+]\d\d:\d\d( \w+day)?", "TIME"),
    (r"\b([0-9a-f]{32}|[0-9A-Z]{26})\b", "ID"),
    (r"bytes=\d+", "bytes=N"),
    (r"(version=[\w.]+ \| ).*", r"\1TYPE"),
    (r"(?s)(### (Services|Events|Components|Log)\n).*?(?=### )", r"\1(not compared)\n"),
    (r"(raw (services|events|log) .*records=)\d+", r"\1N"),
)


def headings(text, tag="h2"):
    tokens = MarkdownIt("commonmark").parse(text)
    return [tokens[at + 1].content for at, t in enumerate(tokens) if t.tag == tag and t.nesting > 0]


def keys(text):
    return [heading.rpartition("(")[2][:-1] for heading in headings(text)]


@pytest.mark.usefixtures("small_home")
class TestSmallHome:
    @pytest.mark.parametrize("profile", ["agent", "compact", "full"])
    async def test_profile(self, markdown, profile, snapshot):
        text = await markdown(profile=profile)
        for pattern, placeholder in VARYING:
            text = re.sub(pattern, placeholder, text)
        assert text == snapshot

    async def test_full_has_every_section_in_order_and_no_credential(self, markdown):
        text = await markdown(profile="full")
        assert keys(text) == list(SECTION_KEYS)
        assert "code: !secret door" in text
        assert "739104" not in text
        assert "tulip" not in text

    async def test_sections_and_aliases_override_the_profile(self, generate, markdown):
        fields = {"profile": "full", "sections": " Zones, health,runtime"}
        wanted = ["executive_summary", "source_provenance", "system_health"]
        assert keys(await markdown(**fields)) == [*wanted, "integration_status", "zones"]
        assert (await generate(**fields)).requested_sections == ("zones", "health", "runtime")

    async def test_detail_picks_a_profile_only_when_none_is_given(self, generate):
        assert (await generate(detail="compact")).profile == "compact"
        assert (await generate(detail="compact", profile="agent")).profile == "agent"
        assert (await generate(detail="full")).profile == "agent"

    async def test_two_snapshots_of_an_unchanged_home_are_alike(self, markdown, freezer):
        await markdown(profile="full")
        assert await markdown(profile="full") == await markdown(profile="full")

    async def test_offline_holds_nothing_live(self, markdown):
        text = await markdown(profile="full", mode="offline")
        assert "- sensor.warmth | Warmth\n" in text
        assert "21.4" not in text
        assert "raw states | live | skipped by policy | reason=mode is offline" in text
        assert "#### esphome/bell.yaml" in text

    @pytest.mark.parametrize(
        ("fields", "reason"),
        [({"mode": "online"}, "mode is online"), ({"include_files": False}, "include_files is")],
    )
    async def test_files_can_be_left_out(self, generate, markdown, fields, reason):
        text = await markdown(profile="full", **fields)
        assert "#### esphome/bell.yaml" not in text
        assert f"raw files | files | skipped by policy | reason={reason}" in text
        assert (await generate(profile="full", **fields)).completeness == "complete"

    async def test_only_allowed_storage_is_read(self, markdown, config_dir):
        (storage := config_dir / ".storage").mkdir()
        (storage / "auth").write_text('{"data": {"note": "daisy"}}')
        (storage / "input_text").write_text(
            '{"data": {"items": [{"id": "gate", "mode": "password", "initial": "daisy"}]}}'
        )
        text = await markdown(sections="snapshot")
        assert '{"file":"input_text","data":{"items":[{"id":"gate"' in text
        assert "daisy" not in text
        assert '"id":"gate"' not in await markdown(sections="snapshot", storage_records=False)

    async def test_a_failing_source_is_named_and_spoils_no_other(
        self, generate, markdown, monkeypatch
    ):
        monkeypatch.delattr(inventory, "async_zones")
        text = await markdown()
        assert "- zones: failed (NameError" in text
        assert "light.porch | Porch lamp | on" in text
        result = await generate()
        assert (result.completeness, result.failed_sources) == ("partial", ["zones"])


@pytest.mark.usefixtures("small_home")
@pytest.mark.parametrize("module", ["summary", "logic"])
async def test_a_section_that_cannot_be_imported_is_named_and_spoils_no_other(
    generate, config_dir, monkeypatch, module
):
    monkeypatch.setitem(sys.modules, f"{sections.__name__}.{module}", None)
    with patch.dict(CAPABILITIES):
        result = await generate()
    lost = [key for key in SECTION_KEYS if sections.MODULES.get(key) == module]
    assert (result.completeness, result.failed_sources) == ("partial", lost)
    assert {f"{key} section" for key in lost} <= FAILURES.reasons.keys()
    assert "light.porch | Porch lamp | on" in (config_dir / "ha-ai-context.md").read_text()


async def test_an_empty_home_is_a_success(hass, generate, config_dir):
    (config_dir / "configuration.yaml").touch()
    assert await async_setup_component(hass, "system_log", {})
    result = await generate()
    assert (result.completeness, result.counts["entities"]) == ("complete", 0)


async def test_no_entity_is_capped_away(build, markdown):
    for number in range(1200):
        build.hass.states.async_set(f"sensor.s{number}", "1")
    assert len(re.findall(r"- sensor\.s\d+ \|", await markdown(sections="topology"))) == 1200


async def test_hostile_names_stay_text(build, markdown):
    name = "a | `b`\n## c <script>"
    build.entity("light.a", name, device_id=build.device(name, area_id=build.area(name)))
    text = await markdown(sections="topology")
    assert keys(text) == ["executive_summary", "source_provenance", "topology"]
    assert r"light.a | a \| \`b\`\n## c \<script> | on" in text
    assert "<script>" not in MarkdownIt("commonmark").render(text)


async def test_only_the_full_profile_has_a_definitions_free_values(hass, markdown):
    script = "script: {greet: {sequence: {action: script.door, data: {word: sesamestreet}}}}"
    await load(hass, script, also=("system_log", "zone"))
    for profile in ("brief", "agent"):
        text = await markdown(profile=profile)
        assert "script.door" in text
        assert "sesamestreet" not in text
    assert "sesamestreet" in await markdown(profile="full", sections="automation_logic")
