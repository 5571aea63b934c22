"""Seeded random games give a sample of a game's positions."""

import random
from collections.abc import Iterator

from search.games.contract import Game, Position
from search.values import MAX_DEPTH


def random_positions(game: Game, seed: int, start: str = "") -> Iterator[Position]:
    """Yield each position of one random game, to its end or for MAX_DEPTH plies."""
    chance, position = random.Random(seed), game.position(start)
    yield position
    for _ in range(MAX_DEPTH):
        if not (moves := game.legal_moves(position)):
            return
        position = game.after(position, moves[int(chance.random() * len(moves))])
        yield position


def random_line(game: Game, seed: int, start: str = "") -> list[Position]:
    return list(random_positions(game, seed, start))
