"""Tools for what the home holds now."""

from ..tool import Tool
from .devices import get_device
from .entities import get_entity_state
from .integrations import get_integration
from .items import list_items
from .overview import get_overview
from .search import search_entities
from .services import get_services

TOOLS: tuple[Tool, ...] = (
    get_overview,
    search_entities,
    get_entity_state,
    list_items,
    get_device,
    get_integration,
    get_services,
)
