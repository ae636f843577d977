"""One entity's history as an answer: the figures first, then what stands out, then the detail."""

from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from homeassistant.util import dt as dt_util

from ...base.answers.records import Bare, JsonOnly, Page, Title
from ...base.answers.text import plain
from ...base.times import Window, format_duration, format_time
from ...base.wording import counted
from ...home.history.history import History
from ...home.history.key_attributes import AttributeChange, attribute_changes, key_attributes
from .amounts import Measured, shown_state
from .numbers import NumberSummary, Point, summarise_numbers, tidy
from .slots import Slot
from .states import UNAVAILABLE, Burst, Span, flapping, outages, repeated_outages, time_in_states
from .tracks import NO_VALUE, Measure, Track, sample_value

_DOWN = "(Home Assistant was down)"
_STATES_SHOWN = 8
_VALUES_SHOWN = 4
# These are set or counted, so a mean of two values is one that never was.
_STEPWISE = ("zone.", "counter.", "number.", "input_number.")
_LEVELS = 6
_STEPS_SHOWN = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Figures:
    """The mean and the median weigh each value by how long it held."""

    mean: float
    median: float
    min: float
    min_at: datetime
    max: float
    max_at: datetime
    last: float
    unit: str | None


@dataclass(frozen=True, slots=True)
class Reading:
    """One point of a series."""

    at: Bare[datetime]
    value: Bare[float]


@dataclass(frozen=True, slots=True)
class Share:
    """The time spent in one state. `times` is how often it began within the window."""

    state: Bare[str]
    duration: Bare[timedelta]
    percent: float
    times: int


@dataclass(frozen=True, slots=True)
class Change:
    """A new state, and how long it lasted. The last one may have outlasted the window."""

    at: Bare[datetime]
    state: Bare[str]
    lasted: timedelta | None
    lasted_at_least: timedelta | None


@dataclass(frozen=True, slots=True)
class AttributeSummary:
    """What an attribute did that is an entity's point, as a thermostat's target is."""

    name: Bare[str]
    summary: Bare[str]
    changes: int


@dataclass(frozen=True, slots=True, kw_only=True)
class EntityHistory:
    """What one entity did. Numbers have `figures` and a `series`; other states the rest."""

    title: Title[str]
    entity_id: JsonOnly[str]
    figures: Bare[Figures | None] = None
    notes: Bare[list[str]] = field(default_factory=list)
    attributes: list[AttributeSummary] = field(default_factory=list)
    time_in_state: Page[Share] | None = None
    series: Page[Reading] | None = None
    latest_changes: Page[Change] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Course:
    """States with the POSIX times at which they began, up to `end`."""

    times: Sequence[float]
    states: Sequence[str]
    codes: Sequence[object]
    """Equal where the states are, which equal masks need not be."""
    end: float
    downtimes: Sequence[Span]


def describe(
    measured: Measured,
    downtimes: Sequence[Window],
    buckets: tuple[Sequence[Slot], int],
    limit: int,
    offset: int,
) -> EntityHistory:
    """Summarise an entity that was added up in buckets of so many seconds, with rows of detail."""
    track = measured.track
    history = EntityHistory(title=f"{track.entity_id} ({track.name})", entity_id=track.entity_id)
    if track.is_empty:
        return history
    settings = () if track.attribute else key_attributes(track.entity_id)
    history = replace(history, attributes=summarise_attributes(track.updates, settings))
    course = _course(track, downtimes)
    known = _without_downtimes(course)
    numbers = None
    if track.measure not in (Measure.TIME_IN_STATE, Measure.OCCURRENCES):
        numbers = summarise_numbers(known.times, known.states, known.end)
    figures = _figures(numbers, track) if numbers else None
    if len(course.states) == 1:
        state = f"{shown_state(course.states[0])} {(numbers and track.unit) or ''}".rstrip()
        what = "No change" if numbers or track.attribute else "No change of state"
        is_whole = track.changes.known_from is None and track.coverage.is_whole
        when = "in this window" if is_whole else "in what is recorded"
        shares = _shares(course, known) if len(known.states) > 1 and not numbers else None
        notes = [f"{what} {when}: it was {state}."]
        return replace(history, figures=figures, notes=notes, time_in_state=shares)
    notes = _outage_notes(course)
    history = replace(history, figures=figures, notes=notes)
    if numbers and not offset:
        is_stepwise = track.entity_id.startswith(_STEPWISE) or (
            numbers.distinct <= _LEVELS and not track.state_class
        )
        most = max(limit, _STEPS_SHOWN) if is_stepwise else limit
        if not track.earlier and (is_stepwise or len(course.states) <= most):
            return replace(history, series=_readings(track, most))
        return replace(history, series=_means(measured, *buckets, len(course.states)))
    if not numbers and (burst := flapping(course.times, course.codes)):
        notes.append(f"Flapping: {_burst(burst, 'change')}.")
    shares = None if numbers or offset else _shares(course, known)
    return replace(history, time_in_state=shares, latest_changes=_changes(course, limit, offset))


