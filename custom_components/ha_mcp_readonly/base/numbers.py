"""Numbers in states and settings."""

from math import isfinite
from typing import Any


def finite_number(value: Any) -> float | None:
    """Return the finite number that a state or a setting spells, if any."""
    try:
        number = float(value)
    except TypeError, ValueError, OverflowError:
        return None
    return number if isfinite(number) else None
