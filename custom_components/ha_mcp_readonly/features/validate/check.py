"""Reads a draft, a file or the whole configuration, and has it reviewed."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from ...automation.inert_copy import is_unresolved
from ...automation.lints import holds_mask
from ...base.answers.records import Echo
from ...base.errors import BadArgumentError
from ...base.problem import Problem, Severity
from ...base.tree import KeyPath, Place, Tag, as_mapping, children, leaves, place_at, place_of
from ...config.configuration import async_configuration
from ...config.drafts import DRAFT, parse_draft
from ...config.yaml_reader import DuplicateKey, YamlError
from ...privacy.view import Home
from ...sandbox.render import async_compile
from ..references.extract import Shape
from .blueprints import blueprint_domains
from .config_on_disk import OnDisk, async_read
from .pieces import Piece, pieces_of_config, pieces_of_draft
from .report import FAULTS_SHOWN, FaultRow, Grade, Report, fault_row, place_text, report_of
from .review import Origin, async_review
from .schemas import async_merge_packages

# Home Assistant validates a mapping in one go, on the event loop.
_MOST_KEYS = 1_000
_FOREIGN_FOLDERS = ("esphome", "zigbee2mqtt", "appdaemon", "frigate", "go2rtc", "node-red")
_FOREIGN_KEYS = frozenset(
    {"esphome", "esp32", "esp8266", "substitutions", "appdaemon", "cameras", "serial", "streams"}
)
_KINDS = (
    "an automation, script, scene, trigger, condition, action, template entity, helper, "
    "dashboard card or section of configuration.yaml"
)


async def async_check_draft(home: Home, text: str) -> Report:
    """Check YAML or JSON that the caller wrote."""
    try:
        draft = await asyncio.to_thread(parse_draft, text)
    except YamlError as error:
        return report_of([_row(error.place, Echo(f"not valid YAML: {error.reason}"))])
    if await asyncio.to_thread(_most_keys, draft.data) > _MOST_KEYS:
        raise BadArgumentError(f"A mapping may have {_MOST_KEYS} keys. Send the draft in parts.")
    if not (pieces := await _async_guess(home, draft.data)):
        raise BadArgumentError(
            f"This is valid YAML, but not recognisably {_KINDS}. Send one of those, with the keys "
            "that mark it (such as `triggers` and `actions`), or the `path` of a saved file."
        )
    rows = _twice(DRAFT, draft.duplicates) + await asyncio.to_thread(_masks, text, draft.data)
    rows = [replace(row, problem=Echo(row.problem)) for row in rows]
    return await async_review(home, pieces, Origin.DRAFT, rows)


async def async_check_files(home: Home, path: str | None) -> Report:
    """Check a file as it is on disk, or with no path the whole configuration."""
    file = await async_read(home, path)
    if file.is_macro:
        return await _async_check_macros(home, file)
    if path and file.whole is None and _is_of_another_program(file):
        problem = "this is another program's file, such as ESPHome's: Home Assistant never reads it"
        return report_of([_row(Place(file.name), problem, Grade.UNCHECKED)])
    rows = [_row(problem.place, problem.reason) for problem in file.problems]
    if rows:
        note = "Nothing else is checked until every file can be read."
        return replace(report_of(rows), notes=[note])
    rows += _twice(file.name, file.duplicates)
    rows += await asyncio.to_thread(lambda: list(_undefined_secrets(file.tree)))
    if file.whole is None and file.dashboard:
        return await async_review(home, [Piece(Shape.DASHBOARD, file.dashboard)], Origin.FILE, rows)
    if file.whole is None and path:
        pieces = await _async_guess(home, file.tree)
        note = "configuration.yaml does not include this file, so its kind is a guess."
        if not pieces:
            problem = f"it is valid YAML, but not included by configuration.yaml, nor {_KINDS}"
            return report_of([*rows, _row(Place(file.name), problem, Grade.UNCHECKED)])
        notes = [] if all(piece.is_blueprint for piece in pieces) else [note]
        return replace(await async_review(home, pieces, Origin.FILE, rows), notes=notes)
    if not isinstance(file.whole or {}, Mapping):
        return report_of([_row(Place(file.name), "configuration.yaml must be a mapping")])
    pieces, merging = await _async_pieces_of_whole(home, dict(file.whole or {}))
    if path is None:
        note = "find_broken_references finds missing entities, which this check lets pass."
        report = await async_review(home, pieces, Origin.CONFIGURATION, rows + merging)
        return replace(report, notes=[note])
    rows += [row for row in merging if str(row.place).rpartition(":")[0] in file.files]
    own = await asyncio.to_thread(lambda: [one for one in pieces if _is_in(one.node, file.files)])
    return await async_review(home, own, Origin.FILE, rows)


def _is_of_another_program(file: OnDisk) -> bool:
    """Their sections, such as `sensor:` and `mqtt:`, have the names of Home Assistant's."""
    folders = set(file.name.split("/")[:-1])
    is_marked = not _FOREIGN_KEYS.isdisjoint(map(str, as_mapping(file.tree)))
    return not file.dashboard and (is_marked or not folders.isdisjoint(_FOREIGN_FOLDERS))