def _course(track: Track, downtimes: Sequence[Window]) -> Course:
    """Put each sample's mean before the states. Time that no sample covers has no value."""
    changes, end = track.changes, track.changes.window.end.timestamp()
    down = [Span(*each.timestamps) for each in downtimes]
    if not track.earlier:
        return Course(
            times=changes.times, states=changes.states, codes=changes.codes, end=end, downtimes=down
        )
    since = track.earlier[-1].end
    first = max(0, bisect_right(changes.times, since) - 1)
    later = changes.times[first:]
    if later:
        later[0] = max(later[0], since)
    times, states = array("d"), []
    starts = [*(sample.start for sample in track.earlier[1:]), later[0] if later else end]
    for sample, next_start in zip(track.earlier, starts, strict=True):
        times.append(sample.start)
        states.append(str(tidy(sample_value(sample) or 0.0)))
        if sample.end != next_start:
            times.append(sample.end)
            states.append("unknown")
    states += changes.states[first:]
    down = [Span(max(each.start, since), each.end) for each in down if each.end > since]
    return Course(times=times + later, states=states, codes=states, end=end, downtimes=down)


def summarise_attributes(updates: History, names: Sequence[str]) -> list[AttributeSummary]:
    """Say what each of these attributes did, if it changed."""
    changes: dict[str, list[AttributeChange]] = {name: [] for name in names}
    for change in attribute_changes(updates, names) if names else ():
        changes[change.name].append(change)
    return [
        AttributeSummary(name, _attribute_summary(updates, own), len(own))
        for name, own in changes.items()
        if own
    ]


def _attribute_summary(updates: History, changes: list[AttributeChange]) -> str:
    steps = [
        f"{shown_state(plain(c.new))} from {format_time(updates.time(c.row))}"
        for c in changes[-_VALUES_SHOWN:]
    ]
    if len(changes) <= _VALUES_SHOWN:
        first = [] if changes[0].old is None else [shown_state(plain(changes[0].old))]
        return ", then ".join([*first, *steps])
    values = [
        value for change in changes for value in (change.old, change.new) if value is not None
    ]
    if all(type(value) in (int, float) for value in values):
        return f"between {plain(min(values))} and {plain(max(values))}; last {steps[-1]}"
    own = updates.of_attribute(changes[0].name)
    shares = time_in_states(own.times, own.states, updates.window.end.timestamp())
    longest = [share for share in shares if share.state not in NO_VALUE][:_VALUES_SHOWN]
    held = (
        f"{shown_state(each.state)} {_duration(each.seconds)} ({counted(each.entered, 'time')})"
        for each in longest
    )
    return f"{', '.join(held)}; last {steps[-1]}"


def _without_downtimes(course: Course) -> Course:
    """Mark the time of which nothing is known: from each stop to the next row or start."""
    if not course.downtimes:
        return course
    times, states = array("d", course.times), list(course.states)
    for stop, start in course.downtimes:
        if after := bisect_right(times, stop):
            marks = [(stop, _DOWN)]
            if start < (times[after] if after < len(times) else course.end):
                marks.append((start, states[after - 1]))
            times[after:after] = array("d", (time for time, _ in marks))
            states[after:after] = (state for _, state in marks)
    return replace(course, times=times, states=states)


