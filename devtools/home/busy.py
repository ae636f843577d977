"""Fills a stopped home's recorder as a busy home does, on any of the three databases.

Ten days hold 7 million states (three sensors at 1 Hz, 300 at one a minute) and 4,000 automation
runs a day. 300 sensors have three years of statistics, and the three have those of their states.
The database makes the rows itself, in the order of their times, so that one entity's rows lie as
far apart as they really do.
"""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import fmean
from typing import Any

from homeassistant.components.recorder.db_schema import Base
from sqlalchemy import Connection, select, text

from ..databases import connect
from .history import DAY, HOUR
from .server_database import continue_ids

EVERY_SECOND = ("sensor.grid_power", "sensor.dishwasher_power", "sensor.washing_machine_power")
PEAK_WATTS = 9500
"""What the first of them read for one second, five days ago. Otherwise it stays under 1,100."""
DROPOUTS = 40
"""How often `sensor.bathroom_humidity` dropped out, twelve hours ago."""

_DAYS, _YEARS = 10, 3
_SENSORS, _RUNS_A_DAY = 300, 4000
_LOWEST_WATTS, _SPREAD_WATTS, _STEP = 200, 900, 37
_PEAK_AGE = 5 * DAY
_MEASURED = {"temperature": 20, "humidity": 45, "power": 100, "energy": 0}
_TABLES = Base.metadata.tables
_TEXT = {"mysql": "CHAR", "mariadb": "CHAR"}


@dataclass(frozen=True)
class _Entity:
    entity_id: str
    key: int
    attributes_id: int
    attributes: dict[str, Any]


def fill_recorder(url: str) -> None:
    """Add the rows. A home of 2,000 entities has enough sensors; a smaller one gets fewer."""
    connector, now = connect(url), int(time.time())
    with connector.connect() as db:
        if db.dialect.name == "sqlite":
            for pragma in ("journal_mode=OFF", "synchronous=OFF", "cache_size=-500000"):
                db.execute(text(f"PRAGMA {pragma}"))
        entities = _entities(db)
        sensors = _sensors(entities)
        start = now - _DAYS * DAY
        with _bulk_load(db):
            _begin_earlier(db, start)
            _add_states(db, [entities[name] for name in EVERY_SECOND], sensors, start)
            _add_runs(db, entities, start)
            _add_statistics(db, sensors, now)
        _plant(db, entities, now)
        continue_ids(db)
        _compile_statistics(db, start)
        if db.dialect.name != "sqlite":
            # A server does this by itself in time. Nothing does it for SQLite.
            tables = "states, events, statistics, statistics_short_term"
            command = "VACUUM ANALYZE" if db.dialect.name == "postgresql" else "ANALYZE TABLE"
            db.execute(text(f"{command} {tables}"))
    connector.dispose()


def _entities(db: Connection) -> dict[str, _Entity]:
    rows = db.execute(
        text(
            "SELECT m.entity_id, m.metadata_id, a.attributes_id, a.shared_attrs FROM states s"
            " JOIN states_meta m ON m.metadata_id = s.metadata_id"
            " JOIN state_attributes a ON a.attributes_id = s.attributes_id"
        )
    )
    return {row[0]: _Entity(row[0], row[1], row[2], json.loads(row[3])) for row in rows}


def _sensors(entities: dict[str, _Entity]) -> list[_Entity]:
    """The generated rooms' sensors, thermometers first. The fixed rooms keep their own past."""
    fixed = ("kitchen", "grid", "solar", "dishwasher", "washing_machine", "garage")
    found = [
        entity
        for name, entity in sorted(entities.items())
        if entity.attributes.get("device_class") in _MEASURED
        and name.startswith("sensor.")
        and not name.removeprefix("sensor.").startswith(fixed)
    ]
    found.sort(key=lambda each: each.attributes["device_class"] not in ("temperature", "humidity"))
    return found[:_SENSORS]


