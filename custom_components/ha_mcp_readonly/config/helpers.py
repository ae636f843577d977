"""Helpers, groups and persons, from YAML and from the UI, and every other integration's YAML."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant, valid_entity_id
from homeassistant.generated.config_flows import FLOWS
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity_platform import async_get_platforms
from homeassistant.loader import IntegrationNotLoaded, async_get_loaded_integration
from homeassistant.util import slugify

from ..base.tree import as_list, as_mapping, children, place_of, revealed
from ..ha.definitions import helper_config
from .automations import NOT_LOADED
from .definition import Definition, DefinitionKind
from .loaded_files import IntegrationBlock, LoadedFiles

HELPER_DOMAINS = (
    *("input_boolean", "input_button", "input_datetime", "input_number", "input_select"),
    *("input_text", "counter", "timer", "schedule", "group"),
)
_READ_ELSEWHERE = frozenset({*HELPER_DOMAINS, "automation", "script", "template", "person"})
_KEYED_HELPERS = ("utility_meter", "alert", "plant")
_NOT_SETTINGS = frozenset({"editable", "order", "auto", "user_id"})


class LiveHelper(NamedTuple):
    """A loaded helper, group or person."""

    entity_id: str
    unique_id: str | None
    settings: Mapping[str, Any]


class LiveEntry(NamedTuple):
    """The parts of a config entry that a definition is made from. Its `data` never is."""

    entry_id: str
    domain: str
    title: str
    options: Mapping[str, Any]
    subentries: Mapping[str, Any]
    is_helper: bool
    disabled: bool
    entities: list[er.RegistryEntry]


def live_helpers(hass: HomeAssistant) -> list[LiveHelper]:
    """Return the loaded helpers. The collections that store them are out of reach."""
    return [
        LiveHelper(entity_id, entity.unique_id, helper_config(entity) or state.attributes)
        for domain in (*HELPER_DOMAINS, "person")
        for platform in async_get_platforms(hass, domain)
        if platform.domain == domain
        for entity_id, entity in platform.entities.items()
        if (state := hass.states.get(entity_id))
    ]


def live_entries(hass: HomeAssistant) -> list[LiveEntry]:
    """Return the config entries that have options."""
    registry = er.async_get(hass)
    return [
        LiveEntry(
            *(entry.entry_id, entry.domain, str(entry.title), entry.options, entry.subentries),
            is_helper := _is_helper(hass, entry),
            entry.disabled_by is not None,
            er.async_entries_for_config_entry(registry, entry.entry_id) if is_helper else [],
        )
        for entry in hass.config_entries.async_entries(include_ignore=False)
        if entry.options or entry.subentries
    ]


def _is_helper(hass: HomeAssistant, entry: ConfigEntry) -> bool:
    try:
        return async_get_loaded_integration(hass, entry.domain).integration_type == "helper"
    except IntegrationNotLoaded:
        return entry.domain in FLOWS["helper"]


def helper_definitions(loaded: LoadedFiles, helpers: list[LiveHelper]) -> Iterator[Definition]:
    """Yield the `input_*` helpers, counters, timers, schedules, old-style groups and persons."""
    running = {helper.entity_id: helper for helper in helpers}
    unclaimed = dict(running)
    for domain in (*HELPER_DOMAINS, "person"):
        for key, node in _written(loaded, domain):
            entry = loaded.registered(domain, domain, key)
            if entry is None and domain == "group":
                groups = loaded.unregistered_ids(domain, domain, key)
                entity_id = next((one for one in groups if one in unclaimed), None)
            else:
                entity_id = entry.entity_id if entry else None
            disabled = bool(entry and entry.disabled)
            error = None if unclaimed.pop(entity_id or "", None) or disabled else NOT_LOADED
            place = place_of(key) or place_of(node)
            entity_id = entity_id or _future_id(domain, key, node)
            helper = _helper(entity_id, key, node, place=place, error=error, disabled=disabled)
            # Of two keys that come to one id, only the first is loaded.
            yield replace(helper, entity_ids=()) if error and entity_id in running else helper
    for entity_id, unique_id, settings in unclaimed.values():
        node = {
            {"friendly_name": "name", "entity_id": "entities"}.get(key, str(key)): (
                list(value) if isinstance(value, tuple) else value
            )
            for key, value in settings.items()
            if key not in _NOT_SETTINGS and key != "id" and value is not None
        }
        yield _helper(entity_id, unique_id, node)


def _future_id(domain: str, key: object, node: Any) -> str:
    """Return the entity id that a helper would get, once it is loaded."""
    name = as_mapping(node).get("name") if domain == "person" else key
    return f"{domain}.{slugify(str(name))}"


def _written(loaded: LoadedFiles, domain: str) -> Iterator[tuple[Any, Any]]:
    for block in loaded.blocks(domain):
        if domain == "person":
            yield from ((as_mapping(node).get("id"), node) for node in as_list(block.node) if node)
        else:
            yield from as_mapping(block.node).items()


def _helper(entity_id: str, key: object, node: Any, **details: Any) -> Definition:
    domain, _, object_id = entity_id.partition(".")
    return Definition(
        kind=DefinitionKind.PERSON if domain == "person" else DefinitionKind.HELPER,
        id=str(key or object_id),
        name=str(as_mapping(node).get("name") or object_id),
        written=node,
        config=node,
        entity_ids=(entity_id,),
        domain=domain,
        **details,
    )


def entry_definitions(_loaded: LoadedFiles, entries: list[LiveEntry]) -> Iterator[Definition]:
    """Yield the helpers made in the UI and, of other entries' options, what names an entity."""
    for entry in entries:
        options = dict(entry.options)
        if entry.subentries:
            options["subentries"] = [dict(part.data) for part in entry.subentries.values()]
        kind = DefinitionKind.TEMPLATE if entry.domain == "template" else DefinitionKind.HELPER
        if not entry.is_helper:
            kind, options = DefinitionKind.INTEGRATION, _entity_ids_only(options)
        if options:
            yield Definition(
                kind=kind,
                id=entry.entry_id if entry.is_helper else f"{entry.domain}/{entry.entry_id}",
                name=entry.title,
                written=options,
                config=options,
                entity_ids=tuple(entity.entity_id for entity in entry.entities),
                domain=entry.domain,
                disabled=entry.disabled,
            )


