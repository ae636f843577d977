"""The stored runs of automations and scripts, and the steps of one run."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, cast

from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util

from ..base.coverage import Coverage, Gap, Read, Why
from ..base.errors import NotFoundError
from ..base.pacing import async_sized, paced
from ..ha.traces import StoredTrace, TraceStore, async_trace_store
from ..privacy.redactor import Redactor
from ..privacy.scope import HIDDEN
from ..privacy.view import Home

_TEXT_ENTITY = re.compile(r"\b(?:input_)?(?:text|number)\.\w++")
_REGISTRY_ID = re.compile(r"\b[0-9a-f]{32}\b")


class Outcome(StrEnum):
    """How a run ended."""

    FINISHED = "finished"
    RUNNING = "still running"
    CONDITION_FAILED = "stopped by a condition"
    ABORTED = "stopped early"
    ERROR = "failed"
    CANCELLED = "cancelled"
    ALREADY_RUNNING = "skipped: already running"
    TOO_MANY_RUNS = "skipped: too many runs"
    RECURSION = "skipped: it called itself"
    NOT_TRIGGERED = "trigger did not fire"
    INTERRUPTED = "cut off by a restart"


_SEQUENCES = ("action", "sequence", "then", "else", "default")
_OUTCOMES = {
    "finished": Outcome.FINISHED,
    "failed_conditions": Outcome.CONDITION_FAILED,
    "aborted": Outcome.ABORTED,
    "error": Outcome.ERROR,
    "cancelled": Outcome.CANCELLED,
    "failed_single": Outcome.ALREADY_RUNNING,
    "failed_max_runs": Outcome.TOO_MANY_RUNS,
    "disallowed_recursion_detected": Outcome.RECURSION,
    "not_triggered": Outcome.NOT_TRIGGERED,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """One stored run."""

    key: str
    """`automation.<id>` or `script.<key>`: what the run is stored under."""
    entity_id: str | None
    """None when the automation or script has been deleted."""
    run_id: str
    started: datetime
    finished: datetime | None
    outcome: Outcome
    trigger: str | None
    last_step: str | None
    error: str | None
    context_id: str
    parent_id: str | None
    user_id: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """One trigger, condition or action that was reached, such as `action/0/choose/1`."""

    path: str
    at: datetime
    result: dict[str, Any]
    variables: dict[str, Any]
    """Those that the step set or changed."""
    error: str | None
    template_errors: list[str]
    child_run_id: str | None
    """The run of the script or automation that this step started."""


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Trace:
    """A run's steps in order of time, and its configuration as it was then."""

    run: Run
    steps: list[Step]
    config: dict[str, Any]
    withheld: bool
    """Whether values are left out, because they may come from a hidden entity or a password."""


def trace_key(home: Home, entity_id: str) -> str | None:
    """Return what an automation's or script's runs are stored under; without an `id`, None."""
    entry = er.async_get(home.hass).async_get(entity_id)
    return f"{entry.domain}.{entry.unique_id}" if entry else None


async def async_runs(
    home: Home,
    entity_id: str | None = None,
    *,
    run_id: str | None = None,
    context_id: str | None = None,
) -> list[Run]:
    """Return the stored runs of one automation or script, or of all visible ones, newest first.

    A context can have several runs: an automation shares its own with the scripts it calls.
    """
    store = await async_trace_store(home.hass)
    runs = [
        await _async_run(home, owner, trace)
        async for key, owner in _visible_keys(home, store, entity_id)
        for trace in store.traces(key)
        if run_id in (None, trace.run_id) and context_id in (None, trace.context.id)
    ]
    runs.reverse()
    return sorted(runs, key=lambda run: run.started, reverse=True)


async def async_runs_since(
    home: Home, since: datetime, entity_id: str | None = None
) -> Read[list[Run]]:
    """Return the stored runs since a moment, with a gap wherever newer runs pushed some out."""
    store, runs = await async_trace_store(home.hass), await async_runs(home, entity_id)
    oldest = {run.key: run for run in runs if run.outcome is not Outcome.NOT_TRIGGERED}
    gaps = (
        Gap(Why.PURGED, f"traces of {run.entity_id or key}", end=run.started)
        for key, run in oldest.items()
        if run.started > since and store.is_full(key)
    )
    return Read([run for run in runs if run.started >= since], Coverage(tuple(gaps)))


async def async_failed_configs(home: Home) -> dict[str, Any]:
    """Return, by entity id, the configuration with which each last failed.

    It is not redacted: compare it with the present one, and take all else from its runs.
    """
    store = await async_trace_store(home.hass)
    return {
        owner: trace.as_extended_dict()["config"]
        async for key, owner in _visible_keys(home, store)
        for trace in store.traces(key)
        if owner and _error(trace) is not None
    }


async def _visible_keys(
    home: Home, store: TraceStore, entity_id: str | None = None
) -> AsyncIterator[tuple[str, str | None]]:
    """Yield each key with its entity, which is None if that was deleted."""
    keys = store.all_keys() if entity_id is None else [trace_key(home, entity_id) or ""]
    registry = er.async_get(home.hass)
    async for key in paced(keys):
        domain, _, unique_id = key.partition(".")
        owner = registry.async_get_entity_id(domain, domain, unique_id)
        if home.can_see(owner) if owner else home.scope.is_everything:
            yield key, owner


