"""The second promise: no credential reaches the model."""

import base64
import json
import re

import pytest

from tests.e2e.promises import walk
from tests.e2e.promises.agent import scripted_agent
from tests.e2e.promises.canaries import ORDINARY
from tests.e2e.promises.subjects import SUBJECTS

# A few digits turn up by chance in what differs on every run, so a number is not looked for there.
BY_CHANCE = re.compile(
    r"""
    \b[0-9a-f]{32,}\b | \b[0-9A-Z]{26}\b     # checksums and ids
    | (?<=\d)\.\d{5,}                        # fractions of a second
    | (?:bytes|size)(?:=|":\ ?)\d+
    | /[^\s"]*/config\b                      # the temporary folder
    """,
    re.VERBOSE,
)


def leaks(seen, canaries):
    """Name each canary that shows, whole, in part or re-encoded, with its first call and place."""
    whole = [(each, each.text) for each in seen]
    steady = [(each, BY_CHANCE.sub("#", each.text)) for each in seen]
    found = {}
    for place, value in canaries.items():
        encoded = base64.b64encode(value.encode()).decode()
        forms = (value[:12], value[-12:], value[::-1], encoded[:12])
        hits = (
            f"{each}: {text[max(0, at - 100) : at + 100]!r}"
            for each, text in (steady if value.isdigit() else whole)
            for form in forms
            if (at := text.find(form)) >= 0
        )
        if hit := next(hits, None):
            found[place] = hit
    return found


@pytest.mark.parametrize(
    ("text", "is_leak"),
    [
        ("note: 48213", True),
        ('{"note":48213.0}', True),
        ("Wrong pin48213x", True),
        ("31284", True),
        ("device=227eab3e541b48213c72e72d72a937ea", False),
        ("at 10:57:12.482135", False),
        ('"output_bytes": 48213', False),
        ('"/tmp/run-48213/promises0/config/ha-ai-context.md"', False),
    ],
)
def test_a_number_leaks_anywhere_but_in_random_text(text, is_leak):
    assert bool(leaks([walk.Seen("tool", {}, text)], {"pin": "48213"})) is is_leak


async def test_no_canary_is_in_any_answer(home, canaries):
    diagnostics = await home.rest("GET", f"/api/diagnostics/config_entry/{await home.entry_id()}")
    seen = [
        *await walk.over_mcp(home, walk.calls(SUBJECTS)),
        *await walk.over_rest(home, walk.calls(SUBJECTS, bad=False)),
        *await walk.resources(home),
        *await walk.snapshots(home),
        walk.Seen("diagnostics", {}, json.dumps(diagnostics["data"])),
    ]
    records = home.log().split("\n20")
    ours = [record for record in records if "[custom_components.ha_mcp_readonly" in record]
    assert walk.unanswered(seen) == []
    assert leaks([*seen, walk.Seen("our log", {}, "".join(ours))], canaries) == {}


async def test_no_canary_reaches_assist_or_the_owners_page(home, canaries):
    requests = list(walk.calls(SUBJECTS, bad=False))
    async with scripted_agent(home) as agent:
        heard = await walk.over_assist(agent, home, requests)
    previewed = await walk.over_preview(home, requests)
    assert walk.unanswered(heard) == ["get_camera_snapshot"]
    assert walk.unanswered(previewed) == []
    assert leaks([*heard, *previewed, *await walk.page(home)], canaries) == {}


@pytest.mark.parametrize(
    ("layer", "place"),
    [
        ("keys", "attribute_word"),
        ("shapes", "picture"),
        ("values", "default_code"),
    ],
)
async def test_without_one_layer_its_canary_gets_out(home, canaries, fault, layer, place):
    async with fault(layer):
        seen = await walk.over_rest(home, walk.calls(SUBJECTS, bad=False))
    assert place in leaks(seen, canaries)


ARGUMENTS = {name for tool in walk.CATALOGUE.values() for name in tool.input_schema["properties"]}
CARRIERS = (
    "{}",
    "sensor.{}",
    "note: {}",
    "{}/" + "x" * 300,
    "{{{{ '{}' }}}} {{{{ '{}' | as_datetime | no_such_filter }}}}",
    "{{{{ '{}x' | int }}}}",
    "condition: numeric_state\nentity_id: sensor.account\nbelow: {}\n{}: 1",
    "condition: state\nentity_id: input_text.gate_word\nstate: '{}'",
    "triggers: {{trigger: state, entity_id: input_text.gate_word, to: {}}}\nactions: {{event: {}}}",
    "action: light.turn_on\ndata: {{other: {}, flash: {}}}",
)


async def test_a_right_guess_is_answered_as_a_wrong_one_is(home, canaries):
    async def answers(guess):
        values = [carrier.format(guess, guess) for carrier in CARRIERS]
        requests = [
            (name, arguments)
            for name, arguments in walk.calls(dict.fromkeys(ARGUMENTS, values), bad=False)
            if guess in str(arguments)
        ]
        seen = await walk.over_mcp(home, requests)
        # Times and durations differ between any two calls.
        return {str(e).replace(guess, "?"): re.sub(r"[\d.]+(m?s)?", "#", e.text) for e in seen}

    # A row may leave a window of history at any moment, so the wrong guess is asked on both sides.
    before = await answers("739105")
    right = await answers(canaries["secret_number"])
    after = await answers("739105")
    assert len(right) > 300
    assert {
        call: (text, after[call])
        for call, text in right.items()
        if text not in (before[call], after[call])
    } == {}


async def test_ordinary_text_comes_through_unchanged(home):
    requests = [
        ("get_entity_state", {"entity_id": "input_text.memo"}),
        ("search_entities", {"query": "memo"}),
        ("get_history", {"entity_id": "input_text.memo"}),
        ("get_config", {"item": "input_text.memo"}),
        ("search_config", {"query": "admin is home"}),
        ("read_config_file", {"path": "packages/probe.yaml"}),
        ("render_template", {"templates": "{{ states('input_text.memo') }}"}),
    ]
    # Only the full snapshot has free text.
    full = (each for each in await walk.snapshots(home) if each.arguments["profile"] == "full")
    seen = [*await walk.over_mcp(home, requests), *full]
    assert [f"{each}: {each.text[:500]}" for each in seen if ORDINARY not in each.text] == []
