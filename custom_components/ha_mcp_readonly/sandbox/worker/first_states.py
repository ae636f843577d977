"""The states that a scenario starts from: the home's, but for those that it brings along."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from homeassistant.core import State
from homeassistant.util import dt as dt_util

from ..scenario import Scenario
from .actions import placed, state_after
from .states import States

# How long a given state has held, so that a condition with `for` finds it old enough.
_GIVEN_AGE = timedelta(days=1)


class FirstStates:
    """Takes each state from the home when it is first read, and keeps to that."""

    def __init__(self, scenario: Scenario, present: States) -> None:
        self._present = present
        self._items = {item.entity_id for item in scenario.items}
        self._states: dict[str, State | None] = dict(scenario.states)
        since = dt_util.utcnow() - _GIVEN_AGE
        for given in scenario.given.items():
            for entity_id, reading in placed(self._of_domain, *given).items():
                new = state_after(entity_id, self.get(entity_id), reading)
                self._states[entity_id] = State(
                    entity_id, new.state, new.attributes, since, since, since
                )

    def get(self, entity_id: str) -> State | None:
        """Return the state that an entity starts from."""
        if entity_id not in self._states:
            state = self._present.get(entity_id) if entity_id == entity_id.lower() else None
            # The state machine writes to the states that it holds, and templates go on using these.
            self._states[entity_id] = state and copy_of(state, state.attributes)
        return self._states[entity_id]

    def row(self, key: str) -> State | None:
        """Return a state for the state machine. An item writes its own as it is loaded."""
        return self.get(key) if isinstance(key, str) and key not in self._items else None

    def keys(self) -> Iterable[str]:
        """Name all entities."""
        return [*(state.entity_id for state in self._present.async_all()), *self._states]

    def filed(self, index: str, value: str) -> Iterable[str]:
        """Name the entities of a domain."""
        return [state.entity_id for state in self._of_domain(value)]

    def _of_domain(self, domain: str) -> list[State]:
        present = [state.entity_id for state in self._present.async_all(domain)] if domain else []
        others = [each for each in self._states if each.startswith(f"{domain}.")]
        return list(filter(None, map(self.get, dict.fromkeys([*present, *others]))))


def copy_of(state: State, attributes: Mapping[str, Any]) -> State:
    """Return a state of the same age with these attributes."""
    times = (state.last_changed, state.last_reported, state.last_updated)
    return State(state.entity_id, state.state, attributes, *times, state.context, False)
