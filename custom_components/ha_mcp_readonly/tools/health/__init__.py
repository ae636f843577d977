"""The tool that says what needs fixing."""

from ..tool import Tool

TOOLS: tuple[Tool, ...] = ()
