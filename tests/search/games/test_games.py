import random
import runpy
from pathlib import Path

import pyspiel
import pytest

from search import Agent, InputError, check_game, make_game
from search.catalog import GAMES, make_evaluator
from search.values import WIN

SLOW_TO_COMPILE = ("chess", "go", "othello", "pgame", "tree")
OTHER_SETTINGS = [
    ("othello", {"rows": 10, "cols": 10, "margin": True}),
    ("go", {"size": 2}),
    ("mnk", {"rows": 9, "cols": 16, "k": 3}),
    ("isolation", {"rows": 9, "cols": 11}),
    ("connect4", {"rows": 15, "cols": 16}),
    ("connect4", {"rows": 1, "cols": 5}),
    ("connect4", {"rows": 3, "cols": 3}),
    ("openspiel", {"spec": "chess"}),
    ("openspiel", {"spec": "go(board_size=3,komi=0.5)"}),
    ("openspiel", {"spec": "othello"}),
    ("openspiel", {"spec": "hive(board_size=3)"}),  # its moves' names have slashes
    ("openspiel", {"spec": "mancala"}),
]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *(
            pytest.param(name, {}, marks=[pytest.mark.slow] * (name in SLOW_TO_COMPILE))
            for name in GAMES
        ),
        *(pytest.param(*case, marks=pytest.mark.slow) for case in OTHER_SETTINGS),
    ],
    ids=str,
)
def test_every_game_keeps_the_contract(name, settings):
    assert check_game(make_game(name, **settings), games=1 if settings else 5) == []


@pytest.mark.parametrize(
    ("name", "settings", "spec"),
    [
        ("tictactoe", {}, "tic_tac_toe"),
        ("mnk", {"rows": 5, "cols": 7, "k": 4}, "mnk(m=7,n=5,k=4)"),
        ("mnk", {"rows": 15, "cols": 15, "k": 5}, "mnk(m=15,n=15,k=5)"),
        ("connect4", {}, "connect_four"),
        ("connect4", {"rows": 9, "cols": 12}, "connect_four(rows=9,columns=12)"),
        ("connect4", {"rows": 4, "cols": 4}, "connect_four(rows=4,columns=4)"),
    ],
)
def test_rules_agree_with_openspiel(name, settings, spec):
    if "rows=" in spec and not pyspiel.load_game("connect_four").get_parameters():
        pytest.skip("this OpenSpiel has Connect Four on one board only")
    game, theirs, chance = make_game(name, **settings), pyspiel.load_game(spec), random.Random(0)
    for _ in range(100):
        position, state = game.position(), theirs.new_initial_state()
        while moves := game.legal_moves(position):
            actions = [move // game.rules.height if name == "connect4" else move for move in moves]
            assert actions == state.legal_actions()
            index = chance.randrange(len(moves))
            position, state = game.after(position, moves[index]), state.child(actions[index])
        assert state.is_terminal()
        assert (
            game.rules.final_value(position.state) == WIN * state.returns()[len(position.moves) % 2]
        )


def test_connect4_positions_and_threats():
    game = make_game("connect4")
    assert Agent(depth=1).search(game, "1 2 1 2 1 2").move == "1"
    assert Agent(depth=2).search(game, "12121").move == "1"
    open_three, position = make_evaluator(game, "threats", {}), game.position("445566")
    assert open_three.score(game.rules, position.state) == 2 * 32 - 2 * 32 + (7 + 5 + 4) - (
        10 + 8 + 6
    )
    with pytest.raises(InputError, match="move 7, 1, is not legal"):
        game.position("1111111")
    wide = make_game("connect4", cols=12)
    assert wide.text(wide.position("12 1/10").moves) == "12/1/10"


def test_a_side_that_moves_twice_keeps_its_view():
    from open_spiel.python.algorithms.minimax import alpha_beta_search

    game, chance = make_game("openspiel", spec="dots_and_boxes"), random.Random(0)
    for _ in range(15):
        position = game.position()
        for _ in range(6):
            position = game.after(position, chance.choice(game.legal_moves(position)))
        value, _ = alpha_beta_search(game.rules.inner, position.state.inner.clone())
        result = Agent().search(game, game.text(position.moves))
        assert result.outcome == {1: "win", 0: "draw", -1: "loss"}[value]


@pytest.mark.parametrize("algorithm", ["minimax", "alphabeta", "pvs", "mtdf"])
def test_quiescence_in_chess_sees_the_recapture(algorithm):
    game, position = make_game("openspiel", spec="chess"), "e4 e5 Qh5 Nc6"
    greedy, calm = (
        Agent(algorithm=algorithm, depth=1, quiescence=n).search(game, position) for n in (0, 2)
    )
    assert (greedy.value, "x" in greedy.move, greedy.extensions) == (1, True, 0)
    assert (calm.value, "x" in calm.move) == (0, False)
    assert calm.extensions > 0


def test_a_key_includes_the_history_where_that_matters():
    def keys(spec, *positions):
        game = make_game("openspiel", spec=spec)
        return {game.rules.key(game.position(position).state) for position in positions}

    assert len(keys("chess", "Nf3 Nf6 Nc3", "Nc3 Nf6 Nf3")) == 2
    assert len(keys("connect_four", "x0 o1 x2", "x2 o1 x0")) == 1


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("chess(chess960=true)", "chance that it does not declare"),
        ("phantom_ttt", "hidden information"),
        ("matrix_rps", "do not take turns"),
        ("matrix_pd", "not zero-sum"),
        ("quoridor(players=3)", "not for two players"),
        ("ches", "did you mean 'chess'"),
        ("go(size=3)", "Unknown parameter"),
    ],
)
def test_other_kinds_of_game_are_refused_with_the_reason(spec, reason, capfd):
    with pytest.raises(InputError, match=reason):
        make_game("openspiel", spec=spec)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(("name", "games"), [("chess", 8), ("othello", 40), ("go", 40)])
def test_the_classic_games_agree_with_openspiel(name, games):
    """The benchmark plays thousands."""
    script = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/against_openspiel.py"))
    assert script["compare"](name, games) < games / 2
