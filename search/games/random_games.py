"""Seeded random games give a sample of a game's positions."""

import random

from search.games.contract import Game, Position
from search.values import MAX_DEPTH


def random_line(game: Game, seed: int, start: str = "") -> list[Position]:
    """Return each position of one random game, to its end or for MAX_DEPTH plies."""
    chance, line = random.Random(seed), [game.position(start)]
    while len(line) <= MAX_DEPTH and (moves := game.legal_moves(line[-1])):
        line.append(game.after(line[-1], moves[int(chance.random() * len(moves))]))
    return line
