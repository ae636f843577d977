"""What a label covers: its entities and, when it hides, all that tells where a person is."""

from collections.abc import Iterable, Iterator

from homeassistant.const import ATTR_RESTORED
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er

from ..ha.companion_app import Phone, registered_phones

_TRACKER = "device_tracker."


def labelled_entity_ids(hass: HomeAssistant, label_ids: Iterable[str]) -> set[str]:
    """Return the entities that carry one of these labels, or whose device or area does."""
    entities, devices = er.async_get(hass), dr.async_get(hass)
    found: list[er.RegistryEntry] = []
    for label_id in label_ids:
        found += er.async_entries_for_label(entities, label_id)
        for device in dr.async_entries_for_label(devices, label_id):
            for each in (device, *dr.async_entries_for_parent_device(devices, device.id)):
                found += er.async_entries_for_device(entities, each.id, True)
        for area in ar.async_entries_for_label(ar.async_get(hass), label_id):
            found += er.async_entries_for_area(entities, area.id)
            for device in dr.async_entries_for_area(devices, area.id):
                own = er.async_entries_for_device(entities, device.id, True)
                found += (entry for entry in own if entry.area_id is None)
    return {entry.entity_id for entry in found}


def labelled_devices(hass: HomeAssistant, label_ids: Iterable[str]) -> Iterator[dr.AnyDeviceEntry]:
    """Yield the devices that carry one of these labels, or whose parent or area does."""
    devices = dr.async_get(hass)
    for label_id in label_ids:
        for device in dr.async_entries_for_label(devices, label_id):
            yield device
            yield from dr.async_entries_for_parent_device(devices, device.id)
        for area in ar.async_entries_for_label(ar.async_get(hass), label_id):
            yield from dr.async_entries_for_area(devices, area.id)


def hidden_by_labels(hass: HomeAssistant, label_ids: frozenset[str]) -> set[str]:
    """Return the ids of the entities and notify actions that these labels hide.

    A person, their trackers and their phones each tell where the others are, so they go together.
    """
    hidden = labelled_entity_ids(hass, label_ids)
    phones = registered_phones(hass)
    devices = dr.async_get(hass)
    # Each pair says: if one of these ids is hidden, so are all of those.
    links: list[tuple[set[str], set[str]]] = []
    for phone in phones:
        own = ids_of_phone(hass, phone)
        links.append(({id_ for id_ in own if id_.startswith((_TRACKER, "notify."))}, own))
        handsets = dr.async_entries_for_config_entry(devices, phone.entry_id)
        if any(handset.labels & label_ids for handset in handsets):
            hidden |= own | {person.entity_id for person in _persons(hass, phone.user_id)}
    for person in hass.states.async_all("person"):
        trackers = set(person.attributes.get("device_trackers", ()))
        user_id = person.attributes.get("user_id")
        carried = (id_ for p in phones if p.user_id == user_id for id_ in ids_of_phone(hass, p))
        core = {person.entity_id, *trackers}
        links.append((core, {*core, *carried, *_beside(hass, trackers)}))
    # A person who is disabled or not yet loaded lists no trackers, so any may be theirs.
    if any(id_.startswith("person.") and not _is_loaded(hass, id_) for id_ in hidden):
        hidden |= _unclaimed(hass, phones)
    while reached := [ids for causes, ids in links if causes & hidden and not ids <= hidden]:
        hidden.update(*reached)
    return hidden | _removed(hass, label_ids)


def _removed(hass: HomeAssistant, label_ids: frozenset[str]) -> set[str]:
    """The recorder still has the past of an entity that was deleted with its label on."""
    entities = er.async_get(hass)
    return {
        entry.entity_id
        for entry in entities.deleted_entities.values()
        if not label_ids.isdisjoint(entry.labels)
        and not entities.async_is_registered(entry.entity_id)
        and hass.states.get(entry.entity_id) is None
    }


def _is_loaded(hass: HomeAssistant, entity_id: str) -> bool:
    state = hass.states.get(entity_id)
    return state is not None and ATTR_RESTORED not in state.attributes


def _unclaimed(hass: HomeAssistant, phones: Iterable[Phone]) -> set[str]:
    """Return the trackers and phones that are no loaded person's."""
    persons = hass.states.async_all("person")
    claimed = {id_ for person in persons for id_ in person.attributes.get("device_trackers", ())}
    known = {*hass.states.async_entity_ids("device_tracker"), *er.async_get(hass).entities}
    trackers = {id_ for id_ in known if id_.startswith(_TRACKER)}
    for phone in phones:
        if _persons(hass, phone.user_id):
            claimed |= ids_of_phone(hass, phone)
    trackers -= claimed
    return {*trackers, *_beside(hass, trackers)}


def _persons(hass: HomeAssistant, user_id: str) -> list[State]:
    return [p for p in hass.states.async_all("person") if p.attributes.get("user_id") == user_id]


def ids_of_phone(hass: HomeAssistant, phone: Phone) -> set[str]:
    """Return a phone's entities and its notify action."""
    entries = er.async_entries_for_config_entry(er.async_get(hass), phone.entry_id)
    return {phone.notify_action, *(entry.entity_id for entry in entries)}


def _beside(hass: HomeAssistant, trackers: set[str]) -> Iterator[str]:
    """Yield the entities of the trackers' devices, but for a router that tracks others too."""
    entities = er.async_get(hass)
    for tracker in filter(None, map(entities.async_get, trackers)):
        if tracker.device_id:
            entries = er.async_entries_for_device(entities, tracker.device_id, True)
            ids = {entry.entity_id for entry in entries}
            if not any(id_.startswith(_TRACKER) for id_ in ids - trackers):
                yield from ids
