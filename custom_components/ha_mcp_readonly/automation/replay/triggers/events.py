"""Triggers on events: those on HA's bus, which the recorder keeps, and those in calendars."""

from array import array
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import Context, EventOrigin
from homeassistant.helpers import config_validation as cv

from ....base.answers.text import plain
from ....base.coverage import Gap, Why
from ....base.pacing import Deferred
from ....base.tree import KeyPath, as_list, as_mapping, children, leaves, nodes
from ....base.wording import counted, length, listing, moment, quoted
from ....home.history.uptime import Span
from ....home.spelling import slips_of
from .. import limits
from ..logic import BoundStep, EventFilter
from ..past import (
    CalendarQuery,
    EventQuery,
    Past,
    PastEvent,
    SlipQuery,
    StartsQuery,
    UndecidedError,
    is_masked,
)
from ..variables import Variables
from .busy import over_updates
from .firings import (
    Burst,
    Firing,
    Miss,
    Shortfall,
    TriggerResult,
    Undecided,
    gaps_of,
    over_known_part,
)

# These hold no credential, so the database may be asked for them on a caller's word.
_NAMING_KEYS = ("entity_id", "device_id", "domain", "service")
_ABSENT = object()
_AT_ONCE = timedelta(seconds=1)
_AN_INSTANT = timedelta(microseconds=1)

#: Returns the real starts of the automation, or None for a draft.
type _Starts = Callable[[], Sequence[PastEvent] | None]


@dataclass(frozen=True, slots=True)
class _Difference:
    """A key under which an event does not hold what is wanted."""

    path: KeyPath
    wanted: Any
    found: Any


def event(
    past: Past, trigger: BoundStep, span: Span, variables: Variables
) -> Iterator[TriggerResult]:
    """Replay an event trigger, or one that rests on an event."""
    assert trigger.events is not None
    written, rendered = trigger.events, partial(variables.value, past, at=span.start)
    wanted = EventFilter(
        as_list(rendered(written.event_types)),
        [as_mapping(rendered(each)) for each in written.data],
        rendered(written.context),
        written.is_own,
    )
    naming = tuple(
        (key, value)
        for key in _NAMING_KEYS
        if isinstance(value := wanted.data[0].get(key), str)
        and all(each.get(key) == value for each in wanted.data)
    )

    def starts() -> Sequence[PastEvent] | None:
        return past.events(StartsQuery(variables.this)).found if variables.this else None

    for event_type in map(str, wanted.event_types):
        if event_type == EVENT_STATE_CHANGED:
            yield from _state_changed(past, trigger, wanted, span)
            continue
        read = past.events(EventQuery(event_type, naming))
        replay = partial(_replay, trigger, wanted, event_type, read.found, starts)
        yield from over_known_part(trigger, span, read.coverage.gaps, replay)
        if not read.found and _is_wordy(event_type):
            for each in _within(past.events(SlipQuery(event_type)).found, span)[-1:]:
                came = f"the event {each.shown()['event_type']} came at {moment(each.at)}"
                why = f"{came}, but the trigger spells its type {event_type}"
                yield Miss(each.at, trigger, Shortfall.MISSPELT_EVENT, why)


def _replay(
    trigger: BoundStep,
    wanted: EventFilter,
    event_type: str,
    events: Sequence[PastEvent],
    starts: _Starts,
    span: Span,
) -> Iterator[TriggerResult]:
    compared: dict[int, list[_Difference]] = {}
    near: deque[tuple[PastEvent, _Difference]] = deque(maxlen=limits.NEAR_MISSES)
    events, places, times = _within(events, span), array("I"), array("d")
    for place, each in enumerate(events):
        if (differences := compared.get(id(each.unmasked))) is None:
            differences = compared[id(each.unmasked)] = _compare(wanted, event_type, each)
        if wanted.context:
            context = each.context().as_dict()
            differences = differences + [
                _Difference(("context", key), value, context.get(key))
                for key, value in wanted.context.items()
                if context.get(key) not in (as_list(value) or [None])
            ]
        if not differences:
            places.append(place)
            times.append(each.at.timestamp())
        elif len(differences) == 1:
            near.append((each, differences[0]))

    def firing(place: int) -> Firing:
        each = events[places[place]]
        data = _fired(event_type, each.shown(), each.at, each.context(), is_remote=each.is_remote)
        return Firing(each.at, trigger, f"the event {event_type} came", data)

    key = next((key for data in wanted.data for key in _keys_of_lists(data)), None)
    # An integration knows what its own events hold.
    if (
        key is None
        or trigger.type == "device"
        or _held_lists(Deferred(events.__getitem__, places), starts)
    ):
        yield Burst(trigger, times, firing)
    else:
        why = (
            f"{counted(len(places), f'{event_type} event')} matched if {key} was a list,"
            " but not if it was a tuple, which the recorder stores alike"
        )
        yield Undecided(trigger, why, events[places[0]].at - _AN_INSTANT, events[places[-1]].at)
    yield from (_near_miss(trigger, event_type, *each) for each in near)


