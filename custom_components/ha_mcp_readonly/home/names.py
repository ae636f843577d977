"""From the name that a caller typed to the thing. An ambiguous name gets the candidates."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import label_registry as lr

from ..base.errors import NotFoundError
from ..base.pacing import async_sized, paced
from ..base.wording import listing
from ..privacy.view import Home
from .areas import area_name
from .entity_index import EntityInfo, async_entity_index, read_entity_info
from .entity_search import Closeness, Hit, async_search
from .matching import ambiguous, async_find_each, looks_like_entity_id, not_found, resolve
from .spelling import squash, telling_words
from .successors import async_suggest_entity

_SUGGESTIONS = 3
_FEW = 4


@dataclass(frozen=True, slots=True)
class Resolved:
    """The entities that a list of names gave, and why each other name gave none."""

    entity_ids: list[str]
    problems: list[str]


async def async_named_entities(
    home: Home, text: str, domains: Collection[str] = ()
) -> list[EntityInfo]:
    """Return the visible entities that an id, a name or an alias fits best, in these domains."""
    if (entity_id := _by_id(home, text, domains)) and (entity := read_entity_info(home, entity_id)):
        return [entity]
    # An id is exact: one that does not exist is not taken for a similar one.
    if looks_like_entity_id(text.lower()):
        return []
    hits = await _async_hits(home, text, domains)
    best = _best(hits)
    for guess in text.split("|")[:_FEW] if "|" in text else ():
        best = best or _best(hits := await _async_hits(home, guess, domains))
    if best and hits[0].closeness is not Closeness.WHOLE_NAME:
        # Automations are named after the things that they work with.
        things = [entity for entity in best if entity.domain != "automation"]
        return _main(best if domains else things or best)
    return best


async def async_resolve_entity(home: Home, text: str, domains: Collection[str] = ()) -> str:
    """Return the id of the one entity that is meant."""
    if entity_id := _by_id(home, text, domains):
        return entity_id
    best = await async_named_entities(home, text, domains)
    # The name that the UI shows goes before an id that happens to have the same words.
    called = "".join(telling_words(text))
    if len(shown := [entity for entity in best if squash(entity.name) == called] or best) == 1:
        return shown[0].entity_id
    kind = " or ".join(sorted(domains)) or "entity"
    if best:
        raise ambiguous(kind, text, [_described(home, entity) for entity in best])
    near = await _async_near(home, text, domains)
    raise not_found(kind, text, near, "search_entities finds ids.")


async def async_resolve_entities(
    home: Home, texts: Sequence[str], domains: Collection[str] = ()
) -> Resolved:
    """Resolve each name. Fails only when none of them gives an entity.

    One of a few names that fits a few entities gives them all, which spares the caller a call.
    """
    notes = []

    async def find(text: str) -> list[str]:
        if len(texts) <= _FEW and not _by_id(home, text, domains):
            ids = [each.entity_id for each in await async_named_entities(home, text, domains)]
            if 1 < len(ids) <= _FEW:
                notes.append(f"{text!r} fits {listing(ids, 'and')}.")
            if 0 < len(ids) <= _FEW:
                return ids
        return [await async_resolve_entity(home, text, domains)]

    found, problems = await async_find_each(texts, find)
    return Resolved(list(dict.fromkeys(chain(*found))), [*problems, *notes])


async def _async_hits(home: Home, text: str, domains: Collection[str]) -> list[Hit]:
    index = await async_entity_index(home)
    entities = [each for each in index.entities.values() if not domains or each.domain in domains]
    return await async_search(home, index, text, entities)


async def _async_near(home: Home, text: str, domains: Collection[str]) -> list[str]:
    """Suggest for a slip, for a wrong domain, or for a last word that no name has."""
    hits = await _async_hits(home, text, domains)
    shorter = text.partition(".")[2] if "." in text else " ".join(telling_words(text)[:-1])
    if shorter and not hits:
        hits = await _async_hits(home, shorter, domains)
    near = [hit.entity.entity_id for hit in hits]
    meant = await async_suggest_entity(home, text) if looks_like_entity_id(text.lower()) else None
    if meant and (not domains or meant.partition(".")[0] in domains):
        near.insert(0, meant)
    return list(dict.fromkeys(near))[:_SUGGESTIONS]


def _main(entities: list[EntityInfo]) -> list[EntityInfo]:
    """Of one device's entities, keep the one that the others are named after, if there is one."""
    first = min(entities, key=lambda entity: len(entity.name))
    is_main = first.device_id and all(
        each is first
        or (each.device_id == first.device_id and each.name.startswith(f"{first.name} "))
        for each in entities
    )
    return [first] if is_main else entities


