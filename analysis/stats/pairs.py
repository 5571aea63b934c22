"""The sample of a match is the pair of games: one opening, played with the seats swapped."""

#: A pair scores the mean of its two games: LL, LD, even, WD or WW.
PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)

#: A pair's score and its record are both None if it is void.
ScoredPair = tuple[float | None, str | None]


def pair_record(tree_seed: int | None, first_moves: str, second_moves: str) -> str:
    """Return text that is equal for pairs that are the same two games."""
    return f"{'' if tree_seed is None else tree_seed} {first_moves} {second_moves}"
