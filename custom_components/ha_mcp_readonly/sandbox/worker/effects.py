"""The obvious effect of an action on a device, which the copy of the home does not have."""

from collections.abc import Mapping
from typing import Any

import voluptuous as vol
from homeassistant.const import STATE_OFF, STATE_ON
from homeassistant.core import State
from homeassistant.exceptions import ServiceValidationError
from homeassistant.util import dt as dt_util

from ...base.wording import some
from ..scenario import Reading

type _Data = Mapping[str, Any]

_ARMINGS = ("away", "home", "night", "vacation", "custom_bypass")
_STATES = {
    **{f"alarm_control_panel.alarm_arm_{mode}": f"armed_{mode}" for mode in _ARMINGS},
    "alarm_control_panel.alarm_disarm": "disarmed",
    "alarm_control_panel.alarm_trigger": "triggered",
    "lawn_mower.dock": "docked",
    "lawn_mower.pause": "paused",
    "lawn_mower.start_mowing": "mowing",
    "lock.lock": "locked",
    "lock.open": "open",
    "lock.unlock": "unlocked",
    "media_player.media_pause": "paused",
    "media_player.media_play": "playing",
    "media_player.media_stop": "idle",
    "media_player.play_media": "playing",
    "vacuum.pause": "paused",
    "vacuum.return_to_base": "returning",
    "vacuum.start": "cleaning",
    "vacuum.stop": "idle",
}
# The field whose value becomes the state.
_STATE_FIELDS = {
    "climate.set_hvac_mode": "hvac_mode",
    "date.set_value": "date",
    "text.set_value": "value",
    "time.set_value": "time",
    "water_heater.set_operation_mode": "operation_mode",
}
# The field that Home Assistant holds against the entity's own list, and where that list is.
_CHOICES = {
    **{
        f"climate.set_{kind}_mode": (f"{kind}_mode", f"{kind}_modes")
        for kind in ("hvac", "preset", "fan", "swing", "swing_horizontal")
    },
    "fan.set_preset_mode": ("preset_mode", "preset_modes"),
    "fan.turn_on": ("preset_mode", "preset_modes"),
    "water_heater.set_operation_mode": ("operation_mode", "operation_list"),
}
_TARGET_TEMPERATURES = ("temperature", "target_temp_low", "target_temp_high")
# Their state is the time of their last use.
_STAMPED = ("button.press", "notify.send_message", "tts.speak")
_SWITCHED = ("fan", "humidifier", "light", "media_player", "remote", "siren", "switch")
_SETTERS = ("set_", "select_", "volume_set", "volume_mute", "oscillate")
_LIGHT_ATTRIBUTES = ("color_temp_kelvin", "effect", "hs_color", "rgb_color", "xy_color")
_FULL_BRIGHTNESS = 255


def effect_of(action: str, state: State, data: _Data) -> Reading | None:
    """Return what an action makes of an entity, or None if only the device can tell."""
    domain, _, name = action.partition(".")
    if action in _STAMPED:
        return Reading(dt_util.utcnow().isoformat(), {})
    if domain != state.domain:
        return None
    _require_offered(action, state, data)
    if action in _STATES:
        return Reading(_STATES[action], {})
    if action in _STATE_FIELDS:
        return Reading(str(data[_STATE_FIELDS[action]]), {})
    if name in ("turn_on", "turn_off", "toggle") and domain not in ("cover", "valve"):
        is_on = name == "turn_on" or (name == "toggle" and state.state in (STATE_OFF, "unknown"))
        return _switched(state, data, is_on=is_on)
    if special := _BY_DOMAIN.get(domain):
        return special(name, state, data)
    if name.startswith(_SETTERS):
        settings = {key: value for key, value in data.items() if key != "hvac_mode"}
        if "percentage" in data:
            return Reading(STATE_ON if float(data["percentage"]) else STATE_OFF, settings)
        return Reading(data.get("hvac_mode"), settings)
    return None


