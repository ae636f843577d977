"""What happened under one context: the thread by which Home Assistant ties effects to causes."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto

from homeassistant.util import dt as dt_util
from homeassistant.util.json import json_loads_object
from homeassistant.util.ulid import ulid_to_bytes_or_none

from ...base.coverage import Coverage, Gap, Read, Why
from ...base.pacing import paced
from ...base.times import Window
from ...base.tree import as_list, as_mapping
from ...ha.recorder.events import LinkedRow, context_rows
from ...ha.recorder.sql import as_context
from ...privacy.scope import HIDDEN
from ...privacy.view import Home
from . import limits
from .history import REMOVED
from .reach import async_read

_SUBJECT = "its cause"


class RowKind(Enum):
    """The kinds of thing that carry a context."""

    STATE = auto()
    ACTION = auto()
    SCRIPT = auto()
    AUTOMATION = auto()
    EVENT = auto()


_KINDS = {
    "call_service": RowKind.ACTION,
    "script_started": RowKind.SCRIPT,
    "automation_triggered": RowKind.AUTOMATION,
}


@dataclass(frozen=True, slots=True)
class ContextRow:
    """A state that was written, or an event."""

    at: datetime
    kind: RowKind
    name: str
    """The entity's id, the action's name or the event's type."""
    detail: str
    """The state, the action's target entities, or what triggered the automation."""
    parent_id: str | None = None
    user_id: str | None = None


async def async_context_rows(
    home: Home, context_id: str, until: datetime
) -> Read[list[ContextRow]]:
    """Return what the recorder holds under a context up to a moment, oldest first."""
    if not home.has("recorder") or (key := ulid_to_bytes_or_none(context_id)) is None:
        return Read([], Coverage((Gap(Why.NEVER_RECORDED, _SUBJECT),)))
    instant = Window(until, until)
    (rows, is_cut), reach = await async_read(
        home,
        instant,
        lambda session: context_rows(session, key, until.timestamp(), limits.CONTEXT_ROWS),
    )
    found = [_in_scope(home, _described(home, row)) async for row in paced(rows)]
    cut = Coverage((Gap(Why.CAPPED, _SUBJECT),) if is_cut else ())
    return Read(found, reach.coverage(_SUBJECT, instant) | cut)


async def async_user_name(home: Home, user_id: str) -> str:
    """Return the name of an account."""
    user = await home.hass.auth.async_get_user(user_id)
    return (user.name or user_id) if user else "(since deleted)"


def _described(home: Home, row: LinkedRow) -> ContextRow:
    kind = RowKind.STATE if row.is_state else _KINDS.get(row.name, RowKind.EVENT)
    name, detail = row.name, ""
    if kind is RowKind.STATE:
        detail = REMOVED if row.text is None else home.redact.state(name, row.text)
    elif kind is RowKind.ACTION:
        data = json_loads_object(row.text or "{}")
        name = f"{data.get('domain')}.{data.get('service')}"
        detail = ", ".join(map(str, as_list(as_mapping(data.get("service_data")).get("entity_id"))))
    elif kind is not RowKind.EVENT:
        data = json_loads_object(row.text or "{}")
        name, detail = str(data.get("entity_id")), str(data.get("source") or "")
    at, context = dt_util.utc_from_timestamp(row.time), as_context(row.context)
    return ContextRow(at, kind, name, detail, context.parent_id, context.user_id)


def _in_scope(home: Home, row: ContextRow) -> ContextRow:
    names_entity = row.kind not in (RowKind.ACTION, RowKind.EVENT)
    if names_entity and not home.scope.includes_past(row.name):
        return replace(row, name=HIDDEN, detail=HIDDEN)
    # A trigger's description goes on to say what the hidden entity did.
    return replace(row, detail=HIDDEN) if HIDDEN in home.scope.mask(row.detail) else row
