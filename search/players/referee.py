"""The one game loop seats any two players, checks their moves and scores the game."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from search.catalog import make_evaluator
from search.games.contract import Game, Position
from search.players.player import Choice, Fault, Player
from search.values import DRAW

#: A plug-in's game may go round in circles. After this many turns it is void.
MAX_TURNS = 10_000
#: A lead must last this long to win, or one capture in an exchange would.
PLIES_OF_A_LEAD = 6


class Seat(NamedTuple):
    player: Player
    seed: int


class Adjudication(NamedTuple):
    """These end a game before its rules do."""

    plies: int | None = None  # it is a draw at this many, the opening's included
    lead: float | None = None  # a side wins once the game's default evaluator keeps it so far ahead


class Outcome(NamedTuple):
    position: Position  # the last one reached
    score: float | None  # 1, 0.5 or 0 for the first seat; None if the game was not finished
    adjudged_by: str | None = None  # its `length` or its `lead`
    ending: str = "rules"  # or `adjudicated`, `resigned`, `forfeit` or `unfinished`
    fault: Fault | None = None  # of the seat that lost by a forfeit


_BY_THE_RULES = Adjudication()

#: A game ends in one of these ways. Compiled code knows each by its place.
_ENDINGS = (
    ("rules", None),
    ("adjudicated", "lead"),
    ("adjudicated", "length"),
    ("unfinished", None),
)
_RULES, _LEAD, _LENGTH, _UNFINISHED = range(len(_ENDINGS))
NO_MOVE = -1

# fmt: off


def referee(rules: Any, evaluator: Any, seats: Any, state: Any,
            plies: int, most_plies: int, winning_lead: float) -> tuple[int, float]:
    """Play a game out, and return how it ended and the score of seat 0, which is to move.

    This is the one game loop. Between built-in searches, it is compiled.
    """
    mover = 0
    streak = 0  # plies for which seat 0 has had a winning lead; or if negative, seat 1
    for turn in range(1, MAX_TURNS + 1):
        if rules.is_over(state):
            value = rules.final_value(state)
            return _RULES, 0.5 if value == DRAW else 1.0 * ((value > DRAW) == (mover == 0))
        if winning_lead:
            lead = evaluator.score(rules, state) * (1 - 2 * mover)
            leader = int(lead >= winning_lead) - int(lead <= -winning_lead)
            streak = streak + leader if streak * leader > 0 else leader
            if abs(streak) == PLIES_OF_A_LEAD:
                return _LEAD, 1.0 * (streak > 0)
        if plies >= most_plies:
            return _LENGTH, 0.5
        move = seats.choose(rules, state, mover)
        if move == NO_MOVE or turn == MAX_TURNS:
            break
        state, plies = rules.play(state, move), plies + 1
        if not rules.moved_again(state):
            mover = 1 - mover
    return _UNFINISHED, 0.0

# fmt: on


def limits_of(adjudication: Adjudication) -> tuple[int, float]:
    """Return the referee's last two arguments."""
    return adjudication.plies or sys.maxsize, float(adjudication.lead or 0)


def outcome_at(position: Position, ending: int, score: float) -> Outcome:
    name, adjudged_by = _ENDINGS[ending]
    return Outcome(position, None if ending == _UNFINISHED else score, adjudged_by, name)


def play_game(
    game: Game,
    opening: Position,
    seats: Sequence[Seat],
    on_choice: Callable[[int, Position, Choice], None],
    adjudication: Adjudication = _BY_THE_RULES,
) -> Outcome:
    """Play on from `opening`, where the first of the two seats is to move.

    `on_choice` is told the number of the seat, its position and its choice, before each move.
    A player that raises a `Fault` forfeits.
    """
    table = _Table(game, opening, seats, on_choice)
    evaluator = make_evaluator(game, None, {}) if adjudication.lead else None
    try:
        table.start_game()
        limits = limits_of(adjudication)
        ending, score = referee(
            table, _Scorer(evaluator), table, opening, len(opening.moves), *limits
        )
    except Fault as fault:
        return Outcome(table.position, float(table.mover), ending="forfeit", fault=fault)
    if table.has_resignation:
        return Outcome(table.position, float(table.mover), ending="resigned")
    return outcome_at(table.position, ending, score)


class _Table:
    """These are the referee's rules and seats for any players. Its states are whole positions."""

    def __init__(
        self,
        game: Game,
        opening: Position,
        seats: Sequence[Seat],
        on_choice: Callable[[int, Position, Choice], None],
    ) -> None:
        self.game, self._seats, self._on_choice = game, seats, on_choice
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
