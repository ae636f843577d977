"""The warnings and errors that Home Assistant keeps in memory, for what no log could give."""

import asyncio
from collections.abc import Container, Iterator
from dataclasses import replace

from homeassistant.util import dt as dt_util

from ...base.coverage import Coverage, Gap, Read, Why
from ...ha.system_log import Remembered, remembered
from ...privacy.view import Home
from .index import BANDS, Band, LogFilter, Repeats, redacted_entry
from .parse import Level, RawRecord


async def async_remembered(
    home: Home, wanted: LogFilter, known: Container[tuple[str, int]] = ()
) -> Read[list[Repeats]]:
    """Return what matches, already counted, less the `known` pairs of a logger and a pattern."""
    items, has_dropped = remembered(home.hass)
    gaps = [Gap(Why.NEVER_RECORDED, Band.DETAILS)] if Band.DETAILS in wanted.bands else []
    if has_dropped and items and items[0].last >= wanted.since:
        oldest = dt_util.utc_from_timestamp(items[0].last)
        gaps += (Gap(Why.PURGED, b, end=oldest) for b in wanted.bands if b is not Band.DETAILS)

    def matching(item: Remembered) -> Iterator[Repeats]:
        level = Level.__members__.get(item.level, Level.ERROR)
        entries = [
            redacted_entry(
                home.redact, RawRecord(0, level, item.logger, f"{text}\n{item.traceback}")
            )
            for text in item.messages
        ]
        if found := [e for e in entries if wanted.admits(e) and (e.logger, e.pattern) not in known]:
            # Home Assistant counts all that one line of code wrote together, whatever it says.
            kinds = {each.pattern: each.message for each in found}
            others = [text for pattern, text in kinds.items() if pattern != found[-1].pattern]
            message = " | earlier: ".join([found[-1].message, *reversed(others)])
            yield Repeats(replace(found[-1], message=message), item.count, item.first, item.last)
        if (
            wanted.words
            and item.may_lack_messages
            and replace(wanted, words=()).admits(entries[-1])
        ):
            gaps.append(Gap(Why.PURGED, BANDS[level]))

    within = [item for item in items if item.last >= wanted.since and item.first < wanted.until]
    found = await asyncio.to_thread(lambda: [each for item in within for each in matching(item)])
    return Read(found, Coverage(tuple(dict.fromkeys(gaps))))
