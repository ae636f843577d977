"""Runs a cast in the sandbox, and again with more whenever the run reaches further than it."""

import asyncio
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

from homeassistant.core import State
from homeassistant.util import dt as dt_util

from ...automation.ids import is_template
from ...base.errors import BadArgumentError
from ...base.pacing import paced
from ...base.tree import leaves
from ...base.wording import some
from ...home.template_inputs import async_redacted_parts
from ...privacy.view import Home
from ...sandbox.protocol import among
from ...sandbox.scenario import STEPS, Journal, Reading
from ...sandbox.simulate import async_simulate
from ..references.model import Certainty, Kind, Role
from ..validate.masked_in_passing import async_masked_in_passing
from .cast import CLOCK, SUN, Cast
from .judge import async_judge
from .members import OUT_OF_SIGHT
from .past import PastMoment
from .under_way import async_under_way

# Each round follows one more target or event that only a run can tell.
_MOST_ROUNDS = 8
_MOST_PAST_STATES = 5_000
_STEP_INDEX = re.compile(r"sequence\[(\d+)\]")
_NAMING = (Kind.ENTITY, Kind.ACTION, Kind.BLUEPRINT)


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """When a scenario runs, and from what."""

    start: datetime
    length: timedelta
    waits_for_steps: timedelta = timedelta(0)
    given: Mapping[str, Reading] = field(default_factory=dict)
    past: PastMoment | None = None


@dataclass(frozen=True, slots=True)
class Performance:
    """What came of a scenario, and what that rests on."""

    journal: Journal
    doubts: list[str]


async def async_perform(home: Home, cast: Cast, plan: Plan) -> Performance:
    """Run a scenario until nothing that it reaches is missing from it."""
    await cast.async_grow()
    past, touched, doubts = plan.past, set[str](), []
    for _ in range(_MOST_ROUNDS):
        if past:
            await past.async_read(past.lacks(_entities_read(home, cast, past) | touched))
        journal = await _async_run(home, cast, plan)
        _require_loaded(cast, journal)
        touched = {each for each in journal.touched if _exists(home, each)} - cast.drafts.keys()
        if journal.halt:
            break
        heard = [*journal.events, *[CLOCK] * _takes_time(journal, plan)]
        has_grown = await cast.async_grow(journal.touched, heard)
        if not has_grown and not (past and past.lacks(touched)):
            break
    else:
        doubts.append("it reaches further than was followed, so more may happen")
    if past:
        doubts += _doubts_of_the_past(home, cast, plan, past)
    if plan.start > dt_util.utcnow():
        doubts.append("all states are then as they are now")
    elif cast.follows_changes:
        find = past.recorded.get if past else home.hass.states.get

        def state_of(entity_id: str) -> State | None:
            is_known = entity_id not in plan.given and _exists(home, entity_id)
            return find(entity_id) if is_known else None

        doubts += await async_under_way(home, cast, journal, plan.start, state_of)
    return Performance(journal, [*doubts, *await _async_doubts(home, cast, plan, journal)])


def _takes_time(journal: Journal, plan: Plan) -> bool:
    """What the clock starts cannot get in the way of what is over at once."""
    soon = plan.start.timestamp() + 1
    return bool(journal.timers) or any(
        run.ended is None or run.ended > soon for run in journal.runs
    )


def _exists(home: Home, entity_id: str) -> bool:
    return home.hass.states.get(entity_id) is not None and home.can_see(entity_id)


def _doubts_of_the_past(home: Home, cast: Cast, plan: Plan, past: PastMoment) -> Iterator[str]:
    unknown = (past.unknown & cast.named) - plan.given.keys()
    if unrecorded := sorted(e for e in unknown if not e.startswith(("script.", "scene."))):
        yield f"{some(unrecorded)}: not recorded then, so taken as now"
    is_too_large = home.hass.states.async_entity_ids_count() > _MOST_PAST_STATES
    if (_is_open(cast) or "*" in cast.domains) and (is_too_large or not past.reads_everything):
        yield "entities that are read by a computed id or by their area are taken as now"


