"""What there is, and how it is now."""

from .peer_calls import Core, HaMcp
from .question import Question, Way, call, way

_LOW = (
    "{% for s in states.sensor if s.attributes.get('device_class') == 'battery'"
    " and s.state | int(100) < 20 %}{{ s.entity_id }} {{ s.state }} {% endfor %}"
)
_LIT = "{{ area_entities('Kitchen') | select('match', 'light') | select('is_state', 'on') | list }}"
_UPDATES = "{{ states.update | selectattr('state', 'eq', 'on') | map(attribute='name') | list }}"
_MODEL = "{{ device_attr('switch.dishwasher', 'model') }}"


def _rendered(template: str, fact: str) -> list[Way]:
    return [way(peer.template(template), fact) for peer in (Core, HaMcp)]


def questions() -> list[Question]:
    """The facts are those of the hand-made devices."""
    bedroom, guests = "sensor.bedroom_temperature", "input_boolean.guest_mode"
    return [
        Question(
            "How warm is the bedroom?",
            way(call("search_entities", query="bedroom temperature"), "18.2"),
            *(way(peer.states(bedroom), "18.2") for peer in (Core, HaMcp)),
        ),
        Question(
            "Which lights are on in the kitchen?",
            way(
                call("search_entities", domain=["light"], area="Kitchen", state="on"),
                "light.kitchen_ceiling",
            ),
            *_rendered(_LIT, "light.kitchen_ceiling"),
        ),
        Question(
            "Which batteries need changing?",
            way(call("diagnose_system", checks=["low_batteries"]), "Front Door", "7"),
            *_rendered(_LOW, "sensor.front_door_battery"),
        ),
        Question(
            "Are any updates waiting?",
            way(call("list_items", kind="updates"), "Zigbee Coordinator", "7.5.0"),
            *_rendered(_UPDATES, "Zigbee Coordinator"),
        ),
        Question(
            "What model is the dishwasher's plug?",
            way(call("get_device", device="the dishwasher's plug"), "Plug S"),
            *_rendered(_MODEL, "Plug S"),
        ),
        Question(
            "What uses guest mode?",
            way(
                call("find_references", item="guest mode"),
                "porch_light_on_motion",
                "dashboard-home",
            ),
            None,
            way(call("ha_search", query=guests), "porch_light_on_motion"),
        ),
        Question(
            "What is on the shopping list?",
            way(call("get_upcoming", entity_id=["the shopping list"]), "Oat milk", "CR2032"),
            way(call("todo__get_items", todo_list="Shopping"), "Oat milk"),
            way(call("ha_get_todo", entity_id="todo.shopping"), "Oat milk"),
        ),
        Question(
            "When is the dentist?",
            way(call("get_upcoming"), "Dentist", "10:00"),
            way(Core.template("{{ states.calendar.family.attributes }}"), "Dentist"),
            way(call("ha_config_get_calendar_events", entity_id="calendar.family"), "Dentist"),
        ),
    ]
