"""What the worker is asked to simulate, and the journal that it keeps of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from .protocol import Settings

STEPS = "script.simulated_steps"
"""The caller's steps run as this script."""
SET_ACTION = "simulation.set"
FIRE_ACTION = "simulation.fire"
CUE = "cue"

SIMULATION_SECONDS = 8.0
MOST_RUNS = 20_000
MOST_CALLS = 20_000
# No automation that works starts this often within a second.
LOOP_RUNS = 100


class Item(NamedTuple):
    """Something that Home Assistant's own integration runs in the copy."""

    entity_id: str
    platform: str
    unique_id: str
    config: Mapping[str, Any]
    entry_version: tuple[int, int] | None = None
    """Set if `config` holds the options of a config entry, whose id is `unique_id`."""


class Reading(NamedTuple):
    """A state to give an entity. Its other attributes stay, and so does a state that is None."""

    state: str | None
    attributes: Mapping[str, Any]


class Recorded(NamedTuple):
    """A row of a scenario: an update that really happened, and is to happen again."""

    at: float
    entity_id: str
    state: str | None
    """None removes the entity."""
    attributes: Mapping[str, Any]
    changed: float


class Cue(NamedTuple):
    """A row of a scenario: a firing of the trigger of kind `CUE` that has this index."""

    at: float
    position: str
    trigger: Mapping[str, Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class Scenario:
    """Asks for the copy of the home to run, with the rows sent before it as its history."""

    settings: Settings
    elevation: int
    start: float
    seconds: float
    waits_for_steps: float = 0
    """The longest that the steps may take before `seconds` begin to count."""
    items: Sequence[Item] = ()
    states: Mapping[str, Any] = field(default_factory=dict)
    """Whole states that take the place of the present ones. None is no state."""
    given: Mapping[str, Reading] = field(default_factory=dict)
    actions: Mapping[str, str] = field(default_factory=dict)
    """Every action that the home has, and whether it responds."""
    functions: dict[str, dict[str, bool]] | None = None


class Judgement(NamedTuple):
    """What the real home would make of a call."""

    refusal: str | None
    named: Sequence[str]
    """The entities that the call names itself, whether or not they exist."""
    reached: Sequence[str]
    """Those that it reaches through a group, device, area, floor or label."""
    unfit: Sequence[str] = ()
    """Those of the named ones that cannot take it."""


class Halt(StrEnum):
    """Why a simulation ended before its time."""

    LOOP = "loop"
    FLOOD = "flood"
    TIME = "time"
    MEMORY = "memory"


@dataclass(slots=True, kw_only=True)
class Run:
    """One start of an automation or script. Times are seconds since the epoch."""

    order: int
    """Its place among all that the journal holds, and its name there."""
    at: float
    item: str
    parent: int | None = None
    """Of a script: the run that called it."""
    cause: str | None = None
    is_of_steps: bool = False
    """Whether the steps led to it, rather than the clock."""
    ended: float | None = None
    end_order: int = 0
    result: str | None = None
    """As a trace's `script_execution`."""
    paths: Sequence[str] = ()
    """The trace paths that it went through, the latest last."""
    blocker: str | None = None
    """The path of the condition that stopped it."""
    found: str | None = None
    """What that condition found."""
    error: str | None = None
    error_path: str | None = None
    warnings: Sequence[tuple[str, str]] = ()
    """Each with its path: undefined variables, and errors that it went on after."""


@dataclass(slots=True, kw_only=True)
class Call:
    """One action, called with its templates rendered."""

    order: int
    at: float
    run: int | None
    path: str
    action: str
    data: Mapping[str, Any]
    targets: Sequence[str] = ()
    skipped: Sequence[tuple[str, str]] = ()
    """The targets that it did nothing to, each with the reason."""
    within: int | None = None
    """The call that made this one, as a scene calls on its lights."""
    has_failed: bool = False
    is_effect_unknown: bool = False
    is_code_unknown: bool = False
    is_response_unknown: bool = False


@dataclass(slots=True, kw_only=True)
class Change:
    """One entity's new state."""

    order: int
    at: float
    entity_id: str
    old: str | None
    new: str | None
    call: int | None = None


@dataclass(slots=True, kw_only=True)
class Journal:
    """All that happened, in order."""

    runs: list[Run] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    end: float = 0
    halt: Halt | None = None
    halted_in: str | None = None
    touched: Sequence[str] = ()
    """The entities that changed in any way, or were called on."""
    events: Sequence[str] = ()
    """The types of the events that were fired, and the kinds of triggers."""
    first_states: Mapping[str, str] = field(default_factory=dict)
    """Of the targets of the calls."""
    timers: Mapping[str, str] = field(default_factory=dict)
    """Those that still run at the end, with when they finish."""
    unloaded: Mapping[str, str] = field(default_factory=dict)
    """The items that did not load, each with the reason."""
    masked: Sequence[str] = ()
    """The entities in the copy of which something is masked or rounded."""


def as_state(value: Any) -> str:
    """Write a value as a state. YAML reads `on` as true."""
    return ("on" if value else "off") if isinstance(value, bool) else str(value)
