"""Credentials in files: every secrets file, `!env_var` values and inline passwords."""

import codecs
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock

from ...base.folders import BULKY_FOLDERS, Stamp, Walker, is_hidden, stamp_of
from ...base.included_files import Reached, reached_files
from .. import keys
from ..file_policy import MAX_BYTES
from ..generated import IsId
from ..keys import Kind
from ..memory import Secret, details_in, pieces_of
from ..origin import SECRET_FILE_NAMES
from . import parsing
from .parsing import Use
from .scan import Scan, scan

#: Bounds the search for other programs' files. What Home Assistant loads is read without limit.
MAX_ENTRIES = 10_000

_PLAIN_WORDS = re.compile(
    r"(?=.{4,64}\Z)[^\W\d_]++(?:[ '-][^\W_]++)*+|(?=\w{4,7}\Z)\d*+[^\W\d_]\w*+"
)

_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


@dataclass(frozen=True, slots=True)
class FileSecrets:
    """What the files hold, and those that could not be read, with the reason."""

    secrets: frozenset[Secret]
    secret_files: frozenset[str]
    lock_numbers: frozenset[str]
    ids: frozenset[str]
    words: frozenset[str]
    names: frozenset[str]
    unreadable: tuple[str, ...]


class SecretFiles:
    """Reads the files in the executor, and parses again only what changed."""

    def __init__(self, root: str, is_id: IsId) -> None:
        """Prepare to read a config folder."""
        self._root = root
        self._is_id = is_id
        self._walker = Walker(_is_searched, most_entries=MAX_ENTRIES)
        # A call that was cancelled leaves its thread running.
        self._lock = Lock()
        self._walked: Iterable[str] = ()
        self._listed: list[str] = []
        self._secrets_files: list[str] = []
        self._reached = Reached()
        self._texts: dict[str, str] = {}
        self._scans: dict[str, tuple[Stamp, Scan]] = {}
        self._found: FileSecrets | None = None

    def read(self, reloaded: bool) -> FileSecrets:
        """Return the same object as last time if nothing changed. Blocks."""
        with self._lock:
            files = self._walker.walk(self._root).files
            listed = self._listed
            if files != self._walked:
                listed = [path for path in files if _is_yaml(path) and not is_hidden(path)]
                self._secrets_files = list(filter(_is_secrets_file, listed))
            found = self._found
            if (
                found is None
                or reloaded
                or found.unreadable
                or listed != self._listed
                or any(stamp_of(path) != self._scans[path][0] for path in self._reached.files)
                or self._secrets_texts([]) != self._texts
            ):
                self._listed = listed
                found = self._found = self._read_all()
            self._walked = files
            return found

    def _read_all(self) -> FileSecrets:
        self._reached = reached = reached_files(self._root)
        unreadable = [(one.path, one.reason) for one in reached.unread]
        self._texts = self._secrets_texts(unreadable)
        loaded = set(reached.files)
        known, self._scans = self._scans, {}
        for path in dict.fromkeys([*reached.files, *self._listed]):
            stamp = stamp_of(path)
            if path in known and known[path][0] == stamp and path not in self._texts:
                self._scans[path] = known[path]
                continue
            try:
                self._scans[path] = stamp, Scan() if path in self._texts else scan(_read(path))
            except OSError as error:
                self._scans[path] = None, Scan()
                if path in loaded:
                    unreadable.append((path, str(error.strerror)))
        scans = [each for _, each in self._scans.values()]
        named = (f"{os.path.relpath(path, self._root)} ({why})" for path, why in unreadable)
        return FileSecrets(
            frozenset(self._secrets(scans)),
            self._names(),
            frozenset().union(*(each.lock_numbers for each in scans)),
            frozenset().union(*(each.ids for each in scans)),
            frozenset().union(*(each.words for each in scans)),
            frozenset().union(*(each.names for each in scans)),
            tuple(dict.fromkeys(named)),
        )

    def _secrets_texts(self, unreadable: list[tuple[str, str]]) -> dict[str, str]:
        """Read the secrets files, which are few, and are compared by content on every check."""
        texts: dict[str, str] = {}
        loaded = {str(Path(self._root, SECRET_FILE_NAMES[0])), *self._reached.secrets_files}
        waiting = [*loaded, *self._secrets_files]
        while waiting:
            if (path := waiting.pop()) in texts:
                continue
            try:
                texts[path] = text = _read(path)
            except OSError as error:
                # Another program's file that Home Assistant cannot read has put nothing into it.
                if path in loaded and os.path.lexists(path):
                    unreadable.append((path, str(error.strerror)))
                continue
            folder = os.path.realpath(Path(path).parent)
            waiting += (os.path.realpath(Path(folder, to)) for to in parsing.includes(text))
        return texts

    def _secrets(self, scans: list[Scan]) -> Iterator[Secret]:
        values: defaultdict[str, set[str]] = defaultdict(set)
        for text in self._texts.values():
            for name, value in parsing.named_values(text):
                values[name].add(value)
                yield Secret(value, parsing.is_credential(name, value))
                yield from details_in(value, keys.kind_of(name))
                yield from pieces_of(value, self._is_id)
                yield from _as_word(value, keys.kind_of(name))
        # A blueprint passes an input on under keys of its own.
        passed_on: defaultdict[str | None, set[str | None]] = defaultdict(set)
        for name, key in (pair for each in scans for pair in each.inputs):
            passed_on[name].add(key)
        for each in scans:
            for network in each.networks:
                yield from details_in(network, Kind.NETWORK)
            for name, value in each.inline:
                yield from _under_keys(value, passed_on[name])
            for name, value in each.given:
                if any(parsing.is_sure_credential(key or "", value) for key in passed_on[name]):
                    yield from _under_keys(value, {name, *passed_on[name]})
            for use in each.uses:
                used = {os.environ.get(use.name, "")} if use.is_variable else values[use.name]
                for value in used:
                    yield from pieces_of(value, self._is_id) if use.is_variable else ()
                    for key in (use.key, *passed_on[use.key]):
                        yield from _as_used(replace(use, key=key), value)

    def _names(self) -> frozenset[str]:
        paths = {*self._texts, *map(os.path.realpath, self._texts)}
        return frozenset({*paths, *(os.path.relpath(path, self._root) for path in paths)})


