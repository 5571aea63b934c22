"""Node counts over fixed positions. A commit that changes one must say why."""

import pytest

from search import Agent, make_game

POSITIONS = [
    (make_game("isolation"), "d4c3", 9),
    (make_game("connect4"), "4453", 6),
    (make_game("mnk", rows=5, cols=5, k=4), "c3b2", 4),
    (make_game("uniform", branching=5, seed=1), "", 7),
    (make_game("incremental", branching=4, seed=1), "2/3", 8),
    (make_game("pgame", seed=1), "", 8),
]


@pytest.mark.parametrize(
    ("settings", "nodes"),
    [
        ({"algorithm": "minimax"}, 1_491_774),
        ({}, 84_276),
        ({"deepening": True}, 123_475),
        ({"algorithm": "pvs"}, 84_196),
        ({"algorithm": "mtdf"}, 38_583),
        ({"quiescence": 2}, 683_698),
        ({"deepening": True, "aspiration": 2}, 133_447),
        ({"deepening": True, "ordering": "full", "table_mb": 1}, 39_753),
        ({"ordering": "killers+history", "ties": "random"}, 30_476),
    ],
    ids=str,
)
def test_signature(settings, nodes):
    searches = (Agent(depth=depth, **settings).search(game, at) for game, at, depth in POSITIONS)
    assert sum(result.nodes for result in searches) == nodes
