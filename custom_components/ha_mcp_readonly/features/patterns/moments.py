"""Turns a history into the moments at which the same thing happened."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from math import isfinite, nan

from homeassistant.const import STATE_UNAVAILABLE, STATE_UNKNOWN

from ...base.numbers import finite_number
from ...home.history.history import NO_VALUE, History
from ...privacy.mask import has_mask
from ...privacy.scope import HIDDEN
from .chance import Watched

# Their state is the time at which they were last used.
MOMENTARY = ("event.", "button.", "input_button.", "scene.", "tag.")
JUMP = 1 / 3
_READINGS_SAMPLED = 2_000
_OUTLIERS = 0.02


class Change(StrEnum):
    """What happened to an entity."""

    STATE = "turning"
    OUTAGE = "dropping out"
    USE = "being triggered"
    RISE = "jumping up"
    FALL = "jumping down"


@dataclass(slots=True, eq=False)
class Moments:
    """Each time that one thing happened to one entity, oldest first."""

    entity_id: str
    change: Change
    state: str = ""
    times: array[float] = field(default_factory=lambda: array("d"))
    contexts: array[int] = field(default_factory=lambda: array("q"))
    """Equal for changes that one action made, and 0 where that is not known."""
    automated: bytearray = field(default_factory=bytearray)

    def __len__(self) -> int:
        return len(self.times)

    def __str__(self) -> str:
        return f"{self.entity_id} {self.what}"

    @property
    def what(self) -> str:
        """The change in words, such as `turning on`."""
        if self.change is Change.STATE and self.state not in ("on", "off"):
            return f'becoming "{self.state}"'
        return f"{self.change} {self.state}".rstrip()

    def add(self, time: float, context: int = 0, automated: bool = False) -> None:
        """Append a moment."""
        self.times.append(time)
        self.contexts.append(context)
        self.automated.append(automated)

    def only(self, indexes: Iterator[int]) -> Moments:
        """Copy some of the moments."""
        kept = Moments(self.entity_id, self.change, self.state)
        for index in indexes:
            kept.add(self.times[index], self.contexts[index], bool(self.automated[index]))
        return kept

    def unautomated(self) -> Moments:
        """Copy the moments that no automation made."""
        return self.only(index for index, made in enumerate(self.automated) if not made)


def last_before(times: Sequence[float], time: float, within: float) -> int | None:
    """Return the place of the latest of `times` in the seconds up to `time`."""
    index = bisect_right(times, time) - 1
    return index if index >= 0 and time - times[index] <= within else None


def is_followed(time: float, times: Sequence[float], within: float) -> bool:
    """Whether one of `times` lies in the seconds from `time` on."""
    index = bisect_left(times, time)
    return index < len(times) and times[index] - time <= within


def is_withheld(state: str) -> bool:
    """Whether a state is masked. When it comes back is then not ours to tell either."""
    return has_mask(state) or HIDDEN in state


def changes(history: History, watched: Watched) -> Iterator[tuple[int, str, str]]:
    """Yield the row, the old state and the new of each change outside restarts."""
    values, times, last = history.values, history.times, None
    for index, code in enumerate(history.codes):
        if last not in (None, code) and times[index] in watched:
            yield index, values[last], values[code]
        last = code


def origin(history: History, index: int, runs: Collection[bytes] | None) -> tuple[int, bool]:
    """Return a row's context as a number, and whether an automation wrote it."""
    if runs is None or history.contexts is None:
        return 0, False
    own, parent, _ = history.raw_context(index)
    return hash(own) if own else 0, parent is not None or own in runs


def state_moments(
    history: History, watched: Watched, runs: Collection[bytes] | None
) -> list[Moments]:
    """Group the changes by their new state. Nobody knows when one in an outage happened.

    Without `runs`, who made them is not looked up.
    """
    found: dict[str, Moments] = {}
    is_momentary = history.entity_id.startswith(MOMENTARY)
    change = Change.USE if is_momentary else Change.STATE
    for index, old, new in changes(history, watched):
        if new not in NO_VALUE and (old not in NO_VALUE or (is_momentary and old == STATE_UNKNOWN)):
            state = "" if is_momentary else new
            if state not in found:
                found[state] = Moments(history.entity_id, change, state)
            found[state].add(history.times[index], *origin(history, index, runs))
    return [each for state, each in found.items() if not is_withheld(state)]


def outages(history: History, watched: Watched) -> Iterator[tuple[float, float | None]]:
    """Yield when each outage began and, if it did, ended."""
    if STATE_UNAVAILABLE not in history.values:
        return
    turns = history.turns(STATE_UNAVAILABLE.__eq__)
    for first, after in zip(turns[1:], [*turns[2:], None], strict=False):
        if history.text(first) == STATE_UNAVAILABLE and history.times[first] in watched:
            yield history.times[first], None if after is None else history.times[after]


def numbers(history: History) -> array[float]:
    """Return the number of each of a history's values, or NaN."""
    return array("d", map(number, history.values))


def number(state: str) -> float:
    """Return a state's finite number, or NaN."""
    return nan if (value := finite_number(state)) is None else value


def jumps(history: History, watched: Watched) -> list[Moments]:
    """Find the steps of a third of a number's usual range, as when a machine starts."""
    values = numbers(history)
    sampled = history.codes[:: len(history) // _READINGS_SAMPLED + 1]
    usual = sorted(filter(isfinite, map(values.__getitem__, sampled)))
    outliers = int(len(usual) * _OUTLIERS)
    if not usual or not (step := (usual[-1 - outliers] - usual[outliers]) * JUMP):
        return []
    rises, falls = (Moments(history.entity_id, change) for change in (Change.RISE, Change.FALL))
    last = nan
    for time, value in zip(history.times, map(values.__getitem__, history.codes), strict=True):
        if abs(value - last) >= step and time in watched:
            (rises if value > last else falls).add(time)
        last = value
    return [rises, falls]
