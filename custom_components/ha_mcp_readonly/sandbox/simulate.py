"""Has the worker run a scenario, and answers its questions about the real home's actions."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from ..ha.engine import ENGINE
from ..privacy.view import Home
from .process import WorkerDiedError, WorkerError, async_require_memory
from .renderer import Renderer, Session
from .scenario import (
    SIMULATION_SECONDS,
    Call,
    Change,
    Cue,
    Halt,
    Journal,
    Judgement,
    Recorded,
    Run,
    Scenario,
)

type Judge = Callable[[str, dict[str, Any]], Awaitable[Judgement]]

# What the engine adds to a worker that runs already, with room to spare.
_ENGINE_MEGABYTES = 150
_ROWS: dict[str, Any] = {"runs": Run, "calls": Call, "changes": Change}


async def async_simulate(
    home: Home, judge: Judge, history: Iterable[Recorded | Cue] = (), **scenario: Any
) -> Journal:
    """Run a scenario, given as the fields of `Scenario`. All of it must be redacted already."""
    ENGINE.require()

    async def exchange(session: Session) -> Journal:
        if not session.has_engine:
            await async_require_memory(_ENGINE_MEGABYTES)
        session.has_engine = True
        await session.worker.send_rows(history)
        elevation = home.hass.config.elevation
        await session.worker.send(
            Scenario(**session.introduction(home), elevation=elevation, **scenario)
        )
        try:
            journal = await _async_journal(session, home, judge)
        except WorkerDiedError:
            # The kernel ends what does not heed the alarm, such as a huge power in a template.
            journal = Journal(halt=Halt.TIME, end=scenario["start"])
        session.is_spent = journal.halt is not None
        journal.masked = list(session.mirror.masked)
        return journal

    return await home.runtime.shared(Renderer).async_use(home, SIMULATION_SECONDS, exchange)


async def _async_journal(session: Session, home: Home, judge: Judge) -> Journal:
    lists: dict[str, Any] = {name: [] for name in _ROWS}
    while "journal" not in (line := await session.async_receive(home)):
        if "crashed" in line:
            raise WorkerError(f"The simulation does not run here. {line['crashed']}")
        if "action" in line:
            await session.worker.send(await judge(line["action"], line["data"]))
        for name in _ROWS.keys() & line.keys():
            lists[name] += (_ROWS[name](**row) for row in line[name])
        # Lines that are already buffered would be read without ever yielding.
        await asyncio.sleep(0)
    halt = line["journal"].pop("halt")
    return Journal(**lists, **line["journal"], halt=halt and Halt(halt))