def _figures(numbers: NumberSummary, track: Track) -> Figures:
    """A sample's extremes were reached, where the course holds only its mean."""
    lows = [Point(s.start, tidy(s.minimum)) for s in track.earlier if s.minimum is not None]
    highs = [Point(s.start, tidy(s.maximum)) for s in track.earlier if s.maximum is not None]
    lowest = min([*lows, numbers.minimum], key=lambda point: point.value)
    highest = max([*highs, numbers.maximum], key=lambda point: point.value)
    return Figures(
        mean=tidy(numbers.mean),
        median=numbers.median,
        min=lowest.value,
        min_at=_at(lowest.time),
        max=highest.value,
        max_at=_at(highest.time),
        last=numbers.last,
        unit=track.unit,
    )


def _readings(track: Track, most: int) -> Page[Reading]:
    times, codes, numbers = track.changes.times, track.changes.codes, track.numbers
    rows = array("I", (row for row, code in enumerate(codes) if numbers[code] is not None))
    readings = [Reading(_at(times[row]), numbers[codes[row]] or 0.0) for row in rows[-most:]]
    return Page(readings, len(rows), rest="The latest; a higher limit gives more.")


def _means(measured: Measured, buckets: Sequence[Slot], width: int, rows: int) -> Page[Reading]:
    tallies = sorted(measured.rows.items())
    readings = [Reading(_at(buckets[row].start), tidy(tally.mean)) for row, tally in tallies]
    rest = f"Each is the mean of {_duration(width)}; a higher limit gives finer ones."
    return Page(readings, max(rows, len(readings) + 1), rest=rest)


def _shares(course: Course, known: Course) -> Page[Share] | None:
    shares = time_in_states(known.times, known.states, course.end)
    # Where no state comes twice, as with times and titles, the changes say it all.
    if len(shares) >= len(course.states) > _STATES_SHOWN // 2:
        return None
    # A state that is still there after a restart has not begun again.
    entered = Counter(course.states[1:])
    whole = (course.end - course.times[0]) or 1
    rows = [
        Share(
            shown_state(share.state),
            timedelta(seconds=share.seconds),
            round(100 * share.seconds / whole, 1),
            entered.get(share.state, share.entered if share.state == _DOWN else 0),
        )
        for share in shares[:_STATES_SHOWN]
    ]
    return Page(rows, len(shares), rest="The others held for less time.")


def _changes(course: Course, limit: int, offset: int) -> Page[Change]:
    times, last = course.times, len(course.states) - 1
    rows = [
        Change(
            _at(times[index]),
            shown_state(course.states[index]),
            timedelta(seconds=times[index + 1] - times[index]) if index < last else None,
            timedelta(seconds=course.end - times[index]) if index == last else None,
        )
        for index in range(last, 0, -1)[offset : offset + limit]
    ]
    return Page(rows, last, offset)


def _outage_notes(course: Course) -> list[str]:
    if not (spans := outages(course.times, course.states, course.end)):
        return []
    longest = max(spans, key=lambda span: span.seconds)
    note = f"Unavailable for {_duration(sum(span.seconds for span in spans))}"
    if len(spans) > 1:
        note += f" in {len(spans)} outages; the longest was {_duration(longest.seconds)}"
    note += f" from {format_time(_at(longest.start))}."
    if course.states[-1] == UNAVAILABLE:
        note += " It was unavailable at the window's end."
    burst = repeated_outages(spans)
    return [note, f"Flapping: {_burst(burst, 'outage')}."] if burst else [note]


def _burst(burst: Burst, noun: str) -> str:
    start = format_time(_at(burst.span.start))
    return f"{counted(burst.count, noun)} within {_duration(burst.span.seconds)} from {start}"


def _duration(seconds: float) -> str:
    return format_duration(timedelta(seconds=seconds))


def _at(time: float) -> datetime:
    return dt_util.utc_from_timestamp(time)
