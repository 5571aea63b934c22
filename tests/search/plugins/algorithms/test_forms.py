"""However alpha-beta is written, it gives the built-in's move, value and counts."""

from pathlib import Path

import pytest

from search import Agent, make_game
from search.agents.searcher import Searcher
from search.games.random_games import random_line
from search.players.player import search_once

FORMS = Path(__file__).parents[3] / "data" / "alphabeta_forms.py"
#: plylab sees the depth and the window of each of these, so all its techniques can act on them.
AIDABLE = [
    *("negamax", "maximise", "inner_pair", "colour", "wrapper", "by_move", "split"),
    *("children_first", "from_a_factory", "with_numpy"),
]
COMPILABLE = [*AIDABLE, "counting_up", "scoring_its_leaves"]
WHAT_TO_CHANGE = {
    "with_its_move": "return the value alone",
    "in_a_class": "_Searcher is a class; write",
    "with_a_tally": "keep that in a NumPy array",
    "with_a_stack": "Numba cannot compile it",
}
FIELDS = ("move", "value", "outcome", "plies_to_end", "depth", "nodes", "leaves", "nodes_by_ply")
CUTOFFS = ("cutoffs", "first_move_cutoffs")
LIMITS = [{"depth": 1}, {"depth": 4}, {"nodes": 45}, {"nodes": 333, "aspiration": 1}]
AIDS = [
    {"table_mb": 1},
    {"ordering": "killers+history"},
    {"ordering": "previous+evaluator"},
    {"quiescence": 2},
    {"table_mb": 1, "ordering": "full", "quiescence": 4, "ties": "random"},
]
GAMES = {
    "isolation": make_game("isolation", rows=5, cols=5),
    "tictactoe": make_game("tictactoe"),
    "chess": make_game("chess"),
}
IS_COMPILED = [False, pytest.param(True, marks=pytest.mark.slow)]


def compared(game, form, compiled, settings, fields, positions=4):
    """Yield the results of the form and of the built-in, along a random game."""
    own = Searcher(Agent(algorithm=f"{FORMS}:{form}", **settings), game, compiled=compiled)
    built_in = Searcher(Agent(**settings), game, compiled=compiled)
    assert not (compiled and own.why_interpreted)
    line = random_line(game, len(form))[2:-1]
    for position in line[:: -max(len(line) // positions, 1)]:
        results = [search_once(searcher, position, 5) for searcher in (own, built_in)]
        yield [{name: getattr(result, name) for name in fields} for result in results]


@pytest.mark.parametrize("compiled", IS_COMPILED)
@pytest.mark.parametrize("form", COMPILABLE)
def test_each_form_counts_as_the_built_in_does(form, compiled):
    for game in ["isolation"] if compiled else ["isolation", "tictactoe"]:
        for limits in LIMITS:
            for own, built_in in compared(GAMES[game], form, compiled, limits, FIELDS + CUTOFFS):
                assert own == built_in, (game, limits)


@pytest.mark.parametrize(("form", "advice"), WHAT_TO_CHANGE.items())
def test_a_form_that_cannot_compile_is_counted_too_and_told_what_to_change(form, advice):
    game = GAMES["isolation"]
    assert advice in Searcher(Agent(algorithm=f"{FORMS}:{form}", depth=2), game).why_interpreted
    for limits in LIMITS:
        for own, built_in in compared(game, form, False, limits, FIELDS):
            assert own == built_in, limits


def test_cutoffs_that_cannot_be_seen_are_left_empty():
    agent = Agent(algorithm=f"{FORMS}:with_a_stack", depth=4)
    result = search_once(Searcher(agent, GAMES["isolation"]), GAMES["isolation"].position("c3a1"))
    assert (result.cutoffs, result.first_move_cutoffs) == (None, None)


@pytest.mark.parametrize("aids", AIDS, ids=str)
@pytest.mark.parametrize("form", [*AIDABLE, "with_its_move", "in_a_class", "with_a_tally"])
def test_each_technique_acts_on_each_form_as_on_the_built_in(form, aids):
    fields = (*FIELDS, *CUTOFFS, "pv", "table_hits", "extensions")
    for own, built_in in compared(GAMES["isolation"], form, False, aids | {"nodes": 400}, fields):
        assert own == built_in


@pytest.mark.parametrize("compiled", IS_COMPILED)
@pytest.mark.parametrize("form", ["negamax", "inner_pair"])
def test_in_chess_with_every_technique(form, compiled):
    settings = {"table_mb": 1, "ordering": "full", "quiescence": 6}
    settings["nodes"] = 30_000 if compiled else 300
    fields = (*FIELDS, *CUTOFFS, "pv", "table_hits", "extensions")
    positions = 30 if compiled else 3
    for own, built_in in compared(GAMES["chess"], form, compiled, settings, fields, positions):
        assert own == built_in
