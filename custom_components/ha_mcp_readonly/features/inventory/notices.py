"""What Home Assistant itself wants the user to know: repairs, notifications and updates."""

from dataclasses import dataclass
from datetime import datetime

from awesomeversion import AwesomeVersion, AwesomeVersionException
from homeassistant.const import STATE_ON
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers import translation

from ...base.answers.fit import clip
from ...base.answers.records import Bare, Flag, JsonOnly
from ...base.errors import NotAllowedError
from ...ha.notifications import Notification, notifications
from ...ha.repairs import is_issue_hidden
from ...home.entity_view import entity_views
from ...privacy.view import Home
from .actions import filled

_LONGEST_MESSAGE = 600
_SEVERITIES = (ir.IssueSeverity.CRITICAL, ir.IssueSeverity.ERROR, ir.IssueSeverity.WARNING, None)


@dataclass(frozen=True, slots=True, kw_only=True)
class RepairLine:
    """An open repair."""

    severity: Bare[str | None]
    integration: Bare[str]
    title: Bare[str]
    since: datetime
    breaks_in: str | None
    fixable_in_ui: Flag[bool]
    description: Bare[str | None]
    issue_id: JsonOnly[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class NotificationLine:
    """A persistent notification."""

    created: Bare[datetime]
    title: Bare[str | None]
    message: Bare[str]
    notification_id: JsonOnly[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class UpdateLine:
    """An update that is waiting."""

    entity_id: Bare[str]
    name: Bare[str]
    installed: str | None
    latest: str | None
    major_version: Flag[bool]
    skipped: Flag[bool]
    summary: str | None


def open_issues(home: Home) -> tuple[list[ir.IssueEntry], int]:
    """Return the repairs that the UI shows, worst first, and how many more are ignored."""
    registry = ir.async_get(home.hass)
    active = [
        issue
        for issue in registry.issues.values()
        if issue.active and not is_issue_hidden(registry, issue)
        if not home.scope.is_named_in(issue.issue_id, issue.translation_placeholders)
    ]
    shown = [issue for issue in active if issue.dismissed_version is None]
    shown.sort(key=lambda issue: (_SEVERITIES.index(issue.severity), issue.domain, issue.issue_id))
    return shown, len(active) - len(shown)


async def async_repairs(home: Home) -> list[RepairLine]:
    """List the open repairs, in the words that the UI uses."""
    _require_unlimited(home, "Repairs")
    issues, _ = open_issues(home)
    domains = {issue.domain for issue in issues}
    texts = await translation.async_get_translations(home.hass, "en", "issues", domains)

    def text(issue: ir.IssueEntry, part: str) -> str | None:
        key = f"component.{issue.domain}.issues.{issue.translation_key}.{part}"
        if (template := texts.get(key)) is None:
            return None
        placeholders = home.safe_data(issue.translation_placeholders or {})
        return clip(filled(template, placeholders), _LONGEST_MESSAGE)

    return [
        RepairLine(
            severity=issue.severity,
            integration=issue.issue_domain or issue.domain,
            title=text(issue, "title") or issue.issue_id,
            since=issue.created,
            breaks_in=issue.breaks_in_ha_version,
            fixable_in_ui=bool(issue.is_fixable),
            description=text(issue, "description")
            or text(issue, "fix_flow.step.confirm.description"),
            issue_id=issue.issue_id,
        )
        for issue in issues
    ]


def open_notifications(home: Home) -> list[Notification]:
    """Return the persistent notifications that are about nothing hidden."""
    return [
        each
        for each in notifications(home.hass)
        if not home.scope.is_named_in(each.notification_id, each.title, each.message)
    ]


async def async_notifications(home: Home) -> list[NotificationLine]:
    """List the persistent notifications, newest first."""
    _require_unlimited(home, "Notifications")
    mask = await home.async_message_mask()
    lines = [
        NotificationLine(
            created=notification.created,
            title=notification.title and mask(notification.title),
            message=clip(mask(notification.message), _LONGEST_MESSAGE),
            notification_id=mask(notification.notification_id),
        )
        for notification in open_notifications(home)
    ]
    return sorted(lines, key=lambda line: line.created, reverse=True)


def _require_unlimited(home: Home, what: str) -> None:
    if home.caller.exposed_only:
        raise NotAllowedError(f"{what} can speak of any entity, and you see only exposed ones.")


async def async_updates(home: Home) -> list[UpdateLine]:
    """List the updates that are waiting or were skipped."""
    lines = []
    for view in entity_views(home, "update"):
        if view.state != STATE_ON and not view.attribute("skipped_version"):
            continue
        installed, latest = view.attribute("installed_version"), view.attribute("latest_version")
        summary = view.attribute("release_summary")
        lines.append(
            UpdateLine(
                entity_id=view.entity_id,
                name=view.name,
                installed=installed,
                latest=latest,
                major_version=_is_major_step(installed, latest),
                skipped=view.state != STATE_ON,
                summary=clip(str(summary), _LONGEST_MESSAGE) if summary else None,
            )
        )
    return lines


def _is_major_step(installed: str | None, latest: str | None) -> bool:
    try:
        old, new = AwesomeVersion(str(installed)), AwesomeVersion(str(latest))
        return old.strategy == new.strategy == "SemVer" and old.major != new.major
    except AwesomeVersionException:
        return False
