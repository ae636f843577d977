"""What the dashboard's meters counted in a window, and what the home used by that."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache, cached_property, partial
from operator import attrgetter

from homeassistant.helpers import sun

from ...base.coverage import Coverage, Gap
from ...base.problem import Problem
from ...base.times import Window
from ...ha.recorder.statistics import Grain, Sample, Statistic
from ...home.history.energy_settings import EnergySetup, Meter, Role
from ...home.history.statistics import (
    affordable_grain,
    async_statistics,
    hole_coverage,
    span_coverage,
)
from ...privacy.view import Home
from ..history.periods import Period, bounds
from ..statistics.implausible import async_judged_samples

KWH = "kWh"
#: How each flow counts towards what the home itself used.
SIGNS = {
    Role.GRID_IMPORT: 1,
    Role.SOLAR: 1,
    Role.BATTERY_OUT: 1,
    Role.GRID_EXPORT: -1,
    Role.BATTERY_IN: -1,
}
_LONGEST_NIGHT = timedelta(hours=20)
# Meters that report at different moments differ by less than this in an hour.
_RESOLD_KWH = 0.5

type Amounts = dict[float, float]
"""Amounts by the POSIX time at which their hour, day or period starts."""


@dataclass(frozen=True, slots=True)
class Count:
    """What one statistic counted."""

    total: float
    span: tuple[float, float]
    hours: Amounts
    """Those that were read by the hour."""
    days: Amounts
    whole_days: set[float]
    """The days of which it has all that lies in the window."""
    holes: Coverage


@dataclass(frozen=True)
class Counts:
    """All that was counted in one window."""

    setup: EnergySetup
    statistics: Mapping[str, Statistic]
    window: Window
    by_id: Mapping[str, Count]
    problems: list[Problem] = field(default_factory=list)

    def total(self, statistic_id: str | None) -> float | None:
        """Return what one statistic counted, if it has any in the window."""
        count = self.by_id.get(statistic_id or "")
        return count.total if count else None

    def meters(self, *roles: Role) -> list[Meter]:
        """Return the meters of these roles that have statistics in the window."""
        return [m for m in self.setup.meters if m.role in roles and m.statistic_id in self.by_id]

    def of_role(self, role: Role) -> float | None:
        """Add up the meters of one role."""
        totals = [self.by_id[meter.statistic_id].total for meter in self.meters(role)]
        return sum(totals) if totals else None

    def unit(self, meter: Meter) -> str | None:
        """Return a meter's unit, if it has statistics."""
        statistic = self.statistics.get(meter.statistic_id)
        return statistic.unit if statistic else None

    def name(self, meter: Meter) -> str:
        """Return what a meter is called."""
        statistic = self.statistics.get(meter.statistic_id)
        return meter.name or (statistic and statistic.name) or meter.statistic_id

    @cached_property
    def flows(self) -> dict[str, int]:
        """The signs that make the home's use; none if a meter is hidden or in another unit."""
        meters = self.meters(*SIGNS)
        if not self.setup.complete or any(self.unit(meter) != KWH for meter in meters):
            return {}
        return {meter.statistic_id: SIGNS[meter.role] for meter in meters}

    @cached_property
    def payments(self) -> dict[str, int]:
        """The signs that make the net cost."""
        return {
            meter.money_id: -1 if meter.role is Role.GRID_EXPORT else 1
            for meter in self.setup.meters
            if meter.money_id and meter.money_id in self.by_id and self.setup.complete
        }

    @cached_property
    def devices(self) -> list[Meter]:
        """The electric devices that are not part of another."""
        return [m for m in self.meters(Role.DEVICE) if self.unit(m) == KWH and not m.part_of]

    @cached_property
    def resells(self) -> bool:
        """Whether a battery both charged from the grid and fed it, so that export is not solar."""

        def exceeds_solar(role: Role) -> bool:
            signs = {
                m.statistic_id: -1 if m.role is Role.SOLAR else 1
                for m in self.meters(role, Role.SOLAR)
            }
            nets = (self.net_by(signs, attrgetter(name)) for name in ("hours", "days"))
            return any(value > _RESOLD_KWH for net in nets for value in net.values())

        return exceeds_solar(Role.BATTERY_IN) and exceeds_solar(Role.GRID_EXPORT)

    def net(self, signs: Mapping[str, int]) -> float | None:
        """Add totals up with their signs."""
        return sum(sign * self.by_id[name].total for name, sign in signs.items()) if signs else None

    def net_by(self, signs: Mapping[str, int], amounts: Callable[[Count], Amounts]) -> Amounts:
        """Add hours or days up with their signs."""
        net: defaultdict[float, float] = defaultdict(float)
        for name, sign in signs.items():
            for time, value in amounts(self.by_id[name]).items():
                net[time] += sign * value
        return dict(net)

    def coverage(self, home: Home, meters: Sequence[Meter]) -> Coverage:
        """Return the gaps of these meters and their costs. An inverter may sleep at night."""
        gaps: list[Gap] = []
        for meter in meters:
            for name in filter(None, (meter.statistic_id, meter.money_id)):
                span = count.span if (count := self.by_id.get(name)) else None
                gaps += count.holes.gaps if count else ()
                gaps += [
                    gap
                    for gap in span_coverage(name, span, self.window, Grain.HOUR).gaps
                    if meter.role is not Role.SOLAR or not self._is_night(home, gap)
                ]
        return Coverage(tuple(dict.fromkeys(gaps)))

    def _is_night(self, home: Home, gap: Gap) -> bool:
        start, end = gap.start or self.window.start, gap.end or self.window.end
        inner = (start + timedelta(hours=1), end - timedelta(hours=1), start + (end - start) / 2)
        return end - start < _LONGEST_NIGHT and not any(sun.is_up(home.hass, at) for at in inner)


