"""Renders templates as they would have come out at a past moment."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from homeassistant.core import State
from homeassistant.util import dt as dt_util

from ...automation.jinja import facts_of
from ...base.coverage import Coverage, Gap, Verdict, Why
from ...base.errors import BadArgumentError
from ...base.pacing import paced
from ...base.times import Window, format_time
from ...home.entity_view import NO_VALUE
from ...home.history.moment import whole_state
from ...home.history.states import History, async_histories
from ...home.template_inputs import MISSING, Input
from ...privacy.view import Home
from ...sandbox.outcome import Outcome
from ...sandbox.protocol import ALL_STATES
from ...sandbox.render import Moment, async_render

# What a template reads can depend on what it has read, so it is rendered until that settles.
_MOST_PASSES = 8
_MOST_ENTITIES = 5_000
_OF_REGISTRIES = re.compile(
    r"(?<![\w.])(?:(?:area|floor|label)s|(?:is_)?(?:area|device|floor|integration|label)"
    r"_(?:areas|attr|devices|entities|id|name))\b"
)


@dataclass(slots=True)
class Then:
    """The outcomes at one moment, and the histories behind them."""

    home: Home
    at: datetime
    outcomes: list[Outcome] = field(default_factory=list)
    histories: dict[str, History] = field(default_factory=dict)
    states: dict[str, State | None] = field(default_factory=dict)

    def input_of(self, entity_id: str) -> Input:
        """Say how an entity stood. One of which nothing is known was given no state."""
        if state := self.states.get(entity_id):
            return Input(entity_id, state.state, state.state not in NO_VALUE)
        exists = self.home.hass.states.get(entity_id) and self.home.can_see(entity_id)
        return Input(entity_id, "no state known for then" if exists else MISSING, is_sound=False)

    def caveat(self, source: str, outcome: Outcome) -> Verdict | None:
        """Say what the recorder could not tell of what a template read."""
        home, gaps = self.home, list[Gap]()
        for entity_id in sorted(self.read_by(outcome) & self.histories.keys()):
            history = self.histories[entity_id]
            if home.hass.states.get(entity_id) and home.can_see(entity_id):
                unknown = [] if history.covers(self.at) else [Gap(Why.NOT_KEPT, entity_id)]
                gaps += history.coverage.gaps or unknown
            if len(history) and not history.is_live(history.index_at(self.at)):
                names = sorted(history.unrecorded & facts_of(source).attributes)
                gaps += (Gap(Why.NEVER_RECORDED, f"{name} of {entity_id}") for name in names)
        return Coverage(tuple(gaps)).verdict("The real result may have differed.") if gaps else None

    @staticmethod
    def notes(source: str) -> Iterator[str]:
        """Say what a template read as it is now."""
        if _OF_REGISTRIES.search(source):
            yield "Areas, floors, devices and labels are as they are now: none of that is recorded."

    def read_by(self, outcome: Outcome) -> set[str]:
        """Name every entity that a rendering may have read."""
        domains = {*outcome.domains, *outcome.counted_domains}
        listed = self.home.hass.states.async_entity_ids(None if ALL_STATES in domains else domains)
        return {*outcome.entities, *filter(self.home.can_see, listed)}


async def async_render_at(
    home: Home, templates: Sequence[str], variables: Mapping[str, Any] | None, at: datetime
) -> Then:
    """Render templates over the recorded states of a moment."""
    then = Then(home, at)
    if at > dt_util.utcnow():
        raise BadArgumentError(
            f"at ({format_time(at)}) is in the future. simulate can let time pass."
        )
    home.require("recorder")
    for _ in range(_MOST_PASSES):
        then.outcomes = await async_render(home, templates, variables, then=Moment(at, then.states))
        wanted = {e for each in then.outcomes for e in then.read_by(each)} - then.histories.keys()
        if not wanted:
            return then
        if len(wanted) + len(then.histories) > _MOST_ENTITIES:
            break
        found = await async_histories(home, wanted, Window(at, at), attributes=True)
        then.histories |= found
        async for entity_id, history in paced(found.items()):
            index = history.index_at(at) if history.covers(at) else -1
            then.states[entity_id] = whole_state(history, index)
    raise BadArgumentError(
        f"With at, templates may read {_MOST_ENTITIES:,} entities, in up to {_MOST_PASSES} steps "
        "from one to the next. Narrow them down."
    )
