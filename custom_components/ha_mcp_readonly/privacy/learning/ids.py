"""The generated strings that are ids, and the plain words that are names, of things in the home."""

import re
from collections.abc import Iterable

from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er

from ...base.pacing import paced
from .. import chosen, generated
from ..keys import words

# Default passwords, and words that answers and logs are full of.
_COMMONPLACE = words(
    """password passwort changeme secret default homeassistant assistant administrator unknown
    unavailable public private optional required disabled enabled example localhost mosquitto
    zigbee2mqtt esphome nodered raspberry status system device entity automation message trigger
    action failed true false none null home away open closed locked unlocked idle auto heat cool
    error warning info debug time date name state value data event admin user root guest pass test
    local host metric imperial from with that this than then when house light lights"""
)
_OF_A_DEVICE = words(
    "name name_by_user manufacturer model model_id sw_version hw_version serial_number area_id"
)
_WORD = re.compile(r"[^\W_]{5,}")
_NOT_IN_A_NAME = re.compile(r"[\W_]+")


class Ids:
    """Looks ids up. It only reads dictionaries, so any thread may ask."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._devices, self._entities = dr.async_get(hass), er.async_get(hass)
        self._foreign: set[str] = set()
        self.names: set[str] = set()
        """The words in names, ids and models, in lower case."""
        self.in_files: frozenset[str] = frozenset()
        """What YAML files use as ids. One that is gone must still be named as broken."""
        self.of_users: frozenset[str] = frozenset()

    def is_registered(self, value: str) -> bool:
        """Tell whether Home Assistant made this id itself."""
        return (
            value in self.of_users
            or self._devices.async_get(value) is not None
            or self._entities.entities.get_entry(value) is not None
            or self._hass.config_entries.async_get_entry(value) is not None
        )

    def has(self, value: str) -> bool:
        """Tell whether anything goes by this id."""
        return value in self._foreign or value in self.in_files or self.is_registered(value)

    def add_names(self, *names: object) -> None:
        """Note words that the home uses openly, so that none is taken for a chosen password."""
        text = " ".join([name for name in names if isinstance(name, str)])
        self.names.update(_WORD.findall(text.lower()))
        joined = (word for word in text.split() if not word.isalnum() and "." not in word)
        self.names.update(word.lower() for word in joined if chosen.looks_chosen(word))

    def add_state(self, state: State) -> None:
        """Note an entity's id and name."""
        self.add_names(state.entity_id, state.attributes.get("friendly_name"))

    def add_entity(self, entry: er.RegistryEntry) -> None:
        """Note an entity's unique id. The user chose one that no config entry made."""
        if entry.disabled_by or entry.name:
            self.add_names(entry.entity_id, entry.name, entry.original_name)
        if len(unique_id := str(entry.unique_id)) >= 12:
            self._foreign.update(generated.HEX_ID.findall(unique_id))
            if entry.config_entry_id is None:
                self._foreign.update(generated.pieces(unique_id))

    async def async_add_devices(self, device_ids: Iterable[str]) -> None:
        """Note the identifiers, names and models of devices."""
        async for device_id in paced(device_ids):
            if device := self._devices.async_get(device_id):
                self._foreign.update(generated.HEX_ID.findall(str(device.identifiers)))
                self.add_names(*(getattr(device, name, None) for name in _OF_A_DEVICE))


class Vocabulary:
    """The words that the home uses openly. Masking one would spoil answers, and give it away."""

    def __init__(self, hass: HomeAssistant, in_files: frozenset[str]) -> None:
        areas = (area.id for area in ar.async_get(hass).async_list_areas())
        names = [*hass.states.async_entity_ids(), *hass.config.components, *areas]
        self._names = f"_{'_'.join(names).replace('.', '_')}_"
        self._in_files = in_files

    def has(self, value: str) -> bool:
        """Tell whether a value is such a word. A code stays one, even in an entity's id."""
        name = _NOT_IN_A_NAME.sub("_", value.lower())
        return not value.isdigit() and (
            name in _COMMONPLACE or name in self._in_files or f"_{name}_" in self._names
        )
