"""A run that finished can still have come to nothing: a dead target, or someone undoing it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from homeassistant.const import STATE_UNAVAILABLE, Platform
from homeassistant.core import State, valid_entity_id

from ...automation.steps import Section, entity_ids_in, steps_in
from ...base.answers.text import plain
from ...base.coverage import Coverage, Why
from ...base.tree import KeyPath, as_mapping
from ...base.wording import length, listing, moment
from ...home.entities import entity_info
from ...home.history.states import History, async_histories
from ...home.traces import Trace
from ...privacy.view import Home
from ..references.index import async_reference_index
from ..validate.targets import async_resolved_target
from . import outage as outages
from .causes import async_chain
from .model import A_WHILE, Cause, Explanation, until_now
from .trace_steps import paths_of

# Later than this, setting an entity back is a decision of its own and no fight.
_SOON = timedelta(seconds=30)
_MOST_TARGETS = 30
_SWITCHED = frozenset({*Platform, "automation", "input_boolean", "script"})


@dataclass(frozen=True, slots=True)
class Call:
    """An action that a run called."""

    at: datetime
    action: str
    target: Mapping[str, Any]
    paths: Sequence[KeyPath]

    @property
    def entity_ids(self) -> tuple[str, ...]:
        """The entities that its target names."""
        return tuple(filter(valid_entity_id, entity_ids_in(self.target.get("entity_id"))))

    def commands(self, entity_id: str) -> bool:
        """Tell whether it needs the entity to be there. Reloading a dead one, say, does not."""
        domain = entity_id.partition(".")[0]
        return self.action.startswith((f"{domain}.", "homeassistant.turn_", "homeassistant.toggle"))

    def passes_over(self, entity_id: str) -> bool:
        """Tell whether it switches one kind of entity and is aimed at another: no error follows."""
        domain, _, verb = self.action.partition(".")
        is_switching = verb in ("turn_on", "turn_off", "toggle") and domain in _SWITCHED
        return is_switching and not entity_id.startswith((f"{domain}.", "group."))

    def __str__(self) -> str:
        targets = listing(self.entity_ids, "and")
        return f"{self.action} on {targets}" if targets else self.action


def calls_in(trace: Trace) -> list[Call]:
    """Return the actions that a run called, with the entities that they named."""
    return [
        Call(
            step.at,
            f"{params.get('domain')}.{params.get('service')}",
            as_mapping(params.get("target")) or _target_in(as_mapping(params.get("service_data"))),
            paths_of(trace, step),
        )
        for step in trace.steps
        if (params := as_mapping(step.result.get("params")))
    ]


def _target_in(data: Mapping[str, Any]) -> Mapping[str, Any]:
    """The older syntax names entities among the data."""
    return {"entity_id": data["entity_id"]} if "entity_id" in data else {}


async def async_effect(home: Home, trace: Trace) -> Explanation:
    """Return that a run finished, or why it had no lasting effect if history shows a reason."""
    run, calls = trace.run, calls_in(trace)
    first_calls = {
        each: call for call in reversed(calls) for each in call.entity_ids if call.commands(each)
    }
    window = until_now(run.started, (run.finished or run.started) + _SOON)
    targets = list(first_calls)[:_MOST_TARGETS]
    histories = await async_histories(home, targets, window, contexts=True)
    ran = f"ran at {moment(run.started)} and finished"
    for call in calls:
        if other := next(filter(call.passes_over, call.entity_ids), None):
            return Explanation(
                Cause.TARGET_UNAVAILABLE,
                f"{ran}, but {call.action} does nothing to {other}, which is of another domain",
                next_step=f"Call homeassistant.{call.action.partition('.')[2]}, which takes any.",
                culprits=call.paths,
            )
    for entity_id, history in histories.items():
        call = first_calls[entity_id]
        state = history.state_at(call.at)
        if history.covers(call.at) and (state is None or state.state == STATE_UNAVAILABLE):
            fault = "was unavailable" if state else "did not exist"
            remedy = f'diagnose_entity(entity_id="{entity_id}") says why.'
            if state and (outage := await _async_outage(home, entity_id)):
                fault, remedy = f"{fault}, and is now: {outage.why}", outage.next_step
            return Explanation(
                Cause.TARGET_UNAVAILABLE,
                f"{ran}, but {call.action} could not reach {entity_id}, which {fault}",
                next_step=remedy if state else "Correct the target.",
                culprits=() if state else call.paths,
            )
    for history in histories.values():
        # A script is on only while it runs: whoever runs it next takes nothing back.
        is_script = history.entity_id.startswith("script.")
        if is_script or (reversal := _reversal(history, run.context_id)) is None:
            continue
        set_by_run, set_back = reversal
        chain = await async_chain(home, set_back)
        if rival := chain.first("automation") or chain.first("script"):
            later = length(set_back.last_updated - set_by_run.last_updated)
            return Explanation(
                Cause.UNDONE,
                f"{ran}, but {rival.name} set {history.entity_id} from {set_by_run.state} back to"
                f" {set_back.state} {later} later",
                next_step=f"If that is not meant, give {rival.name} a condition that rules it out.",
            )
    for call in calls[:_MOST_TARGETS]:
        if await _async_reaches_nothing(home, call):
            target = listing((f"{key} {plain(ids)}" for key, ids in call.target.items()), "and")
            return Explanation(
                Cause.TARGET_UNAVAILABLE,
                f"{ran}, but {call.action} finds no entity of its kind in {target}",
                next_step="Correct the target, or assign the entities to it.",
                culprits=call.paths,
            )
    end = run.finished or run.started
    later = f" at {moment(end)}" if end - run.started > A_WHILE else ""
    # That it ran is certain. A target that was just not read may have been dead, or been set back.
    unread = Coverage.of(each.coverage for each in histories.values())
    unread = Coverage(tuple(gap for gap in unread.gaps if gap.why is Why.CAPPED))
    return Explanation(Cause.RAN, f"{ran}{later}", coverage=unread)


async def _async_outage(home: Home, entity_id: str) -> outages.Explanation | None:
    entity = entity_info(home, entity_id)
    if entity is None or not home.hass.states.is_state(entity_id, STATE_UNAVAILABLE):
        return None
    return await outages.async_why_no_value(await async_reference_index(home), entity)


async def _async_reaches_nothing(home: Home, call: Call) -> bool:
    """Tell whether an area, floor, label or device holds nothing for an action, as of now."""
    # An integration's own action may work on a device itself, and a limited scope may not see all.
    is_for_entities = call.action.partition(".")[0] in _SWITCHED
    if call.entity_ids or not (call.target and is_for_entities and home.scope.is_everything):
        return False
    [step] = steps_in(Section.ACTION, {"action": call.action, "target": call.target})
    target = await async_resolved_target(home, step)
    return target is not None and target.problem is not None


def _reversal(history: History, context_id: str) -> tuple[State, State] | None:
    """Return a change that the run made, and another's that took it back soon after."""
    states = map(history.state, range(len(history)))
    changes = [(a, b) for a, b in pairwise(states) if a and b and a.state != b.state]
    for (before, ours), (_, theirs) in pairwise(changes):
        is_back = theirs.state == before.state and theirs.last_updated - ours.last_updated <= _SOON
        if is_back and ours.context.id == context_id != theirs.context.id:
            return ours, theirs
    return None
