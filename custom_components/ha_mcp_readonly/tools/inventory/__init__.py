"""Tools for what the home holds now."""

from ..tool import Tool

TOOLS: tuple[Tool, ...] = ()
