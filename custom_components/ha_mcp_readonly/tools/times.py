"""Reads the times that people and models write, in the home's time zone."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from homeassistant.util import dt as dt_util

from ..base.errors import BadArgumentError
from ..base.times import Window, format_time

_FORMS = "Send an ISO time (2027-01-05T20:00), a date, a span (30m, 24h, 7d), today or yesterday."
_SECONDS = {
    name: seconds
    for names, seconds in (
        ("s sec second", 1),
        ("m min minute", 60),
        ("h hr hour", 3_600),
        ("d day", 86_400),
        ("w wk week", 7 * 86_400),
        ("mo month", 30 * 86_400),
        ("y yr year", 365 * 86_400),
    )
    for name in names.split()
}
_DAY_OFFSETS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_SPELT_OUT = {"an": "1", "a": "1", "noon": "12:00", "midday": "12:00", "midnight": "0:00"}
# Wide rather than narrow, so that what somebody means is inside. A night ends on the next day.
_PARTS_OF_DAY = {"morning": (5, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (20, 7)}
_DAYS_OF_PARTS = {"this": "today", "last": "yesterday"}
_PERIOD_SHIFTS = {"last": -1, "this": 0, "next": 1}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DATE_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_YEARS = range(1971, 2200)

_SPAN = re.compile(
    r"(?:now ?)?(?P<lead>[-+]|in |next |last |past )? ?"
    r"(?P<parts>(?:\d{1,9}(?:\.\d{1,9})? ?[a-z]++ ?){1,4}?|(?<= )[a-z]+)(?P<ago>ago)?"
)
_SPAN_PART = re.compile(r"([\d.]*) ?([a-z]+)")
_CLOCK = re.compile(
    r"(?:^| )(?:at )?(?P<hour>\d{1,2})(?=:| ?[ap]m)(?::(?P<minute>\d\d))?(?::(?P<second>\d\d))?"
    r" ?(?P<half>[ap]m)?$"
)
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b(?: of)?")
_MONTH_OR_YEAR = re.compile(r"\d{4}(?:-\d\d?)?|[a-z]{3,9}(?: \d{4})?")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-](\d{4})")


@dataclass(frozen=True, slots=True)
class _Reading:
    """The moment that a text names, and the end when it names a part of a day or more."""

    start: datetime
    day_end: datetime | None = None


def parse_moment(text: str, *, future: bool = False) -> datetime:
    """Return the moment in UTC. A bare span counts back from now, or ahead with `future`."""
    return _read(text, dt_util.utcnow(), future).start


def parse_window(
    start: str | None, end: str | None, default: timedelta, *, future: bool = False
) -> Window:
    """Return the window that `start` and `end` name; `default` is its length when one is absent.

    A day as the end includes that day. A named day alone, such as `yesterday`, is just that day.
    A window into the past stops at the present.
    """
    now = dt_util.utcnow()
    first = _read(start, now, future) if start else None
    if end:
        last = _read(end, now, future)
        until = last.day_end or last.start
    elif first and first.day_end and str(start).replace(" ", "").isalpha():
        until = first.day_end
    else:
        until = (first.start if first else now) + default if future else now
    if not future:
        until = min(until, now)
    since = first.start if first else now if future else until - default
    if since >= until:
        raise BadArgumentError(
            f"start ({format_time(since)}) must be before end ({format_time(until)})."
        )
    return Window(since, until)


def _read(text: str, now: datetime, future: bool) -> _Reading:
    words = " ".join(_SPELT_OUT.get(word, word) for word in text.lower().replace(",", " ").split())
    with suppress(ValueError, OverflowError):
        reading = (
            _read_period(words, now)
            or _read_part_of_day(words, now, future)
            or _read_span(words, now, future)
            or _read_calendar(words, now, future)
            or _read_month_or_year(words, now, future)
            or _read_timestamp(words)
        )
        if reading and reading.start.year in _YEARS:
            return reading
    raise BadArgumentError(f"Cannot read the time {text!r}. {_FORMS}")


def _read_period(words: str, now: datetime) -> _Reading | None:
    """Read `this week` or `last month` as the calendar has it. Weeks begin on Monday."""
    which, _, unit = words.partition(" ")
    if (shift := _PERIOD_SHIFTS.get(which)) is None or unit not in ("week", "month", "year"):
        return None
    today = dt_util.as_local(now).date()

    def start(ahead: int) -> datetime:
        if unit == "week":
            return _local(today + timedelta(weeks=ahead, days=-today.weekday()))
        if unit == "year":
            return _local(date(today.year + ahead, 1, 1))
        return _month_start(today, ahead)

    return _Reading(start(shift), start(shift + 1))


def _read_part_of_day(words: str, now: datetime, future: bool) -> _Reading | None:
    """Read `last night`, `this morning` or `friday evening`."""
    which, _, part = ("this night" if words == "tonight" else words).rpartition(" ")
    if part not in _PARTS_OF_DAY:
        return None
    today = dt_util.as_local(now).date()
    if (day := _read_day(_DAYS_OF_PARTS.get(which, which), today, future)) is None:
        return None
    first, last = _PARTS_OF_DAY[part]
    last_day = day + timedelta(days=last % 24 < first)
    return _Reading(_local(day, time(first)), _local(last_day, time(last % 24)))


def _read_month_or_year(words: str, now: datetime, future: bool) -> _Reading | None:
    """Read `2026`, `2026-12`, `Dec 2026` or `December`, which is its latest or next occurrence."""
    if not _MONTH_OR_YEAR.fullmatch(words):
        return None
    if words.isdigit():
        first = date(int(words), 1, 1)
        return _Reading(_local(first), _month_start(first, 12))
    this_month = dt_util.as_local(now).date().replace(day=1)
    day = _read_date(f"{words}-1") or _read_date_near(f"1 {words}", this_month, future)
    return _Reading(_local(day), _month_start(day, 1)) if day else None


def _month_start(day: date, ahead: int) -> datetime:
    year, month = divmod(day.year * 12 + day.month - 1 + ahead, 12)
    return _local(date(year, month + 1, 1))


def _read_span(words: str, now: datetime, future: bool) -> _Reading | None:
    if words == "now":
        return _Reading(now)
    if not (match := _SPAN.fullmatch(words)):
        return None
    seconds = 0.0
    for count, unit in _SPAN_PART.findall(match["parts"]):
        # `ms` is not the plural of `m`.
        if (size := _SECONDS.get(unit if len(unit) <= 2 else unit.removesuffix("s"))) is None:
            return None
        seconds += float(count or 1) * size
    ahead = match["lead"] in ("+", "in ", "next ") or (
        future and not (match["lead"] or match["ago"])
    )
    return _Reading(now + timedelta(seconds=seconds if ahead else -seconds))


def _read_calendar(words: str, now: datetime, future: bool) -> _Reading | None:
    """Read a day, a time of day, or both."""
    today = dt_util.as_local(now).date()
    clock = _CLOCK.search(words)
    day_words = words[: clock.start()] if clock else words
    if (day := _read_day(day_words, today, future) if day_words else today) is None:
        return None
    if clock is None:
        return _Reading(_local(day), _local(day + timedelta(days=1)))
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "pm" else 0)
    at = time(hour, int(clock["minute"] or 0), int(clock["second"] or 0))
    # A time of day alone is its latest occurrence, or its next.
    if not day_words and (_local(day, at) > now) != future:
        day += timedelta(days=1 if future else -1)
    return _Reading(_local(day, at))


def _read_day(words: str, today: date, future: bool) -> date | None:
    if words in _DAY_OFFSETS:
        return today + timedelta(days=_DAY_OFFSETS[words])
    which, _, weekday = words.rpartition(" ")
    if weekday in _WEEKDAYS and which in ("", "last", "next"):
        step = _PERIOD_SHIFTS.get(which, 1 if future else -1)
        days = step * (_WEEKDAYS.index(weekday) - today.weekday()) % 7
        return today + timedelta(days=step * (days or (7 if which else 0)))
    if match := _DAY_AND_MONTH.fullmatch(words):
        one, other, year = map(int, match.groups())
        if one != other and max(one, other) <= 12:
            raise BadArgumentError(f"{words} could be day/month or month/day. Send YYYY-MM-DD.")
        return date(year, min(one, other), max(one, other))
    return _read_date_near(_ORDINAL.sub("", words), today, future)


def _read_date_near(words: str, today: date, future: bool) -> date | None:
    """With no year, take the latest such day, or the next. 29 February can be four years off."""
    yearly = (_read_date(f"{words} {today.year + (n if future else -n)}") for n in range(5))
    fitting = (day for day in yearly if day and (day >= today if future else day <= today))
    return _read_date(words) or next(fitting, None)


def _read_date(words: str) -> date | None:
    for date_format in _DATE_FORMATS:
        with suppress(ValueError):
            return date.strptime(words, date_format)
    return None


def _read_timestamp(words: str) -> _Reading | None:
    if re.fullmatch(r"\d{10}(\.\d+)?", words):
        return _Reading(dt_util.utc_from_timestamp(float(words)))
    moment = dt_util.parse_datetime(words.upper().replace(" UTC", "Z"))
    return _Reading(dt_util.as_utc(moment)) if moment else None


def _local(day: date, at: time = time.min) -> datetime:
    return dt_util.as_utc(datetime.combine(day, at))
