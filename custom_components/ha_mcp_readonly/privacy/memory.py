"""Keeps the knowledge in step with what each source of credentials holds, and held."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass

from . import keys
from .keys import Kind
from .knowledge import Knowledge

#: Old logs, traces and history still hold a credential after it was changed.
MAX_RETIRED = 1000
#: Tokens that change every few minutes are counted apart, or they would push out all others.
MAX_RETIRED_SHORT_LIVED = 200
#: A trace shows a state under these keys without naming its entity.
STATE_KEYS = ("state", "wanted_state", "value")
# Past this length a value is a document, and its lines are what turns up elsewhere.
_LONGEST = 8192
_MAX_DEPTH = 20


@dataclass(frozen=True, slots=True)
class Secret:
    """A learned value."""

    value: str
    #: Its name or source marks it as a credential, where a secrets file may also hold a host.
    credential: bool = True
    #: A key under which it is masked even if it is too weak to be masked in free text.
    key: str | None = None
    short_lived: bool = False

    def parts(self) -> set[str]:
        """Return the value and, as a file or log may indent them, each of its lines."""
        parts = {self.value.strip(), *map(str.strip, self.value.splitlines())}
        return {part[:_LONGEST] for part in parts if not part.startswith("-----")}


def secrets_in(data: object, kind: Kind = Kind.PLAIN, depth: int = 0) -> Iterator[Secret]:
    """Yield what stands under a credential's key anywhere in nested data."""
    if isinstance(data, str | int) and not isinstance(data, bool):
        if keys.is_credential(kind, str(data)):
            yield Secret(str(data))
        elif isinstance(data, str) and "://" in data:
            yield from map(Secret, keys.url_passwords(data))
    elif depth < _MAX_DEPTH and isinstance(data, Mapping):
        for key, value in data.items():
            if key == "access_token" and "expires_at" in data and isinstance(value, str):
                yield Secret(value, short_lived=True)
                continue
            # An account's name or host beside its password must not be masked everywhere.
            inner = keys.kind_of(str(key))
            if inner is Kind.PLAIN and keys.kind_within(kind, str(key)) is Kind.SECRET:
                inner = Kind.OPAQUE
            yield from secrets_in(value, inner, depth + 1)
    elif depth < _MAX_DEPTH and isinstance(data, list | tuple):
        for value in data:
            yield from secrets_in(value, kind, depth + 1)


class Memory:
    """The only writer of a `Knowledge`."""

    def __init__(self) -> None:
        """Start out knowing nothing."""
        self.knowledge = Knowledge()
        self._by_source: dict[Hashable, frozenset[Secret]] = {}
        self._holders: Counter[Secret] = Counter()
        self._retired: dict[bool, dict[Secret, None]] = {False: {}, True: {}}
        self._known: set[Secret] = set()
        self._parts: Counter[str] = Counter()
        self._uses: defaultdict[str, set[Secret]] = defaultdict(set)

    def learn(self, secret: Secret) -> None:
        """Start masking a value. `hold` does so too; this lets a caller pace the work."""
        if secret in self._known:
            return
        self._known.add(secret)
        for part in secret.parts():
            self._parts[part] += 1
            self.knowledge.values.add(part, credential=secret.credential)
        if secret.key is not None:
            self._uses[secret.key].add(secret)
            self._publish_uses(secret.key)
        self.knowledge.revision += not secret.short_lived
        self.knowledge.harmless = set()

    def hold(self, source: Hashable, secrets: frozenset[Secret]) -> None:
        """Note what a source holds now. What it no longer holds is retired."""
        before = self._by_source.pop(source, frozenset())
        if secrets:
            self._by_source[source] = secrets
        for secret in secrets - before:
            self.learn(secret)
            self._holders[secret] += 1
            self._retired[secret.short_lived].pop(secret, None)
        for secret in before - secrets:
            self._holders[secret] -= 1
            if not self._holders[secret]:
                del self._holders[secret]
                self._retire(secret)

    def note_mode(self, entity_id: str, *, is_password: bool) -> None:
        """Note a text entity's mode. One that held a password still has it in its history."""
        modes = self.knowledge.password_mode
        if modes is not None and modes.get(entity_id) not in (True, is_password):
            modes[entity_id] = is_password
            self.knowledge.revision += 1
            self.knowledge.harmless = set()

    def _retire(self, secret: Secret) -> None:
        retired = self._retired[secret.short_lived]
        retired[secret] = None
        if len(retired) > (MAX_RETIRED_SHORT_LIVED if secret.short_lived else MAX_RETIRED):
            oldest = next(iter(retired))
            del retired[oldest]
            self._forget(oldest)

    def _forget(self, secret: Secret) -> None:
        self._known.remove(secret)
        for part in secret.parts():
            self._parts[part] -= 1
            if not self._parts[part]:
                del self._parts[part]
                self.knowledge.values.discard(part)
        if secret.key is not None:
            self._uses[secret.key].remove(secret)
            self._publish_uses(secret.key)

    def _publish_uses(self, key: str) -> None:
        self.knowledge.uses[key] = frozenset(secret.value for secret in self._uses[key])
        if key not in STATE_KEYS and keys.kind_of(key) is Kind.PLAIN:
            self.knowledge.logged_keys |= {key}
