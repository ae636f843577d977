"""The attributes that are an entity's point: a thermostat can stay on `heat` all winter."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from homeassistant.const import STATE_UNAVAILABLE

from .history import REMOVED, History

# What somebody sets and what the thing is doing. Readings such as `current_temperature` are left
# out for the reason that the logbook leaves out sensors.
_BY_DOMAIN = {
    "climate": (
        *("temperature", "target_temp_low", "target_temp_high", "humidity"),
        *("hvac_action", "preset_mode", "fan_mode", "swing_mode"),
    ),
    "cover": ("current_position", "current_tilt_position"),
    "fan": ("percentage", "preset_mode", "direction", "oscillating"),
    "humidifier": ("humidity", "mode", "action"),
    "media_player": ("media_title", "app_name", "source", "volume_level", "is_volume_muted"),
    "remote": ("current_activity",),
    "update": ("installed_version",),
    "vacuum": ("fan_speed",),
    "valve": ("current_position",),
    "water_heater": ("temperature", "target_temp_low", "target_temp_high", "away_mode"),
}
DOINGS = frozenset({"hvac_action", "action", "media_title"})
"""Those that change by themselves."""


class AttributeChange(NamedTuple):
    """A new value, at a row of a history of updates. `old` is None if it had none before."""

    row: int
    name: str
    old: Any
    new: Any


def key_attributes(*entity_ids: str) -> list[str]:
    """Return the attributes that are the point of these entities."""
    if len(entity_ids) == 1:
        return list(_BY_DOMAIN.get(entity_ids[0].partition(".")[0], ()))
    domains = dict.fromkeys(entity_id.partition(".")[0] for entity_id in entity_ids)
    return list(dict.fromkeys(name for each in domains for name in _BY_DOMAIN.get(each, ())))


def attribute_changes(history: History, names: Iterable[str]) -> Iterator[AttributeChange]:
    """Yield the changes, oldest first. A value that goes away and comes back has not changed."""
    names = tuple(names)
    last: dict[str, tuple[object, Any]] = {}
    previous = None
    for row, code in enumerate(history.attribute_codes):
        attributes = history.attribute_sets[code]
        if attributes is previous or not attributes.is_stored:
            continue
        if history.text(row) in (STATE_UNAVAILABLE, REMOVED):
            continue
        for name in names:
            if (new := attributes.shown.get(name)) is not None:
                identity, old = last.get(name, (None, None))
                last[name] = attributes.identity(name), new
                if previous is not None and identity != last[name][0]:
                    yield AttributeChange(row, name, old, new)
        previous = attributes
