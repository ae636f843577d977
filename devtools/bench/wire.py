"""A keep-alive HTTP client that costs next to nothing, so that the floor is the server's time."""

import json
import math
import socket
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO

from ..network import LOOPBACK

_MOST_CALLS = 200
_FEWEST_CALLS = 3
_PATIENCE_SECONDS = 4
_TIMEOUT_SECONDS = 120


class WrongAnswerError(Exception):
    """A call failed, or its answer lacks what was asked for. Its time would mean nothing."""


@dataclass(frozen=True)
class Request:
    """One request, with text that its answer must hold. `body` makes it a POST."""

    port: int
    path: str
    token: str
    body: Any = None
    expect: str = ""

    def encode(self) -> bytes:
        """Return the bytes to send."""
        content = b"" if self.body is None else json.dumps(self.body).encode()
        head = (
            f"{'POST' if content else 'GET'} {self.path} HTTP/1.1",
            f"Host: {LOOPBACK}:{self.port}",
            f"Authorization: Bearer {self.token}",
            "Accept: application/json, text/event-stream",
            "Content-Type: application/json",
            f"Content-Length: {len(content)}",
        )
        return "\r\n".join((*head, "", "")).encode() + content

    def check(self, status: int, body: bytes) -> Any:
        """Return the decoded answer if it is right."""
        answer = json.loads(body) if status == 200 else None
        rpc_reply = answer if isinstance(answer, dict) and "jsonrpc" in answer else {"result": {}}
        failed = status != 200 or "error" in rpc_reply or rpc_reply["result"].get("isError")
        if failed or self.expect.encode() not in body:
            what = f"HTTP {status}" if failed else f"no {self.expect!r} in"
            raise WrongAnswerError(f"{what} {body[:200].decode(errors='replace')}")
        return answer


@dataclass(frozen=True)
class Series:
    """Times of the same request, in ms, and the last answer."""

    times: list[float]
    answer: Any

    @property
    def median(self) -> float:
        """The middle time."""
        return statistics.median(self.times)

    @property
    def p99(self) -> float:
        """The 99th percentile, which under 100 calls is the longest time."""
        return sorted(self.times)[math.ceil(len(self.times) * 0.99) - 1]


def send(request: Request, calls: int | None = None, *, seconds: float = 0.5) -> Series:
    """Send a request `calls` times; by default 200 times or for `seconds`."""
    message, times = request.encode(), list[float]()
    start = time.perf_counter()
    with _connection(request.port) as (connection, reader):
        while True:
            began = time.perf_counter()
            connection.sendall(message)
            status, body = _read_response(reader)
            ended = time.perf_counter()
            times.append((ended - began) * 1000)
            answer = request.check(status, body)
            allowed = seconds if len(times) >= _FEWEST_CALLS else _PATIENCE_SECONDS
            enough = calls is None and ended - start > allowed
            if enough or len(times) == (calls or _MOST_CALLS):
                return Series(times, answer)


@contextmanager
def _connection(port: int) -> Iterator[tuple[socket.socket, BinaryIO]]:
    with socket.create_connection((LOOPBACK, port), _TIMEOUT_SECONDS) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with connection.makefile("rb") as reader:
            yield connection, reader


def _read_response(reader: BinaryIO) -> tuple[int, bytes]:
    status, length = int(reader.readline().split()[1]), None
    while (line := reader.readline()).strip():
        if line[:15].lower() == b"content-length:":
            length = int(line[15:])
    if length is not None:
        return status, reader.read(length)
    chunks = []
    while size := int(reader.readline(), 16):
        chunks.append(reader.read(size + 2)[:-2])
    reader.readline()
    return status, b"".join(chunks)


def rpc(method: str, **params: Any) -> dict[str, Any]:
    """A JSON-RPC request."""
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def text_of(answer: Any) -> str:
    """The text in the answer to `tools/call`."""
    return "\n".join(part.get("text", "") for part in answer["result"]["content"])
