"""Entities' rows in `states`, read into columns, and their sets of attributes."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cache
from itertools import batched, count
from operator import itemgetter
from typing import Any

from homeassistant.components.recorder import const, db_schema
from homeassistant.components.recorder.table_managers import states_meta
from homeassistant.const import MATCH_ALL
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers.json import json_bytes
from sqlalchemy import Integer, any_, bindparam, case, select
from sqlalchemy.dialects.postgresql import array as pg_array
from sqlalchemy.orm import Session

from ..capability import Capability
from .database import in_two_threads, recorder_of
from .packed import EXACT_FROM, Packed, packing, unpack
from .sql import (
    RawContext,
    batches,
    context_columns,
    in_index_order,
    is_mysql,
    is_postgresql,
    raw_context,
    rows,
    using_index,
)

STATES = Capability("recorded_states", "recorded states")
STATES.names(
    db_schema,
    "METADATA_ID_LAST_UPDATED_INDEX_TS",
    "StateAttributes.attributes_id",
    "StateAttributes.shared_attrs",
    "States.attributes_id",
    "States.context_id_bin",
    "States.context_parent_id_bin",
    "States.context_user_id_bin",
    "States.last_changed_ts",
    "States.last_updated_ts",
    "States.metadata_id",
    "States.old_state_id",
    "States.state",
    "States.state_id",
    "StatesMeta.entity_id",
    "StatesMeta.metadata_id",
)
STATES.names(states_meta, "StatesMetaManager.get_many")
_KEYS = STATES.attribute("states_meta_manager")

OMISSIONS = Capability("unrecorded_attributes", "which attributes the recorder leaves out")
OMISSIONS.names(const, "ALL_DOMAIN_EXCLUDE_ATTRS")
OMISSIONS.names(db_schema, "MAX_STATE_ATTRS_BYTES", "_MATCH_ALL_KEEP")

NOT_STORED = "{}"
"""What the recorder writes in place of attributes or event data that are too large."""

_PAGE = 5_000
# Their driver makes all of a result's rows at once, and 2,000 would set off a garbage collection.
_MYSQL_PAGE = 1_500
_PACK_SECONDS = 3_600
# With fewer rows than this in a pack, nothing is gained.
_PACK_ROWS = 200
_PACKS_IN_VAIN = 4
_SETS_A_QUERY = 200
_ENTITIES_A_PART = 50
_ID_BYTES = 16
_NO_ID = bytes(_ID_BYTES)

type Hole = tuple[float, float]
"""The time after one moment and up to another, of which only the last row is read."""


def _numbering() -> defaultdict[Any, int]:
    return defaultdict(count().__next__)


@dataclass(slots=True)
class Contexts:
    """The contexts of rows, newest first. Few have a parent or a user, so those are kept apart."""

    ids: bytearray = field(default_factory=bytearray)
    origins: dict[int, tuple[bytes | None, bytes | None]] = field(default_factory=dict)

    def add(self, batch: Sequence[Any]) -> None:
        """Append those of rows that end in a context."""
        done = len(self.ids) // _ID_BYTES
        self.ids += b"".join([row[-3] or _NO_ID for row in batch])
        if any(map(itemgetter(-2), batch)) or any(map(itemgetter(-1), batch)):
            for age, row in enumerate(batch, done):
                if row[-2] or row[-1]:
                    self.origins[age] = raw_context(*row[-3:])[1:]

    def of(self, age: int) -> RawContext:
        """Return that of the row which has this many newer ones."""
        own = bytes(self.ids[age * _ID_BYTES : (age + 1) * _ID_BYTES])
        return None if own == _NO_ID else own, *self.origins.get(age, (None, None))


@dataclass(slots=True)
class StateRows:
    """One entity's rows, newest first, ending with the one in force before the others."""

    times: array[float] = field(default_factory=lambda: array("d"))
    codes: array[int] = field(default_factory=lambda: array("I"))
    values: defaultdict[str | None, int] = field(default_factory=_numbering)
    """The code of each state. None is that of an entity which was removed."""
    changed: array[float] = field(default_factory=lambda: array("d"))
    appeared: bytearray = field(default_factory=bytearray)
    attribute_codes: array[int] = field(default_factory=lambda: array("I"))
    attribute_keys: defaultdict[int | None, int] = field(default_factory=_numbering)
    contexts: Contexts | None = None
    is_cut: bool = False

    def add(self, batch: Sequence[Any]) -> None:
        """Append rows, as a rule with no step of Python's for each."""
        self.times.extend(map(itemgetter(0), batch))
        self.codes.extend(map(self.values.__getitem__, map(itemgetter(1), batch)))
        if len(batch[0]) > 2:
            # Both are empty in nearly all rows of a busy sensor, and cost least to send so.
            if any(map(itemgetter(2), batch)) or any(map(itemgetter(3), batch)):
                self.changed.extend([row[2] or row[0] for row in batch])
                self.appeared.extend([bool(row[3]) for row in batch])
            else:
                self.changed += self.times[-len(batch) :]
                self.appeared += bytes(len(batch))
            keys = map(itemgetter(4), batch)
            self.attribute_codes.extend(map(self.attribute_keys.__getitem__, keys))
        if self.contexts is not None:
            self.contexts.add(batch)

    def add_packed(self, packed: Packed, *, updates: bool) -> None:
        """Append rows that were packed, but for one that was read already."""
        skip = self.read_at(packed.times[0])
        times = packed.times[skip:]
        self.times += times
        self.codes.extend(map(self.values.__getitem__, packed.states[skip:]))
        if updates:
            code = self.attribute_keys[packed.attributes_key]
            self.changed += times
            self.appeared += bytes(len(times))
            self.attribute_codes += array("I", [code]) * len(times)

    def read_at(self, time: float) -> int:
        """Count the oldest rows that have this time. Rows can share one, across two pages."""
        return next((n for n, at in enumerate(reversed(self.times)) if at != time), len(self.times))

    def cut(self, kept: int) -> None:
        """Forget all but the newest rows."""
        for column in (self.times, self.codes, self.changed, self.appeared, self.attribute_codes):
            del column[kept:]
        self.is_cut = True


