"""Masks free text, by what is known and by its form."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from threading import Lock
from typing import Any, Self

from . import codes, entity_values, keys, location, origin, personal, prose, shapes, values
from .knowledge import Knowledge
from .mask import ANY_MASK, MASK, Detail, Span, behind_masks, has_mask, mask_spans, replace_spans
from .ordinary import is_ordinary
from .phrases import Phrases, spellings
from .pieces import PIECE, in_pieces
from .structure import NO_VALUE

# Masking one thing can lay bare the edge of another.
_MAX_PASSES = 4
_LONGEST_REMEMBERED = 120
_MOST_REMEMBERED = 100_000
_NO_PHRASES: Phrases[str] = Phrases()


class Tally:
    """Counts across threads."""

    def __init__(self) -> None:
        self.count = 0
        self._lock = Lock()

    def add(self, number: int = 1) -> None:
        """Count some more."""
        with self._lock:
            self.count += number


class _Spared:
    """What one call has found harmless by its key, so that the gate does not mask it after all."""

    def __init__(self) -> None:
        self.values: set[str] = set()
        #: Keys and names, which may look like a chosen password but not like a generated one.
        self.names: set[str] = set()
        self.uses = Tally()

    def __contains__(self, value: object) -> bool:
        if is_spared := value in self.values:
            self.uses.add()
        return is_spared


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class TextRedactor:
    """Safe on any thread. Without knowledge it goes by key and shape alone."""

    _knowledge: Knowledge = field(default_factory=Knowledge)
    _: KW_ONLY
    share_location: bool = False
    _tally: Tally = field(default_factory=Tally)
    _spared: _Spared = field(default_factory=_Spared)
    _is_echo: bool = False
    _sent: str = ""
    _in_run: Phrases[str] = _NO_PHRASES
    #: If set, it collects each value that is masked, with its mask.
    _caught: dict[str, str] | None = None

    @property
    def count(self) -> int:
        """How many redactions this instance has made."""
        return self._tally.count

    @property
    def revision(self) -> int:
        """Differs once more is known to be secret: a redacted copy made before is then stale."""
        return self._knowledge.revision

    @property
    def changes(self) -> int:
        """Differs once anything at all was learned, even a token that lasts a few minutes."""
        return self._knowledge.changes

    def fresh(self) -> Self:
        """Return the same redactor with a count of zero."""
        return replace(self, _tally=Tally())

    def sparing(self, sent: str) -> Self:
        """Return a redactor that does not mask what is in `sent` for being known."""
        return replace(self, _sent=sent.lower()) if sent else self

    def for_echo(self) -> Self:
        """Return a redactor for the caller's own words.

        It knows only values that nobody could guess. Masking a PIN or an address in an echo would
        tell the caller that their guess was right.
        """
        return replace(self, _is_echo=True, share_location=True)

    def also_masking(self, masks: Mapping[str, str]) -> Self:
        """Return a redactor that masks these values too, however short or plain they are."""
        spelled = {each: mask for value, mask in masks.items() for each in spellings(value)}
        return replace(self, _in_run=Phrases(spelled) if masks else _NO_PHRASES)

    def text(self, value: str) -> str:
        """Redact free text. Doing so again changes nothing, and lines keep their numbers."""
        # Keys, ids and names recur in every answer, and nearly all of them are harmless.
        harmless = self._knowledge.harmless
        if type(value) is str and value in harmless and not self._in_run:
            return value
        spared = self._spared.uses.count
        if (redacted := self._free_text(value)) != value:
            return self._counted(value, redacted)
        # What was judged more leniently proves nothing.
        is_lenient = self._is_echo or spared != self._spared.uses.count
        if len(value) <= _LONGEST_REMEMBERED and not is_lenient:
            if len(harmless) >= _MOST_REMEMBERED:
                harmless.clear()
            harmless.add(str(value))
        return redacted

    def _without(self, text: str, spans: Iterable[Span]) -> str:
        return self.text(self._counted(text, mask_spans(text, spans)))

    def _free_text(self, text: str, *, in_yaml: bool = False) -> str:
        if len(text) > PIECE:
            return in_pieces(text, lambda piece: self._piece(piece, in_yaml))
        return self._piece(text, in_yaml)

    def _piece(self, text: str, in_yaml: bool) -> str:
        if keys.is_entity_id(text):
            return self._without_values(text)
        if is_ordinary(text) and not self._holds_known(text):
            return text
        for _ in range(_MAX_PASSES):
            redacted = self._without_words(self._by_form(self._without_values(text), in_yaml))
            if redacted == text:
                break
            text = redacted
        if self.share_location:
            return text
        return location.blur(self._without_details(text), self._knowledge.position)

    def _holds_known(self, text: str) -> bool:
        known = self._knowledge
        return bool(
            (len(text) >= values.SHORTEST and known.values.find(text))
            or known.words.find(text)
            or known.details.find(text)
            or self._in_run.find(text)
            or known.is_partial
        )

    def _by_form(self, text: str, in_yaml: bool) -> str:
        knowledge = self._knowledge
        is_id = None if self._is_echo else self._is_id
        text = shapes.mask(
            text, is_id=is_id, is_name=self._is_name, no_codes=self._spared, in_yaml=in_yaml
        )
        if knowledge.is_partial and is_id:
            text = mask_spans(text, prose.possible_passwords(text, (0, len(text)), is_id))
        if entity_values.names_holder(text):
            holds = knowledge.surely_holds_credential
            text = mask_spans(text, entity_values.in_templates(text, holds))
        if knowledge.logged_keys and not self._is_echo and (":" in text or "=" in text):
            text = mask_spans(text, self._unsent(text, origin.find(text, knowledge)))
        return text

    def _without_words(self, text: str) -> str:
        found = [] if self._is_echo else self._knowledge.words.find(text)
        # A number by itself is a reading far more often than a code.
        if found and not text.removesuffix(".0").isdigit():
            alone = (each for each in found if codes.stands_alone(text, each[0]))
            text = replace_spans(text, self._unsent(text, alone))
        return replace_spans(text, self._in_run.find(text)) if self._in_run else text

    def _without_values(self, text: str) -> str:
        return values.mask(
            text, self._knowledge.values, self._was_sent, guessable=not self._is_echo
        )

    def _without_details(self, text: str, is_address: bool = False) -> str:
        knowledge = self._knowledge
        found = [*knowledge.details.find(text), *personal.find(text, is_address=is_address)]
        if not found:
            return text
        spans = [
            (start, end, knowledge.numbering.mask(detail, text[start:end]))
            for start, end, detail in self._unsent(text, found)
            if detail is not Detail.IP or text[start:end] not in self._spared
        ]
        return replace_spans(text, spans)

    def _unsent[T: tuple[Any, ...]](self, text: str, spans: Iterable[T]) -> list[T]:
        return [span for span in spans if not self._was_sent(text[span[0] : span[1]])]

    def _was_sent(self, value: str) -> bool:
        if was_sent := value.lower() in self._sent:
            self._spared.uses.add()
        return was_sent

    def _is_id(self, value: str) -> bool:
        return value in self._spared or self._was_sent(value) or self._knowledge.is_id(value)

    def _is_name(self, word: str) -> bool:
        if word in self._spared.names:
            self._spared.uses.add()
            return True
        return word.lower() in self._knowledge.names or self._is_id(word)

    def _counted(self, original: str, redacted: str) -> str:
        if redacted != original:
            masks = len(ANY_MASK.findall(redacted)) - len(ANY_MASK.findall(original))
            self._tally.add(max(1, masks))
            if self._caught is not None:
                for value, mask in behind_masks(original, redacted):
                    self._catch(value, mask)
        return redacted

    def _catch(self, value: str, mask: str) -> None:
        assert self._caught is not None
        shortest = 2 if mask == MASK else 5
        # What stands before a URL's host is a name and a password.
        for each in (value.removesuffix(".0"), value.partition(":")[2] * (mask == MASK)):
            if shortest <= len(each) <= PIECE and not has_mask(each) and each not in NO_VALUE:
                self._caught.setdefault(each, mask)
