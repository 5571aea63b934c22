import pytest

from experiments.illustration import Illustrator, built_in_game
from search import make_game


@pytest.mark.parametrize(
    ("name", "settings", "moves", "rows", "last"),
    [
        ("tictactoe", {}, "b2a1c3", ["..X", ".X.", "O.."], (0, 2)),
        ("mnk", {"rows": 2, "cols": 4}, "d1a2", ["O...", "...X"], (0, 0)),
        ("isolation", {"rows": 3, "cols": 4}, "a1", ["....", "....", "X..."], (2, 0)),
        ("isolation", {"rows": 3, "cols": 4}, "a1d3c2b2", ["...#", ".OX.", "#..."], (1, 1)),
        ("connect4", {"rows": 2, "cols": 10}, "10/10/1", [".........O", "X........X"], (1, 0)),
    ],
)
def test_a_board_is_drawn_from_the_games_own_state(name, settings, moves, rows, last):
    game = make_game(name, **settings)
    shown = Illustrator(game, game.position(moves), agent_moves_first=True).illustration
    assert shown.pictures[0].rows == ["." * len(row) for row in rows]
    assert shown.pictures[-1].rows == rows
    assert shown.pictures[-1].last == last
    assert len(shown.board.row_names) == len(rows)
    assert len(shown.board.column_names) == len(rows[0])


@pytest.mark.parametrize(("opening", "marks"), [("", ("X", "O")), ("b2", ("O", "X"))])
def test_the_agent_has_the_mark_of_the_side_that_it_plays(opening, marks):
    game = make_game("tictactoe")
    assert Illustrator(game, game.position(opening), True).illustration.marks == marks
    assert Illustrator(game, game.position(opening), False).illustration.marks == marks[::-1]


@pytest.mark.parametrize("name", ["openspiel", "theirs.py:Game", "from_a_later_release"])
def test_a_report_makes_no_game_but_plylabs_own(name):
    assert built_in_game({"game": name, "game_spec": "chess", "tree_seed": None}) is None
