"""The JSON-RPC envelope: what is wrong with one, and how a reply is wrapped."""

from enum import IntEnum
from typing import Any

from homeassistant.util.json import json_loads

type Json = dict[str, Any]


class Code(IntEnum):
    """Error codes of JSON-RPC 2.0."""

    PARSE_ERROR = -32700
    INVALID_REQUEST = -32600
    INVALID_PARAMS = -32602
    INTERNAL_ERROR = -32603


class RpcError(Exception):
    """A request that is answered with a JSON-RPC error."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.outcome: Json = {"error": {"code": int(code), "message": message}}


def parse_request(body: bytes) -> Json | None:
    """Return the request in `body`, or None for a message that is owed no reply."""
    try:
        message = json_loads(body)
    except ValueError as err:
        raise RpcError(Code.PARSE_ERROR, f"The body is not JSON: {err}") from err
    if isinstance(message, dict) and message.get("jsonrpc") == "2.0":
        if _is_request(message):
            return message
        if _is_notification(message) or _is_response(message):
            return None
    raise RpcError(
        Code.INVALID_REQUEST,
        'Send one JSON-RPC request, such as {"jsonrpc":"2.0","id":1,"method":"tools/list"}.',
    )


def _is_request(message: Json) -> bool:
    return (
        isinstance(message.get("method"), str)
        and type(message.get("id")) in (int, str)
        and isinstance(message.get("params"), dict | None)
    )


def _is_notification(message: Json) -> bool:
    return isinstance(message.get("method"), str) and "id" not in message


def _is_response(message: Json) -> bool:
    return "method" not in message and ("result" in message or "error" in message)


def wrap(request_id: int | str | None, outcome: Json) -> Json:
    """Return the reply that carries `outcome`, which is {"result": ...} or {"error": ...}."""
    return {"jsonrpc": "2.0", "id": request_id, **outcome}
