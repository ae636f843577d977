"""Runs one tool call for any interface: rights, arguments, limits and errors, in one place."""

import asyncio
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from homeassistant.helpers.importlib import async_import_module

from ..base.answers.fit import DEFAULT_CHARACTERS, MAX_CHARACTERS, clip
from ..base.answers.records import Echo
from ..base.caller import Caller, ToolSet
from ..base.errors import DeadlineError, NotAllowedError, NotFoundError, ToolError
from ..base.runtime import Runtime
from ..home.spelling import suggest
from ..privacy.bug_reports import report_bug
from ..privacy.view import Home, async_open_home
from . import everyday
from .home_language import async_with_english_times
from .reply import Reply
from .tool import Access, Tool

DEADLINE_SECONDS = 30
CONCURRENT_CALLS = 8
_LONGEST_ERROR = 3_000
# The administrators' tools say what exists, what uses it and what would happen in the whole home.
_PARTLY_HIDDEN = "Whatever is hidden from you was left out, and may look missing."
# The characters of an answer: by default, and when the call asks for more.
_BUDGETS = {
    ToolSet.ALL: (DEFAULT_CHARACTERS, MAX_CHARACTERS),
    ToolSet.EVERYDAY: (everyday.ANSWER_CHARACTERS, DEFAULT_CHARACTERS),
}


@dataclass(slots=True)
class ToolStats:
    """How one tool has been used since the integration was loaded."""

    calls: int = 0
    errors: int = 0
    total_seconds: float = 0.0
    slowest_seconds: float = 0.0


class CallStats:
    """Counts and timings for the diagnostics file. Arguments are never kept."""

    def __init__(self, _runtime: Runtime) -> None:
        self.by_tool: dict[str, ToolStats] = {}

    def record(self, name: str, seconds: float, *, failed: bool) -> None:
        """Add one finished call."""
        stats = self.by_tool.setdefault(name, ToolStats())
        stats.calls += 1
        stats.errors += failed
        stats.total_seconds += seconds
        stats.slowest_seconds = max(stats.slowest_seconds, seconds)


def _call_slots(_runtime: Runtime) -> asyncio.Semaphore:
    return asyncio.Semaphore(CONCURRENT_CALLS)


async def _async_catalogue(runtime: Runtime) -> dict[str, Tool]:
    # The tools are most of the code. Importing them late keeps them out of the start.
    await async_import_module(runtime.hass, f"{__package__}.catalogue")
    from .catalogue import CATALOGUE

    return CATALOGUE


async def async_tools_for(runtime: Runtime, caller: Caller) -> list[Tool]:
    """Return the tools that this caller may use."""
    tools = (await _async_catalogue(runtime)).values()
    allowed = [tool for tool in tools if _refusal(runtime, caller, tool) is None]
    return allowed if caller.tool_set is ToolSet.ALL else list(map(everyday.as_offered, allowed))


async def call_tool(
    runtime: Runtime, caller: Caller, name: str, arguments: Mapping[str, Any] | None
) -> Reply:
    """Call a tool. Every failure comes back as the reply's error."""
    try:
        tool = await _async_allowed_tool(runtime, caller, name)
    except ToolError as err:
        return Reply(error=err)
    started = perf_counter()
    reply = await _run(runtime, caller, tool, arguments or {})
    runtime.shared(CallStats).record(tool.name, perf_counter() - started, failed=bool(reply.error))
    return reply


async def _async_allowed_tool(runtime: Runtime, caller: Caller, name: str) -> Tool:
    if (tool := (await _async_catalogue(runtime)).get(name.strip().lower())) is None:
        names = [tool.name for tool in await async_tools_for(runtime, caller)]
        near = suggest(name[:64], names) or names
        raise NotFoundError(f"There is no such tool. Try {', '.join(near)}.")
    if reason := _refusal(runtime, caller, tool):
        raise NotAllowedError(f"{tool.name} {reason}.")
    return tool


def _refusal(runtime: Runtime, caller: Caller, tool: Tool) -> str | None:
    if caller.tool_set is ToolSet.EVERYDAY and tool.name not in everyday.ARGUMENTS:
        return f"is not one of the everyday tools: {', '.join(everyday.ARGUMENTS)}"
    if tool.access is Access.ADMIN and not caller.full_access:
        return "needs an administrator who is not limited to exposed entities"
    if not tool.enabled(runtime.settings):
        return "is switched off in the integration's options"
    return None


async def _run(runtime: Runtime, caller: Caller, tool: Tool, arguments: Mapping[str, Any]) -> Reply:
    known, notes = tool.sort_arguments(arguments)
    sent = _words(known.values())
    quoted = _words(known[name] for name in tool.quotes if name in known)
    strict = tool.access is Access.ADMIN
    home: Home | None = None
    try:
        async with asyncio.timeout(DEADLINE_SECONDS) as deadline, runtime.shared(_call_slots):
            home = await async_open_home(
                runtime,
                caller,
                check_files=strict and not tool.shows_only_loaded,
                strict=strict,
                sent=sent,
                quoted=quoted,
            )
            if home.is_starting:
                notes.append("Home Assistant is still starting, so things may be missing.")
            parsed = await async_with_english_times(runtime, tool.parse(known))
            answer = await tool.handler(home, **parsed)
            answer, notes = await home.async_gated((answer, notes), quoted)
    except Exception as err:  # noqa: BLE001 - the one boundary: a bug fails this call alone
        error = _explained(err, tool, home, timed_out=deadline.expired())
        parts = [*notes, str(error)]
        if home is not None:
            # A refusal repeats the argument that it is about.
            is_refusal = error.status.is_client_error
            parts = await home.async_gated(parts, sent if is_refusal else quoted)
        return Reply(error=type(error)(clip(Echo(" ".join(parts)), _LONGEST_ERROR)))
    wants_more = not known.keys().isdisjoint(tool.roomy_with)
    budget = _BUDGETS[caller.tool_set][wants_more]
    footnotes = [_PARTLY_HIDDEN] if strict and caller.hidden_labels else []
    return Reply(answer=answer, notes=notes, footnotes=footnotes, budget=budget)


def _words(values: Iterable[object]) -> str:
    return "\n".join(map(str, values)).lower()


def _explained(err: Exception, tool: Tool, home: Home | None, *, timed_out: bool) -> ToolError:
    """Tell a refusal and a deadline from a bug."""
    if isinstance(err, ToolError):
        return err
    if timed_out:
        return DeadlineError(
            f"{tool.name} did not finish within {DEADLINE_SECONDS} s. Ask for less, or try again."
        )
    cause = report_bug(tool.name, err, home)
    return ToolError(f"{tool.name} failed, so nothing is known either way ({cause}).")
