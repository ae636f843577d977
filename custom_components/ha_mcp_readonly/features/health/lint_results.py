"""Reviews that span all automations and scripts, kept until one of them changes."""

import asyncio
from collections.abc import Callable, Collection
from typing import Any, cast

from ...automation.lints import Runnable
from ...base.pacing import paced
from ...base.runtime import Runtime
from ...config.definition import Definition
from .facts import RUNNABLE, Facts, once

type Loaded = dict[Definition, bool]
"""Each automation and script that Home Assistant runs, with whether it is switched on."""


def _kept(_runtime: Runtime) -> dict[object, tuple[object, Any]]:
    return {}


@once
async def loaded(facts: Facts) -> Loaded:
    """Return what runs, whoever asks: a loop may pass through a hidden automation."""
    index = await facts.references()
    return {
        each: not (each.kind == "automation" and index.registries.is_off(each.entity_id))
        async for each in paced(index.configuration.of_kind(*RUNNABLE))
        if each.entity_id and not each.error
    }


async def async_reviewed[T, *More](
    facts: Facts, review: Callable[[Facts, Loaded, *More], T], *more: *More
) -> T:
    """Return what `review` makes of them, in a thread. The caller's scope is not yet applied."""
    now, kept = await loaded(facts), facts.home.runtime.shared(_kept)
    made_from = now, facts.home.redact.revision, more
    before, result = kept.get(review, (None, None))
    if before != made_from:
        result = await asyncio.to_thread(review, facts, now, *more)
        kept[review] = made_from, result
    return cast("T", result)


def redacted(facts: Facts, definition: Definition, *, is_on: bool = True) -> Runnable:
    """Return the form whose problems may be shown."""
    return Runnable(definition.item, facts.home.redact.data(definition.config), is_on)


def is_in_sight(facts: Facts, entity_ids: Collection[str], text: str) -> bool:
    """Whether a result of a review concerns only what the caller may see."""
    return all(map(facts.home.can_see, entity_ids)) and facts.home.scope.mask(text) == text
