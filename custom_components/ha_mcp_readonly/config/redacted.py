"""The forms of a definition that may go into an answer: redacted, and within the caller's sight."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import yaml

from ..base.tree import Tag, plain, revealed
from ..home.entity_view import entity_view
from ..privacy.scope import HIDDEN, Scope
from ..privacy.view import Home
from .definition import Definition, DefinitionKind

_UNWRAPPED = 1_000_000


def shown_config(home: Home, definition: Definition, *, expand: bool = False) -> Any:
    """Return a definition as plain data. `!secret name` stays, as a `Tag`."""
    if isinstance(definition.written, str):
        name = definition.place.file if definition.place else ""
        return home.scope.mask(home.redact.file_text(definition.written, name))
    tree = definition.expanded if expand and definition.expanded else definition.written
    if definition.kind is DefinitionKind.INTEGRATION and home.scope.has_labelled:
        tree = _without_hidden_entities(home.scope, tree)
    if definition.domain in ("input_text", "input_number"):
        # Under its entity id the redactor knows `initial` for that entity's state.
        return next(iter(shown_tree(home, {definition.entity_id: tree}).values()))
    # Only its key tells that such a block holds command lines.
    return shown_tree(home, tree, "shell_command" if definition.domain == "shell_command" else None)


def _without_hidden_entities(scope: Scope, node: Any) -> Any:
    """One block, such as `mqtt:`, can define many entities. The others keep their paths."""
    if isinstance(node, list):
        return [_without_hidden_entities(scope, item) for item in node]
    if not isinstance(node, Mapping):
        return node
    if "unique_id" in node and scope.identifies_hidden(
        "unique_id", str(revealed(node["unique_id"]))
    ):
        return HIDDEN
    return {key: _without_hidden_entities(scope, value) for key, value in node.items()}


def shown_tree(home: Home, tree: Any, key: str | None = None) -> Any:
    """Redact any part of a configuration. `key` is what it stands under."""
    return _restored(home, tree, home.redact.data(tree, key))


def _restored(home: Home, original: Any, redacted: Any) -> Any:
    """Put back what JSON types cannot hold and pasted YAML needs: tags, dates, keys' types."""
    if isinstance(original, Tag):
        return plain(original)
    if isinstance(redacted, str):
        if type(original) is date and redacted == original.isoformat():
            return original
        return home.scope.mask(str(redacted))
    if isinstance(redacted, dict):
        originals = list(original.items()) if isinstance(original, Mapping) else []
        if len(originals) != len(redacted):
            originals = [(None, None)] * len(redacted)
        restored = {}
        for (key, value), (name, shown) in zip(originals, redacted.items(), strict=True):
            new_key = key if isinstance(key, int | float) else home.scope.mask(str(name))
            # A scene or `customize` has an entity's state and attributes under its id.
            is_hidden = home.scope.hides(str(name))
            restored[new_key] = HIDDEN if is_hidden else _restored(home, value, shown)
        return restored
    if isinstance(redacted, list):
        is_parallel = isinstance(original, list) and len(original) == len(redacted)
        items = original if is_parallel else [None] * len(redacted)
        return [_restored(home, *pair) for pair in zip(items, redacted, strict=True)]
    return redacted


def _represent_text(dumper: Any, text: str) -> yaml.Node:
    style = "|" if "\n" in text else '"' if "'" in text else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)  # type: ignore[no-any-return]


def _represent_tag(dumper: Any, tag: Tag) -> yaml.Node:
    return dumper.represent_scalar(tag.name, tag.argument)  # type: ignore[no-any-return]


class _FastDumper(yaml.CSafeDumper):
    pass


class _EmojiDumper(yaml.SafeDumper):
    """libyaml writes an emoji as an escape, which a model would copy as such."""

    def choose_scalar_style(self) -> Any:
        style = super().choose_scalar_style()
        event: Any = self.event
        is_tag = event.tag.startswith("!") and event.value.isidentifier()
        return "" if is_tag else style


for _dumper in (_FastDumper, _EmojiDumper):
    _dumper.add_representer(str, _represent_text)
    _dumper.add_representer(Tag, _represent_tag)


def to_yaml(shown: Any, *, flow: bool = False) -> str:
    """Write redacted data as YAML that can be pasted back; with `flow`, on one line."""
    options: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "width": _UNWRAPPED}
    options["default_flow_style"] = flow
    text: str = yaml.dump(shown, Dumper=_FastDumper, **options)
    if "\\U" in text:
        text = yaml.dump(shown, Dumper=_EmojiDumper, **options)
    return text.removesuffix("...\n")


def shown_error(home: Home, definition: Definition) -> str | None:
    """Return why a definition is not loaded, without the value that Home Assistant quotes."""
    if definition.error is None:
        return None
    reasons = (line.partition(". Got ")[0] for line in definition.error.splitlines())
    return home.safe_text("; ".join(reasons))


def shown_name(home: Home, definition: Definition) -> str:
    """Return the name that the UI shows for a definition."""
    view = entity_view(home, definition.entity_id) if definition.entity_id else None
    is_secret = definition.name.startswith("!secret ")
    return home.safe_text(definition.name if view is None or is_secret else view.name)
