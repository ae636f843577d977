"""Tells quickly that a text has no shape to look for, as most strings of an answer have not.

Each rule that goes by form needs a sign, a long number, an odd word or one of a few telling words.
A text whose words are all free of those can hold only what is known by its value.
"""

import re
from functools import lru_cache

from . import chosen, keys, personal, prose

_MOMENT = r"(?:\d{4}-\d\d-\d\d(?:T|\Z))?(?:\d\d:\d\d(?::\d\d(?:\.\d++)?)?(?:Z|[+-]\d\d:\d\d)?)?"
_FIGURE = re.compile(rf"-?\d{{1,5}}(?:\.\d\d?)?|{_MOMENT}")
_WORD = re.compile(
    r"(?:(?:[A-Z]?[a-z]{1,14}+|[A-Z]{1,5}+|(?!0\d)\d{1,3}+)(?:_|\Z))++"
    rf"|-?(?!0\d)\d{{1,3}}\.\d\d?|[%|]|°[CF]|{_MOMENT}"
)
_TELLING = re.compile(
    "|".join(re.escape(word.split()[-1]) for word in prose.ANNOUNCERS)
    + r"|pass|bearer|command|python|nmcli|\.sh|^input$|eyj|hmro_|ssid|^next_"
)
_LONGEST = 300


def is_ordinary(text: str) -> bool:
    """Judge a name, a figure, a time or a short sentence."""
    return len(text) <= _LONGEST and (
        _FIGURE.fullmatch(text) is not None or all(map(_is_ordinary_word, text.split(" ")))
    )


@lru_cache(maxsize=8192)
def _is_ordinary_word(word: str) -> bool:
    bare = word.lstrip("(").rstrip(".,)")
    if _WORD.fullmatch(bare):
        is_plain = "_" not in bare or not chosen.looks_chosen(bare)
    else:
        is_plain = keys.is_entity_id(bare)
    return is_plain and not _TELLING.search(bare.lower()) and not personal.names_street(word)
