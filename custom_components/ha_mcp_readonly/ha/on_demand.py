"""Home Assistant's own containers of states and entries, filled from the home as they are read.

A template or a scenario reads a few of a home's thousands, so only those are copied.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, MutableMapping, ValuesView
from typing import Any, Protocol

from .capability import Attribute


class Source(Protocol):
    """One table of the home."""

    def row(self, key: str) -> Any:
        """Return a row, or None."""

    def keys(self) -> Iterable[str]:
        """Return the keys of all rows, in order."""

    def filed(self, index: str, value: str) -> Iterable[str]:
        """Return the keys that an index has under a value, in order."""


class Rows(MutableMapping[str, Any]):
    """Asks the source once for each key. What is written or deleted here stays here."""

    def __init__(self, source: Source, add: Callable[[str, Any], None] | None = None) -> None:
        """`add` stores a row by way of the container, which also indexes it."""
        self._source, self._add = source, add or self.__setitem__
        self._held: dict[str, Any] = {}
        self._is_whole = False

    def get(self, key: str, default: Any = None) -> Any:
        """Return a row."""
        if key not in self._held:
            row, self._held[key] = self._source.row(key), None
            if row is not None:
                self._add(key, row)
        return default if (row := self._held[key]) is None else row

    def __contains__(self, key: Any) -> bool:
        return self.get(key) is not None

    def __getitem__(self, key: str) -> Any:
        if (row := self.get(key)) is None:
            raise KeyError(key)
        return row

    def __setitem__(self, key: str, row: Any) -> None:
        self._held[key] = row

    def __delitem__(self, key: str) -> None:
        self._held[key] = None

    def __iter__(self) -> Iterator[str]:
        return iter(self.whole())

    def __len__(self) -> int:
        return len(self.whole())

    def values(self) -> ValuesView[Any]:
        """Return a view, which fetches nothing until it is read."""
        return _Values(self)

    def whole(self) -> dict[str, Any]:
        """Return all rows, in the source's order."""
        if not self._is_whole:
            self._held = {key: self.get(key) for key in self._source.keys()} | self._held  # noqa: SIM118
            self._is_whole = True
        return {key: row for key, row in self._held.items() if row is not None}


class _Values(ValuesView[Any]):
    _mapping: Rows

    def __iter__(self) -> Iterator[Any]:
        return iter(self._mapping.whole().values())


class _Index(defaultdict[str, dict[str, Any]]):
    """Completes a value's keys when they are read. Writing, which is by subscript, fetches none."""

    def __init__(self, name: str, source: Source, rows: Rows) -> None:
        super().__init__(dict)
        self._name, self._source, self._rows = name, source, rows
        self._complete: set[object] = set()

    def __contains__(self, value: Any) -> bool:
        if value not in self._complete:
            keys = [key for key in self._source.filed(self._name, value) if key in self._rows]
            self[value] = dict.fromkeys(keys, True) | self[value]
            self._complete.add(value)
        return True

    def get(self, value: str, default: Any = None) -> Any:
        """Return the keys under a value."""
        return (value in self and self[value]) or default


def fill_on_demand(container: Any, source: Source, indexes: Iterable[Attribute]) -> None:
    """Have an empty `UserDict` of Home Assistant's, and the named indexes of it, read a source."""
    container.data = rows = Rows(source, container.__setitem__)
    for index in indexes:
        index.of(container)  # Under another name, it would pass for empty.
        setattr(container, str(index), _Index(str(index), source, rows))
