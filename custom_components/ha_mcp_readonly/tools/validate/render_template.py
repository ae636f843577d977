"""Renders templates without letting them near the running home."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import voluptuous as vol

from ...base.answers.records import Bare, EchoRecord
from ...features.validate.renderings import Rendering, async_renderings
from ...privacy.view import Home
from ..arguments import Document, JsonObject, ListOf, Text
from ..times import parse_moment
from ..tool import tool


@dataclass(frozen=True, slots=True, kw_only=True)
class Renderings(EchoRecord):
    """One block for each template, in the order sent."""

    templates: Bare[Sequence[Rendering]]


@tool(
    "Render Jinja templates over the current states, to test one or to compute an answer. "
    "Gives each result or error, the entities it read and when HA would re-render it.",
    {
        vol.Required("templates"): ListOf(Document(50_000), 20),
        vol.Optional("variables", description='JSON object, e.g. {"trigger": {...}}'): JsonObject(),
        vol.Optional("at", description="A past moment"): Text(),
    },
    example={"templates": ["{{ states('sun.sun') }}"]},
    shows_only_loaded=True,
)
async def render_template(
    home: Home,
    *,
    templates: list[str],
    variables: dict[str, Any] | None = None,
    at: str | None = None,
) -> Renderings:
    moment = parse_moment(at) if at and at.lower() != "now" else None
    return Renderings(templates=await async_renderings(home, templates, variables, moment))
