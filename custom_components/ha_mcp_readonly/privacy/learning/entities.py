"""What entities hold: passwords, codes, picture tokens, network names and addresses."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import (
    CALLBACK_TYPE,
    Event,
    EventStateChangedData,
    HomeAssistant,
    State,
    callback,
)
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity import entity_sources
from homeassistant.util import slugify

from ...base.pacing import paced
from .. import codes
from ..keys import NUMBER_DOMAINS, TEXT_DOMAINS, Kind, hides, kind_of_entity, words
from ..memory import MAX_RETIRED, STATE_KEYS, Memory, Secret, details_in, secrets_in
from ..structure import NO_VALUE
from .ids import Ids

_PREFIXES = ("camera.", "image.", "media_player.", *TEXT_DOMAINS, *NUMBER_DOMAINS)
_HELPERS = (*TEXT_DOMAINS, "input_select.", "input_number.")
_OF_A_MEASURE = words("unit_of_measurement device_class state_class options")
_HAS_DEFAULT_CODE = ("lock.", "alarm_control_panel.")
_NETWORK_ENDINGS = ("ssid", "wifi_connection")
_PICTURE_TOKEN = re.compile(r"[?&]token=(\w+)")
#: A sensor of the companion app is private unless its name has one of these words.
_HARMLESS_ON_A_PHONE = words(
    """battery charger charging storage memory steps distance floors pace activity version volume
    ringer audio disturb dnd interactive screen brightness orientation light pressure proximity
    signal speed frequency link type trigger update alarm reboot power locale zone patch importance
    standby bucket gb accuracy permission interval phone_state session_count ip ipv6 bssid"""
)


class EntitySecrets:
    """Listeners only note which entities changed; those are read when next asked."""

    def __init__(self, hass: HomeAssistant, memory: Memory, ids: Ids) -> None:
        """Prepare to learn."""
        self._hass = hass
        self._memory = memory
        self._ids = ids
        self._lock_numbers: frozenset[str] = frozenset()
        self._changed: set[str] = set()
        # A password that came and went between two calls is still in logs and traces.
        self._passing: set[State] = set()
        self._has_read_all = False
        self._sources = entity_sources(hass)
        memory.knowledge.is_computed = self._is_computed
        memory.knowledge.is_measured = self._is_measured

    @property
    def is_stale(self) -> bool:
        """Whether there is something to catch up on."""
        return bool(self._changed or self._passing) or not self._has_read_all

    @callback
    def listen(self) -> list[CALLBACK_TYPE]:
        """Start noting changes."""
        bus = self._hass.bus
        return [
            bus.async_listen(EVENT_STATE_CHANGED, self._on_state, _may_change_a_secret),
            bus.async_listen(er.EVENT_ENTITY_REGISTRY_UPDATED, self._on_registry),
        ]

    def note_lock_numbers(self, entity_ids: frozenset[str]) -> None:
        """Note the number helpers that are used beside a lock."""
        self._changed |= entity_ids ^ self._lock_numbers
        self._lock_numbers = entity_ids

    async def async_catch_up(self) -> None:
        """Learn from the entities that changed, or at first from all that can hold a secret."""
        registry = er.async_get(self._hass)
        if not self._has_read_all:
            self._memory.knowledge.password_mode = {}
            async for state in paced(self._hass.states.async_all()):
                self._ids.add_state(state)
                if _is_watched(state.entity_id):
                    self._changed.add(state.entity_id)
            async for entry in paced(list(registry.entities.values())):
                self._ids.add_entity(entry)
                if _is_of_note(entry):
                    self._changed.add(entry.entity_id)
            self._has_read_all = True
        async for state in paced(list(self._passing)):
            if _is_password(state.attributes):
                self._memory.note_mode(state.entity_id, is_password=True)
            self._memory.hold(("passing", state.entity_id), frozenset(_password(state.state)))
            self._passing.discard(state)
        async for entity_id in paced(list(self._changed)):
            self._changed.discard(entity_id)
            held = self._read(entity_id, registry.async_get(entity_id))
            self._memory.hold(entity_id, frozenset(held))

    def _is_measured(self, entity_id: str) -> bool:
        state = self._hass.states.get(entity_id)
        return state is not None and not _OF_A_MEASURE.isdisjoint(state.attributes)

    def _is_computed(self, entity_id: str) -> bool:
        """It only reads dictionaries, so any thread may ask."""
        source, state = self._sources.get(entity_id), self._hass.states.get(entity_id)
        is_template = source is not None and source["domain"] == "template"
        has_unit = state is not None and "unit_of_measurement" in state.attributes
        return (is_template or entity_id.startswith(_HELPERS)) and not has_unit

    def _takes_any_digits(self, entity_id: str) -> bool:
        """A number helper without a unit that goes up to 9999 is for a code."""
        state = self._hass.states.get(entity_id) if entity_id.startswith("input_number.") else None
        if state is None or self._is_measured(entity_id):
            return False
        return not str(state.attributes.get("max")).removesuffix(".0").strip("9")

    def _read(self, entity_id: str, entry: er.RegistryEntry | None) -> Iterator[Secret]:
        state = self._hass.states.get(entity_id)
        value = state.state if state else ""
        if state:
            self._ids.add_state(state)
        if entry:
            self._ids.add_entity(entry)
            yield from secrets_in(entry.options, self._ids.has)
        if entity_id.startswith(TEXT_DOMAINS) and (state or entry):
            is_password = (state is not None and _is_password(state.attributes)) or (
                entry is not None and _is_password(entry.capabilities)
            )
            self._memory.note_mode(entity_id, is_password=is_password)
        self._memory.note_kind(entity_id, self._kind(entity_id, entry, value))
        if state is None or value in NO_VALUE:
            return
        kind = self._memory.knowledge.kind_of_entity(entity_id)
        if kind is Kind.SECRET or (kind is Kind.HELD_CODE and hides(kind, value)):
            yield from _password(value)
        elif kind is Kind.NETWORK:
            yield from details_in(value, kind)
        yield from (Secret(token, short_lived=True) for token in _tokens(state))

    def _kind(self, entity_id: str, entry: er.RegistryEntry | None, value: str) -> Kind | None:
        """Tell what an entity holds, where its name does not."""
        named = kind_of_entity(entity_id)
        if named is Kind.DIGITS and codes.is_code(value):
            return Kind.HELD_CODE
        is_for_digits = entity_id in self._lock_numbers or self._takes_any_digits(entity_id)
        if is_for_digits and codes.is_code(value) and codes.is_telling(value):
            return None if codes.is_quantity(entity_id.partition(".")[2]) else Kind.HELD_CODE
        return _kind_on_phone(entry) if entry and _is_on_phone(entry) else None

    @callback
    def _on_state(self, event: Event[EventStateChangedData]) -> None:
        self._changed.add(event.data["entity_id"])
        old = event.data["old_state"]
        if old is None or not old.entity_id.startswith(TEXT_DOMAINS):
            return
        is_code = codes.is_code(old.state) and kind_of_entity(old.entity_id) is Kind.DIGITS
        if len(self._passing) < MAX_RETIRED and (is_code or _is_password(old.attributes)):
            self._passing.add(old)

    @callback
    def _on_registry(self, event: Event[er.EventEntityRegistryUpdatedData]) -> None:
        self._changed.add(event.data["entity_id"])


@callback
def _may_change_a_secret(data: EventStateChangedData) -> bool:
    return data["old_state"] is None or _is_watched(data["entity_id"])


def _is_watched(entity_id: str) -> bool:
    return entity_id.startswith(_PREFIXES) or entity_id.endswith(_NETWORK_ENDINGS)


def _is_of_note(entry: er.RegistryEntry) -> bool:
    return entry.entity_id.startswith((*TEXT_DOMAINS, *_HAS_DEFAULT_CODE)) or _is_on_phone(entry)


def _is_on_phone(entry: er.RegistryEntry) -> bool:
    return entry.platform == "mobile_app" and entry.domain == "sensor"


def _kind_on_phone(entry: er.RegistryEntry) -> Kind | None:
    """Go by the app's own name for a sensor, which stays when the user renames it."""
    # An app's id for a sensor follows its webhook's id, and on some systems is generated.
    name = slugify(str(entry.unique_id).partition("_")[2] or entry.entity_id)
    for each in (f"sensor.{name}", entry.entity_id):
        if (kind := kind_of_entity(each)) is not Kind.PLAIN:
            return kind
    names = f"_{name}_{slugify(entry.original_name or '')}_"
    return None if any(f"_{word}_" in names for word in _HARMLESS_ON_A_PHONE) else Kind.PRIVATE


def _is_password(attributes: Mapping[str, Any] | None) -> bool:
    """Go by the mode, or by a name such as "Guest Wi-Fi password"."""
    if attributes is None:
        return False
    name = str(attributes.get("friendly_name", ""))
    return attributes.get("mode") == "password" or _is_password_name(name)


# Asked on every state change of a text entity.
@lru_cache(maxsize=1024)
def _is_password_name(name: str) -> bool:
    return kind_of_entity(f"text.{slugify(name)}") is Kind.SECRET


def _password(value: str) -> Iterator[Secret]:
    if value in NO_VALUE:
        return
    if codes.is_code(value):
        yield from map(Secret, re.findall(r"\d{4,}", value))
    yield Secret(value)
    # Not `on` or `home`, which every other trace has there too.
    if len(value) > 4 or (len(value) == 4 and not value.isalpha()):
        yield from (Secret(value, key=key) for key in STATE_KEYS)


def _tokens(state: State) -> Iterator[str]:
    if token := state.attributes.get("access_token"):
        yield str(token)
    for name in ("entity_picture", "entity_picture_local"):
        yield from _PICTURE_TOKEN.findall(str(state.attributes.get(name, "")))
