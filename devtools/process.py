"""One real Home Assistant process on a loopback port."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import aiohttp

from .api import Api, Json, wait_for
from .network import LOOPBACK, free_port

START_SECONDS = 600
STOP_SECONDS = 120


@dataclass(frozen=True)
class Release:
    """An installed Home Assistant."""

    python: Path
    version: str
    source: Path

    @classmethod
    @cache
    def of(cls, python: Path) -> Self:
        """Ask an interpreter which Home Assistant it has."""
        script = "import homeassistant.const as c; print(c.__version__); print(c.__file__)"
        version, file = subprocess.check_output([python, "-c", script], text=True).splitlines()
        return cls(python, version, Path(file).parent)

    @classmethod
    def selected(cls) -> Self:
        """The release under test: that of `HA_PYTHON`, else of this interpreter."""
        return cls.of(Path(os.environ.get("HA_PYTHON", sys.executable)).absolute())


def write_store(config_dir: Path, key: str, data: Any, version: int = 1) -> None:
    """Write a `.storage` file. Home Assistant migrates it from `version` when it starts."""
    path = config_dir / ".storage" / key
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"version": version, "minor_version": 1, "key": key, "data": data}))


class Process:
    """Starts and stops Home Assistant on a config folder."""

    def __init__(
        self, release: Release, config_dir: Path, port: int | None = None, http: Json | None = None
    ) -> None:
        self.release = release
        self.config_dir = config_dir
        self.port = port or free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"
        self._console = config_dir.parent / "console.log"
        self._child: subprocess.Popen[bytes] | None = None
        # An `http:` block in YAML is only a trial, which reverts with a restart.
        settings = {"server_host": [LOOPBACK], "server_port": self.port, **(http or {})}
        write_store(config_dir, "http", settings)

    @property
    def pid(self) -> int:
        """The id of the running process."""
        assert self._child, "not started"
        return self._child.pid

    def spawn(self) -> None:
        """Start the process, where the checkout is not importable."""
        command = [str(self.release.python), "-P", "-m", "homeassistant", "--skip-pip"]
        with self._console.open("wb") as console:
            self._child = subprocess.Popen(
                [*command, "--config", str(self.config_dir)],
                cwd=self.config_dir,
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=subprocess.STDOUT,
            )

    async def wait_for_answer(self, path: str, token: str = "") -> Any:
        """Return the first good answer to a GET."""

        async def answer() -> Any:
            if self._child is None or self._child.poll() is not None:
                raise RuntimeError(f"Home Assistant stopped:\n{self._console.read_text()[-4000:]}")
            headers = Api(self.url, token).headers
            try:
                async with aiohttp.request("GET", self.url + path, headers=headers) as response:
                    return await response.json() if response.ok else None
            except aiohttp.ClientConnectionError:
                return None

        return await wait_for(answer, path, START_SECONDS)

    async def wait_until_running(self, token: str) -> None:
        """Return once start-up is over."""

        async def running() -> bool:
            return bool(
                (await self.wait_for_answer("/api/core/state", token))["state"] == "RUNNING"
            )

        await wait_for(running, "Home Assistant to start", START_SECONDS)

    def stop(self) -> None:
        """Stop cleanly, so that stores and the recorder are written out."""
        if self._child is None:
            return
        self._child.terminate()
        try:
            self._child.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.kill()
            raise

    def kill(self) -> None:
        """End at once, saving nothing."""
        if self._child is not None:
            self._child.kill()
            self._child.wait()
