"""The states of many entities at a few moments: a cheap look at a slow change."""

from collections.abc import Collection, Sequence
from typing import Any

from homeassistant.util import dt as dt_util

from ...base.coverage import Read
from ...base.times import Window
from ...ha.recorder.activity import states_at
from ...ha.recorder.database import is_recorded
from ...ha.recorder.states import keys_of
from ...privacy.view import Home
from .reach import async_read

type Samples = dict[str, list[tuple[float, str]]]


async def async_sampled_states(
    home: Home, entity_ids: Collection[str], moments: Sequence[float]
) -> Read[Samples]:
    """Return the redacted state of each at each of some rising timestamps, where it is recorded."""
    wanted = [
        each
        for each in entity_ids
        if home.scope.includes_past(each) and is_recorded(home.hass, each)
    ]

    def read(session: Any) -> Samples:
        names = {key: name for name, key in keys_of(home.hass, session, wanted).items()}
        found: Samples = {}
        keys = list(names)
        for moment in reversed(moments):
            states = states_at(session, keys, moment) if keys else {}
            for key, state in states.items():
                if state is not None:
                    shown = home.redact.state(names[key], state)
                    found.setdefault(names[key], []).insert(0, (moment, shown))
            # What did not exist then is not followed further back.
            keys = [key for key in keys if states.get(key) is not None]
        return found

    window = Window(*map(dt_util.utc_from_timestamp, (moments[0], moments[-1])))
    found, reach = await async_read(home, window, read, wanted)
    return Read(found, reach.coverage("history", window))
