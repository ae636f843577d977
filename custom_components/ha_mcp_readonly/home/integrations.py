"""Integrations and their config entries, with the state that Home Assistant gives them."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from types import ModuleType
from typing import Any

from homeassistant import loader, setup
from homeassistant.config_entries import SOURCE_IGNORE, SOURCE_REAUTH, ConfigEntry, ConfigEntryState
from homeassistant.const import STATE_UNAVAILABLE, Platform
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.util.yaml import dump

from ..base.answers.fit import clip
from ..base.answers.records import Bare, Flag, JsonOnly
from ..base.errors import NotAllowedError, SourceError
from ..base.pacing import paced
from ..privacy.view import Home
from .entities import async_entities_in_state, async_visible_entities
from .matching import ambiguous, best_matches, resolve

FAILED_STATES = frozenset(
    {
        ConfigEntryState.SETUP_ERROR,
        ConfigEntryState.SETUP_RETRY,
        ConfigEntryState.MIGRATION_ERROR,
        ConfigEntryState.FAILED_UNLOAD,
    }
)
NO_ENTRY = "loaded, no config entry"

_DIAGNOSTICS_SECONDS = 15
_LONGEST_REASON = 300


@dataclass(frozen=True, slots=True, kw_only=True)
class EntryLine:
    """A config entry, or an integration that provides entities without one."""

    domain: Bare[str]
    title: Bare[str | None] = None
    state: Bare[str]
    reason: str | None = None
    needs_reauthentication: Flag[bool] = False
    disabled_by: str | None = None
    devices: int | None = None
    entities: int | None = None
    unavailable: int | None = None
    entry_id: JsonOnly[str | None] = None
    failed: JsonOnly[bool] = False


@dataclass(frozen=True, slots=True, kw_only=True)
class EntrySettings:
    """How an entry was set up. Its `data` holds credentials and is never served."""

    entry_id: Bare[str]
    source: str
    data_keys: list[str]
    options: dict[str, Any]
    subentries: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Manifest:
    """What an integration says of itself."""

    name: Bare[str]
    custom: Flag[bool]
    version: str | None
    iot_class: str | None
    documentation: str | None
    setup_time: timedelta | None
    loggers: JsonOnly[list[str]]


def visible_entries(home: Home, domain: str | None = None) -> list[ConfigEntry]:
    """Return the config entries, less ignored discoveries and those of hidden entities alone."""
    entries = home.hass.config_entries.async_entries(domain)
    return [e for e in entries if e.source != SOURCE_IGNORE and not _is_hidden(home, e)]


def _is_hidden(home: Home, entry: ConfigEntry) -> bool:
    # A helper's or a single device's entry has the entity's name as its title.
    if home.scope.is_everything:
        return False
    own = er.async_entries_for_config_entry(er.async_get(home.hass), entry.entry_id)
    return not any(home.can_see(e.entity_id) for e in own) if own else home.caller.exposed_only


def reauthenticating(home: Home) -> set[str]:
    """Return the ids of the entries that wait for the user to sign in again."""
    flows = home.hass.config_entries.flow.async_progress(include_uninitialized=True)
    contexts = (flow["context"] for flow in flows)
    return {c.get("entry_id", "") for c in contexts if c.get("source") == SOURCE_REAUTH}


async def async_entries(home: Home, domain: str | None = None) -> list[EntryLine]:
    """List the entries, failed ones first."""
    infos = [entity for entity in await async_visible_entities(home) if not entity.disabled]
    entities = Counter(entity.config_entry_id or entity.integration for entity in infos)
    unavailable = await async_entities_in_state(home, STATE_UNAVAILABLE)
    down = Counter(entity.config_entry_id or entity.integration for entity in unavailable)
    reauth = reauthenticating(home)
    lines = [
        EntryLine(
            domain=entry.domain,
            title=_title(entry),
            state=entry.state.value,
            reason=clip(entry.reason, _LONGEST_REASON) if entry.reason else None,
            needs_reauthentication=entry.entry_id in reauth,
            disabled_by=entry.disabled_by,
            devices=_device_count(home, entry) or None,
            entities=entities[entry.entry_id] or None,
            unavailable=down[entry.entry_id] or None,
            entry_id=entry.entry_id,
            failed=entry.state in FAILED_STATES,
        )
        async for entry in paced(visible_entries(home, domain))
    ]
    without_entry = {entity.integration for entity in infos if not entity.config_entry_id}
    lines += [
        EntryLine(
            domain=name,
            state=_state_without_entry(home, name),
            entities=entities[name],
            unavailable=down[name] or None,
        )
        for name in without_entry
        if name and domain in (None, name)
    ]
    return sorted(
        lines,
        key=lambda e: (not (e.failed or e.needs_reauthentication), e.domain, e.title or ""),
    )


def _state_without_entry(home: Home, domain: str) -> str:
    # A YAML platform, such as `sensor: - platform: history_stats`, loads without its integration.
    if not (home.has(domain) or any(home.has(f"{domain}.{each}") for each in Platform)):
        return "not loaded"
    has_entries = home.hass.config_entries.async_entries(domain)
    return "loaded, entities outside its entries" if has_entries else NO_ENTRY


def _device_count(home: Home, entry: ConfigEntry) -> int:
    registry = dr.async_get(home.hass)
    devices: list[dr.AnyDeviceEntry] = [
        *dr.async_entries_for_config_entry(registry, entry.entry_id),
        *dr.async_child_entries_for_config_entry(registry, entry.entry_id),
    ]
    return sum(not home.scope.hides_device(device) for device in devices)


async def async_resolve_integration(home: Home, text: str) -> tuple[str, list[str]]:
    """Return a domain with entry ids: all of them, or those whose id or title was given."""
    entries = visible_entries(home)
    domains = {*home.hass.config.top_level_components, *(entry.domain for entry in entries)}
    if (domain := text.lower()) not in domains:
        titled = best_matches(text, entries, lambda e: (e.entry_id, home.redact.text(_title(e))))
        if len({entry.domain for entry in titled}) == 1:
            return titled[0].domain, [entry.entry_id for entry in titled]
        # One that failed to set up from YAML is neither loaded nor has an entry.
        if not (domain.isidentifier() and await async_manifest(home, domain)):
            found = await loader.async_get_integrations(home.hass, domains)
            names = {d: i.name for d, i in found.items() if isinstance(i, loader.Integration)}
            domain = resolve("integration", text, sorted(domains), lambda d: (d, names.get(d, d)))
    return domain, [entry.entry_id for entry in entries if entry.domain == domain]


async def async_manifest(home: Home, domain: str) -> Manifest | None:
    """Read an integration's manifest, which imports and installs nothing."""
    try:
        integration = await loader.async_get_integration(home.hass, domain)
    except loader.IntegrationNotFound:
        return None
    return Manifest(
        name=integration.name,
        custom=not integration.is_built_in,
        version=str(integration.version) if integration.version else None,
        iot_class=integration.iot_class,
        documentation=None if integration.is_built_in else integration.documentation,
        setup_time=setup_times(home).get(domain),
        loggers=integration.loggers or [],
    )


