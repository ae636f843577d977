"""Home Assistant's own automations, scripts and helpers, set up in an instance that is a copy.

What this patches, it patches for the whole process, so only the worker may call into it.
"""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from datetime import timedelta
from types import MappingProxyType
from typing import Any, Protocol

import attr
from homeassistant import config_entries, core, loader
from homeassistant.components.trace import models
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import category_registry as cr
from homeassistant.helpers import (
    condition,
    entity,
    frame,
    restore_state,
    storage,
    translation,
    trigger,
)
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers import label_registry as lr
from homeassistant.helpers import trace as tracing
from homeassistant.helpers.entity_platform import async_get_platforms
from homeassistant.helpers.json import json_bytes
from homeassistant.helpers.template import states as template_states
from homeassistant.util import dt as dt_util
from homeassistant.util.json import json_loads_object

from .capability import Capability
from .on_demand import Source, fill_on_demand

ENGINE = Capability("engine", "what automations would do in a copy of the home")
ENGINE.names(core, "StateMachine._states", "StateMachine._states_data")
ENGINE.names(config_entries, "ConfigEntries.async_initialize", "ConfigEntries.async_add")
ENGINE.names(loader, "async_setup", "DATA_CUSTOM_COMPONENTS")
ENGINE.names(models, "ActionTrace.finished", "ActionTrace.as_extended_dict")
ENGINE.names(restore_state, "async_load", "StoredState", "RestoreEntity._async_get_restored_data")
ENGINE.names(storage, "Store.async_load", "Store.async_save", "Store.async_delay_save")
ENGINE.names(tracing, "trace_id_get", "trace_path_get")
ENGINE.names(trigger, "_async_get_trigger_platform", "async_setup")
for _module in (condition, entity, frame, translation, dr):
    ENGINE.names(_module, "async_setup")
ENGINE.names(template_states, "CACHED_TEMPLATE_LRU", "CACHED_TEMPLATE_NO_COLLECT_LRU")
_BY_DOMAIN = ENGINE.attribute("_domain_index")
_REMAINING = ENGINE.attribute("_remaining")

# Integrations wait for these, which serve the outside and so are never set up.
_SERVERS = ("http", "websocket_api")


class Hooks(Protocol):
    """What the engine asks of a simulation, and tells it."""

    def last_state(self, entity_id: str) -> State | None:
        """Return the state that an entity is to start from."""

    def trigger_platform(self, kind: str) -> Any:
        """Return a stand-in for a kind of trigger, or None to have the real one."""

    def run_began(self, key: str, run_id: str, read: Callable[[], dict[str, Any]]) -> None:
        """Note a run. `read` returns its trace so far."""

    def run_ended(self, run_id: str) -> None:
        """Note that a run is over."""


@ENGINE.probed
def hooked(hooks: Hooks) -> AbstractContextManager[Any]:
    """Have the engine turn to `hooks`, and keep nothing on disk, for as long as this is open."""
    undo = ExitStack()
    begin, finish = models.ActionTrace.__init__, models.ActionTrace.finished
    find_platform = trigger._async_get_trigger_platform

    def patch(owner: object, name: str, value: object) -> None:
        undo.callback(setattr, owner, name, getattr(owner, name))
        setattr(owner, name, value)

    def began(trace: models.ActionTrace, *arguments: Any) -> None:
        begin(trace, *arguments)
        hooks.run_began(trace.key, trace.run_id, trace.as_extended_dict)

    def ended(trace: models.ActionTrace) -> None:
        finish(trace)
        hooks.run_ended(trace.run_id)

    async def platform(hass: HomeAssistant, kind: str) -> Any:
        stand_in = hooks.trigger_platform(kind)
        return (kind, stand_in) if stand_in else await find_platform(hass, kind)

    def restored(owner: entity.Entity) -> restore_state.StoredState | None:
        if (state := hooks.last_state(owner.entity_id)) is None:
            return None
        # Entities expect what has been through a file: times as text.
        stored = State(state.entity_id, state.state, _as_stored(state.attributes))
        return restore_state.StoredState(stored, None, dt_util.utcnow())

    async def nothing(*_: Any) -> None:
        return None

    patch(models.ActionTrace, "__init__", began)
    patch(models.ActionTrace, "finished", ended)
    patch(trigger, "_async_get_trigger_platform", platform)
    patch(restore_state.RestoreEntity, "_async_get_restored_data", restored)
    patch(storage.Store, "async_load", nothing)
    patch(storage.Store, "async_save", nothing)
    patch(storage.Store, "async_delay_save", lambda *_, **__: None)
    undo.callback(_forget_instances)
    return undo


