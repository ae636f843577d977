"""Asks the running demo one tool call, and prints the answer."""

import argparse
import asyncio
import json
from pathlib import Path

from . import network
from .api import Api
from .client import call_tool
from .demo import CONNECTION_FILE


def main() -> None:
    """Exit with 1 if the tool answers with an error."""
    parser = argparse.ArgumentParser(prog="python -m devtools.ask", description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("arguments", nargs="?", type=json.loads, default={}, help="a JSON object")
    parser.add_argument("--connection", type=Path, default=CONNECTION_FILE, help="as for the demo")
    options = parser.parse_args()
    if not options.connection.exists():
        raise SystemExit("No demo is running. Start one with scripts/demo.")
    demo = json.loads(options.connection.read_text())
    if demo["network_of"]:
        network.join(demo["network_of"])
    api = Api(demo["url"], demo["token"])
    answer = asyncio.run(call_tool(api, options.tool, **options.arguments))
    print(answer.text)
    raise SystemExit(int(answer.is_error))


if __name__ == "__main__":
    main()
