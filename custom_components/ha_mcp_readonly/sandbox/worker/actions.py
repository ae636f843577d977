"""The actions of the copy: real for what runs in it, stand-ins for everything else."""

import asyncio
import json
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

import voluptuous as vol
from homeassistant.const import EVENT_CALL_SERVICE, STATE_UNAVAILABLE
from homeassistant.core import Context, HomeAssistant, ServiceRegistry, State, SupportsResponse
from homeassistant.exceptions import ServiceNotFound, ServiceValidationError
from homeassistant.helpers.state import async_reproduce_state
from homeassistant.util import dt as dt_util

from ...base.numbers import finite_number
from ...privacy.mask import has_mask
from ..scenario import FIRE_ACTION, SET_ACTION, Call, Judgement, Reading, as_state
from .effects import effect_of
from .journal import Scribe, as_json, calling
from .triggers import OutsideTriggers

_TARGET_KEYS = ("entity_id", "device_id", "area_id", "floor_id", "label_id", "exclude")
_FOR_ANY_DOMAIN = ("homeassistant.turn_on", "homeassistant.turn_off", "homeassistant.toggle")
_WITHOUT_TARGETS = ("scene.apply", "scene.create", "group.set", "group.remove")
_SWITCHING = ("turn_on", "turn_off", "toggle")
_CODES = tuple("0" * length for length in (4, 6, 5, 8, 7, 3, 10))
_FIRING = {"mqtt.publish": "mqtt", "conversation.process": "conversation"}
# Any text will do in these, so calls that differ only there share a judgement.
_PROSE = ("message", "title")
# Their state is the entity's to change, so it has to be asked.
_ASKED = ("input_boolean", "input_datetime", "input_number", "input_select", "input_text")
_ASKED += ("automation", "counter", "timer")  # type: ignore[assignment]

type Judge = Callable[[str, dict[str, Any]], Judgement]


