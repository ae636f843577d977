"""Calls tools through the official MCP client."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CallToolResult, TextContent

from .api import Api


@dataclass(frozen=True)
class Answer:
    """What a model would get from one tool call."""

    text: str
    is_error: bool
    result: CallToolResult


@asynccontextmanager
async def connect(api: Api, mode: str = "auto") -> AsyncIterator[Client]:
    """Open an MCP session. `mode` is `auto`, `legacy` (the handshake) or a protocol revision."""
    async with (
        httpx2.AsyncClient(headers=api.headers, timeout=120, trust_env=False) as http,
        Client(streamable_http_client(api.mcp_url, http_client=http), mode=mode) as client,
    ):
        yield client


async def call_tool(api: Api, tool: str, /, **arguments: Any) -> Answer:
    """Call one tool in a session of its own."""
    async with connect(api) as client:
        result = await client.call_tool(tool, arguments)
    text = "\n".join(part.text for part in result.content if isinstance(part, TextContent))
    return Answer(text, result.is_error, result)
