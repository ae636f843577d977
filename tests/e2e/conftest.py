"""A real Home Assistant process with the demo home, and clients for it.

Set HA_PYTHON to the interpreter of another environment to test the release installed there.
"""

import asyncio
from functools import partial

import pytest

from devtools import network
from devtools.client import call_tool
from devtools.home.model import Recipe
from devtools.launch import start_home
from devtools.process import Release

ISOLATED = pytest.StashKey[bool]()


def pytest_configure(config):
    config.stash[ISOLATED] = network.isolate()


def pytest_report_header(config):
    reach = "loopback only" if config.stash[ISOLATED] else "not isolated"
    return f"Home Assistant {Release.selected().version}, network: {reach}"


@pytest.fixture(scope="session")
def ha(tmp_path_factory):
    """The home that all tests share. Leave it as you found it, or use `private_ha`."""
    home = asyncio.run(start_home(tmp_path_factory.mktemp("ha")))
    yield home
    home.process.stop()


@pytest.fixture
def call(ha):
    """`await call("tool", argument=...)` as the administrator."""
    return partial(call_tool, ha)


@pytest.fixture
def call_as_user(ha):
    """The same, as the user who is not an administrator."""
    return partial(call_tool, ha.non_admin)


@pytest.fixture
def private_ha(tmp_path_factory):
    """`await private_ha(...)` starts a home for this test alone, with `start_home`'s options."""
    started = []

    async def start(entities=Recipe.entities, **options):
        started.append(await start_home(tmp_path_factory.mktemp("ha"), Recipe(entities), **options))
        return started[-1]

    yield start
    for home in started:
        home.process.stop()
