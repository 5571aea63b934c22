"""The table, move ordering and the best line, for a node that a user's code searches.

The built-in searches call `node_hooks` as they go. Here the same hooks are called around the user's
calls, and the best move is worked out from what those return.
"""

from typing import Any, NamedTuple

from search.algorithms.extra_turns import extended
from search.jit.functions import compilable, compilable_methods
from search.plugins.algorithms.path import PathStep
from search.runtime.meter import end_line, follow_if
from search.techniques.move_ordering import follow_path
from search.techniques.node_hooks import UNKNOWN, Aids
from search.techniques.transposition_table import NO_MOVE
from search.values import MAX_DEPTH

# fmt: off


@compilable_methods
class Unaided(NamedTuple):
    def go_down(self, game: Any, child: Any, ply: int, move: int) -> None:
        pass

    def note_value(self, game: Any, ply: int, move: int, value: float) -> None:
        pass

    def note_leaf(self, game: Any, ply: int, move: int, value: float) -> None:
        pass

    def extended(self, game: Any, state: Any, ply: int, depth: Any) -> Any:
        return depth

    def recall(self, game: Any, state: Any, ply: int,
               depth: Any, alpha: float, beta: float) -> float:
        return 1.0 * UNKNOWN

    def remember(self, game: Any, state: Any, ply: int, value: float) -> None:
        pass


@compilable_methods
class Aided(NamedTuple):
    hooks: Aids

    def go_down(self, game: Any, child: Any, ply: int, move: int) -> None:
        """The code is about to search this move of the node at `ply`."""
        step, space = game.path.steps[ply], self.hooks.space
        if step.is_aided and move != step.move:
            _weigh_last_move(self.hooks, game.meter, step, ply)
        if ply < MAX_DEPTH:
            space.frames[ply].move = move
            follow_path(game.rules, space, child, ply + 1)
            end_line(game.meter, ply + 1)

    def note_value(self, game: Any, ply: int, move: int, value: float) -> None:
        """A move's last value is the one that counts, since it may be searched again."""
        step = game.path.steps[ply]
        step.move, step.value = move, value

    def note_leaf(self, game: Any, ply: int, move: int, value: float) -> None:
        step = game.path.steps[ply]
        if step.is_aided:
            _weigh_last_move(self.hooks, game.meter, step, ply)
            end_line(game.meter, ply + 1)
            step.move, step.value = move, value

    def extended(self, game: Any, state: Any, ply: int, depth: Any) -> Any:
        return extended(game.rules, self.hooks, game.meter, state, ply, depth)

    def recall(self, game: Any, state: Any, ply: int,
               depth: Any, alpha: float, beta: float) -> float:
        """Return what the table knows, if that settles the node."""
        if depth < 1 or depth != int(depth) or depth > MAX_DEPTH or game.rules.is_over(state):
            return 1.0 * UNKNOWN
        step = game.path.steps[ply]
        step.is_aided, step.arranged = True, -1
        step.alpha, step.beta, step.move = alpha, beta, NO_MOVE
        return 1.0 * self.hooks.recall(game.rules, game.meter, state, ply, int(depth), alpha, beta)

    def remember(self, game: Any, state: Any, ply: int, value: float) -> None:
        step = game.path.steps[ply]
        if not step.is_aided:
            return
        depth = int(step.depth)
        if step.move >= 0 and min(step.value, value) >= step.beta:
            self.hooks.note_cutoff(game.rules, state, ply, depth, step.move)
        _weigh_last_move(self.hooks, game.meter, step, ply)
        if ply and value != step.alpha:  # no line leads to this value
            end_line(game.meter, ply)
        self.hooks.remember(game.meter, ply, depth, value, step.beta)

# fmt: on


@compilable
def _weigh_last_move(hooks: Aids, meter: Any, step: PathStep, ply: int) -> None:
    if step.move >= 0 and step.alpha < step.value < step.beta:
        step.alpha = step.value
        hooks.note_best(ply, step.move)
        follow_if(True, meter, ply, step.move)
    step.move = NO_MOVE
