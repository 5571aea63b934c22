"""Seat any two players at the referee, and pass each move through Python."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from search.games.contract import Game, Position
from search.players.game_results import Adjudication, GameResult, limits_of, result_at
from search.players.player import Choice, Fault, Player
from search.players.referee import NO_MOVE, referee


class Seat(NamedTuple):
    player: Player
    seed: int


_BY_THE_RULES = Adjudication()


def play_game(
    game: Game,
    opening: Position,
    seats: Sequence[Seat],
    on_choice: Callable[[int, Position, Choice], None],
    adjudication: Adjudication = _BY_THE_RULES,
    dice: int = 0,
    on_roll: Callable[[Position, int], None] | None = None,
) -> GameResult:
    """Play on from `opening`, where the first of the two seats is to move.

    `on_choice` is told the number of the seat, its position and its choice, before each move.
    `on_roll` is told the position and the outcome of each roll, which `dice` seeds.
    A player that raises a `Fault` forfeits.
    """
    table = _Table(game, opening, seats, on_choice, on_roll)
    evaluator = game.default_evaluator() if adjudication.lead else None
    try:
        table.start_game()
        limits = limits_of(adjudication)
        ending, score = referee(
            table, _Scorer(evaluator), table, opening, len(opening.moves), *limits, dice
        )
    except Fault as fault:
        return GameResult(table.position, float(table.mover), ending="forfeit", fault=fault)
    if table.has_resignation:
        return GameResult(table.position, float(table.mover), ending="resigned")
    return result_at(table.position, ending, score)


class _Table:
    """The referee's rules and seats, for any players. Its states are whole positions."""

    def __init__(
        self,
        game: Game,
        opening: Position,
        seats: Sequence[Seat],
        on_choice: Callable[[int, Position, Choice], None],
        on_roll: Callable[[Position, int], None] | None,
    ) -> None:
        self.game, self._seats, self._on_choice, self._on_roll = game, seats, on_choice, on_roll
        self.position, self.mover, self.has_resignation = opening, 0, False

    def start_game(self) -> None:
        for number, seat in enumerate(self._seats):
            self.mover = number
            seat.player.start_game(seat.seed)

    def is_over(self, position: Position) -> bool:
        self._legal = self.game.legal_moves(position)
        return not self._legal

    def final_value(self, position: Position) -> float:
        with self.game.blaming(position):
            return float(self.game.rules.final_value(position.state))

    def play(self, position: Position, move: int) -> Position:
        self.position = self.game.after(position, move)
        return self.position

    def moved_again(self, position: Position) -> bool:
        return bool(self.game.rules.moved_again(position.state))

    def is_chance(self, position: Position) -> bool:
        return self.game.has_chance and self.game.rules.is_chance(position.state)

    def outcomes(self, position: Position) -> list[int]:
        return self._legal

    def probabilities(self, position: Position) -> Any:
        return self.game.rules.probabilities(position.state)

    def note_roll(self, outcome: int) -> None:
        if self._on_roll:
            self._on_roll(self.position, outcome)

    def choose(self, _: "_Table", position: Position, mover: int) -> int:
        self.mover = mover
        choice = self._seats[mover].player.choose(position)
        if choice.move is not None and choice.move not in self._legal:
            where = f"at position {self.game.text_of(position)!r}"
            raise Fault("illegal", f"it chose the illegal move {choice.move}, {where}")
        self.has_resignation = choice.resigns
        if not choice.resigns:
            self._on_choice(mover, position, choice)
        return NO_MOVE if choice.move is None else choice.move


class _Scorer(NamedTuple):
    evaluator: Any

    def score(self, table: _Table, position: Position) -> float:
        with table.game.blaming(position):
            return float(self.evaluator.score(table.game.rules, position.state))
