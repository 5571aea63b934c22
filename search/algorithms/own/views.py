"""The `game` and the `evaluate` that a user's algorithm is given."""

import ctypes
from typing import Any, NamedTuple

from search.jit.callable_tuples import compilable_call
from search.jit.functions import compilable, compilable_methods, compiled_as
from search.jit.structs import Struct, as_array
from search.runtime.utility import utility
from search.values import MAX_BRANCHING, MAX_DEPTH

_ROOM = MAX_BRANCHING * (MAX_DEPTH + 1)
_MAX_PRIORITY = 2.0**20


class CallStack(Struct):
    _fields_ = (
        ("ply", ctypes.c_int64),  # how deeply the calls are nested
        ("is_over", ctypes.c_bool),  # in the innermost call's state
        ("key", ctypes.c_int64),  # of that state, where it must be told from a child
        ("repeats", ctypes.c_int64),  # the nested calls that were on their caller's own state
        ("is_shuffled", ctypes.c_bool),  # so the root takes its moves from the meter
        ("algorithm", ctypes.c_int64),  # its address, once it is compiled
        ("moves_kept", ctypes.c_int64),  # for the calls that have not yet returned
        ("moves", ctypes.c_int64 * _ROOM),
        ("promises", ctypes.c_double * MAX_BRANCHING),
    )


@compilable
def note_node(rules: Any, stack: CallStack, state: Any, may_repeat: bool) -> None:
    stack.is_over = rules.is_over(state)
    stack.key = rules.key(state) if may_repeat or rules.moved_again(state) else 0


@compilable
def is_seen_from_the_other_side(rules: Any, stack: CallStack, state: Any) -> bool:
    """Say whether this is a child in which, unknown to the algorithm, the turn has not passed."""
    return bool(rules.moved_again(state) and rules.key(state) != stack.key)


@compilable
def promise(rules: Any, state: Any, move: int) -> float:
    """Rank a move as `static` ordering does: urgent ones first, and then by priority."""
    priority = min(max(1.0 * rules.priority(state, move), -_MAX_PRIORITY), _MAX_PRIORITY)
    return float(priority + 4 * _MAX_PRIORITY * rules.is_urgent(state, move))


def _sorted_on_the_stack(rules: Any, state: Any, stack: CallStack) -> Any:
    """Sort by insertion. Allocating a list would cost more than a node does."""
    first = end = stack.moves_kept
    if first > _ROOM - MAX_BRANCHING:
        raise MemoryError("too many lists of moves are in use")
    for move in rules.moves(state):
        own, place = promise(rules, state, move), end - first
        while place > 0 and stack.promises[place - 1] < own:
            stack.promises[place] = stack.promises[place - 1]
            stack.moves[first + place] = stack.moves[first + place - 1]
            place -= 1
        stack.promises[place], stack.moves[first + place] = own, move
        end += 1
    stack.moves_kept = end
    return as_array(stack.moves, _ROOM)[first:end]


@compiled_as(_sorted_on_the_stack)
def best_first(rules: Any, state: Any, stack: Any) -> list[int]:
    return sorted(rules.moves(state), key=lambda move: -promise(rules, state, move))


@compilable_methods
class GameView(NamedTuple):
    rules: Any
    meter: Any
    stack: Any
    options: tuple[Any, ...]

    def moves(self, state: Any) -> Any:
        return self.rules.moves(state)

    def ordered_moves(self, state: Any) -> Any:
        return best_first(self.rules, state, self.stack)

    def play(self, state: Any, move: int) -> Any:
        return self.rules.play(state, move)

    def is_over(self, state: Any) -> Any:
        return self.rules.is_over(state)

    def is_quiet(self, state: Any) -> Any:
        return self.rules.is_quiet(state)

    def is_urgent(self, state: Any, move: int) -> Any:
        return self.rules.is_urgent(state, move)

    def key(self, state: Any) -> Any:
        return self.rules.key(state)


class OrderedGameView(GameView):
    """Under `agent.ordering=static`, any algorithm gets its moves in the game's order."""

    __slots__ = ()
    moves = GameView.ordered_moves


@compilable_call
class Evaluate(NamedTuple):
    rules: Any
    evaluator: Any
    meter: Any
    stack: Any

    def __call__(self, state: Any) -> float:
        rules, stack = self.rules, self.stack
        sign = -1.0 if is_seen_from_the_other_side(rules, stack, state) else 1.0
        if rules.is_over(state):  # unless that is the caller's own state, it is a child's
            distance = stack.ply - stack.repeats + (not stack.is_over)
            return sign * utility(rules, self.meter, state, distance)
        self.meter.guesses += 1
        return float(sign * self.evaluator.score(rules, state))
