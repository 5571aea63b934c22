"""Share out a clock for the whole game among its moves."""

import math
import statistics
from collections.abc import Callable

from search.games.contract import Game
from search.games.random_games import random_line

#: A move's claim on the time left, by the stage of the game: 0 at its start, 1 at its end.
SCHEDULES: dict[str, Callable[[float], float]] = {
    "even": lambda stage: 1.0,
    "early": lambda stage: 8**-stage,
    "middle": lambda stage: 8 ** -abs(2 * stage - 1),
    "late": lambda stage: 8**stage,
}
#: Good players outlast random ones, so time is always kept for this many more moves.
MOVES_IN_RESERVE = 4
_SAMPLE_GAMES = 8


def typical_length(game: Game) -> float:
    """Return the mean plies of a few random games."""
    return statistics.fmean(len(random_line(game, seed)) - 1 for seed in range(_SAMPLE_GAMES))


def share_of_time_left(schedule: str, ply: int, length: float) -> float:
    """Return the share that the move at this ply may use, in a game of about `length` plies."""
    moves_left = max(math.ceil((length - ply) / 2), MOVES_IN_RESERVE)
    stages = (min((ply + 2 * move) / max(length, 1), 1.0) for move in range(moves_left))
    weights = [SCHEDULES[schedule](stage) for stage in stages]
    return weights[0] / sum(weights)
