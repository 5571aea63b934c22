"""With `game.outcomes`, a tree has a roll before each move but the root's."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol, Self

from search.game_types import Move
from search.jit.functions import compilable_methods
from search.jit.lookup_tables import LookupTable
from search.validation import whole_number
from search.values import MAX_BRANCHING, MAX_DEPTH

#: No node is at this ply.
ENDLESS = -1


class _HasPly(Protocol):
    @property
    def ply(self) -> int: ...


@compilable_methods
class ChanceLevels(NamedTuple):
    """The shape of such a tree. A roll belongs to the side that moves next."""

    branching: int
    last_ply: int
    outcome_count: int
    shares: LookupTable[float]
    luck: int  # the most that a roll adds, in a tree that keeps a sum

    @classmethod
    def checked(cls, branching: int, height: int | None, outcomes: int, luck: int = 0) -> Self:
        """A tree's height counts the players' moves alone."""
        count, last_ply = whole_number("game.outcomes", outcomes, 1, MAX_BRANCHING), ENDLESS
        if height is not None:
            last_ply = 2 * whole_number("game.height", height, 1, MAX_DEPTH // 2) - 1
        return cls(branching, last_ply, count, LookupTable([1 / count] * count), luck)

    def moves(self, state: _HasPly) -> Collection[Move]:
        return range(self.branching)

    def is_chance(self, state: _HasPly) -> bool:
        return state.ply % 2 == 1 and state.ply != self.last_ply

    def outcomes(self, state: _HasPly) -> Collection[Move]:
        return range(self.outcome_count)

    def probabilities(self, state: _HasPly) -> Sequence[float]:
        return self.shares

    def moved_again(self, state: _HasPly) -> bool:
        return state.ply > 0 and state.ply % 2 == 0

    def is_over(self, state: _HasPly) -> bool:
        return state.ply == self.last_ply
