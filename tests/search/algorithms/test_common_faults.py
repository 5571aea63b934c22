"""Mistakes that programs of this kind often make."""

import dataclasses
from typing import NamedTuple

import pytest

from search import Agent, InputError, make_game
from search.agents.searcher import Searcher
from search.games.boards.cell_sets import count
from search.games.contract import evaluator
from search.players.player import search_once
from search.values import WIN

TICTACTOE = make_game("tictactoe")
both_algorithms = pytest.mark.parametrize("algorithm", ["minimax", "alphabeta"])


@evaluator(scores=float)
class FavoursFirstPlayer(NamedTuple):
    amount: float

    def score(self, game, state) -> float:
        return self.amount if count(state.free) % 2 else -self.amount


def tictactoe_scored_by(amount):
    return dataclasses.replace(TICTACTOE, evaluators={"fixed": lambda: FavoursFirstPlayer(amount)})


def test_a_bound_is_not_taken_for_a_tie():
    game = make_game("tree", leaves=[[6, 7], [6, -9]])
    for seed in range(30):
        result = Agent(ties="random").search(game, seed=seed)
        assert (result.move, result.value) == ("1", 6)


def test_a_cut_off_is_not_missed():
    result = Agent().search(make_game("tree", leaves=[[3, 5], [2, 6]]))
    assert (result.value, result.nodes, result.leaves) == (3, 6, 3)
    assert (result.outcome, result.stop, result.pv) == (None, "exhausted", ["1", "1"])


@both_algorithms
def test_the_fastest_win_is_preferred(algorithm):
    result = Agent(algorithm=algorithm).search(TICTACTOE, "a1b1b2c1")
    assert (result.move, result.plies_to_end, result.value) == ("c3", 1, WIN - 1)


@both_algorithms
def test_a_lost_game_is_fought_on(algorithm):
    result = Agent(algorithm=algorithm).search(TICTACTOE, "a1b1b2")
    assert (result.move, result.outcome, result.plies_to_end) == ("c3", "loss", 4)


@pytest.mark.parametrize("utility", ["flat", "distance"])
def test_there_is_a_move_when_all_lose(utility):
    result = Agent(utility=utility).search(TICTACTOE, "a1b1b2c3a3")
    assert result.outcome == "loss"
    assert result.move in {"c1", "a2", "c2", "b3"}


@pytest.mark.parametrize("limit", [{"nodes": 1}, {"nodes": 1, "deepening": False}])
def test_there_is_a_move_when_the_budget_is_gone(limit):
    result = Agent(**limit).search(TICTACTOE, "a1")
    assert (result.move, result.depth, result.value, result.nodes) == ("b1", 0, None, 1)
    assert result.stop == "nodes"


@pytest.mark.parametrize("key", ["depth", "nodes", "time_ms"])
@pytest.mark.parametrize("value", [0, -1, float("nan"), float("inf"), True, "3"])
def test_zero_is_not_read_as_no_limit(key, value):
    with pytest.raises(InputError, match=f"agent.{key}"):
        Agent(**{key: value})


def test_deepening_ends_with_the_game():
    result = Agent(time_ms=60_000).search(TICTACTOE)
    assert (result.depth, result.stop, result.outcome) == (9, "proven", "draw")


def test_deepening_ends_on_a_proof():
    result = Agent(time_ms=60_000).search(TICTACTOE, "a1b1b2c1")
    assert (result.depth, result.stop) == (1, "proven")


@pytest.mark.parametrize("amount", [1e12, -1e12])
def test_an_evaluator_never_outranks_a_win(amount):
    assert Agent(depth=1).search(tictactoe_scored_by(amount), "a1a2b1b2").move == "c1"


@pytest.mark.parametrize("amount", [1, 0.25, 1e12])
def test_an_evaluators_sign_does_not_flip_with_depth(amount):
    for depth in range(1, 5):
        result = Agent(depth=depth).search(tictactoe_scored_by(float(amount)))
        assert (result.value, result.outcome) == (amount, None)


def test_an_abandoned_search_leaves_nothing_behind():
    game = make_game("isolation", rows=5, cols=5)
    agent = Agent(nodes=200)
    reused = Searcher(agent, game)
    for position in ["", "c3a1", "c5e3a4c2b2a3", "a1", "c3a1"]:
        fresh, again = agent.search(game, position), search_once(reused, game.position(position))
        assert dataclasses.replace(again, seconds=0, iterations=[]) == dataclasses.replace(
            fresh, seconds=0, iterations=[]
        )


@pytest.mark.parametrize("algorithm", ["alphabeta", "pvs", "mtdf", "solve"])
def test_an_abandoned_search_does_not_poison_the_table(algorithm):
    game, position = make_game("isolation", rows=5, cols=5), "c5e3a4c2b2a3"
    agent = Agent(algorithm=algorithm, table_mb=0.01, ordering="full", deepening=True)
    fresh = agent.search(game, position)
    assert fresh.value == WIN - 11
    for budget in range(1, 201):
        dataclasses.replace(agent, nodes=budget).search(game, position)
        after = agent.search(game, position)
        assert (after.value, after.nodes) == (fresh.value, fresh.nodes)