def _require_offered(action: str, state: State, data: _Data) -> None:
    """Refuse a mode or a temperature that never reaches the device."""
    if action in _CHOICES:
        field, listed_in = _CHOICES[action]
        offered = state.attributes.get(listed_in)
        if offered and field in data and data[field] not in offered:
            raise ServiceValidationError(
                f"{state.entity_id} offers no {field} {data[field]!r} now, only {some(offered, 10)}"
            )
    if action == "climate.set_temperature":
        for field in filter(data.__contains__, _TARGET_TEMPERATURES):
            _within(state, data[field], "min_temp", "max_temp")


def _within(state: State, given: Any, *bounds: str) -> float:
    value: float = vol.Coerce(float)(given)
    lowest, highest = (state.attributes.get(each, value) for each in bounds)
    if not lowest <= value <= highest:
        raise ServiceValidationError(f"{state.entity_id} takes {lowest} to {highest}, not {value}")
    return value


def _switched(state: State, data: _Data, *, is_on: bool) -> Reading | None:
    if state.domain == "light":
        return _light(state, data, is_on=is_on)
    if state.domain not in _SWITCHED:
        # Which mode a thermostat comes back in is its own affair.
        is_plain = not is_on and state.domain in ("climate", "water_heater")
        return Reading(STATE_OFF, {}) if is_plain else None
    if is_on and state.domain == "media_player" and state.state != STATE_OFF:
        return Reading(None, {})
    kept = {key: data[key] for key in ("percentage", "preset_mode") if key in data}
    return Reading(STATE_ON if is_on else STATE_OFF, kept)


def _light(state: State, data: _Data, *, is_on: bool) -> Reading:
    level = state.attributes.get("brightness")
    for key, scale in (("brightness", 1), ("brightness_pct", _FULL_BRIGHTNESS / 100)):
        if key in data:
            level = round(float(data[key]) * scale)
        elif (step := data.get(key.replace("brightness", "brightness_step"))) is not None:
            level = max(0, min(round((level or 0) + float(step) * scale), _FULL_BRIGHTNESS))
    if not is_on or level == 0:
        dark = (key for key in ("brightness", *_LIGHT_ATTRIBUTES) if key in state.attributes)
        return Reading(STATE_OFF, dict.fromkeys(dark))
    looks = {key: data[key] for key in _LIGHT_ATTRIBUTES if key in data}
    return Reading(STATE_ON, looks if level is None else looks | {"brightness": level})


def _opening(name: str, state: State, data: _Data) -> Reading | None:
    if "tilt_position" in data:
        return Reading(None, {"current_tilt_position": int(data["tilt_position"])})
    if "tilt" in name or name.startswith("stop"):
        return None
    opens = name.startswith("open") or (name == "toggle" and state.state in ("closed", "closing"))
    position = int(data.get("position", 100 * opens))
    has_position = "position" in data or "current_position" in state.attributes
    attributes = {"current_position": position} if has_position else {}
    if "is_closed" in state.attributes:
        attributes["is_closed"] = not position
    return Reading("open" if position else "closed", attributes)


def _number(_: str, state: State, data: _Data) -> Reading:
    return Reading(str(_within(state, data["value"], "min", "max")), {})


def _select(name: str, state: State, data: _Data) -> Reading | None:
    options = list(state.attributes.get("options", ()))
    if name == "select_option":
        if str(data["option"]) not in options:
            raise ServiceValidationError(f"{state.entity_id} has no option {data['option']!r}")
        return Reading(str(data["option"]), {})
    if state.state not in options:
        return None
    here, last = options.index(state.state), len(options) - 1
    index = {"select_first": 0, "select_last": last, "select_next": here + 1}.get(name, here - 1)
    index = index % len(options) if data.get("cycle", True) else max(0, min(index, last))
    return Reading(options[index], {})


_BY_DOMAIN = {"cover": _opening, "valve": _opening, "number": _number, "select": _select}