@contextmanager
def _bulk_load(db: Connection) -> Iterator[None]:
    """Keep a table of whole numbers at hand, and build the indexes once, at the end."""
    dialect = db.dialect.name
    if dialect == "postgresql":
        db.execute(text("SET session_replication_role = replica"))
    elif dialect != "sqlite":
        db.execute(text("SET foreign_key_checks = 0, unique_checks = 0"))
    indexes = [
        index
        for name in ("states", "statistics", "statistics_short_term")
        for index in _TABLES[name].indexes
        # MariaDB cannot do without the index of a foreign key.
        if dialect in ("sqlite", "postgresql") or not next(iter(index.columns)).foreign_keys
    ]
    for index in indexes:
        index.drop(db)
    _scratch(db, "counter", [{"n": n} for n in range(_DAYS * _RUNS_A_DAY)])
    yield
    db.execute(text("DROP TABLE counter"))
    for index in indexes:
        index.create(db)


def _scratch(db: Connection, name: str, rows: Sequence[dict[str, int]]) -> None:
    first, *others = rows[0]
    columns = ", ".join([f"{first} INTEGER PRIMARY KEY", *(f"{each} BIGINT" for each in others)])
    db.execute(text(f"CREATE TABLE {name} ({columns})"))
    values = ", ".join(str(tuple(row.values())).replace(",)", ")") for row in rows)
    db.exec_driver_sql(f"INSERT INTO {name} VALUES {values}")


def _next_id(db: Connection, table: str, column: str) -> int:
    return int(db.execute(text(f"SELECT coalesce(max({column}), 0) + 1 FROM {table}")).scalar_one())


def _context(db: Connection, seconds: str, serial: str) -> str:
    """SQL for a context id: a ULID, which starts with its time."""
    match db.dialect.name:
        case "sqlite":
            return f"unhex(printf('%012x%020x', ({seconds}) * 1000, {serial}))"
        case "postgresql":
            stamp = f"substring(int8send(({seconds})::bigint * 1000) FROM 3)"
            return f"{stamp} || int2send(0::int2) || int8send(({serial})::bigint)"
    return f"unhex(concat(lpad(hex(({seconds}) * 1000), 12, '0'), lpad(hex({serial}), 20, '0')))"


def _begin_earlier(db: Connection, start: int) -> None:
    """Move the first state of each entity, and the start of the run, back to before `start`."""
    first = db.execute(text("SELECT min(last_updated_ts) FROM states")).scalar_one()
    states, runs = _TABLES["states"], _TABLES["recorder_runs"]
    oldest = states.c.last_updated_ts < first + 1
    db.execute(states.update().where(oldest).values(last_updated_ts=start - 30))
    began = datetime.fromtimestamp(start - 60, UTC)
    db.execute(runs.update().values(start=began, created=began))


def _add_states(db: Connection, fast: list[_Entity], slow: list[_Entity], start: int) -> None:
    """Each minute has the same slots, so a state's predecessor is found by arithmetic."""
    states = _TABLES["states"]
    replaced = states.c.metadata_id.in_([entity.key for entity in (*fast, *slow)])
    db.execute(states.delete().where(replaced, states.c.last_updated_ts > start))
    turns = [(second, entity) for second in range(60) for entity in fast]
    turns += [(number % 60, entity) for number, entity in enumerate(slow)]
    turns.sort(key=lambda turn: turn[0])
    previous = {entity.key: slot - len(turns) for slot, (_, entity) in enumerate(turns)}
    slots = []
    for slot, (second, entity) in enumerate(turns):
        kind = entity.attributes["device_class"]
        slots.append(
            {
                "slot": slot,
                "at_second": second,
                "entity": entity.key,
                "attributes": entity.attributes_id,
                "back": slot - previous[entity.key],
                "lowest": _LOWEST_WATTS if entity in fast else _MEASURED[kind],
                "spread": _SPREAD_WATTS if kind == "power" else 7 * (kind != "energy"),
            }
        )
        previous[entity.key] = slot
    _scratch(db, "slots", slots)
    first = _next_id(db, "states", "state_id")
    serial, seconds = f"{first} + n * {len(slots)} + slot", f"{start} + n * 60 + at_second"
    value = f"CASE spread WHEN 0 THEN n ELSE lowest + (n * 60 + at_second) * {_STEP} % spread END"
    db.execute(
        text(
            "INSERT INTO states (state_id, metadata_id, attributes_id, state, last_updated_ts,"
            f" old_state_id, origin_idx, context_id_bin) SELECT {serial}, entity, attributes,"
            f" CAST({value} AS {_TEXT.get(db.dialect.name, 'TEXT')}), {seconds} + 0.25,"
            f" CASE WHEN {serial} - back >= {first} THEN {serial} - back END, 0,"
            f" {_context(db, seconds, serial)} FROM counter CROSS JOIN slots"
            f" WHERE n < {_DAYS * DAY // 60 - 1}{_in_order(db)}"
        )
    )
    db.execute(text("DROP TABLE slots"))


