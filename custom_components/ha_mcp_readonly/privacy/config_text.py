"""The key layer for files that are written as indented `key: value` or `key = value` lines."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from . import codes, commands, entity_values, keys
from .codes import Near
from .config_lines import Line, read_lines
from .keys import Kind
from .mask import Span, mask_spans
from .outline import Block, Outline, outline

_BLOCK_START = re.compile(r"[|>][-+\d]{0,2}|!lambda.*")
_STANDS_FOR = re.compile(r"\*([\w-]+)|\$\{?(\w+)\}?|!input (\w+)")
_COMMAND_IN_BRACES = re.compile(r"""[{,] ?command: ("[^"]*+"|'[^']*+'|[^,}]++)""")
_KEY_IN_BRACES = re.compile(r"""[{,] ?['"]?([\w-]++)['"]?:""")
_LITERAL = re.compile(r"\d{4}|set +\w+ *= *['\"]|%\}[^{]")
_NOT_SET = keys.words("true false yes no on off null none ~ [] {} generate")


@dataclass(frozen=True, slots=True)
class _Block:
    """A key, and what that means for the lines indented under it."""

    line: Line
    kind: Kind
    is_text: bool


def mask(
    text: str,
    holds: entity_values.Holds,
    spare: Callable[[str], None],
    *,
    is_yaml: bool,
    everything: bool = False,
) -> str:
    """Mask the values of credential keys, or with `everything` of all keys.

    `spare` is told each `code` that the lines around it show to be harmless.
    """
    lines = list(read_lines(text, is_yaml=is_yaml))
    if not is_yaml:
        spans = (line.rest for line in lines if _hides(line, keys.kind_of(line.key or "")))
        return mask_spans(text, spans)
    top = Kind.SECRET if everything else Kind.PLAIN
    by_key = set(_yaml_spans(text, lines, _credential_aliases(lines), top))
    outlined = outline(text, lines)
    for line, key, block in () if everything else outlined:
        if line.rest in by_key and keys.kind_of(key) is Kind.CODE and block.near is Near.SIGNAL:
            by_key.remove(line.rest)
            spare(line.value)
    by_context = (span for span, _, _ in in_context(text, outlined))
    return mask_spans(text, [*by_key, *by_context, *entity_values.in_yaml(text, lines, holds)])


def in_context(text: str, outlined: Outline) -> Iterator[tuple[Span, str, bool]]:
    """Yield codes near locks and commands' passwords, each with its key and if that is sure."""
    for line, key, block in outlined:
        is_command = Kind.COMMAND in (keys.kind_of(key), keys.kind_of(block.key))
        if is_command and commands.may_take_arguments(line.value):
            yield from ((span, key, True) for span in commands.arguments(text, line.rest))
        elif "command" in line.value:
            for inner in _COMMAND_IN_BRACES.finditer(text, *line.rest):
                if commands.may_take_arguments(inner[1].strip("'\"")):
                    yield from (
                        (s, "command", True) for s in commands.arguments(text, inner.span(1))
                    )
        if (start := text.find("initial:", *line.whole)) >= 0 and _is_in_text_helper(key, block):
            yield from ((span, key, False) for span in codes.find(text, (start, line.whole[1])))
        if codes.NUMBER.search(text, *line.whole):
            yield from _codes(text, line, key, block)


def _codes(text: str, line: Line, key: str, block: Block) -> Iterator[tuple[Span, str, bool]]:
    is_remark = line.is_comment and not line.key
    # A code can be the key of a name.
    if codes.is_quantity(key) and not (is_remark or (line.key or "").isdigit()):
        return
    if block.near is Near.LOCK:
        is_sure = block.is_surely_about_lock and not is_remark
        yield from ((span, key, is_sure) for span in codes.find(text, line.whole))
    elif (
        is_remark
        or block.near is Near.WRITTEN
        or (block.near is Near.NOTHING and codes.is_named_code(key))
    ):
        yield from ((span, key, False) for span in codes.in_written(text, line.whole))


