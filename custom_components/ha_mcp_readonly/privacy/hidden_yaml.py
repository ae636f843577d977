"""Takes what defines a hidden thing out of a YAML file, whether or not HA loads the file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath
from typing import Any

import yaml

from .scope import HIDDEN, Scope

# YAML counts these as line breaks, and an editor does not.
_ODD_BREAKS = re.compile("[\r\x85\u2028\u2029]")
_ENTRY = re.compile(r"""[\s#-]*["']?([\w.]+)["']?:(?:\s+["']?(.*?)["']?)?""")


@dataclass(slots=True)
class _Block:
    """A mapping or list that is being read."""

    start: int
    is_mapping: bool
    is_hidden: bool
    key: str | None = None
    """The key whose value comes next."""
    key_line: int = 0


def without_hidden_things(scope: Scope, text: str, name: str) -> str:
    """Return the text with each hidden thing's lines blanked, so that line numbers hold. Blocks."""
    path = PurePath(name)
    if not scope.has_labelled or {".yaml", ".yml"}.isdisjoint(map(str.lower, path.suffixes)):
        return text
    lines = text.split("\n")
    whole = [range(len(lines))]
    try:
        # Under `!include_dir_named`, a file's name is its key.
        spans = whole if scope.is_hidden_key(path.stem) else list(_hidden_blocks(scope, text))
    except yaml.YAMLError:
        spans = whole if _defines_hidden(scope, lines) else []
    spans += [run for run in _comments(lines) if _defines_hidden(scope, [lines[n] for n in run])]
    blanked = {n for span in spans for n in _with_its_comments(lines, span)}
    return "\n".join(
        line if n not in blanked else "" if n - 1 in blanked else f"# {HIDDEN}"
        for n, line in enumerate(lines)
    )


def drop_hidden_things(scope: Scope, tree: Any, name: str) -> Any:
    """Do the same to a file's parsed tree, in place. A file that is one such thing is empty."""
    if not scope.has_labelled:
        return tree
    if scope.is_hidden_key(PurePath(name).stem) or _is_hidden_node(scope, tree):
        return {}
    waiting = [tree]
    while waiting:
        if isinstance(node := waiting.pop(), list):
            node[:] = [item for item in node if not _is_hidden_node(scope, item)]
            waiting += node
        elif isinstance(node, dict):
            for key, item in list(node.items()):
                if scope.is_hidden_key(str(key)) or _is_hidden_node(scope, item):
                    del node[key]
            waiting += node.values()
    return tree


def _is_hidden_node(scope: Scope, node: object) -> bool:
    return isinstance(node, dict) and any(
        isinstance(value, str | int) and scope.identifies_hidden(str(key), str(value))
        for key, value in node.items()
    )


def _hidden_blocks(scope: Scope, text: str) -> Iterator[range]:
    """Yield line spans. The parser's events leave tags unresolved and aliases unexpanded."""
    blocks = [_Block(0, is_mapping=False, is_hidden=False)]
    last_line = 0
    events: Iterator[Any] = yaml.parse(_ODD_BREAKS.sub(" ", text), yaml.CSafeLoader)
    for event in events:
        block, line, end = blocks[-1], event.start_mark.line, event.end_mark
        if isinstance(event, yaml.CollectionStartEvent):
            is_keyed = block.key is not None
            blocks.append(
                _Block(
                    block.key_line if is_keyed else line,
                    is_mapping=isinstance(event, yaml.MappingStartEvent),
                    is_hidden=block.key is not None and scope.is_hidden_key(block.key),
                )
            )
            block.key = None
        elif isinstance(event, yaml.CollectionEndEvent):
            if blocks.pop().is_hidden:
                yield range(block.start, last_line + 1)
        elif isinstance(event, yaml.ScalarEvent | yaml.AliasEvent):
            # A block scalar ends at the start of the line after it.
            last_line = max(line, end.line - (end.column == 0))
            value = event.value if isinstance(event, yaml.ScalarEvent) else ""
            if block.key is not None:
                block.is_hidden |= scope.identifies_hidden(block.key, value)
                if scope.is_hidden_key(block.key):
                    yield range(block.key_line, last_line + 1)
                block.key = None
            elif block.is_mapping:
                block.key, block.key_line = value, line


def _defines_hidden(scope: Scope, lines: list[str]) -> bool:
    """Judge lines whose structure is unknown: a broken file, or something commented out."""
    entries = filter(None, (_ENTRY.fullmatch(line.rstrip()) for line in lines))
    return any(
        scope.is_hidden_key(entry[1]) or scope.identifies_hidden(entry[1], entry[2] or "")
        for entry in entries
    )


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _comments(lines: list[str]) -> Iterator[range]:
    """Yield each run of lines that are comments or empty."""
    runs = groupby(range(len(lines)), lambda n: _is_comment(lines[n]) or not lines[n].strip())
    for is_comment, run in runs:
        if is_comment:
            numbers = list(run)
            yield range(numbers[0], numbers[-1] + 1)


def _with_its_comments(lines: list[str], span: range) -> range:
    start, stop = span.start, span.stop
    while start > 0 and _is_comment(lines[start - 1]):
        start -= 1
    while stop < len(lines) and _is_comment(lines[stop]):
        stop += 1
    return range(start, stop)