def _in_order(db: Connection) -> str:
    # SQLite joins in the order written, and would sort needlessly.
    return "" if db.dialect.name == "sqlite" else " ORDER BY n, slot"


def _add_runs(db: Connection, entities: dict[str, _Entity], start: int) -> None:
    """Motion sets off each room's automation in turn, which switches a light."""
    rooms = [
        (entity, entities[sensor], lights[0])
        for name, entity in sorted(entities.items())
        if (room := name.removeprefix("automation.").removesuffix("_light_on_motion")) != name
        and room not in ("hall", "porch")
        and (sensor := f"binary_sensor.{room}_motion") in entities
        and (lights := [e for key, e in entities.items() if key.startswith(f"light.{room}_")])
    ]
    types = db.execute(select(_TABLES["event_types"]))
    kinds = {row.event_type: row.event_type_id for row in types}
    data_id, event_id = _next_id(db, "event_data", "data_id"), _next_id(db, "events", "event_id")
    shared = []
    for automation, motion, light in rooms:
        name, source = automation.attributes["friendly_name"], f"state of {motion.entity_id}"
        call = {"entity_id": [light.entity_id]}
        shared.append({"name": name, "entity_id": automation.entity_id, "source": source})
        shared.append({"domain": "light", "service": "turn_on", "service_data": call})
    compact = (json.dumps(data, separators=(",", ":")) for data in shared)
    rows = [{"data_id": key, "shared_data": data} for key, data in enumerate(compact, data_id)]
    db.execute(_TABLES["event_data"].insert(), rows)
    states = _Rows(_next_id(db, "states", "state_id"))
    events: list[dict[str, Any]] = []
    for run in range(_DAYS * _RUNS_A_DAY - 10):
        at, turn = start + run * DAY / _RUNS_A_DAY, run % len(rooms)
        automation, motion, light = rooms[turn]
        seen = states.add(motion, "on", at)
        context = states.add(automation, "on", at + 0.002, parent=seen, changed=start - 30)
        for step, kind in enumerate(("automation_triggered", "call_service")):
            events.append(
                {
                    "event_id": event_id + len(events),
                    "event_type_id": kinds[kind],
                    "data_id": data_id + 2 * turn + step,
                    "time_fired_ts": at + 0.001 + step * 0.002,
                    "context_id_bin": context,
                    "context_parent_id_bin": seen,
                    "origin_idx": 0,
                }
            )
        states.add(light, "on", at + 0.05, context, seen)
        states.add(motion, "off", at + 15)
        states.add(light, "off", at + 20)
    db.execute(text("BEGIN"))
    db.execute(_TABLES["states"].insert(), states.rows)
    db.execute(_TABLES["events"].insert(), events)
    db.execute(text("COMMIT"))


class _Rows:
    """States that are made one by one."""

    def __init__(self, first_id: int) -> None:
        self.rows: list[dict[str, Any]] = []
        self._first_id = first_id
        self._previous: dict[int, int] = {}

    def add(
        self,
        entity: _Entity,
        state: str,
        at: float,
        context: bytes | None = None,
        parent: bytes | None = None,
        changed: float | None = None,
    ) -> bytes:
        state_id = self._first_id + len(self.rows)
        context = context or int(at * 1000).to_bytes(6) + state_id.to_bytes(10)
        self.rows.append(
            {
                "state_id": state_id,
                "metadata_id": entity.key,
                "attributes_id": entity.attributes_id,
                "state": state,
                "last_updated_ts": at,
                "last_changed_ts": changed,
                "old_state_id": self._previous.get(entity.key),
                "context_id_bin": context,
                "context_parent_id_bin": parent,
                "origin_idx": 0,
            }
        )
        self._previous[entity.key] = state_id
        return context


