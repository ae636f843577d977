"""What owners ask about energy and the long term: one call, and the figure in its first line."""

import math
import random
import re
from io import BytesIO

import pytest
from PIL import Image

from tests.meters import hours_between, set_up_dashboard, store_means, store_meter
from tests.past import at

NOW = "2025-11-19T14:20"


def fridge(hour):
    return 0.12 if hour >= at("2025-11-05T12:00") else 0.04


def heater(hour):
    return 1.5 if hour.month == 11 and hour.year == 2025 and hour.hour in (7, 19) else 0


def house(hour):
    return 0.11 + fridge(hour) + heater(hour) + (0.5 if 8 <= hour.hour < 22 else 0)


def solar(hour):
    return 1.0 if 10 <= hour.hour < 14 else 0


def bought(hour):
    return max(house(hour) - solar(hour), 0)


@pytest.fixture
async def home(recorder_mock, hass, freezer):
    """The fridge fails on the 5th, a heater runs in November, and the cellar gets damper."""
    await hass.config.async_set_time_zone("Europe/Warsaw")
    freezer.move_to(at(NOW))
    hours = hours_between("2025-09-29T00:00", NOW)
    last_year = hours_between("2024-10-31T00:00", "2024-11-21T00:00")
    await store_meter(hass, "meter:in", last_year + hours, bought)
    await store_meter(hass, "meter:out", hours, lambda h: max(solar(h) - house(h), 0))
    await store_meter(hass, "meter:solar", hours, solar)
    await store_meter(hass, "meter:fridge", hours, fridge)
    await store_meter(hass, "meter:heater", hours, heater)
    await store_meter(
        hass,
        "meter:cost",
        hours,
        lambda h: bought(h) * (0.4 if h.month == 11 else 0.3),
        "EUR",
        None,
    )
    devices = {"meter:fridge": "Fridge", "meter:heater": "Heater"}
    await set_up_dashboard(
        hass, "meter:in", devices, export="meter:out", solar="meter:solar", cost="meter:cost"
    )
    rng = random.Random(1)
    damp = lambda h: 55 + (h - hours[0]).days * 0.3 + rng.gauss(0, 3)  # noqa: E731
    await store_means(hass, "sensor.cellar", hours, damp, "%", "unitless")
    for name, mean in (("sensor.attic", 16), ("sensor.hall", 20)):
        await store_means(hass, name, hours, lambda h, m=mean: m + 3 * math.sin(h.hour / 3.82))


def total(use, start, end):
    return f"{round(sum(map(use, hours_between(start, end))), 3):g}"


async def test_each_question_takes_one_short_call(home, ask):
    async def lines(tool, **arguments):
        text = await ask(tool, **arguments)
        assert len(text) < 1_300
        return text.splitlines()

    # Why is this month dearer than the last?
    first, *_ = await lines("get_energy", start="this month", compare="previous")
    assert f"used: {total(house, '2025-11-01', '2025-11-19T14:00')} kWh" in first
    assert f"against {total(house, '2025-10-01', '2025-10-19T14:00')} kWh" in first
    assert "Heater +55.5 kWh, Fridge +27.04 kWh." in first
    assert "from 0.3 to 0.4 EUR" in first

    # What does the house draw at night, and since when?
    today = await lines("get_energy")
    standby = today[today.index("standby_watts: 230") + 1]
    assert re.search(r"150 to 230 W .*2025-11-06.*Fridge went \+80 W", standby)
    assert "distorted" not in today[0]
    assert today[0].startswith("In 14h 20m from 2025-11-19 00:00: ")
    assert today[0].endswith("Most: Fridge, 1.68 kWh. Standby: 230 W.")

    # How much of the solar power did we use ourselves yesterday?
    assert "solar_self_consumption_percent: 73" in await lines("get_energy", start="yesterday")

    # What did each day of last week cost?
    week = await lines("get_energy", start="last week", period="day")
    assert "2025-11-12 | 15.52 | 12.6 | 1.08 | 4 | 5.04" in week
    assert "Most is bought in the hour from 19:00: 2.23 kWh on average." in week
    assert "device | meter:heater | Heater | 21 kWh | estimated_cost=8.4" in week

    # Do we buy more than a year ago?
    year = await lines("get_statistics", entity_id="meter:in", start="this week", compare="year")
    assert f"against {total(bought, '2024-11-17', '2024-11-19T14:00')} kWh" in year[0]

    # Is the cellar getting damper?
    cellar = await lines("get_statistics", entity_id="sensor.cellar", start="45d", period="week")
    assert "rising from about 58 to 70 %" in cellar[0]

    # Was the attic colder than the hall, day by day?
    rooms = await lines("get_statistics", entity_id=["sensor.attic", "sensor.hall"])
    assert re.search(r"attic averaged 16.* °C.*hall averaged 20.* °C", rooms[0])
    assert "2025-11-15 | 16 | 12 | 20 | 20 | 16 | 24" in rooms
    assert "trend" not in "".join(rooms)

    # Show me this month.
    for tool, more in (("get_energy", {}), ("get_statistics", {"entity_id": "meter:heater"})):
        reply = await ask.reply(tool, start="this month", chart=True, **more)
        assert Image.open(BytesIO(reply.image.data)).format == "PNG"
        assert reply.text() == await ask(tool, start="this month", **more)

    # Solar was not metered a year ago, so the home's use then is not known.
    partly = (await ask("get_energy", start="this month", compare="year")).splitlines()[0]
    assert partly.startswith("Read in part")
    assert "%" not in partly
