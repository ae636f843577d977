"""The view of the home that one call gets."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, cast

from astral import Observer  # type: ignore[import-untyped]
from homeassistant.core import CoreState, HomeAssistant

from ..base.answers.fit import BEFORE_CUT
from ..base.caller import Caller
from ..base.errors import SourceError
from ..base.pacing import async_sized, has_at_most, paced
from ..base.runtime import Runtime
from .gate import Gate
from .learning import SecretKeeper
from .redactor import Redactor
from .scope import Scope

_SMALL = 300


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

    @property
    def sun_observer(self) -> Observer:
        """The home's place as it may be shown, for reckoning the sun at times that a caller picks.

        From the exact place, a few chosen offsets or thresholds would narrow it down to metres.
        """
        config, shown = self.hass.config, self.redact.data
        return Observer(
            shown(config.latitude, "latitude"),
            shown(config.longitude, "longitude"),
            config.elevation,
        )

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
        redacted = await async_sized(redact, attributes)
        return cast("dict[str, Any]", await self._async_without_hidden(redacted))

    async def _async_without_hidden(self, data: Any) -> Any:
        """Scope reads the registries, so large data stays on the event loop, a piece at a time."""
        if self.scope.is_everything or has_at_most(data, _SMALL) or isinstance(data, str):
            return self.scope.without_hidden(data)
        # Each member is first judged without what is nested in it.
        if isinstance(data, list):
            return [
                await self._async_without_hidden(item)
                async for item in paced(data)
                if not isinstance(item, str) or self.scope.without_hidden([item])
            ]
        shallow = {key: None if isinstance(v, dict | list) else v for key, v in data.items()}
        if "state" in data and isinstance(hidden := self.scope.without_hidden(shallow), str):
            return hidden
        return {
            key: await self._async_without_hidden(item)
            async for key, item in paced(data.items())
            if self.scope.without_hidden({key: None})
        }

    def safe_text(self, text: str) -> str:
        """Mask credentials and hidden entities in free text from the home."""
        return self.scope.mask(self.redact.text(text))

    async def async_gated[T](self, answer: T, quoted: str = "") -> T:
        """Mask every string of an answer: a record, rows or text. All that leaves passes here.

        `quoted` is text from the caller that the answer may repeat.
        """
        gate = Gate(
            self.redact.sparing(quoted), self.echo, partial(self.scope.mask, known=self.sent)
        )
        return await gate.async_pass(answer)

    async def async_message_mask(self) -> Callable[[str], str]:
        """Return what redacts the messages that runs write: logbook rows and notifications."""
        return await self.runtime.shared(SecretKeeper).async_message_mask(self.redact)


async def async_open_home(
    runtime: Runtime,
    caller: Caller,
    *,
    check_files: bool = False,
    strict: bool = False,
    sent: str = "",
    quoted: str = "",
) -> Home:
    """Open the home for one call. The flags are those of `SecretKeeper.async_redactor`."""
    hass, keeper = runtime.hass, runtime.shared(SecretKeeper)
    redactor = await keeper.async_redactor(check_files=check_files, strict=strict)
    BEFORE_CUT.set(redactor.sparing(quoted).text)
    scope = Scope(hass, caller, await hass.auth.async_get_users() if caller.hidden_labels else ())
    return Home(hass, runtime, caller, scope, redactor, redactor.for_echo(), sent)
