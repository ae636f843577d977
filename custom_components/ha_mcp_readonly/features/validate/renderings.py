"""Puts what came of rendering a template into an answer."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any

from homeassistant.helpers.template import is_template_string

from ...base.answers.fit import clip
from ...base.answers.records import Bare, Echo, JsonOnly, Suffix, Title
from ...base.coverage import Verdict
from ...base.pacing import paced
from ...base.wording import some
from ...home.successors import async_suggest_entity
from ...home.template_inputs import (
    MISSING,
    Input,
    async_outdated_macros,
    async_redacted_parts,
    input_of,
)
from ...privacy.view import Home
from ...sandbox.outcome import Outcome
from ...sandbox.protocol import ALL_STATES, Fault
from ...sandbox.render import async_render
from .masked_in_passing import async_masked_in_passing
from .then import Then, async_render_at

_READS_SHOWN = 12
_LONGEST_STATE = 40
_RESULT_CHARACTERS = 9_000
_DEVICE_DETAILS = ("configuration_url", "connections", "identifiers", "serial_number")


@dataclass(frozen=True, slots=True, kw_only=True)
class Rendering:
    """What one template came to."""

    title: JsonOnly[str]
    heading: Title[str | None] = None
    """Only one of several needs one."""
    caveat: Bare[Verdict | None] = None
    result: str | None = None
    type: str | None = None
    value: JsonOnly[Any] = None
    error: str | None = None
    line: str | None = None
    warning: str | None = None
    reads: Sequence[str] = ()
    rerenders: str | None = None
    took: float | None = None
    unit: Suffix[str | None] = None
    notes: Bare[Sequence[str]] = ()


async def async_renderings(
    home: Home,
    templates: Sequence[str],
    variables: Mapping[str, Any] | None,
    at: datetime | None = None,
) -> list[Rendering]:
    """Render templates, now or at a past moment, and describe each outcome."""
    past = await async_render_at(home, templates, variables, at) if at else None
    outcomes = past.outcomes if past else await async_render(home, templates, variables)
    longest = _RESULT_CHARACTERS // len(templates)
    renderings = [
        await _async_rendering(home, f"Template {number}", source, outcome, longest, past)
        for number, (source, outcome) in enumerate(zip(templates, outcomes, strict=True), 1)
    ]
    return [replace(one, heading=one.title) for one in renderings] if templates[1:] else renderings


async def _async_rendering(
    home: Home, title: str, source: str, outcome: Outcome, longest: int, past: Then | None
) -> Rendering:
    look_up = past.input_of if past else partial(input_of, home)
    inputs = [look_up(one) async for one in paced(outcome.entities)]
    inputs.sort(key=lambda one: one.is_sound)
    reads = [await _async_read(home, one) for one in inputs[:_READS_SHOWN]]
    if others := len(inputs) - len(reads):
        reads.append(f"and {others} more")
    was_run = outcome.fault in (None, Fault.RENDER)
    is_whole = outcome.length <= longest
    return Rendering(
        title=title,
        caveat=past.caveat(source, outcome) if past else None,
        result=None if outcome.fault else _result(outcome, longest),
        type=outcome.type if outcome.type != "str" and not outcome.fault else None,
        value=outcome.value if is_whole else None,
        error=outcome.error,
        line=_line(source, outcome),
        warning="; ".join(outcome.warnings) or None,
        rerenders=None if outcome.fault or past else _rerenders(outcome),
        took=outcome.milliseconds if was_run else None,
        unit="ms" if was_run else None,
        reads=reads,
        notes=[
            *(past.notes(source) if past else ()),
            *await _async_notes(home, source, outcome),
        ],
    )


def _result(outcome: Outcome, longest: int) -> str:
    if outcome.length <= longest:
        return outcome.text or "(empty)"
    rest = outcome.length - longest
    return f"{outcome.text[:longest]}…(+{rest} characters: slice the result to see them)"


def _line(source: str, outcome: Outcome) -> str | None:
    if outcome.line is None:
        return None
    if outcome.macro_file:
        return f"custom_templates/{outcome.macro_file}:{outcome.line}"
    lines = re.split(r"\r\n|\r|\n", source)
    if len(lines) == 1 or outcome.line > len(lines):
        return str(outcome.line)
    return f"{outcome.line}: {clip(Echo(lines[outcome.line - 1].strip()), 120)}"


def _rerenders(outcome: Outcome) -> str:
    """Say what would make Home Assistant render it again, as in a template entity or trigger."""
    causes = []
    if ALL_STATES in outcome.domains:
        causes.append("when any state changes")
    else:
        if outcome.entities:
            causes.append("when an entity that it reads changes")
        if outcome.domains:
            causes.append(f"when any {' or '.join(outcome.domains)} entity changes")
        if counted := [one for one in outcome.counted_domains if one not in outcome.domains]:
            kinds = "" if ALL_STATES in counted else f" {' or '.join(counted)}"
            causes.append(f"when any{kinds} entity is added or removed")
    if outcome.rate_limit and causes:
        causes[-1] += f" (at most once in {outcome.rate_limit:g} s)"
    if outcome.uses_time:
        causes.append("every minute")
    return "; ".join(causes) or "never: it reads no state and no clock"


async def _async_read(home: Home, one: Input) -> str:
    entity_id = clip(Echo(one.entity_id), 255)
    if one.is_sound:
        return f"{entity_id}={clip(one.state, _LONGEST_STATE)}"
    if one.state == MISSING and (near := await async_suggest_entity(home, entity_id)):
        return f"{entity_id} (missing: did you mean {near}?)"
    return f"{entity_id} ({one.state})"


async def _async_notes(home: Home, source: str, outcome: Outcome) -> list[str]:
    """Own up where the result may differ from Home Assistant's."""
    if not is_template_string(source):
        return ["This is plain text: put an expression between {{ and }}."]
    notes = []
    named = {*outcome.entities}
    masked = [
        f"{part} of {entity_id}"
        async for entity_id in paced(sorted(named.intersection(outcome.masked)))
        for part in await async_redacted_parts(home, entity_id)
        if part == "state" or part in source or re.search(r"attributes(?![.\[\w])", source)
    ]
    passed = [each for each in outcome.masked if each not in named]
    masked += await async_masked_in_passing(home, source, passed)
    masked += (
        f"{name} of devices"
        for name in _DEVICE_DETAILS
        if name in source and "device_attr" in source
    )
    if masked:
        notes.append(f"Masked or rounded here, so the real result may differ: {some(masked)}.")
    if not home.redact.share_location and re.search(r"\b(?:distance|closest)\b", source):
        notes.append("Places are rounded here, so distances may be off by a kilometre or so.")
    if outdated := await async_outdated_macros(home, source):
        notes.append(
            f"Home Assistant still uses an older {some(outdated)}, as this did. The action "
            "homeassistant.reload_custom_templates loads the saved one."
        )
    return notes
