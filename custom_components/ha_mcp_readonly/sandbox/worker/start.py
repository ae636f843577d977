"""Starts the worker. Run as a script, with the name of the integration's package."""

import importlib
import json
import os
import ssl
import sys
from pathlib import Path
from types import ModuleType


def main() -> None:
    """Import the worker under its usual name, without the integration that surrounds it."""
    # The package's own __init__ would pull in the web server and the MCP SDK.
    name = sys.argv[1]
    for depth, package in enumerate((name, name.rpartition(".")[0])):
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [str(Path(__file__).parents[2 + depth])]
    # On import, Home Assistant loads every certificate many times over. Nothing here connects.
    for method in ("load_verify_locations", "set_default_verify_paths"):
        setattr(ssl.SSLContext, method, lambda *_, **__: None)
    try:
        importlib.import_module(f"{name}.sandbox.worker.clock").CLOCK.install()
        worker = importlib.import_module(f"{name}.sandbox.worker.serve").make_worker()
    except Exception as error:  # noqa: BLE001 - nobody reads the standard error
        key = "missing" if isinstance(error, ImportError | AttributeError) else "failed"
        os.write(1, json.dumps({key: f"{type(error).__name__}: {error}"}).encode() + b"\n")
    else:
        worker.serve()


if __name__ == "__main__":
    main()
