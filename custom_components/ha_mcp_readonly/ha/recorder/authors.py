"""Whose doing a state or an event was, as conditions that the database tests on its context."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from homeassistant.components.recorder import db_schema
from homeassistant.const import STATE_UNAVAILABLE, STATE_UNKNOWN
from sqlalchemy import func, select
from sqlalchemy.orm import aliased

from .events import EVENTS
from .packed import TICKS, in_ticks
from .sql import among, unindexed
from .states import STATES


@dataclass(frozen=True, slots=True)
class Author:
    """Conditions on the rows of each table. With none, anybody's rows pass."""

    of_states: tuple[Any, ...] = ()
    of_events: tuple[Any, ...] = ()


@EVENTS.probed
@STATES.probed
def by_user(user_id: str | None) -> Author:
    """Match what one user, or any, asked for directly."""

    def made(table: Any) -> tuple[Any, ...]:
        user = table.context_user_id_bin
        return (user == bytes.fromhex(user_id) if user_id else user.is_not(None),)

    return Author(made(db_schema.States), made(db_schema.Events))


@EVENTS.probed
@STATES.probed
def by_runs(type_keys: Collection[int], data_keys: Collection[int] | None) -> Author:
    """Match what shares its context with an event of these types that has these data, or any."""
    tables = (db_schema.States, db_schema.Events)
    return Author(*((_an_event(table, type_keys, data_keys).is_not(None),) for table in tables))


@EVENTS.probed
@STATES.probed
def by_hand(
    operable: Collection[int], type_keys: Collection[int], late: Mapping[int, Iterable[float]]
) -> Author:
    """Match what a user asked for, and changes of these entities that no such event led to.

    `late` has, by entity, the times of rows that answer an action without its context.
    """
    row, old, event = db_schema.States, aliased(db_schema.States), db_schema.Events
    before = select(old.state).where(old.state_id == row.old_state_id).scalar_subquery()
    at_the_device = (
        among(unindexed(row.metadata_id), operable or [0])
        & row.state.not_in((STATE_UNAVAILABLE, STATE_UNKNOWN))
        & (func.coalesce(before, "") != STATE_UNAVAILABLE)
        & _an_event(row, type_keys, None).is_(None)
    )
    # One list serves all entities: a mix-up needs a match to a quarter of a microsecond.
    if marks := {round(at * TICKS) + key for key, times in late.items() for at in times}:
        at_the_device &= ~among(in_ticks(row.last_updated_ts) + row.metadata_id, marks)
    return Author(
        (row.context_parent_id_bin.is_(None), row.context_user_id_bin.is_not(None) | at_the_device),
        (event.context_parent_id_bin.is_(None), event.context_user_id_bin.is_not(None)),
    )


def _an_event(table: Any, type_keys: Collection[int], data_keys: Collection[int] | None) -> Any:
    """As a value and not an EXISTS, which a planner may turn into a join of both whole tables."""
    event = aliased(db_schema.Events)
    statement = select(event.event_id).where(
        event.context_id_bin == table.context_id_bin,
        among(unindexed(event.event_type_id), type_keys or [0]),
    )
    if data_keys is not None:
        statement = statement.where(among(unindexed(event.data_id), data_keys or [0]))
    return statement.limit(1).scalar_subquery()
