"""Every tool there is. Each interface and each promise's test reads this one list."""

from ..privacy.caller import Caller
from ..sources.home import Runtime
from . import config, drafts, explain, health, inventory, past
from .tool import Access, Tool

CATALOGUE: dict[str, Tool] = {
    tool.name: tool
    for family in (inventory, config, past, drafts, explain, health)
    for tool in family.TOOLS
}


def tools_for(runtime: Runtime, caller: Caller) -> list[Tool]:
    """Return the tools that this caller may use."""
    return [
        tool
        for tool in CATALOGUE.values()
        if tool.enabled(runtime.settings) and (caller.full_access or tool.access is Access.ANY_USER)
    ]
