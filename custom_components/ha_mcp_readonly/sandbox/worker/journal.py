"""Writes down the runs, calls and changes of a simulation, and ends one that does not end."""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from itertools import count
from typing import Any

from homeassistant.core import Context, Event, EventStateChangedData, State, callback

from ...ha.engine import current_step
from ..scenario import LOOP_RUNS, MOST_CALLS, MOST_RUNS, Call, Change, Halt, Journal, Run
from .clock import CLOCK
from .render import brief

_LONGEST_TEXT = 500
_LONGEST_DATA = 2_000
_MOST_WARNINGS = 3
# An entity keeps the context of a call for a while, and lends it to changes of its own.
_EFFECT_SECONDS = 0.1

type _Trace = dict[str, Any]

calling: ContextVar[Call | None] = ContextVar("calling", default=None)
# Tasks and timers inherit this, so it marks all that follows from the steps.
after_steps: ContextVar[bool] = ContextVar("after_steps", default=False)


class HaltedError(KeyboardInterrupt):
    """A limit was reached. No other kind of exception gets out of a task and its event loop."""


class Scribe:
    """Keeps the journal."""

    def __init__(self, items: Mapping[str, str]) -> None:
        """`items` gives the entity id for each key of a trace."""
        self.journal = Journal()
        self.touched: dict[str, None] = {}
        self.events: dict[str, None] = {}
        self.open_calls: set[int] = set()
        self.recorded: str | None = None
        """The entity whose recorded change is being played."""
        self._items = items
        self.is_open = False
        """Changes count only once everything is loaded."""
        self._order = count()
        self._aims: dict[str, tuple[Call, str]] = {}
        self._created: set[str] = set()
        self._numbers: dict[str | None, int] = {}
        self._open: dict[str, tuple[Run, Callable[[], _Trace]]] = {}
        self._starts: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=LOOP_RUNS))

    def run_began(self, key: str, run_id: str, read: Callable[[], _Trace]) -> None:
        """Note the start of a run."""
        item = self._items.get(key, key)
        call = self._current_call() if item.startswith("script.") else None
        run = Run(
            order=next(self._order), at=CLOCK.time(), item=item, parent=call.run if call else None
        )
        run.is_of_steps = after_steps.get()
        self._numbers[run_id], self._open[run_id] = run.order, (run, read)
        self.journal.runs.append(run)
        if len(self.journal.runs) > MOST_RUNS:
            self.halt(Halt.FLOOD, item)

    def run_ended(self, run_id: str) -> None:
        """Note how a run ended."""
        if self.journal.halt or run_id not in self._open:
            return
        run, read = self._open.pop(run_id)
        run.ended, run.end_order = CLOCK.time(), next(self._order)
        _summarise(run, read())
        if run.result == "not_triggered":
            self.journal.runs.pop()

    def call(self, action: str, data: Mapping[str, Any]) -> Call:
        """Note a call, as part of the step that is executing."""
        run_id, path = current_step()
        run, outer = self._numbers.get(run_id), self._current_call()
        call = Call(
            order=next(self._order),
            at=CLOCK.time(),
            run=run,
            path=path,
            action=action,
            data=_shortened(data),
            within=outer.order if outer and outer.run == run else None,
        )
        self.journal.calls.append(call)
        if len(self.journal.calls) > MOST_CALLS:
            self.halt(Halt.FLOOD)
        return call

    def aim(self, call: Call, entity_ids: Iterable[str], context: Context) -> None:
        """Note that a call is about to act on entities, whose changes are then put down to it."""
        for entity_id in entity_ids:
            self.touched[entity_id], self._aims[entity_id] = None, (call, context.id)

    @callback
    def on_event(self, event: Event[Any]) -> None:
        """Note the type of an event."""
        self.events[str(event.event_type)] = None
        if event.event_type == "automation_triggered":
            self._watch_for_a_loop(event.data["entity_id"])

    @callback
    def on_change(self, event: Event[EventStateChangedData]) -> None:
        """Note a change of state."""
        if self.is_open and (entity_id := event.data.get("entity_id")):
            before, after = event.data.get("old_state"), event.data.get("new_state")
            self._change(entity_id, before, after, event.context)

    def is_created(self, entity_id: str) -> bool:
        """Say whether a run has made this entity, as `scene.create` does."""
        return entity_id in self._created

    def steps_bide_their_time(self) -> bool:
        """Say whether a run that the steps led to is in a delay, or in a wait that times out."""
        results = (
            visits[-1].get("result", {})
            for run, read in self._open.values()
            if run.is_of_steps
            for visits in read()["trace"].values()
        )
        return any(map(_is_counting_down, results))

    def halt(self, why: Halt, item: str | None = None) -> None:
        """End the simulation from within."""
        if not self.journal.halt:
            self.note_halt(why, item)
            raise HaltedError

    def note_halt(self, why: Halt, item: str | None = None) -> None:
        """Note why the simulation ends early, and in whose run."""
        last = self.journal.runs[-1].item if self.journal.runs else None
        self.journal.halt, self.journal.halted_in = why, item or last

    def close(self) -> Journal:
        """Finish the journal, with the runs that are still under way."""
        for run, read in self._open.values():
            _summarise(run, read() | {"script_execution": None})
        self._open.clear()
        self.journal.end = CLOCK.time()
        self.journal.touched, self.journal.events = list(self.touched), list(self.events)
        return self.journal

    def _current_call(self) -> Call | None:
        # A timer keeps the context of the call that started it, long after that call.
        call = calling.get()
        return call if call and call.order in self.open_calls else None

    def _watch_for_a_loop(self, item: str) -> None:
        starts = self._starts[item]
        starts.append(CLOCK.elapsed)
        if len(starts) == LOOP_RUNS and starts[-1] - starts[0] < 1:
            self.halt(Halt.LOOP, item)

    def _change(
        self, entity_id: str, before: State | None, after: State | None, context: Context
    ) -> None:
        # No action sets a sensor, and a week of one would fill the journal.
        if entity_id == self.recorded and entity_id.startswith(("sensor.", "binary_sensor.")):
            return
        self.touched[entity_id] = None
        if before is None and entity_id.startswith(("scene.", "group.")):
            self._created.add(entity_id)
        old, new = (state.state if state else None for state in (before, after))
        if old != new and not entity_id.startswith("script."):
            call, context_id = self._aims.get(entity_id, (None, None))
            is_its = call and context_id == context.id and CLOCK.time() - call.at < _EFFECT_SECONDS
            self.journal.changes.append(
                Change(
                    order=next(self._order),
                    at=CLOCK.time(),
                    entity_id=entity_id,
                    old=old,
                    new=new,
                    call=call.order if call and is_its else None,
                )
            )


