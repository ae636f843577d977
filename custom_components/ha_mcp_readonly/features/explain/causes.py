"""The chain behind a change, followed through contexts: action, script, automation, user."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from homeassistant.const import ATTR_ENTITY_ID
from homeassistant.core import Context, State

from ...base.answers.records import Bare, JsonOnly
from ...base.coverage import WHOLE, Coverage, Read
from ...base.times import Window, in_local_time
from ...base.tree import as_mapping
from ...home.history.contexts import ContextRow, RowKind, async_context_rows, async_user_name
from ...home.history.runs import async_unrecorded
from ...home.history.states import async_histories
from ...home.traces import async_runs
from ...privacy.view import Home
from ..references.index import async_reference_index
from ..references.inputs import input_references
from ..references.model import Kind, Thing

_MOST_CONTEXTS = 12
_SOON_AFTER = timedelta(seconds=1)
_CONTROLLERS = ("climate.", "humidifier.", "water_heater.")
_SWITCHING = "homeassistant.turn_"
_RUNNABLES = ("automation.", "script.")
UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Link:
    """One cause, of the link before it."""

    at: Bare[datetime | None]
    kind: Bare[str]
    name: Bare[str]
    detail: Bare[str | None] = None
    context_id: JsonOnly[str | None] = None


@dataclass(slots=True)
class Chain:
    """Causes, from the nearest to the first. It is empty when Home Assistant knows none."""

    links: list[Link] = field(default_factory=list)
    coverage: Coverage = WHOLE

    def first(self, *kinds: str) -> Link | None:
        """Return the nearest link of one of these kinds."""
        return next((link for link in self.links if link.kind in kinds), None)

    def in_words(self) -> str | None:
        """Return "by A, called by B, triggered by C", without the actions in between."""
        links = [link for link in self.links if link.kind != "action"] or self.links
        words: list[str] = []
        for before, link in zip([None, *links], links, strict=False):
            name = f"{link.name} becoming {link.detail}" if link.kind == "state" else link.name
            name = f"the {link.kind} {name}" if link.kind in ("user", "event", "action") else name
            words.append(f"{_JOINTS.get(before.kind, '') if before else ''}by {name}")
        return ", ".join(words) or None

    def as_start(self) -> str:
        """Say who ran an automation without any of its triggers."""
        return f"It was run {self.in_words() or 'by an action'}, not by one of its triggers."


_JOINTS = {
    "script": "called ",
    "automation": "triggered ",
    "scene": "activated ",
    "group": "switched ",
    "state": "caused ",
    "event": "fired ",
    "entity": "prompted ",
    "integration": "prompted ",
}


async def async_chain(home: Home, state: State) -> Chain:
    """Follow the context of a state back as far as Home Assistant recorded it."""
    return await _async_follow(home, state.entity_id, state.last_updated, state.context)


async def async_caller(home: Home, entity_id: str, context_id: str | None, at: datetime) -> Chain:
    """Return what ran an automation that none of its triggers set off."""
    read = await _async_everything(home, context_id or "", at + _SOON_AFTER)
    if (parent_id := next((each.parent_id for each in read.found if each.parent_id), None)) is None:
        return Chain(coverage=read.coverage)
    return await _async_follow(home, entity_id, at, Context(id=parent_id))


async def _async_follow(home: Home, entity_id: str, at: datetime, context: Context) -> Chain:
    context_id, parent_id, user_id = context.id, context.parent_id, context.user_id
    chain, trigger = Chain(), None
    for _ in range(_MOST_CONTEXTS):
        read = await _async_everything(home, context_id, at)
        rows, chain.coverage = read.found, chain.coverage | read.coverage
        if trigger is not None and (cause := _triggering(rows, trigger)):
            chain.links.append(_link(cause, context_id))
            rows = rows[: rows.index(cause) + 1]
            entity_id = cause.name
        elif trigger:
            chain.links.append(Link(None, "trigger", trigger))
        inputs = await _async_inputs(home, entity_id, rows)
        links = [_link(each, context_id) for each in _causes(rows, entity_id, inputs)]
        if relay := _relay(home, rows, entity_id):
            links.insert(1, Link(relay[0].at, *relay[1:], context_id=context_id))
        chain.links += links
        parent_id = next((each.parent_id for each in rows if each.parent_id), parent_id)
        user_id = next((each.user_id for each in rows if each.user_id), user_id)
        started = next((link for link in links if link.kind == "automation"), None)
        trigger = (started.detail or "") if started else None
        is_bare = not (parent_id or user_id) and [each.kind for each in links] == ["action"]
        if is_bare and any(row.name.startswith(_SWITCHING) for row in rows):
            links, prompt = await _async_controller(home, entity_id, links[0].at or at)
            chain.links += links
            if prompt and prompt.context.id != context_id:
                entity_id, at = prompt.entity_id, prompt.last_updated
                context_id, parent_id = prompt.context.id, prompt.context.parent_id
                user_id = prompt.context.user_id
                continue
        if parent_id is None:
            break
        if started:
            entity_id, at = started.name, started.at or at
        elif chain.links:
            chain.links.append(actor := await _async_other_actor(home, rows, parent_id, at))
            entity_id = actor.name if actor.kind == "entity" else entity_id
        context_id, parent_id = parent_id, None
    else:
        chain.links.append(Link(None, "chain", "more causes, which were not followed"))
        return chain
    if trigger:
        chain.links.append(Link(None, "trigger", trigger))
    if user_id:
        chain.links.append(Link(None, "user", await async_user_name(home, user_id)))
    return chain


async def _async_other_actor(
    home: Home, rows: Sequence[ContextRow], parent_id: str, at: datetime
) -> Link:
    """Name what acted in answer to something else, where no automation is on record."""
    if not rows or await async_unrecorded(home):
        return Link(None, "integration", "an integration, or an automation that is not recorded")
    # A thermostat switches its heater this way, and writes its own state under what prompted it.
    if any(row.name.startswith(_SWITCHING) for row in rows):
        prompt = (await async_context_rows(home, parent_id, at + _SOON_AFTER)).found
        written = {row.name for row in prompt if row.kind is RowKind.STATE}
        if len(controllers := [name for name in written if name.startswith(_CONTROLLERS)]) == 1:
            return Link(None, "entity", controllers[0], context_id=parent_id)
    return Link(None, "integration", "an integration")


async def _async_controller(
    home: Home, entity_id: str, at: datetime
) -> tuple[list[Link], State | None]:
    """Name the hygrostat or thermostat behind a call without a context, and what prompted it.

    Only its settings and the time tie it to the call.
    """
    index = await async_reference_index(home)
    settings = [
        (use.definition, as_mapping(use.definition.config))
        for use in index.uses(Thing(Kind.ENTITY, entity_id))
        if use.reference.path[-1:] in (("humidifier",), ("heater",)) and not index.is_inactive(use)
    ]
    if len(settings) != 1:
        return [], None
    [(definition, own)] = settings
    if "target_sensor" not in own:
        return [], None
    name, sensor = definition.entity_id, str(own["target_sensor"])
    watched = [each for each in (name, sensor) if each and home.can_see(each)]
    window = Window(at - _SOON_AFTER, at + _SOON_AFTER)
    histories = await async_histories(home, watched, window, contexts=True)
    updates = [
        state
        for history in histories.values()
        for row in history.indexes(window.start, window.end)
        if (state := history.state(row))
    ]
    actor = Link(None, "entity", name if name in watched else "its thermostat or hygrostat")
    before = [each for each in updates if each.entity_id == sensor and each.last_updated <= at]
    if before:
        return [actor, Link(before[-1].last_updated, "state", sensor, before[-1].state)], before[-1]
    # It writes its new target or mode after it has switched, under the context of that call.
    for update in (each for each in updates if each.entity_id == name):
        read = await async_context_rows(home, update.context.id, window.end)
        calls = (row for row in read.found if row.kind is RowKind.ACTION)
        if any(row.name.startswith(_CONTROLLERS) and row.at >= window.start for row in calls):
            return [actor], update
    return [Link(None, "integration", f"an integration, probably {actor.name}")], None


async def _async_everything(home: Home, context_id: str, until: datetime) -> Read[list[ContextRow]]:
    """Automations are often kept out of the recorder, but their last runs are still traced."""
    recorded = await async_context_rows(home, context_id, until)
    if any(each.kind is RowKind.AUTOMATION for each in recorded.found):
        return recorded
    scripts = {each.name for each in recorded.found if each.kind is RowKind.SCRIPT}
    traced = [
        ContextRow(
            run.started,
            RowKind.AUTOMATION if run.key.startswith("automation.") else RowKind.SCRIPT,
            run.entity_id or run.key,
            run.trigger or "",
            run.parent_id,
            run.user_id,
        )
        for run in await async_runs(home, context_id=context_id)
        if run.started <= until and run.entity_id not in scripts
    ]
    return Read(sorted([*traced, *recorded.found], key=lambda each: each.at), recorded.coverage)


def _link(row: ContextRow, context_id: str) -> Link:
    kind = row.kind.name.lower()
    return Link(row.at, kind, row.name, in_local_time(row.detail) or None, context_id)


def _triggering(rows: Sequence[ContextRow], trigger: str) -> ContextRow | None:
    """Return the state or event that a trigger's description names."""
    words = set(trigger.replace("'", " ").split())
    named = (each for each in reversed(rows) if each.kind in (RowKind.STATE, RowKind.EVENT))
    return next((each for each in named if each.name in words or each.name == trigger), None)


