"""What would happen, and whether a draft is right."""

from ...home.lived_in import week
from ...home.lived_in.devices import DRYER
from .peer_calls import Core, HaMcp, at
from .question import Call, Question, Way, call, way

_BACK_DOOR = "binary_sensor.back_door"
_PATH_LIGHT = f"""\
triggers: [{{trigger: state, entity_id: {_BACK_DOOR}, to: "on"}}]
actions: [{{action: light.turn_on, target: {{entity_id: light.garden_path}}}}]
"""
_DRYER_AT_TEN = f"triggers: [{{trigger: numeric_state, entity_id: {DRYER}, below: 10}}]"
_WRONG_FIELD = "{action: light.turn_on, target: {entity_id: light.hall}, data: {brightnes: 60}}"
_DIFFERENCE = (
    "{{ (states('sensor.kitchen_temperature') | float"
    " - states('sensor.bedroom_temperature') | float) | round(1) }}"
)


def _set(name: str, state: str, **more: str) -> Call:
    return call("simulate", steps=f'- set: {{{name}: "{state}"}}', **more)


def _read(automation: str, fact: str) -> list[Way]:
    return [way(peer.config(automation), fact) for peer in (Core, HaMcp)]


def what_ifs() -> list[Question]:
    """The outcomes follow from the homes' YAML."""
    return [
        Question(
            "What happens if the kitchen's leak sensor gets wet?",
            way(_set("kitchen leak sensor", "wet"), "switch.dishwasher", "Water under"),
            *_read("leak_alert", "switch.dishwasher"),
        ),
        Question(
            "What happens when I set the house to Night?",
            way(_set("house mode", "Night"), "cover.bedroom_blind", "lock.front_door"),
            # ha-mcp reads only the automations that are in the editor's file.
            way(
                Core.config("bedtime"),
                call("script__get_config", entity_id="script.good_night"),
                "cover.bedroom_blind",
            ),
        ),
        Question(
            "Will the porch light work again once the guests have left?",
            way(
                _set("porch motion", "on", given='guest mode: "off"'),
                "light.porch",
            ),
            *_read("porch_light_on_motion", "light.porch"),
        ),
        Question(
            "Would the heating come on if it got cold while we are away?",
            way(
                _set("living room temperature", "17", given="house mode: Away"),
                "stopped",
                "Away",
            ),
            way(Core.config("heat_when_cold"), "Away"),
        ),
        Question(
            "Would a threshold of 10 W have caught the end of each drying?",
            way(call("backtest_automation", yaml=_DRYER_AT_TEN), f"{len(week.DRYER_RUNS)} times"),
            way(Core.statistics([DRYER], at(7), at(0)), "min"),
            way(HaMcp.history([DRYER]), str(week.DRYER_WATTS)),
        ),
        Question(
            "What must I edit if I rename the porch light?",
            way(
                call("find_references", item="porch light", replace_with="light.front_step"),
                "2 files",
                "automations.yaml",
                "wall_panel.yaml",
            ),
            None,
            way(call("ha_search", query="light.porch"), "porch_light_on_motion"),
        ),
    ]


def drafts() -> list[Question]:
    """Each draft's fault, or its lack of one, is put there on purpose."""
    misspelt = _PATH_LIGHT.replace("garden_path", "garden_pth")
    openings = len([*week.BACK_DOOR, week.AT_NIGHT])
    return [
        Question(
            "Is this automation for the garden path right?",
            way(call("validate_config", yaml=misspelt), "light.garden_pth", "light.garden_path"),
            way(Core.states("light.garden_pth"), "unknown"),
            way(HaMcp.template("{{ states('light.garden_pth') }}"), "unknown"),
        ),
        Question(
            "Why is this action for the hall light refused?",
            way(call("validate_config", yaml=_WRONG_FIELD), "brightnes", "brightness"),
            way(call("homeassistant__search_actions", query="light.turn_on"), "brightness_pct"),
            way(
                call("ha_list_services", domain="light", query="turn_on", detail_level="full"),
                "brightness_pct",
            ),
        ),
        Question(
            "How often would it have run last week, with the spelling put right?",
            way(call("backtest_automation", yaml=_PATH_LIGHT), f"{openings} times"),
            None,
            way(HaMcp.history([_BACK_DOOR]), "on"),
        ),
        Question(
            "Try it: does the light come on when the back door opens?",
            way(_set("back door", "open", yaml=_PATH_LIGHT), "light.garden_path"),
        ),
        Question(
            "Does my template for the difference between two rooms work?",
            way(call("render_template", templates=[_DIFFERENCE]), "3.2"),
            *(way(peer.template(_DIFFERENCE), "3.2") for peer in (Core, HaMcp)),
        ),
    ]
