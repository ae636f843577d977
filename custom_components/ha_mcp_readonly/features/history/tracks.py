"""What the recorder has on some entities: their states, and statistics where those end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from enum import Enum, auto
from functools import cached_property

from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT
from homeassistant.util import dt as dt_util
from homeassistant.util.unit_conversion import PowerConverter

from ...base.coverage import Coverage, Gap, Why
from ...base.numbers import finite_number
from ...base.pacing import paced
from ...base.times import Window, format_time
from ...base.wording import counted, some
from ...ha.recorder.database import kept_days
from ...ha.recorder.statistics import Grain, Sample, Statistic
from ...home.entities import entity_info
from ...home.entity_view import entity_view
from ...home.history.history import ABSENT, NOT_STORED, REMOVED, History, async_over_rows
from ...home.history.key_attributes import attribute_changes, key_attributes
from ...home.history.reloads import async_without_reloads
from ...home.history.states import async_histories
from ...home.history.statistics import MAX_SAMPLES, async_samples, async_statistics
from ...home.spelling import squash
from ...privacy.view import Home
from .states import UNAVAILABLE
from .units import in_one_unit

NO_VALUE = frozenset({UNAVAILABLE, "unknown", REMOVED, ABSENT, NOT_STORED, ""})

_LONGEST_BY_HOUR = timedelta(days=60)
_WITH_UNITS = ("sensor.", "number.", "input_number.")
_NEVER_NUMERIC = ("select.", "input_select.", "text.", "input_text.")
# Their state is the time at which they last happened.
_MOMENTARY = ("event.", "button.", "input_button.", "scene.", "tag.", "notify.")
_LAST_RESET = "last_reset"
_NOT_RECORDED = "Not recorded: the recorder's settings leave it out, so its past is unknown."


class Measure(Enum):
    """What there is to add up of an entity."""

    TIME_IN_STATE = auto()
    OCCURRENCES = auto()
    USE = auto()
    ENERGY = auto()
    MEAN = auto()


@dataclass(kw_only=True)
class Track:
    """The changes of an entity's state or of one attribute, in one unit and through reloads."""

    entity_id: str
    name: str
    attribute: str | None
    changes: History
    updates: History
    unit: str | None = None
    state_class: str | None = None
    resets: Sequence[float] = ()
    """When a meter said that it began anew."""
    earlier: Sequence[Sample] = ()
    """Statistics, which stand in up to the end of the last one."""
    notes: list[str] = field(default_factory=list)
    coverage: Coverage

    @property
    def is_empty(self) -> bool:
        """Whether nothing is known of it. Its notes say why."""
        return not (self.changes.times or self.earlier)

    @cached_property
    def numbers(self) -> list[float | None]:
        """The number that each of the states spells, by its code."""
        return list(map(finite_number, self.changes.values))

    @cached_property
    def measure(self) -> Measure:
        """Numbers are such if they have a unit, or if every state that has a value is one."""
        if self.entity_id.startswith(_MOMENTARY) and not self.attribute:
            return Measure.OCCURRENCES
        values = self.changes.values_in(self.changes.window) - NO_VALUE
        enough = any if self.unit else all
        is_numeric = bool(values) and enough(finite_number(value) is not None for value in values)
        if self.entity_id.startswith(_NEVER_NUMERIC) or not (is_numeric or self.earlier):
            return Measure.TIME_IN_STATE
        if self.state_class in ("total", "total_increasing"):
            return Measure.USE
        return Measure.ENERGY if self.unit in PowerConverter.VALID_UNITS else Measure.MEAN


def sample_value(sample: Sample) -> float | None:
    """Return what stands for the state during a sample."""
    return sample.reading if sample.mean is None else sample.mean


def present_attribute(home: Home, entity_id: str, name: str) -> str | None:
    """Return an attribute that describes an entity, such as its unit."""
    value = (view := entity_view(home, entity_id)) and view.unmasked.attributes.get(name)
    return str(value) if value else None


async def async_tracks(
    home: Home,
    followed: Mapping[str, str | None],
    window: Window,
    *,
    with_key_attributes: bool = False,
    max_rows: int | None = None,
) -> list[Track]:
    """Read each entity's states, or the attribute that it is mapped to, in any letter case."""
    attributes = {
        entity_id: name and _spelt(name, _attribute_names(home, entity_id))
        async for entity_id, name in paced(followed.items())
    }
    settings = key_attributes(*followed) if with_key_attributes else []
    detailed = [
        entity_id
        async for entity_id, name in paced(attributes.items())
        if name
        or entity_id.startswith(_WITH_UNITS)
        or (settings and key_attributes(entity_id))
        or present_attribute(home, entity_id, ATTR_UNIT_OF_MEASUREMENT)
    ]
    names = {ATTR_UNIT_OF_MEASUREMENT, _LAST_RESET, *settings, *filter(None, attributes.values())}
    histories = await async_histories(home, detailed, window, attributes=names, max_rows=max_rows)
    if others := followed.keys() - histories.keys():
        histories |= await async_histories(home, others, window)
    tracks = [await _async_track(home, histories[e], a) async for e, a in paced(attributes.items())]
    bridged = await async_without_reloads(home, [track.changes for track in tracks])
    for track, changes in zip(tracks, bridged, strict=True):
        track.changes = changes
    return tracks