async def _async_guess(home: Home, data: Any) -> list[Piece]:
    domains = blueprint_domains(await async_configuration(home))
    return await asyncio.to_thread(lambda: _placed(pieces_of_draft(data, domains), data))


async def _async_pieces_of_whole(
    home: Home, config: dict[str, Any]
) -> tuple[list[Piece], list[FaultRow]]:
    """Merge the packages as Home Assistant does, and cut up the result."""
    rows = []
    core = as_mapping(config.get("homeassistant"))
    if packages := as_mapping(core.get("packages")):
        config["homeassistant"] = {key: node for key, node in core.items() if key != "packages"}
        holder = Piece(Shape.INTEGRATION, packages, ("homeassistant", "packages"))
        known = {name: one for name, one in packages.items() if not is_unresolved(one)}
        rows = [fault_row(holder, one) for one in await async_merge_packages(home, config, known)]
    return await asyncio.to_thread(lambda: _placed(pieces_of_config(config), config)), rows


async def _async_check_macros(home: Home, file: OnDisk) -> Report:
    rows = [
        _row(
            Place(file.name, outcome.line),
            str(outcome.error),
            Grade.REFUSED if outcome.line else Grade.BROKEN,
        )
        for outcome in (await async_compile(home, [file.tree])).values()
    ]
    return replace(report_of(rows), checked="the syntax of its macros")


def _placed(pieces: Iterable[Piece], tree: Any) -> list[Piece]:
    """Give a place to the pieces that have none of their own, such as an empty section."""
    return [replace(one, place=place_of(one.node) or place_at(tree, one.path)) for one in pieces]


def _masks(text: str, tree: Any) -> list[FaultRow]:
    """Find what a draft has copied from an answer in place of the real value."""
    problem = (
        "this holds a mask in place of the real value, and saving it would lose that value: "
        "have the user keep what they have there, or use !secret"
    )
    if paths := list(islice(_masked_paths(tree), FAULTS_SHOWN)):
        piece = Piece(Shape.INTEGRATION, tree)
        return [fault_row(piece, Problem(Severity.ERROR, problem, path), Echo) for path in paths]
    # In a comment, or beside the code block, it may stand for lines that were left out.
    lines = (number for number, line in enumerate(text.splitlines(), 1) if holds_mask(line))
    return [
        _row(Place(DRAFT, number), "what the mask here stands for is not known", Grade.UNCHECKED)
        for number in islice(lines, FAULTS_SHOWN)
    ]


def _masked_paths(node: Any, path: KeyPath = ()) -> Iterator[KeyPath]:
    # Without quotes, YAML reads a mask as a list of one word.
    is_bare = isinstance(node, list) and len(node) == 1 and isinstance(node[0], str)
    if holds_mask(f"[{node[0]}]" if is_bare else node):
        yield path
        return
    for key, child in children(node):
        if holds_mask(key):
            yield (*path, key)
        yield from _masked_paths(child, (*path, key))


def _most_keys(node: Any) -> int:
    return max([len(as_mapping(node)), *(_most_keys(child) for _, child in children(node))])


def _is_in(node: Any, files: frozenset[str]) -> bool:
    """Whether any of a tree was written in one of these files."""
    if (place := place_of(node)) and place.file in files:
        return True
    return any(_is_in(key, files) or _is_in(child, files) for key, child in children(node))


def _undefined_secrets(tree: Any) -> Iterator[FaultRow]:
    for _, leaf in leaves(tree):
        if isinstance(leaf, Tag) and leaf.name == "!secret" and leaf.hidden is None:
            yield _row(place_of(leaf), f"{leaf} is not in a readable secrets.yaml")


def _twice(file: str, duplicates: Iterable[DuplicateKey]) -> list[FaultRow]:
    return [
        _row(Place(file, line), f"the key {key!r} stands twice; only this one counts", Grade.BROKEN)
        for key, line in duplicates
    ]


def _row(place: Place | None, problem: str, grade: Grade = Grade.REFUSED) -> FaultRow:
    return FaultRow(grade=grade, place=place_text(place), problem=problem)
