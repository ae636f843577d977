"""Copies nested data, and tells the redactor what each value stands under and beside."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol

from . import chosen, codes, commands, keys, location, origin
from .codes import Near, Surroundings
from .keys import Kind
from .knowledge import Knowledge
from .mask import MASK
from .outline import is_request, is_routine
from .plain import Scalar, simplify

MAX_DEPTH = 100
#: YAML aliases can make a small file into billions of values. Only repeats count against this.
MAX_REPEATED_VALUES = 50_000

#: States that say that there is no value.
NO_VALUE = frozenset({"", "unknown", "unavailable"})
#: Where a state stands beside an entity id: in states, triggers, conditions and action data.
BESIDE_ENTITY_ID = keys.words("state from to not_from not_to value initial old_state new_state")
# What every entity has, and so says nothing private about one.
_COMMON_ATTRIBUTES = keys.words(
    "friendly_name icon unit_of_measurement device_class state_class options attribution"
)
# What an entity of these kinds holds is in its attributes too.
_THROUGHOUT = (Kind.STREET, Kind.PRIVATE, Kind.NOTE)
_ADDRESS_LINES = keys.words("line1 line2 line_1 line_2")
_SCALARS = frozenset({int, float, bool, type(None)})
_MOST_WORDS = 20_000


class Leaves(Protocol):
    """What the walk leaves to the redactor."""

    def scalar(self, value: Scalar, kind: Kind) -> Scalar:
        """Redact a value under a key of this kind."""

    def masked(self, value: object = None) -> str:
        """Count one redaction and return the mask."""

    def name(self, name: str, kind: Kind) -> str:
        """Redact a mapping's key."""

    def spare(self, name: str) -> None:
        """Note a name."""

    def is_secret(self, value: object, key: str | None) -> bool:
        """Tell whether a value came in through `!secret`."""


class Walk:
    """One deep copy."""

    def __init__(self, leaves: Leaves, knowledge: Knowledge, about: str = "") -> None:
        """Prepare to copy one value. `about` are words that tell what all of it is about."""
        self._leaves = leaves
        self._knowledge = knowledge
        self._about = about
        # The containers that the walk is in, each with the key that it stands under.
        self._path: dict[int, tuple[str | None, Any]] = {}
        # Holds the objects too, so that no id is used again.
        self._seen: dict[int, object] = {}
        self._repeated = 0
        self._judged: dict[int, Surroundings] = {}

    def copy(self, value: object, key: str | None, kind: Kind, held: Kind = Kind.PLAIN) -> Any:
        """Copy a value. `held` is what the entity holds that it is about."""
        is_rounded = kind is Kind.COORDINATE and type(value) in _SCALARS
        if not is_rounded and self._leaves.is_secret(value, key):
            return "" if value == "" else self._leaves.masked(value)
        plain = value if type(value) is str and value.isascii() else simplify(value)
        if plain is None or isinstance(plain, str | int | float):
            if held is not Kind.PLAIN and plain not in NO_VALUE:
                kind = _kind_beside(key, kind, held)
            if key and isinstance(plain, str) and not plain.isalpha() and chosen.is_naming(key):
                self._leaves.spare(plain)
            return self._leaves.scalar(plain, self._in_context(plain, key, kind))
        if refusal := self._enter(value, key, plain):
            return refusal
        copied: object
        if isinstance(plain, Mapping):
            copied = self._mapping(plain, key, kind, held)
        elif _is_credential_in_parts(plain, kind):
            copied = [self._leaves.masked() for _ in plain]
        else:
            kind = Kind.COORDINATE if kind is Kind.PLAIN and location.is_pair(plain) else kind
            copied = [self.copy(item, key, kind, held) for item in plain]
        del self._path[id(value)]
        return copied

    def _enter(self, container: object, key: str | None, plain: Any) -> str | None:
        """Step into a container, or return what to show in its place."""
        identity = id(container)
        if identity in self._path:
            return "<contains itself>"
        if len(self._path) >= MAX_DEPTH:
            return f"<nested deeper than {MAX_DEPTH} levels>"
        if plain and identity in self._seen:
            self._repeated += len(plain)
            if self._repeated > MAX_REPEATED_VALUES:
                return "<repeats an earlier value>"
        self._seen[identity] = container
        self._path[identity] = (key, plain)
        return None

    def _mapping(
        self, mapping: Mapping[Any, Any], key: str | None, outer: Kind, held: Kind
    ) -> dict[str, Any]:
        if key == "attributes":
            outer = held if held in _THROUGHOUT else Kind.PLAIN
            held = held if held in (Kind.SECRET, Kind.HELD_CODE) else Kind.PLAIN
        if (own := self._held_by_subject(mapping)) is not Kind.PLAIN:
            held = own
        copied: dict[str, Any] = {}
        # A list, because the event loop may change the mapping while a thread copies it.
        for raw_name, item in list(mapping.items()):
            name = raw_name if type(raw_name) is str and raw_name.isascii() else _name(raw_name)
            kind = _kind_within(outer, key, name)
            if kind is Kind.OPAQUE and _has_network(mapping):
                kind = Kind.SECRET if name.lower() == "key" else kind
            if "." in name and keys.is_entity_id(name):  # a scene
                value = self.copy(item, "state", kind, self._knowledge.kind_of_entity(name))
            else:
                value = self.copy(item, name, kind, held)
            as_key = self._in_context(name, key, Kind.PLAIN) if name.isdigit() else Kind.PLAIN
            shown = self._leaves.name(name, as_key)
            while shown in copied:
                shown = f"{shown} ({len(copied) + 1})"
            copied[shown] = value
        return copied

    def _held_by_subject(self, mapping: Mapping[Any, Any]) -> Kind:
        attributes, target = mapping.get("attributes"), mapping.get("target")
        named: list[object] = []
        for each in (mapping, *(e for e in (attributes, target) if isinstance(e, dict))):
            if isinstance(mode := each.get("mode"), str) and mode == "password":
                return Kind.SECRET
            if (ids := each.get("entity_id")) is not None:
                named += ids if isinstance(ids, list) else [ids]
        if not named:
            return Kind.PLAIN
        if isinstance(state := mapping.get("state"), str) and self._knowledge.is_copy(
            str(named[0]), state
        ):
            return Kind.SECRET
        kinds = {self._knowledge.kind_of_entity(each) for each in named if isinstance(each, str)}
        # The strictest kinds come first.
        return min(kinds - {Kind.PLAIN}, key=lambda kind: kind.value, default=Kind.PLAIN)

    def _in_context(self, value: Scalar, key: str | None, kind: Kind) -> Kind:
        """Look around, which takes time, only for a value that could be a code."""
        if kind is Kind.CODE:
            near = self._near()
            is_reading = type(value) is int and value < 100_000 and self._is_in_attributes()
            is_harmless = near is Near.SIGNAL or (near is Near.NOTHING and is_reading)
            return Kind.NO_CODE if is_harmless else kind
        is_button = kind is Kind.COMMAND and not commands.may_take_arguments(str(value))
        if not (kind is Kind.PLAIN or is_button) or not _may_hold_code(value):
            return kind
        if codes.is_quantity(key := key or ""):
            return kind
        near = self._near()
        is_code = near is Near.LOCK or (near is not Near.SIGNAL and codes.is_named_code(key))
        if is_code:
            return Kind.NEAR_LOCK
        return Kind.WRITTEN if near is Near.WRITTEN else kind

    def _is_in_attributes(self) -> bool:
        return any(key == "attributes" for key, _ in self._path.values())

    def _near(self) -> Near:
        if not self._judged:
            self._judged[0] = Surroundings.of(self._about)
        path = [self._judged[0]]
        for identity, (key, container) in self._path.items():
            if isinstance(container, Mapping):
                if identity not in self._judged:
                    self._judged[identity] = _surroundings(key, container)
                path.append(self._judged[identity])
        return codes.near(path)


