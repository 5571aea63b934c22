"""Random openings are drawn here, from a seed."""

import random
from collections.abc import Iterator

from search.games.contract import Game
from search.hashing import derive_seed
from search.players.player import search_once
from search.players.searcher import Searcher
from search.settings import Settings

#: After this many dead ends and transpositions in a row, the openings count as run out.
_PATIENCE = 2000
#: Trial ids rest on the openings that this accepts, so it must never change.
_BALANCE_SEARCH = Settings(depth=4, quiescence=8, ordering="static")


def random_openings(
    game: Game, plies: int, seed: int, balance: float | None = None
) -> Iterator[str]:
    """Yield distinct unfinished positions after `plies` random moves, until there are no more.

    With a `balance`, a short search must find each worth no more than that to either side.
    """
    searcher = None if balance is None else Searcher(_BALANCE_SEARCH, game)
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
            if searcher and abs(search_once(searcher, position).value or 0) > (balance or 0):
                continue
            failures = 0
            yield game.text_of(position)
