"""What became of a run that Home Assistant traced."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from homeassistant.const import STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.helpers import config_validation as cv
from homeassistant.util import dt as dt_util

from ...automation.replay.past import is_masked
from ...automation.steps import Section, top_steps
from ...base.times import in_local_time
from ...base.tree import as_mapping
from ...base.wording import length, listing, moment, quoted
from ...home.history.uptime import Ending, async_uptime
from ...home.traces import Outcome, Run, Step, Trace, async_runs, async_trace
from ...privacy.view import Home
from .causes import async_caller
from .error_hints import hint_for, inputs_without_value
from .model import A_WHILE, SAME_RUN, Cause, Explanation, sentence, until_now
from .run_effects import async_effect, calls_in
from .trace_steps import paths_of, written_step
from .traced_conditions import async_refusal, has_failed
from .traced_waits import async_with_unmet_wait, ends_in_broken_wait, ran_out, step_name, waiting

_OWN_CONDITION = re.compile(r"condition/\d+")
_BRANCH_CONDITION = re.compile(r".*/(?:choose/(\d+)/conditions|if/condition)/\d+")
_WHILE = re.compile(r"(.*/repeat)/while/\d+")
_STEP = re.compile(r"(?:action|.*\b(?:sequence|then|else|default))/\d+")
_MOST_BRANCHES = 4
_MOST_CALLED = 3
_HOVERING_RUNS = 3
_HOVERING_WITHIN = timedelta(minutes=30)
_ACTING = (
    cv.SCRIPT_ACTION_ACTIVATE_SCENE,
    cv.SCRIPT_ACTION_CALL_SERVICE,
    cv.SCRIPT_ACTION_DEVICE_AUTOMATION,
    cv.SCRIPT_ACTION_FIRE_EVENT,
    cv.SCRIPT_ACTION_SET_CONVERSATION_RESPONSE,
)


async def async_explain_run(home: Home, run: Run, runs: Sequence[Run]) -> Explanation:
    """Explain one run. `runs` are all of its automation's or script's, newest first."""
    trace = await async_trace(home, run)
    explanation = await _async_outcome(home, trace, runs)
    if calls := calls_in(trace):
        explanation = explanation.adding(
            f"It called {listing(dict.fromkeys(map(str, calls)), 'and')}."
        )
    if lapsed := next(filter(ran_out, trace.steps[:-1]), None):
        went_on = (
            f"it timed out {waiting(trace, lapsed)} and went on, as continue_on_timeout allows"
        )
        if explanation.cause is Cause.RAN:
            explanation = replace(explanation, verdict=f"{explanation.verdict}; {went_on}")
        else:
            explanation = explanation.adding(sentence(went_on))
    if run.trigger:
        explanation = _with_repeats(trace, runs, _with_trigger(trace, explanation))
    elif run.key.startswith("automation."):
        caller = await async_caller(home, run.entity_id or run.key, run.context_id, run.started)
        explanation = explanation.adding(caller.as_start())
    return explanation.adding(
        f'get_traces(item="{run.entity_id}", run_id="{run.run_id}") shows every step.'
    )


def _fired(trace: Trace) -> Mapping[str, Any]:
    return as_mapping(trace.steps[0].variables.get("trigger")) if trace.steps else {}


def _with_repeats(trace: Trace, runs: Sequence[Run], explanation: Explanation) -> Explanation:
    """Say so if a run doubles the one before, or a value hovers about the trigger's limit."""
    run, fired = trace.run, _fired(trace)
    earlier = [
        each
        for each in runs
        if each.trigger and each.outcome is Outcome.FINISHED and each.run_id != run.run_id
        if run.started - _HOVERING_WITHIN <= each.started <= run.started
    ]
    if explanation.cause is not Cause.RAN or explanation.next_step or not earlier:
        return explanation
    alike = [run, *(each for each in earlier if each.trigger == run.trigger)]
    is_bare_limit = fired.get("platform") == "numeric_state" and not fired.get("for")
    # Triggers for the start and the end of something have one description, and fire by turns.
    namesakes = sum(
        step.type == fired.get("platform") and fired.get("entity_id") in step.entity_ids
        for step in top_steps(trace.config, Section.TRIGGER)
    )
    if is_bare_limit and len(alike) >= _HOVERING_RUNS * max(namesakes, 1):
        how = (
            f"that makes {len(alike)} runs in {length(run.started - alike[-1].started)}, as"
            f" {fired.get('entity_id')} keeps crossing the limit and the trigger has no `for`"
        )
        remedy = "Add `for` to the trigger, or use a threshold helper with hysteresis."
    elif run.started - earlier[0].started < SAME_RUN:
        is_same = earlier[0].trigger == run.trigger and namesakes <= 1
        other = "the same trigger" if is_same else earlier[0].trigger
        how = f"it had just run, set off by {other}"
        remedy = "If once is enough, end it with a short delay in mode single."
    else:
        return explanation
    return replace(explanation, verdict=f"{explanation.verdict}; {how}", next_step=remedy)