def _fired(
    event_type: str, data: Any, at: datetime, context: Context, *, is_remote: bool = False
) -> dict[str, Any]:
    """Return what an event puts in the `trigger` variable."""
    origin = EventOrigin.remote if is_remote else EventOrigin.local
    times = {"time_fired": at, "time_fired_timestamp": at.timestamp()}
    fired = {"event_type": event_type, "data": data, "origin": origin, "context": context.as_dict()}
    return {"event": fired | times}


def _keys_of_lists(data: Mapping[Any, Any]) -> Iterator[str]:
    return (str(key) for node in nodes(data) for key, v in children(node) if isinstance(v, list))


def _held_lists(events: Sequence[PastEvent], starts: _Starts) -> bool:
    """To Home Assistant a tuple is no list. Tuples are rare, so it takes missing runs to doubt."""
    if all(each.is_remote for each in events) or (real := starts()) is None:
        return True
    return any(
        _within(events, Span(start.at - _AT_ONCE, start.at + _AN_INSTANT))
        for start in _within(real, Span(events[0].at - _AN_INSTANT, events[-1].at + _AT_ONCE))
    )


def _within(events: Sequence[PastEvent], span: Span) -> Sequence[PastEvent]:
    first, last = (bisect_right(events, at, key=lambda e: e.at) for at in (span.start, span.end))
    return events[first:last]


def _compare(wanted: EventFilter, event_type: str, event: PastEvent) -> list[_Difference]:
    """Return how an event differs from the nearest of the data that is wanted."""
    data = event.unmasked if wanted.is_own else event.shown()
    nearest = min((list(_differences(each, data, ())) for each in wanted.data), key=len)
    if wanted.is_own:
        return nearest
    # Whether a caller's word equals a masked value must not show.
    certain = [d for d in nearest if not any(is_masked(leaf) for _, leaf in leaves(d.found))]
    if nearest and not certain:
        raise UndecidedError(f"the {_key(nearest[0].path)} of {event_type} events is masked")
    return certain


def _differences(wanted: Mapping[Any, Any], data: Any, path: KeyPath) -> Iterator[_Difference]:
    # HA compares with a schema if anything is nested, and to that a list is a choice of items.
    is_schema = bool(path) or any(isinstance(value, Mapping) for value in wanted.values())
    for key, value in wanted.items():
        found = data.get(key, _ABSENT)
        if isinstance(value, Mapping) and isinstance(found, Mapping):
            yield from _differences(value, found, (*path, key))
        elif is_schema and isinstance(value, list) and isinstance(found, list):
            if not all(_is_among(item, value) for item in found):
                yield _Difference((*path, key), value, found)
        elif found != value:
            yield _Difference((*path, key), value, found)


def _is_among(item: Any, choices: Sequence[Any]) -> bool:
    return any(not any(_differences({0: each}, {0: item}, (0,))) for each in choices)