async def _async_inputs(
    home: Home, entity_id: str, rows: Sequence[ContextRow]
) -> Collection[str] | None:
    """Return what an entity is worked out from, if several actions leave open what it followed."""
    if entity_id.startswith(_RUNNABLES):
        return ()
    if sum(each.kind is RowKind.ACTION for each in rows) < 2:
        return None
    return input_references(await async_reference_index(home), entity_id)


def _causes(
    rows: Sequence[ContextRow], entity_id: str, inputs: Collection[str] | None
) -> Iterator[ContextRow]:
    """Yield what, within one context, led to the latest update of an entity."""
    actions = [each for each in rows if each.kind is RowKind.ACTION]
    aimed = [each for each in actions if entity_id in each.detail.split(", ")]
    action = (aimed or actions)[-1] if actions else None
    changed = [each for each in rows if each.kind is RowKind.STATE and each.name in (inputs or ())]
    if not aimed and inputs is None and (source := _followed(rows, entity_id, action)):
        yield source
    elif not aimed and changed:
        yield changed[-1]
        action = next((each for each in reversed(actions) if each.at <= changed[-1].at), None)
    # A script ends, and a template follows, after whatever action came last.
    is_bystander = inputs is not None and not changed
    if action and (aimed or not is_bystander or _may_reach(action, entity_id)):
        yield action
    earlier = rows[: rows.index(action)] if action else rows
    # Scripts share their caller's context, so one that had already ended is no cause.
    states = {each.name: each.detail for each in earlier if each.kind is RowKind.STATE}
    for each in reversed(earlier):
        if (
            each.kind is RowKind.SCRIPT
            and each.name != entity_id
            and states.get(each.name) != "off"
        ):
            states[each.name] = "off"
            yield each
        elif each.kind is RowKind.AUTOMATION:
            yield each