def is_change(row: Any) -> Any:
    """Match the rows that are more than an update of attributes."""
    return row.last_changed_ts.is_(None) | (row.last_changed_ts == row.last_updated_ts)


def by_entity(statement: Any) -> Any:
    """Have a query of some entities over some time use the index of the two."""
    return using_index(statement, db_schema.METADATA_ID_LAST_UPDATED_INDEX_TS)


def _in_stretch(postgresql: bool, *columns: Any) -> Any:
    """Select one entity's rows. Order them by its key first, and then by time.

    Told that the key is equal to a value, PostgreSQL drops it from the order, and then goes through
    the rows of all entities by the index of times.
    """
    row, key = db_schema.States, bindparam("key", type_=Integer)
    return by_entity(
        select(*columns)
        .where(row.metadata_id == (any_(pg_array([key])) if postgresql else key))
        .where(row.last_updated_ts > bindparam("after"), row.last_updated_ts <= bindparam("until"))
    )


@cache
def _newest_first(postgresql: bool, updates: bool, contexts: bool, only_changes: bool) -> Any:
    row = db_schema.States
    columns: list[Any] = [row.last_updated_ts, row.state]
    if updates:
        columns += (row.last_changed_ts, case((row.old_state_id.is_(None), 1)), row.attributes_id)
    if contexts:
        columns += context_columns(row)
    statement = (
        _in_stretch(postgresql, *columns)
        .order_by(row.metadata_id.desc(), row.last_updated_ts.desc(), row.state_id.desc())
        .limit(bindparam("rows", type_=Integer))
        .offset(bindparam("skip", type_=Integer))
    )
    return statement.where(is_change(row)) if only_changes else statement


@cache
def _packed(postgresql: bool, updates: bool) -> Any:
    row = db_schema.States
    statement = _in_stretch(postgresql, *packing(row, updates=updates, postgresql=postgresql))
    statement = statement if updates else statement.where(is_change(row))
    # The others would sort to group.
    return statement.group_by(row.metadata_id) if postgresql else statement


@cache
def _oldest(postgresql: bool) -> Any:
    row = db_schema.States
    statement = _in_stretch(postgresql, row.last_changed_ts, row.state)
    return statement.order_by(row.metadata_id, row.last_updated_ts).limit(1)


@STATES.probed
def keys_of(hass: HomeAssistant, session: Session, entity_ids: Iterable[str]) -> dict[str, int]:
    """Return the database's key for each entity that has ever been recorded."""
    found = _KEYS.of(recorder_of(hass)).get_many(entity_ids, session, False)
    return {entity_id: key for entity_id, key in found.items() if key is not None}


@STATES.probed
def recorded_entities(session: Session) -> dict[int, str]:
    """Return the id of every entity that has rows, by its key."""
    meta = db_schema.StatesMeta
    return dict(rows(session, select(meta.metadata_id, meta.entity_id).where(meta.entity_id != "")))


