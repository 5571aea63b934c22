"""With `game.outcomes`, a tree has a roll before each move but the root's."""

from search.jit.lookup_tables import LookupTable
from search.validation import whole_number
from search.values import MAX_BRANCHING, MAX_DEPTH

#: No node is at this ply.
ENDLESS = -1


def equal_shares(outcomes: int) -> LookupTable[float]:
    count = whole_number("game.outcomes", outcomes, 1, MAX_BRANCHING)
    return LookupTable([1 / count] * count)


def last_ply_with_rolls(height: int | None) -> int:
    """A tree's height counts the players' moves alone."""
    if height is None:
        return ENDLESS
    return 2 * whole_number("game.height", height, 1, MAX_DEPTH // 2) - 1
