"""Every section of the snapshot. The provenance is made last, from what these report."""

from ..request import Request
from ..section import Section
from . import graph, guide, health, inventory, logic, past, raw, summary, topology

SECTIONS: dict[str, Section] = {
    section.key: section
    for section in (
        summary.EXECUTIVE_SUMMARY,
        health.SYSTEM_HEALTH,
        health.CONFLICT_ANALYSIS,
        topology.TOPOLOGY,
        logic.AUTOMATION_LOGIC,
        logic.TEMPLATE_ENTITIES,
        logic.HELPERS,
        graph.ENTITY_DEPENDENCY_GRAPH,
        graph.DASHBOARDS,
        inventory.INTEGRATION_STATUS,
        inventory.PERSONS,
        inventory.ZONES,
        inventory.ENERGY,
        inventory.SERVICES,
        inventory.HACS,
        past.LOGS,
        past.RECENT_CHANGES,
        raw.SNAPSHOT,
        guide.QUICK_REFERENCE,
    )
}


def sections_for(request: Request) -> list[Section]:
    """Return the selected sections in the file's order, the summary first."""
    return [SECTIONS[key] for key in request.selected_sections if key in SECTIONS]
