"""The disk and the apps of an installation with a Supervisor."""

import re
from collections.abc import AsyncIterator
from datetime import timedelta

from ....base.errors import SourceError
from ....base.pacing import paced
from ....base.problem import Problem, Severity
from ....ha.supervisor import host_info, starts_by_itself
from ....home.logs.index import LogFilter
from ....home.logs.parse import Level
from ....home.logs.reader import LogGroup
from ...inventory.extensions import AppLine, async_apps
from ..check import check
from ..facts import Facts

# Updates and backups start to fail below about this.
LOW_DISK_GB = 2
_LOGGERS = ("supervisor.apps", "supervisor.addons", "supervisor.docker", "supervisor.misc.tasks")
_LOOKED_BACK = timedelta(days=3)
# An app is given some time to stop, before it is killed.
_STOPPING = timedelta(minutes=6)
_CRASHES_A_DAY = 3
_STILL_CRASHING = timedelta(hours=1)


@check(needs="hassio", by_area=False, topics=("installation", "disk", "apps"))
async def supervisor(facts: Facts) -> AsyncIterator[Problem]:
    """Go by what the Supervisor last told Home Assistant. A stopped app may be meant to be."""
    free = host_info(facts.home.hass).get("disk_free")
    if free is not None and free < LOW_DISK_GB:
        yield Problem(
            severity=Severity.CRITICAL,
            text=f"The disk is nearly full: {free:g} GB free.",
            next_step="Delete old backups. The check noisy_entities shows what fills the database.",
        )
    apps = await async_apps(facts.home)
    if failed := [app for app in apps if app.state == "error"]:
        records = await _supervisors_log(facts, _LOOKED_BACK)
        for app in failed:
            yield _ended(facts, app, records)
    if running := [app for app in apps if app.state in ("started", "startup")]:
        records = await _supervisors_log(facts, timedelta(days=1))
        async for app in paced(running):
            if problem := _crash_loop(facts, app, records):
                yield problem


async def _supervisors_log(facts: Facts, span: timedelta) -> list[LogGroup]:
    since = facts.last(span).start.timestamp()
    try:
        return await facts.log(
            LogFilter(level=Level.INFO, loggers=_LOGGERS, since=since), "supervisor"
        )
    except SourceError as err:
        facts.notes.append(str(err))
        return []


def _ended(facts: Facts, app: AppLine, records: list[LogGroup]) -> Problem:
    """Any exit code but 0 is `error`, even after Stop. Only the log tells that from a crash."""
    name, slug = re.escape(app.name), re.escape(app.slug)
    asked = _latest(records, rf"Stopping (?:addon|app)_{slug} |\w+ {name} did not handle SIGTERM")
    watchdog = _latest(records, rf"Watchdog .{{0,80}}\b(?:{name}|{slug})(?!\w)")
    exited = _latest(records, rf"\w+ {name} exited ")
    record: LogGroup | None
    # The watchdog stops an app too, before it tries to start it again.
    if asked and watchdog and watchdog.last > asked.last - _STOPPING:
        asked, exited = None, exited or watchdog
    # A restart stops it first. The line of a start names the image, which lacks the slug's prefix.
    image = re.escape(app.slug.partition("_")[2] or app.slug).replace("_", "[_-]")
    started = _latest(records, rf"Starting Docker \S+ \S*\b{image}(?![\w-])")
    if asked and started and started.last > asked.last:
        asked, exited = None, exited if exited and exited.last > started.last else None
    if asked and not (exited and exited.last > asked.last + _STOPPING):
        severity, what, record = Severity.INFO, "was stopped, and did not exit cleanly", asked
    elif record := exited or watchdog:
        severity, what = Severity.ERROR, "has crashed"
    else:
        is_wanted = starts_by_itself(facts.home.hass, app.slug)
        severity = Severity.WARNING if is_wanted else Severity.INFO
        what = "is not running: it failed, or it was stopped and did not exit cleanly"
    return Problem(
        severity=severity,
        text=f"The app {app.name} {what}.",
        since=record.last if record else None,
        evidence=record.message if record and severity is Severity.ERROR else None,
        next_step=f"get_logs(source={app.slug})",
    )


def _crash_loop(facts: Facts, app: AppLine, records: list[LogGroup]) -> Problem | None:
    """Count the watchdog's restarts, or else the bad exits that no Stop accounts for."""
    name, slug = re.escape(app.name), re.escape(app.slug)
    revived = _matching(records, rf"Watchdog found (?:\w+ {name} is |a problem with {slug} )")
    exited = _matching(records, rf"\w+ {name} exited with non-zero ")
    stopped = _matching(records, rf"Stopping (?:addon|app)_{slug} ")
    revivals, exits, stops = (sum(r.count for r in each) for each in (revived, exited, stopped))
    if (crashes := max(revivals, exits - stops)) < _CRASHES_A_DAY:
        return None
    latest = max(exited + revived, key=lambda r: r.last)
    return Problem(
        severity=Severity.ERROR if facts.now - latest.last < _STILL_CRASHING else Severity.WARNING,
        text=f"The app {app.name} is running, but failed {crashes} times in the last day.",
        since=min(r.first for r in exited + revived),
        evidence=latest.message,
        next_step=f"get_logs(source={app.slug})",
    )


def _matching(records: list[LogGroup], pattern: str) -> list[LogGroup]:
    matches = re.compile(pattern).match
    return [record for record in records if matches(record.message)]


def _latest(records: list[LogGroup], pattern: str) -> LogGroup | None:
    return max(_matching(records, pattern), key=lambda r: r.last, default=None)
