"""What the Energy dashboard's meters counted in a window, what it cost, and what is wrong."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from statistics import fmean

from ...base.answers.records import Bare, Image, JsonOnly, Page, Suffix, Table, TextOnly
from ...base.coverage import Verdict
from ...base.problem import Problem
from ...base.times import Window
from ...base.wording import length, some
from ...ha.recorder.statistics import async_ends
from ...home.history.energy_settings import (
    DEVICES,
    Meter,
    Role,
    async_energy_faults,
    async_energy_setup,
)
from ...privacy.view import Home
from ..history.numbers import tidy
from ..history.periods import Period, fitting_period
from ..statistics.comparison import Compare, comparison, difference, of_earlier
from ..statistics.implausible import ImplausibleRow, distorted_ids, distortion, implausible_rows
from ..statistics.wording import amount, hour
from .balance import imbalances
from .counts import KWH, SIGNS, Counts, async_counts, async_dashboard_statistics
from .difference import by_device, by_price
from .rows import EnergyRow, async_picture, columns, rows
from .standby import async_standby

_PRICED = (Role.GRID_IMPORT, Role.GAS, Role.WATER)
_FEWEST_HOURS, _PEAK = 48, 1.2


@dataclass(frozen=True, slots=True, kw_only=True)
class MeterLine:
    """One meter. `amount` is None when it has no statistics in the window."""

    role: Bare[Role | None]
    statistic_id: Bare[str]
    name: Bare[str | None]
    amount: Bare[float | None]
    unit: Suffix[str | None]
    earlier: float | None
    cost: float | None
    estimated_cost: float | None
    """Of a device, at the mean price of what was bought in the window."""
    earned: float | None
    price: str | None
    now: str | None
    part_of: str | None


@dataclass(frozen=True, slots=True)
class FaultLine:
    """A finding of Home Assistant's own validation."""

    statistic_id: Bare[str]
    fault: Bare[str]
    found: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class EnergyReport:
    """Totals, then each source, the devices that used most, and faults in the set-up."""

    verdict: Bare[Verdict | None] = None
    implausible: Bare[Page[ImplausibleRow] | None] = None
    difference: JsonOnly[list[str]] = field(default_factory=list)
    window: Window | None = None
    earlier_window: Window | None = None
    electricity_used_kwh: float | None = None
    earlier_electricity_used_kwh: JsonOnly[float | None] = None
    not_on_device_meters_kwh: float | None = None
    net_cost: float | None = None
    currency: Suffix[str | None] = None
    earlier_net_cost: JsonOnly[float | None] = None
    solar_self_consumption_percent: int | None = None
    self_sufficiency_percent: int | None = None
    standby_watts: int | None = None
    standby_step: Bare[str | None] = None
    peak_hour: Bare[str | None] = None
    notes: Bare[list[str]] = field(default_factory=list)
    page: str | None = None
    periods: JsonOnly[Page[EnergyRow] | None] = None
    table: TextOnly[Table | None] = None
    sources: list[MeterLine] = field(default_factory=list)
    top_consumers: Page[MeterLine] | None = None
    faults: list[FaultLine] = field(default_factory=list)
    image: Image | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """What is asked of the dashboard. `limit` and `offset` page the devices."""

    window: Window
    limit: int
    offset: int
    period: Period | None = None
    compare: Compare | None = None
    named: str = ""
    """The start as it was sent."""
    chart: bool = False


async def async_implausible(counts: Counts) -> list[Problem]:
    """Return what single meters cannot have counted, and where they contradict each other."""
    return [*counts.problems, *await asyncio.to_thread(list, imbalances(counts))]


async def async_energy_report(home: Home, question: Question) -> EnergyReport:
    """Report on a window, with a page of the devices."""
    setup = await async_energy_setup(home)
    if not setup.meters:
        return EnergyReport(notes=["The Energy dashboard has no meters set up that you can see."])
    statistics = await async_dashboard_statistics(home, setup)
    window, earlier, notes = question.window, None, []
    if question.compare:
        grid = {meter.statistic_id for meter in setup.meters if meter.role is Role.GRID_IMPORT}
        ends = await async_ends(home.runtime, [statistics[n] for n in grid & {*statistics}], window)
        both = comparison(window, question.compare, question.named, min(ends, default=None))
        window, notes = both.window, both.notes
        earlier = await async_counts(home, setup, statistics, both.earlier)
    period = question.period or (_chart_period(window) if question.chart else None)
    counts = await async_counts(home, setup, statistics, window, by_hour=period is Period.HOUR)
    problems = await async_implausible(counts) + (earlier.problems if earlier else [])
    faults = [
        FaultLine(fault.statistic_id, fault.kind.replace("_", " "), fault.value)
        for fault in await async_energy_faults(home)
    ]
    standby = await async_standby(home, counts)
    report = _report(home, counts, earlier, question, problems, standby.watts if standby else None)
    report = replace(
        report,
        implausible=implausible_rows(problems),
        peak_hour=None if problems else await asyncio.to_thread(_peak_hour, counts),
        standby_step=standby.step if standby else None,
        notes=[*notes, *_notes(home, counts, is_sound=not (faults or distorted_ids(problems)))],
        faults=faults,
    )
    if period is None:
        return report
    found = await asyncio.to_thread(columns, counts, period)
    if question.period and found:
        periods, table = await asyncio.to_thread(rows, counts, found, period)
        report = replace(report, periods=periods, table=table)
    if question.chart:
        report = replace(report, image=await async_picture(home, counts, found, period))
    return report


