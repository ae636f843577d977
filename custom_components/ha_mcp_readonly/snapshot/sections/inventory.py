"""Sections that are lists: integrations, people, zones, energy, actions and extensions."""

from collections.abc import AsyncIterator
from dataclasses import replace

from ...features.inventory.actions import Kind, async_descriptions, by_domain
from ...features.inventory.extensions import async_apps, async_custom
from ...features.inventory.notices import async_updates
from ...features.inventory.people import async_persons, async_zones
from ...home.history.energy_settings import async_energy_faults, async_energy_setup
from ...home.integrations import async_entries
from ...privacy.view import Home
from ..request import Request
from ..section import Method, Part, Reader, Section, whole


async def _meters(home: Home, request: Request) -> AsyncIterator[object]:
    meters = (await async_energy_setup(home)).meters
    yield meters if request.is_live else [replace(m, price=None, rate=None) for m in meters]


async def _zones(home: Home, request: Request) -> AsyncIterator[object]:
    zones = await async_zones(home)
    yield zones if request.is_live else [replace(zone, persons=[]) for zone in zones]


async def _entries(home: Home, request: Request) -> AsyncIterator[object]:
    yield [
        replace(entry, reason=home.redact.overview_error(entry.reason))
        if entry.reason and request.is_overview
        else entry
        for entry in await async_entries(home)
    ]


def _names(kind: Kind) -> Reader:
    async def read(home: Home, _request: Request) -> AsyncIterator[object]:
        names = (await async_descriptions(home, kind)).names
        yield by_domain(names, len(names))

    return read


SECTIONS = (
    Section(
        "integration_status",
        "Integrations",
        (
            Part("integrations", Method.LIVE, _entries, for_any_user=True),
            Part("updates", Method.LIVE, whole(async_updates), "Updates", for_any_user=True),
        ),
    ),
    Section(
        "persons",
        "People",
        (Part("persons", Method.LIVE, whole(async_persons), for_any_user=True),),
    ),
    Section("zones", "Zones", (Part("zones", Method.CONFIG, _zones, for_any_user=True),)),
    Section(
        "energy",
        "Energy",
        (
            Part("energy meters", Method.CONFIG, _meters, needs="energy", for_any_user=True),
            Part(
                "energy validation", Method.RECORDER, whole(async_energy_faults), "Faults", "energy"
            ),
        ),
    ),
    Section(
        "services",
        "Actions, triggers and conditions",
        tuple(
            Part(kind.value, Method.REGISTRY, _names(kind), kind.capitalize(), for_any_user=True)
            for kind in Kind
        ),
    ),
    Section(
        "hacs",
        "Custom integrations and apps",
        (
            Part("custom integrations", Method.REGISTRY, whole(async_custom)),
            Part("apps", Method.LIVE, whole(async_apps), "Apps", needs="hassio"),
        ),
    ),
)
