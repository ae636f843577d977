"""Remembers what one worker has been sent, so that it gets only what has changed since.

Changes are found by comparing when a template asks, not by listening: Home Assistant replaces a
state or an entry when it changes, so comparing is quick, and nothing runs between calls.
"""

import asyncio
from collections.abc import Hashable, Iterable, Iterator
from datetime import datetime
from itertools import batched
from typing import Any

from homeassistant.core import State, valid_entity_id
from homeassistant.helpers import entity_registry as er

from ..base.pacing import paced
from ..ha.templates import registry_indexes
from ..privacy.view import Home
from .home_copy import async_state_row, items_of, row_of
from .process import WorkerProcess
from .protocol import ALL_STATES, Delta, Table

_STATES_A_FRAME = 100

type _Row = tuple[str, Any]


class Mirror:
    """The sending side of the worker's copy of the home."""

    def __init__(self, worker: WorkerProcess) -> None:
        self._worker = worker
        # What the copy was redacted under: the known secrets, and the entities out of sight.
        self._terms: Hashable = None
        self._hidden: tuple[Home, frozenset[str]] | None = None
        # Not one dict of pairs, each of which the garbage collector would have to track.
        self._states: dict[str, State] = {}
        self._reports: dict[str, datetime] = {}
        self._listings: dict[str, list[str]] = {}
        self._tables: dict[Table, dict[Any, Any]] = {}
        self.masked: dict[str, None] = {}
        """The entities that were last sent with something masked or rounded."""

    async def async_single_states(self, home: Home, entity_ids: Iterable[str]) -> list[_Row]:
        """Copy a few states afresh, which costs less than knowing whether they changed."""
        rows = []
        async for entity_id in paced(entity_ids):
            self._states.pop(entity_id, None)
            rows.append(await self._async_row(home, entity_id, home.hass.states.get(entity_id)))
        return rows

    async def _async_row(self, home: Home, entity_id: str, state: State | None) -> _Row:
        self.masked.pop(entity_id, None)
        count, row = home.redact.count, await async_state_row(home, state)
        if home.redact.count != count:
            self.masked[entity_id] = None
        return entity_id, row

    async def async_send(
        self, home: Home, table: Table, selector: str | None, index: str | None
    ) -> None:
        """Answer the worker's need for a table, or for an id, a domain or an index's value."""
        if selector is not None and (table is not Table.STATES or valid_entity_id(selector)):
            await self._worker.send_rows(
                await self.async_single_states(home, [selector])
                if table is Table.STATES
                else await _async_some_rows(home, table, selector, index)
            )
            await self._worker.send(Delta(keys=None))
            return
        hidden = await self._async_hidden(home)
        if (terms := (home.redact.revision, hidden)) != self._terms:
            self._terms, self._states, self._tables = terms, {}, {}
        if table is Table.STATES:
            await self._async_send_states(home, selector or ALL_STATES, hidden)
        else:
            await self._async_send_table(home, table)

    async def _async_hidden(self, home: Home) -> frozenset[str]:
        if home.scope.is_everything:
            return frozenset()
        if self._hidden is None or self._hidden[0] is not home:
            known = {*home.hass.states.async_entity_ids(), *er.async_get(home.hass).entities}
            hidden = {entity_id async for entity_id in paced(known) if not home.can_see(entity_id)}
            self._hidden = home, frozenset(hidden)
        return self._hidden[1]

    async def _async_send_states(self, home: Home, selector: str, hidden: frozenset[str]) -> None:
        states = home.hass.states.async_all(None if selector == ALL_STATES else selector)
        if hidden:
            states = [state for state in states if state.entity_id not in hidden]
        changed: list[State] = []
        async for state in paced(states):
            # A report of the same value moves `last_reported` without replacing the state.
            entity_id, reported = state.entity_id, state.last_reported
            if self._states.get(entity_id) is not state or self._reports[entity_id] != reported:
                self._states[entity_id], self._reports[entity_id] = state, reported
                changed.append(state)
        for batch in batched(changed, _STATES_A_FRAME, strict=False):
            rows = [await self._async_row(home, s.entity_id, s) async for s in paced(batch)]
            await self._worker.send(rows)
            await asyncio.sleep(0)
        listing = [state.entity_id for state in states]
        is_same = listing == self._listings.get(selector)
        self._listings[selector] = listing
        await self._worker.send(Delta(keys=None if is_same else listing))

    async def _async_send_table(self, home: Home, table: Table) -> None:
        items = await _async_in_sight(home, table, dict(items_of(home.hass, table)))
        sent = self._tables.get(table)
        if items == sent:
            await self._worker.send(Delta(keys=None))
            return
        self._tables[table], before = items, sent or {}
        await self._worker.send_rows(
            (key, row_of(home, table, key, item))
            for key, item in items.items()
            if item is not before.get(key)
        )
        indexes: dict[str, dict[str, tuple[str, ...]]] = {}
        for name, index in registry_indexes(home.hass, table).items():
            indexes[name] = {
                key: tuple(filter(items.__contains__, index.get(key, ())))
                async for key in paced(list(index))
            }
        await self._worker.send(Delta(keys=list(items), indexes=indexes))


async def _async_some_rows(
    home: Home, table: Table, selector: str, index: str | None
) -> Iterator[tuple[str, Any]]:
    """Copy the row with an id, or those that an index has under a value."""
    live = items_of(home.hass, table)
    keys = registry_indexes(home.hass, table)[index].get(selector, ()) if index else [selector]
    items = await _async_in_sight(home, table, {key: live[key] for key in keys if key in live})
    return ((key, row_of(home, table, key, item)) for key, item in items.items())


async def _async_in_sight(home: Home, table: Table, items: dict[Any, Any]) -> dict[Any, Any]:
    if home.scope.is_everything:
        return items

    def is_seen(key: Any, item: Any) -> bool:
        match table:
            case Table.ENTITIES | Table.SOURCES:
                return home.can_see(key)
            case Table.DEVICES | Table.CHILD_DEVICES:
                return not home.scope.hides_device(item)
            case Table.ISSUES:
                return not home.scope.is_named_in(key, item[0].translation_placeholders)
        return True

    return {key: it async for key, it in paced(items.items()) if is_seen(key, it)}
