"""The value layer: text is secret because it equals a credential that was learned.

Looking for each of a thousand values in turn would take far longer than the rest of a call. So
the text is read as machine words, 4 or 8 bytes at a time. Wherever a value stands, one of the
first few words' worth of its bytes falls on such a word: those are indexed, and only values
whose word occurs are looked for.
"""

import base64
import json
import re
import sys
from collections.abc import Callable, Iterator
from urllib.parse import quote, quote_plus

from .languages import JOINING
from .mask import Span, mask_spans
from .strength import Strength, looks_random, strength_of

# Logs cut long values short. This much of a generated key identifies it.
_HEAD = 24
_TOO_LONG_TO_GUESS = 32
#: No known value is shorter.
SHORTEST = 6
_DIGITS = re.compile(r"[0-9][0-9]{5,}")
_NAME_BEFORE = re.compile(rf"(?<!\\)(?<!%\d){JOINING}\.?\Z")  # but not `\n` or `%2F`
_NAME_AFTER = re.compile(rf"\.?{JOINING}")


class KnownValues:
    """Learned values. One thread may change them while others search."""

    def __init__(self) -> None:
        """Start with none."""
        self._strengths: dict[str, Strength] = {}
        self._numbers: set[str] = set()
        self._unguessable: set[str] = set()
        self._by_word: dict[int, dict[int, tuple[tuple[str, str], ...]]] = {4: {}, 8: {}}

    def add(self, value: str, *, credential: bool = True) -> None:
        """Learn a value, unless it is too weak to be masked in free text."""
        strength = strength_of(value, credential=credential)
        if strength in (Strength.WEAK, Strength.WORD):
            return
        if value in self._strengths:
            if strength is Strength.STRONG:
                self._strengths[value] = strength
            return
        self._strengths[value] = strength
        if strength is Strength.NUMBER:
            self._numbers.add(value)
        if len(value) >= _TOO_LONG_TO_GUESS or looks_random(value):
            self._unguessable.add(value)
        for form in _forms(value):
            entry = ((form, value),)
            for width, word in _words(form):
                index = self._by_word[width]
                index[word] = index[word] + entry if word in index else entry

    def discard(self, value: str) -> None:
        """Forget a value."""
        if self._strengths.pop(value, None) is None:
            return
        self._numbers.discard(value)
        self._unguessable.discard(value)
        for form in _forms(value):
            for width, word in _words(form):
                index = self._by_word[width]
                if rest := tuple(entry for entry in index.get(word, ()) if entry[1] != value):
                    index[word] = rest
                else:
                    index.pop(word, None)

    def __len__(self) -> int:
        """Return how many values are known."""
        return len(self._strengths)

    def find(self, text: str, *, guessable: bool = True) -> list[Span]:
        """Return where known values stand in the text."""
        spans = list(self._find_numbers(text)) if self._numbers and guessable else []
        data = memoryview(text.encode(errors="replace"))
        size = len(data)
        short, long = self._by_word[4], self._by_word[8]
        candidates: set[tuple[str, str]] = set()
        if short:
            for word in short.keys() & data[: size - size % 4].cast("I"):
                candidates.update(short.get(word, ()))
        if size >= 15:
            for word in long.keys() & data[: size - size % 8].cast("Q"):
                candidates.update(long.get(word, ()))
        for form, value in candidates:
            only_alone = form == value and self._strengths.get(value) is Strength.ALONE
            if guessable or value in self._unguessable:
                spans += _occurrences(text, form, only_alone)
        return spans

    def _find_numbers(self, text: str) -> Iterator[Span]:
        for match in _DIGITS.finditer(text):
            if match[0] in self._numbers:
                before = text[max(0, match.start() - 2) : match.start()]
                is_fraction = before.endswith(".") and before[0].isdigit()
                if not is_fraction:
                    yield match.span()


def mask(text: str, known: KnownValues, was_sent: Callable[[str], bool], *, guessable: bool) -> str:
    """Mask every known value that the caller did not send: the value layer's one entry point."""
    if len(text) < SHORTEST or not known or not (spans := known.find(text, guessable=guessable)):
        return text
    return mask_spans(text, (span for span in spans if not was_sent(text[slice(*span)])))


def _forms(value: str) -> set[str]:
    """Return the spellings of a value in URLs, JSON, Python reprs, YAML and base64."""
    data = value.encode(errors="replace")
    forms = set() if value.isascii() and value.isdigit() else {value}
    if not (value.isascii() and value.isalnum()):
        forms |= {quote(data), quote(data, safe=""), quote_plus(data), value.replace("'", "''")}
        forms |= {json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1]}
        forms |= {repr(value)[1:-1], json.dumps(value)[1:-1].replace("/", "\\/")}
    # Inside a longer base64 text a value has three spellings, by its offset. The characters at
    # each end that also depend on its neighbours are left off.
    for offset in range(3):
        encoded = base64.b64encode(bytes(offset) + data).decode()
        core = encoded[(0, 2, 3)[offset] : (offset + len(data)) * 4 // 3]
        forms |= {core, core.replace("+", "-").replace("/", "_")}
    return forms


def _is_cut_short_in_logs(form: str) -> bool:
    return len(form) > _HEAD + 8 and form[:_HEAD].isalnum() and looks_random(form[:_HEAD])


def _words(form: str) -> Iterator[tuple[int, int]]:
    """Yield one machine word of a form for each alignment that it can have in a text."""
    # The end, because URLs and their like begin alike.
    data = (form[:_HEAD] if _is_cut_short_in_logs(form) else form).encode(errors="replace")
    width = 8 if len(data) >= 15 else 4
    window = data[1 - 2 * width :]
    for start in range(len(window) - width + 1):
        yield width, int.from_bytes(window[start : start + width], sys.byteorder)


def _occurrences(text: str, form: str, only_alone: bool) -> Iterator[Span]:
    needle = form[:_HEAD] if _is_cut_short_in_logs(form) else form
    start = text.find(needle)
    while start >= 0:
        end = start + len(needle)
        for found, wanted in zip(text[end : start + len(form)], form[len(needle) :], strict=False):
            if found != wanted:
                break
            end += 1
        if not (only_alone and _is_inside_name(text, start, end)):
            yield start, end
        start = text.find(needle, end)


def _is_inside_name(text: str, start: int, end: int) -> bool:
    return bool(_NAME_BEFORE.search(text, max(0, start - 2), start) or _NAME_AFTER.match(text, end))
