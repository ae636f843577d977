"""Batteries that need replacing."""

import math
from collections.abc import AsyncIterator
from typing import NamedTuple

from homeassistant.const import STATE_ON

from ....base.coverage import Gap, Why
from ....base.errors import DeadlineError, SourceError
from ....base.numbers import finite_number
from ....base.pacing import paced
from ....base.problem import Problem, Severity
from ....home.entity_index import EntityInfo
from ....home.entity_view import entity_view
from ...statistics.batteries import Forecast, async_forecasts, battery_level
from ..check import check
from ..facts import Facts
from ..impact import guards

LOW_PERCENT = 15
NEARLY_EMPTY_PERCENT = 5
# The past of fuller batteries is not read: they are many, and seldom empty soon.
FORECAST_PERCENT = 60
SOON_DAYS = 45
# A device with one of these is a phone, a car, a robot or a store of energy: it runs low daily.
_RECHARGED_DOMAINS = frozenset({"vacuum", "lawn_mower", "device_tracker"})
_RECHARGED_CLASSES = frozenset({"distance", "energy_storage", "energy", "power"})
# Modbus, MQTT and template sensors often have no device to tell by.
_RECHARGED_WORDS = frozenset(
    {"soc", "charge", "inverter", "laptop", "phone", "tablet", "toothbrush"}
)


class _Battery(NamedTuple):
    entity: EntityInfo
    level: float
    on_device: list[EntityInfo]


@check(topics=("batteries", "battery_low"))
async def low_batteries(facts: Facts) -> AsyncIterator[Problem]:
    """Report each device once: those that are low, the emptiest first, then those that soon are."""
    sensors = await facts.of_domain("sensor", "binary_sensor")
    batteries = [
        _Battery(entity, level, await facts.on_device(entity.device_id) or [entity])
        async for entity in paced([each for each in sensors if each.device_class == "battery"])
        if (level := _level(facts, entity)) is not None
    ]
    forecasts = await _async_forecasts(facts, batteries)

    def days_left(battery: _Battery) -> float:
        forecast = forecasts.get(battery.entity.entity_id)
        return math.inf if forecast is None or forecast.days_left is None else forecast.days_left

    def rank(each: _Battery) -> tuple[bool, float, bool, str]:
        is_low, entity = each.level <= LOW_PERCENT, each.entity
        urgency = each.level if is_low else days_left(each)
        return not is_low, urgency, entity.domain != "sensor", entity.entity_id

    due = [each for each in batteries if each.level <= LOW_PERCENT or days_left(each) <= SOON_DAYS]
    seen: set[str] = set()
    async for battery in paced(sorted(due, key=rank)):
        if (key := battery.entity.device_id or battery.entity.entity_id) not in seen:
            seen.add(key)
            yield _problem(facts, battery, forecasts.get(battery.entity.entity_id))


def _level(facts: Facts, entity: EntityInfo) -> float | None:
    """Return the level of a battery that is not nearly full."""
    if (view := entity_view(facts.home, entity.entity_id)) is None:
        return None
    if entity.domain != "sensor":
        return LOW_PERCENT if view.state == STATE_ON else None
    is_full = (finite_number(view.unmasked.state) or 0) > FORECAST_PERCENT
    return None if is_full else battery_level(facts.home, entity)


async def _async_forecasts(facts: Facts, batteries: list[_Battery]) -> dict[str, Forecast]:
    levels = {
        each.entity.entity_id: each.level
        async for each in paced(batteries)
        if each.entity.domain == "sensor" and not _is_recharged(each.entity, each.on_device)
    }
    try:
        return await async_forecasts(facts.home, levels)
    except SourceError, DeadlineError:
        facts.missed(Gap(Why.FAILED, "the batteries' past"))
        return {}


def _is_recharged(battery: EntityInfo, on_device: list[EntityInfo]) -> bool:
    if battery.integration == "mobile_app":
        return True
    if not guards(on_device) and _RECHARGED_WORDS.intersection(battery.words.split()):
        return True
    return any(
        each.domain in _RECHARGED_DOMAINS or each.device_class in _RECHARGED_CLASSES
        for each in on_device
    )


def _problem(facts: Facts, battery: _Battery, forecast: Forecast | None) -> Problem:
    entity, level, entities = battery
    is_recharged = _is_recharged(entity, entities)
    is_urgent = level <= NEARLY_EMPTY_PERCENT or (level <= LOW_PERCENT and guards(entities))
    severity = Severity.ERROR if is_urgent else Severity.WARNING
    shown = f"at {level:g}%" if entity.domain == "sensor" else "low"
    outlook = f" {forecast.sentence}" if forecast and forecast.days_left else ""
    return Problem(
        severity=Severity.INFO if is_recharged else severity,
        text=f"{facts.name(entity)}: battery {shown}.{outlook}",
        evidence=entity.entity_id,
        next_step="Charge it." if is_recharged else "Replace or charge the battery.",
        entity_ids=[each.entity_id for each in entities],
    )
