"""Which states of an entity a template cannot tell apart, so that one rendering serves for all."""

import operator
from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any

from jinja2 import Environment, TemplateSyntaxError, nodes

from ...base.numbers import finite_number
from ..ids import Certainty
from .facts import facts_of

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "lt": operator.lt,
    "lteq": operator.le,
    "gt": operator.gt,
    "gteq": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_FILTERS: dict[str, Callable[[Any], Any]] = {"float": float, "int": int, "abs": abs}
_STATE_FUNCTIONS = ("states", "is_state", "has_value")
_IMPORTS: tuple[type[nodes.Node], ...] = (nodes.Import, nodes.FromImport, nodes.Include)
# Up to here, a whole number is the same as a float.
_LARGEST = 1e15

type _Formula = Callable[[float], Any]
"""What a part of a template makes of a reading."""


def sides_of(template: str, entity_id: str) -> Callable[[str], Hashable] | None:
    """Return a key that is equal for states of an entity with which a template gives the same.

    Readings that it only reckons with and compares, as in `states('sensor.x') | float / 1000 > 5`,
    have one key for each outcome. There is no key if it may read more of the entity than its state.
    """
    facts = facts_of(template)
    is_dynamic = any(each.certainty is Certainty.DYNAMIC for each in facts.lookups)
    if is_dynamic or facts.domains or "expand" in template:
        return None
    try:
        tree = Environment().parse(template)
    except TemplateSyntaxError:
        return None
    reads = sum(_reader(call, entity_id) is not None for call in tree.find_all(nodes.Call))
    if not reads or reads != template.lower().count(entity_id) or any(map(tree.find, _IMPORTS)):
        return None
    uses = _Uses(entity_id)
    if not uses.only_compare(tree):
        return str

    def side(text: str) -> Hashable:
        if (number := finite_number(text)) is None or abs(number) > _LARGEST:
            return text
        try:
            # A formula that fails does so even if nothing is made of it.
            for formula in uses.variables.values():
                formula(number)
            return bytes(test(number) for test in uses.tests)
        except ArithmeticError, ValueError:
            return text

    return side


def _reader(node: nodes.Node, entity_id: str) -> str | None:
    """Return the name of the function with which a node reads the entity's state and no more."""
    match node:
        case nodes.Call(
            node=nodes.Name(name=name),
            args=[nodes.Const(value=read), *others],
            kwargs=[],
            dyn_args=None,
            dyn_kwargs=None,
        ) if read == entity_id and name in _STATE_FUNCTIONS:
            return None if others and name == "states" else name
    return None


def _are_words(node: nodes.Node) -> bool:
    """Whether it is one or more texts that no reading is equal to."""
    items = node.items if isinstance(node, nodes.List | nodes.Tuple) else [node]
    return all(isinstance(n, nodes.Const) and finite_number(n.value) is None for n in items)


class _Uses:
    """A template's comparisons of one entity's reading, and the variables that lead to them."""

    def __init__(self, entity_id: str) -> None:
        self._entity_id = entity_id
        self.variables: dict[str, _Formula] = {}
        self.tests: list[_Formula] = []

    def only_compare(self, tree: nodes.Template) -> bool:
        """Gather them, and tell whether a reading has no other use."""
        stores = Counter(each.name for each in tree.find_all(nodes.Name) if each.ctx != "load")
        others = []
        for node in tree.body:
            match node:
                case nodes.Assign(target=nodes.Name(name=name), node=value) if stores[name] == 1:
                    if formula := self._formula(value):
                        self.variables[name] = formula
                        continue
            others.append(node)
        return all(map(self._is_compared, others))

    def _is_state(self, node: nodes.Node | None) -> bool:
        return node is not None and _reader(node, self._entity_id) == "states"

    def _is_compared(self, node: nodes.Node) -> bool:
        match node:
            case nodes.Name(name=name):
                return name not in self.variables
            case nodes.Call(args=[_, *wanted]) if reader := _reader(node, self._entity_id):
                return reader != "states" and all(map(_are_words, wanted))
            case nodes.Filter(name="is_number", node=read) if self._is_state(read):
                return True
            case nodes.Compare(
                expr=read,
                ops=[nodes.Operand(op="in" | "notin", expr=nodes.List() | nodes.Tuple() as words)]
                | [nodes.Operand(op="eq" | "ne", expr=words)],
            ) if self._is_state(read):
                return _are_words(words)
            case nodes.Compare(expr=first, ops=operands):
                lefts = [first, *(each.expr for each in operands)]
                pairs = zip(lefts, operands, strict=False)
                tests = [self._joined(left, each.op, each.expr) for left, each in pairs]
                if all(tests):
                    self.tests += filter(None, tests)
                    return True
        return all(map(self._is_compared, node.iter_child_nodes()))

    def _joined(self, left: nodes.Node, sign: str, right: nodes.Node) -> _Formula | None:
        join, one, other = _OPERATORS.get(sign), self._formula(left), self._formula(right)
        return (lambda x: join(one(x), other(x))) if join and one and other else None

    def _formula(self, node: nodes.Node) -> _Formula | None:
        match node:
            case nodes.Const(value=int() | float() as number):
                return lambda _: number
            case nodes.Name(name=name):
                return self.variables.get(name)
            case nodes.Neg(node=value):
                return self._joined(nodes.Const(0), "-", value)
            case nodes.BinExpr(left=left, right=right):
                return self._joined(left, node.operator, right)
            case nodes.Filter(node=nodes.Node() as value, dyn_args=None, dyn_kwargs=None):
                if (apply := _filter(node)) is None:
                    return None
                if self._is_state(value):
                    return apply if node.name in ("float", "int") else None
                if inner := self._formula(value):
                    return lambda x: apply(inner(x))
        return None


def _filter(node: nodes.Filter) -> _Formula | None:
    """Return what a filter does to a number, which has no use for a default."""
    match node.name, node.args, node.kwargs:
        case "round", [], []:
            return lambda x: round(float(x))
        case "round", [nodes.Const(value=int() as digits)], [] if 0 <= digits <= 15:
            return lambda x: round(float(x), digits)
        case (name, [] | [nodes.Const() | nodes.Neg(node=nodes.Const())], []) | (
            name,
            [],
            [nodes.Keyword(key="default", value=nodes.Const())],
        ):
            return _FILTERS.get(name)
    return None
