"""Seat any two players at the referee, and pass each move through Python."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

from search.game_types import Move, State
from search.games.contract import Evaluator, Game, Position, Rules
from search.players.game_results import Adjudication, GameResult, limits_of, result_at
from search.players.player import Choice, Fault, Player
from search.players.referee import NO_MOVE, referee
from search.values import Value


class Seat(NamedTuple):
    """A player, and the seed of its random choices in one game."""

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
    on_roll: Callable[[Position, Move], None] | None = None,
) -> GameResult:
    """Play on from `opening`, where the first of the two seats is to move.

    `on_choice` is told the number of the seat, its position and its choice, before each move.
    `on_roll` is told the position and the outcome of each roll, which `dice` seeds.
    A player that raises a `Fault` forfeits.
    """
    play = _GameInPlay(game, opening, seats, on_choice, on_roll)
    rules, evaluator = cast(Rules, play), cast(Evaluator, play)
    plies, limits = len(opening.moves), limits_of(adjudication)
    try:
        play.start_game()
        ending, score = referee(rules, evaluator, play, opening.state, plies, *limits, dice)
    except Fault as fault:
        return GameResult(play.position, float(play.mover), ending="forfeit", fault=fault)
    if play.has_resignation:
        return GameResult(play.position, float(play.mover), ending="resigned")
    return result_at(play.position, ending, score)


class _GameInPlay:
    """The referee's rules, evaluator and seats in one.

    It keeps the whole position, which the players need, and by which a plug-in's error is placed.
    """

    def __init__(
        self,
        game: Game,
        opening: Position,
        seats: Sequence[Seat],
        on_choice: Callable[[int, Position, Choice], None],
        on_roll: Callable[[Position, Move], None] | None,
    ) -> None:
        self._game, self._seats, self._on_choice, self._on_roll = game, seats, on_choice, on_roll
        self.position, self.mover, self.has_resignation = opening, 0, False

    def start_game(self) -> None:
        for number, seat in enumerate(self._seats):
            self.mover = number
            seat.player.start_game(seat.seed)

    def is_over(self, state: State) -> bool:
        self._legal = self._game.legal_moves(self.position)
        return not self._legal

    def final_value(self, state: State) -> Value:
        with self._game.blaming(self.position):
            return float(self._game.rules.final_value(state))

    @functools.cached_property
    def _evaluator(self) -> Evaluator:
        return self._game.default_evaluator()

    def score(self, _: Rules, state: State) -> Value:
        with self._game.blaming(self.position):
            return float(self._evaluator.score(self._game.rules, state))

    def play(self, state: State, move: Move) -> State:
        self.position = self._game.after(self.position, move)
        return self.position.state

    def moved_again(self, state: State) -> bool:
        return bool(self._game.rules.moved_again(state))

    def is_chance(self, state: State) -> bool:
        return self._game.has_chance and self._game.rules.is_chance(state)

    def outcomes(self, state: State) -> list[Move]:
        return self._legal

    def probabilities(self, state: State) -> Sequence[float]:
        return self._game.rules.probabilities(state)

    def note_roll(self, outcome: Move) -> None:
        if self._on_roll:
            self._on_roll(self.position, outcome)

    def choose(self, rules: Rules, state: State, mover: int) -> Move:
        self.mover = mover
        choice = self._seats[mover].player.choose(self.position)
        if choice.move is not None and choice.move not in self._legal:
            where = f"at position {self._game.text_of(self.position)!r}"
            raise Fault("illegal", f"it chose the illegal move {choice.move}, {where}")
        self.has_resignation = choice.resigns
        if not choice.resigns:
            self._on_choice(mover, self.position, choice)
        return NO_MOVE if choice.move is None else choice.move
