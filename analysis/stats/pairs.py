"""The sample of a match is the pair of games: one opening, played with the seats swapped."""

#: A pair scores the mean of its two games: LL, LD, even, WD or WW.
PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)

#: A game that ended in any other way is void.
SCORED_ENDINGS = ("rules", "adjudicated", "forfeit", "resigned")

#: This is a pair's score and the name of its sample. Both are None if it is void.
ScoredPair = tuple[float | None, str | None]


def pair_sample(
    trial: str, tree_seed: int | None, start: int | str, uses_chance: bool | None, moves: str
) -> str:
    """Name the sample that a pair is. Pairs that share a name are replays of one another.

    That needs the same starting board and deterministic agents. Where chance enters, a pair that
    happens to repeat another is a real sample, and leaving it out would bias the mean. Where it
    is not known whether it does, the `moves` of both games tell.
    """
    if uses_chance:
        return trial
    return f"{tree_seed} {start}{moves if uses_chance is None else ''}"


def moves_after(opening: str, first: str, second: str) -> str:
    """Return the moves of a pair's two games, without their opening."""
    return f" {first[len(opening) :]} {second[len(opening) :]}"
