import pytest

from search import Agent, InputError, make_game
from search.catalog import GAMES, make_evaluator
from search.games.random_games import random_line
from search.hashing import scramble
from search.values import WIN


def test_othellos_counts():
    result = Agent(algorithm="minimax", depth=9, evaluator="zero").search(make_game("othello"))
    assert result.nodes_by_ply == [1, 4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288]


def test_the_second_player_wins_the_smallest_othello_by_ten():
    game = make_game("othello", rows=4, cols=4, margin=True)
    assert Agent(algorithm="solve").search(game).value == -10


@pytest.mark.parametrize("name", ["othello", "go"])
def test_a_written_board_leads_back_with_either_side_to_move(name):
    game = make_game(name)
    for position in random_line(game, 0)[5:7]:
        again = game.position(game.notation.write_board(position.state)).state
        assert (again.mover, again.other) == (position.state.mover, position.state.other)
        assert again.black_to_move == position.state.black_to_move


def test_a_transcript_may_leave_out_a_pass():
    game = make_game("othello", rows=4, cols=6)
    texts = (game.text_of(random_line(game, seed)[-1]) for seed in range(20))
    with_passes = [text for text in texts if "pass" in text]
    assert with_passes
    for text in with_passes:
        assert game.text_of(game.position(text.replace("pass", " ").upper())) == text


def test_a_disc_flips_the_longest_line_that_a_board_has():
    game = make_game("othello", rows=10, cols=10)
    cells = ["-"] * 100
    cells[:9], cells[44:46], cells[54:56] = "X" + "O" * 8, "XX", "XX"
    assert not game.position("".join(cells) + " X moves j1").state.mover


def test_a_ko_is_retaken_only_after_a_move_elsewhere_and_suicide_never():
    game = make_game("go", size=4)
    ko = ".XO./XO.O/.XO./.... X moves c3"
    assert "b3" not in game.named_moves(game.position(ko))
    assert "b3" in game.named_moves(game.position(f"{ko} a1 d1"))
    assert "a4" not in game.named_moves(game.position(".X../X.../..../.... O"))


@pytest.mark.parametrize(("komi", "value"), [(5.5, WIN), (6, 0), (6.5, -WIN)])
def test_area_counts_stones_and_the_points_that_one_colour_alone_reaches(komi, value):
    game = make_game("go", size=4, komi=komi)
    state = game.position(".XO./.XO./.XO./.XX. X moves pass pass").state
    assert (game.rules.is_over(state), game.rules.final_value(state)) == (True, value)


def test_every_game_of_go_ends_and_no_playout_fills_its_own_eye():
    game = make_game("go", size=2)
    assert max(len(random_line(game, seed)) - 1 for seed in range(200)) == 12
    game = make_game("go", size=3)
    alive = game.position(".XX/XXX/XX. X").state
    assert {game.rules.playout_move(alive, scramble(seed)) for seed in range(20)} == {9}
    open_board = game.position(".X./XX./... X").state
    drawn = {game.rules.playout_move(open_board, scramble(seed)) for seed in range(99)}
    assert drawn == {0, 1, 2, 5, 8}


@pytest.mark.parametrize(
    ("name", "settings", "position", "message"),
    [
        ("othello", {"rows": 5}, "", "must be even"),
        ("othello", {}, "-" * 64 + " X", "centre cell is empty"),
        ("othello", {}, "-" * 60 + " X", "64 cells"),
        ("othello", {}, "f5f5", "move 2, f5, is not legal"),
        ("go", {"komi": 0.3}, "", "multiple of 0.5"),
        ("go", {"size": 2}, "XO/O. X", "a2 has no liberty"),
        ("go", {}, "i5", "not legal"),
    ],
)
def test_what_cannot_be_is_refused(name, settings, position, message):
    with pytest.raises(InputError, match=message):
        make_game(name, **settings).position(position)


@pytest.mark.parametrize("name", GAMES)
def test_the_random_evaluator_is_a_function_of_the_position_and_its_seed(name):
    game = make_game(name)
    states = [position.state for position in random_line(game, 0)[:3]]
    scores = [
        [
            make_evaluator(game, "random", {"seed": seed}).score(game.rules, state)
            for state in states
        ]
        for seed in (0, 0, 1)
    ]
    assert scores[0] == scores[1]
    assert len({*scores[0], *scores[2]}) == 6
    assert all(-1 <= score < 1 for score in scores[0])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "expression"),
    [
        ("chess", "count(state.board.pawns & state.board.mover) + len(game.moves(state))"),
        (
            "chess",
            "count(game.attacks(state, 1) & game.rank(2) | game.file(7) & state.board.pawns)",
        ),
        ("othello", "count(game.playable(state.other, state.mover) & game.corners)"),
        ("go", "count(game.neighbours(state.mover) & game.empty(state)) + game.lead(state)"),
    ],
)
def test_a_plugin_evaluator_compiles_on_the_documented_state(tmp_path, name, expression):
    source = f"from search import count\n\ndef score(game, state):\n    return {expression}\n"
    (file := tmp_path / "mine.py").write_text(source)
    assert Agent(depth=2, evaluator=f"{file}:score").search(make_game(name)).compiled
