"""Why something does not work."""

from ...home.lived_in import week
from ...home.lived_in.devices import DRYER, DRYER_IDLE_WATTS
from ...home.lived_in.today import EDITED_HUMIDITY, GOOD_HUMIDITY
from .peer_calls import Core, HaMcp, at
from .question import Call, Earlier, Question, Way, call, duration, way

_GUESTS = "input_boolean.guest_mode"
_SPRINKLER = "switch.garden_sprinkler"
_SHED = "binary_sensor.shed_door"
_PUMP = "switch.pond_pump"


def _why(words: str, **more: str) -> Call:
    return call("diagnose_automation", automation=words, **more)


def _config_and_state(automation: str, entity_id: str, state: str) -> list[Way]:
    return [
        way(peer.config(automation), peer.states(entity_id), entity_id, state)
        for peer in (Core, HaMcp)
    ]


def _last_run(automation: str, error: str) -> list[Way]:
    return [way(peer.runs(automation), error) for peer in (Core, HaMcp)]


def questions() -> list[Question]:
    """The causes are in the homes' YAML, and in what is staged."""
    idle, good, edited = str(DRYER_IDLE_WATTS), str(GOOD_HUMIDITY), str(EDITED_HUMIDITY)
    airing = "air_the_bedroom"
    return [
        Question(
            "Why didn't the porch light come on?",
            way(_why("the porch light"), _GUESTS),
            *_config_and_state("porch_light_on_motion", _GUESTS, "on"),
        ),
        Question(
            "Why am I never told that the dryer has finished?",
            way(_why("dryer"), idle, "3"),
            *_config_and_state("dryer_finished", DRYER, idle),
        ),
        Question(
            "Why does the window reminder never go off?",
            way(_why("the window reminder"), "open", "on"),
            *_config_and_state("window_reminder", "binary_sensor.bedroom_window", "off"),
        ),
        Question(
            "The shed was open yesterday at three. Why was there no alert?",
            way(_why("shed", at="yesterday 15:10"), duration(week.SHED_OPEN[2]), "10m"),
            None,
            way(HaMcp.config("shed_left_open"), HaMcp.history([_SHED], at(1, "14:30")), "07:00"),
        ),
        Question(
            "Why does my phone no longer say that the front door opened?",
            way(_why("front door"), "mobile_app_old_phone"),
            *_last_run("front_door_announcement", "mobile_app_old_phone"),
        ),
        Question(
            "Why didn't the holiday lights come on?",
            way(_why("the holiday lights"), "switched off", "or earlier"),
            *(way(peer.states("automation.holiday_lights"), "off") for peer in (Core, HaMcp)),
        ),
        Question(
            "What keeps switching the garage light off?",
            way(call("diagnose_entity", entity_id="the garage light"), "automation.save_power"),
            way(call("automation__list_automations"), Core.config("save_power"), "light.garage"),
            way(HaMcp.logbook(1, entity_id="light.garage", compact=False), "automation.save_power"),
        ),
        Question(
            "Why does the freezer report fail?",
            way(_why("the freezer report"), "unavailable", "sensor.garage_freezer_power"),
            *_last_run("freezer_report", "unavailable"),
        ),
        Question(
            "I pressed Water now. Why is the lawn still dry?",
            way(_why("lawn"), _SPRINKLER, "unavailable"),
            *_config_and_state("water_the_lawn", _SPRINKLER, "unavailable"),
        ),
        Question(
            "Airing the bedroom worked until I edited it. What did I change?",
            way(call("get_config", item=["air the bedroom"], diff=True), edited, good),
            way(
                Core.config(airing),
                Core.runs(airing),
                call("trace__get_trace", trace_id=Earlier("trace_id")),
                edited,
                f"{good}.0",
            ),
        ),
        Question(
            "Why is the sprinkler unavailable?",
            way(call("diagnose_entity", entity_id="the sprinkler"), "Timed out"),
            way(call("config__get_config_entries", domain="demo_garden"), "Timed out"),
            way(
                call("ha_get_integration", domain="demo_garden"),
                call("ha_get_integration", entry_id=Earlier("entry_id")),
                "Timed out",
            ),
        ),
        Question(
            "Why does the shed's sensor keep dropping out?",
            way(
                call("find_patterns", entity_id="the shed's sensor"), _PUMP, str(len(week.DROPOUTS))
            ),
            None,
            way(HaMcp.history([_SHED, _PUMP]), "unavailable", _PUMP),
        ),
        Question(
            "Does any automation use something that no longer exists?",
            way(
                call("find_broken_references", source="automations"),
                "light.living_room_lmap",
                "notify.mobile_app_old_phone",
            ),
        ),
        Question(
            "Why won't Assist lock the front door?",
            way(call("diagnose_voice", sentence="lock the front door lock"), "not exposed"),
            way(call("homeassistant__GetLiveContext", area="Hall"), "Hall Light"),
            way(call("ha_get_entity_exposure", entity_id="lock.front_door"), "conversation"),
        ),
    ]
