"""Tools for the configuration and its references."""

from ..tool import Tool
from .broken import find_broken_references
from .definitions import get_config
from .files import read_config_file
from .references import find_references
from .search import search_config

TOOLS: tuple[Tool, ...] = (
    get_config,
    search_config,
    read_config_file,
    find_references,
    find_broken_references,
)