def setup_times(home: Home) -> dict[str, timedelta]:
    """Return how long each integration took to set up."""
    timings = setup.async_get_setup_timings(home.hass)
    return {domain: timedelta(seconds=max(seconds, 0)) for domain, seconds in timings.items()}


def entry_settings(home: Home, entry_id: str) -> EntrySettings:
    """Describe an entry's set-up without its credentials."""
    entry = home.hass.config_entries.async_get_known_entry(entry_id)
    return EntrySettings(
        entry_id=entry.entry_id,
        source=entry.source,
        data_keys=[
            f"{key} (empty)" if value in (None, "") else str(key)
            for key, value in entry.data.items()
        ],
        options=home.scope.without_hidden(home.redact.foreign(entry.options)),
        subentries=[f"{sub.title} ({sub.subentry_type})" for sub in entry.subentries.values()],
    )


async def async_platform(home: Home, domain: str, name: str) -> ModuleType | None:
    """Return a platform of an integration that is set up, so that nothing is installed for it."""
    if not home.has(domain):
        return None
    integration = await loader.async_get_integration(home.hass, domain)
    if not integration.platforms_exists((name,)):
        return None
    try:
        return await integration.async_get_platform(name)
    except ImportError as err:
        raise SourceError(f"The {name} platform of {domain} does not load: {err!r}") from err


async def async_diagnostics(home: Home, domain: str, entry_ids: list[str]) -> tuple[str, list[str]]:
    """Run one entry's own diagnostics. Returns its title, and redacted lines of YAML."""
    home.require("diagnostics")
    entries = list(map(home.hass.config_entries.async_get_known_entry, entry_ids))
    platform = await async_platform(home, domain, "diagnostics") if entries else None
    if platform is None or "async_get_config_entry_diagnostics" not in vars(platform):
        raise SourceError(f"{domain} offers no diagnostics.")
    if len(entries) > 1:
        titled = [f"{entry.entry_id} ({home.redact.text(_title(entry))})" for entry in entries]
        raise ambiguous("entry", domain, titled)
    if not home.scope.is_everything:
        raise NotAllowedError("Diagnostics cannot leave out the entities that are hidden from you.")
    try:
        async with asyncio.timeout(_DIAGNOSTICS_SECONDS):
            data = await platform.async_get_config_entry_diagnostics(home.hass, entries[0])
    except Exception as err:
        # This runs another integration's code, which often fails when its entry has.
        raise SourceError(f"The diagnostics of {domain} failed: {err!r}") from err
    text = await asyncio.to_thread(lambda: dump(home.redact.foreign(data)))
    return _title(entries[0]), text.splitlines()


def _title(entry: ConfigEntry) -> str:
    """Some integrations give a serial number or nothing, and Home Assistant keeps it as it is."""
    return str(entry.title or "")
