"""Tools that say why."""

from ..tool import Tool
from .automation import diagnose_automation
from .backtest import backtest_automation
from .entity import diagnose_entity

TOOLS: tuple[Tool, ...] = (diagnose_automation, diagnose_entity, backtest_automation)
