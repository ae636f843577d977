"""Run the replay against the recorder, fetching what each pass finds that it needs."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

import voluptuous as vol
from homeassistant.helpers.sun import get_astral_observer

from ...automation.replay.engine import (
    Alike,
    Attempt,
    replay_conditions,
    replay_triggers,
    split_bursts,
)
from ...automation.replay.logic import Logic
from ...automation.replay.past import Past, Question, Rendering, is_masked, state_in
from ...automation.replay.triggers.firings import Burst, Firing, Miss, Undecided
from ...base.coverage import Coverage, Gap, Why
from ...base.errors import BadArgumentError, ToolError
from ...base.times import Window
from ...home.history.states import async_histories
from ...home.history.uptime import Span
from ...privacy.view import Home
from ...sandbox.outcome import Outcome
from ...sandbox.protocol import ALL_STATES, Fault
from ...sandbox.render import Moment, async_replay
from .events import async_past_events
from .outlines import async_outline_conditions, async_outline_triggers

# Each pass follows one more step of "this template reads that", so few are ever needed.
_MOST_PASSES = 16
MOST_RENDERINGS = 60_000
_RANDOM = re.compile(r"\|\s*(?:random|shuffle)\b|\bshuffle\(")
_MOST_MEMBERS, _MOST_MEMBER_READS = 300, 200_000
_POSITION_WORDS = ("distance", "closest", "latitude", "longitude")


@dataclass(frozen=True, slots=True)
class Replay:
    """What an automation would have done, oldest first."""

    attempts: list[Attempt]
    misses: list[Miss]
    undecided: list[Undecided]

    @property
    def coverage(self) -> Coverage:
        """The gaps that left a trigger or a condition undecided."""
        blockers = (each.blocker for each in self.attempts if each.blocker)
        gaps = (*(each.gap for each in self.undecided), *(each.gap for each in blockers))
        return Coverage(tuple(dict.fromkeys(filter(None, gaps))))


def _domains_in(outcomes: list[list[Outcome]]) -> set[str]:
    return {domain for (each,) in outcomes for domain in (*each.domains, *each.counted_domains)}


class Replayer:
    """Replays over one window, reading each entity's history once."""

    def __init__(self, home: Home, window: Window, *, is_callers: bool = False) -> None:
        """`is_callers` is for a caller's own logic, whose sunsets would give the place away."""
        self._home = home
        self.window = window
        # The place from which the sun is seen is for reckoning, never for answers.
        observer = home.sun_observer if is_callers else get_astral_observer(home.hass)
        self.past = Past(observer, home.runtime.settings.share_location)
        self._reads: dict[str, set[str]] = defaultdict(set)
        self._members: dict[str, list[str] | None] = {}
        self._with_contexts = False
        self._is_callers = is_callers

    async def async_replay(
        self,
        logic: Logic,
        spans: Sequence[Span],
        since: datetime | None = None,
        near: datetime | None = None,
        *,
        in_outline: bool = False,
    ) -> Replay:
        """Replay over some spans. What comes before `since` only sets timers going.

        Of firings that are too many to make each, those beside `near` are made. `in_outline` is for
        a caller that will ask for no trigger's state but at the window's end.
        """
        if not self._with_contexts and await asyncio.to_thread(lambda: logic.reads_contexts):
            self._with_contexts = True
            self.past.histories.clear()
        start = since or self.window.start
        if in_outline := in_outline and not self._with_contexts:
            await async_outline_triggers(self._home, self.past, logic, self.window, start, spans)
        found = await self.async_settle(lambda past: replay_triggers(past, logic, spans))

        def sort_out(past: Past) -> tuple[list[Alike], list[Miss], list[Undecided]]:
            split = split_bursts(
                past, logic, (e for e in found if isinstance(e, Burst)), start, near
            )
            alone = [(e, ()) for e in found if isinstance(e, Firing) and e.at >= start]
            misses = (e for e in found if isinstance(e, Miss) and (e.due or e.at) >= start)
            return (
                [*alone, *(each for each in split if not isinstance(each, Undecided))],
                sorted(misses, key=lambda miss: miss.at),
                [e for e in (*found, *split) if isinstance(e, Undecided) and e.until > start],
            )

        firings, misses, undecided = await self.async_settle(sort_out)
        if in_outline:
            await async_outline_conditions(self._home, self.past, logic, self.window, firings)
        attempts = await self.async_settle(lambda past: replay_conditions(past, logic, firings))
        return Replay(attempts, misses, undecided)

    async def async_settle[T](self, reason: Callable[[Past], T]) -> T:
        """Run a pure step off the loop, again and again until it wants nothing more."""
        past = self.past
        for _ in range(_MOST_PASSES):
            try:
                result = await asyncio.to_thread(reason, past)
            except vol.Invalid as err:
                raise BadArgumentError(f"A time or duration in it is not valid: {err}") from None
            if not (past.wanted_histories or past.wanted_renderings or past.wanted_events):
                break
            await self.async_load(*past.wanted_histories)
            while past.wanted_events:
                query = past.wanted_events.pop()
                past.event_lists[query] = await async_past_events(self._home, query, self.window)
            await self._async_render()
        return result

    async def async_load(self, *entity_ids: str) -> None:
        """Read the histories that have not been read yet."""
        if missing := sorted(set(entity_ids) - self.past.histories.keys()):
            self.past.histories |= await async_histories(
                self._home,
                missing,
                self.window,
                attributes=True,
                contexts=self._with_contexts,
                exact_sun=not self._is_callers,
            )
        self.past.wanted_histories.difference_update(entity_ids)

    async def _async_render(self) -> None:
        past = self.past
        questions, past.wanted_renderings = list(past.wanted_renderings), set()
        if len(questions) > MOST_RENDERINGS:
            await asyncio.to_thread(self._give_up, questions, Gap(Why.CAPPED, "its templates"))
            return
        # One rendering of each new template shows which histories all the others need.
        new = {each.source: each for each in questions if each.source not in self._reads}
        for batch in filter(None, (list(new.values()), questions)):
            await self.async_load(*(each for reads in self._reads.values() for each in reads))
            await self._async_render_batch(await asyncio.to_thread(self._unanswered, batch))

    def _unanswered(self, questions: list[Question]) -> list[Question]:
        left = (each for each in questions if each not in self.past.renderings)
        return sorted(left, key=lambda question: question.at)

    async def _async_render_batch(self, questions: list[Question]) -> None:
        if not (sources := list(dict.fromkeys(question.source for question in questions))):
            return
        moments = await asyncio.to_thread(lambda: list(self._moments(questions, sources)))
        try:
            outcomes = await async_replay(self._home, sources, moments)
        except ToolError as err:
            why = f"its template could not be rendered: {err}"
            await asyncio.to_thread(self._give_up, questions, why)
        else:
            gone_through = await asyncio.to_thread(_domains_in, outcomes)
            self._members |= {each: self._members_of(each) for each in gone_through}
            await asyncio.to_thread(self._keep, questions, outcomes)

    def _members_of(self, domain: str) -> list[str] | None:
        """Return the entities of a domain, unless some are hidden or they are too many to read."""
        if domain == ALL_STATES or not self._home.scope.is_everything:
            return None
        members = self._home.hass.states.async_entity_ids(domain)
        return members if len(members) <= _MOST_MEMBERS else None

    def _moments(self, questions: list[Question], sources: list[str]) -> Iterator[Moment]:
        positions = {source: position for position, source in enumerate(sources)}
        histories, given = self.past.histories, dict[str, int]()
        for question in questions:
            rows = {
                entity_id: index
                for entity_id in self._reads[question.source]
                if given.get(entity_id) != (index := histories[entity_id].index_at(question.at))
            }
            given |= rows
            changed = {name: state_in(histories[name], index) for name, index in rows.items()}
            yield Moment(question.at, changed, question.variables, [positions[question.source]])

    def _keep(self, questions: list[Question], outcomes: list[list[Outcome]]) -> None:
        """Keep the renderings that read only past states. The others will be asked for again."""
        given = {source: frozenset(reads) for source, reads in self._reads.items()}
        for question, (outcome,) in zip(questions, outcomes, strict=True):
            rendering = self._rendering(question, outcome, _MOST_MEMBER_READS // len(questions))
            if rendering.undecided or rendering.entities <= given[question.source]:
                self.past.renderings[question] = rendering
            else:
                self._reads[question.source] |= rendering.entities

    def _rendering(self, question: Question, outcome: Outcome, most_members: int) -> Rendering:
        if outcome.fault not in (None, Fault.SYNTAX, Fault.RENDER):
            return Rendering(undecided=f"its template could not be rendered: {outcome.error}")
        domains = [self._members[each] for each in (*outcome.domains, *outcome.counted_domains)]
        if None in domains or sum(len(each or ()) for each in domains) > most_members:
            return Rendering(undecided="its template goes through more entities than can be read")
        if _RANDOM.search(question.source):
            return Rendering(undecided="its template draws at random")
        if not self.past.has_exact_positions and any(w in question.source for w in _POSITION_WORDS):
            return Rendering(undecided="its template reads a position, and those are not shared")
        if is_masked(question.source):
            return Rendering(undecided="part of its template is a secret or is hidden")
        return Rendering(
            text=outcome.text,
            value=outcome.value,
            error=outcome.error,
            entities=frozenset(outcome.entities).union(*filter(None, domains)),
            reads_clock=outcome.uses_time,
        )

    def _give_up(self, questions: list[Question], why: str | Gap) -> None:
        self.past.renderings |= dict.fromkeys(questions, Rendering(undecided=why))
