"""A home with an empty configuration: no recorder, energy, automation or device."""

from devtools import accounts
from devtools.api import Api
from devtools.launch import copy_integration
from devtools.paths import DOMAIN
from devtools.process import Process, Release
from tests.e2e.promises import walk

NEEDS = {
    "get_history": "recorder",
    "get_statistics": "recorder",
    "get_logbook": "logbook",
    "get_energy": "energy",
}


async def test_every_tool_answers_or_says_what_it_needs(tmp_path):
    (tmp_path / "configuration.yaml").touch()
    copy_integration(tmp_path)
    process = Process(Release.selected(), tmp_path)
    process.spawn()
    try:
        await process.wait_for_answer("/api/onboarding")
        api = Api(process.url, (await accounts.onboard(process.url, "Alex")).token)
        await process.wait_until_running(api.token)
        await api.add_integration(DOMAIN)
        seen = await walk.over_mcp(api, walk.calls({"checks": ["all"]}, bad=False))
        needy = await walk.over_mcp(api, [(name, {"entity_id": "zone.home"}) for name in NEEDS])
        snapshot = await api.action(f"{DOMAIN}.generate_context", response=True, profile="full")
    finally:
        process.stop()
    assert walk.crashes(seen) == []
    assert {each.name: each.text for each in needy if NEEDS[each.name] not in each.text} == {}
    assert (snapshot["completeness"], snapshot["failed_sources"]) == ("complete", [])
    log = (tmp_path / "home-assistant.log").read_text()
    assert f"[custom_components.{DOMAIN}" not in log
    assert "Detected blocking call" not in log