async def async_dashboard_statistics(home: Home, setup: EnergySetup) -> dict[str, Statistic]:
    """Return the statistics of the meters and their costs, with energy in kWh."""
    ids = {name for meter in setup.meters for name in (meter.statistic_id, meter.money_id) if name}
    return await async_statistics(home, ids, {"energy": KWH})


async def async_counts(
    home: Home,
    setup: EnergySetup,
    statistics: Mapping[str, Statistic],
    window: Window,
    *,
    by_hour: bool = False,
) -> Counts:
    """Read the statistics, and judge the meters. A cost's faults follow from its meter's."""
    grain = Grain.HOUR if by_hour else affordable_grain(len(statistics), window)
    meters = {meter.statistic_id for meter in setup.meters}
    grid = {meter.statistic_id for meter in setup.meters if meter.role is Role.GRID_IMPORT}
    count = partial(_count, window, grid, cache(partial(bounds, period=Period.DAY)))
    counts, problems = await async_judged_samples(
        home, statistics.values(), window, count, grain, by_end=True, one_way=meters
    )
    by_id = {name: each for name, each in zip(statistics, counts, strict=True) if each}
    faulty = {name for problem in problems for name in problem.entity_ids}
    explained = {meter.money_id for meter in setup.meters if meter.statistic_id in faulty}
    order = {m.statistic_id: at for at, m in enumerate(setup.meters)}
    own = [each for each in problems if explained.isdisjoint(each.entity_ids)]
    own.sort(key=lambda each: min(order.get(name, len(order)) for name in each.entity_ids))
    return Counts(setup, statistics, window, by_id, own)


def _count(
    window: Window,
    grid: Collection[str],
    day_of: Callable[[float], tuple[float, float]],
    statistic: Statistic,
    samples: Sequence[Sample],
) -> Count | None:
    """Add one meter's samples up by the hour and by the day."""
    if not (known := [sample for sample in samples if sample.change is not None]):
        return None
    first, last = window.timestamps
    hours: defaultdict[float, float] = defaultdict(float)
    days: Amounts = {}
    whole_days = set()
    for (start, end), members in _by_day(known, first, day_of):
        days[start] = math.fsum(sample.change or 0 for sample in members)
        begins, ends = max(start, first), min(end, last)
        counted = sum(sample.end - sample.start for sample in members)
        if max(abs(members[0].since - begins), ends - begins - counted) < Grain.HOUR:
            whole_days.add(start)
        for sample in members:
            if sample.end - sample.start <= Grain.HOUR:
                hours[sample.start - sample.start % Grain.HOUR] += sample.change or 0
    span = known[0].since, known[-1].end
    name = statistic.statistic_id
    # A plug or an inverter may be off for a night. A home is not.
    holes = hole_coverage(name, known, 3) if name in grid else hole_coverage(name, known)
    return Count(math.fsum(days.values()), span, dict(hours), days, whole_days, holes)


def _by_day(
    samples: Sequence[Sample], first: float, day_of: Callable[[float], tuple[float, float]]
) -> Iterator[tuple[tuple[float, float], list[Sample]]]:
    day, members = day_of(max(samples[0].start, first)), list[Sample]()
    for sample in samples:
        if sample.start >= day[1]:
            yield day, members
            day, members = day_of(sample.start), []
        members.append(sample)
    yield day, members
