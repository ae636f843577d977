"""What the user wrote: automations, scripts, scenes, template entities and helpers."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime

from ...base.answers.records import Bare, Code, Flag
from ...base.errors import SourceError
from ...base.pacing import slices
from ...config.configuration import async_configuration
from ...config.definition import Definition, DefinitionKind
from ...config.lookup import async_definitions
from ...config.redacted import shown_config, shown_error, shown_name
from ...config.status import status_of
from ...features.references.listings import async_blueprint_rows
from ...privacy.view import Home
from ..compact_yaml import compact_lines
from ..request import Request
from ..section import Method, Part, Reader, Section, whole

_IN_THE_ROW = ("alias", "name")


@dataclass(frozen=True, slots=True, kw_only=True)
class _Defined:
    item: Bare[str]
    name: Bare[str]
    state: Bare[str | None]
    last_run: datetime | None
    place: Bare[str | None]
    error: str | None
    edited_but_not_reloaded: Flag[bool]
    config: Bare[Code | None]


def _defined(home: Home, request: Request, definition: Definition) -> _Defined:
    status = status_of(home, definition.entity_id if request.is_live else None)
    config = shown_config(home, definition)
    state, error = status.state, shown_error(home, definition)
    if request.is_overview:
        config = config if isinstance(config, str) else home.redact.overview(config)
        state = state and home.redact.overview_state(definition.entity_id or "", state)
        error = error and home.redact.overview_error(error)
    if isinstance(config, dict):
        config = {key: value for key, value in config.items() if key not in _IN_THE_ROW}
    if isinstance(config, str):
        code = Code(config, "jinja")
    else:
        code = Code("\n".join(compact_lines(config)), "yaml")
    return _Defined(
        item=definition.item,
        name=shown_name(home, definition),
        state=state,
        last_run=status.last_run,
        place=str(definition.place) if definition.place else None,
        error=error,
        edited_but_not_reloaded=definition.outdated,
        config=code if config else None,
    )


def _definitions(kind: DefinitionKind) -> Reader:
    async def read(home: Home, request: Request) -> AsyncIterator[object]:
        definitions = sorted(await async_definitions(home, kind), key=lambda one: one.item)
        async for batch in slices(definitions, 10):
            yield [_defined(home, request, definition) for definition in batch]

    return read


async def _async_readable(home: Home) -> str:
    if unreadable := (await async_configuration(home)).unreadable:
        raise SourceError(" ".join(unreadable))
    return "Every configuration file was read."


CONFIGURATION_FILES = Part("configuration files", Method.CONFIG, whole(_async_readable))


SECTIONS = (
    Section(
        "automation_logic",
        "Automations, scripts and scenes",
        (
            CONFIGURATION_FILES,
            Part(
                "automations", Method.CONFIG, _definitions(DefinitionKind.AUTOMATION), "Automations"
            ),
            Part("scripts", Method.CONFIG, _definitions(DefinitionKind.SCRIPT), "Scripts"),
            Part("scenes", Method.CONFIG, _definitions(DefinitionKind.SCENE), "Scenes"),
            Part("blueprints", Method.CONFIG, whole(async_blueprint_rows), "Blueprints"),
        ),
    ),
    Section(
        "template_entities",
        "Template entities",
        (
            Part("template entities", Method.CONFIG, _definitions(DefinitionKind.TEMPLATE)),
            Part("macros", Method.FILES, _definitions(DefinitionKind.MACRO), "Macros"),
        ),
    ),
    Section(
        "helpers", "Helpers", (Part("helpers", Method.CONFIG, _definitions(DefinitionKind.HELPER)),)
    ),
)
