"""The worker's state machine: a copy that catches up with the home as templates read it."""

from homeassistant.core import State, valid_entity_id

from ..protocol import ALL_STATES, Table
from .pipe import Pipe, most_look_ups


class States:
    """Offers the part of Home Assistant's `StateMachine` that templates use."""

    def __init__(self, pipe: Pipe) -> None:
        self._pipe = pipe
        self._known: dict[str, State | None] = {}
        self._listings: dict[str, dict[str, None]] = {}
        # The entity ids, domains and "*" that were brought up to date during this request.
        self._fresh: set[str] = set()
        self._single_fetches = 0
        # A replay's states. They hide the live ones and leave them as they are.
        self.past: dict[str, State | None] = {}

    def begin(self, named: dict[str, State | None]) -> None:
        """Start a request, in which only the named entities are known to be up to date."""
        self._known.update(named)
        self._fresh = set(named)
        self._single_fetches = 0
        self.past = {}

    def get(self, entity_id: str) -> State | None:
        """Return an entity's state, if it has one."""
        if entity_id not in self._fresh:
            entity_id = entity_id.lower()
        if entity_id in self.past:
            return self.past[entity_id]
        if not valid_entity_id(entity_id):
            return None
        if entity_id not in self._fresh:
            if self._single_fetches >= most_look_ups(has_copy=ALL_STATES in self._listings):
                self._catch_up(ALL_STATES)
            for selector in (ALL_STATES, entity_id.partition(".")[0]):
                if selector in self._fresh:
                    return self._known[entity_id] if entity_id in self._listings[selector] else None
            self._single_fetches += 1
            self._catch_up(entity_id)
        return self._known.get(entity_id)

    def async_all(self, domain: str | None = None) -> list[State]:
        """Return the states of a domain, or all."""
        selector = domain.lower() if domain else ALL_STATES
        self._catch_up(selector)
        states = {entity_id: self._known[entity_id] for entity_id in self._listings[selector]}
        prefix = f"{selector}." if domain else ""
        states.update(item for item in self.past.items() if item[0].startswith(prefix))
        return [state for state in states.values() if state is not None]

    def _catch_up(self, selector: str) -> None:
        if selector in self._fresh:
            return
        with self._pipe.fetching(Table.STATES, selector) as (delta, rows):
            self._known.update(rows)
            if delta.keys is not None:
                self._listings[selector] = dict.fromkeys(delta.keys)
            self._fresh.add(selector)
