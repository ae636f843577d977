"""The running Home Assistant's templates, and the tables that they read, for the worker's copy."""

from collections.abc import Mapping
from types import ModuleType
from typing import Any, NamedTuple

from homeassistant.const import MAJOR_VERSION, MINOR_VERSION
from homeassistant.core import HomeAssistant
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers import label_registry as lr
from homeassistant.helpers import template

from .capability import Attribute, Capability

ENVIRONMENT = Capability("template_environment", "the functions and macros of templates")
ENVIRONMENT.names(template, "Template._env", "_get_hass_loader", "HassLoader.sources")
_COMPILED = ENVIRONMENT.attribute("template_cache")

TABLES = Capability("template_tables", "the registries as templates read them")
ENTITY_SOURCES = TABLES.data_key("entity_info")
_ENTRIES = TABLES.attribute("data")
_HIDES_ISSUES = (MAJOR_VERSION, MINOR_VERSION) >= (2026, 12) or hasattr(
    ir.IssueRegistry, "async_is_hidden"
)
if _HIDES_ISSUES:
    TABLES.names(ir, "IssueRegistry.async_is_hidden")


class Layout(NamedTuple):
    """Where a registry keeps one table."""

    module: ModuleType
    items: Attribute
    data: Attribute
    """The plain dict of the same entries."""
    indexes: tuple[Attribute, ...]
    """Those that `area_entities()` and the like read. Their order shows in the results."""


_AREA, _ENTRY, _DEVICE, _FLOORS, _LABELS, _PARENT, _COMPOSITE = map(
    TABLES.attribute,
    (
        *("_area_id_index", "_config_entry_id_index", "_device_id_index"),
        *("_floors_index", "_labels_index", "_parent_device_id_index"),
        "_composite_device_id_index",
    ),
)


def _layout(module: ModuleType, items: str, data: str, *indexes: Attribute) -> Layout:
    return Layout(module, TABLES.attribute(items), TABLES.attribute(data), indexes)


LAYOUTS = {
    "entities": _layout(er, "entities", "_entities_data", _AREA, _ENTRY, _DEVICE, _LABELS),
    "devices": _layout(dr, "_devices", "_device_data", _AREA, _ENTRY, _LABELS, _COMPOSITE),
    "child_devices": _layout(
        dr, "_child_devices", "_child_device_data", _AREA, _ENTRY, _LABELS, _PARENT
    ),
    "areas": _layout(ar, "areas", "_area_data", _FLOORS, _LABELS),
    "floors": _layout(fr, "floors", "_floor_data"),
    "labels": _layout(lr, "labels", "_label_data"),
}


@ENVIRONMENT.probed
def environment(hass: HomeAssistant) -> template.TemplateEnvironment:
    """Return the Jinja environment of ordinary templates."""
    return template.Template("", hass)._env


def is_compiled(hass: HomeAssistant, source: str) -> bool:
    """Say whether Home Assistant holds this very template, which then is known to compile."""
    return source.strip() in _COMPILED.of(environment(hass))


def global_names(hass: HomeAssistant) -> frozenset[str]:
    """Name the functions and constants that templates have, custom integrations' included."""
    return frozenset(environment(hass).globals)


def function_names(hass: HomeAssistant) -> dict[str, dict[str, bool]]:
    """Name all globals, filters and tests. True marks those from a custom integration."""
    jinja = environment(hass)
    return {
        kind: {
            name: str(getattr(function, "__module__", "")).startswith("custom_components.")
            for name, function in getattr(jinja, kind).items()
        }
        for kind in ("globals", "filters", "tests")
    }


@ENVIRONMENT.probed
def macro_loader(hass: HomeAssistant) -> template.HassLoader:
    """Return the loader that holds the files of custom_templates, as last loaded."""
    return template._get_hass_loader(hass)


@TABLES.probed
def is_issue_hidden(registry: Any, issue: ir.IssueEntry) -> bool:
    """Say whether `issues()` leaves an issue out. Nothing is hidden in 2026.10."""
    return _HIDES_ISSUES and bool(registry.async_is_hidden(issue))


def registry_entries(hass: HomeAssistant, table: str) -> Mapping[str, Any]:
    """Return the entries of one of a registry's tables, by id. It is not a copy."""
    layout = LAYOUTS[table]
    registry = layout.module.async_get(hass)
    layout.data.of(registry)  # The worker sets it, and could not tell that it has another name.
    entries: Mapping[str, Any] = _ENTRIES.of(layout.items.of(registry))
    return entries


def registry_indexes(hass: HomeAssistant, table: str) -> dict[str, Mapping[str, Mapping[str, Any]]]:
    """Return a table's ordered indexes by name. One that is no registry's has none."""
    if (layout := LAYOUTS.get(table)) is None:
        return {}
    items = layout.items.of(layout.module.async_get(hass))
    return {str(index): index.of(items) for index in layout.indexes}
