"""What is known about one home's credentials."""

from dataclasses import dataclass, field

from .keys import TEXT_DOMAINS, Kind, kind_of_entity
from .values import KnownValues


@dataclass(slots=True)
class Knowledge:
    """One writer keeps this current; redactors on any thread only look things up in it."""

    values: KnownValues = field(default_factory=KnownValues)
    #: Secrets too weak to mask everywhere, by the key under which they are secret.
    uses: dict[str | None, frozenset[str]] = field(default_factory=dict)
    #: Those keys of `uses` that no other layer would catch in text.
    logged_keys: frozenset[str] = frozenset()
    #: Files that a secrets file includes or links to, by full and by relative path.
    secret_files: frozenset[str] = frozenset()
    #: Whether each text entity is in password mode. None until the home has been read.
    password_mode: dict[str, bool] | None = None
    #: Goes up with all that is learned, bar tokens that change by themselves every few minutes.
    revision: int = 0
    #: Short texts found to need no masking. Replaced by an empty set whenever a value is learned.
    harmless: set[str] = field(default_factory=set)

    def is_password_entity(self, entity_id: str) -> bool:
        """Tell whether an entity's state is a password.

        The recorder does not keep the mode, so a text entity that is gone counts as one.
        """
        if self.password_mode is None or not entity_id.startswith(TEXT_DOMAINS):
            return False
        return self.password_mode.get(entity_id, True)

    def surely_holds_credential(self, entity_id: str) -> bool:
        """Tell by an entity's mode or name, so that a mistyped or removed one does not count."""
        modes = self.password_mode or {}
        return modes.get(entity_id, False) or kind_of_entity(entity_id) is Kind.SECRET
