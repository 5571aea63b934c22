"""Pearl's game is a uniform tree whose leaves are won or lost independently.

Nothing links a position's look to its true value, which is why deeper search can decide worse.
"""

from collections.abc import Collection
from typing import NamedTuple

from search.game_types import Move, State
from search.games.contract import Game, as_rules, evaluator, game_rules
from search.games.notation import ChildNumbers
from search.hashing import derive_seed, scramble
from search.validation import InputError, Key, number, whole_number
from search.values import LOSS, MAX_BRANCHING, MAX_DEPTH, WIN, Value

#: The evaluator looks at every leaf below a position.
MAX_LEAVES = 2**32


class PGameState(NamedTuple):
    first_leaf: int  # leaves are numbered from the left
    leaves: int  # how many lie below
    ply: int


@game_rules(scores=int)
class PGame(NamedTuple):
    branching: int
    height: int
    seed: int
    threshold: int  # a leaf is won by the side that moves last if its hash is below this

    def moves(self, state: PGameState) -> Collection[Move]:
        return range(self.branching)

    def play(self, state: PGameState, move: Move) -> PGameState:
        leaves = state.leaves // self.branching
        return PGameState(state.first_leaf + move * leaves, leaves, state.ply + 1)

    def is_over(self, state: PGameState) -> bool:
        return state.ply == self.height

    def final_value(self, state: PGameState) -> int:
        return LOSS if self.last_mover_wins(state.first_leaf) else WIN

    def key(self, state: PGameState) -> int:
        return state.first_leaf * 512 + state.ply

    def plies_left(self, state: PGameState) -> int:
        return self.height - state.ply

    def last_mover_wins(self, leaf: int) -> bool:
        return scramble(self.seed + leaf) < self.threshold


@evaluator(scores=float)
class ShareOfWins(NamedTuple):
    """It scores the share of the leaves below that the mover wins, less the share that it loses."""

    def score(self, game: PGame, state: PGameState) -> Value:
        wins = 0
        for leaf in range(state.first_leaf, state.first_leaf + state.leaves):
            wins += game.last_mover_wins(leaf)
        lead = (2 * wins - state.leaves) / state.leaves
        return lead if (game.height - state.ply) % 2 else -lead


def even_chance(branching: int) -> float:
    """Solve p = (1 - p)^b, the only chance at which a tall tree is not a foregone conclusion."""
    low, high = 0.0, 1.0
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if middle < (1 - middle) ** branching else (low, middle)
    return low


def pgame(
    branching: int = 2, height: int = 11, win_chance: float | None = None, seed: int = 0
) -> Game:
    """Pearl's game is a tree whose leaves are won or lost independently."""
    branching = whole_number("game.branching", branching, 1, MAX_BRANCHING)
    height = whole_number("game.height", height, 1, MAX_DEPTH)
    if branching**height > MAX_LEAVES:
        tallest = max(h for h in range(1, height) if branching**h <= MAX_LEAVES)
        raise InputError(
            Key("game.height"),
            f"={height} gives a pgame of branching {branching} more than "
            f"{MAX_LEAVES:,} leaves; the nearest valid value is {tallest}",
        )
    chance = even_chance(branching) if win_chance is None else win_chance
    threshold = int(number("game.win_chance", chance, 0, 1) * 2**62)
    return Game(
        rules=as_rules(PGame(branching, height, scramble(derive_seed("pgame", seed)), threshold)),
        start=State(PGameState(0, branching**height, 0)),
        notation=ChildNumbers(),
        evaluators={"share": ShareOfWins},
        move_numbers=branching,
        is_regular=True,
    )
