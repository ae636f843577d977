"""The `get_config` tool."""

from dataclasses import dataclass

import voluptuous as vol

from ...answers.errors import BadArgumentError, NotFoundError
from ...answers.fit import DEFAULT_CHARACTERS, MAX_CHARACTERS
from ...answers.records import Bare, Code, Page, Title
from ...sources.config.definition import Definition, DefinitionKind
from ...sources.config.excerpts import Branch, async_excerpt
from ...sources.config.lookup import async_resolve_definition
from ...sources.config.shown import shown_error
from ...sources.config.tree import as_mapping, format_path, place_at
from ...sources.home import Home
from ..arguments import Boolean, ListOf, Text
from ..tool import tool

_MOST_ITEMS = 20
_HEADINGS = 300
_OUTLINE_LINES = 150


@dataclass(frozen=True, slots=True, kw_only=True)
class ItemConfig:
    """One item's configuration."""

    item: Title[str]
    path: str | None = None
    place: str
    error: str | None
    yaml: Bare[Code | None] = None
    outline: Bare[Page[Branch] | None] = None
    notes: Bare[list[str]]


@dataclass(frozen=True, slots=True)
class Configs:
    """The items that were found, and why any other was not."""

    items: Bare[list[ItemConfig]]
    notes: Bare[list[str]]


@tool(
    "YAML of automations, scripts, scenes, helpers, template entities, blueprints or dashboards, "
    "with file and line. A big one gives an outline: send a path from it.",
    {
        vol.Required("item", description="Entity id, id, name, or e.g. dashboard:lovelace"): ListOf(
            Text(), _MOST_ITEMS
        ),
        vol.Optional("path", default="", description="e.g. views/0/cards/2"): Text(),
        vol.Optional("expand", default=False, description="Fill in its blueprint"): Boolean(),
    },
    example={"item": ["dashboard:lovelace"]},
    roomy_with=("path", "expand"),
)
async def get_config(home: Home, *, item: list[str], path: str, expand: bool) -> Configs:
    """Show definitions. Fails only when none of them can be shown."""
    items: list[ItemConfig] = []
    errors: list[BadArgumentError | NotFoundError] = []
    for text in item:
        try:
            definition = await async_resolve_definition(home, text)
            items.append(await _async_config(home, definition, path, expand, len(item)))
        except (BadArgumentError, NotFoundError) as err:
            errors.append(err)
    if not items:
        raise type(errors[0])(" ".join(map(str, errors)))
    return Configs(items, [str(err) for err in errors])


async def _async_config(
    home: Home, definition: Definition, path: str, expand: bool, shared_by: int
) -> ItemConfig:
    # A path in a finding or a trace may lead into the blueprint's body.
    if path.strip("/") and not path.strip("/").startswith(
        tuple(map(str, as_mapping(definition.written)))
    ):
        expand = True
    is_roomy = (path or expand) and (definition.kind is not DefinitionKind.DASHBOARD or path == "/")
    room = (MAX_CHARACTERS * 4 // 5 if is_roomy else DEFAULT_CHARACTERS) // shared_by - _HEADINGS
    excerpt = await async_excerpt(home, definition, path, expand=expand, room=room)
    place = definition.place
    if (
        place
        and excerpt.path
        and not definition.outdated
        and definition.expanded is not definition.config
    ):
        place = (
            place_at((expand and definition.expanded) or definition.written, excerpt.path) or place
        )
    language = "jinja" if definition.kind is DefinitionKind.MACRO else "yaml"
    has_text = excerpt.text is not None and definition.written is not None
    return ItemConfig(
        item=home.safe_text(definition.label),
        path=format_path(excerpt.path) or None,
        place=str(place or "no file: made in the UI or at run time"),
        error=shown_error(home, definition),
        yaml=Code(str(excerpt.text), language, rest="read_config_file has the rest.")
        if has_text
        else None,
        outline=(
            excerpt.outline
            and Page.first(excerpt.outline, _OUTLINE_LINES, "The others are numbered on.")
        )
        or None,
        notes=_notes(definition, expand=expand, is_outline=excerpt.outline is not None),
    )


def _notes(definition: Definition, *, expand: bool, is_outline: bool) -> list[str]:
    is_dashboard = definition.kind is DefinitionKind.DASHBOARD and not definition.error
    facts = {
        "Too long to show whole. Send one of these paths, or path=/ alone for all.": is_outline,
        "This is what Home Assistant runs. The file differs, and applies after a reload.": (
            definition.outdated
        ),
        "expand=true shows it with the blueprint filled in.": definition.expanded and not expand,
        "The browser generates this dashboard's cards, so they cannot be read here.": is_dashboard
        and (definition.written is None or "strategy" in as_mapping(definition.written)),
    }
    return [note for note, applies in facts.items() if applies]
