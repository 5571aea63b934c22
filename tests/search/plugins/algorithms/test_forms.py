"""However alpha-beta is written, it gives the built-in's move, value and counts."""

from pathlib import Path

import pytest

from search import WIN, Agent, InputError, make_game
from search.agents.searcher import Searcher
from search.games.random_games import random_line
from search.players.player import search_once

FORMS = Path(__file__).parents[3] / "data" / "alphabeta_forms.py"
#: These have a shape that plylab follows, so all its techniques can act on them.
FOLLOWED = [
    *("negamax", "textbook_pair", "value_and_move", "with_its_move", "from_a_factory"),
    *("with_numpy",),
]
#: For each of these, a refusal says this much of what keeps it from being followed.
OTHERS = {
    "maximise": r"minimise \(alphabeta_forms.py:\d+\) has other names",
    "inner_pair": "has other names",
    "colour": "has its value the other way round",
    "wrapper": "has other names",
    "by_move": "does not call itself",
    "split": "does not call itself",
    "counting_up": "has other names",
}
WHAT_TO_CHANGE = {
    "in_a_class": "_Searcher is a class; write",
    "with_a_tally": "keep that in a NumPy array",
    "with_a_stack": "keep each variable and each list to one type",
}
COUNTS = ("move", "value", "nodes", "leaves")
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
    "connect4": make_game("connect4", rows=4, cols=5),
    "chess": make_game("chess"),
}
IS_COMPILED = [False, pytest.param(True, marks=pytest.mark.slow)]


def compared(game, form, compiled, settings, fields, positions=4):
    """Yield the results of the form and of the built-in, along a random game."""
    users = Searcher(Agent(algorithm=f"{FORMS}:{form}", **settings), game, compiled=compiled)
    built_in = Searcher(Agent(**settings), game, compiled=compiled)
    assert not (compiled and users.why_interpreted)
    line = random_line(game, len(form))[2:-1]
    for position in line[:: -max(len(line) // positions, 1)]:
        results = [search_once(searcher, position, 5) for searcher in (users, built_in)]
        yield [{name: getattr(result, name) for name in fields} for result in results]


@pytest.mark.parametrize("compiled", IS_COMPILED)
@pytest.mark.parametrize("form", [*FOLLOWED, "scoring_its_leaves", "decision"])
def test_a_known_shape_counts_as_the_built_in_does(form, compiled):
    for game in ["isolation"] if compiled else ["isolation", "tictactoe", "connect4"]:
        for limits in [
            *LIMITS[: 3 if form == "decision" else None],
            {"depth": 3, "ties": "random"},
        ]:
            for users, built_in in compared(GAMES[game], form, compiled, limits, FIELDS + CUTOFFS):
                assert users == built_in, (game, limits)


@pytest.mark.parametrize("compiled", IS_COMPILED)
@pytest.mark.parametrize("form", OTHERS)
def test_any_other_is_counted_and_limited_with_all_wins_alike(form, compiled):
    for limits in [{"depth": 4}, {"nodes": 45, "depth": 3}, {"depth": 3, "ordering": "static"}]:
        limits |= {"utility": "flat"}
        for users, built_in in compared(GAMES["isolation"], form, compiled, limits, COUNTS, 2):
            assert users == built_in or built_in["nodes"] < limits.get("nodes", 0), limits


@pytest.mark.parametrize(("form", "reason"), OTHERS.items())
def test_what_any_other_cannot_have_is_refused_or_left_empty(form, reason):
    game, algorithm = GAMES["tictactoe"], f"{FORMS}:{form}"
    searcher = Searcher(Agent(algorithm=algorithm, depth=5), game, compiled=False)
    won = search_once(searcher, game.position("a1b1b2c1"))
    assert (won.outcome, won.value, won.plies_to_end) == ("win", WIN, None)
    assert (won.nodes_by_ply, won.cutoffs, won.first_move_cutoffs) == ([], None, None)
    for aids in AIDS:
        with pytest.raises(InputError, match=f"cannot act on .*{reason}.*negamax form"):
            Searcher(Agent(algorithm=algorithm, depth=3, **aids), game, compiled=False)
    with pytest.raises(InputError, match="a side may move again"):
        Searcher(Agent(algorithm=algorithm, depth=3), make_game("openspiel", spec="mancala"))


@pytest.mark.parametrize(("form", "advice"), WHAT_TO_CHANGE.items())
def test_a_form_that_cannot_compile_is_counted_too_and_told_what_to_change(form, advice):
    game = GAMES["isolation"]
    assert advice in Searcher(Agent(algorithm=f"{FORMS}:{form}", depth=2), game).why_interpreted
    for users, built_in in compared(game, form, False, {"depth": 4, "utility": "flat"}, COUNTS):
        assert users == built_in


@pytest.mark.parametrize("aids", AIDS, ids=str)
def test_a_child_that_is_made_and_never_searched_is_a_node(aids):
    fields = ("move", "value", "leaves", "pv", "cutoffs", "nodes")
    found = list(compared(GAMES["isolation"], "children_first", False, aids | {"depth": 5}, fields))
    extra = [users.pop("nodes") - built_in.pop("nodes") for users, built_in in found]
    assert [users for users, _ in found] == [built_in for _, built_in in found]
    assert min(extra) >= 0 < max(extra)


@pytest.mark.parametrize("form", ["negamax", "textbook_pair", "value_and_move", "decision"])
def test_extra_turns_need_no_care(form):
    game, limits = make_game("openspiel", spec="mancala"), {"depth": 4, "evaluator": "random"}
    for users, built_in in compared(game, form, False, limits, FIELDS):
        assert users == built_in


@pytest.mark.parametrize("aids", AIDS, ids=str)
@pytest.mark.parametrize("form", [*FOLLOWED, "decision", "in_a_class", "with_a_tally"])
def test_each_technique_acts_on_each_form_as_on_the_built_in(form, aids):
    fields = (*FIELDS, *CUTOFFS, "pv", "table_hits", "extensions")
    for users, built_in in compared(GAMES["isolation"], form, False, aids | {"nodes": 400}, fields):
        assert users == built_in


@pytest.mark.parametrize("compiled", IS_COMPILED)
@pytest.mark.parametrize("form", ["negamax", "textbook_pair"])
def test_in_chess_with_every_technique(form, compiled):
    settings = {"table_mb": 1, "ordering": "full", "quiescence": 6}
    settings["nodes"] = 30_000 if compiled else 300
    fields = (*FIELDS, *CUTOFFS, "pv", "table_hits", "extensions")
    positions = 30 if compiled else 3
    for users, built_in in compared(GAMES["chess"], form, compiled, settings, fields, positions):
        # The built-in counts an extension just before the node that its limit forbids.
        assert built_in.pop("extensions") - users.pop("extensions") in (0, 1)
        assert users == built_in