def _near_miss(
    trigger: BoundStep, event_type: str, event: PastEvent, difference: _Difference
) -> Miss:
    """Word what the event held. What is wanted may be a secret or a guess, and is left out."""
    *parents, last = difference.path
    is_context = parents == ["context"] and event.unmasked.get("context") is None
    holder: Any = {last: difference.found} if is_context else event.shown()
    for parent in () if is_context else parents:
        holder = as_mapping(holder).get(parent)
    holder, key = as_mapping(holder), _key(difference.path)
    came = f"the event {event_type} came at {moment(event.at)}"
    shortfall, wanted, found = Shortfall.MISSPELT_EVENT, difference.wanted, holder.get(last)
    if difference.found is _ABSENT:
        same = [name for name, value in holder.items() if value == wanted]
        if meant := [*same, *slips_of(str(last), map(str, holder))]:
            held = f"{meant[0]}: {_text(holder[meant[0]])}"
            why = f"{came} with {held}, but the trigger wants the key {key}"
        else:
            shortfall, keys = Shortfall.OTHER_EVENT, listing(holder, "and")
            why = f"{came} without the key {key} that the trigger wants: it had {keys or 'no data'}"
    elif (is_retyped := str(found) == str(wanted) or as_list(found) == as_list(wanted)) or (
        slips_of(str(wanted), [str(found)]) and _is_wordy(wanted)
    ):
        fault = f"has it as {_type(wanted)}" if is_retyped else "spells it otherwise"
        why = f"{came} with {key}: {_text(found)} ({_type(found)}), but the trigger {fault}"
    else:
        shortfall = Shortfall.OTHER_EVENT
        why = f"{came} with {key}: {_text(found)}, and the trigger wants another {last}"
    return Miss(event.at, trigger, shortfall, why)


def _is_wordy(value: Any) -> bool:
    """One digit off is another button, and no slip of the hand."""
    return not any(map(str.isdigit, str(value)))


def _key(path: KeyPath) -> str:
    return ".".join(map(str, path))


def _text(value: Any) -> str:
    return quoted(value if isinstance(value, str) else plain(value))


def _type(value: Any) -> str:
    if isinstance(value, bool):
        return "a boolean"
    return (
        "a number"
        if isinstance(value, int | float)
        else "text"
        if isinstance(value, str)
        else "a list"
    )


def _state_changed(
    past: Past, trigger: BoundStep, wanted: EventFilter, span: Span
) -> Iterator[TriggerResult]:
    """These are recorded as each entity's states."""
    entity_id = wanted.data[0].get("entity_id")
    if wanted.context or wanted.data[0].keys() != {"entity_id"} or not isinstance(entity_id, str):
        raise UndecidedError(Gap(Why.CAPPED, "every change of every entity"))

    def one_by_one(part: Span) -> Iterator[Firing]:
        for change in past.changes(entity_id, part):
            data = {"entity_id": entity_id, "old_state": change.old, "new_state": change.new}
            context = change.new.context if change.new else Context()
            fired = _fired(str(EVENT_STATE_CHANGED), data, change.at, context)
            yield Firing(change.at, trigger, f"{entity_id} changed", fired)

    replay = partial(over_updates, trigger, [past.history(entity_id)], one_by_one=one_by_one)
    return over_known_part(trigger, span, gaps_of(past, [entity_id]), replay)


def calendar(
    past: Past, trigger: BoundStep, span: Span, _variables: Variables
) -> Iterator[TriggerResult]:
    """Replay a calendar trigger over the events that the calendar has for that time."""
    edge, offset = (
        trigger.options.get("event", "start"),
        cv.time_period(trigger.options.get("offset", 0)),
    )
    if trigger.options.get("offset_type") == "before":
        offset = -offset
    lead = (
        f"it was {length(abs(offset))} {'before' if offset.days < 0 else 'after'} "
        if offset
        else ""
    )

    def replay(entity_id: str, events: Sequence[PastEvent], part: Span) -> Iterator[Firing]:
        for each in _within(events, part):
            data = {"entity_id": entity_id, "event": edge, "offset": offset}
            cause = f"{lead}an event of {entity_id} {edge}ed"
            yield Firing(each.at, trigger, cause, data | {"calendar_event": each.shown()})

    past.wanted_events.update(
        {CalendarQuery(each, edge, offset) for each in trigger.entity_ids} - past.event_lists.keys()
    )
    for entity_id in trigger.entity_ids:
        read = past.events(CalendarQuery(entity_id, edge, offset))
        yield from over_known_part(
            trigger, span, read.coverage.gaps, partial(replay, entity_id, read.found)
        )
