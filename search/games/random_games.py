"""Seeded random games give a sample of a game's positions."""

import bisect
import itertools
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
        position = game.after(position, random_move(game, position, moves, chance))
        yield position


def random_line(game: Game, seed: int, start: str = "") -> list[Position]:
    return list(random_positions(game, seed, start))


def random_move(game: Game, position: Position, moves: list[int], chance: random.Random) -> int:
    """Choose among some of the legal moves alike, or among outcomes by their probabilities."""
    left = chance.random()  # the one method whose sequence Python promises to keep
    if not (game.has_chance and game.rules.is_chance(position.state)):
        return moves[int(left * len(moves))]
    every = zip(game.legal_moves(position), game.rules.probabilities(position.state), strict=False)
    allowed = set(moves)
    sums = list(itertools.accumulate(share for outcome, share in every if outcome in allowed))
    return moves[min(bisect.bisect(sums, left * sums[-1]), len(moves) - 1)]


def turns_in(game: Game, line: list[Position]) -> list[Position]:
    """Keep the positions in which a player has a move to choose."""
    rules = game.rules
    return [own for own in line if not (rules.is_over(own.state) or rules.is_chance(own.state))]
