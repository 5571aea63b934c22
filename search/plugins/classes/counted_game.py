"""The `game` that a user's class is given. Each call of `play` is a node."""

import dataclasses
import math
from collections.abc import Callable, Collection
from functools import cached_property

from search.game_types import State, UsersMove
from search.games.contract import Evaluator, Game
from search.games.notation import ColumnNumbers
from search.players.player import Fault
from search.plugins.algorithms.move_orders import best_first
from search.plugins.algorithms.views import CANNOT_PASS, random_below
from search.plugins.tallies import PREFIX, UNWRITTEN
from search.plugins.users_game import UsersGame, checked_amount, checked_value
from search.values import Value


class Stopped(BaseException):
    """A limit ends the move of a player that has reported one."""


@dataclasses.dataclass(frozen=True)
class PlayerLimits:
    """What a player may spend on one move. docs/players.md describes them."""

    depth: int | None
    nodes: int | None
    playouts: int | None
    time_left_ms: Callable[[], float]
    nodes_left: Callable[[], float]
    increment_ms: float
    seed: int


class CountedGame(UsersGame):
    """`tallies` has the names that a run has columns for. Outside a run, any will do."""

    def __init__(
        self,
        game: Game,
        make_evaluator: Callable[[], Evaluator],
        tallies: Collection[str] | None = None,
    ) -> None:
        super().__init__(game)
        self._make_evaluator, self._allowed_tallies = make_evaluator, tallies
        self._has_columns = isinstance(game.notation, ColumnNumbers)
        self.most_plays = math.inf
        self.begin_move(0, lambda: math.inf)

    def begin_move(self, seed: int, time_left_ms: Callable[[], float]) -> None:
        self._chance, self._time_left_ms = seed, time_left_ms
        self.reported: tuple[UsersMove, Value | None] | None = None
        self.reset_counts()

    def reset_counts(self) -> None:
        self.plays, self.leaves = 0, 0
        self.tallies: dict[str, int] = dict.fromkeys(self._allowed_tallies or (), 0)

    def ordered_moves(self, state: State) -> list[UsersMove]:
        return [] if not self.moves(state) else best_first(self._rules, state, None, True)

    def play(self, state: State, move: UsersMove) -> State:
        self._count_node()
        if self._has_columns and move not in (columns := self._rules.users_moves(state)):
            raise ValueError(f"{move!r} is not among the columns with room, {columns}")
        return self._rules.play(state, self._rules.number_of(state, move))

    def pass_turn(self, state: State) -> State:
        if not self.can_pass(state):
            raise ValueError(CANNOT_PASS)
        self._count_node()
        return self._rules.pass_turn(state)

    def evaluate(self, state: State) -> float:
        self.leaves += 1
        if self.is_over(state):
            return float(self._rules.final_value(state))
        return float(self._evaluator.score(self._rules, state))

    def random(self, choices: int) -> int:
        self._chance += 1
        return random_below(self._chance, choices.__index__())

    def tally(self, name: str, amount: int = 1) -> None:
        may_be_new = self._allowed_tallies is None and f"{PREFIX}{name}".isidentifier()
        if name not in self.tallies and not may_be_new:
            raise ValueError(UNWRITTEN)
        self.tallies[name] = self.tallies.get(name, 0) + checked_amount(amount)

    def report(self, move: UsersMove, value: float | None = None) -> None:
        self.reported = None if move is None else (move, checked_value(value))
        if self.reported and self._time_left_ms() <= 0:
            raise Stopped

    @cached_property
    def _evaluator(self) -> Evaluator:
        return self._make_evaluator()

    def _count_node(self) -> None:
        if self.reported and (self.plays >= self.most_plays or self._time_left_ms() <= 0):
            raise Stopped
        self.plays += 1
        self.check_nodes()

    def check_nodes(self) -> None:
        if self.plays > self.most_plays:
            raise Fault("timeout", f"it passed its limit of {self.most_plays + 1:,} nodes")
