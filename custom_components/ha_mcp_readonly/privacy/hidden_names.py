"""Finds the names of hidden things in text: configuration, logs and messages quote them."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import pairwise

_WORD = re.compile(r"[^\W_]+")


class HiddenNames:
    """A name of several words is known in any letter case, also as part of a topic or an id.

    One word counts only as it is written, since it is often an ordinary word too.
    """

    def __init__(self, names: Iterable[str], in_sight: Callable[[], str]) -> None:
        """`in_sight` gives the names and ids of all that is not hidden."""
        self._read_in_sight = in_sight
        self._telling: dict[str, bool] = {}
        self._by_first_word: dict[str, dict[str, list[str]]] = {}
        for name in names:
            words = _WORD.findall(name.lower())
            self._by_first_word.setdefault(words[0] if words else "", {})[name] = words

    def __contains__(self, name: str) -> bool:
        """Whether this is one of the names, and nothing in sight has it too."""
        first = _WORD.search(name.lower())
        return name in self._by_first_word.get(first[0] if first else "", ()) and self._tells(name)

    def patterns_for(self, text: str) -> Iterator[re.Pattern[str]]:
        """Yield a pattern for each name that the text may hold. Longer ones come first."""
        if not self._by_first_word:
            return
        present = {"", *_WORD.findall(text.lower())}
        found = [
            (name, len(words) > 1)
            for first in present & self._by_first_word.keys()
            for name, words in self._by_first_word[first].items()
            if present.issuperset(words) and (len(words) > 1 or name in text)
        ]
        for name, is_phrase in sorted(found, key=lambda each: (-len(each[0]), each)):
            if not self._tells(name):
                continue
            if is_phrase:
                yield re.compile(_as_phrase(name), re.IGNORECASE)
            else:
                yield re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")

    def _tells(self, name: str) -> bool:
        """Whether a name belongs to hidden things alone, and so is safe and right to mask."""
        if name not in self._telling:
            is_phrase = len(_WORD.findall(name)) > 1
            pattern = _as_phrase(name.lower()) if is_phrase else _as_words(re.escape(name))
            self._telling[name] = not re.search(pattern, self._in_sight[is_phrase])
        return self._telling[name]

    @cached_property
    def _in_sight(self) -> tuple[str, str]:
        text = self._read_in_sight()
        return text, text.lower()


def _as_phrase(name: str) -> str:
    spans = [word.span() for word in _WORD.finditer(name)]
    (start, end), last = spans[0], spans[-1][1]
    rest = "".join(
        f"(?:[ _-]|{re.escape(name[before:at])}){name[at:after]}"
        for (_, before), (at, after) in pairwise(spans)
    )
    opening, closing = (
        f"(?:{re.escape(signs)})?" * bool(signs) for signs in (name[:start], name[last:])
    )
    return opening + _as_words(name[start:end], rest) + closing


def _as_words(start: str, rest: str = "") -> str:
    """Match whole words, which an underscore ends too. The text comes first, for speed."""
    return rf"{start}(?<![^\W_]{start}){rest}(?![^\W_])"
