"""diagnose_automation."""

from dataclasses import dataclass
from datetime import datetime

import voluptuous as vol
from homeassistant.util import dt as dt_util

from ...base.answers.records import Bare, Code, JsonOnly, Page
from ...base.coverage import Verdict
from ...config.definition import DefinitionKind
from ...features.explain.at_fault import async_pin
from ...features.explain.automation import async_explain_automation
from ...features.explain.model import Cause, Subject, sentence
from ...features.explain.trigger_setup import async_with_attachment
from ...home.traces import Outcome
from ...privacy.view import Home
from ..arguments import Text
from ..tool import tool
from .moments import asked_time
from .naming import async_resolve_runnable, with_names

_MOST_FAULTS = 15
_MOST_DOUBTS = 2
_MOST_RUNS = 5


@dataclass(frozen=True, slots=True)
class RunLine:
    """A run that still has its trace."""

    at: Bare[datetime]
    outcome: Bare[Outcome]


@dataclass(frozen=True, slots=True)
class FaultRow:
    """One problem of a definition."""

    place: Bare[str | None]
    problem: Bare[str]
    remedy: Bare[str | None]


@dataclass(frozen=True, slots=True, kw_only=True)
class AutomationDiagnosis:
    """The verdict, its evidence and the next step; then what else there is to know."""

    verdict: Bare[Verdict]
    cause: JsonOnly[Cause]
    evidence: Bare[list[str]]
    next_step: str | None
    item: str
    now: datetime
    place: str | None
    lines: Code | None
    corrected: Code | None
    faults: Page[FaultRow] | None
    latest_runs: list[RunLine]


@tool(
    "Why an automation or script ran, failed or never started, even with no trace; then faults in"
    " its definition. Use this first when one misbehaves.",
    {
        vol.Required("automation", description="Or the thing that it should work"): Text(),
        vol.Optional("at", description="When it should have run; default: the latest"): Text(),
    },
    example={"automation": "Porch light on motion"},
)
async def diagnose_automation(
    home: Home, *, automation: str, at: str | None = None
) -> AutomationDiagnosis:
    asked = asked_time(at)
    kinds = (DefinitionKind.AUTOMATION, DefinitionKind.SCRIPT)
    definition = await async_resolve_runnable(home, automation, kinds)
    subject = Subject.of(home, definition)
    explanation, runs = await async_explain_automation(home, subject, asked)
    explanation = await async_with_attachment(home, subject, asked, explanation)
    pinned = await async_pin(home, subject, explanation)
    explanation, lines = pinned.explanation, pinned.lines
    faults = [
        FaultRow(definition.where(each.path), each.text, each.next_step)
        for each in pinned.others
        if each.is_certain
    ]
    evidence = list(explanation.evidence)
    evidence += [
        f"Worth a look, at {definition.where(each.path)}: {sentence(each.text)} {each.next_step}"
        for each in pinned.others
        if not each.is_certain and each.next_step
    ][:_MOST_DOUBTS]
    if not home.has("recorder"):
        evidence.append("Without the recorder, only traces and present states are known.")
    if definition.outdated:
        evidence.insert(0, "Its file was edited after it was loaded: the edit needs a reload.")
    return AutomationDiagnosis(
        verdict=explanation.coverage.verdict(
            sentence(f"{subject.name} {with_names(home, explanation.verdict)}")
        ),
        cause=explanation.cause,
        evidence=evidence,
        next_step=explanation.next_step,
        place=lines.place if lines else None,
        lines=lines.written if lines else None,
        corrected=lines.corrected if lines else None,
        item=f"{subject.entity_id} ({definition.place})" if definition.place else subject.entity_id,
        now=dt_util.utcnow(),
        faults=Page.first(faults, _MOST_FAULTS, "Correct these first.") if faults else None,
        latest_runs=[
            RunLine(run.started, run.outcome) for run in runs[:_MOST_RUNS] if len(runs) > 1
        ],
    )
