"""A busy entity's rows, sent as two texts. To send each row costs more than to find it."""

from array import array
from itertools import pairwise, repeat, starmap
from operator import lt, mul
from typing import Any, NamedTuple

from homeassistant.util.json import json_loads_array
from sqlalchemy import BigInteger, Text, cast, func, literal_column

EXACT_FROM = 2**30
"""From this POSIX time on, which is in 2004, every stored time is a whole number of ticks."""
TICKS = 2**22
# To unpack more at once would keep the event loop from the interpreter.
_MOST_ROWS = 40_000
_SEPARATOR = "|"


class Packed(NamedTuple):
    """Rows that differ only in time and state, newest first."""

    times: array[float]
    states: list[str]
    attributes_key: int | None


def in_ticks(column: Any) -> Any:
    """Return a column of times as whole numbers."""
    return cast(column * literal_column(str(TICKS)), BigInteger)


def packing(row: Any, *, updates: bool, postgresql: bool) -> list[Any]:
    """Return the aggregates that `unpack` takes. All of them see the rows in the same order."""
    ticks = in_ticks(row.last_updated_ts)
    columns = [
        func.count(),
        func.count(row.state),
        func.aggregate_strings(row.state, _SEPARATOR),
        func.aggregate_strings(cast(ticks, Text) if postgresql else ticks, ","),
    ]
    if updates:
        columns += map(func.count, (row.last_changed_ts, row.old_state_id, row.attributes_id))
        columns += (func.min(row.attributes_id), func.max(row.attributes_id))
    return columns


def unpack(aggregates: tuple[Any, ...]) -> Packed | None:
    """Return the rows, or None if the texts cannot tell all about them."""
    count, with_state, state_text, tick_text, *of_updates = aggregates
    key = of_updates[-1] if of_updates else None
    if of_updates and of_updates != [0, count, count, key, key]:
        return None
    # MySQL and MariaDB cut both at the same number of bytes. A cut time is out of order.
    if not 1 < count == with_state <= _MOST_ROWS or len(state_text.encode()) > len(tick_text):
        return None
    states, ticks = state_text.split(_SEPARATOR), json_loads_array(f"[{tick_text.rstrip(',')}]")
    if not len(states) == len(ticks) == count or not all(starmap(lt, pairwise(ticks))):
        return None
    times = array("d", map(mul, reversed(ticks), repeat(1 / TICKS), strict=False))
    return Packed(times, states[::-1], key)