def _with_trigger(trace: Trace, explanation: Explanation) -> Explanation:
    """Add the trigger to the evidence, and to the verdict if it is one that takes people aback."""
    fired = _fired(trace)
    old, new = (as_mapping(fired.get(key)).get("state") for key in ("from_state", "to_state"))
    change = ""
    if new is not None and old != new:
        change = f", from {in_local_time(str(old or 'nothing'))} to {in_local_time(str(new))}"
    explanation = explanation.adding(f"Trigger: {trace.run.trigger}{change}.")
    if explanation.cause is not Cause.RAN or new is None:
        return explanation
    # For a button or an event, the first use is a change from unknown too.
    is_reading = old == STATE_UNKNOWN and fired.get("platform") == "numeric_state"
    if old == STATE_UNAVAILABLE != new or is_reading:
        how, remedy = f"coming back from {old}", "a condition on trigger.from_state.state"
    elif (
        old == new
        and not is_masked(new)
        and fired.get("platform") == "state"
        and not fired.get("attribute")
    ):
        how, remedy = "changing only an attribute", "`to: null` to the trigger"
    else:
        return explanation
    return replace(
        explanation,
        verdict=f"{explanation.verdict}, set off by {fired.get('entity_id')} {how}",
        next_step=f"If that should not count, add {remedy}.",
    )


async def _async_outcome(home: Home, trace: Trace, runs: Sequence[Run]) -> Explanation:
    run = trace.run
    match run.outcome:
        case Outcome.CONDITION_FAILED:
            explanation = _with_survivor(trace, runs, await _async_refused(home, trace))
        case Outcome.FINISHED if not ends_in_broken_wait(trace):
            explanation = await _async_finished(home, trace)
        case Outcome.ABORTED:
            explanation = await _async_aborted(home, trace)
        case Outcome.ERROR:
            explanation = await _async_failed(home, trace)
            if called := await _async_called(home, trace, trace.steps[-1:]):
                verdict = f"failed at {moment(run.started)} because {called.verdict}"
                explanation = replace(called, cause=Cause.ACTION_FAILED, verdict=verdict)
        case Outcome.RUNNING:
            explanation = await _async_running(home, trace)
        case Outcome.ALREADY_RUNNING | Outcome.TOO_MANY_RUNS:
            explanation = await _async_skipped(home, trace, runs)
        case _:
            explanation = await _async_cut_off(home, trace, runs)
    return explanation


async def _async_running(home: Home, trace: Trace) -> Explanation:
    verdict = f"started at {moment(trace.run.started)} and is still {waiting(trace)}"
    return await async_with_unmet_wait(home, trace, Explanation(Cause.WAITING, verdict))


def _last_failed(trace: Trace, paths: re.Pattern[str]) -> Step | None:
    failed = (step for step in reversed(trace.steps) if has_failed(step))
    return next((step for step in failed if paths.fullmatch(step.path)), None)


async def _async_refused(home: Home, trace: Trace) -> Explanation:
    step = _last_failed(trace, _OWN_CONDITION)
    refusal = await async_refusal(home, trace, step) if step else "was not met"
    return Explanation(
        Cause.CONDITION,
        f"did not run at {moment(trace.run.started)}: its condition {refusal}",
        next_step=f"If it should have run, change {step.path if step else 'the condition'}.",
        culprits=paths_of(trace, step),
    )


def _with_survivor(trace: Trace, runs: Sequence[Run], refused: Explanation) -> Explanation:
    """People expect every trigger to end the earlier run in restart mode."""
    at = trace.run.started
    going = (each for each in runs if each.started < at < (each.finished or dt_util.utcnow()))
    if trace.config.get("mode") != "restart" or (earlier := next(going, None)) is None:
        return refused
    why = "restart mode ends a run only when the conditions pass"
    return replace(
        refused,
        verdict=f"{refused.verdict}; the run of {moment(earlier.started)} went on, as {why}",
    )


