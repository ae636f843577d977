"""Where Home Assistant writes its log, and the warnings and errors that it keeps in memory."""

from dataclasses import dataclass
from pathlib import Path

from homeassistant import const
from homeassistant.core import HomeAssistant

from .capability import Capability

FILE = Capability("log_file", "where the log is written")
FILE.names(const, "KEY_DATA_LOGGING")

MEMORY = Capability("system_log", "the warnings and errors in memory")
_HANDLER = MEMORY.data_key("system_log", set_up_by="system_log")
_RECORDS = MEMORY.attribute("records")
_MOST = MEMORY.attribute("maxlen")
_NAME, _LEVEL, _MESSAGES, _EXCEPTION, _COUNT, _FIRST, _LAST = map(
    MEMORY.attribute,
    ("name", "level", "message", "exception", "count", "first_occurred", "timestamp"),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Remembered:
    """What one line of code has logged in this run. Not yet redacted."""

    logger: str
    level: str
    messages: list[str]
    """The latest distinct ones, oldest first."""
    may_lack_messages: bool
    traceback: str
    count: int
    first: float
    last: float


@FILE.probed
def log_file(hass: HomeAssistant) -> Path | None:
    """Return the log file, or None where none is written, as on Home Assistant OS."""
    path = hass.data.get(const.KEY_DATA_LOGGING)
    return Path(path) if path else None


def first_remembered(hass: HomeAssistant) -> float | None:
    """Return the time of the earliest record that `system_log` holds."""
    return min(map(_FIRST.of, list(_RECORDS.of(_HANDLER.of(hass)).values())), default=None)


def remembered(hass: HomeAssistant) -> tuple[list[Remembered], bool]:
    """Return what `system_log` holds, oldest first, and whether it may have dropped any."""
    store = _RECORDS.of(_HANDLER.of(hass))
    found = [
        Remembered(
            logger=_NAME.of(entry),
            level=_LEVEL.of(entry),
            messages=list(messages := _MESSAGES.of(entry)),
            may_lack_messages=len(messages) == _MOST.of(messages),
            traceback=_EXCEPTION.of(entry),
            count=_COUNT.of(entry),
            first=_FIRST.of(entry),
            last=_LAST.of(entry),
        )
        for entry in list(store.values())
    ]
    return found, len(found) >= _MOST.of(store)
