"""Each term of an evaluator is what the manual says, on a position small enough to count."""

import pytest

from search import make_game
from search.catalog import defaults_of, evaluator_builder, make_evaluator

OTHELLO = make_game("othello", rows=4, cols=4), "XO-- -XO- -OXO ---- X"
ISOLATION = make_game("isolation", rows=5, cols=5), "a1b2"
EINSTEIN = make_game("einstein"), "123456/654321/5/5d"
GO = make_game("go", size=3, komi=0.5)


def score(game, position, evaluator, **params):
    return make_evaluator(game, evaluator, params).score(game.rules, game.position(position).state)


@pytest.mark.parametrize(
    ("where", "evaluator", "expected"),
    [
        (OTHELLO, "discs", 3 - 4),
        (OTHELLO, "mobility", 4 - 2),
        (OTHELLO, "corners", (4 - 2) + 10 * (1 - 0) - 3 * (1 - 3)),
        (EINSTEIN, "distance", (2 - 3) / 5),
        (EINSTEIN, "race", (14 - 18) / (14 + 18)),
        ((GO, ".X./.X./.X. X"), "area", 9 - 0.5),
        ((GO, ".X./.X./.X. O"), "area", 0.5 - 9),
    ],
)
def test_a_score(where, evaluator, expected):
    assert score(*where, evaluator) == expected


@pytest.mark.parametrize(
    ("where", "terms"),
    [
        (OTHELLO, {"mobility": 2, "corners": 1, "risky": 2, "discs": -1, "frontier": 1}),
        (ISOLATION, {"own": 2, "theirs": -4, "own_reach": 9, "their_reach": -10, "center": -24}),
    ],
)
def test_each_weight_has_its_own_term(where, terms):
    nothing = dict.fromkeys(defaults_of(evaluator_builder(where[0], "weighted")), 0)
    assert {key: score(*where, "weighted", **nothing | {key: 1}) for key in nothing} == terms
