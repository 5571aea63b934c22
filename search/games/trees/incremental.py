"""In an incremental tree each move adds a random amount, and the sign of the final sum wins.

The running sum says something about the result, as an evaluator does in a real game, and the
branching factor is free to choose.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from search.games.contract import Evaluator, Game, evaluator, game_rules, zero
from search.games.notation import ChildNumbers
from search.games.trees.chance_levels import equal_shares, last_ply_with_rolls
from search.hashing import derive_seed, draw, scramble
from search.jit.functions import compilable
from search.jit.lookup_tables import LookupTable
from search.validation import InputError, Key, number, whole_number
from search.values import DRAW, LOSS, MAX_BRANCHING, MAX_DEPTH, WIN

#: A move adds from -1 to 1, in this many steps each way. A power of two keeps sums exact.
STEPS = 128
MAX_COST, MAX_LUCK = 10**5, 1000


class IncrementalState(NamedTuple):
    key: int  # a hash of the seed and the path
    ply: int
    lead: int  # the sum so far, in steps, for the side to move


@compilable
def _gain(key: int) -> int:
    return (((draw(key) + 2**31) * (2 * STEPS + 1)) >> 32) - STEPS


@game_rules(scores=int)
class Incremental(NamedTuple):
    branching: int
    height: int

    def moves(self, state: IncrementalState) -> Iterable[int]:
        return range(self.branching)

    def play(self, state: IncrementalState, move: int) -> IncrementalState:
        key = scramble(state.key) + move
        return IncrementalState(key, state.ply + 1, -(state.lead + _gain(key)))

    def is_over(self, state: IncrementalState) -> bool:
        return state.ply == self.height

    def final_value(self, state: IncrementalState) -> int:
        return WIN if state.lead > 0 else LOSS if state.lead < 0 else DRAW

    def key(self, state: IncrementalState) -> int:
        return state.key

    def plies_left(self, state: IncrementalState) -> int:
        return self.height - state.ply

    def as_score(self, state: IncrementalState, total: float, noise: float) -> float:
        return total


@game_rules(scores=int)
class IncrementalWithChance(NamedTuple):
    """Each move but the last is followed by a roll, which adds its own amount for the next side."""

    branching: int
    last_ply: int
    outcome_count: int
    shares: LookupTable[float]
    luck: int  # the most that a roll adds, in steps

    def moves(self, state: IncrementalState) -> Iterable[int]:
        return range(self.branching)

    def is_chance(self, state: IncrementalState) -> bool:
        return state.ply % 2 == 1 and state.ply != self.last_ply

    def outcomes(self, state: IncrementalState) -> Sequence[int]:
        return range(self.outcome_count)

    def probabilities(self, state: IncrementalState) -> Sequence[float]:
        return self.shares

    def play(self, state: IncrementalState, move: int) -> IncrementalState:
        key = scramble(state.key) + move
        if state.ply % 2 == 1:
            return IncrementalState(key, state.ply + 1, state.lead + self.rolled(state, move))
        return IncrementalState(key, state.ply + 1, -(state.lead + _gain(key)))

    def rolled(self, state: IncrementalState, outcome: int) -> int:
        """The faces are evenly spread from -`luck` to `luck`, so no move has better dice."""
        last = self.outcome_count - 1
        face = (outcome + scramble(~state.key)) % self.outcome_count
        return int(self.luck * (2 * face - last) / max(last, 1))

    def moved_again(self, state: IncrementalState) -> bool:
        return state.ply > 0 and state.ply % 2 == 0

    def is_over(self, state: IncrementalState) -> bool:
        return state.ply == self.last_ply

    def final_value(self, state: IncrementalState) -> int:
        return 1 if state.lead > 0 else -1 if state.lead < 0 else 0

    def value_range(self, state: IncrementalState) -> tuple[float, float]:
        return -1.0, 1.0

    def key(self, state: IncrementalState) -> int:
        return state.key

    def as_score(self, state: IncrementalState, total: float, noise: float) -> float:
        """Return the sum as a share of the most that it could be by now, since a win is worth 1."""
        most = (state.ply + 1) // 2 + state.ply // 2 * self.luck / STEPS + noise
        return min(max(total / max(most, 1.0), -1.0), 1.0)


@evaluator(scores=float)
class RunningSum(NamedTuple):
    """It scores the sum so far, with an error within ±`noise` that is fixed for each position."""

    noise: float

    def score(self, game: Incremental, state: IncrementalState) -> float:
        if self.noise == 0:
            return game.as_score(state, state.lead / STEPS, 0.0)
        error = self.noise * draw(scramble(~state.key)) / 2**31
        return game.as_score(state, state.lead / STEPS + error, self.noise)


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


def incremental(
    branching: int = 3,
    height: int = 20,
    seed: int = 0,
    *,
    outcomes: int | None = None,
    luck: float | None = None,
) -> Game:
    """Each move adds a random amount, and the sign of the final sum names the winner."""
    branching = whole_number("game.branching", branching, 1, MAX_BRANCHING)
    rules: Incremental | IncrementalWithChance
    if outcomes is not None:
        shares = equal_shares(outcomes)
        steps = round(STEPS * (1 if luck is None else number("game.luck", luck, 0, MAX_LUCK)))
        last_ply = last_ply_with_rolls(height)
        rules = IncrementalWithChance(branching, last_ply, len(shares), shares, steps)
    elif luck is None:
        rules = Incremental(branching, whole_number("game.height", height, 1, MAX_DEPTH))
    else:
        raise InputError(
            Key("game.luck"), " is the most that a roll adds; set ", Key("game.outcomes")
        )
    return Game(
        rules=rules,
        start=IncrementalState(derive_seed("incremental", seed), 0, 0),
        notation=ChildNumbers(),
        evaluators={"sum": running_sum, "zero": zero},
        move_numbers=max(branching, outcomes or 0),
        extra_turns=outcomes is not None,
        is_regular=outcomes is None,
    )
