"""The worker's main loop: a bare Home Assistant that renders templates, and simulations."""

import gc
import re
from collections.abc import Iterator
from typing import Any, NoReturn
from zoneinfo import ZoneInfo

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util
from homeassistant.util.unit_system import METRIC_SYSTEM, US_CUSTOMARY_SYSTEM
from jinja2 import pass_context

from ...ha.capability import FAILURES
from ...ha.templates import environment
from ..portable import UnsupportedError
from ..protocol import RENDER_SECONDS, SKIPPED, Fault, Request, Round, Settings
from ..scenario import Cue, Recorded, Scenario
from .clock import CLOCK, VirtualLoop
from .confinement import confine
from .limits import Limits, volunteer_for_the_oom_killer
from .pipe import Pipe
from .render import Fields, TemplateRunner
from .states import States
from .tables import Tables

_LOADS_MACROS = re.compile(r"\b(?:import|include|extends)\b")
_OUTCOMES_PER_LINE = 200


def make_worker() -> Worker:
    """Prepare this process to serve."""
    volunteer_for_the_oom_killer()
    hass, limits = VirtualLoop().run_until_complete(_bare_home_assistant()), Limits()
    pipe = Pipe(limits)
    # At once, as a template's own error would hide it. Home Assistant then ends this process.
    FAILURES.listeners.append(lambda: pipe.send(broken=FAILURES.reasons))
    return Worker(hass, pipe, limits)


async def _bare_home_assistant() -> HomeAssistant:
    """Make an instance. It wants a running loop to be made, and none to render."""
    return HomeAssistant("/nonexistent")


class Worker:
    """Holds the copy of the home, and the clock that templates see."""

    def __init__(self, hass: HomeAssistant, pipe: Pipe, limits: Limits) -> None:
        self._hass, self._pipe, self._limits = hass, pipe, limits
        self._states = States(pipe)
        self._tables = Tables(hass, pipe)
        self._tables.home.furnish(self._states)
        self._runner = TemplateRunner(hass, self._tables.home, self._limits)
        self._functions: dict[str, dict[str, bool]] = {}
        self._simulator: Any = None
        gc.freeze()

    def serve(self) -> NoReturn:
        """Answer one request after another, until Home Assistant closes the pipe."""
        # So that dying from here on is told apart from failing to start.
        self._pipe.send(ready=True)
        while True:
            with self._limits.paused():
                request, rounds = self._pipe.receive()
                self._begin(request)
            if isinstance(request, Scenario):
                self._simulate(request, rounds)
                # An instance is full of cycles, and nobody is waiting now.
                with self._limits.paused():
                    gc.collect()
                continue
            # Single lines let Home Assistant tell which template it was if this process dies.
            per_line = _OUTCOMES_PER_LINE if len(rounds) > 1 else 1
            outcomes: list[Fields] = []
            for outcome in self._render(request, rounds):
                outcomes.append(outcome)
                if len(outcomes) == per_line or len(outcome.get("entities", ())) > per_line:
                    self._pipe.send(outcomes=outcomes)
                    outcomes = []
            if outcomes:
                self._pipe.send(outcomes=outcomes)

    def _begin(self, request: Request | Scenario) -> None:
        _apply(self._hass, request.settings)
        self._states.begin(request.named_states if isinstance(request, Request) else {})
        self._tables.begin()
        if request.functions:
            self._functions = request.functions
            _refuse_foreign_functions(self._hass, request.functions)
        if isinstance(request, Request) and any(map(_LOADS_MACROS.search, request.templates)):
            self._tables.load_macros(self._hass)

    def _simulate(self, scenario: Scenario, history: list[Recorded | Cue]) -> None:
        def apply(hass: HomeAssistant) -> None:
            _apply(hass, scenario.settings)
            _refuse_foreign_functions(hass, self._functions)

        try:
            if self._simulator is None:
                self._simulator = self._new_simulator()
            self._simulator.serve(scenario, history, apply)
        except Exception as error:  # noqa: BLE001 - nobody reads the standard error
            self._pipe.send(crashed=f"{type(error).__name__}: {error}")

    def _new_simulator(self) -> Any:
        with self._limits.paused(), self._tables.home.set_aside():
            confine()
            # The engine doubles the size of this process, and templates do not need it.
            from .simulator import Simulator

            gc.freeze()
        return Simulator(self._pipe, self._limits, self._states, self._tables)

    def _render(self, request: Request, rounds: list[Round]) -> Iterator[Fields]:
        deadline = self._limits.clock() + request.seconds
        runaways: dict[int, Fields] = {}
        for one in rounds:
            CLOCK.set(one.time.timestamp() if one.time else None)
            self._states.past.update(one.states)
            for index in one.templates:
                seconds = min(RENDER_SECONDS, deadline - self._limits.clock())
                if index in runaways or seconds <= 0:
                    yield runaways.get(index, SKIPPED)
                    continue
                source = request.templates[index]
                outcome = self._runner.render(source, one.variables, request, seconds)
                if outcome.get("fault") is Fault.RUNAWAY:
                    runaways[index] = outcome
                yield outcome


def _apply(hass: HomeAssistant, settings: Settings) -> None:
    config = hass.config
    config.language, config.time_zone = settings.language, settings.time_zone
    config.latitude, config.longitude = settings.latitude, settings.longitude
    config.units = METRIC_SYSTEM if settings.metric else US_CUSTOMARY_SYSTEM
    dt_util.set_default_time_zone(ZoneInfo(settings.time_zone))


def _refuse_foreign_functions(hass: HomeAssistant, functions: dict[str, dict[str, bool]]) -> None:
    """Make what custom integrations add say so, rather than pass for a misspelling."""
    for kind, names in functions.items():
        own = getattr(environment(hass), kind)
        for name, custom in names.items():
            if custom or name not in own:
                own[name] = _refusal(name)


def _refusal(name: str) -> Any:
    @pass_context
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise UnsupportedError(
            f"'{name}' comes from a custom integration and cannot run here. "
            "Try this template in Home Assistant's developer tools."
        )

    return refuse
