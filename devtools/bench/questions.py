"""What is asked, of whom, and the targets."""

from dataclasses import dataclass, field
from enum import StrEnum

from ..api import Json
from ..home.busy import EVERY_SECOND, PEAK_WATTS

SNAPSHOT = "generate_context"
CAMERA = "get_camera_snapshot"


class Peer(StrEnum):
    """The other servers."""

    CORE = "core"
    HA_MCP = "ha-mcp"


@dataclass(frozen=True)
class PeerCall:
    """The peer's quickest way to an answer. `api` picks one of core's endpoints."""

    tool: str
    arguments: Json = field(default_factory=dict)
    api: str = "homeassistant"


@dataclass(frozen=True)
class Question:
    """One row of the table. Every answer, a peer's too, must hold the text `expect`."""

    title: str
    tool: str
    arguments: Json
    expect: str
    floors: tuple[int, int] | None = None
    """The most that a warm call may take, up to 2,000 entities and above."""
    characters: int = 12_000
    ms: int | None = None
    """The most that a warm call may take at 2,000 entities, where the target is not in floors."""
    kilobytes: int | None = None
    """The most that a snapshot may hold at 2,000 entities."""
    characters_a_line: int | None = None
    starts_worker: bool = False
    busy_only: bool = False
    is_long: bool = False
    """It asks for much more than its tool's default window, for which there is no target."""
    core: PeerCall | None = None
    ha_mcp: PeerCall | None = None

    @property
    def loads_more(self) -> bool:
        """Whether it loads what is no index of ours: the image library, or Assist's sentences."""
        return self.tool in (CAMERA, "diagnose_voice") or "chart" in self.arguments

    @property
    def peer_calls(self) -> dict[Peer, PeerCall]:
        """The peers that can answer."""
        calls = {Peer.CORE: self.core, Peer.HA_MCP: self.ha_mcp}
        return {peer: call for peer, call in calls.items() if call}


_SENSOR = "sensor.kitchen_temperature"
_FAST = EVERY_SECOND[0]
_CLIMATE = [
    f"sensor.{room}{copy}_{kind}"
    for room in ("bathroom", "laundry", "nursery", "library", "gym")
    for copy in ("", "_2")
    for kind in ("temperature", "humidity")
]
_SHED = """\
triggers: [{{{}}}]
actions: [{{action: switch.turn_off, target: {{entity_id: switch.dishwasher}}}}]
"""
_OVERLOAD = _SHED.format(f"trigger: numeric_state, entity_id: {_FAST}, above: 9000")
_ANY_OVERLOAD = _SHED.format(f"trigger: numeric_state, entity_id: {[*EVERY_SECOND]}, above: 9000")
_OVERLOAD_TEMPLATE = _SHED.format(
    f"trigger: template, value_template: \"{{{{ states('{_FAST}') | float(0) > 9000 }}}}\""
)
_BUSIEST = "automation.guest_room_light_on_motion"
_PORCH = "automation.porch_light_on_motion"
_TEMPLATE = f"{{{{ states('{_SENSOR}') | float * 2 }}}}"
_DRAFT = """\
triggers: [{trigger: state, entity_id: binary_sensor.hall_motion, to: "on"}]
actions: [{action: light.turn_on, target: {entity_id: light.hal}}]
"""
_WALK_PAST = '- set: {binary_sensor.porch_motion: "on"}'
_NO_GUESTS = '{condition: state, entity_id: input_boolean.guest_mode, state: "off"}'
_HALL_FOR_A_MINUTE = """\
triggers: [{trigger: state, entity_id: binary_sensor.hall_motion, to: "on"}]
actions:
  - {action: light.turn_on, target: {entity_id: light.kitchen_counter}}
  - delay: 60
  - {action: light.turn_off, target: {entity_id: light.kitchen_counter}}
"""

