"""A bare Home Assistant whose templates read a copy of the home.

What this patches, it patches for the whole process, so only the worker may call `furnish`.
"""

from collections import UserDict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace
from typing import Any, Protocol

import attr
from homeassistant import core
from homeassistant.core import HomeAssistant
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity, template, translation
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import floor_registry as fr
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers import label_registry as lr
from homeassistant.helpers import normalized_name_base_registry as named
from homeassistant.util.hass_dict import HassKey
from jinja2 import pass_context

from .capability import Capability
from .on_demand import Rows, Source, fill_on_demand
from .templates import ENTITY_SOURCES, LAYOUTS, environment

_RENDER_INFO = """result exception entities domains all_states domains_lifecycle
all_states_lifecycle has_time rate_limit"""

WORKER = Capability("template_worker", "the results of templates")
WORKER.names(core, "StateMachine._states")
WORKER.names(template, "_parse_result", "_cached_parse_result.cache_clear")
WORKER.names(template, "Template.async_render_to_info", "Template.ensure_valid")
WORKER.names(template, *(f"RenderInfo.{name}" for name in _RENDER_INFO.split()))
WORKER.names(translation, "async_get_cached_translations")
WORKER.names(entity, "entity_sources.cache_clear")
WORKER.names(er, "EntityRegistry", "EntityRegistryItems")
WORKER.names(dr, "DeviceRegistry", "ActiveDeviceRegistryItems", "ChildDeviceRegistryItems")
WORKER.names(ar, "AreaRegistry", "AreaRegistryItems")
WORKER.names(fr, "FloorRegistry", "FloorRegistryItems")
WORKER.names(lr, "LabelRegistry")
WORKER.names(named, "NormalizedNameBaseRegistryItems")

# Hundreds of long results in the cache would use up the memory that templates may take.
_LONGEST_CACHED = 2_000
_STATE_FILTERS = ("states", "state_translated", "state_attr_translated")

# The others are small, and are also searched by name.
_ON_DEMAND = ("entities", "devices", "child_devices")


class Copy(Source, Protocol):
    """The worker's copy of one table."""

    def whole(self) -> dict[Any, Any]:
        """Return all rows: the same object, until one changes."""


class StandIn(SimpleNamespace):
    """Takes the place of one of Home Assistant's objects, with as much as templates use of it."""