def _forget_instances() -> None:
    """The caches of templates would keep every instance that has rendered one."""
    template_states.CACHED_TEMPLATE_LRU.clear()
    template_states.CACHED_TEMPLATE_NO_COLLECT_LRU.clear()
    for each in vars(template_states).values():
        if hasattr(each, "cache_clear"):
            each.cache_clear()


def _as_stored(attributes: Mapping[str, Any]) -> dict[str, Any]:
    return dict(json_loads_object(json_bytes(dict(attributes))))


@ENGINE.probed
async def async_prepare(hass: HomeAssistant) -> None:
    """Give a new instance what Home Assistant's start-up gives one before any integration."""
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.data[loader.DATA_CUSTOM_COMPONENTS] = {}
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    for helper in (entity, frame, translation, dr):
        helper.async_setup(hass)
    await hass.config_entries.async_initialize()
    for registry in (ar, cr, fr, lr, dr, er, ir, restore_state):
        await registry.async_load(hass)
    await condition.async_setup(hass)
    await trigger.async_setup(hass)
    for name in _SERVERS:
        hass.config.components.add(name)
    hass.set_state(core.CoreState.running)


def lend_states(hass: HomeAssistant, source: Source) -> None:
    """Have a new instance take its states from a source, without events, as it reads them."""
    states = hass.states._states
    fill_on_demand(states, source, [_BY_DOMAIN])
    hass.states._states_data = states.data


def claim(registry: er.EntityRegistry, entity_id: str, platform: str, unique_id: str) -> None:
    """Make the copy of an entity's entry what its integration will look for."""
    entries = registry.entities
    entries[entity_id] = attr.evolve(entries[entity_id], platform=platform, unique_id=unique_id)


def put_state(hass: HomeAssistant, state: State) -> None:
    """Put a state in place with its own times, and without an event."""
    hass.states._states[state.entity_id] = state


def rewind_timer(hass: HomeAssistant, entity_id: str, remaining: timedelta) -> None:
    """Set what a running timer starts again with. A restored one has only the rest of its time."""
    for platform in async_get_platforms(hass, "timer"):
        if timer := platform.entities.get(entity_id):
            _REMAINING.of(timer)
            setattr(timer, str(_REMAINING), remaining)
            timer.async_write_ha_state()


async def async_add_entry(
    hass: HomeAssistant,
    domain: str,
    entry_id: str,
    options: Mapping[str, Any],
    version: tuple[int, int],
) -> None:
    """Set up a helper that was made in the UI."""
    entry = config_entries.ConfigEntry(
        data={},
        discovery_keys=MappingProxyType({}),
        domain=domain,
        entry_id=entry_id,
        minor_version=version[1],
        options=options,
        source=config_entries.SOURCE_USER,
        subentries_data=None,
        title=str(options.get("name", domain)),
        unique_id=None,
        version=version[0],
    )
    await hass.config_entries.async_add(entry)


def current_step() -> tuple[str | None, str]:
    """Return the id of the run that is executing, if any is, and the path of its step."""
    trace_id = tracing.trace_id_get()
    return trace_id[1] if trace_id else None, tracing.trace_path_get()
