"""The `get_overview` tool."""

from ...features.inventory.overview import Overview, async_overview
from ...privacy.view import Home
from ..tool import Access, tool


@tool(
    "The home at a glance: version, local time, units, floors and areas, counts, who is home, "
    "and what needs attention.",
    access=Access.ANY_USER,
)
async def get_overview(home: Home) -> Overview:
    """Sum up the home."""
    return await async_overview(home)
