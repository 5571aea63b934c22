import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from search import Agent, InputError, make_game
from search.games.random_games import random_line
from search.tracing import PRUNED, VISITED, trace

GAMES = [
    ("tictactoe", {}),
    ("isolation", {"rows": 4, "cols": 4}),
    ("incremental", {"height": 7}),
    ("openspiel", {"spec": "dots_and_boxes"}),  # in which a side may move twice running
]
AGENTS = st.builds(
    Agent,
    algorithm=st.sampled_from(["minimax", "alphabeta", "pvs", "mtdf"]),
    depth=st.integers(1, 3),
    nodes=st.none() | st.integers(1, 150),
    deepening=st.booleans(),
    ordering=st.sampled_from(["none", "full"]),
    table_mb=st.sampled_from([0, 1]),
    quiescence=st.sampled_from([0, 1]),
    ties=st.sampled_from(["first", "random"]),
)


def traced(which, agent, seed):
    game = make_game(which[0], **which[1])
    line = random_line(game, seed)[:-1]
    root = line[min(3 + seed % 4, len(line) - 1)]
    return game, root, *trace(agent, game, root, seed, most_nodes=10**6)


@given(st.sampled_from(GAMES), AGENTS, st.integers(0, 999))
def test_the_visited_nodes_drawn_are_the_nodes_counted(which, agent, seed):
    game, root, result, passes = traced(which, agent, seed)
    untraced = agent.search(game, game.text(root.moves), seed=seed)
    assert (result.move, result.value) == (untraced.move, untraced.value)
    for order in ("pre", "in", "post"):
        plies = [
            len(node.position.moves) - len(root.moves)
            for one in passes
            for node in one.root.walk(order)
        ]
        assert [plies.count(ply) for ply in range(max(plies) + 1)] == untraced.nodes_by_ply
        assert len(plies) == untraced.nodes


@given(st.sampled_from(GAMES), AGENTS, st.integers(0, 999))
def test_every_value_and_bound_drawn_is_true(which, agent, seed):
    agent = Agent(**vars(agent) | {"utility": "flat", "quiescence": 0, "nodes": None})
    game, root, _, passes = traced(which, agent, seed)
    for node in passes[-1].root.walk():
        depth = passes[-1].depth - len(node.position.moves) + len(root.moves)
        if node.children:
            exact = Agent(algorithm="minimax", depth=depth, utility="flat")
            truth = exact.search(game, game.text(node.position.moves)).value * (
                1 if node.is_max else -1
            )
            assert {"=": truth == node.value, "≤": truth <= node.value, "≥": truth >= node.value}[
                node.relation
            ]


def test_a_tree_that_can_be_solved_by_hand():
    game = make_game("tree", leaves=[[3, 5], [2, 6], [7, 1]])
    _, (one,) = trace(Agent(), game, game.position(), 0, most_nodes=10)
    first, second, third = one.root.children
    assert [(node.relation, node.value) for node in (one.root, first, second, third)] == [
        ("=", 3),
        ("=", 3),
        ("≤", 2),
        ("=", 1),
    ]
    assert [(node.fate, node.value) for node in second.children] == [(VISITED, 2), (PRUNED, 6)]
    assert (second.window, second.is_max) == ((3, math.inf), False)
    listed = {
        order: " ".join(game.text(node.position.moves) or "root" for node in one.root.walk(order))
        for order in ("pre", "in", "post")
    }
    assert listed == {
        "pre": "root 1 1/1 1/2 2 2/1 3 3/1 3/2",
        "in": "1/1 1 1/2 root 2/1 2 3/1 3 3/2",
        "post": "1/1 1/2 1 2/1 2 3/1 3/2 3 root",
    }
    with pytest.raises(InputError):
        trace(Agent(), game, game.position(), 0, most_nodes=9)
