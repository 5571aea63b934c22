"""On uniform trees the textbook's formulas hold exactly.

Every node has `branching` children and a value of its own, made from a hash of the seed and the
path, so a tree of any size takes no memory and can be searched to any depth.
"""

from collections.abc import Collection
from typing import NamedTuple

from search.game_types import Move, State
from search.games.contract import Game, as_rules, evaluator, game_rules
from search.games.notation import ChildNumbers
from search.games.trees.chance_levels import ENDLESS, ChanceLevels
from search.hashing import derive_seed, draw, scramble
from search.jit.functions import compilable_methods
from search.validation import InputError, Key, one_of, whole_number
from search.values import MAX_BRANCHING, MAX_DEPTH, Value

#: Worst-order values double at each ply, and 2^39 is the last power of two within MAX_SCORE.
WORST_ORDER_HEIGHT = 39


class UniformState(NamedTuple):
    key: int  # a hash of the seed and the path
    ply: int
    value: int  # for the side to move


@compilable_methods
class RandomOrder(NamedTuple):
    """The children's values are independent."""

    def child_value(self, parent: UniformState, move: Move, key: int, branching: int) -> int:
        return draw(key)


@compilable_methods
class BestOrder(NamedTuple):
    """The first move keeps the parent's value, and every other one gives something away."""

    def child_value(self, parent: UniformState, move: Move, key: int, branching: int) -> int:
        return -parent.value + (0 if move == 0 else 1 + (draw(key) & 0xFFFFF))


@compilable_methods
class WorstOrder(NamedTuple):
    """The last move keeps the parent's value, and every other one gives away 2^ply.

    That is more than all the plies above have given away together. So no move but the last can
    reach beta, and a cut-off after the last move prunes nothing.
    """

    def child_value(self, parent: UniformState, move: Move, key: int, branching: int) -> int:
        return -parent.value + (0 if move == branching - 1 else 1 << parent.ply)


Order = RandomOrder | BestOrder | WorstOrder
ORDERS: dict[str, Order] = {"random": RandomOrder(), "best": BestOrder(), "worst": WorstOrder()}


@game_rules(scores=int)
class Uniform(NamedTuple):
    branching: int
    height: int
    order: Order

    def moves(self, state: UniformState) -> Collection[Move]:
        return range(self.branching)

    def play(self, state: UniformState, move: Move) -> UniformState:
        key = scramble(state.key) + move
        return UniformState(
            key, state.ply + 1, self.order.child_value(state, move, key, self.branching)
        )

    def is_over(self, state: UniformState) -> bool:
        return state.ply == self.height

    def final_value(self, state: UniformState) -> int:
        return state.value

    def key(self, state: UniformState) -> int:
        return state.key


@game_rules(scores=int)
class UniformWithChance(ChanceLevels):
    __slots__ = ()

    def play(self, state: UniformState, move: Move) -> UniformState:
        key = scramble(state.key) + move
        return UniformState(key, state.ply + 1, draw(key))

    def final_value(self, state: UniformState) -> int:
        return state.value

    def value_range(self, state: UniformState) -> tuple[Value, Value]:
        return -(2.0**31), 2.0**31

    def key(self, state: UniformState) -> int:
        return state.key


@evaluator(scores=int, is_exact=True)
class NodeValue(NamedTuple):
    """It scores the node's own value."""

    def score(self, game: Uniform, state: UniformState) -> int:
        return state.value


@evaluator(scores=float)
class Cubed(NamedTuple):
    """It scores the cube of the node's value, which puts any two nodes in the same order."""

    def score(self, game: Uniform, state: UniformState) -> Value:
        share = state.value / 2**31
        return share * share * share * 2**31


def uniform(
    branching: int = 3,
    height: int | None = None,
    order: str = "random",
    seed: int = 0,
    *,
    outcomes: int | None = None,
) -> Game:
    """The tree has the same branching everywhere, and random scores at its leaves."""
    branching = whole_number("game.branching", branching, 1, MAX_BRANCHING)
    one_of("game.order", order, ORDERS, "order")
    last_ply = ENDLESS if height is None else whole_number("game.height", height, 1, MAX_DEPTH)
    if order == "worst" and branching > 1:
        if last_ply > WORST_ORDER_HEIGHT:
            raise InputError(
                Key("game.height"),
                f"={height} is too high for game.order=worst; "
                f"the nearest valid value is {WORST_ORDER_HEIGHT}",
            )
        last_ply = WORST_ORDER_HEIGHT if height is None else last_ply
    key = derive_seed("uniform", seed)
    rules: Uniform | UniformWithChance = Uniform(branching, last_ply, ORDERS[order])
    if outcomes is not None:
        if order != "random":
            raise InputError(Key("game.order"), f"={order} cannot be kept over dice; drop it")
        rules = UniformWithChance.checked(branching, height, outcomes)
    return Game(
        rules=as_rules(rules),
        start=State(UniformState(key, 0, draw(key))),
        notation=ChildNumbers(),
        evaluators={"node_value": NodeValue, "cubed": Cubed},
        move_numbers=max(branching, outcomes or 0),
        is_regular=outcomes is None,
        has_random_scores=True,
        has_winner=False,
        ends=height is not None,
    )
