"""Home Assistant's end of the pipe: starts the worker, talks to it and ends it."""

import asyncio
import json
import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from .portable import pickled

# The worker at its largest, with room to spare for Home Assistant.
_NEEDED_MEGABYTES = 250
_LONGEST_LINE = 16 * 2**20
# The longest that making rows may hold the event loop.
_SLICE_SECONDS = 0.004
# What Python needs to start and to tell the time. The rest may hold tokens.
_INHERITED = ("LANG", "LC_ALL", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONTZPATH", "TZ")


class WorkerError(Exception):
    """The worker cannot be used. The message says why, to the caller."""


class WorkerDiedError(WorkerError):
    """The worker ended in the middle of a request."""


class WorkerProcess:
    """A running worker."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin
        assert process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout

    @classmethod
    async def start(cls) -> Self:
        """Start a worker, if there is memory for one."""
        await async_require_memory(_NEEDED_MEGABYTES)
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        try:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-B", Path(__file__).parent / "worker" / "start.py"),
                __name__.rsplit(".", 2)[0],
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                env=environment | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                limit=_LONGEST_LINE,
                # A Ctrl-C meant for Home Assistant is not for the worker.
                start_new_session=True,
            )
        except OSError as error:
            raise WorkerError(f"The template process did not start: {error.strerror}.") from error
        return cls(process)

    @property
    def pid(self) -> int:
        """The id of the process."""
        return self._process.pid

    @property
    def alive(self) -> bool:
        """Whether it still runs."""
        return self._process.returncode is None

    async def send_rows(self, rows: Iterable[Any]) -> None:
        """Send the rows of a message, letting the event loop run while they are being made."""
        frame: list[Any] = []
        pause_at = time.perf_counter() + _SLICE_SECONDS
        for row in rows:
            frame.append(row)
            if time.perf_counter() > pause_at:
                await self.send(frame)
                await asyncio.sleep(0)
                frame, pause_at = [], time.perf_counter() + _SLICE_SECONDS
        if frame:
            await self.send(frame)

    async def send(self, frame: Any) -> None:
        """Send one pickle."""
        self._input.write(pickled(frame))
        try:
            await self._input.drain()
        except ConnectionError as error:
            raise WorkerDiedError(_DIED) from error

    async def receive(self) -> Any:
        """Return the worker's next line."""
        try:
            return json.loads(await self._output.readuntil())
        except (asyncio.IncompleteReadError, asyncio.LimitOverrunError) as error:
            raise WorkerDiedError(_DIED) from error

    def kill(self) -> None:
        """End the process at once. It holds nothing worth saving."""
        with suppress(ProcessLookupError):
            self._process.kill()
        self._input.close()

    async def wait(self) -> None:
        """Wait until the killed process is gone."""
        await self._process.wait()


_DIED = "The template process ended unexpectedly. The next call starts a new one."


async def async_require_memory(megabytes: int) -> None:
    """Refuse to let the worker start or grow where that could starve Home Assistant."""
    free = await asyncio.to_thread(free_megabytes)
    if free is not None and free < megabytes:
        raise WorkerError(
            f"Templates and simulations run in a separate process, which needs {megabytes} MB of "
            f"free memory; this machine has {free} MB. Free some, or use Home Assistant's "
            "developer tools."
        )


def free_megabytes() -> int | None:
    """Return the memory that the machine and the container have left, or None if unknown."""
    free = []
    with suppress(OSError):
        free.append(_figure(Path("/proc/meminfo"), "MemAvailable:") * 1024)
    # A container without a limit has "max" there.
    with suppress(OSError, ValueError):
        group = Path("/sys/fs/cgroup")
        limit = int((group / "memory.max").read_text())
        free.append(limit - _figure(group / "memory.stat", "anon"))
    return min(free) // 2**20 if free else None


def _figure(file: Path, name: str) -> int:
    words = file.read_text().split()
    return int(words[words.index(name) + 1])