async def _async_run(home: Home, entity_id: str | None, trace: StoredTrace) -> Run:
    short = trace.as_short_dict()
    times, error, trigger = short["timestamp"], _error(trace), short.get("trigger")
    context = trace.context
    return Run(
        key=trace.key,
        entity_id=entity_id,
        run_id=trace.run_id,
        started=_time(times["start"]),
        finished=times["finish"] and _time(times["finish"]),
        outcome=_outcome(short, has_failed=error is not None),
        trigger=home.safe_text(str(trigger)) if trigger else None,
        last_step=short["last_step"],
        error=await _async_shown_error(home, trace, error) if error else None,
        context_id=context.id,
        parent_id=context.parent_id,
        user_id=context.user_id,
    )


async def _async_shown_error(home: Home, trace: StoredTrace, error: str) -> str:
    """What is masked anywhere in a run is masked in its error too."""
    if _is_sensitive(home, full := trace.as_extended_dict()):
        return HIDDEN
    return home.scope.mask(await async_sized(lambda: home.redact.for_run([full]).text(error), full))


def _error(trace: StoredTrace) -> str | None:
    """A delay or a repeat that cannot be worked out aborts the run, and only its step says why."""
    short = trace.as_short_dict()
    if "error" in short or short["script_execution"] != "aborted":
        return short.get("error")
    steps = (each for visits in trace.as_extended_dict()["trace"].values() for each in visits)
    last = max(reversed(list(steps)), key=lambda each: _time(each["timestamp"]), default=None)
    # A condition, a wait or a stop has a result, and ends the run on purpose.
    if last and not last.get("result") and last["path"].rpartition("/")[0].endswith(_SEQUENCES):
        return cast("str | None", last.get("error"))
    return None


def _outcome(short: Mapping[str, Any], *, has_failed: bool) -> Outcome:
    if short["state"] != "stopped":
        # Only a trace that was restored from disk has its times as text.
        restored = isinstance(short["timestamp"]["start"], str)
        return Outcome.INTERRUPTED if restored else Outcome.RUNNING
    if has_failed:
        return Outcome.ERROR
    return _OUTCOMES.get(short["script_execution"], Outcome.CANCELLED)


def _time(value: datetime | str) -> datetime:
    return value if isinstance(value, datetime) else dt_util.as_utc(datetime.fromisoformat(value))


async def async_trace(home: Home, run: Run) -> Trace:
    """Return the steps of a run."""
    store = await async_trace_store(home.hass)
    traces = store.traces(run.key)
    if (trace := next((each for each in traces if each.run_id == run.run_id), None)) is None:
        raise NotFoundError("That run has just been pushed out by a newer one.")
    full = trace.as_extended_dict()
    elements = [element for elements in full["trace"].values() for element in elements]
    # A script gets its values from its caller, and gives it a response: both share one context.
    related = [
        each.as_extended_dict()
        async for key in paced(store.all_keys())
        for each in store.traces(key)
        if each.context.id == run.context_id
    ]
    withheld = any(_is_sensitive(home, each) for each in related)

    def redacted() -> tuple[Any, list[dict[str, Any]]]:
        redact = home.redact.for_run(related)
        return redact.data(full["config"] or {}), [_redacted(redact, each) for each in elements]

    config, safe = await asyncio.to_thread(redacted)
    steps = [
        _step(element, home.scope.without_hidden(_without_values(values) if withheld else values))
        async for element, values in paced(zip(elements, safe, strict=True))
    ]
    steps.sort(key=lambda step: step.at)
    return Trace(run=run, steps=steps, config=home.scope.without_hidden(config), withheld=withheld)


def _redacted(redact: Redactor, element: Mapping[str, Any]) -> dict[str, Any]:
    names = ("result", "changed_variables", "error", "template_errors")
    return {name: redact.data(element[name]) for name in names if name in element}


def _without_values(values: dict[str, Any]) -> dict[str, Any]:
    """Keep what says which way the run went, and nothing that a state could have been put in."""
    result = values.get("result", {})
    kept = {name: result[name] for name in ("result", "choice", "enabled") if name in result}
    return {"result": kept} | ({"error": HIDDEN} if "error" in values else {})


def _step(element: Mapping[str, Any], values: Mapping[str, Any]) -> Step:
    return Step(
        path=element["path"],
        at=_time(element["timestamp"]),
        result=values.get("result", {}),
        variables=values.get("changed_variables", {}),
        error=values.get("error"),
        template_errors=values.get("template_errors", []),
        child_run_id=element.get("child_id", {}).get("run_id"),
    )


def _is_sensitive(home: Home, full: Mapping[str, Any]) -> bool:
    """Whether the run names a hidden entity or a password, or was set off by one.

    Their states can then be in any variable or result, in any form, so masking cannot find them.
    """
    first: Mapping[str, Any] = next(
        (elements[0] for elements in full["trace"].values() if elements), {}
    )
    trigger = first.get("changed_variables", {}).get("trigger")
    fired_by = trigger.get("entity_id") if isinstance(trigger, Mapping) else None
    text = json.dumps([full["config"], fired_by], default=str, skipkeys=True)
    # Device triggers and conditions name an entity by its id in the registry.
    entries = map(er.async_get(home.hass).async_get, _REGISTRY_ID.findall(text))
    text += "".join(f" {entry.entity_id}" for entry in entries if entry)
    return home.scope.mask(text) != text or any(
        home.redact.holds_credential(entity_id) and home.hass.states.get(entity_id)
        for entity_id in _TEXT_ENTITY.findall(text)
    )
