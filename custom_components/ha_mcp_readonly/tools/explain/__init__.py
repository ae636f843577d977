"""Tools that say why."""

from ..tool import Tool

TOOLS: tuple[Tool, ...] = ()
