"""The one game loop seats any two players, checks their moves and scores the game."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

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
    for number, seat in enumerate(seats):
        try:
            seat.player.start_game(seat.seed)
        except Fault as fault:
            return Outcome(opening, float(number), ending="forfeit", fault=fault)
    position, mover, turns = opening, 0, 0
    evaluator = make_evaluator(game, None, {}) if adjudication.lead else None
    leads: deque[float] = deque(maxlen=PLIES_OF_A_LEAD)  # of the first seat
    while legal := game.legal_moves(position):
        if evaluator is not None and adjudication.lead:
            with game.blaming(position):
                leads.append(evaluator.score(game.rules, position.state) * (-1 if mover else 1))
            if len(leads) == PLIES_OF_A_LEAD and max(min(leads), -max(leads)) >= adjudication.lead:
                return Outcome(position, float(leads[0] > 0), "lead", "adjudicated")
        if len(position.moves) >= (adjudication.plies or math.inf):
            return Outcome(position, 0.5, "length", "adjudicated")
        try:
            choice = seats[mover].player.choose(position)
            if choice.move is not None and choice.move not in legal:
                where = f"at position {game.text_of(position)!r}"
                raise Fault("illegal", f"it chose the illegal move {choice.move}, {where}")
        except Fault as fault:
            return Outcome(position, float(mover), ending="forfeit", fault=fault)
        if choice.resigns:
            return Outcome(position, float(mover), ending="resigned")
        on_choice(mover, position, choice)
        turns += 1
        if choice.move is None or turns == MAX_TURNS:
            return Outcome(position, None, ending="unfinished")
        position = game.after(position, choice.move)
        if not game.rules.moved_again(position.state):
            mover = 1 - mover
    with game.blaming(position):
        value = game.rules.final_value(position.state)
    return Outcome(position, 0.5 if value == DRAW else float((value > DRAW) == (mover == 0)))
