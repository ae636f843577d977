"""backtest_automation."""

from datetime import timedelta

import voluptuous as vol

from ...base.errors import BadArgumentError
from ...config.definition import DefinitionKind
from ...features.explain.backtest import Backtest, Draft, async_backtest
from ...features.explain.model import Subject
from ...privacy.view import Home
from ..arguments import Document, Integer, Text
from ..times import parse_window
from ..tool import tool
from .draft import async_read_draft, async_read_whole
from .naming import async_resolve_runnable

_DEFAULT_WINDOW = timedelta(days=7)
_FIRINGS_SHOWN = 10


@tool(
    "When an automation would have run over recorded history, and what its actions would have "
    "done. Send yaml for a draft, automation for an existing one, or both to compare an edit.",
    {
        vol.Optional("automation"): Text(),
        vol.Optional("yaml"): Document(),
        vol.Optional("start", description="Default 7d"): Text(),
        vol.Optional("end"): Text(),
        vol.Optional("limit", default=_FIRINGS_SHOWN): Integer(1, 500),
        vol.Optional("offset", default=0): Integer(0, 10**9),
    },
    example={"automation": "Porch light on motion", "start": "3d"},
)
async def backtest_automation(
    home: Home,
    *,
    automation: str | None = None,
    yaml: str | None = None,
    start: str | None = None,
    end: str | None = None,
    limit: int,
    offset: int,
) -> Backtest:
    window = parse_window(start, end, _DEFAULT_WINDOW)
    subject = None
    if automation:
        definition = await async_resolve_runnable(home, automation, [DefinitionKind.AUTOMATION])
        subject = Subject.of(home, definition)
    if yaml:
        draft = Draft(await async_read_draft(home, yaml), await async_read_whole(home, yaml))
        return await async_backtest(home, subject, draft, window, (limit, offset))
    if subject is None:
        raise BadArgumentError("Send automation, yaml, or both.")
    if subject.definition.error or subject.definition.entity_id is None:
        raise BadArgumentError(f"{subject.name} is not loaded; diagnose_automation says why.")
    return await async_backtest(home, subject, None, window, (limit, offset))
