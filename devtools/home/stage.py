"""What happens just after the start: it leaves real traces, log errors and calendar events."""

from datetime import datetime, timedelta

from ..api import Api, wait_for
from .model import TIME_ZONE


async def stage_the_day(api: Api) -> None:
    """Walk past the porch, through the hall and the front door, and wait for the recorder."""
    tomorrow = datetime.now(TIME_ZONE).date() + timedelta(days=1)
    events = [
        {
            "summary": "Dentist",
            "start_date_time": f"{tomorrow} 10:00",
            "end_date_time": f"{tomorrow} 10:45",
        },
        {
            "summary": "Paper collection",
            "start_date": str(tomorrow + timedelta(days=2)),
            "end_date": str(tomorrow + timedelta(days=3)),
        },
    ]
    for event in events:
        await api.rest(
            "POST", "/api/services/calendar/create_event", {"entity_id": "calendar.family", **event}
        )
    began = datetime.now(TIME_ZONE)
    for sensor in ("porch_motion", "hall_motion", "front_door"):
        await api.set_state(f"binary_sensor.{sensor}", "on")
        await api.set_state(f"binary_sensor.{sensor}", "off")

    async def recorded() -> bool:
        if "recorder" not in (await api.rest("GET", "/api/components")):
            return True
        rows = await api.ws(
            "history/history_during_period",
            start_time=began.isoformat(),
            entity_ids=["binary_sensor.front_door"],
            include_start_time_state=False,
        )
        return len(rows.get("binary_sensor.front_door", ())) >= 2

    await wait_for(recorded, "the recorder to catch up", 300)
