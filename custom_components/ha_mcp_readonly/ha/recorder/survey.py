"""Cheap looks at the whole home, which decide what a search for patterns reads."""

from collections.abc import Collection, Iterator
from itertools import chain

from homeassistant.components.recorder import db_schema
from homeassistant.core import HomeAssistant
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from .database import in_two_threads
from .events import EVENTS
from .sql import among, batches, key_lists, rows, shared_key_lists, without_jit
from .states import STATES, by_entity


@STATES.probed
def rows_written(
    hass: HomeAssistant, session: Session, keys: Collection[int], start: float, end: float
) -> dict[int, int]:
    """Count the rows of each entity that has any, from an index alone."""
    row = db_schema.States
    without_jit(session)
    counts = by_entity(
        select(row.metadata_id, func.count())
        .where(row.last_updated_ts.between(start, end))
        .group_by(row.metadata_id)
    )
    parts = (counts.where(among(row.metadata_id, some)) for some in shared_key_lists(session, keys))
    return dict(chain(*in_two_threads(hass, session, rows, parts)))


@EVENTS.probed
def parentless_contexts(
    session: Session, type_key: int, start: float, end: float, most: int
) -> set[bytes]:
    """Return the ids of the contexts of a type's latest events that nothing else led to."""
    event = db_schema.Events
    statement = (
        select(event.context_id_bin)
        .where(event.event_type_id == type_key, event.time_fired_ts.between(start, end))
        .where(event.context_parent_id_bin.is_(None), event.context_id_bin.is_not(None))
        .order_by(event.time_fired_ts.desc())
        .limit(most)
    )
    return {bytes(own) for batch in batches(session, statement) for (own,) in batch}


@STATES.probed
def states_between(
    session: Session, keys: Collection[int], start: float, end: float
) -> Iterator[tuple[int, str | None]]:
    """Yield the key and the state of each row in a short stretch of time."""
    row = db_schema.States
    stretch = select(row.metadata_id, row.state).where(row.last_updated_ts.between(start, end))
    for some in key_lists(session, keys):
        for batch in batches(session, by_entity(stretch.where(among(row.metadata_id, some)))):
            yield from batch
