"""In an incremental tree each move adds a random amount, and the sign of the final sum wins.

The running sum says something about the result, as an evaluator does in a real game, and the
branching factor is free to choose.
"""

from collections.abc import Collection
from typing import NamedTuple

from search.game_types import Move, State
from search.games.contract import Game, as_rules, evaluator, game_rules
from search.games.notation import ChildNumbers
from search.games.trees.chance_levels import ChanceLevels
from search.hashing import derive_seed, draw, scramble
from search.jit.functions import compilable
from search.validation import InputError, Key, number, whole_number
from search.values import DRAW, LOSS, MAX_BRANCHING, MAX_DEPTH, WIN, Value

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

    def moves(self, state: IncrementalState) -> Collection[Move]:
        return range(self.branching)

    def play(self, state: IncrementalState, move: Move) -> IncrementalState:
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
class IncrementalWithChance(ChanceLevels):
    """A roll adds its own amount for the next side, of up to `luck` steps."""

    __slots__ = ()

    def play(self, state: IncrementalState, move: Move) -> IncrementalState:
        key = scramble(state.key) + move
        if state.ply % 2 == 1:
            return IncrementalState(key, state.ply + 1, state.lead + self.rolled(state, move))
        return IncrementalState(key, state.ply + 1, -(state.lead + _gain(key)))

    def rolled(self, state: IncrementalState, outcome: int) -> int:
        """The faces are evenly spread from -`luck` to `luck`, so no move has better dice."""
        last = self.outcome_count - 1
        face = (outcome + scramble(~state.key)) % self.outcome_count
        return int(self.luck * (2 * face - last) / max(last, 1))

    def final_value(self, state: IncrementalState) -> int:
        return 1 if state.lead > 0 else -1 if state.lead < 0 else 0

    def value_range(self, state: IncrementalState) -> tuple[Value, Value]:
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

    def score(self, game: Incremental, state: IncrementalState) -> Value:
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

    def score(self, game: Incremental, state: IncrementalState) -> Value:
        work = state.key
        for _ in range(self.cost):
            work = scramble(work)
        return self.plain.score(game, state) + (work == self.no_hash)


def running_sum(noise: float = 0.0, cost: int | None = None) -> RunningSum | CostlySum:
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
        steps = round(STEPS * (1 if luck is None else number("game.luck", luck, 0, MAX_LUCK)))
        rules = IncrementalWithChance.checked(branching, height, outcomes, steps)
    elif luck is None:
        rules = Incremental(branching, whole_number("game.height", height, 1, MAX_DEPTH))
    else:
        raise InputError(
            Key("game.luck"), " is the most that a roll adds; set ", Key("game.outcomes")
        )
    return Game(
        rules=as_rules(rules),
        start=State(IncrementalState(derive_seed("incremental", seed), 0, 0)),
        notation=ChildNumbers(),
        evaluators={"sum": running_sum},
        move_numbers=max(branching, outcomes or 0),
        is_regular=outcomes is None,
        has_related_leaves=True,
    )
