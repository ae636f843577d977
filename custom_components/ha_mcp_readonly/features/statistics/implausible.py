"""What a meter cannot really have counted: spikes and negative use, each with cause and repair.

Home Assistant adds a meter's growth to a running sum. It takes a fall of over a tenth as a reset
if the state class is `total_increasing`, and otherwise as negative use unless `last_reset` moved.
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from homeassistant.const import UnitOfEnergy, UnitOfVolume
from homeassistant.util import dt as dt_util
from homeassistant.util.unit_conversion import EnergyConverter, VolumeConverter

from ...base.answers.records import Bare, JsonOnly, Page
from ...base.problem import Problem, Severity
from ...base.times import Window
from ...ha.recorder.statistics import Grain, Sample, Statistic
from ...home.entity_view import entity_view
from ...home.history.statistics import affordable_grain, async_samples
from ...privacy.view import Home
from .wording import STATISTICS_PAGE, amount, hour

# What is usual for a meter is learned from at least this long.
_CONTEXT = timedelta(days=8)
# More in an hour than a house's connection carries.
_CEILINGS = (
    (EnergyConverter, UnitOfEnergy.KILO_WATT_HOUR, 50),
    (VolumeConverter, UnitOfVolume.CUBIC_METERS, 12),
)
_TIMES_USUAL = 20
_NEARBY = 24
_SHOWN = 3
_ADJUST = f"Correct that hour with Adjust sum in {STATISTICS_PAGE}, and its cost statistic if any."
_NEVER_ZERO = "Make it unavailable, not 0, without a reading (in a template: availability)."


@dataclass(frozen=True, slots=True, kw_only=True)
class ImplausibleRow:
    """A reading that distorts the figures."""

    statistic_ids: JsonOnly[Collection[str]]
    at: JsonOnly[datetime | None]
    reading: Bare[str]
    cause: str | None
    repair: str | None


def implausible_rows(problems: Sequence[Problem]) -> Page[ImplausibleRow] | None:
    """Return the first few, faults before mere delays."""
    rows = [
        ImplausibleRow(
            statistic_ids=each.entity_ids,
            at=each.since,
            reading=each.text,
            cause=each.evidence,
            repair=each.next_step,
        )
        for each in sorted(problems, key=lambda each: each.severity is Severity.INFO)
    ]
    return Page.first(rows, _SHOWN, "get_statistics judges any one meter.") if rows else None


def distorted_ids(problems: Collection[Problem]) -> set[str]:
    """Return the meters whose totals are wrong, and not only counted late."""
    return {name for p in problems if p.severity is not Severity.INFO for name in p.entity_ids}


def distortion(problems: Sequence[Problem], among: Collection[str] | None = None) -> str:
    """Word the first reading that makes a total wrong, preferably one of these meters'."""
    wrong = [each for each in problems if each.severity is not Severity.INFO]
    first = min(wrong, key=lambda each: not set(each.entity_ids) & set(among or ()))
    return f"distorted by implausible readings: {first.text}"


async def async_judged_samples[T](
    home: Home,
    wanted: Collection[Statistic],
    window: Window,
    digest: Callable[[Statistic, list[Sample]], T],
    grain: Grain,
    *,
    by_end: bool = False,
    one_way: Collection[str] = (),
) -> tuple[list[T], list[Problem]]:
    """Digest each series' samples, and find what is implausible in those of the meters.

    `one_way` names meters that must never count backwards, whatever their state class.
    """
    meters = [each for each in wanted if each.is_meter]
    kinds = {each.statistic_id: _kind_of(home, each, one_way) for each in meters}
    problems: list[Problem] = []

    def judge(statistic: Statistic, samples: list[Sample]) -> None:
        if kind := kinds.get(statistic.statistic_id):
            problems.extend(_Judge(statistic, kind, samples).problems(window))

    def both(statistic: Statistic, samples: list[Sample]) -> T:
        judge(statistic, samples)
        return digest(statistic, samples)

    is_enough = window.duration >= _CONTEXT and grain is not Grain.FIVE_MINUTES
    read = both if is_enough else digest
    digests = await async_samples(home, wanted, window, read, grain, by_end=by_end)
    if meters and not is_enough:
        context = Window(min(window.start - timedelta(days=1), window.end - _CONTEXT), window.end)
        grain = affordable_grain(len(meters), context)
        await async_samples(home, meters, context, judge, grain, by_end=by_end)
    return digests, problems


class _Kind(NamedTuple):
    is_one_way: bool
    lacks_last_reset: bool
    state_class: str | None


def _kind_of(home: Home, meter: Statistic, one_way: Collection[str]) -> _Kind:
    view = entity_view(home, meter.statistic_id)
    state_class = view.attribute("state_class") if view else None
    return _Kind(
        meter.statistic_id in one_way or state_class == "total_increasing",
        bool(view and state_class == "total" and not view.attribute("last_reset")),
        state_class,
    )


