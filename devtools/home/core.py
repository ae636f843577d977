"""The hand-made part of every home. Tests rely on its ids, and `config/` holds its YAML."""

from dataclasses import replace

from .devices import COORDINATOR, blind, bulb, detector, plug, sensor, thermometer, wifi, zigbee
from .model import Device, Entity, Hub, Room

FLOORS = {"Ground": 0, "Upstairs": 1}
LABELS = ("Security", "Night lights", "Energy")

LIVING_ROOM = Room("living_room", "Living Room", "ground", ("Lounge",))
KITCHEN = Room("kitchen", "Kitchen", "ground")
HALL = Room("hall", "Hall", "ground", ("Entrance",))
GARAGE = Room("garage", "Garage", "ground")
BEDROOM = Room("bedroom", "Bedroom", "upstairs")
OFFICE = Room("office", "Office", "upstairs", ("Study", "Büro"))
PORCH = Room("porch", "Porch", None)
GARDEN = Room("garden", "Garden", None)
ROOMS = [LIVING_ROOM, KITCHEN, HALL, GARAGE, BEDROOM, OFFICE, PORCH, GARDEN]

# Changes that the user made in the entity registry.
ENTITY_EDITS: dict[str, dict[str, object]] = {
    "light.living_room_lamp": {"aliases": ["Reading light"]},
    "light.porch": {"labels": ["night_lights"]},
    "light.hall": {"labels": ["night_lights"]},
    "lock.front_door": {"labels": ["security"]},
    "binary_sensor.front_door": {"labels": ["security"]},
    "sensor.grid_import": {"labels": ["energy"]},
    "switch.power_strip_printer": {"hidden_by": "user"},
}


def _unavailable(device: Device) -> Device:
    entities = [replace(e, fields={**e.fields, "available": False}) for e in device.entities]
    return replace(device, entities=entities)


def _outlet(name: str) -> Device:
    key = f"power_strip_{name.lower()}"
    switch = Entity(f"switch.{key}", None, {"is_on": True})
    return Device(key, name, None, Hub.WIFI, [switch], parent="power_strip")


_FIRMWARE = {"installed_version": "7.4.4", "latest_version": "7.5.0", "device_class": "firmware"}
_PLAYING = {"state": "playing", "media_title": "Evening News", "volume_level": 0.3}
_OUTSIDE = {"condition": "cloudy", "native_temperature": 6.5, "humidity": 81}

DEVICES = [
    Device(
        COORDINATOR,
        "Zigbee Coordinator",
        HALL,
        Hub.ZIGBEE,
        [Entity("update.zigbee_coordinator_firmware", "Firmware", _FIRMWARE)],
        {"manufacturer": "Lumora", "model": "Stick 3", "configuration_url": "http://192.168.1.20"},
        mac="02:00:5e:10:00:20",
    ),
    bulb("kitchen_ceiling", "Kitchen Ceiling", KITCHEN, on=True),
    bulb("kitchen_counter", "Kitchen Counter", KITCHEN),
    bulb("living_room_ceiling", "Living Room Ceiling", LIVING_ROOM),
    bulb("living_room_lamp", "Living Room Lamp", LIVING_ROOM, on=True),
    bulb("hall", "Hall Light", HALL),
    bulb("porch", "Porch Light", PORCH),
    bulb("bedroom", "Bedroom Light", BEDROOM),
    bulb("office_desk", "Office Desk", OFFICE),
    detector("porch_motion", "Porch Motion", PORCH, "motion"),
    detector("hall_motion", "Hall Motion", HALL, "motion"),
    detector("office_motion", "Office Motion", OFFICE, "motion"),
    detector("front_door", "Front Door", HALL, "door", battery=7),
    detector("kitchen_leak", "Kitchen Leak", KITCHEN, "moisture"),
    thermometer("kitchen", "Kitchen", KITCHEN, 21.4),
    thermometer("living_room", "Living Room", LIVING_ROOM, 20.5),
    thermometer("bedroom", "Bedroom", BEDROOM, 18.2, 55),
    blind("bedroom_blind", "Bedroom Blind", BEDROOM),
    zigbee(
        "front_door_lock",
        "Front Door Lock",
        HALL,
        "Deadbolt",
        Entity("lock.front_door", None, {"is_locked": True}),
    ),
    plug("dishwasher", "Dishwasher", KITCHEN, 1.2, 412.0),
    plug("washing_machine", "Washing Machine", GARAGE, 0.4, 268.0),
    _unavailable(plug("garage_freezer", "Garage Freezer", GARAGE, 85, 730.0)),
    wifi(
        "power_strip",
        "Power Strip",
        OFFICE,
        "Strip 2",
        sensor("power_strip_power", "Power", 46, "W", "power"),
    ),
    _outlet("Monitor"),
    _outlet("Printer"),
    wifi(
        "energy_meter",
        "Energy Meter",
        HALL,
        "Meter P1",
        sensor("grid_import", "Grid import", 8200.0, "kWh", "energy"),
        sensor("grid_export", "Grid export", 1900.0, "kWh", "energy"),
        sensor("solar_production", "Solar production", 5100.0, "kWh", "energy"),
        sensor("grid_power", "Grid power", 430, "W", "power"),
    ),
    wifi(
        "thermostat",
        "Thermostat",
        LIVING_ROOM,
        "Heat 1",
        Entity("climate.thermostat", None, {"hvac_mode": "heat"}),
    ),
    wifi(
        "tv",
        "Living Room TV",
        LIVING_ROOM,
        "Screen 55",
        Entity("media_player.living_room_tv", None, _PLAYING),
    ),
    wifi("porch_camera", "Porch Camera", PORCH, "Cam 2", Entity("camera.porch", None, {})),
    wifi("weather", "Home Weather", GARDEN, "Station", Entity("weather.home", None, _OUTSIDE)),
    Device(
        "sprinkler",
        "Garden Sprinkler",
        GARDEN,
        Hub.GARDEN,
        [Entity("switch.garden_sprinkler", None, {"is_on": False})],
        {"manufacturer": "Verdant", "model": "Valve"},
    ),
]
