"""Lists the files under a folder. One bad entry spoils only itself, and is reported.

All of this blocks. Paths are strings, since a `Path` for each entry would double the cost.
"""

import os
import stat
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from errno import ELOOP, ENAMETOOLONG, ENOENT, ENOTDIR
from itertools import islice

BULKY_FOLDERS = frozenset(
    {
        *("custom_components", "deps", "www", "media", "tts", "image"),
        *("backup", "backups", "node_modules", "__pycache__", "venv"),
    }
)
"""Big, and written by programs."""
_LEADS_NOWHERE = (ENOENT, ENOTDIR, ELOOP, ENAMETOOLONG)
# A file system's clock ticks coarsely, so a folder changed just now may change again unseen.
_SETTLED_NS = 2_000_000_000

type Stamp = tuple[int, int, int, int] | None


def stamp_of(path: str) -> Stamp:
    """Return what differs whenever a file has changed, or None if it is not there."""
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path would take longer than the call
    except OSError, ValueError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


class Obstacle(Enum):
    """What kept a walk from an entry."""

    BROKEN_LINK = auto()
    """It leads nowhere, so it holds nothing."""
    CLOSED = auto()
    """This process, and so Home Assistant, has no permission."""
    ERROR = auto()
    LIMIT = auto()


@dataclass(frozen=True, slots=True)
class Unlisted:
    """An entry that a walk could not look at, or a folder that it did not list whole."""

    path: str
    obstacle: Obstacle
    reason: str

    @classmethod
    def of(cls, path: str, error: OSError) -> Unlisted:
        """Say what an error means for a path."""
        if error.errno in _LEADS_NOWHERE:
            return cls(path, Obstacle.BROKEN_LINK, "leads nowhere")
        obstacle = Obstacle.CLOSED if isinstance(error, PermissionError) else Obstacle.ERROR
        return cls(path, obstacle, str(error.strerror))


@dataclass(slots=True)
class Walk:
    """Every entry met is in one of these lists, the shallowest first, then by name."""

    files: list[str] = field(default_factory=list)
    """Whatever is no folder, so pipes and sockets too."""
    folders: list[str] = field(default_factory=list)
    """Those that were listed, the top one included."""
    not_entered: list[str] = field(default_factory=list)
    """Folders that the caller turned down, or that were listed under another name."""
    unlisted: list[Unlisted] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Listing:
    stamp: tuple[int, int] | None
    files: list[str]
    folders: list[str]
    unsure: list[str]
    """Links, whose targets can change while their folder does not."""
    is_cut: bool


def is_hidden(path: str) -> bool:
    """Whether the last part of a path starts with a dot."""
    return path.rpartition("/")[2].startswith(".")


class Walker:
    """Walks breadth first, so that a limit cuts off the deepest folders.

    One that is kept lists again only the folders that have changed. It serves one thread at a time.
    """

    def __init__(
        self,
        enter: Callable[[str], bool],
        *,
        most_entries: int | None = None,
        follow_links: bool = True,
    ) -> None:
        """`enter` is asked about the path of each folder under the top one."""
        self._enter = enter
        self._most_entries = most_entries
        self._follow_links = follow_links
        self._listings: dict[str, _Listing] = {}

    def walk(self, top: str | os.PathLike[str]) -> Walk:
        """List what is in and under a folder. One that does not exist is a `BROKEN_LINK`."""
        found, listings, entries = Walk(), dict[str, _Listing](), 0
        visited: set[tuple[int, int]] = set()
        waiting = deque([os.fspath(top)])
        while waiting:
            folder = waiting.popleft()
            if self._most_entries is not None and entries >= self._most_entries:
                found.unlisted.append(self._past_limit(folder))
                continue
            try:
                status = os.stat(folder)  # noqa: PTH116
                if (status.st_dev, status.st_ino) in visited:
                    found.not_entered.append(folder)
                    continue
                listing = listings[folder] = self._listing(folder, status)
            except OSError as error:
                found.unlisted.append(Unlisted.of(folder, error))
                continue
            visited.add((status.st_dev, status.st_ino))
            entries += len(listing.files) + len(listing.folders) + len(listing.unsure)
            found.folders.append(folder)
            if listing.is_cut:
                found.unlisted.append(self._past_limit(folder))
            for inner in self._sort_out(listing, found):
                (waiting if self._enter(inner) else found.not_entered).append(inner)
        self._listings = listings
        return found

    def _past_limit(self, folder: str) -> Unlisted:
        return Unlisted(folder, Obstacle.LIMIT, f"past the limit of {self._most_entries:,} entries")

    def _sort_out(self, listing: _Listing, found: Walk) -> list[str]:
        """Add a folder's files to the walk, and return its folders, the linked ones last."""
        files, folders = [*listing.files], [*listing.folders]
        for path in listing.unsure:
            try:
                is_folder = stat.S_ISDIR(os.stat(path).st_mode)  # noqa: PTH116
            except OSError as error:
                found.unlisted.append(Unlisted.of(path, error))
                continue
            linked_folders = folders if self._follow_links else found.not_entered
            (linked_folders if is_folder else files).append(path)
        found.files += sorted(files)
        return folders

    def _listing(self, folder: str, status: os.stat_result) -> _Listing:
        stamp = (status.st_ctime_ns, status.st_ino)
        if (known := self._listings.get(folder)) and known.stamp == stamp:
            return known
        files, folders, unsure = list[str](), list[str](), list[str]()
        with os.scandir(folder) as scan:
            for entry in islice(scan, self._most_entries):
                try:
                    kind = unsure if entry.is_symlink() else folders if entry.is_dir() else files
                except OSError:
                    kind = unsure  # It is looked at again, and then reported.
                kind.append(entry.path)
            is_cut = next(scan, None) is not None
        is_settled = time.time_ns() - status.st_ctime_ns > _SETTLED_NS
        return _Listing(
            stamp if is_settled else None, sorted(files), sorted(folders), sorted(unsure), is_cut
        )
