"""Fits lists of any length into a number of bytes, evenly, and the least used first.

Each line has forms from full to bare. As pressure rises, every group takes the same share of its
lines down a form, starting with those that are used least, and at last leaves them out.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched
from operator import getitem, ne

from ..base.answers.records import Bare, Title
from ..base.answers.text import markdown_lines
from ..base.wording import counted

_MOST_PRESSURE = 4
_NOTCHES = 2**18
_STAGGER = 0.2
_ROWS_AT_ONCE = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    """One thing in the brief profile."""

    group: str
    """Its heading, such as a room."""
    forms: Sequence[Sequence[str]]
    """Its cells, from the fullest form to the barest."""
    use: float
    """Higher stays longer."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    """How one kind of line gives way."""

    noun: str
    steps: tuple[tuple[float, float], ...]
    """For each form, the pressures (0 to 4) at which a group's first and last line lose it."""
    rest: str
    """Where to find what is left out."""


@dataclass(frozen=True, slots=True)
class _Sentence:
    text: Bare[str]


@dataclass(frozen=True, slots=True)
class _Cells:
    first: Bare[str]
    second: Bare[str | None] = None
    third: Bare[str | None] = None
    fourth: Bare[str | None] = None


@dataclass(frozen=True, slots=True)
class _Rows:
    rows: Bare[list[_Cells]]


@dataclass(frozen=True, slots=True)
class _Headed:
    heading: Title[str]


def _markdown(record: object) -> bytes:
    return "".join(f"{line}\n" for line in markdown_lines(record, 3)).encode(errors="replace")


class Shed:
    """The lines of one source, which have passed the gate. All but `add` blocks.

    A large home has tens of thousands, of which few are shown in any one form. So they are kept as
    plain tuples, and a form is written only once its size matters.
    """

    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        self._forms: list[tuple[tuple[str, ...], ...]] = []
        self._least: list[tuple[int, ...]] = []
        self._uses: list[float] = []
        self._groups: defaultdict[str, list[int]] = defaultdict(list)
        self._written: dict[tuple[str, ...], bytes] = {}
        self._levels: list[int] = []
        self._latest: tuple[list[int], bytes] = [], b""

    def __len__(self) -> int:
        return len(self._forms)

    def add(self, line: Line) -> None:
        """Take the next line."""
        self._groups[line.group].append(len(self))
        self._forms.append(forms := tuple([tuple(filter(None, cells)) for cells in line.forms]))
        self._least.append((*[len("".join(cells)) for cells in forms], 0))
        self._uses.append(line.use)
        self._levels.append(0)

    @cached_property
    def _places(self) -> list[float]:
        """How far along its group each line is, from the least used (0) to the most (1)."""
        places = [0.0] * len(self)
        for number, members in enumerate(self._groups.values()):
            # Groups of one size are set slightly apart, or they would all give way at once.
            stagger = _STAGGER * number / len(self._groups)
            for rank, at in enumerate(sorted(members, key=lambda at: (self._uses[at], -at)), 1):
                places[at] = (rank - stagger) / len(members)
        return places

    @cached_property
    def _headings(self) -> dict[str, bytes]:
        return {group: _markdown(_Headed(group)) if group else b"" for group in self._groups}

    def least_size(self) -> int:
        """Return a size that the text is sure to reach at the present levels, writing nothing."""
        return sum(map(getitem, self._least, self._levels, strict=True))

    @property
    def is_shortened(self) -> bool:
        """Whether anything was shed."""
        return any(self._levels)

    def press(self, pressure: float) -> None:
        """Take each line down by the steps that this pressure has reached."""
        reached = sorted((pressure - first) / (last - first) for first, last in self.schedule.steps)
        self._levels = [len(reached) - bisect_left(reached, place) for place in self._places]

    def text(self) -> bytes:
        """Return the Markdown at the present levels, with what it lacks."""
        if self._latest[0] != self._levels:
            self._latest = self._levels, self._text()
        return self._latest[1]

    def _text(self) -> bytes:
        parts: list[bytes] = []
        fates: Counter[str] = Counter()
        forms, levels = self._forms, self._levels
        for group, members in self._groups.items():
            kept = [at for at in members if levels[at] < len(forms[at])]
            shown = [forms[at][levels[at]] for at in kept]
            fates["shortened"] += sum(map(ne, shown, [forms[at][0] for at in kept], strict=True))
            fates["left out"] += (gone := len(members) - len(kept))
            fates["groups"] += not kept and bool(group)
            if kept:
                more = b"- And %d more.\n" % gone * bool(gone)
                parts += [self._headings[group], *self._rows(shown), more]
        return self._shortfall(fates) + b"".join(parts)

    def _rows(self, shown: list[tuple[str, ...]]) -> Iterator[bytes]:
        unwritten = (cells for cells in shown if cells not in self._written)
        for batch in batched(unwritten, _ROWS_AT_ONCE, strict=False):
            text = _markdown(_Rows([_Cells(*cells) for cells in batch]))
            self._written.update(zip(batch, text.splitlines(keepends=True), strict=True))
        return map(self._written.__getitem__, shown)

    def _shortfall(self, fates: Counter[str]) -> bytes:
        losses = [f"{fates[fate]} {fate}" for fate in ("left out", "shortened") if fates[fate]]
        if not losses:
            return b""
        of_all = counted(len(self), self.schedule.noun)
        emptied = f" Headings left out: {fates['groups']}." * bool(fates["groups"])
        return _markdown(
            _Sentence(
                f"To fit, of {of_all}: {' and '.join(losses)}, the least used first.{emptied} "
                f"{self.schedule.rest}"
            )
        )


def shed_to_fit(sheds: Sequence[Shed], room: int) -> None:
    """Press just enough that all the lines fit in `room` bytes, or else until none is left."""

    def fits_at(notch: int) -> bool:
        for shed in sheds:
            shed.press(_MOST_PRESSURE * notch / _NOTCHES)
        if sum(shed.least_size() for shed in sheds) > room:
            return False
        return sum(len(shed.text()) for shed in sheds) <= room

    if not fits_at(0):
        fits_at(bisect_left(range(_NOTCHES), True, key=fits_at))