class Actions(ServiceRegistry):
    """Takes the place of Home Assistant's registry of actions, and sees every call."""

    def __init__(
        self, hass: HomeAssistant, known: Mapping[str, str], judge: Judge, scribe: Scribe
    ) -> None:
        super().__init__(hass)
        self._copy, self._judge, self._scribe = hass, judge, scribe
        self._known = {**known, SET_ACTION: "none", FIRE_ACTION: "none"}
        self._judgements: dict[str, Judgement] = {}
        self.triggers = OutsideTriggers(hass, lambda kind: scribe.events.setdefault(kind))
        self.real: Collection[str] = ()
        """The entities that their own integration runs here."""

    def has_service(self, domain: str, service: str) -> bool:
        """Say whether the real home or the copy has an action."""
        # While they are set up, integrations ask so as not to register theirs twice.
        is_known = self._scribe.is_open and f"{domain}.{service}".lower() in self._known
        return is_known or super().has_service(domain, service)

    def supports_response(self, domain: str, service: str) -> SupportsResponse:
        """Say whether an action responds."""
        known = self._known.get(f"{domain}.{service}".lower())
        return SupportsResponse(known) if known else super().supports_response(domain, service)

    async def async_call(
        self,
        domain: str,
        service: str,
        service_data: dict[str, Any] | None = None,
        blocking: bool = False,
        context: Context | None = None,
        target: dict[str, Any] | None = None,
        return_response: bool = False,
    ) -> Any:
        """Record a call, and carry it out as far as that can be done here."""
        action, data = f"{domain}.{service}".lower(), {**(service_data or {}), **(target or {})}
        call = self._scribe.call(action, as_json(data))
        self._scribe.open_calls.add(call.order)
        outer, context = calling.set(call), context or Context()
        try:
            if not self.has_service(domain, service):
                raise ServiceNotFound(domain, service)
            is_real = self._route(call, data)
            self._scribe.aim(call, call.targets, context)
            if is_real:
                data = self._with_a_code(call, data)
                response = await super().async_call(
                    domain, service, data, blocking, context, None, return_response
                )
                await self._async_affect(call, data, context)
                return response
            await self._async_stand_in(call, data, context)
        except Exception:
            call.has_failed = True
            raise
        finally:
            calling.reset(outer)
            self._scribe.open_calls.discard(call.order)
        call.is_response_unknown = return_response
        return {each: {} for each in call.targets} if return_response else None

    async def async_call_unseen(self, domain: str, service: str) -> None:
        """Call a real action, and leave it out of the journal."""
        await super().async_call(domain, service, blocking=True)

    async def async_set(self, entity_id: str, reading: Reading, context: Context) -> None:
        """Give an entity a state, as its device or its user would."""
        old = self._copy.states.get(entity_id)
        value = reading.state if reading.state is not None else old.state if old else "unknown"
        if entity_id in self.real and entity_id.startswith(_ASKED) and value != STATE_UNAVAILABLE:
            wish = State(entity_id, value, reading.attributes)
            await async_reproduce_state(self._copy, [wish], context=context)
            # A helper that is asked for what it cannot be only writes a line to the log.
            if old and self._copy.states.get(entity_id) is old and not _is_alike(old.state, value):
                raise ServiceValidationError(f"{entity_id} does not take {value!r}")
            return
        for each, new in placed(self._copy.states.async_all, entity_id, reading).items():
            self._write(each, new, context)

    def _route(self, call: Call, data: dict[str, Any]) -> bool:
        """Resolve a call's targets, and say whether the real action is to take it."""
        domain, _, name = call.action.partition(".")
        is_here = super().has_service(domain, name) and name != "reload"
        if call.action in (SET_ACTION, FIRE_ACTION):
            return False
        if domain == "script" and name not in (*_SWITCHING, "reload"):
            self._scribe.touched[call.action] = None
            call.is_effect_unknown = not is_here
            return is_here
        judgement = self._judgement(call.action, data)
        call.data = {key: value for key, value in call.data.items() if key not in _TARGET_KEYS}
        self._resolve(call, judgement)
        is_real = call.action in _WITHOUT_TARGETS or any(map(self._is_real, call.targets))
        if is_here and is_real and domain != "homeassistant":
            return True
        if judgement.refusal:
            raise vol.Invalid(judgement.refusal)
        return False

    def _with_a_code(self, call: Call, data: dict[str, Any]) -> dict[str, Any]:
        """Put a code of the right form in place of a masked one, which no lock would take."""
        if not has_mask(str(data.get("code"))):
            return data
        call.is_code_unknown = True
        states = filter(None, map(self._copy.states.get, call.targets))
        forms = [form for each in states if (form := each.attributes.get("code_format"))]
        fitting = (code for code in _CODES if all(re.match(str(form), code) for form in forms))
        return {**data, "code": next(fitting, _CODES[0])}

    def _is_real(self, entity_id: str) -> bool:
        # A scene or a group can also be made during a run.
        return entity_id in self.real or self._scribe.is_created(entity_id)

    def _judgement(self, action: str, data: dict[str, Any]) -> Judgement:
        asked = {
            key: "text" if key in _PROSE and isinstance(value, str) else value
            for key, value in as_json(data).items()
        }
        if (key := json.dumps([action, asked])) not in self._judgements:
            self._judgements[key] = self._judge(action, asked)
        return self._judgements[key]

    def _resolve(self, call: Call, judgement: Judgement) -> None:
        targets, skipped = [], []
        for entity_id in (*judgement.named, *judgement.reached):
            if (state := self._copy.states.get(entity_id)) is None:
                skipped.append((entity_id, "does not exist"))
            elif state.state == STATE_UNAVAILABLE:
                skipped.append((entity_id, "is unavailable"))
            elif entity_id in judgement.unfit:
                skipped.append((entity_id, "cannot take this action"))
            else:
                targets.append(entity_id)
        call.targets, call.skipped = targets, skipped

    async def _async_stand_in(self, call: Call, data: dict[str, Any], context: Context) -> None:
        domain, _, name = call.action.partition(".")
        if call.action == SET_ACTION:
            self._scribe.aim(call, data["states"], context)
            for entity_id, (state, attributes) in data["states"].items():
                reading = Reading(None if state is None else as_state(state), attributes)
                await self.async_set(entity_id, reading, context)
            return
        if call.action == FIRE_ACTION:
            if not self.triggers.fire(data["kind"], data["facts"], context):
                call.skipped = [(f"a {data['kind']} trigger that fits", "does not exist")]
            return
        event = {"domain": domain, "service": name, "service_data": data}
        self._copy.bus.async_fire(EVENT_CALL_SERVICE, event, context=context)
        if call.action in _FOR_ANY_DOMAIN:
            await self._async_for_each_domain(name, call, context)
        elif call.action in _FIRING:
            self.triggers.fire(_FIRING[call.action], data, context)
        else:
            await self._async_affect(call, data, context)

    async def _async_for_each_domain(self, name: str, call: Call, context: Context) -> None:
        by_domain: dict[str, list[str]] = {}
        for entity_id in sorted(call.targets):
            by_domain.setdefault(entity_id.partition(".")[0], []).append(entity_id)
        await asyncio.gather(
            *(
                self.async_call(domain, name, {**call.data, "entity_id": ids}, True, context)
                for domain, ids in by_domain.items()
                if self.has_service(domain, name)
            )
        )

    async def _async_affect(self, call: Call, data: dict[str, Any], context: Context) -> None:
        settings = {key: value for key, value in data.items() if key not in _TARGET_KEYS}
        own = f"{call.action.partition('.')[0]}."

        async def affect(entity_id: str) -> None:
            state = self._copy.states.get(entity_id)
            if state and (effect := effect_of(call.action, state, settings)):
                self._write(entity_id, effect, context)
            else:
                call.is_effect_unknown = True

        jobs = [affect(e) for e in call.targets if not (self._is_real(e) and e.startswith(own))]
        # As Home Assistant does: other runs get a turn only if there are several targets.
        if jobs:
            await (jobs[0] if len(jobs) == 1 else asyncio.gather(*jobs))

    def _write(self, entity_id: str, reading: Reading, context: Context | None) -> None:
        new = state_after(entity_id, self._copy.states.get(entity_id), reading)
        self._copy.states.async_set(entity_id, new.state, new.attributes, context=context)


