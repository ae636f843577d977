"""Short or plain values that are masked only where they stand as whole words."""

import re
from collections.abc import Mapping

from .languages import JOINING
from .mask import ANY_MASK

# Not within a name, an entity id, a path or a longer number. `\n` and `%20` end a word, though.
_JOINED_BEFORE = re.compile(rf"(?:(?<!\\)(?<!%\d){JOINING}|{JOINING}[./]|\d[:-])\Z")
_JOINED_AFTER = re.compile(rf"(?:\.(?!0\b)|/)?{JOINING}|[:-]\d")
_JOINED_AFTER_HOST = re.compile(r"\.?\w")


def spellings(value: str) -> set[str]:
    """Return a value as a template's filters may change its case. Short words are too common."""
    if not 5 <= len(value) <= 64:
        return {value}
    return {value, value.lower(), value.upper(), value.title(), value.capitalize()}


class Phrases[T]:
    """Values, each with what to show for it. It never changes, so any thread may search."""

    def __init__(self, masks: Mapping[str, T] | None = None) -> None:
        self.masks = dict(masks or {})
        longest_first = sorted(self.masks, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)))

    def __bool__(self) -> bool:
        return bool(self.masks)

    def find(self, text: str) -> list[tuple[int, int, T]]:
        """Return where each value stands alone."""
        if not self.masks or not self._pattern.search(text):
            return []
        return [
            (*match.span(), self.masks[match[0]])
            for match in self._pattern.finditer(text)
            if not _JOINED_BEFORE.search(text, max(0, match.start() - 2), match.start())
            and not (_JOINED_AFTER_HOST if "." in match[0] else _JOINED_AFTER).match(
                text, match.end()
            )
            and not _is_mask(text, match.start())
        ]


def _is_mask(text: str, start: int) -> bool:
    """A secret such as `network` or `12` must not spoil `[network 12]`."""
    opened = text.rfind("[", max(0, start - 10), start)
    return opened >= 0 and (mask := ANY_MASK.match(text, opened)) is not None and mask.end() > start
