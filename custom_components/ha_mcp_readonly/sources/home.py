"""What lives as long as the config entry, and the view of the home that one call gets."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, cast

from homeassistant.auth.models import User
from homeassistant.config_entries import ConfigEntry
from homeassistant.core import CoreState, HomeAssistant

from ..answers.errors import SourceError
from ..privacy.caller import Caller
from ..privacy.redactor import Redactor
from ..settings import Settings
from .pacing import async_sized
from .scope import Scope
from .secrets import SecretKeeper


class Runtime:
    """The loaded integration: its settings, and the indexes and workers made on first use."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        self.hass = hass
        self.entry = entry
        self.settings = Settings.from_options(entry.options)
        self._secrets = SecretKeeper(hass, entry, self.settings.share_location)
        self._shared: dict[object, object] = {}
        self._is_unloaded = False
        entry.async_on_unload(self._unloaded)

    def _unloaded(self) -> None:
        self._is_unloaded = True

    def shared[T](self, factory: Callable[[Runtime], T]) -> T:
        """Return the one object that `factory` makes, making it if nobody has asked before."""
        if factory not in self._shared:
            self._shared[factory] = factory(self)
        return cast("T", self._shared[factory])

    def listen(
        self,
        event_type: Any,
        listener: Callable[[Any], Any],
        event_filter: Callable[[Any], bool] | None = None,
    ) -> None:
        """Listen to the event bus until unload. Both functions must be marked `@callback`."""
        # A call that outlives the entry must not start what nothing would end.
        if self._is_unloaded:
            raise SourceError("The integration has just been unloaded. Try again.")
        self.entry.async_on_unload(self.hass.bus.async_listen(event_type, listener, event_filter))

    def caller(
        self, user: User | None, exposed_only: bool = False, hidden_labels: Iterable[str] = ()
    ) -> Caller:
        """Join a key's scope with the integration's: each can only narrow the other."""
        return Caller(
            user,
            exposed_only or self.settings.exposed_only,
            self.settings.hidden_labels.union(hidden_labels),
        )

    async def async_home(
        self, caller: Caller, *, check_files: bool = False, strict: bool = False, sent: str = ""
    ) -> Home:
        """Open the home for one call. The flags are those of `SecretKeeper.async_redactor`."""
        redactor = await self._secrets.async_redactor(check_files=check_files, strict=strict)
        return Home(
            self.hass, self, caller, Scope(self.hass, caller), redactor, redactor.for_echo(), sent
        )


@dataclass(frozen=True, slots=True)
class Home:
    """The home as one caller may see it. Only sources read `hass` from it."""

    hass: HomeAssistant
    runtime: Runtime
    caller: Caller
    scope: Scope
    redact: Redactor
    echo: Redactor
    sent: str
    """The call's arguments in lower case. Masking an id in them would tell hidden from missing."""

    def can_see(self, entity_id: str) -> bool:
        """Whether the entity may appear in an answer. It need not exist."""
        return self.scope.includes(entity_id)

    @property
    def config_dir(self) -> Path:
        """The config folder."""
        return Path(self.hass.config.config_dir)

    @property
    def is_starting(self) -> bool:
        """Whether Home Assistant is still setting integrations up."""
        return self.hass.state in (CoreState.not_running, CoreState.starting)

    def has(self, integration: str) -> bool:
        """Whether an integration is set up."""
        return integration in self.hass.config.components

    def require(self, integration: str) -> None:
        """Fail with the reason when an optional integration is not set up."""
        if not self.has(integration):
            state = "has not started yet" if self.is_starting else "is not set up"
            raise SourceError(f"This needs the {integration} integration, which {state}.")

    def safe_data(self, value: object, key: str | None = None) -> Any:
        """Copy any value into JSON types, without credentials or hidden entities."""
        return self.scope.without_hidden(self.redact.data(value, key))

    def safe_attributes(self, entity_id: str, attributes: Mapping[str, Any]) -> dict[str, Any]:
        """Copy an entity's attributes, without credentials or hidden entities."""
        redacted = self.redact.attributes(entity_id, attributes)
        return cast("dict[str, Any]", self.scope.without_hidden(redacted))

    async def async_safe_attributes(
        self, entity_id: str, attributes: Mapping[str, Any]
    ) -> dict[str, Any]:
        """Do the same for attributes that may be huge."""
        redact = partial(self.redact.attributes, entity_id, attributes)
        return cast(
            "dict[str, Any]", self.scope.without_hidden(await async_sized(redact, attributes))
        )

    def safe_text(self, text: str) -> str:
        """Mask credentials and hidden entities in free text from the home."""
        return self.scope.mask(self.redact.text(text))

    def safe_echo(self, text: str) -> str:
        """Mask text that may repeat what the caller sent, without confirming a guess."""
        return self.scope.mask(self.echo.text(text), self.sent)
