"""What must be true of every search, on random positions of every game."""

import dataclasses
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from search import Agent, make_game
from search.catalog import make_evaluator
from search.searcher import Searcher
from search.values import MAX_SCORE, WIN

# A game, its settings, an evaluator, its parameters, and the greatest affordable depth.
SETUPS = [
    ("uniform", {"branching": 3}, "node_value", {}, 5),
    ("uniform", {"branching": 4, "height": 5, "order": "best"}, "node_value", {}, 4),
    ("uniform", {"branching": 2, "height": 8, "order": "worst"}, "node_value", {}, 7),
    ("incremental", {"branching": 3, "height": 7}, "sum", {"noise": 0.7}, 5),
    ("tree", {"leaves": [[1, [2.5, -3, [0, 0]]], 0.5, [[[4], 1], [7, -1, 2]]]}, "zero", {}, 5),
    ("tictactoe", {}, "open_lines", {}, 4),
    ("mnk", {"rows": 8, "cols": 8, "k": 4}, "open_lines", {}, 2),
    ("mnk", {"rows": 3, "cols": 4, "k": 3}, "zero", {}, 3),
    ("isolation", {"rows": 8, "cols": 8}, "improved", {}, 3),
    ("isolation", {"rows": 4, "cols": 5}, "aggressive", {"weight": 1.5}, 5),
    ("isolation", {"rows": 5, "cols": 5}, "open", {}, 4),
    ("isolation", {"rows": 5, "cols": 4}, "center", {}, 4),
    ("isolation", {"rows": 9, "cols": 11}, "improved", {}, 2),
    ("isolation", {"rows": 16, "cols": 16}, "improved", {}, 2),
]
every_setup = pytest.mark.parametrize("setup", SETUPS, ids=lambda setup: f"{setup[0]}-{setup[2]}")
seeds = st.integers(0, 2**32)


def random_case(setup, seed):
    """A game, an unfinished position and an agent."""
    name, settings, evaluator, params, max_depth = setup
    chance = random.Random(seed)
    game = make_game(name, **settings, **({"seed": seed} if "branching" in settings else {}))
    position = game.position()
    for _ in range(chance.randrange(2 if "rows" in settings else 0, 40)):
        following = game.after(position, chance.choice(game.legal_moves(position)))
        if not game.legal_moves(following) or chance.random() < 0.1 < len(position.moves) - 1:
            break
        position = following
    agent = Agent(
        depth=chance.randint(1, max_depth),
        evaluator=evaluator,
        params=params,
        deepening=chance.random() < 0.5,
        utility=chance.choice(["distance", "flat"]),
        ties=chance.choice(["first", "random"]),
    )
    return game, position, agent


def without_times(result):
    iterations = [step._replace(seconds=0) for step in result.iterations]
    return dataclasses.replace(result, seconds=0, iterations=iterations)


def plain_value(game, agent, state, depth, ply=0):
    """Minimax from its definition, sharing nothing with the kernels."""
    if game.rules.is_over(state):
        value = game.rules.final_value(state)
        distance = ply if agent.utility == "distance" else 0
        return {WIN: WIN - distance, -WIN: distance - WIN}.get(value, value)
    if depth == 0:
        return make_evaluator(game, agent.evaluator, agent.params).score(game.rules, state)
    children = (game.rules.play(state, move) for move in game.rules.moves(state))
    return max(-plain_value(game, agent, child, depth - 1, ply + 1) for child in children)


@every_setup
@given(seed=seeds)
def test_alphabeta_equals_minimax_equals_the_definition(setup, seed):
    game, position, agent = random_case(setup, seed)
    agent = dataclasses.replace(agent, deepening=False)
    pruned = Searcher(agent, game).search(position, seed)
    full = Searcher(dataclasses.replace(agent, algorithm="minimax"), game).search(position, seed)
    assert pruned.value == full.value == plain_value(game, agent, position.state, agent.depth)
    assert (pruned.move, pruned.pv) == (full.move, full.pv)
    assert pruned.nodes <= full.nodes


