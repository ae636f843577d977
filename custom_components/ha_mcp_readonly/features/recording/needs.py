"""The entities whose recorded states something else is worked out from."""

import fnmatch
import re
from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import voluptuous as vol
from homeassistant.helpers import config_validation as cv

from ...automation.steps import entity_ids_in
from ...base.pacing import paced
from ...base.tree import as_mapping, leaves, revealed
from ...config.definition import Definition, DefinitionKind
from ...config.lookup import is_visible
from ...home.entity_view import entity_views
from ..references.index import ReferenceIndex
from ..references.model import Kind

_READ_HISTORY = frozenset({"history_stats", "statistics", "filter"})
_SPAN_KEYS = ("duration", "max_age")
# Custom cards that draw the past say so in their names.
_HISTORY_CARD = re.compile(
    r"history-graph|logbook|sensor|map|custom:.*(?:graph|chart|plot|history|logbook|timeline).*"
)
_ID_IN_SQL = re.compile(r"""(?<=['"])[a-z_%]+\.[\w%]+(?=['"])""")


@dataclass(frozen=True, slots=True)
class Need:
    """Something that reads an entity's recorded states."""

    entity_id: str
    user: str
    """An item such as `sensor.heating_today`, or words."""
    span: timedelta | None = None
    """How far back it reads, if that is fixed."""


@dataclass(frozen=True, slots=True)
class Needs:
    """All that excluding an entity from the recorder can take away."""

    energy: list[Need]
    helpers: list[Need]
    statistics: list[Need]
    cards: list[Need]

    @property
    def entity_ids(self) -> set[str]:
        """Every entity that is needed."""
        return {
            one.entity_id for one in (*self.energy, *self.helpers, *self.statistics, *self.cards)
        }


async def async_needs(index: ReferenceIndex) -> Needs:
    """Gather the needs. A hidden helper counts too, though it is not named."""
    home, needs = index.home, Needs([], [], [], [])
    async for view in paced(entity_views(home, "sensor")):
        if view.unmasked.attributes.get("state_class"):
            needs.statistics.append(Need(view.entity_id, "its statistics"))
    async for definition in paced(list(index.configuration)):
        if definition.kind is DefinitionKind.ENERGY:
            needs.energy.extend(
                Need(id_, "the Energy dashboard") for id_, _ in _read(index, definition)
            )
        elif definition.kind is DefinitionKind.DASHBOARD:
            async for entity_id, path in paced(_read(index, definition)):
                if _is_in_history_card(definition.written, path):
                    needs.cards.append(Need(entity_id, definition.item))
        elif _reads_history(definition):
            user = definition.item if is_visible(home, definition) else "a helper"
            settings = as_mapping(definition.config)
            for source in entity_ids_in(revealed(settings.get("entity_id"))):
                known = index.registries.entity_id(source)
                if known and home.can_see(known):
                    needs.helpers.append(Need(known, user, _span(settings)))
    needs.helpers.extend([need async for need in _async_of_sql(index)])
    return needs


async def _async_of_sql(index: ReferenceIndex) -> AsyncIterator[Need]:
    async for pattern in paced(dict.fromkeys(_queried(index))):
        # In SQL, `%` stands for any text.
        ids = index.registries.entity_ids() if "%" in pattern else [pattern]
        for entity_id in filter(index.home.can_see, fnmatch.filter(ids, pattern.replace("%", "*"))):
            yield Need(entity_id, "an SQL sensor")


def _queried(index: ReferenceIndex) -> Iterator[str]:
    """Yield the entity ids, and the patterns of ids, in the queries of SQL sensors."""
    entries = index.home.hass.config_entries.async_entries("sql", include_disabled=False)
    blocks = index.configuration.of_kind(DefinitionKind.INTEGRATION)
    settings = [*(one.options for one in entries), *(b.config for b in blocks if b.domain == "sql")]
    for path, value in leaves(settings):
        if path[-1:] == ("query",):
            yield from _ID_IN_SQL.findall(str(revealed(value)))


def _reads_history(definition: Definition) -> bool:
    platform = as_mapping(definition.config).get("platform", definition.domain)
    return not definition.disabled and str(platform) in _READ_HISTORY


def _read(index: ReferenceIndex, definition: Definition) -> Iterator[tuple[str, tuple[Any, ...]]]:
    for reference in index.each_reference(definition):
        if reference.kind is Kind.ENTITY and reference.target and not reference.secret:
            yield reference.target, reference.path


def _is_in_history_card(node: Any, path: tuple[Any, ...]) -> bool:
    for step in path:
        if _HISTORY_CARD.fullmatch(str(as_mapping(node).get("type"))):
            return True
        node = node[step] if isinstance(node, list) else as_mapping(node).get(step)
    return False


def _span(settings: Mapping[str, Any]) -> timedelta | None:
    try:
        return max((cv.time_period(settings[k]) for k in _SPAN_KEYS if k in settings), default=None)
    except vol.Invalid:
        return None
