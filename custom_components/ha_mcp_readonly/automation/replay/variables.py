"""The variables that an automation's templates see, and values that may be templates."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from homeassistant.core import State
from homeassistant.helpers import config_validation as cv

from ...base.coverage import Gap, Why
from ...base.tree import as_mapping, leaves
from ...base.wording import quoted
from ..ids import is_template
from ..jinja import facts_of
from .past import Past, Question, UndecidedError, is_masked

_RUNNABLE = r"(?:automation|script)\.\w+"
_LAST_TRIGGERED = re.compile(
    rf"""\bstate_attr\(\s*(?:this\.entity_id|['"]({_RUNNABLE})['"])"""
    r"""\s*,\s*['"]last_triggered['"]\s*\)"""
    rf"|\b(?:this|states\.({_RUNNABLE}))\.attributes"
    r"""(?:\.last_triggered\b|\[['"]last_triggered['"]\])"""
)


@dataclass(frozen=True, slots=True)
class Variables:
    """Known values, and `variables:` entries that are rendered only if a template names them."""

    key: Hashable = None
    known: Mapping[str, Any] = field(default_factory=dict)
    declared: tuple[tuple[str, Any], ...] = ()
    in_run: bool = False
    """False for a trigger, which asks the same question at many moments."""
    this: str | None = None

    def given(self, key: Hashable, **known: Any) -> Variables:
        """Return these with more known values, which `key` must identify."""
        return replace(self, key=(self.key, key), known={**self.known, **known})

    def declaring(self, variables: Any) -> Variables:
        """Return these with a `variables:` block added."""
        if not variables:
            return self
        return replace(self, declared=(*self.declared, *as_mapping(variables).items()))

    def question(self, past: Past, source: str, at: datetime) -> Question:
        """Return a template with the variables that it names."""
        last_runs: dict[str, datetime | None] = {}
        # No state records `last_triggered`, but the starts of runs are recorded.
        for found in _LAST_TRIGGERED.finditer(source) if self.in_run else ():
            if entity_id := found[1] or found[2] or self.this:
                last_runs[name := f"last_run_{len(last_runs)}"] = past.last_triggered(entity_id, at)
                source = source.replace(found[0], name)
        names = facts_of(source).names
        if "this" in names:
            raise UndecidedError(Gap(Why.NEVER_RECORDED, "the attributes of `this`"))
        variables = {name: value for name, value in self.known.items() if name in names}
        for index, (name, value) in enumerate(self.declared):
            if name in names:
                earlier = replace(self, key=(self.key, index), declared=self.declared[:index])
                variables[name] = earlier.value(past, value, at)
        _require_readable(past, source, variables)
        return Question(source, at, self.key if variables else None, variables | last_runs)

    def value(self, past: Past, config: Any, at: datetime) -> Any:
        """Return a configured value with every template in it rendered."""
        if isinstance(config, Mapping):
            return {key: self.value(past, item, at) for key, item in config.items()}
        if isinstance(config, list):
            return [self.value(past, item, at) for item in config]
        if not is_template(config):
            return config
        rendering = past.render(self.question(past, config, at))
        if rendering.error:
            raise UndecidedError(f"{quoted(config)} fails: {rendering.error}")
        return rendering.value

    def is_enabled(self, past: Past, enabled: bool | str, at: datetime) -> bool:
        """Return what a step's `enabled` came to."""
        if is_masked(enabled):
            raise UndecidedError("whether it is enabled is a secret")
        return bool(self.value(past, enabled, at))

    def period(self, past: Past, config: Any, at: datetime) -> timedelta:
        """Return the length of a `for:` option, or zero without one."""
        if config is None:
            return timedelta(0)
        period: timedelta = cv.positive_time_period(self.value(past, config, at))
        return period


def _require_readable(past: Past, source: str, variables: Mapping[str, Any]) -> None:
    """Refuse a template that may read a part of its variables which is unknown or masked."""
    words = facts_of(source).attributes
    for (name, *path), value in leaves(variables) if variables else ():
        keys = [key for key in path if isinstance(key, str)]
        if isinstance(value, State):
            if not keys or keys[-1] in words:
                past.require_readable(value.entity_id, source, value.last_updated)
        # Of a trigger's data, only what is named is read. A variable may be searched whole.
        elif is_masked(value) and (name != "trigger" or _may_reach(keys, words)):
            raise UndecidedError("its template reads a value that is masked")


def _may_reach(keys: list[str], words: frozenset[str]) -> bool:
    """Tell whether a template names a value, or stops at something that holds it."""
    named = next((depth for depth, key in enumerate(keys) if key not in words), len(keys))
    return named == len(keys) or words <= {*keys[:named]}
