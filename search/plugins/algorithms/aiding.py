"""The table, move ordering and the best line, for a node that a user's code searches.

The built-in searches call `node_hooks` as they go. Here the same hooks are called around the user's
calls, and the best move is worked out from what those return.
"""

from typing import NamedTuple, TypeAlias

from search.algorithms.extra_turns import extended
from search.game_types import State
from search.games.contract import Evaluator, Rules
from search.jit.functions import compilable, compilable_methods
from search.plugins.algorithms.ledger import REMEMBERED, AidedNode, Ledger
from search.runtime.meter import Meter, end_line, follow_if
from search.techniques.move_ordering import follow_path
from search.techniques.node_hooks import UNKNOWN, Aids
from search.techniques.transposition_table import NO_MOVE
from search.values import MAX_DEPTH

#: For a whole search: its depth, nodes, playouts and increment_ms.
AgentsLimits: TypeAlias = tuple[int | None, int | None, int | None, float]

#: The last argument of a user's kernel: the ledger, and the agent's options and limits.
Memory: TypeAlias = tuple[Ledger, tuple[object, ...], AgentsLimits]


class SearchContext(NamedTuple):
    """All that a user's search runs with. `GameView` adds the methods that their code calls."""

    meter: Meter
    ledger: Ledger
    rules: Rules
    evaluator: Evaluator
    aids: "Aided | Unaided"
    options: tuple[object, ...]  # the values of those that the agent sets, for compiled code
    limits: AgentsLimits


@compilable_methods
class Unaided(NamedTuple):
    """It stands for `Aided` where the agent has no technique, and compiles to nothing."""

    hooks: Aids

    def note_play(self, game: SearchContext, child: State, move: int) -> None:
        pass

    def go_down(self, game: SearchContext, child: State) -> int:
        return NO_MOVE

    def note_value(self, game: SearchContext, ply: int, move: int, value: float) -> None:
        pass

    def extended(self, game: SearchContext, state: State, ply: int, depth: int) -> int:
        return depth

    def recall(
        self, game: SearchContext, state: State, ply: int, depth: int, alpha: float, beta: float
    ) -> float:
        return 1.0 * UNKNOWN

    def remember(self, game: SearchContext, state: State, ply: int, value: float) -> None:
        pass

    def has_line(self, game: SearchContext, first_move: int) -> bool:
        return False


@compilable_methods
class Aided(NamedTuple):
    hooks: Aids

    def note_play(self, game: SearchContext, child: State, move: int) -> None:
        """The code may make all its children first, so each is known again by its key."""
        node, slot = game.ledger.nodes[game.ledger.ply], game.ledger.plays & (REMEMBERED - 1)
        node.keys[slot], node.moves[slot] = game.rules.sibling_key(child), move

    def go_down(self, game: SearchContext, child: State) -> int:
        """The code is about to search a child. Return the move that made it."""
        ply, space = game.ledger.ply, self.hooks.space
        node = game.ledger.nodes[ply]
        move = _move_to(node, game.ledger.plays, game.rules.sibling_key(child))
        if node.is_open and move != node.move:
            _weigh_last_move(self.hooks, game.meter, node, ply)
        space.frames[ply].move = move
        follow_path(game.rules, space, child, ply + 1)
        end_line(game.meter, ply + 1)
        game.ledger.nodes[ply + 1].is_open = False
        return move

    def note_value(self, game: SearchContext, ply: int, move: int, value: float) -> None:
        """A move's last value is the one that counts, since it may be searched again."""
        node = game.ledger.nodes[ply]
        node.move, node.value = move, value

    def extended(self, game: SearchContext, state: State, ply: int, depth: int) -> int:
        return extended(game.rules, self.hooks, game.meter, state, ply, depth)

    def recall(
        self, game: SearchContext, state: State, ply: int, depth: int, alpha: float, beta: float
    ) -> float:
        """Return what the table knows, if that settles the node."""
        if depth < 1 or depth != int(depth) or depth > MAX_DEPTH or game.rules.is_over(state):
            return 1.0 * UNKNOWN
        node = game.ledger.nodes[ply]
        node.key, node.is_open, node.depth = game.rules.key(state), True, int(depth)
        node.alpha, node.beta, node.move, node.arranged = alpha, beta, NO_MOVE, -1
        return 1.0 * self.hooks.recall(game.rules, game.meter, state, ply, int(depth), alpha, beta)

    def remember(self, game: SearchContext, state: State, ply: int, value: float) -> None:
        node = game.ledger.nodes[ply]
        if not node.is_open:
            return
        is_a_move = node.move >= 0 and not game.rules.is_chance(state)
        if is_a_move and min(node.value, value) >= node.beta:
            self.hooks.note_cutoff(game.rules, state, ply, node.depth, node.move)
        _weigh_last_move(self.hooks, game.meter, node, ply)
        if ply and (value != node.alpha or game.rules.is_chance(state)):  # no line leads to it
            end_line(game.meter, ply)
        self.hooks.remember(game.meter, ply, node.depth, value, node.beta)

    def has_line(self, game: SearchContext, first_move: int) -> bool:
        return bool(game.meter.lines[game.meter.line_of[0]] == first_move)


@compilable
def _move_to(node: AidedNode, plays: int, key: int) -> int:
    for made in range(plays - 1, max(plays - REMEMBERED, 0) - 1, -1):
        if node.keys[made & (REMEMBERED - 1)] == key:
            return int(node.moves[made & (REMEMBERED - 1)])
    return NO_MOVE


@compilable
def _weigh_last_move(hooks: Aids, meter: Meter, node: AidedNode, ply: int) -> None:
    if node.move >= 0 and node.alpha < node.value < node.beta:
        node.alpha = node.value
        hooks.note_best(ply, node.move)
        follow_if(True, meter, ply, node.move)
    node.move = NO_MOVE
