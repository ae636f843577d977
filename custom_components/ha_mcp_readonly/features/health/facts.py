"""What the checks of one call share. Each fact is read when a check first asks for it.

Checks read the past and the log only through `Facts`, which notes the gaps of each read against
the check that asked. So none can pass on what it saw in part.
"""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property, wraps
from itertools import batched
from typing import Any, cast

from homeassistant.util import dt as dt_util

from ...base.coverage import Coverage, Gap, Why
from ...base.errors import SourceError, ToolError
from ...base.pacing import paced, slices
from ...base.times import Window
from ...config.definition import Definition, DefinitionKind
from ...config.lookup import visible
from ...home.devices import device_entities, visible_device
from ...home.drop_outs import DropOuts, async_drop_outs
from ...home.entities import async_visible_entities
from ...home.entity_index import EntityInfo, async_entity_index
from ...home.history.activity import Activity, async_activity
from ...home.history.runs import RunCount, async_run_counts
from ...home.history.states import History, async_histories
from ...home.history.statistics import async_samples, async_statistics
from ...home.history.storage import Storage, async_storage
from ...home.history.uptime import Span, async_uptime
from ...home.logs.index import Band, LogFilter
from ...home.logs.parse import Level
from ...home.logs.reader import Log, LogGroup, async_log_groups
from ...home.names import device_name
from ...privacy.view import Home
from ..references.broken import Broken, async_broken
from ..references.index import ReferenceIndex, Thing, async_reference_index
from ..references.model import Kind
from .entries import Entry, enabled_entries

DAY = timedelta(days=1)
RUNNABLE = (DefinitionKind.AUTOMATION, DefinitionKind.SCRIPT)
_SERIES_A_READ = 200


def once[T](read: Callable[[Facts], Awaitable[T]]) -> Callable[[Facts], Awaitable[T]]:
    """Read a fact once a call. Its gaps are kept with it, and so is a failure."""

    @wraps(read)
    async def remembered(facts: Facts) -> T:
        if read not in facts.known:
            # This stays if the reading hangs until its check is out of time, or crashes.
            facts.known[read] = SourceError("An earlier check could not read what it needs.")
            try:
                with facts.apart() as gaps:
                    facts.known[read] = await read(facts), gaps
            except ToolError as err:
                facts.known[read] = err
        if isinstance(known := facts.known[read], ToolError):
            raise known
        fact, gaps = known
        facts.missed(*gaps)
        return cast("T", fact)

    return remembered


