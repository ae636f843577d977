"""Automations that set each other off without end, or pull an entity both ways at once.

Only what happens at once and without a condition counts. A delay makes a cycle deliberate, a
condition may break it, and an on/off pair with different triggers is how automations are written.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace

from ...base.problem import Problem, Severity
from ...base.tree import as_list
from ...base.wording import listing
from ..descriptions import trigger_wish
from ..steps import Step
from .effects import TOGGLED, Effects
from .subjects import Runnable, holds_mask

_SWITCHED = ("on", "off")

type _Graph = Mapping[Hashable, Sequence[Hashable]]


def problems_between(runnables: Sequence[Runnable]) -> list[Problem]:
    """Return the loops and fights among automations, following the scripts that they call."""
    effects, fights, undoings = Effects(runnables), _Fights(), _Undoings()
    graph: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    for automation in (each for each in runnables if each.is_automation and each.is_on):
        # A copy takes the steps with it when it goes, so those of all are never held at once.
        parsed = replace(automation)
        if states := effects.of(parsed).states:
            fights.add(parsed, states)
            undoings.add(parsed, states)
            _link(graph, automation, parsed, states)
    loops = list(_loops(graph))
    looping = {name for loop in loops for name in loop.entity_ids}
    undone = (each for each in undoings.problems() if looping.isdisjoint(each.entity_ids))
    return [*loops, *fights.found.values(), *undone]


def _live_triggers(runnable: Runnable) -> Iterator[Step]:
    return (each for each in runnable.triggers if each.enabled is True)


class _Fights:
    """Automations with the same trigger and conditions that want opposite states."""

    def __init__(self) -> None:
        self.found: dict[tuple[str, str], Problem] = {}
        self._first_setters: dict[tuple[str, str], tuple[tuple[str, str], ...]] = {}

    def add(self, runnable: Runnable, states: Mapping[str, str]) -> None:
        for trigger, moment in _moments(runnable):
            for entity_id, state in states.items():
                others = dict(self._first_setters.get((moment, entity_id), ()))
                others.setdefault(state, runnable.entity_id)
                self._first_setters[moment, entity_id] = tuple(others.items())
                for wanted, other in others.items():
                    pair = other, runnable.entity_id
                    if wanted == state or TOGGLED in (wanted, state) or pair in self.found:
                        continue
                    self.found[pair] = Problem(
                        Severity.WARNING,
                        f"{other} sets {entity_id} to {wanted} and {runnable.entity_id} sets it"
                        f" to {state}. Both wait for {trigger_wish(trigger)}.",
                        kind="fight",
                        next_step="Merge them, or give them conditions that exclude each other.",
                        entity_ids=pair,
                    )


class _Undoings:
    """Automations that do nothing but take back, at once and always, what another does."""

    def __init__(self) -> None:
        self._setters: dict[tuple[str, str], str] = {}
        self._undoers: dict[tuple[str, str], str] = {}

    def add(self, runnable: Runnable, states: Mapping[str, str]) -> None:
        # One that the entity itself sets off is half of a cycle, and that may be meant.
        watched = {each for trigger in _live_triggers(runnable) for each in trigger.entity_ids}
        for entity_id in states.keys() - watched:
            self._setters.setdefault((entity_id, states[entity_id]), runnable.entity_id)
        is_unguarded = all(each.switched_off for each in runnable.conditions)
        if not (is_unguarded and len(runnable.actions) == len(states) == 1):
            return
        for entity_id, new in (c for trigger in _live_triggers(runnable) for c in _causes(trigger)):
            # A toggle that resets itself serves as a button, and a relay gives a pulse that way.
            is_button = entity_id.startswith(("input_boolean.", "switch."))
            if states.get(entity_id, new) != new and not is_button:
                self._undoers[entity_id, new] = runnable.entity_id

    def problems(self) -> Iterator[Problem]:
        for (entity_id, state), undoer in self._undoers.items():
            if (setter := self._setters.get((entity_id, state), undoer)) != undoer:
                yield Problem(
                    Severity.WARNING,
                    f"{setter} turns {entity_id} {state}, and {undoer} takes that back at once.",
                    kind="fight",
                    next_step=f"Give {undoer} a condition or a `for`, or remove one of them.",
                    entity_ids=(setter, undoer),
                )


def _moments(runnable: Runnable) -> Iterator[tuple[Step, str]]:
    """Yield each trigger with a text that is equal whenever two automations run together."""
    conditions = [each for each in runnable.conditions if not each.switched_off]
    guard = " ".join(sorted(each.fingerprint() for each in conditions))
    # These give the same words another meaning in each automation.
    private = [runnable.config.get(key) for key in ("variables", "trigger_variables")]
    for trigger in _live_triggers(runnable):
        moment = f"{trigger.fingerprint(*(() if conditions else ('id',)))} {guard} {private}"
        if not holds_mask(moment) and "this." not in moment:
            yield trigger, moment


def _loops(graph: _Graph) -> Iterator[Problem]:
    """Yield each ring of automations that keeps switching entities back and forth."""
    for ring in _rings(graph):
        members = sorted((n for n in ring if isinstance(n, Runnable)), key=lambda n: n.entity_id)
        changes = {node for node in ring if isinstance(node, tuple)}
        # A ring that only ever sets "on", as two switches kept in step do, comes to rest.
        switched = sorted({e for e, _ in changes if all((e, s) in changes for s in _SWITCHED)})
        # In single mode, a lone automation is still running when it triggers itself.
        is_held_back = len(members) == 1 and members[0].config.get("mode", "single") == "single"
        if len(switched) * 2 == len(changes) and not is_held_back:
            names = tuple(member.entity_id for member in members)
            who = "sets itself" if len(names) == 1 else "set each other"
            yield Problem(
                Severity.ERROR,
                f"{listing(names, 'and')} {who} off without end, switching"
                f" {listing(switched, 'and')} on and off.",
                kind="loop",
                next_step="Add a condition that ends the cycle, or narrow a trigger.",
                entity_ids=names,
            )


def _link(
    graph: defaultdict[Hashable, list[Hashable]],
    node: Runnable,
    parsed: Runnable,
    states: Mapping[str, str],
) -> None:
    """Link each (entity, state) to the automation if it starts it, and that to what it sets."""
    if not all(each.switched_off for each in parsed.conditions):
        return
    causes = [cause for trigger in _live_triggers(parsed) for cause in _causes(trigger)]
    for cause in causes:
        graph[cause].append(node)
    for entity_id, state in states.items() if causes else ():
        graph[node] += [(entity_id, each) for each in _SWITCHED if state in (each, TOGGLED)]


def _causes(trigger: Step) -> Iterator[tuple[str, str]]:
    options = trigger.options
    if options.get("for") or "attribute" in options or options.get("behavior", "each") != "each":
        return
    for old, new in (_SWITCHED, _SWITCHED[::-1]):
        if trigger.type == "state":
            fires = _admits(options, "from", old) and _admits(options, "to", new)
        else:
            fires = trigger.type.endswith(f".turned_{new}")
        yield from ((entity_id, new) for entity_id in trigger.entity_ids if fires)


def _admits(options: Mapping[str, object], side: str, state: str) -> bool:
    return state in (as_list(options.get(side)) or [state]) and state not in as_list(
        options.get(f"not_{side}")
    )


def _rings(graph: _Graph) -> Iterator[list[Hashable]]:
    """Yield the strongly connected components with more than one node (Kosaraju's method)."""
    backwards: dict[Hashable, list[Hashable]] = defaultdict(list)
    for node, successors in graph.items():
        for successor in successors:
            backwards[successor].append(node)
    seen: set[Hashable] = set()
    order = [finished for node in graph for finished in _depth_first(graph, node, seen)]
    seen.clear()
    for node in reversed(order):
        if len(component := list(_depth_first(backwards, node, seen))) > 1:
            yield component


def _depth_first(graph: _Graph, root: Hashable, seen: set[Hashable]) -> Iterator[Hashable]:
    """Yield the unseen nodes below a root, each after its successors."""
    stack = [] if root in seen else [(root, iter(graph.get(root, ())))]
    seen.add(root)
    while stack:
        node, successors = stack[-1]
        if (successor := next((each for each in successors if each not in seen), None)) is None:
            stack.pop()
            yield node
        else:
            seen.add(successor)
            stack.append((successor, iter(graph.get(successor, ()))))
