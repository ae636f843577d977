"""The home's energy period by period: as rows, as a table and as a picture."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial

from ...base.answers.records import Image, Page, Table
from ...ha.recorder.statistics import Grain
from ...home.history.energy_settings import DEVICES, Role
from ...privacy.view import Home
from ..chart import Bars, Line, Series, async_chart
from ..history.numbers import tidy
from ..history.periods import Period, bounds, label
from ..statistics.wording import table_row
from .counts import KWH, SIGNS, Amounts, Counts

_MOST_ROWS = 200
_USED, _COST = "used", "net cost"
_MORE = "Send a longer period or a shorter window for the rest."


@dataclass(frozen=True, slots=True)
class Column:
    """One figure, by period."""

    name: str
    unit: str | None
    amounts: Amounts


@dataclass(frozen=True, slots=True)
class EnergyRow:
    """One period. `amounts` has the table's columns."""

    start: str
    amounts: dict[str, float]
    partial: bool


def columns(counts: Counts, period: Period) -> list[Column]:
    """Return the home's use, each kind of source, and the net cost."""
    kinds: dict[tuple[str, str | None], Mapping[str, int]] = {(_USED, KWH): counts.flows}
    for meter in counts.meters(*(role for role in Role if role not in DEVICES)):
        key = meter.role.value, counts.unit(meter)
        kinds[key] = {**kinds.get(key, {}), meter.statistic_id: 1}
    kinds[_COST, counts.setup.currency] = counts.payments
    start_of = cache(partial(bounds, period=period))
    found = []
    for (name, unit), signs in kinds.items():
        amounts: defaultdict[float, float] = defaultdict(float)
        parts = counts.net_by(signs, lambda c: c.hours if period is Period.HOUR else c.days)
        for time, value in parts.items():
            amounts[start_of(time)[0]] += value
        if amounts:
            found.append(Column(name, unit, dict(sorted(amounts.items()))))
    return found


def rows(counts: Counts, found: list[Column], period: Period) -> tuple[Page[EnergyRow], Table]:
    """Return the rows, and the same as a table for text."""
    starts = sorted({start for column in found for start in column.amounts})
    names = [f"{column.name} {column.unit or ''}".strip() for column in found]
    spans = [counts.by_id[name].span for name in counts.flows or counts.by_id]
    first = max(counts.window.start.timestamp(), min((start for start, _ in spans), default=0))
    last = max((end for _, end in spans), default=0)
    slack = 0 if period is Period.HOUR else Grain.HOUR - 1
    made = [
        EnergyRow(
            label(start, period),
            {
                name: round(value, 2) if column.name == _COST else tidy(value)
                for name, column in zip(names, found, strict=True)
                if (value := column.amounts.get(start)) is not None
            },
            partial=first > start + slack or last + slack < bounds(start, period)[1],
        )
        for start in starts[:_MOST_ROWS]
    ]
    lines = [table_row(r.start, map(r.amounts.get, names), is_partial=r.partial) for r in made]
    return Page(made, len(starts), rest=_MORE), Table(names, Page(lines, len(starts), rest=_MORE))


async def async_picture(home: Home, counts: Counts, found: list[Column], period: Period) -> Image:
    """Stack what came in above the axis and what went out below it, as the dashboard does."""
    signs = {role.value: sign for role, sign in SIGNS.items()}

    def series(column: Column) -> Series:
        sign = signs.get(column.name, 1)
        pieces = ((*bounds(start, period), sign * each) for start, each in column.amounts.items())
        if column.name == _USED:
            return Line(column.name, column.unit, pieces, is_stepped=True)
        return Bars(column.name, column.unit, pieces, is_stacked=column.name in signs)

    ordered = sorted(found, key=lambda column: column.name == _USED)
    return await async_chart(home, f"Energy by {period}", counts.window, list(map(series, ordered)))
