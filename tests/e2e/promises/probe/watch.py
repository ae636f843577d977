"""Records everything that would count as changing the home."""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from homeassistant import requirements
from homeassistant.const import MATCH_ALL
from homeassistant.core import callback
from homeassistant.helpers.storage import Store

# What a running home does by itself, and our own entities, which tell of our own activity.
_OWN_OR_BACKGROUND = ("sun.", "sensor.sun_", "sensor.read_only_mcp_", "camera.porch")
_FIRED_ON_A_TIMER = ("recorder_5min_statistics_generated", "recorder_hourly_statistics_generated")
_SAVED_ON_A_TIMER = ("auth", "core.restore_state")


@contextmanager
def watching(hass, record):
    @callback
    def on_event(event):
        if event.event_type in _FIRED_ON_A_TIMER:
            return
        subject = event.data.get("entity_id") or event.data.get("domain") or ""
        if not str(subject).startswith((*_OWN_OR_BACKGROUND, "promise_probe")):
            record.append(f"event {event.event_type} {subject}")

    def recorded(method):
        def save(store, *args, **kwargs):
            if store.key not in _SAVED_ON_A_TIMER:
                record.append(f"store {store.key}")
            return method(store, *args, **kwargs)

        return save

    def install(wanted, *_):
        record.append(f"install {wanted}")
        return set(), set(wanted)

    flows = hass.config_entries.flow
    with ExitStack() as stack:
        stack.callback(hass.bus.async_listen(MATCH_ALL, on_event))
        for patched in (
            patch.object(Store, "async_save", recorded(Store.async_save)),
            patch.object(Store, "async_delay_save", recorded(Store.async_delay_save)),
            patch.object(flows, "async_init", lambda *args, **_: record.append(f"flow {args}")),
            # The home runs with --skip-pip, which would hide an attempt to install.
            patch.object(hass.config, "skip_pip", False),
            patch.object(requirements, "_install_requirements_if_missing", install),
        ):
            stack.enter_context(patched)
        yield
