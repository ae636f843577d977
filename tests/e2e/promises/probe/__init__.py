"""Runs inside the Home Assistant under test: plants, watches and breaks things on request."""

from contextlib import ExitStack

from homeassistant.core import SupportsResponse

from .faults import FAULTS
from .plant import plant
from .watch import watching

DOMAIN = "promise_probe"


async def async_setup(hass, config):
    undo = ExitStack()
    record = []

    async def answer(call):
        return {"access_token": hass.data[DOMAIN]["action_response"]}

    async def plant_canaries(call):
        hass.data[DOMAIN] = call.data
        return await plant(hass, call.data)

    async def watch(call):
        record.clear()
        undo.enter_context(watching(hass, record))

    async def inject(call):
        undo.enter_context(FAULTS[call.data["fault"]](hass))

    async def restore(call):
        undo.close()
        return {"record": list(record)}

    for name, handler in {"answer": answer, "plant": plant_canaries, "restore": restore}.items():
        hass.services.async_register(DOMAIN, name, handler, None, SupportsResponse.OPTIONAL)
    hass.services.async_register(DOMAIN, "watch", watch)
    hass.services.async_register(DOMAIN, "inject", inject)
    return True
