"""A win is worth less, and a loss more, for each ply that it lies from the root."""

from search.game_types import State
from search.games.contract import Rules
from search.jit.functions import compilable
from search.runtime.meter import Meter
from search.values import INFINITY, LOSS, MAX_SCORE, WIN, Value

#: This is what a win loses for each ply, under each value of `agent.utility`.
PLY_PENALTIES = {"distance": 1, "flat": 0}


@compilable
def utility(game: Rules, meter: Meter, state: State, ply: int) -> Value:
    """Return a finished game's worth to the side to move."""
    value = game.final_value(state)
    if value == WIN:
        value -= ply * meter.ply_penalty  # win soon
    elif value == LOSS:
        value += ply * meter.ply_penalty  # lose late
    return value


@compilable
def further(value: Value, plies: int) -> Value:
    """Return the value of a win or loss that lies so many plies further off. A score stays."""
    if abs(value) <= MAX_SCORE or abs(value) >= INFINITY:
        return value
    return value - plies if value > 0 else value + plies
