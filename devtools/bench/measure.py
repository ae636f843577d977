"""The order of measurements on one home."""

import asyncio
import statistics
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

from ..home.model import Shape
from ..paths import DOMAIN
from .peers import running_peers
from .questions import QUESTIONS, SNAPSHOT, Question
from .results import Fact, Outcome, Route, Row, Scenario
from .subject import Subject, running_subject
from .wire import WrongAnswerError, send, text_of

_IDLE_SECONDS = 3
_SETTLE_SECONDS = 2
_SLOW_MS = 100
_ROUNDS = 3
_MEMORY_MB = (15, 80)
_FULL_SNAPSHOT_MB = 100
_LOADED = Scenario(Shape.TYPICAL, 200)
_LOAD_CLIENTS, _LOAD_CALLS = 20, 10_000


async def measure(
    scenario: Scenario, questions: Sequence[Question], *, peers: bool, whole: bool
) -> Outcome:
    """Measure `questions` on one home. With `whole`, add the slower figures of the whole home."""
    busy = scenario.shape is Shape.BUSY
    outcome = Outcome(scenario, [Row(question) for question in questions])
    async with running_subject(scenario) as subject:
        idle_before = await _idle_cpu(subject) if whole and not busy else None
        await subject.set_up()
        outcome.facts.append(Fact("Set-up, with import and config flow", subject.set_up_ms, "ms"))
        outcome.unmeasured_tools = sorted(subject.tool_names() - {q.tool for q in QUESTIONS})
        if busy:
            subject.probe("get_busy")
        outcome.facts += _first_calls(subject, outcome)
        if idle_before is not None:
            added = await _idle_cpu(subject) - idle_before
            outcome.facts.append(Fact("Idle CPU added", added, "% of a core", 0.2))
        floors = []
        for row in outcome.rows:
            await subject.reload()
            with _noting_fault(row):
                _measure_row(subject, row)
                if busy and row.main.median > _SLOW_MS and row.question.tool != SNAPSHOT:
                    row.peak_mb = _peak_mb(subject, row)
            floors.append(subject.floor())
        outcome.floor = statistics.median(floors)
        if whole:
            outcome.facts += _full_collections(subject, outcome)
            outcome.facts.append(await _cost_of_a_key(subject))
            outcome.facts += _peak_memory(subject, outcome)
        if whole and not busy:
            outcome.facts.append(await _held_memory(subject, outcome))
        if whole and scenario == _LOADED:
            outcome.facts.append(await _growth_under_load(subject, outcome))
        if peers and any(row.question.peer_calls for row in outcome.rows):
            await _measure_peers(subject, outcome.rows)
    return outcome


async def profile(scenario: Scenario, questions: Sequence[Question]) -> None:
    """Print cProfile's view from inside Home Assistant, of a first call and of warm ones."""
    async with running_subject(scenario) as subject:
        await subject.set_up()
        if scenario.shape is Shape.BUSY:
            subject.probe("get_busy")
        for question in questions:
            await subject.reload()
            for phase, calls in (("first", 1), ("warm", None)):
                subject.probe("profile")
                count = len(send(subject.main_request(question), calls).times)
                report = subject.probe("profile_report")
                report = report.replace(
                    f"{subject.home.config_dir}/custom_components/{DOMAIN}/", ""
                )
                print(f"## {question.title}, {scenario.entities:,}: {count} {phase}\n{report}")


@contextmanager
def _noting_fault(row: Row) -> Iterator[None]:
    try:
        yield
    except WrongAnswerError as err:
        row.fault = str(err)


def _watched_calls(subject: Subject, row: Row, calls: int) -> float:
    """Return the first call's time. The heartbeat costs a little, so warm times go without it."""
    subject.probe("watch")
    try:
        return send(subject.main_request(row.question), calls).times[0]
    finally:
        seen = subject.probe("stalls")
        row.stall, row.gc = max(row.stall, seen["stall_ms"]), max(row.gc, seen["gc_ms"])


def _first_calls(subject: Subject, outcome: Outcome) -> list[Fact]:
    """Call each tool once in the fresh process. That pays for imports, and builds every index."""

    def grown_by(rows: Iterable[Row]) -> float:
        before = subject.memory_mb()
        for row in rows:
            with _noting_fault(row):
                row.first = _watched_calls(subject, row, 1)
        return subject.memory_mb() - before

    tools = [row for row in outcome.rows if row.question.tool != SNAPSHOT]
    heap = subject.probe("objects")
    growth = grown_by(row for row in tools if not row.question.loads_more)
    lasting = subject.probe("objects") - heap
    further = grown_by(row for row in tools if row.question.loads_more)
    # In a busy home the recorder's own growth would be counted as ours.
    limit = None if outcome.scenario.shape is Shape.BUSY else outcome.scenario.limit(*_MEMORY_MB)
    worker = subject.worker_memory_mb()  # nothing, if no question rendered a template
    return [
        Fact("Resident memory of the code, the MCP SDK included", subject.code_mb, "MB"),
        Fact("Its growth with every index built", growth, "MB", limit),
        Fact("Further growth with pictures and Assist's sentences", further, "MB"),
        # Python collects the whole heap once survivors come to a quarter of it.
        Fact("Lasting objects of every index", 100 * lasting / heap, "% of the heap", 25),
        *([Fact("The worker's memory", worker, "MB", 150)] if worker else []),
    ]


