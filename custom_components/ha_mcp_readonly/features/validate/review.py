"""Takes pieces through the checks, as far as their origin calls for."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import partial
from typing import Any

from ...automation import lints
from ...automation.schedules import pattern_in_words, pattern_values
from ...automation.steps import Section, Step, entity_ids_in
from ...base.answers.fit import clip
from ...base.answers.records import Echo, Page
from ...base.errors import SourceError
from ...base.pacing import async_sized, paced
from ...base.problem import Problem, Severity
from ...base.tree import KeyPath, as_mapping, leaves
from ...base.wording import some
from ...config.configuration import async_configuration
from ...config.helpers import HELPER_DOMAINS
from ...ha.templates import global_names
from ...home.possible_states import EntityValues
from ...home.template_inputs import async_reads_masked
from ...privacy.view import Home
from ...sandbox.outcome import Outcome
from ...sandbox.protocol import Fault, Mode
from ...sandbox.render import async_compile, async_render
from ..recording.settings import async_judge_recorder
from ..references.extract import Shape
from ..references.index import async_reference_index
from .blueprints import expanded
from .calls import async_call_problems
from .conditions import ConditionTester
from .loaded import CallChecker, async_value_problems, helper_problems
from .mentions import async_mention_problems
from .pieces import PLATFORMS, Piece
from .report import (
    FAULTS_SHOWN,
    GRADES,
    ConditionRow,
    FaultRow,
    Grade,
    Report,
    TargetRow,
    fault_row,
    path_in,
    place_in,
    report_of,
)
from .structure import async_structure, steps_of_piece
from .targets import async_resolved_target
from .templates import async_known_variables, template_problems, templates_of_piece, text_with_unit
from .trial import async_trial_problems

# Platforms that compute from other entities, and whose schemas read nothing.
_UNJUDGED = Outcome(fault=Fault.SKIPPED, error="what it reads is masked or hidden here")
_PURE = (
    *("history_stats", "statistics", "min_max", "derivative", "integration", "threshold", "tod"),
    *("trend", "filter", "group", "bayesian", "generic_thermostat", "time_date"),
)
_PURE_SECTIONS = (
    *HELPER_DOMAINS,
    *("utility_meter", "recorder", "logbook", "logger", "alert", "plant", "zone", "person"),
)
_ROWS_SHOWN = 30
_ENTITIES_SHOWN = 12
_HOLDS = {True: "holds", False: "does not hold", None: "cannot tell"}


class Origin(Enum):
    """Where the pieces come from."""

    CONFIGURATION = auto()
    """Checked as Home Assistant's own check does, and for faults that are certain."""
    FILE = auto()
    """Also for what Home Assistant lets pass."""
    DRAFT = auto()
    """Also tried against the home as it is now."""


@dataclass(slots=True)
class _Case:
    """One piece under review."""

    written: Piece
    piece: Piece | None
    """With its blueprint filled in; None if that cannot be done."""
    of_written: list[Problem]
    templates: list[tuple[KeyPath, str]] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    refused_steps: set[KeyPath] = field(default_factory=set)


async def async_review(
    home: Home, pieces: Sequence[Piece], origin: Origin, earlier: Sequence[FaultRow] = ()
) -> Report:
    """Check pieces. `earlier` are the faults found while reading them."""
    return await _Review(home, origin).async_run(pieces, earlier)


