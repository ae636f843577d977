"""A tool: one schema that both describes and validates the call, above one handler."""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any

import voluptuous as vol

from ..base.answers.fit import clip
from ..base.answers.records import Echo
from ..base.errors import BadArgumentError
from ..base.settings import Settings
from ..base.wording import some
from .arguments import is_blank, stem

type Handler = Callable[..., Awaitable[object]]


class Access(Enum):
    """Who may call a tool."""

    ANY_USER = auto()
    ADMIN = auto()


@dataclass(frozen=True, kw_only=True)
class Tool:
    """Its handler takes the `Home`, then the parsed arguments by keyword."""

    name: str
    description: str
    handler: Handler
    schema: Mapping[Any, Any] = field(default_factory=dict)
    access: Access = Access.ADMIN
    example: Mapping[str, Any] = field(default_factory=dict)
    """Arguments of a typical call, shown after a bad one."""
    roomy_with: tuple[str, ...] = ("limit",)
    """Arguments that ask for more than a default answer may hold."""
    quotes: tuple[str, ...] = ()
    """Short arguments that the answer works into the home's own text, where `Echo` cannot mark
    them. Masking those would confirm a guess."""
    shows_only_loaded: bool = False
    """It quotes no file or log, so a secret matters to it only once that has been loaded."""
    enabled: Callable[[Settings], bool] = lambda _settings: True

    @property
    def title(self) -> str:
        """The name as a client shows it to people."""
        return self.name.replace("_", " ").capitalize()

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        """The JSON schema, in the subset that every client accepts."""
        properties = {
            str(key): kind.json_schema()
            | ({"description": key.description} if key.description else {})
            for key, kind in self.schema.items()
        }
        required = {"required": self._required} if self._required else {}
        return {"type": "object", "properties": properties, **required}

    def sort_arguments(self, arguments: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
        """Return the arguments under their real names, and a note on any unknown ones."""
        known: dict[str, Any] = {}
        unknown: list[str] = []
        for key, value in arguments.items():
            if is_blank(value):
                continue
            if name := self._names.get(key) or self._names.get(stem(str(key))):
                known[name] = value
            else:
                unknown.append(clip(Echo(key), 40))
        if not unknown:
            return known, []
        real = ", ".join(map(str, self.schema)) or "none"
        return known, [
            Echo(f"Not applied: unknown argument {some(unknown)}. Real arguments: {real}.")
        ]

    def parse(self, known: dict[str, Any]) -> dict[str, Any]:
        """Validate sorted arguments and fill in defaults."""
        try:
            parsed: dict[str, Any] = self._validate(known)
        except vol.MultipleInvalid as err:
            faults = " ".join(
                f"{fault.path[0]}: {fault.msg if fault.path[0] in known else 'required'}."
                for fault in err.errors
            )
            example = f" Example: {json.dumps(self.example)}" if self.example else ""
            raise BadArgumentError(faults + example) from None
        return parsed

    @cached_property
    def _validate(self) -> vol.Schema:
        return vol.Schema(dict(self.schema))

    @cached_property
    def _names(self) -> dict[str, str]:
        return {form: str(key) for key in self.schema for form in (str(key), stem(str(key)))}

    @cached_property
    def _required(self) -> list[str]:
        return [str(key) for key in self.schema if isinstance(key, vol.Required)]


def tool(
    description: str,
    schema: Mapping[Any, Any] | None = None,
    **options: Any,
) -> Callable[[Handler], Tool]:
    """Make a tool, named after the handler below it. `options` are `Tool`'s other fields."""

    def make(handler: Handler) -> Tool:
        return Tool(
            name=handler.__name__,
            description=description,
            handler=handler,
            schema=schema or {},
            **options,
        )

    return make
