"""What the errors that templates most often raise mean, in a user's terms."""

import re

from ...home.entity_view import entity_view
from ...privacy.view import Home

_NO_VALUE = r"got invalid input '(unknown|unavailable|None)'"
_ENTITY_ID = re.compile(r"\b[a-z_]+\.[a-z0-9_]+")
_HINTS = {
    r"str\b.*datetime\.|datetime\..*'str'|'str object' has no attribute '(hour|date|time|strf)": (
        "A time that comes from a state or a variable is text: convert it with as_datetime."
    ),
    r"offset-naive": "One of the times has no time zone: give it one with as_local.",
    _NO_VALUE: ("An input had no value: test it with has_value, or give the filter a default."),
    r"'str' and '(int|float)'|'(int|float)' and 'str'|concatenate str \(not \"(int|float)": (
        "A state is text: put `| float(0)` after it."
    ),
    r"'NoneType'|'None' has no attribute": (
        "An entity or attribute was not there, as a light's brightness is not while it is off."
    ),
    r"'dict object' has no attribute '(to_state|from_state|event|payload|entity_id)'": (
        "The trigger that fired, or a run by hand, does not give that part of `trigger`."
    ),
}


def inputs_without_value(home: Home, error: str) -> list[str]:
    """Return the entities without a value that the template in such an error names."""
    named = _ENTITY_ID.findall(error[:2_000]) if re.search(_NO_VALUE, error[:500]) else ()
    views = (entity_view(home, entity_id) for entity_id in dict.fromkeys(named))
    return [view.entity_id for view in views if view and not view.has_value]


def hint_for(error: str) -> str | None:
    """Return the usual cause of an error, as a sentence."""
    return next((hint for signs, hint in _HINTS.items() if re.search(signs, error[:500])), None)
