"""Reads the values out of a secrets file, and from other files where those are used."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

import yaml

from .. import keys
from ..keys import Kind

_INCLUDE = re.compile(r"!include +['\"]?([^\s'\"#]+)")
_TAG = re.compile(r"!(secret|env_var) +['\"]?([\w.-]+)")
_KEY_BEFORE = re.compile(r"([\w-]{1,80})['\"]?:[\s\[-]*$")
_ENTRY = re.compile(r"[ \t#]*+(?:- )?['\"]?([\w.-]++)['\"]?[ \t]*+[:=](.*)")
_QUOTED = r""""([^"\\]++)"|'([^']++)'"""
_NAMED_LINE = re.compile(rf"""[ \t-]*+([\w-]++): ++(?:{_QUOTED}|([^\s#'"]\S*+))\s*+(?:#|$)""")
_NAMED_IN_BRACES = re.compile(rf"""[{{,] *+([\w-]++): ++(?:{_QUOTED}|([^\s'",}}]++)) *+(?=[,}}])""")
_OCTAL = re.compile(r"0[0-7]+")


@dataclass(frozen=True, slots=True)
class Use:
    """`key: !secret name`, or the same with `!env_var`."""

    key: str | None
    name: str
    is_variable: bool
    in_run: bool
    """It stands in an automation or a script."""


def includes(text: str) -> list[str]:
    """Return the paths that a secrets file includes."""
    return _INCLUDE.findall(text)


def named_values(text: str) -> list[tuple[str, str]]:
    """Return each name with its values. A file that does not parse is read line by line."""
    try:
        parsed = list(_parsed_values(text))
    except yaml.YAMLError:
        return list(_values_by_line(text))
    # An old value that was commented out is still in old logs.
    comments = "\n".join(line for line in text.splitlines() if line.lstrip().startswith("#"))
    return parsed + [pair for pair in _values_by_line(comments) if _was_secret(*pair)]


def _was_secret(name: str, value: str) -> bool:
    """Tell an entry that was commented out from a remark such as "Note: see below"."""
    return is_credential(name, value) or (name.islower() and not re.search(r"\s|://", value))


def _parsed_values(text: str) -> Iterator[tuple[str, str]]:
    """Go by the parser's events, which neither expand aliases nor recurse."""
    # For each open collection: its name, and in a mapping the key whose value comes next.
    open_nodes: list[tuple[str, bool]] = []
    key: str | None = None
    for event in yaml.parse(text, Loader=yaml.CSafeLoader):
        outer, in_mapping = open_nodes[-1] if open_nodes else ("", False)
        name = outer if key is None or keys.kind_of(outer) is Kind.SECRET else key
        if isinstance(event, yaml.CollectionStartEvent):
            if len(open_nodes) > 100:
                raise yaml.YAMLError
            open_nodes.append((name, isinstance(event, yaml.MappingStartEvent)))
        elif isinstance(event, yaml.CollectionEndEvent):
            open_nodes.pop()
        elif isinstance(event, yaml.ScalarEvent):
            if not open_nodes and event.value:
                raise yaml.YAMLError  # `name:value`, without the space, is one long scalar
            if in_mapping and key is None:
                key = event.value
                continue
            yield from ((name, value) for value in _as_loaded(event))
        key = None


def _as_loaded(event: yaml.ScalarEvent) -> Iterator[str]:
    """Yield a value as it is written and, where that differs, as Home Assistant loads it."""
    if event.tag == "!env_var":
        variable, _, default = event.value.partition(" ")
        yield os.environ.get(variable, default)
    elif event.tag != "!include":
        yield event.value
        if not event.style and len(event.value) < 40 and _OCTAL.fullmatch(event.value):
            yield str(int(event.value, 8))


def _values_by_line(text: str) -> Iterator[tuple[str, str]]:
    name = ""
    for line in text.splitlines():
        value = line.strip()
        if entry := _ENTRY.fullmatch(line):
            name, value = entry[1], entry[2].strip()
        for spelling in {value, value.partition(" #")[0].rstrip()}:
            yield name, spelling.removeprefix("- ").strip("'\"")
        if not entry or line[0] == " ":  # may be the line of a block that has a colon in it
            yield "", line.strip()


def is_credential(name: str, value: str) -> bool:
    """Tell a credential in a secrets file from a host or a name."""
    kind = Kind.CODE if name.endswith("code") and value.isdigit() else keys.kind_of(name)
    return keys.is_credential(kind, value)


def uses(line: str, key: str, *, in_run: bool) -> Iterator[Use]:
    """Yield the places where a line under a key takes a value from a secret or a variable."""
    for tag in _TAG.finditer(line):
        yield Use(key_before(tag) or key or None, tag[2], tag[1] == "env_var", in_run)


def key_before(tag: re.Match[str]) -> str | None:
    """Return the key that a tag such as `!secret` is the value of."""
    key = _KEY_BEFORE.search(tag.string, max(0, tag.start() - 120), tag.start())
    return key[1] if key else None


def pairs_on(line: str) -> Iterator[tuple[str, str]]:
    """Yield each key on a line of YAML with the value written after it."""
    for match in filter(None, (_NAMED_LINE.match(line), *_NAMED_IN_BRACES.finditer(line))):
        yield match[1], match[match.lastindex or 0]


def is_sure_credential(key: str, value: str) -> bool:
    """Tell whether a key leaves no doubt, as its value will be masked everywhere."""
    kind = keys.kind_of(key)
    is_sure = kind is Kind.SECRET or (kind in (Kind.CODE, Kind.PIN) and value.isdigit())
    return is_sure and value[0] not in "*&[{!$" and keys.is_credential(kind, value)
