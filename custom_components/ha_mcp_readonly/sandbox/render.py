"""The three uses of the worker: render now, render over the past, and only compile."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from homeassistant.core import State

from ..base.errors import BadArgumentError
from ..base.pacing import paced
from ..ha.templates import is_compiled
from ..privacy.view import Home
from .home_copy import state_row
from .outcome import Outcome
from .portable import trusted
from .protocol import Mode, Round
from .renderer import Job, Renderer

# The time that all the templates of one call share.
_LIVE_SECONDS = 2.5
_SECONDS_EACH = 0.01
_MOST_SECONDS = 12.0
_REPLAY_SECONDS = 8.0
_MOST_LEVELS = 100
_LONGEST_SHOWN_TEXT = 50_000
_LONGEST_UNSHOWN_TEXT = 2_000


@dataclass(frozen=True, slots=True)
class Moment:
    """A point of a replay."""

    time: datetime
    states: Mapping[str, State | None] = field(default_factory=dict)
    """The states that differ from the moment before; None is no state. Others are as now."""
    variables: Mapping[str, Any] = field(default_factory=dict)
    """Passed on as they are, so they must hold no credential. States in them are redacted."""
    templates: Sequence[int] | None = None
    """Which of the templates to render, by position. None is all."""


async def async_render(
    home: Home,
    templates: Sequence[str],
    variables: Mapping[str, Any] | None = None,
    mode: Mode = Mode.RENDER,
    then: Moment | None = None,
) -> list[Outcome]:
    """Render each template over the home as it is now, or as it was `then`."""
    copy = Copier(home).copy
    time = then.time if then else None
    states = {key: copy(state) async for key, state in paced(then.states.items() if then else ())}
    one = Round(time, states, copy(variables or {}), tuple(range(len(templates))))
    job = Job(
        templates=templates,
        rounds=[one],
        renders=len(templates),
        seconds=_seconds_for(templates),
        longest_text=_LONGEST_SHOWN_TEXT if mode is Mode.RENDER else _LONGEST_UNSHOWN_TEXT,
        mode=mode,
    )
    return await home.runtime.shared(Renderer).async_run(home, job)


async def async_replay(
    home: Home, templates: Sequence[str], moments: Sequence[Moment]
) -> list[list[Outcome]]:
    """Render templates at each moment, in one round trip. Returns a list for each moment."""
    everything = tuple(range(len(templates)))
    chosen = [everything if m.templates is None else tuple(m.templates) for m in moments]

    def rounds() -> Iterator[Round]:
        copy = Copier(home).copy
        for moment, indexes in zip(moments, chosen, strict=True):
            yield Round(moment.time, copy(moment.states), copy(moment.variables), indexes)

    job = Job(
        templates=templates,
        rounds=rounds(),
        renders=sum(map(len, chosen)),
        seconds=_REPLAY_SECONDS,
        longest_text=_LONGEST_UNSHOWN_TEXT,
        is_replay=True,
    )
    outcomes = iter(await home.runtime.shared(Renderer).async_run(home, job))
    return [[next(outcomes) for _ in indexes] for indexes in chosen]


async def async_compile(home: Home, templates: Sequence[str]) -> dict[str, Outcome]:
    """Return the templates that do not compile, each with the reason."""
    unknown = [t async for t in paced(dict.fromkeys(templates)) if not is_compiled(home.hass, t)]
    job = Job(
        templates=unknown,
        rounds=[Round(None, {}, {}, tuple(range(len(unknown))))],
        renders=len(unknown),
        seconds=_seconds_for(unknown),
        mode=Mode.COMPILE,
    )
    outcomes = await home.runtime.shared(Renderer).async_run(home, job)
    return {text: outcome for text, outcome in zip(unknown, outcomes, strict=True) if outcome.fault}


def _seconds_for(templates: Sequence[str]) -> float:
    """Allow more time only for as many templates as a whole file has."""
    return min(max(_LIVE_SECONDS, len(templates) * _SECONDS_EACH), _MOST_SECONDS)


class Copier:
    """Makes variables fit for the worker, redacting each state among them only once."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._states: dict[State, Any] = {}

    def copy(self, value: Any, depth: int = 0) -> Any:
        """Copy a value that holds no credential outside its states."""
        if depth > _MOST_LEVELS:
            raise BadArgumentError(f"Variables may be nested at most {_MOST_LEVELS} levels deep.")
        if isinstance(value, State):
            if value not in self._states:
                self._states[value] = state_row(self._home, value)
            return self._states[value]
        if isinstance(value, Mapping):
            return {trusted(key): self.copy(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list | tuple):
            items = [self.copy(item, depth + 1) for item in value]
            return items if isinstance(value, list) else tuple(items)
        return trusted(value)
