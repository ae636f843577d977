"""How much of what was asked for a read covered, and verdicts that cannot leave that out."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Self

from .times import format_time
from .wording import some

IN_PART = "Read in part"
_GAPS_SHOWN = 3


class Why(StrEnum):
    """Why something was not read."""

    PURGED = "purged"
    NOT_KEPT = "not kept"
    """The record begins later, and does not show why."""
    EXCLUDED = "excluded from the recorder"
    NEVER_RECORDED = "never recorded"
    TOO_LARGE = "too large for the recorder to store"
    CAPPED = "too much to read at once"
    LOCKED = "not yet written, as the recorder is locked or behind"
    PAUSED = "not written, as the recorder is paused or has stopped"
    HIDDEN = "withheld, as it counts a hidden person"
    WAS_PAUSED = "not written, as the recorder was paused"
    FAILED = "could not be read"


@dataclass(frozen=True, slots=True)
class Gap:
    """Something that a read did not see. Without times, that holds for the whole window."""

    why: Why
    subject: str
    """An entity id, or words such as "events" or "the log"."""
    start: datetime | None = None
    end: datetime | None = None

    @property
    def stretch(self) -> str:
        """The time that is missing, in words that follow the subject."""
        if self.start and self.end:
            return f" from {format_time(self.start)} to {format_time(self.end)}"
        if self.start:
            return f" after {format_time(self.start)}"
        return f" before {format_time(self.end)}" if self.end else ""


class Verdict(str):
    """A sentence that speaks only for what was read. `Coverage.verdict` makes it.

    A field that may say "never", "none" or "passed" has this type, so plain text is a type error.
    """

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Coverage:
    """The gaps of one read or of several. It has none if everything asked for was seen."""

    gaps: tuple[Gap, ...] = ()

    @classmethod
    def of(cls, parts: Iterable[Coverage]) -> Self:
        """Join the coverage of several reads."""
        return cls(tuple(dict.fromkeys(gap for part in parts for gap in part.gaps)))

    def __or__(self, other: Coverage) -> Coverage:
        return Coverage.of((self, other))

    @property
    def is_whole(self) -> bool:
        """Whether nothing was missed."""
        return not self.gaps

    def about(self, *subjects: str) -> Coverage:
        """Keep the gaps of these subjects."""
        return Coverage(tuple(gap for gap in self.gaps if gap.subject in subjects))

    def without(self, *reasons: Why) -> Coverage:
        """Drop the gaps that cannot change a verdict, or that its wording allows for."""
        return Coverage(tuple(gap for gap in self.gaps if gap.why not in reasons))

    def missing(self) -> str:
        """Say what was not read and why, in a phrase."""
        subjects: dict[tuple[str, Why], list[str]] = {}
        for gap in self.gaps:
            subjects.setdefault((gap.stretch, gap.why), []).append(gap.subject)
        phrases = [f"{some(names, 3)}{when}: {why}" for (when, why), names in subjects.items()]
        if len(phrases) > _GAPS_SHOWN:
            phrases[_GAPS_SHOWN:] = [f"{len(phrases) - _GAPS_SHOWN} more gaps"]
        return "; ".join(phrases)

    def verdict(self, sentence: str, in_part: str | None = None) -> Verdict:
        """Word a verdict. `in_part` replaces a sentence that only a whole read could support."""
        if self.is_whole:
            return Verdict(sentence)
        return Verdict(f"{IN_PART} ({self.missing()}). {in_part or sentence}".rstrip())

    def caveat(self) -> Verdict | None:
        """Word the first line of an answer that needs one only if it was read in part."""
        return None if self.is_whole else self.verdict("")


WHOLE = Coverage()


@dataclass(frozen=True, slots=True)
class Read[T]:
    """What a read of history, events, statistics, traces or logs found, and what it covered."""

    found: T
    coverage: Coverage
