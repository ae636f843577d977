"""Checks the data of an action call, which Home Assistant does only when the call is made."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from homeassistant.core import Service, SupportsResponse
from homeassistant.helpers import config_validation as cv

from ...automation.ids import is_template
from ...automation.steps import Step
from ...base.pacing import paced
from ...base.paths import follow
from ...base.problem import Problem, Severity
from ...base.tree import as_mapping, leaves
from ...ha.validation import async_validate_data
from ...home.spelling import slips_of, suggest
from ...home.targets import async_description
from ...privacy.view import Home
from .schemas import async_validate
from .validator_errors import ABOUT_KEY

_TARGET_KEYS = frozenset({*map(str, cv.ENTITY_SERVICE_FIELDS), "exclude"})
_FIELDS_SHOWN = 15


async def async_call_problems(home: Home, step: Step) -> list[Problem]:
    """Check the data of an action call against the action's own schema."""
    parts = [step.config.get(key, {}) for key in ("data", "target")]
    if step.action is None or not all(isinstance(part, Mapping) for part in parts):
        return []
    beside = {key: step.config[key] for key in ("entity_id",) if key in step.config}
    data = {**parts[0], **parts[1], **beside}
    if any(map(is_template, data)):
        return []
    responds = "response_variable" in step.config
    found = await _async_about_data(home, step.action.lower(), data, responds=responds)
    return [_placed(step, problem) async for problem in paced(found)]


def _placed(step: Step, problem: Problem) -> Problem:
    """Home Assistant loads a call with wrong data, and fails when it is made."""
    holders = (key for key in ("target", "data", "data_template") if problem.path)
    holder = [key for key in holders if problem.path[0] in as_mapping(step.written.get(key))]
    return Problem(
        Severity.ERROR if problem.severity is Severity.CRITICAL else problem.severity,
        f"{step.action}: {problem.text}",
        (*step.path, *holder[:1], *problem.path),
    )


async def _async_about_data(
    home: Home, action: str, data: Mapping[str, Any], *, responds: bool
) -> list[Problem]:
    domain, _, name = action.partition(".")
    service = home.hass.services.async_services_for_domain(domain).get(name)
    if service is None or home.scope.hides(action):
        return []
    fields = dict(_fields(await async_description(home.hass, "action", action)))
    problems = list(_about_response(service, responds))
    if service.schema is None or domain == "script":
        problems += _by_description(data, fields)
    if service.schema is None:
        return problems
    validator = partial(async_validate_data, service.schema)
    async for problem in paced(await async_validate(home, validator, data)):
        if problem.kind == ABOUT_KEY:
            problems.append(_with_fields(problem, fields))
        elif not _is_known_only_at_run_time(data, problem):
            problems.append(problem)
    return problems


def _fields(description: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for key, field in as_mapping(description.get("fields")).items():
        # A section only folds fields away in the UI.
        yield from _fields(field) if "fields" in as_mapping(field) else [(key, as_mapping(field))]


def _is_known_only_at_run_time(data: Mapping[str, Any], problem: Problem) -> bool:
    if not problem.path and "at least one" in problem.text:
        return False
    # Templates are rendered, and registry ids resolved, before the schema sees them.
    value = follow(data, problem.path).node
    is_target = not _TARGET_KEYS.isdisjoint(problem.path[:1])
    return is_target or any(is_template(leaf) for _, leaf in leaves(value))


def _with_fields(problem: Problem, fields: Mapping[str, Any]) -> Problem:
    if not problem.text.startswith("unknown key") or problem.text.endswith("?"):
        return problem
    if problem.path and problem.path[0] in _TARGET_KEYS:
        return replace(problem, text=f"it takes no {problem.path[0]}")
    listed = ", ".join(list(fields)[:_FIELDS_SHOWN])
    return replace(problem, text=f"{problem.text}; it takes {listed or 'no fields'}")


def _about_response(service: Service, responds: bool) -> Iterator[Problem]:
    if service.supports_response is SupportsResponse.ONLY and not responds:
        yield Problem(Severity.ERROR, "it returns data, so it needs a response_variable")
    elif service.supports_response is SupportsResponse.NONE and responds:
        yield Problem(Severity.ERROR, "it returns no data, so it cannot have a response_variable")


def _by_description(data: Mapping[str, Any], fields: Mapping[str, Any]) -> Iterator[Problem]:
    """Check an action that takes anything, such as a script, against the fields it declares."""
    missing = [
        key
        for key, field in fields.items()
        if field.get("required") and "default" not in field and key not in data
    ]
    for key in data:
        if fields and key not in fields and key not in _TARGET_KEYS and not is_template(key):
            # Either alone may be meant, but not a required field that is there with a slip.
            slips = slips_of(str(key), missing)
            missing = [each for each in missing if each not in slips[:1]]
            near = slips or suggest(str(key), fields)
            hint = f"did you mean {near[0]!r}?" if near else f"it has {', '.join(fields)}"
            severity = Severity.ERROR if slips else Severity.WARNING
            yield Problem(severity, f"it declares no field {key!r}; {hint}", (key,))
    for key in missing:
        yield Problem(Severity.WARNING, f"the required field {key!r} is missing")
