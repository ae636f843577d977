"""Tools for the past and the near future."""

from ..tool import Tool

TOOLS: tuple[Tool, ...] = ()
