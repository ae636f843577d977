"""Rows of `events`: by type and content, counted, or by their context along with states."""

from collections.abc import Collection, Iterable
from itertools import batched
from typing import Any, NamedTuple

from homeassistant.components.recorder import db_schema
from homeassistant.core import EventOrigin
from homeassistant.helpers.json import json_dumps
from sqlalchemy import and_, func, literal_column, select
from sqlalchemy.orm import Session

from ..capability import Capability
from .sql import RawContext, among, batches, context_columns, raw_context, rows, unindexed
from .states import NOT_STORED, STATES, is_change

EVENTS = Capability("recorded_events", "recorded events")
EVENTS.names(
    db_schema,
    "EventData.data_id",
    "EventData.shared_data",
    "EventTypes.event_type",
    "EventTypes.event_type_id",
    "Events.context_id_bin",
    "Events.context_parent_id_bin",
    "Events.context_user_id_bin",
    "Events.data_id",
    "Events.event_id",
    "Events.event_type_id",
    "Events.origin_idx",
    "Events.time_fired_ts",
)

_CONTEXTS_A_QUERY = 500

type EventRow = tuple[float, str | None, RawContext, bool]
"""An event's POSIX time, its data as JSON, its context, and whether it came through the API."""


class LinkedRow(NamedTuple):
    """An event or a state, found by its context."""

    time: float
    is_state: bool
    name: str
    """The event's type, or the entity's id."""
    text: str | None
    """The event's data as JSON, or the state."""
    context: RawContext


def json_text(value: object) -> str:
    """Write a value as it stands in an event's stored data."""
    return json_dumps(value)


@EVENTS.probed
def type_keys(session: Session, event_types: Collection[str]) -> dict[str, int]:
    """Return the database's key for each type that has been recorded."""
    table = db_schema.EventTypes
    statement = select(table.event_type, table.event_type_id)
    return dict(rows(session, statement.where(table.event_type.in_(list(event_types)))))


@EVENTS.probed
def recorded_types(session: Session) -> list[str]:
    """Return every type of event that has been recorded."""
    return [name for (name,) in rows(session, select(db_schema.EventTypes.event_type)) if name]


def _of_type(statement: Any, key: int, start: float, end: float) -> Any:
    event = db_schema.Events
    return statement.where(event.event_type_id == key, event.time_fired_ts.between(start, end))


@EVENTS.probed
def newest_events(
    session: Session, key: int, start: float, end: float, most: int, containing: Iterable[str] = ()
) -> list[EventRow]:
    """Return the events of a type whose data holds all these texts, or was not stored."""
    event, data = db_schema.Events, db_schema.EventData
    statement = (
        select(event.time_fired_ts, data.shared_data, event.origin_idx, *context_columns(event))
        .outerjoin(data, event.data_id == data.data_id)
        .order_by(event.time_fired_ts.desc(), event.event_id.desc())
        .limit(most)
    )
    if holds := [data.shared_data.contains(text, autoescape=True) for text in containing]:
        statement = statement.where(and_(*holds) | (data.shared_data == NOT_STORED))
    texts: dict[str | None, str | None] = {}
    remote = EventOrigin.remote.idx
    return [
        (time, texts.setdefault(text, text), raw_context(*context), origin == remote)
        for batch in batches(session, _of_type(statement, key, start, end))
        for time, text, origin, *context in batch
    ]


@EVENTS.probed
def count_events(
    session: Session,
    key: int,
    start: float,
    end: float,
    most: int | None = None,
    where: Iterable[Any] = (),
) -> list[tuple[int, str | None, int, float]]:
    """Return each distinct data of a type's events, latest first: key, JSON, count, last time."""
    event, data = db_schema.Events, db_schema.EventData
    data_key = _data_key().label("data_key")
    counts = select(
        data_key, func.count().label("times"), func.max(event.time_fired_ts).label("latest")
    )
    grouped = _of_type(counts, key, start, end).where(*where).group_by(data_key).subquery()
    statement = (
        select(grouped.c.data_key, data.shared_data, grouped.c.times, grouped.c.latest)
        .select_from(grouped)
        .outerjoin(data, grouped.c.data_key == data.data_id)
    )
    return rows(session, statement.order_by(grouped.c.latest.desc()).limit(most))