def _add_statistics(db: Connection, sensors: list[_Entity], now: int) -> None:
    first = _next_id(db, "statistics_meta", "id")
    series, slots = [], []
    for key, sensor in enumerate(sensors, first):
        kind = sensor.attributes["device_class"]
        series.append(
            {
                "id": key,
                "statistic_id": sensor.entity_id,
                "source": "recorder",
                "unit_of_measurement": sensor.attributes["unit_of_measurement"],
                "unit_class": "unitless" if kind == "humidity" else kind,
                "has_sum": kind == "energy",
                "mean_type": int(kind != "energy"),
            }
        )
        slots.append({"slot": key, "lowest": _MEASURED[kind]})
    db.execute(_TABLES["statistics_meta"].insert(), series)
    _scratch(db, "slots", slots)
    mean = "CASE WHEN lowest > 0 THEN lowest + (n + slot) % 24 * 0.25 END"
    for table, length, days in (
        ("statistics", HOUR, _YEARS * 365),
        ("statistics_short_term", 300, _DAYS),
    ):
        count = days * DAY // length
        at = f"{now - now % length - count * length} + n * {length}"
        total = f"CASE WHEN lowest = 0 THEN ({at} - {now - 4 * 365 * DAY}) / 36000.0 END"
        db.execute(
            text(
                f"INSERT INTO {table} (metadata_id, created_ts, start_ts, mean, min, max, state,"
                f" sum) SELECT slot, {at} + {length}, {at}, {mean}, {mean} - 1, {mean} + 1,"
                f" {total}, {total} FROM counter CROSS JOIN slots WHERE n < {count}{_in_order(db)}"
            )
        )
    db.execute(text("DROP TABLE slots"))


def _compile_statistics(db: Connection, start: int) -> None:
    """Give the sensors that report every second what the recorder would make of their states."""
    meta, seconds = _TABLES["statistics_meta"], _DAYS * DAY - 60
    for name in EVERY_SECOND:
        watts = [_LOWEST_WATTS + second * _STEP % _SPREAD_WATTS for second in range(seconds)]
        if name == EVERY_SECOND[0]:
            watts[_DAYS * DAY - _PEAK_AGE] = PEAK_WATTS
        own = select(meta.c.id).where(meta.c.statistic_id == name)
        if db.scalar(own) is None:
            kind = {"unit_of_measurement": "W", "unit_class": "power", "mean_type": 1}
            series = {"statistic_id": name, "source": "recorder", "has_sum": False, **kind}
            db.execute(meta.insert(), series)
        key = db.scalar(own)
        for table, length in (("statistics", HOUR), ("statistics_short_term", 300)):
            # A period begins with the reading that is in force.
            firsts = range(length - start % length, seconds - length, length)
            periods = ((start + first, watts[first - 1 : first + length]) for first in firsts)
            values = ", ".join(
                str((key, at + length, at, fmean(held), min(held), max(held)))
                for at, held in periods
            )
            columns = "metadata_id, created_ts, start_ts, mean, min, max"
            db.exec_driver_sql(f"INSERT INTO {table} ({columns}) VALUES {values}")


def _plant(db: Connection, entities: dict[str, _Entity], now: int) -> None:
    """Put in what only a read of the whole window finds."""
    states = _TABLES["states"]

    def overwrite(entity_id: str, state: str, since: float, seconds: float) -> None:
        at = states.c.last_updated_ts
        own = states.c.metadata_id == entities[entity_id].key
        db.execute(
            states.update().where(own, at >= since, at < since + seconds).values(state=state)
        )

    overwrite(EVERY_SECOND[0], str(PEAK_WATTS), now - _PEAK_AGE, 1)
    for dropout in range(DROPOUTS):
        overwrite("sensor.bathroom_humidity", "unavailable", now - 12 * HOUR - dropout * 120, 60)
