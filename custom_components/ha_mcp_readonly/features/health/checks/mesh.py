"""Devices that drop out together, and signals that are fading."""

from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from statistics import fmean

from ....base.coverage import Gap, Why
from ....base.pacing import paced
from ....base.problem import Problem, Severity
from ....base.wording import counted, length, some
from ....ha.recorder.database import is_recorded
from ....home.devices import is_signal
from ....home.drop_outs import Together, group_problem
from ....home.entity_index import EntityInfo
from ....home.entity_view import entity_view
from ..check import Runs, check
from ..facts import DAY, Facts
from ..usual_outages import comes_and_goes

TREND_SPAN = timedelta(days=7)
FADING_DB = 10
FADING_SHARE_OF_LINK_QUALITY = 0.4
_HOURS_COMPARED = 24


@dataclass(frozen=True, slots=True)
class _Fading:
    sensor: EntityInfo
    text: str


@check(runs=Runs.COSTLY, needs="recorder", topics=("connectivity", "zigbee"), headlines=True)
async def mesh(facts: Facts) -> AsyncIterator[Problem]:
    """Look at the last day's outages and the last week's signals."""
    drop_outs, fading = await facts.drop_outs(), await _fading(facts)
    async for entity in paced(await facts.entities()):
        if entity.device_id and changed_unseen(facts, entity):
            facts.missed(Gap(Why.EXCLUDED, entity.entity_id))
    grouped: set[str] = set()
    async for group, problem in shared_outages(facts):
        grouped.update(group.device_ids)
        signals = [fading[device].text for device in group.device_ids if device in fading]
        evidence = f"{problem.evidence} {some(signals, 2)}." if signals else problem.evidence
        yield replace(problem, evidence=evidence)
    async for device_id in paced(sorted(fading.keys() - grouped)):
        outages = len(drop_outs.times.get(device_id, ()))
        yield Problem(
            Severity.WARNING if outages else Severity.INFO,
            f"{fading[device_id].text}{f', and it dropped out {outages} times' * bool(outages)}.",
            evidence=fading[device_id].sensor.entity_id,
            next_step="Look for a router or access point near it that has gone or moved.",
            entity_ids=[entity.entity_id for entity in await facts.on_device(device_id)],
        )
    if not grouped:
        alone = sorted(drop_outs.times, key=lambda device: -len(drop_outs.times[device]))
        names = [
            f"{facts.name(entities[0])} {len(drop_outs.times[device])} times"
            async for device in paced(alone)
            if (entities := await facts.on_device(device))
        ]
        yield Problem(
            Severity.INFO,
            f"{counted(len(names), 'device') if names else 'No device'} dropped out repeatedly in "
            f"{length(drop_outs.window.duration)}" + (", with no common fault." if names else "."),
            evidence=some(names),
            is_summary=True,
        )


def changed_unseen(facts: Facts, entity: EntityInfo) -> bool:
    """Whether an entity that is not recorded has changed in the last day, perhaps by an outage."""
    if is_recorded(facts.home.hass, entity.entity_id):
        return False
    view = entity_view(facts.home, entity.entity_id)
    return view is not None and facts.now - view.last_changed < DAY


async def shared_outages(facts: Facts) -> AsyncIterator[tuple[Together, Problem]]:
    """Yield the groups of devices that drop out together, less those that are switched off so."""
    drop_outs = await facts.drop_outs()
    async for group in paced(drop_outs.groups):
        devices = [await facts.on_device(device_id) for device_id in group.device_ids]
        if sum(not comes_and_goes(entities) for entities in devices) > 1:
            yield group, group_problem(facts.home, group, drop_outs.window)


async def _fading(facts: Facts) -> Mapping[str, _Fading]:
    """Compare each device's signal on the first day of the week with that on the last."""
    sensors = {
        entity.entity_id: entity
        async for entity in paced(await facts.of_domain("sensor"))
        if entity.device_id and is_signal(entity)
    }
    found = {}
    async for entity_id, means in paced((await facts.hourly_means(sensors, TREND_SPAN)).items()):
        sensor = sensors[entity_id]
        if fall := _fall(means, is_dbm=sensor.device_class == "signal_strength"):
            text = f"The signal of {facts.name(sensor)} fell from {fall} within a week"
            found[str(sensor.device_id)] = _Fading(sensor, text)
    return found


def _fall(means: Sequence[float], *, is_dbm: bool) -> str | None:
    if len(means) < 2 * _HOURS_COMPARED:
        return None
    before, now = fmean(means[:_HOURS_COMPARED]), fmean(means[-_HOURS_COMPARED:])
    limit = FADING_DB if is_dbm else FADING_SHARE_OF_LINK_QUALITY * before
    return (
        f"{before:.0f} to {now:.0f} {'dBm' if is_dbm else 'lqi'}"
        if before - now >= limit > 0
        else None
    )
