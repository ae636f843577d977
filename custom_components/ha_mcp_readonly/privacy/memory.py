"""Keeps the knowledge in step with what each source of credentials holds, and held."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass

from . import generated, keys, pairs, personal, prose
from .generated import IsId
from .keys import Kind
from .knowledge import Knowledge
from .mask import MASK, Detail, fold
from .phrases import Phrases, spellings
from .strength import Strength, strength_of

#: Old logs, traces and history still hold a credential after it was changed.
MAX_RETIRED = 1000
#: Tokens that change every few minutes are counted apart, or they would push out all others.
MAX_RETIRED_SHORT_LIVED = 200
#: A trace shows a state under these keys without naming its entity.
STATE_KEYS = ("state", "wanted_state", "value")
# Past this length a value is a document, and its lines are what turns up elsewhere.
_LONGEST = 8192
_LONGEST_COMMAND = 500
_MAX_DEPTH = 20
_USUAL_STATES = keys.words("on off true false yes no home away not_home none unknown unavailable")
_LOGIN = re.compile(r"[\w.@-]{1,64}+:([^\s:/]{6,64})")
_NAMING_KEY = re.compile(
    r"name|title|user|login|mail|model|type|serial|product|device$|station|topic|prefix|id$|sn$"
)


@dataclass(frozen=True, slots=True)
class Secret:
    """A learned value."""

    value: str
    #: Its name or source marks it as a credential, where a secrets file may also hold a host.
    credential: bool = True
    #: A key under which it is masked even if it is too weak to be masked in free text.
    key: str | None = None
    short_lived: bool = False
    #: An automation or script uses it under `key`, and so may write it into a message.
    in_runs: bool = False
    #: It is no credential, but a personal detail of this sort.
    detail: Detail | None = None
    #: It only may be a credential, so it is masked as a plain word is.
    is_guess: bool = False

    def parts(self) -> set[str]:
        """Return the value and, as a file or log may indent them, each of its lines."""
        if self.detail or self.is_guess:
            return set()
        parts = {self.value.strip(), *map(str.strip, self.value.splitlines())}
        return {part[:_LONGEST] for part in parts if not part.startswith("-----")}

    @property
    def is_word(self) -> bool:
        """Whether it is masked only where it stands alone."""
        # Any one word or short number that a run handles may be a code, whatever it is called.
        credential = self.credential or (self.in_runs and self.value.isalnum())
        return self.is_guess or strength_of(self.value, credential=credential) is Strength.WORD


def pieces_of(value: str, is_id: IsId) -> Iterator[Secret]:
    """Yield what a log or a title may quote of a longer value."""
    value = value[:_LONGEST]
    if "://" in value:
        yield from map(Secret, keys.url_passwords(value))
    if (login := _LOGIN.fullmatch(value)) and generated.may_be_password(login[1]):
        yield Secret(login[1])
    if " " in value and len(value) <= _LONGEST_COMMAND:
        for start, end in prose.possible_passwords(value, (0, len(value)), is_id):
            yield Secret(value[start:end], credential=False, is_guess=True)
    if len(value) >= 10:
        named = pairs.find(value, fold(value), (), in_yaml=False)
        yield from (Secret(value[start:end]) for start, end in named)
        for piece in generated.pieces(value):
            if not is_id(piece):
                yield Secret(piece, credential=False, is_guess=len(piece) < 8)


def secrets_in(
    data: object, is_id: IsId, kind: Kind = Kind.PLAIN, depth: int = 0
) -> Iterator[Secret]:
    """Yield what stands under a credential's key or looks generated, anywhere in nested data."""
    if isinstance(data, str | int) and not isinstance(data, bool):
        if keys.is_credential(kind, str(data)):
            yield Secret(str(data))
        elif kind in (Kind.NETWORK, Kind.ADDRESS, Kind.PHONE):
            yield from details_in(str(data), kind)
        if isinstance(data, str) and not (kind is Kind.ID and generated.HEX_ID.fullmatch(data)):
            yield from pieces_of(data, is_id)
    elif depth < _MAX_DEPTH and isinstance(data, Mapping):
        for key, value in data.items():
            if key == "access_token" and "expires_at" in data and isinstance(value, str):
                yield Secret(value, short_lived=True)
                continue
            if isinstance(value, str) and _may_be_credential(str(key), value) and not is_id(value):
                yield Secret(value, credential=False, is_guess=True)
            # An account's name or host beside its password must not be masked everywhere.
            inner = keys.kind_of(str(key))
            is_nameless = inner is Kind.PLAIN and not _NAMING_KEY.search(str(key).lower())
            if is_nameless and keys.kind_within(kind, str(key)) is Kind.SECRET:
                inner = Kind.OPAQUE
            yield from secrets_in(value, is_id, inner, depth + 1)
    elif depth < _MAX_DEPTH and isinstance(data, list | tuple):
        for value in data:
            yield from secrets_in(value, is_id, kind, depth + 1)


