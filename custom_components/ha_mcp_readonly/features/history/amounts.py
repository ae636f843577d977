"""A tally as figures and as words, by what there is to measure of its entity."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from homeassistant.const import UnitOfEnergy, UnitOfPower
from homeassistant.util.unit_conversion import EnergyConverter, PowerConverter

from ...base.answers.fit import clip
from ...base.answers.records import Bare, Suffix
from ...base.answers.text import plain
from ...base.times import format_duration, in_local_time
from ...base.wording import counted, times
from .numbers import tidy
from .slots import Slot
from .states import UNAVAILABLE
from .tally import Tally, tallies, time_unavailable
from .tracks import Measure, Track

# The states of a thing that is doing nothing, across domains. Any other is worth counting.
_AT_REST = frozenset(
    {
        *("off", "closed", "locked", "idle", "standby", "paused", "stopped", "docked"),
        *("disarmed", "not_home", "below_horizon"),
    }
)
TRACKED = ("person.", "device_tracker.")
_HOUR = 3_600
_LONGEST_STATE = 120


@dataclass(frozen=True, slots=True, kw_only=True)
class Amounts:
    """The figures of one entity over some time. Which it has depends on the entity."""

    duration: Bare[timedelta | None] = None
    starts: int | None = None
    times: int | None = None
    use: float | None = None
    energy_kwh: float | None = None
    mean: float | None = None
    min: float | None = None
    max: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class EntityAmounts:
    """One entity's figures over all the time that counts. `duration` is that of `state`."""

    entity_id: Bare[str]
    name: Bare[str]
    attribute: str | None
    state: Bare[str | None]
    duration: Suffix[timedelta | None]
    starts: int | None
    times: int | None
    use: float | None
    energy_kwh: float | None
    mean: float | None
    min: float | None
    max: float | None
    unit: str | None
    other_states: dict[str, timedelta] | None


