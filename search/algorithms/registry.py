"""One entry for each value of `agent.algorithm`. Other code asks for its traits.

The least entry is `Algorithm(kernel=Kernel(function))`, for a function like `negamax.minimax`.
"""

import dataclasses
from collections.abc import Callable, Mapping
from functools import cached_property

from search.algorithms import chance, mcts, mcts_answers, negamax, solver
from search.algorithms.bound_kernel import BoundKernel, Kernel, Memory
from search.algorithms.driver import Driver
from search.games.contract import Game
from search.settings import BETWEEN_DEPTHS, IN_A_NODE, SETTINGS, KeyValue, Settings

#: An algorithm ignores each of these keys, unless it `reads` it.
SPECIAL_KEYS = ("exploration", "playouts", "policy", "proofs", "first_guess", "chance_pruning")
_STAR = Kernel(chance.star, takes_window=True, averages=True)
_EXPECTIMAX = Kernel(chance.expectimax, averages=True)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Algorithm:
    """The defaults describe a depth-first search that makes one pass for each depth."""

    kernel: Kernel | None  # None: it moves without searching
    #: It stands in for `kernel` in a game of chance. With none, the algorithm cannot play one.
    chance_kernel: Kernel | None = None
    #: It runs the root of an algorithm that does not deepen.
    drive: Driver | None = None
    null_windows: bool = False  # at each depth, it closes in on the value by MTD(f)
    bind: Callable[..., BoundKernel] | None = None  # if it needs a way of its own
    #: It makes the memory that the kernel takes as its last argument.
    new_memory: Callable[[Settings], Memory] | None = None
    #: These replace the defaults of the implied keys.
    defaults: Mapping[str, KeyValue] = dataclasses.field(default_factory=dict)
    #: `ordering=full` stands for this mix, which did best over the built-in games.
    full_ordering: tuple[str, ...] = ("previous", "table", "killers", "static")
    #: It may change the agent's settings to suit the game, before the search is set up.
    adapt: Callable[[Settings, Game], Settings] | None = None
    #: It finds minimax's value. The property tests hold every such algorithm to that. One that
    #: deepens and does not say so `is_selective`.
    is_exact: bool = False
    needs_limit: bool = False  # on nodes, time or playouts, since it never ends by itself
    needs_end: bool = False  # of the game, to which it always searches
    needs_aids: bool = False  # even with no technique on, since it uses their workspace
    #: Its nodes follow the textbook's formulas for a search that does, or does not, prune.
    is_textbook: bool = False
    uses_chance: bool | None = False  # None: nobody knows, since the code is a user's
    #: It has a use for these of the `SPECIAL_KEYS`.
    reads: tuple[str, ...] = ()
    #: It has no use for these of the other keys.
    drops: tuple[str, ...] = ()

    @cached_property
    def ignores(self) -> tuple[str, ...]:
        """Name the keys that change none of its rows. The tests hold it to that."""
        ignored = {*SPECIAL_KEYS, *self.drops} - {*self.reads}
        if self.deepens and not self.prunes:
            ignored.add("aspiration")
        return tuple(name for name in SETTINGS if name in ignored)

    @property
    def deepens(self) -> bool:
        """Say whether it searches depth first to a given depth, and so has a tree to draw."""
        return self.kernel is not None and self.drive is None

    @property
    def is_selective(self) -> bool:
        """Say whether it may pass over the best move, so that a win which it finds is no proof.

        A user's algorithm is taken at its word, since minimax repeats its searches.
        """
        if self.kernel is None or self.kernel.averages or self.bind:
            return False
        return self.deepens and not self.is_exact

    @property
    def grows_tree(self) -> bool:
        return self.drive is mcts_answers.grow_tree

    @property
    def prunes(self) -> bool:
        return self.kernel is not None and self.kernel.takes_window


def with_flat_utility(agent: Settings, game: Game) -> Settings:
    """This is for a search that cannot tell how far off a win is."""
    return dataclasses.replace(agent, utility="flat")


ALGORITHMS = {
    "alphabeta": Algorithm(
        kernel=Kernel(
            negamax.alphabeta, takes_window=True, unrolled_plies=4, has_plain_leaves=True
        ),
        chance_kernel=_STAR,
        is_exact=True,
        is_textbook=True,
        reads=("chance_pruning",),
    ),
    "minimax": Algorithm(
        kernel=Kernel(negamax.minimax, unrolled_plies=3),
        chance_kernel=Kernel(chance.expectiminimax, averages=True),
        is_exact=True,
        is_textbook=True,
    ),
    "expectimax": Algorithm(
        kernel=_EXPECTIMAX,
        chance_kernel=_EXPECTIMAX,
        adapt=lambda agent, game: dataclasses.replace(agent, utility="flat", quiescence=0),
        drops=("utility", "quiescence"),
    ),
    "pvs": Algorithm(
        # It calls itself twice, so each unrolled ply doubles its code.
        kernel=Kernel(negamax.pvs, takes_window=True, unrolled_plies=1, has_plain_leaves=True),
        is_exact=True,
    ),
    "mtdf": Algorithm(
        kernel=Kernel(negamax.alphabeta, takes_window=True, has_plain_leaves=True),
        chance_kernel=_STAR,
        null_windows=True,
        defaults={"table_mb": 16.0},
        is_exact=True,
        needs_aids=True,
        reads=("first_guess", "chance_pruning"),
        drops=("aspiration",),
    ),
    "solve": Algorithm(
        kernel=Kernel(solver.prove, takes_window=True),
        chance_kernel=_STAR,
        drive=solver.solve,
        defaults={"table_mb": 64.0, "ordering": "full"},
        full_ordering=("previous", "table", "static"),
        adapt=solver.settings_for_solving,
        is_exact=True,
        needs_end=True,
        needs_aids=True,
        reads=("chance_pruning",),
        drops=("depth", "quiescence", *BETWEEN_DEPTHS),
    ),
    "mcts": Algorithm(
        kernel=Kernel(mcts.mcts),
        chance_kernel=Kernel(mcts.mcts),
        drive=mcts_answers.grow_tree,
        new_memory=mcts.new_memory,
        adapt=with_flat_utility,
        needs_limit=True,
        needs_aids=True,
        uses_chance=True,
        reads=("exploration", "playouts", "policy", "proofs"),
        drops=("utility", *IN_A_NODE, *BETWEEN_DEPTHS),
    ),
    "random": Algorithm(
        kernel=None,
        uses_chance=True,
        drops=tuple(name for name in SETTINGS if name not in ("algorithm", "player", "utility")),
    ),
}
#: What a user's recursive function is like, and a whole search, and any class or engine.
OWN_ALGORITHM = Algorithm(
    kernel=ALGORITHMS["alphabeta"].kernel, chance_kernel=_STAR, uses_chance=None
)
WHOLE_SEARCH = dataclasses.replace(OWN_ALGORITHM, reads=("playouts",), drops=("utility", "ties"))
PLAYER = Algorithm(kernel=None, uses_chance=None, reads=SPECIAL_KEYS)