# fmt: off
QUESTIONS = (
    Question(
        "One entity's state", "get_entity_state", {"entity_id": [_SENSOR]}, "21.4", (12, 12), 500,
        core=PeerCall("homeassistant__render_template", {"template": f"{{{{states.{_SENSOR}}}}}"}),
        ha_mcp=PeerCall("ha_get_state", {"entity_id": _SENSOR}),
    ),
    Question(
        "Search by name", "search_entities", {"query": "kitchen ceiling"}, "light.kitchen_ceiling",
        (10, 50), 300,
        core=PeerCall("search__search", {"query": "kitchen ceiling", "type": "entity"}),
        ha_mcp=PeerCall("ha_search", {"query": "kitchen ceiling", "domain_filter": "light"}),
    ),
    Question(
        "Lights in a room", "search_entities", {"domain": ["light"], "area": "Kitchen"},
        "Kitchen Counter", (12, 12), characters_a_line=70,
        core=PeerCall(
            "homeassistant__GetLiveContext", {"domain": "light", "area": "Kitchen"}, "assist"
        ),
        ha_mcp=PeerCall("ha_search", {"domain_filter": "light", "area_filter": "Kitchen"}),
    ),
    Question(
        "Overview", "get_overview", {}, "light", (12, 60), 3000, ha_mcp=PeerCall("ha_get_overview")
    ),
    Question(
        "An automation's config", "get_config", {"item": [_PORCH]}, "guest_mode", (12, 12),
        core=PeerCall("automation__get_config", {"entity_id": _PORCH}),
        ha_mcp=PeerCall("ha_config_get_automation", {"identifier": _PORCH}),
    ),
    Question(
        "A day of one sensor", "get_history", {"entity_id": [_SENSOR], "start": "24h"}, "18.5",
        (18, 18), 1500,
        ha_mcp=PeerCall(
            "ha_get_history", {"entity_ids": _SENSOR, "start_time": "24h", "limit": 1000}
        ),
    ),
    Question(
        "Where is it used", "find_references", {"item": "light.porch"}, "porch_light_on_motion",
        (12, 12), ha_mcp=PeerCall("ha_search", {"query": "light.porch"}),
    ),
    Question("Broken references", "find_broken_references", {}, "living_room_lmap", (30, 150)),
    Question("Health", "diagnose_system", {}, "demo_garden", (150, 1000), 5000),
    Question(
        "Recent errors", "get_logs", {"level": "error"}, "Garage Freezer", (12, 12), 2500,
        core=PeerCall("system_log__get_entries", {"level": "error"}),
        ha_mcp=PeerCall("ha_get_logs", {"source": "system", "level": "ERROR"}),
    ),
    Question(
        "Render a template", "render_template", {"templates": [_TEMPLATE]}, "42.8", (15, 15),
        starts_worker=True,
        core=PeerCall("homeassistant__render_template", {"template": _TEMPLATE}),
        ha_mcp=PeerCall("ha_eval_template", {"template": _TEMPLATE}),
    ),
    Question("Search with a typo", "search_entities", {"query": "kitchn celing"}, "kitchen_ceil"),
    Question("List devices", "list_items", {"kind": "devices"}, "Lumora"),
    Question("List automations", "list_items", {"kind": "automations"}, "automation."),
    Question("A device", "get_device", {"device": "Dishwasher"}, "sensor.dishwasher_power"),
    Question("An integration", "get_integration", {"integration": "demo_zigbee"}, "loaded"),
    Question("An action's fields", "get_services", {"query": "light.turn_on"}, "brightness"),
    Question("A dashboard", "get_config", {"item": ["dashboard:dashboard-home"]}, "Home"),
    Question("Search the config", "search_config", {"query": "comfort_temperature"}, "heating"),
    Question("Read a file", "read_config_file", {"path": "automations.yaml"}, "Porch light"),
    Question(
        "A day at 1 Hz", "get_history", {"entity_id": [_FAST]}, _FAST, busy_only=True
    ),
    Question(
        "A week at 1 Hz", "get_history", {"entity_id": [_FAST], "start": "7d"}, str(PEAK_WATTS),
        busy_only=True, is_long=True,
    ),
    Question(
        "Replay a week at 1 Hz", "backtest_automation", {"yaml": _OVERLOAD}, "run once",
        starts_worker=True, busy_only=True,
    ),
    Question(
        "Replay a template at 1 Hz", "backtest_automation", {"yaml": _OVERLOAD_TEMPLATE},
        "run once", starts_worker=True, busy_only=True,
    ),
    Question(
        "Replay three at 1 Hz", "backtest_automation", {"yaml": _ANY_OVERLOAD}, "would have run",
        starts_worker=True, busy_only=True,
    ),
    Question(
        "Replay the busiest automation", "backtest_automation", {"automation": _BUSIEST}, "agrees",
        starts_worker=True, busy_only=True,
    ),
    Question(
        "A day of three at 1 Hz", "get_history", {"entity_id": list(EVERY_SECOND)}, "kWh",
        busy_only=True,
    ),
    Question(
        "A day of all sensors", "get_history", {"domain": ["sensor"]}, "have figures",
        busy_only=True,
    ),
    Question(
        "What goes with a busy one", "find_patterns",
        {"entity_id": "binary_sensor.guest_room_motion"}, "goes with", ms=3000, busy_only=True,
    ),
    Question(
        "What goes with a number", "find_patterns", {"entity_id": "sensor.bathroom_humidity"},
        "bathroom_humidity", ms=3000, busy_only=True,
    ),
    Question(
        "The database", "diagnose_system", {"checks": ["database"]}, "holds 10", busy_only=True
    ),
    Question(
        "Silent sensors", "diagnose_system", {"checks": ["stale_sensors"]}, "stale_sensors",
        busy_only=True,
    ),
    Question("A 1 Hz sensor", "diagnose_entity", {"entity_id": _FAST}, _FAST, busy_only=True),
    Question(
        "Five days' changes", "get_changes", {"since": "5d"}, "freezer", busy_only=True,
        is_long=True,
    ),
    Question(
        "Three years of 20 sensors", "get_statistics", {"entity_id": _CLIMATE, "start": "1095d"},
        "mean", characters=60_000, busy_only=True, is_long=True,
    ),
    Question("The whole logbook", "get_logbook", {}, "light."),
    Question(
        "A month of statistics", "get_statistics",
        {"entity_id": ["sensor.grid_import"], "start": "30d"}, "kWh",
    ),
    Question("A room's logbook", "get_logbook", {"area": "Hall"}, "light.hall"),
    Question("What changed", "get_changes", {"since": "24h"}, "freezer"),
    Question("An automation's runs", "get_traces", {"item": _PORCH}, "condition"),
    Question("A week of energy", "get_energy", {"start": "7d"}, "dishwasher"),
    Question("What is coming up", "get_upcoming", {}, "Dentist"),
    Question("A camera picture", CAMERA, {"entity_id": "camera.porch"}, "image/"),
    Question("Check a draft", "validate_config", {"yaml": _DRAFT}, "light.hal", starts_worker=True),
    Question(
        "Why it did not run", "diagnose_automation", {"automation": _PORCH}, "guest_mode", ms=100
    ),
    Question(
        "Why it is down", "diagnose_entity", {"entity_id": "switch.garage_freezer"}, "unavailable",
        ms=100,
    ),
    Question(
        "Replay a week", "backtest_automation", {"automation": _PORCH, "start": "7d"}, "guest_mode",
        ms=1500, starts_worker=True,
    ),
    Question(
        "A week of a draft's actions", "backtest_automation", {"yaml": _HALL_FOR_A_MINUTE},
        "light.turn_off", ms=1500, starts_worker=True,
    ),
    Question(
        "A scenario", "simulate", {"steps": _WALK_PAST, "given": 'input_boolean.guest_mode: "off"'},
        "light.turn_on", ms=300, starts_worker=True,
    ),
    Question(
        "What goes with it", "find_patterns", {"entity_id": "binary_sensor.hall_motion"},
        "hall_motion", ms=3000,
    ),
    Question("Habits", "find_patterns", {}, "habit", ms=3000),
    Question(
        "Patterns at 1 Hz", "find_patterns", {"entity_id": _FAST}, _FAST, ms=3000, busy_only=True
    ),
    Question(
        "A sentence", "diagnose_voice", {"sentence": "turn on the porch light"}, "light.porch"
    ),
    Question("Rank all lights", "get_history", {"domain": ["light"], "start": "5d"}, "Longest"),
    Question(
        "While a condition held", "get_history",
        {"entity_id": ["light.porch"], "start": "5d", "when": _NO_GUESTS}, "on for 6m",
    ),
    Question(
        "By hour of the day", "get_history", {"entity_id": [_SENSOR], "period": "hour_of_day"},
        "23:00",
    ),
    Question("A chart", "get_history", {"entity_id": [_SENSOR], "chart": True}, "18.5"),
    Question(
        "Statistics, compared", "get_statistics",
        {"entity_id": ["sensor.grid_import"], "start": "last week", "compare": "previous"},
        "0%) against",
    ),
    Question(
        "Energy, compared and drawn", "get_energy",
        {"start": "last week", "period": "day", "compare": "previous", "chart": True},
        "0%) against",
    ),
    Question("A night in brief", "get_logbook", {"summary": True}, "binary_sensor.front_door"),
    Question("Done by hand", "get_logbook", {"by": "hand", "start": "2d"}, "front_door"),
    Question(
        "Edits since a good run", "get_config",
        {"item": ["automation.hall_light_on_motion"], "diff": True}, "good run",
    ),
    Question(
        "The edits of a rename", "find_references",
        {"item": "light.porch", "replace_with": "light.front_step"}, "entity_id: light.front_step",
    ),
    Question(
        "A template in the past", "render_template",
        {"templates": ["{{ states('sensor.front_door_battery') | int * 101 }}"], "at": "2d"},
        "1212", starts_worker=True,
    ),
    Question("Brief snapshot", SNAPSHOT, {"profile": "brief"}, "sha256", kilobytes=103),
    Question(
        "Agent snapshot", SNAPSHOT, {"profile": "agent"}, "sha256", (1000, 10_000), kilobytes=250
    ),
    Question("Compact snapshot", SNAPSHOT, {"profile": "compact"}, "sha256", kilobytes=40),
    Question("Full snapshot", SNAPSHOT, {"profile": "full"}, "sha256"),
)
# fmt: on
