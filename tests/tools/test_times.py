"""Times as people and models write them."""

from contextlib import suppress
from datetime import UTC, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from custom_components.ha_mcp_readonly.base.errors import BadArgumentError
from custom_components.ha_mcp_readonly.base.times import format_time
from custom_components.ha_mcp_readonly.tools.times import parse_moment, parse_window

DAY = timedelta(days=1)


@pytest.fixture
async def monday_after_clock_change(hass, freezer):
    """12:00 in Warsaw, the day after summer time began."""
    await hass.config.async_set_time_zone("Europe/Warsaw")
    freezer.move_to("2027-03-29T10:00:00Z")


@pytest.mark.usefixtures("monday_after_clock_change")
@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2026-07-01T08:00", "2026-07-01T08:00:00+02:00"),
        ("2026-07-01 8:00", "2026-07-01T08:00:00+02:00"),
        ("2027-01-05t20:00z", "2027-01-05T21:00:00+01:00"),
        ("2027-01-05 20:00:00+05:30", "2027-01-05T15:30:00+01:00"),
        ("2027-01-05 20:00 UTC", "2027-01-05T21:00:00+01:00"),
        ("2027/1/5", "2027-01-05T00:00:00+01:00"),
        ("Jan 5, 2027 9pm", "2027-01-05T21:00:00+01:00"),
        ("25.01.2027", "2027-01-25T00:00:00+01:00"),
        ("1/25/2027", "2027-01-25T00:00:00+01:00"),
        ("1800000000", "2027-01-15T09:00:00+01:00"),
        ("now", "2027-03-29T12:00:00+02:00"),
        ("48h", "2027-03-27T11:00:00+01:00"),
        ("1h30m", "2027-03-29T10:30:00+02:00"),
        ("2 Hours ago", "2027-03-29T10:00:00+02:00"),
        ("an hour ago", "2027-03-29T11:00:00+02:00"),
        ("yesterday at noon", "2027-03-28T12:00:00+02:00"),
        ("midnight", "2027-03-29T00:00:00+02:00"),
        ("last hour", "2027-03-29T11:00:00+02:00"),
        ("now-15m", "2027-03-29T11:45:00+02:00"),
        ("in 1 day", "2027-03-30T12:00:00+02:00"),
        ("Yesterday at 21:04", "2027-03-28T21:04:00+02:00"),
        ("21:04", "2027-03-28T21:04:00+02:00"),
        ("12am", "2027-03-29T00:00:00+02:00"),
        ("friday", "2027-03-26T00:00:00+01:00"),
        ("monday", "2027-03-29T00:00:00+02:00"),
        ("last Monday", "2027-03-22T00:00:00+01:00"),
        ("next monday", "2027-04-05T00:00:00+02:00"),
        ("last friday at 9pm", "2027-03-26T21:00:00+01:00"),
        ("March 1st", "2027-03-01T00:00:00+01:00"),
        ("22nd of August", "2026-08-22T00:00:00+02:00"),
        ("29 Feb", "2024-02-29T00:00:00+01:00"),
    ],
)
def test_a_time_is_read_in_the_homes_zone(text, moment):
    assert format_time(parse_moment(text)) == moment


@pytest.mark.usefixtures("monday_after_clock_change")
@pytest.mark.parametrize(("text", "day"), [("1 Mar", "2028-03-01"), ("friday", "2027-04-02")])
def test_a_day_ahead_is_its_next_occurrence(text, day):
    assert format_time(parse_moment(text, future=True)).startswith(day)


@pytest.mark.usefixtures("monday_after_clock_change")
class TestWindows:
    def test_yesterday_is_that_day_however_long(self):
        window = parse_window("yesterday", None, DAY)
        assert str(window) == "2027-03-28T00:00:00+01:00 to 2027-03-29T00:00:00+02:00"
        assert window.duration == timedelta(hours=23)

    @pytest.mark.parametrize(
        ("text", "window"),
        [
            ("last week", "2027-03-22T00:00:00+01:00 to 2027-03-29T00:00:00+02:00"),
            ("Last month", "2027-02-01T00:00:00+01:00 to 2027-03-01T00:00:00+01:00"),
            ("this year", "2027-01-01T00:00:00+01:00 to 2027-03-29T12:00:00+02:00"),
            ("December", "2026-12-01T00:00:00+01:00 to 2027-01-01T00:00:00+01:00"),
            ("mar", "2027-03-01T00:00:00+01:00 to 2027-03-29T12:00:00+02:00"),
            ("last night", "2027-03-28T20:00:00+02:00 to 2027-03-29T07:00:00+02:00"),
            ("This morning", "2027-03-29T05:00:00+02:00 to 2027-03-29T12:00:00+02:00"),
            ("friday evening", "2027-03-26T17:00:00+01:00 to 2027-03-27T00:00:00+01:00"),
            ("past week", "2027-03-22T11:00:00+01:00 to 2027-03-29T12:00:00+02:00"),
        ],
    )
    def test_a_named_period_follows_the_calendar(self, text, window):
        assert str(parse_window(text, None, DAY)) == window

    def test_today_stops_at_the_present(self):
        assert parse_window("today", None, DAY).duration == timedelta(hours=12)

    @pytest.mark.parametrize(
        ("text", "days"), [("2027-01-05", 1), ("2027-02", 28), ("Jan 2027", 31), ("2024", 366)]
    )
    def test_a_day_month_or_year_as_the_end_is_included(self, text, days):
        assert parse_window(text, text, DAY).duration == days * DAY

    def test_spans_count_ahead_for_the_future(self):
        window = parse_window(None, "7d", DAY, future=True)
        assert str(window) == "2027-03-29T12:00:00+02:00 to 2027-04-05T12:00:00+02:00"

    def test_an_end_before_the_start_is_refused(self):
        with pytest.raises(BadArgumentError, match="must be before end"):
            parse_window("1h", "2h", DAY)


def test_an_ambiguous_date_is_refused_with_the_cause():
    with pytest.raises(BadArgumentError, match="day/month or month/day"):
        parse_moment("01/02/2027")


@pytest.mark.parametrize("text", ["soon", "5ms", "25:00", "2027-02-30", "999999999y", "0001-01-01"])
def test_nonsense_is_refused_with_the_forms(text):
    with pytest.raises(BadArgumentError, match="Send an ISO time"):
        parse_moment(text)


PIECES = [
    "1",
    "12",
    "2027",
    "99",
    "-",
    "+",
    ":",
    " ",
    ".",
    "/",
    "T",
    "Z",
    "h",
    "d",
    "am",
    "ago",
    "now",
]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=10).map("".join))
def test_any_text_is_a_showable_time_or_a_refusal(text):
    with suppress(BadArgumentError):
        moment = parse_moment(text)
        assert moment.tzinfo is UTC
        assert format_time(moment)
