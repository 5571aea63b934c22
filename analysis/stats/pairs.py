"""The sample of a match is the pair of games: one opening, played with the seats swapped."""

from hashlib import blake2b

#: A pair scores the mean of its two games: LL, LD, even, WD or WW.
PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)

#: A game that ended in any other way is void.
SCORED_ENDINGS = ("rules", "adjudicated", "forfeit", "resigned")

#: This is a pair's score and the name of its sample. Both are None if it is void.
ScoredPair = tuple[float | None, int | None]


def pair_sample(
    trial: int, tree_seed: int, start: int, uses_chance: bool | None, moves: int, moves_2: int
) -> int:
    """Name the sample that a pair is. Pairs that share a name are replays of one another.

    That needs the same starting board and deterministic agents. Where chance enters, a pair that
    happens to repeat another is a real sample, and leaving it out would bias the mean. Where it
    is not known whether it does, the moves of both games tell.
    """
    if uses_chance:
        return trial
    return hash((tree_seed, start, moves, moves_2) if uses_chance is None else (tree_seed, start))


def moves_key(opening: str | None, moves: str | None) -> int:
    """Return a 64-bit hash of a game's moves after its opening."""
    later = (moves or "")[len(opening or "") :].encode()
    return int.from_bytes(blake2b(later, digest_size=8).digest(), signed=True)
