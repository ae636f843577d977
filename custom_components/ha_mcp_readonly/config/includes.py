"""Loads YAML files with everything that they include, and notices when any of it changes.

All of this blocks: run it in the executor.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from homeassistant.util.yaml.objects import NodeStrClass

from ..base.folders import Stamp, stamp_of
from ..base.included_files import SECRETS_FILE, walk_included
from ..base.tree import Place, Tag, as_mapping, place_of
from ..privacy.file_policy import MAX_BYTES, refusal_by_name
from ..privacy.origin import SECRET_FILE_NAMES
from .yaml_reader import INCLUDE_TAGS, Subtree, YamlError, parse_yaml

MAX_INCLUDE_DEPTH = 20


@dataclass(frozen=True, slots=True)
class Unreadable:
    """Something that could not be read, so that answers may lack what is in it."""

    place: Place
    reason: str

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


@dataclass(slots=True, eq=False, weakref_slot=True)
class Loaded:
    """A file's tree. What could not be read is None in it, and is listed in `problems`."""

    tree: Subtree = field(default_factory=lambda: Subtree(None))
    problems: dict[Unreadable, None] = field(default_factory=dict)
    paths: set[str] = field(default_factory=set)
    """The files and folders that it was made from."""


class ConfigFiles:
    """The YAML files of one configuration folder, each parsed once until it changes."""

    def __init__(self, config_dir: str) -> None:
        self.folder = Path(os.path.normpath(config_dir))
        self._loaded: dict[str, Loaded] = {}
        self._secrets: dict[str, Any] = {}
        self._stamps: dict[str, Stamp] = {}
        self._including: list[str] = []

    def drop_changed(self) -> bool:
        """Forget whatever was made from a file that has changed since, and say if any has."""
        changed = {path for path, stamp in self._stamps.items() if stamp_of(path) != stamp}
        if not changed:
            return False
        for path in changed:
            del self._stamps[path]
            self._secrets.pop(path, None)
        self._loaded = {
            path: loaded
            for path, loaded in self._loaded.items()
            if changed.isdisjoint(loaded.paths)
        }
        return True

    def has_changed(self, names: Iterable[str]) -> bool:
        """Say whether any of these files, or anything that they include, has changed."""
        loaded = [self._loaded.get(os.path.normpath(self.folder / name)) for name in names]
        paths = {path for one in loaded if one for path in one.paths}
        return None in loaded or any(stamp_of(path) != self._stamps[path] for path in paths)

    def name(self, path: Path | str) -> str:
        """Return a path as answers show it: relative to the configuration folder, if inside it."""
        path = Path(os.path.normpath(self.folder / path))
        return str(path.relative_to(self.folder) if path.is_relative_to(self.folder) else path)

    def names(self) -> list[str]:
        """Return the name of every file that is loaded."""
        return [path.removeprefix(f"{self.folder}/") for path in self._loaded]

    def load(self, path: Path | str) -> Loaded:
        """Return a file with its includes in place. `!secret` and `!input` stay as tags."""
        key = os.path.normpath(self.folder / path)
        if key not in self._loaded:
            loaded = Loaded()
            self._including.append(key)
            try:
                text = self._read(Path(key), loaded)
                loaded.tree = parse_yaml(
                    text, self.name(key), resolve=lambda tag: self._resolve(tag, Path(key), loaded)
                ).tree
            except YamlError as err:
                loaded.problems[Unreadable(err.place, err.reason)] = None
            finally:
                self._including.pop()
            self._loaded[key] = loaded
        return self._loaded[key]

    def load_public(self, path: Path | str) -> Loaded:
        """Load a file that is named by a setting or was found in a folder, unless it is private."""
        if self._is_private(self.folder / path):
            return Loaded(problems={Unreadable(Place(self.name(path)), "is a private file"): None})
        return self.load(path)

    def find(self, folder: Path | str, into: Loaded) -> list[Path]:
        """List the YAML files in and under a folder, as the `!include_dir` tags do."""
        top = os.path.normpath(self.folder / folder)
        self._watch(Path(top), into)
        found = walk_included(top)
        for path in (*found.folders, *(one.path for one in found.unlisted)):
            self._watch(Path(path), into)
        for one in found.unlisted:
            into.problems[Unreadable(Place(self.name(one.path)), one.reason)] = None
        return [Path(path) for path in found.files]

    def _watch(self, path: Path, into: Loaded) -> None:
        into.paths.add(key := str(path))
        if key not in self._stamps:
            self._stamps[key] = stamp_of(key)

    def _read(self, path: Path, into: Loaded) -> str:
        self._watch(path, into)
        place = Place(self.name(path))
        try:
            if not path.is_file():
                raise YamlError(place, "no such file")
            if path.stat().st_size > MAX_BYTES:
                raise YamlError(place, f"is larger than {MAX_BYTES // 2**20} MB")
            return path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise YamlError(place, "is not UTF-8 text") from None
        except OSError as err:
            raise YamlError(place, str(err.strerror)) from None

    def _resolve(self, tag: Tag, source: Path, into: Loaded) -> Subtree:
        if tag.name == "!secret":
            tag.hidden = self._secret(tag.argument, source, into)
        if tag.name not in INCLUDE_TAGS or "\0" in tag:
            return Subtree(tag)
        target = Path(os.path.normpath(source.parent / tag.argument))
        if tag.name == "!include":
            tree = self._include(target, tag, into)
            return Subtree({}) if tree.value is None else tree
        trees = {path: self._include(path, tag, into) for path in self.find(target, into)}
        return Subtree(
            self._combine(tag.name, {path: tree.value for path, tree in trees.items()}),
            1 + sum(tree.size for tree in trees.values()),
            1 + max((tree.depth for tree in trees.values()), default=0),
        )

    def _include(self, path: Path, tag: Tag, into: Loaded) -> Subtree:
        if self._is_private(path, was_named=tag.name == "!include"):
            return Subtree(tag)
        if str(path) in self._including:
            reason = f"includes {self.name(path)}, which includes this file"
        elif len(self._including) > MAX_INCLUDE_DEPTH:
            reason = f"includes are nested more than {MAX_INCLUDE_DEPTH} levels deep"
        else:
            loaded = self.load(path)
            into.problems |= loaded.problems
            into.paths |= loaded.paths
            return loaded.tree
        into.problems[Unreadable(place_of(tag) or Place(self.name(path)), reason)] = None
        into.paths.update(self._including)
        return Subtree(None)

    def _is_private(self, path: Path, *, was_named: bool = False) -> bool:
        """Say whether a file's values must stay out of every tree.

        What Home Assistant loads is configuration wherever it lies, even in a package called
        `backup` or `secret_room`, so of the file policy only the rules on names apply.
        """
        for candidate in (path, path.resolve()):
            if candidate.name in SECRET_FILE_NAMES or {".storage", ".cloud"} & {*candidate.parts}:
                return True
            is_judged = was_named or candidate.suffix != ".yaml"
            if is_judged and refusal_by_name(Path(candidate.name)):
                return True
        return False

    def _combine(self, tag: str, values: dict[Path, Any]) -> Any:
        match tag:
            case "!include_dir_list":
                return [value for value in values.values() if value is not None]
            case "!include_dir_merge_list":
                lists = (value for value in values.values() if isinstance(value, list))
                return [item for value in lists for item in value]
            case "!include_dir_named":
                return {
                    self._file_key(path): {} if value is None else value
                    for path, value in values.items()
                }
        return {key: item for value in values.values() for key, item in as_mapping(value).items()}

    def _file_key(self, path: Path) -> str:
        key = NodeStrClass(path.stem)
        key.__config_file__, key.__line__ = self.name(path), 1
        return key

    def _secret(self, name: str, source: Path, into: Loaded) -> Any:
        """Look a secret up as Home Assistant does: in the file's folder, then in those above."""
        for folder in source.parents:
            if not folder.is_relative_to(self.folder):
                break
            self._watch(path := folder / SECRETS_FILE, into)
            if str(path) not in self._secrets:
                try:
                    secrets = parse_yaml(self._read(path, into), SECRETS_FILE).tree.value
                except YamlError:
                    secrets = None  # The reference then counts as unchecked.
                self._secrets[str(path)] = as_mapping(secrets)
            if name in self._secrets[str(path)]:
                return self._secrets[str(path)][name]
        return None
