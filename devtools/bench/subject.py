"""The home under measurement: how to start it, ask it and look inside it."""

import compileall
import shutil
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import psutil

from ..api import wait_for
from ..databases import empty_database
from ..home.files import write_manifest
from ..home.model import Recipe
from ..launch import RunningHome, start_home
from ..paths import DOMAIN
from .questions import CAMERA, SNAPSHOT, Question
from .results import Route, Scenario
from .wire import Request, rpc, send

_MB = 1024 * 1024
_SETTLE_SECONDS = 300


class Subject:
    """A running home with the probe in it."""

    def __init__(self, home: RunningHome) -> None:
        self.home = home
        self.set_up_ms = self.code_mb = 0.0

    async def settle(self) -> None:
        """Wait until the recorder has written the start's states, which takes a large home long."""

        async def is_written() -> bool:
            return not self.probe("backlog")

        await wait_for(is_written, "the recorder to catch up", _SETTLE_SECONDS)

    async def set_up(self) -> None:
        """Add the integration, with every tool switched on."""
        before, began = self.memory_mb(), time.perf_counter()
        await self.home.add_integration(DOMAIN)
        self.set_up_ms = (time.perf_counter() - began) * 1000
        await self.home.set_options(camera_snapshots=True, llm_api=True)
        await self.reload()
        self.code_mb = self.memory_mb() - before

    async def reload(self) -> None:
        """Drop every index, worker and request allowance, but leave the SDK ready."""
        await self.home.reload()
        self.tool_names()
        # What is dropped here is the benchmark's garbage, and no call should be charged with it.
        self.probe("collect")

    def tool_names(self) -> set[str]:
        """The tools on offer."""
        listed = send(self._request(f"/api/{DOMAIN}/mcp", rpc("tools/list")), 1).answer
        return {tool["name"] for tool in listed["result"]["tools"]}

    def requests(self, question: Question) -> dict[Route, Request]:
        """A question in each form that it can be put, the main one first."""
        tool, arguments, expect = question.tool, question.arguments, question.expect
        action = f"/api/services/{DOMAIN}/{{}}?return_response"
        if tool == SNAPSHOT:
            return {
                Route.ACTION: self._request(action.format(tool), arguments, expect),
                Route.REST: self._request(f"/api/{DOMAIN}/context/generate", arguments, expect),
            }
        call = rpc("tools/call", name=tool, arguments=arguments)
        run_tool = {"tool": tool, "arguments": arguments}
        requests = {
            Route.MCP: self._request(f"/api/{DOMAIN}/mcp", call, expect),
            Route.REST: self._request(f"/api/{DOMAIN}/tools/{tool}", arguments, expect),
            Route.ACTION: self._request(action.format("run_tool"), run_tool, expect),
        }
        # The LLM API carries no pictures.
        if tool != CAMERA:
            requests[Route.LLM] = self._request(f"/api/bench_agent/{tool}", arguments, expect)
        return requests

    def main_request(self, question: Question) -> Request:
        """The form of a question that is judged."""
        return next(iter(self.requests(question).values()))

    def floor(self) -> float:
        """The median time of Home Assistant's own simplest call."""
        return send(self._request("/api/states/sensor.kitchen_temperature")).median

    def probe(self, command: str) -> Any:
        """Run one of the probe's commands."""
        return send(self._request(f"/api/bench_probe/{command}", {}), 1).answer

    def memory_mb(self) -> float:
        """Home Assistant's resident memory, after a garbage collection."""
        self.probe("collect")
        return float(psutil.Process(self.home.process.pid).memory_info().rss / _MB)

    def worker_memory_mb(self) -> float:
        """The resident memory of Home Assistant's child processes."""
        children = psutil.Process(self.home.process.pid).children(recursive=True)
        return float(sum(child.memory_info().rss for child in children) / _MB)

    def _request(self, path: str, body: Any = None, expect: str = "") -> Request:
        return Request(self.home.process.port, path, self.home.token, body, expect)


def _prepare(config_dir: Path) -> None:
    probe = config_dir / "custom_components" / "bench_probe"
    shutil.copytree(Path(__file__).parent / "probe", probe)
    write_manifest(probe, "Benchmark probe", dependencies=["http"])
    (config_dir / "packages" / "bench.yaml").write_text("bench_probe:\n")
    # Only the very first start after an install pays for compiling.
    compileall.compile_dir(config_dir / "custom_components", quiet=1)


@asynccontextmanager
async def running_subject(scenario: Scenario) -> AsyncIterator[Subject]:
    """Start a scenario's home, without our integration set up."""
    with (
        tempfile.TemporaryDirectory(prefix="bench-") as folder,
        empty_database(scenario.engine) as url,
    ):
        home = await start_home(
            Path(folder),
            Recipe(scenario.entities, scenario.shape),
            prepare=_prepare,
            database_url=url,
            set_up=False,
        )
        try:
            subject = Subject(home)
            await subject.settle()
            yield subject
        finally:
            # The folder is thrown away, and a large home takes long to save.
            home.process.kill()