async def _async_finished(home: Home, trace: Trace) -> Explanation:
    ran = f"ran at {moment(trace.run.started)}"
    skips = await _async_skips(home, trace)
    if ignored := next(
        (step for step in reversed(trace.steps) if step.error and _acts(trace, step)), None
    ):
        verdict = f"{ran} and went on after {step_name(trace, ignored)} failed: {ignored.error}"
        return Explanation(
            Cause.ACTION_FAILED,
            verdict,
            next_step=f"Correct {ignored.path}.",
            culprits=paths_of(trace, ignored),
        )
    if skips and not any(_acts(trace, step) for step in trace.steps):
        return Explanation(
            Cause.DID_NOTHING,
            f"{ran} but did nothing: {skips[0]}",
            [sentence(skip) for skip in skips[1:]],
            "If it should have acted, change that part.",
            culprits=paths_of(trace, *(each for each in trace.steps if _is_refusal(each))),
        )
    if called := await _async_called(home, trace, trace.steps):
        # A script that finished has a "but" of its own.
        link = "and" if called.cause in (Cause.UNDONE, Cause.TARGET_UNAVAILABLE) else "but"
        called = replace(called, verdict=f"{ran}, {link} {called.verdict}")
    explanation = called or await async_effect(home, trace)
    if explanation.cause is Cause.RAN and (inner := _outlived_condition(trace)):
        went_on = (
            f"it went on after the condition at {inner.path}, which ends only its own sequence"
        )
        explanation = replace(explanation, verdict=f"{explanation.verdict}; {went_on}")
    return explanation.adding(*map(sentence, skips))


def _outlived_condition(trace: Trace) -> Step | None:
    """Return a condition among the actions that failed, if the run acted after it."""
    acted = [at for at, step in enumerate(trace.steps) if _acts(trace, step)]
    earlier = trace.steps[: acted[-1]] if acted else ()
    failed = (step for step in earlier if step.result.get("result") is False)
    return next((step for step in failed if _STEP.fullmatch(step.path)), None)


def _is_refusal(step: Step) -> bool:
    is_test = any(each.fullmatch(step.path) for each in (_BRANCH_CONDITION, _WHILE, _STEP))
    return is_test and has_failed(step)


def _acts(trace: Trace, step: Step) -> bool:
    """Tell a step that does something from one that only steers."""
    if not _STEP.fullmatch(step.path) or step.result.get("enabled") is False:
        return False
    written = written_step(trace, step)
    # A script that hands a response back has done its job.
    return written is None or written.type in _ACTING or "response_variable" in written.config


async def _async_called(home: Home, trace: Trace, steps: Sequence[Step]) -> Explanation | None:
    """Explain a script that these steps called and that came to nothing: its caller cannot tell."""
    children = {step.child_run_id for step in steps} - {None}
    runs = await async_runs(home, context_id=trace.run.context_id) if children else []
    for run in [each for each in reversed(runs) if each.run_id in children][:_MOST_CALLED]:
        siblings = await async_runs(home, run.entity_id)
        inner = await _async_outcome(home, await async_trace(home, run), siblings)
        if inner.cause not in (Cause.RAN, Cause.WAITING):
            verdict = f"{run.entity_id}, which it called, {inner.verdict}"
            remedy = inner.next_step and f"In {run.entity_id}: {inner.next_step}"
            called = inner.called or run.entity_id
            return replace(inner, verdict=verdict, next_step=remedy, called=called)
    return None


async def _async_skips(home: Home, trace: Trace) -> list[str]:
    """Say why branches were not taken, and which steps were passed over."""
    skips: list[str] = []
    steps = {step.path: step for step in trace.steps}
    for step in steps.values():
        if len(skips) == _MOST_BRANCHES:
            return [*skips, "more was passed over"]
        if (branch := _BRANCH_CONDITION.fullmatch(step.path)) and has_failed(step):
            name = f"option {int(branch[1]) + 1} of its choose" if branch[1] else "its if"
            skips.append(f"{name} {await async_refusal(home, trace, step)}")
        elif loop := _WHILE.fullmatch(step.path):
            if has_failed(step) and f"{loop[1]}/sequence/0" not in steps:
                refusal = await async_refusal(home, trace, step)
                skips.append(f"its repeat made no round, as it {refusal}")
        elif _STEP.fullmatch(step.path):
            if step.result.get("result") is False:
                skips.append(
                    f"the condition at {step.path} {await async_refusal(home, trace, step)}"
                )
            elif step.result.get("enabled") is False:
                skips.append(f"the step {step.path} is disabled")
            elif "stop" in step.result:
                skips.append(f"it reached the stop at {step.path} ({step.result['stop']})")
    return skips


