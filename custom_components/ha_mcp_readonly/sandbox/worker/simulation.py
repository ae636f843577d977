"""Sets a copy of the home up with Home Assistant's own integrations, and lets time pass in it."""

import asyncio
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from homeassistant import components
from homeassistant.const import EVENT_STATE_CHANGED, MATCH_ALL, STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import Context, HomeAssistant, State
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity_component import EntityComponent
from homeassistant.loader import IntegrationNotFound, async_get_integration
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from homeassistant.util.json import load_json_object

from ...ha import engine
from ..scenario import STEPS, Cue, Item, Journal, Reading, Recorded, Scenario
from .actions import Actions, Judge
from .clock import CLOCK
from .first_states import FirstStates, copy_of
from .journal import Scribe, after_steps
from .render import brief
from .states import States
from .triggers import is_real

# Each stage is settled before the next, so that nothing fires because its inputs appear.
_LAST_STAGES = ("scene.", "script.", "automation.")
_SETTLE_SECONDS = 0.001
_OPEN_WAIT_SECONDS = 86_400
_LOGGER = logging.getLogger(__name__)


class Simulation(logging.Handler):
    """One scenario, in an instance of its own. It answers the engine's hooks."""

    def __init__(self, scenario: Scenario, present: States, judge: Judge) -> None:
        super().__init__(logging.ERROR)
        self._scenario, self._judge = scenario, judge
        self._items = {item.entity_id: item for item in scenario.items}
        keys = {f"{item.platform}.{item.unique_id}": item.entity_id for item in scenario.items}
        self.scribe = Scribe(keys)
        self.run_began, self.run_ended = self.scribe.run_began, self.scribe.run_ended
        self._states = FirstStates(scenario, present)
        self._complaints: list[str] = []

    def last_state(self, entity_id: str) -> State | None:
        """Return the state that an entity starts from."""
        return self._states.get(entity_id)

    def trigger_platform(self, kind: str) -> Any:
        """Return the stand-in for a kind of trigger that cannot be real here."""
        return None if is_real(kind, _has_requirements) else self._actions.triggers

    def emit(self, record: logging.LogRecord) -> None:
        """Keep an error from the log, which alone says why an item does not load."""
        self._complaints.append(record.getMessage())

    async def async_prepare(self, furnish: Callable[[HomeAssistant], None]) -> None:
        """Make the instance. `furnish` copies the home's settings and registries into it."""
        self.hass = hass = HomeAssistant("/nonexistent")
        self._actions = Actions(hass, self._scenario.actions, self._judge, self.scribe)
        hass.services = self._actions
        await engine.async_prepare(hass)
        engine.lend_states(hass, self._states)
        furnish(hass)
        hass.config.elevation = self._scenario.elevation
        registry = er.async_get(hass)
        for item in self._scenario.items:
            if registry.async_is_registered(item.entity_id):
                engine.claim(registry, item.entity_id, item.platform, item.unique_id)
            elif _is_registered(item):
                domain, _, name = item.entity_id.partition(".")
                registry.async_get_or_create(
                    domain, item.platform, item.unique_id, suggested_object_id=name
                )

    async def async_run(self, history: Sequence[Recorded | Cue]) -> None:
        """Load the items, then play the steps and the history until the time is up."""
        scenario, hass = self._scenario, self.hass
        # Before any trigger listens, so that a change is noted ahead of what it sets off.
        hass.bus.async_listen(EVENT_STATE_CHANGED, self.scribe.on_change)
        await self._async_load()
        hass.bus.async_listen(MATCH_ALL, self.scribe.on_event)
        self.scribe.is_open = True
        await asyncio.sleep(scenario.start - CLOCK.time())
        playing = asyncio.create_task(self._async_play(history))
        if STEPS in self._items and STEPS not in self.scribe.journal.unloaded:
            await self._async_wait_for(asyncio.create_task(self._async_steps()))
        await asyncio.sleep(scenario.seconds)
        if playing.done():
            playing.result()

    def finish(self) -> Journal:
        """Return the journal."""
        journal = self.scribe.close()
        targets = {each for call in journal.calls for each in call.targets}
        journal.first_states = {e: state.state for e in targets if (state := self._states.get(e))}
        journal.timers = {
            entity_id: str(state.attributes.get("finishes_at"))
            for entity_id in self._items
            if entity_id.startswith("timer.")
            and (state := self.hass.states.get(entity_id))
            and state.state == "active"
        }
        return journal

    async def _async_wait_for(self, steps: asyncio.Task[None]) -> None:
        """Wait for the steps, but not for weeks on end for something that may never come."""
        left = self._scenario.waits_for_steps
        while True:
            await asyncio.wait([steps], timeout=min(left, _OPEN_WAIT_SECONDS))
            left -= _OPEN_WAIT_SECONDS
            if steps.done() or left <= 0 or not self.scribe.steps_bide_their_time():
                return

    async def _async_steps(self) -> None:
        after_steps.set(True)
        # Its trace has the error.
        with suppress(Exception):
            await self._actions.async_call_unseen(*STEPS.split("."))

    async def _async_play(self, history: Sequence[Recorded | Cue]) -> None:
        for row in history:
            await asyncio.sleep(max(row.at - CLOCK.time(), 0))
            if isinstance(row, Cue):
                self._actions.triggers.cue(row)
                continue
            self.scribe.recorded = row.entity_id
            await self._async_update(row)
            self.scribe.recorded = None

    async def _async_update(self, row: Recorded) -> None:
        states = self.hass.states
        if row.entity_id in self._items:
            if row.state not in (None, STATE_UNAVAILABLE, STATE_UNKNOWN):
                with suppress(HomeAssistantError):
                    await self._actions.async_set(row.entity_id, Reading(row.state, {}), Context())
        elif row.state is None:
            states.async_remove(row.entity_id)
        else:
            states.async_set(row.entity_id, row.state, row.attributes)
            # The update in which it changed may be one that is not played.
            state = states.get(row.entity_id)
            if state and row.changed < row.at <= state.last_changed_timestamp:
                times = (
                    dt_util.utc_from_timestamp(row.changed),
                    state.last_updated,
                    state.last_updated,
                )
                engine.put_state(self.hass, State(row.entity_id, row.state, row.attributes, *times))

    async def _async_load(self) -> None:
        items = self._scenario.items
        self._actions.real = set(self._items)
        logging.getLogger().addHandler(self)
        try:
            first = [item for item in items if not item.entity_id.startswith(_LAST_STAGES)]
            await self._async_load_stage(first)
            for start in _LAST_STAGES:
                await self._async_load_stage([it for it in items if it.entity_id.startswith(start)])
            await self._async_load_restorers()
            # A run can make scenes of its own.
            await async_setup_component(self.hass, "scene", {})
        finally:
            logging.getLogger().removeHandler(self)

    async def _async_load_stage(self, items: Sequence[Item]) -> None:
        hass = self.hass
        config = _configuration([item for item in items if not item.entry_version])
        if config.pop("sun", None):
            await self._async_load_sun()
        for domain in config:
            await async_setup_component(hass, domain, config)
        for item in items:
            if item.entry_version:
                await engine.async_add_entry(
                    hass, item.platform, item.unique_id, item.config, item.entry_version
                )
        await asyncio.sleep(_SETTLE_SECONDS if items else 0)
        for item in items:
            self._rewind(item)
            self._adopt(item)

    def _rewind(self, item: Item) -> None:
        state = self._states.get(item.entity_id)
        if item.platform == "timer" and state and state.state == "active":
            remaining = dt_util.parse_duration(str(state.attributes.get("remaining")))
            if remaining and self.hass.states.is_state(item.entity_id, "active"):
                engine.rewind_timer(self.hass, item.entity_id, remaining)

    async def _async_load_restorers(self) -> None:
        """A home has long since loaded these. Doing so amid a run would let others overtake it."""
        scenes = (item for item in self._scenario.items if item.entity_id.startswith("scene."))
        for domain in {each.partition(".")[0] for item in scenes for each in _members(item)}:
            with suppress(IntegrationNotFound, ImportError):
                integration = await async_get_integration(self.hass, domain)
                await integration.async_get_platform("reproduce_state")

    async def _async_load_sun(self) -> None:
        from homeassistant.components.sun.entity import Sun

        await EntityComponent[Sun](_LOGGER, "sun", self.hass).async_add_entities([Sun(self.hass)])

    def _adopt(self, item: Item) -> None:
        """Give a loaded entity the age of its state, or the copied state if it has none."""
        loaded, copied = self.hass.states.get(item.entity_id), self._states.get(item.entity_id)
        is_lost = loaded is None or (
            item.entity_id.startswith(_LAST_STAGES) and loaded.state == STATE_UNAVAILABLE
        )
        if is_lost:
            names = filter(
                None, (item.entity_id, item.config.get("alias"), item.unique_id, item.platform)
            )
            reasons = (text for name in names for text in self._complaints if str(name) in text)
            reason = brief(next(reasons, "it did not load").partition(". Got ")[0])
            self.scribe.journal.unloaded = {**self.scribe.journal.unloaded, item.entity_id: reason}
            self._actions.real = set(self._actions.real) - {item.entity_id}
        if copied is None:
            return
        if is_lost or (loaded and loaded.state == STATE_UNKNOWN):
            engine.put_state(self.hass, copied)
        elif loaded and loaded.state == copied.state:
            engine.put_state(self.hass, copy_of(copied, loaded.attributes))


