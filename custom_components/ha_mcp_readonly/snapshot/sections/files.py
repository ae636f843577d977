"""The config folder's files, as far as the file policy allows."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from ...base.answers.records import Bare, Code, Title
from ...base.errors import NotAllowedError, ToolError
from ...base.pacing import slices
from ...config.files import Contents, FolderEntry, TextFile, async_config_folder, left_out
from ...privacy.view import Home
from ..request import Request


@dataclass(frozen=True, slots=True)
class _Body:
    path: Title[str]
    text: Bare[Code | str]


def _files(found: Contents, request: Request) -> list[FolderEntry]:
    """Return the files folder by folder, less the snapshot itself."""
    files = (entry for entry in found.files if entry.name != request.filename)
    return sorted(files, key=lambda entry: entry.name.split("/")[:-1])


async def inventory(home: Home, request: Request) -> AsyncIterator[object]:
    """List the files, and say what is left out."""
    found = await asyncio.to_thread((await async_config_folder(home)).under, ".")
    found.files = await asyncio.to_thread(_files, found, request)
    async for batch in slices(found.files):
        yield batch
    if notes := [f"{name}/ is not opened." for name in found.not_entered] + left_out(found):
        yield notes


async def bodies(home: Home, request: Request) -> AsyncIterator[object]:
    """Yield the redacted text of each file that opens."""
    folder = await async_config_folder(home)
    for entry in await asyncio.to_thread(lambda: _files(folder.under("."), request)):
        if entry.closed:
            continue
        try:
            file = await asyncio.to_thread(folder.read, entry.name)
        except NotAllowedError:
            continue  # An earlier snapshot.
        except ToolError as err:
            yield _Body(entry.name, str(err))
            continue
        if isinstance(file, TextFile):
            language = PurePosixPath(entry.name).suffix.removeprefix(".")
            yield _Body(entry.name, Code("\n".join(file.lines), language))


SECTIONS = ()
