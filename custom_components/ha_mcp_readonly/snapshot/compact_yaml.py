"""Writes configuration as valid YAML with one step on each line."""

import json
import re
from collections.abc import Iterator

from ..base.tree import Tag

_PLAIN = re.compile(r"[A-Za-z_][\w./-]*(?: [\w./-]+)*", re.ASCII)
_KEYWORDS = frozenset({"on", "off", "yes", "no", "true", "false", "null"})
_JSON = json.JSONEncoder(ensure_ascii=False, default=str)
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def compact_lines(config: object) -> Iterator[str]:
    """Yield a line for each top-level key, and for each item of a list under it."""
    if not isinstance(config, dict):
        yield _flow(config)
        return
    for key, value in config.items():
        if isinstance(value, list) and len(value) > 1 and isinstance(value[0], dict):
            yield f"{_flow(key)}:"
            yield from (f"- {_flow(item)}" for item in value)
        else:
            yield f"{_flow(key)}: {_flow(value)}"


def _flow(value: object) -> str:
    match value:
        case Tag():
            return f"{value.name} {_text(value.argument)}"
        case str():
            return _text(value)
        case dict():
            return (
                f"{{{', '.join([f'{_flow(key)}: {_flow(item)}' for key, item in value.items()])}}}"
            )
        case list():
            return f"[{', '.join(map(_flow, value))}]"
    return _quoted(value)


def _text(text: str) -> str:
    return text if _PLAIN.fullmatch(text) and text.lower() not in _KEYWORDS else _quoted(text)


def _quoted(value: object) -> str:
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", _JSON.encode(value))