class _Review:
    def __init__(self, home: Home, origin: Origin) -> None:
        self._home, self._origin = home, origin
        self._is_draft = origin is Origin.DRAFT
        self._entities, self._redact = EntityValues(home), home.redact
        self._calls = CallChecker(home)
        self._outcomes: Mapping[str, Outcome] = {}
        self._targets: list[TargetRow] = []
        self._conditions: list[ConditionRow] = []
        self._notes: list[str] = []
        self._target_count = self._condition_count = 0
        self._worded: Counter[Grade] = Counter()
        self._unworded: list[Grade] = []

    async def async_run(self, pieces: Sequence[Piece], earlier: Sequence[FaultRow]) -> Report:
        cases = await self._async_cases(pieces)
        self._outcomes = await self._async_outcomes(cases)
        if self._is_draft:
            self._redact = self._redact.sparing(await asyncio.to_thread(_words_in, pieces))
        rows = list(earlier)
        if self._origin is not Origin.CONFIGURATION:
            index = await async_reference_index(self._home)
            found = await async_mention_problems(index, pieces, is_draft=self._is_draft)
            for case, problems in zip(cases, found, strict=True):
                case.of_written += problems
        async for case in paced(cases):
            if case.piece:
                await self._async_check(case, case.piece)
            rows += await self._async_rows(case)
        more = "Send a smaller part for the others."
        targets = Page(self._targets, self._target_count, rest=more)
        conditions = Page(self._conditions, self._condition_count, rest=more)
        return replace(
            report_of(rows, pieces, self._unworded),
            notes=self._notes[:_ROWS_SHOWN],
            targets=targets if targets.total else (),
            conditions_now=conditions if conditions.total else (),
        )

    async def _async_cases(self, pieces: Sequence[Piece]) -> list[_Case]:
        configuration = await async_configuration(self._home)

        def case(written: Piece) -> _Case:
            piece, problems = expanded(configuration, written)
            if piece is None:
                return _Case(written, None, problems)
            return _Case(written, piece, problems, templates_of_piece(piece), steps_of_piece(piece))

        return await asyncio.to_thread(lambda: [case(piece) for piece in pieces])

    async def _async_outcomes(self, cases: list[_Case]) -> Mapping[str, Outcome]:
        sources = list({str(text): None for case in cases for _, text in case.templates})
        try:
            if self._origin is Origin.CONFIGURATION:
                return await async_compile(self._home, sources)
            outcomes = await async_render(self._home, sources, mode=Mode.EXAMINE)
        except SourceError as error:
            return dict.fromkeys(sources, Outcome(fault=Fault.SKIPPED, error=str(error)))
        return {
            source: _UNJUDGED if await self._async_fails_for_a_mask(source, outcome) else outcome
            for source, outcome in zip(sources, outcomes, strict=True)
        }

    async def _async_fails_for_a_mask(self, source: str, outcome: Outcome) -> bool:
        """In a draft, a hidden entity must fare as a missing one does."""
        if outcome.fault is not Fault.RENDER or outcome.variables:
            return False
        return await async_reads_masked(self._home, source, outcome.entities) or (
            not self._is_draft and self._home.scope.is_named_in(source)
        )

    async def _async_check(self, case: _Case, piece: Piece) -> None:
        if piece.shape is Shape.INTEGRATION:
            case.problems += await self._async_section(case, piece)
            return
        case.problems += await async_structure(self._home, piece, case.steps, {})
        failures = [one async for one in paced(template_problems(case.templates, self._outcomes))]
        if self._origin is Origin.CONFIGURATION:
            case.problems += failures
            case.problems += await self._async_certain(case, piece)
            return
        linted = await self._async_lint(case, piece, [*case.problems, *failures])
        # A lint says why a template fails, which is of more use than how.
        explained = {one.path for one in linted if one.severity is Severity.ERROR}
        case.problems += [
            one
            for one in failures
            if one.severity is not Severity.WARNING or one.path not in explained
        ]
        case.refused_steps = await _async_steps_with(Severity.CRITICAL, case.steps, case.problems)
        missing_something = await _async_steps_with(Severity.ERROR, case.steps, case.of_written)
        case.problems += linted
        async for step in paced(case.steps):
            if not step.switched_off and step.path not in case.refused_steps:
                case.problems += await async_call_problems(self._home, step)
                problem = await self._async_target(case, piece, step)
                case.problems += [problem] if problem and step.path not in missing_something else []
        if self._is_draft:
            await self._async_test_conditions(case, piece)
            self._notes += (
                self._echo(
                    f"The time pattern at {place_in(piece, step.path)} fires"
                    f" {pattern_in_words(step.options)}."
                )
                for step in case.steps
                if step.type == "time_pattern" and pattern_values(step.options)
            )
        if self._is_draft and piece.shape is Shape.AUTOMATION:
            await self._async_try(case, piece)

    async def _async_try(self, case: _Case, piece: Piece) -> None:
        judged = {one.path for one in case.problems}
        sound = (None, Fault.RENDER)
        left = [
            (path, text)
            for path, text in case.templates
            if path not in judged and self._outcomes[str(text)].fault in sound
        ]
        case.problems += await async_trial_problems(self._home, piece, case.steps, left)

    async def _async_certain(self, case: _Case, piece: Piece) -> list[Problem]:
        """Return what the health checks find in a piece that Home Assistant would load."""
        is_refused = any(one.severity is Severity.CRITICAL for one in case.problems)
        if is_refused or piece.shape not in (Shape.AUTOMATION, Shape.SCRIPT, Shape.TEMPLATE):
            return []
        use = as_mapping(as_mapping(case.written.node).get("use_blueprint"))
        review = await async_sized(
            partial(
                lints.review_runnable,
                lints.Runnable(f"{piece.shape}.draft", as_mapping(piece.node)),
                global_names(self._home.hass),
                as_mapping(use.get("input")) if use else None,
            ),
            piece.node,
            small=20,
        )
        found = [*review.problems, *await async_value_problems(review, self._entities)]
        return [
            *(one for one in found if one.is_certain),
            *await self._calls.async_problems(review.calls),
        ]

    async def _async_lint(self, case: _Case, piece: Piece, so_far: list[Problem]) -> list[Problem]:
        functions, whole = global_names(self._home.hass), None
        if piece.shape in (Shape.AUTOMATION, Shape.SCRIPT) and piece is case.written:
            whole = lints.Runnable(f"{piece.shape}.draft", as_mapping(piece.node))
        review = await async_sized(
            lambda: lints.review(piece.node, case.steps, case.templates, functions, whole),
            piece.node,
            small=20,
        )
        # Judging its logic takes a definition that makes sense otherwise.
        makes_sense = all(one.severity not in (Severity.CRITICAL, Severity.INFO) for one in so_far)
        problems = [one for one in review.problems if makes_sense or one.kind not in lints.OF_LOGIC]
        async for found in paced(review.against(self._entities)):
            problems += found
        problems += text_with_unit(piece, case.templates, self._outcomes)
        if piece.shape is Shape.SCENE:
            async for entity_id, state in paced(_states_of_scene(piece.node)):
                ids, path = entity_ids_in(entity_id), ("entities", entity_id)
                problems += lints.impossible_states(self._entities, ids, [state], path)
        return problems

    async def _async_section(self, case: _Case, piece: Piece) -> list[Problem]:
        platform = as_mapping(piece.node).get("platform") if piece.domain in PLATFORMS else None
        if platform == "template":
            # Its schema still passes, and it is dropped at set-up.
            problem = "`platform: template` is no longer supported: write it under `template:`"
            return [Problem(Severity.ERROR, problem, ("platform",))]
        if self._is_draft and piece.domain not in _PURE_SECTIONS and platform not in _PURE:
            # An integration's validator may read files or more. That is for the user's own text.
            problem = f"the schema of {piece.domain} is applied only to saved files: send `path`"
            unchecked = Problem(Severity.INFO, problem)
            return [unchecked, *template_problems(case.templates, self._outcomes)]
        own = {text: self._outcomes[text] for _, text in case.templates if text in self._outcomes}
        faulty = {t: one for t, one in own.items() if one.fault in (Fault.SYNTAX, Fault.RUNAWAY)}
        skipped = {t: one for t, one in own.items() if one.fault is Fault.SKIPPED}
        problems = await async_structure(self._home, piece, (), faulty)
        if platform and self._origin is not Origin.CONFIGURATION:
            problems += helper_problems(self._home, str(platform), as_mapping(piece.node))
        is_judged = self._origin is not Origin.CONFIGURATION and self._home.has("recorder")
        if piece.domain == "recorder" and is_judged and not problems:
            for one in await async_judge_recorder(self._home, as_mapping(piece.node)):
                if one.severity is Severity.INFO:
                    self._notes.append(self._echo(one.text))
                else:
                    problems.append(one)
        return [*problems, *template_problems(case.templates, skipped)]

    async def _async_target(self, case: _Case, piece: Piece, step: Step) -> Problem | None:
        """Note what a step's target reaches, and return what is wrong with it."""
        if (target := await async_resolved_target(self._home, step)) is None:
            return None
        self._target_count += self._is_draft
        if self._is_draft and len(self._targets) < _ROWS_SHOWN:
            reaches = "known only when it runs"
            if target.entity_ids is not None:
                reaches = some(target.entity_ids, _ENTITIES_SHOWN) or "nothing"
            place = place_in(piece, step.path)
            self._targets.append(
                TargetRow(
                    place=place, name=self._echo_for(case, piece)(target.name), reaches=reaches
                )
            )
        return target.problem

    async def _async_test_conditions(self, case: _Case, piece: Piece) -> None:
        steps = case.steps
        conditions = [step for step in steps if step.section is Section.CONDITION]
        self._condition_count += len(conditions)
        if not (conditions := conditions[: _ROWS_SHOWN - len(self._conditions)]):
            return
        variables = {}
        outcomes = self._outcomes.values()
        if any(one.variables for one in outcomes) and not any(map(_ran_away, outcomes)):
            changed = {key for step in steps for key in as_mapping(step.config.get("variables"))}
            variables = await async_known_variables(self._home, piece, changed)
        tester = ConditionTester(self._home, self._outcomes, variables, case.refused_steps)
        for step in conditions:
            result = await tester.async_result(step)
            echo = self._echo_for(case, piece)
            row = ConditionRow(
                place=place_in(piece, step.path),
                path=clip(echo(path_in(piece, step.path)), 200),
                condition=clip(echo(step.type), 60),
                holds=_HOLDS[result.holds],
                because=result.because and echo(result.because),
            )
            self._conditions.append(row)

    async def _async_rows(self, case: _Case) -> list[FaultRow]:
        """Word as many problems as can be shown, in the order of their lines; count the rest."""
        rows, seen = [], set()
        filled_in = case.piece or case.written
        for piece, problems in ((filled_in, case.problems), (case.written, case.of_written)):
            echo = self._echo_for(case, piece)
            async for problem in paced(problems):
                if (key := (problem.severity, problem.path, problem.text)) in seen:
                    continue
                seen.add(key)
                if self._worded[grade := GRADES[problem.severity]] < FAULTS_SHOWN:
                    self._worded[grade] += 1
                    rows.append(fault_row(piece, problem, echo if self._is_draft else None))
                else:
                    self._unworded.append(grade)
        return sorted(rows, key=lambda row: (len(row.place or ""), row.place or ""))

    def _echo_for(self, case: _Case, piece: Piece) -> Callable[[str], str]:
        """What a blueprint adds is the home's text, not the caller's."""
        return self._echo if piece is case.written else str

    def _echo(self, text: str) -> str:
        """Mask in a text what comes from the home, and never what the draft itself says."""
        return text if isinstance(text, Echo) else Echo(self._redact.text(text))


def _words_in(pieces: Sequence[Piece]) -> str:
    """Return a draft's values as they are read, which escapes may hide in its text."""
    return "\n".join(
        str(word)
        for one in pieces
        for path, leaf in leaves(one.node)
        for word in (*path[-1:], leaf)
    )


def _states_of_scene(scene: Any) -> Iterator[tuple[Any, Any]]:
    for entity_id, wanted in as_mapping(as_mapping(scene).get("entities")).items():
        state = wanted.get("state") if isinstance(wanted, dict) else wanted
        yield entity_id, ("on" if state else "off") if isinstance(state, bool) else state


def _ran_away(outcome: Outcome) -> bool:
    return outcome.fault in (Fault.RUNAWAY, Fault.SKIPPED)


async def _async_steps_with(
    severity: Severity, steps: list[Step], problems: list[Problem]
) -> set[KeyPath]:
    """Return the paths of the steps that have such a problem themselves, not in a step inside."""
    paths = {step.path for step in steps}
    found = set()
    async for problem in paced(problems):
        if problem.severity is severity:
            prefixes = (problem.path[:size] for size in range(len(problem.path), -1, -1))
            found.update([prefix for prefix in prefixes if prefix in paths][:1])
    return found