async def _async_aborted(home: Home, trace: Trace) -> Explanation:
    began = f"started at {moment(trace.run.started)} and"
    last = trace.steps[-1]
    if last.result.get("timeout") or "wait" in last.result:
        verdict = f"{began} timed out {waiting(trace, last)}"
        remedy = "Lengthen the timeout, or set continue_on_timeout: true."
        timed_out = Explanation(Cause.STOPPED, verdict, next_step=remedy)
        return await async_with_unmet_wait(home, trace, timed_out)
    if "stop" in last.result:
        verdict = f"{began} was ended by its own stop step at {last.path}: {last.result['stop']}"
        return Explanation(Cause.STOPPED, verdict)
    if step := _last_failed(trace, _STEP):
        refusal = await async_refusal(home, trace, step)
        verdict = f"{began} stopped at {step.path}: the condition there {refusal}"
        return Explanation(
            Cause.CONDITION,
            verdict,
            next_step="If it should go on, change it.",
            culprits=paths_of(trace, step),
        )
    return Explanation(Cause.STOPPED, f"{began} stopped at {last.path}")


async def _async_failed(home: Home, trace: Trace) -> Explanation:
    run = trace.run
    if trace.steps and (last := trace.steps[-1]).result.get("timeout"):
        verdict = f"started at {moment(run.started)} and timed out {waiting(trace, last)}"
        timed_out = Explanation(Cause.STOPPED, verdict, next_step="Lengthen the timeout.")
        return await async_with_unmet_wait(home, trace, timed_out)
    step = next((step for step in reversed(trace.steps) if step.error), None)
    where = f"in {step_name(trace, step)}" if step else "before its first action"
    # An undefined variable renders as nothing, and only the action then complains.
    errors = [run.error or "no message", *(step.template_errors if step else ())]
    told = "; ".join(map(quoted, errors[:3]))
    if lacking := inputs_without_value(home, errors[0]):
        told += f". Without a value now: {listing(lacking, 'and')}"
    told += f". {hint}" if (hint := hint_for(told)) else ""
    return Explanation(
        Cause.ACTION_FAILED,
        f"failed at {moment(run.started)} {where}: {told}",
        next_step="Correct that step; if it is right, look at its target with diagnose_entity."
        if step
        else "Try its variables and conditions with render_template.",
        culprits=paths_of(trace, step),
    )


async def _async_skipped(home: Home, trace: Trace, runs: Sequence[Run]) -> Explanation:
    at = trace.run.started
    is_single = trace.run.outcome is Outcome.ALREADY_RUNNING
    rule = "its mode is single" if is_single else f"its max is {trace.config.get('max', 10)} runs"
    verdict = f"did not run at {moment(at)}: it was already running, and {rule}"
    busy = [
        run for run in runs if run.started <= at and (run.finished is None or run.finished > at)
    ]
    evidence = []
    if earlier := next((run for run in reversed(busy) if run.run_id != trace.run.run_id), None):
        evidence = [f"The run in the way began at {moment(earlier.started)}."]
        if earlier.outcome is Outcome.RUNNING:
            evidence.append(f"It is still {waiting(await async_trace(home, earlier))}.")
    remedy = "Set mode: restart or queued, or shorten its waits." if is_single else "Raise max."
    return Explanation(Cause.ALREADY_RUNNING, verdict, evidence, remedy, culprits=[("mode",)])


async def _async_cut_off(home: Home, trace: Trace, runs: Sequence[Run]) -> Explanation:
    run = trace.run
    began = f"started at {moment(run.started)} and"
    if run.outcome is Outcome.RECURSION:
        verdict = f"did not run at {moment(run.started)}: it called itself, which its mode forbids"
        return Explanation(Cause.ALREADY_RUNNING, verdict, next_step="Use a repeat step instead.")
    if run.outcome is Outcome.INTERRUPTED or run.finished is None:
        return Explanation(Cause.STOPPED, f"{began} was cut off by a restart of Home Assistant")
    is_overtaken = trace.config.get("mode") == "restart" and any(
        run.started < other.started <= run.finished for other in runs
    )
    by, remedy = "a newer run, as its mode is restart", None
    if not is_overtaken:
        spans = await async_uptime(home, until_now(run.started, run.finished + A_WHILE))
        is_stop = any(span.ending is Ending.SHUTDOWN for span in spans)
        by = "Home Assistant stopping" if is_stop else "being switched off, reloaded or shut down"
        remedy = "Its later steps never ran. A timer helper with `restore` outlasts a restart."
    verdict = f"{began} was cancelled at {moment(run.finished)}, while {waiting(trace)}, by {by}"
    return Explanation(Cause.STOPPED, verdict, next_step=remedy)