def _by_id(home: Home, text: str, domains: Collection[str]) -> str | None:
    """Try the entity id, the registry's id, and the `id` of an automation, script or scene."""
    registry = er.async_get(home.hass)
    lowered = text.lower()
    entry = registry.async_get(lowered)
    candidates = (
        entry.entity_id if entry else lowered if home.hass.states.get(lowered) else None,
        *(registry.async_get_entity_id(domain, domain, text) for domain in domains),
        registry.async_get_entity_id("scene", "homeassistant", text) if domains else None,
    )
    for entity_id in filter(None, candidates):
        if (not domains or entity_id.partition(".")[0] in domains) and home.can_see(entity_id):
            return entity_id
    return None


def _best(hits: list[Hit]) -> list[EntityInfo]:
    """Keep the closest hits. A misspelling is only ever a suggestion."""
    if not hits or hits[0].closeness is Closeness.MISSPELT:
        return []
    best = [hit.entity for hit in hits if hit.closeness is hits[0].closeness]
    return [entity for entity in best if not entity.disabled] or best


def _described(home: Home, entity: EntityInfo) -> str:
    area = area_name(home, entity.area_id)
    return (
        f"{entity.entity_id} ({entity.name}, {area})"
        if area
        else f"{entity.entity_id} ({entity.name})"
    )


def device_name(device: dr.AnyDeviceEntry) -> str:
    """Return the name that the UI shows."""
    return device.name_by_user or device.name or device.id


async def async_visible_devices(home: Home) -> list[dr.AnyDeviceEntry]:
    """Return the devices and child devices that the caller may see."""
    registry = dr.async_get(home.hass)
    devices: list[dr.AnyDeviceEntry] = [*registry.devices, *registry.child_devices]
    if home.scope.is_everything:
        return devices
    return [device async for device in paced(devices) if not home.scope.hides_device(device)]


async def async_resolve_device(home: Home, text: str) -> dr.AnyDeviceEntry:
    """Return the one visible device with this id or name, or the device of an entity so named."""
    registry = dr.async_get(home.hass)
    entry = er.async_get(home.hass).async_get(text.lower())
    device_id = entry.device_id if entry and home.can_see(entry.entity_id) else text.lower()
    device = registry.async_get(device_id) if device_id else None
    if device and not home.scope.hides_device(device):
        return device

    def names(device: dr.AnyDeviceEntry) -> list[str]:
        return [device.id, *map(home.redact.text, {device_name(device): 0, device.name or "": 0})]

    devices = await async_visible_devices(home)
    # Masking and ranking every name is slow, and is needed only to suggest one.
    words = telling_words(text)
    among = [
        device
        async for device in paced(devices)
        if (own := squash(f"{device.name_by_user or ''} {device.name or ''}"))
        if all(word in own for word in words)
    ] or devices
    advice = "list_items(kind=devices) lists them."
    try:
        return await async_sized(partial(resolve, "device", text, among, names, advice), among, 50)
    except NotFoundError:
        owners = {each.device_id for each in await async_named_entities(home, text)}
        if len(owners) == 1 and (owner := next((d for d in devices if d.id in owners), None)):
            return owner
        raise


def resolve_label(home: Home, text: str) -> lr.LabelEntry:
    """Return the one label with this id or name."""
    labels = list(lr.async_get(home.hass).async_list_labels())
    return resolve("label", text, labels, lambda label: (label.label_id, label.name))
