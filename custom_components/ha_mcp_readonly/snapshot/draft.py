"""Reads one section's sources and holds its Markdown until the budget has been settled."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from tempfile import SpooledTemporaryFile

from ..base.answers.fit import clip
from ..base.answers.records import Bare, Code, Page, is_record
from ..base.answers.text import markdown_lines
from ..base.coverage import WHOLE, Coverage, Why
from ..base.errors import ToolError
from ..base.pacing import async_sized, paced, slices
from ..privacy.bug_reports import report_bug
from ..privacy.view import Home
from .provenance import SourceRow, Status
from .request import MIB, Request
from .section import Part, Section
from .shedding import Shed
from .writer import DiskError

PART_SECONDS = 120
_KEPT_IN_MEMORY = 4 * MIB
_CHUNK = MIB // 4
_LONGEST_REASON = 200
# Home Assistant does not have these either, so a file that lacks them has all there is.
_NOT_KEPT = (Why.PURGED, Why.EXCLUDED, Why.NEVER_RECORDED, Why.TOO_LARGE)


@dataclass(frozen=True, slots=True)
class _Body:
    content: Bare[object]


def lines_of(content: object, heading_level: int = 3) -> Iterator[str]:
    """Render a record, a list of rows or a sentence."""
    is_block = is_record(content) and not isinstance(content, Page | Code)
    return markdown_lines(content if is_block else _Body(content), heading_level)


def heading(section_key: str, title: str) -> str:
    """Return the line that opens a section, with the key that selects it."""
    return f"\n## {title} ({section_key})\n"


class Draft:
    """One section's Markdown. Beyond a few megabytes it waits in a file that has no name."""

    def __init__(self, section: Section, request: Request, home: Home) -> None:
        self.section = section
        self.size = 0
        self.sources: list[SourceRow] = []
        self.sheds: dict[int, Shed] = {}
        """Lines that wait for the budget, by the number of bytes that come before them."""
        self._shed: Shed | None = None
        self._request = request
        self._home = home
        self._pending = bytearray()
        # The system's temporary folder is often memory, so the config folder is used.
        self._spool = SpooledTemporaryFile(_KEPT_IN_MEMORY, dir=str(home.config_dir))  # noqa: SIM115

    async def async_collect(self) -> None:
        """Read each part. One that fails is recorded as failed and spoils no other."""
        await self._async_add([heading(self.section.key, self.section.title)])
        for part in self.section.parts:
            self.sources.append(await self._async_part(part))

    def chunks(self) -> Iterator[bytes]:
        """Yield the section's bytes. Blocks."""
        self._spool.seek(0)
        yield from iter(partial(self._spool.read, _CHUNK), b"")
        yield bytes(self._pending)

    @property
    def is_shortened(self) -> bool:
        """Whether lines were shed."""
        return any(shed.is_shortened for shed in self.sheds.values())

    def settle(self) -> None:
        """Put the waiting lines in their places, as they now are. Blocks."""
        if not self.sheds:
            return
        text = bytearray(b"".join(self.chunks()))
        for offset, shed in sorted(self.sheds.items(), reverse=True):
            text[offset:offset] = lines = shed.text()
            self.size += len(lines)
        self._spool.seek(0)
        self._spool.truncate()
        self._pending = text

    def close(self) -> None:
        """Give the memory or disk space back."""
        # On a full disk closing fails as the write did, and that has been reported.
        with suppress(OSError):
            self._spool.close()

    async def _async_part(self, part: Part) -> SourceRow:
        row = SourceRow(source=part.source, method=part.method, status=Status.READ)
        self._shed = Shed(part.schedule) if part.schedule else None
        if part.heading:
            await self._async_add([f"### {part.heading}"])
        if reason := part.forbidden_by(self._request, self._home.caller):
            row = replace(row, status=Status.SKIPPED, reason=reason)
        elif part.needs and not self._home.has(part.needs):
            row = replace(row, status=Status.ABSENT, reason=f"needs {part.needs}")
        else:
            row = await self._async_read(part, row)
        if self._shed:
            self.sheds[self.size] = self._shed
        if row.status not in (Status.READ, Status.IN_PART):
            await self._async_add(lines_of(f"{part.source}: {row.status} ({row.reason})."))
        elif not row.records:
            await self._async_add(lines_of("None in what was read." if row.reason else "None."))
        return row

    async def _async_read(self, part: Part, row: SourceRow) -> SourceRow:
        home = replace(self._home, redact=self._home.redact.fresh())
        before, records, coverage = self.size, 0, WHOLE
        try:
            async with asyncio.timeout(PART_SECONDS):
                async for content in part.read(home, self._request):
                    if isinstance(content, Coverage):
                        coverage |= content
                        await self._async_add_coverage(home, content)
                    else:
                        records += _count(content)
                        await self._async_add_content(home, part, content)
        except DiskError:
            raise
        except Exception as err:  # noqa: BLE001 - one source's bug must not cost the whole file
            row = replace(row, status=Status.FAILED, reason=_reason(home, part, err))
        else:
            if not coverage.is_whole:
                has_all = all(gap.why in _NOT_KEPT for gap in coverage.gaps)
                status = Status.READ if has_all else Status.IN_PART
                row = replace(row, status=status, reason=f"not read: {coverage.missing()}")
        if row.reason:
            row = replace(row, reason=clip(await home.async_gated(row.reason), _LONGEST_REASON))
        return replace(
            row,
            records=records,
            bytes=self.size - before,
            redactions=home.redact.count,
            window=part.window(self._request) if part.window else None,
        )

    async def _async_add_coverage(self, home: Home, coverage: Coverage) -> None:
        if not coverage.is_whole:
            await self._async_add(lines_of(await home.async_gated(coverage.verdict(""))))

    async def _async_add_content(self, home: Home, part: Part, content: object) -> None:
        content = await home.async_gated(content)
        if self._shed is not None and isinstance(content, list):
            async for line in paced(content):
                self._shed.add(line)
            return
        if part.layout:
            content = await async_sized(partial(part.layout, content), content, 2_000)
        await self._async_add(lines_of(content, 4 if part.heading else 3))

    async def _async_add(self, lines: Iterable[str]) -> None:
        async for batch in slices(lines, 100):
            data = "\n".join(batch).encode(errors="replace") + b"\n"
            self.size += len(data)
            # A section that cannot fit is only measured.
            if self.size <= self._request.max_bytes:
                self._pending += data
            if len(self._pending) > _CHUNK:
                pending, self._pending = self._pending, bytearray()
                try:
                    await asyncio.to_thread(self._spool.write, pending)
                except OSError as err:
                    raise DiskError.of(err) from err


def _count(content: object) -> int:
    match content:
        case list() | tuple():
            return len(content)
        case Page():
            return len(content.items)
        case Code():
            return content.lines.total
    return int(content is not None)


def _reason(home: Home, part: Part, err: Exception) -> str:
    if isinstance(err, TimeoutError):
        return f"no answer within {PART_SECONDS} s"
    if isinstance(err, ToolError):
        return str(err)
    return report_bug(f"Reading {part.source} for the snapshot", err, home)
