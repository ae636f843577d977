"""A definition, or the part of it at a path, as YAML or, if that is too long, as an outline."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ...answers.errors import NotFoundError
from ...answers.fit import clip
from ...answers.records import Bare
from ...answers.wording import counted, some
from ..home import Home
from .definition import Definition
from .shown import shown_config, to_yaml
from .tree import KeyPath, as_mapping, children, format_path, leaves

# Up to this many values take less time to write out than a trip to the executor is worth.
_SMALL = 150
_SUMMARY_KEYS = ("type", "alias", "title", "heading", "name", "path", "entity", "action", "trigger")


@dataclass(frozen=True, slots=True)
class Branch:
    """One line of an outline."""

    path: Bare[str]
    about: Bare[str]


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Either `text` or `outline` is set. Both are redacted."""

    path: KeyPath
    text: str | None = None
    outline: list[Branch] | None = None


async def async_excerpt(
    home: Home, definition: Definition, path: str, *, expand: bool, room: int
) -> Excerpt:
    """Return what stands at a path, as YAML if that takes at most `room` characters."""

    def make() -> Excerpt:
        # All of it is redacted first: a value can be secret because of what stands above it.
        found, node = _descend(shown_config(home, definition, expand=expand), path)
        if isinstance(definition.written, str) and isinstance(node, str):
            return Excerpt(found, node)
        if _has_at_most(node, room // 8):
            text = to_yaml(node)
            if len(text) <= room or not isinstance(node, dict | list):
                return Excerpt(found, text)
        return Excerpt(found, outline=list(_outline(node, found)))

    tree = definition.expanded if expand and definition.expanded else definition.written
    if not isinstance(tree, str) and _has_at_most(tree, _SMALL):
        return make()
    return await home.hass.async_add_executor_job(make)


def _has_at_most(tree: Any, values: int) -> bool:
    return next(islice(leaves(tree), values, None), None) is None


def _descend(node: Any, path: str) -> tuple[KeyPath, Any]:
    """Follow `views/0/cards/2` or `views[0].cards[2]`."""
    separators = r"[/\[\]]" if "/" in path or path in as_mapping(node) else r"[.\[\]]"
    found: KeyPath = ()
    for step in filter(None, re.split(separators, path)):
        if step == "0" and isinstance(node, Mapping) and "0" not in map(str, node):
            continue  # Traces call a lone step the first of a list.
        if (key := _child(node, step.strip())) is None:
            held = (
                counted(len(node), "item")
                if isinstance(node, list)
                else some([str(name) for name in as_mapping(node)], 20)
            )
            raise NotFoundError(
                f"There is no {step!r} at {format_path(found) or 'the top'}, "
                f"which has {held or 'a single value'}."
            )
        found, node = (*found, key), node[key]
    return found, node


def _child(node: Any, step: str) -> Any:
    """Find a key or index. Traces write `action` for `actions`, and URLs name a view's `path`."""
    for spelling in (step, f"{step}s", step.removesuffix("s")):
        for key, _ in children(node):
            if str(key) == spelling:
                return key
    if isinstance(node, list):
        for index, item in enumerate(map(as_mapping, node)):
            if step.lower() in (str(item[key]).lower() for key in ("path", "title") if key in item):
                return index
    return None


def _outline(node: Any, path: KeyPath) -> Iterator[Branch]:
    for key, value in children(node):
        if isinstance(node, Mapping) and isinstance(value, list) and any(map(as_mapping, value)):
            yield from _outline(value, (*path, key))
        else:
            yield Branch(format_path((*path, key)), _summary(value))


def _summary(node: Any) -> str:
    if not isinstance(node, Mapping | list):
        return clip(str(node), 80)
    named = as_mapping(node)
    facts = [f"{key}={named[key]}" for key in _SUMMARY_KEYS if isinstance(named.get(key), str)]
    return ", ".join(
        [*(clip(fact, 60) for fact in facts), counted(sum(1 for _ in leaves(node)), "value")]
    )
