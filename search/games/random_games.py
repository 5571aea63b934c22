"""Seeded random games give a sample of a game's positions."""

import random
from collections.abc import Iterator

from search.game_types import Move
from search.games.contract import Game, Position
from search.games.dice import is_a_turn, rank_rolled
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
    """List the positions of one random game."""
    return list(random_positions(game, seed, start))


def random_move(game: Game, position: Position, moves: list[Move], chance: random.Random) -> Move:
    """Choose among some of the legal moves alike, or among outcomes by their probabilities."""
    fraction = chance.random()  # the one method whose sequence Python promises to keep
    if not (game.has_chance and game.rules.is_chance(position.state)):
        return moves[int(fraction * len(moves))]
    probabilities = game.rules.probabilities(position.state)
    share_of = dict(zip(game.legal_moves(position), probabilities, strict=False))
    shares = [share_of[move] for move in moves]
    return moves[rank_rolled(shares, len(moves), fraction * sum(shares))]


def turns_in(game: Game, line: list[Position]) -> list[Position]:
    """Keep the positions in which a player has a move to choose."""
    return [position for position in line if is_a_turn(game.rules, position.state)]
