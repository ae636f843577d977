"""The MCP methods, from params to results as they are on the wire. No SDK is needed here."""

from base64 import b64encode
from collections.abc import Awaitable, Callable
from typing import Final

from ..tools.call import async_tools_for, call_tool
from ..tools.prompts import PROMPTS, Prompt
from ..tools.tool import Tool
from .auth import Visitor
from .jsonrpc import Code, Json, RpcError
from .resources import list_resource_templates, list_resources, read_resource

type Method = Callable[[Visitor, Json], Awaitable[Json]]

_READ_ONLY: Final = {
    "readOnlyHint": True,
    "destructiveHint": False,
    "idempotentHint": True,
    "openWorldHint": False,
}


def _describe_tool(tool: Tool) -> Json:
    return {
        "name": tool.name,
        "description": tool.description,
        "inputSchema": tool.input_schema,
        # The title goes here because older revisions have no other place for it.
        "annotations": {"title": tool.title, **_READ_ONLY},
    }


async def _list_tools(visitor: Visitor, _params: Json) -> Json:
    tools = await async_tools_for(visitor.runtime, visitor.caller)
    return {"tools": [_describe_tool(tool) for tool in tools]}


async def _call_tool(visitor: Visitor, params: Json) -> Json:
    reply = await call_tool(
        visitor.runtime, visitor.caller, params["name"], params.get("arguments")
    )
    content: list[Json] = [{"type": "text", "text": reply.text()}]
    if image := reply.image:
        data = b64encode(image.data).decode()
        content.append({"type": "image", "data": data, "mimeType": image.mime_type})
    return {"content": content, "isError": reply.error is not None}


def _prompts_for(visitor: Visitor) -> dict[str, Prompt]:
    return PROMPTS if visitor.caller.full_access else {}


def _describe_prompt(prompt: Prompt) -> Json:
    arguments = [
        {"name": name, "description": description, "required": True}
        for name, description in prompt.arguments.items()
    ]
    return {"name": prompt.name, "description": prompt.description, "arguments": arguments}


async def _list_prompts(visitor: Visitor, _params: Json) -> Json:
    return {"prompts": [_describe_prompt(prompt) for prompt in _prompts_for(visitor).values()]}


async def _get_prompt(visitor: Visitor, params: Json) -> Json:
    prompts = _prompts_for(visitor)
    if (prompt := prompts.get(params["name"])) is None:
        known = ", ".join(prompts) or "none"
        raise RpcError(Code.INVALID_PARAMS, f"There is no such prompt. You may use: {known}.")
    arguments = params.get("arguments") or {}
    if missing := [name for name in prompt.arguments if not arguments.get(name)]:
        raise RpcError(Code.INVALID_PARAMS, f"{prompt.name} needs: {', '.join(missing)}.")
    message = {"role": "user", "content": {"type": "text", "text": prompt.text(arguments)}}
    return {"description": prompt.description, "messages": [message]}


METHODS: Final[dict[str, Method]] = {
    "tools/list": _list_tools,
    "tools/call": _call_tool,
    "prompts/list": _list_prompts,
    "prompts/get": _get_prompt,
    "resources/list": list_resources,
    "resources/read": read_resource,
    "resources/templates/list": list_resource_templates,
}
