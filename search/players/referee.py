"""The one game loop seats any two players, checks their moves and scores the game."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from search.games.contract import Game, Position
from search.players.player import Choice, Player
from search.values import DRAW

#: A plug-in's game may go round in circles. After this many turns it is void.
MAX_TURNS = 10_000


class Seat(NamedTuple):
    player: Player
    seed: int


class Outcome(NamedTuple):
    position: Position  # the last one reached
    score: float | None  # 1, 0.5 or 0 for the first seat; None if the game was not finished


def play_game(
    game: Game,
    opening: Position,
    seats: Sequence[Seat],
    on_choice: Callable[[int, Position, Choice], None],
) -> Outcome:
    """Play on from `opening`, where the first of the two seats is to move.

    `on_choice` is told the number of the seat, its position and its choice, before each move.
    """
    for seat in seats:
        seat.player.start_game(seat.seed)
    position, mover, turns = opening, 0, 0
    while legal := game.legal_moves(position):
        choice = seats[mover].player.choose(position)
        if choice.move is not None and choice.move not in legal:
            raise ValueError(
                f"a player chose the illegal move {choice.move}, "
                f"at position {game.text(position.moves)!r}"
            )
        on_choice(mover, position, choice)
        turns += 1
        if choice.move is None or turns == MAX_TURNS:
            return Outcome(position, None)
        position = game.after(position, choice.move)
        if not game.rules.moved_again(position.state):
            mover = 1 - mover
    with game.blaming(position):
        value = game.rules.final_value(position.state)
    return Outcome(position, 0.5 if value == DRAW else float((value > DRAW) == (mover == 0)))
