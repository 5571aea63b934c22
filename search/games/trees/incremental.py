"""In an incremental tree each move adds a random amount, and the sign of the final sum wins.

The running sum says something about the result, as an evaluator does in a real game, and the
branching factor is free to choose.
"""

from collections.abc import Iterable
from typing import NamedTuple

from search.games.contract import Evaluator, Game, evaluator, game_rules, zero
from search.games.notation import ChildNumbers
from search.hashing import derive_seed, draw, scramble
from search.validation import number, whole_number
from search.values import DRAW, LOSS, MAX_BRANCHING, MAX_DEPTH, WIN

#: A move adds from -1 to 1, in this many steps each way. A power of two keeps sums exact.
STEPS = 128
MAX_COST = 10**5


class IncrementalState(NamedTuple):
    key: int  # a hash of the seed and the path
    ply: int
    lead: int  # the sum so far, in steps, for the side to move


@game_rules(scores=int)
class Incremental(NamedTuple):
    branching: int
    height: int

    def moves(self, state: IncrementalState) -> Iterable[int]:
        return range(self.branching)

    def play(self, state: IncrementalState, move: int) -> IncrementalState:
        key = scramble(state.key) + move
        gain = (((draw(key) + 2**31) * (2 * STEPS + 1)) >> 32) - STEPS
        return IncrementalState(key, state.ply + 1, -(state.lead + gain))

    def is_over(self, state: IncrementalState) -> bool:
        return state.ply == self.height

    def final_value(self, state: IncrementalState) -> int:
        return WIN if state.lead > 0 else LOSS if state.lead < 0 else DRAW

    def key(self, state: IncrementalState) -> int:
        return state.key

    def plies_left(self, state: IncrementalState) -> int:
        return self.height - state.ply


@evaluator(scores=float)
class RunningSum(NamedTuple):
    """It scores the sum so far, with an error within ±`noise` that is fixed for each position."""

    noise: float

    def score(self, game: Incremental, state: IncrementalState) -> float:
        if self.noise == 0:
            return state.lead / STEPS
        return state.lead / STEPS + self.noise * draw(scramble(~state.key)) / 2**31


@evaluator(scores=float)
class CostlySum(NamedTuple):
    """It gives the same score, after `cost` rounds of hashing that stand for slow work."""

    plain: RunningSum
    cost: int
    no_hash: int = -1  # the compiler cannot know that no hash equals it, so the work stays

    def score(self, game: Incremental, state: IncrementalState) -> float:
        work = state.key
        for _ in range(self.cost):
            work = scramble(work)
        return self.plain.score(game, state) + (work == self.no_hash)


def running_sum(noise: float = 0.0, cost: int | None = None) -> Evaluator:
    plain = RunningSum(number("agent.params.noise", noise, 0, 10**9))
    if cost is None or not (rounds := whole_number("agent.params.cost", cost, 0, MAX_COST)):
        return plain
    return CostlySum(plain, rounds)


def incremental(branching: int = 3, height: int = 20, seed: int = 0) -> Game:
    """Each move adds a random amount, and the sign of the final sum names the winner."""
    branching = whole_number("game.branching", branching, 1, MAX_BRANCHING)
    return Game(
        rules=Incremental(branching, whole_number("game.height", height, 1, MAX_DEPTH)),
        start=IncrementalState(derive_seed("incremental", seed), 0, 0),
        notation=ChildNumbers(),
        evaluators={"sum": running_sum, "zero": zero},
        move_numbers=branching,
        is_regular=True,
    )
