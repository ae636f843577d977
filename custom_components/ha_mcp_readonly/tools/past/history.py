"""get_history: what entities did in a window."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import voluptuous as vol

from ...base.answers.records import Bare, Image, Page, Table
from ...base.coverage import Verdict
from ...base.errors import BadArgumentError, NotFoundError
from ...base.times import Window
from ...features.history.amounts import EntityAmounts
from ...features.history.gather import Question, async_findings
from ...features.history.report import EntityHistory
from ...features.history.slots import Grouping
from ...features.inventory.entity_filter import EntityFilter
from ...features.replay.holding import async_holding
from ...home.entity_index import async_entity_index
from ...home.history import limits
from ...home.names import async_resolve_entities
from ...privacy.view import Home
from ..arguments import MAX_LIMIT, Boolean, Choice, Document, Integer, ListOf, Text
from ..times import parse_window
from ..tool import Access, tool
from .when import async_read_conditions
from .windows import ENTITIES, window_arguments

_GROUPINGS = {
    "hourly": Grouping.HOUR,
    "daily": Grouping.DAY,
    "weekly": Grouping.WEEK,
    "monthly": Grouping.MONTH,
    "day_of_week": Grouping.WEEKDAY,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class History:
    """The answer of get_history."""

    verdict: Bare[Verdict]
    window: Window
    attribute: str | None
    notes: Bare[list[str]]
    ranking: Bare[Page[EntityAmounts] | None]
    periods: Bare[Table | None]
    entities: Bare[list[EntityHistory]]
    page: str | None
    """The path of the same in Home Assistant's history panel."""
    image: Image | None


@tool(
    "What entities did, added up: time on and starts, mean, min and max, a meter's use, energy "
    "from power; outages; changes. Name them, or select and rank many by domain, area, "
    "device_class or label.",
    {
        vol.Optional("entity_id", description="Up to 20 ids or names"): ENTITIES,
        vol.Optional("domain"): ListOf(Text(), 20),
        vol.Optional("area"): Text(),
        vol.Optional("device_class"): Text(),
        vol.Optional("label"): Text(),
        **window_arguments("Local ISO time, 24h (default), 7d, today or yesterday"),
        vol.Optional(
            "when", description="Count only while this held: HA conditions as YAML, or a template"
        ): Document(20_000),
        vol.Optional("period", description="A table, a row each"): Choice(Grouping, _GROUPINGS),
        vol.Optional("attribute", description="Follow this instead of the state"): Text(),
        vol.Optional("chart"): Boolean(),
        vol.Optional("limit"): Integer(1, MAX_LIMIT),
        vol.Optional("offset", default=0): Integer(0, 10**9),
    },
    access=Access.ANY_USER,
    example={"entity_id": ["sensor.kitchen_temperature"], "start": "24h"},
    quotes=("attribute",),
)
async def get_history(
    home: Home,
    *,
    offset: int,
    entity_id: list[str] | None = None,
    start: str | None = None,
    end: str | None = None,
    when: str | None = None,
    period: Grouping | None = None,
    attribute: str | None = None,
    chart: bool = False,
    limit: int | None = None,
    **filters: Any,
) -> History:
    window = parse_window(start, end, timedelta(days=1))
    entity_ids, notes = await _async_subjects(home, entity_id, filters)
    holding = None
    if when:
        home.require("recorder")
        holding = await async_holding(home, await async_read_conditions(home, when), window)
    question = Question(
        window=window,
        entity_ids=entity_ids,
        are_named=bool(entity_id),
        attribute=attribute,
        holding=holding,
        grouping=period,
        chart=chart,
        limit=limit,
        offset=offset,
    )
    found = await async_findings(home, question)
    page = (
        f"/history?entity_id={','.join(found.leaders)}"
        f"&start_date={window.start:%FT%R}Z&end_date={window.end:%FT%R}Z"
    )
    return History(
        verdict=found.verdict,
        window=window,
        attribute=attribute,
        notes=[*notes, *found.notes],
        ranking=found.ranking,
        periods=found.periods,
        entities=found.entities,
        page=page if found.leaders and home.has("history") else None,
        image=found.image,
    )


async def _async_subjects(
    home: Home, names: list[str] | None, filters: dict[str, Any]
) -> tuple[list[str], list[str]]:
    """Return the entities that are named, or else those that are selected, and notes on that."""
    if names:
        resolved = await async_resolve_entities(home, names)
        unused = [f"Not applied, as entities are named: {', '.join(filters)}."] if filters else []
        return resolved.entity_ids, [*unused, *resolved.problems]
    if not filters:
        raise BadArgumentError("entity_id: required, or else domain, area, device_class or label.")
    index, wanted = await async_entity_index(home), EntityFilter(**filters)
    matches = await wanted.async_apply(home, index, wanted.in_area(home, index))
    enabled, notes = [each for each in matches if not each.disabled], wanted.notes
    selected = enabled
    if not (wanted.device_class or wanted.label):
        selected = [each for each in enabled if not each.secondary] or enabled
    if left_out := len(enabled) - len(selected):
        notes.append(f"Left out, as diagnostic or hidden: {left_out}. device_class selects them.")
    if not selected:
        raise NotFoundError("No entity fits all of those filters. search_entities finds ids.")
    if len(selected) > limits.SELECTED:
        raise BadArgumentError(f"That selects over {limits.SELECTED:,} entities. Add a filter.")
    return sorted(each.entity_id for each in selected), notes
