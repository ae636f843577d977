"""get_upcoming and get_camera_snapshot, on Home Assistant's real entity classes."""

import asyncio
from datetime import date, datetime
from io import BytesIO

import pytest
from homeassistant.components.calendar import CalendarEntity, CalendarEvent
from homeassistant.components.camera import Camera
from homeassistant.components.todo import TodoItem, TodoItemStatus, TodoListEntity
from homeassistant.components.weather import WeatherEntity, WeatherEntityFeature
from homeassistant.const import EVENT_CALL_SERVICE
from homeassistant.setup import async_setup_component
from PIL import Image
from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.ha_mcp_readonly.features.inventory import upcoming

WEEK = {"start": "2031-07-01", "end": "2031-07-07"}


class Calendar(CalendarEntity):
    event = None

    def __init__(self, answer):
        self.answer = answer

    async def async_get_events(self, hass, start_date, end_date):
        return await self.answer()


class Weather(WeatherEntity):
    _attr_supported_features = (
        WeatherEntityFeature.FORECAST_DAILY | WeatherEntityFeature.FORECAST_HOURLY
    )
    _attr_native_temperature = 50
    _attr_native_temperature_unit = "°F"
    _attr_condition = "sunny"

    async def async_forecast_daily(self):
        return [
            {
                "datetime": f"2031-07-0{day}T10:00:00Z",
                "condition": "sunny",
                "native_temperature": 68,
            }
            for day in (1, 2, 9)
        ]

    async def async_forecast_hourly(self):
        return [{"datetime": "2031-07-01T10:00:00Z", "condition": "rainy"}]


class Still(Camera):
    def __init__(self, data):
        super().__init__()
        self.data = data

    async def async_camera_image(self, width=None, height=None):
        return self.data


async def add(hass, entity_id, entity):
    domain = entity_id.partition(".")[0]
    assert await async_setup_component(hass, domain, {})
    entity.entity_id = entity_id
    await hass.data[domain].async_add_entities([entity])


async def family():
    dentist = (
        datetime.fromisoformat("2031-07-03T08:00Z"),
        datetime.fromisoformat("2031-07-03T09:00Z"),
    )
    return [
        CalendarEvent(*dentist, "Dentist", "Join at https://me:hunter22@meet.example/"),
        CalendarEvent(date(2031, 7, 4), date(2031, 7, 7), "Camp"),
        CalendarEvent(date(2031, 7, 2), date(2031, 7, 3), "Bins"),
    ]


async def test_events_and_items_come_in_local_time_without_an_action(hass, ask):
    await add(hass, "calendar.family", Calendar(family))
    shopping = TodoListEntity()
    shopping._attr_todo_items = [
        TodoItem("Eggs", "1", TodoItemStatus.COMPLETED),
        TodoItem("Milk", "2", TodoItemStatus.NEEDS_ACTION, date(2031, 7, 2)),
    ]
    await add(hass, "todo.shopping", shopping)
    actions = async_capture_events(hass, EVENT_CALL_SERVICE)

    summary, _window, *lines = (await ask("get_upcoming", **WEEK)).splitlines()
    assert "calendar.family: next, " in summary
    assert lines == [
        "## calendar.family (family)",
        "2031-07-02 | Bins | all day",
        "2031-07-03T10:00:00+02:00 | Dentist | end=2031-07-03T11:00:00+02:00"
        " | description=Join at https://[redacted]@meet.example/",
        "2031-07-04 | Camp | all day | end=2031-07-06",
        "3 of 3 shown.",
        "## todo.shopping (shopping)",
        "Milk | due=2031-07-02",
        "Eggs | done",
        "2 of 2 shown.",
    ]
    assert not actions


async def test_the_forecast_fits_the_window_and_the_homes_units(hass, ask):
    await add(hass, "weather.home", Weather())

    week = await ask("get_upcoming", **WEEK)
    first_day = await ask("get_upcoming", start="2031-07-01", end="2031-07-01")
    second_day = await ask("get_upcoming", start="2031-07-02", end="2031-07-02")

    assert "temperature=°C" in week
    assert "2031-07-02 | sunny | temperature=20\n2 of 2" in week
    assert "2031-07-01T12:00:00+02:00 | rainy" in first_day
    assert "forecast: daily" in second_day


async def test_a_slow_or_broken_calendar_spoils_nothing_else(hass, ask, monkeypatch):
    async def broken():
        raise RuntimeError("401 for https://me:hunter22@dav.example/")

    monkeypatch.setattr(upcoming, "ANSWER_SECONDS", 0.01)
    await add(hass, "calendar.family", Calendar(family))
    await add(hass, "calendar.slow", Calendar(asyncio.Event().wait))
    await add(hass, "calendar.broken", Calendar(broken))

    text = await ask("get_upcoming", **WEEK)

    assert "Dentist" in text
    assert "Could not read calendar.slow: no answer" in text
    assert "Could not read calendar.broken: 401 for https://[redacted]@dav.example/" in text
    assert "Could not read" in await ask.error("get_upcoming", entity_id="calendar.broken")
    assert "at most a year" in await ask.error("get_upcoming", end="3y")


def picture(size, file_format, **options):
    output = BytesIO()
    Image.new("RGB", size, "red").save(output, file_format, **options)
    return output.getvalue()


async def test_the_camera_tool_is_off_by_default(hass, ask):
    await add(hass, "camera.porch", Still(picture((8, 8), "JPEG")))
    assert "switched off" in await ask.error("get_camera_snapshot", entity_id="camera.porch")


@pytest.mark.parametrize("options", [{"camera_snapshots": True}])
@pytest.mark.parametrize(
    ("file_format", "size", "scaled"),
    [
        ("JPEG", (1920, 1080), (640, 360)),
        ("PNG", (1280, 640), (640, 320)),
        ("PNG", (90, 60), (90, 60)),
    ],
)
async def test_a_picture_is_scaled_down_and_loses_its_metadata(
    hass, ask, file_format, size, scaled
):
    exif = Image.Exif()
    exif[270] = "CANARY street 5"
    await add(hass, "camera.porch", Still(picture(size, file_format, exif=exif)))

    image = (await ask.reply("get_camera_snapshot", entity_id="porch")).image

    shown = Image.open(BytesIO(image.data))
    assert (image.mime_type, shown.format, shown.size) == ("image/jpeg", "JPEG", scaled)
    assert shown.getpixel((5, 5))[0] > 240
    assert b"CANARY" not in image.data


@pytest.mark.parametrize("options", [{"camera_snapshots": True}])
@pytest.mark.parametrize(
    ("data", "reason"), [(None, "Could not read"), (b"<svg/>", "gave no JPEG")]
)
async def test_a_camera_without_a_picture_is_an_error(hass, ask, data, reason):
    await add(hass, "camera.porch", Still(data))
    assert reason in await ask.error("get_camera_snapshot", entity_id="camera.porch")
