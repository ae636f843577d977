"""get_changes: what is different since a time."""

from dataclasses import replace
from datetime import timedelta

import voluptuous as vol

from ...features.history.changes import Changes, async_changes, headline
from ...privacy.view import Home
from ..arguments import Text, paging
from ..times import parse_window
from ..tool import tool
from .windows import since_text


@tool(
    "What is different since a time: restarts, upgrades, what went down, recovered, was added or "
    "edited, what ran or failed, the busiest entities. Start here when it used to work.",
    {
        vol.Optional("since", description="Default 24h"): Text(),
        vol.Optional("until"): Text(),
        **paging(8),
    },
    example={"since": "24h"},
)
async def get_changes(
    home: Home, *, limit: int, offset: int, since: str | None = None, until: str | None = None
) -> Changes:
    first, last = since and since_text(since), since_text(until or "now")
    window = parse_window(first, last, timedelta(days=1))
    read = await async_changes(home, window, limit, offset)
    return replace(read.found, verdict=headline(read))