def _is_in_text_helper(key: str, block: Block) -> bool:
    """Tell whether a line sets up a text helper that may hold a code, in braces or below it."""
    name, helpers = (block.key, block.parent) if key == "initial" else (key, block)
    is_helper = helpers is not None and helpers.key == "input_text"
    return is_helper and keys.kind_of_entity(f"input_text.{name}") is Kind.DIGITS


def _credential_aliases(lines: list[Line]) -> set[str]:
    """Return the anchors, substitutions and inputs that credential keys refer to."""
    return {
        match[match.lastindex or 0]
        for line in lines
        if line.key
        and (match := _STANDS_FOR.fullmatch(line.value))
        and keys.kind_of(line.key) in (Kind.SECRET, Kind.CODE)
    }


def _yaml_spans(text: str, lines: list[Line], aliases: set[str], top: Kind) -> Iterator[Span]:
    live: list[_Block] = []
    commented: list[_Block] = []
    for line in lines:
        in_text = bool(live) and _takes_comments(live[-1]) and line.indent > live[-1].line.indent
        blocks = commented if line.is_comment and not in_text else live
        if blocks is live:
            commented.clear()
        while blocks and not _is_inside(line, blocks[-1].line):
            blocks.pop()
        outer = blocks[-1] if blocks else None
        if outer and outer.is_text:
            if _hides_text(text[slice(*line.whole)], outer.kind):
                yield line.whole
            continue
        kind = _kind(line, outer, aliases) if top is Kind.PLAIN else top
        if is_hidden := _hides(line, kind):
            yield line.rest
        if line.key:
            starts_text = kind in keys.CREDENTIAL_KINDS and line.value.startswith(("|", ">"))
            blocks.append(_Block(line, kind, is_hidden or starts_text))


def _takes_comments(block: _Block) -> bool:
    """In a block scalar or an open quote, a line that starts with `#` is part of the value."""
    return block.is_text and not block.line.is_quoted and block.line.value[0] in "|>'\""


def _is_inside(line: Line, outer: Line) -> bool:
    """Tell by indentation. A list's items need none."""
    return line.indent > outer.indent or (
        line.indent == outer.indent and line.is_item and not line.key and not outer.value
    )


def _kind(line: Line, outer: _Block | None, aliases: set[str]) -> Kind:
    if line.key in aliases or line.anchor in aliases:
        return Kind.SECRET
    if line.anchor and keys.kind_of(line.anchor) is Kind.SECRET:
        return Kind.SECRET
    if outer is None:
        return keys.kind_of(line.key or "")
    if line.key is None:
        return Kind.PLAIN if outer.line.value else outer.kind
    if keys.is_fixed_secret(outer.line.key, line.key):
        return Kind.SECRET
    if line.key == "default" and outer.kind in (Kind.CODE, Kind.PIN):
        return outer.kind
    return keys.kind_within(outer.kind, line.key)


def _hides(line: Line, kind: Kind) -> bool:
    if kind not in keys.CREDENTIAL_KINDS:
        return False
    value = line.value if line.is_quoted else line.value.removesuffix(",")
    if not line.is_quoted and (
        value.lower() in _NOT_SET
        or _BLOCK_START.fullmatch(value)
        or (value.startswith("*") and _STANDS_FOR.fullmatch(value))
        or (value.startswith("{") and (kind is not Kind.SECRET or _only_describes(value)))
    ):
        return False
    return keys.hides(kind, value)


def _only_describes(braces: str) -> bool:
    """A helper's `initial` is masked as its state is."""
    names = [name for name in _KEY_IN_BRACES.findall(braces) if name != "initial"]
    return "selector" in names or (bool(names) and all(map(keys.is_setting, names)))


def _hides_text(line: str, kind: Kind) -> bool:
    """Decide for one line of a long value, which may be a template's `{% if %}`."""
    is_statement = line.startswith("{%") and line.endswith("%}") and not _LITERAL.search(line)
    return not is_statement and keys.hides(kind, line)
