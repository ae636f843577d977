"""What can be known of a busy sensor's readings without going through its rows."""

from collections.abc import Collection

from homeassistant.components.recorder import db_schema
from homeassistant.const import ATTR_FRIENDLY_NAME, ATTR_UNIT_OF_MEASUREMENT
from homeassistant.core import State
from homeassistant.util.json import json_loads_object
from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session

from .events import json_text
from .sql import rows
from .states import STATES
from .statistics import STATISTICS

STATISTICS.names(
    db_schema,
    *(f"StatisticsMeta.{column}" for column in ("id", "statistic_id", "unit_of_measurement")),
)

# To search more sets of attributes costs more than to read a sensor's rows.
_MOST_SETS = 500_000

type Ranges = dict[float, tuple[float, float]]
"""The lowest and the highest reading of five minutes, by their start."""


def reports_numbers(state: State) -> bool:
    """Whether each state is a finite number or no value. Only a sensor's own class sees to that."""
    return state.state_info is not None and state.attributes.get("state_class") == "measurement"


@STATISTICS.probed
def five_minute_ranges(session: Session, state: State, start: float, end: float) -> Ranges:
    """Return those of a sensor, if its statistics are kept in the unit that it has now."""
    meta, table = db_schema.StatisticsMeta, db_schema.StatisticsShortTerm
    series = select(meta.id, meta.unit_of_measurement).where(meta.statistic_id == state.entity_id)
    for key, unit in rows(session, series):
        if unit == state.attributes.get(ATTR_UNIT_OF_MEASUREMENT):
            statement = select(table.start_ts, table.min, table.max).where(
                table.metadata_id == key, table.start_ts.between(start, end), table.min <= table.max
            )
            return {at: (low, high) for at, low, high in rows(session, statement)}
    return {}


@STATES.probed
def of_one_unit(session: Session, states: Collection[State]) -> set[str]:
    """Return the sensors under whose name no other unit is recorded, however briefly."""
    if not (names := {state.attributes[ATTR_FRIENDLY_NAME] for state in states}):
        return set()
    table = db_schema.StateAttributes
    ends = (select(end(table.attributes_id)).scalar_subquery() for end in (func.min, func.max))
    [(first, last)] = rows(session, select(*ends))
    if first is None or last - first > _MOST_SETS:
        return set()
    named = (f'"{ATTR_FRIENDLY_NAME}":{json_text(name)}' for name in names)
    holds = or_(*(table.shared_attrs.contains(text, autoescape=True) for text in named))
    units: dict[str, set[str]] = {name: set() for name in names}
    for (text,) in rows(session, select(table.shared_attrs).where(holds)):
        found = json_loads_object(text)
        if (name := str(found.get(ATTR_FRIENDLY_NAME))) in units:
            units[name].add(str(found.get(ATTR_UNIT_OF_MEASUREMENT)))
    return {
        each.entity_id for each in states if len(units[each.attributes[ATTR_FRIENDLY_NAME]]) == 1
    }
