"""What the replay knows of the past, and what it has found that it still needs."""

import re
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from astral import Observer  # type: ignore[import-untyped]
from homeassistant.core import Context, State

from ...base.coverage import Coverage, Gap, Read, Why
from ...base.tree import Tag, leaves
from ...base.wording import subject
from ...home.history.history import History
from ...home.history.uptime import Span
from ...privacy.mask import has_mask
from ...privacy.scope import HIDDEN
from ..jinja import facts_of

_EVER = datetime.min.replace(tzinfo=UTC)
_WRITTEN_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:")


class UndecidedError(Exception):
    """History cannot settle the question. The message says why."""

    def __init__(self, why: str | Gap) -> None:
        """Take the reason in words, or the gap in what was read."""
        self.gap = why if isinstance(why, Gap) else None
        super().__init__(in_words(why) if isinstance(why, Gap) else why)


def in_words(gap: Gap) -> str:
    """Return a gap as a clause."""
    return f"history lacks {gap.subject}{gap.stretch} ({gap.why})"


def is_masked(value: Any) -> bool:
    """Tell whether a value stands in for a secret or for something hidden."""
    return isinstance(value, Tag) or (
        isinstance(value, str) and (has_mask(value) or HIDDEN in value)
    )


@dataclass(frozen=True, slots=True)
class Change:
    """One state_changed event. A missing state means that the entity did not exist."""

    at: datetime
    entity_id: str
    old: State | None
    new: State | None
    row: int = 0


