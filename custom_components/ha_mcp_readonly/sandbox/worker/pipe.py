"""The worker's end of the pipe."""

import json
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..protocol import Table
from .limits import Limits


def most_look_ups(*, has_copy: bool) -> int:
    """Say after how many single rows a request is quicker served with a whole table."""
    return 25 if has_copy else 1_000


class Pipe:
    """Reads pickles from standard input and writes JSON to standard output."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.is_heard = False
        """Whether a question would be answered. What is left of a scenario may ask at any time."""
        self._input, self._output = sys.stdin.buffer, sys.stdout.buffer
        # A stray print() in some library must not end up among the answers.
        sys.stdout = sys.stderr

    def receive(self) -> tuple[Any, list[Any]]:
        """Return the next message and its rows. Exit once Home Assistant is gone."""
        rows: list[Any] = []
        self.is_heard = False
        try:
            while isinstance(frame := pickle.load(self._input), list):
                rows += frame
        except EOFError:
            sys.exit()
        self.is_heard = True
        return frame, rows

    def send(self, **message: Any) -> None:
        """Send one line."""
        self._output.write(json.dumps(message).encode() + b"\n")
        self._output.flush()

    def ask(self, **question: Any) -> tuple[Any, list[Any]]:
        """Send a line and wait for its answer, on nobody's account."""
        if not self.is_heard:
            raise RuntimeError("Home Assistant is not listening.")
        with self._limits.paused():
            self.is_heard = False
            self.send(**question)
            return self.receive()

    @contextmanager
    def fetching(
        self, table: Table, selector: str | None = None, index: str | None = None
    ) -> Iterator[tuple[Any, list[Any]]]:
        """Ask for part of a table, or for all that has changed. No limit interrupts storing it."""
        with self._limits.paused():
            yield self.ask(need=table, selector=selector, index=index)