def _entity_ids_only(node: Any) -> Any:
    """Drop all but entity ids from options, where any other value may be a credential."""
    if isinstance(node, str):
        is_id = valid_entity_id(node) and node.partition(".")[0] in (
            *Platform,
            *_READ_ELSEWHERE,
            "zone",
        )
        return node if is_id else None
    kept = {key: ids for key, value in children(node) if (ids := _entity_ids_only(value))}
    return kept if isinstance(node, Mapping) else list(kept.values())


def integration_definitions(loaded: LoadedFiles, _entity_count: int) -> Iterator[Definition]:
    """Yield the rest of the YAML: a definition for each platform entry, or for the whole block."""
    entities = _Entities(loaded)
    for block in loaded.all_blocks():
        if block.domain in _READ_ELSEWHERE or not block.node:
            continue
        platforms = [node for node in as_list(block.node) if "platform" in as_mapping(node)]
        if platforms or block.domain == "scene":
            for node in (node for node in platforms if "states" not in node):
                yield from _platform(entities, block, node, str(node["platform"]))
        elif block.domain == "generic_hygrostat":
            # Its own key lists what are really entries of the humidifier platform.
            for node in filter(as_mapping, as_list(block.node)):
                yield from _platform(
                    entities, replace(block, domain="humidifier"), node, block.domain
                )
        elif block.domain in _KEYED_HELPERS:
            yield from _keyed(entities, block)
        else:
            yield Definition(
                kind=DefinitionKind.INTEGRATION,
                id=block.domain,
                name=block.domain,
                written=block.node,
                config=block.node,
                place=block.place,
                domain=block.domain,
            )


class _Entities:
    """Hands out loaded entities, each once, to the pieces of YAML that give them."""

    def __init__(self, loaded: LoadedFiles) -> None:
        self._loaded = loaded
        self._claimed: set[str] = set()

    def claim(self, domain: str, platform: str, unique_id: object, name: object) -> tuple[str, ...]:
        """Find an entity by its unique id or, if it has none, by the name that gave it its id."""
        if entry := self._loaded.registered(domain, platform, unique_id):
            return (entry.entity_id,)
        for entity_id in self._loaded.unregistered_ids(domain, platform, name) if name else ():
            if entity_id not in self._claimed:
                self._claimed.add(entity_id)
                return (entity_id,)
        return ()


def _platform(
    entities: _Entities, block: IntegrationBlock, node: Mapping[str, Any], platform: str
) -> Iterator[Definition]:
    is_helper = platform in FLOWS["helper"] and block.domain != "notify"
    # A trend entry holds several sensors, each with inputs of its own.
    sensors = as_mapping(node.get("sensors")) if platform == "trend" else {}
    parts: list[tuple[Any, Any, Any]] = [
        (key, own, {**node, "sensors": {key: own}}) for key, own in sensors.items()
    ]
    for name, own, written in parts or [(node.get("name"), node, node)]:
        unique_id = as_mapping(own).get("unique_id")
        yield Definition(
            kind=DefinitionKind.HELPER if is_helper else DefinitionKind.INTEGRATION,
            id=f"{block.domain}/{platform}" + (f"/{name}" if name else ""),
            name=str(name or platform),
            written=written,
            config=written,
            place=place_of(name if parts else node),
            entity_ids=entities.claim(block.domain, platform, unique_id, name),
            domain=block.domain,
        )


def _keyed(entities: _Entities, block: IntegrationBlock) -> Iterator[Definition]:
    for key, node in as_mapping(block.node).items():
        name = as_mapping(node).get("name") or key
        yield Definition(
            kind=DefinitionKind.HELPER,
            id=str(key),
            name=str(name),
            written=node,
            config=node,
            place=place_of(key),
            entity_ids=_meter_entities(entities, key, as_mapping(node))
            if block.domain == "utility_meter"
            else entities.claim(block.domain, block.domain, None, key),
            domain=block.domain,
        )


def _meter_entities(entities: _Entities, key: object, meter: Mapping[str, Any]) -> tuple[str, ...]:
    """Find a utility meter's one sensor or, with tariffs, one for each and the select."""
    own = revealed(meter.get("unique_id"))
    wanted = [("sensor", own and f"{own}_single_tariff", meter.get("name") or key)]
    if tariffs := as_list(meter.get("tariffs")):
        wanted = [("sensor", own and f"{own}_{each}", f"{key} {each}") for each in tariffs]
        wanted.append(("select", own, key))
    return tuple(
        entity_id
        for domain, unique_id, name in wanted
        for entity_id in entities.claim(domain, "utility_meter", unique_id, name)
    )