def _may_reach(action: ContextRow, entity_id: str) -> bool:
    """Whether an action that does not name an entity can still be aimed at it, as by its area."""
    if entity_id.startswith(_RUNNABLES):
        return action.name == entity_id
    return action.name.partition(".")[0] in (entity_id.partition(".")[0], "homeassistant", "scene")


def _relay(
    home: Home, rows: Sequence[ContextRow], entity_id: str
) -> tuple[ContextRow, str, str] | None:
    """Return the call, the kind and the id of a scene or group that passed an action on."""
    actions = [each for each in rows if each.kind is RowKind.ACTION]
    aimed = [at for at, each in enumerate(actions) if entity_id in each.detail.split(", ")]
    if not aimed:
        return None
    # Only the first action on a member after the call is the relayed one.
    for call in reversed(actions[aimed[-2] + 1 if aimed[1:] else 0 : aimed[-1]]):
        if actions[aimed[-1]].at - call.at > _SOON_AFTER:
            break
        for name in filter(home.can_see, call.detail.split(", ")):
            state = home.hass.states.get(name)
            members = state.attributes.get(ATTR_ENTITY_ID) if state else None
            if state and isinstance(members, list | tuple | set) and entity_id in members:
                return call, "scene" if state.domain == "scene" else "group", name
    return None


def _followed(
    rows: Sequence[ContextRow], entity_id: str, action: ContextRow | None
) -> ContextRow | None:
    """Return the change that a group or template entity followed: it borrows that context."""
    others = (
        each
        for each in rows
        if each.kind is RowKind.STATE
        and not each.name.startswith(_RUNNABLES)
        and (action is None or (each.at >= action.at and each.name in action.detail.split(", ")))
    )
    first = next(others, None)
    return first if first and first.name != entity_id else None
