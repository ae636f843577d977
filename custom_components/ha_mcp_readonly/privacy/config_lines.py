"""Reads a file as indented `key: value` or `key = value` lines.

It goes by lines, not by a parser, because commented-out and broken YAML hold passwords too.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .mask import Span

_LEAD = r"(?P<lead>[ \t\ufeff]*+(?:[#;]++[ \t]*+)*+)(?P<dashes>(?:-(?:[ \t]++|$))*+)"
_YAML_LINE = re.compile(
    _LEAD
    + r"""(?:(?:&\S++[ ]++)?(?P<quote>['"]?)(?P<key>\w[\w .-]{0,80}+)(?P=quote)[ \t]*+
    :(?:[ \t]++|$))?(?:!!\w++[ ]*+)?(?:&(?P<anchor>[\w-]++)(?:[ ]++|$))?(?P<value>.*)""",
    re.VERBOSE,
)
_INI_LINE = re.compile(
    _LEAD + r"(?:(?:export )?(?P<key>\w[\w.-]{0,80}+)(?:[ \t]*+[:=]|[ \t])[ \t]*+)?"
    r"(?P<anchor>)(?P<value>.*)"
)
_QUOTED = re.compile(r""""((?:[^"\\]|\\.)*+)"|'((?:[^']|'')*+)'""")


@dataclass(frozen=True, slots=True)
class Line:
    """A line that is not blank. `value` lacks its quotes and comment; `whole` lacks the indent."""

    indent: int
    is_comment: bool
    is_item: bool
    key: str | None
    anchor: str | None
    value: str
    is_quoted: bool
    whole: Span
    rest: Span


def read_lines(text: str, *, is_yaml: bool) -> Iterator[Line]:
    """Yield the lines that are not blank."""
    pattern = _YAML_LINE if is_yaml else _INI_LINE
    position = 0
    for raw in text.split("\n"):
        match = pattern.match(raw.rstrip())
        if match and (match["key"] or match["value"] or match["dashes"] or match["anchor"]):
            yield _line(match, position)
        position += len(raw) + 1


def _line(match: re.Match[str], position: int) -> Line:
    value, start = match["value"], position + match.start("value")
    rest = (start, start + len(value))
    quoted = _QUOTED.match(value)
    if quoted:
        value = quoted[0][1:-1]
        rest = (start + 1, start + 1 + len(value))
    else:
        value = "" if value.startswith("#") else value.partition(" #")[0].rstrip()
    return Line(
        indent=len(match["lead"].lstrip("\ufeff")) + (len(match["dashes"]) if match["key"] else 0),
        is_comment=bool(match["lead"].strip(" \t\ufeff")),
        is_item=bool(match["dashes"]),
        key=match["key"],
        anchor=match["anchor"],
        value=value,
        is_quoted=bool(quoted),
        whole=(position + match.end("lead"), position + match.end()),
        rest=rest,
    )
