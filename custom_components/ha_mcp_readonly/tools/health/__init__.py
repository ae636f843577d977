"""The tool that says what needs fixing."""

from ..tool import Tool
from .diagnose import diagnose_system

TOOLS: tuple[Tool, ...] = (diagnose_system,)
