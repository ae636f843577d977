"""Measures from inside Home Assistant. The benchmark installs this as a custom integration."""

import asyncio
import cProfile
import gc
import io
import itertools
import pstats
import sys
import time
import tracemalloc
from typing import Any

from aiohttp import web
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import llm, recorder
from homeassistant.helpers.http import HomeAssistantView
from homeassistant.helpers.typing import ConfigType

_BEAT_SECONDS = 0.002
_CHANGES_PER_SECOND = 8  # three sensors at 1 Hz, and 300 at one a minute
_SECONDS_BETWEEN_EDITS = 2


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Register the probe's routes."""
    hass.http.register_view(_AgentView(hass))
    hass.http.register_view(_ProbeView(_Probe(hass)))
    return True


class _StallWatch:
    """Finds the longest delay of a heartbeat, and the longest garbage collection within those."""

    def __init__(self) -> None:
        self._stall = self._collection = 0.0
        self._due = self._collecting_since = time.perf_counter()
        gc.callbacks.append(self._on_collection)
        self._beat()

    def _on_collection(self, phase: str, _info: dict[str, int]) -> None:
        now = time.perf_counter()
        if phase == "stop":
            self._collection = max(self._collection, now - self._collecting_since)
        self._collecting_since = now

    def _beat(self) -> None:
        now = time.perf_counter()
        self._stall = max(self._stall, now - self._due)
        self._due = now + _BEAT_SECONDS
        self._timer = asyncio.get_running_loop().call_later(_BEAT_SECONDS, self._beat)

    def stop(self) -> dict[str, float]:
        self._timer.cancel()
        # A beat that is overdue right now must count too.
        self._beat()
        self._timer.cancel()
        gc.callbacks.remove(self._on_collection)
        return {"stall_ms": self._stall * 1000, "gc_ms": self._collection * 1000}


class _Probe:
    """Each public method is a command."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass

    def watch(self) -> None:
        self._watch = _StallWatch()

    def stalls(self) -> dict[str, float]:
        return self._watch.stop()

    def collect(self) -> int:
        return gc.collect()

    def backlog(self) -> int:
        return recorder.get_instance(self._hass).backlog

    def full_collections(self) -> int:
        return int(gc.get_stats()[-1]["collections"])

    def objects(self) -> int:
        return len(gc.get_objects())

    def trace_memory(self) -> None:
        tracemalloc.start()

    def traced_mb(self) -> float:
        gc.collect()
        held, _peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return held / 1024 / 1024

    def peak_mb(self) -> float:
        _held, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak / 1024 / 1024

    def allocated_blocks(self) -> int:
        gc.collect()
        return sys.getallocatedblocks()

    def cpu_seconds(self) -> float:
        return time.process_time()

    def profile(self) -> None:
        self._profile = cProfile.Profile()
        self._profile.enable()

    def profile_report(self) -> str:
        self._profile.disable()
        report = io.StringIO()
        stats = pstats.Stats(self._profile, stream=report)
        stats.sort_stats("cumulative").print_stats("ha_mcp_readonly", 45)
        stats.strip_dirs().sort_stats("tottime").print_stats(20)
        return report.getvalue()

    def get_busy(self) -> None:
        self._hass.async_create_background_task(self._churn(), "busy home")

    async def _churn(self) -> None:
        states, registry = self._hass.states, er.async_get(self._hass)
        meters = [
            state
            for state in states.async_all("sensor")
            if state.entity_id.endswith("_power") and state.state != "unavailable"
        ]
        began = time.monotonic()
        for count, meter in enumerate(itertools.cycle(meters)):
            watts = str(count % 997)
            states.async_set(meter.entity_id, watts, meter.attributes, state_info=meter.state_info)
            if count % (_CHANGES_PER_SECOND * _SECONDS_BETWEEN_EDITS) == 0:
                registry.async_update_entity(meters[-1].entity_id, name=f"Meter {count}")
            await asyncio.sleep(began + count / _CHANGES_PER_SECOND - time.monotonic())


class _ProbeView(HomeAssistantView):
    url = "/api/bench_probe/{command}"
    name = "api:bench_probe"

    def __init__(self, probe: Any) -> None:
        self._probe = probe

    async def post(self, request: web.Request, command: str) -> web.Response:
        return self.json(getattr(self._probe, command)())


class _AgentView(HomeAssistantView):
    """Calls a tool as a conversation agent does, which keeps its tools between calls."""

    url = "/api/bench_agent/{tool}"
    name = "api:bench_agent"

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._api: llm.APIInstance | None = None

    async def post(self, request: web.Request, tool: str) -> web.Response:
        if self._api is None:
            speaker = llm.LLMContext(
                "bench_probe", self.context(request), "en", "conversation", None
            )
            self._api = await llm.async_get_api(self._hass, "ha_mcp_readonly", speaker)
        result = await self._api.async_call_tool(llm.ToolInput(tool, await request.json()))
        return self.json(result.data, 400 if result.error else 200)
