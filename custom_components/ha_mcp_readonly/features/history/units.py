"""Past readings in the unit that they had: a change of unit must not look like one of value."""

from array import array
from dataclasses import replace
from functools import cache

from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT, STATE_UNKNOWN

from ...base.numbers import finite_number
from ...base.times import format_time
from ...base.units import converter_for
from ...home.history.history import History


def in_one_unit(updates: History) -> tuple[History, str | None, list[str]]:
    """Return the history in the last unit that it had, that unit, and a note on any other."""
    units = [each.shown.get(ATTR_UNIT_OF_MEASUREMENT) for each in updates.attribute_sets]
    units = [str(unit) if unit else None for unit in units]
    unit = next(filter(None, map(units.__getitem__, reversed(updates.attribute_codes))), None)
    if {unit, None}.issuperset(units):
        return updates, unit, []
    values = list(updates.values)

    @cache
    def converted(code: int, old: str) -> int:
        if (number := finite_number(values[code])) is None:
            return code
        converter = converter_for(old, unit)
        values.append(f"{converter.convert(number, old, unit):.8g}" if converter else STATE_UNKNOWN)
        return len(values) - 1

    codes, last_rows = array("I", updates.codes), {}
    for row, attributes in enumerate(updates.attribute_codes):
        if (old := units[attributes]) and old != unit:
            codes[row], last_rows[old] = converted(codes[row], old), row
    notes = [
        f"Until {format_time(updates.time(row + 1))} its unit was {old}: those readings are "
        + (f"converted to {unit}." if converter_for(old, unit) else "left out.")
        for old, row in last_rows.items()
    ]
    return replace(updates, codes=codes, values=values), unit, notes
