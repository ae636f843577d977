"""The worker's copies of the registries and other tables, fetched as far as they are read."""

from collections.abc import Iterable
from typing import Any

from homeassistant.core import HomeAssistant

from ...ha.template_worker import BareHome
from ...ha.templates import macro_loader
from ..protocol import Table
from .pipe import Pipe, most_look_ups

# No id is longer, and a template can ask for anything.
_LONGEST_KEY = 1_000


class TableCopy:
    """One table. A request looks rows up one by one, until taking them all costs less."""

    def __init__(self, table: Table, pipe: Pipe) -> None:
        self._table, self._pipe = table, pipe
        self._rows: dict[Any, Any] = {}
        self._indexes: dict[str, dict[str, tuple[str, ...]]] = {}
        self.begin()

    def begin(self) -> None:
        """Start a request, in which nothing is known to be up to date."""
        self._is_fresh, self._look_ups = False, 0
        self._looked_up: dict[str, Any] = {}

    def whole(self) -> dict[Any, Any]:
        """Return all rows as they are in the home: the same object, until one changes."""
        if not self._is_fresh:
            with self._pipe.fetching(self._table) as (delta, changes):
                if delta.keys is not None:
                    rows = self._rows | dict(changes)
                    self._rows, self._indexes = {k: rows[k] for k in delta.keys}, delta.indexes
                self._is_fresh = True
        return self._rows

    def keys(self) -> Iterable[str]:
        """Return the keys of all rows, in order."""
        return self.whole()

    def row(self, key: str) -> Any:
        """Return a row, or None."""
        if key not in self._looked_up and self._look_up(key) is None:
            return self.whole().get(key)
        return self._looked_up.get(key)

    def filed(self, index: str, value: str) -> Iterable[str]:
        """Return the keys that an index has under a value, in order."""
        if (keys := self._look_up(value, index)) is None:
            self.whole()
            return self._indexes[index].get(value, ())
        return keys

    def _look_up(self, key: object, index: str | None = None) -> list[str] | None:
        """Fetch some rows and return their keys, or None if the whole table is to answer."""
        if not isinstance(key, str) or len(key) > _LONGEST_KEY:
            return []
        if self._is_fresh or self._look_ups >= most_look_ups(has_copy=bool(self._rows)):
            return None
        self._look_ups += 1
        with self._pipe.fetching(self._table, key, index) as (_, rows):
            self._looked_up.update(rows)
            return [key for key, _ in rows]


class Tables:
    """Keeps the copies, and the bare home that reads them."""

    def __init__(self, hass: HomeAssistant, pipe: Pipe) -> None:
        self._copies: dict[str, TableCopy] = {table: TableCopy(table, pipe) for table in Table}
        self.home = BareHome(hass, self._copies)

    def begin(self) -> None:
        """Start a request."""
        for copy in self._copies.values():
            copy.begin()
        self.home.begin()

    def load_macros(self, hass: HomeAssistant) -> None:
        """Give an instance the home's macro files."""
        loader, sources = macro_loader(hass), self._copies[Table.MACROS].whole()
        # Setting them makes Jinja compile them again.
        if loader.sources is not sources:
            loader.sources = sources
