"""The fields of `generate_context`, and what they come to once defaults are applied."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, Self

import probatio
from homeassistant.helpers import config_validation as cv
from homeassistant.util import dt as dt_util

from ..base.errors import BadArgumentError
from ..const import SNAPSHOT_FILENAME

MIB = 1024 * 1024

SECTION_KEYS = (
    "executive_summary",
    "source_provenance",
    "system_health",
    "integration_status",
    "topology",
    "automation_logic",
    "entity_dependency_graph",
    "conflict_analysis",
    "template_entities",
    "persons",
    "zones",
    "energy",
    "helpers",
    "services",
    "hacs",
    "dashboards",
    "logs",
    "recent_changes",
    "snapshot",
    "quick_reference",
)
ALWAYS = SECTION_KEYS[:2]
SECTION_ALIASES = {
    "runtime": "integration_status",
    "health": "system_health",
    "provenance": "source_provenance",
}
BRIEF = "brief"
PROFILES = {
    BRIEF: (*ALWAYS, "system_health", "topology", "automation_logic", "quick_reference"),
    "agent": tuple(k for k in SECTION_KEYS if k not in ("logs", "recent_changes", "snapshot")),
    "compact": (*ALWAYS, "system_health", "topology", "quick_reference"),
    "full": SECTION_KEYS,
}
_DEFAULT_BYTES = {BRIEF: 100 * 1024, "full": 96 * MIB}
PROFILE_REVISION = 1
"""Raised whenever a profile's sections change."""


class Mode(StrEnum):
    """Which kinds of source may be read."""

    HYBRID = "hybrid"
    OFFLINE = "offline"
    ONLINE = "online"


def _keyword(options: Any) -> probatio.All[Any]:
    return probatio.All(
        cv.string, probatio.Strip, probatio.Lower, probatio.In([str(option) for option in options])
    )


def _between(lowest: int, highest: int) -> probatio.All[Any]:
    wanted = f"send a whole number from {lowest} to {highest}"
    return probatio.All(
        probatio.Coerce(int, msg=wanted), probatio.Range(min=lowest, max=highest, msg=wanted)
    )


def _without_blanks(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Drop what a form or a template left empty."""
    return {key: value for key, value in fields.items() if value not in (None, "", [])}


REQUEST_SCHEMA = probatio.All(
    dict,
    _without_blanks,
    probatio.Schema(
        {
            probatio.Optional("profile"): _keyword(PROFILES),
            probatio.Optional("detail"): _keyword(("full", "compact")),
            probatio.Optional("sections"): probatio.All(
                cv.ensure_list_csv, [_keyword((*SECTION_KEYS, *SECTION_ALIASES))]
            ),
            probatio.Optional("mode"): _keyword(Mode),
            probatio.Optional("max_bytes"): _between(1024, 128 * MIB),
            probatio.Optional("on_budget_exceeded"): _keyword(("auto", "fail", "truncate")),
            probatio.Optional("include_files"): cv.boolean,
            probatio.Optional("storage_records"): cv.boolean,
            probatio.Optional("history_hours"): _between(1, 168),
            probatio.Optional("log_hours"): _between(1, 168),
            probatio.Optional("calendar_days"): _between(1, 365),
            probatio.Optional("filename"): probatio.All(
                cv.string, probatio.Strip, probatio.Length(max=200)
            ),
        }
    ),
)


def parse_fields(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return a run's fields, or say which is wrong."""
    try:
        fields: dict[str, Any] = REQUEST_SCHEMA(dict(given))
    except probatio.Invalid as err:
        raise BadArgumentError(f"{err.path[0]}: {err.msg}.") from err
    return fields


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """One run's settings."""

    at: datetime
    profile: str
    requested_sections: tuple[str, ...]
    selected_sections: tuple[str, ...]
    mode: Mode
    max_bytes: int
    may_truncate: bool
    include_files: bool
    storage_records: bool
    history_hours: int
    log_hours: int
    calendar_days: int
    filename: str

    @property
    def is_overview(self) -> bool:
        """Whether free text, which may be a credential that no rule knows, is left out."""
        return self.profile != "full"

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any], default_profile: str) -> Self:
        """Apply the defaults to fields that `REQUEST_SCHEMA` has passed."""
        compact = fields.get("detail") == "compact"
        profile = fields.get("profile", "compact" if compact else default_profile)
        if profile == BRIEF and "sections" in fields:
            # Sections that are asked for by name come whole.
            profile = "agent"
        requested = tuple(fields.get("sections", PROFILES[profile]))
        wanted = {*ALWAYS, *(SECTION_ALIASES.get(key, key) for key in requested)}
        when_over = fields.get("on_budget_exceeded", "auto")
        return cls(
            at=dt_util.utcnow(),
            profile=profile,
            requested_sections=requested,
            selected_sections=tuple(key for key in SECTION_KEYS if key in wanted),
            mode=Mode(fields.get("mode", Mode.HYBRID)),
            max_bytes=fields.get("max_bytes", _DEFAULT_BYTES.get(profile, 2 * MIB)),
            may_truncate=when_over == "truncate" or (when_over == "auto" and profile != "full"),
            include_files=fields.get("include_files", True),
            storage_records=fields.get("storage_records", True),
            history_hours=fields.get("history_hours", 1),
            log_hours=fields.get("log_hours", 24),
            calendar_days=fields.get("calendar_days", 30),
            filename=fields.get("filename", SNAPSHOT_FILENAME),
        )

    @property
    def is_live(self) -> bool:
        """Whether states and other live data may be read."""
        return self.mode is not Mode.OFFLINE
