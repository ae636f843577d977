"""The outcome of one call, rendered on demand within the size limits."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..base.answers.fit import DEFAULT_CHARACTERS, MAX_CHARACTERS, fit
from ..base.answers.json_data import to_json
from ..base.answers.records import Image, field_values, is_record
from ..base.answers.text import to_text
from ..base.errors import ToolError


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    """An answer or an error that has passed the gate."""

    answer: object = None
    error: ToolError | None = None
    notes: Sequence[str] = ()
    footnotes: Sequence[str] = ()
    budget: int = DEFAULT_CHARACTERS

    @property
    def image(self) -> Image | None:
        """The picture in the answer's `image` field, if it has one."""
        image = field_values(self.answer).get("image") if is_record(self.answer) else None
        return image if isinstance(image, Image) else None

    def text(self) -> str:
        """Render for a model: the answer, or the error's message."""
        if self.error is not None:
            return str(self.error)

        def render(answer: object, cuts: list[str]) -> tuple[str, int]:
            text = _sendable("\n".join([*self.notes, to_text(answer), *cuts, *self.footnotes]))
            return text, len(text)

        return fit(self.answer, self.budget, render)

    def json(self) -> dict[str, Any]:
        """Render for a program: the answer's data, or the error's code and message."""
        if self.error is not None:
            return {"code": self.error.code, "message": str(self.error)}

        def render(answer: object, cuts: list[str]) -> tuple[dict[str, Any], int]:
            data: dict[str, Any] = to_json(answer, _sendable)
            last = [*cuts, *self.footnotes]
            if self.notes or last:
                data["notes"] = [*map(_sendable, self.notes), *data.get("notes", ()), *last]
            # A picture is bounded by its width, not by characters.
            if self.image:
                return data, 0
            return data, len(json.dumps(data, ensure_ascii=False, separators=(",", ":")))

        return fit(self.answer, MAX_CHARACTERS, render)


def _sendable(text: str) -> str:
    # An integration can hand over half a surrogate pair, which could not be encoded.
    return str(text) if text.isascii() else text.encode(errors="replace").decode()
