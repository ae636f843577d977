"""The `diagnose_voice` tool."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import voluptuous as vol
from homeassistant.helpers.importlib import async_import_module

from ...base.answers.records import Bare, JsonOnly, Page
from ...base.coverage import WHOLE, Verdict
from ...base.wording import counted
from ...features import voice
from ...features.inventory.system import PipelineLine, async_pipelines
from ...features.voice.runs import VoiceRun, async_last_runs
from ...privacy.view import Home
from ..arguments import Text
from ..tool import tool

if TYPE_CHECKING:
    from ...features.voice.understanding import Understanding

# The time that matching takes grows fast with the words that a wildcard may stand for.
_LONGEST_SENTENCE = 200
_RUNS_BESIDE_A_SENTENCE, _RUNS_ALONE = 3, 15
_TARGETS = 50


@dataclass(frozen=True, slots=True)
class Match:
    """An intent, as Assist would pass it on."""

    intent: str
    slots: Mapping[str, Any]
    file: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Voice:
    """What Assist would make of a sentence, and how it has fared."""

    verdict: Bare[Verdict]
    works: JsonOnly[bool | None] = None
    matches: Bare[Sequence[Match]] = ()
    targets: JsonOnly[Sequence[str]] = ()
    nearest_names: Sequence[str] = ()
    next: str | None = None
    notes: Bare[Sequence[str]] = ()
    last_runs: Page[VoiceRun] | None


@tool(
    "How Assist would understand a sentence, or why it would not, and how its last runs ended. "
    "Nothing is carried out.",
    {vol.Optional("sentence"): Text(_LONGEST_SENTENCE), vol.Optional("language"): Text(20)},
    example={"sentence": "turn on the kitchen lights"},
    quotes=("sentence",),
)
async def diagnose_voice(
    home: Home, *, sentence: str | None = None, language: str | None = None
) -> Voice:
    """Without a sentence, list the last runs."""
    home.require("conversation")
    runs = await async_last_runs(home)
    if sentence is None:
        page = Page.first(runs, _RUNS_ALONE, "") if runs else None
        return Voice(verdict=WHOLE.verdict(_summary(runs)), last_runs=page)
    pipelines = await async_pipelines(home) if home.has("assist_pipeline") else []
    preferred = next((one for one in pipelines if one.preferred), None)
    language = language or (preferred.language if preferred else home.hass.config.language)
    # Its libraries are installed only with the conversation integration.
    module = await async_import_module(home.hass, f"{voice.__name__}.understanding")
    found: Understanding = await module.async_understand(home, sentence, language)
    # A guess at the intent of a sentence that fits only in part would mislead.
    matched = [one for one in found.commands if not any(one.unknown.values())]
    return Voice(
        verdict=WHOLE.verdict(found.verdict),
        works=found.works,
        matches=[Match(one.intent, one.slots, one.file) for one in matched],
        targets=found.targets[:_TARGETS],
        nearest_names=found.nearest,
        next=found.next_step,
        notes=[*found.notes, *_other_agent(preferred)],
        last_runs=Page.first(runs, _RUNS_BESIDE_A_SENTENCE, "Send no sentence for more.")
        if runs
        else None,
    )


def _summary(runs: list[VoiceRun]) -> str:
    if not runs:
        return "No run of Assist is stored: they are kept until a restart. Send a sentence to try."
    failures = Counter(run.ended for run in runs if run.failed)
    start = f"{failures.total()} of Assist's last {counted(len(runs), 'run')} failed"
    return f"{start}, most often: {failures.most_common(1)[0][0]}." if failures else f"{start}."


def _other_agent(pipeline: PipelineLine | None) -> list[str]:
    if pipeline is None or pipeline.conversation == "conversation.home_assistant":
        return []
    return [
        f"This is the built-in agent's reading. The preferred pipeline asks "
        f"{pipeline.conversation}, unless a sentence trigger fits, or it prefers local handling "
        "and a template fits."
    ]
