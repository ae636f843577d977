"""What the queries share: plain rows, lists of keys, index hints and the forms of contexts."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import batched
from typing import Any

from homeassistant.components.recorder import db_schema
from homeassistant.core import Context
from homeassistant.util.ulid import bytes_to_ulid
from sqlalchemy import Integer, bindparam, literal_column, text
from sqlalchemy.orm import Session

# Fewer objects than set off a garbage collection, so that a batch dies young.
_BATCH = 400
_MYSQL = ("mysql", "mariadb")
# MariaDB turns a list of 1,000 into a join, which reads all rows of each entity.
_MYSQL_KEYS = 900
_SHARES = 4
_INDEX_ORDER = ("jit", "enable_sort", "enable_hashagg")

type RawContext = tuple[bytes | None, bytes | None, bytes | None]
"""The id, the parent's id and the user's id, as they are stored."""


def batches(
    session: Session, statement: Any, values: Mapping[str, Any] | None = None
) -> Iterator[Sequence[Any]]:
    """Yield the driver's own tuples: SQLAlchemy's rows cost twice the time, and are tracked."""
    with session.connection().execute(statement, values) as result:
        while batch := result.cursor.fetchmany(_BATCH):
            yield batch


def rows(session: Session, statement: Any, values: Mapping[str, Any] | None = None) -> list[Any]:
    """Return all rows as plain tuples."""
    return [row for batch in batches(session, statement, values) for row in batch]


def among(column: Any, keys: Collection[int]) -> Any:
    """Match any of these keys. Written out, they are not limited as bound values are."""
    return column.in_(bindparam(None, sorted(keys), Integer, expanding=True, literal_execute=True))


def is_mysql(session: Session) -> bool:
    """Whether the database is MariaDB or MySQL."""
    return session.get_bind().dialect.name in _MYSQL


def is_postgresql(session: Session) -> bool:
    """Whether the database is PostgreSQL."""
    return session.get_bind().dialect.name == "postgresql"


def key_lists(session: Session, keys: Collection[int]) -> Iterator[tuple[int, ...]]:
    """Split keys into lists for which the database will read only a range of an index."""
    size = _MYSQL_KEYS if is_mysql(session) else max(1, len(keys))
    return batched(sorted(keys), size, strict=False)


def shares(session: Session) -> int:
    """Return into how many parts to cut a scan for two threads. PostgreSQL does that itself."""
    return 1 if is_postgresql(session) else _SHARES


def shared_key_lists(session: Session, keys: Collection[int]) -> list[tuple[int, ...]]:
    """Split keys for two threads. Busy entities tend to be neighbours, so they are dealt out."""
    ordered, step = sorted(keys), shares(session)
    return [some for at in range(step) for some in key_lists(session, ordered[at::step])]


def unindexed(column: Any) -> Any:
    """Keep the planner off a column's index, where it would prefer that to a far better one."""
    return column + literal_column("0")


def without_jit(session: Session) -> None:
    """PostgreSQL would spend seconds compiling a long scan that takes a fraction of one."""
    if is_postgresql(session):
        session.execute(text("SET LOCAL jit = off"))


@contextmanager
def in_index_order(session: Session) -> Iterator[None]:
    """Have PostgreSQL group and order by an index. It would go through the rows of all keys."""

    def set_all(value: str) -> None:
        if is_postgresql(session):
            session.execute(text(";".join(f"SET LOCAL {name} = {value}" for name in _INDEX_ORDER)))

    set_all("off")
    yield
    set_all("DEFAULT")


def using_index(statement: Any, index: str) -> Any:
    """Name the index of `states` to use: MariaDB and MySQL can pick a far slower one."""
    for dialect in _MYSQL:
        statement = statement.with_hint(
            db_schema.States, f"FORCE INDEX ({index})", dialect_name=dialect
        )
    return statement


def context_columns(table: Any) -> tuple[Any, Any, Any]:
    """Return the columns of a `RawContext`."""
    return table.context_id_bin, table.context_parent_id_bin, table.context_user_id_bin


def raw_context(own: Any, parent: Any, user: Any) -> RawContext:
    """Copy a context from a row: one driver gives views of memory."""
    return own and bytes(own), parent and bytes(parent), user and bytes(user)


def as_context(raw: RawContext) -> Context:
    """Make a context. One that was not recorded gets an id that nothing else has."""
    own, parent, user = raw
    return Context(
        user.hex() if user else None,
        bytes_to_ulid(parent) if parent else None,
        bytes_to_ulid(own) if own else None,
    )
