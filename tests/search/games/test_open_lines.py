"""Counting lines by shifts must agree with testing each line, on every shape of board."""

import pytest

from search import Agent, make_game
from search.agents.searcher import Searcher
from search.games.random_games import random_line

SHAPES = [(15, 15, 5), (16, 16, 16), (9, 9, 1), (16, 5, 6), (5, 16, 2), (9, 1, 3), (8, 2, 2)]


@pytest.mark.parametrize(("rows", "cols", "k"), SHAPES)
def test_shifts_count_the_lines_that_lie_within_a_set(rows, cols, k):
    game = make_game("mnk", rows=rows, cols=cols, k=k)
    for position in random_line(game, seed=1):
        area = position.state.free | position.state.mover
        within = sum(not line & ~area for line in game.rules.lines)
        assert game.rules.lines_within(area) == within


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "cols", "k"), SHAPES[:5])
def test_compiled_scores_are_the_interpreted_ones(rows, cols, k):
    game, agent = make_game("mnk", rows=rows, cols=cols, k=k), Agent(depth=1, ordering="killers")
    players = [Searcher(agent, game, compiled=compiled) for compiled in (True, False)]
    for position in random_line(game, seed=1)[::7]:
        compiled, interpreted = (player.choose(position).result for player in players)
        assert compiled.value == interpreted.value