def _chart_period(window: Window) -> Period:
    period = fitting_period(window)
    return Period.HOUR if period is Period.FIVE_MINUTES else period


def _report(
    home: Home,
    counts: Counts,
    earlier: Counts | None,
    question: Question,
    problems: list[Problem],
    standby_watts: int | None,
) -> EnergyReport:
    lines = [_line(meter, counts, earlier) for meter in counts.setup.meters]
    devices = sorted(
        (line for line in lines if line.role in DEVICES),
        key=lambda line: (line.role is not Role.DEVICE, line.unit or "", -(line.amount or 0)),
    )
    sources = [meter for meter in counts.setup.meters if meter.role not in DEVICES]
    coverage = counts.coverage(home, sources or counts.setup.meters)
    if earlier:
        coverage |= of_earlier(earlier.coverage(home, sources or counts.setup.meters))
    used, cost = _used(counts), _cost(counts)
    on_devices = sum(counts.total(meter.statistic_id) or 0 for meter in counts.devices)
    differences = list(_differences(home, counts, earlier)) if earlier else []
    figures = _first_line(home, counts, earlier)
    highlights = differences if earlier else _highlights(devices, problems, standby_watts)
    first_line = " ".join([figures, *highlights]).lstrip()
    totalled = {*counts.payments, *(meter.statistic_id for meter in sources)}
    is_distorted = not totalled.isdisjoint(faulty := distorted_ids(problems))
    if faulty:
        what = "That is" if is_distorted and figures else "Some figures below are"
        first_line = f"{first_line} {what} {distortion(problems, totalled)}".lstrip()
    if first_line:
        span = length(timedelta(minutes=round(counts.window.duration / timedelta(minutes=1))))
        first_line = f"In {span} from {hour(counts.window.start.timestamp())}: {first_line}"
    solar, bought = counts.of_role(Role.SOLAR), counts.of_role(Role.GRID_IMPORT)
    has_own = used is not None and bool(solar) and not is_distorted
    return EnergyReport(
        verdict=coverage.verdict(first_line),
        difference=differences,
        window=counts.window,
        earlier_window=earlier.window if earlier else None,
        electricity_used_kwh=used,
        earlier_electricity_used_kwh=_used(earlier) if earlier else None,
        not_on_device_meters_kwh=tidy(used - on_devices)
        if used is not None and counts.devices and not distorted_ids(counts.problems)
        else None,
        net_cost=cost,
        currency=None if cost is None else counts.setup.currency,
        earlier_net_cost=_cost(earlier) if earlier else None,
        solar_self_consumption_percent=_percent_kept(solar, counts.of_role(Role.GRID_EXPORT))
        if has_own and not counts.resells
        else None,
        self_sufficiency_percent=_percent_kept(used, bought) if has_own else None,
        standby_watts=standby_watts,
        page="/energy",
        sources=[line for line in lines if line.role not in DEVICES],
        top_consumers=Page.of(devices, question.limit, question.offset) if devices else None,
    )


def _highlights(devices: list[MeterLine], problems: list[Problem], watts: int | None) -> list[str]:
    """Name the device that used most and the standby load, unless wrong readings come first."""
    if distorted_ids(problems):
        return []
    most = [
        f"Most: {each.name or each.statistic_id}, {amount(each.amount, each.unit)}."
        for each in devices[:1]
        if each.amount and each.role is Role.DEVICE
    ]
    return most if watts is None else [*most, f"Standby: {watts} W."]


def _used(counts: Counts) -> float | None:
    used = counts.net(counts.flows)
    return None if used is None else tidy(used)


def _cost(counts: Counts) -> float | None:
    cost = counts.net(counts.payments)
    return None if cost is None else round(cost, 2)


def _percent_kept(whole: float | None, part: float | None) -> int | None:
    if whole is None or part is None or whole <= 0:
        return None
    return round(100 * min(max(1 - part / whole, 0), 1))


def _is_comparable(home: Home, counts: Counts, earlier: Counts, names: Sequence[Role]) -> bool:
    meters = [meter for meter in counts.setup.meters if meter.role in names]
    coverage = counts.coverage(home, meters) | earlier.coverage(home, meters)
    return coverage.about(*(meter.statistic_id for meter in meters)).is_whole


