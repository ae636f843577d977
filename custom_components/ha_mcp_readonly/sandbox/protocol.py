"""What Home Assistant and the worker say to each other.

Towards the worker go pickles, which keep the types that templates can tell apart (dates, tuples,
sets, enums). A message is any number of lists of rows, then one `Request` or `Delta`. Back come
lines of JSON: the worker runs strangers' programs, so nothing that it sends is ever unpickled.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

# How long one template may take. Home Assistant renders on its event loop, so one that needs
# longer has no place in a home.
RENDER_SECONDS = 1.5
# How much memory templates may take on top of the copy of the home.
RENDER_MEGABYTES = 64
ALL_STATES = "*"


def among(entity_ids: Iterable[str], named: Collection[str], domains: Collection[str]) -> list[str]:
    """Return the entities that are named, or are of one of some domains."""
    starts = "" if ALL_STATES in domains else tuple(f"{domain}." for domain in domains)
    return [each for each in entity_ids if each in named or each.startswith(starts)]


class Table(StrEnum):
    """The parts of a home that templates can read. Each is sent when first needed."""

    STATES = "states"
    ENTITIES = "entities"
    DEVICES = "devices"
    CHILD_DEVICES = "child_devices"
    AREAS = "areas"
    FLOORS = "floors"
    LABELS = "labels"
    CONFIG_ENTRIES = "config_entries"
    SOURCES = "sources"
    ISSUES = "issues"
    MACROS = "macros"
    TRANSLATIONS = "translations"


class Fault(StrEnum):
    """Why a template has no result."""

    SYNTAX = "syntax"  # It does not compile.
    RENDER = "render"  # It fails as it would in Home Assistant.
    RUNAWAY = "runaway"  # It passed the limit of time or memory.
    UNSUPPORTED = "unsupported"  # It may work in Home Assistant, but cannot here.
    SKIPPED = "skipped"  # Other templates used up the time of the call.


SKIPPED: dict[str, Any] = {
    "fault": Fault.SKIPPED,
    "error": "Not finished: the templates before it used up the time of this call.",
}


class Mode(StrEnum):
    """How far to take each template."""

    COMPILE = "compile"
    RENDER = "render"
    EXAMINE = "examine"  # Render it, and name the variables that it needs.


class Settings(NamedTuple):
    """The core settings that templates depend on."""

    time_zone: str
    language: str
    latitude: float
    longitude: float
    metric: bool


class Round(NamedTuple):
    """A row of a request: set the clock and some states, then render some of its templates."""

    time: datetime | None
    states: dict[str, Any]
    variables: dict[str, Any]
    templates: tuple[int, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """Asks for templates to be rendered at each of the rounds sent before it."""

    templates: tuple[str, ...]
    settings: Settings
    mode: Mode
    seconds: float
    longest_text: int
    # The entities that the templates name, sent unasked to save a round trip for each.
    named_states: dict[str, Any]
    # The names of Home Assistant's globals, filters and tests, to a new worker only. True marks
    # those that a custom integration supplies.
    functions: dict[str, dict[str, bool]] | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Delta:
    """Answers the worker's need for a table. The rows before it have changed, or were asked for."""

    # Every key in order, or None if that is as last sent.
    keys: list[Any] | None
    # The order within a registry's indexes, which decides the order of `area_entities()` and such.
    indexes: dict[str, dict[str, tuple[str, ...]]] = field(default_factory=dict)
