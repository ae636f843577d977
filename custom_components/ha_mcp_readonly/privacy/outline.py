"""What each line of a YAML file stands in: which keys, and which automation or script."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from . import codes
from .codes import Near, Surroundings
from .config_lines import Line

_ROUTINE_KEYS = frozenset({"sequence", "actions", "triggers", "use_blueprint"})
_REQUEST_KEYS = frozenset(
    {"resource", "resource_template", "command_topic", "tap_action", "hold_action"}
)
_REQUEST_PAIRS = ({"url", "method"}, {"url", "payload"}, {"type", "content"})


def is_routine(keys: set[str]) -> bool:
    """Tell an automation or a script by its keys."""
    return not _ROUTINE_KEYS.isdisjoint(keys) or {"trigger", "action"} <= keys


def is_request(keys: set[str]) -> bool:
    """Tell by its keys what else spells values out: a REST or MQTT entity, a command or a card."""
    return not _REQUEST_KEYS.isdisjoint(keys) or any(pair <= keys for pair in _REQUEST_PAIRS)


@dataclass(eq=False)
class Block:
    """One mapping."""

    text: str
    parent: Block | None
    key: str
    """What it stands under."""
    indent: int
    start: int
    end: int = 0
    keys: set[str] = field(default_factory=set)
    values: list[str] = field(default_factory=list)
    """Its own lines that have a value."""
    last_key: str = ""

    # Not cached: a block that held itself would keep its file's text until a full collection.
    @property
    def routine(self) -> Block | None:
        """The automation or script that this is, or is in."""
        return self._outer_routine or (self if is_routine(self.keys) else None)

    @cached_property
    def _outer_routine(self) -> Block | None:
        return self.parent and self.parent.routine

    @cached_property
    def near(self) -> Near:
        """What its numbers are near."""
        return codes.near(self.path)

    @cached_property
    def is_surely_about_lock(self) -> bool:
        """Whether it names a lock, alarm or keypad, and not just a door."""
        if self.routine is self:
            return codes.names_lock(self._whole, surely=True)
        if self.routine:
            return self.routine.is_surely_about_lock
        return any(each.is_surely_lock for each in self.path)

    @cached_property
    def path(self) -> tuple[Surroundings, ...]:
        """What it and each mapping above it are about, the outermost first."""
        path = self.parent.path if self.parent else ()
        if self.routine is self:
            return (*path, Surroundings.of(self._whole, is_routine=True))
        words = " ".join([self.key, *self.values]).lower()
        return (*path, Surroundings.of(words, is_request=is_request(self.keys)))

    @property
    def _whole(self) -> str:
        return f"{self.key} {self.text[self.start : self.end]}".lower()


type Outline = list[tuple[Line, str, Block]]


def outline(text: str, lines: Sequence[Line]) -> Outline:
    """Return each line with the key that its value stands under, and its mapping."""
    return list(_outline(text, lines))


def _outline(text: str, lines: Sequence[Line]) -> Iterator[tuple[Line, str, Block]]:
    top = Block(text, None, "", -1, 0, len(text))
    block, depth = top, 0
    for line in lines:
        if line.key and not line.is_comment:
            while block.parent and block.indent >= line.indent + (not line.is_item):
                block.end, block, depth = line.whole[0], block.parent, depth - 1
            # Nothing real is nested deeper, and looking up through such a file would overflow.
            if block.indent < line.indent and depth < 50:
                block = Block(text, block, block.last_key, line.indent, line.whole[0], len(text))
                depth += 1
            block.keys.add(line.key)
            block.last_key = line.key
        if line.value and not line.is_comment and block is not top:
            block.values.append(text[slice(*line.whole)])
        yield line, line.key or block.last_key, block
