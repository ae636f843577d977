"""Prints what the components that tests and the demo load require, in this Home Assistant."""

import json
from pathlib import Path

import homeassistant

_COMPONENTS = (
    "assist_satellite", "backup", "camera", "command_line", "conversation", "frontend", "hardware",
    "hassio", "infrared", "local_calendar", "local_todo", "mcp_server", "mobile_app", "mqtt",
    "radio_frequency", "recorder", "rest", "stream",
)  # fmt: skip


def _requirements(domain: str) -> set[str]:
    path = Path(homeassistant.__file__).parent / "components" / domain / "manifest.json"
    manifest = json.loads(path.read_text())
    inherited = map(_requirements, manifest.get("dependencies", ()))
    return set(manifest.get("requirements", ())).union(*inherited)


if __name__ == "__main__":
    print(*sorted(set().union(*map(_requirements, _COMPONENTS)), key=str.lower), sep="\n")