def as_json(value: Any) -> Any:
    """Copy rendered data into JSON's types."""
    if isinstance(value, Mapping):
        return {str(key): as_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple | set):
        return [as_json(each) for each in value]
    return value if value is None or isinstance(value, int | float) else str(value)


def _shortened(data: Mapping[str, Any]) -> Mapping[str, Any]:
    if len(json.dumps(data)) <= _LONGEST_DATA:
        return data
    return {key[:50]: str(value)[:_LONGEST_TEXT] for key, value in list(data.items())[:10]}


def _summarise(run: Run, trace: _Trace) -> None:
    steps = sorted(
        (each for visits in trace["trace"].values() for each in visits),
        key=lambda step: step["timestamp"],
    )
    run.result = trace["script_execution"]
    run.paths = list(reversed(dict.fromkeys(step["path"] for step in reversed(steps))))
    if steps and steps[0]["path"].startswith("trigger"):
        run.cause = _cause(steps[0].get("changed_variables", {}).get("trigger"))
    failed = [step for step in steps if "error" in step]
    # A condition that cannot be worked out counts as false, and leaves its error in its own step.
    is_fatal = run.result in ("error", "failed_conditions", "aborted", None) and run.ended
    if error := trace.get("error") or (is_fatal and failed and failed[-1]["error"]):
        run.error, run.error_path = brief(error), failed[-1]["path"] if failed else None
    remarks = [(step["path"], text) for step in steps for text in step.get("template_errors", ())]
    remarks += [(step["path"], step["error"]) for step in failed]
    warnings = dict.fromkeys((path, brief(text)) for path, text in remarks)
    run.warnings = [each for each in warnings if each[1] not in (run.error or "")][:_MOST_WARNINGS]
    if run.result in ("failed_conditions", "aborted") and not run.error:
        _note_blocker(run, steps)


def _is_counting_down(result: Mapping[str, Any]) -> bool:
    wait = result.get("wait", {})
    is_over = wait.get("completed") or wait.get("trigger") or result.get("timeout")
    return result.get("done") is False or bool(wait.get("remaining") and not is_over)


def _note_blocker(run: Run, steps: list[_Trace]) -> None:
    refused = [step for step in steps if step.get("result", {}).get("result") is False]
    if not refused:
        return
    last = refused[-1]
    # Of alternatives that all failed, no single one is to blame.
    holders = [step["path"] for step in refused if last["path"].startswith(f"{step['path']}/")]
    run.blocker = holders[0] if holders else last["path"]
    if "state" in last["result"] and "/conditions/" not in last["path"].removeprefix(run.blocker):
        run.found = str(last["result"]["state"])[:_LONGEST_TEXT]


def _cause(trigger: Any) -> str | None:
    if not isinstance(trigger, Mapping):
        return None
    if isinstance(new := trigger.get("to_state"), State):
        held = f" for {trigger['for']}" if trigger.get("for") else ""
        return f"{new.entity_id} {new.state}{held}"
    return str(trigger.get("description") or "automation.trigger")[:_LONGEST_TEXT]
