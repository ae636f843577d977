"""get_statistics: long-term figures by period."""

from dataclasses import replace
from datetime import timedelta

import voluptuous as vol
from homeassistant.util import dt as dt_util

from ...base.errors import BadArgumentError, NotFoundError
from ...base.times import Window
from ...base.wording import some
from ...features.history.periods import Period, fitting_period
from ...features.statistics.comparison import Compare
from ...features.statistics.eligibility import async_why_no_statistics
from ...features.statistics.report import Question, Statistics, async_statistics_report
from ...ha.recorder.statistics import Statistic
from ...home.entities import entity_info
from ...home.entity_view import entity_view
from ...home.history.statistics import async_statistics
from ...home.matching import async_find_each, best_matches, not_found, resolve
from ...home.names import async_named_entities, async_resolve_entity
from ...privacy.view import Home
from ..arguments import Boolean, Choice, paging
from ..times import parse_window
from ..tool import Access, tool
from .windows import ENTITIES, window_arguments

_SENSORS_OF_A_THING = 10
_IMPORTED_SHOWN = 20
PERIOD_ALIASES = {
    "5m": Period.FIVE_MINUTES,
    "5min": Period.FIVE_MINUTES,
    "hourly": Period.HOUR,
    "daily": Period.DAY,
    "weekly": Period.WEEK,
    "monthly": Period.MONTH,
    "yearly": Period.YEAR,
}
_COMPARED = {
    **dict.fromkeys(("true", "previous period", "last period", "before"), Compare.PREVIOUS),
    **dict.fromkeys(("last year", "previous year", "year earlier", "year ago"), Compare.YEAR),
}
COMPARE_AND_CHART = {
    vol.Optional("compare", description="With the period before, or a year earlier"): Choice(
        Compare, _COMPARED
    ),
    vol.Optional("chart"): Boolean(),
}


@tool(
    "Long-term statistics, kept for years: what a meter counted per period, or a sensor's mean, "
    "min and max; trends and spikes.",
    {
        vol.Required("entity_id", description="Ids, names or statistic ids"): ENTITIES,
        **window_arguments("Default 7d"),
        vol.Optional("period"): Choice(Period, PERIOD_ALIASES),
        **COMPARE_AND_CHART,
        **paging(50),
    },
    access=Access.ANY_USER,
    example={"entity_id": ["sensor.grid_import"], "start": "7d", "period": "day"},
)
async def get_statistics(
    home: Home,
    *,
    entity_id: list[str],
    limit: int,
    offset: int,
    start: str | None = None,
    end: str | None = None,
    period: Period | None = None,
    compare: Compare | None = None,
    chart: bool = False,
) -> Statistics:
    window = parse_window(start, end, timedelta(days=7))
    if not start:
        midnight = dt_util.start_of_local_day(dt_util.as_local(window.start))
        window = Window(dt_util.as_utc(midnight), window.end)
    question = Question(
        window=window,
        period=period or fitting_period(window),
        limit=limit,
        offset=offset,
        compare=compare,
        named=start or "",
        chart=chart,
    )
    wanted, problems = await _async_resolve(home, entity_id)
    return await async_statistics_report(home, wanted, question, problems)


async def _async_resolve(home: Home, texts: list[str]) -> tuple[list[Statistic], list[str]]:
    """Find the statistics: by their own id first, as they outlive the entities that made them."""
    by_id = await async_statistics(home, [text.lower() for text in texts])

    async def find(text: str) -> Statistic:
        statistic = by_id.get(text.lower()) or await _async_by_name(home, text)
        view = entity_view(home, statistic.statistic_id)
        if view and view.is_masked and view.number is None:
            raise NotFoundError(f"The values of {view.entity_id} are masked, in statistics too.")
        entity = entity_info(home, statistic.statistic_id)
        return replace(statistic, name=entity.name) if entity else statistic

    found, problems = await async_find_each(texts, find)
    return list({statistic.statistic_id: statistic for statistic in found}.values()), problems


def _names(statistic: Statistic) -> tuple[str, str]:
    return statistic.statistic_id, statistic.name or statistic.statistic_id


async def _async_of_thing(home: Home, text: str) -> list[Statistic]:
    """Return the statistics of the sensors that a name fits, such as an appliance's."""
    named = await async_named_entities(home, text, ["sensor"])
    ids = [each.entity_id for each in named] if len(named) <= _SENSORS_OF_A_THING else []
    found = list((await async_statistics(home, ids)).values()) if ids else []
    return [each for each in found if each.is_meter] or found


async def _async_by_name(home: Home, text: str) -> Statistic:
    if len(own := await _async_of_thing(home, text)) == 1:
        return own[0]
    try:
        entity_id = await async_resolve_entity(home, text)
    except NotFoundError:
        imported = list((await async_statistics(home, None)).values())
        if matches := best_matches(text, imported, _names):
            return resolve("statistic", text, matches, _names)
        if ":" in text and imported:
            # These are no entities, so no search lists them.
            known = some([each.statistic_id for each in imported], _IMPORTED_SHOWN)
            raise not_found("statistic", text, [], f"Imported statistics: {known}.") from None
        raise
    if statistic := (await async_statistics(home, [entity_id])).get(entity_id):
        return statistic
    why = await async_why_no_statistics(home, entity_id) or (
        "it lacks nothing, and they begin within ten minutes of its first number"
    )
    raise BadArgumentError(
        f"{entity_id} has no long-term statistics: {why}. get_history has its recent states."
    )
