"""Pieces of automations that the staged situations share."""

MOTION = {"trigger": "state", "entity_id": "binary_sensor.motion", "to": "on"}
COLD = {"trigger": "numeric_state", "entity_id": "sensor.temp", "below": 10}
GUESTS = {"condition": "state", "entity_id": "input_boolean.guest_mode", "state": "on"}
LIGHT_ON = {"action": "light.turn_on", "target": {"entity_id": "light.porch"}}
LIGHT_OFF = {**LIGHT_ON, "action": "light.turn_off"}


def porch(trigger=MOTION, *, when=(), do=(LIGHT_ON,), **more):
    return {"triggers": [trigger], "conditions": list(when), "actions": list(do), **more}
