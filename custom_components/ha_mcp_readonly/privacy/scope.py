"""Decides which entities a caller may see."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise
from typing import Any

from homeassistant.auth.models import User
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er

from ..base.caller import Caller
from ..ha.companion_app import NOTIFY_PREFIX, registered_phones
from ..ha.exposure import exposure_test
from .hidden_names import HiddenNames
from .labels import hidden_by_labels, ids_of_phone, labelled_devices

HIDDEN = "[hidden]"

_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
_NAME_PART = re.compile(r"[^\W\d_]{3,}")
_START_OF_WORD = re.compile(r"(?<!\w)\w++\Z")
_REST_OF_WORD = re.compile(r"\w+")
_REGISTRY_ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])")
_DOTTED_NAME = re.compile(r"(?<![a-z0-9_])[a-z0-9_]++(?:\.[a-z0-9_]++)++", re.IGNORECASE)


class Scope:
    """One caller's sight of the home, for the length of one call."""

    def __init__(self, hass: HomeAssistant, caller: Caller, users: Iterable[User] = ()) -> None:
        """Raise if the scope cannot be worked out, so that such a caller gets nothing."""
        self._hass = hass
        self._caller = caller
        self._users = users
        self._is_exposed = exposure_test(hass) if caller.exposed_only else None
        labels = caller.hidden_labels
        self._labelled = hidden_by_labels(hass, labels) if labels else set()
        self.has_labelled = bool(self._labelled)
        self.is_everything = caller.sees_everything

    def includes(self, entity_id: str) -> bool:
        """Whether the entity may appear in an answer. It need not exist."""
        return self.is_everything or (
            entity_id not in self._labelled
            and self._caller.may_read(entity_id)
            and (self._is_exposed is None or self._is_exposed(entity_id))
        )

    def hides(self, entity_id: str) -> bool:
        """Whether this names an entity, or a phone's notify action, that is out of sight."""
        if self.is_everything:
            return False
        if entity_id in self._labelled:
            return True
        if self._hass.states.get(entity_id) or er.async_get(self._hass).async_is_registered(
            entity_id
        ):
            return not self.includes(entity_id)
        return entity_id.startswith(NOTIFY_PREFIX) and entity_id in self._unseen_phones

    def counts_hidden(self, entity_id: str) -> bool:
        """Whether this is a zone whose count would tell when a hidden person comes and goes."""
        return self.has_labelled and entity_id.startswith("zone.") and self._hides_a_person

    def includes_past(self, entity_id: str) -> bool:
        """Whether the entity's changes, and their times, may appear in an answer."""
        return self.includes(entity_id) and not self.counts_hidden(entity_id)

    def as_seen(self, state: State) -> State:
        """Return a visible entity's state, but only the place of a zone that counts the hidden."""
        if not self.counts_hidden(state.entity_id):
            return state
        return State(state.entity_id, HIDDEN, state.attributes, _LONG_AGO, _LONG_AGO, _LONG_AGO)

    def is_hidden_key(self, key: str) -> bool:
        """Whether what stands under this key in a configuration belongs to a labelled thing."""
        return key in self._labelled or key in self._config_ids

    def identifies_hidden(self, key: str, value: str) -> bool:
        """Whether a mapping that has this entry is the definition of a labelled thing."""
        match key:
            case "id":
                return value in self._config_ids
            case "unique_id":
                return value in self._unique_ids
            case "alias" | "name":
                return value in self._names
        return False

    def hides_device(self, device: dr.AnyDeviceEntry) -> bool:
        """Whether a device is out of sight: its name would give away its hidden entities."""
        if self.is_everything:
            return False
        entries = er.async_entries_for_device(
            er.async_get(self._hass), device.id, include_disabled_entities=True
        )
        if entries:
            return not any(self.includes(entry.entity_id) for entry in entries)
        return self._caller.exposed_only or device.id in self._labelled_devices

    def mask(self, text: str, known: str = "") -> str:
        """Replace hidden things' ids and names in text, except those the caller has sent."""
        if self.is_everything:
            return text

        def is_sent(words: str) -> bool:
            return words in known and bool(re.search(rf"(?<!\w){re.escape(words)}(?!\w)", known))

        def name(match: re.Match[str]) -> str:
            # Within an id, it is judged by the whole id.
            tail = _REST_OF_WORD.match(match.string, match.end())
            head = _START_OF_WORD.search(match.string[max(0, match.start() - 255) : match.start()])
            whole = f"{head[0] if head else ''}{match[0]}{tail[0] if tail else ''}"
            return match[0] if is_sent(whole.lower()) else HIDDEN

        def dotted(match: re.Match[str]) -> str:
            # Any two neighbours can be an id, as in `states.light.porch.state`.
            ids = map(".".join, pairwise(match[0].lower().split(".")))
            return HIDDEN if any(self.hides(id_) and not is_sent(id_) for id_ in ids) else match[0]

        def registry_id(match: re.Match[str]) -> str:
            return HIDDEN if self._hides_id(match[0]) and not is_sent(match[0]) else match[0]

        for pattern in self._names.patterns_for(text):
            text = pattern.sub(name, text)
        return _REGISTRY_ID.sub(registry_id, _DOTTED_NAME.sub(dotted, text))

    def is_named_in(self, *parts: object) -> bool:
        """Whether a record names a hidden thing. The rest of it then tends to tell its state."""
        return not self.is_everything and self.mask(text := " ".join(map(str, parts))) != text

    def without_hidden(self, data: Any) -> Any:
        """Copy JSON data less hidden entities: list members, keys, records and state objects."""
        if self.is_everything:
            return data
        if isinstance(data, list):
            return [self.without_hidden(item) for item in data if not self._is_hidden(item)]
        if isinstance(data, dict):
            if "state" in data and self._is_hidden(data.get("entity_id")):
                return HIDDEN
            return {
                key: self.without_hidden(item)
                for key, item in data.items()
                if not self._is_hidden(key)
            }
        return self.mask(data) if isinstance(data, str) else data

    @cached_property
    def _labelled_entries(self) -> list[er.RegistryEntry]:
        return list(filter(None, map(er.async_get(self._hass).async_get, self._labelled)))

    @cached_property
    def _unique_ids(self) -> set[str]:
        return {str(entry.unique_id) for entry in self._labelled_entries}

    @cached_property
    def _config_ids(self) -> set[str]:
        """An automation's id, or a script's or helper's key, is its entity's unique id."""
        return {str(e.unique_id) for e in self._labelled_entries if e.config_entry_id is None}

    @cached_property
    def _labelled_devices(self) -> dict[str, dr.AnyDeviceEntry]:
        return {each.id: each for each in labelled_devices(self._hass, self._caller.hidden_labels)}

    @cached_property
    def _hides_a_person(self) -> bool:
        return any(id_.startswith("person.") for id_ in self._labelled)

    @cached_property
    def _hidden_persons(self) -> list[State]:
        return [p for p in self._hass.states.async_all("person") if p.entity_id in self._labelled]

    @cached_property
    def _hidden_users(self) -> dict[str, str]:
        """The names of hidden people's accounts, by id."""
        ids = {person.attributes.get("user_id") for person in self._hidden_persons}
        return {user.id: user.name or "" for user in self._users if user.id in ids}

    @cached_property
    def _unseen_phones(self) -> set[str]:
        """The notify actions of phones that are out of sight: each has its phone's name."""
        return {
            phone.notify_action
            for phone in registered_phones(self._hass)
            if (own := ids_of_phone(self._hass, phone) - {phone.notify_action})
            or self._caller.exposed_only
            if not any(map(self.includes, own))
        }

    @cached_property
    def _names(self) -> HiddenNames:
        names = {id_.partition(".")[2] for id_ in self._labelled}
        names |= {str(state.name) for state in map(self._hass.states.get, self._labelled) if state}
        # Its entry in a file has the name from before any renaming in the UI.
        names |= {e.original_name or "" for e in self._labelled_entries if not e.config_entry_id}
        device_ids = {entry.device_id for entry in self._labelled_entries if entry.device_id}
        for device in map(
            dr.async_get(self._hass).async_get, {*device_ids, *self._labelled_devices}
        ):
            if device and self.hides_device(device):
                names |= {device.name or "", device.name_by_user or ""}
        # People are mostly called by a part of their name.
        for whole in (*(str(p.name) for p in self._hidden_persons), *self._hidden_users.values()):
            names |= {whole, *filter(str.istitle, _NAME_PART.findall(whole))}
        return HiddenNames(names - {""}, self._names_in_sight)

    def _names_in_sight(self) -> str:
        areas = ar.async_get(self._hass).async_list_areas()
        states = (s for s in self._hass.states.async_all() if self.includes(s.entity_id))
        entries = er.async_get(self._hass).entities.values()
        return "\n".join(
            [
                *(f"{area.id}\n{area.name}" for area in areas),
                *(f"{state.entity_id}\n{state.name}" for state in states),
                *(e.entity_id for e in entries if e.disabled_by and self.includes(e.entity_id)),
            ]
        )

    def _hides_id(self, id_: str) -> bool:
        """Whether this is the id that a registry gave to a hidden entity, device or account."""
        if entry := er.async_get(self._hass).async_get(id_):
            return not self.includes(entry.entity_id)
        device = dr.async_get(self._hass).async_get(id_)
        return self.hides_device(device) if device else id_ in self._hidden_users

    def _is_hidden(self, value: object) -> bool:
        if isinstance(value, dict):
            # A helper's or a person's record in storage.
            return "name" in value and self.identifies_hidden("id", str(value.get("id")))
        return isinstance(value, str) and "." in value and self.hides(value)
