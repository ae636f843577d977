"""Long work on the event loop, done in slices so that the home keeps running."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from itertools import batched
from time import perf_counter

_SLICE_SECONDS = 0.004


async def slices[T](items: Iterable[T], size: int = 200) -> AsyncIterator[tuple[T, ...]]:
    """Yield batches, and let the loop run whenever a few milliseconds have been used.

    The home can change between batches, so pass a copy, not a live view of a registry.
    """
    resumed = perf_counter()
    for batch in batched(items, size, strict=False):
        yield batch
        if perf_counter() - resumed > _SLICE_SECONDS:
            await asyncio.sleep(0)
            resumed = perf_counter()
