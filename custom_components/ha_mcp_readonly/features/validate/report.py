"""The answer of a dry run."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import takewhile

from ...base.answers.fit import clip
from ...base.answers.records import Bare, Echo, Group, JsonOnly, Page, Suffix
from ...base.problem import Problem, Severity
from ...base.tree import KeyPath, Place, format_path, place_at
from ...base.wording import counted, some
from ...config.drafts import DRAFT
from ..references.extract import Shape
from .pieces import Piece

FAULTS_SHOWN = 60
_LONGEST_LEAD = 200
_NOUNS = {Shape.TEMPLATE: "template block", Shape.DASHBOARD: "dashboard or card"}


class Grade(StrEnum):
    """What each severity means for configuration, worst first."""

    REFUSED = "Home Assistant would refuse"
    BROKEN = "Would not work"
    DOUBTFUL = "Worth a look"
    UNCHECKED = "Not checked"


GRADES = dict(zip(Severity, Grade, strict=True))


@dataclass(frozen=True, slots=True, kw_only=True)
class FaultRow:
    """One problem, and where it stands."""

    grade: Group[Grade]
    place: Bare[str | None] = None
    path: Bare[str | None] = None
    problem: Bare[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class TargetRow:
    """What one target reaches."""

    place: Bare[str | None]
    name: Bare[str]
    reaches: Bare[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class ConditionRow:
    """Whether one condition holds now."""

    place: Bare[str | None]
    path: Bare[str]
    condition: Bare[str]
    holds: Bare[str]
    because: Bare[str | None] = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """The verdict first, then what it rests on."""

    verdict: Bare[str]
    worst: Suffix[str | None] = None
    valid: JsonOnly[bool]
    """Whether nothing was found that would be refused or would not work."""
    checked: str | None = None
    faults: Bare[Page[FaultRow] | Sequence[FaultRow]] = ()
    targets: Page[TargetRow] | Sequence[TargetRow] = ()
    conditions_now: Page[ConditionRow] | Sequence[ConditionRow] = ()
    notes: Bare[Sequence[str]] = ()


def report_of(
    rows: Iterable[FaultRow], pieces: Sequence[Piece] = (), others: Iterable[Grade] = ()
) -> Report:
    """Put faults in order under a verdict. `others` are faults that are only to be counted."""
    grades = list(Grade)
    faults = sorted(dict.fromkeys(rows), key=lambda row: grades.index(row.grade))
    counts = Counter(row.grade for row in faults) + Counter(others)
    page = Page(faults[:FAULTS_SHOWN], counts.total(), rest="Fix these and check again.")
    return Report(
        verdict=_verdict(counts),
        worst=_in_brief(faults[0]) if faults and faults[0].grade is not Grade.UNCHECKED else None,
        valid=not (counts[Grade.REFUSED] or counts[Grade.BROKEN]),
        checked=_checked(pieces),
        faults=page if faults else (),
    )


def fault_row(piece: Piece, problem: Problem, echo: Callable[[str], str] | None = None) -> FaultRow:
    """Place a problem. `echo` marks text as the caller's own, and is given for a draft."""
    text = problem.text
    # A clause has its hint in it. A whole sentence is followed by the remedy.
    if problem.next_step and text.endswith("."):
        text = f"{text} {problem.next_step}"
    path = path_in(piece, problem.path, from_top=echo is not None)
    mark = echo or str
    return FaultRow(
        grade=GRADES[problem.severity],
        place=place_in(piece, problem.path),
        path=clip(mark(path), 200) or None,
        problem=clip(mark(text), 500),
    )


def place_in(piece: Piece, path: KeyPath) -> str | None:
    """Return the line of a node of a piece, and its file unless that is the draft."""
    return place_text(place_at(piece.node, path) or piece.place)


def path_in(piece: Piece, path: KeyPath, *, from_top: bool = True) -> str:
    """Return a node's path. In a file it starts at the piece, as packages merge above that."""
    start = piece.path if from_top else (piece.domain,) * bool(piece.domain)
    steps = takewhile(lambda step: "{" not in str(step), (*start, *path))
    return format_path(tuple(steps))


def place_text(place: Place | None) -> str | None:
    """Write `line 3` for a draft, and `file:3` for a file."""
    if place is None or place.file != DRAFT:
        return str(place) if place else None
    return f"line {place.line}" if place.line else None


def _verdict(counts: Counter[Grade]) -> str:
    errors, flaws = counts[Grade.REFUSED], counts[Grade.BROKEN]
    if errors:
        further = f", and {counted(flaws, 'other fault')}" if flaws else ""
        verdict = f"Invalid: {counted(errors, 'error')}{further}."
    elif flaws:
        verdict = f"It passes Home Assistant's schemas, but has {counted(flaws, 'fault')}."
    else:
        verdict = (
            "No fault found in what could be checked." if counts[Grade.UNCHECKED] else "Valid."
        )
    if doubts := counts[Grade.DOUBTFUL]:
        verdict += f" {counted(doubts, 'thing')} worth a look."
    return verdict


def _in_brief(row: FaultRow) -> str:
    text = clip(row.problem, _LONGEST_LEAD)
    text = f"At {row.place}: {text}" if row.place else text
    return Echo(text) if isinstance(row.problem, Echo) else text


def _checked(pieces: Sequence[Piece]) -> str | None:
    own = [one for one in pieces if one.shape is not Shape.INTEGRATION]
    counts = Counter(one.label or _NOUNS.get(one.shape, one.shape.value) for one in own)
    parts = [noun if count == 1 else counted(count, noun) for noun, count in counts.items()]
    if domains := sorted({one.domain for one in pieces if one.shape is Shape.INTEGRATION}):
        parts.append(f"the settings of {some(domains, 8)}")
    return ", ".join(parts) or None
