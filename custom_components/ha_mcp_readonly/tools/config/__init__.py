"""Tools for the configuration and its references."""

from ..tool import Tool

TOOLS: tuple[Tool, ...] = ()
