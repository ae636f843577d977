"""Does on the first start what a user does in the UI: rooms, devices, helpers, dashboards."""

from ..accounts import Account
from ..api import Api, Json
from . import core
from .filler import Plan
from .model import Hub, Recipe, Shape

# Made up, and planted so that tests can look for them in answers.
HUB_SETTINGS = {
    Hub.ZIGBEE: {"host": "192.168.1.20", "password": "zb-Vq7x2LmP9sKd"},
    Hub.WIFI: {"host": "192.168.1.21", "password": "wf-H4nT8cRw3YbZ"},
    Hub.GARDEN: {"host": "cloud.garden.example", "password": "gd-5Jp6XeA1uNqM"},
}
_METERED_DEVICES = ("dishwasher", "washing_machine", "garage_freezer")


async def furnish(api: Api, recipe: Recipe, plan: Plan, resident: Account) -> None:
    """Fill an onboarded Home Assistant."""
    await _add_rooms(api, plan)
    for hub, settings in HUB_SETTINGS.items():
        await api.add_integration(hub, settings)
    await _add_people(api, resident)
    await _add_helpers(api)
    await _add_dashboards(api, plan, giant=recipe.shape is Shape.AWKWARD)
    await _set_up_energy(api)
    category = await api.ws("config/category_registry/create", scope="automation", name="Lighting")
    edits = core.ENTITY_EDITS | {
        "automation.porch_light_on_motion": {"categories": {"automation": category["category_id"]}}
    }
    await api.ws_each(
        "config/entity_registry/update", ({"entity_id": key, **edit} for key, edit in edits.items())
    )
    await api.action("input_boolean.turn_on", entity_id="input_boolean.guest_mode")
    await api.action("automation.turn_off", entity_id="automation.holiday_lights")
    for item in ("Oat milk", "CR2032 battery"):
        await api.action("todo.add_item", entity_id="todo.shopping", item=item)


async def _add_rooms(api: Api, plan: Plan) -> None:
    floors = ({"name": name, "level": level} for name, level in plan.floors.items())
    await api.ws_each("config/floor_registry/create", floors)
    await api.ws_each("config/label_registry/create", ({"name": name} for name in core.LABELS))
    made = {area["area_id"] for area in await api.ws("config/area_registry/list")}
    await api.ws_each(
        "config/area_registry/create", ({"name": r.name} for r in plan.rooms if r.id not in made)
    )
    await api.ws_each(
        "config/area_registry/update",
        ({"area_id": r.id, "floor_id": r.floor, "aliases": r.aliases} for r in plan.rooms),
    )


async def _add_people(api: Api, resident: Account) -> None:
    phone = {
        "device_id": "alex-phone",
        "device_name": "Alex Phone",
        "app_id": "io.homeassistant.companion.android",
        "app_name": "Home Assistant",
        "app_version": "2026.9.1",
        "manufacturer": "Google",
        "model": "Pixel 9",
        "os_name": "Android",
        "os_version": "36",
        "supports_encryption": False,
        "app_data": {"push_websocket_channel": True},
    }
    webhook = (await api.rest("POST", "/api/mobile_app/registrations", phone))["webhook_id"]
    at_home = {
        "type": "update_location",
        "data": {"gps": [52.373104, 4.892215], "gps_accuracy": 12},
    }
    await api.rest("POST", f"/api/webhook/{webhook}", at_home)
    await api.ws("person/create", name=resident.username.title(), user_id=resident.user_id)
    await api.ws("tag/create", tag_id="front-door-tag", name="Front door tag")


async def _add_helpers(api: Api) -> None:
    await api.ws("input_boolean/create", name="Vacation mode")
    await api.add_integration("local_calendar", {"calendar_name": "Family"})
    await api.add_integration("local_todo", {"todo_list_name": "Shopping"})
    difference = (
        "{{ (states('sensor.living_room_temperature') | float(0)"
        " - states('sensor.bedroom_temperature') | float(0)) | round(1) }}"
    )
    await api.add_integration(
        "template",
        {"next_step_id": "sensor"},
        {"name": "Upstairs difference", "state": difference, "unit_of_measurement": "°C"},
    )
    lights = ["light.kitchen_ceiling", "light.kitchen_counter"]
    await api.add_integration(
        "group",
        {"next_step_id": "light"},
        {"name": "Kitchen lights", "entities": lights, "hide_members": False},
    )


def _view(title: str, entity_ids: list[str]) -> Json:
    cards = [{"type": "tile", "entity": entity_id} for entity_id in entity_ids]
    return {"title": title, "type": "sections", "sections": [{"type": "grid", "cards": cards}]}


async def _add_dashboards(api: Api, plan: Plan, *, giant: bool) -> None:
    main = [
        "light.porch",
        "light.kitchen_ceiling",
        "input_boolean.guest_mode",
        "climate.thermostat",
    ]
    views = [_view("Home", [*main, "sensor.old_outdoor_temperature"])]
    for room, devices in plan.extra.items():
        shown = devices if giant else devices[:4]
        views.append(_view(room.name, [device.entities[0].entity_id for device in shown]))
    await api.ws("lovelace/dashboards/create", url_path="dashboard-home", title="Home")
    await api.ws("lovelace/config/save", url_path="dashboard-home", config={"views": views})
    await api.ws("lovelace/resources/create", res_type="module", url="/local/demo-card.js")


async def _set_up_energy(api: Api) -> None:
    grid = {
        "type": "grid",
        "stat_energy_from": "sensor.grid_import",
        "stat_energy_to": "sensor.grid_export",
        "number_energy_price": 0.3,
        "cost_adjustment_day": 0,
    }
    await api.ws(
        "energy/save_prefs",
        energy_sources=[grid, {"type": "solar", "stat_energy_from": "sensor.solar_production"}],
        device_consumption=[{"stat_consumption": f"sensor.{d}_energy"} for d in _METERED_DEVICES],
    )
