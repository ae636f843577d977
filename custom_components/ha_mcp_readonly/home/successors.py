"""The entity that an id which no longer works probably means: renamed, replaced or misspelt."""

import asyncio
from collections.abc import Iterable, Iterator

from homeassistant.core import HomeAssistant
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er

from ..base.runtime import Runtime
from ..privacy.view import Home
from .entity_view import entity_view
from .spelling import Suggester, fold

_MOST_REMEMBERED = 10_000
_MOST_TWINS = 5

type _ByName = dict[str, tuple[str, ...]]


class _Candidates:
    """Searches one set of ids, whoever asks, and remembers its answers. For use in a thread."""

    def __init__(self, hass: HomeAssistant, ids: list[str]) -> None:
        self._hass = hass
        self.ids = ids
        self.answers: dict[str, list[str]] = {}
        self._domains: dict[str, tuple[Suggester, _ByName]] = {}
        self._by_object_id: _ByName | None = None

    def of(self, missing: str) -> list[str]:
        """Return the ids that may be meant, best first."""
        if (found := self.answers.get(missing)) is None:
            domain, _, name = missing.lower().partition(".")
            suggester, by_first_name = self._of_domain(domain)
            # The same name in another domain: a switch that became a light, or a misspelt domain.
            found = [
                *_if_alone(by_first_name.get(fold(name), ()), missing),
                *(f"{domain}.{near}" for near in suggester.suggest(name)),
                *_if_alone(self._named(name), missing),
            ]
            if len(self.answers) < _MOST_REMEMBERED:
                self.answers[missing] = found
        return found

    def _of_domain(self, domain: str) -> tuple[Suggester, _ByName]:
        if domain not in self._domains:
            ids = [one for one in self.ids if one.startswith(f"{domain}.")]
            by_first_name = _few_by_name(
                (name, one) for one in ids for name in {*map(fold, self._first_names(one))}
            )
            self._domains[domain] = Suggester(one.partition(".")[2] for one in ids), by_first_name
        return self._domains[domain]

    def _first_names(self, entity_id: str) -> Iterator[str]:
        """Yield what its first id was made of. The registry keeps that through a rename."""
        if (entry := er.async_get(self._hass).async_get(entity_id)) is None:
            return
        if entry.platform == entry.domain:
            yield entry.unique_id  # The key of a helper or a script.
        device = dr.async_get(self._hass).async_get(entry.device_id) if entry.device_id else None
        prefix = device.name if device and entry.has_entity_name else None
        yield entry.suggested_object_id or f"{prefix or ''} {entry.object_id_base or ''}"

    def _named(self, object_id: str) -> tuple[str, ...]:
        if self._by_object_id is None:
            self._by_object_id = _few_by_name((one.partition(".")[2], one) for one in self.ids)
        return self._by_object_id.get(object_id, ())


def _few_by_name(named_ids: Iterable[tuple[str, str]]) -> _ByName:
    """Keep three ids to a name: enough to tell whether one is alone beside the missing one.

    They are tuples because the garbage collector soon stops visiting those.
    """
    found: _ByName = {}
    for name, entity_id in named_ids:
        found[name] = (*found.get(name, ())[:2], entity_id)
    return found


def _if_alone(ids: Iterable[str], missing: str) -> list[str]:
    others = [one for one in ids if one != missing]
    return others if len(others) == 1 else []


class _Cache:
    def __init__(self, runtime: Runtime) -> None:
        self.candidates = _Candidates(runtime.hass, [])


async def async_suggest_entities(home: Home, missing: Iterable[str]) -> dict[str, str]:
    """Return a working, visible entity for each of these ids that has a likely one."""
    if not (asked := [one for one in missing if one.partition(".")[2]]):
        return {}
    cache = home.runtime.shared(_Cache)
    if cache.candidates.ids != (ids := home.hass.states.async_entity_ids()):
        cache.candidates = _Candidates(home.hass, ids)
    candidates = cache.candidates

    def search() -> dict[str, list[str]]:
        return {one: candidates.of(one) for one in asked}

    is_known = all(one in candidates.answers for one in asked)
    found = search() if is_known else await asyncio.to_thread(search)
    return {one: best for one, near in found.items() if (best := _first_provided(home, near))}


async def async_suggest_entity(home: Home, missing: str) -> str | None:
    """Do the same for one id."""
    return (await async_suggest_entities(home, [missing])).get(missing)


def twin_of(home: Home, orphan_id: str) -> str | None:
    """Return the working entity that was given a number because an orphan still holds its id."""
    return _first_provided(home, (f"{orphan_id}_{n}" for n in range(2, 2 + _MOST_TWINS)))


def _first_provided(home: Home, entity_ids: Iterable[str]) -> str | None:
    views = (entity_view(home, entity_id) for entity_id in entity_ids)
    return next((view.entity_id for view in views if view and not view.is_restored), None)
