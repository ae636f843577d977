"""An entity's present state, as one caller may see it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from homeassistant.const import (
    ATTR_RESTORED,
    ATTR_UNIT_OF_MEASUREMENT,
    STATE_UNAVAILABLE,
    STATE_UNKNOWN,
)
from homeassistant.core import State
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util

from ..base.numbers import finite_number
from ..base.times import format_time
from ..privacy.view import Home

NO_VALUE = (STATE_UNAVAILABLE, STATE_UNKNOWN)


@dataclass(frozen=True, slots=True)
class EntityView:
    """A visible entity that has a state. Everything but `unmasked` is safe to show or search."""

    home: Home
    unmasked: State
    """To compare with the home's own values, as two masks look equal. Never to show, nor to
    compare with what the caller sent: a match would confirm a guess."""

    @property
    def entity_id(self) -> str:
        """Its id."""
        return self.unmasked.entity_id

    @property
    def domain(self) -> str:
        """Its domain."""
        return self.unmasked.domain

    @property
    def name(self) -> str:
        """The name that the UI shows."""
        return self.home.redact.text(str(self.unmasked.name))

    @property
    def state(self) -> str:
        """The state as a template reads it, or its mask."""
        return self.home.scope.mask(self.home.redact.state(self.entity_id, self.unmasked.state))

    @property
    def is_masked(self) -> bool:
        """Whether some of the state is withheld."""
        return self.state != self.unmasked.state or self.home.scope.counts_hidden(self.entity_id)

    @property
    def has_value(self) -> bool:
        """Whether it is neither unavailable nor unknown."""
        return self.unmasked.state not in NO_VALUE

    @property
    def is_restored(self) -> bool:
        """Whether no integration provides it, so that the state is the registry's placeholder."""
        return ATTR_RESTORED in self.unmasked.attributes

    @property
    def number(self) -> float | None:
        """The state as a finite number, if it is one."""
        return finite_number(self.state)

    @property
    def unit(self) -> str | None:
        """The unit of its value, if it has both."""
        unit = self.unmasked.attributes.get(ATTR_UNIT_OF_MEASUREMENT)
        return str(unit) if unit and self.has_value else None

    @property
    def text(self) -> str:
        """The state with a time made local and a number rounded, as in the UI."""
        value = self.state
        if value.endswith("+00:00") and (moment := dt_util.parse_datetime(value)):
            return format_time(moment)
        if self.domain == "sensor" and len(value.partition(".")[2]) > 3:
            entry = self.registry_entry
            options: Mapping[str, Any] = entry.options.get("sensor", {}) if entry else {}
            digits = options.get("display_precision", options.get("suggested_display_precision"))
            if digits is not None and (number := self.number) is not None:
                return f"{number:.{digits}f}"
        return value

    @property
    def text_with_unit(self) -> str:
        """`21.4 °C`."""
        return f"{self.text} {self.unit}" if self.unit else self.text

    @property
    def last_changed(self) -> datetime:
        """When it took this state or was last loaded: a restart or a reload counts."""
        return self.home.redact.moment(self.entity_id, self.unmasked.last_changed)

    @property
    def last_updated(self) -> datetime:
        """When its state or an attribute last changed."""
        return self.home.redact.moment(self.entity_id, self.unmasked.last_updated)

    @property
    def last_reported(self) -> datetime:
        """When its integration last wrote it, even with the same value."""
        return self.home.redact.moment(self.entity_id, self.unmasked.last_reported)

    @property
    def registry_entry(self) -> er.RegistryEntry | None:
        """Its entry in the entity registry, if it has a unique id."""
        return er.async_get(self.home.hass).async_get(self.entity_id)

    def attribute(self, name: str) -> Any:
        """Return one attribute in JSON types, or None."""
        if (value := self.unmasked.attributes.get(name)) is None:
            return None
        return self.home.safe_attributes(self.entity_id, {name: value}).get(name)

    def attributes(self) -> dict[str, Any]:
        """Return all attributes in JSON types, for an entity whose attributes are small."""
        return self.home.safe_attributes(self.entity_id, self.unmasked.attributes)

    async def async_attributes(self) -> dict[str, Any]:
        """Do the same for attributes that may be huge."""
        return await self.home.async_safe_attributes(self.entity_id, self.unmasked.attributes)

    def listed_entities(self, attribute: str) -> list[str]:
        """Return the visible entities in an attribute that should list some, whatever it holds."""
        listed = self.unmasked.attributes.get(attribute)
        items = listed if isinstance(listed, list | tuple | set) else ()
        return sorted(item for item in items if isinstance(item, str) and self.home.can_see(item))


def entity_view(home: Home, entity_id: str) -> EntityView | None:
    """Return an entity's view, or None if it is missing, disabled, not loaded or out of sight."""
    state = home.hass.states.get(entity_id)
    if state is None or not home.can_see(state.entity_id):
        return None
    return EntityView(home, home.scope.as_seen(state))


def entity_views(home: Home, domains: str | Iterable[str]) -> list[EntityView]:
    """Return the views of these domains' entities, by id."""
    states = sorted(home.hass.states.async_all(domains), key=lambda state: state.entity_id)
    return [EntityView(home, home.scope.as_seen(s)) for s in states if home.can_see(s.entity_id)]