def _first_line(home: Home, counts: Counts, earlier: Counts | None) -> str:
    def phrase(noun: str, now: float, before: float | None, unit: str | None, fair: bool) -> str:
        text = f"{noun} {amount(now, unit)}"
        if earlier is None:
            return text
        if before is None or not fair:
            return f"{text}, which cannot be compared"
        return f"{text}, {difference(now, before, unit)}"

    def is_fair(*roles: Role) -> bool:
        return earlier is not None and _is_comparable(home, counts, earlier, roles)

    phrases, before = [], earlier or counts
    if (used := _used(counts)) is not None:
        phrases.append(phrase("Electricity used:", used, _used(before), KWH, is_fair(*SIGNS)))
    for role in (Role.GAS, Role.WATER) if counts.setup.complete else ():
        if len(units := {counts.unit(meter) for meter in counts.meters(role)}) == 1:
            noun, total = f"{role.capitalize()}:", counts.of_role(role) or 0
            phrases.append(phrase(noun, total, before.of_role(role), units.pop(), is_fair(role)))
    if (cost := _cost(counts)) is not None:
        paid = [meter for meter in counts.setup.meters if meter.money_id]
        fair = (counts.coverage(home, paid) | before.coverage(home, paid)).is_whole
        phrases.append(phrase("Net cost:", cost, _cost(before), counts.setup.currency, fair))
    return " ".join(f"{each}." for each in phrases)


def _differences(home: Home, counts: Counts, earlier: Counts) -> Iterator[str]:
    if _is_comparable(home, counts, earlier, list(SIGNS)):
        yield from filter(None, (by_device(home, counts, earlier),))
    grid = counts.meters(Role.GRID_IMPORT)
    if (counts.coverage(home, grid) | earlier.coverage(home, grid)).is_whole:
        yield from filter(None, (by_price(counts, earlier),))


def _line(meter: Meter, counts: Counts, earlier: Counts | None) -> MeterLine:
    total, money = counts.total(meter.statistic_id), counts.total(meter.money_id)
    money = None if money is None else round(money, 2)
    before = earlier.total(meter.statistic_id) if earlier else None
    return MeterLine(
        role=meter.role,
        statistic_id=meter.statistic_id,
        name=None if (name := counts.name(meter)) == meter.statistic_id else name,
        amount=None if total is None else tidy(total),
        unit=None if total is None else counts.unit(meter),
        earlier=None if before is None else tidy(before),
        cost=None if meter.role is Role.GRID_EXPORT else money,
        estimated_cost=_estimated_cost(meter, counts),
        earned=money if meter.role is Role.GRID_EXPORT else None,
        price=meter.price,
        now=meter.rate,
        part_of=meter.part_of,
    )


def _estimated_cost(meter: Meter, counts: Counts) -> float | None:
    used, grid = counts.total(meter.statistic_id), counts.meters(Role.GRID_IMPORT)
    if meter.role is not Role.DEVICE or not used or distorted_ids(counts.problems):
        return None
    paid, bought = [counts.total(m.money_id) for m in grid], counts.of_role(Role.GRID_IMPORT)
    if None in paid or not bought or any(counts.unit(each) != KWH for each in (meter, *grid)):
        return None
    return round(used * sum(filter(None, paid)) / bought, 2)


def _peak_hour(counts: Counts) -> str | None:
    """Name the hour of the day in which most is bought, if days were read by the hour."""
    grid = {m.statistic_id: 1 for m in counts.meters(Role.GRID_IMPORT) if counts.unit(m) == KWH}
    hours = counts.net_by(grid, lambda count: count.hours)
    if len(hours) < max(_FEWEST_HOURS, 0.9 * (counts.window.duration / timedelta(hours=1))):
        return None
    by_clock: dict[str, list[float]] = {}
    for time, bought in hours.items():
        by_clock.setdefault(hour(time).partition(" ")[2], []).append(bought)
    means = {clock: fmean(each) for clock, each in by_clock.items()}
    clock = max(means, key=means.__getitem__)
    if means[clock] <= _PEAK * fmean(means.values()):
        return None
    return f"Most is bought in the hour from {clock}: {amount(means[clock], KWH)} on average."


def _notes(home: Home, counts: Counts, *, is_sound: bool) -> list[str]:
    setup = counts.setup
    named = (name for meter in setup.meters for name in (meter.statistic_id, meter.money_id))
    silent = [name for name in named if name and name not in counts.by_id]
    unpriced = [m.statistic_id for m in setup.meters if m.role in _PRICED and not m.money_id]
    has_sources = any(meter.role not in DEVICES for meter in setup.meters)
    devices = counts.coverage(home, counts.meters(*DEVICES) if has_sources else [])
    notes = {
        "No totals: some meters are out of your sight.": not setup.complete,
        f"No statistics in this window, so left out of the totals: {some(silent)}.": silent,
        f"Some devices count in part ({devices.missing()}).": not devices.is_whole,
        f"No cost is tracked for {some(unpriced)}.": unpriced,
        "Home Assistant's validation finds no fault.": is_sound and setup.complete,
    }
    return [note for note, applies in notes.items() if applies]
