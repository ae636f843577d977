"""Copies nested data through the four layers."""

from collections.abc import Mapping
from typing import Any, Protocol

from . import keys, origin
from .keys import TEXT_DOMAINS, Kind
from .knowledge import Knowledge
from .mask import MASK
from .plain import Scalar, simplify

MAX_DEPTH = 100
#: YAML aliases can make a small file into billions of values. Only repeats count against this.
MAX_REPEATED_VALUES = 50_000

#: States that say that there is no value.
NO_VALUE = frozenset({"", "unknown", "unavailable"})
#: Where a state stands beside an entity id: in states, triggers, conditions and action data.
BESIDE_ENTITY_ID = keys.words("state from to not_from not_to value initial old_state new_state")
_SCALARS = frozenset({int, float, bool, type(None)})


class Leaves(Protocol):
    """What the walk leaves to the redactor."""

    def text(self, value: str) -> str:
        """Redact free text."""

    def scalar(self, value: Scalar, kind: Kind) -> Scalar:
        """Redact a value under a key of this kind."""

    def masked(self) -> str:
        """Count one redaction and return the mask."""

    def holds_credential(self, entity_id: str) -> bool:
        """Tell whether an entity's state is a credential."""


class Walk:
    """One deep copy."""

    def __init__(self, leaves: Leaves, knowledge: Knowledge) -> None:
        """Prepare to copy one value."""
        self._leaves = leaves
        self._knowledge = knowledge
        self._path: set[int] = set()
        # Holds the objects too, so that no id is used again.
        self._seen: dict[int, object] = {}
        self._repeated = 0

    def copy(
        self, value: object, key: str | None, kind: Kind, *, secret_state: bool = False
    ) -> Any:
        """Copy a value. `secret_state` says that it is about an entity that holds a password."""
        is_rounded = kind is Kind.COORDINATE and type(value) in _SCALARS
        if not is_rounded and origin.is_secret(value, key, self._knowledge):
            return "" if value == "" else self._leaves.masked()
        plain = value if type(value) is str and value.isascii() else simplify(value)
        if plain is None or isinstance(plain, str | int | float):
            if secret_state and key in BESIDE_ENTITY_ID and plain not in NO_VALUE:
                kind = Kind.SECRET
            return self._leaves.scalar(plain, kind)
        if refusal := self._enter(value, len(plain)):
            return refusal
        copied: object
        if isinstance(plain, Mapping):
            copied = self._mapping(plain, key, kind, secret_state)
        else:
            copied = [self.copy(item, key, kind, secret_state=secret_state) for item in plain]
        self._path.remove(id(value))
        return copied

    def _enter(self, container: object, size: int) -> str | None:
        """Step into a container, or return what to show in its place."""
        identity = id(container)
        if identity in self._path:
            return "<contains itself>"
        if len(self._path) >= MAX_DEPTH:
            return f"<nested deeper than {MAX_DEPTH} levels>"
        if size and identity in self._seen:
            self._repeated += size
            if self._repeated > MAX_REPEATED_VALUES:
                return "<repeats an earlier value>"
        self._seen[identity] = container
        self._path.add(identity)
        return None

    def _mapping(
        self, mapping: Mapping[Any, Any], key: str | None, outer: Kind, secret_state: bool
    ) -> dict[str, Any]:
        secret_state = (secret_state and key != "attributes") or self._is_about_password(mapping)
        copied: dict[str, Any] = {}
        # A list, because the event loop may change the mapping while a thread copies it.
        for raw_name, item in list(mapping.items()):
            name = raw_name if type(raw_name) is str and raw_name.isascii() else _name(raw_name)
            kind = keys.kind_within(outer, name)
            if name == "default" and outer in (Kind.CODE, Kind.PIN):
                kind = outer
            elif name == "key" and key == "encryption":
                kind = Kind.SECRET
            if name.startswith(TEXT_DOMAINS) and self._names_password_entity(name):  # a scene
                value = self.copy(item, "state", kind, secret_state=True)
            else:
                value = self.copy(item, name, kind, secret_state=secret_state)
            shown = self._leaves.text(name)
            while shown in copied:
                shown = f"{shown} ({len(copied) + 1})"
            copied[shown] = value
        return copied

    def _is_about_password(self, mapping: Mapping[Any, Any]) -> bool:
        mode = mapping.get("mode")
        if isinstance(mode, str) and mode == "password":
            return True
        for inner in ("attributes", "target"):
            nested = mapping.get(inner)
            if isinstance(nested, dict) and (
                str(nested.get("mode")) == "password"
                or self._names_password_entity(nested.get("entity_id"))
            ):
                return True
        return self._names_password_entity(mapping.get("entity_id"))

    def _names_password_entity(self, named: object) -> bool:
        return named is not None and any(
            isinstance(entity_id, str) and self._leaves.holds_credential(entity_id)
            for entity_id in (named if isinstance(named, list) else (named,))
        )


def _name(key: object) -> str:
    """Return a mapping's key as text."""
    if isinstance(key, str) and str(getattr(key, "__config_file__", "")).endswith("secrets.yaml"):
        return MASK
    plain = simplify(key)
    if isinstance(plain, list | tuple):
        return ", ".join(map(_name, plain))
    return f"<{type(key).__name__}>" if isinstance(plain, Mapping) else str(plain)
