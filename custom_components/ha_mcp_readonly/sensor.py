"""Sensors for the last snapshot and the last MCP request."""

import logging
from typing import Final

from homeassistant.components.sensor import SensorDeviceClass, SensorEntity
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.debounce import Debouncer
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.helpers.restore_state import RestoredExtraData, RestoreEntity
from homeassistant.util import dt as dt_util

from . import ReadOnlyEntry
from .entity import ReadOnlyEntity
from .server.activity import Activity
from .snapshot.generator import Generator

_LOGGER = logging.getLogger(__name__)

PARALLEL_UPDATES = 0
REQUEST_COOLDOWN_SECONDS: Final = 30


async def async_setup_entry(
    hass: HomeAssistant, entry: ReadOnlyEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the sensors."""
    runtime = entry.runtime_data
    async_add_entities([LastSnapshotSensor(runtime), LastRequestSensor(runtime)])


class LastSnapshotSensor(ReadOnlyEntity, SensorEntity, RestoreEntity):
    """When a snapshot was last written. Like the file, it outlasts a restart."""

    _attr_translation_key = "last_snapshot"
    _attr_device_class = SensorDeviceClass.TIMESTAMP

    async def async_added_to_hass(self) -> None:
        """Show the last run, and follow the next ones."""
        if (stored := await self.async_get_last_extra_data()) and (facts := stored.as_dict()):
            self._attr_native_value = dt_util.parse_datetime(facts["at"])
            self._attr_extra_state_attributes = facts["attributes"]
        self.async_on_remove(self._runtime.shared(Generator).subscribe(self._show_last_run))

    @property
    def extra_restore_state_data(self) -> RestoredExtraData:
        """Keep the facts apart from the state, which is `unavailable` during a reload."""
        if self._attr_native_value is None:
            return RestoredExtraData({})
        facts = {"at": str(self._attr_native_value), "attributes": self.extra_state_attributes}
        return RestoredExtraData(facts)

    @callback
    def _show_last_run(self) -> None:
        if (last := self._runtime.shared(Generator).last) is None:
            return
        self._attr_native_value = last.generated_at
        self._attr_extra_state_attributes = {
            "file": last.output_file,
            "bytes": last.output_bytes,
            "profile": last.profile,
            "completeness": last.completeness,
        }
        self.async_write_ha_state()


class LastRequestSensor(ReadOnlyEntity, SensorEntity):
    """When a client last reached the endpoint, and whether it was let in."""

    _attr_translation_key = "last_request"
    _attr_device_class = SensorDeviceClass.TIMESTAMP
    _attr_entity_category = EntityCategory.DIAGNOSTIC

    async def async_added_to_hass(self) -> None:
        """Follow the requests, but not with a state and a recorder row for each."""
        debouncer = Debouncer(
            self.hass,
            _LOGGER,
            cooldown=REQUEST_COOLDOWN_SECONDS,
            immediate=True,
            function=self._show_last_request,
        )
        self.async_on_remove(debouncer.async_shutdown)
        self.async_on_remove(self._runtime.shared(Activity).watch(debouncer.async_schedule_call))

    @callback
    def _show_last_request(self) -> None:
        activity = self._runtime.shared(Activity)
        self._attr_native_value = activity.last_at
        self._attr_extra_state_attributes = {"outcome": activity.last_outcome}
        self.async_write_ha_state()
