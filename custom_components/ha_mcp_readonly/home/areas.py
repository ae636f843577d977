"""Areas and floors: their names, and which of them a name means."""

from dataclasses import dataclass
from functools import lru_cache

from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import floor_registry as fr

from ..base.wording import some
from ..privacy.view import Home
from .matching import best_matches, not_found
from .spelling import fold, squash, suggest, without_articles

NO_AREA = "No area"


@dataclass(frozen=True, slots=True)
class AreaMatch:
    """The areas that an `area` argument names."""

    area_ids: frozenset[str]
    note: str | None = None
    """Says how the name was read, when that is not one area's own name."""


def area_name(home: Home, area_id: str | None) -> str | None:
    """Return an area's name, if there is such an area."""
    area = ar.async_get(home.hass).async_get_area(area_id) if area_id else None
    return area.name if area else None


def floor_name(home: Home, area_id: str | None) -> str | None:
    """Return the name of an area's floor, if it is on one."""
    area = ar.async_get(home.hass).async_get_area(area_id) if area_id else None
    floor = fr.async_get(home.hass).async_get_floor(area.floor_id or "") if area else None
    return floor.name if floor else None


def area_heading(home: Home, area_id: str | None) -> str:
    """Return `Kitchen (Ground)`: the area with its floor."""
    name, floor = area_name(home, area_id) or NO_AREA, floor_name(home, area_id)
    return f"{name} ({floor})" if floor else name


def area_words(home: Home) -> dict[str, str]:
    """Return the folded words of each area's and its floor's names, by area id."""
    floors = {
        floor.floor_id: (floor.name, *floor.aliases)
        for floor in fr.async_get(home.hass).async_list_floors()
    }
    return {
        area.id: _spaced((area.name, *area.aliases, *floors.get(area.floor_id or "", ())))
        for area in ar.async_get(home.hass).async_list_areas()
    }


@lru_cache(maxsize=2_048)
def _spaced(names: tuple[str, ...]) -> str:
    return f" {' '.join(map(fold, names))} {' '.join(map(squash, names))} "


def resolve_area(home: Home, text: str) -> AreaMatch:
    """Read an area's or a floor's id, name or alias. Part of a name gives every area it fits."""
    registry = ar.async_get(home.hass)
    if area := registry.async_get_area_by_name(text) or registry.async_get_area(text):
        return AreaMatch(frozenset({area.id}))
    places: list[ar.AreaEntry | fr.FloorEntry] = [
        *registry.async_list_areas(),
        *fr.async_get(home.hass).async_list_floors(),
    ]
    bare = without_articles(text, home.hass.config.language)
    if not (matches := best_matches(text, places, _names) or best_matches(bare, places, _names)):
        near = suggest(text, (place.name for place in places))
        raise not_found("area or floor", text, near, "list_items(kind=areas) lists them.")
    # An area goes before a floor that the same words fit.
    if areas := [match for match in matches if isinstance(match, ar.AreaEntry)]:
        note = f"{text!r} matched {some([area.name for area in areas])}."
        return AreaMatch(frozenset(area.id for area in areas), note)
    floor_ids = {match.floor_id for match in matches}
    return AreaMatch(
        frozenset(area.id for area in registry.async_list_areas() if area.floor_id in floor_ids),
        f"{text!r} matched the floor {some([floor.name for floor in matches])}: all its areas.",
    )


def _names(place: ar.AreaEntry | fr.FloorEntry) -> list[str]:
    place_id = place.id if isinstance(place, ar.AreaEntry) else place.floor_id
    return [place_id, place.name, *place.aliases]
