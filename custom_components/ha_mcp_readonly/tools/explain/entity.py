"""diagnose_entity."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import voluptuous as vol
from homeassistant.util import dt as dt_util

from ...base.answers.records import Bare, Code, Page
from ...base.coverage import WHOLE, Coverage, Verdict, Why
from ...base.errors import NotFoundError, SourceError
from ...base.wording import moment, quoted
from ...features.explain.causes import UNKNOWN, Link
from ...features.explain.entity import Change, EarlierChange, async_story
from ...features.explain.model import sentence
from ...features.explain.origins import async_formula, async_of_outages, async_origin
from ...features.explain.outage import Input, async_inputs_at, async_why_no_value, inputs_of
from ...features.references.index import ReferenceIndex, async_reference_index
from ...features.statistics.sensor_notes import async_sensor_notes
from ...home.entities import entity_info, state_text, state_with_unit
from ...home.entity_index import EntityInfo
from ...home.history.since import Since, async_since
from ...home.integrations import async_manifest
from ...home.logs.index import LogFilter
from ...home.logs.reader import async_log_groups, integration_loggers
from ...home.names import async_resolve_entity
from ...home.presence import NearZone, TrackerLine, trackers_of, zones_near
from ...privacy.view import Home
from ..arguments import Text
from ..tool import tool
from .moments import asked_time
from .naming import with_names

_MOST_ROWS = 10
_MOST_LOG_LINES = 3
_MOST_READINGS = 2
_LOCATED = ("person", "device_tracker")


@dataclass(frozen=True, slots=True)
class LogLine:
    """A logged problem and its repeats."""

    last: Bare[datetime]
    message: Bare[str]
    times: int | None


@dataclass(frozen=True, slots=True)
class User:
    """Something that uses the entity."""

    item: Bare[str]
    roles: Bare[list[str]]


@dataclass(frozen=True, slots=True, kw_only=True)
class EntityDiagnosis:
    """The verdict, its evidence and the next step; then what the entity rests on and serves."""

    verdict: Bare[Verdict]
    evidence: Bare[list[str]]
    next_step: str | None
    now: datetime
    place: str | None
    lines: Code | None
    corrected: Code | None
    chain: list[Link]
    earlier_changes: Sequence[EarlierChange]
    inputs: Page[Input] | None
    trackers: list[TrackerLine]
    zones: list[NearZone]
    log: list[LogLine]
    used_by: Page[User]


@tool(
    "Who or what changed an entity (user, automation, script, trigger), or why it is unavailable"
    " or wrong. Also a template's failing inputs, a person's trackers, a battery's days left.",
    {
        vol.Required("entity_id"): Text(),
        vol.Optional("at", description="Time of the change; default: the latest"): Text(),
    },
    example={"entity_id": "light.porch"},
)
async def diagnose_entity(home: Home, *, entity_id: str, at: str | None = None) -> EntityDiagnosis:
    asked = asked_time(at)
    if (entity := entity_info(home, await async_resolve_entity(home, entity_id))) is None:
        raise NotFoundError(f"{entity_id} has just been removed.")
    story = await async_story(home, entity.entity_id, asked)
    index = await async_reference_index(home)
    verdict, coverage, evidence = f"{story.sentence}.", story.coverage, list(story.evidence)
    next_step, lines = None, None
    shared = await async_of_outages(home, entity.entity_id, story)
    if story.unexplained:
        origin = await async_origin(index, entity, story.unexplained)
        cause = f", {origin.clause}" if origin.clause else f"; the cause is {UNKNOWN}"
        cause = "" if shared and not origin.clause else cause
        verdict, next_step, lines = f"{story.sentence}{cause}.", origin.next_step, origin.lines
        evidence[:0] = filter(None, [origin.evidence])
    if outage := await async_why_no_value(index, entity):
        state, next_step = state_text(home, entity), outage.next_step
        if asked:
            evidence.append(f"Now {entity.entity_id} is {state}: {outage.why}.")
        else:
            since = (await async_since(home, [entity.entity_id])).get(entity.entity_id)
            verdict = f"{entity.entity_id} is {state}{_since(since)}: {outage.why}."
            coverage = WHOLE  # The cause is read from the present.
    if shared:
        verdict, next_step = f"{verdict} {shared.text}", shared.next_step or next_step
        evidence += filter(None, [shared.evidence])
    if formula := await async_formula(
        index, entity.entity_id, story.at if asked else dt_util.utcnow()
    ):
        lines = formula.lines
        evidence += filter(None, [formula.updates])
        if fault := formula.fault:
            lead_in = "Its template has a fault" if fault.is_certain else "Worth a look"
            verdict += " " + sentence(f"{lead_in}: {fault.text}")
            next_step = fault.next_step or next_step
        change = None if fault or asked or outage else story.unexplained
        verdict = " ".join([verdict, *_readings(index, entity.entity_id, change)])
    notes = await async_sensor_notes(home, entity)
    if notes and not asked and notes[0].startswith("The battery"):
        # How long it will last is what people ask of a battery.
        verdict += f" {notes.pop(0)}"
    evidence += notes
    inputs = inputs_of(index, entity.entity_id)
    if inputs and asked:
        inputs[:_MOST_ROWS] = await async_inputs_at(home, inputs[:_MOST_ROWS], story.at)
        evidence.append(f"The inputs are as they were at {moment(story.at)}.")
    log, problems = await _async_log(home, entity, is_down=outage is not None)
    if not index.configuration.coverage.is_whole:
        problems.append(index.configuration.coverage.verdict("More may use it than is listed."))
    if not home.has("recorder"):
        problems.append("Without the recorder, only its present state is known.")
    # An automation's row already shows its trigger.
    links = story.chain.links if story.chain else []
    is_located = entity.domain in _LOCATED
    return EntityDiagnosis(
        verdict=coverage.verdict(with_names(home, verdict)),
        evidence=evidence + problems,
        next_step=next_step,
        place=lines.place if lines else None,
        lines=lines.written if lines else None,
        corrected=lines.corrected if lines else None,
        now=dt_util.utcnow(),
        chain=[link for link in links if link.kind != "trigger"],
        earlier_changes=story.earlier,
        inputs=Page.first(inputs, _MOST_ROWS, "find_references has all.") if inputs else None,
        trackers=trackers_of(home, entity.entity_id) if is_located else [],
        zones=zones_near(home, entity.entity_id)[:_MOST_ROWS] if is_located else [],
        log=log,
        used_by=Page.first(_users(index, entity.entity_id), _MOST_ROWS, "find_references has all."),
    )


def _readings(index: ReferenceIndex, entity_id: str, last: Change | None) -> list[str]:
    """What a template reads is all that explains a state which it has had from the start."""
    inputs = inputs_of(index, entity_id)[:_MOST_READINGS] if last and last.appeared else []
    entities = filter(None, (entity_info(index.home, each.entity_id) for each in inputs))
    return [f"Its input {e.entity_id} is {state_with_unit(index.home, e)}." for e in entities]


def _since(since: Since | None) -> str:
    if since is None:
        return ""
    day = " today" if dt_util.as_local(since.at).date() == dt_util.now().date() else ""
    return f" since {moment(since.at)}{day}{'' if since.exact else ' or earlier'}"


async def _async_log(
    home: Home, entity: EntityInfo, *, is_down: bool
) -> tuple[list[LogLine], list[str]]:
    """Return the problems that name the entity and, when it is down, those of its integration."""
    filters = [LogFilter(words=(entity.entity_id,))]
    if is_down and entity.integration:
        manifest = await async_manifest(home, entity.integration)
        loggers = integration_loggers(entity.integration, manifest.loggers if manifest else ())
        filters.append(LogFilter(loggers=loggers))
    try:
        logs = [await async_log_groups(home, wanted) for wanted in filters]
    except SourceError as err:
        return [], [f"The log could not be read: {err}"]
    # A longer id that begins with this one names another entity.
    named = re.compile(rf"{re.escape(entity.entity_id)}\b")
    groups = [each for each in logs[0].groups if named.search(each.message + each.traceback)]
    groups += [each for log in logs[1:] for each in log.groups if each not in groups]
    lines = [LogLine(g.last, quoted(g.message), g.count if g.count > 1 else None) for g in groups]
    more = len(lines) - _MOST_LOG_LINES
    notes = [f"get_logs has {more} more problems."] if more > 0 else []
    coverage = Coverage.of(log.coverage for log in logs).without(Why.PURGED)
    if not coverage.is_whole:
        notes.append(coverage.verdict("The log may hold more about it."))
    return lines[:_MOST_LOG_LINES], notes


def _users(index: ReferenceIndex, entity_id: str) -> list[User]:
    roles: dict[str, dict[str, None]] = {}
    for use in index.entity_uses(entity_id):
        roles.setdefault(use.definition.item, {})[use.reference.role] = None
    return [User(label, list(found)) for label, found in roles.items()]
