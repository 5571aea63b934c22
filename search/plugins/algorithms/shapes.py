"""Read from its source whether an algorithm has one of the two shapes that plylab can follow.

One is a function that calls itself in negamax form. The other is `max_value` with `min_value`.
There each call is a step down the tree, so plylab knows a node's ply, window and side. Any other
algorithm is counted and limited, and no more.
"""

import ast
import functools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from search.plugins.algorithms.definition import WINDOW, Definition
from search.plugins.algorithms.functions import Function, Place, functions_of

_SIGNS = {"max_value": 1.0, "min_value": -1.0}
_MAKES_A_CHILD = {"play", "pass_turn"}
_WAY_OUT = (
    "write it as a function that calls itself in negamax form, or as max_value and min_value, "
    "with the arguments state, depth, and alpha and beta if it prunes"
)


class Shape(NamedTuple):
    """The names of a function's arguments, by their meaning."""

    state: str
    depth: str | None
    window: tuple[str, ...]  # alpha and beta, or neither
    sign: float = 1.0  # -1.0 if its values are for the side that is not to move, as min_value's are

    @property
    def names(self) -> set[str]:
        return {self.state, *self.window, self.depth or self.state}


class _Unknown(Exception):
    """Its text says what keeps the algorithm from being followed, and what to change."""


@functools.lru_cache(maxsize=256)
def shapes_or_reason(definition: Definition, has_extra_turns: bool) -> Mapping[Place, Shape] | str:
    """Return the shape of the algorithm's own function, and of each recursive one that searches."""
    if definition.is_whole:
        return "it is a whole search, which keeps its own tree"
    if not (entry := functions_of(definition.plugin).get(definition.place)):
        return f"it is not defined by `def`; {_WAY_OUT}"
    used = list(dict.fromkeys([entry, *entry.reached]))
    if has_extra_turns and definition.reaches("moved_again"):
        return "it deals with extra turns itself; drop game.moved_again, and plylab will"
    state, depth, *window = definition.first_arguments[2:]
    shapes = {entry: Shape(state, depth, tuple(window))}
    try:
        searching = [function for function in used if function.is_recursive and _plays(function)]
        if not searching:
            raise _Unknown(f"{entry} searches by no recursive function; {_WAY_OUT}")
        shapes |= {
            function: _shape_by_names(function) for function in searching if function is not entry
        }
        for function in searching:
            _check_recursion(function, shapes)
        for function in used:
            _check_plays(function, shapes, used)
    except _Unknown as reason:
        return str(reason)
    return {
        function.place: shape._replace(depth=None) if _counts_up(function, shapes) else shape
        for function, shape in shapes.items()
    }


def helper_with_window(definition: Definition) -> Function | None:
    entry = functions_of(definition.plugin).get(definition.place)
    helpers = entry.reached if entry else []
    return next((helper for helper in helpers if set(WINDOW) <= set(helper.arguments)), None)


def _plays(function: Function) -> bool:
    return any(callee.attributes & _MAKES_A_CHILD for callee in function.reached)


def _shape_by_names(function: Function) -> Shape:
    names = function.arguments
    if "state" not in names or sum(name in names for name in WINDOW) == 1:
        raise _Unknown(f"{function} has other names for its arguments; {_WAY_OUT}")
    depth, window = "depth" if "depth" in names else None, WINDOW if "alpha" in names else ()
    return Shape("state", depth, window, _SIGNS.get(function.name, 1.0))


def _is_name(part: ast.expr | None, name: str | None) -> bool:
    return isinstance(part, ast.Name) and part.id == name


def _calls_on_children(
    function: Function, shapes: Mapping[Function, Shape]
) -> Iterator[tuple[ast.Call, Function]]:
    for call, callee in (pair for pair in function.calls if pair[1] in shapes):
        if not _is_name(callee.given(call).get(shapes[callee].state), shapes[function].state):
            yield call, callee


