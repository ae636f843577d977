"""What happened, and what it used."""

from datetime import datetime

from ...home.lived_in import week
from ...home.lived_in.devices import CRAWL_SPACE, DRYER, DRYER_IDLE_WATTS
from ...home.model import TIME_ZONE
from ...home.statistics import METERS, PRICE
from .peer_calls import Core, HaMcp, at
from .question import Question, Way, call, duration, way

_BOILER, _WINDOW = "switch.boiler", "binary_sensor.bedroom_window"
_BACK_DOOR, _KITCHEN = "binary_sensor.back_door", "sensor.kitchen_temperature"
_GRID, _EXPORT, _SOLAR = "sensor.grid_import", "sensor.grid_export", "sensor.solar_production"
_FREEZER, _WASHER = "sensor.garage_freezer_energy", "sensor.washing_machine_energy"
_DEVICES = [_FREEZER, _WASHER, "sensor.dishwasher_energy"]
_YESTERDAY = {"start": "yesterday", "end": "yesterday"}


def _while(name: str, state: str) -> str:
    return f"{{condition: state, entity_id: {name}, state: {state}}}"


def _overlap(these: list[week.Stretch], those: list[week.Stretch]) -> str:
    return duration(week.shared_seconds(map(week.span, these), map(week.span, those)) / 60)


def _minutes_yesterday(stretches: list[week.Stretch]) -> int:
    return sum(minutes for day, _, minutes in stretches if day == 1)


def _hours(days: int) -> range:
    """The starts of the hours of the last whole days."""
    return range(int(week.moment(days)), int(week.moment(0)), 3600)


def _counted(meter: str, days: int) -> float:
    extra = week.FREEZER_EXTRA_WATTS / 1000 if meter in (_GRID, _FREEZER) else 0
    return sum(
        METERS[meter](datetime.fromtimestamp(start, TIME_ZONE).hour) + extra
        for start in _hours(days)
    )


def _figure(value: float, digits: int = 2) -> str:
    return f"{round(value, digits):g}"


def _rows(ids: list[str], start: str, end: str, period: str = "day") -> list[Way]:
    return [way(peer.statistics(ids, start, end, period), *ids) for peer in (Core, HaMcp)]


def history() -> list[Question]:
    """The figures are worked out from the staged week's tables."""
    drying = _minutes_yesterday(week.DRYER_RUNS) / 60
    dryer_kwh = (drying * week.DRYER_WATTS + (len(_hours(1)) - drying) * DRYER_IDLE_WATTS) / 1000
    out, window_open = _while("Alex", "away"), _while("bedroom window", "open")
    night = {"start": at(1), "end": at(1, "06:00")}
    return [
        Question(
            "How long did the boiler run yesterday?",
            way(
                call("get_history", entity_id=["boiler"], **_YESTERDAY),
                duration(_minutes_yesterday(week.BOILER)),
            ),
            None,
            way(HaMcp.history([_BOILER], at(1), at(0)), "30:00"),
        ),
        Question(
            "How long did we heat with the bedroom window open this week?",
            way(
                call("get_history", entity_id=["boiler"], start="7d", when=window_open),
                _overlap(week.BOILER, week.WINDOW),
            ),
            None,
            way(HaMcp.history([_BOILER, _WINDOW]), _BOILER, _WINDOW),
        ),
        Question(
            "Was the bedroom light on while I was away?",
            way(
                call("get_history", entity_id=["bedroom light"], start="6d", when=out),
                _overlap(week.BEDROOM_LIGHT, [week.AWAY]),
            ),
            None,
            way(HaMcp.history(["light.bedroom", "person.alex"], "6d"), "not_home", "on"),
        ),
        Question(
            "Who unlocked the front door yesterday?",
            way(call("diagnose_entity", entity_id="front door lock", at="yesterday 16:20"), "Alex"),
            None,
            way(
                HaMcp.logbook(24, end_time=at(0), entity_id="lock.front_door", compact=False),
                "unlocked",
                "context_user_id",
            ),
        ),
        Question(
            "Did anything odd happen the night before last?",
            way(call("get_logbook", summary=True, **night), _BACK_DOOR, week.AT_NIGHT[1]),
            None,
            way(HaMcp.logbook(6, end_time=night["end"]), _BACK_DOOR),
        ),
        Question(
            "How often was the back door opened this week?",
            way(
                call("get_history", entity_id=["back door"], start=at(6)),
                str(len([*week.BACK_DOOR, week.AT_NIGHT])),
            ),
            None,
            way(HaMcp.history([_BACK_DOOR]), "on"),
        ),
        Question(
            "How warm did the kitchen get in the last 24 hours?",
            way(call("get_history", entity_id=["kitchen temperature"]), "22.6"),
            way(call("history__get_history", statistic_ids=[_KITCHEN], period="day"), "max"),
            way(HaMcp.history([_KITCHEN], "24h", source="statistics", period="day"), "max"),
        ),
        Question(
            "The dryer only reports watts. What did it use yesterday?",
            way(call("get_history", entity_id=["dryer"], **_YESTERDAY), _figure(dryer_kwh, 3)),
            way(Core.statistics([DRYER], at(1), at(1, "23:59")), "mean"),
            way(HaMcp.history([DRYER], at(1), at(0)), str(week.DRYER_WATTS)),
        ),
        Question(
            "Is the crawl space getting damper?",
            way(
                call("get_statistics", entity_id=["crawl space"], start="42d", period="week"),
                "rising",
            ),
            way(Core.statistics([CRAWL_SPACE], at(42), at(0), "week"), "mean"),
            way(HaMcp.statistics([CRAWL_SPACE], at(42), at(0), "week", "mean"), "mean"),
        ),
        Question(
            "What do we keep doing by hand that could be automated?",
            way(call("find_patterns"), "light.garden_path", _BACK_DOOR),
            None,
            way(HaMcp.history([_BACK_DOOR, "light.garden_path"]), "light.garden_path"),
        ),
    ]