class _Finding(NamedTuple):
    kind: str
    sample: Sample
    cause: str
    repair: str | None


class _Judge:
    """Judges one meter against its own usual hour."""

    def __init__(self, meter: Statistic, kind: _Kind, samples: Sequence[Sample]) -> None:
        self._meter, self._kind = meter, kind
        self._samples = [sample for sample in samples if sample.change is not None]
        self._changes = [sample.change or 0.0 for sample in self._samples]
        self._hours = [max((sample.end - sample.since) / 3600, 1) for sample in self._samples]
        rates = sorted(c / h for c, h in zip(self._changes, self._hours, strict=True) if c > 0)
        self._usual = rates[(len(rates) - 1) * 3 // 4] if len(rates) > 1 else 0.0
        ceilings = (
            converter.convert(most, unit, meter.unit)
            for converter, unit, most in _CEILINGS
            if meter.unit in converter.VALID_UNITS
        )
        self._ceiling = next(ceilings, math.inf)
        self._most = max(self._ceiling, self._usual * _TIMES_USUAL)

    def problems(self, window: Window) -> Iterator[Problem]:
        """Yield one problem for each kind of finding in the window, at its worst hour."""
        start, by_kind = window.start.timestamp(), dict[str, list[_Finding]]()
        rises = (self._rise(at) for at, each in enumerate(self._changes) if each > 3 * self._usual)
        for finding in (*rises, *self._falls()):
            if finding and finding.sample.end > start:
                by_kind.setdefault(finding.kind, []).append(finding)
        for findings in by_kind.values():
            yield self._problem(findings)

    def _problem(self, findings: Sequence[_Finding]) -> Problem:
        name, unit = self._meter.statistic_id, self._meter.unit
        kind, sample, cause, repair = max(
            findings, key=lambda each: (_is_hour(each.sample), abs(each.sample.change or 0))
        )
        span = "hour" if _is_hour(sample) else "day"
        span = "five minutes" if sample.end - sample.start == Grain.FIVE_MINUTES else span
        text = f"{name} counted {amount(sample.change or 0, unit)} in the {span} from"
        text += f" {hour(sample.start)}"
        if len(findings) > 1:
            total = amount(sum(each.sample.change or 0 for each in findings), unit)
            least = "" if all(map(_is_hour, self._samples)) else "at least "
            text += f"; the like {least}{len(findings)} times, {total} in all"
        return Problem(
            Severity.WARNING if repair else Severity.INFO,
            f"{text}.",
            kind=kind,
            evidence=cause,
            next_step=repair,
            since=dt_util.utc_from_timestamp(sample.start),
            entity_ids=[name],
        )

    def _readings(self, start: int, stop: int) -> list[float]:
        return [s.reading for s in self._samples[max(start, 0) : stop] if s.reading is not None]

    def _step(self, at: int) -> tuple[float, float] | None:
        """Return the readings before and after a sample."""
        readings = self._readings(at - 1, at + 1)
        return (readings[0], readings[1]) if len(readings) == 2 else None

    def _rise(self, at: int) -> _Finding | None:
        sample, change, step = self._samples[at], self._changes[at], self._step(at)
        if step and self._is_counted_again(at, *step):
            cause = (
                f"Its reading fell for a moment and came back to {amount(step[1])}. Home Assistant"
                " took that for a reset, and counted the whole reading again."
            )
            return _Finding("counted_again", sample, cause, f"{_ADJUST} {_NEVER_ZERO}")
        if change / self._hours[at] <= self._most:
            return self._after_hole(at)
        moved = next((n for n in range(at - 1, -1, -1) if self._changes[n]), -1)
        still_since = self._samples[moved].end if moved >= 0 else self._samples[0].since
        rate = change * 3600 / (sample.end - still_since)
        if rate <= (self._usual * 2 or self._ceiling / 10) and not (step and step[0] == 0):
            cause = f"It had stood still since {hour(still_since)}, so this is probably that use."
            return _Finding("late", sample, cause, None)
        cause, repair = self._why_spike(at, step)
        return _Finding("spike", sample, cause, f"{_ADJUST} {repair}".rstrip())

    def _is_counted_again(self, at: int, before: float, after: float) -> bool:
        """One that restarts each hour or cycle looks the same, but is small or falls nearby."""
        change, nearby = self._changes[at], self._readings(at - _NEARBY, at + _NEARBY)
        return (
            _is_hour(self._samples[at])
            and 0 < before <= after
            and change > 10 * self._usual * self._hours[at]
            and change - (after - before) >= 0.9 * before
            and after - before < 0.5 * before
            and math.isclose(times := change / after, max(round(times), 1), abs_tol=0.2)
            and all(b >= 0.9 * a for a, b in pairwise(nearby))
            and (after > self._ceiling / 10 or len(set(nearby)) > 4)
        )

    def _after_hole(self, at: int) -> _Finding | None:
        """What a meter counts while it has no statistics lands in the hour of its return."""
        sample = self._samples[at]
        nearby = self._hours[max(at - _NEARBY, 0) : at + _NEARBY]
        if not _is_hour(sample) or self._hours[at] <= max(12, 3 * median(nearby)):
            return None
        cause = (
            f"It has no statistics since {hour(sample.since)}, so this is all its use meanwhile."
        )
        return _Finding("late", sample, cause, None)

    def _why_spike(self, at: int, step: tuple[float, float] | None) -> tuple[str, str]:
        usual = f" A busy hour is {amount(self._usual, self._meter.unit)}." if self._usual else ""
        if step is None:
            return f"A wrong value, or a first reading counted as use.{usual}", ""
        before, after = step
        moved = f"from {amount(before)} to {amount(after)}"
        if not math.isclose(after - before, self._changes[at], rel_tol=0.1):
            return (
                f"Its reading only went {moved}: it gave a wrong value for a moment, or the sum was"
                f" adjusted.{usual}",
                "",
            )
        if before > 0 and math.isclose(after / before, 1000, rel_tol=0.1):
            return f"Its reading went {moved}, a thousandfold: its unit changed.", "Check its unit."
        if before <= 0.01 * after or any(
            math.isclose(each, after, rel_tol=0.02) for each in self._readings(at - _NEARBY, at)
        ):
            return f"Its reading came back {moved}, and all that counted as use.", _NEVER_ZERO
        return f"Its reading leapt {moved}: a wrong value, or another source.{usual}", ""

    def _falls(self) -> list[_Finding]:
        falls = [self._fall(at) for at, each in enumerate(self._changes) if each < 0]
        found = [fall for fall in falls if fall]
        if self._kind.is_one_way:
            return found
        # A net meter or a balance rightly counts both ways, and now and then comes near zero.
        resets = [fall for fall in found if fall.kind != "backwards"]
        is_two_way = sum(_is_hour(fall.sample) for fall in found) > 2 * len(resets)
        if self._ceiling == math.inf:
            return [] if is_two_way else [fall for fall in resets if _is_midnight(fall.sample)]
        return [
            fall
            for fall in found
            if (fall.kind != "backwards" and not is_two_way)
            or -(fall.sample.change or 0) * 3600 > self._most * _seconds(fall.sample)
        ]

    def _fall(self, at: int) -> _Finding | None:
        sample, step = self._samples[at], self._step(at)
        if not _is_hour(sample) and -self._changes[at] <= self._most:
            return None
        moved = f" from {amount(step[0])} to {amount(step[1])}" if step else ""
        if step and 0 <= step[1] <= step[0] / 2 and _is_hour(sample):
            before = step[0]
            if not _is_midnight(sample) and any(
                before <= each <= before + 10 * self._usual for each in self._readings(at, at + 4)
            ):
                cause = f"Its reading fell{moved} and then came back."
                return _Finding("drop_out", sample, cause, f"{_ADJUST} {_NEVER_ZERO}")
            if not any(
                math.isclose(each, before, rel_tol=0.1) and each > self._most
                for each in self._changes[max(at - _NEARBY, 0) : at]
            ):
                return self._restart(sample, moved)
        if -self._changes[at] < max(self._usual / 2, 1e-6):
            return None
        cause = f"Its reading fell{moved}: a wrong value, or a meter that counts both ways."
        repair = f"{_ADJUST} A net meter needs a sensor for each direction."
        return _Finding("backwards", sample, cause, repair)

    def _restart(self, sample: Sample, moved: str) -> _Finding:
        cause, repair = f"It starts again from zero (here{moved})", _ADJUST
        if self._kind.lacks_last_reset:
            cause += (
                ", but has state_class: total and no last_reset, so that counts as negative use."
            )
            repair = f"Set state_class: total_increasing. {repair}"
        elif self._kind.state_class == "total_increasing":
            cause += ", and did not yet have state_class: total_increasing."
        else:
            cause += ", and no new last_reset said so."
            repair = f"Give it state_class: total_increasing, or move last_reset with it. {repair}"
        return _Finding("restart", sample, cause, repair)


def _seconds(sample: Sample) -> float:
    return max(sample.end - sample.since, Grain.HOUR)


def _is_hour(sample: Sample) -> bool:
    return sample.end - sample.start <= Grain.HOUR


def _is_midnight(sample: Sample) -> bool:
    return dt_util.as_local(dt_util.utc_from_timestamp(sample.start)).hour in (23, 0)
