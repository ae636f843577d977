"""The `get_device` tool."""

from dataclasses import dataclass

import voluptuous as vol

from ...base.answers.records import Bare, TextOnly
from ...base.wording import counted
from ...features.inventory.device_automations import DeviceAutomations, async_device_automations
from ...home.devices import DeviceDetails, DeviceLine, async_device_details, device_line
from ...home.names import async_resolve_device
from ...privacy.view import Home
from ..arguments import Text
from ..tool import Access, tool


@dataclass(frozen=True, slots=True, kw_only=True)
class Device:
    """A device, and what automations can do with it."""

    summary: TextOnly[str]
    device: DeviceDetails
    automations: Bare[list[DeviceAutomations]]
    notes: Bare[list[str]]


@tool(
    "One device: hardware, parent and children, signal, its entities' states, and its device "
    "triggers, conditions and actions.",
    {vol.Required("device", description="Id or name, or one of its entity ids"): Text()},
    access=Access.ANY_USER,
    example={"device": "light.kitchen_ceiling"},
)
async def get_device(home: Home, *, device: str) -> Device:
    """Describe a device; Home Assistant keeps its automations for administrators."""
    found = await async_resolve_device(home, device)
    automations, notes = (
        await async_device_automations(home, found) if home.caller.full_access else ([], [])
    )
    return Device(
        summary=_summary(device_line(home, found)),
        device=await async_device_details(home, found),
        automations=automations,
        notes=notes,
    )


def _summary(line: DeviceLine) -> str:
    facts = (
        line.model,
        line.disabled and "disabled",
        counted(line.entities, "entity"),
        line.unavailable and f"{line.unavailable} unavailable",
    )
    return f"{line.name}: {', '.join(map(str, filter(None, facts)))}."
