"""Runs a snapshot from request to file, one at a time, and remembers how the last one went."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from ..answers.data import to_json
from ..answers.errors import NotAllowedError, SourceError, ToolError
from ..const import EVENT_CONTEXT_GENERATED
from ..privacy.caller import Caller
from ..sources.bugs import report_bug
from ..sources.home import Home, Runtime
from ..sources.inventory.overview import async_census
from .document import Document, fitted
from .draft import Draft
from .provenance import Omitted
from .request import PROFILE_REVISION, Request
from .sections import sections_for
from .writer import checked_target, write_snapshot


@dataclass(frozen=True, slots=True, kw_only=True)
class SnapshotResult:
    """The action's response, and the event's data."""

    output_file: str
    output_bytes: int
    uncompressed_bytes: int
    output_sha256: str
    config_path: str
    mode: str
    profile: str
    profile_revision: int
    generated_at: datetime
    requested_sections: tuple[str, ...]
    selected_sections: tuple[str, ...]
    rendered_sections: tuple[str, ...]
    omitted_sections: list[Omitted]
    failed_sources: list[str]
    truncated: bool
    completeness: str
    counts: dict[str, int]

    def as_response(self) -> dict[str, Any]:
        """Return the JSON form."""
        response: dict[str, Any] = to_json(self)
        return response


class Generator:
    """The one writer of snapshots for a loaded entry."""

    def __init__(self, runtime: Runtime) -> None:
        self.last: SnapshotResult | None = None
        self.last_error: str | None = None
        self._runtime = runtime
        self._lock = asyncio.Lock()
        self._listeners: list[Callable[[], None]] = []

    @property
    def running(self) -> bool:
        """Whether a run is under way."""
        return self._lock.locked()

    def subscribe(self, listener: Callable[[], None]) -> Callable[[], None]:
        """Call `listener` after each run, until the returned function is called."""
        self._listeners.append(listener)
        return partial(self._listeners.remove, listener)

    async def async_generate(self, caller: Caller, fields: Mapping[str, Any]) -> SnapshotResult:
        """Write a snapshot. `fields` have passed `REQUEST_SCHEMA`."""
        runtime = self._runtime
        # The entry owns the task: unloading stops it, and a caller who hangs up does not.
        task = runtime.entry.async_create_background_task(
            runtime.hass, self._async_run(caller, fields), "context snapshot"
        )
        await asyncio.wait([task])
        if task.cancelled():
            raise SourceError("The integration was unloaded before the snapshot was finished.")
        if isinstance(outcome := task.result(), ToolError):
            raise outcome
        return outcome

    async def async_render(self, caller: Caller, profile: str) -> str:
        """Return a snapshot's Markdown without writing it."""
        async with self._lock:
            request = Request.from_fields({"on_budget_exceeded": "truncate"}, profile)
            async with _drafted(await self._async_home(caller), request) as document:
                return await asyncio.to_thread(lambda: b"".join(document.chunks()).decode())

    async def _async_run(
        self, caller: Caller, fields: Mapping[str, Any]
    ) -> SnapshotResult | ToolError:
        outcome: SnapshotResult | ToolError
        async with self._lock:
            request = Request.from_fields(fields, self._runtime.settings.snapshot_profile)
            try:
                outcome = await _async_write(await self._async_home(caller), request)
            except ToolError as err:
                outcome, self.last_error = err, str(err)
            except Exception as err:  # noqa: BLE001 - a bug must show as a failed run too
                self.last_error = f"The snapshot failed ({report_bug('The snapshot', err, None)})."
                outcome = ToolError(self.last_error)
            else:
                self.last, self.last_error = outcome, None
                self._runtime.hass.bus.async_fire(EVENT_CONTEXT_GENERATED, outcome.as_response())
        for listener in list(self._listeners):
            listener()
        return outcome

    async def _async_home(self, caller: Caller) -> Home:
        if caller.user is not None and not caller.user.is_admin:
            raise NotAllowedError("A snapshot needs an administrator.")
        return await self._runtime.async_home(caller, check_files=True)


@asynccontextmanager
async def _drafted(home: Home, request: Request) -> AsyncIterator[Document]:
    with ExitStack() as spools:
        drafts = [Draft(section, request, home) for section in sections_for(request)]
        for draft in drafts:
            spools.callback(draft.close)
            await draft.async_collect()
        yield fitted(request, drafts)


async def _async_write(home: Home, request: Request) -> SnapshotResult:
    # Checked now so that a bad name costs no work, and again just before the write.
    await asyncio.to_thread(checked_target, home.config_dir, request.filename)
    census = await async_census(home)
    of_domains = {f"{d}s": census.by_domain[d] for d in ("automation", "script", "scene")}
    async with _drafted(home, request) as document:
        path, sha256 = await asyncio.to_thread(
            write_snapshot, home.config_dir, request.filename, document.chunks()
        )
    omitted = {each.section for each in document.omitted}
    return SnapshotResult(
        output_file=str(path),
        output_bytes=document.size,
        uncompressed_bytes=document.size,
        output_sha256=sha256,
        config_path=str(home.config_dir),
        mode=request.mode,
        profile=request.profile,
        profile_revision=PROFILE_REVISION,
        generated_at=request.at,
        requested_sections=request.requested_sections,
        selected_sections=request.selected_sections,
        rendered_sections=tuple(key for key in request.selected_sections if key not in omitted),
        omitted_sections=document.omitted,
        failed_sources=document.failed_sources,
        truncated=document.truncated,
        completeness=document.completeness,
        counts=census.counts | of_domains,
    )
