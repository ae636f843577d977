"""The one way to the recorder's database: one read at a time, with a deadline."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, asynccontextmanager, suppress
from itertools import chain, islice
from typing import TYPE_CHECKING

from homeassistant.components.recorder import core
from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import CoreState, HomeAssistant
from homeassistant.helpers import recorder as recorder_helper
from homeassistant.util import dt as dt_util
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from ...base.errors import DeadlineError, SourceError
from ...base.runtime import Runtime
from ..capability import Capability

if TYPE_CHECKING:
    from homeassistant.components.recorder.core import Recorder

QUERY_SECONDS = 20
COMMIT_SECONDS = 2.0

RECORDER = Capability("recorder", "the recorder")
RECORDER.names(recorder_helper, "session_scope")
RECORDER.names(
    core,
    "Recorder.async_add_executor_job",
    "Recorder.async_get_commit_future",
    "Recorder.backlog",
    "Recorder.get_session",
    "Recorder.recording",
)
_INSTANCE = RECORDER.data_key("recorder_instance", set_up_by="recorder")
_DB_READY = RECORDER.attribute("async_db_ready")
_WRITES = RECORDER.attribute("async_recorder_ready")
_COMMIT_INTERVAL = RECORDER.attribute("commit_interval")
_ENABLED = RECORDER.attribute("enabled")
_ENTITY_FILTER = RECORDER.attribute("entity_filter")
_EXCLUDED_EVENTS = RECORDER.attribute("exclude_event_types")
_KEEP_DAYS = RECORDER.attribute("keep_days")


@RECORDER.probed
def recorder_of(hass: HomeAssistant) -> Recorder:
    """Return the recorder, or fail with the reason why it cannot be read."""
    if "recorder" not in hass.config.components:
        is_starting = hass.state in (CoreState.not_running, CoreState.starting)
        state = "has not started yet" if is_starting else "is not set up"
        raise SourceError(f"This needs the recorder integration, which {state}.")
    recorder: Recorder = _INSTANCE.of(hass)
    ready = _DB_READY.of(recorder)
    if not (ready.done() and ready.result()):
        raise SourceError("The recorder's database is not ready. Try again in a while.")
    return recorder


def records_events(hass: HomeAssistant, event_type: str, entity_id: str | None = None) -> bool:
    """Whether the recorder's settings let these events in, when they name this entity."""
    recorder = recorder_of(hass)
    lets_in = _ENTITY_FILTER.of(recorder)
    return event_type not in _EXCLUDED_EVENTS.of(recorder) and (
        entity_id is None or lets_in is None or bool(lets_in(entity_id))
    )


def is_recorded(hass: HomeAssistant, entity_id: str) -> bool:
    """Whether the recorder's settings let this entity's states in."""
    return records_events(hass, str(EVENT_STATE_CHANGED), entity_id)


def is_paused(hass: HomeAssistant) -> bool:
    """Whether the `recorder.disable` action has stopped all recording."""
    return not _ENABLED.of(recorder_of(hass))


def has_stopped(hass: HomeAssistant) -> bool:
    """Whether the recorder has given up listening, as it does when its queue grows too long."""
    RECORDER.require()
    recorder = _INSTANCE.of(hass)
    return bool(recorder and _WRITES.of(recorder).is_set() and not recorder.recording)


def kept_days(hass: HomeAssistant) -> int:
    """Return for how many days the recorder keeps states and events."""
    return int(_KEEP_DAYS.of(recorder_of(hass)))


class _Access:
    """What all calls share: the turn to query, and the commit that somebody waited for in vain."""

    def __init__(self, _runtime: Runtime) -> None:
        self.turn = asyncio.Lock()
        self.overdue: asyncio.Future[None] | None = None


@asynccontextmanager
async def _explained_failures() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(QUERY_SECONDS):
            yield
    except TimeoutError:
        raise DeadlineError(
            f"The recorder did not answer within {QUERY_SECONDS} s. Send a shorter window."
        ) from None
    except SQLAlchemyError as err:
        # The message can hold the database's address and the query's values.
        raise SourceError(f"Could not read the recorder ({type(err).__name__}).") from err