def _check_recursion(function: Function, shapes: Mapping[Function, Shape]) -> None:
    calls = list(_calls_on_children(function, shapes))
    if function.name not in _SIGNS and not any(callee is function for _, callee in calls):
        raise _Unknown(f"{function} does not call itself on its children; {_WAY_OUT}")
    for call, callee in calls:
        shape, where = shapes[callee], f"the call at {function.place.file}:{call.lineno}"
        if _is_negated(call, function) != (shape.sign == shapes[function].sign):
            raise _Unknown(f"{where} has its value the other way round; {_WAY_OUT}")
        for name, given in callee.given(call).items():
            # Under a bound of its own, as in MTD(f), its value would not be exact.
            is_fixed = _is_name(given, name) or isinstance(given, ast.Constant)
            if not (shape.window or name in shape.names or is_fixed):
                raise _Unknown(f"{where} changes {name}, which may be a bound; {_WAY_OUT}")


def _is_negated(call: ast.Call, function: Function) -> bool:
    """Say whether a minus stands before a call, or before the variable that gets its value."""

    def first_in(part: ast.expr) -> list[ast.expr]:
        if isinstance(part, ast.IfExp):
            return first_in(part.body) + first_in(part.orelse)
        if isinstance(part, ast.BinOp) and isinstance(part.op, ast.Mult):  # by a probability
            return first_in(part.left) + first_in(part.right)
        return first_in(part.value) if isinstance(part, ast.Subscript) else [part]

    negated, holders = [], set()
    for part in function.parts:
        match part:
            case ast.UnaryOp(ast.USub(), value) | ast.AugAssign(_, ast.Sub(), value):
                negated += first_in(value)
            case ast.BinOp(one, ast.Mult(), other) | ast.AugAssign(one, ast.Mult(), other):
                for factor, value in ((one, other), (other, one)):
                    negated += first_in(value) if ast.unparse(factor) in ("-1", "-1.0") else []
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                if call in first_in(value):
                    holders.add(ast.unparse(getattr(target, "elts", [target])[0]))
    return any(part is call or ast.unparse(part) in holders for part in negated)


def _counts_up(function: Function, shapes: Mapping[Function, Shape]) -> bool:
    """Say whether its `depth` is the plies so far, and not those that are left."""
    depths = [
        ast.unparse(given)
        for call, callee in _calls_on_children(function, shapes)
        if (given := callee.given(call).get(str(shapes[callee].depth)))
    ]
    name = shapes[function].depth
    return bool(depths) and all(depth in (name, f"{name} + 1") for depth in depths)


def _nodes_state(function: Function, shapes: Mapping[Function, Shape]) -> str | None:
    """Name the variable that can only hold the state of the node being searched."""
    name = shapes[function].state if function in shapes else "state"
    if name not in function.bound:
        return _nodes_state(function.outer, shapes) if function.outer else None
    return name if name in function.arguments and function.bound.count(name) == 1 else None


def _check_plays(
    function: Function, shapes: Mapping[Function, Shape], used: list[Function]
) -> None:
    """A move from any other state would be a step that no call has announced."""
    state = _nodes_state(function, shapes)
    calls = [part for part in function.parts if isinstance(part, ast.Call)]
    plain_plays = [call.func for call in calls if call.args and _is_name(call.args[0], state)]
    places = [
        f"{function.place.file}:{part.lineno}"
        for part in function.parts
        if isinstance(part, ast.Attribute)
        and part.attr in _MAKES_A_CHILD
        and part not in plain_plays
    ]
    is_a_helper = function not in shapes and "state" in function.arguments
    for caller in used if is_a_helper and function.attributes & _MAKES_A_CHILD else ():
        for call in (call for call, callee in caller.calls if callee is function):
            if not _is_name(function.given(call).get("state"), _nodes_state(caller, shapes)):
                places.append(f"{caller.place.file}:{call.lineno}")
    if places:
        raise _Unknown(
            f"{places[0]} plays from a state other than the one that was handed to the recursive "
            "function; play only from its argument `state`, and search each child by a call"
        )