def _members(scene: Item) -> Iterable[str]:
    members = scene.config.get("entities")
    return map(str, members) if isinstance(members, Mapping) else ()


def _is_registered(item: Item) -> bool:
    return bool(item.unique_id) and not item.entity_id.startswith(("sun.", "group."))


def _configuration(items: Sequence[Item]) -> dict[str, Any]:
    """Write the items as `configuration.yaml` would have them."""
    config: dict[str, Any] = {}
    for item in items:
        domain = item.entity_id.partition(".")[0]
        if item.platform in ("automation", "template"):
            config.setdefault(item.platform, []).append(item.config)
        elif domain == "scene":
            config.setdefault(domain, [{"platform": "homeassistant", "states": []}])[0][
                "states"
            ].append(item.config)
        elif item.platform != domain:
            config.setdefault(domain, []).append(item.config)
        else:
            config.setdefault(domain, {})[item.unique_id] = item.config
    if "template" in config:
        config["template"] = _joined(config["template"])
    return config


def _joined(blocks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Put the entities that share their triggers and actions back in one block."""
    joined: dict[str, dict[str, Any]] = {}
    for block in blocks:
        *shared, (domain, members) = block.items()
        whole = joined.setdefault(repr(shared), dict(shared))
        whole.setdefault(domain, []).extend(members)
    return list(joined.values())


@cache
def _has_requirements(domain: str) -> bool:
    """Say whether an integration is a custom one, or needs a library to talk to something."""
    folder = Path(components.__file__).parent / domain
    if not domain.isidentifier() or not folder.is_dir():
        return True
    return bool(load_json_object(folder / "manifest.json").get("requirements"))
