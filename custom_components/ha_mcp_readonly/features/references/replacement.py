"""Every edit that a succession needs: hunks for files, and steps for the UI or by hand."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import yaml

from ...automation.ids import is_registry_id
from ...base.answers.records import Bare
from ...base.coverage import Coverage, Gap, Why
from ...base.errors import ToolError
from ...base.pacing import paced
from ...config.definition import DefinitionKind
from ...config.files import ConfigFolder, async_config_folder
from ...config.patches import FilePatch, Hunk, closed_lines
from ...privacy.view import Home, async_open_home
from .index import ReferenceIndex, Use
from .model import Kind, Role
from .rewriting import Rewriter
from .succession import Succession

# An alias follows its anchor, and so needs no edit of its own.
_ANCHOR = re.compile(r"&([\w-]+)")
_ALIAS = re.compile(r"\*([\w-]+)")


@dataclass(frozen=True, slots=True)
class Edit:
    """A change that somebody has to make."""

    item: Bare[str | None]
    place: Bare[str]
    change: Bare[str]


@dataclass(slots=True)
class Edits:
    """All that a succession needs."""

    hunks: list[Hunk] = field(default_factory=list)
    in_ui: list[Edit] = field(default_factory=list)
    by_hand: list[Edit] = field(default_factory=list)
    left_alone: list[str] = field(default_factory=list)
    """The places of comments and other text that hold an old id."""
    coverage: Coverage = field(default_factory=Coverage)


@dataclass(frozen=True, slots=True)
class _File:
    patch: FilePatch
    mentions: list[int]
    """The lines that still show an old id once they are rewritten."""


async def async_edits(index: ReferenceIndex, succession: Succession) -> Edits:
    """Work out the edits. Only what the caller may see is covered."""
    edits = Edits(coverage=index.configuration.coverage)
    in_files: dict[str, list[Use]] = {}
    uses = [use for thing in succession.things for use in index.uses(thing)]
    async for use in paced(use for use in uses if _is_affected(use, succession)):
        edits.by_hand += _further_edits(index, use, succession)
        if (change := _change(use, succession)) is None:
            continue
        if use.reference.secret:
            where = f"secrets.yaml ({use.reference.secret})"
            edits.by_hand.append(Edit(use.definition.item, where, change))
        elif place := use.reference.place or use.definition.place:
            in_files.setdefault(place.file, []).append(use)
        else:
            edits.in_ui.append(
                Edit(use.definition.item, use.where, change + _hint(use, succession))
            )
    await _async_patch_files(index.home, succession, in_files, edits)
    edits.in_ui, edits.by_hand = (list(dict.fromkeys(e)) for e in (edits.in_ui, edits.by_hand))
    return edits


def _is_affected(use: Use, succession: Succession) -> bool:
    reference = use.reference
    outlasts_rename = reference.kind is Kind.ACTION or is_registry_id(reference.target)
    return not (succession.is_rename and outlasts_rename)


def _change(use: Use, succession: Succession) -> str | None:
    new = succession.new_ids.get(old := use.reference.target)
    if new and is_registry_id(old):
        return f"choose the new {use.reference.kind}"
    return new and (f"{old} to {new}" if len(succession.things) > 1 else f"change to {new}")


def _hint(use: Use, succession: Succession) -> str:
    """Persons, and helpers with one source, listen for a new entity id."""
    definition = use.definition
    is_listening = definition.kind is DefinitionKind.PERSON or (
        definition.kind is DefinitionKind.HELPER and use.reference.role is not Role.MEMBER
    )
    return ", unless it has followed by itself" * (succession.is_rename and is_listening)


def _further_edits(index: ReferenceIndex, use: Use, succession: Succession) -> Iterator[Edit]:
    """Yield what no exchange of ids puts right."""
    reference, item = use.reference, use.definition.item
    if (new := succession.new_ids.get(reference.target)) is None:
        old = index.registries.entity_id(reference.target)
        if succession.old.kind is Kind.ENTITY:
            yield Edit(item, use.where, f"a device step: choose {succession.new} and its device")
        else:
            yield Edit(item, use.where, f"{old} has no sure successor on the new device")
    elif reference.kind is Kind.DEVICE:
        for other in index.references(use.definition):
            is_beside = other.path[:-1] == reference.path[:-1] and other.kind is Kind.ENTITY
            if is_beside and not index.registries.entity_id(other.target):
                yield Edit(item, Use(use.definition, other).where, "choose the new device's entity")
    elif _domain(reference.reach or "") == _domain(reference.target) != _domain(new):
        yield Edit(item, use.where, f"{reference.reach} does not take {new}")


def _domain(name: str) -> str | None:
    return name.partition(".")[0] if "." in name else None


async def _async_patch_files(
    home: Home, succession: Succession, uses: dict[str, list[Use]], edits: Edits
) -> None:
    # A diff quotes files, which may hold a secret that Home Assistant has not loaded yet.
    fresh = await async_open_home(
        home.runtime, home.caller, check_files=True, strict=True, sent=home.sent
    )
    folder = await async_config_folder(fresh)
    is_script = any(old.startswith("script.") for old in succession.new_ids)
    rewriter = Rewriter(succession.new_ids, actions=is_script and not succession.is_rename)
    files: dict[str, _File] = {}
    for name in sorted(uses):
        try:
            file = await asyncio.to_thread(_read, fresh, folder, name, rewriter)
        except ToolError, OSError, UnicodeError, yaml.YAMLError:
            edits.coverage |= Coverage((Gap(Why.FAILED, name),))
            edits.by_hand += (_by_hand(use, succession) for use in uses[name])
            continue
        patch = await _async_passing_the_gate(home, file.patch, succession.new.id)
        if files.setdefault(patch.file, file) is file:
            edits.hunks += patch.hunks()
            _add_the_rest(edits, succession, replace(file, patch=patch), uses[name])


def _read(home: Home, folder: ConfigFolder, name: str, rewriter: Rewriter) -> _File:
    name = folder.locate(name)
    text = folder.text(name)
    stored = (home.config_dir / name).read_bytes().decode().split("\n")
    rewritten = rewriter.template(text) if name.endswith(".jinja") else rewriter.yaml(text)
    before, after = text.split("\n"), rewritten.split("\n")
    closed = closed_lines(stored, folder.shown_lines(text, name))
    changes = {at: line for at, line in enumerate(after) if line != before[at]}
    mentions = [at for at, line in enumerate(after) if at not in closed and rewriter.mentions(line)]
    return _File(FilePatch(name, stored, changes, closed), mentions)


async def _async_passing_the_gate(home: Home, patch: FilePatch, quoted: str) -> FilePatch:
    """Close the lines that the gate would mask in a hunk, though not in their file."""
    while True:
        hunks = await asyncio.to_thread(list, patch.hunks())
        gated = await home.async_gated([hunk.text for hunk in hunks], quoted)
        spoilt = [hunk for hunk, text in zip(hunks, gated, strict=True) if text != hunk.text]
        if not spoilt:
            return patch
        patch = replace(patch, closed={*patch.closed, *(at for h in spoilt for at in h.lines)})


def _add_the_rest(edits: Edits, succession: Succession, file: _File, uses: list[Use]) -> None:
    patch = file.patch
    by_line = {
        use.reference.place.line - 1: use
        for use in uses
        if use.reference.place and use.reference.place.line
    }
    anchors = {name for line in patch.changes.values() for name in _ANCHOR.findall(line)}
    # An id that is spelt in another way, as in `states.light['hall']`.
    unmatched = {
        at
        for at, use in by_line.items()
        if at not in patch.changes
        and at < len(patch.stored)
        and use.reference.target.rpartition(".")[2]
        in _ALIAS.sub(lambda alias: "" if alias[1] in anchors else alias[0], patch.stored[at])
    }
    for at in sorted(patch.blocked | unmatched):
        use = by_line.get(at)
        change = (use and _change(use, succession)) or f"change to {succession.new}"
        why = " (at or before a masked line)" * (at in patch.blocked)
        edits.by_hand.append(
            Edit(use.definition.item if use else None, f"{patch.file}:{at + 1}", change + why)
        )
    edits.left_alone += (f"{patch.file}:{at + 1}" for at in file.mentions if at not in unmatched)


def _by_hand(use: Use, succession: Succession) -> Edit:
    return Edit(use.definition.item, use.where, str(_change(use, succession)))
