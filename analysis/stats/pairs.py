"""The sample of a match is the pair of games: one opening, played with the seats swapped."""

from collections.abc import Mapping
from typing import Any

from analysis.wording import OUTSIDE, SIDES

#: A pair scores the mean of its two games: LL, LD, even, WD or WW.
PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)

#: A game that ended in any other way is void.
SCORED_ENDINGS = ("rules", "adjudicated", "forfeit", "resigned")

#: This is a pair's score and the name of its sample. Both are None if it is void.
ScoredPair = tuple[float | None, str | None]

#: With these settings of each side, `is_deterministic` tells whether chance enters its play.
CHANCE_SETTINGS = ("algorithm", "ties", "ordering", "time_ms", "game_time_ms")


def is_deterministic(factors: Mapping[str, Any]) -> bool:
    """Say whether a cell's two agents always play the same games from the same board.

    Nothing is known of a class or an engine, so only its games can show that it uses chance.
    """
    for side in (side for side in SIDES if factors[f"{side}_algorithm"] not in OUTSIDE):
        algorithm, ties, ordering, *times = (factors[f"{side}_{name}"] for name in CHANCE_SETTINGS)
        uses_chance = algorithm in ("random", "mcts") or ties == "random" or "shuffled" in ordering
        if uses_chance or any(time is not None for time in times):
            return False
    return True


def has_outsider(factors: Mapping[str, Any]) -> bool:
    return any(factors[f"{side}_algorithm"] in OUTSIDE for side in SIDES)


def pair_sample(
    trial: str, tree_seed: int | None, start: int | str, deterministic: bool, moves: str = ""
) -> str:
    """Name the sample that a pair is. Pairs that share a name are replays of one another.

    That needs the same starting board and deterministic agents. Where chance enters, a pair that
    happens to repeat another is a real sample, and leaving it out would bias the mean. A
    cell that `has_outsider` gives the `moves` of both games.
    """
    return f"{tree_seed} {start}{moves}" if deterministic else trial


def moves_after(opening: str, first: str, second: str) -> str:
    """Return the moves of a pair's two games, without their opening."""
    return f" {first[len(opening) :]} {second[len(opening) :]}"
