"""What every entity wrote in a stretch of time, counted by the database."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, chain
from typing import Any

from homeassistant.components.recorder import db_schema
from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant
from sqlalchemy import case, func, select
from sqlalchemy.orm import Session, aliased

from .database import in_two_threads
from .sql import (
    among,
    is_mysql,
    key_lists,
    rows,
    shared_key_lists,
    shares,
    unindexed,
    using_index,
    without_jit,
)
from .states import STATES, by_entity, is_change

# Reading rows in their own order is about this much faster than through an index.
_SCAN_GAIN = 3
# Rows are not spread evenly, so a window that is cut to fit is cut a little more.
_MARGIN = 0.9
_LEAST_SHARE = 50_000


@dataclass(frozen=True, slots=True)
class Counts:
    """Numbers by entity. An outage is its start and, if the next row was a state, its end."""

    start: float
    """Later than was asked for, if there was too much."""
    rows: dict[int, int] = field(default_factory=dict)
    changes: dict[int, int] = field(default_factory=dict)
    outages: list[tuple[int, float, float | None]] = field(default_factory=list)


@STATES.probed
def count_rows(
    hass: HomeAssistant,
    session: Session,
    keys: Collection[int],
    start: float,
    end: float,
    *,
    most_rows: int,
    most_outages: int,
) -> Counts:
    """Count each entity's rows, changes of state and outages."""
    row = db_schema.States
    without_jit(session)
    # An index holds all that this asks for.
    totals = by_entity(
        select(
            row.metadata_id, func.count(), func.min(row.state_id), func.max(row.state_id)
        ).add_columns(func.min(row.last_updated_ts))
    ).group_by(row.metadata_id)
    while start < end:
        within = totals.where(row.last_updated_ts.between(start, end))
        lists = (among(row.metadata_id, some) for some in shared_key_lists(session, keys))
        written = list(chain(*in_two_threads(hass, session, rows, map(within.where, lists))))
        if not (total := sum(each[1] for each in written)):
            break
        if total <= most_rows:
            most = len(written) + most_outages
            parts = (
                _unusual_rows(*p).limit(most + 1) for p in _parts(session, written, start, end)
            )
            unusual: list[Any] = []
            for found in in_two_threads(hass, session, rows, parts):
                unusual += found
                if len(found) > most or sum(each[1] is not None for each in unusual) > most:
                    break
            else:
                return _counted(start, written, unusual)
        held = end - min(each[4] for each in written)
        share = _MARGIN * most_rows / total if total > most_rows else 0.5
        start = end if held < 1 else end - held * share
    return Counts(start)


def _parts(
    session: Session, written: list[Any], start: float, end: float
) -> Iterator[tuple[Any, str]]:
    """Yield conditions that together match the rows, each with the index that serves it.

    Rows lie in the order of their times, so one stretch of the table has all but the odd one,
    such as those written under a wrong clock.
    """
    row, last = db_schema.States, max(each[3] for each in written)
    # Begin where it costs least to go through the table, and through an index for what is before.
    entities = sorted((each[2], each[1]) for each in written)
    before = accumulate((count for _, count in entities), initial=0)
    _, first = min(
        (last - id_ + _SCAN_GAIN * count, id_)
        for (id_, _), count in zip(entities, before, strict=False)
    )
    in_window = unindexed(row.last_updated_ts).between(start, end)
    step = max(_LEAST_SHARE, (last - first) // shares(session) + 1)
    for since in range(first, last + 1, step):
        yield row.state_id.between(since, min(since + step - 1, last)) & in_window, "PRIMARY"
    earlier = row.last_updated_ts.between(start, end) & (unindexed(row.state_id) < first)
    for some in key_lists(session, [each[0] for each in written if each[2] < first]):
        yield among(row.metadata_id, some) & earlier, db_schema.METADATA_ID_LAST_UPDATED_INDEX_TS


def _unusual_rows(within: Any, index: str) -> Any:
    """Select each outage, and the number of each entity's rows that are no change of state.

    Nearly all rows are neither, so the database has few to group.
    """
    row = db_schema.States
    changed = is_change(row) & row.old_state_id.is_not(None) & row.state.is_not(None)
    unchanged = row.last_changed_ts < row.last_updated_ts
    is_down = row.state == STATE_UNAVAILABLE
    key = unindexed(row.metadata_id).label("entity_key")
    outage = case((changed & is_down, row.state_id)).label("outage_id")
    statement = (
        select(key, outage, func.count().label("total"), func.max(row.last_updated_ts).label("at"))
        .where(is_down | unchanged | unindexed(row.old_state_id).is_(None) | row.state.is_(None))
        .group_by(key, outage)
    )
    grouped, following = using_index(statement.where(within), index).subquery(), aliased(row)
    back = select(func.min(unindexed(following.last_updated_ts))).where(
        following.old_state_id == grouped.c.outage_id, following.state != STATE_UNAVAILABLE
    )
    return select(grouped, back.scalar_subquery())


def _counted(start: float, written: list[Any], unusual: Iterable[Any]) -> Counts:
    totals = {key: total for key, total, *_ in written}
    counts = Counts(start, totals, dict(totals))
    for key, outage_id, total, at, back in unusual:
        if key in totals and outage_id is None:
            counts.changes[key] -= total
        elif key in totals:
            counts.outages.append((key, at, back))
    return counts


@STATES.probed
def states_at(session: Session, keys: Collection[int], moment: float) -> dict[int, str | None]:
    """Return the state that each entity had at a moment, if it has a row before."""
    row, meta = db_schema.States, db_schema.StatesMeta
    if is_mysql(session):
        found = (
            each
            for some in key_lists(session, keys)
            for each in rows(session, _latest(some, moment))
        )
        return {key: state for _, key, state in sorted(found)}
    without_jit(session)
    state = (
        select(row.state)
        .where(row.metadata_id == meta.metadata_id, row.last_updated_ts <= moment)
        .order_by(row.last_updated_ts.desc(), row.state_id.desc())
        .limit(1)
    )
    each = select(meta.metadata_id, state.scalar_subquery())
    return dict(rows(session, each.where(among(meta.metadata_id, keys))))


def _latest_times(keys: Collection[int], moment: float) -> Any:
    """MariaDB reads all later rows for a subquery, but skips through an index to group."""
    row = db_schema.States
    return by_entity(
        select(row.metadata_id, func.max(row.last_updated_ts).label("at"))
        .where(among(row.metadata_id, keys), row.last_updated_ts <= moment)
        .group_by(row.metadata_id)
    )


def _latest(keys: Collection[int], moment: float) -> Any:
    row, latest = db_schema.States, _latest_times(keys, moment).subquery()
    same = (row.metadata_id == latest.c.metadata_id) & (row.last_updated_ts == latest.c.at)
    return by_entity(select(row.state_id, row.metadata_id, row.state).join(latest, same))


@STATES.probed
def first_available(session: Session, key: int, after: float) -> float | None:
    """Return when an entity first had a state again."""
    row = db_schema.States
    statement = (
        select(row.last_updated_ts)
        .where(row.metadata_id == key, row.last_updated_ts > after, row.state != STATE_UNAVAILABLE)
        .order_by(row.last_updated_ts)
        .limit(1)
    )
    time: float | None = session.scalar(by_entity(statement))
    return time