def strings_in(data: object, *, with_keys: bool = True) -> Iterator[str]:
    """Yield the keys and texts of nested data, or of as much of it as can matter."""
    waiting = [data]
    for _ in range(_MOST_WORDS):
        if not waiting:
            return
        if isinstance(plain := simplify(waiting.pop()), Mapping):
            waiting += [*(plain if with_keys else ()), *plain.values()]
        elif isinstance(plain, list | tuple):
            waiting += plain
        elif isinstance(plain, str | int | float) and not isinstance(plain, bool):
            yield str(plain)


def _is_credential_in_parts(items: Sequence[Any], kind: Kind) -> bool:
    """Recognise a code that a remote types, and a key that is kept as its bytes."""
    if kind is Kind.OPAQUE:
        return len(items) >= 8 and all(type(item) is int and item < 256 for item in items)
    return kind is Kind.COMMAND and commands.types_code(items)


def _may_hold_code(value: Scalar) -> bool:
    if isinstance(value, str):
        return codes.NUMBER.search(value) is not None
    return value is not None and value >= 1000 and value % 1 == 0


def _surroundings(key: str | None, mapping: Mapping[Any, Any]) -> Surroundings:
    items = list(mapping.items())
    names = {str(name) for name, _ in items}
    if is_routine(names):
        return Surroundings.of(" ".join([key or "", *strings_in(mapping)]).lower(), is_routine=True)
    own = (f"{name} {value}" for name, value in items if isinstance(value, str | int | float))
    words = " ".join([key or "", *own, *strings_in(mapping.get("target"))]).lower()
    return Surroundings.of(words, is_request=is_request(names))


def _has_network(mapping: Mapping[Any, Any]) -> bool:
    return "ssid" in mapping or "SSID" in mapping


def _kind_within(outer: Kind, key: str | None, name: str) -> Kind:
    if name == "default" and outer in (Kind.CODE, Kind.PIN):
        return outer
    if keys.is_fixed_secret(key, name):
        return Kind.SECRET
    if name in _ADDRESS_LINES and (outer in (Kind.ADDRESS, Kind.COORDINATE) or key == "site"):
        return Kind.STREET
    kind = keys.kind_within(outer, name)
    if outer in _THROUGHOUT and kind is Kind.PLAIN:
        return Kind.PLAIN if name in _COMMON_ATTRIBUTES else outer
    return kind


def _kind_beside(key: str | None, kind: Kind, held: Kind) -> Kind:
    if held is Kind.SUN_TIME:
        return held
    return held if key in BESIDE_ENTITY_ID and held is not Kind.NOTE else kind


def _name(key: object) -> str:
    """Return a mapping's key as text."""
    if isinstance(key, str) and origin.is_from_secrets_file(key):
        return MASK
    plain = simplify(key)
    if isinstance(plain, list | tuple):
        return ", ".join(map(_name, plain))
    return f"<{type(key).__name__}>" if isinstance(plain, Mapping) else str(plain)
