"""The judge holds a move against the solved game, and a value against minimax's."""

from typing import NamedTuple

from search.agents.searcher import Searcher
from search.algorithms.chance import LineTooLong
from search.catalog import algorithm_of
from search.game_types import Move
from search.games.contract import Game, Position
from search.players.player import search_once
from search.result import SearchResult
from search.runtime.utility import further
from search.settings import Settings
from search.values import MAX_SCORE, Value

#: Checking a value may take this many nodes for each of the search's own, and at least so many.
_CHECK_A_NODE, _LEAST_CHECK = 1000, 10**5
#: Two averages that differ by less than this share of their range are equal.
_ROUNDING = 1e-12
_SAME_TREE = ("evaluator", "params", "utility", "quiescence")


class Judgement(NamedTuple):
    """These are for the side that moved. What the guard kept from being solved is None."""

    true_value: Value | None
    true_outcome: str | None
    true_plies_to_end: int | None
    move_value: Value | None  # the true value of the move that was made
    mistake: bool | None  # did it worsen the outcome? A slower win is no mistake


class Judge:
    """It solves a game's positions, each within `guard` nodes, to say what a move gave up."""

    def __init__(self, game: Game, guard: int | None) -> None:
        self._game = game
        self.solver = Searcher(Settings(algorithm="solve"), game, guard=guard)
        self._solved: dict[int, SearchResult] = {}  # a game meets each position twice

    def judge(self, position: Position, move: Move | None) -> Judgement:
        if self._game.has_chance:
            return self._judge_by_averages(position, move)
        truth, move_value, mistake = self._solve(position), None, None
        if move is not None and truth.value is not None:
            child = self._game.after(position, move)
            if (reply := self._solve(child).value) is not None:
                move_value = further(self._game.value_of_move(child.state, reply), 1) + 0.0
                mistake = _worth(move_value) < _worth(truth.value)
        return Judgement(truth.value, truth.outcome, truth.plies_to_end, move_value, mistake)

    def _judge_by_averages(self, position: Position, move: Move | None) -> Judgement:
        """A move is a mistake if it gives up any of the expected result."""
        truth = self._expected(position)
        if move is None or truth is None:
            return Judgement(truth, None, None, None, None)
        child = self._game.after(position, move)
        if (reply := self._expected(child)) is None:
            return Judgement(truth, None, None, None, None)
        value = self._game.value_of_move(child.state, reply) + 0.0
        lowest, highest = self._game.rules.value_range(position.state)
        is_mistake = truth - value > _ROUNDING * (highest - lowest)
        return Judgement(truth, None, None, value if is_mistake else truth, is_mistake)

    def _expected(self, position: Position) -> Value | None:
        game, total = self._game, 0.0
        if not game.rules.is_chance(position.state):
            try:
                return self._solve(position).value
            except LineTooLong:
                return None
        shares = game.rules.probabilities(position.state)
        for outcome, share in zip(game.legal_moves(position), shares, strict=False):
            child = game.after(position, outcome)
            if (value := self._expected(child)) is None:
                return None
            total += share * game.value_of_move(child.state, value)
        return total

    def _solve(self, position: Position) -> SearchResult:
        key = self._game.rules.key(position.state)
        if key not in self._solved:
            self._solved[key] = search_once(self.solver, position)
        return self._solved[key]


def _worth(value: Value) -> Value:
    """Make all wins worth the same, and all losses."""
    return min(max(value, -2 * MAX_SCORE), 2 * MAX_SCORE)


class ValueCheck:
    """It finds minimax's value at the depth that another agent's search reached."""

    def __init__(self, agent: Settings, game: Game) -> None:
        adapt = algorithm_of(agent).adapt
        self._agent, self._game = adapt(agent, game) if adapt else agent, game
        self._searchers: dict[int | None, Searcher] = {}  # by depth

    def minimax_value(self, position: Position, depth: int, nodes: int) -> Value | None:
        """Return None if that would cost too much more than the search's own `nodes`."""
        agent = self._agent
        limit = depth if agent.deepening else agent.depth
        if not (searcher := self._searchers.get(limit)):
            same = {name: getattr(agent, name) for name in _SAME_TREE}
            searcher = Searcher(
                Settings(depth=limit, ordering="killers+static", **same), self._game
            )
        searcher.guard = max(_LEAST_CHECK, _CHECK_A_NODE * nodes)
        value = search_once(searcher, position).value
        # An interpreted evaluator may have a memory, which must not reach the next check.
        self._searchers.pop(limit, None)
        if not searcher.why_interpreted:
            self._searchers[limit] = searcher
        return value
