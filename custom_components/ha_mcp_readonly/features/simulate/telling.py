"""Puts the rows of a journal into words. The story of a scenario and a backtest share these."""

import json
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import cache

from homeassistant.util import dt as dt_util

from ...automation.descriptions import condition_wish
from ...automation.steps import Section, Step, steps_by_trace_path
from ...base.answers.fit import clip
from ...base.answers.records import Echo
from ...base.wording import some
from ...privacy.scope import HIDDEN
from ...sandbox.scenario import (
    LOOP_RUNS,
    MOST_CALLS,
    MOST_RUNS,
    SIMULATION_SECONDS,
    STEPS,
    Call,
    Halt,
    Journal,
    Run,
)
from .cast import Cast
from .members import OUT_OF_SIGHT

REFUSALS = {
    "failed_single": "it was still running (mode: single)",
    "failed_max_runs": "it had its most runs under way (max)",
    "disallowed_recursion_detected": "it would have waited for itself",
}
"""The results of a run that its mode did not let begin."""
_LONGEST_DATA = 200
_MOST_REMARKS = 8


class Teller:
    """Knows whose each row is, and where its step is written."""

    def __init__(self, cast: Cast, journal: Journal) -> None:
        self._cast, self.journal = cast, journal
        self.runs = {run.order: run for run in journal.runs}
        self.calls = {call.order: call for call in journal.calls}
        self.steps = cache(self._steps)

    def step(self, item: str, path: str | None) -> Step | None:
        """Return the step at a trace path, or the nearest that holds it."""
        while path and path not in self.steps(item):
            path = path.rpartition("/")[0]
        return self.steps(item)[path] if path else None

    def who(self, run: int | None, path: str = "") -> str:
        """Name the automation or script of a run, or which of the caller's steps it is at."""
        if run is None:
            return "a template entity"
        item, number = self.runs[run].item, path.split("/")[1:2]
        if item != STEPS:
            return item
        return f"step {int(number[0]) // 2 + 1}" if number else "the steps"

    def place(self, run: Run, path: str | None) -> str:
        """Name a run's step, with its file and line or its path."""
        step, member = self.step(run.item, path), self._cast.members.get(run.item)
        if run.item == STEPS or step is None or member is None:
            return self.who(run.order, path or "")
        return f"{run.item} at {member.definition.where(step.path)}"

    def blocked(self, run: Run) -> str:
        """Say which condition stopped a run."""
        step = self.step(run.item, run.blocker)
        if step is None or step.section is not Section.CONDITION:
            return "a condition"
        found = f", and it was {clip(Echo(run.found), 60)}" if run.found is not None else ""
        return f"a condition that wanted {condition_wish(step)}{found}"

    def errors(self) -> list[str]:
        """Say where and how runs failed. A script's error ends its caller too: it is told once."""
        runs = self.journal.runs
        passed_up = {(run.parent, run.error) for run in runs}
        unsure = {call.run for call in self.journal.calls if call.is_response_unknown}
        return tallied(
            [
                f"{self.place(run, run.error_path)}: {run.error}"
                + " (perhaps because a response was assumed)" * (run.order in unsure)
                for run in runs
                if run.error and (run.order, run.error) not in passed_up
                if OUT_OF_SIGHT not in run.error
            ]
        )

    def warnings(self) -> list[str]:
        """Say where runs met an undefined variable, or went on after an error."""
        runs = self.journal.runs
        return tallied(
            [
                f"Warning in {self.place(r, at)}: {text}"
                for r in runs
                for at, text in r.warnings
                if OUT_OF_SIGHT not in text
            ]
        )

    def halted(self) -> str | None:
        """Say why the simulation ended early."""
        where = (
            f" in {self.journal.halted_in}" if self.journal.halted_in not in (None, STEPS) else ""
        )
        match self.journal.halt:
            case Halt.LOOP:
                last = self.journal.runs[-LOOP_RUNS:]
                looping = list(dict.fromkeys(run.item for run in last if run.item != STEPS))
                return f"Endless loop: {some(looping)} started {LOOP_RUNS} times within a second"
            case Halt.FLOOD:
                return f"Stopped{where} at the limit of {MOST_RUNS:,} runs or {MOST_CALLS:,} calls"
            case Halt.TIME:
                return f"Stopped{where} at the limit of {SIMULATION_SECONDS:g} s of computing"
            case Halt.MEMORY:
                return f"Stopped{where} at the limit of memory"
        return None

    def doubts(self) -> Iterator[str]:
        """Name the calls whose effect or response only the real thing could give."""
        calls = self.journal.calls
        if unknown := list(dict.fromkeys(call.action for call in calls if call.is_effect_unknown)):
            yield f"{some(unknown)} changed no state"
        if coded := list(dict.fromkeys(call.action for call in calls if call.is_code_unknown)):
            yield f"the code of {some(coded)} is withheld, so zeros were sent in its place"
        if asked := list(dict.fromkeys(call.action for call in calls if call.is_response_unknown)):
            yield f"{some(asked)} gave an empty response"

    def _steps(self, item: str) -> dict[str, Step]:
        member = self._cast.members.get(item)
        return steps_by_trace_path(member.item.config) if member else {}


def call_text(call: Call) -> str:
    """Write a call with its targets and its rendered data."""
    data = ", ".join(
        f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in call.data.items()
    )
    parts = (call.action, some(call.targets, 6), data and f"{{{clip(Echo(data), _LONGEST_DATA)}}}")
    skipped = [f"{name} {why}" for name, why in call.skipped if name != OUT_OF_SIGHT]
    text = " ".join(filter(None, parts)) + (f" ({some(skipped, 3)})" if skipped else "")
    return text.replace(OUT_OF_SIGHT, HIDDEN)


def tallied(remarks: list[str]) -> list[str]:
    """Say each remark once, with how often it was made."""
    counts = Counter(remarks)
    told = [text if count == 1 else f"{text} ({count} times)" for text, count in counts.items()]
    if len(told) > _MOST_REMARKS:
        told[_MOST_REMARKS:] = [f"and {len(told) - _MOST_REMARKS} more"]
    return told


def time_of(timestamp: float) -> datetime:
    """Return a row's time, without the microseconds that only keep things in order."""
    return dt_util.utc_from_timestamp(timestamp).replace(microsecond=0)
