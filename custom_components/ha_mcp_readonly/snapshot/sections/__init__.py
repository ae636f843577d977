"""Every section of the snapshot. The provenance is made last, from what these report.

Their modules bring in most of the code. Each is imported when it is needed, which keeps them out
of every start, and a release that breaks one leaves the others.
"""

from collections.abc import AsyncIterator
from importlib import import_module
from typing import Final

from ...ha.capability import Capability
from ...privacy.view import Home
from ..request import BRIEF, Request
from ..section import Method, Part, Section

# The module that has each section among its `SECTIONS`.
MODULES: Final = {
    "executive_summary": "summary",
    "system_health": "health",
    "integration_status": "inventory",
    "topology": "topology",
    "automation_logic": "logic",
    "entity_dependency_graph": "graph",
    "conflict_analysis": "health",
    "template_entities": "logic",
    "persons": "inventory",
    "zones": "inventory",
    "energy": "inventory",
    "helpers": "logic",
    "services": "inventory",
    "hacs": "inventory",
    "dashboards": "graph",
    "logs": "past",
    "recent_changes": "past",
    "snapshot": "raw",
    "quick_reference": "guide",
}
_IN_BRIEF: Final = dict.fromkeys(("system_health", "topology", "automation_logic"), "brief")


def load_sections(request: Request) -> list[Section]:
    """Return the selected sections in the file's order, the summary first. Blocks."""
    modules = MODULES | _IN_BRIEF if request.profile == BRIEF else MODULES
    return [_load(key, modules[key]) for key in request.selected_sections if key in modules]


def _load(key: str, module_name: str) -> Section:
    try:
        module = import_module(f".{module_name}", __package__)
    except (ImportError, AttributeError) as err:
        capability = Capability(f"{key} section", f"the snapshot's section {key}")
        error = capability.lost(err.name or type(err).__name__)

        def refuse(_home: Home, _request: Request) -> AsyncIterator[object]:
            raise error

        part = Part(key, Method.BUILT_IN, refuse, for_any_user=True)
        return Section(key, key.replace("_", " ").capitalize(), (part,))
    sections: tuple[Section, ...] = module.SECTIONS
    return next(section for section in sections if section.key == key)
