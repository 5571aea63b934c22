"""In Isolation two knights move, visited cells stay blocked, and the side with no move loses."""

from collections.abc import Collection
from typing import NamedTuple

from search.game_types import Move, State
from search.games.board_view import Occupant
from search.games.boards.cell_sets import cells, count, folded, toggle
from search.games.boards.geometry import Rectangle
from search.games.contract import Game, as_rules, checked_weights, evaluator, game_rules
from search.hashing import combined
from search.jit.functions import compilable
from search.jit.lookup_tables import LookupTable
from search.validation import number
from search.values import LOSS, Value


class IsolationState(NamedTuple):
    free: int  # the set of cells never visited
    mover: int  # the cell of the side to move; before its first move, rows * cols
    other: int


@game_rules(scores=int)
class KnightsIsolation(NamedTuple):
    jumps: LookupTable[int]  # for each cell, the set of cells a knight's move away; last, all cells
    remoteness: LookupTable[int]  # each cell's squared distance from the centre, in half cells

    def moves(self, state: IsolationState) -> Collection[Move]:
        return cells(self.jumps[state.mover] & state.free)

    def play(self, state: IsolationState, move: Move) -> IsolationState:
        return IsolationState(toggle(state.free, move), state.other, move)

    def can_pass(self, state: IsolationState) -> bool:
        return not self.is_over(state)

    def pass_turn(self, state: IsolationState) -> IsolationState:
        return IsolationState(state.free, state.other, state.mover)

    def is_over(self, state: IsolationState) -> bool:
        return not self.jumps[state.mover] & state.free

    def final_value(self, state: IsolationState) -> int:
        return LOSS

    def key(self, state: IsolationState) -> int:
        return combined(folded(state.free), state.mover * 512 + state.other)

    def is_quiet(self, state: IsolationState) -> bool:
        return self.mobility(state, state.mover) > 1

    def priority(self, state: IsolationState, move: Move) -> int:
        """Keep room to move, and take it from the opponent."""
        free = toggle(state.free, move)
        return count(self.jumps[move] & free) - count(self.jumps[state.other] & free)

    def soonest_results(self, state: IsolationState) -> tuple[int, int]:
        return 1, 2

    def plies_left(self, state: IsolationState) -> int:
        return count(state.free)

    def mobility(self, state: IsolationState, cell: int) -> int:
        """Return how many moves a knight on `cell` has."""
        return count(self.jumps[cell] & state.free)


@evaluator(scores=int)
class Open(NamedTuple):
    """It scores the mover's moves."""

    def score(self, game: KnightsIsolation, state: IsolationState) -> int:
        return game.mobility(state, state.mover)


@evaluator(scores=int)
class Improved(NamedTuple):
    """It scores the mover's moves less the opponent's."""

    def score(self, game: KnightsIsolation, state: IsolationState) -> int:
        return game.mobility(state, state.mover) - game.mobility(state, state.other)


@evaluator(scores=float)
class Aggressive(NamedTuple):
    """It scores the mover's moves less `weight` times the opponent's."""

    weight: float

    def score(self, game: KnightsIsolation, state: IsolationState) -> Value:
        return game.mobility(state, state.mover) - self.weight * game.mobility(state, state.other)


@evaluator(scores=int)
class Center(NamedTuple):
    """It scores how much nearer the centre the mover is than the opponent."""

    def score(self, game: KnightsIsolation, state: IsolationState) -> int:
        return game.remoteness[state.other] - game.remoteness[state.mover]


@evaluator(scores=float)
class WeightedMoves(NamedTuple):
    """It weighs each side's moves, the cells that each can reach in two, and the centre."""

    movers_moves: float
    others_moves: float
    movers_reach: float
    others_reach: float
    center: float

    def score(self, game: KnightsIsolation, state: IsolationState) -> Value:
        mover, other = state.mover, state.other
        moves = self.movers_moves * game.mobility(state, mover)
        moves -= self.others_moves * game.mobility(state, other)
        reach = self.movers_reach * _reach(game, state, mover)
        reach -= self.others_reach * _reach(game, state, other)
        return moves + reach + self.center * (game.remoteness[other] - game.remoteness[mover])


@compilable
def _reach(game: KnightsIsolation, state: IsolationState, cell: int) -> int:
    reached = state.free ^ state.free
    for step in cells(game.jumps[cell] & state.free):
        reached |= game.jumps[step]
    return count(reached & state.free)


def weighted(
    own: float = 1.0,
    theirs: float = 1.0,
    own_reach: float = 0.0,
    their_reach: float = 0.0,
    center: float = 0.0,
) -> WeightedMoves:
    weights = checked_weights(
        own=own, theirs=theirs, own_reach=own_reach, their_reach=their_reach, center=center
    )
    return WeightedMoves(*weights)


def aggressive(weight: float = 2.0) -> Aggressive:
    return Aggressive(number("agent.params.weight", weight, -(10**9), 10**9))


def _occupant(state: State, cell: int) -> Occupant:
    assert isinstance(state, IsolationState)
    if state.free >> cell & 1:
        return Occupant.EMPTY
    return {state.mover: Occupant.MOVER, state.other: Occupant.OTHER}.get(cell, Occupant.BLOCKED)


def isolation(rows: int = 7, cols: int = 7) -> Game:
    """Two knights move on a board whose visited cells stay blocked. The side with no move loses."""
    board = Rectangle.checked(rows, cols)
    everywhere = board.set_of(board.squares)
    jumps = [
        board.set_of((r, c) for r, c in board.squares if abs((r - row) * (c - col)) == 2)
        for row, col in board.squares
    ]
    remoteness = [
        (2 * row + 1 - board.rows) ** 2 + (2 * col + 1 - board.cols) ** 2
        for row, col in board.squares
    ]
    rules = KnightsIsolation(LookupTable([*jumps, everywhere]), LookupTable([*remoteness, 0]))
    return Game(
        rules=as_rules(rules),
        start=State(IsolationState(everywhere, board.size, board.size)),
        notation=board.notation,
        evaluators={
            "improved": Improved,
            "open": Open,
            "aggressive": aggressive,
            "center": Center,
            "weighted": weighted,
        },
        move_numbers=board.size,
        ranks_moves=True,
        board=board.view(_occupant),
    )
