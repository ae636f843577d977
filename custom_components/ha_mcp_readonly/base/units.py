"""The units that Home Assistant can convert."""

from homeassistant.util.unit_conversion import BaseUnitConverter


def converter_for(*units: str | None) -> type[BaseUnitConverter] | None:
    """Return what converts between these units, if anything does."""
    converters = BaseUnitConverter.__subclasses__()
    return next((each for each in converters if each.VALID_UNITS.issuperset(units)), None)


def unit_called(typed: str) -> str | None:
    """Return a unit that Home Assistant can convert, typed in any case that leaves no doubt."""
    known = {u for each in BaseUnitConverter.__subclasses__() for u in each.VALID_UNITS if u}
    meant = [typed] if typed in known else [u for u in known if u.lower() == typed.lower()]
    return meant[0] if len(meant) == 1 else None