async def _async_track(home: Home, updates: History, attribute: str | None) -> Track:
    entity_id = updates.entity_id
    track = Track(
        entity_id=entity_id,
        name=info.name if (info := entity_info(home, entity_id)) else entity_id,
        attribute=attribute,
        changes=History(entity_id=entity_id, window=updates.window),
        updates=updates,
        coverage=Coverage(),
    )
    if attribute in updates.unrecorded:
        track.notes.append(f"Not recorded: Home Assistant keeps no {attribute}.")
        track.coverage = Coverage((Gap(Why.NEVER_RECORDED, entity_id),))
    elif not updates.recorded:
        track.notes.append(_NOT_RECORDED)
        track.coverage = Coverage((Gap(Why.EXCLUDED, entity_id),))
    elif attribute:
        await _async_follow_attribute(home, track, attribute)
    else:
        await _async_follow_state(home, track)
    return track


async def _async_follow_attribute(home: Home, track: Track, name: str) -> None:
    changes = await async_over_rows(lambda: track.updates.of_attribute(name), track.updates)
    values, track.coverage = changes.values_in(changes.window), changes.coverage
    if ABSENT in values and values <= {ABSENT, UNAVAILABLE, REMOVED}:
        real = some(_attribute_names(home, track.entity_id), 20) or "none"
        track.notes.append(f"It had no attribute {name}. It now has: {real}.")
    else:
        track.changes = changes


async def _async_follow_state(home: Home, track: Track) -> None:
    track.changes = updates = track.updates
    track.state_class = present_attribute(home, track.entity_id, "state_class")

    def prepare() -> None:
        converted, track.unit, track.notes = in_one_unit(updates)
        track.changes = converted.changes()
        if track.state_class == "total":
            resets = attribute_changes(updates, [_LAST_RESET])
            track.resets = [updates.times[each.row] for each in resets]

    if updates.changed:
        await async_over_rows(prepare, updates)
    track.unit = track.unit or present_attribute(home, track.entity_id, ATTR_UNIT_OF_MEASUREMENT)
    track.coverage = track.changes.coverage


def _attribute_names(home: Home, entity_id: str) -> list[str]:
    view = entity_view(home, entity_id)
    return list(map(str, view.unmasked.attributes)) if view else []


def _spelt(text: str, names: Sequence[str]) -> str:
    return text if text in names else next((n for n in names if squash(n) == squash(text)), text)


async def async_add_statistics(
    home: Home, tracks: Sequence[Track], window: Window, *, by_hour: bool = False
) -> None:
    """Let statistics stand in where the states do not reach back to the window's start."""
    start, end = window.timestamps
    short = {
        track.entity_id: track
        async for track in paced(tracks)
        if track.state_class
        and _first_time(track) - start >= Grain.HOUR
        # Statistics come in the present unit.
        and track.unit == present_attribute(home, track.entity_id, ATTR_UNIT_OF_MEASUREMENT)
    }
    if not short or not (statistics := await async_statistics(home, short)):
        return

    def add(statistic: Statistic, samples: list[Sample]) -> None:
        track = short[statistic.statistic_id]
        until = _first_time(track)
        usable = [
            s for s in samples if s.start < until and s.end <= end and sample_value(s) is not None
        ]
        # A new entity's first sample begins before its first state, and has nothing to add.
        if usable and usable[0].end <= until:
            track.earlier = usable
            if until - usable[-1].end < Grain.HOUR:
                track.coverage = _reaching_back(track.coverage, usable[0].start, start)

    latest = max(map(_first_time, short.values()))
    before = Window(window.start, dt_util.utc_from_timestamp(latest))
    hours = before.duration.total_seconds() / Grain.HOUR * len(statistics)
    is_long = before.duration > _LONGEST_BY_HOUR or hours > MAX_SAMPLES
    grain = Grain.DAY if is_long and not by_hour else Grain.HOUR
    await async_samples(home, statistics.values(), before, add, grain)


def _reaching_back(coverage: Coverage, first: float, start: float) -> Coverage:
    """Shorten the gap at the window's start, or drop it if less than an hour is left."""
    kept = coverage.without(Why.PURGED, Why.CAPPED)
    if first - start < Grain.HOUR:
        return kept
    end = dt_util.utc_from_timestamp(first)
    return Coverage(tuple(g if g in kept.gaps else replace(g, end=end) for g in coverage.gaps))


def _first_time(track: Track) -> float:
    changes = track.changes
    return changes.times[0] if changes.times else changes.window.end.timestamp()


def beginning(home: Home, track: Track) -> list[str]:
    """Say why the states do not reach back to the window's start, and what stands in for them."""
    changes = track.changes
    if (changes.times and not changes.known_from) or (track.is_empty and track.notes):
        return []
    days, is_cut = kept_days(home.hass), changes.missing_start is Why.CAPPED
    purged = changes.window.start < dt_util.utcnow() - timedelta(days=days)
    why = f" (the recorder keeps {counted(days, 'day')})" if purged else ""
    if not changes.times:
        note = f"No states are recorded for this window{why}."
    elif is_cut:
        note = f"Too many rows: states were read only from {format_time(changes.time(0))}."
    else:
        note = f"Recorded states begin at {format_time(changes.time(0))}{why}."
    if track.earlier:
        first = track.earlier[0]
        since = format_time(dt_util.utc_from_timestamp(first.start))
        kind, unit = (
            ("Daily", "day") if first.end - first.start > Grain.HOUR else ("Hourly", "hour")
        )
        return [f"{note} {kind} statistics stand in from {since}: times there are to the {unit}."]
    return [f"{note} Set end to that time for the part before." if is_cut else note]
