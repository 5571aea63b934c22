"""Counts and solved positions that were published, or computed by independent programs."""

import json
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest

from search import Agent, make_game
from search.values import WIN

SOLVED = json.loads((Path(__file__).parents[1] / "data/positions.json").read_text())
TICTACTOE = make_game("tictactoe")


def test_tictactoe_minimax():
    result = Agent(algorithm="minimax").search(TICTACTOE)
    assert result.nodes == 549_946
    assert result.nodes_by_ply == [1, 9, 72, 504, 3024, 15120, 54720, 148176, 200448, 127872]
    assert (result.leaves, result.outcome, result.value, result.depth) == (255_168, "draw", 0, 9)


@pytest.mark.parametrize(("utility", "nodes"), [("flat", 18_297), ("distance", 20_866)])
def test_tictactoe_alphabeta(utility, nodes):
    assert Agent(utility=utility).search(TICTACTOE).nodes == nodes


def test_tictactoe_rules_give_the_odds_of_random_play():
    rules = TICTACTOE.rules

    @cache
    def win_and_loss(state):
        if rules.is_over(state):
            return Fraction(0), Fraction(rules.final_value(state) < 0)
        odds = [win_and_loss(rules.play(state, move)) for move in rules.moves(state)]
        return sum(loss for _, loss in odds) / len(odds), sum(win for win, _ in odds) / len(odds)

    assert win_and_loss(TICTACTOE.start) == (Fraction(737, 1260), Fraction(121, 420))


def test_uniform_minimax_and_deepening():
    game = make_game("uniform", branching=10)
    assert Agent(algorithm="minimax", depth=5).search(game).nodes == 111_111
    deepened = Agent(algorithm="minimax", depth=5, deepening=True).search(game)
    assert deepened.nodes == 123_455
    assert [step.nodes for step in deepened.iterations] == [11, 111, 1111, 11_111, 111_111]


def test_best_order():
    result = Agent(depth=8).search(make_game("uniform", branching=7, order="best"))
    assert (result.leaves, result.nodes) == (4801, 8793)


@pytest.mark.parametrize(
    ("side", "by_ply"),
    [(5, [1, 25, 600, 2208, 7712, 24160, 73248]), (7, [1, 49, 2352, 11280, 52672, 232416, 999456])],
)
def test_isolation_by_ply(side, by_ply):
    game = make_game("isolation", rows=side, cols=side)
    assert Agent(algorithm="minimax", depth=6).search(game).nodes_by_ply == by_ply


@pytest.mark.parametrize(
    ("name", "settings", "outcome"),
    [
        ("isolation", {"rows": 5, "cols": 5}, "loss"),
        ("mnk", {"rows": 4, "cols": 4, "k": 3}, "win"),
        ("mnk", {"rows": 4, "cols": 4, "k": 4}, "draw"),
        ("connect4", {"rows": 4, "cols": 4}, "draw"),
    ],
)
def test_solved_games(name, settings, outcome):
    assert Agent(algorithm="solve").search(make_game(name, **settings)).outcome == outcome


@pytest.mark.parametrize("case", SOLVED, ids=lambda case: case["position"][:12])
def test_solved_positions(case):
    game = make_game(
        case["game"], **{key: case[key] for key in ("rows", "cols", "k") if key in case}
    )
    counted = Agent(algorithm="minimax", depth=case["depth"]).search(game, case["position"])
    assert counted.nodes == case["minimax_nodes"]
    for agent in (
        Agent(),
        Agent(deepening=True),
        Agent(algorithm="minimax"),
        Agent(algorithm="solve"),
    ):
        solved = agent.search(game, case["position"])
        assert (solved.outcome, solved.plies_to_end) == (case["outcome"], case["plies_to_end"])
        assert solved.stop == "proven"
        if solved.plies_to_end:
            assert abs(solved.value) == WIN - solved.plies_to_end
    for algorithm in ("alphabeta", "solve", "mtdf"):
        shuffled = Agent(algorithm=algorithm, ties="random")
        chosen = {shuffled.search(game, case["position"], seed=seed).move for seed in range(60)}
        assert chosen == set(case["best_moves"])


def test_connect4_by_ply():
    result = Agent(algorithm="minimax", depth=7).search(make_game("connect4"))
    assert result.nodes_by_ply == [1, 7, 49, 343, 2401, 16807, 117649, 823536]


def test_chess_to_depth_3():
    game = make_game("openspiel", spec="chess")
    assert Agent(algorithm="minimax", depth=3).search(game).nodes == 9323


@pytest.mark.slow
def test_deeper_search_decides_worse_on_pearls_game():
    right = {1: [], 9: []}
    for seed in range(6000):
        game = make_game("pgame", seed=seed)
        outcomes = {move: Agent(evaluator="zero").search(game, move).outcome for move in "12"}
        if len(set(outcomes.values())) == 2:
            for depth, decisions in right.items():
                chosen = Agent(depth=depth, ties="random").search(game, seed=seed).move
                decisions.append(outcomes[chosen] == "loss")
    assert sum(right[1]) / len(right[1]) == pytest.approx(0.645, abs=0.025)
    assert sum(right[9]) / len(right[9]) == pytest.approx(0.593, abs=0.025)


@pytest.mark.parametrize("algorithm", ["minimax", "alphabeta"])
def test_the_table_keeps_the_fraction_of_a_value_when_compiled(algorithm):
    agent = Agent(algorithm=algorithm, depth=6, table_mb=1, evaluator="random")
    result = agent.search(make_game("connect4"))
    assert (result.compiled, result.value) == (True, -0.5726454425514902)
