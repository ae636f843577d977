"""The Energy dashboard's settings, and Home Assistant's own validation of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from ...ha.energy import async_energy_settings, async_energy_validation, cost_sensor
from ...privacy.view import Home
from ..entities import entity_info
from ..entity_view import entity_view
from .statistics import may_see_statistic


class Role(StrEnum):
    """What a meter measures."""

    GRID_IMPORT = "grid import"
    GRID_EXPORT = "grid export"
    SOLAR = "solar"
    BATTERY_OUT = "battery discharge"
    BATTERY_IN = "battery charge"
    HOME = "home meter"
    GAS = "gas"
    WATER = "water"
    DEVICE = "device"
    GAS_DEVICE = "gas device"
    WATER_DEVICE = "water device"


# For each type of source, the keys that can name a meter.
_SOURCE_METERS: dict[str, dict[str, Role]] = {
    "grid": {"stat_energy_from": Role.GRID_IMPORT, "stat_energy_to": Role.GRID_EXPORT},
    "solar": {"stat_energy_from": Role.SOLAR},
    "battery": {
        "stat_energy_from": Role.BATTERY_OUT,
        "stat_energy_to_home": Role.BATTERY_OUT,
        "stat_energy_to_grid": Role.BATTERY_OUT,
        "stat_energy_to": Role.BATTERY_IN,
        "stat_energy_from_grid": Role.BATTERY_IN,
        "stat_energy_from_solar": Role.BATTERY_IN,
    },
    "home": {"stat_energy_to": Role.HOME},
    "gas": {"stat_energy_from": Role.GAS},
    "water": {"stat_energy_from": Role.WATER},
}
_DEVICE_LISTS = {
    "device_consumption": Role.DEVICE,
    "device_consumption_gas": Role.GAS_DEVICE,
    "device_consumption_water": Role.WATER_DEVICE,
}


DEVICES = (Role.DEVICE, Role.GAS_DEVICE, Role.WATER_DEVICE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Meter:
    """One meter of the dashboard."""

    role: Role
    statistic_id: str
    name: str | None
    money_id: str | None
    """The statistic of what it cost, or for an export of what it earned."""
    price: str | None
    """The fixed price, or the price entity with its present value."""
    rate: str | None
    """The present power or flow, if a sensor for it is set."""
    part_of: str | None
    """The device whose meter already includes this one."""


@dataclass(frozen=True, slots=True)
class EnergySetup:
    """The meters that the caller may see. None at all: the dashboard is not set up."""

    meters: list[Meter]
    complete: bool
    """False when a source's meter is out of the caller's sight, so that totals would mislead."""
    currency: str


@dataclass(frozen=True, slots=True)
class EnergyFault:
    """A finding of Home Assistant's validation, such as `entity_unexpected_unit_energy`."""

    kind: str
    statistic_id: str
    value: str | None


async def async_energy_setup(home: Home) -> EnergySetup:
    """Read the dashboard's settings."""
    home.require("energy")
    meters = list(_meters(home, await async_energy_settings(home.hass)))
    visible = [meter for meter in meters if may_see_statistic(home, meter.statistic_id)]
    complete = all(meter in visible for meter in meters if meter.role not in DEVICES)
    return EnergySetup(visible, complete, home.hass.config.currency)


def _meters(home: Home, settings: Mapping[str, Any]) -> Iterator[Meter]:
    for source in settings.get("energy_sources", ()):
        keys = [key for key in _SOURCE_METERS.get(source["type"], ()) if source.get(key)]
        for key in keys:
            role = _SOURCE_METERS[source["type"]][key]
            # A source has one rate for both of its directions.
            yield _meter(home, role, source[key], source, with_rate=key == keys[0])
    for key, role in _DEVICE_LISTS.items():
        for device in settings.get(key, ()):
            yield _meter(home, role, device["stat_consumption"], device, with_rate=True)


def _meter(
    home: Home, role: Role, statistic_id: str, settings: Mapping[str, Any], *, with_rate: bool
) -> Meter:
    money_key, suffix = (
        ("stat_compensation", "_export") if role is Role.GRID_EXPORT else ("stat_cost", "")
    )
    # Given a price, Home Assistant makes a cost sensor of its own.
    made = cost_sensor(home.hass, statistic_id)
    money_id = settings.get(money_key) or (made if money_key in settings else None)
    fixed = settings.get(f"number_energy_price{suffix}")
    price = _present(home, settings.get(f"entity_energy_price{suffix}"))
    entity = entity_info(home, statistic_id)
    name = settings.get("name") or (entity.name if entity else None)
    parent = settings.get("included_in_stat")
    return Meter(
        role=role,
        statistic_id=statistic_id,
        name=name,
        money_id=money_id if money_id and may_see_statistic(home, money_id) else None,
        price=price if fixed is None else f"{fixed:g} {home.hass.config.currency} fixed",
        rate=_present(home, settings.get("stat_rate")) if with_rate else None,
        part_of=parent if parent and may_see_statistic(home, parent) else None,
    )


def _present(home: Home, entity_id: str | None) -> str | None:
    view = entity_view(home, entity_id) if entity_id else None
    return f"{view.text_with_unit} ({entity_id})" if view else None


async def async_energy_faults(home: Home) -> list[EnergyFault]:
    """Run the validation that the dashboard's settings page shows."""
    home.require("energy")
    faults = {
        EnergyFault(kind, name, None if value is None or str(value) in kind else str(value))
        for kind, name, value in await async_energy_validation(home.runtime)
        if may_see_statistic(home, name)
    }
    return sorted(faults, key=lambda fault: (fault.statistic_id, fault.kind))
