"""What algorithms, settings and games declare about themselves is true."""

import dataclasses
import runpy
from pathlib import Path

import pytest

from experiments.planning.cell import agent_factors
from experiments.planning.traits import declared_traits
from search import Agent, make_game
from search.agents.resolving import resolved
from search.agents.searcher import Searcher
from search.algorithms.bound_kernel import Kernel
from search.algorithms.registry import ALGORITHMS, Algorithm
from search.catalog import GAMES, is_built_in
from search.games.random_games import random_line, turns_in
from search.players.player import search_once
from search.players.random_mover import RandomMover
from search.settings import BETWEEN_DEPTHS, IN_A_NODE, SETTINGS
from search.values import is_win_or_loss

DATA = Path(__file__).parents[1] / "data"
GAME = make_game("isolation", rows=4, cols=4)
POSITIONS = [position for seed in range(4) for position in random_line(GAME, seed)[2:6]]
FOR_SOME = ("exploration", "playouts", "policy", "first_guess")
OTHER_VALUES = {
    "depth": 1,
    "nodes": 20,
    "time_ms": 1e6,
    "deepening": False,
    "clock": "wall",
    "evaluator": "center",
    "utility": "flat",
    "ties": "random",
    "ordering": "shuffled",
    "table_mb": 0.001,
    "aspiration": 0.5,
    "quiescence": 2,
    "settle": 2,
    "extra_depth": 2,
    "overtime": 3,
    "game_time_ms": 1e6,
    "schedule": "late",
    "exploration": 0.1,
    "margin_ms": 1e6,
    "playouts": 3,
    "policy": f"{DATA}/whole_searches.py:first_moves_first",
    "proofs": True,
    "first_guess": 40,
    "chance_pruning": "star1",
}


def results(agent, game=GAME, positions=POSITIONS, seed=0):
    searches = ALGORITHMS[agent.algorithm].kernel
    player = Searcher(agent, game, compiled=False) if searches else RandomMover(agent, game)
    found = (search_once(player, position, seed) for position in positions)
    return [
        dataclasses.replace(result, seconds=0, seconds_allowed=0, iterations=[]) for result in found
    ]


@pytest.fixture
def beam(monkeypatch):
    """Enters the toy algorithm in the registry, as its docstring says."""
    kernel = Kernel(runpy.run_path(f"{DATA}/toy_algorithm.py")["beam"])
    monkeypatch.setitem(ALGORITHMS, "beam", Algorithm(kernel=kernel))


@pytest.mark.usefixtures("beam")
@pytest.mark.parametrize("name", dict.fromkeys([*ALGORITHMS, "beam"]))
def test_an_algorithm_ignores_what_it_says_and_no_other_technique(name):
    # Some settings act only where the node limit ends a search, and others where the depth does.
    limits = [(4, 10), (4, 25), (4, 100), (2, 100)]
    bases = [Agent(algorithm=name, depth=d, nodes=n, deepening=True) for d, n in limits]
    ignores, before = ALGORITHMS[name].ignores, list(map(results, bases))
    for setting in dict.fromkeys([*ignores, *IN_A_NODE, *BETWEEN_DEPTHS, "depth", *FOR_SOME]):
        if setting != "increment_ms":  # which cannot be set alone
            change = {setting: OTHER_VALUES[setting]}
            changed = [results(dataclasses.replace(base, **change)) for base in bases]
            assert (changed == before) == (setting in ignores), setting


@pytest.mark.usefixtures("beam")
def test_an_algorithm_that_drops_the_techniques_is_not_given_them():
    ALGORITHMS["beam"] = dataclasses.replace(ALGORITHMS["beam"], drops=IN_A_NODE)
    techniques = {key: OTHER_VALUES[key] for key in IN_A_NODE}
    plain = Agent(algorithm="beam", depth=3)
    assert results(dataclasses.replace(plain, **techniques)) == results(plain)


@pytest.mark.usefixtures("beam")
@pytest.mark.parametrize("deepening", [True, False])
def test_an_algorithm_that_is_not_exact_proves_nothing(deepening):
    game = make_game("tictactoe")
    positions = [position for seed in range(12) for position in random_line(game, seed)[:-1]]
    found = results(Agent(algorithm="beam", depth=4, deepening=deepening), game, positions)
    assert {(result.outcome, result.plies_to_end) for result in found} == {(None, None)}
    assert {result.stop for result in found} == {"depth", "exhausted"}
    assert all(result.depth == 4 for result in found if result.stop == "depth")

    # Some of the wins and losses that it found are not there.
    truths = results(Agent(depth=9, table_mb=1), game, positions)
    pairs = zip(found, truths, strict=True)
    assert any(is_win_or_loss(mine.value) and truth.outcome == "draw" for mine, truth in pairs)


@pytest.mark.parametrize("name", list(filter(is_built_in, GAMES)))
def test_a_game_ignores_what_it_says(name):
    game = make_game(name, **{"size": 3} if name == "go" else {})
    lines = (turns_in(game, random_line(game, seed)) for seed in range(3))
    positions = [position for line in lines for position in line[:9:2]]
    for setting in game.ignores:
        plain, changed = Agent(depth=1), Agent(depth=1, **{setting: OTHER_VALUES[setting]})
        assert results(plain, game, positions) == results(changed, game, positions)


@pytest.mark.parametrize("name", ALGORITHMS)
@pytest.mark.parametrize("setting", [None, "ties", "ordering", "table_mb", "evaluator"])
def test_seeds_matter_just_where_chance_is_declared(name, setting):
    agent = Agent(algorithm=name, nodes=60, **{setting: OTHER_VALUES[setting]} if setting else {})
    factors = agent_factors("agent", resolved(agent, GAME)) | {"agent_evaluator": "center"}
    is_random = results(agent, seed=1) != results(agent, seed=2)
    assert declared_traits().uses_chance(factors, ["agent"]) == is_random


def test_every_setting_has_an_example_here():
    assert set(SETTINGS) - set(OTHER_VALUES) == {"algorithm", "player", "increment_ms"}