class BareHome:
    """Answers the look-ups of Home Assistant's template functions."""

    @WORKER.probed
    def __init__(self, hass: HomeAssistant, tables: Mapping[str, Copy]) -> None:
        self._hass, self._tables = hass, tables
        self._whole: dict[str, tuple[object, Any]] = {}
        self._filled: set[object] = set()
        classes: dict[Any, type] = {
            er: er.EntityRegistry,
            dr: dr.DeviceRegistry,
            ar: ar.AreaRegistry,
            fr: fr.FloorRegistry,
            lr: lr.LabelRegistry,
        }
        # These have no store behind them, and no entries yet.
        self._registries: dict[Any, Any] = {m: object.__new__(kind) for m, kind in classes.items()}
        self._own_getters: dict[Any, Any] = {m: m.async_get for m in (*classes, ir)}
        self._own_translations = translation.async_get_cached_translations

    def furnish(self, states: Any) -> None:
        """Put the copies where template functions look."""
        hass: Any = self._hass
        hass.states = StandIn(
            get=states.get,
            async_all=states.async_all,
            async_entity_ids_count=lambda domain=None: len(states.async_all(domain)),
            _states=StandIn(values=states.async_all),
        )
        hass.config_entries = StandIn(
            async_entries=lambda: list(self._table("config_entries").values()),
            async_get_entry=lambda entry_id: self._table("config_entries").get(entry_id),
        )
        hass.data[ENTITY_SOURCES.key] = _Lazy(lambda: self._table("sources"))
        for module, registry in self._registries.items():
            registry.hass = hass
            module.async_get = self._getter(module)
        ir.async_get = self._issue_registry
        translation.async_get_cached_translations = self._translations  # type: ignore[assignment]
        _keep_state_filters_live(environment(hass))

    def begin(self) -> None:
        """Start a request, which reads the home afresh."""
        self._filled.clear()

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """Let another instance have registries of its own for a while."""
        ours = {module: module.async_get for module in self._own_getters}
        for module, getter in self._own_getters.items():
            module.async_get = getter
        try:
            yield
        finally:
            for module, getter in ours.items():
                module.async_get = getter

    def lend(self, hass: HomeAssistant) -> None:
        """Give another instance the home's entries. It can add entities of its own."""
        for table, layout in LAYOUTS.items():
            _install(layout.module.async_get(hass), table, self._items(hass, table))
        entity.entity_sources.cache_clear()  # type: ignore[attr-defined]
        hass.data[ENTITY_SOURCES.key] = Rows(self._tables["sources"])

    def _table(self, table: str) -> dict[Any, Any]:
        return self._tables[table].whole()

    def _items(self, hass: HomeAssistant, table: str) -> Any:
        copy, indexes = self._tables[table], LAYOUTS[table].indexes
        items: Any = {
            "entities": lambda: er.EntityRegistryItems(hass),
            "devices": dr.ActiveDeviceRegistryItems,
            "child_devices": dr.ChildDeviceRegistryItems,
            "areas": ar.AreaRegistryItems,
            "floors": fr.FloorRegistryItems,
            "labels": named.NormalizedNameBaseRegistryItems,
        }[table]()
        fill_on_demand(items, copy, indexes)
        if table in _ON_DEMAND:
            return items
        rows = copy.whole()
        if table not in self._whole or self._whole[table][0] is not rows:
            items.data.whole()
            self._whole[table] = rows, items
        return self._whole[table][1]

    def disown(self, error: BaseException) -> None:
        """Fail if a template's error is none of its own: a function wants what the copy lacks."""
        if isinstance(error, AttributeError):
            ours = (self._hass, *self._registries.values())
            if isinstance(error.obj, StandIn) or any(error.obj is each for each in ours):
                WORKER.fail(f"what template functions use, which is now also {error.name}")
        elif isinstance(error, KeyError) and any(isinstance(key, HassKey) for key in error.args):
            WORKER.fail(f"what template functions use, which is now also hass.data[{error}]")

    def _getter(self, module: object) -> Callable[[HomeAssistant], Any]:
        tables = [table for table, layout in LAYOUTS.items() if layout.module is module]

        def async_get(_: HomeAssistant) -> Any:
            if module not in self._filled:
                for table in tables:
                    _install(self._registries[module], table, self._items(self._hass, table))
                self._filled.add(module)
            return self._registries[module]

        return async_get

    def _issue_registry(self, _: HomeAssistant) -> Any:
        issues = self._table("issues")
        return StandIn(
            issues=issues,
            async_get_issue=lambda domain, issue_id: issues.get((domain, issue_id)),
            async_is_hidden=lambda issue: issue.hidden,
        )

    def _translations(self, hass: HomeAssistant, language: str, category: str, *rest: Any) -> Any:
        if rest or not category.startswith("entity"):
            return self._own_translations(hass, language, category, *rest)
        return self._table("translations")[category]


def _install(registry: object, table: str, items: Any) -> None:
    layout = LAYOUTS[table]
    setattr(registry, str(layout.items), items)
    setattr(registry, str(layout.data), items.data)
    if layout.module is dr:
        setattr(registry, table, items.values())


class _Lazy(UserDict[str, Any]):
    """A mapping whose content is looked up on each use."""

    def __init__(self, content: Callable[[], dict[str, Any]]) -> None:
        self._content = content

    @property
    def data(self) -> dict[str, Any]:  # type: ignore[override]
        return self._content()


def parse_result(text: str) -> Any:
    """Give a rendered text the type that Home Assistant would."""
    value = template._parse_result(text)
    if len(text) > _LONGEST_CACHED:
        template._cached_parse_result.cache_clear()
    return value


def entity_entry(fields: dict[str, Any]) -> er.RegistryEntry:
    """Make an entity's entry from the few fields that template functions read."""
    entity_id = fields["entity_id"]
    return entry(er.RegistryEntry, _required() | {"id": entity_id, "unique_id": entity_id} | fields)


def entry[T](kind: type[T], fields: dict[str, Any]) -> T:
    """Make a registry's entry."""
    try:
        return kind(**fields)
    except TypeError:
        WORKER.fail(f"the fields of {kind.__name__}")


def issue_entry(active: bool, hidden: bool, content: dict[str, Any]) -> StandIn:
    """Make what `issues()` and `issue()` need of an issue."""
    return StandIn(active=active, hidden=hidden, to_json=content.copy)


@cache
def _required() -> dict[str, Any]:
    fields = attr.fields(er.RegistryEntry)
    return {field.name: None for field in fields if field.init and field.default is attr.NOTHING}


def _keep_state_filters_live(jinja: template.TemplateEnvironment) -> None:
    """Stop Jinja from folding `'light.x' | states` into a constant. Ends with 2026.10."""
    for name in _STATE_FILTERS:
        if not hasattr(function := jinja.filters[name], "jinja_pass_arg"):
            jinja.filters[name] = pass_context(
                lambda _, *args, _function=function, **kwargs: _function(*args, **kwargs)
            )
