"""What is wrong with the home, and where its automations get in each other's way."""

from collections import defaultdict
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace

from ...base.answers.records import Bare, Page
from ...base.coverage import Coverage
from ...base.errors import SourceError
from ...config.definition import DefinitionKind
from ...features.health.diagnosis import Diagnosis, ProblemRow, async_diagnose
from ...features.references.model import Kind, Role
from ...privacy.view import Home
from ..request import Request
from ..section import Method, Part, Section
from .graph import async_references

_COMPACT_FINDINGS = 25
_QUOTE_LOGS = ("log_errors", "supervisor")
_QUOTE_ERRORS = ("failed_integrations", "failing_automations", "dashboards")


@dataclass(frozen=True, slots=True, kw_only=True)
class _Score:
    score_out_of_100: int | None
    checks_not_run: list[str]


@dataclass(frozen=True, slots=True)
class _Shared:
    entity_id: Bare[str]
    automations: Bare[list[str]]


def fail_if_partial(diagnosis: Diagnosis) -> None:
    """Have the source reported as failed if a check did."""
    if diagnosis.failed:
        raise SourceError("; ".join(f"{name}: {why}" for name, why in diagnosis.failed.items()))


def shown_findings(home: Home, request: Request, diagnosis: Diagnosis) -> list[ProblemRow]:
    """Return the findings. An overview quotes no log, and no value from an error."""

    def in_overview(row: ProblemRow) -> ProblemRow:
        if row.evidence and row.check in _QUOTE_ERRORS:
            return replace(row, evidence=home.redact.overview_error(row.evidence))
        return replace(row, evidence=None) if row.check in _QUOTE_LOGS else row

    return [in_overview(row) if request.is_overview else row for row in diagnosis.findings]


async def _health(home: Home, request: Request) -> AsyncIterator[object]:
    diagnosis = await async_diagnose(home)
    yield Coverage.of(diagnosis.in_part.values())
    yield _Score(score_out_of_100=diagnosis.score, checks_not_run=list(diagnosis.left_out))
    shown = _COMPACT_FINDINGS if request.profile == "compact" else len(diagnosis.findings)
    yield Page.first(shown_findings(home, request, diagnosis), shown, "The agent profile has all.")
    fail_if_partial(diagnosis)


async def _conflicts(home: Home, _request: Request) -> AsyncIterator[object]:
    diagnosis = await async_diagnose(home, ("conflicts", "dead_branches", "duplicates"))
    yield Coverage.of(diagnosis.in_part.values())
    yield diagnosis.findings
    fail_if_partial(diagnosis)


async def _shared_control(home: Home, _request: Request) -> AsyncIterator[object]:
    controllers: defaultdict[str, dict[str, None]] = defaultdict(dict)
    async for definition, references in async_references(home, DefinitionKind.AUTOMATION):
        for target, reference in references:
            if reference.kind is Kind.ENTITY and reference.role is Role.ACTION:
                controllers[target][definition.item] = None
    yield [
        _Shared(id_, list(names)) for id_, names in sorted(controllers.items()) if len(names) > 1
    ]


SECTIONS = (
    Section("system_health", "Health", (Part("checks", Method.LIVE, _health),)),
    Section(
        "conflict_analysis",
        "Conflicts",
        (
            Part(
                "conflicts",
                Method.CONFIG,
                _conflicts,
                "Fights, loops, dead branches and duplicates",
            ),
            Part(
                "shared control",
                Method.CONFIG,
                _shared_control,
                "Entities that several automations act on, which is often intended",
            ),
        ),
    ),
)
