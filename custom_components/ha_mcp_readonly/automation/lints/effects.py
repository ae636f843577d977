"""What an automation is sure to do the moment it runs."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from homeassistant.core import valid_entity_id
from homeassistant.helpers import config_validation as cv

from ..steps import Step
from .subjects import Runnable

TOGGLED = "toggled"

_RESULTS = {
    "turn_on": "on",
    "turn_off": "off",
    "toggle": TOGGLED,
    "open_cover": "open",
    "close_cover": "closed",
    "open_valve": "open",
    "close_valve": "closed",
    "lock": "locked",
    "unlock": "unlocked",
}
# Turning these on starts something, and leaves no state to argue about.
_WITHOUT_STATE = ("scene.", "script.")
_GROUPING = (cv.SCRIPT_ACTION_SEQUENCE,)
_INSTANT = (
    cv.SCRIPT_ACTION_VARIABLES,
    cv.SCRIPT_ACTION_FIRE_EVENT,
    cv.SCRIPT_ACTION_ACTIVATE_SCENE,
)


@dataclass(frozen=True, slots=True)
class Opening:
    """The states that the first steps leave entities in, up to any test, delay or branch."""

    states: Mapping[str, str]
    # Whether those are all the steps.
    is_whole: bool


class Effects:
    """Works out openings, that of each script once."""

    def __init__(self, runnables: Iterable[Runnable]) -> None:
        self._runnables = {each.entity_id: each for each in runnables if not each.is_automation}
        self._openings: dict[str, Opening] = {}

    def of(self, runnable: Runnable) -> Opening:
        """Return the opening of an automation or script."""
        if runnable.is_automation:
            return self._open(runnable)
        if runnable.entity_id not in self._openings:
            # Stands in while it is worked out, for a script that calls itself.
            self._openings[runnable.entity_id] = Opening({}, is_whole=False)
            self._openings[runnable.entity_id] = self._open(runnable)
        return self._openings[runnable.entity_id]

    def _open(self, runnable: Runnable) -> Opening:
        states: dict[str, str] = {}
        for step in _flattened(runnable.actions):
            if (action := step.action) is None:
                if step.type not in _INSTANT:
                    return Opening(states, is_whole=False)
            elif action.startswith("script.") and action in self._runnables:
                called = self.of(self._runnables[action])
                states |= called.states
                if not called.is_whole:
                    return Opening(states, is_whole=False)
            elif result := _RESULTS.get(action.partition(".")[2]):
                states |= dict.fromkeys(_targets(step, action), result)
        return Opening(states, is_whole=True)


def _flattened(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        if step.enabled is not True:
            continue
        if step.type in _GROUPING:
            yield from _flattened(step.children)
        else:
            yield step


def _targets(step: Step, action: str) -> Iterator[str]:
    domain = action.partition(".")[0]
    for entity_id in step.entity_ids:
        is_reached = domain == "homeassistant" or entity_id.startswith(f"{domain}.")
        if is_reached and valid_entity_id(entity_id) and not entity_id.startswith(_WITHOUT_STATE):
            yield entity_id
