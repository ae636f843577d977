"""When an entity last did what is counted of it, in a sentence."""

from collections.abc import Callable, Sequence
from datetime import timedelta

from homeassistant.const import STATE_HOME, UnitOfPower
from homeassistant.util import dt as dt_util
from homeassistant.util.unit_conversion import PowerConverter

from ...base.answers.text import plain
from ...base.wording import counted, length, moment, times
from .amounts import TRACKED, Measured, shown_state
from .numbers import tidy
from .slots import Slot, Stretch
from .tally import spells, state_slots
from .tracks import NO_VALUE, Measure, Track

# An appliance is idle below both of these, and a shorter pause is part of its run.
_IDLE_WATTS, _IDLE_SHARE = 5, 0.01
_PAUSE_SECONDS = 300


def latest(measured: Measured, slots: Sequence[Slot]) -> str:
    """Word its last spell within some slots: in its counted state, away from home, or running."""
    track, whole = measured.track, measured.whole
    if track.measure is Measure.ENERGY and not track.earlier:
        return _runs(measured, slots)
    if track.measure is not Measure.TIME_IN_STATE or len(whole.held) < 2:
        return ""
    if track.entity_id.startswith(TRACKED) and STATE_HOME in whole.held:
        count, _, last = _stretches(track, slots, STATE_HOME.__ne__)
        away = length(timedelta(seconds=whole.seconds - whole.held[STATE_HOME]))
        return f" Away {times(count)}, for {away}; last {_span(track, last)}."
    count, _, last = _stretches(track, slots, measured.state.__eq__)
    return f" Last {shown_state(measured.state)} {_span(track, last)}." if count else ""


def _runs(measured: Measured, slots: Sequence[Slot]) -> str:
    track, whole = measured.track, measured.whole
    idle = PowerConverter.convert(_IDLE_WATTS, UnitOfPower.WATT, track.unit)
    idle = tidy(max(idle, _IDLE_SHARE * whole.highest))
    if not 0 <= whole.lowest <= idle < whole.highest:
        return ""
    numbers = dict(zip(track.changes.values, track.numbers, strict=True))
    count, seconds, last = _stretches(
        track, slots, lambda state: (numbers[state] or 0) > idle, _PAUSE_SECONDS
    )
    if seconds > whole.seconds / 2:
        return ""
    runs = f"{counted(count, 'run')} above {plain(idle)} {track.unit}"
    return f" It had {runs}; last {_span(track, last)}."


def _stretches(
    track: Track, slots: Sequence[Slot], counts: Callable[[str], bool], pause: float = 0
) -> tuple[int, float, Stretch]:
    """Count the stretches of some states, add them up, and return the last. Outages end none."""
    kinds = [None if state in NO_VALUE else counts(state) for state in track.changes.values]
    count, seconds, began, ended, held_until = 0, 0.0, 0.0, 0.0, 0.0
    for slot, rows in state_slots(track, slots):
        for start, end, code in spells(track, slot, rows):
            if kinds[code]:
                if start > held_until + pause:
                    count, began = count + 1, start
                seconds += end - start
                ended = held_until = end
            elif kinds[code] is None and start == held_until:
                held_until = end
    return count, seconds, (began, ended)


def _span(track: Track, stretch: Stretch) -> str:
    """The edges of the window are no changes."""
    since, until = (moment(dt_util.utc_from_timestamp(at)) for at in stretch)
    start, end = track.changes.window.timestamps
    until = "the end" if stretch[1] >= end else until
    return f"from {since} to {until}" if stretch[0] > start else f"up to {until}"
