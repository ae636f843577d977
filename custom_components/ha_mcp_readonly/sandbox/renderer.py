"""Keeps one worker: starts it on first use, and ends it when it is idle, spent or unwanted."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from homeassistant.const import EVENT_HOMEASSISTANT_STOP
from homeassistant.core import CALLBACK_TYPE, HassJob, callback, valid_entity_id
from homeassistant.helpers.event import async_call_later
from homeassistant.util.unit_system import METRIC_SYSTEM

from ..base.errors import DeadlineError, SourceError
from ..base.runtime import Runtime
from ..ha.capability import FAILURES, CapabilityError
from ..ha.template_worker import WORKER
from ..ha.templates import function_names
from ..privacy.view import Home
from .mirror import Mirror
from .outcome import Outcome
from .process import WorkerDiedError, WorkerError, WorkerProcess
from .protocol import SKIPPED, Fault, Mode, Request, Round, Settings, Table, among

IDLE_TIME = timedelta(minutes=3)
# On top of the templates' own time: starting, and copying a big home, on a slow machine.
_SLACK_SECONDS = 20
_MOST_NAMED = 50
_ENTITY_ID = re.compile(r"(?<![\w])(?:states\.)?([a-z0-9_]++\.[a-z0-9_]++)")
_CRASHED = Outcome(
    fault=Fault.RUNAWAY, error="Stopped: it ran past the limits. It would freeze Home Assistant."
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    """One round trip."""

    templates: Sequence[str]
    rounds: Iterable[Round]
    renders: int
    seconds: float
    longest_text: int = 0
    mode: Mode = Mode.RENDER
    is_replay: bool = False


@dataclass(slots=True)
class Session:
    """A worker, and whose view of the home it holds."""

    worker: WorkerProcess
    mirror: Mirror
    view: Hashable
    is_new: bool = True
    has_engine: bool = False
    is_spent: bool = False
    """It has run past a limit, and may hold what is left of that."""

    def introduction(self, home: Home) -> dict[str, Any]:
        """Return the fields that every kind of request has."""
        config, is_new, self.is_new = home.hass.config, self.is_new, False
        settings = Settings(
            config.time_zone,
            config.language,
            # Three calls of distance() would give away the exact place.
            home.redact.data(config.latitude, "latitude"),
            home.redact.data(config.longitude, "longitude"),
            config.units is METRIC_SYSTEM,
        )
        return {"settings": settings, "functions": function_names(home.hass) if is_new else None}

    async def async_receive(self, home: Home) -> dict[str, Any]:
        """Return the worker's next line, having met its needs for tables on the way."""
        while "need" in (line := _heeded(await self.worker.receive())):
            await self.mirror.async_send(home, Table(line["need"]), line["selector"], line["index"])
        return line


