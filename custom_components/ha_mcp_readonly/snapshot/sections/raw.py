"""The redacted raw data, as JSON lines, for questions that no other section foresaw."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from datetime import timedelta
from itertools import batched

from ...base.answers.json_data import to_json
from ...base.answers.records import Code
from ...base.coverage import Coverage, Gap, Why
from ...base.errors import SourceError
from ...base.pacing import slices
from ...base.times import Window
from ...config.dashboards import async_resources
from ...features.history.log_rows import log_line
from ...features.inventory import notices, raw, system, upcoming
from ...features.inventory.actions import Kind, async_descriptions
from ...home.history.activity import async_activity
from ...home.history.energy_settings import async_energy_setup
from ...home.history.logbook import async_logbook
from ...home.history.states import async_histories
from ...home.logs.index import LogFilter
from ...home.logs.parse import Level
from ...home.logs.reader import async_log_records
from ...privacy.view import Home
from ..request import Request
from ..section import Method, Part, Reader, Section
from . import files
from .past import history_window, log_window

_LOGBOOK_ROWS = 60_000
_HISTORY_BATCH = 200

type _Found = Sequence[object] | Coverage


def _json_lines(records: Sequence[object]) -> Code:
    lines = (json.dumps(to_json(r), ensure_ascii=False, separators=(",", ":")) for r in records)
    return Code("\n".join(lines), "jsonl")


def _streamed(source: Callable[[Home, Request], AsyncIterator[_Found]]) -> Reader:
    async def read(home: Home, request: Request) -> AsyncIterator[object]:
        async for found in source(home, request):
            if isinstance(found, Coverage):
                yield found
            else:
                async for batch in slices(found, 100):
                    yield batch

    return read


def _batches(source: Callable[[Home], AsyncIterator[Sequence[object]]]) -> Reader:
    return _streamed(lambda home, _request: source(home))


def _listed(source: Callable[[Home], Awaitable[Sequence[object]]]) -> Reader:
    async def once(home: Home) -> AsyncIterator[Sequence[object]]:
        yield await source(home)

    return _batches(once)


async def _services(home: Home) -> AsyncIterator[Sequence[object]]:
    descriptions = await async_descriptions(home, Kind.ACTIONS)
    await descriptions.async_load_texts(descriptions.names)
    async for batch in slices(descriptions.names, 20):
        yield [descriptions.describe(name, in_full=True) for name in batch]


async def _components(home: Home) -> Sequence[object]:
    return [{"components": system.components(home)}]


async def _energy(home: Home) -> Sequence[object]:
    return (await async_energy_setup(home)).meters


async def _history(home: Home, request: Request) -> AsyncIterator[_Found]:
    """Yield the changes of each entity that has any; `states` has the others."""
    activity = await async_activity(home, window := history_window(request))
    yield activity.coverage
    changed = {each.entity_id for each in activity.entities if each.changes}
    entity_ids = [id_ for id_ in await raw.async_entity_ids(home) if id_ in changed]
    stated = {gap.why for gap in activity.coverage.gaps} - {Why.CAPPED}
    for batch in batched(entity_ids, _HISTORY_BATCH, strict=False):
        histories = await async_histories(home, batch, window)
        yield Coverage.of(history.coverage for history in histories.values()).without(*stated)
        for entity_id, history in histories.items():
            async for rows in slices(range(len(history))):
                changes = [(history.time(row), history.text(row)) for row in rows]
                yield [{"entity_id": entity_id, "changes": changes}]


async def _logbook(home: Home, request: Request) -> AsyncIterator[_Found]:
    logbook = await async_logbook(home, history_window(request), None, _LOGBOOK_ROWS)
    yield logbook.coverage
    entries = logbook.entries
    if entries.total > len(entries.items):
        yield Coverage((Gap(Why.CAPPED, "the logbook", end=entries.items[-1].at),))
    yield [{"window": logbook.window, "entries": entries.total}, *entries.items]


async def _log(home: Home, request: Request) -> AsyncIterator[_Found]:
    wanted = LogFilter(level=Level.INFO, since=log_window(request).start.timestamp())
    log = await async_log_records(home, wanted)
    yield log.coverage
    yield [
        {"origin": log.origin, "records": log.records, "shown": len(log.groups), "notes": log.notes}
    ]
    async for batch in slices(log.groups):
        yield [log_line(record, whole=True) for record in batch]


def _calendar_window(request: Request) -> Window:
    return Window(request.at, request.at + timedelta(days=request.calendar_days))


def _asked(domain: str, ask: Callable[[Home, str, Window], Awaitable[object]]) -> Reader:
    """Ask each entity of a domain; one that fails does not keep the others from answering."""

    async def each(home: Home, request: Request) -> AsyncIterator[Sequence[object]]:
        failures = []
        for entity_id in upcoming.upcoming_entity_ids(home):
            if entity_id.startswith(f"{domain}."):
                try:
                    answer = await ask(home, entity_id, _calendar_window(request))
                except SourceError as err:
                    failures.append(str(err))
                else:
                    yield [{"entity_id": entity_id, domain: answer}]
        if failures:
            raise SourceError(" ".join(failures))

    return _streamed(each)


def _part(
    source: str,
    method: Method,
    read: Reader,
    needs: str | None = None,
    window: Callable[[Request], Window] | None = None,
) -> Part:
    return Part(
        f"raw {source}", method, read, source.capitalize(), needs, window, layout=_json_lines
    )


SECTIONS = (
    Section(
        "snapshot",
        "Raw data",
        (
            _part("states", Method.LIVE, _batches(raw.async_states)),
            _part("services", Method.REGISTRY, _batches(_services)),
            _part("components", Method.REGISTRY, _listed(_components)),
            _part("events", Method.LIVE, _listed(system.async_events)),
            _part(
                "floors, areas and labels", Method.REGISTRY, _batches(raw.async_place_registries)
            ),
            _part("device registry", Method.REGISTRY, _batches(raw.async_device_registry)),
            _part("entity registry", Method.REGISTRY, _batches(raw.async_entity_registry)),
            _part("config entries", Method.REGISTRY, _batches(raw.async_config_entries)),
            _part("panels", Method.REGISTRY, _batches(raw.async_panels), "frontend"),
            _part("resources", Method.CONFIG, _listed(async_resources), "lovelace"),
            _part("repairs", Method.LIVE, _listed(notices.async_repairs)),
            _part("pipelines", Method.CONFIG, _listed(system.async_pipelines), "assist_pipeline"),
            _part("energy settings", Method.LIVE, _listed(_energy), "energy"),
            _part("history", Method.RECORDER, _streamed(_history), "recorder", history_window),
            _part("logbook", Method.RECORDER, _streamed(_logbook), "logbook", history_window),
            _part("log", Method.LIVE, _streamed(_log), window=log_window),
            _part(
                "calendars",
                Method.FETCHED,
                _asked("calendar", upcoming.async_calendar_events),
                window=_calendar_window,
            ),
            _part(
                "to-do items",
                Method.LIVE,
                _asked("todo", lambda home, id_, _window: upcoming.async_todo_items(home, id_)),
            ),
            _part("forecasts", Method.FETCHED, _asked("weather", upcoming.async_forecast)),
            Part("raw file inventory", Method.CONFIG, files.inventory, "File inventory"),
            Part("raw files", Method.FILES, files.bodies, "Files"),
            _part("storage records", Method.STORAGE, _batches(raw.async_storage_records)),
        ),
    ),
)
