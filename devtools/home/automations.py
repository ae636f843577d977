"""Generated automations, in the styles that people write them."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..api import Json
from .filler import Plan
from .model import Room


@dataclass(frozen=True)
class _Parts:
    room: Room
    motion: str
    light: str


def _current_syntax(parts: _Parts) -> Json:
    target = {"entity_id": parts.light}
    return {
        "alias": f"{parts.room.name} light on motion",
        "triggers": [{"trigger": "state", "entity_id": parts.motion, "to": "on"}],
        "conditions": [{"condition": "state", "entity_id": "sun.sun", "state": "below_horizon"}],
        "actions": [{"action": "light.turn_on", "target": target, "data": {"brightness_pct": 70}}],
    }


def _old_syntax(parts: _Parts) -> Json:
    return {
        "alias": f"{parts.room.name} off when empty",
        "trigger": {"platform": "state", "entity_id": parts.motion, "to": "off", "for": "00:10:00"},
        "action": [{"service": "light.turn_off", "entity_id": parts.light}],
    }


def _templated(parts: _Parts) -> Json:
    dim = {"brightness_pct": "{{ 10 if is_state('input_select.house_mode', 'Night') else 60 }}"}
    return {
        "alias": f"{parts.room.name} follows house mode",
        "triggers": [{"trigger": "state", "entity_id": "input_select.house_mode"}],
        "conditions": [f"{{{{ is_state('{parts.light}', 'on') }}}}"],
        "actions": [{"action": "light.turn_on", "target": {"entity_id": parts.light}, "data": dim}],
    }


def _branching(parts: _Parts) -> Json:
    still = {"condition": "state", "entity_id": parts.motion, "state": "off"}
    off = {"action": "light.turn_off", "target": {"area_id": parts.room.id}}
    warn = {"action": "script.notify_family", "data": {"message": f"Motion in {parts.room.name}"}}
    return {
        "alias": f"{parts.room.name} check on leaving",
        "triggers": [{"trigger": "state", "entity_id": "input_select.house_mode", "to": "Away"}],
        "actions": [{"choose": [{"conditions": [still], "sequence": [off]}], "default": [warn]}],
    }


def _from_blueprint(parts: _Parts) -> Json:
    inputs = {"motion": parts.motion, "light": parts.light}
    return {
        "alias": f"{parts.room.name} night light",
        "use_blueprint": {"path": "demo/motion_light.yaml", "input": inputs},
    }


_STYLES: tuple[Callable[[_Parts], Json], ...] = (
    _current_syntax,
    _old_syntax,
    _templated,
    _branching,
    _from_blueprint,
)


def generate(plan: Plan) -> Iterator[Json]:
    """Yield automations for the generated rooms, a style and a light at a time."""
    lights = {
        room: [e.entity_id for d in devices for e in d.entities if e.entity_id.startswith("light.")]
        for room, devices in plan.extra.items()
    }
    for turn in range(2 * len(_STYLES)):
        for position, (room, own) in enumerate(lights.items()):
            if own:
                parts = _Parts(room, f"binary_sensor.{room.id}_motion", own[turn % len(own)])
                automation = _STYLES[(turn + position) % len(_STYLES)](parts)
                if turn >= len(_STYLES):
                    automation["alias"] += " (second light)"
                yield {"id": f"{room.id}_{turn}", **automation}


def take(plan: Plan, count: int) -> list[Json]:
    """The first `count` generated automations."""
    return list(itertools.islice(generate(plan), max(count, 0)))