class Renderer:
    """Serves one job at a time."""

    def __init__(self, runtime: Runtime) -> None:
        self._hass = runtime.hass
        self._lock = asyncio.Lock()
        self._session: Session | None = None
        self._cancel_idle: CALLBACK_TYPE | None = None
        self._ending: set[asyncio.Task[None]] = set()
        self._is_closed = False
        runtime.entry.async_on_unload(self._async_close)
        runtime.listen(EVENT_HOMEASSISTANT_STOP, self._async_close)

    @property
    def pid(self) -> int | None:
        """The id of the worker's process, while there is one."""
        return self._session.worker.pid if self._session else None

    async def async_run(self, home: Home, job: Job) -> list[Outcome]:
        """Return an outcome for each render of the job, in order."""
        if not job.renders:
            return []
        return await self.async_use(
            home, job.seconds, lambda session: _async_exchange(session, home, job)
        )

    async def async_use[T](
        self, home: Home, seconds: float, exchange: Callable[[Session], Awaitable[T]]
    ) -> T:
        """Have the worker to oneself for one exchange, on which it spends at most `seconds`."""
        async with self._lock:
            self._keep_awake()
            is_sound = False
            try:
                async with asyncio.timeout(seconds + _SLACK_SECONDS):
                    session = await self._async_session(home)
                    result = await exchange(session)
                self._require_open()
                is_sound = not session.is_spent
            except WorkerError as error:
                raise SourceError(str(error)) from error
            except TimeoutError as error:
                raise DeadlineError("The template process did not answer. Try again.") from error
            finally:
                # Also when the call was cancelled: the worker is then in the middle of something.
                if is_sound and self._session:
                    idle = HassJob(self._stop, cancel_on_shutdown=True)
                    self._cancel_idle = async_call_later(self._hass, IDLE_TIME, idle)
                else:
                    self._stop()
            return result

    async def _async_session(self, home: Home) -> Session:
        self._require_open()
        session = self._session
        if session is None or session.view != home.caller.view or not session.worker.alive:
            self._stop()
            WORKER.require()
            worker = await WorkerProcess.start()
            session = self._session = Session(worker, Mirror(worker), home.caller.view)
            self._require_open()
            _heeded(await worker.receive())
        self._require_open()
        return session

    def _require_open(self) -> None:
        if self._is_closed:
            raise WorkerError("The integration is being unloaded.")

    def _keep_awake(self) -> None:
        if self._cancel_idle:
            self._cancel_idle()
            self._cancel_idle = None

    @callback
    def _stop(self, _: object = None) -> None:
        self._keep_awake()
        if session := self._session:
            self._session = None
            session.worker.kill()
            task = self._hass.async_create_task(session.worker.wait(), "end the template worker")
            self._ending.add(task)
            task.add_done_callback(self._ending.discard)

    async def _async_close(self, _: object = None) -> None:
        self._is_closed = True
        self._stop()
        await asyncio.gather(*self._ending)


async def _async_exchange(session: Session, home: Home, job: Job) -> list[Outcome]:
    worker = session.worker
    await worker.send_rows(job.rounds)
    await worker.send(await _async_request(session, home, job))
    outcomes: list[Outcome] = []
    while len(outcomes) < job.renders:
        try:
            line = await session.async_receive(home)
        except WorkerDiedError:
            session.is_spent = True
            if job.is_replay:
                raise
            left = job.renders - len(outcomes) - 1
            return [*outcomes, _CRASHED, *[Outcome(**SKIPPED)] * left]
        for fields in line.get("outcomes", ()):
            fault = fields.pop("fault", None)
            outcome = Outcome(**fields, fault=fault and Fault(fault))
            if job.mode is Mode.RENDER and not job.is_replay:
                masked = among(session.mirror.masked, {*outcome.entities}, outcome.domains)
                outcome = replace(outcome, masked=masked)
            outcomes.append(outcome)
        if job.is_replay:
            # Lines that are already buffered would be read without ever yielding.
            await asyncio.sleep(0)
    session.is_spent = any(outcome.fault is Fault.RUNAWAY for outcome in outcomes)
    return outcomes


def _heeded(line: dict[str, Any]) -> dict[str, Any]:
    """Raise if the worker says that it cannot go on. Its failed probes are this process's too."""
    for name, reason in line.get("broken", {}).items():
        FAILURES.add(name, reason)
        raise CapabilityError(f"{reason} Update the Read-only MCP integration.")
    if "missing" in line:
        raise WORKER.broken(f"what the template process imports ({line['missing']})")
    if "failed" in line:
        raise WorkerError(f"The template process does not start here. {line['failed']}")
    return line


async def _async_request(session: Session, home: Home, job: Job) -> Request:
    named = [] if job.mode is Mode.COMPILE else _named_entities(job.templates)
    return Request(
        **session.introduction(home),
        templates=tuple(job.templates),
        mode=job.mode,
        seconds=job.seconds,
        longest_text=job.longest_text,
        named_states=dict(await session.mirror.async_single_states(home, named)),
    )


def _named_entities(templates: Sequence[str]) -> list[str]:
    found = dict.fromkeys(_ENTITY_ID.findall("\n".join(templates)[:20_000]))
    return [name for name in found if valid_entity_id(name)][:_MOST_NAMED]