@STATES.probed
def time_of_row(session: Session, key: int, after: float, until: float, newer: int) -> float | None:
    """Return the time of the row that has so many newer ones in a stretch, from an index alone."""
    row = db_schema.States
    statement = _in_stretch(is_postgresql(session), row.last_updated_ts)
    statement = statement.order_by(row.metadata_id.desc(), row.last_updated_ts.desc())
    bounds = {"key": key, "after": after, "until": until}
    found = rows(session, statement.limit(1).offset(newer), bounds)
    return found[0][0] if found else None


@STATES.probed
def read_states(
    hass: HomeAssistant,
    session: Session,
    entity_ids: Iterable[str],
    window: tuple[float, float],
    *,
    budget: int,
    updates: bool,
    contexts: bool,
    holes: Mapping[str, Sequence[Hole]],
) -> dict[str, StateRows]:
    """Read each entity back from the end, in turns, so that what one leaves goes to the others."""
    keys, (start, end) = keys_of(hass, session, entity_ids), window
    found = {name: StateRows(contexts=Contexts() if contexts else None) for name in keys}
    scan = _Scan(hass, session, keys, found, updates=updates, contexts=contexts)

    for name in keys.keys() & holes:
        scan.read_around(name, holes[name], window, budget // len(keys))
    unfinished = [name for name in keys if name not in holes] if start < end else []
    may_pack = not contexts
    while unfinished and (left := budget - scan.taken) > 0:
        page = min(scan.page, max(1, left // len(unfinished)))
        counts = scan.for_each(unfinished, _Scan.read_on, start, end, page)
        unfinished = [name for name, count in zip(unfinished, counts, strict=True) if count == page]
        if may_pack and unfinished and page == scan.page:
            scan.read_packs(unfinished, start, (budget - scan.taken) // len(unfinished))
            may_pack = False
    for name in unfinished:
        found[name].is_cut = bool(scan.read_on(name, start, end, 1))
    scan.for_each([name for name in keys if not found[name].is_cut], _Scan.read_before, start, end)
    return found


class _Scan:
    """Adds ever older rows to those that were found."""

    def __init__(
        self,
        hass: HomeAssistant,
        session: Session,
        keys: Mapping[str, int],
        found: Mapping[str, StateRows],
        *,
        updates: bool,
        contexts: bool,
    ) -> None:
        self._hass, self.session, self._keys, self._found = hass, session, keys, found
        self._updates = updates
        self._within = _newest_first(is_postgresql(session), updates, contexts, not updates)
        self._before = _newest_first(is_postgresql(session), updates, contexts, False)
        self.page = min(_PAGE, _MYSQL_PAGE) if is_mysql(session) else _PAGE
        self.taken = 0

    def for_each[T](self, names: Sequence[str], read: Callable[..., T], *bounds: float) -> list[T]:
        """Call a method for each entity. With very many, a server is asked by two threads."""
        is_server = is_mysql(self.session) or is_postgresql(self.session)
        if len(names) <= _ENTITIES_A_PART or not is_server:
            return [read(self, name, *bounds) for name in names]

        def read_part(session: Session, part: Sequence[str]) -> tuple[list[T], int]:
            own = copy(self)
            own.session, own.taken = session, 0
            return [read(own, name, *bounds) for name in part], own.taken

        parts = batched(names, _ENTITIES_A_PART, strict=False)
        done = list(in_two_threads(self._hass, self.session, read_part, parts))
        self.taken += sum(taken for _, taken in done)
        return [result for results, _ in done for result in results]

    def read(self, name: str, statement: Any, after: float, until: float, most: int) -> int:
        """Add a page of rows, and count them."""
        own, count = self._found[name], 0
        bounds = {"key": self._keys[name], "after": after, "until": until, "rows": most}
        for batch in batches(self.session, statement, bounds | {"skip": own.read_at(until)}):
            own.add(batch)
            count += len(batch)
        self.taken += count
        return count

    def read_on(self, name: str, after: float, end: float, most: int) -> int:
        """Add the next page."""
        times = self._found[name].times
        return self.read(name, self._within, after, times[-1] if times else end, most)

    def read_before(self, name: str, start: float, end: float) -> None:
        """Add the row that was in force at the start."""
        if self.read(name, self._before, 0.0, start, 1) or self._updates:
            return
        # An update of attributes tells since when its state has held, though that row is gone.
        bounds = {"key": self._keys[name], "after": start, "until": end}
        oldest = rows(self.session, _oldest(is_postgresql(self.session)), bounds)
        if oldest and oldest[0][0]:
            self._found[name].add(oldest)

    def read_packs(self, names: Iterable[str], start: float, share: int) -> None:
        """Read the busy ones on, an hour at a time, for as long as that pays and `share` lasts."""
        found, start = self._found, max(start, EXACT_FROM)
        most = {name: len(found[name].times) + share for name in names if _is_busy(found[name])}
        credit = dict.fromkeys(most, _PACKS_IN_VAIN)
        oldest = {name: found[name].times[-1] for name in most}

        def hours() -> Iterator[tuple[str, float, float]]:
            # The rows of one hour lie together on disk, so each hour is read for all at once.
            until = max(oldest.values(), default=start)
            while until > start and any(credit.values()):
                after = max(start, until - _PACK_SECONDS)
                for name, first in oldest.items():
                    if credit[name] and after < first:
                        yield name, after, min(until, first)
                until = after

        for name, after, packed in in_two_threads(self._hass, self.session, self._pack, hours()):
            if not credit[name]:
                continue
            own = found[name]
            had = len(own.times)
            if packed and had + len(packed.times) <= most[name]:
                own.add_packed(packed, updates=self._updates)
                self.taken += len(own.times) - had
                credit[name] += 1
            else:
                credit[name] = credit[name] - 1 if self._read_to(name, after, most[name]) else 0

    def read_around(
        self, name: str, holes: Sequence[Hole], window: tuple[float, float], most: int
    ) -> None:
        """Read up to `most` rows of a window that lie around its holes, which come in order."""
        own, (start, until) = self._found[name], window
        for hole_start, hole_end in (*reversed(holes), (start, start)):
            while until > hole_end:
                after = max(hole_end, until - _PACK_SECONDS)
                is_long = until - after > _PACK_ROWS
                if is_long and (packed := self._pack(self.session, (name, after, until))[2]):
                    own.add_packed(packed, updates=self._updates)
                else:
                    while self.read(name, self._within, after, until, self.page) == self.page:
                        until = own.times[-1]
                if len(own.times) > most:
                    own.is_cut = True
                    return
                until = after
            self.read(name, self._within, hole_start, hole_end, 1)
            until = hole_start

    def _pack(
        self, session: Session, hour: tuple[str, float, float]
    ) -> tuple[str, float, Packed | None]:
        name, after, until = hour
        bounds = {"key": self._keys[name], "after": after, "until": until}
        with in_index_order(session):
            found = rows(session, _packed(is_postgresql(session), self._updates), bounds)
        return name, after, unpack(found[0]) if found else None

    def _read_to(self, name: str, after: float, most: int) -> bool:
        """Read row by row, and tell whether a time was reached with no more than `most` in all."""
        while (page := min(self.page, most - len(self._found[name].times))) > 0:
            if self.read_on(name, after, after, page) < page:
                return True
        return False


def _is_busy(latest: StateRows) -> bool:
    return len(latest.times) * _PACK_SECONDS >= _PACK_ROWS * (latest.times[0] - latest.times[-1])


@cache
def _attribute_sets() -> Any:
    table = db_schema.StateAttributes
    wanted = table.attributes_id.in_(bindparam("keys", type_=Integer, expanding=True))
    return select(table.attributes_id, table.shared_attrs).where(wanted)


@STATES.probed
def attribute_texts(session: Session, keys: Iterable[int | None]) -> Iterator[str]:
    """Yield the JSON of each set of attributes, in order, reading no further than is asked."""
    for batch in batched(keys, _SETS_A_QUERY, strict=False):
        texts = dict(rows(session, _attribute_sets(), {"keys": [key or 0 for key in batch]}))
        yield from (texts.get(key) or NOT_STORED for key in batch)


@OMISSIONS.probed
def unrecorded_attributes(state: State | None, also: Collection[str] = ()) -> frozenset[str]:
    """Return the names that the recorder leaves out, of an entity's own and of some others."""
    names = state.state_info["unrecorded_attributes"] if state and state.state_info else ()
    if state and MATCH_ALL in names:
        kept = db_schema._MATCH_ALL_KEEP
        names = frozenset({*state.attributes, *also}).difference(kept)
    return frozenset(map(str, {*names, *const.ALL_DOMAIN_EXCLUDE_ATTRS}))


@OMISSIONS.probed
def would_store_something(state: State) -> bool:
    """Whether an empty set among this entity's rows means one that was too large to store."""
    if "friendly_name" in state.attributes:
        return True
    return len(json_bytes(state.attributes)) > db_schema.MAX_STATE_ATTRS_BYTES