def _full_collections(subject: Subject, outcome: Outcome) -> list[Fact]:
    """A call that sets off no full collection by itself still brings the next one nearer."""
    rows = [row for row in outcome.rows if row.question.tool != SNAPSHOT and not row.fault]
    before = subject.probe("full_collections")
    subject.probe("watch")
    for row in rows * _ROUNDS:
        send(subject.main_request(row.question), 1)
    stall = subject.probe("stalls")["stall_ms"]
    count = subject.probe("full_collections") - before
    subject.probe("watch")
    subject.probe("collect")
    return [
        Fact(f"Full collections in {_ROUNDS} rounds of these {len(rows)} calls", count, "in all"),
        Fact("The longest stall in those rounds", stall, "ms", outcome.scenario.stall_limit),
        Fact("A full collection, whatever sets it off", subject.probe("stalls")["gc_ms"], "ms"),
    ]


async def _held_memory(subject: Subject, outcome: Outcome) -> Fact:
    """Resident memory flatters: indexes can hide in what Home Assistant freed after its start."""
    await subject.reload()
    subject.probe("trace_memory")
    for row in outcome.rows:
        if row.question.tool != SNAPSHOT:
            with _noting_fault(row):
                send(subject.main_request(row.question), 1)
    limit = outcome.scenario.limit(*_MEMORY_MB)
    return Fact("Memory held with every index built", subject.probe("traced_mb"), "MB", limit)


def _measure_row(subject: Subject, row: Row) -> None:
    row.first = max(row.first, _watched_calls(subject, row, 1))
    for route, request in subject.requests(row.question).items():
        row.warm[route] = send(request, seconds=0.15) if row.warm else send(request)
    # A slow call's stalls were seen the first time.
    if row.main.median < _SLOW_MS:
        _watched_calls(subject, row, 5)
    if Route.MCP in row.warm:
        text = text_of(row.main.answer)
        row.size, row.lines = len(text), text.count("\n") + 1
    else:
        row.size = (subject.home.config_dir / "ha-ai-context.md").stat().st_size


async def _idle_cpu(subject: Subject) -> float:
    """The quietest of a few seconds, as Home Assistant has chores of its own now and then."""
    await asyncio.sleep(_SETTLE_SECONDS)
    shares = []
    for _ in range(_IDLE_SECONDS):
        before = subject.probe("cpu_seconds")
        await asyncio.sleep(1)
        shares.append(float(subject.probe("cpu_seconds") - before) * 100)
    return min(shares)


async def _cost_of_a_key(subject: Subject) -> Fact:
    await subject.reload()
    with_token = subject.main_request(QUESTIONS[0])
    with_key = replace(with_token, token=await subject.home.add_access_key("Benchmark"))
    extra = statistics.median(send(with_key).median - send(with_token).median for _ in range(5))
    return Fact("An access key's cost over a token's", extra / subject.floor(), "floors")


def _peak_memory(subject: Subject, outcome: Outcome) -> Iterator[Fact]:
    for row in outcome.rows:
        if row.question.title == "Full snapshot" and not row.fault:
            peak = _peak_mb(subject, row)
            yield Fact("Full snapshot, extra memory", peak, "MB", _FULL_SNAPSHOT_MB)


def _peak_mb(subject: Subject, row: Row) -> float:
    request = subject.main_request(row.question)
    send(request, 1)
    subject.probe("trace_memory")
    try:
        send(request, 1)
    finally:
        peak: float = subject.probe("peak_mb")
    return peak


async def _growth_under_load(subject: Subject, outcome: Outcome) -> Fact:
    """Count the objects that a second round of many clients' calls leaves behind."""
    quick = [row for row in outcome.rows if not row.fault and row.main.median < 2]
    requests = [subject.main_request(row.question) for row in quick]
    keys = [await subject.home.add_access_key(f"Client {n}") for n in range(_LOAD_CLIENTS)]

    def client(key: str) -> None:
        for request in requests:
            send(replace(request, token=key), _LOAD_CALLS // _LOAD_CLIENTS // len(requests) + 1)

    blocks = []
    with ThreadPoolExecutor(_LOAD_CLIENTS) as pool:
        for _ in range(2):
            list(pool.map(client, keys))
            blocks.append(subject.probe("allocated_blocks"))
    name = f"Memory blocks kept after {_LOAD_CALLS:,} calls from {_LOAD_CLIENTS} clients"
    return Fact(name, (blocks[1] - blocks[0]) / _LOAD_CALLS, "a call", 0.5)


async def _measure_peers(subject: Subject, rows: list[Row]) -> None:
    async with running_peers(subject.home) as peers:
        for row in rows:
            for peer, call in row.question.peer_calls.items():
                request = peers.request(peer, call, row.question.expect)
                try:
                    send(request, 1)
                    row.peers[peer] = send(request)
                except WrongAnswerError as err:
                    row.peer_faults[peer] = str(err)
