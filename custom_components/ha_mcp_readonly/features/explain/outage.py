"""Why an entity has no value, in words: the root cause, and its own inputs and templates."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.helpers import entity_registry as er

from ...automation.ids import is_template
from ...automation.jinja import facts_of
from ...automation.lints.values import as_number
from ...base.answers.records import Bare
from ...base.times import Window
from ...base.tree import leaves
from ...base.wording import counted, listing, quoted
from ...config.definition import Definition, DefinitionKind
from ...config.redacted import shown_config
from ...home.devices import device_line, visible_device
from ...home.entities import entity_info, state_text
from ...home.entity_index import EntityInfo
from ...home.entity_view import NO_VALUE, entity_view
from ...home.history.states import async_histories
from ...home.integrations import reauthenticating
from ...home.outages import Blame, Cause, RootCauses
from ...home.presence import trackers_of
from ...home.successors import async_suggest_entities, twin_of
from ...home.template_inputs import async_reads_masked
from ...privacy.mask import has_mask
from ...privacy.scope import HIDDEN
from ...privacy.view import Home
from ...sandbox.protocol import Fault
from ...sandbox.render import async_render
from ..references.broken import fault_of
from ..references.index import ReferenceIndex
from ..references.inputs import input_references

_STATE_KEYS = ("state", "value_template")
_AVAILABILITY_KEYS = ("availability", "availability_template")
_FAILING = (*NO_VALUE, "missing", "disabled", "no longer defined")
_NO_REASON = "its integration marks it so and gives no reason"
_CHECK_DEVICE = "Check the device, and get_logs."


@dataclass(frozen=True, slots=True)
class Explanation:
    """A reason, as a clause, and what to do about it."""

    why: str
    next_step: str


@dataclass(frozen=True, slots=True)
class Input:
    """An entity that a template entity, a group or another helper is worked out from."""

    entity_id: Bare[str]
    state: Bare[str]
    now: str | None = None
    """Its present state, if `state` is a past one that differs."""


def inputs_of(index: ReferenceIndex, entity_id: str) -> list[Input]:
    """Return what an entity is computed from, failing ones first."""
    inputs = []
    for input_id, reference in input_references(index, entity_id).items():
        entity = entity_info(index.home, input_id)
        if state := fault_of(index, reference) or (entity and state_text(index.home, entity)):
            inputs.append(Input(input_id, state))
    return sorted(inputs, key=lambda each: each.state not in _FAILING)


async def async_inputs_at(home: Home, inputs: list[Input], at: datetime) -> list[Input]:
    """Give inputs the states that they had at a moment."""
    ids = [each.entity_id for each in inputs]
    histories = await async_histories(home, ids, Window(at - timedelta(seconds=1), at))

    def then(each: Input) -> Input:
        history = histories[each.entity_id]
        is_known = history.covers(at) and (row := history.index_at(at)) >= 0
        state = history.text(row) if is_known else "not recorded"
        view = entity_view(home, each.entity_id)
        is_same = view is not None and view.state == state
        return each if is_same else replace(each, state=state, now=each.state)

    return list(map(then, inputs))


async def async_why_no_value(index: ReferenceIndex, entity: EntityInfo) -> Explanation | None:
    """Explain it if the entity has no value now. `unknown` alone is normal, as for a new button."""
    home = index.home
    if (view := entity_view(home, entity.entity_id)) and view.has_value:
        return None
    if view and entity.domain == "person" and not view.is_restored:
        if trackers_of(home, entity.entity_id):
            return Explanation("none of its trackers has a location", "Diagnose a tracker.")
        return Explanation("it has no tracker", "Add one in Settings > People.")
    if view and view.state == STATE_UNKNOWN:
        return await _async_from_within(index, entity)

    async def input_ids(entity_id: str) -> Iterable[str]:
        return input_references(index, entity_id)

    causes = RootCauses(home, input_ids)
    blame = await causes.async_blame(entity)
    definition = index.configuration.get(entity.entity_id)
    if definition and definition.error and blame.cause is not Cause.DISABLED:
        blame = Blame(Cause.INVALID, entity.entity_id, entity)
    root = await _async_in_words(index, causes, blame)
    if blame.root is entity or not (own := await _async_from_within(index, entity)):
        return root
    if root.why == _NO_REASON:
        return own
    behind = f"{blame.root.entity_id} is {STATE_UNAVAILABLE} because {root.why}"
    return Explanation(f"{own.why}. {behind}", root.next_step)


async def _async_in_words(index: ReferenceIndex, causes: RootCauses, blame: Blame) -> Explanation:
    home, entity = index.home, blame.root
    if blame.cause in (Cause.ENTITY, Cause.PART):
        return await _async_from_within(index, entity) or _alone(home, entity)
    if blame.cause in (Cause.ENTRY_FAILED, Cause.ENTRY_SILENT):
        entry = home.hass.config_entries.async_get_known_entry(blame.key)
        return _of_entry(home, entry, blame.cause, len(await causes.async_members(blame.key)))
    if device := blame.cause in (Cause.HUB, Cause.DEVICE) and visible_device(home, blame.key):
        line = device_line(home, device)
        if device.id == entity.device_id:
            why = f"its device {line.name} is down"
            if line.entities == line.unavailable != 1:
                why = f"all {line.entities} entities of its device {line.name} are down"
            return Explanation(why, f"Check the power or battery of {line.name}, and its range.")
        how = "is down as a whole"
        if not await causes.async_is_down(device):
            behind = len(await causes.async_members(device.id))
            how = f"is probably down, as all {behind} devices behind it are"
        why = f"{line.name}, which its device depends on, {how}"
        return Explanation(why, f"Check the power and connection of {line.name}.")
    return _of_registry(home, entity, blame.cause)


def _of_entry(home: Home, entry: ConfigEntry, cause: Cause, devices: int) -> Explanation:
    name = f"its integration {entry.domain}" + (f" ({entry.title})" if entry.title else "")
    details = f'get_integration(integration="{entry.domain}") has its errors.'
    if cause is Cause.ENTRY_SILENT:
        why = f"all {devices} devices of {name} are down, though it is loaded"
        return Explanation(why, f"Check the hub or service; {details}")
    if entry.entry_id in reauthenticating(home):
        next_step = "Reauthenticate it in Settings > Devices & services."
        return Explanation(f"{name} needs a new sign-in", next_step)
    reason = f": {quoted(entry.reason)}" if entry.reason else ""
    return Explanation(f"{name} is in state {entry.state.value}{reason}", details)


def _of_registry(home: Home, entity: EntityInfo, cause: Cause) -> Explanation:
    if cause is Cause.DISABLED:
        registered = er.async_get(home.hass).async_get(entity.entity_id)
        by = (registered and registered.disabled_by) or "config_entry"
        why = f"that was set by its {by.replace('config_entry', 'integration entry')}"
        if by in ("config_entry", "device"):
            return Explanation(why, "Enable that, in Settings > Devices & services.")
        return Explanation(why, "Enable it in its entity settings.")
    if cause is Cause.STARTING:
        return Explanation("its integration is still starting", "Ask again in a minute.")
    if cause is Cause.INVALID:
        next_step = "diagnose_automation or get_config says why."
        return Explanation("its definition failed to load", next_step)
    why = "its integration no longer provides it"
    if twin := twin_of(home, entity.entity_id):
        next_step = f"Delete it, then rename {twin} to {entity.entity_id}."
        return Explanation(f"{why}; {twin} has probably replaced it", next_step)
    return Explanation(why, "Restore its source, or delete the entity.")


def _alone(home: Home, entity: EntityInfo) -> Explanation:
    device = visible_device(home, entity.device_id)
    line = device_line(home, device) if device else None
    if not (line and (working := line.entities - (line.unavailable or 0))):
        return Explanation(_NO_REASON, _CHECK_DEVICE)
    others = f"{counted(working, 'other entity')} of {line.name}"
    works = "works" if working == 1 else "work"
    return Explanation(f"{_NO_REASON}, while {others} {works}", _CHECK_DEVICE)


async def _async_from_within(index: ReferenceIndex, entity: EntityInfo) -> Explanation | None:
    """Blame a computed entity's inputs or its own template."""
    definition = index.configuration.get(entity.entity_id)
    failing = [each for each in inputs_of(index, entity.entity_id) if each.state in _FAILING]
    named = failing[:3]
    gone = [each.entity_id for each in named if each.state not in NO_VALUE]
    meant = await async_suggest_entities(index.home, gone)
    whys = [
        f"its input {each.entity_id} is {each.state}"
        + (f" (did you mean {meant[each.entity_id]}?)" if each.entity_id in meant else "")
        for each in named
    ]
    if definition is not None and definition.kind is DefinitionKind.TEMPLATE:
        whys += await _async_template_faults(index.home, definition)
    if not whys:
        return None
    next_step = "Correct its definition, which get_config shows."
    if failing and failing[0].state in NO_VALUE:
        next_step = f'diagnose_entity(entity_id="{failing[0].entity_id}") says why.'
    return Explanation(listing(whys, "and"), next_step)


