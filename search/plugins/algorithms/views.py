"""The `game` and the `evaluate` that a user's algorithm is given."""

from typing import Any, NamedTuple

from search.jit.callable_tuples import compilable_call
from search.jit.functions import compilable_methods
from search.plugins.algorithms.move_orders import best_first, by_the_aids
from search.plugins.algorithms.path import ITSELF, PASS, locate, note_play, note_score
from search.runtime.utility import utility
from search.techniques.move_ordering import STATIC
from search.techniques.transposition_table import NO_MOVE

CANNOT_PASS = "game.pass_turn was given a state in which game.can_pass is false"


@compilable_methods
class GameView(NamedTuple):
    meter: Any
    path: Any
    rules: Any
    evaluator: Any
    aids: Any
    options: tuple[Any, ...]

    def moves(self, state: Any) -> Any:
        return self.rules.moves(state)

    def ordered_moves(self, state: Any) -> Any:
        return best_first(self.rules, state, self.path, True)

    def play(self, state: Any, move: int) -> Any:
        child = self.rules.play(state, move)
        note_play(self, state, move, child)
        return child

    def can_pass(self, state: Any) -> Any:
        return self.rules.can_pass(state)

    def pass_turn(self, state: Any) -> Any:
        if not self.rules.can_pass(state):
            raise ValueError(CANNOT_PASS)
        child = self.rules.pass_turn(state)
        note_play(self, state, PASS, child)
        return child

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


@compilable_methods
class AidedGameView(GameView):
    __slots__ = ()

    def moves(self, state: Any) -> Any:
        return by_the_aids(self, state, 0)

    def ordered_moves(self, state: Any) -> Any:
        return by_the_aids(self, state, STATIC)


@compilable_call
class Evaluate(NamedTuple):
    game: Any
    evaluator: Any

    def __call__(self, state: Any) -> float:
        game = self.game
        ply, move = locate(game.path, game.rules.key(state), True)
        if game.rules.is_over(state):
            value = 1.0 * utility(game.rules, game.meter, state, ply + (move != ITSELF))
        else:
            game.meter.guesses += 1
            value = 1.0 * self.evaluator.score(game.rules, state)
        if move in (ITSELF, NO_MOVE):
            return float(value)
        if game.rules.moved_again(state):  # and the code takes it that the turn has passed
            value = -value
        if ply >= game.path.floor:
            note_score(game, state, ply, move, -value)
        return float(value)
