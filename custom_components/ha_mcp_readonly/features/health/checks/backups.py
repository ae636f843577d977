"""Backups that fail, are old or were never made."""

from collections.abc import AsyncIterator
from dataclasses import replace
from datetime import datetime, timedelta

from ....base.errors import SourceError
from ....base.problem import Problem, Severity
from ....base.times import format_time
from ....ha.backup import is_backing_up
from ...inventory.backups import async_backups, backup_schedule
from ..check import check
from ..facts import Facts

# The longest wait that each schedule explains, with a day or two to spare.
_OVERDUE = {"daily": timedelta(days=3), "custom_days": timedelta(days=9)}
OLD = timedelta(days=30)
NEW_HOME = timedelta(days=7)
_CLOCKS_DIFFER = timedelta(days=1)
_APPS_ONLY = "Backups of apps or folders alone do not count: they lack Home Assistant itself."
_NEXT_STEP = "Settings > System > Backups."


@check(needs="backup", by_area=False, topics=("backup_age",))
async def backups(facts: Facts) -> AsyncIterator[Problem]:
    """Go by the backups that exist. Other locations are asked only if no recent one is local."""
    schedule = backup_schedule(facts.home)
    done, tried = schedule.last_completed, schedule.last_attempted
    limit = _OVERDUE.get(schedule.recurrence, OLD)
    has_failed = tried and (done is None or done < tried) and not is_backing_up(facts.home.hass)
    if has_failed and schedule.recurrence in _OVERDUE:
        yield Problem(
            severity=Severity.ERROR,
            text="The last automatic backup failed.",
            since=tried,
            evidence=f"The last good one: {format_time(done)}." if done else "None has succeeded.",
            next_step="get_logs(logger=backup)",
        )
        return
    for only_local in (True, False):
        found, failures = await async_backups(facts.home, only_local=only_local)
        # One that was dated by a wrong clock could be of any age.
        found = [each for each in found if each.date and each.date < facts.now + _CLOCKS_DIFFER]
        newest = next((each.date for each in found if not each.without_home_assistant), None)
        if newest and facts.now - newest <= limit:
            return
    if failures:
        raise SourceError(" ".join(failures))
    problem = _too_old(facts, newest, limit)
    if done and facts.now - done <= limit:
        gone = f"The automatic backup of {format_time(done)} is no longer in any location."
        problem = replace(problem, severity=Severity.WARNING, evidence=gone)
    elif found and found[0].without_home_assistant:
        problem = replace(problem, evidence=_APPS_ONLY)
    yield problem


def _too_old(facts: Facts, newest: datetime | None, limit: timedelta) -> Problem:
    if newest:
        return Problem(
            severity=Severity.WARNING,
            text=f"The newest backup is over {limit.days} days old.",
            since=newest,
            next_step=_NEXT_STEP,
        )
    is_new = all(facts.now - entry.created < NEW_HOME for entry in facts.entries.values())
    return Problem(
        severity=Severity.INFO if is_new else Severity.WARNING,
        text="Home Assistant has no backup.",
        evidence="Backups made outside it, as of a virtual machine, cannot be seen from here.",
        next_step=_NEXT_STEP,
    )