def _is_alike(state: str, value: str) -> bool:
    readers = (str, finite_number, dt_util.parse_time)
    return any(read(state) is not None and read(state) == read(value) for read in readers)


def state_after(entity_id: str, old: State | None, reading: Reading) -> State:
    """Return an entity's state once it has taken a reading."""
    value = reading.state if reading.state is not None else old.state if old else "unknown"
    attributes = {**(old.attributes if old else {}), **reading.attributes}
    if entity_id.startswith("timer.") and value != "idle":
        length = attributes.setdefault("remaining", attributes.setdefault("duration", "0:00:00"))
        if left := dt_util.parse_duration(length):
            attributes.setdefault("finishes_at", (dt_util.utcnow() + left).isoformat())
    return State(entity_id, value, attributes)


def placed(
    states_of: Callable[[str], list[State]], entity_id: str, reading: Reading
) -> dict[str, Reading]:
    """Return a reading with what goes with it: someone who comes home is in that zone too."""
    if not entity_id.startswith(("person.", "device_tracker.")) or reading.state is None:
        return {entity_id: reading}
    zones, name = states_of("zone"), reading.state.lower()
    zone = next((z for z in zones if name in (z.object_id, z.name.lower())), None)
    attributes: dict[str, Any] = {"in_zones": [zone.entity_id] if zone else []}
    if zone:
        attributes |= {key: zone.attributes.get(key) for key in ("latitude", "longitude")}
    readings = {entity_id: Reading(reading.state, attributes | dict(reading.attributes))}
    for each in zones if entity_id.startswith("person.") else ():
        others = [one for one in each.attributes.get("persons", ()) if one != entity_id]
        persons = [*others, entity_id] if each is zone else others
        if set(persons) != set(each.attributes.get("persons", ())):
            readings[each.entity_id] = Reading(str(len(persons)), {"persons": persons})
    return readings
