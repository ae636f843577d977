"""What caused an entry of the logbook: the first thing under its context, or under its parent."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from homeassistant.const import EVENT_CALL_SERVICE, EVENT_LOGBOOK_ENTRY
from homeassistant.util.json import json_loads_object

from ...base.pacing import paced
from ...base.times import in_local_time
from ...ha.recorder import logbook as stored
from ...ha.recorder.database import async_query
from ...ha.recorder.events import LinkedRow, context_origins, type_keys
from ...ha.recorder.sql import RawContext
from ...privacy.view import Home
from .logbook_events import in_words


class Cause(NamedTuple):
    """What led to an entry, and who asked for it."""

    text: str
    user: str | None = None


async def async_causes(home: Home, entries: Sequence[tuple[float, str, RawContext]]) -> list[Cause]:
    """Return the cause of each entry, given its time, its subject and its context."""
    if not entries:
        return []
    ids = {each for _, _, context in entries for each in context[:2] if each}
    types = stored.event_types(home.hass, None) - {str(EVENT_LOGBOOK_ENTRY)}

    def read(session: Any) -> dict[bytes, LinkedRow]:
        return context_origins(session, ids, list(type_keys(session, types).values()))

    origins = await async_query(home.runtime, read)
    users: dict[str, str | None] = {}
    # Only an administrator may list users, and a user's name may be a hidden person's.
    if home.caller.full_access and home.scope.is_everything:
        users = {user.id: user.name for user in await home.hass.auth.async_get_users()}

    def cause(time: float, subject: str, context: RawContext) -> Cause:
        own, parent = (origins.get(each or b"") for each in context[:2])
        origin = own if own and not _is_itself(own, time, subject) else parent
        user = context[2] or (parent and parent.context[2])
        return Cause(
            _origin_text(home, origin, subject) if origin else "",
            (users.get(user.hex()) or "a user") if user else None,
        )

    return [cause(*entry) async for entry in paced(entries)]


def _is_itself(origin: LinkedRow, time: float, subject: str) -> bool:
    if origin.is_state:
        return origin.time > time or origin.name == subject
    return origin.time >= time and origin.name != EVENT_CALL_SERVICE


def _origin_text(home: Home, origin: LinkedRow, subject: str) -> str:
    if origin.is_state:
        if origin.name == subject or not home.scope.includes_past(origin.name):
            return ""
        state = home.redact.state(origin.name, origin.text or "")
        return f"{origin.name} became {in_local_time(state)}"
    data: Mapping[str, Any] = json_loads_object(origin.text or "{}")
    if origin.name == EVENT_CALL_SERVICE:
        return f"action {data.get('domain')}.{data.get('service')}"
    words = in_words(home, origin.name, data)
    if entity_id := words.get("entity_id"):
        if entity_id == subject or not home.can_see(str(entity_id)):
            return ""
        source = words.get("source")
        return f"{entity_id}, triggered by {source}" if source else str(entity_id)
    if not home.scope.is_everything:
        return ""
    return " ".join(str(words[key]) for key in ("name", "message") if words.get(key))
