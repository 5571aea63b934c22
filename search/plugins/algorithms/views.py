"""The `game` and the `evaluate` that a user's algorithm is given, compiled or not."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from search.game_types import State, UsersMove
from search.games.contract import NO_MOVES_AT_CHANCE, Evaluator, Rules
from search.hashing import scramble
from search.jit.callable_tuples import compilable_call
from search.jit.functions import compilable, compilable_methods
from search.jit.membership import is_among
from search.plugins.algorithms.aiding import SearchContext
from search.plugins.algorithms.ledger import PASS
from search.plugins.algorithms.limits import stop_if_due
from search.plugins.algorithms.move_orders import as_the_agent_would, best_first, by_the_aids
from search.plugins.jit.extending import CompiledValue
from search.runtime.meter import visit
from search.runtime.utility import utility
from search.techniques.move_ordering import STATIC
from search.techniques.transposition_table import NO_MOVE
from search.values import within_range

CANNOT_PASS = "game.pass_turn was given a state in which game.can_pass is false"
MOST_CHOICES = 2**31
BAD_CHOICES = f"game.random needs a whole number from 1 to {MOST_CHOICES:,}"
_NO_MOVES = "it asks for the moves of a finished game; ask game.is_over first"
_ILLEGAL = "game.play was given a move that is not among game.moves(state)"
_NOT_AT_ROOT = "its move is not one of the root's"
_NO_RESULT = "game.result was given an unfinished game; ask game.is_over first"


@compilable
def random_below(chance: int, choices: int) -> int:
    """Hash a counter into a whole number from 0 to `choices - 1`."""
    if not 1 <= choices <= MOST_CHOICES:
        raise ValueError(BAD_CHOICES)
    return ((scramble(chance) >> 31) * choices) >> 31


@compilable
def _check_is_a_turn(game: SearchContext, state: State) -> None:
    if game.rules.is_chance(state):
        raise ValueError(NO_MOVES_AT_CHANCE)


@compilable
def _is_legal(rules: Rules, state: State, move: UsersMove) -> bool:
    if rules.is_over(state):
        return False
    if rules.is_chance(state):
        for outcome in rules.outcomes(state):  # noqa: SIM110, since Numba has no `any`
            if rules.users_move(outcome) == move:
                return True
        return False
    return is_among(rules.users_moves(state), move)


@compilable
def _count_child(game: SearchContext, child: State, move: int) -> None:
    ledger = game.ledger
    visit(game.meter, ledger.ply + 1)
    game.aids.note_play(game, child, move)
    ledger.plays += 1


@compilable
def _as_if_turns_alternate(game: SearchContext, state: State, value: float) -> float:
    """Code that plylab follows takes it that the turn has passed in each child."""
    rules, ledger = game.rules, game.ledger
    if rules.moved_again(state) and ledger.turns_values:
        is_this_node = rules.key(state) ^ ledger.ply == ledger.key
        return value if is_this_node else -value
    return value


@compilable
def _number_at_root(game: SearchContext, move: UsersMove) -> int:
    if move is None:
        return NO_MOVE
    for rank in range(game.ledger.root_count):
        if game.rules.users_move(game.meter.root_moves[rank]) == move:
            return int(game.meter.root_moves[rank])
    raise ValueError(_NOT_AT_ROOT)


@compilable_methods
class GameView(SearchContext):
    """It has the methods of `UsersGame`, and trusts the types of their arguments."""

    __slots__ = ()

    def unlisted_moves(self, state: State) -> Collection[UsersMove]:
        """Return an unfinished game's moves. To make a list of them costs more than a node."""
        return self.rules.users_moves(state)

    def unlisted_ordered_moves(self, state: State) -> Collection[UsersMove]:
        return best_first(self.rules, state, self.ledger, True)

    def each_move(self, state: State) -> Collection[UsersMove]:
        if self.rules.is_over(state):
            raise ValueError(_NO_MOVES)
        _check_is_a_turn(self, state)
        return self.unlisted_moves(state)

    def each_ordered_move(self, state: State) -> Collection[UsersMove]:
        if self.rules.is_over(state):
            raise ValueError(_NO_MOVES)
        _check_is_a_turn(self, state)
        return self.unlisted_ordered_moves(state)

    def moves(self, state: State) -> Sequence[UsersMove]:
        """An empty list is a slice of another, which tells the compiler its type."""
        _check_is_a_turn(self, state)
        kept = self.ledger.moves_kept
        moves = [0][:0] if self.rules.is_over(state) else list(self.unlisted_moves(state))
        self.ledger.moves_kept = kept
        return moves

    def ordered_moves(self, state: State) -> Sequence[UsersMove]:
        _check_is_a_turn(self, state)
        kept = self.ledger.moves_kept
        moves = [0][:0] if self.rules.is_over(state) else list(self.unlisted_ordered_moves(state))
        self.ledger.moves_kept = kept
        return moves

    def chances(self, state: State) -> list[tuple[UsersMove, float]]:
        rules, probabilities = self.rules, [1.0][:0]
        outcomes: list[CompiledValue] = [0][:0]
        if rules.is_chance(state):
            shares = rules.probabilities(state)
            for rank, outcome in enumerate(rules.outcomes(state)):
                outcomes.append(rules.users_move(outcome))
                probabilities.append(shares[rank])
        return list(zip(outcomes, probabilities))  # noqa: B905

    def play(self, state: State, move: UsersMove) -> State:
        """An illegal move would give a state that no game can reach, and no error."""
        if not _is_legal(self.rules, state, move):
            raise ValueError(_ILLEGAL)
        return self.play_listed(state, move)

    def play_listed(self, state: State, move: UsersMove) -> State:
        number = self.rules.number_of(state, move)
        child = self.rules.play(state, number)
        _count_child(self, child, number)
        return child

    def can_pass(self, state: State) -> bool:
        return self.rules.can_pass(state)

    def pass_turn(self, state: State) -> State:
        if not self.rules.can_pass(state):
            raise ValueError(CANNOT_PASS)
        child = self.rules.pass_turn(state)
        _count_child(self, child, PASS)
        return child

    def is_over(self, state: State) -> bool:
        return self.rules.is_over(state)

    def result(self, state: State) -> int:
        if not self.rules.is_over(state):
            raise ValueError(_NO_RESULT)
        self.ledger.has_own_wins = True
        value = _as_if_turns_alternate(self, state, 1.0 * self.rules.final_value(state))
        return int(value > 0) - int(value < 0)

    def evaluate(self, state: State) -> float:
        meter, ledger, rules = self.meter, self.ledger, self.rules
        meter.scored += 1
        if rules.is_over(state):  # if the node has played, this is a child, and not the node itself
            ledger.has_our_wins = True
            ledger.searched = min(ledger.searched + 1, ledger.plays)
            value = 1.0 * utility(rules, meter, state, ledger.ply + (ledger.plays > 0))
        else:
            meter.guesses += 1
            value = 1.0 * self.evaluator.score(rules, state)
        return _as_if_turns_alternate(self, state, value)

    def moved_again(self, state: State) -> bool:
        return self.rules.moved_again(state)

    def is_quiet(self, state: State) -> bool:
        return self.rules.is_quiet(state)

    def is_urgent(self, state: State, move: UsersMove) -> bool:
        return self.rules.is_urgent(state, self.rules.number_of(state, move))

    def key(self, state: State) -> int:
        return self.rules.key(state)

    def random(self, choices: int) -> int:
        self.ledger.chance += 1
        return random_below(self.ledger.chance, choices)

    def tally(self, slot: int, amount: int) -> None:
        self.ledger.tallies[slot] += amount | 0  # which refuses a float

    def report(self, move: UsersMove, value: float | None) -> None:
        """Deepening keeps the best move of a recursive function, so it has no need of this."""
        ledger = self.ledger
        if ledger.is_whole:
            ledger.root_move = _number_at_root(self, move)
            ledger.reported_value = math.nan if value is None else within_range(value)
            stop_if_due(self.meter, ledger)

    def choose(self, move: UsersMove) -> None:
        """Take the move that the algorithm has returned. A value stands only for its own move."""
        ledger, number = self.ledger, _number_at_root(self, move)
        if number != ledger.root_move:
            ledger.root_move, ledger.reported_value = number, math.nan


@compilable_methods
class OrderedGameView(GameView):
    """Any algorithm can have `static` ordering, and a shuffled root."""

    __slots__ = ()

    def unlisted_moves(self, state: State) -> Collection[UsersMove]:
        return as_the_agent_would(self, state, False)

    def unlisted_ordered_moves(self, state: State) -> Collection[UsersMove]:
        return as_the_agent_would(self, state, True)


@compilable_methods
class AidedGameView(GameView):
    __slots__ = ()

    def unlisted_moves(self, state: State) -> Collection[UsersMove]:
        return by_the_aids(self, state, 0)

    def unlisted_ordered_moves(self, state: State) -> Collection[UsersMove]:
        return by_the_aids(self, state, STATIC)


@compilable_call
class Evaluate(NamedTuple):
    game: GameView
    evaluator: Evaluator  # a second field keeps Numba from taking this for a tuple of games

    def __call__(self, state: State) -> float:
        return float(self.game.evaluate(state))
