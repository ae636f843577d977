"""The second promise: no credential reaches the model."""

import base64
import json
import re

import pytest

from tests.e2e.promises import walk
from tests.e2e.promises.canaries import ORDINARY
from tests.e2e.promises.subjects import SUBJECTS


def leaks(seen, canaries):
    """Name each canary that shows, whole, in part or re-encoded, with the first call it is in."""
    found = {}
    for place, value in canaries.items():
        encoded = base64.b64encode(value.encode()).decode()
        forms = (value[:12], value[-12:], value[::-1], encoded[:12])
        if leak := next((each for each in seen if any(form in each.text for form in forms)), None):
            found[place] = str(leak)
    return found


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


@pytest.mark.parametrize(
    ("layer", "place"),
    [
        ("origin", "secret_word"),
        ("keys", "attribute_word"),
        ("shapes", "log_url"),
        ("values", "entry_data"),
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

    right = await answers(canaries["secret_number"])
    assert len(right) > 300
    wrong = await answers("739105")
    assert {call: text for call, text in right.items() if text != wrong[call]} == {}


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
    seen = [*await walk.over_mcp(home, requests), (await walk.snapshots(home))[0]]
    assert [f"{each}: {each.text[:500]}" for each in seen if ORDINARY not in each.text] == []
