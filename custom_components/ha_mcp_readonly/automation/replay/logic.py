"""An automation's triggers and conditions, with what the home had to add to replay them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import timedelta
from typing import Any, Self

import voluptuous as vol
from homeassistant.core import valid_entity_id
from homeassistant.helpers import config_validation as cv

from ...base.tree import as_list, as_mapping, leaves
from ...ha.triggers import EntityRule, Schedule
from ..ids import is_template
from ..jinja import facts_of
from ..steps import Step
from .variables import Variables

# How far back to look for a `for:` timer whose length is a template.
_ASSUMED_PERIOD = timedelta(hours=6)
_VALUE_KEYS = ("above", "below", "zone", "after", "before")


@dataclass(frozen=True, slots=True)
class EventFilter:
    """The events that a trigger listens for."""

    event_types: Any
    data: Sequence[Any] = field(repr=False)
    """An event must hold one of these. They may be credentials, so never to show."""
    context: Mapping[str, Any]
    is_own: bool
    """Whether the data is the home's own. A caller's is compared only with what it may see."""


@dataclass(frozen=True, slots=True, eq=False)
class BoundStep(Step):
    """A trigger or a condition that is tied to this home."""

    rule: EntityRule | None = None
    schedule: Schedule | None = None
    events: EventFilter | None = None
    obstacle: str | None = None
    """Why it cannot be replayed, when that is known beforehand."""

    @classmethod
    def of(cls, step: Step, **changes: Any) -> Self:
        """Return a step with some of its fields replaced."""
        return cls(**{each.name: getattr(step, each.name) for each in fields(Step)} | changes)

    @property
    def period(self) -> timedelta | None:
        """Its `for`, which is zero without one, or None if only a run can tell."""
        try:
            period: timedelta = cv.positive_time_period(self.options.get("for") or 0)
        except vol.Invalid:
            return None
        return period

    @property
    def lead_in(self) -> timedelta:
        """How long before a moment things that decide it may have begun."""
        return _ASSUMED_PERIOD if (period := self.period) is None else period

    @property
    def option_entities(self) -> list[str]:
        """The entities that hold its limits, zones or wanted states."""
        values = [each for key in _VALUE_KEYS for each in as_list(self.options.get(key))]
        values += (
            as_mapping(each).get("entity")
            for each in as_mapping(self.options.get("threshold")).values()
        )
        values += (
            s for s in as_list(self.options.get("state")) if cv.INPUT_ENTITY_ID.match(str(s))
        )
        return [v for v in values if isinstance(v, str) and valid_entity_id(v) and v[0].isalpha()]


@dataclass(frozen=True, slots=True)
class Logic:
    """The steps of an automation that decide whether it runs."""

    triggers: tuple[BoundStep, ...]
    conditions: tuple[BoundStep, ...]
    config: Mapping[str, Any]
    entity_id: str | None = None
    """None for a draft, which has no real runs."""

    @property
    def steps(self) -> list[BoundStep]:
        """Every trigger and condition, nested ones too."""
        return [step for top in (*self.triggers, *self.conditions) for step in top.walk()]

    @property
    def lead_in(self) -> timedelta:
        """How long before a moment things that decide it may have begun."""
        return max((step.lead_in for step in self.steps), default=timedelta(0))

    @property
    def variables(self) -> Variables:
        """The variables that triggers see."""
        return Variables(this=self.entity_id).declaring(self.config.get("trigger_variables"))

    @property
    def reads_contexts(self) -> bool:
        """Whether a template may ask who or what made a change."""
        trees = [self.config.get("variables"), *(step.options for step in self.steps)]
        return any(
            is_template(value) and "context" in facts_of(value).attributes
            for _, value in leaves(trees)
        )
