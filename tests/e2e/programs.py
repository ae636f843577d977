"""Programs other than Python that some tests need."""

import asyncio
import os
import shutil
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

CLIENTS = Path(__file__).parent / "clients"


def _missing(what):
    # A skip would let CI pass without the test.
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Needs {what}")


def program(name):
    """Return the path of a program, or end the test."""
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    return shutil.which(name, path=path) or _missing(name)


def node():
    """Return the path of Node.js if the pinned packages are installed, or end the test."""
    if not (CLIENTS / "node_modules").is_dir():
        _missing("`npm ci --prefix tests/e2e/clients`")
    return program("node")


async def run(*command, **options):
    """Return the output of a command that must succeed."""
    child = await asyncio.create_subprocess_exec(
        *command, stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.PIPE, **options
    )
    try:
        out, err = await child.communicate()
    finally:
        if child.returncode is None:
            child.kill()
    assert child.returncode == 0, (out + err).decode()
    return out.decode()


def workers(home):
    """Map each template worker of a home to its status. One may end while it is looked at."""
    found = {}
    for child in psutil.Process(home.process.pid).children():
        with suppress(psutil.NoSuchProcess):
            if "worker/start.py" in " ".join(child.cmdline()):
                found[child] = child.status()
    return found
