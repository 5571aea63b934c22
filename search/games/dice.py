"""Roll a game's dice. A roll depends on a seed alone, and is the same compiled or not."""

from typing import Any

from search.games.contract import Game, Position
from search.hashing import derive_seed, scramble
from search.jit.functions import compilable
from search.jit.move_tags import tagged_move

_BITS = 2**62


@compilable
def rank_rolled(probabilities: Any, outcomes: int, bits: int) -> int:
    """Choose among so many outcomes by their probabilities, from 62 random bits."""
    left = (bits >> 10) / (_BITS >> 10)
    for rank in range(outcomes - 1):
        left -= probabilities[rank]
        if left < 0:
            return rank
    return outcomes - 1


@compilable
def roll(rules: Any, state: Any, bits: int) -> int:
    """Return the outcome at a chance state, from 62 random bits."""
    outcomes = rules.outcomes(state)
    return tagged_move(outcomes, rank_rolled(rules.probabilities(state), len(outcomes), bits))


def dice_seed(trial_seed: int) -> int:
    """Return the seed of a trial's dice, from which no side's own random choices come."""
    return scramble(derive_seed(trial_seed, "dice"))


def after_rolls(game: Game, position: Position, trial_seed: int) -> Position:
    """Roll until a player is to move, or the game is over."""
    while game.has_chance:
        with game.blaming(position):
            if not game.rules.is_chance(position.state):
                break
            bits = scramble(dice_seed(trial_seed) + len(position.moves))
            outcome = roll(game.rules, position.state, bits)
        position = game.after(position, outcome)
    return position
