"""People, zones, tags and user accounts."""

from dataclasses import dataclass
from datetime import datetime

from homeassistant.auth.const import GROUP_ID_READ_ONLY
from homeassistant.auth.models import User
from homeassistant.util import dt as dt_util

from ...base.answers.records import Bare, Flag
from ...home.entity_view import entity_views
from ...home.history.since import async_since
from ...privacy.view import Home


@dataclass(frozen=True, slots=True, kw_only=True)
class PersonLine:
    """A person, and where they are."""

    entity_id: Bare[str]
    name: Bare[str]
    state: Bare[str]
    since: datetime
    or_earlier: Flag[bool]
    """Nothing is known of the time before `since`, which may be only a restart."""
    source: str | None
    trackers: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class ZoneLine:
    """A zone."""

    entity_id: Bare[str]
    name: Bare[str]
    latitude: float | None
    longitude: float | None
    radius_m: float | None
    passive: Flag[bool]
    persons: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class TagLine:
    """An NFC tag or QR code."""

    entity_id: Bare[str]
    name: Bare[str]
    tag_id: str | None
    last_scanned: datetime | str


@dataclass(frozen=True, slots=True, kw_only=True)
class UserLine:
    """An account. Nothing of how it signs in is read."""

    user_id: Bare[str]
    name: Bare[str | None]
    role: Bare[str]
    system: Flag[bool]
    deactivated: Flag[bool]
    local_only: Flag[bool]


async def async_persons(home: Home) -> list[PersonLine]:
    """List the people. A restart is no arrival."""
    views = entity_views(home, "person")
    since = await async_since(home, [view.entity_id for view in views])
    return [
        PersonLine(
            entity_id=view.entity_id,
            name=view.name,
            state=view.state,
            since=began.at,
            or_earlier=not began.exact,
            source=view.attribute("source"),
            trackers=view.listed_entities("device_trackers"),
        )
        for view in views
        if (began := since.get(view.entity_id))
    ]


async def async_zones(home: Home) -> list[ZoneLine]:
    """List the zones."""
    return [
        ZoneLine(
            entity_id=view.entity_id,
            name=view.name,
            latitude=view.attribute("latitude"),
            longitude=view.attribute("longitude"),
            radius_m=view.attribute("radius"),
            passive=bool(view.attribute("passive")),
            persons=view.listed_entities("persons"),
        )
        for view in entity_views(home, "zone")
    ]


async def async_tags(home: Home) -> list[TagLine]:
    """List the tags."""
    home.require("tag")
    return [
        TagLine(
            entity_id=view.entity_id,
            name=view.name,
            tag_id=view.attribute("tag_id"),
            last_scanned=dt_util.parse_datetime(view.state) or "never",
        )
        for view in entity_views(home, "tag")
    ]


async def async_users(home: Home) -> list[UserLine]:
    """List the accounts, people's first."""
    users = await home.hass.auth.async_get_users()
    return [
        UserLine(
            user_id=user.id,
            name=user.name,
            role=_role(user),
            system=user.system_generated,
            deactivated=not user.is_active,
            local_only=user.local_only,
        )
        for user in sorted(users, key=lambda user: (user.system_generated, user.name or ""))
        if not home.scope.is_named_in(user.id)
    ]


def _role(user: User) -> str:
    if user.is_owner:
        return "owner"
    if user.is_admin:
        return "administrator"
    return "read-only" if [group.id for group in user.groups] == [GROUP_ID_READ_ONLY] else "user"