@every_setup
@given(seed=seeds, algorithm=st.sampled_from(["minimax", "alphabeta"]), nodes=st.integers(1, 3000))
def test_compiled_and_interpreted_agree(setup, seed, algorithm, nodes):
    game, position, agent = random_case(setup, seed)
    agent = dataclasses.replace(agent, algorithm=algorithm, nodes=nodes if seed % 2 else None)
    compiled, interpreted = (
        without_times(Searcher(agent, game, compiled=mode).search(position, seed))
        for mode in (True, False)
    )
    assert compiled == interpreted
    assert compiled.nodes == sum(compiled.nodes_by_ply)
    assert compiled.nodes == sum(step.nodes for step in compiled.iterations)


@every_setup
@given(seed=seeds)
def test_the_best_line_is_legal_and_ends_in_the_value(setup, seed):
    game, position, agent = random_case(setup, seed)
    result = Searcher(agent, game).search(position, seed)
    names = [*map(game.notation.name, position.moves), *result.pv]
    end, plies = game.position(game.notation.separator.join(names)), len(result.pv)
    assert plies == result.depth or game.rules.is_over(end.state)
    assert result.value == (-1) ** plies * plain_value(game, agent, end.state, 0, plies)
    assert (result.outcome in ("win", "loss")) == (abs(result.value) > MAX_SCORE)


@given(nodes=st.integers(1, 200_000), algorithm=st.sampled_from(["minimax", "alphabeta"]))
def test_a_node_limit_is_exact_and_keeps_the_last_completed_depth(nodes, algorithm):
    game = make_game("isolation")
    limited = Agent(algorithm=algorithm, nodes=nodes).search(game, "d4c3")
    assert (limited.nodes, limited.stop) == (nodes, "nodes")
    assert all(step.completed for step in limited.iterations[:-1])
    if limited.depth:
        fixed = Agent(algorithm=algorithm, depth=limited.depth).search(game, "d4c3")
        assert (limited.move, limited.value, limited.pv) == (fixed.move, fixed.value, fixed.pv)
    one_more = Agent(algorithm=algorithm, depth=limited.depth + 1, deepening=True)
    assert one_more.search(game, "d4c3").nodes > nodes


@pytest.mark.parametrize("clock", ["cpu", "wall"])
@pytest.mark.parametrize("time_ms", [0.001, 0.05, 1, 5])
def test_a_timed_search_is_a_node_limited_one_at_the_same_count(clock, time_ms):
    game = make_game("isolation")
    timed = Agent(time_ms=time_ms, clock=clock).search(game, "d4c3")
    counted = Agent(nodes=timed.nodes).search(game, "d4c3")
    assert timed.stop == "time"
    assert timed.seconds >= time_ms / 1000
    assert without_times(dataclasses.replace(timed, stop="nodes")) == without_times(counted)


@given(branching=st.integers(1, 9), depth=st.integers(1, 6), seed=seeds)
def test_best_and_worst_order_meet_the_bounds(branching, depth, seed):
    best, worst = (
        Agent(depth=depth).search(make_game("uniform", branching=branching, order=order, seed=seed))
        for order in ("best", "worst")
    )
    assert best.leaves == branching ** -(-depth // 2) + branching ** (depth // 2) - 1
    assert worst.leaves == branching**depth


@pytest.mark.parametrize(("branching", "depth"), [(2, 22), (1000, 2)])
def test_worst_order_prunes_nothing_in_deep_or_wide_trees(branching, depth):
    game = make_game("uniform", branching=branching, order="worst")
    assert Agent(depth=depth).search(game).leaves == branching**depth


def test_worst_order_values_stay_scores_to_the_last_ply():
    game = make_game("uniform", branching=2, order="worst")
    for path in ("1/2/" * 19, "1/1/" * 19, "2/1/" * 19):
        result = Agent(depth=5).search(game, path[:-1])
        assert (result.stop, result.outcome) == ("exhausted", None)
