"""Hands out redactors that know every credential the home holds at that moment."""

import asyncio
from collections.abc import Callable, Hashable, Iterable
from urllib.parse import urlsplit

from homeassistant.auth.models import User
from homeassistant.config_entries import SIGNAL_CONFIG_ENTRY_CHANGED, ConfigEntry
from homeassistant.core import Event, callback
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.util.network import is_ip_address

from ...base.errors import SourceError
from ...base.pacing import paced
from ...base.reloads import Reloads
from ...base.runtime import Runtime
from ...base.wording import some
from ...ha.capability import CapabilityError
from ...ha.credentials import STORES, Store, check_stamps
from ..mask import MASK, Detail
from ..memory import Memory, Secret, secrets_in
from ..redactor import Redactor
from .entities import EntitySecrets
from .files import FileSecrets, SecretFiles
from .ids import Ids, Vocabulary
from .runs import MESSAGE_WRITERS, CopiedSecrets, RunSecrets

_FILES, _STAMPS = "files", "stamps"


class SecretKeeper:
    """Reads nothing until first asked; from then on, only what has changed."""

    def __init__(self, runtime: Runtime) -> None:
        """Prepare to learn. Listeners end when the entry unloads."""
        self._hass = hass = runtime.hass
        self._runtime = runtime
        self._share_location = runtime.settings.share_location
        self._memory = Memory()
        self._ids = Ids(hass)
        self._memory.knowledge.is_id = self._ids.has
        self._memory.knowledge.names = self._ids.names
        self._entities = EntitySecrets(hass, self._memory, self._ids)
        self._runs = RunSecrets(hass, MESSAGE_WRITERS)
        self._copies = CopiedSecrets(hass)
        self._files: SecretFiles | None = None
        self._from_files: FileSecrets | None = None
        self._lock = asyncio.Lock()
        self._marks: list[Hashable] = []
        self._changed_entries: set[str] = set()
        self._changed_devices: set[str] = set()
        self._reloads_seen = 0
        self._failures: dict[str, str] = {}

    @property
    def _reloads(self) -> int:
        """Home Assistant reads secrets files only as it reloads something."""
        return self._runtime.shared(Reloads).count

    async def async_redactor(self, *, check_files: bool = False, strict: bool = False) -> Redactor:
        """Return a redactor with a count of zero.

        `strict` is for callers that show configuration, where only knowing a value can mask it:
        they get `SourceError` if a source could not be read. `check_files` also notices a file
        that was edited but not yet reloaded, for those that show files or logs.
        """
        check_files |= strict and bool(self._failures)
        if (
            check_files
            or self._lock.locked()
            or self._changed_entries
            or self._changed_devices
            or self._entities.is_stale
            or self._copies.is_stale
            or self._memory.has_new_phrases
            or self._reloads != self._reloads_seen
            or self._take_marks(await self._hass.auth.async_get_users()) != self._marks
        ):
            async with self._lock:
                await self._async_catch_up(check_files)
        if (check_files or strict) and self._failures:
            raise SourceError(
                f"{' '.join(dict.fromkeys(self._failures.values()))} Files, configuration, logs "
                "and traces are withheld, because credentials in them could not be masked."
            )
        return Redactor(self._memory.knowledge, share_location=self._share_location)

    async def async_message_mask(self, redactor: Redactor) -> Callable[[str], str]:
        """Return what masks in a message all that is masked in the runs that write messages."""
        try:
            masks = await self._runs.async_masks(redactor)
        except CapabilityError:
            return _withheld("traces")
        if self._failures:
            return _withheld("a source of credentials")
        used = (value for values in self._memory.knowledge.in_runs.values() for value in values)
        return redactor.also_masking(masks | dict.fromkeys(used, MASK)).message

    async def _async_catch_up(self, check_files: bool) -> None:
        """Learn what is new. A call may be cancelled here, so marks are set after each step."""
        if self._files is None:
            self._files = SecretFiles(self._hass.config.config_dir, self._ids.is_registered)
            self._listen()
        await self._async_read_stores()
        if check_files or self._reloads != self._reloads_seen:
            await self._async_read_files(self._files)
        await self._entities.async_catch_up()
        async for entry_id in paced(list(self._changed_entries)):
            self._read_entry(entry_id)
        await self._ids.async_add_devices(devices := list(self._changed_devices))
        self._changed_devices.difference_update(devices)
        if self._copies.is_stale:
            masks = await self._copies.async_masks(Redactor(self._memory.knowledge))
            await self._async_hold("runs", (Secret(each, is_guess=True) for each in masks))
        if self._memory.knowledge.is_partial != bool(self._failures):
            self._memory.knowledge.is_partial = bool(self._failures)
            self._memory.changed()
        if self._memory.has_new_phrases and self._from_files:
            vocabulary = Vocabulary(self._hass, self._from_files.words)
            async for word in paced(self._memory.unjudged_phrases()):
                self._memory.is_public[word] = vocabulary.has(word)
            self._memory.publish_phrases()

    @callback
    def _listen(self) -> None:
        hass = self._hass
        self._changed_entries.update(
            entry.entry_id for entry in hass.config_entries.async_entries()
        )
        self._changed_devices.update(device.id for device in dr.async_get(hass).devices)
        for unsubscribe in (
            async_dispatcher_connect(hass, SIGNAL_CONFIG_ENTRY_CHANGED, self._on_entry_change),
            hass.bus.async_listen(dr.EVENT_DEVICE_REGISTRY_UPDATED, self._on_device_change),
            *self._entities.listen(),
            self._copies.listen(),
        ):
            self._runtime.entry.async_on_unload(unsubscribe)

    @callback
    def _on_entry_change(self, _change: object, entry: ConfigEntry) -> None:
        self._changed_entries.add(entry.entry_id)

    @callback
    def _on_device_change(self, event: Event[dr.EventDeviceRegistryUpdatedData]) -> None:
        self._changed_devices.add(event.data["device_id"])

    async def _async_read_files(self, files: SecretFiles) -> None:
        reloads = self._reloads
        found = await asyncio.to_thread(files.read, reloads != self._reloads_seen)
        if found is not self._from_files:
            self._memory.knowledge.secret_files = found.secret_files
            self._ids.in_files = found.ids
            self._ids.names.update(found.names)
            self._entities.note_lock_numbers(found.lock_numbers)
            await self._async_hold(_FILES, found.secrets)
            self._from_files = found
            self._failures.pop(_FILES, None)
            if found.unreadable:
                self._failures[_FILES] = f"Could not read {some(found.unreadable)}."
        self._reloads_seen = reloads

    def _read_entry(self, entry_id: str) -> None:
        entry = self._hass.config_entries.async_get_entry(entry_id)
        held = (
            [entry.data, entry.options, *(s.data for s in entry.subentries.values())]
            if entry
            else []
        )
        secrets = frozenset(secrets_in(held, self._ids.is_registered))
        self._memory.hold(("entry", entry_id), secrets)
        self._ids.add_names(entry and entry.domain)
        self._changed_entries.discard(entry_id)

    def _take_marks(self, users: list[User]) -> list[Hashable]:
        config = self._hass.config
        marks = [self._mark(store, users) for store in STORES]
        return [*marks, (config.latitude, config.longitude, config.external_url, len(users))]

    def _mark(self, store: Store, users: list[User]) -> Hashable:
        try:
            return (store.mark(self._hass, users),)
        except CapabilityError as error:
            return str(error)

    async def _async_read_stores(self) -> None:
        users = await self._hass.auth.async_get_users()
        if (marks := self._take_marks(users)) == self._marks and _STAMPS not in self._failures:
            return
        for number, store in enumerate(STORES):
            if not self._marks or marks[number] != self._marks[number]:
                values = self._tried(store.name, lambda: store.values(self._hass, users))  # noqa: B023
                if values is not None:
                    await self._async_hold(store.name, map(Secret, values))
        if not self._marks or _STAMPS in self._failures:
            self._tried(_STAMPS, check_stamps)
        self._ids.of_users = frozenset(user.id for user in users)
        self._read_core_config()
        self._marks = marks

    def _tried[T](self, source: str, read: Callable[[], T]) -> T | None:
        self._failures.pop(source, None)
        try:
            return read()
        except CapabilityError as error:
            self._failures[source] = str(error)
        return None

    def _read_core_config(self) -> None:
        config, knowledge = self._hass.config, self._memory.knowledge
        position = (config.latitude, config.longitude)
        if position != knowledge.position and any(position):
            knowledge.position = position
            self._memory.changed()
        host = urlsplit(config.external_url or "").hostname or ""
        is_public = "." in host and not is_ip_address(host) and not host.endswith(".local")
        hosts = [Secret(host, credential=False, detail=Detail.HOST)] * is_public
        self._memory.hold("external URL", frozenset(hosts))

    async def _async_hold(self, source: str, secrets: Iterable[Secret]) -> None:
        held = frozenset(secrets)
        async for secret in paced(held):
            self._memory.learn(secret)
        self._memory.hold(source, held)


def _withheld(unread: str) -> Callable[[str], str]:
    return lambda text: text and f"{MASK} (withheld, as {unread} could not be read)"
