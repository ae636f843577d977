"""Entities that hold a state and obey the usual actions."""

import io
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Any

from homeassistant.components.binary_sensor import BinarySensorEntity
from homeassistant.components.camera import Camera
from homeassistant.components.climate import ClimateEntity
from homeassistant.components.climate.const import ClimateEntityFeature, HVACMode
from homeassistant.components.cover import CoverEntity, CoverEntityFeature
from homeassistant.components.light import LightEntity
from homeassistant.components.light.const import ColorMode
from homeassistant.components.lock import LockEntity
from homeassistant.components.media_player import MediaPlayerEntity
from homeassistant.components.sensor import SensorEntity
from homeassistant.components.switch import SwitchEntity
from homeassistant.components.update import UpdateEntity
from homeassistant.components.weather import Forecast, WeatherEntity
from homeassistant.components.weather.const import WeatherEntityFeature
from homeassistant.const import EntityCategory, UnitOfTemperature
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.entity_platform import AddEntitiesCallback
from homeassistant.util import dt as dt_util
from PIL import Image

from . import DemoEntry


def _report(entity: Entity, **fields: Any) -> None:
    _assign(entity, fields)
    entity.async_write_ha_state()


def _assign(entity: Entity, fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        setattr(
            entity, f"_attr_{name}", EntityCategory(value) if name == "entity_category" else value
        )


class _Switch(SwitchEntity):
    async def async_turn_on(self, **kwargs: Any) -> None:
        _report(self, is_on=True)

    async def async_turn_off(self, **kwargs: Any) -> None:
        _report(self, is_on=False)


class _Light(LightEntity):
    _attr_color_mode = ColorMode.BRIGHTNESS
    _attr_supported_color_modes = {ColorMode.BRIGHTNESS}  # noqa: RUF012

    async def async_turn_on(self, **kwargs: Any) -> None:
        _report(self, is_on=True, brightness=kwargs.get("brightness", self.brightness))

    async def async_turn_off(self, **kwargs: Any) -> None:
        _report(self, is_on=False)


class _Cover(CoverEntity):
    _attr_supported_features = CoverEntityFeature.OPEN | CoverEntityFeature.CLOSE

    async def async_open_cover(self, **kwargs: Any) -> None:
        _report(self, is_closed=False)

    async def async_close_cover(self, **kwargs: Any) -> None:
        _report(self, is_closed=True)


class _Lock(LockEntity):
    async def async_lock(self, **kwargs: Any) -> None:
        _report(self, is_locked=True)

    async def async_unlock(self, **kwargs: Any) -> None:
        _report(self, is_locked=False)


class _Thermostat(ClimateEntity):
    _attr_hvac_modes = [HVACMode.OFF, HVACMode.HEAT]  # noqa: RUF012
    _attr_supported_features = ClimateEntityFeature.TARGET_TEMPERATURE

    def __init__(self) -> None:
        # Releases after 2026.10 put `native_` before these names.
        self._prefix = "native_" if hasattr(ClimateEntity, "native_temperature_unit") else ""
        start = {"temperature_unit": "°C", "current_temperature": 20.5, "target_temperature": 21}
        _assign(self, {self._prefix + name: value for name, value in start.items()})

    async def async_set_temperature(self, **kwargs: Any) -> None:
        _report(self, **{f"{self._prefix}target_temperature": kwargs["temperature"]})

    async def async_set_hvac_mode(self, hvac_mode: HVACMode) -> None:
        _report(self, hvac_mode=hvac_mode)


class _Camera(Camera):
    def camera_image(self, width: int | None = None, height: int | None = None) -> bytes:
        picture = io.BytesIO()
        Image.linear_gradient("L").resize((1280, 720)).convert("RGB").save(picture, "JPEG")
        return picture.getvalue()


class _Weather(WeatherEntity):
    _attr_native_temperature_unit = UnitOfTemperature.CELSIUS
    _attr_supported_features = WeatherEntityFeature.FORECAST_DAILY

    async def async_forecast_daily(self) -> list[Forecast]:
        noon = dt_util.start_of_local_day() + timedelta(hours=12)
        return [
            Forecast(
                datetime=(noon + timedelta(days=day)).isoformat(),
                condition=condition,
                native_temperature=7 + day,
                native_templow=1 + day,
            )
            for day, condition in enumerate(("cloudy", "rainy", "sunny", "partlycloudy", "fog"))
        ]


_CLASSES: dict[str, Callable[[], Entity]] = {
    "binary_sensor": BinarySensorEntity,
    "camera": _Camera,
    "climate": _Thermostat,
    "cover": _Cover,
    "light": _Light,
    "lock": _Lock,
    "media_player": MediaPlayerEntity,
    "sensor": SensorEntity,
    "switch": _Switch,
    "update": UpdateEntity,
    "weather": _Weather,
}


def _entity(platform: str, device: dict[str, Any], spec: dict[str, Any]) -> Entity:
    entity = _CLASSES[platform]()
    entity.entity_id = spec["entity_id"]
    entity.device_entry = device["entry"]
    common = {"has_entity_name": True, "should_poll": False, "unique_id": spec["entity_id"]}
    _assign(entity, {**common, "name": spec["name"], **spec["fields"]})
    return entity


def platform_setup(
    platform: str,
) -> Callable[[HomeAssistant, DemoEntry, AddEntitiesCallback], Awaitable[None]]:
    """Make the `async_setup_entry` of a platform module."""

    async def set_up(hass: HomeAssistant, entry: DemoEntry, add: AddEntitiesCallback) -> None:
        add(
            _entity(platform, device, spec)
            for device in entry.runtime_data["devices"]
            for spec in device["entities"]
            if spec["entity_id"].startswith(f"{platform}.")
        )

    return set_up
