"""What is known about one home's credentials and personal details."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .keys import TEXT_DOMAINS, Kind, kind_of_entity
from .location import Position
from .mask import Detail
from .personal import Numbering
from .phrases import Phrases
from .values import KnownValues


@dataclass(slots=True)
class Knowledge:
    """One writer keeps this current; redactors on any thread only look things up in it."""

    values: KnownValues = field(default_factory=KnownValues)
    #: Plain words and short codes, masked where they stand alone.
    words: Phrases[str] = field(default_factory=Phrases)
    #: The home's own network names, addresses and host.
    details: Phrases[Detail] = field(default_factory=Phrases)
    #: Secrets too weak to mask everywhere, by the key under which they are secret.
    uses: dict[str | None, frozenset[str]] = field(default_factory=dict)
    #: Those keys of `uses` that no other layer would catch in text.
    logged_keys: frozenset[str] = frozenset()
    #: Every secret that automations and scripts use, however plain, by the key that it is under.
    in_runs: dict[str | None, frozenset[str]] = field(default_factory=dict)
    #: Those of them that could be told in a state, were they copied into one.
    copyable: frozenset[str] = frozenset()
    #: Tells whether the configuration sets an entity's state, and no measurement does.
    is_computed: Callable[[str], bool] = lambda _entity_id: False
    #: Tells whether an entity has a unit, a class or options, and so no free text for a state.
    is_measured: Callable[[str], bool] = lambda _entity_id: False
    #: Files that a secrets file includes or links to, by full and by relative path.
    secret_files: frozenset[str] = frozenset()
    #: Whether each text entity is in password mode. None until the home has been read.
    password_mode: dict[str, bool] | None = None
    #: What entities hold, where that is known from their registry entry, state or use.
    entity_kinds: dict[str, Kind] = field(default_factory=dict)
    #: Tells whether Home Assistant has a string as the id of something.
    is_id: Callable[[str], bool] = lambda _value: False
    #: The words in the names, ids and models of the home's things, in lower case.
    names: set[str] = field(default_factory=set)
    #: A source of credentials could not be read, so whatever may be a password counts as one.
    is_partial: bool = False
    position: Position = ()
    numbering: Numbering = field(default_factory=Numbering)
    #: Goes up with all that is learned, bar tokens that change by themselves every few minutes.
    revision: int = 0
    #: Goes up with those tokens too.
    changes: int = 0
    #: Short texts found to need no masking. Replaced by an empty set whenever a value is learned.
    harmless: set[str] = field(default_factory=set)

    def kind_of_entity(self, entity_id: str) -> Kind:
        """Tell what an entity's present and past states are.

        The recorder does not keep the mode, so a text entity that is gone counts as a password.
        """
        modes = self.password_mode
        if modes is not None and entity_id.startswith(TEXT_DOMAINS) and modes.get(entity_id, True):
            return Kind.SECRET
        return self.entity_kinds.get(entity_id) or kind_of_entity(entity_id)

    def is_copy(self, entity_id: str, state: str) -> bool:
        """Tell whether a state is a secret that a run or a template has put there."""
        return state.removesuffix(".0") in self.copyable and self.is_computed(entity_id)

    def surely_holds_credential(self, entity_id: str) -> bool:
        """Tell by an entity's mode, name or state, so that a mistyped one does not count."""
        return (
            (self.password_mode or {}).get(entity_id, False)
            or self.entity_kinds.get(entity_id) is Kind.HELD_CODE
            or kind_of_entity(entity_id) in (Kind.SECRET, Kind.HELD_CODE)
        )
