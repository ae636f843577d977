"""Backups, and how the automatic ones are doing."""

import asyncio
from dataclasses import dataclass
from datetime import datetime

from homeassistant.util import dt as dt_util

from ...base.answers.records import Bare, Flag
from ...ha.backup import automatic_backups, backup_locations
from ...privacy.view import Home

_LISTING_SECONDS = 10
_LOCAL = ("backup.local", "hassio.local")


@dataclass(frozen=True, slots=True, kw_only=True)
class BackupLine:
    """A backup in one location."""

    date: Bare[datetime | None]
    name: Bare[str]
    location: Bare[str]
    size_mb: float
    version: str | None
    encrypted: Flag[bool]
    without_database: Flag[bool]
    without_home_assistant: Flag[bool]
    """It holds only apps or folders, as the one made before an app's update does."""


@dataclass(frozen=True, slots=True, kw_only=True)
class BackupSchedule:
    """How automatic backups are doing."""

    recurrence: Bare[str]
    last_completed: datetime | None
    last_attempted: datetime | None
    next: datetime | None


def backup_schedule(home: Home) -> BackupSchedule:
    """Read the automatic backups' record, which contacts no location."""
    home.require("backup")
    return BackupSchedule(**automatic_backups(home.hass)._asdict())


async def async_backups(
    home: Home, *, only_local: bool = False
) -> tuple[list[BackupLine], list[str]]:
    """Ask every location for its backups, newest first; also name those that failed."""
    home.require("backup")
    agents = backup_locations(home.hass)
    if only_local:
        agents = {name: agents[name] for name in _LOCAL if name in agents}
    listings = await asyncio.gather(
        *(asyncio.wait_for(a.async_list_backups(), _LISTING_SECONDS) for a in agents.values()),
        return_exceptions=True,
    )
    lines: list[BackupLine] = []
    failures: list[str] = []
    for location, listing in zip(agents, listings, strict=True):
        if isinstance(listing, BaseException):
            failures.append(f"Could not list backups in {location}: {listing!r}")
            continue
        lines += [
            BackupLine(
                date=dt_util.parse_datetime(backup.date),
                name=backup.name,
                location=location,
                size_mb=round(backup.size / 1_000_000, 1),
                version=backup.homeassistant_version,
                encrypted=backup.protected,
                without_database=not backup.database_included,
                without_home_assistant=not backup.homeassistant_included,
            )
            for backup in listing
        ]
    return sorted(lines, key=lambda line: -line.date.timestamp() if line.date else 0), failures