async def async_in_turn[T](runtime: Runtime, start: Callable[[], asyncio.Future[T]]) -> T:
    """Start work that uses a query thread once ours is free, and wait for it."""
    turn = runtime.shared(_Access).turn
    async with _explained_failures():
        await turn.acquire()
        try:
            work = start()
        except RuntimeError as err:
            turn.release()
            raise SourceError("The recorder is shutting down.") from err
        # A timeout does not stop a query, so the turn ends with the query and not with the call.
        work.add_done_callback(lambda _work: turn.release())
        return await asyncio.shield(work)


async def async_in_query_thread[T](runtime: Runtime, job: Callable[[], T]) -> T:
    """Run one of Home Assistant's own database functions, which opens its own session."""
    recorder = recorder_of(runtime.hass)
    return await async_in_turn(runtime, lambda: recorder.async_add_executor_job(job))


async def async_query[T](runtime: Runtime, job: Callable[[Session], T]) -> T:
    """Run `job` with a read-only session, in one of the recorder's query threads."""
    recorder = recorder_of(runtime.hass)

    def run() -> T:
        with _session(recorder) as session:
            return job(session)

    return await async_in_query_thread(runtime, run)


def _session(recorder: Recorder) -> AbstractContextManager[Session]:
    return recorder_helper.session_scope(session=recorder.get_session(), read_only=True)


def in_two_threads[P, T](
    hass: HomeAssistant, session: Session, read: Callable[[Session, P], T], parts: Iterable[P]
) -> Iterator[T]:
    """Within a job, yield what `read` makes of each part of a long scan, in order.

    A second of the recorder's four query threads takes parts too, if and when one is free.
    """
    recorder, lock, waiting = recorder_of(hass), threading.Lock(), iter(parts)
    waiting = chain(first := list(islice(waiting, 2)), waiting)
    begun: deque[Future[T]] = deque()

    def take_one(own: Session) -> bool:
        with lock:
            if not (taken := list(islice(waiting, 1))):
                return False
            begun.append(result := Future[T]())
        try:
            result.set_result(read(own, *taken))
        except Exception as err:  # noqa: BLE001 - raised where the result is asked for.
            result.set_exception(err)
        return True

    def take_all() -> None:
        # Its turn can come after the job has ended, and after the recorder has closed its database.
        with suppress(SQLAlchemyError, RuntimeError), _session(recorder) as own:
            # Nobody may be kept waiting for a part by a thread that has no connection.
            own.connection()
            while take_one(own):
                pass

    def start() -> None:
        with suppress(RuntimeError):  # It is shutting down.
            recorder.async_add_executor_job(take_all)

    if len(first) > 1:
        hass.loop.call_soon_threadsafe(start)
    try:
        while True:
            if (begun and begun[0].done()) or not take_one(session):
                if not begun:
                    return
                yield begun.popleft().result()
    finally:
        with lock:
            waiting = iter(())


async def async_catch_up(
    runtime: Runtime, entity_ids: Collection[str] | None = None, until: float = float("inf")
) -> bool:
    """Have the recorder commit what is asked for, and tell whether it has.

    Without `entity_ids`, anything that waits to be written counts.
    """
    recorder, access = recorder_of(runtime.hass), runtime.shared(_Access)
    # It writes nothing until Home Assistant has started, nor while a backup holds its lock.
    if not _WRITES.of(recorder).is_set() or (access.overdue and not access.overdue.done()):
        return False
    if not recorder.backlog:
        written = dt_util.utcnow().timestamp() - _COMMIT_INTERVAL.of(recorder) - COMMIT_SECONDS
        states = map(runtime.hass.states.get, entity_ids or ())
        if until < written or (
            entity_ids and all(s and s.last_updated_timestamp < written for s in states)
        ):
            return True
    if (commit := recorder.async_get_commit_future()) is None:
        return True
    await asyncio.wait([commit], timeout=COMMIT_SECONDS)
    if not commit.done():
        access.overdue = commit
    return commit.done()
