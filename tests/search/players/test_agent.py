from collections import Counter

import pytest

from search import Agent, InputError, make_game
from search.agents.searcher import Searcher
from search.catalog import make_evaluator
from search.players.player import search_once
from search.values import WIN


def score(game, position, evaluator, **params):
    return make_evaluator(game, evaluator, params).score(game.rules, game.position(position).state)


def test_isolation_evaluators():
    game = make_game("isolation", rows=5, cols=5)
    assert score(game, "c3a1", "open") == 8
    assert score(game, "c3a1", "improved") == 8 - 2
    assert score(game, "c3a1", "aggressive") == 8 - 2 * 2
    assert score(game, "c3a1", "aggressive", weight=0.5) == 7
    assert score(game, "c3a1", "center") > 0 > score(game, "a1c3", "center")
    assert score(game, "c3a1", "zero") == 0
    assert Agent(depth=1, evaluator="center").search(game).move == "c3"


def test_open_lines():
    game = make_game("tictactoe")
    assert score(game, "b2", "open_lines") == 4 - 8
    assert score(game, "b2a1", "open_lines") == 5 - 4


def test_incremental_noise_is_bounded_and_fixed_for_a_position():
    game = make_game("incremental", branching=200)
    errors = [
        score(game, f"{n}", "sum", noise=2) - score(game, f"{n}", "sum") for n in range(1, 201)
    ]
    assert -2 <= min(errors) < -1.8
    assert 1.8 < max(errors) <= 2
    assert score(game, "7", "sum", noise=2) == score(game, "7", "sum", noise=2)


def test_incremental_is_won_by_the_sign_of_the_sum():
    game = make_game("incremental", branching=1000, height=1)
    ends = [game.position(str(child)).state for child in range(1, 1001)]
    assert {(end.lead > 0) - (end.lead < 0) for end in ends} == {-1, 0, 1}
    assert all(game.rules.final_value(e) == WIN * ((e.lead > 0) - (e.lead < 0)) for e in ends)


def test_a_tree_grows_from_its_seed():
    values = [Agent(depth=3).search(make_game("uniform", seed=seed)).value for seed in (0, 1, 0)]
    assert values[0] == values[2] != values[1]


def test_tree_leaves_are_from_the_roots_view():
    game = make_game("tree", leaves=[[3, 5], 1.5])
    assert Agent().search(game).value == 3
    assert Agent().search(game, "1").value == -3


def test_the_random_player_picks_every_move_evenly():
    game, agent = make_game("tictactoe"), Agent(algorithm="random")
    moves = Counter(agent.search(game, "b2", seed=seed).move for seed in range(1600))
    assert len(moves) == 8
    assert all(150 < times < 250 for times in moves.values())


def test_a_finished_game_has_a_result_and_no_move():
    result = Agent(depth=3).search(make_game("tictactoe"), "a1a2b1b2c1")
    assert (result.move, result.outcome, result.plies_to_end, result.nodes) == (None, "loss", 0, 1)


def test_the_guard_stops_only_searches_without_a_budget():
    game = make_game("uniform", branching=35)
    guarded = search_once(Searcher(Agent(depth=12), game, guard=5000), game.position())
    assert (guarded.stop, guarded.nodes, guarded.depth, guarded.value) == ("guard", 5000, 0, None)
    budgeted = search_once(Searcher(Agent(nodes=9000), game, guard=5000), game.position())
    assert (budgeted.stop, budgeted.nodes) == ("nodes", 9000)


def test_the_first_limit_reached_ends_the_search():
    game = make_game("isolation")
    assert Agent(depth=3, nodes=10**6, time_ms=10**5).search(game).stop == "depth"
    assert Agent(depth=30, nodes=1000, time_ms=10**5).search(game).stop == "nodes"
    assert Agent(depth=30, nodes=10**12, time_ms=1).search(game).stop == "time"


def test_a_single_line_is_followed_to_the_greatest_depth():
    result = Agent(nodes=10**6).search(make_game("uniform", branching=1))
    assert (result.depth, result.stop, len(result.pv)) == (256, "depth", 256)