class Facts:
    """The home as one call sees it. Checks run one after another, so nothing here is locked."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.now = dt_util.utcnow()
        self.known: dict[object, Any] = {}
        self._dependants: dict[tuple[str, ...], list[str]] = {}
        self._gaps: list[Gap] = []
        self.notes: list[str] = []
        """Cautions and explanations for the answer."""

    @contextmanager
    def apart(self) -> Iterator[list[Gap]]:
        """Collect the gaps of what is read within."""
        outer, self._gaps = self._gaps, []
        try:
            yield self._gaps
        finally:
            self._gaps = outer

    def missed(self, *gaps: Gap) -> None:
        """Note what the running check did not see."""
        self._gaps += gaps

    def _seen[T](self, found: T, coverage: Coverage) -> T:
        self.missed(*coverage.gaps)
        return found

    def last(self, span: timedelta) -> Window:
        """Return the window that ends now."""
        return Window(self.now - span, self.now)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """The config entries that are meant to run, by id."""
        return enabled_entries(self.home)

    def name(self, entity: EntityInfo) -> str:
        """Name an entity's device, or else the entity."""
        device = visible_device(self.home, entity.device_id)
        return device_name(device) if device else entity.name

    @once
    async def entities(self) -> list[EntityInfo]:
        """Return the enabled entities."""
        return [entity for entity in await async_visible_entities(self.home) if not entity.disabled]

    @once
    async def _by_domain(self) -> dict[str, list[EntityInfo]]:
        found: defaultdict[str, list[EntityInfo]] = defaultdict(list)
        async for batch in slices(await self.entities(), 2_000):
            for entity in batch:
                found[entity.domain].append(entity)
        return found

    async def of_domain(self, *domains: str) -> list[EntityInfo]:
        """Return the enabled entities of some domains."""
        by_domain = await self._by_domain()
        return [entity for domain in domains for entity in by_domain.get(domain, ())]

    async def entities_of(self, entity_ids: Collection[str]) -> list[EntityInfo]:
        """Return those of the visible entities that exist."""
        entities = (await async_entity_index(self.home)).entities
        return [entities[id_] for id_ in entity_ids if id_ in entities and self.home.can_see(id_)]

    async def on_device(self, device_id: str | None) -> list[EntityInfo]:
        """Return a device's enabled entities."""
        entries = device_entities(self.home, device_id) if device_id else []
        return await self.entities_of([entry.entity_id for entry in entries if not entry.disabled])

    @once
    async def references(self) -> ReferenceIndex:
        """Return the index of who uses what."""
        return await async_reference_index(self.home)

    async def all_references(self, *, of_dashboards: bool = True) -> ReferenceIndex:
        """Return the index to a check that says what is not in it, and so needs every file."""
        index = await self.references()
        gaps = [
            gap
            for gap in index.configuration.coverage.gaps
            if of_dashboards or not gap.subject.startswith(f"{DefinitionKind.DASHBOARD}:")
        ]
        self.notes += index.configuration.notes if gaps else []
        return self._seen(index, Coverage(tuple(gaps)))

    async def references_if_readable(self) -> ReferenceIndex | None:
        """Return the index to a check that can do without it."""
        try:
            return await self.references()
        except ToolError as err:
            self.notes.append(f"Ranked without knowing what automations use: {err}")
            return None

    async def definitions(self, *kinds: DefinitionKind) -> list[Definition]:
        """Return the definitions of some kinds."""
        return visible(self.home, (await self.references()).configuration, *kinds)

    async def dependants(self, entity_ids: Collection[str]) -> list[str]:
        """Return the automations and scripts that are switched on and name one of the entities."""
        if not entity_ids or (index := await self.references_if_readable()) is None:
            return []
        if (key := tuple(entity_ids)) not in self._dependants:
            items = {
                use.definition.item
                async for entity_id in paced(key)
                for use in index.uses(Thing(Kind.ENTITY, entity_id))
                if use.definition.kind in RUNNABLE and not index.is_inactive(use)
            }
            self._dependants[key] = sorted(items)
        return self._dependants[key]

    @once
    async def broken(self) -> Broken:
        """Return the references that point at nothing."""
        return await async_broken(await self.references())

    @once
    async def _run_log(self) -> Log:
        log = await async_log_groups(self.home, LogFilter())
        self.notes += log.notes
        return log

    async def errors(self) -> list[LogGroup]:
        """Return the errors of this run, which no flood of warnings makes partial."""
        log = await self._run_log()
        errors = [group for group in log.groups if group.level >= Level.ERROR]
        return self._seen(errors, log.coverage.about(Band.ERRORS))

    async def warnings(self) -> list[LogGroup]:
        """Return the warnings and errors of this run."""
        log = await self._run_log()
        return self._seen(log.groups, log.coverage)

    async def log(self, wanted: LogFilter, source: str) -> list[LogGroup]:
        """Return records of another log."""
        log = await async_log_groups(self.home, wanted, source)
        return self._seen(log.groups, log.coverage)

    @once
    async def activity(self) -> Activity:
        """Return what each entity wrote to the recorder in the last day."""
        activity = await async_activity(self.home, self.last(DAY))
        return self._seen(activity, activity.coverage)

    @once
    async def drop_outs(self) -> DropOuts:
        """Return the devices that went away repeatedly in the last day."""
        read = await async_drop_outs(self.home, await self.activity())
        return self._seen(read.found, read.coverage)

    async def storage(self) -> Storage:
        """Return the size of the database, and what the last day added to it."""
        return await async_storage(self.home, await self.activity())

    async def hourly_means(self, ids: Collection[str], span: timedelta) -> dict[str, list[float]]:
        """Return the hourly means of those entities that have statistics, oldest first."""
        wanted = list((await async_statistics(self.home, ids)).values())
        means: list[tuple[str, list[float]]] = []
        for batch in batched(wanted, _SERIES_A_READ, strict=False):
            means += await async_samples(
                self.home,
                batch,
                self.last(span),
                lambda one, hours: (
                    one.statistic_id,
                    [h.mean for h in hours if h.mean is not None],
                ),
            )
        return dict(means)

    async def run_counts(self) -> list[RunCount]:
        """Return how often each automation and script ran in the last day, most first."""
        read = await async_run_counts(self.home, self.last(DAY))
        return self._seen(read.found, read.coverage)

    async def histories(
        self, entity_ids: Collection[str], span: timedelta, rows_each: int | None = None
    ) -> dict[str, History]:
        """Return changes of state. A span over a day stands for as much as the recorder keeps."""
        most = rows_each and rows_each * len(entity_ids)
        found = await async_histories(self.home, entity_ids, self.last(span), max_rows=most)
        coverage = Coverage.of([each.coverage async for each in paced(found.values())])
        return self._seen(found, coverage.without(Why.PURGED) if span > DAY else coverage)

    async def uptime(self, span: timedelta) -> list[Span]:
        """Return the stretches in which Home Assistant was up."""
        return await async_uptime(self.home, self.last(span))
