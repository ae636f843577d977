"""Whose phone each registration of the companion app is, which only its entry's data tells."""

from dataclasses import dataclass

from homeassistant.core import HomeAssistant
from homeassistant.util import slugify

from .capability import Capability

COMPANION_APP = Capability("companion app", "whose phones hidden labels cover")

_DOMAIN = "mobile_app"
NOTIFY_PREFIX = f"notify.{_DOMAIN}_"


@dataclass(frozen=True, slots=True)
class Phone:
    """One registration."""

    entry_id: str
    user_id: str
    notify_action: str


@COMPANION_APP.probed
def registered_phones(hass: HomeAssistant) -> list[Phone]:
    """Return every phone, loaded or not."""
    try:
        return [
            Phone(
                entry.entry_id,
                entry.data["user_id"],
                "notify." + slugify(f"{_DOMAIN}_{entry.data['device_name']}"),
            )
            for entry in hass.config_entries.async_entries(_DOMAIN, include_ignore=False)
        ]
    except KeyError as err:
        COMPANION_APP.fail(f"{err} in the data of a {_DOMAIN} entry")
