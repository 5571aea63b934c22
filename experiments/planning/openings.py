"""The positions at which a cell's trials start: given, from a file, or drawn from a seed."""

import copy
import itertools
import random
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from experiments.planning.cell import Cell, GameSpec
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


def game_seed_of(cell: Cell) -> int:
    """Leave out the agents and the study, so that all agents meet the same trees and openings."""
    return derive_seed(cell.seed, str(cell.game.name), cell.game.settings)


def openings_of(
    position_lists: Mapping[tuple[GameSpec, str], tuple[str, ...]], cell: Cell
) -> Iterable[str | None]:
    """Return the positions at which a cell's trials start, each once, in order."""
    game_seed = game_seed_of(cell)
    if cell.positions is not None:
        positions = position_lists[cell.game, cell.positions]
        if cell.is_shuffled:
            return sorted(positions, key=lambda position: derive_seed(game_seed, position))
        return positions
    if cell.position is not None or not cell.opening_plies:
        return (cell.position or "",)
    if cell.game.is_seeded:
        return (None,)
    return copy.copy(_openings(cell.game, cell.opening_plies, game_seed, cell.opening_balance))


@lru_cache(maxsize=64)
def _openings(game: GameSpec, plies: int, seed: int, balance: float | None) -> Iterator[str]:
    """Return an iterator to copy.

    Each copy starts at the first opening, and all share the drawing.
    """
    drawn = random_openings(game.build(), plies, seed, balance)
    # Long openings are found by luck. Seed 0 found one when the config was checked.
    first = next(drawn, None) or next(random_openings(game.build(), plies, 0, balance))
    return itertools.tee(itertools.chain([first], drawn))[0]
