"""The summary that opens the file."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from ...features.inventory.overview import async_attention, async_census
from ...features.inventory.system import Installation, Locale, async_installation, locale
from ...privacy.view import Home
from ..request import Request
from ..section import Method, Part, Section, whole


@dataclass(frozen=True, slots=True, kw_only=True)
class _Summary:
    home: Installation
    time: Locale
    counts: dict[str, int]
    entities_by_domain: dict[str, int]


async def _summary(home: Home, _request: Request) -> AsyncIterator[object]:
    census = await async_census(home)
    yield _Summary(
        home=await async_installation(home),
        time=locale(home),
        counts=census.counts,
        entities_by_domain=dict(census.by_domain.most_common()),
    )


SECTIONS = (
    Section(
        "executive_summary",
        "Summary",
        (
            Part("installation", Method.REGISTRY, _summary, for_any_user=True),
            Part(
                "attention",
                Method.LIVE,
                whole(async_attention),
                "Needs attention",
                for_any_user=True,
            ),
        ),
    ),
)
