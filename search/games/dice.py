"""Roll a game's dice. A roll depends on a seed alone, and is the same compiled or not."""

from collections.abc import Sequence

from search.game_types import Move, State
from search.games.contract import Game, Position, Rules
from search.hashing import derive_seed, scramble
from search.jit.functions import compilable
from search.jit.move_tags import move_of_rank


@compilable
def is_a_turn(rules: Rules, state: State) -> bool:
    """Say whether a player has a move to choose."""
    return not (rules.is_over(state) or rules.is_chance(state))


@compilable
def as_fraction(bits: int) -> float:
    """Turn 62 random bits into a number from 0 to below 1."""
    return (bits >> 10) / 2**52


@compilable
def rank_rolled(probabilities: Sequence[float], outcomes: int, fraction: float) -> int:
    """Return the rank of the outcome at which the probabilities add up to more than `fraction`."""
    for rank in range(outcomes - 1):
        fraction -= probabilities[rank]
        if fraction < 0:
            return rank
    return outcomes - 1


@compilable
def roll(rules: Rules, state: State, bits: int) -> Move:
    """Return the outcome at a chance state, from 62 random bits."""
    outcomes = rules.outcomes(state)
    rank = rank_rolled(rules.probabilities(state), len(outcomes), as_fraction(bits))
    return move_of_rank(outcomes, rank)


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
