"""Runs one scenario after another within the worker's limits. It is imported on first use."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from itertools import batched
from typing import Any

from homeassistant.core import HomeAssistant

from ...ha import engine
from ..scenario import SIMULATION_SECONDS, Cue, Halt, Journal, Judgement, Recorded, Scenario
from .clock import CLOCK, VirtualLoop
from .journal import HaltedError
from .limits import Limits, OutOfTime
from .pipe import Pipe
from .simulation import Simulation
from .states import States
from .tables import Tables

_ROWS_PER_LINE = 200
_LISTS = ("runs", "calls", "changes")
# Turns of the event loop in which cancelled runs may tidy up.
_LAST_TURNS = 10
_SPARE_SECONDS = 60
# Everything is loaded just before the start, so that a trigger for that very moment fires.
_LOADING_SECONDS = 0.02


class Simulator:
    """Gives each scenario a new instance, furnished from the worker's copy of the home."""

    def __init__(self, pipe: Pipe, limits: Limits, states: States, tables: Tables) -> None:
        self._pipe, self._limits, self._states, self._tables = pipe, limits, states, tables

    def serve(
        self,
        scenario: Scenario,
        history: Sequence[Recorded | Cue],
        apply: Callable[[HomeAssistant], None],
    ) -> None:
        """Run a scenario and send its journal. `apply` gives an instance the home's settings."""
        CLOCK.set(scenario.start - _LOADING_SECONDS)
        loop = VirtualLoop(self._limits.paused)
        with self._limits.paused():
            simulation = Simulation(scenario, self._states, self._judge)

        def furnish(hass: HomeAssistant) -> None:
            apply(hass)
            self._tables.home.lend(hass)
            self._tables.load_macros(hass)

        with self._tables.home.set_aside(), engine.hooked(simulation):
            loop.horizon = _SPARE_SECONDS
            with self._limits.paused():
                loop.run_until_complete(simulation.async_prepare(furnish))
            loop.horizon += scenario.waits_for_steps + scenario.seconds
            self._limits.allow_memory()
            self._run(loop, simulation, history)
            with self._limits.paused():
                journal = simulation.finish()
                self._send(journal)
            if not journal.halt:
                self._tidy(loop, simulation)
        CLOCK.set(None)

    def _run(
        self, loop: VirtualLoop, simulation: Simulation, history: Sequence[Recorded | Cue]
    ) -> None:
        try:
            try:
                self._limits.arm(SIMULATION_SECONDS)
                loop.run_until_complete(simulation.async_run(history))
            finally:
                self._limits.disarm()
        except HaltedError:
            pass
        except OutOfTime:
            simulation.scribe.note_halt(Halt.TIME)
        except MemoryError:
            simulation.scribe.note_halt(Halt.MEMORY)

    def _tidy(self, loop: VirtualLoop, simulation: Simulation) -> None:
        """End what still waits, or it would go on when it is collected, amid the next scenario."""
        simulation.scribe.note_halt(Halt.TIME)
        for _ in range(_LAST_TURNS):
            for task in asyncio.all_tasks(loop):
                task.cancel()
            with suppress(asyncio.CancelledError):
                loop.run_until_complete(asyncio.sleep(0))
        loop.close()

    def _judge(self, action: str, data: dict[str, Any]) -> Judgement:
        judgement: Judgement = self._pipe.ask(action=action, data=data)[0]
        return judgement

    def _send(self, journal: Journal) -> None:
        whole = {name: getattr(journal, name) for name in Journal.__dataclass_fields__}
        for name in _LISTS:
            for rows in batched(whole.pop(name), _ROWS_PER_LINE, strict=False):
                self._pipe.send(**{name: [*map(asdict, rows)]})
        self._pipe.is_heard = False
        self._pipe.send(journal=whole)
