"""The table of lints. A lint is a function that yields problems, whose kind is then its name.

A problem that `is_certain` is reported wherever its configuration is examined. The others may be
meant, or may pass, so they are said only of what the caller sends or names to be validated.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import batched
from typing import Any, NoReturn, cast

from ...base.problem import Problem
from ...base.tree import KeyPath, nodes
from ...home.possible_states import EntityValues
from ..ids import has_entity_domain
from ..jinja import facts_of
from ..steps import STATE_KEYS, Step, canonical
from . import (
    attributes,
    branches,
    expressions,
    flow,
    helpers,
    template_entities,
    templates,
    timing,
    triggers,
    values,
)
from .subjects import Names, Runnable, Template, templates_in

type Lints[*Subject] = Sequence[Callable[[*Subject], Iterable[Problem]]]

_ENTITIES_AT_ONCE = 50

# These read nothing but the configuration.
OF_STEPS: Lints[Step] = (
    templates.missing_braces,
    values.template_as_state,
    values.bound_as_state,
    values.several_attributes,
    values.list_as_attribute_value,
    expressions.never_true,
    expressions.truth_as_number,
    flow.misplaced_key,
    flow.no_target,
    flow.no_time_to_wait,
    flow.loop_without_pause,
    timing.uneven_pattern,
    timing.offset_in_seconds,
    timing.endless_window,
    triggers.same_from_and_to,
    triggers.template_without_cue,
    triggers.states_in_limited_template,
)
OF_TEMPLATES: Lints[Template, Names] = (
    templates.nested_braces,
    templates.state_as_number,
    templates.unknown_function,
    templates.unset_variable,
    templates.quoted_template,
    expressions.unlike_types,
    expressions.always_true,
    expressions.rounded_constant,
    expressions.lost_in_loop,
    expressions.uncalled_function,
    expressions.path_as_id,
    expressions.no_such_time,
)
OF_RUNNABLES: Lints[Runnable, Sequence[Template]] = (
    branches.unknown_trigger_id,
    branches.dead_branch,
    timing.trigger_outside_window,
    triggers.condition_outlasts_trigger,
    triggers.absent_trigger_data,
    flow.stops_itself,
    flow.unset_run_variable,
)
OF_TEMPLATE_ENTITIES: Lints[template_entities.TemplateEntity] = (
    template_entities.meter_falls_to_zero,
    template_entities.never_on,
)
OF_HELPERS: Lints[helpers.Helper] = (helpers.lone_input, helpers.longer_than_kept)
OF_LOGIC = frozenset(lint.__name__ for lint in OF_RUNNABLES)
# These hold it against the entities as they are now.
OF_STEP_VALUES: Lints[Step, EntityValues] = (
    values.impossible_state,
    values.non_numeric_state,
    values.misspelt_attribute,
    values.unknown_option,
    values.out_of_range,
    values.missing_code,
    values.tariff_reset,
    timing.no_time_in_sensor,
    attributes.attribute_type,
    attributes.attribute_scale,
)
OF_TEMPLATE_VALUES: Lints[Template, EntityValues] = (
    values.impossible_comparison,
    values.misspelt_attribute_read,
    attributes.attribute_type_read,
    expressions.numbers_as_text,
)


@dataclass(frozen=True, slots=True)
class Review:
    """What the configuration alone shows, and the parts of it that rest on entities."""

    problems: Sequence[Problem]
    steps: Sequence[Step]
    templates: Sequence[Template]
    calls: Sequence[Step]

    def against(self, entities: EntityValues) -> Iterator[list[Problem]]:
        """Yield the problems of one part after another, so that the work can be paced."""
        for step in self.steps:
            yield from _in_batches(step, entities)
        for template in self.templates:
            yield _of_values(template, entities)

    def unsettled(self) -> Review | None:
        """Return only the parts that the entities could prove wrong, if there are any.

        Most name only states that their domain always has, and so ask nothing about an entity.
        """
        steps = tuple(each for each in self.steps if _may_fail(partial(_in_batches, each)))
        reading = tuple(each for each in self.templates if _may_fail(partial(_of_values, each)))
        calls = tuple(filter(has_odd_target, self.calls))
        return Review((), steps, reading, calls) if steps or reading or calls else None


def has_odd_target(call: Step) -> bool:
    """Whether an action of one kind of entity names another kind.

    What other actions take, only their descriptions say, and those may be too narrow.
    """
    own = f"{str(call.action).partition('.')[0]}."
    return has_entity_domain(str(call.action)) and not all(
        each.startswith(own) for each in call.entity_ids
    )


class _Untold:
    """Stands in for `EntityValues`, and has none of its answers."""

    def __getattr__(self, name: str) -> NoReturn:
        raise _AskedError


class _AskedError(Exception):
    pass


def _may_fail(lint: Callable[[EntityValues], Iterable[object]]) -> bool:
    try:
        return any(lint(cast("EntityValues", _Untold())))
    except _AskedError:
        return True


def _of_values(template: Template, entities: EntityValues) -> list[Problem]:
    return _run(OF_TEMPLATE_VALUES, template, entities)


def _in_batches(step: Step, entities: EntityValues) -> Iterator[list[Problem]]:
    if len(step.entity_ids) <= _ENTITIES_AT_ONCE:
        yield step_value_problems(step, entities)
        return
    for entity_ids in batched(step.entity_ids, _ENTITIES_AT_ONCE, strict=False):
        yield step_value_problems(replace(step, entity_ids=entity_ids), entities)


def review(
    config: Any,
    steps: Iterable[Step],
    sources: Iterable[tuple[KeyPath, str]],
    functions: frozenset[str],
    whole: Runnable | None = None,
) -> Review:
    """Lint any configuration. `whole` is the automation or script, to judge its logic too."""
    steps = list(steps)
    off = {step.path for step in steps if step.switched_off}
    steps = [step for step in steps if not step.switched_off]
    found = [
        Template(path, facts_of(source), source)
        for path, source in sources
        if not any(path[:depth] in off for depth in range(len(path) + 1))
    ]
    is_automation = whole is not None and whole.is_automation
    names = Names(functions, frozenset(templates.variables_in(config)), are_all=is_automation)
    return Review(
        [
            *(problem for step in steps for problem in _run(OF_STEPS, step)),
            *(problem for template in found for problem in _run(OF_TEMPLATES, template, names)),
            *(_run(OF_RUNNABLES, whole, found) if whole else ()),
            *(
                problem
                for entity in template_entities.entities_in(config)
                for problem in _run(OF_TEMPLATE_ENTITIES, entity)
            ),
        ],
        [step for step in steps if step.entity_ids or step.type == "time"],
        [each for each in found if any(reading.entity_id for reading in each.facts.readings)],
        [step for step in steps if step.action],
    )


def review_runnable(
    runnable: Runnable, functions: frozenset[str], inputs: Mapping[str, Any] | None = None
) -> Review:
    """Lint a definition. `functions` are templates', and `inputs` are its blueprint's."""
    config, sources = runnable.config, templates_in(runnable.config)
    if inputs is None:
        whole = runnable if runnable.entity_id.startswith(("automation.", "script.")) else None
        return review(config, runnable.walk(), sources, functions, whole)
    given = _given(inputs)
    own = (each for each in sources if repr(each[1]) in given)
    return review(config, judged_steps(runnable, inputs), own, functions)


def _given(inputs: Mapping[str, Any]) -> set[str]:
    return {canonical(node) for node in nodes(inputs)}


def judged_steps(runnable: Runnable, inputs: Mapping[str, Any] | None) -> Iterator[Step]:
    """Yield a definition's steps, but of a blueprint's only some.

    A blueprint also serves the options and kinds of entity that this user has not chosen. So only
    what the user gave it is judged, and what every run passes through.
    """
    if inputs is None:
        return runnable.walk()
    given = _given(inputs)
    always = {*runnable.conditions, *runnable.actions}
    always.update(runnable.triggers if len(runnable.triggers) == 1 else ())

    def is_own(step: Step) -> bool:
        states = (step.options.get(key) for key in STATE_KEYS.get(step.section, ()))
        parts = (step.written, step.config.get("data"), *states)
        return any(canonical(part) in given for part in parts if part)

    return (step for step in runnable.walk() if step in always or is_own(step))


def helper_problems(helper: helpers.Helper) -> list[Problem]:
    """Return what a helper's settings do otherwise than they seem to."""
    return _run(OF_HELPERS, helper)


def step_value_problems(step: Step, entities: EntityValues) -> list[Problem]:
    """Return what one step wants of its entities that they cannot be or do."""
    return _run(OF_STEP_VALUES, step, entities)


def _run[*Subject](lints: Lints[*Subject], *subject: *Subject) -> list[Problem]:
    return [replace(problem, kind=lint.__name__) for lint in lints for problem in lint(*subject)]
