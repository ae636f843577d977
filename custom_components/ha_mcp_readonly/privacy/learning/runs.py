"""What runs have handled, for masking what they wrote: messages, log lines and text helpers."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from homeassistant.const import EVENT_CALL_SERVICE
from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback

from ...base.pacing import paced
from ...ha.capability import CapabilityError
from ...ha.traces import StoredTrace, async_trace_store
from ..mask import MASK
from ..redactor import Redactor
from ..structure import strings_in

#: A message outlives its run's trace, so this many values are kept.
_MOST_KEPT = 2_000
#: These write messages, in which all that a run handled is masked.
MESSAGE_WRITERS = ("logbook.log", "persistent_notification")
# What these write turns up in any answer.
_COPIERS = ("system_log.write", "text.set_value")
_SHORTEST_COPY = 4


class RunSecrets:
    """Reads each finished run once, and only those that call one of some actions."""

    def __init__(self, hass: HomeAssistant, writers: tuple[str, ...]) -> None:
        self._hass = hass
        self._writers = writers
        self._read: set[str] = set()
        self._writes: dict[str, tuple[Any, bool]] = {}
        self._masks: dict[str, str] = {}

    async def async_masks(self, redactor: Redactor) -> dict[str, str]:
        """Return each value that was masked in such a run, with its mask."""
        store = await async_trace_store(self._hass)
        # A script gets its values from its caller, with which it shares a context.
        by_context: defaultdict[str, list[StoredTrace]] = defaultdict(list)
        writing: dict[str, None] = {}
        stored: set[str] = set()
        async for key in paced(store.all_keys()):
            for trace in store.traces(key):
                stored.add(trace.run_id)
                by_context[trace.context.id].append(trace)
                if trace.run_id not in self._read and self._is_writer(trace):
                    writing[trace.context.id] = None
        for context_id in writing:
            run = [trace.as_extended_dict() for trace in by_context[context_id]]
            self._masks |= await asyncio.to_thread(self._masked, redactor, run)
            stored.difference_update(each["run_id"] for each in run if each["state"] != "stopped")
        self._read = stored
        self._masks = dict(list(self._masks.items())[-_MOST_KEPT:])
        return self._masks

    def _masked(self, redactor: Redactor, run: list[dict[str, Any]]) -> dict[str, str]:
        return redactor.masked_in_run(run)

    def _is_writer(self, trace: StoredTrace) -> bool:
        config = trace.as_extended_dict()["config"]
        known, writes = self._writes.get(trace.key, (None, False))
        if config is not known and config != known:
            writes = any(name in text for text in strings_in(config) for name in self._writers)
            self._writes[trace.key] = (config, writes)
        return writes


class CopiedSecrets(RunSecrets):
    """Keeps only the credentials that a run really wrote, as those are then masked everywhere."""

    def __init__(self, hass: HomeAssistant) -> None:
        super().__init__(hass, _COPIERS)
        self._calls, self._calls_read = 1, 0

    @property
    def is_stale(self) -> bool:
        """Whether something may have been written since the runs were last read."""
        return self._calls != self._calls_read

    @callback
    def listen(self) -> CALLBACK_TYPE:
        """Start noting when something is written."""
        return self._hass.bus.async_listen(EVENT_CALL_SERVICE, self._on_call, _is_copier)

    async def async_masks(self, redactor: Redactor) -> dict[str, str]:
        """Return each credential that a run wrote, with its mask."""
        calls = self._calls
        try:
            masks = await super().async_masks(redactor)
        except CapabilityError:
            # Traces that cannot be read teach as little as those that are no longer kept.
            masks = self._masks
        self._calls_read = calls
        return masks

    @callback
    def _on_call(self, _event: Event) -> None:
        self._calls += 1

    def _masked(self, redactor: Redactor, run: list[dict[str, Any]]) -> dict[str, str]:
        steps = (step for each in run for path in each["trace"].values() for step in path)
        calls = (step.get("result", {}).get("params", {}) for step in steps)
        written = "\n".join(
            text
            for call in calls
            if _is_copier(call)
            for text in strings_in(call.get("service_data"), with_keys=False)
        )
        masks = redactor.masked_in_run(run) if written else {}
        return {
            value: mask
            for value, mask in masks.items()
            if mask == MASK and len(value) >= _SHORTEST_COPY and value in written
        }


@callback
def _is_copier(call: Mapping[str, Any]) -> bool:
    return f"{call.get('domain')}.{call.get('service')}".endswith(_COPIERS)
