"""Home Assistant's REST and WebSocket APIs, as one signed-in user."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import aiohttp

from .paths import DOMAIN

type Json = dict[str, Any]


class ApiError(Exception):
    """Home Assistant refused a request."""


async def wait_for[T](
    check: Callable[[], Awaitable[T | None]], what: str, seconds: float = 30
) -> T:
    """Poll until `check` returns something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := await check()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}")
        await asyncio.sleep(0.1)
    return result


@dataclass(frozen=True)
class Api:
    """Holds no connection between calls, so one object serves any event loop."""

    url: str
    token: str = ""

    @property
    def mcp_url(self) -> str:
        """The integration's MCP endpoint."""
        return f"{self.url}/api/{DOMAIN}/mcp"

    @property
    def headers(self) -> dict[str, str]:
        """The header that signs a request."""
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}

    async def rest(self, method: str, path: str, json: Any = None, **options: Any) -> Any:
        """Return the JSON answer to a request, or raise `ApiError`."""
        async with aiohttp.request(
            method, self.url + path, headers=self.headers, json=json, **options
        ) as response:
            if not response.ok:
                raise ApiError(f"{method} {path}: {response.status} {await response.text()}")
            return await response.json()

    async def ws(self, command: str, /, **fields: Any) -> Any:
        """Return the result of one WebSocket command, or raise `ApiError`."""
        return (await self.ws_each(command, [fields]))[0]

    async def ws_each(self, command: str, calls: Iterable[Mapping[str, Any]]) -> list[Any]:
        """Run one command many times over one connection."""
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(f"{self.url}/api/websocket", max_msg_size=0) as socket,
        ):
            await socket.receive_json()
            await socket.send_json({"type": "auth", "access_token": self.token})
            if (greeting := await socket.receive_json())["type"] != "auth_ok":
                raise ApiError(f"WebSocket sign-in: {greeting}")
            results = []
            for number, fields in enumerate(calls, 1):
                await socket.send_json({**fields, "id": number, "type": command})
                if not (reply := await socket.receive_json())["success"]:
                    raise ApiError(f"{command}: {reply['error']}")
                results.append(reply["result"])
            return results

    async def action(self, name: str, /, *, response: bool = False, **data: Any) -> Any:
        """Call `domain.action` and wait for it; with `response`, return what it answers."""
        domain, service = name.split(".")
        result = await self.ws(
            "call_service",
            domain=domain,
            service=service,
            service_data=data,
            return_response=response,
        )
        return result.get("response")

    async def state(self, entity_id: str) -> Json:
        """Return an entity's state object."""
        state: Json = await self.rest("GET", f"/api/states/{entity_id}")
        return state

    async def set_state(self, entity_id: str, state: str) -> None:
        """Make an existing entity report a state, as its device would."""
        attributes = (await self.state(entity_id))["attributes"]
        await self.rest(
            "POST", f"/api/states/{entity_id}", {"state": state, "attributes": attributes}
        )

    async def entry_id(self, domain: str = DOMAIN) -> str:
        """Return the id of an integration's first config entry."""
        entry_id: str = (await self.ws("config_entries/get", domain=domain))[0]["entry_id"]
        return entry_id

    async def flow(self, path: str, handler: Any, *inputs: Json) -> list[Json]:
        """Walk a flow to its end, and return every step. Forms past `inputs` get no input."""
        steps = [await self.rest("POST", path, {"handler": handler})]
        remaining = iter(inputs)
        while (step := steps[-1])["type"] in {"form", "menu"} and not step.get("errors"):
            steps.append(await self.rest("POST", f"{path}/{step['flow_id']}", next(remaining, {})))
        if step["type"] != "create_entry":
            raise ApiError(f"The flow of {handler} stopped at {step}")
        return steps

    async def add_integration(self, domain: str, *inputs: Json) -> list[Json]:
        """Set an integration up through its config flow."""
        return await self.flow("/api/config/config_entries/flow", domain, *inputs)

    async def set_options(self, **options: Any) -> None:
        """Submit our integration's options flow, and wait until they apply."""
        await self.flow("/api/config/config_entries/options/flow", await self.entry_id(), options)
        await self.reload()

    async def reload(self) -> None:
        """Reload our integration, which drops its indexes, and wait until it is back."""
        await self.rest("POST", f"/api/config/config_entries/entry/{await self.entry_id()}/reload")

    async def add_access_key(self, name: str, **fields: Any) -> str:
        """Make an access key through its subentry flow, and return it."""
        steps = await self.flow(
            "/api/config/config_entries/subentries/flow",
            [await self.entry_id(), "access_key"],
            {"name": name, **fields},
        )
        shown: dict[str, str] = steps[-1]["description_placeholders"]
        return next(text for text in shown.values() if text.startswith("hmro_"))
