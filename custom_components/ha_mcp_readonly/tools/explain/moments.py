"""The `at` argument."""

from datetime import datetime

from homeassistant.util import dt as dt_util

from ...answers.errors import BadArgumentError
from ...answers.times import format_time
from ..times import parse_moment


def past_moment(at: str | None) -> datetime | None:
    """Return the moment that `at` names, or None for the present."""
    if at is None or at.lower() == "now":
        return None
    if (moment := parse_moment(at)) > (now := dt_util.utcnow()):
        raise BadArgumentError(f"at ({format_time(moment)}) is after now ({format_time(now)}).")
    return moment
