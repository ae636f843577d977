"""An owner's question, the calls that answer it, and how an answer is judged."""

import re
from dataclasses import dataclass

from ...api import Json


@dataclass(frozen=True)
class Earlier:
    """An argument that is taken from the previous answer: the value of this JSON key."""

    key: str


@dataclass(frozen=True)
class Call:
    """A tool call."""

    tool: str
    arguments: Json

    def after(self, previous: str) -> Json:
        """The arguments, given the previous call's answer."""
        return {
            name: re.findall(rf'"{value.key}": ?"([^"]+)"', previous)[0]
            if isinstance(value, Earlier)
            else value
            for name, value in self.arguments.items()
        }


def call(tool: str, /, **arguments: object) -> Call:
    """Spell a call as a function's."""
    return Call(tool, arguments)


@dataclass(frozen=True)
class Way:
    """Calls, and the facts that their answers must hold between them."""

    calls: tuple[Call, ...]
    facts: tuple[str, ...]


def way(*parts: Call | str) -> Way:
    """Sort calls from facts."""
    return Way(
        tuple(part for part in parts if isinstance(part, Call)),
        tuple(part for part in parts if isinstance(part, str)),
    )


@dataclass(frozen=True)
class Question:
    """Our first fact is the cause or the figure. A peer has no way if five calls do not do.

    Our calls name things in the owner's words. Drafts and the peers' calls are given the ids.
    """

    words: str
    ours: Way
    core: Way | None = None
    ha_mcp: Way | None = None


def holds(text: str, fact: str) -> bool:
    """Whether a fact is in a text, and not as a part of a longer number or word."""
    start = r"(?<!\d)(?<!\d\.)" if fact[0].isdigit() else r"(?<![^\W_])"
    return bool(re.search(rf"{start}{re.escape(fact)}(?![^\W_]|\.\d)", text))


def duration(minutes: float) -> str:
    """A number of minutes, in its two largest units."""
    hours, rest = divmod(round(minutes), 60)
    parts = zip((*divmod(hours, 24), rest), "dhm", strict=True)
    return " ".join([f"{amount}{unit}" for amount, unit in parts if amount][:2])
