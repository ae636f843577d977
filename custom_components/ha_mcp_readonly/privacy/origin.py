"""The origin layer: a value is secret because of where it was read from."""

import re
from functools import lru_cache

from .knowledge import Knowledge
from .mask import mask_spans
from .plain import simplify

SECRET_FILE_NAMES = ("secrets.yaml", "secrets.yml", "secret.yaml", "secret.yml")


def is_secret(value: object, key: str | None, knowledge: Knowledge) -> bool:
    """Tell whether a value came in through `!secret` or `!env_var`.

    Home Assistant's loader stamps strings, lists and mappings with their file. Numbers,
    copies and a blueprint's inputs are known by the key that the secret is used under.
    """
    if isinstance(value, str | list | dict) and hasattr(type(value), "__config_file__"):
        file = getattr(value, "__config_file__", "")
        if file.rpartition("/")[2] == "secrets.yaml" or file in knowledge.secret_files:
            return True
    uses = knowledge.uses.get(key)
    return (
        uses is not None and isinstance(value, str | int | float) and str(simplify(value)) in uses
    )


def mask(text: str, knowledge: Knowledge) -> str:
    """Mask `'note': 4821` in a log, where `note: !secret gate` is known to stand for it."""
    spans = [
        match.span(1)
        for key in knowledge.logged_keys
        if key in text
        for match in _pair(key).finditer(text)
        if is_secret(match[1], key, knowledge)
    ]
    return mask_spans(text, spans) if spans else text


@lru_cache(maxsize=512)
def _pair(key: str) -> re.Pattern[str]:
    literal = re.escape(key)
    return re.compile(rf"""{literal}(?<!\w{literal})['"]?(?:: ?|=)['"]?(\w++(?:\.\d++)?)""")
