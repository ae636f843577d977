"""What the worker is told of each state and registry entry: redacted, and no more than it needs."""

import dataclasses
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import attr
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.translation import async_get_cached_translations

from ..base.pacing import async_sized
from ..ha import template_worker, templates
from ..privacy.view import Home
from .portable import Built, portable_state, retyped
from .protocol import Table

_ENTITY_FACTS = (
    "entity_id",
    "platform",
    "area_id",
    "config_entry_id",
    "device_id",
    "disabled_by",
    "hidden_by",
    "has_entity_name",
    "labels",
    "translation_key",
)
_ENTITY_NAMES = ("name", "original_name", "original_name_unprefixed")
_CONFIG_ENTRY_FACTS = ("domain", "title", "state", "source", "disabled_by", "pref_disable_polling")
# Home Assistant makes these itself, and its registries look each other up by them.
_IDS = frozenset({"id", "floor_id", "label_id", "area_id", "config_entry_id", "parent_device_id"})


def state_row(home: Home, state: State | None) -> Built | None:
    """Copy a state, or return None if there is none that the caller may see."""
    if state is None or not home.can_see(state.entity_id):
        return None
    state = home.scope.as_seen(state)
    safe = home.safe_attributes(state.entity_id, state.attributes)
    return _with_attributes(home, state, retyped(state.attributes, safe))


async def async_state_row(home: Home, state: State | None) -> Built | None:
    """Do the same for a state whose attributes may be huge."""
    if state is None or not home.can_see(state.entity_id):
        return None
    state = home.scope.as_seen(state)
    safe = await home.async_safe_attributes(state.entity_id, state.attributes)
    attributes = await async_sized(partial(retyped, state.attributes, safe), safe)
    return _with_attributes(home, state, attributes)


def _with_attributes(home: Home, state: State, attributes: dict[Any, Any]) -> Built:
    value = home.scope.mask(home.redact.state(state.entity_id, state.state))
    times = (state.last_changed, state.last_reported, state.last_updated)
    shown = [home.redact.moment(state.entity_id, time) for time in times]
    return portable_state(state, value, attributes, shown)


def items_of(hass: HomeAssistant, table: Table) -> Mapping[Any, Any]:
    """Return a table, perhaps live. An item that changes is replaced by an unequal one."""
    if table in _OTHER_TABLES:
        return _OTHER_TABLES[table](hass)
    return templates.registry_entries(hass, table)


def row_of(home: Home, table: Table, key: Any, item: Any) -> Any:
    """Copy one of the items of a table."""
    match table:
        case Table.ENTITIES:
            return _entity(home, item)
        case Table.CONFIG_ENTRIES:
            return template_worker.StandIn(entry_id=key, **home.safe_data(item))
        case Table.ISSUES:
            issue, hidden = item
            content = retyped(issue.to_json(), home.safe_data(issue.to_json()))
            return Built(template_worker.issue_entry, issue.active, hidden, content)
        case Table.MACROS:
            return home.scope.mask(home.redact.file_text(item, key))
        case Table.SOURCES:
            return {"domain": item["domain"]}
        case Table.TRANSLATIONS:
            return item
    return _registry_entry(home, item)


def _entity(home: Home, entry: er.RegistryEntry) -> Built:
    fields = {name: getattr(entry, name) for name in _ENTITY_FACTS}
    for name in _ENTITY_NAMES:
        text = getattr(entry, name)
        fields[name] = text and home.safe_text(text)
    # Other options can hold a lock's code.
    if sensor := entry.options.get("sensor"):
        precisions = {name: value for name, value in sensor.items() if name.endswith("precision")}
        fields["options"] = {"sensor": precisions}
    return Built(template_worker.entity_entry, fields)


def _registry_entry(home: Home, entry: Any) -> Built:
    """Copy a device, area, floor or label. `device_attr()` can read any field of a device."""
    kind = type(entry)
    declared = attr.fields(kind) if attr.has(kind) else dataclasses.fields(kind)
    fields = {
        field.name: getattr(entry, field.name)
        for field in declared
        if field.init and not field.name.startswith("_")
    }
    for name, value in fields.items():
        if value and name not in _IDS and not name.endswith("_at"):
            fields[name] = retyped(value, home.safe_data(value, name))
    return Built(template_worker.entry, kind, fields)


def _config_entries(hass: HomeAssistant) -> dict[str, Any]:
    return {
        entry.entry_id: {name: getattr(entry, name) for name in _CONFIG_ENTRY_FACTS}
        for entry in hass.config_entries.async_entries()
    }


def _issues(hass: HomeAssistant) -> dict[tuple[str, str], Any]:
    registry = ir.async_get(hass)
    return {
        key: (issue, templates.is_issue_hidden(registry, issue))
        for key, issue in registry.issues.items()
    }


def _translations(hass: HomeAssistant) -> dict[str, Any]:
    return {
        category: dict(async_get_cached_translations(hass, hass.config.language, category))
        for category in ("entity", "entity_component")
    }


_OTHER_TABLES: Mapping[Table, Callable[[HomeAssistant], Mapping[Any, Any]]] = {
    Table.CONFIG_ENTRIES: _config_entries,
    Table.ISSUES: _issues,
    Table.MACROS: lambda hass: templates.macro_loader(hass).sources,
    Table.SOURCES: templates.ENTITY_SOURCES.of,
    Table.TRANSLATIONS: _translations,
}
