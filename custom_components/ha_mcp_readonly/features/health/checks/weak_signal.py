"""Devices at the edge of their radio's reach."""

from collections.abc import AsyncIterator

from homeassistant.helpers import device_registry as dr

from ....base.numbers import finite_number
from ....base.pacing import paced, slices
from ....base.problem import Problem, Severity
from ....home.devices import is_signal, visible_device
from ....home.entity_index import EntityInfo
from ....home.entity_view import EntityView, entity_view
from ..check import check
from ..facts import Facts

WEAK_WIFI_DBM = -80
WEAK_OTHER_DBM = -85
WEAK_LINK_QUALITY = 20
# These radios work far below the limits above, or the figure is no strength of reception.
_OTHER_SCALES = frozenset(
    {"lte", "gsm", "5g", "cell", "cellular", "rsrp", "rsrq", "lora", "snr", "noise", "background"}
)
# What is carried about is often far from a receiver.
_PORTABLE = frozenset({"mobile_app", "ibeacon", "private_ble_device", "bermuda", "oralb"})


@check(topics=("signal", "wifi", "connectivity"))
async def weak_signal(facts: Facts) -> AsyncIterator[Problem]:
    """Judge dBm and Zigbee's link quality, once for each device."""
    sensors = await facts.of_domain("sensor")
    weak = [
        (entity, view)
        async for batch in slices(sensors, 500)
        for entity in filter(is_signal, batch)
        if (view := entity_view(facts.home, entity.entity_id)) and _is_weak(facts, entity, view)
        if not view.is_masked
    ]
    weak.sort(key=lambda pair: (float(pair[1].state), pair[0].entity_id), reverse=True)
    weakest = {entity.device_id or entity.entity_id: (entity, view) for entity, view in weak}
    async for entity, view in paced(reversed(weakest.values())):
        entities = await facts.on_device(entity.device_id) or [entity]
        yield Problem(
            severity=Severity.WARNING,
            text=f"{facts.name(entity)}: weak signal, {view.state} {view.unit or 'lqi'}.",
            evidence=entity.entity_id,
            next_step="Move it, or add a repeater or access point near it.",
            entity_ids=[each.entity_id for each in entities],
        )


def _is_weak(facts: Facts, entity: EntityInfo, view: EntityView) -> bool:
    # Nearly all are strong, which spares the work of masking them.
    if (value := finite_number(view.unmasked.state)) is None:
        return False
    if entity.device_class != "signal_strength":
        return 0 < value <= WEAK_LINK_QUALITY  # Coordinators give 0 for "not measured".
    words = entity.words.split()
    if (
        value > WEAK_WIFI_DBM
        or entity.integration in _PORTABLE
        or _OTHER_SCALES.intersection(words)
    ):
        return False
    device = visible_device(facts.home, entity.device_id)
    connections = device.connections if isinstance(device, dr.DeviceEntry) else ()
    has_mac = any(kind == dr.CONNECTION_NETWORK_MAC for kind, *_ in connections)
    is_wifi = "wifi" in entity.whole_names or has_mac
    return is_wifi or value <= WEAK_OTHER_DBM