@dataclass(frozen=True, slots=True)
class Measured:
    """An entity with its tallies, by row and in all."""

    track: Track
    rows: dict[int, Tally]
    whole: Tally
    state: str
    """Of its states, the one whose time is counted: the longest of those that are not rest."""
    unavailable: float
    outages: int
    latest: str = ""
    """A sentence on when it last did what is counted."""

    @classmethod
    def of(cls, track: Track, counted: Sequence[Slot], running: Sequence[Slot]) -> Measured:
        """Add up an entity over some slots, as `tallies` does."""
        rows = tallies(track, counted, running)
        whole = Tally.of(rows.values())
        state = max(whole.held, key=lambda s: (s not in _AT_REST, whole.held[s]), default="")
        return cls(track, rows, whole, state, *time_unavailable(track, running))

    @property
    def is_quiet(self) -> bool:
        """Whether it did nothing. A measurement always has something to say."""
        return self.track.measure is not Measure.MEAN and not self.size(self.whole)

    @property
    def scale(self) -> tuple[Measure, str | None]:
        """What is equal for the entities that can be ranked against each other."""
        measure, unit = self.track.measure, self.track.unit
        is_energy = measure is Measure.USE and unit in EnergyConverter.VALID_UNITS
        return measure, "kWh" if is_energy or measure is Measure.ENERGY else unit

    def size(self, tally: Tally) -> float:
        """Return the figure that it is ranked and drawn by. That of a state is in hours."""
        unit = self.track.unit
        match self.scale:
            case Measure.TIME_IN_STATE, _:
                return 0 if self.state in _AT_REST else tally.held.get(self.state, 0) / _HOUR
            case Measure.OCCURRENCES, _:
                return tally.starts.total()
            case Measure.ENERGY, _:
                return PowerConverter.convert(tally.integral, unit, UnitOfPower.KILO_WATT) / _HOUR
            case Measure.USE, "kWh":
                return EnergyConverter.convert(tally.use, unit, UnitOfEnergy.KILO_WATT_HOUR)
            case Measure.USE, _:
                return tally.use
        return tally.mean

    def amounts(self, tally: Tally) -> Amounts:
        """Return the figures of one of its tallies."""
        match self.track.measure:
            case Measure.TIME_IN_STATE:
                duration = _duration(tally.held.get(self.state, 0))
                return Amounts(duration=duration, starts=tally.starts[self.state])
            case Measure.OCCURRENCES:
                return Amounts(times=tally.starts.total())
            case Measure.USE:
                return Amounts(use=tidy(tally.use))
        energy = tidy(self.size(tally)) if self.track.measure is Measure.ENERGY else None
        lowest, highest = tidy(tally.lowest), tidy(tally.highest)
        return Amounts(energy_kwh=energy, mean=tidy(tally.mean), min=lowest, max=highest)

    def line(self) -> EntityAmounts:
        """Return its row in a ranking."""
        track, found = self.track, self.amounts(self.whole)
        held = self.whole.held if track.measure is Measure.TIME_IN_STATE else {}
        others = sorted(held.keys() - {self.state, "off"}, key=lambda state: -held[state])[:3]
        return EntityAmounts(
            entity_id=track.entity_id,
            name=track.name,
            attribute=track.attribute,
            state=shown_state(self.state) if held else None,
            duration=found.duration,
            starts=found.starts,
            times=found.times,
            use=found.use,
            energy_kwh=found.energy_kwh,
            mean=found.mean,
            min=found.min,
            max=found.max,
            unit=track.unit,
            other_states={shown_state(state): _duration(held[state]) for state in others} or None,
        )

    @property
    def heading(self) -> str:
        """Its name over a column, with what the cells hold."""
        unit = self.track.unit or "no unit"
        holds = {
            Measure.TIME_IN_STATE: f"time {shown_state(self.state)}, starts",
            Measure.OCCURRENCES: "times",
            Measure.USE: f"use in {unit}",
            Measure.ENERGY: f"kWh, mean, min, max in {unit}",
            Measure.MEAN: f"mean, min, max in {unit}",
        }
        return f"{self.subject} ({holds[self.track.measure].removesuffix(' in no unit')})"

    @property
    def subject(self) -> str:
        """The entity, with the attribute that is followed."""
        return " ".join(filter(None, (self.track.entity_id, self.track.attribute)))

    def figure(self, tally: Tally) -> str:
        """Word the figure that it is ranked by."""
        found = self.amounts(tally)
        if found.duration is not None:
            return format_duration(found.duration)
        if found.times is not None:
            return times(found.times)
        if found.energy_kwh is not None:
            return f"{plain(found.energy_kwh)} kWh"
        return self._with_unit(found.mean if found.use is None else found.use)

    def sentence(self) -> str:
        """Say what it did in all, and for how long that cannot be known."""
        if not self.unavailable:
            return f"{self._did()}{self.latest}"
        outage = format_duration(_duration(self.unavailable))
        still = ", and was so at the end" if self.track.changes.text(-1) == UNAVAILABLE else ""
        often = f" {times(self.outages)}," if self.outages > 1 else ""
        return f"{self._did()}{self.latest} It was unavailable{often} for {outage}{still}."

    def _did(self) -> str:
        if not self.whole.seconds:
            return f"{self.subject} has no value."
        found, figure = self.amounts(self.whole), self.figure(self.whole)
        match self.track.measure:
            case Measure.TIME_IN_STATE:
                said = f"{self.subject} was {shown_state(self.state)} for {figure}"
                if len(self.whole.held) == 1 and not found.starts:
                    throughout = f"{self.subject} was {shown_state(self.state)} throughout"
                    return f"{said}." if self.unavailable else f"{throughout} ({figure})."
                share = self.whole.held[self.state] / self.whole.seconds
                if not found.starts or self.track.entity_id.startswith(TRACKED):
                    return f"{said} ({share:.0%})."
                return f"{said} ({share:.0%}), with {counted(found.starts, 'start')}."
            case Measure.OCCURRENCES:
                return f"{self.subject} happened {figure}."
            case Measure.USE:
                return f"{self.subject} counted {figure}."
        energy = "" if found.energy_kwh is None else f", which makes {figure}"
        return (
            f"{self.subject} had a mean of {self._with_unit(found.mean)} "
            f"({plain(found.min)} to {plain(found.max)}){energy}."
        )

    def _with_unit(self, number: float | None) -> str:
        return f"{plain(number)} {self.track.unit or ''}".rstrip()


def shown_state(state: str) -> str:
    """Write a state as answers show it."""
    return clip(in_local_time(state), _LONGEST_STATE) or "(empty)"


def _duration(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds, 3))
