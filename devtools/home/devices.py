"""Kinds of device, each with the entities that such a device really brings."""

from typing import Any

from .model import Device, Entity, Hub, Room

COORDINATOR = "zigbee_coordinator"


def sensor(key: str, name: str, value: float, unit: str, kind: str, **fields: Any) -> Entity:
    """A numeric sensor of device class `kind`."""
    state_class = "total_increasing" if kind == "energy" else "measurement"
    measure = {"native_value": value, "native_unit_of_measurement": unit, "device_class": kind}
    return Entity(f"sensor.{key}", name, {**measure, "state_class": state_class, **fields})


def zigbee(key: str, name: str, room: Room, model: str, *entities: Entity) -> Device:
    """A device behind the coordinator. Its signal sensor is disabled, as is usual."""
    signal = sensor(
        f"{key}_signal",
        "Signal",
        -71,
        "dBm",
        "signal_strength",
        entity_category="diagnostic",
        entity_registry_enabled_default=False,
    )
    info = {"manufacturer": "Lumora", "model": model, "sw_version": "2.4.1"}
    return Device(key, name, room, Hub.ZIGBEE, [*entities, signal], info, via=COORDINATOR)


def wifi(key: str, name: str, room: Room | None, model: str, *entities: Entity) -> Device:
    """A device on the local network. Its version has four parts, like an IP address."""
    info = {"manufacturer": "Voltaic", "model": model, "sw_version": "1.14.0.3"}
    return Device(key, name, room, Hub.WIFI, list(entities), info)


def _battery(key: str, level: int) -> Entity:
    return sensor(f"{key}_battery", "Battery", level, "%", "battery", entity_category="diagnostic")


def bulb(key: str, name: str, room: Room, *, on: bool = False) -> Device:
    """A dimmable light."""
    light = Entity(f"light.{key}", None, {"is_on": on, "brightness": 181})
    return zigbee(key, name, room, "Bulb E27", light)


def detector(key: str, name: str, room: Room, kind: str, battery: int = 87) -> Device:
    """A motion, door, window or leak sensor."""
    state = Entity(f"binary_sensor.{key}", None, {"is_on": False, "device_class": kind})
    return zigbee(key, name, room, f"{kind.title()} Sensor", state, _battery(key, battery))


def thermometer(key: str, name: str, room: Room, degrees: float, humidity: int = 48) -> Device:
    """A temperature and humidity sensor."""
    return zigbee(
        f"{key}_climate",
        name,
        room,
        "Climate Sensor",
        sensor(f"{key}_temperature", "Temperature", degrees, "°C", "temperature"),
        sensor(f"{key}_humidity", "Humidity", humidity, "%", "humidity"),
        _battery(f"{key}_climate", 74),
    )


def plug(key: str, name: str, room: Room, watts: float, total: float) -> Device:
    """A metering plug."""
    return wifi(
        key,
        name,
        room,
        "Plug S",
        Entity(f"switch.{key}", None, {"is_on": True, "device_class": "outlet"}),
        sensor(f"{key}_power", "Power", watts, "W", "power"),
        sensor(f"{key}_energy", "Energy", total, "kWh", "energy"),
        sensor(
            f"{key}_signal", "Signal", -58, "dBm", "signal_strength", entity_category="diagnostic"
        ),
    )


def blind(key: str, name: str, room: Room) -> Device:
    """A roller blind."""
    cover = Entity(f"cover.{key}", None, {"is_closed": False, "device_class": "blind"})
    return zigbee(key, name, room, "Roller Blind", cover)
