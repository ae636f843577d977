"""Which values an entity's state and attributes can take."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from homeassistant.components.alarm_control_panel.const import AlarmControlPanelState
from homeassistant.components.climate.const import HVACMode
from homeassistant.components.cover.const import CoverState
from homeassistant.components.lawn_mower.const import LawnMowerActivity
from homeassistant.components.lock.const import LockState
from homeassistant.components.media_player.const import MediaPlayerState
from homeassistant.components.vacuum.const import VacuumActivity
from homeassistant.components.valve.const import ValveState
from homeassistant.const import STATE_HOME, STATE_NOT_HOME
from homeassistant.core import State

from ..privacy.view import Home
from .entity_view import NO_VALUE, entity_view, entity_views

_ON_OFF = "automation binary_sensor calendar fan humidifier input_boolean light remote schedule \
script siren switch update"
_WEATHER = "clear-night cloudy exceptional fog hail lightning lightning-rainy partlycloudy \
pouring rainy snowy snowy-rainy sunny windy windy-variant"
_DEFINED: dict[str, Iterable[str]] = {
    "alarm_control_panel": AlarmControlPanelState,
    "climate": HVACMode,
    "cover": CoverState,
    "lawn_mower": LawnMowerActivity,
    "lock": LockState,
    # Core has dropped `standby`, which custom integrations still report.
    "media_player": (*MediaPlayerState, "standby"),
    "vacuum": VacuumActivity,
    "valve": ValveState,
    # These have enums too, in modules that need packages which not every home has.
    "assist_satellite": ("idle", "listening", "processing", "responding"),
    "camera": ("idle", "recording", "streaming"),
    "sun": ("above_horizon", "below_horizon"),
    "timer": ("idle", "active", "paused"),
    "weather": _WEATHER.split(),
} | dict.fromkeys(_ON_OFF.split(), ("on", "off"))
_FIXED = {domain: tuple(dict.fromkeys(map(str, states))) for domain, states in _DEFINED.items()}
# The attribute in which an entity lists its own states.
_LISTED_IN = {
    "climate": "hvac_modes",
    "input_select": "options",
    "select": "options",
    "sensor": "options",
}


def domain_states(entity_id: str) -> tuple[str, ...]:
    """Return the states that every entity of its domain can take, if they are all alike."""
    domain = entity_id.partition(".")[0]
    return () if domain in _LISTED_IN else _FIXED.get(domain, ())


def possible_states(home: Home, entity_id: str) -> tuple[str, ...] | None:
    """Return every state that an entity can take, or None if that is open-ended or unknown."""
    if (view := entity_view(home, entity_id)) is None:
        return None
    entry = view.registry_entry
    # The registry still has the options while the entity is unavailable.
    attributes = {**((entry and entry.capabilities) or {}), **view.unmasked.attributes}
    if view.domain == "sensor" and attributes.get("device_class") != "enum":
        return None
    listed = attributes.get(_LISTED_IN.get(view.domain, ""))
    values = (
        tuple(map(str, listed)) if isinstance(listed, list | tuple) else _FIXED.get(view.domain)
    )
    # An entity that is outside the list right now follows rules of its own.
    if not values or view.unmasked.state not in (*values, *NO_VALUE):
        return None
    is_shown = all(home.redact.state(entity_id, value) == value for value in values)
    return (*values, *NO_VALUE) if is_shown else None


def places(home: Home) -> tuple[str, ...]:
    """Return the states that Home Assistant gives to someone, by the zone they are in."""
    zones = (each for each in entity_views(home, "zone") if each.entity_id != "zone.home")
    return (STATE_HOME, STATE_NOT_HOME, *dict.fromkeys(zone.name for zone in zones))


class EntityValues:
    """What entities can be and have, as one caller may know it, each looked up once."""

    def __init__(
        self,
        home: Home,
        *,
        past: Mapping[str, Sequence[State]] | None = None,
        options_are_set: bool = False,
    ) -> None:
        """`past` are redacted states. `options_are_set`: something calls `set_options`."""
        self._home, self._past, self._options_are_set = home, past or {}, options_are_set
        self._possible: dict[str, tuple[str, ...] | None] = {}
        self._attributes: dict[str, Mapping[str, Any]] = {}

    def possible(self, entity_ids: Sequence[str]) -> list[str]:
        """Return the states that any of these can take, or none if that is open-ended."""
        states: dict[str, None] = {}
        for entity_id in entity_ids:
            if entity_id not in self._possible:
                self._possible[entity_id] = possible_states(self._home, entity_id)
            if (own := self._possible[entity_id]) is None:
                return []
            states |= dict.fromkeys(own)
        return list(states)

    def may_gain_states(self, entity_id: str) -> bool:
        """Whether it names its states itself, and so may name others later."""
        domain = entity_id.partition(".")[0]
        return self._options_are_set if domain == "input_select" else domain in _LISTED_IN

    def seen(self, entity_id: str) -> list[str]:
        """Return the states that it is known to have had."""
        view = entity_view(self._home, entity_id)
        earlier = (state.state for state in self._past.get(entity_id, ()))
        return list(dict.fromkeys([*([view.state] if view else ()), *earlier]))

    def places(self) -> list[str]:
        """Return where a person or a tracker can be."""
        return list(places(self._home))

    def attributes(self, entity_id: str) -> Mapping[str, Any]:
        """Return its present attributes, and the latest value of those that it once had."""
        if entity_id not in self._attributes:
            view = entity_view(self._home, entity_id)
            earlier = {k: v for s in self._past.get(entity_id, ()) for k, v in s.attributes.items()}
            self._attributes[entity_id] = earlier | (view.attributes() if view else {})
        return self._attributes[entity_id]

    def lacks_attribute(self, entity_id: str, name: str) -> bool:
        """Whether it exists and has no such attribute. This is far quicker than listing them."""
        if (view := entity_view(self._home, entity_id)) is None:
            return False
        states = (view.unmasked, *self._past.get(entity_id, ()))
        return not any(name in state.attributes for state in states)
