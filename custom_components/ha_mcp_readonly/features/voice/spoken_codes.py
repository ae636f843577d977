"""Masks what may be a code in words that were spoken: four digits or more, in figures or words."""

import re
from functools import lru_cache

from homeassistant.util import language as language_util

from ...privacy.mask import MASK

_SHORTEST_CODE = 4


def without_codes(heard: str, language: str) -> str:
    """Mask numbers in a language, and in English. Blocks."""
    digits = _digits_of_words("en") | _digits_of_words(language)
    number = "|".join([r"\d", *map(re.escape, sorted(digits, key=len, reverse=True))])

    def masked(run: re.Match[str]) -> str:
        numbers = re.findall(number, run[0], re.IGNORECASE)
        length = sum(digits.get(each.lower(), 1) for each in numbers)
        return MASK if length >= _SHORTEST_CODE else run[0]

    return re.sub(f"(?:{number})(?:[ ,.-]*(?:{number}))+", masked, heard, flags=re.IGNORECASE)


@lru_cache(maxsize=8)
def _digits_of_words(language: str) -> dict[str, int]:
    """Say how many digits each word for a number stands for."""
    # It is installed only with the conversation integration.
    from unicode_rbnf import RbnfEngine

    digits: dict[str, int] = {}
    known = [each.replace("_", "-") for each in RbnfEngine.get_supported_languages()]
    for match in language_util.matches(language, known)[:1]:
        engine = RbnfEngine.for_language(match.replace("-", "_"))
        for number in (*range(100), 100, 1000):
            for text in engine.format_number(number).text_by_ruleset.values():
                digits.setdefault(text.lower(), len(str(number)))
                # "Forty seven" is also written without its hyphen; "hundred" follows any number.
                for word in re.split(r"[\s-]+", text.lower()):
                    digits.setdefault(word, 1)
    return digits
