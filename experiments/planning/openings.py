"""Random openings are drawn here, from a seed."""

import random
from collections.abc import Iterator

from search.games.contract import Game
from search.hashing import derive_seed

#: After this many dead ends and transpositions in a row, the openings count as run out.
_PATIENCE = 2000


def random_openings(game: Game, plies: int, seed: int) -> Iterator[str]:
    """Yield distinct unfinished positions after `plies` random moves, until there are no more."""
    chance = random.Random(derive_seed("openings", seed))
    seen = set()
    spent: set[tuple[int, ...]] = set()  # move sequences below which nothing new lies
    failures = 0
    while () not in spent and failures < _PATIENCE:
        position = game.position()
        while len(position.moves) < plies:
            moves = [m for m in game.legal_moves(position) if (*position.moves, m) not in spent]
            if not moves:
                break
            # random() is the one method whose sequence Python promises to keep.
            position = game.after(position, moves[int(chance.random() * len(moves))])
        spent.add(position.moves)
        failures += 1
        is_new = len(position.moves) == plies and game.rules.key(position.state) not in seen
        if is_new and game.legal_moves(position):
            seen.add(game.rules.key(position.state))
            failures = 0
            yield game.text(position.moves)