async def _async_template_faults(home: Home, definition: Definition) -> list[str]:
    tree = shown_config(home, definition, expand=True)
    found = list(leaves(tree))
    # Templates that get variables from Home Assistant would fail here for want of them.
    if any({"trigger", "triggers", "variables"}.intersection(path) for path, _ in found):
        return []
    templates = {
        path[-1]: value
        for path, value in found
        if path and path[-1] in (*_STATE_KEYS, *_AVAILABILITY_KEYS) and "attributes" not in path
        if isinstance(value, str) and is_template(value) and "this" not in facts_of(value).names
    }
    outcomes = await async_render(home, list(templates.values())) if templates else []
    faults, is_numeric = [], any(path[-1:] == ("unit_of_measurement",) for path, _ in found)
    for (key, source), outcome in zip(templates.items(), outcomes, strict=True):
        if (
            HIDDEN in source
            or has_mask(source)
            or await async_reads_masked(home, source, outcome.entities)
        ):
            continue  # Home Assistant renders it with other values than these.
        if outcome.fault in (Fault.SYNTAX, Fault.RENDER):
            faults.append(f"its {key} template fails: {quoted(outcome.error or '')}")
        elif (
            key in _STATE_KEYS
            and is_numeric
            and not outcome.fault
            and as_number(outcome.text) is None
        ):
            faults.append(f"it needs a number, and its template renders {quoted(outcome.text)!r}")
        elif key in _AVAILABILITY_KEYS and not (outcome.fault or outcome.truthy):
            faults.append("its availability template is false")
    return faults