def test_positions_may_have_capitals_and_spaces():
    game = make_game("mnk", rows=12, cols=3)
    assert game.text(game.position(" B2 a12C3 ").moves) == "b2a12c3"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: make_game("isolaton"), "did you mean 'isolation'"),
        (lambda: make_game("isolation", row=5), "did you mean game.rows"),
        (lambda: make_game("tictactoe", rows=5), "tictactoe has no such key"),
        (lambda: make_game("isolation", rows=17), "game.rows=17 .* nearest valid value is 16"),
        (lambda: make_game("isolation", rows=2.5), "whole number"),
        (lambda: make_game("mnk", k=5), "game.k=5 .* nearest valid value is 4"),
        (lambda: make_game("uniform", branching=0), "game.branching=0"),
        (lambda: make_game("uniform", order="bset"), "did you mean 'best'"),
        (lambda: make_game("uniform", order="worst", height=40), "nearest valid value is 39"),
        (lambda: make_game("tree", leaves=[[1], []]), "a list of 0 items"),
        (lambda: make_game("tree", leaves=[1, "x"]), "game.leaves='x'"),
        (lambda: make_game("tree", leaves=[1, 1e13]), "nearest valid value"),
        (lambda: Agent(algorithm="minmax"), "did you mean 'minimax'"),
        (lambda: Agent(evaluator="improve").search(make_game("isolation")), "mean 'improved'"),
        (lambda: Agent(params={"nois": 1}).search(make_game("incremental")), "params.noise"),
        (lambda: Agent().search(make_game("uniform")), "no end without game.height"),
        (lambda: Agent(nodes=9, deepening=False).search(make_game("uniform")), "agent.depth"),
        (lambda: Agent().search(make_game("tictactoe"), "a1a1"), "move 2, a1, is not legal"),
        (lambda: Agent().search(make_game("tictactoe"), "d1"), "move 1, d1, is not legal"),
        (lambda: Agent().search(make_game("tictactoe"), "a1a2b1b2c1c2"), "game is over"),
        (lambda: Agent().search(make_game("tictactoe"), "4453"), "such as 'b2a1c3'"),
        (lambda: Agent().search(make_game("tree"), "0"), "did you mean 1"),
        (lambda: Agent().search("tictactoe"), "make_game"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("name", ["tictactoe", "connect4", "isolation"])
def test_a_script_plays_by_states_as_it_would_by_text(name):
    game, agent, names = make_game(name), Agent(depth=2), []
    state = game.start
    while not game.is_over(state):
        by_text = agent.search(game, game.notation.separator.join(names))
        by_state = agent.search(game, state=state)
        assert (by_state.pv, by_state.nodes) == (by_text.pv, by_text.nodes)
        children = [game.play(state, move) for move in game.moves(state)]
        state = game.play(state, by_state.move)
        assert state in children
        names.append(by_state.move)
    assert (game.moves(state), game.result(state) in (0, -1)) == ([], True)


def test_a_state_or_a_move_that_is_not_the_games_is_refused():
    small, large = make_game("tictactoe"), make_game("mnk", rows=6, cols=6)
    for state in (large.start, make_game("connect4").start, small.position(), "a1", 3):
        with pytest.raises(InputError, match="is not one of this tictactoe's"):
            Agent(depth=1).search(small, state=state)
    with pytest.raises(InputError, match="needs the moves"):
        Agent(player="uci:none", depth=1).search(small, state=small.start)
    with pytest.raises(InputError, match="was given 'a1'"):
        small.play(small.play(small.start, "a1"), "a1")


@pytest.mark.parametrize(("unnamed", "position"), [(0, ""), (1, "0"), (2, "0/1")])
def test_a_move_that_cannot_be_named_is_placed_where_it_is_legal(tmp_path, unnamed, position):
    (tmp_path / "walk.py").write_text(
        "class Walk:\n"
        "    def start(self): return ''\n"
        "    def moves(self, state): return [len(state), 10 + len(state)]\n"
        "    def play(self, state, move): return state + 'ab'[move >= 10]\n"
        "    def is_over(self, state): return len(state) == 4\n"
        "    def result(self, state): return 0\n"
        f"    def move_name(self, move): return str(move + 0 // (move - {unnamed}))\n"
    )
    with pytest.raises(InputError, match=f"ZeroDivisionError.*at position '{position}'$"):
        Agent(algorithm="minimax", depth=4).search(make_game(f"{tmp_path}/walk.py:Walk"))
