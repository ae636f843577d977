"""Adds up what an entity did in each of some stretches of time."""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import inf

from .slots import Slot
from .states import UNAVAILABLE
from .tracks import NO_VALUE, Measure, Track, sample_value

# As for Home Assistant's statistics, a smaller fall is a wobble and no reset.
_RESET_BELOW = 0.9


@dataclass(slots=True)
class Tally:
    """Sums over the time in which there was a value."""

    seconds: float = 0.0
    integral: float = 0.0
    """Each number times the seconds for which it held."""
    lowest: float = inf
    highest: float = -inf
    use: float = 0.0
    held: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    starts: Counter[str] = field(default_factory=Counter)
    """How often each state began. One that is back after an outage has not begun again."""

    @classmethod
    def of(cls, parts: Iterable[Tally]) -> Tally:
        """Add some up."""
        whole = cls()
        for part in parts:
            whole.add(part.seconds, part.integral, part.lowest, part.highest)
            whole.use += part.use
            whole.starts.update(part.starts)
            for state, seconds in part.held.items():
                whole.held[state] += seconds
        return whole

    @property
    def mean(self) -> float:
        """The mean, weighed by time."""
        return self.integral / self.seconds

    def add(self, seconds: float, integral: float, lowest: float, highest: float) -> None:
        """Add a stretch of numbers."""
        self.seconds += seconds
        self.integral += integral
        self.lowest, self.highest = min(self.lowest, lowest), max(self.highest, highest)


def tallies(track: Track, counted: Sequence[Slot], running: Sequence[Slot]) -> dict[int, Tally]:
    """Return the tally of each row in which there was a value.

    `running` are the slots less the time in which Home Assistant was down: a state says nothing of
    that time, where statistics have allowed for it.
    """
    rows: defaultdict[int, Tally] = defaultdict(Tally)
    _add_samples(track, counted, rows)
    if track.measure in (Measure.TIME_IN_STATE, Measure.OCCURRENCES):
        _add_states(track, running, rows)
    else:
        _add_numbers(track, running, rows)
    return {row: tally for row, tally in rows.items() if tally.seconds}


def time_unavailable(track: Track, slots: Sequence[Slot]) -> tuple[float, int]:
    """Return the seconds of some slots in which an entity was unavailable, and how often it was."""
    seconds, outages, was_down = 0.0, 0, False
    if UNAVAILABLE in (values := track.changes.values):
        for slot, rows in state_slots(track, slots):
            for start, end, code in spells(track, slot, rows):
                if is_down := values[code] == UNAVAILABLE:
                    seconds, outages = seconds + end - start, outages + (not was_down)
                was_down = is_down
    return seconds, outages


def state_slots(track: Track, slots: Sequence[Slot]) -> Iterator[tuple[Slot, range]]:
    """Yield the part of each slot that states speak for, with the rows in force during it."""
    if not (times := track.changes.times):
        return
    since = max(times[0], track.earlier[-1].end if track.earlier else -inf)
    for slot in slots:
        if slot.end > since:
            own = slot if slot.start >= since else slot._replace(start=since)
            yield own, range(bisect_right(times, own.start) - 1, bisect_left(times, own.end))


def spells(track: Track, slot: Slot, rows: range) -> Iterator[tuple[float, float, int]]:
    """Yield the start, the end and the code of each state within a slot."""
    edges = track.changes.times[rows.start : rows.stop]
    edges[0] = slot.start
    edges.append(slot.end)
    codes = track.changes.codes[rows.start : rows.stop]
    return zip(edges, islice(edges, 1, None), codes, strict=False)


def _add_states(track: Track, slots: Sequence[Slot], rows: defaultdict[int, Tally]) -> None:
    times, codes, values = track.changes.times, track.changes.codes, track.changes.values
    is_momentary = track.measure is Measure.OCCURRENCES
    begins, last = bytearray(len(codes)), None
    for index, code in enumerate(codes):
        if values[code] not in NO_VALUE:
            # A moment that comes to light after an outage is an earlier one.
            is_news = last is not None or not is_momentary or values[codes[index - 1]] == "unknown"
            begins[index], last = index > 0 and code != last and is_news, code
    for slot, own in state_slots(track, slots):
        tally = rows[slot.row]
        for start, end, code in spells(track, slot, own):
            if (state := values[code]) not in NO_VALUE or (is_momentary and state == "unknown"):
                tally.seconds += end - start
                tally.held[state] += end - start
        for index in range(bisect_left(times, slot.start, own.start), own.stop):
            if begins[index]:
                tally.starts[values[codes[index]]] += 1


def _add_numbers(track: Track, slots: Sequence[Slot], rows: defaultdict[int, Tally]) -> None:
    times, numbers = track.changes.times, track.numbers
    counts = _counts(track) if track.measure is Measure.USE else None
    for slot, own in state_slots(track, slots):
        seconds, integral, lowest, highest = 0.0, 0.0, inf, -inf
        for start, end, code in spells(track, slot, own):
            if (number := numbers[code]) is not None:
                seconds += end - start
                integral += number * (end - start)
                if number < lowest:
                    lowest = number
                if number > highest:
                    highest = number
        rows[slot.row].add(seconds, integral, lowest, highest)
        if counts:
            rows[slot.row].use += counts[own.stop] - counts[bisect_left(times, slot.start)]


def _counts(track: Track) -> array[float]:
    """Return what a meter had counted before each row, and after the last. Resets are no use."""
    counts, total = array("d", [0.0]), 0.0
    last, last_cycle = None, 0
    only_rises = track.state_class == "total_increasing"
    for time, code in zip(track.changes.times, track.changes.codes, strict=True):
        if (number := track.numbers[code]) is not None and not (only_rises and number < 0):
            cycle = bisect_right(track.resets, time)
            if last is not None:
                is_reset = cycle != last_cycle or (only_rises and number < _RESET_BELOW * last)
                total += number if is_reset else number - last
            last, last_cycle = number, cycle
        counts.append(total)
    return counts


def _add_samples(track: Track, slots: Sequence[Slot], rows: defaultdict[int, Tally]) -> None:
    """A sample that straddles two slots, as hours do in some time zones, is shared by time."""
    at = 0
    for sample in track.earlier:
        value = sample_value(sample) or 0.0
        lowest, highest = (value if v is None else v for v in (sample.minimum, sample.maximum))
        while at < len(slots) and slots[at].end <= sample.start:
            at += 1
        for index in range(at, len(slots)):
            if (slot := slots[index]).start >= sample.end:
                break
            seconds = min(slot.end, sample.end) - max(slot.start, sample.start)
            rows[slot.row].add(seconds, value * seconds, lowest, highest)
            rows[slot.row].use += (sample.change or 0.0) * seconds / (sample.end - sample.start)
