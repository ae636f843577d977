"""Automations and scripts that did not load, or whose runs end in an error."""

import re
from collections.abc import AsyncIterator
from datetime import datetime, timedelta

from ....base.coverage import Gap, Why
from ....base.errors import SourceError
from ....base.pacing import paced
from ....base.problem import Problem, Severity
from ....config.automations import NOT_LOADED
from ....config.definition import Definition
from ....config.redacted import shown_error
from ....home.entity_view import entity_view
from ....home.traces import Outcome, async_failed_configs, async_runs
from ..check import check
from ..facts import RUNNABLE, Facts
from ..lint_results import loaded

# A run that a condition stopped says nothing about whether the actions work.
_ACTED = (Outcome.FINISHED, Outcome.ERROR)
_MISSING_ACTION = re.compile(r"Action (\S+) not found")
_ENDING = re.compile(r"(?:Unexpected e|E)rror while executing automation [\w.]+(?:: (.*))?")


@check(topics=("automations", "scripts"))
async def failing_automations(facts: Facts) -> AsyncIterator[Problem]:
    """A failure is over once a later run has finished, or the automation was edited or is off."""
    failed = await async_failed_configs(facts.home)
    switched_on = await loaded(facts)
    definitions = await facts.definitions(*RUNNABLE)
    suspects = [each for each in definitions if each.error or each.item in failed]
    async for each in paced(suspects):
        if each.error and not each.disabled:
            yield _not_loaded(facts, each)
        elif switched_on.get(each):
            yield await _failed(facts, each, is_edited=failed[each.item] != each.config)
    untraced = [each.item for each in definitions if each.id is None and switched_on.get(each)]
    async for problem in _logged_failures(facts, untraced):
        yield problem


async def _logged_failures(facts: Facts, entity_ids: list[str]) -> AsyncIterator[Problem]:
    """An automation without an `id` has no traces, but the log tells how its last run ended."""
    # Its state changes when it is switched or edited, either of which ends a failure.
    last_runs = {
        entity_id: ran
        async for entity_id in paced(entity_ids)
        if (view := entity_view(facts.home, entity_id))
        and isinstance(ran := view.unmasked.attributes.get("last_triggered"), datetime)
        and ran >= view.unmasked.last_changed
    }
    try:
        errors = await facts.errors() if last_runs else []
    except SourceError:
        facts.missed(Gap(Why.FAILED, "the log"))
        return
    async for group in paced(sorted(errors, key=lambda group: group.last, reverse=True)):
        entity_id = group.logger.removeprefix("homeassistant.components.")
        if entity_id not in last_runs or not (ending := _ENDING.match(group.message)):
            continue
        # The log has its times in whole milliseconds.
        if group.last + timedelta(milliseconds=1) >= last_runs.pop(entity_id):
            yield Problem(
                severity=Severity.ERROR,
                text=f"{entity_id} failed in its last run.",
                since=group.last,
                evidence=ending[1] or group.exception,
                next_step=f"get_logs(logger={group.logger})",
                entity_ids=[entity_id],
                about=entity_id,
            )


def _not_loaded(facts: Facts, definition: Definition) -> Problem:
    place = f" ({definition.place})" if definition.place else ""
    return Problem(
        severity=Severity.WARNING if definition.error == NOT_LOADED else Severity.ERROR,
        text=f"{definition.item}{place} is not loaded, so it never runs.",
        evidence=shown_error(facts.home, definition),
        next_step="validate_config",
        entity_ids=[definition.item],
        about=definition.entity_id,
    )


async def _failed(facts: Facts, definition: Definition, *, is_edited: bool) -> Problem:
    runs = [run for run in await async_runs(facts.home, definition.item) if run.outcome in _ACTED]
    errors = [run for run in runs if run.outcome is Outcome.ERROR]
    severity = Severity.ERROR if runs[:2] == errors[:2] else Severity.WARNING
    is_over = is_edited or not errors or runs[0] is not errors[0]
    over = " It was edited since." if is_edited else " The latest did not." if is_over else ""
    share = f"{len(errors)} of its last {len(runs)} runs" if len(runs) > 1 else "its last run"
    error = errors[0].error if errors else None
    missing = _MISSING_ACTION.match(error or "")
    return Problem(
        severity=Severity.INFO if is_over else severity,
        text=f"{definition.item} failed in {share}.{over}",
        since=errors[-1].started if errors else None,
        evidence=error,
        next_step=f"diagnose_automation(automation={definition.item})",
        symptom_of=missing[1] if missing else None,
        entity_ids=[definition.item],
        about=definition.entity_id,
    )
