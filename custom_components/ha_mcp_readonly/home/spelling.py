"""Compares words the way people mean them: any case, accent, alphabet or slip of the hand."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher

_SUGGESTED = 3
_COMPARED = 12
_CANDIDATES_READ = 600
_SHORTEST_SLIP = 4
_ALIKE = 0.72
_ALIKE_WITH_WORDS_LOST = 0.82
_SAME_WORD = 0.6
_FILLERS = frozenset({"the", "a", "an", "in", "of", "my", "our", "all", "for", "and"})
# Some of these are names in another language, as `Den` is, so only the home's own count.
_ARTICLES = {
    language: re.compile(rf"(?i)\b(?:(?:{words.replace(' ', '|')})\s+|[ld]['’])")
    for language, words in {
        "de": "der die das den dem des im in vom von mein meine",
        "es": "el la los las de del en mi",
        "fr": "le la les du de des dans mon ma mes",
        "it": "il lo la i gli le di del della in",
        "nl": "de het van in mijn",
        "pt": "o a os as de do da no na",
    }.items()
}
_POSSESSIVE = re.compile(r"['’]s\b")

# Letters that Unicode does not split into a base and a mark.
_PLAIN_LETTERS = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i", "ħ": "h"}
    | dict.fromkeys("'’", "")
)


class _WithoutMarks(dict[int, str | int | None]):
    """A table for `str.translate` that learns, of each character it meets, if it is a mark."""

    def __missing__(self, code: int) -> int | None:
        self[code] = kept = None if unicodedata.category(chr(code))[0] == "M" else code
        return kept


_WITHOUT_MARKS = _WithoutMarks(_PLAIN_LETTERS)
_SEPARATORS = re.compile(r"[\W_]+")


def fold(text: str) -> str:
    """Reduce text to lower-case words without accents, joined by single spaces."""
    if not text.isascii():
        split = unicodedata.normalize("NFKD", text)
        text = split.casefold().translate(_WITHOUT_MARKS)
    return _SEPARATORS.sub(" ", text.lower().replace("'", "")).strip()


def squash(text: str) -> str:
    """Fold text and run its words together."""
    return fold(text).replace(" ", "")


def telling_words(text: str) -> list[str]:
    """Fold text into its words, less articles and the like unless they are all there is."""
    said = fold(_POSSESSIVE.sub("", text)).split()
    return [word for word in said if word not in _FILLERS] or said


def without_articles(text: str, language: str) -> str:
    """Drop the small words with which people lead up to a name in the home's language."""
    articles = _ARTICLES.get(language.partition("-")[0])
    return articles.sub("", text) if articles else text


def suggest(text: str, names: Iterable[str]) -> list[str]:
    """Return up to three names that `text`, which is none of them, probably means; best first."""
    return Suggester(names).suggest(text)


def slips_of(text: str, names: Iterable[str]) -> list[str]:
    """Return the names that differ from `text` by case, separators or one slip of the hand.

    For an open-ended set, such as attributes, where being this near is the only sign of a mistake.
    """
    wanted = squash(text)
    return sorted(
        (n for n in names if n != text and ((one := squash(n)) == wanted or is_slip(wanted, one))),
        key=lambda name: (squash(name) != wanted, name),
    )


def is_slip(typed: str, word: str) -> bool:
    """Whether one letter of a word is added, dropped, changed, or swapped with its neighbour."""
    if len(word) < _SHORTEST_SLIP or abs(len(word) - len(typed)) > 1 or typed == word:
        return False
    same = next(
        (at for at, (a, b) in enumerate(zip(typed, word, strict=False)) if a != b),
        min(len(typed), len(word)),
    )
    typed, word = typed[same:], word[same:]
    if typed[:1].isdigit() or word[:1].isdigit():
        return False  # Another number is another thing.
    return (
        typed[1:] in (word, word[1:])
        or typed == word[1:]
        or (typed[:2] == word[1::-1] and typed[2:] == word[2:])
    )


class Suggester:
    """Suggests among many names without comparing with all: only with those that share most."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names: dict[str, str] = {}
        by_key: defaultdict[str, list[str]] = defaultdict(list)
        for name in names:
            if (folded := fold(name)) not in self._names:
                self._names[folded] = name
                for key in _keys(folded):
                    by_key[key].append(folded)
        # The garbage collector stops tracking tuples of text, and a suggester may be kept for good.
        self._by_key = {key: tuple(names) for key, names in by_key.items()}

    def suggest(self, text: str) -> list[str]:
        """Return up to three names that `text` misspells, reorders, shortens or lengthens."""
        wanted = fold(text[:255])
        shared: Counter[str] = Counter()
        budget = _CANDIDATES_READ
        for names in sorted((self._by_key.get(key, ()) for key in _keys(wanted)), key=len):
            shared.update(names[:budget])
            if (budget := budget - len(names)) <= 0:
                break
        ranked = sorted(
            (one for one in shared if self._names[one] != text),
            key=lambda one: (-shared[one], abs(len(one) - len(wanted)), one),
        )
        scores = {one: _likeness(wanted, one) for one in ranked[:_COMPARED]}
        alike = sorted(filter(scores.get, scores), key=lambda one: -scores[one])
        return [self._names[one] for one in alike[:_SUGGESTED]]


def _keys(name: str) -> list[str]:
    """A name's words and its ends, some of which survive a misspelling."""
    ends = (f"{name[:3]}<", f">{name[-3:]}", f"{name[:1]}<", f">{name[-1:]}")
    return list(dict.fromkeys((*name.split(), *ends)))


def _likeness(old: str, new: str) -> float:
    """Score two folded names: 0 if the one is not meant by the other."""
    if (typed := old.replace(" ", "")) == (word := new.replace(" ", "")):
        return 2
    old_words, new_words = old.split(), new.split()
    lost = [each for each in old_words if each not in new_words]
    gained = [each for each in new_words if each not in old_words]
    ratio = SequenceMatcher(None, old, new, autojunk=False).ratio()
    if not lost and len(gained) <= len(old_words):
        return max(ratio, _ALIKE_WITH_WORDS_LOST) + 0.1  # Reordered, or given a prefix or a `_2`.
    if not (lost and gained):
        return ratio if ratio >= _ALIKE_WITH_WORDS_LOST else 0
    # `hall_lamp_3` is a sibling of `hall_lamp_4`, as `attic_humidity` is of `bath_humidity`.
    was, now = "".join(lost), "".join(gained)
    if (was + now).isdigit() or SequenceMatcher(None, was, now).ratio() < _SAME_WORD:
        return 0
    return ratio if ratio >= _ALIKE or is_slip(typed, word) else 0