async def _async_run(home: Home, cast: Cast, plan: Plan) -> Journal:
    services = home.hass.services.async_services()
    actions = {
        action: service.supports_response.value
        for domain, named in services.items()
        for name, service in named.items()
        if (action := f"{domain}.{name}") not in cast.drafts and not home.scope.hides(action)
    }
    extra = (name for member in cast.members.values() for name in member.extra_actions)
    return await async_simulate(
        home,
        partial(async_judge, home),
        await plan.past.async_rows() if plan.past else (),
        start=plan.start.timestamp(),
        seconds=plan.length.total_seconds(),
        waits_for_steps=plan.waits_for_steps.total_seconds(),
        items=await asyncio.to_thread(lambda: cast.items),
        states=plan.past.states if plan.past else {},
        given=plan.given,
        actions=actions | dict.fromkeys((*extra, OUT_OF_SIGHT), "optional"),
    )


def _is_open(cast: Cast) -> bool:
    """Say whether a member reads entities that it does not name."""
    return any(
        (one.certainty is Certainty.DYNAMIC or one.kind not in _NAMING)
        and one.role is not Role.ACTION
        and one.kind is not Kind.DEVICE
        for references in cast.references.values()
        for one in references
    )


def _entities_read(home: Home, cast: Cast, past: PastMoment) -> set[str]:
    domains = cast.domains
    is_all = past.reads_everything and (_is_open(cast) or "*" in domains)
    everything = home.hass.states.async_entity_ids(None if is_all else domains)
    named = {*cast.named, *everything[:_MOST_PAST_STATES]} - cast.drafts.keys()
    return set(filter(home.can_see, named))


def _require_loaded(cast: Cast, journal: Journal) -> None:
    for item, reason in journal.unloaded.items():
        if item in cast.drafts:
            what = "these steps" if item == STEPS else f"the draft of {item}"
            reason = reason.partition("has been disabled: ")[2] or reason
            if item == STEPS:
                reason = _STEP_INDEX.sub(lambda found: f"step {int(found[1]) // 2 + 1}", reason, 1)
            raise BadArgumentError(f"Home Assistant would not load {what}: {reason}.")


async def _async_doubts(home: Home, cast: Cast, plan: Plan, journal: Journal) -> list[str]:
    touched = {*journal.touched, *(run.item for run in journal.runs)}
    doubts: list[str] = []
    async for item in paced(cast.members):
        # One that nothing came near would not have run, whatever is behind its masks.
        if item in touched or any(one.target in touched for one in cast.references[item]):
            doubts += await _async_doubts_of(home, cast, item, plan.given, journal.masked)
            if reason := journal.unloaded.get(item):
                doubts.append(f"{item} does nothing, as it does not load here ({reason})")
    moved = [each for each, sources in cast.left_out.items() if sources & touched]
    named = cast.named if moved else ()
    if stale := [each for each in moved if each in named or cast.is_listened_to(each)]:
        doubts.append(f"{some(stale)} would follow, but stays as it is here")
    if not home.scope.is_everything:
        doubts.append("nothing that is out of your sight takes part")
    return doubts


async def _async_doubts_of(
    home: Home, cast: Cast, item: str, given: Collection[str], masked: Collection[str]
) -> list[str]:
    member = cast.members[item]
    doubts = [*member.doubts]
    text, references = str(member.item.config), cast.references[item]
    read = {
        one.target for one in references if one.kind is Kind.ENTITY and one.role is not Role.ACTION
    }
    who = "a step" if item == STEPS else item
    async for entity_id in paced(sorted(read - {*given, SUN})):
        hidden = await async_redacted_parts(home, entity_id)
        if parts := [p for p in hidden if p == "state" or p in text]:
            doubts += [f"{who} reads the {some(parts)} of {entity_id} masked or rounded"]
    passed = [e for e in among(masked, (), cast.domains_of(item)) if e not in read]
    templates = (value for _, value in leaves(member.item.config) if is_template(value))
    if passed and (parts := await async_masked_in_passing(home, " ".join(templates), passed)):
        doubts.append(f"what {who} picks out does not rest on the withheld {some(parts, 3)}")
    return doubts
