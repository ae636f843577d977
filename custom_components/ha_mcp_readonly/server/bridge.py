"""Carries a message from aiohttp to the MCP SDK, whose server starts with the first client."""

import asyncio
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Final

from aiohttp import web
from homeassistant.loader import async_get_loaded_integration

from ..base.runtime import Runtime
from ..const import DOMAIN, MCP_PATH
from ..ha.capability import Capability
from ..privacy.bug_reports import report_bug
from ..tools.prompts import INSTRUCTIONS
from .auth import Visitor
from .jsonrpc import Code, Json, RpcError
from .methods import METHODS, Call, Method
from .refusal import Reason, RefusedError

if TYPE_CHECKING:
    from .sdk import Sdk

_SDK: Final = Capability("MCP", "MCP requests")
_SENDER: Final = f"{DOMAIN}.sender"
# The reply is always JSON and the body has parsed as JSON, whatever the client declared.
_JSON_HEADERS: Final = [(b"accept", b"application/json"), (b"content-type", b"application/json")]


def installed_version(runtime: Runtime) -> str:
    """Return the integration's version, from its manifest."""
    return str(async_get_loaded_integration(runtime.hass, DOMAIN).version)


def revision_of(http: web.Request) -> str:
    """Return the request's revision. The specification says which it is without the header."""
    return http.headers.get("MCP-Protocol-Version", "2025-03-26")


class Bridge:
    """The SDK's server for one loaded entry."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._sdk: Sdk | None = None
        self._starting = asyncio.Lock()
        self._has_stopped = False

    @property
    def revisions(self) -> tuple[str, ...]:
        """The revisions of the protocol that are spoken: none until the SDK has started."""
        return self._sdk.revisions if self._sdk else ()

    async def async_sdk(self) -> Sdk:
        """Return the running SDK, starting it if this is the first request."""
        if self._sdk is None:
            async with self._starting:
                self._sdk = self._sdk or await self._async_start()
        return self._sdk

    async def _async_start(self) -> Sdk:
        hass = self._runtime.hass
        sdk = await hass.async_add_import_executor_job(_load_sdk, installed_version(self._runtime))
        ready = asyncio.Event()

        async def run_until_unload() -> None:
            async with sdk.transport.run():
                ready.set()
                try:
                    await asyncio.Future()
                finally:
                    self._has_stopped = True

        self._runtime.entry.async_create_background_task(hass, run_until_unload(), f"{DOMAIN} MCP")
        await ready.wait()
        return sdk

    async def async_send(
        self, http: web.Request, visitor: Visitor, message: bytes
    ) -> tuple[int, bytes]:
        """Play the ASGI server for one message. The SDK sees no header but MCP's own."""
        sdk = await self.async_sdk()
        if self._has_stopped:
            raise RefusedError(Reason.NOT_LOADED)
        own = [(name.lower(), v) for name, v in http.raw_headers if name[:4].lower() == b"mcp-"]
        scope = {
            "type": "http",
            "method": "POST",
            "path": MCP_PATH,
            "query_string": b"",
            "headers": own + _JSON_HEADERS,
            _SENDER: (visitor, revision_of(http)),
        }
        sent: list[Json] = []

        async def receive() -> Json:
            return {"type": "http.request", "body": message, "more_body": False}

        async def send(event: Json) -> None:
            sent.append(event)

        await sdk.handle(scope, receive, send)
        start, *parts = sent
        return start["status"], b"".join(part["body"] for part in parts)


def _load_sdk(version: str) -> Sdk:
    handlers = {name: partial(_async_outcome, name, method) for name, method in METHODS.items()}
    try:
        # Imported here, in the executor: the SDK would hold up the loop and every start of HA.
        from .sdk import create_sdk

        return create_sdk(DOMAIN, version, INSTRUCTIONS, handlers)
    except (ImportError, AttributeError, TypeError) as err:
        raise _SDK.broken("the mcp package") from err


async def _async_outcome(name: str, method: Method, scope: Mapping[str, Any], params: Json) -> Json:
    visitor, revision = scope[_SENDER]
    try:
        return {"result": await method(Call(visitor, revision, params))}
    except RpcError as err:
        return err.outcome
    except Exception as err:  # noqa: BLE001 - both SDKs would send its text, unredacted
        report_bug(name, err, None)
        return RpcError(Code.INTERNAL_ERROR, "Internal server error").outcome