@dataclass(frozen=True, slots=True)
class Question:
    """A template to render at a past moment."""

    source: str
    at: datetime
    # Tells apart sets of variables, which cannot be hashed themselves.
    key: Hashable = None
    variables: Mapping[str, Any] = field(default_factory=dict, compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Rendering:
    """What a template gave, and what it read to do so."""

    text: str = ""
    value: Any = None
    error: str | None = None
    entities: frozenset[str] = frozenset()
    reads_clock: bool = False
    undecided: str | Gap | None = None


@dataclass(frozen=True, slots=True)
class EventQuery:
    """The recorded events of one type. `naming` is what the wanted ones all hold, by key."""

    event_type: str
    naming: tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class CalendarQuery:
    """The starts or the ends of a calendar's events, moved by an offset."""

    entity_id: str
    edge: str
    offset: timedelta


@dataclass(frozen=True, slots=True)
class StartsQuery:
    """The real starts of an automation or script, from the last one before the window."""

    entity_id: str


@dataclass(frozen=True, slots=True)
class SlipQuery:
    """The events whose type was probably meant by one never recorded. Their data is that type."""

    event_type: str


type Query = EventQuery | CalendarQuery | StartsQuery | SlipQuery


@dataclass(frozen=True, slots=True)
class PastEvent:
    """An event on the bus or in a calendar."""

    at: datetime
    unmasked: Mapping[str, Any] = field(repr=False)
    """Shared between events with the same data."""
    shown: Callable[[], Mapping[str, Any]]
    context: Callable[[], Context] = Context
    is_remote: bool = False


@dataclass(slots=True)
class Past:
    """The recorded past, filled on demand.

    The replay does no I/O. Whatever it asks for and does not find is noted as wanted and is
    undecided for that pass; the caller fetches it and replays, until nothing is wanted.
    """

    observer: Observer
    # Unless the location is shared, coordinates are rounded, and too coarse to place anyone.
    has_exact_positions: bool
    histories: dict[str, History] = field(default_factory=dict)
    outlines: dict[Hashable, dict[str, History]] = field(default_factory=dict)
    """By trigger or condition, histories that hold only the rows which matter to it."""
    renderings: dict[Question, Rendering] = field(default_factory=dict)
    event_lists: dict[Query, Read[Sequence[PastEvent]]] = field(default_factory=dict)
    wanted_histories: set[str] = field(default_factory=set)
    wanted_renderings: set[Question] = field(default_factory=set)
    wanted_events: set[Query] = field(default_factory=set)

    def seen_by(self, step: Hashable) -> Past:
        """Return the past with a step's outlines. What that comes to want, this wants too."""
        own = self.outlines.get(step)
        return replace(self, histories=self.histories | own) if own else self

    def want(self, entity_ids: Iterable[str]) -> None:
        """Ask for several histories at once, which saves passes."""
        self.wanted_histories.update(set(entity_ids) - self.histories.keys())

    def history(self, entity_id: str) -> History:
        """Return all that is known of one entity."""
        if entity_id not in self.histories:
            self.wanted_histories.add(entity_id)
            raise UndecidedError(f"the history of {entity_id} was not read")
        return self.histories[entity_id]

    def events(self, query: Query) -> Read[Sequence[PastEvent]]:
        """Return events, oldest first."""
        if query not in self.event_lists:
            self.wanted_events.add(query)
            raise UndecidedError("its events were not read")
        return self.event_lists[query]

    def last_triggered(self, entity_id: str, at: datetime) -> datetime | None:
        """Return when an automation or script had really last started. No state records that."""
        read = self.events(StartsQuery(entity_id))
        before = bisect_left(read.found, at, key=lambda each: each.at)
        last = read.found[before - 1].at if before else None
        if gaps := gaps_between(read.coverage, last or _EVER, at).gaps:
            raise UndecidedError(gaps[0])
        return last

    def index(self, entity_id: str, at: datetime, attribute: str | None = None) -> int:
        """Return the update in force at a moment, provided that it and `attribute` are known."""
        history = self.history(entity_id)
        if gap := gap_at(gaps_in(history), at):
            raise UndecidedError(gap)
        index = history.index_at(at)
        if attribute is not None:
            require_attribute(history, index, attribute)
        return index

    def state(self, entity_id: str, at: datetime, attribute: str | None = None) -> State | None:
        """Return the state in force at a moment, provided that it and `attribute` are known."""
        return state_in(self.history(entity_id), self.index(entity_id, at, attribute))

    @staticmethod
    def change(history: History, index: int) -> Change:
        """Return one update as a change."""
        old = None if history.appeared(index) else state_in(history, index - 1)
        return Change(history.time(index), history.entity_id, old, state_in(history, index), index)

    def changes(self, entity_id: str, span: Span) -> Iterator[Change]:
        """Yield an entity's changes after the start of a span, up to its end."""
        history = self.history(entity_id)
        rows = history.indexes(span.start, span.end)
        new = state_in(history, rows.start - 1)
        for index in rows:
            old, new = None if history.appeared(index) else new, state_in(history, index)
            yield Change(history.time(index), entity_id, old, new, index)

    def render_all(self, questions: Sequence[Question]) -> list[Rendering]:
        """Return the renderings of templates, all of which must be decided."""
        if missing := [question for question in questions if question not in self.renderings]:
            self.wanted_renderings.update(missing)
            raise UndecidedError("its template was not rendered")
        renderings = [self.renderings[question] for question in questions]
        for question, rendering in zip(questions, renderings, strict=True):
            if rendering.undecided:
                raise UndecidedError(rendering.undecided)
            for entity_id in rendering.entities:
                self.require_readable(entity_id, question.source, question.at)
        return renderings

    def render(self, question: Question) -> Rendering:
        """Return the rendering of one template."""
        return self.render_all([question])[0]

    def require_readable(self, entity_id: str, template: str, at: datetime) -> None:
        """Refuse a template that may read something of an entity which is unknown or masked.

        A rendering does not say which attributes it read, so this goes by the words in it.
        """
        history, names = self.history(entity_id), facts_of(template).attributes
        if (index := self.index(entity_id, at)) < 0:
            return
        if is_masked(history.text(index)):
            raise UndecidedError(f"{entity_id} is masked")
        if "last_reported" in names:
            raise UndecidedError(Gap(Why.NEVER_RECORDED, f"the last_reported of {entity_id}"))
        if "attr" not in template:
            return
        if history.lacks_attributes(index):
            require_attribute(history, index, "attributes")
        attributes, present = history.attributes(index), history.present
        for name in names:
            require_attribute(history, index, name)
            value = attributes.get(name)
            if any(is_masked(leaf) for _, leaf in leaves(value)):
                raise UndecidedError(f"{subject(entity_id, name)} is masked")
            is_time = isinstance(value, str) and _WRITTEN_TIME.match(value)
            if is_time and (present is None or present.attributes.get(name) is None):
                why = f"history does not show whether {subject(entity_id, name)} was a time or text"
                raise UndecidedError(why)


def state_in(history: History, index: int) -> State | None:
    """Return an update as a state, or None if the entity did not exist."""
    return history.state(index) if index >= 0 else None


def require_attribute(history: History, index: int, name: str) -> None:
    """Refuse an attribute that the recorder did not keep of an update."""
    if index < 0 or history.is_live(index):
        return
    if name in history.unrecorded:
        raise UndecidedError(Gap(Why.NEVER_RECORDED, subject(history.entity_id, name)))
    if history.lacks_attributes(index) and history.state(index) is not None:
        raise UndecidedError(Gap(Why.TOO_LARGE, f"the attributes of {history.entity_id}"))


def gaps_in(history: History, *, of_attributes: bool = False) -> list[Gap]:
    """Return the stretches in which an entity's state, or also its attributes, are unknown."""
    gaps = []
    for gap in history.coverage.gaps:
        if gap.why is Why.TOO_LARGE:
            gaps += [replace(gap, subject=f"the attributes of {gap.subject}")] * of_attributes
        elif gap.start and not gap.end and history.live_index is not None:
            # However far behind the recorder is, the present state holds from its own time.
            gaps.append(replace(gap, end=history.time(history.live_index)))
        else:
            gaps.append(gap)
    return gaps


def gap_at(gaps: Iterable[Gap], at: datetime) -> Gap | None:
    """Return a gap that a moment falls in."""
    return next((g for g in gaps if (g.start or at) <= at and (g.end is None or at < g.end)), None)


def gaps_between(coverage: Coverage, start: datetime, end: datetime) -> Coverage:
    """Keep the gaps that touch a stretch of time."""
    return Coverage(
        tuple(g for g in coverage.gaps if (g.start or end) <= end and (not g.end or g.end > start))
    )