def _may_be_credential(key: str, value: str) -> bool:
    """Integrations name their passwords in many ways, and their names and models in few."""
    kind = keys.kind_of(key)
    if not 6 <= len(value) <= 64 or " " in value or "/" in value or _NAMING_KEY.search(key.lower()):
        return False
    if kind is Kind.OPAQUE and key.lower().endswith("key") and value.isalnum():
        return True
    return kind in (Kind.PLAIN, Kind.OPAQUE) and generated.may_be_password(value)


def details_in(value: str, kind: Kind) -> Iterator[Secret]:
    """Yield a network's name, an address or a phone number, to be masked wherever it stands."""
    if len(value) >= 4 and (detail := personal.whole(value, kind)) and detail is not Detail.MAC:
        yield Secret(value, credential=False, detail=detail, short_lived=True)


def _is_no_usual_state(value: str) -> bool:
    return value.lower() not in _USUAL_STATES and not (value.isdigit() and len(value) < 4)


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
        self._uses: defaultdict[tuple[str | None, bool], set[Secret]] = defaultdict(set)
        self._phrases: set[Secret] = set()
        self.has_new_phrases = False
        self.is_public: dict[str, bool] = {}

    def learn(self, secret: Secret) -> None:
        """Start masking a value. `hold` does so too; this lets a caller pace the work."""
        if secret in self._known:
            return
        self._known.add(secret)
        if secret.detail or secret.is_word:
            self._phrases.add(secret)
            self.has_new_phrases = True
        for part in secret.parts():
            self._parts[part] += 1
            self.knowledge.values.add(part, credential=secret.credential)
        if secret.key is not None or secret.in_runs:
            self._uses[secret.key, secret.in_runs].add(secret)
            self._publish_uses(secret)
        self.changed(is_lasting=not secret.short_lived)

    def unjudged_phrases(self) -> list[str]:
        """Return the plain words of which it is not yet known whether the home uses them openly."""
        return [each.value for each in self._phrases if each.value not in self.is_public]

    def publish_phrases(self) -> None:
        """Start masking the plain words learned, bar those that the home uses openly."""
        knowledge = self.knowledge
        private = [secret for secret in self._phrases if not self.is_public.get(secret.value)]
        words = {
            word: MASK for each in private if not each.detail for word in spellings(each.value)
        }
        details = {each.value: each.detail for each in private if each.detail}
        if (words, details) != (knowledge.words.masks, knowledge.details.masks):
            knowledge.words, knowledge.details = Phrases(words), Phrases(details)
            self.changed()
        self.has_new_phrases = False

    def changed(self, *, is_lasting: bool = True) -> None:
        """Note that more is to be masked than before."""
        self.knowledge.revision += is_lasting
        self.knowledge.changes += 1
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
            self.changed()

    def note_kind(self, entity_id: str, kind: Kind | None) -> None:
        """Note what an entity holds, where its name does not tell."""
        kinds = self.knowledge.entity_kinds
        if kinds.get(entity_id) is not kind:
            if kind is None:
                del kinds[entity_id]
            else:
                kinds[entity_id] = kind
            self.changed()

    def _retire(self, secret: Secret) -> None:
        retired = self._retired[secret.short_lived]
        retired[secret] = None
        if len(retired) > (MAX_RETIRED_SHORT_LIVED if secret.short_lived else MAX_RETIRED):
            oldest = next(iter(retired))
            del retired[oldest]
            self._forget(oldest)

    def _forget(self, secret: Secret) -> None:
        self._known.remove(secret)
        self._phrases.discard(secret)
        self.is_public.pop(secret.value, None)
        for part in secret.parts():
            self._parts[part] -= 1
            if not self._parts[part]:
                del self._parts[part]
                self.knowledge.values.discard(part)
        if secret.key is not None or secret.in_runs:
            self._uses[secret.key, secret.in_runs].remove(secret)
            self._publish_uses(secret)

    def _publish_uses(self, secret: Secret) -> None:
        knowledge, key = self.knowledge, secret.key
        values = frozenset(each.value for each in self._uses[key, secret.in_runs])
        if secret.in_runs:
            knowledge.in_runs = knowledge.in_runs | {key: values}
            used = (value for each in knowledge.in_runs.values() for value in each)
            knowledge.copyable = frozenset(filter(_is_no_usual_state, used))
        elif key is not None:
            knowledge.uses[key] = values
            if key not in STATE_KEYS and keys.kind_of(key) not in keys.CREDENTIAL_KINDS:
                knowledge.logged_keys |= {key}
