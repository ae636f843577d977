"""`diagnose_system`: the findings of the health checks, short by default and paged on request."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import voluptuous as vol

from ...base.answers.fit import clip
from ...base.answers.records import Bare, JsonOnly, Page, Suffix
from ...base.coverage import Verdict
from ...base.problem import Severity
from ...base.wording import counted, some
from ...features.health.catalogue import ALL, CHECK_NAMES, TOPICS
from ...features.health.check import Runs
from ...features.health.diagnosis import Diagnosis, ProblemRow, async_diagnose
from ...home.areas import resolve_area
from ...privacy.view import Home
from ..arguments import MAX_LIMIT, Choice, Integer, ListOf, Text
from ..tool import tool

_PAGE = 30
# With the lines around them, the findings of a default answer stay within 5,000 characters.
_DIGEST_CHARACTERS = 3_000
_DIGEST_EACH_CHECK = 3
_ROW_OVERHEAD = 65
_LONGEST_LEAD = 160
_FAULTS = {
    Severity.CRITICAL: "critical fault",
    Severity.ERROR: "error",
    Severity.WARNING: "warning",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Health:
    """The score, the findings, and what became of each check."""

    verdict: Bare[Verdict]
    score: int | None
    scale: Suffix[str | None]
    found: JsonOnly[dict[str, int] | None]
    findings: Bare[Page[ProblemRow] | None]
    failed: dict[str, str]
    lost_capabilities: dict[str, str]
    read_in_part: list[str]
    passed: list[str]
    ran: JsonOnly[list[str]]
    not_applicable: dict[str, str]
    left_out_as_costly: list[str]
    left_out_as_information: list[str]
    notes: Bare[list[str]]


@tool(
    "What needs fixing in the home or an area: findings ranked by effect and grouped by root cause,"
    " each with evidence and a next step, and a score. Lists further checks to name.",
    {
        vol.Optional(
            "checks",
            description="Names from the default answer, all, or a topic: performance, startup,"
            " connectivity, upgrade, voice, orphans, automations, security, database, mesh",
        ): ListOf(Choice((*CHECK_NAMES, *TOPICS, ALL), listed=False), len(CHECK_NAMES)),
        vol.Optional("area"): Text(),
        vol.Optional("limit"): Integer(1, MAX_LIMIT),
        vol.Optional("offset"): Integer(0, 10**9),
    },
    example={"checks": ["low_batteries", "stale_sensors"]},
)
async def diagnose_system(
    home: Home,
    *,
    checks: list[str] | None = None,
    area: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> Health:
    """Without `checks`, `limit` or `offset`, show the worst few findings of each check."""
    match = resolve_area(home, area) if area else None
    diagnosis = await async_diagnose(home, checks, match.area_ids if match else None)
    area_notes = [match.note] if match and match.note else []
    findings = diagnosis.findings
    is_digest = not (checks or limit or offset)
    page = _digest(findings) if is_digest else Page.of(findings, limit or _PAGE, offset)
    severities = Counter(finding.severity for finding in findings)
    return Health(
        verdict=_verdict(diagnosis, severities),
        score=diagnosis.score,
        scale=_scale(diagnosis, is_partial=bool(checks or area)),
        found={each.value: severities[each] for each in Severity if severities[each]},
        findings=page if findings else None,
        failed=diagnosis.failed,
        lost_capabilities=diagnosis.lost_capabilities,
        read_in_part=list(diagnosis.in_part),
        passed=diagnosis.passed,
        ran=diagnosis.ran,
        not_applicable=diagnosis.not_applicable,
        left_out_as_costly=_left_out(diagnosis, Runs.COSTLY),
        left_out_as_information=_left_out(diagnosis, Runs.INFORMATION),
        notes=[*_harmless(diagnosis), *area_notes, *diagnosis.notes],
    )


def _scale(diagnosis: Diagnosis, *, is_partial: bool) -> str | None:
    if diagnosis.score is None:
        return None
    bound = "" if diagnosis.coverage.is_whole else " at best"
    return f"of 100{bound}{', for what was asked' * is_partial}"


def _verdict(diagnosis: Diagnosis, severities: Counter[Severity]) -> Verdict:
    def verdict(sentence: str, in_part: str | None = None) -> Verdict:
        start = f"{diagnosis.headline.removesuffix('.')}. " if diagnosis.headline else ""
        return diagnosis.coverage.verdict(start + sentence, start + (in_part or sentence))

    if faults := [counted(severities[s], noun) for s, noun in _FAULTS.items() if severities[s]]:
        found = f"Found {', '.join(faults)}"
        if diagnosis.headline:
            return verdict(f"{found}.")
        is_alone = sum(severities[each] for each in _FAULTS) == 1
        worst = clip(diagnosis.findings[0].problem, _LONGEST_LEAD)
        return verdict(f"{found}{'' if is_alone else '. The worst'}: {worst}")
    if not diagnosis.ran:
        return verdict("No check ran.")
    if diagnosis.score is None:
        return verdict(f"{counted(severities[Severity.INFO], 'item')} of information.")
    return verdict("No faults in the checks that ran.", "No faults in what was read.")


def _harmless(diagnosis: Diagnosis) -> Iterator[str]:
    if counts := [f"{name} ({count})" for name, count in diagnosis.information.items()]:
        yield f"Name these checks to see what they judged harmless: {', '.join(counts)}."


def _left_out(diagnosis: Diagnosis, why: Runs) -> list[str]:
    return [name for name, runs in diagnosis.left_out.items() if runs is why]


def _digest(findings: list[ProblemRow]) -> Page[ProblemRow]:
    """Keep the worst that fit, so that one check's many findings do not bury another's."""
    shown: list[ProblemRow] = []
    seen: Counter[str] = Counter()
    rest: Counter[str] = Counter()
    room = _DIGEST_CHARACTERS
    for finding in findings:
        seen[finding.check] += 1
        if seen[finding.check] <= _DIGEST_EACH_CHECK and (room := room - _size(finding)) >= 0:
            shown.append(finding)
        else:
            rest[finding.check] += 1
    others = some([f"{name} ({count})" for name, count in rest.items()], 8)
    return Page(shown, len(findings), rest=f"Send checks or limit for the others: {others}.")


def _size(finding: ProblemRow) -> int:
    texts = (finding.check, finding.problem, finding.evidence, finding.next)
    return _ROW_OVERHEAD + sum(len(text) for text in texts if text)