@EVENTS.probed
def newest_with_data(
    session: Session,
    key: int,
    data_keys: Collection[int],
    start: float,
    end: float,
    most: int,
    where: Iterable[Any] = (),
) -> list[tuple[float, int, RawContext]]:
    """Return the time, data key and context of the latest events of a type that have these data."""
    event = db_schema.Events
    statement = (
        select(event.time_fired_ts, _data_key(), *context_columns(event))
        .where(among(_data_key(), data_keys), *where)
        .order_by(event.time_fired_ts.desc(), event.event_id.desc())
        .limit(most)
    )
    found = rows(session, _of_type(statement, key, start, end))
    return [(time, data_key, raw_context(*context)) for time, data_key, *context in found]


def _data_key() -> Any:
    """An event without data has the key 0."""
    return func.coalesce(db_schema.Events.data_id, literal_column("0"))


def _linked(is_state: bool) -> tuple[Any, Any, Any, Any]:
    """Return the table, its key, its time, and the query that gives a `LinkedRow` of it."""
    if is_state:
        state, meta = db_schema.States, db_schema.StatesMeta
        columns = select(
            state.last_updated_ts, meta.entity_id, state.state, *context_columns(state)
        )
        joined = columns.join(meta, state.metadata_id == meta.metadata_id)
        return state, state.state_id, state.last_updated_ts, joined
    event, types, data = db_schema.Events, db_schema.EventTypes, db_schema.EventData
    joined = (
        select(event.time_fired_ts, types.event_type, data.shared_data, *context_columns(event))
        .join(types, event.event_type_id == types.event_type_id)
        .outerjoin(data, event.data_id == data.data_id)
    )
    return event, event.event_id, event.time_fired_ts, joined


def _linked_rows(session: Session, statement: Any, is_state: bool) -> list[LinkedRow]:
    return [
        LinkedRow(time, is_state, name, text, raw_context(*context))
        for time, name, text, *context in rows(session, statement)
    ]


@EVENTS.probed
@STATES.probed
def context_rows(
    session: Session, context_id: bytes, until: float, most: int
) -> tuple[list[LinkedRow], bool]:
    """Return the first and the last rows under a context, and whether any lie between them."""
    found: dict[LinkedRow, None] = {}
    is_cut = False
    for is_state in (False, True):
        table, _key, time, statement = _linked(is_state)
        statement = statement.where(table.context_id_bin == context_id, unindexed(time) <= until)
        first = _linked_rows(session, statement.order_by(unindexed(time)).limit(most), is_state)
        found |= dict.fromkeys(first)
        if len(first) == most:
            latest = statement.order_by(unindexed(time).desc()).limit(most + 1)
            last = _linked_rows(session, latest, is_state)[::-1]
            is_cut |= last[0] not in found
            found |= dict.fromkeys(last)
    return sorted(found, key=lambda row: row.time), is_cut


@EVENTS.probed
@STATES.probed
def context_origins(
    session: Session, context_ids: Iterable[bytes], type_keys: Collection[int]
) -> dict[bytes, LinkedRow]:
    """Return the first change of state or event of these types under each context."""
    found: list[LinkedRow] = []
    for batch in batched(context_ids, _CONTEXTS_A_QUERY, strict=False):
        for is_state in (False, True):
            table, key, _time, statement = _linked(is_state)
            kind = (
                is_change(table) if is_state else among(unindexed(table.event_type_id), type_keys)
            )
            first = select(func.min(unindexed(key))).where(table.context_id_bin.in_(batch), kind)
            if keys := [row[0] for row in rows(session, first.group_by(table.context_id_bin))]:
                found += _linked_rows(session, statement.where(among(key, keys)), is_state)
    latest_first = sorted(found, key=lambda row: (row.time, row.is_state), reverse=True)
    return {row.context[0]: row for row in latest_first if row.context[0]}
