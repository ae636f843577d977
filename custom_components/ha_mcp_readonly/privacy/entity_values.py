"""Finds in text the value that a password entity starts with, is given or is compared with."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from .config_lines import Line
from .keys import is_reference
from .mask import Span
from .structure import BESIDE_ENTITY_ID, NO_VALUE

#: Tells whether the entity with this id holds a credential.
type Holds = Callable[[str], bool]

# In a file, a template's own quotes are doubled or escaped.
_QUOTE = r"""(?:\\?['"]){1,2}+"""
_LITERAL = rf"""({_QUOTE}[^'"\n]{{1,200}}+(?=['"])|\d++|\[[^\]\n]{{1,400}}+\])"""
_FILTERS = r"(?: ?\| ?\w{1,20}+(?:\([^()]{0,20}+\))?){0,3}+"
_NAMED = re.compile(r"(?:text\.(?<![a-z]text\.)|number\.(?<![a-z]number\.))\w{1,255}+")
_IS_STATE_BEFORE = re.compile(rf"is_state\(\s*+{_QUOTE}\Z")
_ARGUMENT_AFTER = re.compile(rf"{_QUOTE},\s{{0,40}}+{_LITERAL}")
_COMPARED_AFTER = re.compile(
    rf"(?:{_QUOTE} ?\)|\.state){_FILTERS}\s{{0,40}}+(?:[=!]=|(?:not )?in\b)\s{{0,40}}+{_LITERAL}"
)
_COMPARED_BEFORE = re.compile(rf"""{_LITERAL}(?:{_QUOTE})? ?[=!]= ?states[(.](?:{_QUOTE})?\Z""")
_PASSWORD_MODE = re.compile(r"""\bmode: *+['"]?password\b""")
_UNDER_STATE_KEY = re.compile(
    rf"""\b(?:{"|".join(sorted(BESIDE_ENTITY_ID))}):[ \t]*+
    ("[^"\n]*+"|'[^'\n]*+'|\[[^\]\n]{{0,400}}+\]  # quoted, or a list in brackets
    |(?:\s++-[ ].*+)++  # a list with dashes
    |[^\s>|{{][^\n}}]*?(?=,[ ]\w+:|}}|$))""",
    re.MULTILINE | re.VERBOSE,
)
_GIVEN_AFTER = re.compile(r"""['"]?: (?:\{state: )?("[^"]*+"|'[^']*+'|[^{,}]++)""")
_ITEM = re.compile(r"""[^'"\\\[\],\s-][^'"\\\[\],\r\n]*+""")
_NOT_SECRET = NO_VALUE | {"none", "null", "redacted"}
# No trigger, condition, action or helper is longer.
_REACH = 20


def names_holder(text: str) -> bool:
    """Tell quickly whether a text may name an entity of the kinds that hold credentials."""
    return "text." in text or "number." in text


def in_templates(text: str, holds: Holds) -> Iterator[Span]:
    """Yield the literal in `is_state('input_text.pin', '4821')` and its like."""
    for start, end in _holders(text, holds):
        lead = max(0, start - 80)
        after = _ARGUMENT_AFTER if _IS_STATE_BEFORE.search(text, lead, start) else _COMPARED_AFTER
        if match := after.match(text, end) or _COMPARED_BEFORE.search(text, lead, start):
            # In a list, a word without quotes is a variable.
            items = _items(text, match.span(1))
            yield from (s for s in items if text[s[0] - 1] in "'\"" or text[s[0]].isdigit())


def _holders(text: str, holds: Holds) -> Iterator[Span]:
    """Yield where the text names an entity that holds a credential."""
    for named in _NAMED.finditer(text):
        start = named.start() - (len("input_") if text.endswith("input_", 0, named.start()) else 0)
        if holds(text[start : named.end()]):
            yield start, named.end()


def in_yaml(text: str, lines: Sequence[Line], holds: Holds) -> Iterator[Span]:
    """Yield what stands under `state`, `to`, `value` or `initial` beside such an entity."""
    has_helpers = "initial:" in text
    for number, line in enumerate(lines):
        written = text[slice(*line.whole)]
        key = line.key or ""
        if "{" in written and names_holder(written):  # a scene in braces
            for _, end in _holders(written, holds):
                if given := _GIVEN_AFTER.match(text, line.whole[0] + end, line.whole[1]):
                    yield from _items(text, given.span(1))
        if names_holder(key) and holds(key):  # in a scene
            about = _with_children(lines, number)
            yield from () if line.value.startswith("{") else _items(text, line.rest)
        elif has_helpers and key.isidentifier() and _defines(lines, number, holds):
            about = _with_children(lines, number)
        elif _is_subject(written, holds):
            about = _entry(lines, number)
        else:
            continue
        yield from _states_in(text, about)


def _states_in(text: str, lines: Sequence[Line]) -> Iterator[Span]:
    """Yield a state that has its own lines whole, and item by item one in a list or in braces."""
    for number, line in enumerate(lines):
        if line.key in BESIDE_ENTITY_ID and line.value and (line.is_quoted or line.value[0] != "["):
            spans = [line.rest, *(each.whole for each in _with_children(lines, number)[1:])]
            if not line.is_quoted and line.value[0] in ">|":
                del spans[0]
            value = " ".join(text[slice(*span)] for span in spans)
            if value.lower() not in _NOT_SECRET and not is_reference(value):
                yield from spans
    for match in _UNDER_STATE_KEY.finditer(text, lines[0].whole[0], lines[-1].whole[1]):
        yield from _items(text, match.span(1))


def _defines(lines: Sequence[Line], number: int, holds: Holds) -> bool:
    line = lines[number]
    return line.value[:1] in ("", "{") and any(
        holds(f"input_{domain}.{line.key}") for domain in ("text", "number")
    )


def _is_subject(written: str, holds: Holds) -> bool:
    if names_holder(written) and ("entity_id" in written or "{" not in written):
        return any(_holders(written, holds))
    return "password" in written and bool(_PASSWORD_MODE.search(written))


def _entry(lines: Sequence[Line], number: int) -> Sequence[Line]:
    """Return the lines of the trigger, condition, action or helper that a line is part of."""
    line = lines[number]
    if line.value.startswith("{") and line.key not in ("target", "data"):
        return [line]
    if line.key is None:  # one of several entities
        above = range(number, max(-1, number - _REACH), -1)
        number = next((each for each in above if lines[each].key), number)
    first = _first_sibling(lines, number)
    if first and not lines[first].is_item and lines[first - 1].key in ("target", "data"):
        first = _first_sibling(lines, first - 1)
    indent = lines[first].indent
    return _until(
        lines,
        first,
        lambda each: each.indent < indent or (each.indent == indent and _starts_item(each)),
    )


def _first_sibling(lines: Sequence[Line], number: int) -> int:
    first, indent = number, lines[number].indent
    for each in range(number, max(-1, number - _REACH), -1):
        if lines[each].indent < indent:
            break
        if lines[each].indent == indent:
            first = each
            if _starts_item(lines[each]):
                break
    return first


def _starts_item(line: Line) -> bool:
    return line.is_item and line.key is not None


def _with_children(lines: Sequence[Line], number: int) -> Sequence[Line]:
    return _until(lines, number, lambda each: each.indent <= lines[number].indent)


def _until(lines: Sequence[Line], first: int, is_past: Callable[[Line], bool]) -> Sequence[Line]:
    following = lines[first + 1 : first + 2 * _REACH]
    return [lines[first], *takewhile(lambda each: not is_past(each), following)]


def _items(text: str, span: Span) -> Iterator[Span]:
    """Yield a value without its quotes, or each value of a list."""
    if not is_reference(text[slice(*span)].strip("'\"")):
        items = _ITEM.finditer(text, *span)
        yield from (item.span() for item in items if item[0].strip().lower() not in _NOT_SECRET)
