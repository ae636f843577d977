"""What a run measures, and how each figure is judged."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from ..databases import Engine
from ..home.model import Shape
from .questions import SNAPSHOT, Peer, Question
from .wire import Series

_WORKER_START_MS = 2000
_SLOW_PEER_FLOORS = 20
_LEAD_OVER_SLOW_PEER = 5
_MOST_OF_PEER = {Peer.CORE: 1.5, Peer.HA_MCP: 1}
_BUSY_MS, _BUSY_MB = 2000, 50
_TIME_PER_SIZE = 1.2


class Route(StrEnum):
    """The ways to our tools."""

    MCP = "MCP"
    REST = "REST"
    ACTION = "action"
    LLM = "LLM API"


@dataclass(frozen=True)
class Scenario:
    """One home to measure."""

    shape: Shape
    entities: int
    engine: Engine = Engine.SQLITE

    def limit(self, up_to_2000: int, above: int) -> int:
        """Pick the limit for this size."""
        return above if self.entities > 2000 else up_to_2000

    @property
    def stall_limit(self) -> int:
        """The most ms for which a call may hold the event loop."""
        return 50 if self.shape is Shape.BUSY else self.limit(25, 50)


@dataclass
class Row:
    """One question's figures. Times are in ms."""

    question: Question
    first: float = 0
    stall: float = 0
    gc: float = 0
    peak_mb: float = 0
    size: int = 0
    lines: int = 1
    warm: dict[Route, Series] = field(default_factory=dict)
    peers: dict[Peer, Series] = field(default_factory=dict)
    peer_faults: dict[Peer, str] = field(default_factory=dict)
    fault: str | None = None

    @property
    def main(self) -> Series:
        """The times that are judged: over MCP, or for a snapshot through the action."""
        return next(iter(self.warm.values()))


@dataclass(frozen=True)
class Fact:
    """A figure of the whole home."""

    name: str
    value: float
    unit: str
    limit: float | None = None

    @property
    def missed(self) -> bool:
        """Whether it is over its limit."""
        return self.limit is not None and self.value > self.limit


@dataclass
class Outcome:
    """Everything measured on one home."""

    scenario: Scenario
    rows: list[Row]
    floor: float = 0
    facts: list[Fact] = field(default_factory=list)
    unmeasured_tools: list[str] = field(default_factory=list)


def misses(row: Row, outcome: Outcome, smaller: Outcome | None) -> Iterator[str]:
    """Yield each target that a row misses. `smaller` is the previous home of the same shape."""
    question, scenario, floor = row.question, outcome.scenario, outcome.floor
    median = row.main.median
    yield from _time_misses(row, scenario, floor)
    if row.stall > scenario.stall_limit:
        yield f"stall over {scenario.stall_limit} ms"
    if row.peak_mb > _BUSY_MB:
        yield f"over {_BUSY_MB} MB"
    yield from _size_misses(row, scenario)
    for peer, series in row.peers.items():
        if median > _MOST_OF_PEER[peer] * series.median:
            yield f"slower than {peer}"
    best = min((series.median for series in row.peers.values()), default=0)
    if _SLOW_PEER_FLOORS * floor < best < _LEAD_OVER_SLOW_PEER * median:
        yield "over a fifth of the best peer's time"
    if smaller:
        allowed = _TIME_PER_SIZE * scenario.entities / smaller.scenario.entities
        before = next(r for r in smaller.rows if r.question is question)
        if not before.fault and median > allowed * before.main.median:
            yield f"grew {median / before.main.median:.0f} times"


def _time_misses(row: Row, scenario: Scenario, floor: float) -> Iterator[str]:
    question, median = row.question, row.main.median
    if scenario.shape is Shape.BUSY:
        limit = max(_BUSY_MS, question.ms or 0)
        if max(median, row.first) > limit and not question.is_long:
            yield f"over {limit} ms"
        return
    target = scenario.limit(*question.floors) if question.floors else 0
    if target and median > target * floor:
        yield f"over {target} floors"
    if question.ms and scenario.entities <= 2000 and median > question.ms:
        yield f"over {question.ms} ms"
    if question.starts_worker and row.first > (limit := _WORKER_START_MS + (question.ms or 0)):
        yield f"first over {limit} ms"


def _size_misses(row: Row, scenario: Scenario) -> Iterator[str]:
    question = row.question
    if question.tool != SNAPSHOT and row.size > question.characters:
        yield f"over {question.characters:,} characters"
    if question.kilobytes and scenario.entities <= 2000 and row.size > question.kilobytes * 1000:
        yield f"over {question.kilobytes} KB"
    if question.characters_a_line and row.size > question.characters_a_line * row.lines:
        yield f"over {question.characters_a_line} characters a line"
