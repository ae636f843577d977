"""What is masked among the states that a template goes through without naming them."""

import re
from collections.abc import Iterable

from ...base.pacing import paced
from ...home.entity_view import entity_view
from ...home.template_inputs import async_redacted_parts
from ...privacy.mask import has_mask
from ...privacy.view import Home


async def async_masked_in_passing(home: Home, source: str, entity_ids: Iterable[str]) -> list[str]:
    """Name the parts that the source could pick by. Every home has some times that are rounded."""
    words = {*re.findall(r"[a-z0-9_]+", source)}
    reads_states = not words.isdisjoint(("state", "is_state"))

    def matters(part: str, entity_id: str) -> bool:
        if part != "state":
            return part in words
        return reads_states and bool(
            (view := entity_view(home, entity_id)) and has_mask(view.state)
        )

    return [
        f"{part} of {entity_id}"
        async for entity_id in paced(entity_ids)
        for part in await async_redacted_parts(home, entity_id)
        if matters(part, entity_id)
    ]