def energy() -> list[Question]:
    """The figures are worked out from what each meter counts in each hour of the day."""
    used = _counted(_GRID, 1) + _counted(_SOLAR, 1) - _counted(_EXPORT, 1)
    seven_days = {"start": str(week.day(7)), "end": "yesterday"}
    more = len(_hours(7)) * week.FREEZER_EXTRA_WATTS / 1000
    standby = METERS[_GRID](3) * 1000 + week.FREEZER_EXTRA_WATTS
    return [
        Question(
            "How much electricity did we use yesterday?",
            way(call("get_energy", **_YESTERDAY), _figure(used)),
            *_rows([_GRID, _SOLAR, _EXPORT], at(1), at(1, "23:59")),
        ),
        Question(
            "What did the last seven days cost?",
            way(call("get_energy", **seven_days), _figure(_counted(_GRID, 7) * PRICE)),
            *_rows([f"{_GRID}_cost"], at(7), at(1, "23:59")),
        ),
        Question(
            "Why did they cost more than the seven before?",
            way(call("get_energy", compare="previous", **seven_days), "Freezer", _figure(more)),
            *_rows([_GRID, *_DEVICES], at(14), at(1, "23:59")),
        ),
        Question(
            "Which appliance used the most yesterday?",
            way(call("get_energy", **_YESTERDAY), "Freezer", _figure(_counted(_FREEZER, 1))),
            *_rows(_DEVICES, at(1), at(1, "23:59")),
        ),
        Question(
            "What does the house draw while we sleep?",
            way(call("get_energy", **_YESTERDAY), _figure(standby)),
            *_rows([_GRID], at(1), at(1, "06:00"), "hour"),
        ),
        Question(
            "Why does the dashboard say that the washing machine used thousands of kWh?",
            way(
                call("get_statistics", entity_id=["washing machine"], start="30d", period="week"),
                str(week.day(week.SPIKE_DAY)),
                str(week.SPIKE_KWH),
            ),
            *_rows([_WASHER], at(30), at(0), "week"),
        ),
        Question(
            "What did the solar panels make in the last seven days?",
            way(
                call("get_statistics", entity_id=["solar"], **seven_days),
                _figure(_counted(_SOLAR, 7)),
            ),
            *_rows([_SOLAR], at(7), at(1, "23:59")),
        ),
    ]