def _is_searched(folder: str) -> bool:
    return not is_hidden(folder) and folder.rpartition("/")[2] not in BULKY_FOLDERS


def _is_yaml(path: str) -> bool:
    return path.lower().endswith((".yaml", ".yml"))


def _is_secrets_file(path: str) -> bool:
    return path.rpartition("/")[2].lower() in SECRET_FILE_NAMES


def _read(path: str) -> str:
    if (file := Path(path)).stat().st_size > MAX_BYTES:
        raise OSError(0, f"larger than {MAX_BYTES // 1024**2} MB")
    if not file.is_file():  # opening a pipe would hang
        raise OSError(0, "not a file")
    data = file.read_bytes()
    # Windows saves "Unicode" as UTF-16, which Home Assistant refuses but may have read before.
    text = data.decode("utf-16" if data.startswith(_UTF_16) else "utf-8-sig", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _under_keys(credential: str, names: Iterable[str | None]) -> Iterator[Secret]:
    """Yield a sure credential alone and tied to each key. The name `password` marks it as one."""
    yield Secret(credential)
    for name in names:
        yield from _as_used(Use(name, "password", is_variable=False, in_run=True), credential)


def _as_word(value: str, kind: Kind) -> Iterator[Secret]:
    """A copy of plain words, as in a state or a log, no longer tells where it came from."""
    is_detail = kind in (Kind.NETWORK, Kind.STREET)
    if _PLAIN_WORDS.fullmatch(value) and not is_detail:
        yield Secret(value, credential=False, is_guess=True)


def _as_used(use: Use, value: str) -> Iterator[Secret]:
    """Tie a value to the key that it is used under, if nothing else would tell it from others."""
    kind = keys.kind_of(use.key or "")
    credential = parsing.is_credential(use.name, value) or keys.is_credential(kind, value)
    # A position is rounded instead, and a port is the same in many places and no secret.
    if kind is Kind.COORDINATE or (use.key or "").endswith("port"):
        yield Secret(value, credential)
        return
    is_number = value.replace(".", "", 1).isdigit()
    is_tied = len(value) >= 4 and (is_number or credential or use.is_variable)
    yield Secret(value, credential, use.key if is_tied else None)
    yield from details_in(value, kind)
    yield from _as_word(value, kind)
    if use.in_run and len(value) >= 2 and not keys.is_entity_id(value):
        yield Secret(value, credential, use.key, in_runs=True)
