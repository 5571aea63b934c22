"""The judge holds a move against the solved game."""

from typing import NamedTuple

from search.games.contract import Game, Position
from search.players.player import search_once
from search.players.searcher import Searcher
from search.result import SearchResult
from search.runtime.utility import further
from search.settings import Settings
from search.values import MAX_SCORE


class Judgement(NamedTuple):
    """These are for the side that moved. What the guard kept from being solved is None."""

    true_value: float | None
    true_outcome: str | None
    true_plies_to_end: int | None
    move_value: float | None  # the true value of the move that was made
    mistake: bool | None  # did it worsen the outcome? A slower win is no mistake


class Judge:
    def __init__(self, game: Game, guard: int | None) -> None:
        self._game = game
        self.solver = Searcher(Settings(algorithm="solve"), game, guard=guard)
        self._solved: dict[int, SearchResult] = {}  # a game meets each position twice

    def judge(self, position: Position, move: int | None) -> Judgement:
        truth, move_value, mistake = self._solve(position), None, None
        if move is not None and truth.value is not None:
            child = self._game.after(position, move)
            if (reply := self._solve(child).value) is not None:
                move_value = further(self._game.value_of_move(child.state, reply), 1) + 0.0
                mistake = _worth(move_value) < _worth(truth.value)
        return Judgement(truth.value, truth.outcome, truth.plies_to_end, move_value, mistake)

    def _solve(self, position: Position) -> SearchResult:
        key = self._game.rules.key(position.state)
        if key not in self._solved:
            self._solved[key] = search_once(self.solver, position)
        return self._solved[key]


def _worth(value: float) -> float:
    """Make all wins worth the same, and all losses."""
    return min(max(value, -2 * MAX_SCORE), 2 * MAX_SCORE)
