"""Tools that try a draft without applying it."""

from ..tool import Tool

TOOLS: tuple[Tool, ...] = ()
